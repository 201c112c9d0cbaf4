import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym

from compose_envs import _files
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers.extended_actions import ExtendedActions


class RecordWholeVideos(gym.wrappers.RecordVideo):
    """Gymnasium's recorder, but a video takes the place of an old one only once it is complete."""

    video_folder: str

    def stop_recording(self) -> None:
        from moviepy.video.io.ffmpeg_reader import ffmpeg_parse_infos

        folder = self.video_folder
        with tempfile.TemporaryDirectory() as drafts:
            self.video_folder = drafts
            try:
                super().stop_recording()
            finally:
                self.video_folder = folder
            for draft in Path(drafts).iterdir():
                ffmpeg_parse_infos(str(draft))  # raises if the video was cut short, which MoviePy's writer overlooks
                _files.write(Path(folder, draft.name), draft.read_bytes())


def wrap_primitive_steps(env: gym.Env, wrap: Callable[[gym.Env], gym.Env]) -> tuple[gym.Env, Any]:
    """Put `wrap(inner)` below every wrapper that extends actions, in place. Returns the env and the new wrapper."""
    extended = [wrapper for wrapper in wrappers_of(env) if isinstance(wrapper, ExtendedActions)]
    if not extended:
        env = wrap(env)
        return env, env
    extended[-1].env = wrap(extended[-1].env)
    return env, extended[-1].env


def record_video(env: gym.Env, video_folder: str | os.PathLike, **kwargs: Any) -> gym.Env:
    """Add Gymnasium's `RecordVideo` where it sees every primitive step. Use the env that this returns, and close it.

    Wrapped around macros or options, `RecordVideo` would keep one frame for each decision.
    """
    return wrap_primitive_steps(env, lambda inner: RecordWholeVideos(inner, str(video_folder), **kwargs))[0]

"""`enjoy`: playing a trained model, and filming it."""

from pathlib import Path

import gymnasium as gym
import numpy as np
from PIL import Image

from baselines.zoo.results.trained_model import Trained
from baselines.zoo.run import importer
from baselines.zoo.run.building.env_setup import EnvSetup
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import playing
from compose_envs import _checks, _files
from compose_envs.wrappers.video import wrap_primitive_steps

_MOST_FRAMES = 600
_MOST_DECISIONS = 10_000


class _Camera(gym.wrappers.RenderCollection):
    """It keeps frames across episodes, up to a limit."""

    def step(self, action: object) -> tuple:
        return super().step(action) if len(self.frame_list) < _MOST_FRAMES else self.env.step(action)


def _can_film(trained: Trained) -> bool:
    with make_env(trained.run.env, trained.seed) as env:
        return "rgb_array" in env.metadata.get("render_modes", ())


def enjoy(path: Path, episodes: int, seed: int, video: Path | None) -> tuple[list[float], Path | None]:
    """Play a model or a checkpoint greedily on its own env. Return the returns, and the video if there is one."""
    trained = Trained(path)
    episodes = _checks.count("episodes", episodes)
    usual = trained.folder / "enjoy.gif" if trained.file.name == "model.zip" else trained.file.with_suffix(".gif")
    _checks.choice("video format", (video or usual).suffix.lower(), [".gif", ".mp4"])
    with importer.importing(trained.run):
        films = _can_film(trained)
        if video and not films:
            raise ValueError("This env has no render mode rgb_array, so there can be no video.")
        setup = EnvSetup(trained.run)
        model = trained.load()
        drawing = {"render_mode": "rgb_array"} if films else {}
        frames = []
        with make_env(trained.run.env, trained.seed, **drawing) as plain:
            env = setup.for_model(model, plain)
            if films:
                env, camera = wrap_primitive_steps(env, lambda inner: _Camera(inner, reset_clean=False))
                frames = camera.frame_list
            env = setup.as_trained(model, env, trained.restore_normalizer)
            env.reset(seed=seed)
            frames.clear()
            returns = [playing.play(model, env, _MOST_DECISIONS)[0] for _ in range(episodes)]
    if not films:
        return returns, None
    save_video(frames, video or usual, env.metadata.get("render_fps", 8))
    return returns, video or usual


def save_video(frames: list[np.ndarray], path: Path, fps: float) -> None:
    with _files.replacing(path) as temporary:
        if path.suffix.lower() == ".gif":
            first, *rest = map(Image.fromarray, frames)
            first.save(temporary, save_all=True, append_images=rest, duration=1000 / fps, loop=0)
        else:
            _write_mp4(frames, temporary, fps)


def _write_mp4(frames: list[np.ndarray], path: Path, fps: float) -> None:
    from moviepy import ImageSequenceClip, VideoFileClip

    ImageSequenceClip(frames, fps=fps).write_videofile(str(path), logger=None)
    VideoFileClip(path).close()  # MoviePy ignores a failure of ffmpeg at the end, after which this raises OSError

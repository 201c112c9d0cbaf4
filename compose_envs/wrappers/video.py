import os
from typing import Any

import gymnasium as gym

from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers.extended import ExtendedActions


def wrap_primitive_steps(env: gym.Env, wrap: Any) -> tuple[gym.Env, Any]:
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
    return wrap_primitive_steps(env, lambda inner: gym.wrappers.RecordVideo(inner, str(video_folder), **kwargs))[0]

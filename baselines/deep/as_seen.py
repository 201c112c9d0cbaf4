"""What SB3's wrappers make of observations that did not come through them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecFrameStack, VecNormalize, VecTransposeImage

from baselines.agent_base.vec_stacks import layers_of

History = Callable[[int], np.ndarray]  # a batch of the bottom env's observations, so many steps ago


def as_seen(env: VecEnv, history: History, unless: VecNormalize | None = None) -> Any:
    """Return the batch as `env` would show it. The normalizer `unless` is passed over."""
    if not isinstance(env, VecEnvWrapper):
        return history(0)
    if isinstance(env, VecFrameStack):
        stack: Any = env.stacked_obs
        ages = reversed(range(stack.n_stack))
        frames = [as_seen(env.venv, lambda ago, age=age: history(ago + age), unless) for age in ages]  # type: ignore[misc]
        return np.concatenate(frames, axis=stack.stack_dimension)
    batch = as_seen(env.venv, history, unless)
    if isinstance(env, VecTransposeImage):
        return env.transpose_observations(batch)
    if isinstance(env, VecNormalize):
        return batch if env is unless else env.normalize_obs(batch)
    if not _is_known(env):
        raise ValueError(f"This agent cannot tell what {type(env).__name__} shows. Use a Gymnasium wrapper instead.")
    return batch


def _is_known(layer: VecEnvWrapper) -> bool:
    keeps_observations = layer.observation_space is layer.venv.observation_space
    return keeps_observations or isinstance(layer, VecFrameStack | VecNormalize | VecTransposeImage)


def can_be_told(env: VecEnv) -> bool:
    """Say whether `as_seen` knows every wrapper that changes the observations."""
    return all(map(_is_known, layers_of(env)))


def shows_frames_as_they_are(env: object) -> bool:
    """Say whether no wrapper of a `VecEnv` does more to an observation than to put an image's channels first."""
    for layer in layers_of(env):
        is_normalized = isinstance(layer, VecNormalize) and layer.norm_obs
        if is_normalized or isinstance(layer, VecFrameStack) or not _is_known(layer):
            return False
    return True

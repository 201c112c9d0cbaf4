"""Reading masks and primitive rewards from a `VecEnv`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper

from baselines.agent_base.vec_stacks import envs_under, layers_of
from baselines.table_vec_env import TableVecEnv
from compose_envs.mdp.table import freeze
from compose_envs.wrappers.actor import mask_method
from compose_envs.wrappers.extended_actions import check_rewards

_REMEMBERED = 10_000  # masks


def primitive_rewards(info: dict[str, Any], reward: float) -> list[float]:
    """Return the rewards of a step's primitive steps, checked against the reward that came out."""
    if not math.isfinite(reward):
        raise ValueError(f"The env gave the reward {reward}. Rewards must be finite, as 32-bit floats.")
    if "duration" not in info or "rewards" not in info:
        return [reward]
    check_rewards(info, reward)
    if not 1 <= len(info["rewards"]) == info["duration"]:
        raise ValueError(
            'info["rewards"] must have one entry for each of the info["duration"] steps, and at least one.'
        )
    return info["rewards"]


def checked_mask(mask: ArrayLike, n_actions: int) -> np.ndarray:
    mask = np.asarray(mask, bool)
    if mask.shape[-1:] != (n_actions,):
        raise ValueError(
            f"The action mask has the shape {mask.shape}, but there are {n_actions} actions. A wrapper that changes "
            "the action space must give its own masks."
        )
    if not mask.any(axis=-1).all():
        raise ValueError("The action mask allows no action.")
    return mask


def _may_forbid(env: VecEnv) -> bool:
    """Say whether the envs have a method `action_masks`, other than that of one of ours that has no masks."""
    base = env.unwrapped
    is_visible = all(type(layer).env_method is VecEnvWrapper.env_method for layer in layers_of(env))
    if is_visible and type(base) in (DummyVecEnv, TableVecEnv):
        return any(map(mask_method, envs_under(base)))
    return env.has_attr("action_masks")


class MaskReader:
    """It joins `info["action_mask"]` with `action_masks()`, since a wrapper may have restricted only one of them."""

    def __init__(self, env: VecEnv) -> None:
        self.env = env
        self.n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
        self._has_method = _may_forbid(env)
        self.allowing_all = freeze(np.ones((env.num_envs, self.n_actions), bool))
        self._joined: dict[tuple, np.ndarray] = {}

    def join(self, first: ArrayLike | None, second: ArrayLike | None = None) -> np.ndarray:
        """Return a read-only mask."""
        key = first is None or np.asarray(first).tobytes(), second is None or np.asarray(second).tobytes()
        if key not in self._joined:
            if len(self._joined) >= _REMEMBERED:
                self._joined.clear()
            self._joined[key] = freeze(self._checked(first, second))
        return self._joined[key]

    def _checked(self, *masks: ArrayLike | None) -> np.ndarray:
        joined = np.ones(self.n_actions, bool)
        for mask in masks:
            # A mask that forbids nothing may come from below a wrapper that changed the action space.
            if mask is not None and not np.all(mask):
                joined = checked_mask(joined & checked_mask(mask, self.n_actions), self.n_actions)
        return joined

    def current(self, infos: Sequence[dict[str, Any]] = (), dones: ArrayLike = ()) -> np.ndarray:
        """Return the masks for each env's next action, after a step or, without arguments, after a reset."""
        resets = self.env.unwrapped.reset_infos
        in_infos = [info.get("action_mask") for info in infos or resets]
        for ended in np.flatnonzero(dones).tolist():
            in_infos[ended] = resets[ended].get("action_mask")
        own = self.env.env_method("action_masks") if self._has_method else [None] * len(in_infos)
        first, second = self._stacked(in_infos), self._stacked(own)
        if first is not None and second is not None and (joined := first & second).any(axis=1).all():
            return joined
        return np.array(list(map(self.join, in_infos, own)))  # which says what is wrong, if anything is

    def _stacked(self, masks: list[Any]) -> np.ndarray | None:
        """Return the masks as one array, if every env or none has given one of the right size."""
        kinds = set(map(type, masks))
        if kinds == {type(None)}:
            return self.allowing_all
        is_regular = kinds == {np.ndarray} and set(map(len, masks)) == {self.n_actions}
        return np.concatenate(masks).astype(bool).reshape(len(masks), self.n_actions) if is_regular else None

    def final(self, info: dict[str, Any]) -> np.ndarray:
        """Return the mask of a terminal observation, which only `info` still has. Only a truncation needs it."""
        return self.join(info.get("action_mask") if info.get("TimeLimit.truncated") else None)

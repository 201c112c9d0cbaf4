"""A `VecEnv` of one env, stepped as a Gymnasium env is."""

from typing import Any, SupportsFloat

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from baselines.agent_base.vec_stacks import first_of
from compose_envs.wrappers.actor import mask_method

Info = dict[str, Any]


def _as_batch(space: spaces.Space, observation: Any) -> Any:
    if isinstance(observation, dict) and isinstance(space, spaces.Dict):
        return {key: _as_batch(part, observation[key]) for key, part in space.items()}
    if space.dtype is None and isinstance(space, spaces.Tuple):
        return tuple(map(_as_batch, space, observation))
    return np.array([observation], space.dtype)


class InsideVecEnv:
    """The env in a plain `DummyVecEnv`, whose copying takes longer than many an env's step."""

    def __init__(self, vec_env: DummyVecEnv) -> None:
        self._vec_env = vec_env
        (self._env,) = vec_env.envs
        self._mask_method = mask_method(self._env)
        self.has_mask_method = self._mask_method is not None
        self.step = self._env.step

    def reset(self) -> tuple[Any, Info]:
        observation, self._vec_env.reset_infos[0] = self._env.reset()
        return observation, self._vec_env.reset_infos[0]

    def own_mask(self) -> np.ndarray | None:
        return self._mask_method() if self._mask_method else None

    def as_sb3_locals(
        self,
        latest: object,
        action: int,
        observation: object,
        reward: SupportsFloat,
        terminated: bool,
        is_cut: bool,
        info: Info,
    ) -> dict[str, Any]:
        """Return the last step under the names that SB3's callbacks expect. `latest` is from any reset after it."""
        info = {**info, "TimeLimit.truncated": is_cut}
        if terminated or is_cut:
            info["terminal_observation"] = observation
        return {
            "actions": np.array([action]),
            "new_obs": _as_batch(self._vec_env.observation_space, latest),
            "rewards": np.array([reward], np.float32),
            "dones": np.array([terminated or is_cut]),
            "infos": [info],
        }


class ThroughVecEnv:
    """Any other `VecEnv`. It has been reset by the time that a step reports the end of an episode."""

    def __init__(self, vec_env: VecEnv) -> None:
        self._vec_env = vec_env
        self.has_mask_method = vec_env.has_attr("action_masks")
        self._is_ahead = False

    def step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        actions = np.array([action])
        new_obs, rewards, dones, infos = self._vec_env.step(actions)
        self._locals = {"actions": actions, "new_obs": new_obs, "rewards": rewards, "dones": dones, "infos": infos}
        info, self._is_ahead = infos[0], bool(dones[0])
        if not self._is_ahead:
            return first_of(new_obs), rewards[0], False, False, info
        truncated = bool(info.get("TimeLimit.truncated", False))
        return info["terminal_observation"], rewards[0], not truncated, truncated, info

    def reset(self) -> tuple[Any, Info]:
        self._is_ahead = False
        return first_of(self._locals["new_obs"]), self._vec_env.unwrapped.reset_infos[0]

    def own_mask(self) -> np.ndarray | None:
        return self._vec_env.env_method("action_masks")[0] if self.has_mask_method and not self._is_ahead else None

    def as_sb3_locals(self, *_: object) -> dict[str, Any]:
        return self._locals

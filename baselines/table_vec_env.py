from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from baselines.agent_base.agent import make_env
from compose_envs import _checks
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.vector.batch import Batch, plain_table_env

_SHARED = "The envs of a TableVecEnv share one table, so"


class TableVecEnv(VecEnv):
    """An SB3 `VecEnv` over the code of the native vector envs.

    `env` is an id, whose `kwargs` go to `gym.make`, or an env, such as one that `tabulate` has returned. The copies
    share one table and one generator, so they all take the same reset options and attributes. Add `VecMonitor` for
    episode statistics.
    """

    def __init__(self, env: str | gym.Env, n_envs: int = 1, **kwargs: Any) -> None:
        if isinstance(env, str):
            env = gym.make(env, **kwargs) if kwargs else make_env(env)
        elif kwargs:
            _checks.no_effect(", ".join(kwargs), "the env has been made already")
        inner = plain_table_env(env)
        self._batch = Batch(inner, n_envs, time_limit_of(env))
        self._rng = np.random.default_rng()
        super().__init__(self._batch.size, inner.observation_space, inner.action_space)

    def reset(self) -> Any:
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
        self._batch.pick(self._options[0])
        self._batch.restart(self._rng, np.arange(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        return self._batch.env.observations_of(self._batch.states)

    def set_options(self, options: list[dict] | dict | None = None) -> None:
        if isinstance(options, list) and any(one != options[0] for one in options):
            raise ValueError(f"{_SHARED} they cannot have different options. Use SB3's make_vec_env.")
        super().set_options(options)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        states, rewards, terminated, truncated, success = self._batch.step(self._actions, self._rng)
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [
            {"is_success": won, "TimeLimit.truncated": cut}
            for won, cut in zip(success.tolist(), (truncated & ~terminated).tolist(), strict=True)
        ]
        for name, masks in self._batch.env.mask_info(states).items():
            for info, mask in zip(infos, masks, strict=True):
                info[name] = mask
        ended = np.flatnonzero(dones)
        for env, state in zip(ended, states[ended].tolist(), strict=True):
            infos[env]["terminal_observation"] = self._batch.env.observation_of(state)
        self._batch.restart(self._rng, ended)
        return self._batch.env.observations_of(self._batch.states), rewards.astype(np.float32), dones, infos

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self._batch.render()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(env, attr_name) for env in self._batch.each(self._get_indices(indices))]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        if attr_name == "state" or len(set(self._get_indices(indices))) < self.num_envs:
            raise ValueError(f"{_SHARED} {attr_name} cannot be set for each. Use SB3's make_vec_env.")
        setattr(self._batch.env, attr_name, value)

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> list[Any]:
        if method_name in ("reset", "step"):
            raise ValueError(f"{_SHARED} they {method_name} together. Call {method_name} on the TableVecEnv.")
        return [getattr(env, method_name)(*args, **kwargs) for env in self._batch.each(self._get_indices(indices))]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._batch.env.close()

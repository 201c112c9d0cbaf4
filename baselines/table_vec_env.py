import copy
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from baselines.table_infos import Infos
from compose_envs import _checks
from compose_envs._registration import checked_id
from compose_envs.mdp.unwrap import time_limit_of, wrappers_of
from compose_envs.vector.batch import Batch
from compose_envs.vector.extended_batch import batch_of

_SHARED = "The envs of a TableVecEnv share one table, so"


class TableVecEnv(VecEnv):
    """An SB3 `VecEnv` over the code of the native vector envs.

    `env` is an id, whose `kwargs` go to `gym.make`, or any env that has a table, with or without macros, options or
    reflection. The copies share one table and one generator, so they all take the same reset options and attributes.
    `seed` is that of the first reset, as in `make_vec_env`. Add `VecMonitor` for episode statistics.
    """

    def __init__(
        self, env: str | gym.Env, n_envs: int = 1, *, seed: int | None = None, batch: Any = None, **kwargs: Any
    ) -> None:
        if isinstance(env, str):
            env = gym.make(checked_id(env), **kwargs)
        elif kwargs:
            _checks.no_effect(", ".join(kwargs), "the env has been made already")
        self._batch: Batch = batch or batch_of(env, n_envs, time_limit_of(env))  # a suite brings its own
        self._rng = np.random.default_rng()
        super().__init__(self._batch.size, env.observation_space, env.action_space)
        if seed is not None:
            self.seed(seed)

    @property
    def shared_env(self) -> gym.Env:
        """The one env that stands behind all the copies."""
        return self._batch.shared.env

    def with_wrapper(self, wrap: Callable[[gym.Env], gym.Env]) -> "TableVecEnv":
        """Return as many new copies, with one more wrapper."""
        other = copy.copy(self)
        batch = batch_of(self.shared_env, self.num_envs, time_limit_of(self.shared_env), wrap)
        vars(other).update(_batch=batch, _rng=copy.deepcopy(self._rng))
        VecEnv.__init__(other, self.num_envs, batch.shared.env.observation_space, batch.shared.env.action_space)
        return other

    def reset(self) -> Any:
        if self._seeds[0] is not None:
            self._rng = np.random.default_rng(self._seeds[0])
        self._batch.pick(self._options[0])
        self._restart(np.arange(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        return self._batch.shared.observations_of(self._batch.states)

    def _restart(self, envs: np.ndarray) -> np.ndarray | None:
        """Return the masks of all envs."""
        self._batch.restart(self._rng, envs)
        if (masks := self._batch.masks()) is not None:
            for env, mask in zip(envs.tolist(), masks[envs].view(np.int8), strict=True):
                self.reset_infos[env] = {"action_mask": mask}
        return masks

    def set_options(self, options: list[dict] | dict | None = None) -> None:
        if isinstance(options, list) and any(one != options[0] for one in options):
            raise ValueError(f"{_SHARED} they cannot have different options. Use SB3's make_vec_env.")
        super().set_options(options)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.step_lazily(self._actions)
        return observations, rewards, dones, list(infos)

    def step_lazily(self, actions: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray, Infos]:
        """Do as `step` does, but keep the infos as arrays. An env's dict is made when it is asked for."""
        batch = self._batch
        step = batch.step(actions, self._rng)
        dones = step.terminated | step.truncated
        masks = batch.masks()
        next_masks = self._restart(ended) if len(ended := dones.nonzero()[0]) else masks
        infos = Infos(batch.shared, step, batch.trace if batch.shared.extended else None, masks, next_masks)
        return batch.shared.observations_of(batch.states), step.rewards.astype(np.float32), dones, infos

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self._batch.render()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._batch.get_attr(attr_name, self._get_indices(indices))

    def has_attr(self, attr_name: str) -> bool:
        return self.shared_env.has_wrapper_attr(attr_name)

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) < self.num_envs:
            raise ValueError(f"{_SHARED} {attr_name} cannot be set for each. Use SB3's make_vec_env.")
        self._batch.set_attr(attr_name, value)

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> list[Any]:
        return self._batch.call(method_name, list(self._get_indices(indices)), *args, **kwargs)

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        is_wrapped = any(isinstance(wrapper, wrapper_class) for wrapper in wrappers_of(self.shared_env))
        return [is_wrapped for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.shared_env.close()

"""Native Gymnasium vector envs: what `gym.make_vec` returns for the finite ids."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs.envs.specs import PlainSpec
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.vector.batch import Batch
from compose_envs.vector.extended_batch import batch_of


class TableVectorEnv(VectorEnv):
    """Copies of one env, with one generator between them. Reset options apply to all, until the next `reset`.

    `env` is any env that has a table, with or without macros, options or reflection, or a function that makes one from
    `kwargs`. `autoreset_mode` is as in Gymnasium's `SyncVectorEnv`.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8, "autoreset_mode": AutoresetMode.NEXT_STEP}
    spec = PlainSpec()  # type: ignore[assignment]

    def __init__(
        self,
        env: gym.Env | Callable[..., gym.Env],
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        batch: Any = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            _checks.choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if isinstance(env, gym.Env) and kwargs:
            _checks.no_effect(", ".join(kwargs), "the env has been made already")
        env = env if isinstance(env, gym.Env) else env(**kwargs)
        limit = time_limit_of(env) if max_episode_steps is None else max_episode_steps
        self._batch: Batch = batch or batch_of(env, num_envs, limit)  # a suite brings its own
        self.num_envs, self.render_mode = self._batch.size, env.render_mode
        self.single_observation_space, self.single_action_space = env.observation_space, env.action_space
        self.observation_space = batch_space(env.observation_space, self.num_envs)
        self.action_space = batch_space(env.action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, bool)

    def reset(
        self, *, seed: int | Iterable[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if isinstance(seed, Iterable):
            self._seed_with(list(seed))
        else:
            super().reset(seed=seed)
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        if mask is None:
            self._batch.pick(options)
        elif options or np.shape(mask) != (self.num_envs,) or self._batch.states.min() < 0:
            raise ValueError(f"reset_mask takes {self.num_envs} flags and no other option, after a full reset.")
        self._batch.restart(self.np_random, np.flatnonzero(self._everywhere if mask is None else mask))
        return self._batch.shared.observations_of(self._batch.states), self._mask_info(self._everywhere)

    def _seed_with(self, seeds: list[int | None]) -> None:
        """Seed the one generator from a seed for each env. As in Gymnasium, None goes on with the stream so far."""
        if len(seeds) != self.num_envs:
            raise ValueError(f"A list of seeds needs one for each of the {self.num_envs} envs, not {len(seeds)}.")
        if any(seed is not None for seed in seeds):
            entropy = [self.np_random.integers(2**63) if seed is None else seed for seed in seeds]
            self.np_random = np.random.default_rng([_checks.count("A seed", seed, 0) for seed in entropy])

    def _mask_info(self, is_given: np.ndarray) -> dict[str, Any]:
        masks = self._batch.masks()
        return {} if masks is None else {"action_mask": masks.view(np.int8), "_action_mask": is_given.copy()}

    def _step_info(self, success: np.ndarray, is_given: np.ndarray) -> dict[str, Any]:
        info = {"is_success": success, "_is_success": is_given.copy()}
        if inner_steps := self._batch.inner_steps():
            has_stepped = is_given & (inner_steps["duration"] > 0)
            info |= inner_steps | {f"_{name}": has_stepped.copy() for name in inner_steps}
        return info

    def step(self, actions: ArrayLike) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self.autoreset_mode is AutoresetMode.DISABLED and self._batch.any_ended:
            raise ResetNeeded('An episode has ended, and autoreset is disabled. Call reset with a "reset_mask" option.')
        states, rewards, terminated, truncated, success = self._batch.step(actions, self.np_random)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            info = self._step_info(success & ~ended, ~ended) | self._final_info(states, success, ended)
            self._batch.restart(self.np_random, np.flatnonzero(ended))
            states = self._batch.states
        else:
            info = self._step_info(success, self._everywhere)
        info |= self._mask_info(self._everywhere)
        return self._batch.shared.observations_of(states), rewards, terminated, truncated, info

    def _final_info(self, states: np.ndarray, success: np.ndarray, ended: np.ndarray) -> dict[str, Any]:
        """An env that has ended gives its last step's info under `final_info`, since it has been reset by now."""
        final_observations = np.full(self.num_envs, None, object)
        for env in np.flatnonzero(ended):
            final_observations[env] = self._batch.shared.observation_of(int(states[env]))
        return {
            "final_obs": final_observations,
            "_final_obs": ended.copy(),
            "final_info": self._step_info(success, ended) | self._mask_info(ended),
            "_final_info": ended.copy(),
        }

    def call(self, name: str, *args: object, **kwargs: object) -> tuple[Any, ...]:
        """Call a method of each copy, such as `action_masks` or `add_macro`, or else read an attribute of each."""
        envs = range(self.num_envs)
        if callable(self._batch.get_attr(name, [0])[0]):
            return tuple(self._batch.call(name, envs, *args, **kwargs))
        return tuple(self._batch.get_attr(name, envs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Do as `call` does, without arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """Set an attribute of the one env behind the copies. A list or a tuple must have the same value for each."""
        if isinstance(values, list | tuple):
            if len(values) != self.num_envs or not all(data_equivalence(one, values[0]) for one in values):
                raise ValueError(f"These {self.num_envs} envs share one table, so they need the same {name}.")
            values = values[0]
        self._batch.set_attr(name, values)

    def render(self) -> Any:
        return tuple(self._batch.render()) if self.render_mode else None


def _with_its_wrapper(
    env_id: str,
    num_envs: int = 1,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **kwargs: Any,
) -> TableVectorEnv:
    return TableVectorEnv(gym.make(env_id, **kwargs), num_envs, autoreset_mode=autoreset_mode)


def __getattr__(name: str) -> Callable[..., TableVectorEnv]:
    """Return the vector entry point with a name such as `grid.GridEnv` or, for an id with a wrapper, that id.

    Gymnasium tells an entry point nothing about the id, and only one that is a string lets a spec become JSON.
    """
    if name in gym.registry:
        return functools.partial(_with_its_wrapper, name)
    if "." not in name:
        raise AttributeError(f"{__name__} has no {name!r}")
    env_class: Any = load_env_creator(f"compose_envs.envs.{name.replace('.', ':')}")
    return functools.partial(TableVectorEnv, env_class)

"""The envs that an algorithm gets in a suite. No attribute of one leads to the table, the map or the accounts."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Protocol, SupportsIndex, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from baselines.table_vec_env import TableVecEnv
from baselines.zoo.run.suites.referee import NO_OPTIONS, Reset, Step
from baselines.zoo.run.suites.vector_referee import VectorReferee
from compose_envs import TableVectorEnv, _checks

T = TypeVar("T")
_PASSED_ON = ("action_masks", "compute_reward", "add_macro")  # methods that tell nothing of the model
_SHOWN = ("n_primitives",)
_OF_VECTOR_ENVS = ("num_envs", "single_observation_space", "single_action_space")


class Gatekeeper(Protocol):
    """What stands between a sealed env and the real one."""

    pays_success: bool

    @property
    def env(self) -> gym.Env: ...

    def reset(self) -> Reset: ...

    def step(self, action: int) -> Step: ...


def _hidden(method: Callable[..., T]) -> Callable[..., T]:
    """Return a function that calls a method, without showing its owner as `__self__`."""
    return lambda *args, **kwargs: method(*args, **kwargs)


def _success_reward(achieved_goal: ArrayLike, desired_goal: ArrayLike, info: object) -> np.ndarray:
    return np.equal(achieved_goal, desired_goal).all(axis=-1).astype(float)


def _public_members(env: gym.Env, pays_success: bool) -> dict[str, Any]:
    members = {name: _hidden(env.get_wrapper_attr(name)) for name in filter(env.has_wrapper_attr, _PASSED_ON)}
    if pays_success and "compute_reward" in members:
        members["compute_reward"] = _success_reward
    return members | {name: env.get_wrapper_attr(name) for name in filter(env.has_wrapper_attr, _SHOWN)}


class _Uncopyable:
    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        raise TypeError("A suite's env cannot be copied or pickled: a copy would be a simulator that costs no steps.")


class SealedEnv(_Uncopyable, gym.Env):
    """`info["task"]` numbers the current goal. When the goal is about to move, the episode is truncated."""

    def __init__(self, referee: Gatekeeper) -> None:
        env = referee.env
        self.observation_space = copy.deepcopy(env.observation_space)
        self.action_space = copy.deepcopy(env.action_space)
        self._reset, self._step = _hidden(referee.reset), _hidden(referee.step)
        vars(self).update(_public_members(env, referee.pays_success))

    def __getattr__(self, name: str) -> NoReturn:
        advice = " For a vector env, pass -p n_envs=64." if name in _OF_VECTOR_ENVS else ""
        raise AttributeError(f"A suite's env has no attribute {name!r}.{advice}")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        """`seed` is for this object's own `np_random`. The suite picks the starts and the goals."""
        super().reset(seed=seed)
        if options:
            _checks.no_effect("options", NO_OPTIONS)
        return self._reset()

    def step(self, action: int) -> Step:
        return self._step(action)


class _ManyEnvs(_Uncopyable):
    """What the two sealed vector envs share."""

    def _take_members(self, referee: VectorReferee) -> None:
        self._members = _public_members(referee.env, referee.pays_success) | {"render_mode": None}
        self._call = _hidden(referee.call)
        self._task = lambda: referee.task

    def _member(self, name: str) -> Any:
        if name not in self._members:
            raise AttributeError(f"A suite's env has no {name!r}. It has only: {', '.join(self._members)}.")
        return self._members[name]

    def _results(self, name: str, envs: Iterable[int], /, *args: object, **kwargs: object) -> list[Any]:
        method = self._member(name)
        if name == "compute_reward":
            return [method(*args, **kwargs) for _ in envs]
        return self._call(name, list(envs), *args, **kwargs)


class SealedVecEnv(_ManyEnvs, VecEnv):
    """Many sealed envs, for SB3."""

    def __init__(self, referee: VectorReferee) -> None:
        envs = TableVecEnv(referee.env, batch=referee)
        self._take_members(referee)
        self._reset, self._step = _hidden(envs.reset), _hidden(envs.step)
        super().__init__(envs.num_envs, copy.deepcopy(envs.observation_space), copy.deepcopy(envs.action_space))
        self.reset_infos = envs.reset_infos

    def reset(self) -> Any:
        if any(self._options):
            _checks.no_effect("options", NO_OPTIONS)
        return self._reset()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        task = self._task()
        step = self._step(self._actions)
        for info in step[-1]:
            info["task"] = task
        return step

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [self._member(attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        raise AttributeError("A suite's env has no attribute that can be set.")

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> list[Any]:
        return self._results(method_name, self._get_indices(indices), *args, **kwargs)

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The suite closes the real env."""


class SealedVectorEnv(_ManyEnvs, VectorEnv):
    """Many sealed envs, for a function. An episode that ends restarts within the same step, so every step counts."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(self, referee: VectorReferee) -> None:
        envs = TableVectorEnv(referee.env, autoreset_mode=AutoresetMode.SAME_STEP, batch=referee)
        self._take_members(referee)
        self._reset, self._step = _hidden(envs.reset), _hidden(envs.step)
        self.num_envs = envs.num_envs
        for name in ("single_observation_space", "single_action_space", "observation_space", "action_space"):
            setattr(self, name, copy.deepcopy(getattr(envs, name)))

    def _task_info(self) -> dict[str, np.ndarray]:
        return {"task": np.full(self.num_envs, self._task()), "_task": np.ones(self.num_envs, bool)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        """`seed` has no say in the starts and the goals, which the suite picks."""
        observations, info = self._reset(options=options)
        return observations, info | self._task_info()

    def step(self, actions: ArrayLike) -> Any:
        *step, info = self._step(actions)
        return *step, info | self._task_info()

    def call(self, name: str, *args: object, **kwargs: object) -> tuple[Any, ...]:
        """Call a method of each env, such as `action_masks` or `compute_reward`, or else read an attribute of each."""
        if callable(member := self._member(name)):
            return tuple(self._results(name, range(self.num_envs), *args, **kwargs))
        return (member,) * self.num_envs

    get_attr = call

"""The world of an env: its table without the goal or the tasks, which is where options are discovered."""

import functools
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs import TabularEnv
from compose_envs.envs.room import RoomEnv
from compose_envs.mdp.table import TabularMDP, as_table, world_of
from compose_envs.mdp.unwrap import observer_of
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers.base import observation_key
from compose_envs.wrappers.extended_actions import find_extended
from compose_envs.wrappers.option_actions import OverStates

MAX_OBSERVATIONS = 1_000_000


def as_env(env_or_mdp: gym.Env | TabularMDP) -> gym.Env:
    if not isinstance(env_or_mdp, gym.Env | TabularMDP):
        raise NoTableError(f"Expected a Gymnasium env or a TabularMDP, not {type(env_or_mdp).__name__}.")
    return TabularEnv(env_or_mdp) if isinstance(env_or_mdp, TabularMDP) else env_or_mdp


def primitive_env(env_or_mdp: gym.Env | TabularMDP) -> gym.Env:
    """Return what lies inside the wrappers that extend actions."""
    env = as_env(env_or_mdp)
    while extended := find_extended(env):
        env = extended.env
    return env


def task_free_table(env: gym.Env) -> TabularMDP:
    """A state of the env, modulo the number of the world's states, is a state of the world."""
    as_table(env)  # which refuses a wrapper that may change the dynamics
    inner = env.unwrapped
    return inner.task_free_mdp if isinstance(inner, RoomEnv) else world_of(inner)


class ObservedStates:
    """Turns an array over the world's states into a part of an option, which takes the env's observations."""

    def __init__(self, env: gym.Env, n_world_states: int) -> None:
        table, observe = as_table(env), observer_of(env)
        self._space, states = env.observation_space, range(table.n_states)
        self._size = table.n_states
        self._by_key: dict[bytes, int] = {}
        self._env_with_look_alikes: gym.Env | None = None
        if self._space == gym.spaces.Discrete(self._size) and all(observe(state) == state for state in states):
            return
        _checks.within_limit("states for options over observations", self._size, MAX_OBSERVATIONS)
        for state in np.argsort(table.terminal, kind="stable").tolist():
            known = self._by_key.setdefault(self._key(observe(state)), state % n_world_states)
            if known != state % n_world_states and not table.terminal[state]:
                if not isinstance(env.unwrapped, TabularEnv):
                    raise ValueError(f"Options need to tell states apart, and state {state} looks like {known}.")
                self._env_with_look_alikes = env
                return

    def _key(self, observation: Any) -> bytes:
        """In our `Dict`s, the other entries tell the goal or the task, on which an option does not depend."""
        if isinstance(self._space, gym.spaces.Dict) and "observation" in self._space.spaces:
            return observation_key(self._space["observation"], observation["observation"])
        return observation_key(self._space, observation)

    def part(self, values: np.ndarray) -> Any:
        """Return a table if the observations are the states, so that tabular agents run compiled, or else a lookup."""
        if self._env_with_look_alikes:
            return OverStates(values, self._env_with_look_alikes)
        return functools.partial(self._look_up, values) if self._by_key else np.resize(values, self._size)

    def _look_up(self, values: np.ndarray, observation: object) -> Any:
        try:
            return values[self._by_key[self._key(observation)]]
        except KeyError:
            raise ValueError(
                f"The env that this option was made for has no observation {observation!r:.200}."
            ) from None

    def __deepcopy__(self, memo: dict) -> "ObservedStates":
        return self

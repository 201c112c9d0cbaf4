from typing import Any

import gymnasium as gym

from baselines.common.agent import Agent, gym_envs, make_env
from compose_envs import _checks
from compose_envs.mdp.macros import MacroSet, empty_macros
from compose_envs.wrappers import MacroActions
from compose_envs.wrappers.extended import count_actions, find_extended


class MacroOwner(Agent):
    """An agent that adds macros of its own to its env, and saves them."""

    _wraps_env = True
    _macros: MacroSet

    def _reserve_macros(self, env: Any, capacity: int, max_length: int) -> Any:
        """Returns the env, made if it was an id."""
        capacity, max_length = _checks.count("capacity", capacity, 0), _checks.count("max_length", max_length, 2)
        if (env := make_env(env)) is not None:
            self._macros = empty_macros(count_actions(gym_envs(env, type(self).__name__)[0]), capacity, max_length)
        return env

    def _wrapped(self, env: gym.Env) -> gym.Env:
        if found := find_extended(env):
            raise ValueError(f"{type(self).__name__} adds its own macros. Pass the env without {type(found).__name__}.")
        return MacroActions(env, self._macros)

    @property
    def macros(self) -> list[list[int]]:
        """Each macro as primitive actions. The first is the action after the last primitive."""
        return self._macros.unrolled()

    @property
    def macro_parents(self) -> list[tuple[int, int]]:
        """The two actions that each macro was chained from, or (-1, -1). Of the second it may hold only a part."""
        macros = self._macros
        return [(first, second) for first, second in macros.parents[macros.n_primitives : macros.filled[0]].tolist()]

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.type_aliases import GymEnv

from baselines.agent_base.agent import Agent, make_env
from baselines.agent_base.stored_agent import Structure
from baselines.agent_base.vec_stacks import envs_under
from compose_envs import _checks
from compose_envs.wrappers import MacroActions
from compose_envs.wrappers.extended_actions import count_actions, find_extended, first_action
from compose_envs.wrappers.macro_set import MacroSet, check_macros, empty_macros

_ARRAYS = ("steps", "lengths", "parents", "filled")


class MacroOwner(Agent):
    """An agent that adds macros of its own to its env, and saves them. Without `wraps_env`, it plays them itself."""

    wraps_env = True
    macro_set: MacroSet

    def reserve_macros(self, env: GymEnv | str | None, capacity: int, max_length: int) -> Any:
        """Make room for macros. Return the env, made if it was an id."""
        capacity = _checks.count("capacity", capacity, 0)
        max_length = _checks.count("max_length", max_length, 2)
        if (env := make_env(env)) is not None:
            one: Any = envs_under(env)[0] if self.wraps_env else env  # only its action space is read
            self.macro_set = empty_macros(count_actions(one), capacity, max_length)
        return env

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        if not self.wraps_env:
            return env
        if found := find_extended(env):
            raise ValueError(f"{type(self).__name__} adds its own macros. Pass the env without {type(found).__name__}.")
        return MacroActions(env, self.macro_set)

    def _setup_model(self) -> None:
        check_macros(self.macro_set)  # they may come from a damaged file
        super()._setup_model()  # type: ignore[safe-super]  # the agent's other base class has it

    def get_structure(self) -> Structure:
        return super().get_structure() | {f"macro_{name}": getattr(self.macro_set, name) for name in _ARRAYS}

    def set_structure(self, structure: Structure) -> None:
        """Write in place, since the agent's envs share the arrays."""
        arrays: dict[str, Any] = {name: structure[f"macro_{name}"] for name in _ARRAYS}
        if arrays["steps"].shape != self.macro_set.steps.shape:
            raise RuntimeError("The set of macros does not fit this agent: capacity or max_length differs.")
        check_macros(self.macro_set._replace(**arrays))
        super().set_structure(structure)
        for name, array in arrays.items():
            getattr(self.macro_set, name)[...] = array

    @property
    def macros(self) -> list[list[int]]:
        """Return each macro as primitive actions. The first is the action after the last primitive."""
        return self.macro_set.unrolled(first_action(self.action_space))

    @property
    def macro_parents(self) -> list[tuple[int, int]]:
        """Return the two actions that each macro was chained from, or (-1, -1). The second may be cut short."""
        macros = self.macro_set
        parents = macros.parents[macros.n_primitives : macros.filled[0]]
        actions = np.where(parents < 0, parents, parents + first_action(self.action_space))
        return [(first, second) for first, second in actions.tolist()]

"""The actions of our wrappers, as compiled code runs them on a table: in training, and in the vector envs.

Each kind has the methods of `Primitives`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from compose_envs._jit import also_inline, with_methods
from compose_envs.mdp.sampling import draw_outcome
from compose_envs.mdp.table import CONTINUES
from compose_envs.wrappers.extended_actions import TOO_LONG, ExtendedActions
from compose_envs.wrappers.macro_actions import MacroActions
from compose_envs.wrappers.macro_set import MacroSet
from compose_envs.wrappers.option_actions import OptionActions
from compose_envs.wrappers.reflection import ROUNDING, Reflection, is_far, write_reflection_mask

Generator = np.random.Generator
NO_STEP_LIMIT = 2**62

also_inline(is_far)  # here, since stepping a wrapper imports no compiler
also_inline(write_reflection_mask)


@with_methods
class Primitives(NamedTuple):
    """Actions of one step."""

    n_primitives: int

    def planned_steps(self, action: int, state: int) -> int:
        """Return the most steps that an action takes, as far as that is settled when it begins."""
        return 1

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return action

    def goes_on(self, action: int, steps_left: int, state: int, rng: Generator) -> bool:
        return False

    def on_success(self, state: int) -> None:
        pass


@with_methods
class Macros(NamedTuple):
    macro_set: MacroSet

    def of_copy(self, env: int) -> "Macros":
        """Return the actions of one of a vector env's copies."""
        return self

    def n_in_use(self) -> int:
        """Return the number of actions after which none is allowed."""
        return self.macro_set.filled[0]

    def write_mask(self, allowed: np.ndarray, state: int) -> None:
        n_filled = self.macro_set.filled[0]
        for action in range(len(allowed)):
            allowed[action] = action < n_filled

    def planned_steps(self, action: int, state: int) -> int:
        return self.macro_set.lengths[action]

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return self.macro_set.steps[action, steps_taken]

    def goes_on(self, action: int, steps_left: int, state: int, rng: Generator) -> bool:
        return steps_left > 0

    def on_success(self, state: int) -> None:
        pass


@with_methods
class Options(NamedTuple):
    """Each array but the last two is [option, state]."""

    n_primitives: int
    initiation: np.ndarray
    policy: np.ndarray  # negative where the option names no action
    termination: np.ndarray
    max_steps: np.ndarray  # for each option
    allows_primitives: np.ndarray  # for each state

    def of_copy(self, env: int) -> "Options":
        return self

    def n_in_use(self) -> int:
        return self.n_primitives + len(self.policy)

    def write_mask(self, allowed: np.ndarray, state: int) -> None:
        for action in range(self.n_primitives):
            allowed[action] = self.allows_primitives[state]
        for option in range(len(self.policy)):
            allowed[self.n_primitives + option] = self.initiation[option, state]

    def planned_steps(self, action: int, state: int) -> int:
        return 1 if action < self.n_primitives else self.max_steps[action - self.n_primitives]

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        primitive = action if action < self.n_primitives else self.policy[action - self.n_primitives, state]
        if primitive < 0:
            raise ValueError("An option has come to an observation for which its policy has no action.")
        return primitive

    def goes_on(self, action: int, steps_left: int, state: int, rng: Generator) -> bool:
        ends = 1.0 if action < self.n_primitives else self.termination[action - self.n_primitives, state]
        return (ends == 0 or (ends < 1 and rng.random() >= ends)) and steps_left > 0

    def on_success(self, state: int) -> None:
        pass


@with_methods
class Reflect(NamedTuple):
    n_primitives: int
    n_actions: int
    values: np.ndarray  # [landmark, state]
    policy: np.ndarray
    eta: float
    is_lovr2: bool
    chosen: np.ndarray  # the first entry is the landmark nearest the goal, or negative

    def of_copy(self, env: int) -> "Reflect":
        chosen = self.chosen[env:]
        return Reflect(self.n_primitives, self.n_actions, self.values, self.policy, self.eta, self.is_lovr2, chosen)

    def landmark(self, action: int) -> int:
        return self.chosen[0] if action == self.n_primitives else action - self.n_primitives - 1

    def n_in_use(self) -> int:
        return self.n_actions

    def write_mask(self, allowed: np.ndarray, state: int) -> None:
        values = self.values[:, state]
        write_reflection_mask(allowed, values, self.chosen[0], self.is_lovr2, self.eta, self.n_primitives)

    def planned_steps(self, action: int, state: int) -> int:
        return 1 if action < self.n_primitives else math.ceil(-self.values[self.landmark(action), state] - ROUNDING)

    def primitive(self, action: int, steps_taken: int, state: int) -> int:
        return action if action < self.n_primitives else self.policy[self.landmark(action), state]

    def goes_on(self, action: int, steps_left: int, state: int, rng: Generator) -> bool:
        if self.is_lovr2 and action >= self.n_primitives:
            return is_far(self.values[self.landmark(action), state], self.eta)
        return steps_left > 0

    def on_success(self, state: int) -> None:
        if self.chosen[0] < 0:
            self.chosen[0] = 0
            for landmark in range(len(self.values)):
                if self.values[landmark, state] > self.values[self.chosen[0], state]:
                    self.chosen[0] = landmark


Extended = Macros | Options | Reflect


@also_inline
def perform(
    world: Any, state: int, action: int, steps_left: int, total: float, rng: Generator
) -> tuple[int, int, int, float]:
    """Run one action. Return the state, the duration, the ending, and `total` with the rewards added.

    `world` has `actions`, `outcomes`, `is_deterministic` and `longest_duration`, and a method to `record` each step.
    """
    outcomes = world.outcomes
    planned_steps = world.actions.planned_steps(action, state)
    duration = 0
    while True:
        primitive = world.actions.primitive(action, duration, state)
        if world.is_deterministic:
            outcome = np.uintp(state * outcomes.n_actions + primitive)
        else:
            outcome = draw_outcome(outcomes, state, primitive, rng)
        state = np.intp(np.uint32(outcomes.next_state[outcome]))  # type: ignore[assignment]  # known not to be negative
        reward = outcomes.reward[outcome]
        ending = outcomes.ending[outcome]
        total += reward
        world.record(duration, primitive, reward, state)
        duration += 1
        must_stop = ending != CONTINUES or duration >= steps_left
        if must_stop or not world.actions.goes_on(action, planned_steps - duration, state, rng):
            return state, duration, ending, total
        if duration == world.longest_duration:
            raise ValueError(TOO_LONG)


def compiled_options(
    wrapper: OptionActions, initiation: np.ndarray, policy: np.ndarray, termination: np.ndarray, max_steps: np.ndarray
) -> Options:
    allows_primitives = np.logical_or(wrapper.primitives, ~initiation.any(axis=0))
    return Options(wrapper.n_primitives, initiation, policy, termination, max_steps, allows_primitives)


def compiled_reflection(wrapper: Reflection, values: np.ndarray, policy: np.ndarray) -> Reflect:
    n_actions, is_lovr2 = int(wrapper.action_space.n), wrapper.variant == "lovr2"  # type: ignore[attr-defined]
    return Reflect(wrapper.n_primitives, n_actions, values, policy, float(wrapper.eta), is_lovr2, wrapper.chosen)


def compiled_actions(wrapper: ExtendedActions) -> Extended | None:
    """Return the compiled form of a wrapper whose observations are the states, or None if it runs a user's code."""
    if type(wrapper) is MacroActions:
        return Macros(wrapper.macro_set)
    if type(wrapper) is OptionActions and (tables := wrapper.tables()):
        return compiled_options(wrapper, *tables, np.full(len(wrapper.options), NO_STEP_LIMIT))
    if type(wrapper) is Reflection and wrapper.landmarks and wrapper.is_success is None:
        return compiled_reflection(wrapper, wrapper.landmarks.values, wrapper.landmarks.policy)
    return None

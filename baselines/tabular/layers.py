"""Our action wrappers, as the compiled loop runs them.

A layer writes a state's mask, and says which primitive an action takes at its k-th step and whether it goes on.
`plan` is whatever it worked out when the action began.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from baselines.tabular.rules.choosing import NONE, Masks
from compose_envs.mdp.jit import jit_methods
from compose_envs.mdp.macros import MacroSet
from compose_envs.wrappers import MacroActions, OptionActions, Reflection
from compose_envs.wrappers.reflection import ROUNDING


@jit_methods
class Primitives(NamedTuple):
    n_primitives: int

    def write_mask(self, masks: Masks, row: int, state: int) -> None:
        pass

    def begin(self, action: int, state: int) -> int:
        return 0

    def primitive(self, action: int, k: int, state: int) -> int:
        return action

    def goes_on(self, action: int, plan: int, k: int, state: int, rng: np.random.Generator) -> bool:
        return False

    def on_success(self, state: int) -> None:
        pass


@jit_methods
class Macros(NamedTuple):
    macros: MacroSet

    def write_mask(self, masks: Masks, row: int, state: int) -> None:
        for action in range(self.macros.filled[0]):
            masks.allowed[row, action] = True
        for action in range(self.macros.filled[0], masks.width[0]):
            masks.allowed[row, action] = False
        masks.width[0] = max(masks.width[0], self.macros.filled[0])

    def begin(self, action: int, state: int) -> int:
        return self.macros.lengths[action]

    def primitive(self, action: int, k: int, state: int) -> int:
        return self.macros.steps[action, k]

    def goes_on(self, action: int, plan: int, k: int, state: int, rng: np.random.Generator) -> bool:
        return k < plan

    def on_success(self, state: int) -> None:
        pass


@jit_methods
class Options(NamedTuple):
    n_primitives: int
    initiation: np.ndarray
    policy: np.ndarray
    termination: np.ndarray

    def write_mask(self, masks: Masks, row: int, state: int) -> None:
        for option in range(len(self.policy)):
            masks.allowed[row, self.n_primitives + option] = self.initiation[option, state]

    def begin(self, action: int, state: int) -> int:
        return 0

    def primitive(self, action: int, k: int, state: int) -> int:
        return action if action < self.n_primitives else self.policy[action - self.n_primitives, state]

    def goes_on(self, action: int, plan: int, k: int, state: int, rng: np.random.Generator) -> bool:
        ends = 1.0 if action < self.n_primitives else self.termination[action - self.n_primitives, state]
        return ends == 0 or (ends < 1 and rng.random() >= ends)

    def on_success(self, state: int) -> None:
        pass


@jit_methods
class Reflect(NamedTuple):
    n_primitives: int
    values: np.ndarray
    policy: np.ndarray
    chosen: np.ndarray
    eta: float
    forced: bool  # LOVR2

    def target(self, action: int) -> int:
        return self.chosen[0] if action == self.n_primitives else action - self.n_primitives - 1

    def far(self, action: int, state: int) -> bool:
        return (self.eta if self.forced else 0.0) < -self.values[self.target(action), state] - ROUNDING < math.inf

    def write_mask(self, masks: Masks, row: int, state: int) -> None:
        allowed = masks.allowed[row]
        for action in range(self.n_primitives, len(allowed)):
            allowed[action] = self.chosen[0] != NONE and self.far(action, state)
        for action in range(self.n_primitives):
            allowed[action] = not (self.forced and allowed[self.n_primitives])

    def begin(self, action: int, state: int) -> int:
        return 1 if action < self.n_primitives else math.ceil(-self.values[self.target(action), state] - ROUNDING)

    def primitive(self, action: int, k: int, state: int) -> int:
        return action if action < self.n_primitives else self.policy[self.target(action), state]

    def goes_on(self, action: int, plan: int, k: int, state: int, rng: np.random.Generator) -> bool:
        return self.far(action, state) if self.forced and action >= self.n_primitives else k < plan

    def on_success(self, state: int) -> None:
        if self.chosen[0] == NONE:
            self.chosen[0] = 0
            for landmark in range(len(self.values)):
                if self.values[landmark, state] > self.values[self.chosen[0], state]:
                    self.chosen[0] = landmark


def layer_of(wrapper: Any) -> Any:
    """The compiled form of a wrapper, or None if it runs Python code of the user's."""
    if type(wrapper) is MacroActions:
        return Macros(wrapper._macros)
    if type(wrapper) is OptionActions and (tables := wrapper._tables()):
        return Options(wrapper.n_primitives, *tables)
    if type(wrapper) is Reflection and (landmarks := wrapper.landmarks) and wrapper._is_success is None:
        forced = wrapper.variant == "lovr2"
        return Reflect(wrapper.n_primitives, landmarks.values, landmarks.policy, wrapper._chosen, wrapper.eta, forced)
    return None

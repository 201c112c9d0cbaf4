"""A set of macros as arrays, which a wrapper, an agent and compiled code can share."""

from typing import NamedTuple

import numpy as np

from compose_envs import _checks

MAX_LENGTH = 100_000
MAX_ENTRIES = 100_000_000


class MacroSet(NamedTuple):
    """Action `a` runs the primitives `steps[a, :lengths[a]]`. Primitives come first; an empty slot has length 0."""

    n_primitives: int
    steps: np.ndarray
    lengths: np.ndarray
    parents: np.ndarray  # the two actions that a macro was chained from, or -1
    filled: np.ndarray  # one number: the actions before the first empty slot

    def steps_of(self, action: int) -> np.ndarray:
        return self.steps[action, : self.lengths[action]]

    def unrolled(self, first_action: int) -> list[list[int]]:
        slots = range(self.n_primitives, self.filled[0])
        return [(first_action + self.steps_of(slot)).tolist() for slot in slots]


def empty_macros(n_primitives: int, capacity: int, max_length: int) -> MacroSet:
    _checks.within_limit("steps in a macro", max_length, MAX_LENGTH)
    n_actions = n_primitives + capacity
    _checks.within_limit("macro steps (slots × longest macro)", n_actions * max_length, MAX_ENTRIES)
    steps, lengths = np.zeros((n_actions, max_length), np.int32), np.zeros(n_actions, np.int64)
    steps[:n_primitives, 0], lengths[:n_primitives] = np.arange(n_primitives), 1
    return MacroSet(n_primitives, steps, lengths, np.full((n_actions, 2), -1), np.array([n_primitives]))


def check_macros(macros: MacroSet) -> None:
    """Refuse a set, such as one from a damaged file, that compiled code would read out of bounds."""
    n_primitives, steps, lengths, parents, filled = macros
    shaped = steps.ndim == 2 and lengths.shape == (len(steps),) and parents.shape == (len(steps), 2)
    if not (
        shaped
        and n_primitives <= filled[0] <= len(steps)
        and lengths[: filled[0]].min() >= 1
        and lengths.max() <= steps.shape[1]
        and 0 <= steps[: filled[0]].min() <= steps[: filled[0]].max() < n_primitives
    ):
        raise ValueError("The macros are damaged: their steps or lengths are out of range.")

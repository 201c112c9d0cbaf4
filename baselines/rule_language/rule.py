"""The base of every learning rule."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from baselines.rule_language.choosing import Random, first_best
from baselines.rule_language.experience import Experience
from baselines.rule_language.fields import Given, Table, Use, Variable
from baselines.rule_language.part import Part

F = TypeVar("F", bound=Callable)
_FOUR_MOVES = np.ones(4, bool)
_FOUR_MOVES.setflags(write=False)


def unchecked(rule: F) -> F:
    """Compile this rule without bounds checks. A wrong index may then crash Python. A subclass is checked again."""
    rule.__unchecked__ = True  # type: ignore[attr-defined]
    return rule


def is_checked(rule: type) -> bool:
    return "__unchecked__" not in vars(rule)


def memoryless(greedy: F) -> F:
    """Promise that this `greedy` draws no random numbers and remembers nothing.

    A test that walks in a circle can then be charged to its limit without being played to the end.
    """
    greedy.__memoryless__ = True  # type: ignore[attr-defined]
    return greedy


def is_memoryless(rule: type["Rule"]) -> bool:
    return "__memoryless__" in vars(rule.greedy)


def _primitives_allowed(agent: Any, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return np.broadcast_to(np.arange(agent.n_actions) < agent.n_primitives, shape)


class Rule(Part):
    """A tabular learning method: its hyperparameters and tables, and the methods `act` and `learn`.

    A row numbers an observation, and actions count from 0. The methods are compiled by numba, but for `new_task` and
    `action_values`. docs/rules.md is the tutorial.
    """

    random = Use(Random)
    episodes = Variable(0, int)  #: those that have ended in this task
    n_actions = Given()
    n_primitives = Given()  #: the actions of one step, which come first
    allowed = Table("rows", "actions", dtype=bool, initial=_primitives_allowed)  #: the mask last seen at each row
    mask_width = Variable("initial_mask_width", int, lasts="always")  #: no later action has ever been allowed

    # These four are the loops' own.
    episode_memory = Given()
    blank_episode_memory = Given()
    checks_masks = Given()
    has_four_moves = Given()  #: true while the compiled loop runs a plain grid

    def act(self, row: int) -> int:
        """Return the action to take while training."""
        raise NotImplementedError

    def learn(self, experience: Experience) -> None:
        """Learn from the decision that has just ended."""
        raise NotImplementedError

    @memoryless
    def greedy(self, row: int) -> int:
        """Return the action to take in a test. By default it is the first best in the table `q`."""
        return first_best(self.q[row], self.mask(row))  # type: ignore[attr-defined]

    def end_episode(self) -> None:
        """This follows the last `learn` of an episode, before what lasts for an episode is forgotten."""

    def is_full(self) -> bool:
        """This is asked after each `learn`. While it is true, the tables of the size "growing" are enlarged."""
        return False

    def new_task(self) -> None:
        """This runs in plain Python when the goal has moved, after what lasts for a task has been forgotten."""

    def action_values(self, row: int) -> np.ndarray:
        """Return the values for the agent's `q_values`. It runs in plain Python."""
        if not hasattr(self, "q"):
            raise AttributeError("This rule has no table q. For q_values, give it a method action_values(row).")
        return self.q[row]

    def mask(self, row: int) -> np.ndarray:
        """Mark the allowed actions. It leaves out any at the end that have never been, such as empty macro slots."""
        if self.has_four_moves:  # a constant, which the compiler removes
            self.allowed[row]  # raises if there is no such row
            return _FOUR_MOVES
        return self.allowed[row, : self.mask_width]

"""Singh's (1992) idea with a model: the subgoals of old tasks are tried first in new ones. See docs/planners.md."""

import math

import numpy as np

from baselines.algorithms.flat_planners.parts.counted_model import SWITCHES
from baselines.algorithms.flat_planners.prioritized_sweeping import PrioritizedSweeping, SweepingRule
from baselines.rules import Parameter, Table, Variable, unchecked

_OTHER, _SUBGOAL = range(2)


@unchecked
class CQPlannerRule(SweepingRule):
    """A subgoal is an observation that has been an exit in any context."""

    search_cost = Parameter(100.0, 0)
    share_moves = True

    is_subgoal = Table("observations", dtype=bool, lasts="always")
    is_behind = Table("rows", dtype=bool)  # its observation was an exit on the way to its context
    n_exits = Variable(0, int, lasts="always")
    n_reuses = Variable(0, int, lasts="always")  # the exits that were subgoals already

    def on_new_exit(self, row: int) -> None:
        SweepingRule.on_new_exit(self, row)
        observation = row % self.model.n_observations
        self.n_exits += 1
        self.n_reuses += self.is_subgoal[observation]
        if not self.is_subgoal[observation]:
            self.is_subgoal[observation] = True
            self.explorer.forget_costs()
        if self.model.entries[row] == SWITCHES:
            self.leave_behind(row, self.model.switches_to[row])

    def leave_behind(self, exit_row: int, next_row: int) -> None:
        size = self.model.n_observations
        old_context, new_context = exit_row - exit_row % size, next_row - next_row % size
        self.is_behind[new_context : new_context + size] |= self.is_behind[old_context : old_context + size]
        self.is_behind[new_context + exit_row % size] = True

    def best_return(self) -> float:
        """Among contexts, another subgoal may be a nearer exit, so it hopes for the best ending that it has seen."""
        if self.model.shares_moves and math.isnan(self.optimism):
            return self.model.best_final_reward
        return self.optimism

    def kind_of_entry(self, row: int) -> int:
        is_likely = self.is_subgoal[row % self.model.n_observations] and not self.is_behind[row]
        return _SUBGOAL if is_likely else _OTHER

    def cost_of_entering(self, row: int) -> float:
        """Subgoals come first, then those that lie behind, and then the rest. Without reuse, the order fades."""
        cost = SweepingRule.cost_of_entering(self, row)
        if self.kind_of_entry(row) == _SUBGOAL:
            return cost
        steps = self.search_cost * (self.n_reuses + 1) / (self.n_exits + 1)
        if self.is_behind[row]:
            steps /= 2
        return cost + steps


class CQPlanner(PrioritizedSweeping):
    """A planner for composite tasks. It shares moves between contexts, and looks for an exit at old subgoals first.

    :param search_cost: how many steps further it walks to try a subgoal than to try any other observation.
    """

    rule = CQPlannerRule
    search_space = PrioritizedSweeping.search_space | {"search_cost": [30, 100, 300]}

    @property
    def subgoals(self) -> list[int]:
        """Return the observations at which any context has ended so far."""
        return np.flatnonzero(self.current_rule().is_subgoal).tolist()

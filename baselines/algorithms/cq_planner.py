"""Singh's (1992) idea with a model: the subgoals of old tasks are tried first in new ones. See docs/planners.md."""

from baselines.algorithms.planning.model import Model
from baselines.algorithms.prioritized_sweeping import PrioritizedSweeping, SweepingRule
from baselines.rules import Parameter, Table, Use, unchecked

_OTHER, _SUBGOAL = range(2)


class SharedModel(Model):
    share_moves = True  # type: ignore[assignment]


@unchecked
class CQPlannerRule(SweepingRule):
    """A subgoal is an observation that has been an exit in any context."""

    search_cost = Parameter(100.0, 0)

    model = Use(SharedModel)
    is_subgoal = Table("observations", dtype=bool, lasts="always")

    def on_new_exit(self, row: int) -> None:
        SweepingRule.on_new_exit(self, row)
        observation = row % self.model.n_observations
        if not self.is_subgoal[observation]:
            self.is_subgoal[observation] = True
            self.explorer.forget_costs()

    def cost_of_entering(self, row: int) -> float:
        cost = SweepingRule.cost_of_entering(self, row)
        if self.kind_of_entry(row) == _SUBGOAL:
            return cost
        return cost + self.search_cost * self.cost_of_step(self.model.step_reward)

    def kind_of_entry(self, row: int) -> int:
        """A context seldom ends at the subgoal with which it began, so that one counts as any other observation."""
        is_likely = self.is_subgoal[row % self.model.n_observations] and not self.model.first_switch_in[row]
        return _SUBGOAL if is_likely else _OTHER


class CQPlanner(PrioritizedSweeping):
    rule = CQPlannerRule

"""LOVR's idea (Denis 2019) with a model: landmark values guide the plan for each new goal. See docs/planners.md."""

from baselines.algorithms.flat_planners.prioritized_sweeping import PrioritizedSweeping, SweepingRule
from baselines.algorithms.lovr.parts.landmark_costs import LandmarkCosts
from baselines.rules import NONE, Parameter, Use, Variable, unchecked


@unchecked
class LandmarkPlannerRule(SweepingRule):
    """Once a goal has moved, its sweeps are an A* search, back from the goal to the *anchor*: the episode's start."""

    kappa = Parameter(1.1, 1)
    plan_everywhere = False

    landmarks = Use(LandmarkCosts)
    anchor = Variable(NONE, int)
    is_first_step = Variable(True, bool, lasts="episode")
    goal_moves = Variable(False, bool, lasts="always")

    def act(self, row: int) -> int:
        has_plan_to_make = self.goal_moves and self.queue.queue_length > 0
        if self.is_first_step and has_plan_to_make and self.landmarks.n_landmarks > 0 and row != self.anchor:
            self.move_anchor(row)
        self.is_first_step = False
        return SweepingRule.act(self, row)

    def move_anchor(self, row: int) -> None:
        is_due = self.landmarks.is_worth_adding(self)
        self.landmarks.catch_up(self)
        if is_due:
            self.landmarks.add(self, row)
        self.anchor = row
        queued_rows = self.queue.queued_rows[: self.queue.queue_length].copy()
        self.queue.clear()
        for queued in queued_rows:
            value = max(self.value(queued), self.values.v[queued])
            self.queue.put(queued, self.priority(queued, value))
        self.n_route_backups += len(queued_rows)

    def forget_goal(self) -> None:
        SweepingRule.forget_goal(self)
        self.anchor = NONE
        self.goal_moves = True

    def back_up_move(self, row: int, action: int, is_new_outcome: bool) -> None:
        SweepingRule.back_up_move(self, row, action, is_new_outcome)
        if is_new_outcome:
            self.landmarks.note_new_outcome(row)

    def least_cost_to(self, row: int) -> float:
        return 0.0 if self.anchor == NONE else self.landmarks.least_cost(self.anchor, row)

    def priority(self, row: int, value: float) -> float:
        """Bound the anchor's value by way of this row. With `kappa` over 1, nearer rows win the ties."""
        return value - self.kappa * self.least_cost_to(row)

    def priority_that_matters(self, row: int) -> float:
        return SweepingRule.priority_that_matters(self, row) - self.least_cost_to(row)


class LandmarkPlanner(PrioritizedSweeping):
    """A planner for goals that move. Landmarks tell it which rows can lie on a good route, and it backs up only those.

    :param n_landmarks: the most that it keeps. Each costs one backup of every known move.
    :param kappa: the weight of the landmarks' bounds. A route may be this many times as costly as the best one.
    """

    rule = LandmarkPlannerRule
    fixed_settings = (*PrioritizedSweeping.fixed_settings, "n_landmarks")
    search_space = PrioritizedSweeping.search_space | {"kappa": [1.02, 1.1, 1.2]}

    @property
    def landmark_rows(self) -> list[int]:
        """Return the rows at which it has placed landmarks."""
        landmarks = self.current_rule().landmarks
        return landmarks.landmark_rows[: landmarks.n_placed].tolist()

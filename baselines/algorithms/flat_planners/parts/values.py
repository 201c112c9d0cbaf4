"""The values of a counted model."""

import math

from baselines.algorithms.flat_planners.parts.counted_model import Model
from baselines.algorithms.flat_planners.parts.planning_budget import SETTLING, Work
from baselines.rules import NONE, Parameter, Part, Rule, Table, Variable, best_value

NO_VALUE = -math.inf  # nothing is known to be better than the worst reward for ever
LEAST_DECAY = 1e-6  # without a discount, an endless loop is valued as if it had a million steps
_VISITS_TO_A_DEAD_END = 16  # for each action
_PRECISION = 1e-4  # as a share of a step's cost


class Values(Part):
    """The Bellman equation on the counts, and value iteration that solves it.

    Values spread back from the first thing that is better than the worst reward for ever. Until they reach a row, it
    has `NO_VALUE`.
    """

    gamma = Parameter(0.999, 0, 1)

    q = Table("rows", "actions", initial=NO_VALUE)
    v = Table("rows", initial=NO_VALUE)  # as it was when the row's predecessors were last backed up
    allowed = Rule.allowed
    is_dead_end = Table("rows", dtype=bool)
    changes = Table("rows")  # in the last pass of value iteration
    is_settled = Variable(False, bool)

    def least_step_cost(self, model: Model, value: float) -> float:
        """Return the least that a wasted step loses, in reward and discount. A smaller error makes no loop pay."""
        cost = -model.best_reward if -math.inf < model.best_reward < 0 else 0.0
        return cost + (1 - self.gamma) * abs(value)

    def worst_value(self, model: Model) -> float:
        return model.worst_reward / max(1 - self.gamma, LEAST_DECAY)

    def is_no_better_than_failing(self, model: Model, value: float) -> bool:
        """A known way to fail gives a row a value, which must not pass for a reason to stop looking for a success."""
        has_failed = model.best_failure_reward > -math.inf
        return has_failed and value <= max(model.best_failure_reward, self.worst_value(model))

    def expected(self, model: Model, row: int, action: int) -> float:
        """Return a move's value.

        A move that stays put is taken again, and so is one that leads to a row which may yet get a value.
        """
        move = model.move(row, action)
        total = 0.0
        stays = misses = 0
        for slot in model.slots(move):
            next_row, reward, count = model.outcome(row, move, slot)
            total += count * reward
            if next_row == NONE:
                pass
            elif self.v[next_row] == NO_VALUE and not self.is_dead_end[next_row]:
                misses += count
            elif next_row == row:
                stays += count
            elif self.v[next_row] == NO_VALUE:
                total += count * self.gamma * self.worst_value(model)
            else:
                total += count * self.gamma * self.v[next_row]
        tries = model.tries_of(move)
        if tries > misses + stays or (stays and not misses):
            return total / max(tries - self.gamma * (stays + misses), LEAST_DECAY * tries)
        if tries and self.gamma < 1 and total > tries * model.worst_reward + 1e-9 * abs(total):
            return total / tries + self.gamma * self.worst_value(model)
        return NO_VALUE

    def finds_dead_end(self, model: Model, row: int, next_row: int) -> bool:
        """Say whether a step has left the valued rows for one that many visits have found no value for."""
        if self.v[next_row] != NO_VALUE or self.v[row] == NO_VALUE or self.is_dead_end[next_row]:
            return False
        self.is_dead_end[next_row] = model.row_visits[next_row] >= _VISITS_TO_A_DEAD_END * model.n_actions
        return self.is_dead_end[next_row]

    def settle(self, model: Model, work: Work) -> int:
        """Iterate the values until they hold still or the work is used up. Return the number of backups."""
        n_backups, leap = 0, 0.0
        while not self.is_settled and work.can_afford(SETTLING, model.n_steps):
            if leap:
                self.v += leap * self.changes
                self.changes[:] = 0.0
            n_rows, leap = self.back_up_all(model, work)
            n_backups += n_rows * model.n_actions
        return n_backups

    def back_up_all(self, model: Model, work: Work) -> tuple[int, float]:
        """Back up each row that has a value. Return their number, and the `_leap` that their changes allow."""
        n_rows = 0
        largest_change = largest_value = 0.0
        old_square, product, new_square = 0.0, 0.0, 0.0
        for row in range(len(self.v)):
            if self.v[row] == NO_VALUE:
                continue
            for action in range(model.n_actions):
                self.q[row, action] = self.expected(model, row, action)
                work.spend(SETTLING, model.work_for(row, action))
            value = best_value(self.q[row], self.allowed[row])
            if value == NO_VALUE:
                continue
            change = value - self.v[row]
            old_square += self.changes[row] ** 2
            product += self.changes[row] * change
            new_square += change**2
            self.v[row], self.changes[row] = value, change
            largest_change = max(largest_change, abs(change))
            largest_value = max(largest_value, abs(value))
            n_rows += 1
        self.is_settled = largest_change <= _PRECISION * self.least_step_cost(model, largest_value)
        return n_rows, _leap(old_square, product, new_square)

    def forget_goal(self) -> None:
        self.q[:] = NO_VALUE
        self.v[:] = NO_VALUE
        self.is_dead_end[:] = False
        self.is_settled = False


def _leap(old_square: float, product: float, new_square: float) -> float:
    """Return how many times its last change each value has still to go, or 0 if that is not clear yet.

    Where episodes seldom end, all changes soon shrink by one ratio in each pass, which may be as near 1 as γ is. The
    rest of them is then a geometric series. The arguments are the dot products of the last two passes' changes.
    """
    if not 0 < product < old_square * (1 - LEAST_DECAY):
        return 0.0
    ratio = product / old_square
    leap = ratio / (1 - ratio)
    misfit = new_square - ratio * product
    return leap if 4 * misfit * leap**2 < new_square else 0.0

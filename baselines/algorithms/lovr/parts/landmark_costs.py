"""Landmarks in a learnt model, and the bounds on the cost of a route that they give."""

import heapq
import math

import numpy as np

from baselines.algorithms.flat_planners.parts.outcomes import SHARED
from baselines.algorithms.flat_planners.prioritized_sweeping import SweepingRule
from baselines.rules import Parameter, Part, Table, Variable


class LandmarkCosts(Part):
    """The least cost from each landmark to each row, if every move had its luckiest outcome. They outlast the goal."""

    n_landmarks = Parameter(5, 0, 1000)

    landmark_rows = Table("n_landmarks", dtype=int, lasts="always")
    n_placed = Variable(0, int, lasts="always")
    backups_at_last_landmark = Variable(0, int, lasts="always")
    landmark_costs = Table("rows", "n_landmarks", initial=math.inf, lasts="always")
    has_new_outcome = Table("rows", dtype=bool, lasts="always")  # that the costs do not reflect yet
    is_outdated = Variable(False, bool, lasts="always")

    def least_cost(self, start: int, end: int) -> float:
        """Use the triangle inequality, as in the ALT search of Goldberg and Harrelson (2005)."""
        bound = 0.0
        for landmark in range(self.n_placed):
            to_start, to_end = self.landmark_costs[start, landmark], self.landmark_costs[end, landmark]
            if to_start < to_end < math.inf:
                bound = max(bound, to_end - to_start)
        return bound

    def note_new_outcome(self, row: int) -> None:
        self.has_new_outcome[row], self.is_outdated = True, True

    def catch_up(self, rule: SweepingRule) -> None:
        if self.is_outdated:
            changed_rows = np.flatnonzero(self.has_new_outcome)
            for landmark in range(self.n_placed):
                self.spread(rule, landmark, changed_rows)
            self.has_new_outcome[:], self.is_outdated = False, False

    def is_worth_adding(self, rule: SweepingRule) -> bool:
        """A landmark costs a backup for each known move. It is bought once the routes since the last have cost more."""
        if self.n_placed == self.n_landmarks:
            return False
        return rule.n_route_backups - self.backups_at_last_landmark > np.count_nonzero(rule.model.tries[:, SHARED])

    def add(self, rule: SweepingRule, first_row: int) -> None:
        """The first landmark is `first_row`, and each later one is the row that is farthest from all the others."""
        row, greatest_cost = first_row, 0.0
        for other in range(len(self.landmark_costs) if self.n_placed else 0):
            cost = self.landmark_costs[other].min()
            if greatest_cost < cost < math.inf:
                row, greatest_cost = other, cost
        self.landmark_rows[self.n_placed], self.landmark_costs[row, self.n_placed] = row, 0.0
        self.spread(rule, self.n_placed, self.landmark_rows[self.n_placed : self.n_placed + 1])
        self.n_placed += 1
        self.backups_at_last_landmark = rule.n_route_backups

    def spread(self, rule: SweepingRule, landmark: int, rows: np.ndarray) -> None:
        """Run Dijkstra's algorithm, from rows whose successors may have become cheaper to reach."""
        model, costs = rule.model, self.landmark_costs[:, landmark]
        queue = [(costs[row], row) for row in rows if costs[row] < math.inf]
        heapq.heapify(queue)
        while len(queue):
            cost, row = heapq.heappop(queue)
            if cost > costs[row]:
                continue
            rule.n_route_backups += rule.n_actions
            for action in range(rule.n_actions):
                move = model.shared_move(row, action)
                for slot in model.slots(move):
                    next_row = model.successor(row, move, slot)
                    next_cost = cost + max(-model.mean_rewards[SHARED, slot], 0.0)
                    if next_cost < costs[next_row]:
                        costs[next_row] = next_cost
                        heapq.heappush(queue, (next_cost, next_row))

"""Landmarks in a learnt model, and the bounds on the cost of a route that they give."""

import heapq
import math
from typing import Any

import numpy as np

from baselines.rules import Parameter, Part, Table, Variable


class LandmarkCosts(Part):
    """The least cost from each landmark to each row, if every move had its luckiest outcome. They outlast the goal."""

    n_landmarks = Parameter(8, 0, 1000)
    eta = Parameter(20.0, 0)

    landmark_rows = Table("n_landmarks", dtype=int, lasts="always")
    n_placed = Variable(0, int, lasts="always")
    landmark_costs = Table("rows", "n_landmarks", initial=math.inf, lasts="always")
    has_new_outcome = Table("rows", dtype=bool, lasts="always")  # that the costs do not reflect yet
    is_outdated = Variable(False, bool, lasts="always")

    def least_cost(self, start: int, end: int) -> float:
        """By the triangle inequality, as in the ALT search of Goldberg and Harrelson (2005)."""
        bound = 0.0
        for landmark in range(self.n_placed):
            to_start, to_end = self.landmark_costs[start, landmark], self.landmark_costs[end, landmark]
            if to_start < to_end < math.inf:
                bound = max(bound, to_end - to_start)
        return bound

    def note_new_outcome(self, row: int) -> None:
        self.has_new_outcome[row], self.is_outdated = True, True

    def catch_up(self, rule: Any) -> None:
        if self.is_outdated:
            for landmark in range(self.n_placed):
                self.spread(rule, landmark, np.flatnonzero(self.has_new_outcome))
            self.has_new_outcome[:], self.is_outdated = False, False

    def cover(self, rule: Any, row: int) -> None:
        """Make the row a landmark, if there is room and none is near."""
        if self.n_placed == self.n_landmarks:
            return
        if self.landmark_costs[row].min() > self.eta * rule.cost_of_step(rule.model.step_reward):
            self.landmark_rows[self.n_placed], self.landmark_costs[row, self.n_placed] = row, 0.0
            self.spread(rule, self.n_placed, self.landmark_rows[self.n_placed : self.n_placed + 1])
            self.n_placed += 1

    def spread(self, rule: Any, landmark: int, rows: np.ndarray) -> None:
        """Dijkstra's algorithm, from rows whose successors may have become cheaper to reach."""
        model, costs = rule.model, self.landmark_costs[:, landmark]
        queue = [(costs[row], row) for row in rows if costs[row] < math.inf]
        heapq.heapify(queue)
        while len(queue):
            cost, row = heapq.heappop(queue)
            if cost > costs[row]:
                continue
            rule.count_backups(rule.n_actions)
            for action in range(rule.n_actions):
                pair = model.pair_of(row, action)
                for slot in range(model.n_outcomes[pair]):
                    next_row = row - model.place_of(row) + model.successors[pair, slot]
                    next_cost = cost + max(-float(model.rewards[pair, slot]), 0.0)
                    if next_cost < costs[next_row]:
                        costs[next_row] = next_cost
                        heapq.heappush(queue, (next_cost, next_row))

"""Optimistic exploration, as a search of the model for the nearest thing that is still unknown."""

import heapq
import math
from typing import Any

import numpy as np

from baselines.algorithms.planning.model import UNSEEN
from baselines.rules import NONE, Part, Table, Variable

_LOOK_FURTHER = 1.25  # than it would pay to go, so that a small change of values needs no new search


class Explorer(Part):
    """Finds the cheapest *trial*: a move to try, or a row to enter. The rule says what each costs on top of the way.

    The search is Adaptive A* (Koenig and Likhachev 2005). An outcome of probability p counts as costing 1 / p tries.
    """

    least_costs = Table("rows")  # of a trial from each row, as far as searches have shown. On the route, they are exact
    route_actions = Table("rows", dtype=np.int32)
    route_numbers = Table("rows", dtype=int)  # a row is on the route if it has the current number
    route_number = Variable(1, int)
    route_end = Variable(NONE, int)

    search_numbers = Table("rows", dtype=int)  # a row has been reached if it has the current number
    search_number = Variable(0, int)
    way_costs = Table("rows")  # from where the search began
    came_from = Table("rows", 2, dtype=np.int32)  # a row and an action

    def forget_costs(self) -> None:
        """For when trials may have become cheaper."""
        self.least_costs[:] = 0.0
        self.drop_route()

    def forget_cost_at(self, row: int) -> None:
        self.least_costs[row] = 0.0
        self.drop_route()

    def drop_route(self) -> None:
        self.route_number += 1

    def is_on_route(self, row: int) -> bool:
        return self.route_numbers[row] == self.route_number

    def action(self, rule: Any, row: int, gain: float) -> int:
        """The first action toward the cheapest trial, or NONE if that costs more than `gain`."""
        if self.least_costs[row] < gain and not self.is_on_route(row):
            self.search(rule, row, gain * _LOOK_FURTHER)
        if self.least_costs[row] >= gain or not self.is_on_route(row):
            return NONE
        if row == self.route_end:
            self.drop_route()
        return int(self.route_actions[row])

    def search(self, rule: Any, start: int, limit: float) -> None:
        """Make a route to the cheapest trial, if one costs less than `limit`."""
        self.search_number += 1
        self.search_numbers[start], self.way_costs[start] = self.search_number, 0.0
        queue = [(0.0, 0.0, start)]  # the least total cost, then the longest way first
        expanded = [start][:0]
        best_cost, best_row, best_action = limit, NONE, NONE
        while len(queue) and queue[0][0] < best_cost - 1e-9:
            _, negative_way, row = heapq.heappop(queue)
            if -negative_way > self.way_costs[row]:
                continue
            if self.is_on_route(row):
                best_cost, best_row, best_action = self.way_costs[row] + self.least_costs[row], row, NONE
                break
            expanded.append(row)
            cost, action = self.expand(rule, row, queue)
            rule.n_backups += rule.n_actions * (row != start)
            if cost < best_cost:
                best_cost, best_row, best_action = cost, row, action
        for row in expanded:
            self.least_costs[row] = best_cost - self.way_costs[row]
        if best_row != NONE:
            self.mark_route(start, best_row, best_action)

    def expand(self, rule: Any, row: int, queue: list) -> tuple[float, int]:
        """Queue the rows that follow. Returns the total cost and the action of the cheapest trial that starts here."""
        model, way = rule.model, self.way_costs[row]
        first_row = row - model.place_of(row)
        best_cost, best_action = math.inf, NONE
        for action in range(rule.n_actions):
            if not rule.allowed[row, action]:
                continue
            pair = model.pair_of(row, action)
            step_cost = rule.cost_of_step(model.mean_reward(pair) if model.tries[pair] else model.step_reward)
            cost = way + step_cost + rule.cost_of_trying(row, action)
            for slot in range(model.n_outcomes[pair]):
                next_row, _ = model.outcome(first_row, pair, slot)
                if next_row == NONE:
                    continue
                next_way = way + step_cost * model.tries[pair] / model.counts[pair, slot]
                if model.entries[first_row + model.successors[pair, slot]] == UNSEEN:
                    cost = min(cost, next_way + rule.cost_of_entering(next_row))
                if self.search_numbers[next_row] != self.search_number or next_way < self.way_costs[next_row]:
                    self.search_numbers[next_row], self.way_costs[next_row] = self.search_number, next_way
                    self.came_from[next_row, 0], self.came_from[next_row, 1] = row, action
                    heapq.heappush(queue, (next_way + self.least_costs[next_row], -next_way, int(next_row)))
            if cost < best_cost:
                best_cost, best_action = cost, action
        return best_cost, best_action

    def mark_route(self, start: int, end: int, last_action: int) -> None:
        """Without a `last_action`, the way joins the present route at `end`."""
        if last_action != NONE:
            self.drop_route()
            self.route_end = end
            self.route_numbers[end], self.route_actions[end] = self.route_number, last_action
        row = end
        while row != start:
            row, action = self.came_from[row, 0], self.came_from[row, 1]
            self.route_numbers[row], self.route_actions[row] = self.route_number, action

"""Exploration, as a search of the model for the nearest thing that is still unknown."""

import heapq
import math
from typing import Protocol

import numpy as np

from baselines.algorithms.flat_planners.parts.counted_model import Model
from baselines.algorithms.flat_planners.parts.outcomes import Move
from baselines.algorithms.flat_planners.parts.planning_budget import SEARCHING, Work
from baselines.algorithms.flat_planners.parts.reexploration import Quota
from baselines.rules import NONE, Experience, Part, Rule, Table, Use, Variable

_LOOK_FURTHER = 1.25  # than it would pay to go, so that a small change of values needs no new search
_REVIEW_GROWTH = 1.25  # the steps of the task grow by this factor between two reviews
_LONGEST_WAIT = 20_000  # steps between two reviews
Queue = list[tuple[float, float, int]]  # the least total cost, then the longest way first, and the row


class Planner(Protocol):
    """What the explorer asks of its owner. Costs are in steps, and come on top of the way."""

    def cost_of_trying(self, row: int, action: int) -> float: ...

    def cost_of_entering(self, row: int) -> float: ...


class Explorer(Part):
    """Finds the cheapest *trial*: a move to try, or a row to enter. Of the moves that are due, the less tried go first.

    The search is Adaptive A* (Koenig and Likhachev 2005). An outcome of probability p counts as costing 1 / p tries.
    """

    quota = Use(Quota)
    work = Use(Work)
    allowed = Rule.allowed

    next_review = Variable(0.0)
    restart_cost = Variable(0.0)  # the steps that are lost if the episode ends on the way
    n_searched = Variable(0, int, lasts="always")  # the moves that searches have examined

    least_costs = Table("rows")  # of a trial from each row, as far as searches have shown. On the route, they are exact
    route_actions = Table("rows", dtype=np.int32)
    route_numbers = Table("rows", dtype=int)  # a row is on the route if it has the current number
    route_number = Variable(1, int)
    route_end = Variable(NONE, int)

    search_numbers = Table("rows", dtype=int)  # a row has been reached if it has the current number
    search_number = Variable(0, int)
    way_costs = Table("rows")  # from where the search began
    came_from = Table("rows", 2, dtype=np.int32)  # a row and an action

    def is_review_due(self, model: Model) -> bool:
        return model.task_steps >= self.next_review

    def review(self, model: Model, n_episodes: int) -> None:
        """Raise the allowance. Between two reviews, trials only get dearer, which the search relies on."""
        longest_wait = max(_LONGEST_WAIT, len(self.least_costs))  # a review touches every row
        self.next_review = min(model.task_steps * _REVIEW_GROWTH, model.task_steps + longest_wait)
        self.restart_cost = min(model.task_steps / (n_episodes + 1), model.n_visited)
        self.quota.review(model)
        self.forget_costs()

    def follow(self, model: Model, experience: Experience, is_new_outcome: bool) -> None:
        if is_new_outcome or experience.terminated or experience.truncated:
            self.drop_route()
        if experience.terminated or experience.truncated:
            self.quota.end_episode(model, experience)

    def forget_goal(self) -> None:
        self.next_review = 0.0
        self.quota.forget()
        self.forget_costs()

    def forget_costs(self) -> None:
        """Call this when trials may have become cheaper."""
        self.least_costs[:] = 0.0
        self.drop_route()

    def forget_cost_at(self, row: int) -> None:
        self.least_costs[row] = 0.0
        self.drop_route()

    def drop_route(self) -> None:
        self.route_number += 1

    def is_on_route(self, row: int) -> bool:
        return self.route_numbers[row] == self.route_number

    def action(self, model: Model, planner: Planner, row: int, hope: float) -> int:
        """Return the first action toward the cheapest trial, or NONE if that is not worth its cost."""
        longest_way = 0.0 if model.knows_exit(row) else float(model.n_visited)  # any way is worth a first exit
        worth = max(hope, longest_way, self.quota.allowance)
        may_find_trial = self.least_costs[row] < worth and not self.is_on_route(row)
        if may_find_trial and self.work.can_afford(SEARCHING, model.n_steps):
            self.search(model, planner, row, worth * _LOOK_FURTHER)
        action = int(self.route_actions[row])
        if self.least_costs[row] >= worth or not self.is_on_route(row) or not self.allowed[row, action]:
            self.drop_route()
            return NONE
        end, last_action = self.route_end, self.route_actions[self.route_end]
        self.quota.note_step(model, row, end, last_action)
        if row == end or self.quota.is_out_of_reach(model, end, last_action):
            self.drop_route()
        return action

    def search(self, model: Model, planner: Planner, start: int, limit: float) -> None:
        """Make a route to the cheapest trial, if one costs less than `limit`."""
        self.search_number += 1
        self.search_numbers[start], self.way_costs[start] = self.search_number, 0.0
        queue = [(0.0, 0.0, start)]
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
            self.n_searched += model.n_actions * (row != start)
            for action in range(model.n_actions):
                cost = self.expand(model, planner, row, action, queue) if self.allowed[row, action] else math.inf
                if cost < best_cost:
                    best_cost, best_row, best_action = cost, row, action
        for row in expanded:
            self.least_costs[row] = best_cost - self.way_costs[row]
        if best_row != NONE:
            self.mark_route(start, best_row, best_action)

    def expand(self, model: Model, planner: Planner, row: int, action: int, queue: Queue) -> float:
        """Queue the rows that follow a move. Return the total cost of the cheapest trial that ends with it."""
        way = self.way_costs[row]
        move = model.move(row, action)
        self.work.spend(SEARCHING, model.work_for(row, action))
        if self.quota.is_due(model, row, action):
            cost = way + 1 + model.tries_of(model.own_move(row, action))
        else:
            cost = way + 1 + planner.cost_of_trying(row, action)
        steps_of_all_tries = model.tries_of(move) + self.restart_cost * self.count_endings(model, row, move)
        for slot in model.slots(move):
            next_row, _, count = model.outcome(row, move, slot)
            if next_row != NONE:
                next_way = way + steps_of_all_tries / count
                if model.may_be_exit(row, move, slot):
                    cost = min(cost, next_way + planner.cost_of_entering(next_row))
                self.reach(next_row, next_way, row, action, queue)
        return math.inf if self.quota.is_out_of_reach(model, row, action) else cost

    def count_endings(self, model: Model, row: int, move: Move) -> int:
        endings = 0
        for slot in model.slots(move):
            next_row, _, count = model.outcome(row, move, slot)
            endings += count * (next_row == NONE)
        return endings

    def reach(self, row: int, way: float, previous_row: int, action: int, queue: Queue) -> None:
        if self.search_numbers[row] != self.search_number or way < self.way_costs[row]:
            self.search_numbers[row], self.way_costs[row] = self.search_number, way
            self.came_from[row, 0], self.came_from[row, 1] = previous_row, action
            heapq.heappush(queue, (way + self.least_costs[row], -way, int(row)))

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

"""Prioritized sweeping (Moore and Atkeson 1993) with exploration by counts. See docs/planners.md."""

import math

import numpy as np

from baselines.algorithms.flat_planners.parts.counted_model import PLAIN, UNSEEN, Model, ModelAgent
from baselines.algorithms.flat_planners.parts.explorer import Explorer
from baselines.algorithms.flat_planners.parts.outcomes import OWN, SHARED, is_power_of_two
from baselines.algorithms.flat_planners.parts.planning_budget import SWEEPING
from baselines.algorithms.flat_planners.parts.queue import RowQueue
from baselines.algorithms.flat_planners.parts.uncertain_choice import Doubts
from baselines.algorithms.flat_planners.parts.values import NO_VALUE, Values
from baselines.rules import (
    NONE,
    Experience,
    Parameter,
    Rule,
    Table,
    Use,
    Variable,
    any_allowed,
    best_value,
    first_best,
    memoryless,
    unchecked,
)

_LONGEST_ODDS = 1e6  # against learning more from a retry, for each try in this task
WELL_TRIED = 20  # tries, which reach those odds, since each at least doubles them
_STEPS_BEFORE_SETTLING = 16  # for each move. Until then the counts are too rough to be worth solving exactly


@unchecked
class SweepingRule(Rule):
    """Follows the values of what is known, and leaves them for a trial that is due or that could earn more."""

    optimism = Parameter(None, if_none=math.nan)
    retry_cost = Parameter(100.0, 0)
    second_exit_cost = Parameter(100.0, 0)
    tolerance = Parameter(0.2, 0)
    plan_everywhere = Parameter(True)
    share_moves = Parameter(False)
    watch_goal = Parameter(False)

    model = Use(Model)
    values = Use(Values)
    queue = Use(RowQueue)
    explorer = Use(Explorer)
    doubts = Use(Doubts)
    work = Explorer.work

    q = Values.q
    late_entries = Table(2, dtype=int, lasts="always")  # first entries into each kind of row, once an exit was known
    late_exits = Table(2, dtype=int, lasts="always")  # those of them that were exits too
    n_backups = Variable(0, int, lasts="always")
    n_route_backups = Variable(0, int, lasts="always")  # those that were not the explorer's
    noise = Variable(0.5, lasts="always")  # these two are as of the last review
    impatience = Variable(1.0, lasts="always")

    def act(self, row: int) -> int:
        is_review_due = self.explorer.is_review_due(self.model)
        is_thorough = is_review_due and (self.plan_everywhere or self.has_many_tries())
        self.sweep(NONE if is_thorough else row)
        if is_review_due:
            self.review()
        value = self.value(row)
        action = self.explorer.action(self.model, self, row, self.hope(value))
        if action != NONE:
            return action
        if value == NO_VALUE:
            return any_allowed(self.mask(row), self.random)
        return self.doubts.choose(self.model, self.values, row, self.mask(row))

    @memoryless
    def greedy(self, row: int) -> int:
        if self.value(row) == NO_VALUE:
            return int(self.mask(row).argmax())
        return first_best(self.q[row], self.mask(row))

    def learn(self, experience: Experience) -> None:
        model, row, action = self.model, experience.row, experience.action
        if self.watch_goal and model.shows_moved_goal(experience):
            self.forget_goal()
        is_new_outcome = self.add_step(experience)
        self.back_up_move(row, action, is_new_outcome)
        if not experience.terminated and self.values.finds_dead_end(model, row, experience.next_row):
            self.queue.put(experience.next_row, math.inf)
        self.explorer.follow(model, experience, is_new_outcome)
        if is_new_outcome or model.has_seen_chance:
            self.values.is_settled = False
        if model.has_seen_chance:
            self.doubts.note(model, self.values, row, action)
        self.n_backups = self.n_route_backups + self.explorer.n_searched

    def is_full(self) -> bool:
        return self.model.is_full()

    def new_task(self) -> None:
        self.forget_goal()

    def forget_goal(self) -> None:
        self.model.forget_goal()
        self.values.forget_goal()
        self.explorer.forget_goal()
        self.queue.clear()

    def add_step(self, experience: Experience) -> bool:
        """Count it, and take note if it entered a row for the first time. Return whether its outcome is new."""
        model = self.model
        entered = model.entered_row(experience.row, experience.next_row)
        is_first_entry = model.entries[entered] == UNSEEN
        knew_exit = is_first_entry and model.knows_exit(entered)
        is_new_outcome = model.add_step(experience)
        is_exit = is_first_entry and model.entries[entered] > PLAIN
        if knew_exit:
            self.late_entries[self.kind_of_entry(entered)] += 1
            self.late_exits[self.kind_of_entry(entered)] += is_exit
        if is_exit:
            self.on_new_exit(entered)
        return is_new_outcome

    def on_new_exit(self, row: int) -> None:
        self.back_up_ways_in(row, SHARED)
        self.values.is_settled = False
        self.explorer.drop_route()

    def review(self) -> None:
        """Now and then it prices the trials anew, and values all rows exactly."""
        self.noise = self.model.noise()
        self.impatience = 1 / math.sqrt(max(self.model.n_steps, 1))
        self.explorer.review(self.model, self.episodes)
        if self.has_many_tries():
            self.n_route_backups += self.values.settle(self.model, self.work)

    def has_many_tries(self) -> bool:
        return self.model.task_steps >= _STEPS_BEFORE_SETTLING * self.model.n_visited * self.n_actions

    # Sweeping

    def value(self, row: int) -> float:
        return best_value(self.q[row], self.mask(row))

    def back_up(self, row: int, action: int) -> None:
        self.q[row, action] = self.values.expected(self.model, row, action)
        self.work.spend(SWEEPING, self.model.work_for(row, action))
        value, old_value = self.value(row), self.values.v[row]
        if value == old_value:
            return
        higher = max(value, old_value)
        if abs(value - old_value) > self.tolerance * self.values.least_step_cost(self.model, higher):
            self.queue.put(row, self.priority(row, higher))

    def priority(self, row: int, value: float) -> float:
        """The highest values come first (McMahan and Gordon 2005). Without chance, this is Dijkstra's algorithm."""
        return value

    def priority_that_matters(self, row: int) -> float:
        """No change of this priority or a lower one can better the row's value."""
        return self.value(row)

    def back_up_move(self, row: int, action: int, is_new_outcome: bool) -> None:
        """This follows a real step. Other contexts that share the move catch up whenever its tries have doubled."""
        model, move = self.model, self.model.move(row, action)
        first, stop = row, row + 1
        is_news = is_new_outcome or (model.has_chance(move) and is_power_of_two(model.tries_of(move)))
        if model.shares_moves and move.layer == SHARED and is_news:
            first, stop = model.place_of(row), len(self.q)
        for sharing_row in range(first, stop, model.n_observations):
            self.back_up(sharing_row, action)
            self.n_route_backups += sharing_row != row

    def back_up_ways_in(self, entered: int, layer: int) -> None:
        model = self.model
        successor = model.place_of(entered) if layer == SHARED else entered
        way = model.first_way_in[successor, layer]
        while way:
            source, action = divmod(model.pairs_of_ways[layer, way], self.n_actions)
            row = entered - successor + source
            if model.move(row, action).layer == layer:
                self.back_up(row, action)
                self.n_route_backups += 1
            way = model.next_way_in[layer, way]

    def back_up_predecessors(self, row: int) -> None:
        """Back up the moves into the row, in either layer, and the shared moves into the entries that switch to it."""
        model = self.model
        entered, link = row, model.first_switch_in[row]
        layer = OWN if model.has_own_moves else SHARED
        while True:
            self.back_up_ways_in(entered, layer)
            if layer == OWN:
                layer = SHARED
            elif link:
                entered, link = link - 1, model.next_switch_in[link - 1]
            else:
                break

    def sweep(self, row: int) -> None:
        """Pass changes of value on to predecessors, until the rest cannot matter at `row`. With NONE, pass on all."""
        while self.queue.queue_length:
            if row != NONE and self.queue.top_priority() <= self.priority_that_matters(row):
                break
            if not self.work.can_afford(SWEEPING, self.model.n_steps):
                break
            changed = self.queue.pop()
            self.values.v[changed] = self.value(changed)
            self.back_up_predecessors(changed)

    # What trials are worth, and what they cost, in steps

    def hope(self, value: float) -> float:
        """Return how far it goes for a trial that is not due."""
        if value == NO_VALUE:
            return math.inf
        longest_way = float(self.model.n_visited)
        if self.values.is_no_better_than_failing(self.model, value):
            return longest_way
        best_return = self.best_return()
        if math.isnan(best_return) or best_return <= value:
            return 0.0
        gain = best_return - value
        step_cost = self.values.least_step_cost(self.model, value)
        return gain / step_cost if gain < longest_way * step_cost else longest_way

    def best_return(self) -> float:
        """Return what a trial may earn at most, or NaN if that is not known."""
        return self.optimism

    def cost_of_trying(self, row: int, action: int) -> float:
        """An untried move costs nothing. With each try, the chance of a missed outcome shrinks by the noise."""
        tries = self.model.tries_of(self.model.move(row, action))
        if tries == 0:
            return 0.0
        odds = _LONGEST_ODDS * (1 + self.model.tries_of(self.model.own_move(row, action)))
        if tries <= WELL_TRIED:
            odds = min(odds, 1 / min(self.noise, 0.5) ** tries)
        return self.impatience * self.retry_cost * odds

    def cost_of_entering(self, row: int) -> float:
        """Price a row that it knows the way to, but has not entered in this task. It may be a better exit."""
        if not self.model.knows_exit(row):
            return 0.0
        kind = self.kind_of_entry(row)
        odds_against_exit = (self.late_entries[kind] - self.late_exits[kind] + 1) / (self.late_exits[kind] + 1)
        return self.impatience * self.second_exit_cost * odds_against_exit

    def kind_of_entry(self, row: int) -> int:
        """Return 0 or 1. Rows of one kind are taken to be equally likely to be a context's second exit."""
        return 0


class PrioritizedSweeping(ModelAgent):
    """A flat planner. It counts a model, explores by those counts, and plans on expected values.

    With its default arguments it tends to the optimal policy for `gamma` on any finite problem. The two costs are in
    steps, and shrink with the square root of the steps taken.

    :param gamma: the discount. Use 1 only if every way of never ending has a cost.
    :param curiosity: about the largest share of its steps that it spends on trying moves again. With 0 it may settle
        on a poor policy.
    :param confidence: the weight of the bonus for an action whose value is still in doubt.
    :param optimism: the best return that is possible, if you know it. It then leaves its route for any trial that could
        get nearer to that.
    :param retry_cost: of trying a move again before that is due, times the odds against a new outcome.
    :param second_exit_cost: of searching a context in which it knows an exit, times the odds against finding another.
    :param tolerance: a change of value is passed on at once if it is larger than this share of a step's cost.
    :param backups_per_step: the work that a step pays for, in moves and outcomes examined. Searching, sweeping and
        value iteration each get this much.
    :param max_backups: the most work of each kind that can be saved up for one action.
    :param plan_everywhere: value all known rows from the start, so that `predict` soon works off the training routes.
    :param share_moves: take it that a move works alike in all contexts of a `Dict` observation, until it does not.
    :param watch_goal: take it that the goal has moved when entering a state that succeeded no longer does, or the
        reverse. This is for a goal that moves unannounced, and is wrong where success is a matter of chance.
    """

    rule = SweepingRule
    search_space = {
        "curiosity": [0.03, 0.1, 0.25, 0.5],
        "confidence": [0.3, 1, 2],
        "optimism": [None, 0, 1],
        "retry_cost": [10, 30, 100, 300, 1000],
        "second_exit_cost": [10, 100, 300, 1000],
    }
    plans_in_act = True
    fixed_settings: tuple[str, ...] = ("share_moves",)

    @property
    def has_places_to_share(self) -> bool:
        return self.row_index.has_contexts and self.n_observations > 1

    @property
    def shares_moves(self) -> bool:
        return bool(self.share_moves) and self.has_places_to_share

    def idle_arguments(self) -> dict[str, str]:
        if self.has_places_to_share:
            return {}
        return {"share_moves": "it needs a Dict with a Discrete `observation`, which is the same in all contexts"}

    def get_structure(self) -> dict[str, np.ndarray]:
        return super().get_structure() | {"share_moves": np.array(self.share_moves)}

    def set_structure(self, structure: dict[str, np.ndarray]) -> None:
        if structure["share_moves"] != self.share_moves:
            raise RuntimeError("The parameters do not fit this agent: only one of the two shares moves.")
        super().set_structure(structure)

    @property
    def n_backups(self) -> int:
        """Return the action values that planning has computed or examined so far."""
        return int(self.current_rule().n_backups)

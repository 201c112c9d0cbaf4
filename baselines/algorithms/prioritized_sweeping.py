"""Prioritized sweeping (Moore and Atkeson 1993) with optimistic exploration. See docs/planners.md."""

import math
from typing import Any

import numpy as np

from baselines.algorithms.planning.exits import ExitCounts
from baselines.algorithms.planning.explorer import Explorer
from baselines.algorithms.planning.model import UNSEEN, Model
from baselines.algorithms.planning.patience import Patience
from baselines.algorithms.planning.queue import RowQueue
from baselines.common.agent import Structure
from baselines.rules import (
    NONE,
    Experience,
    Parameter,
    Rule,
    Table,
    TabularAgent,
    Use,
    Variable,
    any_allowed,
    best_value,
    first_best,
    unchecked,
)

NO_VALUE = -math.inf  # no way to an ending or to a gain is known
_LEAST_LUCK = 3.0  # steps, that the luckiest outcome of an action saves
_REVIEW_GROWTH = 1.25  # the steps grow by this factor between two reviews of what a retry costs


def is_power_of_two(number: int) -> bool:
    return number & (number - 1) == 0


@unchecked
class SweepingRule(Rule):
    """Keeps the values of what is known, and leaves them for a trial whenever that could earn more."""

    gamma = Parameter(0.999, 0, 1)
    optimism = Parameter(1.0)
    retry_cost = Parameter(100.0, 0)
    second_exit_cost = Parameter(100.0, 0)
    fruitless_cost = Parameter(30.0, 0)
    tolerance = Parameter(0.2, 0)
    max_backups = Parameter(1_000_000, 1)
    plan_everywhere = Parameter(True)

    model = Use(Model)
    exits = Use(ExitCounts)
    patience = Use(Patience)
    queue = Use(RowQueue)
    explorer = Use(Explorer)

    q = Table("rows", "actions", initial=NO_VALUE)
    v = Table("rows", initial=NO_VALUE)  # as it was when the row's predecessors were last backed up
    n_backups = Variable(0, int, lasts="always")
    n_route_backups = Variable(0, int, lasts="always")  # those that were not the explorer's
    is_first_step = Variable(True, bool, lasts="episode")
    n_steps = Variable(0, int, lasts="always")
    next_review = Variable(0.0, lasts="always")
    noise = Variable(0.0, lasts="always")  # these two are as of the last review
    impatience = Variable(1.0, lasts="always")

    def act(self, row: int) -> int:
        self.sweep(row)
        value = best_value(self.q[row], self.mask(row))
        if self.is_first_step:
            self.is_first_step = False
            self.patience.begin_episode(row, value)
        gain = self.optimism - value - self.cost_of_long_shot(self.fruitless_cost * self.patience.fruitless_steps)
        action = self.explorer.action(self, row, gain)
        if action != NONE and self.allowed[row, action]:
            self.patience.fruitless_steps += value != NO_VALUE
            return action
        self.explorer.drop_route()
        if value == NO_VALUE:
            return any_allowed(self.mask(row), self.random)
        return self.surer_action(row, first_best(self.q[row], self.mask(row)))

    def surer_action(self, row: int, best_action: int) -> int:
        """If the best action only works by luck, another may have that lucky outcome as a rule, and is worth a try."""
        model, pair = self.model, self.model.pair_of(row, best_action)
        if model.n_outcomes[pair] == 1:
            return best_action
        luckiest = NO_VALUE
        for slot in range(model.n_outcomes[pair]):
            next_row, reward = model.outcome(row - model.place_of(row), pair, slot)
            luckiest = max(luckiest, reward if next_row == NONE else reward + self.gamma * self.v[next_row])
        gain = luckiest - self.q[row, best_action] - _LEAST_LUCK * self.cost_of_step(model.step_reward)
        if gain > 0:
            for action in range(self.n_actions):
                if self.allowed[row, action] and self.cost_of_trying(row, action) < gain:
                    return action
        return best_action

    def learn(self, experience: Experience) -> None:
        if self.model.shows_moved_goal(experience):
            self.forget_goal()
        is_new_outcome = self.model.add_move(experience)
        self.add_entry(experience)
        self.back_up_move(experience.row, experience.action, is_new_outcome)
        if is_new_outcome:
            self.explorer.drop_route()
        self.n_steps += 1
        if self.n_steps >= self.next_review:
            self.review()

    def end_episode(self) -> None:
        """Now and then it also values the rows that lie further out than it has been, where a test may start."""
        self.explorer.drop_route()
        if self.plan_everywhere and is_power_of_two(self.episodes):
            self.sweep(NONE)

    def new_task(self) -> None:
        self.model.forget_goal()

    def forget_goal(self) -> None:
        """What `new_task` does, for a goal that has moved without notice."""
        self.model.forget_goal()
        self.q[:], self.v[:] = NO_VALUE, NO_VALUE
        self.exits.has_exit[:] = False
        self.patience.forget()
        self.queue.clear()
        self.explorer.forget_costs()

    def add_entry(self, experience: Experience) -> None:
        entered = self.model.entered_row(experience.row, experience.next_row)
        was_unseen, kind = self.model.entries[entered] == UNSEEN, self.kind_of_entry(entered)
        is_new_exit = self.model.add_entry(experience)
        if was_unseen:
            self.exits.count(entered, kind, is_new_exit)
        if is_new_exit:
            self.on_new_exit(entered)

    def on_new_exit(self, row: int) -> None:
        self.back_up_ways_in(row)
        self.patience.renew()
        self.explorer.drop_route()

    # The values

    def expected_value(self, row: int, action: int) -> float:
        """The Bellman equation on the counts. Where a move stays put, or leads to no known value, it is taken again."""
        model, pair = self.model, self.model.pair_of(row, action)
        first_row = row - model.place_of(row)
        total, repeats = 0.0, 0
        for slot in range(model.n_outcomes[pair]):
            next_row, reward = model.outcome(first_row, pair, slot)
            total += model.counts[pair, slot] * reward
            if next_row == row or (next_row != NONE and self.v[next_row] == NO_VALUE):
                repeats += model.counts[pair, slot]
            elif next_row != NONE:
                total += model.counts[pair, slot] * self.gamma * self.v[next_row]
        if repeats == model.tries[pair] and total <= 0:
            return NO_VALUE
        return total / max(model.tries[pair] - self.gamma * repeats, 1e-6)

    def back_up(self, row: int, action: int) -> None:
        self.q[row, action] = self.expected_value(row, action)
        value, old_value = best_value(self.q[row], self.mask(row)), self.v[row]
        margin = self.tolerance * self.cost_of_step(self.model.step_reward)
        if value != old_value and abs(value - old_value) > margin:
            self.queue.put(row, self.priority(row, max(value, old_value)))

    def count_backups(self, number: int) -> None:
        self.n_backups += number
        self.n_route_backups += number

    def priority(self, row: int, value: float) -> float:
        """The highest values come first (McMahan and Gordon 2005). Without chance, this is Dijkstra's algorithm."""
        return value

    def priority_that_matters(self, row: int) -> float:
        """No change of this priority or a lower one can better the row's value."""
        return best_value(self.q[row], self.mask(row))

    def back_up_move(self, row: int, action: int, is_new_outcome: bool) -> None:
        """After a real step. The other contexts that share the move catch up whenever its tries have doubled."""
        model, pair = self.model, self.model.pair_of(row, action)
        has_chance = model.n_outcomes[pair] > 1
        first, stop = row, row + 1
        if model.share_moves and (is_new_outcome or (has_chance and is_power_of_two(model.tries[pair]))):
            first, stop = model.place_of(row), len(self.v)
        for sharing_row in range(first, stop, model.n_observations):
            self.back_up(sharing_row, action)
            self.count_backups(int(sharing_row != row))

    def back_up_ways_in(self, entered: int) -> None:
        place = self.model.place_of(entered)
        link = self.model.first_way_in[place]
        while link:
            source, action, link = self.model.way_in(link)
            self.back_up(entered - place + source, action)
            self.count_backups(1)

    def sweep(self, row: int) -> None:
        """Pass changes of value on to predecessors, until the rest cannot matter at `row`. With NONE, pass on all."""
        last_backup = self.n_backups + self.max_backups
        while self.queue.queue_length and self.n_backups < last_backup:
            if row != NONE and self.queue.top_priority() <= self.priority_that_matters(row):
                break
            changed = self.queue.pop()
            self.v[changed] = best_value(self.q[changed], self.mask(changed))
            entered, link = changed, self.model.first_switch_in[changed]
            while True:
                self.back_up_ways_in(entered)
                if not link:
                    break
                entered, link = link - 1, self.model.next_switch_in[link - 1]

    # What trials cost

    def cost_of_step(self, reward: float) -> float:
        """What a step loses, by its reward and by the discount. It is never 0, so that the nearer trial is better."""
        return max(-reward, 0.0) + (1 - self.gamma) * max(self.optimism, 0.0) + 1e-6

    def cost_of_trying(self, row: int, action: int) -> float:
        """Nothing for a move that is untried. With each try, the chance of a missed outcome shrinks by the noise."""
        tries = self.model.tries[self.model.pair_of(row, action)]
        if tries == 0:
            return 0.0
        return self.cost_of_long_shot(self.retry_cost / self.chance_of_missing(tries))

    def chance_of_missing(self, tries: int) -> float:
        chance = 1.0
        while tries and chance > 1e-12:
            chance, tries = chance * self.noise, tries - 1
        return chance

    def cost_of_entering(self, row: int) -> float:
        """For a row that it knows the way to, but has not entered in this task. It may be an exit, or a better one."""
        if not self.exits.is_known(row):
            return 0.0
        return self.cost_of_long_shot(self.second_exit_cost * self.exits.odds_against(self.kind_of_entry(row)))

    def kind_of_entry(self, row: int) -> int:
        """Rows of one kind are taken to be equally likely to be a context's second exit."""
        return 0

    def cost_of_long_shot(self, steps: float) -> float:
        """Long shots get cheaper without end, so that no unlucky sample is believed for ever."""
        return self.cost_of_step(self.model.step_reward) * steps * self.impatience

    def review(self) -> None:
        self.next_review = self.n_steps * _REVIEW_GROWTH
        self.noise = self.model.noise()
        self.impatience = 1 / math.sqrt(self.n_steps)
        self.explorer.forget_costs()


class PrioritizedSweeping(TabularAgent):
    """A flat planner for episodic tasks. It counts a model, explores by optimism, and plans on expected values.

    The three costs are in steps, and shrink with the square root of the steps taken.

    :param optimism: the return that it hopes for after trying anything unknown, such as the most that an ending pays.
    :param retry_cost: of trying a move again, in case it slipped.
    :param second_exit_cost: of searching a context in which it knows an exit, times the odds against finding another.
    :param fruitless_cost: of leaving a known route, for each step off it since a route last improved.
    :param tolerance: a change of value is passed on if it is larger than this share of a step's cost.
    :param max_backups: before one action.
    :param plan_everywhere: value all known rows now and then, so that `predict` works off the training routes too.
    :param share_moves: keep one model of moves for all contexts of a `Dict` observation.
    :param watch_goal: take it that the goal has moved when a step that succeeded no longer does, or the reverse. Turn
        this off if the same step can do either by chance.
    :param max_outcomes: of one move. Any further ones are ignored.
    """

    rule = SweepingRule
    search_space = {
        "optimism": [-10_000, -10, 0, 1],
        "retry_cost": [10, 30, 100, 300, 1000],
        "second_exit_cost": [10, 100, 300, 1000],
        "fruitless_cost": [0, 1, 10, 100, 300],
    }
    needs_one_step_actions = True
    plans_in_act = True
    fixed_settings: tuple[str, ...] = ("share_moves", "max_outcomes")
    share_moves: bool

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.fixed_settings and "tables" in vars(self) and value != getattr(self, name):
            raise AttributeError(f"{name} cannot change, since the model has been laid out for it. Make a new agent.")
        super().__setattr__(name, value)

    def read_env(self) -> None:
        if self.share_moves and self.row_index.has_contexts and self.n_observations == 1:
            raise ValueError(
                f"To share moves, {type(self).__name__} needs a Dict with a Discrete `observation`, which is the same "
                f"in all contexts. It got {self.observation_space}."
            )

    def get_structure(self) -> Structure:
        return super().get_structure() | {"share_moves": np.array(self.share_moves)}

    def set_structure(self, structure: Structure) -> None:
        if structure["share_moves"] != self.share_moves:
            raise RuntimeError("The parameters do not fit this agent: only one of the two shares moves.")
        super().set_structure(structure)

    @property
    def n_observations(self) -> int:
        """The number of rows that one stage of a task has."""
        return self.row_index.block

    @property
    def n_backups(self) -> int:
        """The action values that planning has computed or examined so far."""
        return int(self.current_rule().n_backups)

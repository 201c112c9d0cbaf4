"""HMAC's idea (Denis 2019) with a model: the words that recur are tried first in new states. See docs/planners.md."""

from collections.abc import Sequence

import numpy as np

from baselines.algorithms.flat_planners.prioritized_sweeping import WELL_TRIED, PrioritizedSweeping, SweepingRule
from baselines.algorithms.hmac.parts.words import Paths, Words
from baselines.rules import NONE, Experience, Parameter, Table, Use, Variable, unchecked
from compose_envs import _checks

_FREE_ODDS = 5.0  # up to these odds against a hit, a move is tried as readily as a flat planner would
_ODDS_ON_PATH = 10.0  # against learning more of a move that has already found a row
_TRUST_WITHOUT_CHANCE = 10.0  # where nothing slips, no hit is taken for a miss, so the odds count this many times


@unchecked
class MacroPlannerRule(SweepingRule):
    """A move is a *miss* if it stays put or does what another action at its row does. Any other move is a *hit*.

    A miss that does not stay put is a *setback*: it undoes the word so far, which then has to be spelt again.
    """

    word_cost = Parameter(100.0, 0)

    paths = Use(Paths)
    words = Use(Words)
    row_words = Table("rows", dtype=np.int32, lasts="always")  # the number of the word that ends each row's path
    is_judged = Table("rows", "actions", dtype=bool, lasts="always")
    n_misses = Variable(0, int, lasts="always")
    n_setbacks = Variable(0, int, lasts="always")

    def learn(self, experience: Experience) -> None:
        SweepingRule.learn(self, experience)
        row, action, next_row = experience.row, experience.action, experience.next_row
        self.paths.is_reached[row] = True
        if not self.paths.is_reached[next_row]:
            self.judge(row, action, True)
        if self.model.tries_of(self.model.move(row, action)) == 1:
            self.compare_actions(row)
        if self.is_way_in(row, action, next_row):
            self.extend_path(row, action, next_row)

    # Mining words

    def judge(self, row: int, action: int, is_hit: bool) -> None:
        if not self.is_judged[row, action]:
            self.is_judged[row, action] = True
            self.words.count(self.row_words[row], action, is_hit)
            self.n_misses += not is_hit
            self.n_setbacks += not is_hit and self.model.first_successor(row, action) != row

    def compare_actions(self, row: int) -> None:
        """A move to a known row is not judged until there is a miss to compare it with."""
        has_miss = False
        for action in range(self.n_actions):
            if self.is_miss(row, action):
                self.judge(row, action, False)
                has_miss = True
        for action in range(self.n_actions):
            if has_miss and self.model.first_successor(row, action) != NONE:
                self.judge(row, action, True)

    def is_miss(self, row: int, action: int) -> bool:
        successor = self.model.first_successor(row, action)
        if successor == NONE:
            return False
        for other in range(self.n_actions):
            if other != action and self.model.first_successor(row, other) == successor:
                return True
        return successor == row

    def is_way_in(self, row: int, action: int, next_row: int) -> bool:
        """Say whether the path to `next_row` should end with this move. Under slip, a wrong one may have come first."""
        if not self.paths.is_reached[next_row]:
            return True
        if self.paths.previous_rows[next_row] != row:
            return False
        present_action = self.paths.last_actions[next_row, 0]
        return self.model.chance_of(row, action, next_row) >= self.model.chance_of(row, present_action, next_row)

    def extend_path(self, row: int, action: int, next_row: int) -> None:
        self.paths.extend(row, action, next_row)
        word = self.words.number_of(self.paths.word_before(next_row), True)
        if word != self.row_words[next_row]:
            self.row_words[next_row] = word
            self.explorer.forget_cost_at(next_row)

    # Exploring with them

    def are_misses_costly(self) -> bool:
        """Say whether most misses are setbacks. One that stays put costs a single step, so putting it off saves little.

        It may lose much, though: an action that nearly always stays put may be the one that opens a door.
        """
        return 2 * self.n_setbacks > self.n_misses

    def has_found_a_row(self, row: int, action: int) -> bool:
        model, move = self.model, self.model.move(row, action)
        for slot in model.slots(move):  # noqa: SIM110 (numba cannot compile a generator here)
            if self.paths.ends_with(row, action, model.successor(row, move, slot)):
                return True
        return False

    def cost_of_trying(self, row: int, action: int) -> float:
        """It grows with the odds against a hit. A likely hit that has not been one may have slipped, and is retried."""
        retry_cost = SweepingRule.cost_of_trying(self, row, action)
        is_well_tried = self.model.tries_of(self.model.move(row, action)) > WELL_TRIED
        if is_well_tried or not self.are_misses_costly():
            return retry_cost
        if self.has_found_a_row(row, action):
            return retry_cost * _ODDS_ON_PATH
        odds = 1 / self.words.chance(self.row_words[row], action) - 1
        if not self.model.has_seen_chance:
            odds *= _TRUST_WITHOUT_CHANCE
        return retry_cost * odds + self.impatience * self.word_cost * max(odds - _FREE_ODDS, 0.0)


class MacroPlanner(PrioritizedSweeping):
    """A planner that learns which action words lead somewhere, and tries those first wherever it is new.

    :param word_cost: how strongly it puts off the actions that fit no word.
    :param max_length: of the words that it counts. With 1, it knows only which single actions are useful.
    :param max_words: how many words it has room for.
    :param pseudocount: the hits and the misses that it assumes of a word before it has seen any.
    """

    rule = MacroPlannerRule
    fixed_settings = (*PrioritizedSweeping.fixed_settings, "max_length", "max_words")
    search_space = PrioritizedSweeping.search_space | {"word_cost": [30, 100, 300], "max_length": [5, 7, 9]}

    def chance_of_hit(self, word: Sequence[int]) -> float:
        """Return how likely the last action of `word` is to do something of its own, after the others."""
        _checks.count("The length of a word", len(word), 1)
        action, *before = (_checks.index("An action", action, self.n_actions) for action in reversed(word))
        rule = self.current_rule()
        return float(rule.words.chance(rule.words.number_of(np.array(before), may_add=False), action))

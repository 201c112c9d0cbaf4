"""HMAC's idea (Denis 2019) with a model: the words that recur are tried first in new states. See docs/planners.md."""

import numpy as np

from baselines.algorithms.planning.words import Words
from baselines.algorithms.prioritized_sweeping import PrioritizedSweeping, SweepingRule
from baselines.rules import NONE, Experience, Parameter, Table, Use, unchecked


@unchecked
class MacroPlannerRule(SweepingRule):
    """A move is a *hit* if it has extended a shortest path. Trying one costs in proportion to the odds against that."""

    word_cost = Parameter(100.0, 0)
    max_odds = Parameter(1e9, 0)

    words = Use(Words)
    is_hit = Table("pairs", dtype=bool, lasts="always")
    counted_word = Table("pairs", dtype=np.int32, lasts="always")

    def learn(self, experience: Experience) -> None:
        self.mine(experience.row, experience.action, experience.next_row)
        SweepingRule.learn(self, experience)

    def mine(self, row: int, action: int, next_row: int) -> None:
        words, pair = self.words, self.model.pair_of(row, action)
        words.begin_path(row)
        if self.model.tries[pair] == 0:
            self.counted_word[pair] = words.row_words[row]
            words.count(self.counted_word[pair], action, 1, 0)
        if next_row == row or not words.extends_shortest_path(row, next_row):
            return
        if not self.is_hit[pair]:
            self.is_hit[pair] = True
            words.count(self.counted_word[pair], action, 0, 1)
        if words.depths[next_row] != words.depths[row] + 1 or self.is_usual_way_in(row, action, next_row):
            words.extend_path(row, action, next_row)

    def is_usual_way_in(self, row: int, action: int, next_row: int) -> bool:
        """Under slip, a wrong action sometimes leads where the right one does."""
        last_action = self.words.path_ends[next_row, 0]
        return last_action == NONE or self.times_led(row, action, next_row) + 1 > self.times_led(row, last_action, next_row)

    def times_led(self, row: int, action: int, next_row: int) -> int:
        model, pair = self.model, self.model.pair_of(row, action)
        for slot in range(model.n_outcomes[pair]):
            if model.successors[pair, slot] == model.place_of(next_row):
                return model.counts[pair, slot]
        return 0

    def cost_of_trying(self, row: int, action: int) -> float:
        pair = self.model.pair_of(row, action)
        if self.is_hit[pair]:
            return SweepingRule.cost_of_trying(self, row, action)
        odds = min(1 / self.words.chance(row, action) - 1, self.max_odds)
        return self.cost_of_long_shot(self.word_cost * odds / self.chance_of_missing(self.model.tries[pair]))


class MacroPlanner(PrioritizedSweeping):
    rule = MacroPlannerRule

"""HMAC's idea (Denis 2019) with a model: the words that recur are tried first in new states. See docs/planners.md."""

import numpy as np

from baselines.algorithms.planning.words import Words
from baselines.algorithms.prioritized_sweeping import PrioritizedSweeping, SweepingRule
from baselines.rules import NONE, Experience, Parameter, Table, Use, unchecked


@unchecked
class MacroPlannerRule(SweepingRule):
    """A move is a *hit* if it has extended a shortest path. Trying one costs in proportion to the odds against that."""

    word_cost = Parameter(1000.0, 0)
    free_odds = Parameter(5.0, 0)

    words = Use(Words)

    def learn(self, experience: Experience) -> None:
        self.mine(experience.row, experience.action, experience.next_row)
        SweepingRule.learn(self, experience)

    def mine(self, row: int, action: int, next_row: int) -> None:
        words, pair = self.words, self.model.pair_of(row, action)
        words.begin_path(row)
        is_hit = not words.falls_back(row, next_row)
        if self.model.tries[pair] == 0:
            words.count(row, action, is_hit)
        if words.is_reached[next_row] and words.previous_rows[next_row] != row:
            words.is_junction[next_row] = True
        elif self.is_usual_way_in(row, action, next_row):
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
        odds = 1 / self.words.chance(row, action) - 1
        surcharge = self.cost_of_long_shot(self.word_cost * max(odds - self.free_odds, 0.0))
        return SweepingRule.cost_of_trying(self, row, action) + surcharge


class MacroPlanner(PrioritizedSweeping):
    rule = MacroPlannerRule

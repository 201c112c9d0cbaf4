"""The action words that recur: the paths that spell them, and what they predict."""

import numpy as np

from baselines.rules import NONE, Parameter, Part, Table, Variable

_EMPTY_WORD = 0
_MAX_TRUST = 1e30


class Paths(Part):
    """The path by which each row was first reached. They form a tree, with the starts of episodes as roots."""

    max_length = Parameter(7, 1, 64)  # of a word, with the action that is to be predicted

    is_reached = Table("rows", dtype=bool, lasts="always")
    previous_rows = Table("rows", dtype=np.int32, initial=NONE, lasts="always")
    last_actions = Table("rows", "max_length", dtype=np.int32, initial=NONE, lasts="always")  # the newest comes first

    def extend(self, row: int, action: int, next_row: int) -> None:
        self.is_reached[next_row] = True
        self.previous_rows[next_row] = row
        self.last_actions[next_row, 0] = action
        for age in range(1, self.max_length):
            self.last_actions[next_row, age] = self.last_actions[row, age - 1]

    def ends_with(self, row: int, action: int, next_row: int) -> bool:
        """Say whether this move is the last one of the path to `next_row`."""
        return self.previous_rows[next_row] == row and self.last_actions[next_row, 0] == action

    def word_before(self, row: int) -> np.ndarray:
        return self.last_actions[row, : self.max_length - 1]


class Words(Part):
    """Predicts whether an action will be a *hit*, from the word that came before it.

    The words form a tree, in which a word's parent lacks its oldest action. How long a word must be to predict well is
    learnt by context-tree weighting (Willems, Shtarkov and Tjalkens 1995), with one tree of weights for each action.
    """

    max_words = Parameter(20_000, 1)
    pseudocount = Parameter(0.1, 1e-3)

    parents = Table("max_words", dtype=np.int32, lasts="always")
    children = Table("max_words", "actions", dtype=np.int32, lasts="always")
    n_words = Variable(1, int, lasts="always")
    word_tries = Table("max_words", "actions", dtype=np.int32, lasts="always")
    word_hits = Table("max_words", "actions", dtype=np.int32, lasts="always")
    trust = Table("max_words", "actions", initial=1.0, lasts="always")  # the odds that no longer word is needed

    def number_of(self, actions: np.ndarray, may_add: bool) -> int:
        """Return the number of a word, newest action first. If it cannot be added, take its longest known end."""
        word = _EMPTY_WORD
        for action in actions:
            has_room = may_add and self.n_words < self.max_words
            if action == NONE or not (self.children[word, action] or has_room):
                break
            if not self.children[word, action]:
                self.children[word, action] = self.n_words
                self.parents[self.n_words] = word
                self.n_words += 1
            word = self.children[word, action]
        return word

    def own_chance(self, word: int, action: int) -> float:
        hits, tries = self.word_hits[word, action], self.word_tries[word, action]
        return (hits + self.pseudocount) / (tries + 2 * self.pseudocount)

    def mixed_chance(self, word: int, action: int, by_longer_words: float) -> float:
        trust = self.trust[word, action]
        return (trust * self.own_chance(word, action) + by_longer_words) / (trust + 1)

    def chance(self, word: int, action: int) -> float:
        chance = self.own_chance(word, action)
        while word != _EMPTY_WORD:
            word = self.parents[word]
            chance = self.mixed_chance(word, action, chance)
        return chance

    def count(self, word: int, action: int, is_hit: bool) -> None:
        by_longer_words = self.own_chance(word, action)
        while True:
            own, mixed = self.own_chance(word, action), self.mixed_chance(word, action, by_longer_words)
            evidence = own / by_longer_words if is_hit else (1 - own) / (1 - by_longer_words)
            self.trust[word, action] = min(max(self.trust[word, action] * evidence, 1 / _MAX_TRUST), _MAX_TRUST)
            self.word_tries[word, action] += 1
            self.word_hits[word, action] += is_hit
            if word == _EMPTY_WORD:
                return
            word, by_longer_words = self.parents[word], mixed

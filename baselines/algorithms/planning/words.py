"""The action words that recur on shortest paths through the model."""

import numpy as np

from baselines.rules import NONE, Given, Parameter, Part, Table, Variable

_EMPTY_WORD = 0
_MAX_RATIO = 1e30


class Words(Part):
    """Predicts whether an untried action is a *hit*, which extends a shortest path, from the word that ends the path.

    The words form a tree, in which a word's parent lacks its oldest action. How long a word must be to predict well is
    learnt by context-tree weighting (Willems, Shtarkov and Tjalkens 1995), with one tree of weights for each action.
    """

    max_length = Parameter(10, 1, 64)  # with the action that is predicted
    max_words = Parameter(20_000, 1)
    pseudocount = Parameter(0.1, 1e-6)

    n_actions = Given()

    is_reached = Table("rows", dtype=bool, lasts="always")
    is_junction = Table("rows", dtype=bool, lasts="always")
    previous_rows = Table("rows", dtype=np.int32, initial=NONE, lasts="always")
    path_ends = Table("rows", "max_length", dtype=np.int32, initial=NONE, lasts="always")  # the last action first
    row_words = Table("rows", dtype=np.int32, lasts="always")

    parents = Table("max_words", dtype=np.int32, lasts="always")
    children = Table("max_words", "actions", dtype=np.int32, lasts="always")
    n_words = Variable(1, int, lasts="always")
    word_tries = Table("max_words", "actions", dtype=np.int32, lasts="always")  # each at another row
    word_hits = Table("max_words", "actions", dtype=np.int32, lasts="always")
    trust = Table("max_words", "actions", initial=1.0, lasts="always")  # the odds that no longer word is needed

    def own_chance(self, word: int, action: int) -> float:
        return (self.word_hits[word, action] + self.pseudocount) / (self.word_tries[word, action] + 2 * self.pseudocount)

    def mixed_chance(self, word: int, action: int, chance_by_longer: float) -> float:
        trust = self.trust[word, action]
        return (trust * self.own_chance(word, action) + chance_by_longer) / (trust + 1)

    def chance(self, row: int, action: int) -> float:
        word = self.row_words[row]
        chance = self.own_chance(word, action)
        while word != _EMPTY_WORD:
            word = self.parents[word]
            chance = self.mixed_chance(word, action, chance)
        return chance

    def count(self, row: int, action: int, is_hit: bool) -> None:
        """For the first try of a move."""
        word = self.row_words[row]
        by_longer = self.own_chance(word, action)
        while True:
            own, mixed = self.own_chance(word, action), self.mixed_chance(word, action, by_longer)
            evidence = own / by_longer if is_hit else (1 - own) / (1 - by_longer)
            self.trust[word, action] = min(max(self.trust[word, action] * evidence, 1 / _MAX_RATIO), _MAX_RATIO)
            self.word_tries[word, action] += 1
            self.word_hits[word, action] += is_hit
            if word == _EMPTY_WORD:
                return
            word, by_longer = self.parents[word], mixed

    def begin_path(self, row: int) -> None:
        if not self.is_reached[row]:
            self.is_reached[row] = self.is_junction[row] = True

    def falls_back(self, row: int, next_row: int) -> bool:
        for _ in range(self.max_length):
            if row == next_row or self.is_junction[row]:
                break
            row = self.previous_rows[row]
        return row == next_row

    def extend_path(self, row: int, action: int, next_row: int) -> None:
        self.is_reached[next_row], self.previous_rows[next_row] = True, row
        self.path_ends[next_row, 0] = action
        for age in range(1, self.max_length):
            self.path_ends[next_row, age] = self.path_ends[row, age - 1]
        self.row_words[next_row] = self.word_of(self.path_ends[next_row, : self.max_length - 1])

    def word_of(self, actions: np.ndarray) -> int:
        """It adds the word to the tree. If that is full, it gives the longest end of the word that is there."""
        word = _EMPTY_WORD
        for action in actions:
            if action == NONE or not (self.children[word, action] or self.n_words < self.max_words):
                break
            if not self.children[word, action]:
                self.children[word, action], self.parents[self.n_words] = self.n_words, word
                self.n_words += 1
            word = self.children[word, action]
        return word

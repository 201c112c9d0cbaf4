"""The action words that recur on shortest paths through the model."""

import numpy as np

from baselines.rules import NONE, Given, Parameter, Part, Table, Variable

_EMPTY_WORD = 0


class Words(Part):
    """Predicts whether an action extends a shortest path, from the word with which the path ends.

    The words form a tree, in which a word's parent lacks its oldest action. A rare word leans on its parent's
    prediction, as in the hierarchical Dirichlet language model (MacKay and Peto 1995).
    """

    max_length = Parameter(12, 1, 64)
    max_words = Parameter(100_000, 1)
    smoothing = Parameter(1.0, 1e-6)

    n_actions = Given()

    depths = Table("rows", dtype=np.int32, lasts="always")  # the rows on the shortest path seen, or 0 if there is none
    path_ends = Table("rows", "max_length", dtype=np.int16, initial=NONE, lasts="always")  # the last action first
    row_words = Table("rows", dtype=np.int32, lasts="always")

    parents = Table("max_words", dtype=np.int32, lasts="always")
    children = Table("max_words", "actions", dtype=np.int32, lasts="always")
    n_words = Variable(1, int, lasts="always")
    word_tries = Table("max_words", "actions", dtype=np.int32, lasts="always")  # at different rows
    word_hits = Table("max_words", "actions", dtype=np.int32, lasts="always")

    def chance(self, row: int, action: int) -> float:
        word, chance, weight = self.row_words[row], 0.0, 1.0
        while True:
            total = self.word_tries[word, action] + self.smoothing
            chance += weight * self.word_hits[word, action] / total
            weight *= self.smoothing / total
            if word == _EMPTY_WORD:
                return chance + weight / 2
            word = self.parents[word]

    def count(self, word: int, action: int, tries: int, hits: int) -> None:
        while True:
            self.word_tries[word, action] += tries
            self.word_hits[word, action] += hits
            if word == _EMPTY_WORD:
                return
            word = self.parents[word]

    def begin_path(self, row: int) -> None:
        if self.depths[row] == 0:
            self.depths[row] = 1

    def extends_shortest_path(self, row: int, next_row: int) -> bool:
        return self.depths[next_row] == 0 or self.depths[next_row] > self.depths[row]

    def extend_path(self, row: int, action: int, next_row: int) -> None:
        self.depths[next_row] = self.depths[row] + 1
        word = _EMPTY_WORD
        for age in range(self.max_length - 1):
            older = action if age == 0 else self.path_ends[row, age - 1]
            self.path_ends[next_row, age] = older
            if older == NONE:
                break
            if not self.children[word, older]:
                if self.n_words == self.max_words:
                    break
                self.children[word, older], self.parents[self.n_words] = self.n_words, word
                self.n_words += 1
            word = self.children[word, older]
        self.row_words[next_row] = word

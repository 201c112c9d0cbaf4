"""The path by which each row was first reached, and the word of actions with which it ends."""

import numpy as np

from baselines.rules import NONE, Parameter, Part, Table


class Paths(Part):
    """They form a tree, with the starts of episodes as roots. No path has a loop."""

    max_length = Parameter(7, 1, 64)  # of a word, with the action that is to be predicted

    is_reached = Table("rows", dtype=bool, lasts="always")
    previous_rows = Table("rows", dtype=np.int32, initial=NONE, lasts="always")
    last_actions = Table("rows", "max_length", dtype=np.int32, initial=NONE, lasts="always")  # the newest comes first

    def extend(self, row: int, action: int, next_row: int) -> None:
        self.is_reached[next_row], self.previous_rows[next_row] = True, row
        self.last_actions[next_row, 0] = action
        for age in range(1, self.max_length):
            self.last_actions[next_row, age] = self.last_actions[row, age - 1]

    def ends_with(self, row: int, action: int, next_row: int) -> bool:
        """Whether this move is the last one of the path to `next_row`."""
        return self.previous_rows[next_row] == row and self.last_actions[next_row, 0] == action

    def word_before(self, row: int) -> np.ndarray:
        return self.last_actions[row, : self.max_length - 1]

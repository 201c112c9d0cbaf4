"""Whether it pays to go on looking for a better route, once one is known."""

import math

from baselines.rules import Part, Table, Variable

_LEAST_IMPROVEMENT = 0.01  # as a share of the value, so that the noise of an estimate seldom counts


class Patience(Part):
    """Counts the steps that exploration has taken since the value of a start last improved."""

    best_start_values = Table("rows", initial=-math.inf)
    fruitless_steps = Variable(0, int)

    def begin_episode(self, row: int, value: float) -> None:
        best = self.best_start_values[row]
        if best == -math.inf:
            self.best_start_values[row] = value
        elif value > best + _LEAST_IMPROVEMENT * abs(best):
            self.best_start_values[row], self.fruitless_steps = value, 0

    def renew(self) -> None:
        self.fruitless_steps = 0

    def forget(self) -> None:
        self.best_start_values[:] = -math.inf
        self.fruitless_steps = 0

"""A learnt model that keeps samples."""

import numpy as np

from baselines.rules import NONE, Experience, Part, Table, terminates_at

OUTCOMES_KEPT = 16


class SampleModel(Part):
    """The latest few outcomes of each row and primitive action, as rings."""

    next_rows = Table("rows", "primitives", OUTCOMES_KEPT, dtype=np.int32, lasts="always")
    rewards = Table("rows", "primitives", OUTCOMES_KEPT, dtype=np.float32, lasts="always")
    visits = Table("rows", "primitives", dtype=int, lasts="always")

    def add(self, row: int, action: int, reward: float, next_row: int) -> None:
        slot = self.visits[row, action] % OUTCOMES_KEPT
        self.next_rows[row, action, slot] = next_row
        self.rewards[row, action, slot] = reward
        self.visits[row, action] += 1

    def n_outcomes(self, row: int, action: int) -> int:
        return min(self.visits[row, action], OUTCOMES_KEPT)

    def outcome(self, row: int, action: int, slot: int) -> tuple[np.float64, np.intp]:
        """Return a reward and a next row, widened to 64 bits."""
        return np.float64(self.rewards[row, action, slot]), np.intp(self.next_rows[row, action, slot])


class ModelOfOneTask(SampleModel):
    visits = Table("rows", "primitives", dtype=int, lasts="task")

    def add_step(self, experience: Experience, k: int) -> None:
        """Add primitive step k. The next row of a termination is NONE."""
        next_row = NONE if terminates_at(experience, k) else experience.rows[k + 1]
        self.add(experience.rows[k], experience.actions[k], experience.rewards[k], next_row)

"""A learnt model that keeps samples."""

import numpy as np

from baselines.rules import Part, Table

OUTCOMES_KEPT = 16


class SampleModel(Part):
    """The latest few outcomes of each row and primitive action, as rings."""

    model_next_rows = Table("rows", "primitives", OUTCOMES_KEPT, dtype=np.int32, lasts="always")
    model_rewards = Table("rows", "primitives", OUTCOMES_KEPT, dtype=np.float32, lasts="always")
    model_visits = Table("rows", "primitives", dtype=int, lasts="always")

    def add(self, row: int, action: int, reward: float, next_row: int) -> None:
        slot = self.model_visits[row, action] % OUTCOMES_KEPT
        self.model_next_rows[row, action, slot] = next_row
        self.model_rewards[row, action, slot] = reward
        self.model_visits[row, action] += 1

    def n_outcomes(self, row: int, action: int) -> int:
        return min(self.model_visits[row, action], OUTCOMES_KEPT)

    def outcome(self, row: int, action: int, slot: int) -> tuple[float, int]:
        """A reward and a next row."""
        return np.float64(self.model_rewards[row, action, slot]), np.intp(self.model_next_rows[row, action, slot])  # type: ignore[return-value]

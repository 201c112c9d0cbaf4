"""What CQ-L and CQ-L+ share: Q-modules that see the observation, and a gate that picks one in each context."""

from typing import Any

import numpy as np

from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.rules import NONE

MAX_MODULES = 10_000


def _fill_modules(rule: Any, rows: np.ndarray, modules: np.ndarray) -> None:
    for k in range(len(rows)):
        modules[k] = NONE if rows[k] == NONE else rule.module(rows[k])


class ModularAgent(QLearning):
    """Its rule has the tables `modules` and `bias`, and a method `module(row)`."""

    def forget_task(self) -> None:
        """Modules are there to be kept."""

    @property
    def q_table(self) -> np.ndarray:
        """The live modules, `[module, observation, action]`."""
        return self.tables.arrays["modules"]

    @property
    def bias(self) -> np.ndarray:
        """K, for each context in the order seen."""
        return self.tables.arrays["bias"][: len(self.row_index.contexts)]

    def module(self, observation: Any) -> int:
        """The module that the gate prefers for one observation, or -1 if it has none."""
        row = self.row_index.rows_of(observation)[0]
        return NONE if row == NONE else int(self.current_rule().module(row))

    def state_modules(self) -> np.ndarray:
        """The same for each state of the env's table."""
        rows = self.state_rows()
        modules = np.empty(len(rows), np.int64)
        self.run_compiled(_fill_modules, rows, modules)
        return modules

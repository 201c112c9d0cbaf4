"""What CQ-L and CQ-L+ share: Q-modules that see the observation, and a gate that picks one in each context."""

import numpy as np
from stable_baselines3.common.type_aliases import GymObs

from baselines.rules import NONE, Rule, Table, TabularAgent, first_best, memoryless

MAX_MODULES = 10_000


class ModularRule(Rule):
    modules: Table  # as [module, observation, action]

    def split(self, row: int) -> tuple[int, int]:
        """Return a row's context and observation."""
        return divmod(row, self.modules.shape[1])

    def module_values(self, module: int, row: int) -> np.ndarray:
        _, observation = self.split(row)
        return self.modules[module, observation]

    def module(self, row: int) -> int:
        """Return the module that the gate prefers, or NONE."""
        raise NotImplementedError

    def preferred_values(self, row: int) -> np.ndarray:
        return self.module_values(self.module(row), row)

    @memoryless
    def greedy(self, row: int) -> int:
        return first_best(self.preferred_values(row), self.mask(row))


def _fill_modules(rule: ModularRule, rows: np.ndarray, modules: np.ndarray) -> None:
    for k in range(len(rows)):
        modules[k] = NONE if rows[k] == NONE else rule.module(rows[k])


class ModularAgent(TabularAgent):
    """Its rule is a `ModularRule` with a table `bias`."""

    def forget_task(self) -> None:
        """Modules are there to be kept."""

    @property
    def q_table(self) -> np.ndarray:
        """Return the live modules, `[module, observation, action]`."""
        return self.tables.arrays["modules"]

    @property
    def bias(self) -> np.ndarray:
        """Return K for each context in the order seen."""
        return self.tables.arrays["bias"][: len(self.row_index.contexts)]

    def module(self, observation: GymObs) -> int:
        """Return the module that the gate prefers for one observation, or -1 if it has none."""
        row = self.row_index.rows_of(observation)[0]
        return NONE if row == NONE else int(self.current_rule().module(row))

    def state_modules(self) -> np.ndarray:
        """Return that module for each state of the env's table."""
        rows = self.state_rows()
        modules = np.empty(len(rows), np.int64)
        self.run_compiled(_fill_modules, rows, modules)
        return modules

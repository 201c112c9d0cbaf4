"""What a tabular agent stores, in a file or as parameters."""

from typing import TYPE_CHECKING, Any

import numpy as np

from baselines.agent_base.agent import Agent, Structure
from baselines.tabular.row_index import RowIndex
from baselines.tabular.tables import RANDOM_STATES, Tables

_BUILT_AGAIN = ("row_index", "tables", "runner", "loop", "lr_schedule", "sees_inner_steps", "_pace")


class Storing(Agent if TYPE_CHECKING else object):  # type: ignore[misc]
    """A part of `TabularAgent`. A file has the rule's tables, the agent's public attributes, and `table_layout`."""

    row_index: RowIndex
    tables: Tables
    _last_obs: Any

    @property
    def _table_layout(self) -> dict[str, Any]:
        """What it takes to make tables that the stored ones fit into, and to grow them as before."""
        tables = self.tables
        return {
            "contexts": self.row_index.listed().tolist(),
            "n_contexts": tables.n_contexts,
            "n_resets": tables.n_resets,
            "entropy": tables.entropy,
        }

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """Write the model with its tables as a zip file, which `load` opens."""
        self.tables.follow_declarations()
        self.table_layout = self._table_layout
        try:
            super().save(path, exclude, include)
        finally:
            del self.table_layout

    def _stored_tables(self) -> Tables:
        """Empty tables for a file that is being loaded."""
        layout = self.__dict__.pop("table_layout")
        self.row_index = RowIndex(self.observation_space)
        if self.row_index.has_contexts and layout["contexts"]:
            self.row_index.renumber(np.array(layout["contexts"], np.int64))
        n_contexts = max(layout["n_contexts"], len(self.row_index.contexts))
        return Tables(self, layout["entropy"], n_contexts, layout["n_resets"])

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *_BUILT_AGAIN]

    def get_structure(self) -> Structure:
        if not self.row_index.has_contexts:
            return super().get_structure()
        contexts = {"contexts": self.row_index.listed(), "capacity": np.array(self.tables.n_contexts)}
        return super().get_structure() | contexts

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        if self.row_index.has_contexts:
            self.row_index.renumber(structure["contexts"])
            self.tables.resize(max(int(structure["capacity"]), len(self.row_index.contexts)))

    def set_parameters(self, load_path_or_dict: Any, exact_match: bool = True, device: Any = "auto") -> None:
        """Copies what has been learnt. The agent keeps its own random numbers, so copies explore apart."""
        own = {} if self._is_at_file else {name: self.tables.arrays[name].copy() for name in RANDOM_STATES}
        super().set_parameters(load_path_or_dict, exact_match, device)
        for name, state in own.items():
            self.tables.arrays[name][:] = state

    def _on_new_parameters(self, new_structure: bool) -> None:
        super()._on_new_parameters(new_structure)
        self.tables.forget_episode()
        if new_structure:
            self._last_obs = None  # its row and its mask may no longer hold

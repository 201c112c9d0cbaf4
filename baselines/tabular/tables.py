"""The arrays that a rule declares: making them, growing them, and forgetting them."""

import math
from typing import Any

import numpy as np

from baselines.rule_language.choosing import Random
from baselines.rule_language.fields import Table, initial_values
from baselines.rule_language.part import all_fields, fields_of, is_used
from compose_envs import _checks

MAX_ENTRIES = 500_000_000
_GROW_WITH_CONTEXTS = ("rows", "pairs", "contexts")
_WORD_BYTES = 8
_FIRST_GROWING_SIZE, _GROWTH = 256, 4
RANDOM_STATES = list(fields_of(Random))


class Tables:
    """Every table and variable of an agent's rule, by name, in `arrays`.

    :param n_contexts: the contexts that there is room for.
    :param n_resets: how often a task has been forgotten. It gives each task initial values of its own.
    """

    def __init__(self, agent: Any, entropy: Any, n_contexts: int, n_resets: int = 0) -> None:
        self._agent, self.entropy, self.n_contexts, self.n_resets = agent, entropy, n_contexts, n_resets
        self.declared = {name: field for name, field in all_fields(agent.rule).items() if isinstance(field, Table)}
        self.arrays: dict[str, np.ndarray] = {}
        self.growing_size = _FIRST_GROWING_SIZE
        self._blanks: dict[str, np.ndarray] = {}
        self.resize()

    def rng(self, *purpose: int) -> np.random.Generator:
        """A generator for initial values, which follows the agent's seed. Purposes that start with 0 or 1 are taken."""
        return np.random.default_rng([self.entropy, 4, self.n_resets, *purpose])

    def resize(self, n_contexts: int | None = None) -> None:
        """Give each table the shape that it declares now. Entries that it had keep their values."""
        n_contexts = n_contexts or self.n_contexts
        shapes = {name: self._shape(table, n_contexts) for name, table in self.declared.items()}
        for name, shape in shapes.items():
            _checks.within_limit(f"entries in the table {name}", math.prod(shape), MAX_ENTRIES)
        self.n_contexts = n_contexts
        changed = [name for name in shapes if name not in self.arrays or self.arrays[name].shape != shapes[name]]
        resized = self.fresh(changed)
        blanks = {name: resized[name].copy() for name in changed if self.declared[name].lasts == "episode"}
        for name in resized.keys() & self.arrays.keys():
            kept = tuple(slice(min(sizes)) for sizes in zip(shapes[name], self.arrays[name].shape, strict=True))
            resized[name][kept] = self.arrays[name][kept]
        self._gather_episode_tables(self.arrays | resized, blanks)

    def grow(self) -> None:
        if not any("growing" in table.shape for table in self.declared.values()):
            raise ValueError('The rule says that it is full, but none of its tables has the size "growing".')
        self._set_growing_size(self.growing_size * _GROWTH)

    def fits(self, name: str, other: np.ndarray) -> bool:
        """Whether an array can take a table's place, once the table has grown like it."""
        own = self.arrays[name]
        if (other.ndim, other.dtype) != (own.ndim, own.dtype):
            return False
        sizes = zip(self.declared[name].shape, own.shape, other.shape, strict=True)
        return all(declared == "growing" or size == other_size for declared, size, other_size in sizes)

    def grow_like(self, others: dict[str, np.ndarray]) -> None:
        """Take the growing size of another agent's arrays."""
        for name, table in self.declared.items():
            if "growing" in table.shape:
                self._set_growing_size(others[name].shape[table.shape.index("growing")])
                return

    def _set_growing_size(self, size: int) -> None:
        before, self.growing_size = self.growing_size, size
        try:
            self.resize()
        except ValueError:  # past the limit
            self.growing_size = before
            raise

    def follow_declarations(self) -> None:
        """Resize, if a hyperparameter that is a size has changed."""
        if any(self.arrays[name].shape != self._shape(table, self.n_contexts) for name, table in self.declared.items()):
            self.resize()

    def forget_task(self) -> None:
        self.n_resets += 1
        self.arrays = self.arrays | self.fresh(self.lasting("task"))

    def forget_episode(self) -> None:
        self.episode_memory[:] = self.blank_episode_memory

    def fresh(self, names: list[str]) -> dict[str, np.ndarray]:
        """New arrays with their initial values.

        Each context draws from a generator of its own, so that its values do not depend on when the tables grew.
        """
        arrays = {}
        shared_rng, context_rngs = self.rng(0), list[np.random.Generator]()
        for name in sorted(names, key=RANDOM_STATES.__contains__):  # another order would change each seed's results
            table = self.declared[name]
            array = arrays[name] = np.zeros(self._shape(table, self.n_contexts), table.dtype)
            if table.shape[0] in _GROW_WITH_CONTEXTS and (callable(table.initial) or isinstance(table.initial, str)):
                context_rngs = context_rngs or [self.rng(1, context) for context in range(self.n_contexts)]
                for part, rng in zip(np.split(array, self.n_contexts), context_rngs, strict=True):
                    self._fill(part, table, rng)
            elif table.initial != 0:  # pages that are never written take no memory
                self._fill(array, table, shared_rng)
        return arrays

    def _fill(self, array: np.ndarray, table: Table, rng: np.random.Generator) -> None:
        if callable(table.initial):
            array[...] = table.initial(self._agent, array.shape, rng)
        elif isinstance(table.initial, str):
            array[...] = initial_values(self._agent, table.initial, array.shape, rng)
        else:
            array[...] = table.initial

    def lasting(self, lifetime: str) -> list[str]:
        return [name for name, table in self.declared.items() if table.lasts == lifetime]

    def _shape(self, table: Table, n_contexts: int) -> tuple[int, ...]:
        """A table has no rows while its part is not the chosen one."""
        agent = self._agent
        n_rows = n_contexts * agent.row_index.block if is_used(agent.rule, table.name, agent) else 0
        known = {
            "rows": n_rows,
            "actions": agent.n_actions,
            "primitives": agent.n_primitives,
            "pairs": n_rows * agent.n_actions,
            "contexts": n_contexts,
            "observations": agent.row_index.block,
            "growing": self.growing_size,
        }
        shape = []
        for size in table.shape:
            number = known.get(size, getattr(agent, size, None)) if isinstance(size, str) else size
            if number is None:
                raise ValueError(f"{_checks.unknown('size of a table', size, known)} A hyperparameter works too.")
            shape.append(_checks.count(f"The size {size} of the table {table.name}", number, 0))
        return tuple(shape)

    def _gather_episode_tables(self, arrays: dict[str, np.ndarray], new_blanks: dict[str, np.ndarray]) -> None:
        """What lasts for an episode lies in one array, so that one copy forgets it or sets it aside."""
        names = self.lasting("episode")
        blanks = {name: new_blanks[name] if name in new_blanks else self._blanks[name] for name in names}
        self.blank_episode_memory, self._blanks = _joined(blanks)
        self.episode_memory, views = _joined({name: arrays[name] for name in names})
        self.arrays = arrays | views

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy of a view is no view."""
        vars(self).update(state)
        self._gather_episode_tables(self.arrays, {})


def _joined(arrays: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """One array of words that holds copies of `arrays`, and a view of each."""
    n_words = [math.ceil(array.nbytes / _WORD_BYTES) for array in arrays.values()]
    memory = np.zeros(sum(n_words), np.int64)
    views, start = {}, 0
    for (name, array), length in zip(arrays.items(), n_words, strict=True):
        views[name] = memory[start : start + length].view(array.dtype)[: array.size].reshape(array.shape)
        views[name][...] = array
        start += length
    return memory, views

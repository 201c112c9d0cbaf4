"""The arrays that a rule declares: making them, growing them, and forgetting them."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from baselines.rule_language.choosing import Random
from baselines.rule_language.fields import Table, initial_values
from baselines.rule_language.part import all_fields, fields_of, is_used
from baselines.rule_language.rule import Rule
from baselines.tabular.row_index import RowIndex
from compose_envs import _checks

MAX_ENTRIES = 500_000_000
_GROW_WITH_CONTEXTS = ("rows", "pairs", "contexts")
_WORD_BYTES = 8
_FIRST_GROWING_SIZE, _GROWTH = 256, 4
RANDOM_STATES = list(fields_of(Random))


class RuleOwner(Protocol):
    """What a rule's tables and its runner read of an agent, beside the attributes that the rule's fields name."""

    rule: type[Rule]
    row_index: RowIndex
    n_actions: int
    n_primitives: int
    debug: bool
    learning_rate: float | Callable[[float], float]

    @property
    def current_learning_rate(self) -> float: ...


class Tables:
    """Every table and variable of an agent's rule, by name, in `arrays`.

    :param n_contexts: the contexts that there is room for, if those are more than the agent has seen.
    :param n_resets: how often a task has been forgotten. It gives each task initial values of its own.
    :param contexts: those of a stored `layout`, which get their numbers again.
    """

    def __init__(
        self, agent: RuleOwner, entropy: int, n_contexts: int = 1, n_resets: int = 0, contexts: Sequence[list[int]] = ()
    ) -> None:
        self._agent = agent
        self.row_index = agent.row_index
        if contexts and self.row_index.has_contexts:
            self.row_index.renumber(np.array(contexts, np.int64))
        self.entropy = entropy
        self.n_contexts = max(n_contexts, len(self.row_index.contexts))
        self.n_resets = n_resets
        self.declared = {name: field for name, field in all_fields(agent.rule).items() if isinstance(field, Table)}
        self.arrays: dict[str, np.ndarray] = {}
        self.growing_size = _FIRST_GROWING_SIZE
        self._blanks: dict[str, np.ndarray] = {}
        self.resize()

    def layout(self) -> dict[str, object]:
        """Return the arguments for tables that these fit into, and that grow as these would."""
        self.resize()  # a hyperparameter that is a size may have changed
        contexts = self.row_index.listed().tolist()
        return {"contexts": contexts, "n_contexts": self.n_contexts, "n_resets": self.n_resets, "entropy": self.entropy}

    def rng(self, *purpose: int) -> np.random.Generator:
        """Return a generator for initial values, under the agent's seed. Purposes that start with 0 or 1 are taken."""
        return np.random.default_rng([self.entropy, 4, self.n_resets, *purpose])

    def resize(self, n_contexts: int | None = None, growing_size: int | None = None) -> None:
        """Give each table the shape that it declares now. Entries that it had keep their values."""
        n_contexts = n_contexts or self.n_contexts
        growing_size = growing_size or self.growing_size
        shapes = {name: self._shape(table, n_contexts, growing_size) for name, table in self.declared.items()}
        changed = [name for name in shapes if name not in self.arrays or self.arrays[name].shape != shapes[name]]
        for name in changed:
            _checks.within_limit(f"entries in the table {name}", math.prod(shapes[name]), MAX_ENTRIES)
        self.n_contexts = n_contexts
        self.growing_size = growing_size
        if not changed:
            return
        resized = self.fresh(changed)
        blanks = {name: resized[name].copy() for name in changed if self.declared[name].lasts == "episode"}
        for name in resized.keys() & self.arrays.keys():
            kept = tuple(slice(min(sizes)) for sizes in zip(shapes[name], self.arrays[name].shape, strict=True))
            resized[name][kept] = self.arrays[name][kept]
        self._gather_episode_tables(self.arrays | resized, self._blanks | blanks)

    def grow(self) -> None:
        if not self._first_growing():
            raise ValueError('The rule says that it is full, but none of its tables has the size "growing".')
        self.resize(growing_size=self.growing_size * _GROWTH)

    def take_over(self, others: dict[str, np.ndarray]) -> None:
        """Copy another agent's arrays, and grow as they have."""
        for name in self.lasting("episode"):  # another kind of agent may remember other things
            others.setdefault(name, self.arrays[name])
        for name, table in self.declared.items():
            if name not in others or not _fits(table, self.arrays[name], others[name]):
                raise RuntimeError(f"The saved table {name!r} does not fit this agent, or holds NaN.")
        if growing := self._first_growing():
            self.resize(growing_size=others[growing.name].shape[growing.shape.index("growing")])
        for name, own in self.arrays.items():
            own[...] = others[name]

    def _first_growing(self) -> Table | None:
        return next((table for table in self.declared.values() if "growing" in table.shape), None)

    def note_mask(self, row: int, mask: np.ndarray) -> None:
        self.arrays["allowed"][row] = mask
        width = self.arrays["mask_width"]
        if width.item() < len(mask):
            width[0] = max(width.item(), len(mask) - mask.tobytes()[::-1].index(1))

    def refuse_nan(self) -> None:
        """A file that holds NaN would not load."""
        for name, array in self.arrays.items():
            if _has_nan(array):
                raise ValueError(
                    f"The values in {name} have diverged to NaN. Lower the learning rate or the size of the rewards."
                )

    def forget_task(self) -> None:
        self.n_resets += 1
        self.arrays = self.arrays | self.fresh(self.lasting("task"))

    def forget_episode(self) -> None:
        self.episode_memory[:] = self.blank_episode_memory

    def fresh(self, names: list[str]) -> dict[str, np.ndarray]:
        """Return new arrays with their initial values.

        Each context draws from a generator of its own, so that its values do not depend on when the tables grew.
        """
        arrays = {}
        shared_rng = self.rng(0)
        context_rngs: list[np.random.Generator] = []
        for name in sorted(names, key=RANDOM_STATES.__contains__):  # another order would change each seed's results
            table = self.declared[name]
            array = arrays[name] = np.zeros(self._shape(table, self.n_contexts, self.growing_size), table.dtype)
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

    def _shape(self, table: Table, n_contexts: int, growing_size: int) -> tuple[int, ...]:
        """A table has no rows while its part is not the chosen one."""
        agent = self._agent
        n_rows = n_contexts * self.row_index.block if is_used(agent.rule, table.name, agent) else 0
        known = {
            "rows": n_rows,
            "actions": agent.n_actions,
            "primitives": agent.n_primitives,
            "pairs": n_rows * agent.n_actions,
            "contexts": n_contexts,
            "observations": self.row_index.block,
            "growing": growing_size,
        }
        shape = []
        for size in table.shape:
            number = known.get(size, getattr(agent, size, None)) if isinstance(size, str) else size
            if number is None:
                raise ValueError(f"{_checks.unknown('size of a table', size, known)} A hyperparameter works too.")
            shape.append(_checks.count(f"The size {size} of the table {table.name}", number, 0))
        return tuple(shape)

    def _gather_episode_tables(self, arrays: dict[str, np.ndarray], blanks: dict[str, np.ndarray]) -> None:
        """What lasts for an episode lies in one array, so that one copy forgets it or sets it aside."""
        self.blank_episode_memory, self._blanks = _joined(blanks)
        self.episode_memory, views = _joined({name: arrays[name] for name in blanks})
        self.arrays = arrays | views

    def __setstate__(self, state: dict[str, object]) -> None:
        """A copy of a view is no view."""
        vars(self).update(state)
        self._gather_episode_tables(self.arrays, self._blanks)


def _has_nan(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and np.isnan(array.max(initial=0))


def _fits(table: Table, own: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether an array can take a table's place, once the table has grown like it."""
    if (other.ndim, other.dtype) != (own.ndim, own.dtype) or _has_nan(other):
        return False
    sizes = zip(table.shape, own.shape, other.shape, strict=True)
    return all(declared == "growing" or size == other_size for declared, size, other_size in sizes)


def _joined(arrays: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return one array of words that holds copies of `arrays`, and a view of each."""
    n_words = [math.ceil(array.nbytes / _WORD_BYTES) for array in arrays.values()]
    memory = np.zeros(sum(n_words), np.int64)
    views = {}
    start = 0
    for (name, array), length in zip(arrays.items(), n_words, strict=True):
        views[name] = memory[start : start + length].view(array.dtype)[: array.size].reshape(array.shape)
        views[name][...] = array
        start += length
    return memory, views

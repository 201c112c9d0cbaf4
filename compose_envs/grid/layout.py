"""A grid's geometry, and the table of moving about in it."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np

from compose_envs import _checks
from compose_envs.mdp.table import TabularMDP, check_size, freeze, mask_of

MAX_CELLS = 2048 * 2048
MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
MOVE_NAMES = ("up", "right", "down", "left")

Cell = tuple[int, int]
Place = Cell | Iterable[Cell] | str  # a cell, several, or a label


def _letter_number(label: str) -> int:
    """Return a label's place in an alphabet without G and S, which mean a plain grid's goal and a start."""
    return ord(label) - (label > "G") - (label > "S")


@dataclasses.dataclass(frozen=True, eq=False)
class Layout:
    """A map, as an array of symbols: `#` wall, `.` floor, `S` start, `!` hazard, and letters for goal labels.

    States number the cells that are not walls, row by row. `load_layout` makes one. `thin_walls` lists pairs of
    neighbouring cells with a wall between them, which the map's text does not show.
    """

    symbols: np.ndarray
    _locate: Callable[[int, int], str] | None = None  # a cell's line and column in the user's text
    _landmarks: tuple[Cell, ...] = ()
    thin_walls: tuple[tuple[Cell, Cell], ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.symbols.shape  # type: ignore[return-value]

    @cached_property
    def cells(self) -> np.ndarray:
        """The (row, column) of each state."""
        return freeze(np.ascontiguousarray(np.argwhere(self.symbols != "#")))  # or `take` would copy them all

    @cached_property
    def _states(self) -> np.ndarray:
        states = np.full(self.shape, -1, np.int32)
        states[self.symbols != "#"] = np.arange(len(self.cells))
        return states

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.symbols[self.symbols != "#"]

    @cached_property
    def labels(self) -> dict[str, np.ndarray]:
        """The states of each goal label."""
        return {str(s): self.marked(s) for s in np.unique(self.kinds[self.kinds != "."]) if s not in "S!"}

    def marked(self, symbol: str) -> np.ndarray:
        """Return the states whose cells have this symbol."""
        return np.flatnonzero(self.kinds == symbol)

    def index_of(self, cell: object) -> int:
        """Return the state of a (row, column)."""
        if isinstance(cell, str) or not isinstance(cell, Iterable) or len(pair := tuple(cell)) != 2:
            raise ValueError(f"A cell is a (row, column) pair, not {cell!r}.")
        row, column = _checks.index("A row", pair[0], self.shape[0]), _checks.index("A column", pair[1], self.shape[1])
        if self._states[row, column] < 0:
            raise ValueError(f"Cell {(row, column)} is a wall.")
        return int(self._states[row, column])

    def cell_of(self, state: int) -> Cell:
        """Return a state's (row, column)."""
        row, column = self.cells[_checks.index("A state", state, len(self.cells))].tolist()
        return row, column

    def select(self, name: str, place: object) -> np.ndarray:
        """Return the states of a label, a cell or a list of cells."""
        if isinstance(place, str):
            return self.labels[_checks.choice(f"{name} label", place, self.labels)]
        if isinstance(place, Mapping):
            raise ValueError(f"{name} takes a list of cells, not a dict: its cells cannot have weights or rewards.")
        if not isinstance(place, Iterable) or not (items := list(place)):
            raise ValueError(f"{name} must be a (row, column), a list of them or a label, not {place!r}.")
        states = np.array(sorted(set(map(self.index_of, items if isinstance(items[0], Iterable) else [items]))))
        if (deadly := states[self.kinds[states] == "!"]).size:
            raise ValueError(f"The {name} at {self.describe(deadly[0])} is a hazard.")
        return states

    def describe(self, state: int) -> str:
        """Return where a state is, in words for an error message."""
        cell = self.cell_of(state)
        return f"{self._locate(*cell)}, cell {cell}," if self._locate else f"cell {cell}"

    def refuse_stray_labels(self, used: Iterable[str], advice: str) -> None:
        """A letter that plays no part is most often a wall, a hole or a start in another convention.

        It passes for a spare goal only if it marks one cell, in an unbroken run of letters from A or from one in use.
        """
        used = set(used)
        spare = {label for label, states in self.labels.items() if len(states) == 1 and label != "G"}
        family = {_letter_number(label) for label in used - {"G"} if len(label) == 1} | {_letter_number("A") - 1}
        while joining := {one for one in spare if {_letter_number(one) - 1, _letter_number(one) + 1} & family}:
            family |= set(map(_letter_number, joining))
            used, spare = used | joining, spare - joining
        for label in sorted(set(self.labels) - used - {"G"})[:1]:
            raise ValueError(
                f"The label {label!r} at {self.describe(self.labels[label][0])} plays no part. Give its meaning, as "
                f"in legend={{{label!r}: 'wall'}} or 'floor'{advice}."
            )

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Where each action leads from each state."""
        padded, (rows, columns) = np.pad(self._states, 1, constant_values=-1), self.cells.T + 1
        after = np.stack([padded[rows + down, columns + right] for down, right in MOVES], axis=1)
        for one, other in (map(self.index_of, wall) for wall in self.thin_walls):
            after[one, after[one] == other] = after[other, after[other] == one] = -1
        return np.where(after < 0, np.arange(len(after), dtype=np.int32)[:, None], after)

    @cached_property
    def regions(self) -> np.ndarray:
        """A number for each state, equal where there is a path that avoids hazards. Hazards have 0."""
        from scipy import ndimage

        if not self.thin_walls:
            return ndimage.label((self.symbols != "#") & (self.symbols != "!"))[0][self.symbols != "#"]
        from scipy.sparse import csgraph

        is_safe = self.kinds != "!"
        return (csgraph.connected_components(self.moves_among(is_safe))[1] + 1) * is_safe

    def moves_among(self, mask: np.ndarray) -> object:
        """Return the graph of the moves between the states of a mask, as a sparse matrix."""
        from scipy import sparse

        sources, moves = np.nonzero(mask[:, None] & mask[self.neighbours])
        return sparse.csr_matrix((np.ones(len(moves)), (sources, self.neighbours[sources, moves])), (len(mask),) * 2)

    def starts_for(self, goals: Iterable[np.ndarray], starts: np.ndarray) -> np.ndarray:
        """Check that `starts` and every one of `goals` are connected. No starts means all that are."""
        goals, regions = list(goals), self.regions
        connected = np.logical_and.reduce([mask_of(regions.max() + 1, regions[states])[regions] for states in goals])
        is_goal = mask_of(len(regions), np.concatenate(goals))
        if not len(starts):
            starts = np.flatnonzero(connected & ~is_goal & ((self.kinds == ".") | (self.kinds == "S")))
        if (cut_off := is_goal & ~mask_of(regions.max() + 1, regions[starts])[regions]).any():
            raise ValueError(f"The goal at {self.describe(int(cut_off.argmax()))} is unreachable from the start.")
        if not connected[starts].all():
            stuck = starts[connected[starts].argmin()]
            raise ValueError(f"The goal is unreachable from the start at {self.describe(stuck).rstrip(',')}.")
        return starts

    def walk_table(self, slip: float, start: np.ndarray) -> TabularMDP:
        """Return a table of moves at -1 a step that never end. The intended direction is each row's first outcome."""
        turns = [turn for turn in range(4) if (slip if turn else 1 - slip) > 0]
        n_rows = 4 * len(self.cells)
        size = n_rows * len(turns)
        check_size(size)
        probability, next_state = np.empty(size), np.empty(size, np.int32)
        probability.reshape(n_rows, -1)[:] = [slip / 3 if turn else 1 - slip for turn in turns]
        next_state.reshape(-1, 4, len(turns))[:] = self.neighbours[:, (np.arange(4)[:, None] + turns) % 4]
        arrays = np.arange(0, size + 1, len(turns)), probability, next_state, np.full(size, -1.0), np.zeros(size, "i1")
        return TabularMDP(4, *map(freeze, arrays), start)  # type: ignore[call-arg, arg-type]

    def __str__(self) -> str:
        """Return the text that `load_layout` reads back. A single row needs its line end, or it would be a name."""
        return "\n".join(map("".join, self.symbols)) + "\n" * (len(self.symbols) == 1)

    def __deepcopy__(self, memo: dict) -> "Layout":
        return self

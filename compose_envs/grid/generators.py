"""Generated layouts, as lists of rows. Every open cell can reach every other."""

import itertools
import math
from collections.abc import Callable, Mapping

import numpy as np

from compose_envs import _checks
from compose_envs.grid.layout import MAX_CELLS
from compose_envs.tasks.sampler import joined, read_operators

LABELS = "ABCDEFHIJKLMNOPQRTUVWXYZ"  # without G and S


def _walls(height: int, width: int, seed: int) -> tuple[np.ndarray, np.random.Generator]:
    height, width = _checks.count("height", height, 5), _checks.count("width", width, 5)
    _checks.within_limit("cells in a map", height * width, MAX_CELLS)
    return np.full((height, width), "#"), np.random.default_rng(_checks.count("seed", seed, 0))


def _rows(symbols: np.ndarray) -> list[str]:
    return symbols.view(f"U{symbols.shape[1]}").ravel().tolist()


def _corner_to_corner(symbols: np.ndarray) -> list[str]:
    first, last = np.flatnonzero(symbols == ".")[[0, -1]]
    symbols.flat[first], symbols.flat[last] = "S", "G"
    return _rows(symbols)


def maze(height: int, width: int, seed: int = 0) -> list[str]:
    """Return a maze without loops (a random spanning tree), from the top left to the bottom right."""
    from scipy import sparse
    from scipy.sparse import csgraph

    symbols, rng = _walls(height, width, seed)
    nodes = np.arange(symbols.size).reshape(symbols.shape)[1:-1:2, 1:-1:2]
    ends = np.hstack([[nodes[:-1].ravel(), nodes[1:].ravel()], [nodes[:, :-1].ravel(), nodes[:, 1:].ravel()]])
    graph = sparse.csr_matrix((1 + rng.random(ends.shape[1]), tuple(ends)), shape=(symbols.size, symbols.size))
    one, other = csgraph.minimum_spanning_tree(graph).nonzero()
    symbols.flat[np.concatenate([nodes.ravel(), (one + other) // 2])] = "."
    return _corner_to_corner(symbols)


def many_rooms(height: int, width: int, room_size: int = 6, seed: int = 0) -> list[str]:
    """Return a lattice of rooms about `room_size` wide, with one door at a random place in every inner wall."""
    symbols, rng = _walls(height, width, seed)
    pitch = _checks.count("room_size", room_size, 2) + 1
    rows, columns = (np.linspace(0, n - 1, max((n - 1) // pitch, 1) + 1).astype(int) for n in symbols.shape)
    for top, bottom in itertools.pairwise(rows):
        for left, right in itertools.pairwise(columns):
            symbols[top + 1 : bottom, left + 1 : right] = "."
            if top:
                symbols[top, rng.integers(left + 1, right)] = "."
            if left:
                symbols[rng.integers(top + 1, bottom), left] = "."
    return _corner_to_corner(symbols)


def motif_maze(height: int, width: int, seed: int = 0) -> list[str]:
    """Return one random 6×6 tile of maze, repeated, so that the same action sequences serve everywhere."""
    symbols, rng = _walls(height, width, seed)
    if min(symbols.shape) < 7:
        raise ValueError("A motif maze needs a height and a width of at least 7.")
    tile = np.array([list(row) for row in maze(7, 7, seed)])[:6, :6]
    tile[tile != "#"] = "."
    tile[0, rng.choice([1, 3, 5])] = tile[rng.choice([1, 3, 5]), 0] = "."
    tiles = np.tile(tile, [(n - 1) // 6 for n in symbols.shape])
    symbols[1 : tiles.shape[0], 1 : tiles.shape[1]] = tiles[1:, 1:]
    return _corner_to_corner(symbols)


def random_room(size: int, n_goals: int, seed: int) -> list[str]:
    """Return a square room with about one cell in seven a wall, and goals A, B, …"""
    from scipy import ndimage

    symbols, rng = _walls(_checks.count("size", size, 5), size, _checks.count("layout_seed", seed, 0))
    n_goals = _checks.count("n_goals", n_goals, 1, min(len(LABELS), symbols.size // 2))
    while (symbols == ".").sum() < 0.7 * symbols.size:
        regions, _ = ndimage.label(rng.random(symbols.shape) > 1 / 7)
        symbols = np.where(regions == np.bincount(regions.ravel())[1:].argmax() + 1, ".", "#")
    symbols.flat[rng.choice(np.flatnonzero(symbols == "."), n_goals, replace=False)] = list(LABELS[:n_goals])
    return _rows(symbols)


def scattered(size: int, counts: Mapping[str, int], seed: int) -> list[str]:
    """Return an open square with the start in its middle, and so many cells for each label at random places."""
    symbols, rng = _walls(_checks.count("size", size, 5), size, _checks.count("layout_seed", seed, 0))
    symbols[:] = "."
    symbols[len(symbols) // 2, len(symbols) // 2] = "S"
    labels = [label for label, count in counts.items() for _ in range(count)]
    if len(labels) >= symbols.size:
        raise ValueError(f"size={size} leaves no room for {len(labels)} goals and the start.")
    symbols.flat[rng.choice(np.flatnonzero(symbols == "."), len(labels), replace=False)] = labels
    return _rows(symbols)


def _task_lengths(n_goals: int) -> range:
    return range(2, min(n_goals, 4) + 1)


def n_sequences(n_goals: int) -> int:
    """Return how many composite tasks `random_tasks` can draw."""
    return min(sum(math.perm(n_goals, length) for length in _task_lengths(n_goals)), 5_000)


def random_tasks(goals: list[str], n_composite: int, seed: int, operators: str = ">") -> list[str]:
    """Return every elemental task, then differently written tasks that join two to four different goals."""
    signs = read_operators(operators)
    lengths = _task_lengths(len(goals))
    n_composite = _checks.count(f"With {len(goals)} goals, n_composite", n_composite, 0, n_sequences(len(goals)))
    rng = np.random.default_rng([_checks.count("layout_seed", seed, 0), 1])
    composite: dict[str, None] = {}
    while len(composite) < n_composite:
        chosen = rng.choice(goals, rng.choice(lengths), replace=False).tolist()
        composite[joined(chosen, signs, rng)] = None
    return [*goals, *composite]


GENERATORS: dict[str, Callable[..., list[str]]] = {"maze": maze, "rooms": many_rooms, "motifs": motif_maze}

"""The hallway options of Sutton, Precup and Singh (1999), for any layout of rooms joined by one-cell doors."""

from collections.abc import Iterator

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.grid.layout import Layout

MAX_ENTRIES = 50_000_000


def hallway_layout(env: gym.Env) -> Layout:
    if not hasattr(env.unwrapped, "layout"):
        raise ValueError("Hallway options need one of the Compose grids.")
    return env.unwrapped.layout


def hallway_options(layout: Layout) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, str]]:
    """Return (initiation, policy, termination, name) for each room and each of its hallways.

    An option starts in its room or in the room's other hallways, takes a shortest path, and ends outside the room.
    """
    from scipy import ndimage
    from scipy.sparse import csgraph

    neighbours, n_states = layout.neighbours, len(layout.cells)
    blocked = neighbours == np.arange(n_states)[:, None]
    is_hallway = (blocked == [True, False, True, False]).all(axis=1) | (blocked == [False, True, False, True]).all(1)
    floor = layout.symbols != "#"
    floor[tuple(layout.cells[is_hallway].T)] = False
    rooms = ndimage.label(floor)[0][layout.symbols != "#"]
    pairs = sorted({(room, door) for door in np.flatnonzero(is_hallway) for room in rooms[neighbours[door]] if room})
    if not pairs:
        raise ValueError("The layout has no hallways: one-cell doors between rooms.")
    _checks.within_limit("option entries (options × states)", len(pairs) * n_states, MAX_ENTRIES)
    for room, door in pairs:
        inside = rooms == room
        near = inside | (is_hallway & inside[neighbours].any(axis=1))
        distance = csgraph.dijkstra(layout.moves_among(near), indices=door, unweighted=True)
        near[door] = False
        yield near, distance[neighbours].argmin(axis=1), ~inside, f"to hallway {layout.cell_of(int(door))}"

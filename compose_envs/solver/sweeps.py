"""Value iteration behind a front that moves outward from the endings.

A state's value depends mostly on states nearer the end, so it settles a few dozen sweeps after the front has passed
it. Each sweep covers only the states between the settled ones and the front, which also fit in the processor's cache.
"""

from typing import NamedTuple

import numpy as np

from compose_envs._jit import inline, jit
from compose_envs.mdp.table import CONTINUES, Outcomes, TabularMDP

_SETTLED = 2e-15  # a change by this share of a value is rounding
_PATIENCE = 400  # backups for each state, beyond which linear solves are the quicker way
_OUTCOMES_AT_ONCE = 100_000_000  # few enough for Ctrl-C


class _Rows(NamedTuple):
    """A table whose states are numbered by their place in the order of the sweeps.

    A row's value is its `reward`, plus the values at the places `to` times their discounted probabilities, `weight`.
    """

    n_actions: int
    indptr: np.ndarray
    reward: np.ndarray
    to: np.ndarray
    weight: np.ndarray
    can_end: np.ndarray  # for each place


@jit
def _fill(rows: _Rows, table: Outcomes, order: np.ndarray, places: np.ndarray, gamma: float) -> None:
    """An outcome that stays put is solved for at once, by scaling the rest of its row."""
    end = 0
    for row in range(len(rows.reward)):
        state, start, reward, staying = order[row // rows.n_actions], end, 0.0, 0.0
        source = state * rows.n_actions + row % rows.n_actions
        for entry in range(table.indptr[source], table.indptr[source + 1]):
            to, probability = table.next_state[entry], table.probability[entry]
            reward += probability * table.reward[entry]
            if table.ending[entry] != CONTINUES:
                rows.can_end[row // rows.n_actions] = True
            elif to == state:
                staying += gamma * probability
            else:
                rows.to[end], rows.weight[end] = places[to], gamma * probability
                end += 1
        for entry in range(start, end):
            rows.weight[entry] /= 1 - staying
        rows.reward[row] = reward / (1 - staying) if staying < 1 else -np.inf
        rows.indptr[row + 1] = end


@inline
def _backup(rows: _Rows, row: int, v: np.ndarray) -> float:
    value = rows.reward[np.uintp(row)]
    for entry in range(rows.indptr[np.uintp(row)], rows.indptr[np.uintp(row + 1)]):
        value += rows.weight[entry] * v[rows.to[entry]]
    return value


@inline
def _backup_at_the_front(rows: _Rows, row: int, v: np.ndarray) -> float:
    """Each outcome that has no value yet is taken to be worth as much as the row itself."""
    value, unknown = rows.reward[row], 0.0
    for entry in range(rows.indptr[row], rows.indptr[row + 1]):
        if np.isnan(v[rows.to[entry]]):
            unknown += rows.weight[entry]
        else:
            value += rows.weight[entry] * v[rows.to[entry]]
    return value / (1 - unknown) if unknown < 1 - 1e-12 else -np.inf


@inline
def _update(rows: _Rows, place: int, v: np.ndarray, tolerance: float) -> bool:
    """Return whether the value was settled already."""
    best, reward, is_guess = -np.inf, 0.0, False
    for row in range(place * rows.n_actions, (place + 1) * rows.n_actions):
        value = _backup(rows, row, v)
        if np.isnan(value):
            value, is_guess = _backup_at_the_front(rows, row, v), True
        reward = rows.reward[row] if value > best else reward
        best = max(best, value)
    before, v[place] = v[place], best
    return np.isfinite(best) and not is_guess and abs(best - before) <= tolerance * (abs(best) + abs(reward))


@inline
def _touches_front(rows: _Rows, place: int, v: np.ndarray) -> bool:
    for entry in range(rows.indptr[place * rows.n_actions], rows.indptr[(place + 1) * rows.n_actions]):
        if np.isfinite(v[rows.to[entry]]):
            return True
    return rows.can_end[place]


@jit
def _advance(rows: _Rows, v: np.ndarray, settled: int, front: int, backups: int) -> tuple[int, int, int]:
    """Sweep the places from `settled` to `front`, which moves by a layer each time, for about so many `backups`.

    Returns the new `settled` and `front`, and the backups that it took.
    """
    used, size = 0, len(v) - 1
    while settled < size and used < backups:
        front = min(front + 1, size)
        while front < size and _touches_front(rows, front, v):
            front += 1
        used += front - settled
        for place in range(settled, front):
            if _update(rows, place, v, _SETTLED) and place == settled:
                settled += 1
    return settled, front, used


@jit
def _all_settled(rows: _Rows, v: np.ndarray) -> bool:
    settled = True
    for place in range(len(v) - 1):
        settled &= _update(rows, place, v, 5 * _SETTLED)
    return settled


def settled_values(mdp: TabularMDP, order: np.ndarray, gamma: float) -> np.ndarray | None:
    """Return values that satisfy Bellman's equation but for rounding, or None if sweeps do not get there soon.

    `order` lists the states that have a finite value, nearest an ending first. The caller vouches that the equation
    has one solution.
    """
    size, outcomes = len(order), len(mdp.reward)
    places = np.full(mdp.n_states, size, np.uint32)  # the other states share the last place
    places[order] = np.arange(size)
    indptr, reward = np.zeros(size * mdp.n_actions + 1, np.uint32), np.empty(size * mdp.n_actions)
    rows = _Rows(mdp.n_actions, indptr, reward, np.empty(outcomes, np.uint32), np.empty(outcomes), np.zeros(size, bool))
    _fill(rows, mdp.outcomes, order, places, gamma)

    v = np.append(np.full(size, np.nan), -np.inf)
    at_once = max(_OUTCOMES_AT_ONCE * mdp.n_states // outcomes, 1)
    left, front = _PATIENCE * size, 0
    while left > 0:
        settled = 0
        while settled < size and left > 0:
            settled, front, used = _advance(rows, v, settled, front, min(at_once, left))
            left -= used
        if _all_settled(rows, v):  # a state can look settled, and then be moved by one further out
            return v[places]
        left -= size
    return None

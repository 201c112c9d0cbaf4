"""Value iteration behind a front that moves outward from the endings.

A state's value depends mostly on states nearer the end, so it settles a few dozen sweeps after the front has passed
it. Each sweep covers only the states between the settled ones and the front, which also fit in the processor's cache.

With heavy slip a value also depends on states further out, and settles slowly. Successive over-relaxation
makes up for that, by moving each value past its backup.
"""

import math
from typing import NamedTuple

import numpy as np

from compose_envs._jit import inline, jit
from compose_envs.mdp.table import CONTINUES, Outcomes, TabularMDP

_SETTLED = 2e-15  # a change by this share of a value is rounding
_PATIENCE = 400  # backups for each state, beyond those that are expected
_PATIENCE_WITHOUT_A_MAP = 20
_CAUTION = 1.3  # beyond the best relaxation, sweeps soon diverge
_FAR = 0.05  # the share of all places that a move spans, on average, in a table that is no map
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
    relaxation: float = 1.0  # how far a value moves, as a multiple of the way to its backup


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
    best, best_row, is_guess = -np.inf, place * rows.n_actions, False
    for row in range(place * rows.n_actions, (place + 1) * rows.n_actions):
        value = _backup(rows, row, v)
        if np.isnan(value):
            value, is_guess = _backup_at_the_front(rows, row, v), True
        best_row = row if value > best else best_row
        best = max(best, value)
    change = best - v[np.uintp(place)]
    v[np.uintp(place)] = best
    if is_guess or not np.isfinite(change):
        return False
    if abs(change) <= tolerance * (abs(best) + abs(rows.reward[np.uintp(best_row)])):
        return True
    v[np.uintp(place)] += (rows.relaxation - 1) * change
    return False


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
    indptr = np.zeros(size * mdp.n_actions + 1, np.uint32)
    reward = np.empty(size * mdp.n_actions)
    to, weight = np.empty(outcomes, np.uint32), np.empty(outcomes)
    rows = _Rows(mdp.n_actions, indptr, reward, to, weight, np.zeros(size, bool))
    _fill(rows, mdp.outcomes, order, places, gamma)

    v = _on_a_map(rows) if _is_a_map(rows) else _without_a_map(rows)
    return None if v is None else v[places]


def _on_a_map(rows: _Rows) -> np.ndarray | None:
    """Over-relaxation can diverge, so each attempt has less of it. The last has none, and cannot."""
    places = _some_places(rows)
    _write_drifts(rows, places, drifts := np.empty(len(places)))
    drift = float(np.median(drifts)) if len(places) else 1.0
    excess = 2 / (1 + min(_CAUTION * drift, 1.0)) - 1  # without the caution, that is the best on a chain
    attempts = [(excess, excess, _PATIENCE // 4), (0.7 * excess, excess, _PATIENCE)] if excess else []
    for tried, rate, margin in [*attempts, (0.0, 1 - drift**2, _PATIENCE)]:
        v = _swept(rows._replace(relaxation=1 + tried), _patience(len(rows.can_end), rate, margin))
        if v is not None:
            return v
    return None


def _without_a_map(rows: _Rows) -> np.ndarray | None:
    """A front suits a table with little chance. Sweeps over all places suit one whose episodes are short."""
    goes_on = rows.weight[: rows.indptr[-1]].sum() / len(rows.reward)
    if _sweeps_needed(goes_on) > _PATIENCE:
        return _swept(rows, _PATIENCE_WITHOUT_A_MAP)
    v = np.append(np.zeros(len(rows.can_end)), -np.inf)
    return v if any(_all_settled(rows, v) for _ in range(_PATIENCE)) else None


def _some_places(rows: _Rows) -> np.ndarray:
    size = len(rows.can_end)
    return np.arange(0, size, max(size // 1000, 1))


def _is_a_map(rows: _Rows) -> bool:
    """Tell whether moves lead to nearby places. Where they lead anywhere, iterative linear solves are quick."""
    places = _some_places(rows)
    firsts, ends = (rows.indptr[rows.n_actions * one] for one in (places, places + 1))
    moves = ends > firsts
    return not moves.any() or np.abs(rows.to[firsts[moves]] - places[moves]).mean() < _FAR * len(rows.can_end)


@jit
def _write_drifts(rows: _Rows, places: np.ndarray, drifts: np.ndarray) -> None:
    """Take the action that is likeliest to move inward. Without a discount, its drift is that chance less the other."""
    for k, place in enumerate(places):
        most_inward = -1.0
        for row in range(place * rows.n_actions, (place + 1) * rows.n_actions):
            inward = outward = 0.0
            for entry in range(rows.indptr[row], rows.indptr[row + 1]):
                if rows.to[entry] < place:
                    inward += rows.weight[entry]
                else:
                    outward += rows.weight[entry]
            if inward > most_inward:
                most_inward, drifts[k] = inward, math.sqrt(max(1 - 4 * inward * outward, 0.0))


def _sweeps_needed(rate: float) -> float:
    """Return how long an error takes to vanish, if each sweep leaves this share of it."""
    return math.log(_SETTLED) / min(math.log(max(rate, _SETTLED)), -_SETTLED)


def _patience(size: int, rate: float, margin: int) -> int:
    """Return the backups to allow each state, at that rate.

    It is 0 where linear solves would be quicker. On a map, their cost for each state grows with the side.
    """
    sweeps = _sweeps_needed(rate)
    is_worth_trying = 3 * sweeps < max(_PATIENCE, 10 * math.isqrt(size))
    return margin + round(5 * sweeps) if is_worth_trying else 0


def _swept(rows: _Rows, patience: int) -> np.ndarray | None:
    """Return the value at each place, unless that takes more than so many backups for each."""
    size = len(rows.can_end)
    v = np.append(np.full(size, np.nan), -np.inf)
    at_once = max(_OUTCOMES_AT_ONCE * size // len(rows.to), 1)
    left, front = patience * size, 0
    while left > 0:
        settled = 0
        while settled < size and left > 0:
            settled, front, used = _advance(rows, v, settled, front, min(at_once, left))
            left -= used
        if _all_settled(rows, v):  # a state can look settled, and then be moved by one further out
            return v
        left -= size
    return None

"""Backward induction under a time limit, on just those states whose values are changing.

With few steps left, a state that is far from anything special can only collect the usual reward. With many, a state
near the goal has settled. Between the two lies a band, which moves outward.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from compose_envs._jit import inline, jit
from compose_envs.mdp.table import CONTINUES, Outcomes, TabularMDP
from compose_envs.solver.backups import backup, beats, rows_in_order
from compose_envs.solver.evaluation import possible_moves

_SETTLED = 1e-15  # a change by this share of a value is rounding
_OUTCOMES_AT_ONCE = 50_000_000  # few enough for Ctrl-C
_MANY_STEPS, _MANY_OUTCOMES = 100, 10_000  # with fewer of either, finding the band takes longer than it saves


class _Layers(NamedTuple):
    """A table whose rows are in `order`: by the moves that it takes to reach an ending, or a reward that is unusual."""

    table: Outcomes
    order: np.ndarray
    fronts: np.ndarray  # for each number of moves, the places that are no further
    reach: np.ndarray  # for each number of places, how many places they or their successors take up
    usual_reward: float


def _layers(mdp: TabularMDP, steps: int) -> _Layers:
    size = mdp.n_states
    if steps < _MANY_STEPS or len(mdp.reward) < _MANY_OUTCOMES:
        return _Layers(mdp.outcomes, np.arange(size), np.array([size]), np.full(size + 1, size), 0.0)
    usual_reward = float(np.median(mdp.reward[:: max(len(mdp.reward) // 1000, 1)]))
    special = np.unique(mdp.sources[(mdp.ending != CONTINUES) | (mdp.reward != usual_reward)])
    moves = np.full(size, np.inf)
    if len(special):
        moves = csgraph.dijkstra(possible_moves(mdp).T, indices=special, unweighted=True, min_only=True)
    order = np.argsort(moves, kind="stable")
    table = rows_in_order(mdp, order)
    places = np.argsort(order).astype(np.int32)
    furthest = np.maximum.reduceat(places[table.next_state], table.indptr[: -1 : mdp.n_actions])
    reach = np.maximum.accumulate(np.append(0, np.maximum(furthest, np.arange(size)) + 1))
    fronts = np.bincount(moves[np.isfinite(moves)].astype(int), minlength=1).cumsum()
    return _Layers(table, order, fronts, reach, usual_reward)


@inline
def _best(table: Outcomes, place: int, v: np.ndarray, gamma: float) -> tuple[float, int]:
    """Return the best value, and the first action that no other beats."""
    best = chosen_value = -np.inf
    chosen = 0
    for action in range(table.n_actions):
        row = place * table.n_actions + action
        value = backup(table, row, v, gamma)
        if value > best:
            best = value
            if beats(table, row, value, chosen_value):
                chosen_value, chosen = value, action
    return best, chosen


@jit
def _induct(
    layers: _Layers, gamma: float, arrays: tuple, band: tuple[int, int, float], done: int, end: int
) -> tuple[tuple[int, int, float], int]:
    """Go on from `done` steps to `end`, or until all values have settled. Return the band, and the steps done by then.

    The band is its first place, its end, and the value of every state beyond it.
    """
    v, spare, actions, policy = arrays
    order, (first, front, far_value) = layers.order, band
    for step in range(done, end):
        behind, front = front, layers.fronts[min(step, len(layers.fronts) - 1)]
        for place in range(behind, layers.reach[front]):
            v[order[place]] = far_value
        for place in range(first, front):
            spare[place], actions[order[place]] = _best(layers.table, place, v, gamma)
        changed = front
        for place in range(front - 1, first - 1, -1):
            changed = place if abs(spare[place] - v[order[place]]) > _SETTLED * abs(spare[place]) else changed
            v[order[place]] = spare[place]
        far_value = layers.usual_reward + gamma * far_value
        if len(policy):
            row = policy[len(policy) - 1 - step]
            for state in range(len(actions)):
                row[state] = actions[state]
        if changed == len(v):
            return (front, front, far_value), step + 1
        first = min(first, changed)
        while first > 0 and layers.reach[first] > changed:
            first -= 1
        while first < changed and layers.reach[first + 1] <= changed:
            first += 1
    return (first, front, far_value), end


def values_within(mdp: TabularMDP, steps: int, gamma: float = 1.0, policy: np.ndarray | None = None) -> np.ndarray:
    """Return the optimal values with so many steps left, and fill in any `policy[time, state]` for those steps."""
    layers, size = _layers(mdp, steps), mdp.n_states
    policy = np.empty((0, size), np.int32) if policy is None else policy
    v, actions = np.zeros(size), np.zeros(size, policy.dtype)
    arrays = v, np.empty(size), actions, policy
    at_once = max(_OUTCOMES_AT_ONCE // len(mdp.reward), 1)
    band, done = (0, 0, 0.0), 0
    while done < steps and band[0] < size:
        band, done = _induct(layers, gamma, arrays, band, done, min(done + at_once, steps))
    v[layers.order[band[1] :]] = band[2]
    policy[: max(len(policy) - done, 0)] = actions
    return v

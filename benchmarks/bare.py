"""The peers in bare numba: Q-learning and value iteration, for one grid and nothing else."""

import numba
import numpy as np


@numba.njit
def numba_loop(next_state, start, goal, slip, limit, steps, rng):
    """ε-greedy, with ties to the first action, on a grid's moves at -1 a step."""
    q, state, age = np.zeros(next_state.shape), start, 0
    for _ in range(steps):
        action = 0
        if rng.random() < 0.1:
            action = int(rng.random() * q.shape[1])
        else:
            for other in range(1, q.shape[1]):
                if q[state, other] > q[state, action]:
                    action = other
        move = action
        u = rng.random() if slip > 0 else 1.0
        if u < slip:
            move = (action + 1 + int(3 * u / slip)) % 4
        after, age = next_state[state, move], age + 1
        best = q[after, 0]
        for other in range(1, q.shape[1]):
            best = max(best, q[after, other])
        q[state, action] += 0.1 * (-1.0 + (0.0 if after == goal else 0.99 * best) - q[state, action])
        state = after
        if after == goal or age == limit:
            state, age = start, 0
    return q


def outward_moves(side):
    """An open grid's four moves, with its cells numbered outward from the goal's corner, and their distances."""
    rows, columns = np.divmod(np.arange(side * side), side)
    order = np.argsort(rows + columns, kind="stable")
    steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    moves = [np.clip(rows + down, 0, side - 1) * side + np.clip(columns + right, 0, side - 1) for down, right in steps]
    return np.argsort(order)[np.column_stack(moves)[order]].astype(np.uint32), (rows + columns)[order]


@numba.njit
def numba_sweeps(moves, distances, slip):
    """In place, at -1 a step, from a first guess that allows for the slip, until no value changes by 1e-9."""
    aim = 1 - 4 * slip / 3
    v, change = -distances / aim, np.inf
    while change > 1e-9:
        change = 0.0
        for state in range(1, len(v)):
            up, right, down, left = v[moves[state, 0]], v[moves[state, 1]], v[moves[state, 2]], v[moves[state, 3]]
            value = -1 + slip / 3 * (up + right + down + left) + aim * max(up, right, down, left)
            change = max(change, abs(value - v[state]))
            v[state] = value
    return v

"""The solver's compiled parts: Bellman backups, and a shortest-path policy to start from."""

import heapq

import numpy as np

from compose_envs._jit import inline, jit, jit_allocating
from compose_envs.mdp.table import CONTINUES, ROUNDING, Outcomes, TabularMDP, freeze

REST = -1  # in a policy: stay for ever among states that pay nothing
DOOMED = -2  # in a policy: no choice is sure to end the episode, or to come to rest


@inline
def backup(table: Outcomes, row: int, v: np.ndarray, gamma: float) -> float:
    total = 0.0
    for entry in range(np.uintp(table.indptr[np.uintp(row)]), np.uintp(table.indptr[np.uintp(row + 1)])):
        future = gamma * v[np.uintp(table.next_state[entry])] if table.ending[entry] == CONTINUES else 0.0
        total += table.probability[entry] * (table.reward[entry] + future)
    return total


@jit
def fill_q(table: Outcomes, v: np.ndarray, gamma: float, q: np.ndarray) -> None:
    for state in range(len(v)):
        for action in range(table.n_actions):
            q[state, action] = backup(table, state * table.n_actions + action, v, gamma)


@inline
def beats(table: Outcomes, row: int, value: float, other: float) -> bool:
    """Tell whether a row's `value` is above `other` by more than rounding. Its reward counts, as the two may cancel."""
    return value > other + ROUNDING * (abs(value) + abs(table.reward[table.indptr[row]]))


@jit
def mark_best(table: Outcomes, q: np.ndarray, is_best: np.ndarray) -> None:
    """Mark the actions that no other beats."""
    for state in range(len(q)):
        top = 0
        for action in range(table.n_actions):
            top = action if q[state, action] > q[state, top] else top
        for action in range(table.n_actions):
            is_best[state, action] = not beats(table, state * table.n_actions + top, q[state, top], q[state, action])


def entries_of(mdp: TabularMDP, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pointers of a table of just these rows, and where its outcomes are in this one."""
    sizes = mdp.indptr[rows + 1] - mdp.indptr[rows]
    indptr = np.zeros(len(rows) + 1, np.int64)
    sizes.cumsum(out=indptr[1:])
    return indptr, (mdp.indptr[rows] - indptr[:-1]).repeat(sizes) + np.arange(indptr[-1])


def rows_in_order(mdp: TabularMDP, order: np.ndarray) -> Outcomes:
    """Return the rows of the states in `order`, so that a sweep reads its memory from one end to the other."""
    rows = (order[:, None] * mdp.n_actions + np.arange(mdp.n_actions)).ravel()
    indptr, entries = entries_of(mdp, rows)
    columns = mdp.probability, mdp.next_state, mdp.reward, mdp.ending
    return Outcomes(mdp.n_actions, freeze(indptr), *(freeze(column[entries]) for column in columns))


@jit
def improve(table: Outcomes, order: np.ndarray, v: np.ndarray, gamma: float, policy: np.ndarray) -> bool:
    """Make one Gauss-Seidel sweep over `rows_in_order`, and say whether an action has changed.

    Only a strict gain changes one, so ties keep leading to termination.
    """
    changed = False
    for place, state in enumerate(order):
        for action in range(table.n_actions):
            value = backup(table, place * table.n_actions + action, v, gamma)
            if value > v[state] + 1e-11 * abs(v[state]) + 1e-13:
                changed |= policy[state] != action
                v[state], policy[state] = value, action
    return changed


@jit_allocating
def _arrivals(table: Outcomes, usable: np.ndarray, n_states: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for each state, the usable rows that can lead to it and their outcomes, in CSR form."""
    indptr = np.zeros(n_states + 2, np.int64)
    for entry in range(len(table.next_state)):
        indptr[table.next_state[entry] + 2] += 1
    indptr = np.cumsum(indptr)
    rows, entries = np.empty(len(table.next_state), np.int32), np.empty(len(table.next_state), np.int32)
    for row in range(len(usable)):
        for entry in range(table.indptr[row], table.indptr[row + 1]):
            slot = indptr[table.next_state[entry] + 1]
            indptr[table.next_state[entry] + 1] += 1
            rows[slot] = row if usable[row] and table.ending[entry] == CONTINUES else -1
            entries[slot] = entry
    return indptr, rows, entries


@jit_allocating
def shortest_paths(
    table: Outcomes, usable: np.ndarray, can_rest: np.ndarray, top: float
) -> tuple[np.ndarray, np.ndarray]:
    """Run Dijkstra backwards from the endings, over usable rows. Return a policy, and the states nearest first.

    An edge costs its penalty over its probability, so the policy is optimal in a deterministic table with step costs.
    It is written out because scipy's graphs have no parallel edges, and here the edge is the answer.
    """
    n_states = len(can_rest)
    distance, policy = np.full(n_states, np.inf), np.full(n_states, DOOMED, np.int64)
    for state in np.flatnonzero(can_rest):
        distance[state], policy[state] = 1e200, REST
    for row in np.flatnonzero(usable):
        state = row // table.n_actions
        for entry in range(table.indptr[row], table.indptr[row + 1]):
            cost = (top - table.reward[entry] + 1e-9) / table.probability[entry]
            if table.ending[entry] != CONTINUES and cost < distance[state]:
                distance[state], policy[state] = cost, row % table.n_actions
    indptr, rows, entries = _arrivals(table, usable, n_states)
    queue = [(distance[state], state) for state in np.flatnonzero(policy != DOOMED)]
    heapq.heapify(queue)
    order, found = np.empty(n_states, np.int64), 0
    while queue:
        here, state = heapq.heappop(queue)
        if here > distance[state]:
            continue
        order[found] = state
        found += 1
        for slot in range(indptr[state], indptr[state + 1]):
            source, entry = rows[slot] // table.n_actions, entries[slot]
            cost = here + max(-table.reward[entry], 1e-9) / table.probability[entry]
            if rows[slot] >= 0 and cost < distance[source]:
                distance[source], policy[source] = cost, rows[slot] % table.n_actions
                heapq.heappush(queue, (cost, source))
    return policy, order[:found]


@jit_allocating
def follow_paths(table: Outcomes, policy: np.ndarray, order: np.ndarray, v: np.ndarray) -> int:
    """Fill `v` with the returns of `shortest_paths`, in a table without chance. Returns the most steps of any path."""
    steps = np.zeros(len(v), np.int64)
    for state in order:
        row = state * table.n_actions + policy[state]
        v[state] = backup(table, row, v, 1.0)
        steps[state] = 1 + (steps[table.next_state[row]] if table.ending[row] == CONTINUES else 0)
    return steps.max()

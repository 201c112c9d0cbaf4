"""Reading an MDP from pymdptoolbox's arrays."""

from typing import Any

import numpy as np
from scipy import sparse

from compose_envs import _checks


def read_outcomes(moves: Any, rewards: Any, most_outcomes: int) -> tuple[np.ndarray, ...]:
    """Return a table's `indptr`, `probability`, `next_state` and `reward`, and which outcomes end the episode."""
    matrix = _stacked("P", moves, most_outcomes)
    n_states, n_actions = matrix.shape[1], len(moves)
    rows = np.repeat(np.arange(n_states * n_actions), np.diff(matrix.indptr))
    for row in np.flatnonzero(np.diff(matrix.indptr) == 0)[:1]:
        raise ValueError(f"The probabilities of state {row // n_actions}, action {row % n_actions} do not add up to 1.")
    sources, next_state = rows // n_actions, matrix.indices
    by_next_state = _has_matrices(rewards)
    if by_next_state:
        given = _stacked("R", rewards, most_outcomes)
    else:
        given = np.asarray(rewards.toarray() if sparse.issparse(rewards) else rewards, float)
    if by_next_state and given.shape == matrix.shape:
        reward = given[rows, next_state]
    elif not by_next_state and given.shape in [(n_states, n_actions), (n_states,)]:
        reward = given.ravel()[rows if given.ndim == 2 else sources]
    else:
        raise ValueError(
            f"With {n_states} states and {n_actions} actions, R must have the shape ({n_states}, {n_actions}), "
            f"({n_states},) or ({n_actions}, {n_states}, {n_states})."
        )
    stays_unpaid = (next_state == sources) & (reward == 0)
    is_terminal = np.logical_and.reduceat(stays_unpaid, matrix.indptr[:-1:n_actions])
    return matrix.indptr, matrix.data, next_state, reward, is_terminal[next_state]


def _has_matrices(array: Any) -> bool:
    if sparse.issparse(array) or not np.iterable(array):
        return False
    return np.ndim(next(iter(array), 0)) == 2


def _stacked(name: str, matrices: Any, most_outcomes: int) -> sparse.csr_array:
    """Return one square matrix for each action, as one matrix whose row is `state * n_actions + action`."""
    shapes = {np.shape(matrix) for matrix in matrices} if _has_matrices(matrices) else set()
    if len(shapes) != 1 or len(set(*shapes)) != 1:
        raise ValueError(
            f"{name} must have the shape (actions, states, states): one square matrix for each action. If yours is "
            f"(states, actions, states), pass {name}.transpose(1, 0, 2)."
        )
    size = sum(matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix) for matrix in matrices)
    _checks.within_limit("outcomes in the table", int(size), most_outcomes)
    by_action = sparse.vstack([sparse.csr_array(matrix, dtype=float) for matrix in matrices], "csr")
    by_state = by_action[np.arange(by_action.shape[0]).reshape(len(matrices), -1).T.ravel()]
    by_state.eliminate_zeros()
    return by_state

"""The graph in which options are discovered: from an env's table, or from sampled transitions."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs import _checks
from compose_envs.grid.hallways import MAX_ENTRIES
from compose_envs.mdp import walks
from compose_envs.options.task_free import ObservedStates, primitive_env, task_free_table
from compose_envs.solver.evaluation import possible_moves
from compose_envs.wrappers import Option

MAX_TRANSITIONS = 50_000_000

Transitions = np.ndarray | Iterable[Sequence[int]]


def sample_transitions(env: gym.Env, steps: int, seed: int | None = None) -> np.ndarray:
    """Return a random walk, as rows of (observation, action, next observation, whether the episode terminated).

    On our grids, no goal and no time limit interrupts it. An env without a table is stepped.
    """
    env = primitive_env(env)
    walks.discrete_sizes(env)
    steps = _checks.count("steps", steps, 1, MAX_TRANSITIONS)
    return np.concatenate(list(walks.random_walk(env, steps, seed)))


def _checked_transitions(transitions: Transitions, n_states: int, n_actions: int) -> np.ndarray:
    form = "rows of (observation, action, next observation), with or without a fourth entry for a termination"
    try:
        rows = np.array(transitions if isinstance(transitions, np.ndarray) else list(transitions), float)
    except (TypeError, ValueError):
        raise ValueError(f"transitions must be {form}.") from None
    if rows.ndim != 2 or rows.shape[1] not in (3, 4) or not len(rows):
        raise ValueError(f"transitions must be {form}. These have the shape {rows.shape}.")
    rows = np.pad(rows, [(0, 0), (0, 4 - rows.shape[1])])
    is_valid = ((rows >= 0) & (rows < [n_states, n_actions, n_states, 2]) & (rows == rows.round())).all(axis=1)
    for number in np.flatnonzero(~is_valid)[:1]:
        raise ValueError(
            f"Transition {number}, {rows[number].tolist()}, does not fit {n_states} observations and {n_actions} "
            f"actions. transitions must be {form}."
        )
    return rows.astype(np.int64)


class StateGraph:
    """Two states are joined if a step that does not end the episode can lead from one to the other.

    A *part* is a largest set of at least two states that can all reach each other. Every option stays in one.
    """

    def __init__(self, env: gym.Env, transitions: Transitions | None = None) -> None:
        self._as_part: Callable[[np.ndarray], Any] = np.asarray
        env = primitive_env(env)
        if transitions is None:
            self.table = task_free_table(env)
            self._as_part = ObservedStates(env, self.table.n_states).part
        else:
            sizes = walks.discrete_sizes(env)
            self.table = walks.estimate_table([_checked_transitions(transitions, *sizes)], *sizes)
        self._layout = getattr(env.unwrapped, "layout", None)

        moves = possible_moves(self.table)
        self.edges = sparse.csr_matrix(moves - sparse.diags(moves.diagonal()) > 0)
        _, labels = csgraph.connected_components(self.edges, connection="strong")
        groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        self.parts = sorted((group for group in groups if len(group) > 1), key=lambda part: (-len(part), part[0]))
        if not self.parts:
            raise ValueError("No two states can reach each other, so there are no options to discover.")

    def adjacency(self, part: np.ndarray) -> sparse.csr_matrix:
        """Return the adjacency of one part, without directions or weights."""
        edges = self.edges[part][:, part]
        return (edges + edges.T).astype(float)

    def checked_count(self, n: int) -> int:
        n = _checks.count("n", n, 0)
        _checks.within_limit("option entries (options × states)", n * self.table.n_states, MAX_ENTRIES)
        return n

    def describe(self, state: int) -> str:
        is_cell = self._layout is not None and len(self._layout.cells) == self.table.n_states
        return str(self._layout.cell_of(state)) if is_cell else f"state {state}"  # type: ignore[union-attr]

    def option(self, initiation: np.ndarray, policy: np.ndarray, ends: np.ndarray, name: str) -> Option:
        """Make an option from arrays over the graph's states."""
        return Option(self._as_part(initiation), self._as_part(policy), self._as_part(ends.astype(float)), name)


def warn_if_fewer(options: list[Option], n: int, kind: str) -> list[Option]:
    if len(options) < n:
        warnings.warn(f"This graph has only {len(options)} {kind}, not {n}.", stacklevel=3)
    return options

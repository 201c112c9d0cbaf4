"""The exact value of a given policy."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs.mdp.table import CONTINUES, ROUNDING, TabularMDP, mask_of
from compose_envs.solver.absorbing import MOST_STEPS, Chain, totals


def evaluate(mdp: TabularMDP, policy: np.ndarray, gamma: float = 1.0, horizon: int | None = None) -> np.ndarray:
    """Return what `compose_envs.evaluate` gives for a table of primitive actions."""
    shape = mdp.n_states, mdp.n_actions
    if horizon is None:
        return chain_values(*markov_chain(mdp, action_weights(policy, shape)), gamma)
    timed = policy.shape == (horizon, mdp.n_states) and policy.dtype.kind in "iu"
    v = np.zeros(mdp.n_states)
    for time in reversed(range(horizon)):
        if time == horizon - 1 or (timed and not np.array_equal(policy[time], policy[time + 1])):
            moves, reward, _ = markov_chain(mdp, action_weights(policy[time] if timed else policy, shape))
        v = reward + gamma * (moves @ v)
    return v


def action_weights(policy: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the probability of each action in each state."""
    if policy.shape == shape[:1] and policy.dtype.kind in "iu" and policy.min() >= 0 and policy.max() < shape[1]:
        return policy[:, None] == np.arange(shape[1])
    if policy.shape == shape and policy.min() >= 0 and np.allclose(policy.sum(axis=1), 1):
        return policy / policy.sum(axis=1, keepdims=True, dtype=float)  # over many steps, float32's rounding adds up
    raise ValueError(
        f"A policy is {shape[0]} integer actions from 0 to {shape[1] - 1}, or probabilities of shape {shape}."
    )


def _cancelled(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Rewards that cancel but for rounding give exactly 0, or an endless loop would multiply the error."""
    return np.where(np.abs(sums) <= ROUNDING * sizes, 0.0, sums)


def mean_rewards(mdp: TabularMDP) -> np.ndarray:
    """Return the expected reward of each row."""
    weighted = mdp.probability * mdp.reward
    means = np.add.reduceat(weighted, mdp.indptr[:-1])
    return _cancelled(means, np.add.reduceat(np.abs(weighted, out=weighted), mdp.indptr[:-1]))


def markov_chain(mdp: TabularMDP, weights: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """Return the moves that go on, the mean rewards and the chances of ending, under action probabilities `weights`."""
    sizes = np.diff(mdp.indptr)
    taken = np.flatnonzero(np.repeat(weights.ravel() > 0, sizes))
    rows = np.flatnonzero(weights)
    rows = np.repeat(rows, sizes[rows])
    source, probability = rows // mdp.n_actions, mdp.probability[taken] * weights.ravel()[rows]
    on, n = mdp.ending[taken] == CONTINUES, mdp.n_states
    moves = sparse.csr_matrix((probability[on], (source[on], mdp.next_state[taken][on])), shape=(n, n))
    weighted = probability * mdp.reward[taken]
    reward = _cancelled(np.bincount(source, weighted, n), np.bincount(source, np.abs(weighted), n))
    return moves, reward, np.bincount(source[~on], probability[~on], n).astype(float)


def possible_moves(mdp: TabularMDP) -> sparse.csr_matrix:
    """Return the moves of any action that do not end the episode."""
    return markov_chain(mdp, np.ones((mdp.n_states, mdp.n_actions)))[0]


def can_reach(moves: sparse.csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Return which states have a path to one of `targets` (a mask)."""
    if not targets.any():
        return targets
    return np.isfinite(csgraph.dijkstra(moves.T, indices=np.flatnonzero(targets), unweighted=True, min_only=True))


def policy_values(mdp: TabularMDP, actions: np.ndarray, gamma: float, most_steps: float = MOST_STEPS) -> np.ndarray:
    """Return the values of one action for each state. A negative action stays out of the table, and earns nothing."""
    return chain_values(*markov_chain(mdp, actions[:, None] == np.arange(mdp.n_actions)), gamma, most_steps)


def chain_values(
    moves: sparse.csr_matrix, reward: np.ndarray, ending: np.ndarray, gamma: float, most_steps: float = MOST_STEPS
) -> np.ndarray:
    v, unknown = np.zeros(len(reward)), np.ones(len(reward), bool)
    if gamma == 1:
        n_classes, classes = csgraph.connected_components(moves, connection="strong")
        source, target = moves.nonzero()
        leaks = mask_of(n_classes, classes[source[classes[source] != classes[target]]])
        leaks[classes[ending > 0]] = True
        trapped = ~leaks[classes]
        gains, loses = can_reach(moves, trapped & (reward > 0)), can_reach(moves, trapped & (reward < 0))
        v[gains], v[loses], v[gains & loses] = np.inf, -np.inf, np.nan
        unknown = ~(trapped | gains | loses)
    if unknown.any():
        v[unknown] = totals(Chain(moves, ending).discounted(gamma).within(unknown), reward[unknown], most_steps)
    return v

"""Exact optimal values and policies."""

import dataclasses
from collections.abc import Callable, Iterator

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.mdp import backups
from compose_envs.mdp.backups import DOOMED, REST
from compose_envs.mdp.evaluation import can_reach, chain_values, markov_chain
from compose_envs.mdp.table import CONTINUES, SUCCESS, TabularMDP, as_table, mask_of

MAX_TIMED_POLICY = 500_000_000
_SWEEPS = 200  # between exact evaluations, which cost far more


@dataclasses.dataclass(frozen=True)
class Solution:
    """`q[state, action]`, `v[state]` and `policy[state]`. With a horizon: values at time 0, `policy[time, state]`."""

    q: np.ndarray
    v: np.ndarray
    policy: np.ndarray
    start_value: float


def solve(env_or_mdp: gym.Env | TabularMDP, gamma: float = 1.0, horizon: int | None = None) -> Solution:
    """Solve a finite env exactly, in primitive steps. Its time limit counts only if passed as `horizon`.

    Undiscounted and without a horizon, ties go toward termination, a state that is not sure to end is worth -inf, and
    a start in such a state, or an unbounded return, is a `ValueError`.
    """
    mdp, gamma = as_table(env_or_mdp), _checks.number("gamma", gamma, 0, 1)
    if horizon is None:
        v, policy = optimal(mdp, gamma)
        q = action_values(mdp, v, gamma)
    else:
        horizon = _checks.count("horizon", horizon)
        _checks.within_limit("entries in the policy (horizon × states)", horizon * mdp.n_states, MAX_TIMED_POLICY)
        v = np.zeros(mdp.n_states)
        late = list(_induction(mdp, v, gamma, horizon - 1))
        q = action_values(mdp, v, gamma)
        v, policy = q.max(axis=1), np.empty((horizon, mdp.n_states), np.min_scalar_type(-mdp.n_actions))
        policy[:] = q.argmax(axis=1)
        if late:
            policy[::-1][: sum(map(len, late))] = np.concatenate(late)
    starts = mdp._starts.states
    if np.isinf(v[starts]).any():
        raise ValueError(
            f"The goal is unreachable: from start state {starts[v[starts].argmin()]}, no policy is sure to end the "
            "episode. Pass a horizon, or a gamma below 1."
        )
    return Solution(q, v, policy, float(mdp.start[starts] @ v[starts]))


def action_values(mdp: TabularMDP, v: np.ndarray, gamma: float) -> np.ndarray:
    q = np.empty((mdp.n_states, mdp.n_actions))
    backups.fill_q(mdp._outcomes, v, gamma, q)
    return q


def _induction(mdp: TabularMDP, v: np.ndarray, gamma: float, steps: int) -> Iterator[np.ndarray]:
    """Advance `v` by `steps`, or until it settles, and yield the policies, last time step first."""
    spare, chunk = np.empty_like(v), min(max(20_000_000 // len(mdp.reward), 1), 256)  # short enough for Ctrl-C
    for done in range(0, steps, chunk):
        policy = np.zeros((min(chunk, steps - done), mdp.n_states), np.int32)
        used = backups.induct(mdp._outcomes, v, spare, gamma, policy)
        yield policy[:used].astype(np.min_scalar_type(-mdp.n_actions))
        if used <= len(policy):
            return


def values_under_limit(mdp: TabularMDP, horizon: int | None) -> np.ndarray:
    """The best undiscounted return from each state, which regret is measured against."""
    if horizon is None:
        return solve(mdp).v
    v = np.zeros(mdp.n_states)
    for _ in _induction(mdp, v, 1.0, horizon):
        pass
    return v


def _rows_within(mdp: TabularMDP, states: np.ndarray) -> np.ndarray:
    """Which rows belong to `states`, and either stay among them or end the episode."""
    stays = states[mdp.next_state] | (mdp.ending != CONTINUES)
    return np.logical_and.reduceat(stays, mdp.indptr[:-1]) & np.repeat(states, mdp.n_actions)


def _resting_rows(mdp: TabularMDP) -> np.ndarray:
    """The actions with which an agent can go on for ever without any reward, as (states, actions)."""
    rows = np.logical_and.reduceat((mdp.reward == 0) & (mdp.ending == CONTINUES), mdp.indptr[:-1])
    while rows.any():
        kept = rows & _rows_within(mdp, mask_of(mdp.n_states, np.flatnonzero(rows) // mdp.n_actions))
        if np.array_equal(kept, rows):
            break
        rows = kept
    return rows.reshape(-1, mdp.n_actions)


def _first_policy(mdp: TabularMDP, can_rest: np.ndarray, sure: bool) -> tuple[np.ndarray, np.ndarray]:
    """Head for the nearest ending. If `sure`, use no action that risks a state without one."""
    top = float(mdp.reward[mdp.ending != CONTINUES].max(initial=0.0))
    alive = np.ones(mdp.n_states, bool)
    while True:
        policy, order = backups.shortest_paths(mdp._outcomes, _rows_within(mdp, alive), can_rest, top)
        if not sure or len(order) == alive.sum():
            return policy, order
        alive = policy != DOOMED


def _iterate(mdp: TabularMDP, gamma: float, policy: np.ndarray, order: np.ndarray, can_rest: np.ndarray) -> np.ndarray:
    """Policy iteration, in place. Returns the values."""
    seen = set()
    while True:
        v = chain_values(*markov_chain(mdp, policy[:, None] == np.arange(mdp.n_actions)), gamma)
        if not np.isfinite(v).all():  # a strict gain can only close a loop that pays
            raise ValueError("The return is unbounded: a loop pays for ever. Pass a horizon, or a gamma below 1.")
        v[policy == DOOMED] = -np.inf
        if (key := hash(policy.tobytes())) in seen:  # rounding can make equal policies take turns
            return v
        seen.add(key)
        rests = can_rest & (v < -1e-12)
        policy[rests], better = REST, np.where(rests, 0.0, v)
        if not (backups.improve(mdp._outcomes, order, better, gamma, policy) or rests.any()):
            return v
        for _ in range(_SWEEPS):
            if not backups.improve(mdp._outcomes, order, better, gamma, policy):
                break


def optimal(mdp: TabularMDP, gamma: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Optimal values and a stationary policy, by policy iteration from shortest paths."""
    nowhere = np.zeros(mdp.n_states, bool)
    if gamma < 1:
        policy, order = _first_policy(mdp, nowhere, sure=False)
        order = np.concatenate([order, np.flatnonzero(policy == DOOMED)])
        policy = np.maximum(policy, 0)
        return _iterate(mdp, gamma, policy, order, nowhere), policy
    if (mdp.reward[mdp.ending == CONTINUES] > 0).any():
        # An agent that may stop anywhere finds every paying loop, also those from which no ending can be reached.
        _iterate(mdp, gamma, np.full(mdp.n_states, REST), np.arange(mdp.n_states), ~nowhere)
    resting = _resting_rows(mdp)
    can_rest = np.asarray(resting.any(axis=1))
    policy, order = _first_policy(mdp, can_rest, sure=True)
    v = _iterate(mdp, gamma, policy, order, can_rest)
    return v, np.where(policy < 0, resting.argmax(axis=1), policy)


def deterrent(build: Callable[[float], TabularMDP], penalty: float) -> float:
    """Grow a failure's `penalty` until, wherever success is possible, playing on beats failing at once."""
    for _ in range(12):
        mdp = build(penalty)
        if mdp.deterministic:
            break
        moves, _, _ = markov_chain(mdp, np.ones((mdp.n_states, mdp.n_actions)))
        hopeful = can_reach(moves, mask_of(mdp.n_states, mdp._source[mdp.ending == SUCCESS]))
        if (optimal(mdp)[0][hopeful] > penalty).all():
            break
        penalty *= 4
    return penalty

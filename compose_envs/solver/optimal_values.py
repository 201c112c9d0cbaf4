"""Exact optimal values and policies."""

import dataclasses
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, FAILURE, SUCCESS, TabularMDP, as_table, mask_of
from compose_envs.solver import backups, endless_episodes, long_horizons, sweeps
from compose_envs.solver.absorbing import TooLongError
from compose_envs.solver.backups import DOOMED, REST
from compose_envs.solver.evaluation import can_reach, markov_chain, policy_values
from compose_envs.solver.induction import values_within
from compose_envs.solver.long_calls import interruptibly

MAX_TIMED_POLICY = 500_000_000
_SWEEPS = 200  # between exact evaluations, which cost far more
_MANY_STATES = 2_000  # from here on, sweeps are tried before linear solves
_NEGLIGIBLE = 40  # exp(-40) is below rounding


@dataclasses.dataclass(frozen=True)
class Solution:
    """`q[state, action]`, `v[state]` and `policy[state]`. With a horizon: values at time 0, `policy[time, state]`."""

    q: np.ndarray
    v: np.ndarray
    policy: np.ndarray
    start_value: float


def solve(env_or_mdp: gym.Env | TabularMDP, gamma: float = 1.0, horizon: int | None = None) -> Solution:
    """Return what `compose_envs.solve` gives over primitive actions."""
    mdp, gamma = as_table(env_or_mdp), _checks.number("gamma", gamma, 0, 1)
    if horizon is None:
        q, v, policy = _stationary_solution(mdp, _usual_values(mdp, gamma), gamma)
    else:
        horizon = _checks.count("horizon", horizon)
        policy = empty_timed_policy(horizon, mdp.n_states, mdp.n_actions)
        q = action_values(mdp, values_within(mdp, horizon - 1, gamma, policy[1:]), gamma)
        v = q.max(axis=1)
        policy[0] = best_actions(mdp, q).argmax(axis=1)
    return checked_solution(mdp, q, v, policy)


def empty_timed_policy(horizon: int, n_states: int, n_actions: int) -> np.ndarray:
    _checks.within_limit("entries in the policy (horizon × states)", horizon * n_states, MAX_TIMED_POLICY)
    return np.empty((horizon, n_states), np.min_scalar_type(-n_actions))


def _stationary_solution(mdp: TabularMDP, v: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the optimal `q`, `v` and policy, from the usual values."""
    q = action_values(mdp, v, gamma)
    policy = _stationary_policy(mdp, q, v, gamma)
    if long_horizons.may_be_long(mdp, v, gamma):
        try:
            v, policy = long_horizons.improved(mdp, v, policy, gamma)
        except TooLongError:  # where steps are free, the first of the best actions may be a very slow way
            v, policy = long_horizons.improved(mdp, v, _quickest_best(mdp, best_actions(mdp, q), v), gamma)
        q = action_values(mdp, v, gamma)
    return q, v, policy


def checked_solution(mdp: TabularMDP, q: np.ndarray, v: np.ndarray, policy: np.ndarray) -> Solution:
    starts = mdp.starts.states
    for start in starts[~np.isfinite(v[starts])][:1]:
        raise ValueError(f"{_why_no_value(start, v[start])} Pass a horizon, or a gamma below 1.")
    return Solution(q, v, policy, float(mdp.start[starts] @ v[starts]))


def _why_no_value(start: int, value: float) -> str:
    if value < 0:
        return f"The goal is unreachable: from start state {start}, no policy is sure to end the episode."
    if value > 0:
        return f"The return is unbounded: start state {start} can reach a loop that pays for ever."
    return f"The return has no limit: start state {start} can reach a loop whose rewards average zero, and stay there."


def best_actions(mdp: TabularMDP, q: np.ndarray) -> np.ndarray:
    is_best = np.empty(q.shape, bool)
    backups.mark_best(mdp.outcomes, q, is_best)
    return is_best


def _stationary_policy(mdp: TabularMDP, q: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    is_best = best_actions(mdp, q)
    policy = is_best.argmax(axis=1)
    largest = np.abs(v).max(where=np.isfinite(v), initial=0)
    circling_costs = gamma == 1 and endless_episodes.least_cost(mdp) > 1e-6 * largest
    if gamma == 0 or circling_costs:
        return policy
    moves, _, ending = markov_chain(mdp, policy[:, None] == np.arange(mdp.n_actions))
    circles = can_reach(moves, ~can_reach(moves, ending > 0)) & np.isfinite(v)
    if gamma < 1:  # far from a goal, the discount rounds away the difference between walking there and circling
        circles &= v < 0
    if circles.any():
        policy[circles] = _quickest_best(mdp, is_best, v)[circles]
    return policy


def _quickest_best(mdp: TabularMDP, is_best: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return the best actions that head for an ending or for a place to rest."""
    resting = endless_episodes.resting_rows(mdp) & is_best & (np.abs(v) < 1e-12)[:, None]
    onward, _ = _shortest_paths(mdp, is_best.ravel(), resting.any(axis=1))
    return np.select([onward == REST, onward == DOOMED], [resting.argmax(axis=1), is_best.argmax(axis=1)], onward)


def action_values(mdp: TabularMDP, v: np.ndarray, gamma: float) -> np.ndarray:
    q = np.empty((mdp.n_states, mdp.n_actions))
    backups.fill_q(mdp.outcomes, v, gamma, q)
    return q


def values_under_limit(mdp: TabularMDP, horizon: int | None) -> np.ndarray:
    """Return the best undiscounted return from each state, which regret is measured against."""
    if horizon is None:
        return solve(mdp).v
    least_cost = endless_episodes.least_cost(mdp)
    unlimited = None
    if 1e-6 < least_cost < np.inf:  # where every step costs, a long limit plays no part, and there are quicker ways
        if mdp.deterministic:
            unlimited = _shortest_path_values(mdp, horizon, least_cost)
        elif mdp.n_states >= _MANY_STATES and horizon > _SWEEPS:
            unlimited = _values_out_of_the_limits_reach(mdp, horizon, least_cost)
    return values_within(mdp, horizon) if unlimited is None else unlimited


def _shortest_path_values(mdp: TabularMDP, horizon: int, least_cost: float) -> np.ndarray | None:
    """Return the values of a table without chance, if the time limit plays no part. Otherwise None."""
    policy, order = _shortest_paths(mdp)
    v = np.full(mdp.n_states, -np.inf)
    longest_path = backups.follow_paths(mdp.outcomes, policy, order, v)
    waiting_for_the_limit = -least_cost * horizon
    return v if longest_path <= horizon and v.min() >= waiting_for_the_limit else None


def _values_out_of_the_limits_reach(mdp: TabularMDP, horizon: int, least_cost: float) -> np.ndarray | None:
    """Return the values without a time limit, if the chance that it matters is below rounding. Otherwise None.

    Under any policy, the reward so far plus the value of the state is a supermartingale, whose steps lie within
    `spread`. An episode that lasts to the limit has lost `slack` more than any state's value can account for. By
    Azuma's inequality, the chance of that, and what a policy gains from it, fall as exp(-2 slack² / (horizon spread²)).
    """
    v = _usual_values(mdp)
    slack = least_cost * horizon - (max(v.max(), 0) - v.min())
    if not slack > 0:
        return None
    worth = mdp.reward + np.where(mdp.ending == CONTINUES, v[mdp.next_state], 0)
    spread = (np.maximum.reduceat(worth, mdp.indptr[:-1]) - np.minimum.reduceat(worth, mdp.indptr[:-1])).max()
    return v if 2 * slack**2 > _NEGLIGIBLE * horizon * spread**2 else None


def _shortest_paths(
    mdp: TabularMDP, usable: np.ndarray | bool = True, can_rest: np.ndarray | bool = False
) -> tuple[np.ndarray, np.ndarray]:
    rows = np.full(mdp.n_states * mdp.n_actions, usable)
    places = np.full(mdp.n_states, can_rest)
    top = float(mdp.reward[mdp.ending != CONTINUES].max(initial=0.0))
    return interruptibly(lambda: backups.shortest_paths(mdp.outcomes, rows, places, top), mdp.n_states)


def _iterate(mdp: TabularMDP, gamma: float, policy: np.ndarray, order: np.ndarray, can_rest: np.ndarray) -> np.ndarray:
    """Run policy iteration in place. Return the values, which are not finite once it has found a loop that pays."""
    seen = set()
    table = backups.rows_in_order(mdp, order)
    while True:
        v = policy_values(mdp, policy, gamma, most_steps=np.inf)  # a poor first policy may almost never end
        if not np.isfinite(v).all():  # a strict gain can only close a loop that pays
            return v
        v[policy == DOOMED] = -np.inf
        if (key := hash(policy.tobytes())) in seen:  # rounding can make equal policies take turns
            return v
        seen.add(key)
        rests = can_rest & (v < -1e-12)
        policy[rests], better = REST, np.where(rests, 0.0, v)
        if not (backups.improve(table, order, better, gamma, policy) or rests.any()):
            return v
        for _ in range(_SWEEPS):
            if not backups.improve(table, order, better, gamma, policy):
                break


def _sweep_or_iterate(
    mdp: TabularMDP, gamma: float, policy: np.ndarray, order: np.ndarray, can_rest: np.ndarray
) -> np.ndarray:
    """With a discount, or without gains on the way, Bellman's equation has one solution unless a policy can rest."""
    is_worth_trying = mdp.n_states >= _MANY_STATES and not can_rest.any()
    v = sweeps.settled_values(mdp, order, gamma) if is_worth_trying else None
    return _iterate(mdp, gamma, policy, order, can_rest) if v is None else v


def optimal_values(mdp: TabularMDP, gamma: float = 1.0) -> np.ndarray:
    """Return the optimal value of each state, which need not be finite."""
    v = _usual_values(mdp, gamma)
    return _stationary_solution(mdp, v, gamma)[1] if long_horizons.may_be_long(mdp, v, gamma) else v


def _usual_values(mdp: TabularMDP, gamma: float = 1.0) -> np.ndarray:
    """Solve by policy iteration from shortest paths or, in a large table, by sweeps along them.

    They are optimal unless episodes are very long.
    """
    if gamma < 1:
        policy, order = _shortest_paths(mdp)
        order = np.concatenate([order, np.flatnonzero(policy == DOOMED)])
        return _sweep_or_iterate(mdp, gamma, np.maximum(policy, 0), order, np.zeros(mdp.n_states, bool))
    if endless_episodes.least_cost(mdp) >= 0:
        return _sweep_or_iterate(mdp, 1.0, *_ending_or_resting(mdp))
    bounded, unbounded, stopping_values = _without_paying_loops(mdp)
    v = _iterate(bounded, 1.0, *_ending_or_resting(bounded))
    tolerance = 1e-9 * max(np.abs(bounded.reward[bounded.ending == CONTINUES]).max(initial=0), stopping_values.max())
    is_best = action_values(bounded, stopping_values, 1.0) >= stopping_values[:, None] - tolerance
    # Staying in such a loop earns v(start) - v(now), which never beats leaving unless v is negative somewhere in it.
    tempting = endless_episodes.swinging_states(bounded, is_best.ravel()) & (v < -tolerance)
    v[endless_episodes.leading_to(bounded, tempting)] = np.nan
    v[unbounded] = np.inf
    return v


def _ending_or_resting(mdp: TabularMDP) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a policy that surely ends the episode or comes to rest, the states in its order, and where it may rest."""
    can_rest = np.asarray(endless_episodes.resting_rows(mdp).any(axis=1))
    alive = np.ones(mdp.n_states, bool)
    while True:  # until no action in use risks a state that has neither
        policy, order = _shortest_paths(mdp, endless_episodes.rows_within(mdp, alive), can_rest)
        if len(order) == alive.sum():
            return policy, order, can_rest
        alive = policy != DOOMED


def _without_paying_loops(mdp: TabularMDP) -> tuple[TabularMDP, np.ndarray, np.ndarray]:
    """Return the table with the states that can reach such a loop made terminal, those states, and the stopping values.

    These are the values of an agent that may stop anywhere. It finds every paying loop, also where no ending follows.
    """
    unbounded, everywhere = np.zeros(mdp.n_states, bool), np.ones(mdp.n_states, bool)
    while True:
        v = _iterate(mdp, 1.0, np.full(mdp.n_states, REST), np.arange(mdp.n_states), everywhere)
        if np.isfinite(v).all():
            return mdp, unbounded, v
        found = endless_episodes.leading_to(mdp, ~np.isfinite(v))
        mdp, unbounded = mdp.ending_at(found, FAILURE), unbounded | found


def deterrent(build: Callable[[float], TabularMDP], penalty: float) -> float:
    """Grow a failure's `penalty` until, wherever success is possible, playing on beats failing at once."""
    for _ in range(12):
        mdp = build(penalty)
        if mdp.deterministic or penalty == 0:
            break
        hopeful = endless_episodes.leading_to(mdp, mask_of(mdp.n_states, mdp.sources[mdp.ending == SUCCESS]))
        if (_usual_values(mdp)[hopeful] > penalty).all():
            break
        penalty *= 4
    return penalty

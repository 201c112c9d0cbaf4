"""Planning and evaluation over an env's options (Sutton, Precup and Singh 1999, Section 3)."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np
from scipy import sparse

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, MAX_OUTCOMES, ROUNDING, SUCCESS, TabularMDP, as_table
from compose_envs.options.multi_time import as_one_jump, model_of, shortfall
from compose_envs.options.option_chain import Course, choices, course_of, joined
from compose_envs.options.option_tables import option_wrapper, own_options, primitive_as_option
from compose_envs.solver import optimal_values
from compose_envs.solver.evaluation import action_weights, can_reach, chain_values
from compose_envs.solver.optimal_values import Solution


class Actions(NamedTuple):
    """An env's primitives and options, all as options."""

    table: TabularMDP
    courses: list[Course]
    allowed: np.ndarray  # [state, action]


def masks_primitives(env: object) -> bool:
    wrapper = option_wrapper(env)
    return wrapper is not None and not wrapper.primitives


def needs_options(env: object, policy: np.ndarray) -> bool:
    """Say whether a table of actions may run an option."""
    wrapper = option_wrapper(env)
    if wrapper is None or not policy.size or policy.dtype.kind not in "biuf":
        return False
    has_their_columns = policy.shape[1:] == (wrapper.n_primitives + len(wrapper.options),)
    return not wrapper.primitives or has_their_columns or policy.max() >= wrapper.n_primitives


def _actions_of(env: gym.Env, primitives: bool) -> Actions:
    if option_wrapper(env) is None:
        raise ValueError("Planning with options needs an env that is wrapped in OptionActions.")
    table = as_table(env)
    options = [primitive_as_option(action, table.n_states) for action in range(table.n_actions)]
    options += own_options(env, table)
    allowed = np.column_stack([option.initiation for option in options])
    if not primitives:
        allowed[allowed[:, table.n_actions :].any(axis=1), : table.n_actions] = False
    return Actions(table, [course_of(table, option) for option in options], allowed)


def solve_without_primitives(env: gym.Env, gamma: float, horizon: int | None) -> Solution:
    """Solve with the primitives allowed only where no option can start."""
    actions = _actions_of(env, primitives=False)
    if horizon is not None:
        return _solve_with_horizon(actions, gamma, horizon)

    table, usable = _table_of_models(actions, gamma)
    solution = optimal_values.solve(table)
    policy = np.where(np.isfinite(solution.v), solution.policy, actions.allowed.argmax(axis=1))
    return Solution(np.where(usable, solution.q, -np.inf), solution.v, policy, solution.start_value)


def option_values(env: gym.Env, v: np.ndarray, gamma: float, horizon: int | None) -> np.ndarray:
    """Return the value of each option, as [state, option], given the primitives' optimal values."""
    actions = _actions_of(env, primitives=True)
    n_primitives = actions.table.n_actions
    if horizon is not None:
        return _solve_with_horizon(actions, gamma, horizon).q[:, n_primitives:]
    columns = np.full(actions.allowed.shape, -np.inf)
    for action, course in enumerate(actions.courses[n_primitives:], n_primitives):
        rewards = course.reward + gamma * (course.stops @ np.where(np.isfinite(v), v, 0.0))
        u = chain_values(course.keeps, rewards, course.finishing, gamma)
        for endless in (np.inf, -np.inf):  # a linear solve cannot carry these
            may_come = can_reach(course.keeps, course.stops @ ((v == endless) | np.isnan(v)) > 0)
            u = np.where(may_come, np.where(np.isfinite(u) | (u == endless), endless, np.nan), u)
        can_start = actions.allowed[:, action]
        columns[can_start, action] = u[course.first[can_start]]
    return columns[:, n_primitives:]


def _table_of_models(actions: Actions, gamma: float) -> tuple[TabularMDP, np.ndarray]:
    """Return an undiscounted MDP with the same values, in which the discount is a chance that the episode ends.

    It comes with a mask of the usable actions. Any other stays put at a cost, so that it is never the best.
    """
    payments, transitions = zip(*(model_of(course, gamma) for course in actions.courses), strict=True)
    rewards = np.column_stack(payments)
    usable = actions.allowed & (rewards != -np.inf)
    if not np.isfinite(rewards[usable]).all():
        raise ValueError("An option never ends, and its return has no limit. Pass a horizon, or a gamma below 1.")
    n_states, n_actions = usable.shape
    _checks.within_limit("outcomes in the options' models", sum(jumps.nnz for jumps in transitions), MAX_OUTCOMES)
    blocks = []
    for course, jumps, where in zip(actions.courses, transitions, usable.T, strict=True):
        moves = sparse.diags(1.0 * where) @ jumps + sparse.diags(1.0 * ~where)
        ending = sparse.csr_matrix((where * shortfall(course, gamma))[:, None])
        blocks.append(sparse.hstack([moves, ending]))
    by_state = np.arange(n_states * n_actions).reshape(n_actions, -1).T.ravel()
    rows = sparse.csr_matrix(sparse.vstack(blocks))[by_state]
    rows.eliminate_zeros()

    rewards = np.where(usable, rewards, -1.0).ravel()
    rewards /= np.asarray(rows.sum(axis=1)).ravel()
    ends = rows.indices == n_states
    outcomes = np.where(ends, 0, rows.indices), np.repeat(rewards, np.diff(rows.indptr))
    endings = np.where(ends, SUCCESS, CONTINUES)
    return TabularMDP(n_actions, rows.indptr, rows.data, *outcomes, endings, actions.table.start), usable


def _one_step_earlier(courses: Course, u: np.ndarray, v: np.ndarray, gamma: float) -> np.ndarray:
    """Apply the intra-option Bellman equation. `u` holds the values of points, and `v` those of states."""
    return courses.reward + gamma * (courses.keeps @ u + courses.stops @ v)


def _solve_with_horizon(actions: Actions, gamma: float, horizon: int) -> Solution:
    policy = optimal_values.empty_timed_policy(horizon, *actions.allowed.shape)
    courses = joined(actions.courses)
    u, v = np.zeros(len(courses.states)), np.zeros(actions.table.n_states)
    for time in reversed(range(horizon)):
        u, later = _one_step_earlier(courses, u, v, gamma), u
        q = np.where(actions.allowed, u[courses.first], -np.inf)
        v = q.max(axis=1)
        policy[time] = (q >= (v - ROUNDING * np.abs(v))[:, None]).argmax(axis=1)
        if np.allclose(u, later, rtol=1e-15, atol=0):
            policy[:time] = policy[time]
            break
    return optimal_values.checked_solution(actions.table, q, v, policy)


def _begins(courses: Course, allowed: np.ndarray, policy: np.ndarray) -> sparse.csr_matrix:
    """As in the wrapper, an action that is masked runs the first that is allowed."""
    weights = action_weights(policy, allowed.shape).astype(float)
    weights[np.arange(len(allowed)), allowed.argmax(axis=1)] += (weights * ~allowed).sum(axis=1)
    return choices(courses, weights * allowed)


def evaluate(env: gym.Env, policy: np.ndarray, gamma: float, horizon: int | None) -> np.ndarray:
    actions = _actions_of(env, not masks_primitives(env))
    if horizon is None:
        courses = joined([as_one_jump(course, gamma) for course in actions.courses])
        begins = _begins(courses, actions.allowed, policy)
        moves = courses.keeps + courses.stops @ begins
        return begins @ chain_values(moves, courses.reward, courses.ending, gamma)

    courses, n_states = joined(actions.courses), actions.table.n_states
    is_timed = policy.shape == (horizon, n_states) and policy.dtype.kind in "iu"
    u, v = np.zeros(len(courses.states)), np.zeros(n_states)
    for time in reversed(range(horizon)):
        if is_timed or time == horizon - 1:
            begins = _begins(courses, actions.allowed, policy[time] if is_timed else policy)
        u = _one_step_earlier(courses, u, v, gamma)
        v = begins @ u
    return v

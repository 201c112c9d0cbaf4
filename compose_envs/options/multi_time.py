"""The multi-time model of an option (Sutton, Precup and Singh 1999, Section 3)."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs import _checks
from compose_envs.mdp.table import as_table
from compose_envs.options.option_chain import CANNOT_START, Course, choices, course_of, refuse_endless
from compose_envs.options.option_tables import given_option
from compose_envs.options.task_free import as_env
from compose_envs.solver.absorbing import Chain, totals
from compose_envs.solver.evaluation import can_reach, chain_values
from compose_envs.wrappers.option_actions import GivenOption

MAX_ENTRIES = 100_000_000
_MOST_JUMPS = 20_000_000  # entries. Above that, a chain with the course's own points is the smaller


class OptionModel(NamedTuple):
    """What running an option to its end gives, from each state. Outside `initiation`, everything is 0.

    `reward[s]` is the expected discounted reward, and `duration[s]` the expected number of steps. The sparse
    `transitions[s, t]` is the probability of ending in t, discounted by γ^duration. The end of the episode is in no
    column. So the option's values are `reward + transitions @ v`.
    """

    initiation: np.ndarray
    reward: np.ndarray
    transitions: sparse.csr_array
    duration: np.ndarray


def option_model(env: gym.Env, option: GivenOption, gamma: float = 1.0) -> OptionModel:
    """Return the exact model of an option, over the states of the env's table. The env's time limit plays no part.

    An option that may never end has an infinite `duration`. With `gamma=1`, it is a `ValueError`.
    """
    env = as_env(env)
    table, gamma = as_table(env), _checks.number("gamma", gamma, 0, 1)
    tables = given_option(env, option, table)
    if not tables.initiation.any():
        raise ValueError(f"{tables.label} has an empty initiation set, so it can start nowhere.")
    course = course_of(table, tables)
    if gamma == 1:
        refuse_endless(course, tables, "Give it a termination that it reaches, or pass a gamma below 1.")
    reward, transitions = model_of(course, gamma)
    duration = chain_values(course.keeps, np.ones(len(course.states)), course.finishing, 1.0)
    return OptionModel(course.first != CANNOT_START, reward, transitions, _beginnings(course) @ duration)


def _beginnings(course: Course) -> sparse.csr_matrix:
    """Return where the option begins, as [state, point]."""
    first = course.first[:, None]
    return choices(course._replace(first=first), first != CANNOT_START)


def model_of(course: Course, gamma: float) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the `reward` and the `transitions` of an `OptionModel`."""
    begins = _beginnings(course)
    transitions = sparse.csr_array(begins @ Endings(course).discounted(gamma))
    return begins @ chain_values(course.keeps, course.reward, course.finishing, gamma), transitions


def shortfall(course: Course, gamma: float) -> np.ndarray:
    """Return what the `transitions` from each state leave of 1. A subtraction would lose it, where it is tiny."""
    return _beginnings(course) @ ((1 - gamma) + gamma * _ending_of_a_jump(course, gamma))


def _ending_of_a_jump(course: Course, gamma: float) -> np.ndarray:
    """Return the chance that the option never hands back control, if its later steps' discount is a chance of that."""
    live = course.can_finish
    ending = np.ones(len(live))
    sides = (course.ending + course.keeps @ np.where(live, 1 - gamma, 1.0))[live]
    if sides.any() and course.keeps.nnz:
        sides = totals(Chain(course.keeps, course.finishing).discounted(gamma).within(live), sides)
    ending[live] = sides
    return ending


def as_one_jump(course: Course, gamma: float) -> Course:
    """Return a course of one step with the same values for this discount, if it is sure to end in few enough places."""
    endings = Endings(course)
    if gamma == 0 or endings.size > _MOST_JUMPS or not course.can_finish.all():
        return course
    return course._replace(
        reward=chain_values(course.keeps, course.reward, course.finishing, gamma),
        ending=_ending_of_a_jump(course, gamma),
        keeps=sparse.csr_matrix(course.keeps.shape),
        stops=endings.discounted(gamma) / gamma,
    ).restricted_to_reachable()


class Endings:
    """Where a course ends, from each of its points: the solution of P = γ (stops + keeps P).

    Only the inner points, which a step can lead to, need a linear solve. It has a right-hand side for each place to
    end. Regions of points that no step joins share those, which keeps them few.
    """

    def __init__(self, course: Course) -> None:
        self._course, n_states = course, course.stops.shape[1]
        may_stop = course.stops.getnnz(axis=1) > 0
        self._inner = inner = (course.keeps.getnnz(axis=0) > 0) & can_reach(course.keeps, may_stop)
        self._chain = Chain(course.keeps, course.finishing).within(inner)
        self._stops = course.stops[inner].tocoo()
        n_regions, self._regions = csgraph.connected_components(self._chain.moves, directed=False)
        codes = self._regions[self._stops.row].astype(np.int64) * n_states + self._stops.col
        exits, self._exit_of = np.unique(codes, return_inverse=True)
        self._exit_states = exits % n_states
        self._first_exit = np.searchsorted(exits // n_states, np.arange(n_regions + 1))
        self._most_exits = int(np.diff(self._first_exit).max(initial=0))
        self.size = int(inner.sum()) * self._most_exits  # the entries that the solve needs

    def discounted(self, gamma: float) -> sparse.csr_matrix:
        """The result is indexed as [point, state]."""
        course, stops = self._course, self._stops
        if gamma == 0 or not self.size:
            return gamma * course.stops
        _checks.within_limit("entries in an option's model (states × places to end)", self.size, MAX_ENTRIES)
        first_exit = self._first_exit[self._regions]
        sides = np.zeros((len(first_exit), self._most_exits), order="F")
        sides[stops.row, self._exit_of - first_exit[stops.row]] = gamma * stops.data
        solved = sparse.coo_matrix(totals(self._chain.discounted(gamma), sides))
        states = self._exit_states[first_exit[solved.row] + solved.col]
        later = sparse.csr_matrix((solved.data, (solved.row, states)), stops.shape)
        return gamma * (course.stops + course.keeps[:, self._inner] @ later)

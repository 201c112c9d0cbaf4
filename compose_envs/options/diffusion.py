"""Diffusion time: how long a random walk takes between two states (Machado, Bellemare and Bowling 2017).

The walk is a Markov chain whose nodes are the states, where it decides, and the points inside options. With G the
inverse of I - P without one node, and π the stationary distribution, every hitting time follows from a few entries of
G. So one factorisation serves all pairs of states.
"""

import math
from typing import NamedTuple

import gymnasium as gym
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs import _checks
from compose_envs.mdp.table import FAILURE, TabularMDP
from compose_envs.options.multi_time import as_one_jump
from compose_envs.options.option_chain import CANNOT_START, Course, choices, course_of, joined, refuse_endless
from compose_envs.options.option_tables import OptionTables, given_options, own_options, primitive_as_option
from compose_envs.options.task_free import as_env, task_free_table
from compose_envs.solver.absorbing import factorize
from compose_envs.wrappers.option_actions import Options

MAX_NODES_FOR_STEPS = 50_000
_WARM_UP = 300  # steps of the walk, to find a node that it often visits
_LEAST_SHARE = 1e-200  # of the walk's time. A state that has less is as good as unreachable
_LONGEST_RETURN = 1e12  # steps to the ground. Rounding errors grow with them
_COMPLEX_STEP = 1e-40


class Walk(NamedTuple):
    """The first `n_states` nodes are those at which it decides."""

    moves: sparse.csr_matrix
    states: np.ndarray  # of each node
    n_states: int


def diffusion_time(env: gym.Env, options: Options = (), unit: str = "decisions") -> float:
    """Return the exact mean time of a random walk from one state to another, over all pairs of different states.

    The walk picks uniformly among the primitives and the options that can start. If `options` is empty, those are the
    env's own. It is on the world without its goal, and a step that would end the episode stays put and ends the
    option. The result is inf if some state cannot reach another, or does so too seldom for floating point.

    :param unit: "decisions", as published: an option counts once, and does not visit the states that it passes. Or
        "steps": it counts each primitive step, and visits every state on its way.
    """
    env = as_env(env)
    world, unit = task_free_table(env), _checks.choice("unit", unit, ["decisions", "steps"])
    world = world.ending_at(world.terminal, FAILURE)  # in some tables, the step into such a state goes on
    walk = _walk(world, given_options(env, options, world) or own_options(env, world), unit == "steps")
    if walk.n_states < 2:
        raise ValueError("A diffusion time needs at least two states that are not terminal.")
    if csgraph.connected_components(walk.moves, connection="strong")[0] > 1:
        return math.inf
    passes_states = unit == "steps" and len(walk.states) > walk.n_states
    if passes_states:
        what = 'nodes (states × options) for unit="steps"'
        _checks.within_limit(what, len(walk.states), MAX_NODES_FOR_STEPS)

    inverse = _GroundedInverse(walk.moves)
    if not (inverse.is_accurate and inverse.stationary[: walk.n_states].min() >= _LEAST_SHARE):
        return math.inf
    total = _total_steps(walk, inverse) if passes_states else _total_decisions(walk, inverse)
    return float(total / (walk.n_states - 1))


def _course_without_endings(world: TabularMDP, option: OptionTables) -> Course:
    course = course_of(world, option._replace(initiation=option.initiation & ~world.terminal))
    refuse_endless(course, option, "Give it a termination that it reaches without the env's goal.")
    points = np.arange(len(course.states))
    stays = sparse.csr_matrix((course.ending, (points, course.states)), course.stops.shape)
    return course._replace(stops=course.stops + stays, ending=np.zeros(len(points)))


def _walk(world: TabularMDP, options: list[OptionTables], visits_on_the_way: bool) -> Walk:
    options = [primitive_as_option(action, world.n_states) for action in range(world.n_actions)] + options
    courses = [_course_without_endings(world, option) for option in options]
    course = joined(courses if visits_on_the_way else [as_one_jump(course, 1.0) for course in courses])
    is_state = ~world.terminal
    is_inside = course.keeps.getnnz(axis=0) > 0
    steps = sparse.hstack([course.stops[:, is_state], course.keeps[:, is_inside]], "csr")  # from each point, to a node
    can_start = course.first != CANNOT_START
    begins = choices(course, can_start / np.maximum(can_start.sum(axis=1, keepdims=True), 1))
    moves = sparse.vstack([begins[is_state] @ steps, steps[is_inside]], "csr")
    moves.eliminate_zeros()
    return Walk(moves, np.append(np.flatnonzero(is_state), course.states[is_inside]), int(is_state.sum()))


class _GroundedInverse:
    """G, with zeros in the row and the column of one node. That is a busy one, which keeps rounding errors small."""

    def __init__(self, moves: sparse.csr_matrix) -> None:
        size = moves.shape[0]
        shares = np.ones(size)
        for _ in range(_WARM_UP):
            shares = (shares + moves.T @ shares) / 2
        ground = int(shares.argmax())
        self._kept = np.arange(size) != ground
        self._system = (sparse.identity(size, format="csr") - moves)[self._kept][:, self._kept]
        self._factors = factorize(self._system)
        visits = self.times(moves[ground].toarray().ravel(), transposed=True)  # between two visits to the ground
        visits[ground] = 1
        self.stationary = visits / visits.sum()
        self.times_to_ground = self.times(np.ones(size))
        self.is_accurate = self.times_to_ground.min() >= 0 and self.times_to_ground.max() < _LONGEST_RETURN

    def times(self, columns: np.ndarray, transposed: bool = False) -> np.ndarray:
        product = np.zeros(columns.shape)
        product[self._kept] = self._factors.solve(columns[self._kept], "T" if transposed else "N")
        return product

    def weighted_trace(self, weights: np.ndarray) -> float:
        """Return Σ weights[j] G[j, j], without G.

        That is the derivative of log det(I - P + t diag(weights)) at t = 0. A tiny imaginary t gives a derivative
        exactly, to rounding, and the determinant is the product of the pivots.
        """
        step = _COMPLEX_STEP / weights.max()
        pivots = factorize(self._system + sparse.diags(1j * step * weights[self._kept])).U.diagonal()
        return float((pivots.imag / pivots.real).sum() / step)


def _total_decisions(walk: Walk, inverse: _GroundedInverse) -> float:
    """Return the sum over targets j of the mean time from a uniform start w, which is (G[j, j] - (wG)[j]) / π[j].

    Here π is the share of the decisions that are made at j.
    """
    decides = np.arange(len(walk.states)) < walk.n_states
    weights = np.zeros(len(decides))
    weights[decides] = inverse.stationary[decides].sum() / inverse.stationary[decides]
    return inverse.weighted_trace(weights) - inverse.times(decides / walk.n_states, transposed=True) @ weights


def _total_steps(walk: Walk, inverse: _GroundedInverse) -> float:
    """Return the same sum, where a target is the set B of all the nodes in one state.

    The hitting times are h = G 1 - G[:, B] μ + κ. The numbers μ and κ follow from h[B] = 0 and π[B] μ = 1.
    """
    size = len(walk.states)
    starts = (np.arange(size) < walk.n_states) / walk.n_states
    to_ground, visits = inverse.times_to_ground, inverse.times(starts, transposed=True)
    total = 0.0
    for state in walk.states[: walk.n_states]:
        nodes = np.flatnonzero(walk.states == state)
        block = inverse.times(1.0 * (np.arange(size)[:, None] == nodes))[nodes]
        system = np.block([[block, -np.ones((len(nodes), 1))], [inverse.stationary[nodes], 0]])
        *mu, kappa = np.linalg.solve(system, np.append(to_ground[nodes], 1))
        total += starts @ to_ground - visits[nodes] @ mu + kappa
    return total

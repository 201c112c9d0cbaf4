"""Ties, and loops that pay or that average zero."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from compose_envs import TabularMDP, evaluate, solve


def end(reward):
    return [(1.0, 0, reward, True)]


def go(state, reward):
    return [(1.0, state, reward, False)]


def long_run(moves, policy):
    """The least and the most that a deterministic policy has earned, at some time in a late lap."""
    state, totals = 0, [0.0]
    for _ in range(240):
        ((_, state, reward, ends),) = moves[state][policy[state]]
        totals.append(totals[-1] + reward)
        if ends:
            return totals[-1], totals[-1]
    return min(totals[-12:]), max(totals[-12:])


@settings(max_examples=300)
@given(st.integers(0, 10**6))
def test_a_value_is_that_of_brute_force_or_is_refused_for_the_right_reason(seed):
    rng = np.random.default_rng(seed)
    moves = [
        [
            end(float(rng.integers(-3, 3))) if rng.random() < 0.3 else go(*rng.integers([0, -1], [4, 2]))
            for _ in range(2)
        ]
        for _ in range(4)
    ]
    least, most = np.max([long_run(moves, policy) for policy in itertools.product(range(2), repeat=4)], axis=0)
    try:
        solution = solve(mdp := TabularMDP.from_transitions(moves))
    except ValueError as error:
        if most > 30:
            assert "unbounded" in str(error)
        elif most < -30:
            assert "unreachable" in str(error)
        else:
            assert "average zero" in str(error)
    else:
        assert solution.start_value == least == most == evaluate(mdp, solution.policy)[0]


def test_a_loop_that_averages_zero_is_solved_where_leaving_is_no_worse():
    assert solve(TabularMDP.from_transitions([[go(1, 1), end(0)], [go(0, -1), end(2)]])).start_value == 3
    with pytest.raises(ValueError, match="average zero"):
        solve(TabularMDP.from_transitions([[go(1, 1), end(-5)], [go(0, -1), end(-5)]]))


def test_a_paying_loop_spoils_only_the_states_that_reach_it():
    moves = [[end(-2), end(-1)], [go(2, -9), end(0)], [go(2, 1), end(0)]]
    assert solve(TabularMDP.from_transitions(moves)).v.tolist() == [-1, np.inf, np.inf]


@pytest.mark.parametrize("horizon", [None, 3])
def test_rounding_makes_no_action_better(horizon):
    assert 0.1 + 0.2 > 0.3
    mdp = TabularMDP.from_transitions(
        [[end(0.3), go(1, 0.1)], [end(0.2), end(0.2 + 1e-9)], [end(0.3), go(3, 0.1)], [end(0.2)] * 2]
    )
    assert np.reshape(solve(mdp, horizon=horizon).policy, (-1, 4))[0].tolist() == [1, 1, 0, 0]


def test_a_symmetric_grid_has_the_first_action_on_its_diagonal():
    env = gym.make("Compose/GridSlip-v0")
    diagonal = [env.unwrapped.index_of((k, k)) for k in range(12)]
    assert set(solve(env).policy[diagonal]) == {1}  # right, which ties with down


@given(st.integers(0, 10**6), st.sampled_from(["state", "pair", "outcome"]), st.booleans())
def test_pymdptoolbox_arrays_match_value_iteration(seed, rewards_of, as_sparse):
    rng = np.random.default_rng(seed)
    p = rng.dirichlet([1] * 3, (2, 3))
    r = rng.normal(size={"state": 3, "pair": (3, 2), "outcome": (2, 3, 3)}[rewards_of])
    means, v = (p * r).sum(axis=2) if rewards_of == "outcome" else r.T, np.zeros(3)
    for _ in range(200):
        v = (means + 0.8 * p @ v).max(axis=0)
    mdp = TabularMDP.from_arrays(list(map(sparse.csr_matrix, p)) if as_sparse else p, r)
    np.testing.assert_allclose(solve(mdp, 0.8).v, v, atol=1e-9)


def test_arrays_in_another_order_are_refused():
    with pytest.raises(ValueError, match="transpose"):
        TabularMDP.from_arrays(np.full((3, 2, 3), 1 / 3), np.zeros((3, 2)))

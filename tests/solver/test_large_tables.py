"""The solver's quicker ways for large tables give what its plain ones do."""

from unittest import mock

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compose_envs import TabularMDP, evaluate, solve
from compose_envs.solver import optimal_values, sweeps
from compose_envs.wrappers import RecordRegret


def as_if_large():
    return mock.patch.object(optimal_values, "_MANY_STATES", 0)


@given(
    st.integers(0, 10**6), st.sampled_from([0.0, 0.9, 1.0]), st.sampled_from([(-1.0, -0.3), (-1.0, 0.0), (-1.0, 0.5)])
)
def test_sweeps_agree_with_policy_iteration(random_table, seed, gamma, rewards):
    mdp = random_table(seed, rewards=rewards)
    expected = optimal_values.optimal_values(mdp, gamma)
    with as_if_large():
        np.testing.assert_allclose(optimal_values.optimal_values(mdp, gamma), expected, atol=1e-9)


@pytest.mark.parametrize(("slip", "gamma"), [(0.15, 1.0), (0.3, 0.99)])
def test_a_large_slippery_map_needs_no_linear_solve_and_earns_its_values(slip, gamma):
    env = gym.make("Compose/Grid-v0", layout="rooms:70x70", slip=slip)
    with mock.patch.object(optimal_values, "policy_values", side_effect=AssertionError):
        solution = solve(env, gamma)
    np.testing.assert_allclose(evaluate(env, solution.policy, gamma), solution.v, rtol=1e-10)
    np.testing.assert_allclose(solution.q.max(axis=1), solution.v, rtol=1e-12)


def test_a_walk_without_drift_is_left_to_the_linear_solve():
    size = 2500
    steps = [[[(0.5, max(s - 1, 0), -1.0, s == 0), (0.5, min(s + 1, size - 1), -1.0, False)]] for s in range(size)]
    mdp = TabularMDP.from_transitions(steps, start=size - 1)
    assert sweeps.settled_values(mdp, np.arange(size), 1.0) is None
    assert solve(mdp).start_value == pytest.approx(-size * (size + 1))  # the gambler's ruin, with one end reflecting


@given(st.integers(0, 10**6), st.integers(201, 3000))
def test_a_time_limit_is_passed_over_only_where_it_changes_nothing(random_table, seed, horizon):
    mdp = random_table(seed, rewards=(-1.0, -0.01))
    with as_if_large():
        np.testing.assert_allclose(
            optimal_values.values_under_limit(mdp, horizon), solve(mdp, horizon=horizon).v, atol=1e-9
        )


@pytest.mark.parametrize(("share_of_longest_walk", "binds"), [(0.5, True), (1.01, True), (3, False)])
def test_regret_in_a_slippery_maze_needs_induction_only_if_the_limit_binds(share_of_longest_walk, binds):
    maze = {"id": "Compose/Grid-v0", "layout": "maze:65x65", "slip": 0.15}
    unlimited = solve(gym.make(**maze)).v
    limit = round(-share_of_longest_walk * unlimited.min())
    env = gym.make(**maze, max_episode_steps=limit)
    with mock.patch.object(optimal_values, "_induction", wraps=optimal_values._induction) as induction:
        values = RecordRegret(env).optimal_values()
    assert induction.called == binds == (not np.allclose(values, unlimited, atol=1e-6, rtol=0))
    np.testing.assert_allclose(values, solve(env, horizon=limit).v, rtol=1e-11)

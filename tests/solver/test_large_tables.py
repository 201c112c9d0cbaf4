"""The solver's quicker ways for large tables give what its plain ones do."""

from unittest import mock

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from compose_envs import TabularMDP, evaluate, hitting_times, solve
from compose_envs.solver import absorbing, induction, optimal_values, sweeps
from compose_envs.solver.hitting import toward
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


@pytest.mark.parametrize(("slip", "gamma"), [(0.15, 1.0), (0.3, 0.99), (0.6, 1.0), (0.9, 1.0)])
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
    with mock.patch.object(optimal_values, "values_within", wraps=optimal_values.values_within) as inducting:
        values = RecordRegret(env).optimal_values()
    assert inducting.called == binds == (not np.allclose(values, unlimited, atol=1e-6, rtol=0))
    np.testing.assert_allclose(values, solve(env, horizon=limit).v, rtol=1e-11)


def tangled_table(size, n_outcomes, chance_of_ending, rewards, seed=0):
    rng, n_rows = np.random.default_rng(seed), size * 3
    probability = rng.dirichlet(np.ones(n_outcomes), n_rows).ravel()
    next_state, ending = rng.integers(size, size=len(probability)), rng.random(len(probability)) < chance_of_ending
    reward = rng.choice(list(rewards), len(probability), p=list(rewards.values()))
    indptr = np.arange(n_rows + 1) * n_outcomes
    return TabularMDP(3, indptr, probability, next_state, reward, ending.astype(int), np.full(size, 1 / size))


def backed_up(mdp, v, gamma):
    going_on = sparse.csr_matrix((mdp.probability * (mdp.ending == 0), mdp.next_state, mdp.indptr))
    going_on.resize(mdp.n_states * mdp.n_actions, mdp.n_states)
    rewards = np.add.reduceat(mdp.probability * mdp.reward, mdp.indptr[:-1])
    return (rewards + gamma * (going_on @ v)).reshape(mdp.n_states, -1)


@pytest.mark.parametrize(
    ("n_outcomes", "chance_of_ending", "rewards", "gamma"),
    [
        (5, 0, {0: 0.5, 1: 0.5}, 0.99),
        (5, 0, {0: 0.5, 1: 0.5}, 0.5),
        (2, 0, {0: 0.999, 1: 0.001}, 0.99),
        (4, 0, {-1: 0.5, 1: 0.5}, 1 - 1e-7),
        (4, 0.001, {-1: 0.5, -2: 0.5}, 1),
        (4, 0.2, {-1: 0.5, -2: 0.5}, 1),
        (4, 0.01, {-1: 0.9, 0.01: 0.1}, 1),
    ],
)
def test_a_random_table_needs_no_factors_and_has_the_values_of_a_dense_solve(
    n_outcomes, chance_of_ending, rewards, gamma
):
    mdp = tangled_table(1000, n_outcomes, chance_of_ending, rewards)
    factorize = absorbing.factorize

    def only_sparse_ones(system):
        assert system.nnz < 1.5 * mdp.n_states
        return factorize(system)

    with as_if_large(), mock.patch.object(absorbing, "factorize", only_sparse_ones):
        solution = solve(mdp, gamma)
        earned = evaluate(mdp, solution.policy, gamma)
    moves, paid = np.zeros((1000, 1000)), np.zeros(1000)
    for state, action in enumerate(solution.policy):
        for probability, to, reward, ends in mdp.transitions(state, action):
            moves[state, to] += probability * (not ends)
            paid[state] += probability * reward
    expected = np.linalg.solve(np.eye(1000) - gamma * moves, paid)
    np.testing.assert_allclose([solution.v, earned], [expected] * 2, rtol=1e-7 if 0.999 < gamma < 1 else 1e-10)
    np.testing.assert_allclose(backed_up(mdp, solution.v, gamma).max(axis=1), solution.v, rtol=1e-11)


def assert_is_plain_induction(mdp, horizon, gamma):
    with mock.patch.multiple(induction, _MANY_STEPS=0, _MANY_OUTCOMES=0, _OUTCOMES_AT_ONCE=3 * len(mdp.reward)):
        solution = solve(mdp, gamma, horizon)
    v = np.zeros(mdp.n_states)
    for actions in solution.policy[::-1]:
        q = backed_up(mdp, v, gamma)
        v = q.max(axis=1)
        np.testing.assert_allclose(q[np.arange(mdp.n_states), actions], v, atol=1e-10)
    np.testing.assert_allclose(solution.v, v, atol=1e-10)


@given(st.integers(0, 10**6), st.integers(1, 2), st.integers(1, 60), st.sampled_from([0.3, 1.0]))
def test_the_band_gives_what_plain_induction_does_on_random_tables(seed, n_outcomes, horizon, gamma):
    usual = (-1.0, 0.0, 0.5)[seed % 3]
    assert_is_plain_induction(tangled_table(40, n_outcomes, 0.02, {usual: 0.98, 3: 0.02}, seed), horizon, gamma)


@pytest.mark.parametrize("horizon", [9, 45, 200])
@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make("Compose/Grid-v0", layout="maze:21x21"),
        lambda: gym.make("Compose/Grid-v0", layout="maze:21x21", slip=0.1, goal_reward=30),
        lambda: gym.make("Compose/Room-v0"),
        lambda: gym.make("FrozenLake8x8-v1"),
    ],
)
def test_the_band_gives_what_plain_induction_does_on_maps(make, horizon):
    assert_is_plain_induction(TabularMDP.from_env(make()), horizon, 1.0)


@given(st.integers(0, 10**6))
def test_a_search_finds_the_hitting_times_that_the_solver_does(seed):
    mdp = tangled_table(8, 1, 0.2, {-1: 1}, seed)
    for goal in range(8):
        expected = -optimal_values.optimal_values(toward(mdp, goal))[:8]
        np.testing.assert_allclose(hitting_times(mdp, goal), expected)

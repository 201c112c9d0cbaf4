import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compose_envs import TabularMDP, diameter, eta, evaluate, hitting_times, kappa, solve


def dense(mdp, policy):
    moves, reward = np.zeros((mdp.n_states, mdp.n_states)), np.zeros(mdp.n_states)
    for state, action in enumerate(policy):
        for p, after, r, ends in mdp.transitions(state, action):
            reward[state] += p * r
            moves[state, after] += p * (not ends)
    return moves, reward


def brute_force(mdp, gamma):
    """The best of every policy's return over 2^30 steps, summed by doubling."""
    best = np.full(mdp.n_states, -np.inf)
    for policy in itertools.product(range(mdp.n_actions), repeat=mdp.n_states):
        moves, total = dense(mdp, policy)
        moves *= gamma
        for _ in range(30):
            total, moves = total + moves @ total, moves @ moves
        best = np.maximum(best, np.where(total < -1e5, -np.inf, total))
    return best


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.9, 1.0]))
def test_solver_matches_brute_force_and_its_policy_earns_its_values(random_table, seed, gamma):
    mdp = random_table(seed)
    expected = brute_force(mdp, gamma)
    if np.isinf(expected[0]):
        with pytest.raises(ValueError, match="unreachable"):
            solve(mdp, gamma)
        return
    solution = solve(mdp, gamma)
    np.testing.assert_allclose(solution.v, expected, atol=1e-6)
    np.testing.assert_allclose(evaluate(mdp, solution.policy, gamma), expected, atol=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_horizon_matches_recursion(random_table, seed, horizon):
    mdp = random_table(seed, rewards=(-1.0, 0.5))

    def value(state, left):
        rows = [mdp.transitions(state, action) for action in range(2)] if left else [[]]
        return max(sum(p * (r + (0 if end else value(to, left - 1))) for p, to, r, end in row) for row in rows)

    solution = solve(mdp, horizon=horizon)
    assert solution.policy.shape == (horizon, 4)
    assert solution.start_value == pytest.approx(value(0, horizon))
    np.testing.assert_allclose(evaluate(mdp, solution.policy, horizon=horizon), solution.v, atol=1e-12)


def test_published_values():
    assert solve(gym.make("FrozenLake-v1"), horizon=100).start_value == pytest.approx(0.7442, abs=5e-5)
    assert solve(gym.make("Compose/Grid-v0", layout="dyna-maze")).start_value == -14
    assert solve(gym.make("CliffWalking-v1")).start_value == -13


def test_ties_go_toward_termination():
    env = gym.make("FrozenLake8x8-v1")
    assert evaluate(env, solve(env).policy)[0] == pytest.approx(1)


def test_unbounded_returns_are_reported():
    with pytest.raises(ValueError, match="unbounded"):
        solve(gym.make("Compose/Chain-v0"))
    assert evaluate(gym.make("Compose/Chain-v0"), np.zeros(6, int))[0] == np.inf
    assert evaluate(gym.make("Compose/Grid-v0"), np.zeros(225, int))[32] == -np.inf
    assert solve(gym.make("Compose/Chain-v0", goal_reward=10), 0.95).start_value == pytest.approx(20)


def test_a_random_policy_on_a_corridor():
    # From the closed end, a quarter of the steps go right: 4 steps to the middle, then 8 more.
    env = gym.make("Compose/Grid-v0", layout=["S.G"])
    np.testing.assert_allclose(evaluate(env, np.full((3, 4), 0.25)), [-12, -8, 0])


def test_proposition_1_3_3_values_are_expected_hitting_times():
    env = gym.make("Compose/GridSlip-v0")
    solution, lengths = solve(env), []
    np.testing.assert_allclose(-solution.v, hitting_times(env, (12, 12)))
    for seed in range(3000):
        (state, _), done, steps = env.reset(seed=seed), False, 0
        while not done:
            (state, _, done, _, _), steps = env.step(solution.policy[state]), steps + 1
        lengths.append(steps)
    assert np.mean(lengths) == pytest.approx(-solution.start_value, abs=3 * np.std(lengths) / 3000**0.5)


def test_constants_of_the_thesis_grid():
    env, nine = gym.make("Compose/Grid-v0"), list(itertools.product((2, 7, 12), repeat=2))
    assert (diameter(env), kappa(env), eta(env, nine)) == (28, 1, 4)
    assert eta(env, itertools.product((1, 4, 7, 10, 13), repeat=2)) == 2


@pytest.mark.parametrize("slip", [0, 0.2])
def test_equation_2_holds_on_exact_values(slip):
    room = gym.make("Compose/Room-v0", slip=slip).unwrapped
    q = solve(room).q.reshape(-1, 55, 4)
    stages = {(3, 0): 0, (3, 1): 2, (4, 0): 1, (4, 2): 2, (5, 0): 0, (5, 1): 1, (5, 3): 2}  # (task, bits): elemental
    for context, elemental in stages.items():
        assert np.ptp(q[room.stages.numbers[context]] - q[elemental]) < 1e-9


def test_equation_2_fails_when_a_label_covers_two_cells():
    room = gym.make("Compose/Room-v0", layout=["A...A..B"], tasks=["A", "A > B"])
    q = solve(room).q.reshape(-1, 8, 4)
    assert np.ptp(q[1] - q[0]) > 0.1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([(0.5, 0, 0.0, False)], "add up"),
        ([(1.0, 7, 0.0, False)], "Next states"),
        ([(1.0, -1, 0.0, False)], "Next states"),
        ([(1.0, 0, np.nan, False)], "finite"),
        ([(np.nan, 0, 0.0, False)], "positive"),
    ],
)
def test_bad_tables_are_refused(row, message):
    with pytest.raises(ValueError, match=message):
        TabularMDP.from_transitions([[row]])


def test_tables_are_immutable_and_refuse_what_they_cannot_know():
    with pytest.raises(ValueError, match="read-only"):
        TabularMDP.from_env(gym.make("Compose/Grid-v0")).reward[0] = 1
    with pytest.raises(ValueError, match="TransformReward"):
        solve(gym.wrappers.TransformReward(gym.make("Compose/Grid-v0"), abs))
    with pytest.raises(ValueError, match="no table"):
        solve(gym.make("CartPole-v1"))
    with pytest.raises(ValueError, match="fickle"):
        solve(gym.make(next(name for name in gym.registry if name.startswith("Taxi")), fickle_passenger=True))

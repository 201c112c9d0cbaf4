"""Values stay right where an episode lasts longer than rounding can tell from for ever."""

import itertools
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
from scipy import sparse

from compose_envs import TabularMDP, evaluate, hitting_times, solve
from compose_envs.envs import TabularEnv
from compose_envs.options import option_model
from compose_envs.solver import absorbing
from compose_envs.wrappers import OptionActions


def uphill(length, *chances):
    """Each action goes on towards the end with its own chance, and otherwise back."""
    rows = [
        [[(p, state + 1, -1.0, state + 1 == length), (1 - p, max(state - 1, 0), -1.0, False)] for p in chances]
        for state in range(length)
    ]
    return TabularMDP.from_transitions([*rows, [[(1.0, length, 0.0, True)]] * len(chances)])


def steps_uphill(length, p):
    """A step up from a state takes 1/p steps, and (1-p)/p times the step up from the state before."""
    return sum(itertools.accumulate([1 / p] * length, lambda before, own: own + before * (1 - p) / p))


def exact_values(mdp, policy, gamma):
    """By Gauss-Jordan elimination in fractions."""
    size = mdp.n_states
    system = np.array([[Fraction(row == column) for column in range(size + 1)] for row in range(size)])
    for state, action in enumerate(policy):
        outcomes = mdp.transitions(state, action)
        for p, after, reward, ends in outcomes:
            share = Fraction(p) / sum(Fraction(outcome[0]) for outcome in outcomes)
            system[state, size] += share * Fraction(reward)
            system[state, after] -= share * Fraction(gamma) * (not ends)
    for pivot in range(size):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, size]


@pytest.mark.parametrize("length", [3, 9, 12, 17, 200])
def test_a_policy_that_almost_never_ends_has_its_exact_value(length):
    mdp, expected = uphill(length, 0.1), steps_uphill(length, 0.1)
    assert evaluate(mdp, np.zeros(length + 1, int))[0] == pytest.approx(-expected, rel=1e-10)
    assert option_model(TabularEnv(mdp), (None, 0, 0.0)).duration[0] == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("length", [3, 9, 12, 17])
def test_solve_tells_policies_apart_that_almost_never_end(length):
    mdp, expected = uphill(length, 0.05, 0.1, 0.09), steps_uphill(length, 0.1)
    assert solve(mdp).start_value == pytest.approx(-expected, rel=1e-9)
    assert hitting_times(mdp, length)[0] == pytest.approx(expected, rel=1e-9)


def test_only_an_answer_beyond_floating_point_is_refused():
    with pytest.raises(ValueError, match="beyond floating point"):
        evaluate(uphill(400, 0.1), np.zeros(401, int))
    with pytest.raises(ValueError, match="beyond floating point"):
        solve(uphill(40, 0.05, 0.1))
    assert solve(uphill(400, 0.1, 0.6)).start_value == pytest.approx(-steps_uphill(400, 0.6))


@pytest.mark.parametrize("length", [14, 20])
def test_a_free_wait_for_a_rare_prize_beats_giving_up(length):
    def climb(state):
        return [(0.1, state + 1, float(state + 1 == length), state + 1 == length), (0.9, max(state - 1, 0), 0.0, False)]

    rows = [[[(1.0, length, 0.9, True)], climb(state)] for state in range(length)]
    solution = solve(TabularMDP.from_transitions([*rows, [[(1.0, length, 0.0, True)]] * 2]))
    assert solution.start_value == pytest.approx(1)
    assert solution.policy[:length].all()


def test_a_slow_way_among_ties_is_not_refused():
    rows = [
        [[(p, state + 1, 0.0, False), (1 - p, max(state - 1, 0), 0.0, False)] for p in (0.1, 0.9)]
        for state in range(300)
    ]
    toss = [(0.5, 300, 1.0, True), (0.5, 300, 0.0, True)]
    assert solve(TabularMDP.from_transitions([*rows, [toss] * 2])).start_value == pytest.approx(0.5)


def test_elimination_agrees_with_a_dense_solve():
    rng = np.random.default_rng(0)
    moves = (rng.random((300, 300)) < 0.01) * rng.random((300, 300)) * (1 - np.eye(300))
    moves /= moves.sum(axis=1, keepdims=True) + 0.1
    sides = rng.normal(size=(300, 2))
    found = absorbing._by_elimination(absorbing.Chain(sparse.csr_matrix(moves), 1 - moves.sum(axis=1)), sides)
    np.testing.assert_allclose(found, np.linalg.solve(np.eye(300) - moves, sides), atol=1e-11)


@pytest.mark.parametrize(("gamma", "ending"), [(1 - 1e-9, 0), (1 - 1e-12, 0), (1 - 1e-15, 0), (1, 1e-13), (1, 1e-17)])
@pytest.mark.parametrize("seed", range(4))
def test_solve_finds_the_best_of_all_policies_however_far_it_looks(gamma, ending, seed):
    rng = np.random.default_rng(seed)

    def row():
        p, reward = rng.random(), rng.normal(seed % 3 - 1, 0.1)
        return [(p, rng.integers(4), reward, False), (1 - p, rng.integers(4), reward, False), (ending, 0, 0.0, True)]

    mdp = TabularMDP.from_transitions([[row(), row()] for _ in range(4)])
    best = float(max(exact_values(mdp, policy, gamma)[0] for policy in itertools.product(range(2), repeat=4)))
    solution = solve(mdp, gamma)
    assert solution.start_value == pytest.approx(best, rel=1e-9)
    assert float(exact_values(mdp, solution.policy, gamma)[0]) == pytest.approx(best, rel=1e-9)

    env = OptionActions(TabularEnv(mdp), [(None, 1, 0.25)])
    assert solve(env, gamma).start_value == pytest.approx(best, rel=1e-9)
    assert evaluate(env, np.full(4, 2), gamma)[0] == pytest.approx(float(exact_values(mdp, [1] * 4, gamma)[0]))


def test_the_rounding_of_float32_is_neither_a_discount_nor_a_gain():
    thirds = np.full((11, 3), 1 / 3, np.float32)
    assert evaluate(uphill(10, 0.05, 0.1, 0.15), thirds)[0] == pytest.approx(-steps_uphill(10, 0.1))
    mdp = TabularMDP.from_arrays(thirds[None, :3], np.ones(3))
    assert solve(mdp, 1 - 1e-8).q[0, 0] == pytest.approx(1e8, rel=1e-7)
    assert evaluate(mdp, [0, 0, 0], horizon=1000)[0] == pytest.approx(1000, rel=1e-12)


def test_a_large_chain_is_solved_in_another_process():
    env = gym.make("Compose/Grid-v0", layout=["S" + "." * 120_000 + "G"])
    assert evaluate(env, np.ones(120_002, int))[0] == -120_001

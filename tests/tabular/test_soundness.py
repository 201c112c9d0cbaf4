"""With default arguments, the agents that count a model find the optimal policy of any finite problem."""

import gymnasium as gym
import numpy as np
import pytest
from finite_problems import FAMILIES, env_of, many_traps, one_choice_for_life, random_table, scaled, with_four_actions
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import CQPlanner, DynaQ, LandmarkPlanner, MacroPlanner, PrioritizedSweeping
from baselines.algorithms.flat_planners.parts.outcomes import OWN
from compose_envs import TabularMDP, evaluate, solve
from compose_envs.envs import TabularEnv

AGENTS = [PrioritizedSweeping, CQPlanner, MacroPlanner, LandmarkPlanner, DynaQ]


def shortfall(env, model, limit=100):
    """As a share of the optimum."""
    optimum = solve(env, horizon=limit).start_value
    return (optimum - evaluate(env, model)) / abs(optimum)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6), exponent=st.integers(-6, 6))
def test_every_family_is_solved_at_any_scale(family, seed, exponent):
    env = env_of(with_four_actions(scaled(family(np.random.default_rng(seed)), 10.0**exponent)))
    model = AGENTS[seed % len(AGENTS)]("TablePolicy", env, seed=seed).learn(200_000)
    assert shortfall(env, model) < 0.05


@pytest.mark.parametrize("cls", [PrioritizedSweeping, DynaQ])
@pytest.mark.parametrize(
    ("env_id", "limit"), [("FrozenLake-v1", 100), ("FrozenLake8x8-v1", 200), ("CliffWalking-v1", 100)]
)
def test_toy_text_is_solved(cls, env_id, limit):
    env = gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_env(gym.make(env_id))), limit)
    assert shortfall(env, cls("TablePolicy", env, seed=0).learn(1_000_000), limit) < 0.05


@pytest.mark.parametrize("cls", [PrioritizedSweeping, DynaQ])
@pytest.mark.parametrize("family", [one_choice_for_life, many_traps])
def test_a_few_long_episodes_are_enough_where_there_is_no_way_back(family, cls):
    env = env_of(with_four_actions(family(np.random.default_rng(1))), limit=1000)
    assert shortfall(env, cls("TablePolicy", env, seed=0).learn(500_000), 1000) == pytest.approx(0, abs=1e-9)


def test_an_endless_problem_gets_its_discounted_values():
    """One state pays 1 and the other 3, in turn."""
    env = env_of([[[(1.0, 1, 1.0, False)]], [[(1.0, 0, 3.0, False)]]])
    model = PrioritizedSweeping("TablePolicy", env, seed=0).learn(1000)
    assert model.q_table[0, 0] == pytest.approx((1 + 0.999 * 3) / (1 - 0.999**2), rel=1e-4)


@pytest.mark.parametrize("compiled", [True, False])
def test_the_model_grows_to_hold_every_outcome(compiled, tmp_path):
    env = env_of(random_table(np.random.default_rng(0), n_states=40, n_actions=1, n_outcomes=40))
    model = PrioritizedSweeping("TablePolicy", env, compiled=compiled, seed=0).learn(3000)
    model.save(tmp_path / "model")
    arrays = PrioritizedSweeping.load(tmp_path / "model").policy.arrays
    counted = np.zeros((40, 40))
    for state, (first, size) in enumerate(
        zip(arrays["first_slots"][:, OWN], arrays["n_outcomes"][:, OWN], strict=True)
    ):
        counted[state, arrays["successors"][OWN, first : first + size]] = arrays["counts"][OWN, first : first + size]
    assert counted.sum() == 3000
    assert np.count_nonzero(counted) > 700
    assert (counted.sum(axis=1) == arrays["row_visits"]).all()


def test_planning_work_is_bounded():
    env = env_of(random_table(np.random.default_rng(0), n_states=40, n_actions=4, n_outcomes=40))
    model = PrioritizedSweeping("TablePolicy", env, backups_per_step=10, max_backups=1000, seed=0).learn(50_000)
    assert model.n_backups < 3 * 10 * 50_000 / 20  # three kinds of work, and most moves have over 20 outcomes


def in_contexts(env, size):
    """Shows state s as the observation s % size in the context s // size."""
    space = spaces.Dict(observation=spaces.Discrete(size), task=spaces.Discrete(env.observation_space.n // size))
    return gym.wrappers.TransformObservation(env, lambda s: {"observation": s % size, "task": s // size}, space)


STAY, LEAVE = [(1.0, 0, -1, False)], [(1.0, 0, -6, True)]
CONTEXTS_THAT_DIFFER = {  # what action 0 does at observation 0, in two contexts. Observation 1 is next to the goal
    "a door": (STAY, [(1.0, 1, -1, False)]),
    "a toll": ([(1.0, 1, -1, False)], [(1.0, 1, -9, False)]),
    "the odds": ([(0.9, 1, -1, False), (0.1, 0, -1, False)], [(0.1, 1, -1, False), (0.9, 0, -1, False)]),
    "a stop": ([(0.5, 0, -1, True), (0.5, 0, -1, False)], STAY),
}


@pytest.mark.parametrize("first_moves", CONTEXTS_THAT_DIFFER.values(), ids=CONTEXTS_THAT_DIFFER)
def test_moves_are_shared_only_where_they_work_alike(first_moves):
    moves = []
    for context, first_move in enumerate(first_moves):
        rows = [[first_move, LEAVE], [[(1.0, 1, -1, True)], STAY]]
        moves += [[[(p, 2 * context + to, *rest) for p, to, *rest in move] for move in row] for row in rows]
    mdp = TabularMDP.from_transitions(moves, start=[0.5, 0, 0.5, 0])
    env = in_contexts(gym.wrappers.TimeLimit(TabularEnv(mdp), 100), 2)
    model = CQPlanner("TablePolicy", env, seed=0).learn(1000)
    assert evaluate(env, model) == pytest.approx(solve(mdp).start_value)


@pytest.mark.parametrize("cls", [CQPlanner, DynaQ])
def test_blackjack_is_taken_as_it_is(cls):
    """Any table of basic strategy sticks on 20."""
    model = cls("TablePolicy", gym.make("Blackjack-v1"), seed=0).learn(2500)
    assert [model.predict((20, dealer, 0), deterministic=True)[0] for dealer in (6, 8, 10)] == [0, 0, 0]

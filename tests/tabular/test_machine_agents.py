"""The agents that are told the tasks."""

import gymnasium as gym
import numpy as np
import pytest

from baselines import HRM, CounterfactualQLearning, QLearning, ShapedQLearning, SpelledCQLearning
from compose_envs import RewardMachine, evaluate, solve, success_rate
from compose_envs.wrappers import CompositeTask, RewardShaping

TOLLS = RewardMachine(
    [(0, 0, "!A&!B", -0.1), (0, 1, "A", 0.5), (1, 1, "!A&!B", 0), (1, 0, "B", 2), (1, 2, "A&!B", 1)], terminal=[2]
)
TASKS = {"A": 1, TOLLS: 0, "avoid(A, B * 2)": 0, "forever(B > A)": 0}
SETTINGS = {"learning_rate": 0.5, "gamma": 0.9, "q_init": 2, "seed": 0}


def room():
    return gym.make("Compose/Room-v0", layout=["A..!", ".#..", "...B"], tasks=TASKS, max_episode_steps=50)


def lake():
    inner = gym.make("FrozenLake-v1", is_slippery=False)
    return CompositeTask(inner, {"A": {3}, "B": {13}}, TASKS, failure_reward=-2, keep_reward=True)


@pytest.mark.parametrize("make", [room, lake])
@pytest.mark.parametrize("shaping", [False, True])
def test_crm_learns_the_exact_values_of_machines_that_it_never_plays(make, shaping):
    env = make()
    env.reset(options={"task": "forever(B > A)", "keep": True})
    model = CounterfactualQLearning("TablePolicy", env, learning_rate=1, gamma=0.5, epsilon=1, shaping=shaping, seed=0)
    exact = solve(RewardShaping(env, 0.5) if shaping else env, gamma=0.5).q
    is_learnt = model.learn(10_000).q_table != 0
    assert is_learnt.sum() > 0.9 * (exact != 0).sum()
    assert np.mean(np.isclose(model.q_table, exact, atol=1e-3)[is_learnt]) > 0.99


def test_shaped_q_learning_is_q_learning_on_the_shaping_wrapper():
    arguments = {"gamma": 0.9, "q_init": (0, 1), "seed": 0}
    ours, plain = ShapedQLearning("TablePolicy", room(), **arguments), QLearning("TablePolicy", room(), **arguments)
    plain.set_env(RewardShaping(room(), 0.9))
    plain.set_parameters(ours.get_parameters())
    plain.set_random_seed(0), ours.set_random_seed(0)
    assert np.allclose(ours.learn(500).q_table, plain.learn(500).q_table, atol=1e-5)


def test_hrm_heads_for_the_nearer_copy_of_a_goal_where_crm_finds_the_better_one():
    def env():
        return gym.make("Compose/Room-v0", layout=["AS..A.B"], tasks=["A > B"], step_reward=0, max_episode_steps=50)

    steps = [
        cls("TablePolicy", env(), **SETTINGS).learn(5000).test().steps[0] for cls in (HRM, CounterfactualQLearning)
    ]
    assert steps == [7, 5]


def test_hrms_controller_picks_the_better_order_and_repeats_a_loop():
    env = gym.make("Compose/Room-v0", layout=["CA.S.B"], tasks=["A & B > C", "forever(A)"], step_reward=0)
    model = HRM("TablePolicy", env, seed=0).learn(200_000)
    assert evaluate(env, model, gamma=0.9) == pytest.approx(solve(env, gamma=0.9).start_value)


@pytest.mark.parametrize("cls", [CounterfactualQLearning, HRM])
def test_on_an_env_with_other_tasks_it_keeps_what_it_has_learnt(cls):
    def env(task):
        return gym.make("Compose/Room-v0", layout=["A.S.B"], tasks=[task], step_reward=0)

    model = cls("TablePolicy", env("A > B"), **SETTINGS).learn(1000)
    learnt = model.q_table.tolist()
    with pytest.raises(ValueError, match="laid out for other tasks"):
        model.set_env(env("B & A"))
    assert model.q_table.tolist() == learnt
    assert model.gym_env().unwrapped.tasks == ["A > B"]
    assert model.learn(3000).test().steps[0] == 6


def test_a_spelled_command_must_be_a_sequence():
    with pytest.raises(ValueError, match="plain sequences"):
        SpelledCQLearning("TablePolicy", gym.make("Compose/Room-v0", tasks=["A & B"]))


def test_a_spelled_command_teaches_the_gate_about_a_task_that_is_never_played():
    tasks = {"A": 1, "B": 1, "A > B": 1, "B > A": 1, "A > B > A": 0, "B > A > B": 0}
    env = gym.make("Compose/Room-v0", layout=["A...B"], tasks=tasks)
    model = SpelledCQLearning("TablePolicy", env, learning_rate=0.1, n_modules=2, beta_period=10, seed=0).learn(50_000)
    modules = [model.module({"observation": 2, "task": task, "progress": [0] * 4}) for task in range(6)]
    assert modules in ([0, 1] * 3, [1, 0] * 3)
    assert success_rate(env, model) == pytest.approx(1)

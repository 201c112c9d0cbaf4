"""What training on some tasks and testing on others needs: the awaited observation, weights and the sampler."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import QLearning
from compose_envs import RewardMachine, TabularMDP, sample_tasks, success_rate
from compose_envs.tasks.task_set import TaskSet
from compose_envs.wrappers import CompositeTask


def room(tasks, **kwargs):
    return gym.make("Compose/Room-v0", layout=["SABC"], tasks=tasks, **kwargs)


def corridor(tasks, **kwargs):
    return CompositeTask(gym.make("Compose/Grid-v0", layout=["S...G"]), {"A": {1}, "B": {2}, "C": {3}}, tasks, **kwargs)


both = pytest.mark.parametrize("make", [room, corridor])


@both
@pytest.mark.parametrize("form", [str, RewardMachine.from_task])
def test_awaited_says_what_is_next_and_what_to_avoid(make, form):
    env = make([form("avoid(C, A) > B & C")], obs_type="awaited")
    seen = [env.reset()[0], *(env.step(1)[0] for _ in range(3))]
    assert [one["awaited"].tolist() for one in seen] == [[1, 0, 0], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert [one["avoided"].tolist() for one in seen] == [[0, 0, 1], *[[0, 0, 0]] * 3]
    assert all(one in env.observation_space for one in seen)
    assert env.observation_space == make(["A", "B * 9", "forever(C)"], obs_type="awaited").observation_space


def test_a_machine_that_only_charges_awaits_the_way_to_its_least_cost():
    machine = RewardMachine([(0, 0, "!A", -2), (0, 1, "A", -2), (1, 1, "!B", -2), (1, 0, "B", -1)])
    observation, _ = room([machine], obs_type="awaited").reset()
    assert (observation["awaited"].tolist(), observation["avoided"].tolist()) == ([1, 0, 0], [0, 0, 0])


@both
def test_tasks_are_drawn_by_their_weights(make):
    env = make({"A": 3, "B": 1, "C": 0})
    env.reset(seed=0)

    def shares():
        drawn = np.bincount([env.reset()[0]["task"] for _ in range(2000)], minlength=3) / 2000
        exact = TabularMDP.from_env(env).start.reshape(-1, len(env.unwrapped.layout.cells)).sum(axis=1)[:3]
        assert drawn == pytest.approx(exact, abs=0.04)
        return exact.tolist()

    assert shares() == [0.75, 0.25, 0]
    for pick, expected in [(["B", 2], [0, 0.5, 0.5]), ({"A": 1, "C": 3}, [0.25, 0, 0.75]), (None, [0.75, 0.25, 0])]:
        env.reset(options={"task": pick, "keep": True})
        assert shares() == expected


@pytest.mark.parametrize("tasks", [{"A": -1}, {"A": 0}, {"A": "often"}, {"A": float("nan")}])
def test_bad_weights_are_refused(tasks):
    with pytest.raises(ValueError, match="weight"):
        room(tasks)


def finishes(task, goals):
    """After how many visits the task is over, and how, for every order of the goals."""
    automaton, endings = TaskSet([task], goals)[0], []
    for order in itertools.permutations(goals):
        trail = list(itertools.accumulate(order, lambda progress, goal: automaton.step(progress, {goal})[0], initial=0))
        endings.append((sum(map(automaton.done, trail)), sum(map(automaton.failed, trail))))
    return tuple(endings)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([">", ">&", ">&|"]), st.sampled_from([0, 0.5]))
def test_no_two_sampled_tasks_mean_the_same(seed, operators, avoid):
    train, test = split = sample_tasks("ABCD", 20, 8, seed, operators=operators, avoid=avoid)
    assert split == sample_tasks("ABCD", 20, 8, seed, operators=operators, avoid=avoid)
    assert (len(train), len(test), train[:4]) == (20, 8, list("ABCD"))
    assert len({finishes(task, "ABCD") for task in train + test}) == 28


def test_the_sampler_finds_all_fifteen_sequences_and_no_more():
    train, test = sample_tasks("ABC", 11, 4)
    assert {*train, *test} == {" > ".join(goals) for n in (1, 2, 3) for goals in itertools.permutations("ABC", n)}
    assert test != sample_tasks("ABC", 11, 4, seed=1).test
    with pytest.raises(ValueError, match="found only 15"):
        sample_tasks("ABC", 12, 4)


def test_a_table_over_the_awaited_observation_runs_compiled_and_solves_new_tasks():
    train, test = sample_tasks("ABC", 11, 4)
    compiled, stepped = (
        QLearning("TablePolicy", gym.make("Compose/Room-v0", tasks=train, obs_type="awaited"), 0.5, seed=0, compiled=c)
        for c in (True, False)
    )
    assert (compiled.learn(3000).loop, stepped.learn(3000).loop) == ("compiled", "stepped")
    assert np.array_equal(compiled.q_table, stepped.q_table)
    assert len(compiled.q_table) == 4 * 55  # waiting for A, B, C or nothing
    model = QLearning("TablePolicy", gym.make("Compose/Room-v0", tasks=list("ABC"), obs_type="awaited"), 0.5, seed=0)
    assert success_rate(gym.make("Compose/Room-v0", tasks=test, obs_type="awaited"), model.learn(100_000)) > 0.99

"""The two envs for networks, against searches that read only their observations."""

from collections import deque

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3 import DQN, HerReplayBuffer

from compose_envs import solve

MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def distance(start, successors, is_goal):
    steps, waiting = {start: 0}, deque([start])
    while not is_goal(waiting[0]):
        here = waiting.popleft()
        for there in successors(here):
            if there not in steps:
                steps[there] = steps[here] + 1
                waiting.append(there)
    return steps[waiting[0]]


def letters(**kwargs):
    return gym.make("Compose/Letters-v0", **{"levels": 6, "size": 5, "n_letters": 3} | kwargs)


@given(st.integers(0, 10**6), st.permutations("ABC"), st.integers(4, 6))
def test_the_optimum_of_a_level_is_the_shortest_walk_on_the_map_that_the_agent_sees(level, order, size):
    env = letters(levels=[level], size=size, tasks=[" > ".join(order)], step_reward=-1, success_reward=0)
    view = env.reset(seed=0)[0]["observation"]
    assert view.sum(axis=(0, 1)).tolist() == [2, 2, 2]

    def successors(state):
        row, column, done = state
        for down, right in MOVES:
            cell = (row + down) % size, (column + right) % size
            yield *cell, done + int(view[cell]["ABC".index(order[done])])

    shortest = distance((size // 2, size // 2, 0), successors, lambda state: state[2] == 3)
    assert solve(env).start_value == pytest.approx(-shortest)


@given(st.lists(st.integers(0, 3), max_size=12))
def test_the_map_moves_against_the_agent_and_wraps_around(actions):
    env = letters(tasks=["A > B > C > A > B > C > A > B > C > A > B > C > A"])
    view = env.reset(seed=1)[0]["observation"]
    for action in actions:
        view = np.roll(view, np.negative(MOVES[action]), axis=(0, 1))
        np.testing.assert_array_equal(env.step(action)[0]["observation"], view)


def test_a_level_is_the_same_in_any_pool_and_the_levels_take_the_tasks_in_turn():
    tasks = ["A", "B > C", "A & C"]
    alone = letters(levels=[4], tasks=tasks).reset()[0]
    among_others = letters(tasks=tasks).reset(options={"level": 4})[0]
    np.testing.assert_array_equal(alone["observation"], among_others["observation"])
    assert alone["task"] == among_others["task"] == 1


def test_awaited_tasks_show_the_next_letters():
    env = letters(tasks=["B > C", "A & C"], obs_type="awaited")
    assert [env.reset(options={"task": task})[0]["awaited"].tolist() for task in (0, 1)] == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("env_id", "kwargs", "message"),
    [
        ("Letters", {"size": 3, "n_letters": 5}, "leaves no room"),
        ("Letters", {"levels": 10**7}, "levels"),
        ("Letters", {"tasks": ["A > Z"]}, "Z"),
        ("Letters", {"tasks": ["A"], "n_composite": 3}, "no effect"),
        ("GoalMaze", {"layout": "rooms:101x101:0"}, "has room for"),
        ("GoalMaze", {"layout": [".#."]}, "No goal can be reached"),
    ],
)
def test_bad_arguments_are_named(env_id, kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make(f"Compose/{env_id}-v0", **kwargs)


@pytest.mark.parametrize(
    ("env_id", "obs_type"),
    [("Letters", kind) for kind in ("awaited", "pixels", "index")]
    + [("GoalMaze", kind) for kind in ("factored", "pixels", "index")],
)
def test_every_observation_is_valid_and_the_same_in_a_vector_env(env_id, obs_type):
    kwargs = {"id": f"Compose/{env_id}-v0", "levels": [7], "obs_type": obs_type}
    env, envs = gym.make(**kwargs), gym.make_vec(num_envs=2, **kwargs)
    check_env(env.unwrapped)
    env.reset()
    envs.reset()
    for action in (0, 1, 1):
        _, second = gym.vector.utils.iterate(envs.observation_space, envs.step([3, action])[0])
        np.testing.assert_equal(second, env.step(action)[0])


@given(st.integers(0, 1000))
def test_the_optimum_of_an_episode_is_the_shortest_path_to_the_told_goal(seed):
    env = gym.make("Compose/GoalMaze-v0", layout=f"maze:7x9:{seed}", goal_reward=0)
    observation, _ = env.reset(seed=seed)
    start, goal = (tuple(observation[key].tolist()) for key in ("achieved_goal", "desired_goal"))
    floor = set(map(tuple, env.unwrapped.layout.cells))

    def successors(cell):
        return floor & {(cell[0] + down, cell[1] + right) for down, right in MOVES}

    assert start != goal
    assert solve(env).q[env.unwrapped.state].max() == pytest.approx(-distance(start, successors, goal.__eq__))


def test_levels_that_are_held_out_are_other_pairs():
    def pairs(levels):
        return set(np.flatnonzero(gym.make("Compose/GoalMaze-v0", layout=["..."], levels=levels).unwrapped.mdp.start))

    assert len(pairs(None)) == 3 * 2
    assert pairs(4) | pairs([4, 5]) == pairs(None)
    assert not pairs(4) & pairs([4, 5])


def test_sb3s_her_takes_the_goal_maze_and_gets_its_true_rewards():
    env = gym.make("Compose/GoalMaze-v0", layout=["..."], max_episode_steps=5)
    env.reset(options={"start": (0, 0), "goal": (0, 2)})
    for _ in range(2):
        observation, reward, terminated, _, info = env.step(1)
        assert env.unwrapped.compute_reward(observation["achieved_goal"], observation["desired_goal"], info) == reward
    assert terminated
    model = DQN("MultiInputPolicy", env, replay_buffer_class=HerReplayBuffer, learning_starts=10, buffer_size=99)
    assert model.learn(30)._n_updates > 0

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compose_envs import solve


def test_the_rooms_mean_optimal_steps():
    env, steps = gym.make("Compose/Room-v0"), []
    for task in range(6):
        env.reset(options={"task": task})
        steps.append((1 - solve(env).start_value) / 0.05)
    np.testing.assert_allclose(steps, [7.154, 6.115, 5.538, 17.154, 14.115, 25.154], atol=5e-4)


def test_only_the_next_goal_sets_its_bit():
    env = gym.make("Compose/Room-v0", layout=["SBA"], tasks=["A > B"])
    env.reset(seed=0)
    results = [env.step(action) for action in (1, 1, 3)]
    assert [obs["progress"].tolist() for obs, *_ in results] == [[0, 0], [1, 0], [1, 1]]
    assert [result[1:3] for result in results] == [(-0.05, False), (-0.05, False), (0.95, True)]


def test_options_last_one_episode_unless_kept():
    env = gym.make("Compose/Grid-v0")
    assert [env.reset(options=o)[0] for o in ({"start": (0, 1), "goal": (0, 2)}, None)] == [1, 32]
    assert env.unwrapped.goal == (12, 12)
    options = [{"start": (0, 1), "keep": True}, None, {"start": None}, None, {"start": None, "keep": True}, None]
    assert [env.reset(options=o)[0] for o in options] == [1, 1, 32, 1, 32, 32]
    env = gym.make("Compose/GoalGrid-v0")
    env.reset(options={"goal": (2, 3)}), env.reset()
    assert env.step(1)[2]
    room = gym.make("Compose/Room-v0")
    room.reset(options={"task": "B>C", "keep": True})
    assert {room.reset()[0]["task"] for _ in range(20)} == {4}


@given(st.integers(0, 10**6), st.integers(5, 9))
def test_generated_rooms_are_solvable_and_seeded_apart(layout_seed, size):
    env, twin = (gym.make("Compose/RandomRoom-v0", layout_seed=layout_seed, size=size) for _ in range(2))
    env.reset(seed=1), twin.reset(seed=2)
    assert env.unwrapped.tasks == twin.unwrapped.tasks
    assert len(set(env.unwrapped.tasks)) == 10
    assert np.isfinite(solve(env).start_value)
    np.testing.assert_array_equal(env.unwrapped.mdp.next_state, twin.unwrapped.mdp.next_state)


@pytest.mark.parametrize("env_id", ["Compose/Grid-v0", "Compose/Room-v0"])
def test_compute_reward_matches_step_in_batches(env_id):
    env = gym.make(env_id, layout=["S.G", "..!"], obs_type="goal")
    env.reset(seed=0)
    results = []
    for action in np.random.default_rng(0).integers(4, size=200):
        results.append(env.step(action))
        if results[-1][2]:
            env.reset()
    achieved, desired = (np.array([obs[key] for obs, *_ in results]) for key in ("achieved_goal", "desired_goal"))
    rewards = [result[1] for result in results]
    assert len(set(rewards)) == 3
    np.testing.assert_allclose(env.unwrapped.compute_reward(achieved, desired, [{}] * 200), rewards)


@pytest.mark.parametrize("action", [4, -1, np.nan, 0.5, "1", None, [1]])
def test_bad_actions_are_refused(action):
    env = gym.make("Compose/Grid-v0")
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(), env.step(0), env.reset()
    with pytest.raises(ValueError, match="from 0 to 3"):
        env.step(action)


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"slip": 1.5}, "slip"),
        ({"slip": float("nan")}, "slip"),
        ({"obs_type": "pixel"}, "Did you mean 'pixels'"),
        ({"goal": (15, 0)}, "row"),
        ({"start": (12, 12)}, "is the goal"),
        ({"layout": "four-rooms", "start": (0, 0)}, "wall"),
        ({"legend": {"x": "lava"}}, "wall, floor, start, goal, hazard"),
    ],
)
def test_bad_arguments_are_named(kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Compose/Grid-v0", **kwargs)


def test_an_env_whose_goal_has_moved_steps_as_a_new_one_does():
    rng, moved = np.random.default_rng(0), gym.make("Compose/Grid-v0", layout=["S...", ".#..", "...G"], slip=0.3)
    for seed, goal in enumerate([(0, 2), (2, 0), None, (0, 1), (0, 2), None]):
        new = gym.make("Compose/Grid-v0", layout=["S...", ".#..", "...G"], slip=0.3, goal=goal)
        moved.reset(seed=seed, options=goal and {"goal": goal}), new.reset(seed=seed)
        for action in rng.integers(4, size=200).tolist():
            step = moved.step(action)
            assert step == new.step(action)
            if step[2]:
                moved.reset(options=goal and {"goal": goal}), new.reset()


def test_a_frame_is_the_callers_own():
    env = gym.make("Compose/Grid-v0", render_mode="rgb_array")
    env.reset()
    frame = env.render()
    expected, frame[:] = frame.copy(), 0
    np.testing.assert_array_equal(env.render(), expected)

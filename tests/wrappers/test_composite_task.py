import gymnasium as gym
import minigrid  # noqa: F401
import numpy as np
import pytest

from compose_envs import solve
from compose_envs.envs import TabularEnv
from compose_envs.wrappers import CompositeTask, MacroActions, OptionActions, RecordRegret

TAXI = next(name for name in gym.registry if name.startswith("Taxi"))


def lake(slippery=False, **kwargs):
    return CompositeTask(gym.make("FrozenLake-v1", is_slippery=slippery), {"A": {2}, "B": {8}}, ["A > B"], **kwargs)


def test_a_goal_crossed_in_a_macro_counts():
    env = MacroActions(lake(), [[2, 2, 0], [0, 1, 1]])
    env.reset()
    assert env.step(4)[0]["progress"].tolist() == [1, 0]
    _, reward, terminated, _, info = env.step(5)
    assert (reward, terminated, info["is_success"]) == (pytest.approx(0.85), True, True)
    assert solve(env).start_value == pytest.approx(1 - 6 * 0.05)


def test_it_refuses_to_go_outside_extended_actions():
    with pytest.raises(ValueError, match="inside"):
        CompositeTask(gym.make("Compose/GridMacro-v0"), {"A": {3}}, ["A"])


def test_a_hole_is_a_failure_and_never_the_best_plan():
    env = lake(failure_reward=-3)
    env.reset(), env.step(1)
    _, reward, terminated, _, info = env.step(2)
    assert (reward, terminated, info["is_success"]) == (-3.05, True, False)
    env = RecordRegret(lake(slippery=True))
    policy, wins = solve(env).policy, []
    for seed in range(300):
        (observation, _), done = env.reset(seed=seed), False
        while not done:
            state = observation["observation"] + 16 * observation["progress"][0]
            observation, _, terminated, truncated, info = env.step(int(policy[state]))
            done = terminated or truncated
        wins.append(info["is_success"])
    assert np.mean(wins) > 0.95
    assert np.mean(env.regrets) == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize(
    ("env_id", "goals", "actions"),
    [
        (TAXI, {"A": lambda s: s // 100 == 0, "B": lambda s: s // 100 == 4}, [1] * 4 + [0] * 4),
        ("MountainCar-v0", {"A": lambda o: o[1] < -0.005, "B": lambda o: o[1] > 0.005}, [0] * 20 + [2] * 40),
        ("MiniGrid-Empty-5x5-v0", {"A": lambda o: o["direction"] == 1, "B": lambda o: o["direction"] == 0}, [1, 0]),
    ],
)
def test_all_three_wrappers_stack_on_other_peoples_envs(env_id, goals, actions):
    env = CompositeTask(gym.make(env_id), goals, ["A > B"])
    n = env.action_space.n
    env = OptionActions(MacroActions(env, [actions]), [(None, n, lambda obs: 1.0)])
    assert env.reset(seed=0)[0] in env.observation_space
    observation, reward, terminated, _, info = env.step(n + 1)
    assert (terminated, info["is_success"], observation["progress"].tolist()) == (True, True, [1, 1])
    assert reward == pytest.approx(1 - 0.05 * info["duration"])


def test_the_wrapper_and_the_room_are_the_same_task():
    tasks = ["A & B", "B > A > B"]
    room = gym.make("Compose/Room-v0", layout=["A.S.B", "..#.."], tasks=tasks, slip=0.2)
    walk = TabularEnv(gym.make("Compose/Grid-v0", layout=["..S.G", "..#.."], slip=0.2).unwrapped.goal_free_mdp)
    assert solve(CompositeTask(walk, {"A": {0}, "B": {4}}, tasks)).start_value == pytest.approx(solve(room).start_value)

import gymnasium as gym
import minigrid  # noqa: F401
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from compose_envs import TabularMDP, solve
from compose_envs.envs import TabularEnv
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers import CompositeTask


class Slider(gym.Env):
    """Each step moves on by a tenth, and pays 2."""

    observation_space, action_space = gym.spaces.Box(0, 1, (2,)), gym.spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tenths = 0
        return np.zeros(2, np.float32), {}

    def step(self, action):
        self.tenths += 1
        return np.array([self.tenths / 10, 0], np.float32), 2.0, False, False, {"tenths": self.tenths}


def steps_until_done(env, action=0):
    env.reset(seed=0)
    return next(step for step in range(1, 10) if env.step(action)[2])


@pytest.mark.parametrize(
    "goal",
    [
        lambda observation: observation[0] > 0.25,
        lambda observation, info: info["tenths"] == 3,
        lambda observation, env: env.unwrapped.tenths == 3,
        lambda observation, env, info: env.unwrapped.tenths + info["tenths"] == 6,
        lambda observation, info=0.25: observation[0] > info,
        {(0.3, 0), (0.9, 0)},
        [np.array([0.3, 0])],
        gym.spaces.Box(np.float32([0.25, -np.inf]), np.float32([0.35, np.inf])),
    ],
)
def test_every_way_to_name_a_goal(goal):
    assert steps_until_done(CompositeTask(Slider(), {"A": goal}, ["A"])) == 3


def test_goals_over_a_dict_may_name_some_of_its_keys():
    env = gym.make("MiniGrid-Empty-5x5-v0")
    env.reset(seed=0)
    whole = [env.step(1)[0] for _ in range(2)][-1]
    for goal in ([whole], [{"direction": 2}, {"direction": 3}], {"direction": 2}):
        assert steps_until_done(CompositeTask(env, {"A": goal}, ["A"]), action=1) == 2


@pytest.mark.parametrize(
    ("env_id", "goal", "message"),
    [
        ("MountainCar-v0", lambda a, b: True, "`info`, `env` or both. This one needs b"),
        ("MountainCar-v0", {(5.0, 0.0)}, "not an observation"),
        ("MountainCar-v0", ["left"], "not an observation"),
        ("MountainCar-v0", gym.spaces.Box(0, 1, (3,)), "shape"),
        ("MiniGrid-Empty-5x5-v0", [{"heading": 1}], "Unknown key"),
        ("MiniGrid-Empty-5x5-v0", {1}, "dicts with direction"),
    ],
)
def test_bad_goals_are_refused(env_id, goal, message):
    with pytest.raises(ValueError, match=message):
        CompositeTask(gym.make(env_id), {"A": goal}, ["A"])


@pytest.mark.parametrize(("task", "steps"), [("A & B", 2), ("A > B", 3), ("avoid(A, B)", 2)])
def test_goals_that_hold_at_once(task, steps):
    env = CompositeTask(Slider(), dict.fromkeys("AB", lambda observation: observation[0] > 0.15), [task])
    assert steps_until_done(env) == steps


def test_a_test_that_looks_at_info_has_no_table():
    env = CompositeTask(gym.make("FrozenLake-v1"), {"A": lambda state, info: info["prob"] == 1}, ["A"])
    with pytest.raises(NoTableError, match="looks at info"):
        solve(env)


def test_an_inner_prize_does_not_make_failing_the_best_plan():
    prize = TabularEnv(
        TabularMDP.from_transitions([[[(1, 1, 0, False)], [(1, 0, 100, True)]], [[(1, 1, 0, False)]] * 2])
    )
    assert solve(CompositeTask(prize, {"A": {1}}, ["A"], keep_reward=True)).start_value == pytest.approx(0.95)


def test_the_inner_reward_can_be_kept():
    env = CompositeTask(Slider(), {"A": {(0.2, 0)}}, ["A"], keep_reward=True)
    env.reset()
    assert [env.step(0)[1] for _ in range(2)] == pytest.approx([1.95, 2.95])
    grid = gym.make("Compose/Grid-v0", layout=["..SG"])
    env = CompositeTask(grid, {"A": {0}}, {"A": 2}, step_reward=0, keep_reward=True, obs_type="awaited")
    assert solve(env).start_value == -1  # two steps to A, which beats ending at G after one
    assert solve(gym.make(EnvSpec.from_json(env.spec.to_json()))).start_value == -1

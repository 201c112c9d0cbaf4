"""The native vector envs with macros, options and reflection, against loops over the single wrappers."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import FlattenObservation, TimeLimit, TransformReward
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.vec_env import DummyVecEnv

from baselines import TableVecEnv
from compose_envs import TableVectorEnv
from compose_envs.envs import TabularEnv
from compose_envs.wrappers import (
    CompositeTask,
    MacroActions,
    Option,
    OptionActions,
    RecordRegret,
    Reflection,
    RewardShaping,
    Skill,
)

UP, RIGHT, DOWN, LEFT = range(4)
TAXI = next(name for name in gym.registry if name.startswith("Taxi"))
IDS = ["GridMacro-v0", "FourRoomsOptions-v0", "GoalGridReflect-v0", "PixelRoomsReflect-v0"]


def grid(**kwargs):
    return gym.make("Compose/GoalGrid-v0", **{"layout": ["S...", ".#..", "...G"], "max_episode_steps": 14} | kwargs)


def lake():
    return gym.make("FrozenLake-v1", is_slippery=False, max_episode_steps=9)


class Rightward:
    def predict(self, observation, deterministic):
        return np.array(RIGHT), None


def toward_the_corner(observation):
    row, column = observation
    return np.array([[-9.0, -9.0 if column == 3 else row + column - 5, -9.0 if row == 2 else row + column - 5, -9.0]])


WITHOUT_CHANCE = {
    "macros": lambda: MacroActions(grid(), [[RIGHT] * 3, [DOWN, 4], [LEFT, LEFT]], capacity=4),
    "macros on pixels": lambda: MacroActions(grid(obs_type="pixels", cell_pixels=2), [[RIGHT, DOWN] * 3]),
    "macros under a wrapper": lambda: FlattenObservation(MacroActions(grid(), [[RIGHT, DOWN] * 3])),
    "macros with masks": lambda: MacroActions(
        gym.make("Compose/Hanoi-v0", n_disks=2, max_episode_steps=9), [[0, 1, 3]]
    ),
    "macros on a lake": lambda: MacroActions(lake(), [[1, 1, 2, 1, 2, 2], [2, 2]]),
    "macros on tasks": lambda: MacroActions(
        RewardShaping(CompositeTask(lake(), {"A": {2}, "B": {8}}, ["A > B"]), 0.9), [[2, 2], [0, 0, 1, 1]]
    ),
    "hallways": lambda: gym.make("Compose/FourRoomsOptions-v0", slip=0, max_episode_steps=30),
    "options alone": lambda: OptionActions(grid(), [({0, 1}, RIGHT, {3}), ({3}, DOWN, 0)], primitives=False),
    "functions and a skill": lambda: OptionActions(
        grid(obs_type="factored"),
        [
            Option(lambda cell: cell[0] < 2, lambda cell: DOWN, lambda cell: cell[0] == 2),
            Option(None, Skill(Rightward(), max_steps=2), 0.0),
        ],
    ),
    "lovr1": lambda: Reflection(grid(start=(1, 2)), [(0, 0), (2, 2)]),
    "lovr2": lambda: Reflection(grid(), [(0, 0), (2, 2)], "lovr2", eta=1),
    "landmarks as options": lambda: Reflection(grid(start=(1, 2)), [(0, 0), (2, 2)], "options"),
    "landmarks as a function": lambda: Reflection(grid(obs_type="factored"), toward_the_corner, "lovr2", eta=2),
}


def assert_same_inner_steps(ours, theirs):
    """Gymnasium keeps a list for each env, and ours a padded row."""
    assert ("duration" in theirs) == ours["_duration"].any()
    for env in np.flatnonzero(ours["_duration"]):
        duration = theirs["duration"][env]
        assert ours["duration"][env] == duration
        np.testing.assert_allclose(
            ours["rewards"][env], [*theirs["rewards"][env], *[0] * 99][: ours["rewards"].shape[1]]
        )
        assert ours["actions"][env, :duration].tolist() == theirs["actions"][env]
    np.testing.assert_equal(ours["action_mask"][ours["_action_mask"]], theirs["action_mask"][theirs["_action_mask"]])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("name", WITHOUT_CHANCE)
def test_gymnasiums_loop_gives_the_same(name, mode):
    make = WITHOUT_CHANCE[name]
    ours, theirs = TableVectorEnv(make(), 5, autoreset_mode=mode), SyncVectorEnv([make] * 5, autoreset_mode=mode)
    (observations, info), (expected, expected_info) = ours.reset(seed=0), theirs.reset(seed=0)
    np.testing.assert_equal((observations, info["action_mask"]), (expected, expected_info["action_mask"]))
    longest = 0
    for actions in np.random.default_rng(0).integers(ours.single_action_space.n, size=(60, 5)):
        (observations, rewards, *flags, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal([observations, *flags], [expected[0], *expected[2:]])
        np.testing.assert_allclose(rewards, expected[1], atol=1e-12)
        assert_same_inner_steps(info, expected_info)
        if "final_info" in expected_info:
            assert_same_inner_steps(info["final_info"], expected_info["final_info"])
        np.testing.assert_equal(ours.call("action_masks"), theirs.call("action_masks"))
        longest = max(longest, info["duration"].max())
    assert longest > 1


@pytest.mark.parametrize("name", WITHOUT_CHANCE)
def test_sb3s_loop_gives_the_same(name):
    make = WITHOUT_CHANCE[name]
    ours, theirs = TableVecEnv(make(), 4), DummyVecEnv([make] * 4)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(1).integers(ours.action_space.n, size=(60, 4)):
        (observations, rewards, dones, infos), expected = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal((observations, dones), (expected[0], expected[2]))
        np.testing.assert_allclose(rewards, expected[1], atol=1e-6)
        for info, other in zip(copy.deepcopy(infos), expected[3], strict=True):
            np.testing.assert_allclose(info.pop("rewards"), other["rewards"], atol=1e-12)
            for key in info.keys() & other.keys() - {"observations"} | {"duration", "actions", "action_mask"}:
                np.testing.assert_equal(info[key], other[key], key)
            assert len(info["observations"]) == info["duration"]
            if name != "macros under a wrapper":  # there the single wrapper reports the observations that it sees
                np.testing.assert_equal(info["observations"], other["observations"])
        np.testing.assert_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))
        np.testing.assert_equal(*([info["action_mask"] for info in envs.reset_infos] for envs in (ours, theirs)))


@given(st.integers(0, 9999))
def test_one_copy_draws_what_the_single_wrapper_draws(random_table, seed):
    rng, table = np.random.default_rng(seed), random_table(seed, n_states=5)
    options = [(rng.random(5) < 0.7, rng.integers(2, size=5), rng.choice([0, 0.3, 1], 5)) for _ in range(2)]
    for wrap in (lambda env: OptionActions(env, options), lambda env: MacroActions(env, [[0, 1, 1], [1, 0]])):
        single = wrap(TimeLimit(TabularEnv(table), 20))
        envs = TableVectorEnv(single, 1)
        envs.reset(seed=seed), single.reset()
        single.unwrapped.np_random = copy.deepcopy(envs.np_random)
        for action in rng.integers(4, size=20).tolist():
            step, expected = envs.step([action]), single.step(action)
            assert [column[0] for column in step[:4]] == list(expected[:4])
            if expected[2] or expected[3]:
                break


@pytest.mark.parametrize("name", IDS)
def test_make_vec_is_native_and_its_spec_makes_it_again(name):
    envs = gym.make_vec(f"Compose/{name}", 3, max_episode_steps=3)
    single = gym.make(f"Compose/{name}")
    for twin in (envs, gym.make_vec(EnvSpec.from_json(envs.spec.to_json())), pickle.loads(pickle.dumps(envs))):
        assert isinstance(twin, TableVectorEnv)
        assert twin.single_action_space == single.action_space
        twin.reset(seed=0)
        steps = [twin.step(np.full(3, single.action_space.n - 1))[4]["duration"][0] for _ in range(3)]
        assert 3 in np.cumsum(steps)  # the time limit counts primitive steps
    for loop in (gym.make_vec(f"Compose/{name}", 2, "sync"), gym.make_vec(single.spec, 2)):
        assert type(loop.envs[0]) is type(single)


def test_a_macro_is_added_once_for_all_copies_and_not_to_the_original():
    single = MacroActions(grid(), capacity=2)
    envs, vec_env = TableVectorEnv(single, 2), TableVecEnv(single, 2)
    envs.reset(seed=0), vec_env.reset()
    assert list(envs.call("add_macro", [RIGHT] * 3)) == vec_env.env_method("add_macro", [RIGHT] * 3) == [4, 4]
    assert envs.step([4, 5])[0].tolist() == vec_env.step(np.array([4, 5]))[0].tolist() == [3, 0]
    assert (envs.get_attr("macros"), single.macros) == (([[RIGHT] * 3],) * 2, [])


def test_each_copy_finds_the_goal_for_itself_and_all_forget_it_when_it_moves():
    envs = TableVectorEnv(Reflection(grid(start=(2, 2)), [(0, 0), (1, 3)]), 2)
    envs.reset(seed=0)
    envs.step([RIGHT, UP])
    assert envs.get_attr("landmark") == (1, None)
    assert envs.reset()[1]["action_mask"][:, 4].tolist() == [1, 0]
    assert envs.reset(options={"goal": (0, 1)})[1]["action_mask"][:, 4].tolist() == [0, 0]
    envs.call("set_goal", 1)
    assert envs.get_attr("landmark") == (0, 0)


def test_taxi_keeps_its_masks():
    taxi, envs = gym.make(TAXI).unwrapped, TableVectorEnv(MacroActions(gym.make(TAXI), [[0, 0]]), 9)
    envs.reset(seed=0)
    states, *_, info = envs.step(np.full(9, 6))
    assert info["action_mask"].tolist() == [[*taxi.action_mask(state), 1] for state in states]


def test_a_reward_that_depends_on_the_time_is_paid_within_a_macro():
    def make():
        empty = gym.make("Compose/MiniGrid-v0", env_id="MiniGrid-Empty-5x5-v0", levels=1, reward="minigrid")
        return MacroActions(empty, [[2, 2, 1, 2, 2]])

    single, envs = make(), TableVectorEnv(make(), 1)
    single.reset(), envs.reset()
    for action in (6, 7):
        expected, step = single.step(action), envs.step([action])
    assert 0 < expected[1] == pytest.approx(step[1][0])
    assert step[4]["rewards"][0].tolist() == pytest.approx(expected[4]["rewards"])


def test_long_actions_outgrow_the_first_room_for_their_steps():
    envs = TableVectorEnv(OptionActions(grid(max_episode_steps=500), [(None, UP, 0)]), 50)
    envs.reset(seed=0)
    _, rewards, _, truncated, info = envs.step(np.full(50, 4))
    assert (rewards == -500).all()
    assert truncated.all()
    assert (info["rewards"] == -1).all()


class Slower(MacroActions):
    pass


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MacroActions(gym.make("CartPole-v1"), [[0, 0]]), "has no table"),
        (lambda: MacroActions(TransformReward(grid(), abs), [[0, 0]]), "TransformReward may change"),
        (lambda: MacroActions(MacroActions(grid(), [[0, 0]]), [[4, 4]]), "not several"),
        (lambda: TimeLimit(MacroActions(grid(), [[0, 0]]), 5), "counts decisions"),
        (lambda: Slower(grid(), [[0, 0]]), "Slower may change"),
        (lambda: Reflection(grid(), 2, is_success=lambda *_: True), "is_success"),
        (lambda: RecordRegret(grid()), "RecordRegret"),
    ],
)
def test_what_a_table_would_leave_out_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        TableVecEnv(make(), 2)


def test_bad_actions_and_endless_options_are_errors():
    envs = TableVectorEnv(OptionActions(grid(max_episode_steps=-1), [(None, UP, 0), (None, {0: RIGHT}, 0)]), 2)
    envs.reset(seed=0)
    for actions, message in (([0, 6], "0 to 5"), ([-1, 0], "0 to 5"), ([4, 0], "has not ended"), ([5, 0], "no action")):
        with pytest.raises(ValueError, match=message):
            envs.step(actions)


def test_a_subclass_with_masks_of_its_own_is_asked_each_time():
    class OnlyAtTheStart(MacroActions):
        def own_mask(self, observation):
            return np.array([True] * 4 + [observation == 0])

    env = OnlyAtTheStart(grid(), [[RIGHT, RIGHT]])
    assert [env.reset()[1]["action_mask"][4], env.step(4)[4]["action_mask"][4]] == [1, 0]


def test_options_follow_a_goal_that_moves():
    def toward_the_goal(seen):
        return RIGHT if seen["desired_goal"][1] > seen["observation"][1] else LEFT

    told = OptionActions(grid(layout=["..S..G"], obs_type="goal"), [(None, toward_the_goal, 0)])
    rooms = gym.make("Compose/FourRoomsOptions-v0", slip=0)
    for single, options, action in ((told, {"goal": (0, 0)}, 4), (rooms, {"goal": (2, 2), "start": (7, 9)}, 11)):
        envs = TableVectorEnv(single, 1)
        envs.reset(), envs.reset(options=options), single.reset(options=options)
        expected = single.step(action)[4]["actions"]
        assert envs.step([action])[4]["actions"].tolist() == [expected]
        assert len(expected) > 1


def test_an_attribute_is_set_for_all_copies_or_none():
    envs = TableVectorEnv(OptionActions(grid(), [(None, UP, 1)]), 2)
    envs.set_attr("primitives", [False, False])
    assert envs.reset()[1]["action_mask"].tolist() == [[0, 0, 0, 0, 1]] * 2
    with pytest.raises(ValueError, match="the same primitives"):
        envs.set_attr("primitives", [False, True])

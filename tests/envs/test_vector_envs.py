"""The native vector envs, against Gymnasium's and SB3's own."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from baselines import TableVecEnv

ROOM = {"layout": ["S.A"], "tasks": ["A"], "max_episode_steps": 4}
ACTIONS = np.random.default_rng(0).choice([1, 1, 3], (30, 3))


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_each_autoreset_mode_is_gymnasiums(mode):
    ours = gym.make_vec("Compose/Room-v0", 3, autoreset_mode=mode, **ROOM)
    theirs = gym.make_vec("Compose/Room-v0", 3, "sync", {"autoreset_mode": mode}, **ROOM)
    assert ours.metadata["autoreset_mode"] is mode
    ours.reset(seed=0), theirs.reset(seed=0)
    for actions in ACTIONS:
        (*step, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(step, expected)
        if mode is AutoresetMode.SAME_STEP:
            np.testing.assert_equal(info.get("final_info"), expected_info.get("final_info"))
            np.testing.assert_equal(list(info.get("final_obs", ())), list(expected_info.get("final_obs", ())))
        if mode is AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            with pytest.raises(gym.error.ResetNeeded):
                ours.step(actions)
            np.testing.assert_equal(*(envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)))


def test_every_method_of_a_vec_env_is_sb3s_or_refused():
    kwargs = ROOM | {"render_mode": "rgb_array"}
    calls = {
        "seed": (3,),
        "set_options": ({"start": (0, 1)},),
        "reset": (),
        "step": (np.array([3, 0]),),
        "get_attr": ("state",),
        "has_attr": ("no_such_thing",),
        "env_method": ("action_masks",),
        "set_attr": ("note", 1),
        "get_images": (),
        "render": (),
        "env_is_wrapped": (gym.wrappers.ClipReward,),
        "close": (),
    }
    inherited = {"step_async", "step_wait", "unwrapped", "getattr_depth_check"}
    assert {name for name in vars(VecEnv) if not name.startswith("_")} <= calls.keys() | inherited
    ours, theirs = TableVecEnv("Compose/Room-v0", 2, **kwargs), make_vec_env("Compose/Room-v0", 2, env_kwargs=kwargs)
    for name, arguments in calls.items():
        np.testing.assert_equal(getattr(ours, name)(*arguments), getattr(theirs, name)(*arguments), name)
    assert ours.env_is_wrapped(Monitor) == [False, False]
    for refused in (
        lambda: ours.set_options([{"task": 0}, {}]),
        lambda: ours.set_attr("note", 2, indices=[0]),
        lambda: ours.env_method("reset"),
    ):
        with pytest.raises(ValueError, match="share one table"):
            refused()


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [
        ("Grid-v0", {}),
        ("Grid-v0", {"slip": 0.6}),
        ("Grid-v0", {"slip": 1.0}),
        ("FourRooms-v0", {}),
        ("Chain-v0", {}),
        ("Gait-v0", {"slip": 0.4}),
    ],
)
def test_each_env_takes_the_outcome_that_its_uniform_number_falls_on(env_id, kwargs):
    table = gym.make(f"Compose/{env_id}", **kwargs).unwrapped.P
    envs = gym.make_vec(f"Compose/{env_id}", 200, **kwargs)
    states, _ = envs.reset(seed=0)
    envs.action_space.seed(0)
    actions, uniforms = envs.action_space.sample(), copy.deepcopy(envs.np_random).random(200)
    expected = []
    for state, action, uniform in zip(states, actions, uniforms, strict=True):
        probabilities, next_states, *_ = zip(*table[state][action], strict=True)
        expected.append(next_states[np.cumsum(probabilities).searchsorted(uniform, "right")])
    assert envs.step(actions)[0].tolist() == expected


def test_a_list_of_seeds_may_leave_some_out():
    def starts(*seeds):
        envs = gym.make_vec("Compose/Grid-v0", 3, layout=["." * 500 + "G"])
        return [envs.reset(seed=seed)[0].tolist() for seed in seeds][-1]

    assert starts([1, 2, 3]) == starts(9, np.array([1, 2, 3])) != starts([1, 2, 4])
    assert starts(0, [None] * 3) == starts(0, None)
    assert starts(0, [1, None, 3]) == starts(0, [1, None, 3]) != starts(5, [1, None, 3])
    for seeds in ([1, 2], [1, -2, 3]):
        with pytest.raises(ValueError, match="seed"):
            starts(seeds)


def test_a_table_vec_env_takes_a_seed_as_make_vec_env_does():
    seeded, later = TableVecEnv("Compose/Room-v0", 8, seed=3), TableVecEnv("Compose/Room-v0", 8)
    later.seed(3)
    np.testing.assert_equal(seeded.reset(), later.reset())

"""What users of Gymnasium and SB3 are used to."""

import gymnasium as gym
import minigrid  # noqa: F401 (it registers its ids)
import numpy as np
import pytest

from compose_envs import Landmarks, solve
from compose_envs.grid import load_layout
from compose_envs.wrappers import CompositeTask, MacroActions, Option, OptionActions, RecordRegret, Reflection


def lake():
    return gym.make("FrozenLake-v1", is_slippery=False)


@pytest.mark.parametrize(
    "wrap",
    [
        RecordRegret,
        lambda env: CompositeTask(env, {"A": {2}}, ["A"]),
        lambda env: MacroActions(env, [[2, 2]]),
        lambda env: OptionActions(env, [Option(None, 2, 1)]),
        lambda env: Reflection(env, [0]),
    ],
)
def test_an_array_without_dimensions_is_an_action(wrap):
    env = wrap(lake())
    env.reset(seed=0)
    env.step(np.array(2))
    assert env.unwrapped.s == 1


def test_extended_actions_keep_the_envs_numbering():
    shifted = gym.wrappers.TransformAction(lake(), lambda action: action - 10, gym.spaces.Discrete(4, start=10))
    env = OptionActions(MacroActions(shifted, [[12, 12]]), [Option(None, 11, {10})])
    env.reset(seed=0)
    assert env.action_space == gym.spaces.Discrete(6, start=10)
    assert [env.step(action)[4]["actions"] for action in (14, 15)] == [[12, 12], [11, 11]]


def test_a_spec_follows_the_macros_under_other_wrappers():
    macros = MacroActions(gym.make("Compose/Grid-v0"), [[1, 1]], capacity=3)
    env = RecordRegret(macros)
    assert gym.make(env.spec).get_wrapper_attr("macros") == [[1, 1]]
    macros.add_macro([4, 2])
    twin = gym.make(env.spec)
    assert (twin.get_wrapper_attr("macros"), twin.action_space.n) == ([[1, 1], [1, 1, 2]], 7)


def test_a_model_as_an_option_keeps_its_state_and_gets_its_masks():
    class Counting:
        def predict(self, observation, state=None, episode_start=None, deterministic=False, action_masks=None):
            calls.append((state, bool(episode_start[0]), action_masks.tolist()))
            return np.array(1), (state or 0) + 1

    calls, inner = [], MacroActions(gym.make("Compose/Grid-v0", layout=["S....G"]), capacity=1)
    env = OptionActions(inner, [Option(None, Counting(), {2, 3})])
    env.reset(seed=0)
    env.step(5), env.step(5)
    mask = [True] * 4 + [False]
    assert calls == [(None, True, mask), (1, False, mask), (None, True, mask)]


def test_failure_costs_more_than_the_inner_envs_own_longest_episode():
    inner = gym.make("MiniGrid-LavaGapS5-v0")
    env = CompositeTask(inner, {"A": lambda observation: False}, ["A"])
    assert env.failure_reward == pytest.approx(-(0.05 * inner.unwrapped.max_steps + 1))


@pytest.mark.parametrize("layout", ["four-rooms", "dyna-maze", "rooms:9x9:1", ["S.!G"], ["#a.", "S.B"]])
def test_a_printed_layout_reads_back(layout):
    assert np.array_equal(load_layout(str(load_layout(layout))).symbols, load_layout(layout).symbols)


def test_frozen_lakes_map_has_frozen_lakes_shortest_path():
    desc = gym.make("FrozenLake8x8-v1").unwrapped.desc
    assert solve(gym.make("Compose/Grid-v0", layout=desc, legend={"F": "floor", "H": "hazard"})).start_value == -14


@pytest.mark.parametrize(
    ("env_id", "kwargs", "message"),
    [
        ("Compose/Room-v0", {"layout": ["SWA", ".W.", "..."], "tasks": ["A"]}, "'W'.*plays no part"),
        ("Compose/Room-v0", {"layout": ["SXA", "..."], "tasks": ["A"]}, "'X'.*plays no part"),
        ("Compose/Grid-v0", {"layout": ["SHH", "..."], "goal": (1, 2)}, "'H'.*plays no part"),
    ],
)
def test_input_that_would_be_ignored_is_refused(env_id, kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make(env_id, **kwargs)


def test_a_goal_that_no_task_uses_is_no_stray_letter():
    assert solve(gym.make("Compose/Room-v0", layout=["SBCA"], tasks=["A"])).start_value == pytest.approx(0.85)


def test_arguments_without_effect_are_refused():
    with pytest.raises(ValueError, match="cell_pixels has no effect"):
        gym.make("Compose/Grid-v0", cell_pixels=3)
    env = gym.make("Compose/Grid-v0", layout=["S..G"])
    with pytest.raises(ValueError, match="eta has no effect"):
        Landmarks.solve(env, [0, 1], eta=3)
    with pytest.raises(ValueError, match="eta has no effect"):
        Reflection(env, [0, 1], "lovr1", eta=3)


@pytest.mark.parametrize("name", ["start", "goal"])
def test_a_dict_of_cells_is_refused(name):
    with pytest.raises(ValueError, match="not a dict"):
        gym.make("Compose/Grid-v0", layout=["S..G"], **{name: {(0, 1): 1.0, (0, 2): 0.0}})


def test_a_subclass_of_macro_actions_records_its_own_arguments():
    class Repeat(MacroActions):
        def __init__(self, env, n):
            gym.utils.RecordConstructorArgs.__init__(self, n=n)
            MacroActions.__init__(self, env, [[1] * n])

    assert Repeat(lake(), 3).spec.additional_wrappers[0].kwargs == {"n": 3}


def test_a_macro_that_is_added_before_the_first_reset_is_allowed():
    env = MacroActions(lake(), capacity=2)
    env.add_macro([1, 1])
    assert env.action_masks()[4:].tolist() == [True, False]


def test_landmarks_take_the_first_of_equally_good_actions():
    env = gym.make("Compose/GridSlip-v0")
    (policy,) = Landmarks.solve(env, [(7, 7)]).policy
    up, right, down = 0, 1, 2
    for k in range(1, 8):  # on a diagonal through the middle, two directions are alike
        corners = [(7 - k, 7 - k), (7 - k, 7 + k), (7 + k, 7 - k), (7 + k, 7 + k)]
        assert [policy[env.unwrapped.index_of(cell)] for cell in corners] == [right, down, up, up]


def test_regret_of_an_unfinished_episode():
    env = RecordRegret(gym.make("Compose/Grid-v0", layout=[".S.G"], max_episode_steps=5))
    env.reset()
    regrets = []
    for _ in range(5):
        env.step(3)
        regrets.append(env.regret_so_far())
    # The best return is -2. One step left makes it -4, and after that the time limit caps it at -5.
    assert regrets == [2, 3, 3, 3, 0]

"""The public rule API, as a researcher uses it."""

import copy
import inspect
import io
import runpy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_rules import MODES, GoRight, Hesitates, agent, corridor, every_mode
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import baselines
from baselines.rules import (
    Choice,
    Parameter,
    Random,
    Table,
    Variable,
    any_allowed,
    any_best,
    best_value,
    boltzmann,
    check_rule,
    first_best,
)
from compose_envs import evaluate, solve

EXAMPLES = Path(__file__).parents[2] / "examples"
MyQLearning = runpy.run_path(EXAMPLES / "my_rule.py")["MyQLearning"]
MySweeping = runpy.run_path(EXAMPLES / "my_planner.py")["MySweeping"]


@every_mode
def test_the_example_learns_what_q_learning_learns(mode):
    mine = MyQLearning("TablePolicy", "Compose/GridSlip-v0", seed=3, **MODES[mode]).learn(1500)
    ours = baselines.QLearning("TablePolicy", "Compose/GridSlip-v0", seed=3, ties="first", debug=True).learn(1500)
    assert mine.loop == mode
    np.testing.assert_array_equal(mine.q_table, ours.q_table)


def test_the_planner_keeps_the_contract_and_nears_the_exact_optimum():
    assert len(check_rule(MySweeping)) == 4
    env = gym.make("Compose/GridSlip-v0")
    model = MySweeping("TablePolicy", env, seed=0).learn(30_000)
    assert evaluate(env, model.greedy_policy()) @ env.unwrapped.mdp.start > 1.02 * solve(env).start_value


class Counts(Hesitates):
    this_episode = Variable(0, int, lasts="episode")
    visits = Table("rows", dtype=np.int8, lasts="episode")
    longest = Variable(0, int)
    this_task = Variable(10.0)
    ever = Table("rows", lasts="always")
    tasks = Variable(0, int, lasts="always")

    def learn(self, experience):
        self.this_episode += 1
        self.visits[experience.row] += 1
        self.this_task += experience.reward
        self.ever += self.visits

    def end_episode(self):
        self.longest = max(self.longest, self.this_episode)

    def new_task(self):
        self.tasks += 1


@every_mode
def test_each_lifetime_by_hand(mode):
    model = agent(Counts, **MODES[mode]).learn(7)
    model.test(), model.predict(0), model.greedy_policy()
    rule = model.current_rule()
    assert (rule.episodes, rule.this_episode, rule.longest, rule.this_task) == (2, 1, 3, 3)
    assert (rule.visits.tolist(), rule.ever.tolist()) == ([1, 0, 0, 0], [7, 4, 2, 0])
    model.new_task(goal=(0, 2))
    rule = model.current_rule()
    assert (rule.episodes, rule.this_episode, rule.longest, rule.this_task, rule.tasks) == (0, 0, 0, 10, 1)
    assert (rule.visits.sum(), rule.ever.sum()) == (0, 13)


def test_a_copy_learns_on_its_own_tables():
    model = agent(Counts).learn(4)
    twin = copy.deepcopy(model).learn(4, reset_num_timesteps=False)
    assert (model.current_rule().this_episode, twin.current_rule().this_episode) == (1, 2)
    assert (model.current_rule().ever.sum(), twin.current_rule().ever.sum()) == (7, 15)


@every_mode
def test_a_greedy_policy_may_have_a_memory(mode):
    model = agent(Counts, **MODES[mode])
    assert model.learn_episodes(2, test_every=1).tests.steps.tolist() == model.test(2).steps.tolist() == [8, 8]
    assert evaluate_policy(model, Monitor(corridor()), 2) == (-8, 0)


def test_tables_grow_along_every_axis():
    class Pairs(GoRight):
        seen = Table("rows", "rows", dtype=bool)

        def learn(self, experience):
            self.seen[experience.row, experience.next_row] = True

    room = gym.make("Compose/Room-v0", layout=["SAB"], tasks=["A > B"])
    hidden = gym.wrappers.TransformObservation(room, dict, None)
    hidden.unwrapped.observation_space = None  # so that the agent cannot count the contexts beforehand
    hidden.observation_space = gym.make(room.spec).observation_space
    model = agent(Pairs, hidden, debug=True).learn(2)
    assert np.argwhere(model.current_rule().seen).tolist() == [[0, 4], [4, 8]]


def test_hyperparameters_are_arguments_and_attributes():
    class Tunable(GoRight):
        gamma: float = 1
        depth = 2
        share = Parameter(0.5, 0, 1)
        stack = Table("depth", "actions", initial="share")

    model = agent(Tunable, gamma=0.5, depth=3, debug=True)
    assert model.current_rule().stack.tolist() == [[0.5] * 4] * 3
    model.gamma = 0.25
    assert model.current_rule().gamma == 0.25
    assert list(inspect.signature(type(model)).parameters)[:5] == ["policy", "env", "gamma", "depth", "share"]
    by_position = inspect.signature(baselines.QLearning).bind("TablePolicy", "Compose/Grid-v0", 0.5)
    assert by_position.arguments["learning_rate"] == 0.5
    for wrong, error in [({"depth": 0.5}, ValueError), ({"share": 2}, ValueError), ({"gama": 1}, TypeError)]:
        with pytest.raises(error, match=next(iter(wrong))):
            agent(Tunable, **wrong)


BONUS = 1.0


class Worded(GoRight):
    sign = Choice(["plus", "minus"])
    size = 1
    total = Table("size")

    def learn(self, experience):
        self.total[-1] += (BONUS if self.sign == "plus" else -BONUS) * ~experience.terminated


@pytest.mark.parametrize("mode", ["stepped", "python"])
def test_a_live_agent_follows_words_sizes_arrays_and_constants(mode, monkeypatch):
    model = agent(Worded, **MODES[mode]).learn(3)
    assert model.current_rule().total.tolist() == [2]
    model.policy.arrays["total"] = np.array([7.0])
    model.sign, model.size = "minus", 2
    assert model.learn(1).current_rule().total.tolist() == [7, -1]
    monkeypatch.setitem(globals(), "BONUS", 10.0)
    assert model.learn(1).current_rule().total.tolist() == [7, -11]
    monkeypatch.setattr(Worded, "size", 3)
    assert agent(Worded).size == 3


@pytest.mark.parametrize("mode", ["stepped", "python"])
def test_a_table_cannot_be_replaced(mode):
    class Replaces(GoRight):
        def learn(self, experience):
            self.q = self.q * 2

    with pytest.raises(AttributeError, match=r"write self\.q\[:\] ="):
        agent(Replaces, **MODES[mode]).learn(1)


def test_q_learning_takes_the_table_of_a_relative():
    planner = baselines.DynaQ("TablePolicy", corridor(), debug=True).learn(20)
    model = baselines.QLearning("TablePolicy", corridor())
    model.set_parameters(planner.get_parameters())
    np.testing.assert_array_equal(model.q_table, planner.q_table)


def test_a_schedule_reaches_compiled_code():
    model = MyQLearning("TablePolicy", corridor(), lambda remaining: remaining, gamma=0.0, epsilon=0.0, seed=0).learn(4)
    assert model.q_table[0, :2].tolist() == [-1, -0.75]


def test_a_file_names_the_users_agent():
    MyQLearning("TablePolicy", corridor(), epsilon=0.3).save(file := io.BytesIO())
    assert MyQLearning.load(file).epsilon == 0.3
    with pytest.raises(ValueError, match=r"Use MyQLearning\.load"):
        MySweeping.load(file)


def new_random(seed):
    return Random(random_state=np.array([seed]), spare_random_state=np.array([0]))


@given(st.lists(st.tuples(st.integers(-2, 2), st.booleans()), min_size=1, max_size=6), st.integers(0, 2**62))
def test_every_way_of_choosing_obeys_the_mask(actions, seed):
    values, mask = np.array(actions, float)[:, 0], np.array(actions, bool)[:, 1]
    mask[seed % len(mask)] = True
    random, best = new_random(seed), np.flatnonzero(mask & (values == values[mask].max()))
    assert (best_value(values, mask), first_best(values, mask)) == (values[mask].max(), best[0])
    assert {any_best(values, mask, random) for _ in range(100)} == set(best)
    assert {any_allowed(mask, random) for _ in range(100)} == set(np.flatnonzero(mask))
    assert mask[boltzmann(values, mask, 1.0, random)]

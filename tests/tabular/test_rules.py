"""The public rule API, as a researcher uses it."""

import copy
import inspect
import io
import os
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import baselines
from baselines.rules import (
    Choice,
    Parameter,
    Random,
    Rule,
    RuleError,
    Table,
    TabularAgent,
    Variable,
    any_allowed,
    any_best,
    best_value,
    boltzmann,
    check_rule,
    first_best,
    memoryless,
)
from baselines.tabular.references import function_digest
from compose_envs import evaluate, solve

EXAMPLES = Path(__file__).parents[2] / "examples"
MyQLearning = runpy.run_path(EXAMPLES / "my_rule.py")["MyQLearning"]
MySweeping = runpy.run_path(EXAMPLES / "my_planner.py")["MySweeping"]
MODES = {"compiled": {}, "stepped": {"compiled": False}, "python": {"debug": True}}
every_mode = pytest.mark.parametrize("mode", MODES)


def corridor(limit=12):
    return gym.make("Compose/Grid-v0", layout=["S..G"], max_episode_steps=limit)


def agent(rule, env=None, **arguments):
    return type("Mine", (TabularAgent,), {"rule": rule})("TablePolicy", env or corridor(), seed=0, **arguments)


class GoRight(Rule):
    q = Table("rows", "actions")

    def act(self, row):
        return 1

    def learn(self, experience):
        pass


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


class Counts(GoRight):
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


class Hesitates(GoRight):
    """Its tests bump into the wall five times, which looks like a cycle, and then go right."""

    bumps = Variable(0, int, lasts="episode")

    def greedy(self, row):
        self.bumps += 1
        return 3 if self.bumps <= 5 else 1


@every_mode
def test_a_greedy_policy_may_have_a_memory(mode):
    model = agent(Hesitates, **MODES[mode])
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
    model = MyQLearning("TablePolicy", corridor(), lambda remaining: remaining, 0.0, 0.0, seed=0).learn(4)
    assert model.q_table[0, :2].tolist() == [-1, -0.75]


def test_a_file_names_the_users_agent():
    MyQLearning("TablePolicy", corridor(), epsilon=0.3).save(file := io.BytesIO())
    assert MyQLearning.load(file).epsilon == 0.3
    with pytest.raises(ValueError, match=r"Use MyQLearning\.load"):
        MySweeping.load(file)


def far_entry(table, row):
    return table[row + 1000, 0]


class Strays(GoRight):
    fault = 0

    def act(self, row):
        return 4 if self.fault == 1 else -1 if self.fault == 2 else 1

    def learn(self, experience):
        if self.fault == 3:
            self.q[experience.row, 4] = 1
        if self.fault == 4:
            self.q[0, 0] = far_entry(self.q, experience.row)
        if self.fault == 5:
            self.q[0, 0] = best_value(self.q[0, :2], self.mask(0))
        if self.fault == 6:
            self.mask(1000)


@every_mode
@pytest.mark.parametrize("fault", range(1, 7))
def test_a_wrong_index_is_an_index_error(mode, fault):
    with pytest.raises(IndexError):
        agent(Strays, fault=fault, **MODES[mode]).learn(3)


def test_a_subclass_of_our_rule_is_checked_again():
    class Mine(baselines.QLearning.rule):
        def learn(self, experience):
            self.move_toward(10**6, 0, 0.0)

    with pytest.raises(IndexError, match="debug=True"):
        agent(Mine, compiled=False).learn(1)


class UsesADict(GoRight):
    def act(self, row):
        return first_best(self.q[row], self.mask(row)) + MODES["python"]  # here


def reads_a_file(row):
    return len(open("notes")) + row  # here


class CallsAHelper(GoRight):
    def act(self, row):
        return reads_a_file(row)


class MisusesOurHelper(GoRight):
    def act(self, row):
        return first_best(self.q[row], 3)  # here


class AssignsToAHyperparameter(GoRight):
    epsilon = 0.1

    def act(self, row):
        self.epsilon *= 0.5  # here
        return 1


class Misspells(GoRight):
    def act(self, row):
        return first_best(self.Q[row], self.mask(row))  # here


class CallsSuper(GoRight):
    def act(self, row):
        return super().act(row)  # here


class Imports(GoRight):
    def act(self, row):
        import math  # here

        return math.floor(row)


class IndexesFlat(GoRight):
    def act(self, row):
        return int(self.q.flat[row])  # here


def countdown(n):
    return 0 if n <= 0 else countdown(n - 1)  # here


class Recurses(GoRight):
    def act(self, row):
        return countdown(row)


class GuessesAField(GoRight):
    def learn(self, experience):
        self.q[experience.next_state] = 0  # here


class ForgetsToReturn(GoRight):
    def act(self, row):  # here
        if row:
            return 1


@pytest.mark.parametrize(
    ("rule", "marked", "cause"),
    [
        (UsesADict, UsesADict, "MODES"),
        (CallsAHelper, reads_a_file, "open"),
        (MisusesOurHelper, MisusesOurHelper, "len"),
        (AssignsToAHyperparameter, AssignsToAHyperparameter, "declare it as a Variable"),
        (Misspells, Misspells, "no field or method 'Q'"),
        (CallsSuper, CallsSuper, "Name the class"),
        (Imports, Imports, "IMPORT"),
        (IndexesFlat, IndexesFlat, "ravel"),
        (Recurses, countdown, "cannot call itself"),
        (GuessesAField, GuessesAField, "next_row"),
        (ForgetsToReturn, ForgetsToReturn, "must return an integer"),
    ],
)
def test_what_cannot_be_compiled_is_named_by_its_line(rule, marked, cause):
    lines, first = inspect.getsourcelines(marked)
    line = first + next(k for k, text in enumerate(lines) if "# here" in text)
    with pytest.raises(RuleError, match=rf"(?s)test_rules\.py, line {line}, .*# here\n.*{cause}.*debug=True"):
        agent(rule, compiled=False).learn(1)


def test_the_same_fault_in_another_place_is_named_there():
    for line in (2, 5):
        text = "\n" * (line - 2) + "def act(self, row):\n    return self.nothing"
        exec(compile(text, f"cell{line}", "exec"), names := {"__name__": "notebook"})
        with pytest.raises(RuleError, match=f"cell{line}, line {line},"):
            agent(type("Broken", (GoRight,), {"act": names["act"]})).learn(1)


def test_no_attribute_of_the_agent_can_be_a_hyperparameter():
    model = agent(GoRight, debug=True).learn(1)
    model.save(io.BytesIO())
    for name in {name for name in vars(model) if name[0] != "_"} - {"learning_rate"}:
        with pytest.raises(ValueError, match=name):
            agent(type("Clashes", (GoRight,), {name: Parameter(1)}))


def test_an_incomplete_rule_is_refused():
    class Nothing(Rule):
        pass

    class NoValues(Rule):
        act, learn = GoRight.act, GoRight.learn

    class Forgetful(GoRight):
        def learn(self):
            pass

    class Twice(GoRight):
        random_state = Variable()

    with pytest.raises(ValueError, match="random_state twice"):
        agent(Twice)
    for rule, message in [
        (None, "attribute `rule`"),
        (Nothing, "`act`"),
        (NoValues, "`greedy`"),
        (Forgetful, "experience"),
    ]:
        with pytest.raises(RuleError, match=message):
            agent(rule)


class IgnoresMasks(GoRight):
    def act(self, row):
        return self.n_actions - 1


class Unseeded(GoRight):
    def learn(self, experience):
        self.q[0, 0] += np.random.random()


class LearnsInTests(GoRight):
    def greedy(self, row):
        self.q[row, 0] += 1
        return 1


class HidesItsMemory(Hesitates):
    @memoryless
    def greedy(self, row):
        return Hesitates.greedy(self, row)


@pytest.mark.parametrize(
    ("rule", "env", "message"),
    [
        (IgnoresMasks, lambda: gym.make("Compose/FourRoomsOptions-v0"), "the mask forbids"),
        (Unseeded, corridor, "self.random.*in: q"),
        (LearnsInTests, corridor, "tests change what is learnt"),
        (HidesItsMemory, corridor, "memoryless"),
    ],
)
def test_the_check_finds_a_breach_of_the_contract(rule, env, message):
    with pytest.raises(ValueError, match=message):
        check_rule(rule, env)


HELPER = "BONUS = {bonus}\n\ndef bonus():\n    return BONUS\n"
SCRIPT = """
import helper
from baselines.rules import Rule, Table, TabularAgent

class Adds(Rule):
    q = Table("rows", "actions")
    def act(self, row):
        return 1
    def learn(self, experience):
        self.q[0, 0] += helper.bonus()

class Mine(TabularAgent):
    rule = Adds

for _ in range(2):
    print(Mine("TablePolicy", "Compose/Grid-v0", compiled=False).learn(1).q_table[0, 0])
    helper.BONUS = 3.0 - helper.BONUS
"""


def test_the_cache_serves_a_new_process_and_follows_a_constant_in_another_file(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    outputs, files = [], []
    for bonus in (1.0, 2.0):
        (tmp_path / "helper.py").write_text(HELPER.format(bonus=bonus))
        outputs += subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment).split()
        files.append({path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.nbc")})
    assert list(map(float, outputs)) == [1, 2, 2, 1]
    assert files[0] == files[1] != {}


def test_the_digest_sees_enclosed_values_arrays_and_defaults():
    def make(enclosed, default):
        def function(size=default):
            return enclosed

        return function_digest(function)

    cases = [(1, 0), (1.0, 0), (1, 1), (np.zeros(2), 0), (np.ones(2), 0), ((1, 2), 0), (far_entry, 0), (make, 0)]
    assert len({make(*case) for case in cases}) == len(cases)
    assert make(numba.vectorize(lambda x: x + 1), 0) != make(numba.vectorize(lambda x: x + 2), 0)
    assert make(np.ones(2), 0) == make(np.ones(2), 0)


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

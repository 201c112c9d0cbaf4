"""A faulty rule gets an error that says what is wrong, and where."""

import inspect
import io

import gymnasium as gym
import numpy as np
import pytest
from small_rules import MODES, GoRight, Hesitates, agent, corridor, every_mode, far_entry

import baselines
from baselines.rules import (
    Parameter,
    Rule,
    RuleError,
    Variable,
    best_value,
    check_rule,
    first_best,
    memoryless,
)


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
    with pytest.raises(RuleError, match=rf"(?s)test_rule_errors\.py, line {line}, .*# here\n.*{cause}.*debug=True"):
        agent(rule, compiled=False).learn(1)


def test_the_same_fault_in_another_place_is_named_there():
    for line in (2, 5):
        text = "\n" * (line - 2) + "def act(self, row):\n    return self.nothing"
        exec(compile(text, f"cell{line}", "exec"), names := {"__name__": "notebook"})
        with pytest.raises(RuleError, match=f"cell{line}, line {line},"):
            agent(type("Broken", (GoRight,), {"act": names["act"]}), compiled=False).learn(1)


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


class Breaches(Hesitates):
    """It has one of four faults, so that it is compiled only once."""

    fault = 0

    def act(self, row):
        return self.n_actions - 1 if self.fault == 1 else 1

    def learn(self, experience):
        if self.fault == 2:
            self.q[0, 0] += np.random.random()

    @memoryless
    def greedy(self, row):
        if self.fault == 3:
            self.q[row, 0] += 1
        return Hesitates.greedy(self, row) if self.fault == 4 else 1


@pytest.mark.parametrize(
    ("fault", "env", "message"),
    [
        (1, lambda: gym.make("Compose/FourRoomsOptions-v0"), "the mask forbids"),
        (2, corridor, "self.random.*in: q"),
        (3, corridor, "tests change what is learnt"),
        (4, corridor, "memoryless"),
    ],
)
def test_the_check_finds_a_breach_of_the_contract(fault, env, message):
    with pytest.raises(ValueError, match=message):
        check_rule(Breaches, env, fault=fault)


def test_a_rule_without_the_table_q_is_told_how_to_give_its_values():
    with pytest.raises(AttributeError, match="action_values"):
        Rule.action_values(object(), 0)

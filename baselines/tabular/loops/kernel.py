"""The compiled loop itself: a rule, on a table, with the actions of a wrapper."""

from typing import NamedTuple

import numpy as np

from baselines.rule_language import calls
from baselines.rule_language.choosing import NONE
from baselines.rule_language.fields import Given
from baselines.rule_language.part import Part
from baselines.rule_language.rule import Rule
from baselines.tabular.loops.chunks import Budget
from baselines.tabular.loops.compiled_masks import InnerMasks, Masks
from baselines.tabular.loops.session import DECISIONS, RETURN, START, STEPS, SUCCEEDED
from compose_envs.mdp.sampling import draw_start
from compose_envs.mdp.table import CONTINUES, SUCCESS
from compose_envs.wrappers.compiled_actions import perform

Generator = np.random.Generator


def _natural(number: int) -> int:
    """Tell the compiler that a number is not negative, so that it need not wrap it around as an index."""
    return np.intp(np.uint32(number))  # type: ignore[return-value]


class World(Part):
    """An env's table, and the agent's rows for its states."""

    outcomes = Given()
    starts = Given()
    is_deterministic = Given()
    actions = Given()
    longest_duration = Given()
    masks: Masks
    inner_masks: InnerMasks

    rows_are_states = Given()
    state_rows = Given()  # NONE in a context that the agent has not seen
    rows_per_context = Given()
    first_alike = Given()  # for each of the env's contexts, the first that the agent cannot tell from it
    contexts = Given()  # the env's number for each of the agent's contexts
    n_contexts = Given()  # an array of one number

    step_rows = Given()  # these three record the primitive steps of the latest decision
    step_actions = Given()
    step_rewards = Given()

    def row_of(self, state: int) -> int:
        if self.rows_are_states:
            return state
        if self.state_rows[state] == NONE:
            self.add_context(state // self.rows_per_context)
        return _natural(self.state_rows[state])

    def add_context(self, context: int) -> None:
        """Contexts are numbered on first sight, as they are when the env is stepped."""
        alike, size = self.first_alike[context], self.rows_per_context
        if self.state_rows[alike * size] == NONE:
            number = self.n_contexts[0]
            self.contexts[number] = context
            self.n_contexts[0] += 1
            self.number_rows(alike, number * size)
        self.number_rows(context, self.state_rows[alike * size])

    def number_rows(self, context: int, first_row: int) -> None:
        for offset in range(self.rows_per_context):
            self.state_rows[context * self.rows_per_context + offset] = first_row + offset

    def write_mask(self, rule: Rule, row: int, state: int) -> None:
        self.masks.write(rule, row, state)
        self.inner_masks.restrict(rule, row, state)

    perform = perform

    def record(self, step: int, primitive: int, reward: float, state: int) -> None:
        self.step_actions[step] = primitive
        self.step_rewards[step] = np.float32(reward)  # as DummyVecEnv rounds it
        self.step_rows[step + 1] = self.row_of(state)


class Tests(NamedTuple):
    """Greedy episodes, one for each row of `records`."""

    records: np.ndarray
    limit: int
    skips_cycles: bool  # nothing is random, and the policy has no memory
    every: int  # training episodes between two tests
    first: int  # training episodes until the first


def _write_record(record: np.ndarray, total: float, steps: int, decisions: int, success: bool) -> None:
    record[RETURN] = total
    record[STEPS] = steps
    record[DECISIONS] = decisions
    record[SUCCEEDED] = success


def _test_episode(world: World, rule: Rule, tests: Tests, record: np.ndarray, rng: Generator) -> None:
    """A cycle, found by Brent's method, is charged without being played again."""
    state = record[START] = draw_start(world.starts, rng)
    steps, decisions, total, ending = 0, 0, 0.0, CONTINUES
    mark, mark_steps, mark_decisions, mark_total = NONE, 0, 0, 0.0
    calls.switch_between_training_and_test(rule)
    while ending == CONTINUES and steps < tests.limit:
        if tests.skips_cycles and state == mark:
            laps = (tests.limit - 1 - steps) // (steps - mark_steps)
            steps += laps * (steps - mark_steps)
            decisions += laps * (decisions - mark_decisions)
            total += laps * (total - mark_total)
            mark = NONE
        elif decisions >= 2 * mark_decisions:
            mark, mark_steps, mark_decisions, mark_total = state, steps, decisions, total
        row = world.row_of(state)
        world.write_mask(rule, row, state)
        action = calls.greedy(rule, row)
        state, duration, ending, total = world.perform(state, action, tests.limit - steps, total, rng)
        steps += duration
        decisions += 1
    calls.switch_between_training_and_test(rule)
    _write_record(record, total, steps, decisions, ending == SUCCESS)


def test(world: World, rule: Rule, tests: Tests, rng: Generator) -> None:
    world.masks.check(rule, world.outcomes.n_actions)
    for k in range(len(tests.records)):  # iterating gives rows of another type, to be compiled for again
        _test_episode(world, rule, tests, tests.records[k], rng)


def _play(
    world: World, rule: Rule, state: int, record: np.ndarray, limit: int, budget: Budget, rng: Generator
) -> tuple[int, int, int, bool]:
    """Go on with the episode in `record`. Return the state, the steps and decisions added, and whether it ended."""
    steps_before = age = int(record[STEPS])
    total = record[RETURN]
    decisions = 0
    last_age = steps_before + budget.steps
    row = world.row_of(state)
    while True:
        state, row = _natural(state), _natural(row)
        world.step_rows[0] = row
        action = calls.act(rule, row)
        state, duration, ending, total = world.perform(state, action, limit - age, total, rng)
        age += duration
        decisions += 1
        terminated = ending != CONTINUES
        truncated = age >= limit and not terminated
        success = ending == SUCCESS
        next_row = _natural(world.step_rows[duration])
        if success:
            world.actions.on_success(state)
        if not terminated:
            world.write_mask(rule, next_row, state)
        trace = world.step_rows, world.step_actions, world.step_rewards
        calls.learn(rule, row, action, next_row, terminated, truncated, success, duration, *trace)
        row = next_row
        if terminated or truncated or age >= last_age or decisions >= budget.decisions or rule.is_full():
            _write_record(record, total, age, int(record[DECISIONS]) + decisions, success)
            return state, age - steps_before, decisions, terminated or truncated


def train(
    world: World,
    rule: Rule,
    state: int,
    records: np.ndarray,
    limit: int,
    budget: Budget,
    tests: Tests,
    rng: Generator,
    test_rng: Generator,
) -> tuple[int, int, int, int, int]:
    """Go on with the episode in `records[0]`. Return the state and the counts of steps, decisions, episodes and tests.

    The record after the last finished episode is the one under way. Tests count against the budget of steps.
    """
    world.masks.check(rule, world.outcomes.n_actions)
    steps = decisions = episodes = n_tests = tested_steps = 0
    while steps + tested_steps < budget.steps and decisions < budget.decisions and episodes < budget.episodes:
        if rule.is_full():
            break
        left = Budget(budget.steps - steps - tested_steps, budget.decisions - decisions, 1)
        state, more_steps, more_decisions, has_ended = _play(world, rule, state, records[episodes], limit, left, rng)
        steps += more_steps
        decisions += more_decisions
        if not has_ended:
            break
        episodes += 1
        state = records[episodes, START] = draw_start(world.starts, rng)
        _write_record(records[episodes], 0.0, 0, 0, False)
        world.write_mask(rule, world.row_of(state), state)
        if episodes == tests.first + n_tests * tests.every:
            _test_episode(world, rule, tests, tests.records[n_tests], test_rng)
            tested_steps += int(tests.records[n_tests, STEPS])
            n_tests += 1
    return state, steps, decisions, episodes, n_tests

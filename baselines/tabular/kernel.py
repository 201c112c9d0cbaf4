"""The compiled loop itself: a rule, on a table, under a layer of extended actions."""

from typing import Any, NamedTuple

import numpy as np

from baselines.tabular.rules.choosing import NONE, Experience, Masks
from compose_envs.mdp.jit import inline, jit
from compose_envs.mdp.sampling import draw_outcome, draw_start
from compose_envs.mdp.table import CONTINUES, SUCCESS, Outcomes, Starts
from compose_envs.wrappers.extended import MAX_DURATION

START, RETURN, STEPS, DECISIONS, SUCCEEDED = range(5)  # the columns of an episode's record


class World(NamedTuple):
    table: Outcomes
    starts: Starts
    limit: int
    deterministic: bool


class Rows(NamedTuple):
    """The agent's row for each state. A context gets its block of rows on first sight."""

    of_state: np.ndarray
    block: int
    contexts: np.ndarray  # the env's number for each block
    n_contexts: np.ndarray


class Trace(NamedTuple):
    rows: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray


class Budget(NamedTuple):
    """A chunk stops when any of these is spent."""

    steps: int
    decisions: int
    episodes: int


@inline
def _row(rows: Rows, state: int) -> int:
    if rows.of_state[np.uintp(state)] == NONE:
        context, number = state // rows.block, rows.n_contexts[0]
        for offset in range(rows.block):
            rows.of_state[context * rows.block + offset] = number * rows.block + offset
        rows.contexts[number] = context
        rows.n_contexts[0] += 1
    return rows.of_state[np.uintp(state)]


@inline
def _perform(
    world: World, layer: Any, rows: Rows, trace: Trace, state: int, action: int, steps_left: int, total: float, rng: Any
) -> tuple[int, int, int, float]:
    """Run one action. Returns the state, the duration, the ending, and `total` with the rewards added."""
    plan, k = layer.begin(action, state), 0
    while True:
        primitive = layer.primitive(action, k, state)
        outcome = draw_outcome(world.table, state, primitive, rng)
        state, reward, ending = (
            world.table.next_state[outcome],
            world.table.reward[outcome],
            world.table.ending[outcome],
        )
        total += reward
        trace.actions[k], trace.rewards[k] = primitive, np.float32(reward)  # as DummyVecEnv rounds it
        k += 1
        trace.rows[k] = _row(rows, state)
        if ending != CONTINUES or k >= min(steps_left, MAX_DURATION) or not layer.goes_on(action, plan, k, state, rng):
            return state, k, ending, total


@jit
def _test(
    world: World, layer: Any, rule: Any, masks: Masks, rows: Rows, trace: Trace, record: np.ndarray, rng: Any
) -> None:
    """One greedy episode. Where nothing is random, a cycle (found by Brent's method) is charged without being run."""
    state = start = draw_start(world.starts, rng)
    steps, decisions, total, ending = 0, 0, 0.0, CONTINUES
    mark, mark_steps, mark_decisions, mark_total = NONE, 0, 0, 0.0
    while ending == CONTINUES and steps < world.limit:
        if world.deterministic and state == mark:
            laps = (world.limit - 1 - steps) // (steps - mark_steps)
            steps, decisions = steps + laps * (steps - mark_steps), decisions + laps * (decisions - mark_decisions)
            total, mark = total + laps * (total - mark_total), NONE
        elif decisions >= 2 * mark_decisions:
            mark, mark_steps, mark_decisions, mark_total = state, steps, decisions, total
        row = _row(rows, state)
        layer.write_mask(masks, row, state)
        action = rule.greedy(row)
        state, duration, ending, total = _perform(
            world, layer, rows, trace, state, action, world.limit - steps, total, rng
        )
        steps, decisions = steps + duration, decisions + 1
    record[START], record[RETURN], record[STEPS], record[DECISIONS] = start, total, steps, decisions
    record[SUCCEEDED] = ending == SUCCESS


@jit
def test(
    world: World, layer: Any, rule: Any, masks: Masks, rows: Rows, trace: Trace, records: np.ndarray, rng: Any
) -> None:
    for record in records:
        _test(world, layer, rule, masks, rows, trace, record, rng)


class Tests(NamedTuple):
    world: World
    every: int
    first: int  # the episodes until the first test
    records: np.ndarray


@jit
def train(
    world: World,
    layer: Any,
    rule: Any,
    masks: Masks,
    rows: Rows,
    trace: Trace,
    state: int,
    records: np.ndarray,
    budget: Budget,
    tests: Tests,
    rng: Any,
    test_rng: Any,
) -> tuple[int, int, int, int, int]:
    """Go on with the episode in `records[0]`. Returns the state and the counts of steps, decisions, episodes and tests.

    The record after the last finished episode is the one under way. Tests count against the budget of steps.
    """
    steps = decisions = episodes = n_tests = tested_steps = 0
    age, total, began = int(records[0, STEPS]), records[0, RETURN], -int(records[0, DECISIONS])
    row = _row(rows, state)
    while steps + tested_steps < budget.steps and decisions < budget.decisions and episodes < budget.episodes:
        trace.rows[0], action = row, rule.act(row)
        state, duration, ending, total = _perform(
            world, layer, rows, trace, state, action, world.limit - age, total, rng
        )
        steps, decisions, age, row = steps + duration, decisions + 1, age + duration, trace.rows[duration]
        terminated = ending != CONTINUES
        truncated = age >= world.limit and not terminated
        if ending == SUCCESS:
            layer.on_success(state)
        if not terminated:
            layer.write_mask(masks, row, state)
        success = ending == SUCCESS
        rule.learn(
            Experience(action, duration, terminated, truncated, success, trace.rows, trace.actions, trace.rewards)
        )
        if terminated or truncated:
            record = records[episodes]
            record[RETURN], record[STEPS], record[DECISIONS] = total, age, decisions - began
            record[SUCCEEDED] = success
            episodes, age, total, began = episodes + 1, 0, 0.0, decisions
            records[episodes, START] = state = draw_start(world.starts, rng)
            row = _row(rows, state)
            layer.write_mask(masks, row, state)
            if episodes == tests.first + n_tests * tests.every:
                _test(tests.world, layer, rule, masks, rows, trace, tests.records[n_tests], test_rng)
                tested_steps, n_tests = tested_steps + int(tests.records[n_tests, STEPS]), n_tests + 1
    records[episodes, RETURN], records[episodes, STEPS], records[episodes, DECISIONS] = total, age, decisions - began
    return state, steps, decisions, episodes, n_tests


@jit
def act(rule: Any, row: int) -> int:
    return rule.act(row)


@jit
def learn(rule: Any, experience: Experience) -> None:
    rule.learn(experience)


@jit
def greedy(rule: Any, rows: np.ndarray, actions: np.ndarray) -> None:
    for k in range(len(rows)):
        actions[k] = 0 if rows[k] == NONE else rule.greedy(rows[k])


@jit
def module(rule: Any, rows: np.ndarray, modules: np.ndarray) -> None:
    for k in range(len(rows)):
        modules[k] = NONE if rows[k] == NONE else rule.module(rows[k])


@jit
def write_mask(layer: Any, masks: Masks, state: int) -> None:
    layer.write_mask(masks, state, state)

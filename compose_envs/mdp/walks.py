"""Walks through a world, and the table that they suggest. A walk is rows of (state, action, next state, ended)."""

from collections.abc import Iterable, Iterator

import gymnasium as gym
import numpy as np

from compose_envs import _checks, _interrupts
from compose_envs._jit import jit
from compose_envs.mdp import sampling
from compose_envs.mdp.table import CONTINUES, FAILURE, Outcomes, Starts, TabularMDP, mask_of, numbered_world, uniform
from compose_envs.mdp.wrapper_kinds import NoTableError

_CHUNK = 20_000  # short enough for Ctrl-C
MAX_SURVEY_STEPS = 1_000_000_000
_PATIENCE = 1_000  # a survey gives up after so many times the steps that it would take if it could jump


def discrete_sizes(env: gym.Env) -> tuple[int, int]:
    for space in (env.observation_space, env.action_space):
        if not isinstance(space, gym.spaces.Discrete) or space.start != 0:
            raise ValueError(f"This needs Discrete observations and actions that start at 0, not {space}.")
    return int(env.observation_space.n), int(env.action_space.n)  # type: ignore[attr-defined]


def _generator(seed: int | None) -> np.random.Generator:
    return np.random.default_rng(None if seed is None else [_checks.count("seed", seed, 0), 1])


def random_walk(env: gym.Env, steps: int, seed: int | None) -> Iterator[np.ndarray]:
    """Return a walk in chunks, drawn from the env's goal-free table where that is exact, and stepped otherwise."""
    rng = _generator(seed)
    sizes = (min(_CHUNK, steps - done) for done in range(0, steps, _CHUNK))
    try:
        world = numbered_world(env)
    except NoTableError:
        return _stepped_walk(env, sizes, rng)
    return _table_walk(world, sizes, rng)


def _table_walk(world: TabularMDP, sizes: Iterable[int], rng: np.random.Generator) -> Iterator[np.ndarray]:
    state = int(rng.choice(world.n_states, p=world.start))
    for size in sizes:
        chunk = np.empty((size, 4), np.int64)
        with _interrupts.postponed():
            state = sampling.walk(world.outcomes, world.starts, state, chunk, rng)
        yield chunk


def balanced_walk(world: TabularMDP, visits: int, seed: int | None) -> Iterator[np.ndarray]:
    """Yield a walk that takes each state's actions in turn, until each is tried `visits` times wherever it has been.

    This is the balanced wandering of E³ (Kearns and Singh 2002).
    """
    rng = _generator(seed)
    state = int(rng.choice(world.n_states, p=world.start))
    departures, quota = np.zeros(world.n_states, np.int64), visits * world.n_actions
    lacking = np.array([quota])
    for _ in range(0, min(_PATIENCE * quota * world.n_states, MAX_SURVEY_STEPS), _CHUNK):
        chunk = np.empty((_CHUNK, 4), np.int64)
        with _interrupts.postponed():
            state, used = _wander(world.outcomes, world.starts, state, departures, quota, lacking, chunk, rng)
        yield chunk[:used]
        if not lacking[0]:
            return
    state = int(np.flatnonzero((departures > 0) & (departures < quota))[0])
    raise ValueError(
        f"The walk seldom or never comes back to state {state}, so it cannot try its actions enough. "
        "Landmarks.explore takes a walk of a fixed length instead."
    )


@jit
def _wander(
    table: Outcomes,
    starts: Starts,
    state: int,
    departures: np.ndarray,
    quota: int,
    lacking: np.ndarray,
    steps: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Fill `steps` until no sample is `lacking`. Returns where to go on from, and how many it has filled."""
    for time, step in enumerate(steps):
        action = departures[state] % table.n_actions
        lacking[0] -= departures[state] < quota
        departures[state] += 1
        outcome = sampling.draw_outcome(table, state, action, rng)
        ended = table.ending[outcome] != CONTINUES
        step[0], step[1], step[2], step[3] = state, action, table.next_state[outcome], ended
        state = sampling.draw_start(starts, rng) if ended else table.next_state[outcome]
        lacking[0] += quota * (departures[state] == 0)
        if not lacking[0]:
            return state, time + 1
    return state, len(steps)


def _stepped_walk(env: gym.Env, sizes: Iterable[int], rng: np.random.Generator) -> Iterator[np.ndarray]:
    n_states, n_actions = discrete_sizes(env)
    state, _ = env.reset(seed=int(rng.integers(2**31)))
    for size in sizes:
        rows = []
        for action in rng.integers(n_actions, size=size).tolist():
            after, _, terminated, truncated, info = env.step(action)
            rows.append((state, action, after, terminated and not info.get("is_success")))  # a goal is no obstacle
            state = env.reset()[0] if terminated or truncated else after
        chunk = np.array(rows)
        if chunk.dtype.kind not in "iu" or chunk.min() < 0 or chunk[:, [0, 2]].max() >= n_states:
            raise ValueError(f"The env gave an observation outside {env.observation_space}.")
        yield chunk.astype(np.int64)


def estimate_table(walk: Iterable[np.ndarray], n_states: int, n_actions: int) -> TabularMDP:
    """Return the table that a walk's counts suggest. An action never tried stays put."""
    codes = np.empty(0, np.int64)
    counts: np.ndarray = np.empty(0)
    for chunk in walk:
        state, action, after, ended = chunk.T
        new = ((state * n_actions + action) * n_states + after) * 2 + ended
        codes, places = np.unique(np.concatenate([codes, new]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, np.ones(len(new))]))
    seen = mask_of(n_states, codes // (2 * n_states * n_actions))
    untried = np.flatnonzero(~mask_of(n_states * n_actions, codes // (2 * n_states)))
    codes = np.concatenate([codes, (untried * n_states + untried // n_actions) * 2 + ~seen[untried // n_actions]])
    order = np.argsort(codes)
    codes, counts = codes[order], np.concatenate([counts, np.ones(len(untried))])[order]
    rows = codes // (2 * n_states)
    return TabularMDP(
        n_actions,
        np.searchsorted(rows, np.arange(n_states * n_actions + 1)),
        counts / np.bincount(rows, counts)[rows],
        codes // 2 % n_states,
        np.full(len(codes), -1.0),
        codes % 2 * FAILURE,
        uniform(n_states, seen),
    )

"""The standard ways to discover options, as functions `f(env, seed, total_steps)` for the suite options-v1.

Each takes a random walk for a `share` of its budget, and finds up to `n` options in the graph of that walk.
"""

import warnings
from collections.abc import Callable

import gymnasium as gym

from compose_envs import _checks, options
from compose_envs.wrappers import Option


def _from_a_walk(
    discover: Callable[..., list[Option]], env: gym.Env, walk_seed: int, budget: int, share: float, **kwargs: object
) -> list[Option]:
    steps = max(round(_checks.number("share", share, 0, 1) * budget), 1)
    transitions = options.sample_transitions(env, steps, walk_seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This graph has only")  # a short walk may well give fewer than n
        return discover(env, transitions=transitions, **kwargs)


def eigenoptions(env: gym.Env, seed: int, total_steps: int, n: int = 8, share: float = 1.0) -> list[Option]:
    return _from_a_walk(options.eigenoptions, env, seed, total_steps, share, n=n)


def betweenness_options(
    env: gym.Env, seed: int, total_steps: int, n: int = 8, share: float = 1.0, reach: int | None = None
) -> list[Option]:
    return _from_a_walk(options.betweenness_options, env, seed, total_steps, share, n=n, reach=reach)


def covering_options(
    env: gym.Env, seed: int, total_steps: int, n: int = 8, share: float = 1.0, anywhere: bool = False
) -> list[Option]:
    return _from_a_walk(options.covering_options, env, seed, total_steps, share, n=n, anywhere=anywhere)


def random_options(
    env: gym.Env, seed: int, total_steps: int, n: int = 8, share: float = 1.0, reach: int | None = None
) -> list[Option]:
    return _from_a_walk(options.random_options, env, seed, total_steps, share, n=n, seed=seed, reach=reach)


def hallway_options(env: gym.Env, seed: int, total_steps: int) -> list[Option]:
    """It reads the map, so the suite gives it the env itself. A map without doors has none."""
    try:
        return options.hallway_options(env)
    except ValueError:
        return []


def no_options(env: gym.Env, seed: int, total_steps: int) -> list[Option]:
    return []

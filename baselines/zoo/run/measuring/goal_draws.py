"""The goals of a lifetime."""

from collections.abc import Sequence
from typing import Any, cast

import gymnasium as gym
import numpy as np

from compose_envs.envs.grid import GridEnv


def draw_tasks(env: gym.Env, n_tasks: int, seed: int, without: Sequence[int] = ()) -> list[dict[str, Any]]:
    """Draw starts and goals uniformly over the cells connected to the env's start. They are the same for every arm."""
    grid = cast(GridEnv, env.unwrapped)
    rng = np.random.default_rng([seed, 2])
    regions = grid.layout.regions
    states = np.setdiff1d(np.flatnonzero(regions == regions[grid.mdp.starts.states[0]]), without)
    pairs = (rng.choice(states, 2, replace=False) for _ in range(n_tasks))
    return [{"start": grid.cell_of(start), "goal": grid.cell_of(goal)} for start, goal in pairs]

"""The goals of a lifetime."""

from typing import Any

import numpy as np


def draw_tasks(env: Any, n_tasks: int, seed: int, without: Any = ()) -> list[dict[str, Any]]:
    """Starts and goals, uniform over the cells connected to the env's start. They are the same for every arm."""
    grid, rng = env.unwrapped, np.random.default_rng([seed, 2])
    regions = grid.layout.regions
    states = np.setdiff1d(np.flatnonzero(regions == regions[grid.mdp.starts.states[0]]), without)
    pairs = (rng.choice(states, 2, replace=False) for _ in range(n_tasks))
    return [{"start": grid.cell_of(start), "goal": grid.cell_of(goal)} for start, goal in pairs]

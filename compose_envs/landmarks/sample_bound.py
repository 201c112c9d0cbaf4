"""How many samples make landmark values ε-optimal, as assumption A2 of Denis (2019) asks. docs/lovr.md derives it."""

import math

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.landmarks.landmark_values import Landmarks, Selection
from compose_envs.mdp.table import CONTINUES, world_of


def visits_needed(env: gym.Env, landmarks: Selection = 9, epsilon: float = 0.99, delta: float = 0.1) -> int:
    """With so many samples of each state and action, planning on their counts gives every landmark's values to within
    `epsilon`, with a probability of at least 1 - `delta`. `Landmarks.survey` takes the samples.

    It reads two constants off the exact values, so the env needs a table, in which every state can reach every
    landmark and no step ends the episode.
    """
    epsilon, delta = _checks.number("epsilon", epsilon, 1e-9), _checks.number("delta", delta, 1e-300, 1)
    world, values = world_of(env), Landmarks.solve(env, landmarks).values
    if (world.ending != CONTINUES).any():
        raise ValueError("The sample bound needs a world in which no step ends the episode, such as a plain grid's.")
    if not np.isfinite(values).all():
        raise ValueError("The sample bound needs a world in which every state reaches every landmark.")
    rows = world.indptr[:-1]
    following = (own[world.next_state] for own in values)
    spread = max((np.maximum.reduceat(after, rows) - np.minimum.reduceat(after, rows)).max() for after in following)
    tolerance = epsilon / (epsilon - values.min())
    n_estimates = len(rows) * len(values)
    return max(math.ceil((spread / tolerance) ** 2 / 2 * math.log(2 * n_estimates / delta)), 1)

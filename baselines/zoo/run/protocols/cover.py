"""The trade that η controls: a finer cover needs more of Phase I, and leaves less regret for the tasks."""

import gymnasium as gym
import numpy as np
from pydantic import Field

from baselines.zoo.config.schema import Run
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.protocols import lifelong, phase_one
from compose_envs import Landmarks
from compose_envs.landmarks.phase_one import learn_landmarks
from compose_envs.mdp.walks import random_walk

METRICS = lifelong.METRICS | {
    "phase_one_steps": Metric("steps of one random walk until every landmark's values are within ε, as A2 asks"),
    "phase_one_updates": Metric("the updates that this walk made: its steps × the landmarks"),
    "separate_steps": Metric("the sum of the steps that each landmark needed, as if each had a walk of its own"),
}
CURVES = lifelong.CURVES
_STEPS_BETWEEN_CHECKS = 2_000
_MOST_STEPS = 50_000_000


class Settings(lifelong.Settings):
    """The landmarks are a farthest-first cover of radius `eta`, chosen on the map. The walk learns their values."""

    eta: float = Field(ge=0)
    epsilon: float = Field(default=0.99, gt=0)
    phase_one_learning_rate: float = Field(default=0.1, gt=0, le=1)


def check(run: Run) -> None:
    if ignored := sorted(run.params.keys() & {"landmarks", "phase_one_steps", "phase_one_learning_rate"}):
        raise ValueError(f"The protocol cover makes the landmarks itself, so {ignored[0]} has no effect.")
    phase_one.check_landmark_agent(run)


def _learn_until_a2(env: gym.Env, exact: Landmarks, settings: Settings, seed: int) -> tuple[Landmarks, np.ndarray]:
    """Run procedure PhaseI until the exact values stop it. Also return when each landmark's were first good enough."""
    q, v = np.zeros(exact.q.transpose(1, 2, 0).shape), np.zeros(exact.values.T.shape)
    steps, needed = 0, np.full(len(exact), np.inf)
    for chunk in random_walk(env, _MOST_STEPS, seed):
        for piece in np.array_split(chunk, len(chunk) // _STEPS_BETWEEN_CHECKS):
            learn_landmarks(q, v, exact.states, piece, settings.phase_one_learning_rate)
            steps += len(piece)
            is_good = np.abs(v.T - exact.values).max(axis=1) <= settings.epsilon
            needed[is_good] = np.minimum(needed[is_good], steps)
            if is_good.all():
                return Landmarks(exact.states, q.transpose(2, 0, 1), steps, exact.fingerprint), needed
    raise ValueError(f"Phase I has not met A2 after {_MOST_STEPS:,} steps. Raise epsilon, or lower its learning rate.")


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    with make_env(run.env, seed) as env:
        exact = Landmarks.solve(env, env.unwrapped.mdp.n_states, settings.eta)
        landmarks, needed = _learn_until_a2(env, exact, settings, seed)
    lifetime = {name: run.settings[name] for name in lifelong.Settings.model_fields}
    params = run.params | {"landmarks": landmarks}
    result = lifelong.run(run.model_copy(update={"params": params, "settings": lifetime}), seed)
    result.metrics.update(phase_one_updates=landmarks.steps * len(landmarks), separate_steps=needed.sum())
    return result

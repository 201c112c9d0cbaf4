"""LOVR's Phase I alone: how far its landmark values are from the exact ones, and what they cost."""

import gymnasium as gym
import numpy as np
from pydantic import Field

from baselines.algorithms.lovr.parts.landmark_agent import LandmarkAgent
from baselines.zoo.config.schema import Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs import Landmarks
from compose_envs.envs.grid import GridEnv
from compose_envs.landmarks.sample_bound import visits_needed
from compose_envs.wrappers.reflection import ready_landmarks

METRICS = {
    "value_error": Metric("the largest error of a landmark's value, in steps, and at most the number of cells"),
    "meets_a2": Metric(
        "share of seeds in which that is at most ε, as the thesis's assumption A2 asks", "higher", "share of seeds"
    ),
    "phase_one_steps": Metric("steps of Phase I"),
    "sample_bound": Metric("the samples that guarantee A2: visits of each state and action × their number"),
}
CURVES: dict[str, tuple[str, str]] = {}


class Settings(Model):
    epsilon: float = Field(default=0.99, gt=0)
    delta: float = Field(default=0.1, gt=0, lt=1)
    survey: float | None = Field(default=None, gt=0)  # in place of the agent's walk: this share of the bound's visits


def check_landmark_agent(run: Run, kind: type = LandmarkAgent) -> None:
    if not isinstance(dry_run.check_tabular(run, GridEnv), kind):
        raise ValueError(f"The protocol {run.protocol} needs a {kind.__name__}, which {run.algo} is not.")


def check(run: Run) -> None:
    if Settings(**run.settings).survey is not None and (ignored := sorted(run.params.keys() - {"landmarks"})):
        raise ValueError(f"A survey takes the agent's place, so {ignored[0]} has no effect.")
    check_landmark_agent(run)


def _value_error(values: np.ndarray, exact: Landmarks) -> float:
    known = np.isfinite(exact.values)
    return min(float(np.abs(values[known] - exact.values[known]).max()), values.shape[1])


def _landmarks(run: Run, settings: Settings, env: gym.Env, seed: int) -> Landmarks:
    if settings.survey is None:
        return models.build(run, env, seed).landmarks
    places = run.params.get("landmarks") or ready_landmarks(env)
    visits = settings.survey * visits_needed(env, places, settings.epsilon, settings.delta)
    return Landmarks.survey(env, places, int(np.ceil(visits)), seed)


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    with make_env(run.env, seed) as env:
        learnt = _landmarks(run, settings, env, seed)
        error = _value_error(learnt.values, Landmarks.solve(env, learnt.states))
        visits = visits_needed(env, learnt.states, settings.epsilon, settings.delta)
    metrics = {
        "value_error": error,
        "meets_a2": error <= settings.epsilon,
        "phase_one_steps": learnt.steps,
        "sample_bound": visits * learnt.q[0].size,
    }
    return Result(metrics, {}, {})

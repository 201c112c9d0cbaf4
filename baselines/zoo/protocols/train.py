"""Any SB3 algorithm on any env: learn for a number of steps, then test."""

from typing import Any

import gymnasium as gym
import numpy as np

from baselines.zoo import algorithms
from baselines.zoo.protocols import Result, building
from baselines.zoo.schema import Count, Model, Run
from compose_envs.mdp.unwrap import NoTableError
from compose_envs.wrappers import RecordRegret

METRICS = {
    "return": "mean return of the final greedy tests",
    "regret": "summed regret of the training episodes, on an env with an exact table",
    "steps": "the model's count of training steps",
}
CURVES = {"regret": ("steps", "cumulative regret")}


class Settings(Model):
    steps: Count = 100_000
    tests: Count = 10
    test_limit: Count = 10_000  # decisions, on an env without a time limit


def check(run: Run) -> None:
    with building.tried(run):
        pass


def with_regret(env: gym.Env) -> gym.Env:
    try:
        return RecordRegret(env)
    except NoTableError:
        return env


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    with with_regret(building.make_env(run.env, seed)) as env, building.make_env(run.env, seed) as plain:
        model: Any = algorithms.build(run, env, seed).learn(settings.steps)
        test_env = building.env_for(model, plain)
        test_env.reset(seed=seed + 2**30)
        returns = [building.play(model, test_env, settings.test_limit)[0] for _ in range(settings.tests)]
    metrics, curves = {"return": np.mean(returns), "steps": model.num_timesteps}, {}
    if isinstance(env, RecordRegret):
        steps, totals = np.linspace(0, settings.steps, 51), np.cumsum([0.0, *env.regrets])
        metrics["regret"] = totals[-1]
        curves["regret"] = steps, totals[np.searchsorted(np.cumsum(env.lengths), steps, "right")]
    return Result(metrics, curves)

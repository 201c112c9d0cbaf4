"""Any SB3 algorithm on any env: learn for a number of steps, then test."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.env_setup import EnvSetup
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import equal_steps, playing
from baselines.zoo.run.measuring.curves import sum_until
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.wrappers import RecordRegret

METRICS = {
    "return": Metric("mean return of the final greedy tests", "higher"),
    "regret": Metric("summed regret of the training episodes, unfinished ones too, on an env with an exact table"),
    "steps": Metric("primitive steps of training"),
}
CURVES = {"regret": ("steps", "cumulative regret")}


class Settings(Model):
    steps: Count = 100_000
    tests: Count = 10
    test_limit: Count = 10_000  # decisions, on an env without a time limit


def check(run: Run) -> None:
    setup = EnvSetup(run)
    with setup.training_env(0) as env:
        dry_run.trial_model(setup.run, env)


class _RecordCutEpisodes(RecordRegret):
    """Also records an episode that a wrapper further out has ended."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if self._length:
            self.regrets.append(self.regret_so_far())
            self.lengths.append(self._length)
            self.starts.append(self._start)
        return super().reset(seed=seed, options=options)


def with_regret(env: gym.Env, under_wrappers: bool = False) -> gym.Env:
    try:
        return _RecordCutEpisodes(env) if under_wrappers else RecordRegret(env)
    except NoTableError:
        return env


def _test(model: BaseAlgorithm, setup: EnvSetup, settings: Settings, seed: int) -> list[float]:
    with make_env(setup.run.env, seed) as plain:
        env = setup.for_model(model, plain)
        env = setup.as_trained(model, env, model.get_vec_normalize_env())
        env.reset(seed=seed + 2**30)
        return [playing.play(model, env, settings.test_limit)[0] for _ in range(settings.tests)]


def _regret_until(steps: np.ndarray, env: RecordRegret) -> np.ndarray:
    return sum_until(steps, np.cumsum(env.lengths), env.regrets)


def run(run: Run, seed: int) -> Result:
    settings, setup, envs = Settings(**run.settings), EnvSetup(run), []

    def record(env: gym.Env) -> gym.Env:
        envs.append(with_regret(env, under_wrappers="env_wrapper" in run.params))
        return envs[-1]

    with setup.training_env(seed, record) as env:
        model = models.build(setup.run, env, seed)
        equal_steps.learn(model, settings.steps, setup.callbacks())
    metrics, curves = {"return": np.mean(_test(model, setup, settings, seed)), "steps": model.num_timesteps}, {}
    if recorded := [env for env in envs if isinstance(env, RecordRegret)]:
        steps = np.linspace(0, settings.steps, 51)
        metrics["regret"] = sum(sum(env.regrets) + env.regret_so_far() for env in recorded)
        curves["regret"] = steps, sum(_regret_until(steps / len(recorded), env) for env in recorded)
    return Result(metrics, curves)

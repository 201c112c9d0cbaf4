"""A suite for networks. Its problems are pools of levels, and an algorithm is paid only for success.

Regret still counts steps. A cost for each step would say the same, but agents that are tuned for the field's sparse
rewards learn little from it, and one that takes a time limit for an ending would see a gain in running out of time.
"""

import time
from typing import Any

import gymnasium as gym
import pydantic
from pydantic import Field

from baselines.zoo.config.schema import Count, EnvConfig, Model, Name, Run
from baselines.zoo.run import progress
from baselines.zoo.run.building import models
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.suites import accounts, players, problems
from compose_envs import _checks, evaluate, success_rate

METRICS = accounts.METRICS | {
    "late_regret": Metric("the regret of the last tenth of the steps"),
    "cpu_seconds": Metric("CPU time of learning, without that of making the levels and of testing the model"),
    "train_return": Metric("exact return of the final model's greedy policy, on the training levels", "higher"),
    "held_out_return": Metric("the same on levels that it has not played", "higher"),
    "train_success": Metric("share of the training levels on which that policy succeeds", "higher", "share"),
    "held_out_success": Metric("share of the other levels on which it succeeds", "higher", "share"),
}
CURVES: dict[str, tuple[str, str]] = {}
_MEANS = ("train_return", "held_out_return", "train_success", "held_out_success")  # over problems. The rest are sums


class Problem(Model):
    """Its env takes `levels`. Each seed has so many of its own to train on, and `held_out` others."""

    env: EnvConfig
    steps: Count
    levels: Count
    held_out: Count

    def env_with(self, levels: range) -> EnvConfig:
        return self.env.model_copy(update={"kwargs": self.env.kwargs | {"levels": list(levels)}})

    def pools_of(self, seed: int) -> dict[str, EnvConfig]:
        numbers = range(seed * (self.levels + self.held_out), (seed + 1) * (self.levels + self.held_out))
        return {"train": self.env_with(numbers[: self.levels]), "held_out": self.env_with(numbers[self.levels :])}


class Settings(problems.Settings):
    problems: dict[Name, Problem] = Field(min_length=1)  # type: ignore[assignment]
    only: list[Name] = []  # the problems to play, as for tuning. By default all

    @pydantic.model_validator(mode="after")
    def _chosen_problems(self) -> "Settings":
        if self.only:
            self.problems = {_checks.choice("problem", name, self.problems): self.problems[name] for name in self.only}
        return self


def check(run: Run) -> None:
    settings = Settings(**run.settings)
    problems.check_offered(settings.obs_type, run.envs)
    for name, problem in settings.problems.items():
        with problems.make_problem(problem.env_with(range(1)), settings.obs_type, 0) as env:
            players.check(settings.run_on(name, run), env)


def _tests(model: Any, env: gym.Env, pool: str) -> dict[str, float]:
    return {f"{pool}_return": evaluate(env, model), f"{pool}_success": success_rate(env, model)}


def _can_be_tested(model: object) -> bool:
    """No one state stands for a stack of frames."""
    return hasattr(model, "predict") and not hasattr(getattr(model, "env", None), "stacked_obs")


def _play(run: Run, settings: Settings, name: str, seed: int, result: Result) -> None:
    problem, run = settings.problems[name], settings.run_on(name, run)
    pools = problem.pools_of(seed)
    is_tabular = models.is_tabular(models.algorithm_of(run))
    with problems.make_problem(pools["train"], settings.obs_type, seed) as env:
        referee = players.referee_for(run, env, [{}], problem.steps, seed, pays_success=not is_tabular)
        started = time.process_time()
        with progress.measured_by(settings.meter(name, referee)):
            model = players.play(run, referee, seed).model
        counts = {"cpu_seconds": time.process_time() - started}
        if not is_tabular and _can_be_tested(model):
            counts |= _tests(model, env, "train")
            with problems.make_problem(pools["held_out"], settings.obs_type, seed) as held_out:
                counts |= _tests(model, held_out, "held_out")
    accounts.add_problem(result, name, referee, counts | {"late_regret": accounts.late_regret(referee)})


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    result = Result({}, {})
    for name in settings.problems:
        _play(run, settings, name, seed, result)
    accounts.add_geometric_mean(result, "geometric_regret", settings.problems)
    for metric in result.metrics.keys() & _MEANS:
        keys = [f"{metric}/{name}" for name in settings.problems]
        if set(keys) <= result.metrics.keys():
            result.metrics[metric] /= len(keys)
        else:  # a function has returned a model only now and then
            del result.metrics[metric]
    return result

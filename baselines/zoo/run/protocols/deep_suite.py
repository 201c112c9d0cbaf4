"""A suite for networks. Its problems are pools of levels, and an algorithm is paid only for success.

Regret still counts steps. A cost for each step would say the same, but agents that are tuned for the field's sparse
rewards learn little from it, and one that takes a time limit for an ending would see a gain in running out of time.
"""

import time
import warnings
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import pydantic
from pydantic import Field
from stable_baselines3.common.vec_env import VecCheckNan, VecMonitor, VecNormalize, VecTransposeImage

from baselines.agent_base.vec_stacks import layers_of
from baselines.zoo.config.schema import Count, EnvConfig, Model, Name, Run
from baselines.zoo.run import progress
from baselines.zoo.run.building import models
from baselines.zoo.run.measuring.hierarchy_data import hierarchy_of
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
_KNOWN_WRAPPERS = (VecCheckNan, VecMonitor, VecNormalize, VecTransposeImage)


class Problem(Model):
    """Its env takes `levels`. Each seed has so many of its own to train on, and `held_out` others."""

    env: EnvConfig
    steps: Count
    levels: Count
    held_out: Count

    def make(self, levels: Iterable[int], obs_type: str | None, seed: int) -> gym.Env:
        """An arm's `obs_type` replaces the problem's own, which is meant for networks."""
        kwargs = self.env.kwargs | {"levels": list(levels)}
        if obs_type:
            kwargs.pop("obs_type", None)
        return problems.make_problem(self.env.model_copy(update={"kwargs": kwargs}), obs_type, seed)

    def training_levels(self, seed: int) -> range:
        first = seed * (self.levels + self.held_out)
        return range(first, first + self.levels)

    def held_out_levels(self, seed: int, env: gym.Env) -> list[int]:
        """Return the levels after the training ones, but for any that repeat one of those."""
        key = getattr(env.unwrapped, "level_key", int)
        training = self.training_levels(seed)
        played = set(map(key, training))
        return [level for level in range(training.stop, training.stop + self.held_out) if key(level) not in played]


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
        with problem.make(range(1), settings.obs_type, 0) as env:
            players.check(settings.run_on(name, run), env)


def _can_be_tested(model: object) -> bool:
    """A test shows a model single states. Behind a stack of frames or a user's wrapper, it has seen something else."""
    wrappers = layers_of(getattr(model, "env", None))
    return hasattr(model, "predict") and all(type(wrapper) in _KNOWN_WRAPPERS for wrapper in wrappers)


def _tests(model: Any, env: gym.Env, pool: str) -> dict[str, float]:
    return {f"{pool}_return": evaluate(env, model), f"{pool}_success": success_rate(env, model)}


def _final_tests(model: Any, env: gym.Env, problem: Problem, obs_type: str | None, seed: int) -> dict[str, float]:
    try:
        tests = _tests(model, env, "train")
        if levels := problem.held_out_levels(seed, env):
            with problem.make(levels, obs_type, seed) as held_out:
                tests |= _tests(model, held_out, "held_out")
    except Exception as error:  # a user's `predict` may raise anything, and the run's regret must not be lost to that
        warnings.warn(f"The final model could not be tested, so it has only its regret. {error!r}", stacklevel=1)
        return {}
    return tests


def _play(run: Run, settings: Settings, name: str, seed: int, result: Result) -> None:
    problem = settings.problems[name]
    run = settings.run_on(name, run)
    is_tabular = models.is_tabular(models.algorithm_of(run))
    with problem.make(problem.training_levels(seed), settings.obs_type, seed) as env:
        referee = players.referee_for(run, env, [{}], problem.steps, seed, pays_success=not is_tabular)
        started = time.process_time()
        with progress.measured_by(settings.meter(name, referee)):
            model = players.play(run, referee, seed).model
        counts = {"cpu_seconds": time.process_time() - started, "late_regret": accounts.late_regret(referee)}
        if not is_tabular and _can_be_tested(model):
            counts |= _final_tests(model, env, problem, settings.obs_type, seed)
            if seed == 0:
                result.extras.update({f"{key}/{name}": array for key, array in hierarchy_of(model, env).items()})
    accounts.add_problem(result, name, referee, counts)


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    result = Result(metrics={}, curves={}, extras={})
    for name in settings.problems:
        _play(run, settings, name, seed, result)
    accounts.add_geometric_mean(result, "geometric_regret", settings.problems)
    for metric in result.metrics.keys() & _MEANS:
        keys = [f"{metric}/{name}" for name in settings.problems]
        if set(keys) <= result.metrics.keys():
            result.metrics[metric] /= len(keys)
        else:  # only some of the problems have been tested
            del result.metrics[metric]
    return result

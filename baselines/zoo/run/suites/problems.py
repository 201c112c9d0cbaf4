"""A suite's problems: each is an env, a budget of primitive steps and perhaps a row of goals."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import pydantic
from pydantic import Field

from baselines.zoo.config.schema import Count, EnvConfig, Model, Name, Run
from baselines.zoo.run.building import envs
from baselines.zoo.run.measuring.goal_draws import draw_tasks
from baselines.zoo.run.suites.referee import Books
from compose_envs import _checks


class Problem(Model):
    env: EnvConfig
    steps: Count
    tasks: Count | None = None  # goals, each for an equal share of the steps


class Settings(Model):
    problems: dict[Name, Problem] = Field(min_length=1)
    obs_type: str | None = None  # by default each env's own
    params_on: dict[Name, dict[str, Any]] = {}  # more of an arm's parameters, for the problems that have a use for them

    @pydantic.model_validator(mode="after")
    def _known_problems(self) -> "Settings":
        for name in self.params_on:
            _checks.choice("problem in params_on", name, self.problems)
        return self

    def run_on(self, problem: str, run: Run) -> Run:
        return run.model_copy(update={"params": run.params | self.params_on.get(problem, {})})

    def meter(self, problem: str, referee: Books) -> Callable[[], float]:
        """Return a function that tells what share of all the problems' steps has been taken."""
        steps = [one.steps for one in self.problems.values()]
        before = sum(steps[: list(self.problems).index(problem)])
        return lambda: (before + referee.used) / sum(steps)


def make_problem(config: EnvConfig, obs_type: str | None, seed: int) -> gym.Env:
    """Make a problem's env. The usual "index" gives way to its own `obs_type`, and to an env that has none."""
    can_choose = "obs_type" not in config.kwargs and "obs_type" in envs.arguments_of(config.id)
    if obs_type is None or (obs_type == "index" and not can_choose):
        return envs.make_env(config, seed)
    return envs.make_env(config, seed, obs_type=obs_type)


def check_offered(obs_type: str | None, configs: list[EnvConfig]) -> None:
    """Refuse an observation that not all the problems have. Where an env has no choice, "index" stands for its own."""
    offers = [envs.obs_types_of(config.id) or ("index",) for config in configs]
    offered = [name for name in offers[0] if all(name in others for others in offers)]
    is_known = any(envs.arguments_of(config.id) for config in configs)  # other people's envs may take any `obs_type`
    if is_known and obs_type not in (None, *offered):
        raise ValueError(f"This suite does not offer the observation {obs_type!r}. It offers: {', '.join(offered)}.")


def tasks_of(problem: Problem, env: gym.Env, seed: int) -> list[dict[str, Any]]:
    return draw_tasks(env, problem.tasks, seed) if problem.tasks else [{}]

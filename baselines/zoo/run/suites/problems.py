"""A suite's problems: each is an env, a budget of primitive steps and perhaps a row of goals."""

from typing import Any

import gymnasium as gym
from pydantic import Field

from baselines.zoo.config.schema import Count, EnvConfig, Model, Name
from baselines.zoo.run.building import envs
from baselines.zoo.run.measuring.goal_draws import draw_tasks
from baselines.zoo.run.suites.referee import Referee
from compose_envs.wrappers import RecordRegret


class Problem(Model):
    env: EnvConfig
    steps: Count
    tasks: Count | None = None  # goals, each for an equal share of the steps


class Settings(Model):
    problems: dict[Name, Problem] = Field(min_length=1)
    obs_type: str | None = None  # by default each env's own


def make_problem(config: EnvConfig, obs_type: str | None, seed: int) -> gym.Env:
    """Make a problem's env. The usual "index" gives way to its own `obs_type`, and to an env that has none."""
    can_choose = "obs_type" not in config.kwargs and "obs_type" in envs.arguments_of(config.id)
    if obs_type is None or (obs_type == "index" and not can_choose):
        return envs.make_env(config, seed)
    return envs.make_env(config, seed, obs_type=obs_type)


def referee_of(problem: Problem, env: gym.Env, seed: int) -> Referee:
    tasks: list[dict[str, Any]] = draw_tasks(env, problem.tasks, seed) if problem.tasks else [{}]
    return Referee(RecordRegret(env), tasks, problem.steps, seed)

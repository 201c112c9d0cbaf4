"""A suite for option discovery: a function explores without reward, and one fixed learner uses its options on goals.

An arm that is a tabular agent discovers nothing. It takes the learner's place, as a flat rival.
"""

import inspect
from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding
from pydantic import Field

from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.algorithms.options import discovery
from baselines.zoo.config.schema import Count, Name, Run
from baselines.zoo.run.building import models
from baselines.zoo.run.protocols import Result
from baselines.zoo.run.suites import fair_suite, suite
from baselines.zoo.run.suites.referee import BudgetSpent, Referee, SealedEnv
from compose_envs.envs import TabularEnv
from compose_envs.envs.grid import GridEnv
from compose_envs.mdp.walks import discrete_sizes
from compose_envs.options import diffusion_time
from compose_envs.options.option_tables import given_options
from compose_envs.wrappers import Option, OptionActions, RecordRegret
from compose_envs.wrappers.extended import find_extended

METRICS = {
    "geometric_regret": fair_suite.METRICS["geometric_regret"],
    "relative_regret": "regret ÷ the reference's on the same seed, with geometric means",
    "regret": "the steps of discovery, plus the learner's exact regret and the cost of its unfinished episodes",
    "steps": "primitive steps taken, discovery included",
    "discovery_steps": "steps that discovery took",
    "options": "options found",
    "diffusion_time": "decisions that a random walk with the options takes between two cells, with geometric means",
}
CURVES = suite.CURVES
_LONGEST_DIFFUSION = 1e100  # stands for inf, which has no mean


class Problem(suite.Problem):
    discovery_steps: Count  # the most that discovery may take


class Settings(suite.Settings):
    problems: dict[Name, Problem] = Field(min_length=1)  # type: ignore[assignment]
    learner: dict[str, Any] = {}  # the arguments of `QLearning`


class Exploration:
    """Stands where a `Referee` does, behind a sealed env: the world without its goal, and a count of steps."""

    def __init__(self, grid: Any, budget: int, seed: int) -> None:
        self.env, self.budget, self.used = TabularEnv(grid.goal_free_mdp), budget, 0
        self.env.np_random, _ = seeding.np_random(seed + 2**32)  # other slips than the learner's

    def reset(self) -> tuple[Any, dict[str, Any]]:
        return self.env.reset()

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if self.used == self.budget:
            raise BudgetSpent
        observation, _, terminated, truncated, _ = self.env.step(action)
        self.used += 1
        return observation, 0.0, terminated, truncated, {}


def check(run: Run) -> None:
    settings, algorithm = Settings(**run.settings), models.algorithm_of(run)
    if run.env is not None:
        raise ValueError("A suite has no `env` of its own. Each of its problems has one.")
    for problem in settings.problems.values():
        with suite.make_problem(problem, settings, 0) as env:
            if not isinstance(env.unwrapped, GridEnv):
                raise ValueError("The problems of a discovery suite must be plain grids.")
            discrete_sizes(env)
            _learner(run, settings, env, 0)
    if not models.is_tabular(algorithm):
        try:
            if isinstance(algorithm, type):
                raise TypeError("it is a class")
            inspect.signature(algorithm).bind(None, 0, 0, **run.params)
        except TypeError as error:
            raise ValueError(
                f"{run.algo} must be a function f(env, seed, total_steps) that returns options: {error}"
            ) from None


def _learner(run: Run, settings: Settings, env: gym.Env, seed: int) -> Any:
    if models.is_tabular(models.algorithm_of(run)):
        return models.build(run, env, seed)
    idle = () if find_extended(env) else ("option_init", "intra", "discount")  # a method may find no options
    arguments = {name: value for name, value in settings.learner.items() if name not in idle}
    return QLearning("TablePolicy", env, seed=seed, **arguments)


def _discover(run: Run, env: gym.Env, budget: int, seed: int) -> tuple[list[Option], int]:
    """The options, and the steps that they cost."""
    algorithm, exploration = models.algorithm_of(run), Exploration(env.unwrapped, budget, seed)
    seen = env if algorithm is discovery.hallway_options else SealedEnv(exploration)  # type: ignore[arg-type]
    try:
        found = algorithm(seen, seed, budget, **run.params)
        if isinstance(found, str | Option) or not isinstance(found, Iterable):
            raise ValueError(f"A discovery function must return a list of options, not {found!r:.80}.")
        return _as_tables(env, list(found)), exploration.used
    except BudgetSpent:
        raise ValueError(f"Discovery went past its {budget:,} steps, so it returned no options.") from None


def _as_tables(env: Any, options: list[Any]) -> list[Option]:
    """The learner then runs compiled, and no code of the user's sees the goals. A step limit is no table."""
    tables = given_options(env, options, env.unwrapped.goal_free_mdp)
    if any(one.max_steps is not None for one in tables):
        return options
    return [Option(one.initiation, np.maximum(one.policy, 0), one.termination, one.name) for one in tables]


def run(run: Run, seed: int) -> Result:
    settings, result = Settings(**run.settings), Result({"regret": 0.0, "steps": 0.0}, {})
    is_flat_rival = models.is_tabular(models.algorithm_of(run))
    for name, problem in settings.problems.items():
        with suite.make_problem(problem, settings, seed) as plain:
            options, cost = ([], 0) if is_flat_rival else _discover(run, plain, problem.discovery_steps, seed)
            result.metrics[f"diffusion_time/{name}"] = min(diffusion_time(plain, options), _LONGEST_DIFFUSION)
            env = RecordRegret(OptionActions(plain, options) if options else plain)
            referee = Referee(env, suite.tasks_of(problem, env, seed), problem.steps, seed)
            if is_flat_rival:
                accounts, _ = fair_suite.play_tabular(run, referee, seed)
            else:
                accounts = fair_suite.play_compiled(_learner(run, settings, env, seed), referee)
        charged = accounts._replace(used=accounts.used + cost, fines=[(0, cost), *accounts.fines])
        fair_suite.add_problem(result, name, problem, env, charged, {"discovery_steps": cost, "options": len(options)})
    for metric in ("geometric_regret", "diffusion_time"):
        fair_suite.add_geometric_mean(result, metric, settings)
    return result

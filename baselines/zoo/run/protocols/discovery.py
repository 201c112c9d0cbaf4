"""A suite for option discovery: a function explores without reward, and one fixed learner uses its options on goals.

An arm that is a tabular agent discovers nothing. It takes the learner's place, as a flat rival.
"""

from collections.abc import Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding
from pydantic import Field

from baselines.algorithms.flat_learners.q_learning import QLearning
from baselines.algorithms.options.discovery import hallway_options
from baselines.zoo.config.schema import Count, Name, Run
from baselines.zoo.run.building import models
from baselines.zoo.run.measuring.records import Metric, Result
from baselines.zoo.run.suites import accounts, players, problems
from baselines.zoo.run.suites.referee import BudgetSpent, Referee, Reset, Step
from baselines.zoo.run.suites.sealed import SealedEnv
from compose_envs.envs import TabularEnv
from compose_envs.envs.grid import GridEnv
from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.walks import discrete_sizes
from compose_envs.options import diffusion_time
from compose_envs.options.option_tables import given_options
from compose_envs.wrappers import Option, OptionActions, RecordRegret
from compose_envs.wrappers.extended_actions import find_extended

METRICS = accounts.METRICS | {
    "regret": Metric("the steps of discovery, plus the learner's exact regret and the cost of its unfinished episodes"),
    "discovery_steps": Metric("steps that discovery took"),
    "options": Metric("options found"),
    "diffusion_time": Metric(
        "decisions that a random walk with the options takes between two cells, with geometric means", kind="geometric"
    ),
}
CURVES: dict[str, tuple[str, str]] = {}
_LONGEST_DIFFUSION = 1e100  # stands for inf, which has no mean


class Problem(problems.Problem):
    discovery_steps: Count  # the most that discovery may take


class Settings(problems.Settings):
    problems: dict[Name, Problem] = Field(min_length=1)  # type: ignore[assignment]
    learner: dict[str, Any] = {}  # the arguments of `QLearning`


class Exploration:
    """What stands behind the sealed env during discovery: the world without its goal, and a count of steps."""

    pays_success = False

    def __init__(self, world: TabularMDP, budget: int, seed: int) -> None:
        self.env = TabularEnv(world)
        self.env.np_random, _ = seeding.np_random(seed + 2**32)  # other slips than the learner's
        self.budget = budget
        self.used = 0

    def reset(self) -> Reset:
        return self.env.reset()

    def step(self, action: int) -> Step:
        if self.used == self.budget:
            raise BudgetSpent
        observation, _, terminated, truncated, _ = self.env.step(action)
        self.used += 1
        return observation, 0.0, terminated, truncated, {}


def check(run: Run) -> None:
    settings = Settings(**run.settings)
    algorithm = models.algorithm_of(run)
    is_flat_rival = models.is_tabular(algorithm)
    problems.check_offered(settings.obs_type, run.envs)
    for problem in settings.problems.values():
        with problems.make_problem(problem.env, settings.obs_type, 0) as env:
            if not isinstance(env.unwrapped, GridEnv):
                raise ValueError("The problems of a discovery suite must be plain grids.")
            discrete_sizes(env)
            if is_flat_rival:
                models.build(run, env, 0)
            else:
                _learner(settings, env, 0)
    if not is_flat_rival:
        wanted = "a function f(env, seed, total_steps) that returns options"
        if isinstance(algorithm, type):
            raise ValueError(f"{run.algo} must be {wanted}: it is a class")
        players.check_function(run, wanted)


def _learner(settings: Settings, env: gym.Env, seed: int) -> QLearning:
    idle = () if find_extended(env) else ("option_init", "intra", "discount")  # a method may find no options
    arguments = {name: value for name, value in settings.learner.items() if name not in idle}
    return QLearning("TablePolicy", env, seed=seed, **arguments)


def _discover(run: Run, env: gym.Env, budget: int, seed: int) -> tuple[list[Option], int]:
    """Return the options, and the steps that they cost."""
    algorithm = models.algorithm_of(run)
    world = env.get_wrapper_attr("goal_free_mdp")
    exploration = Exploration(world, budget, seed)
    seen = env if algorithm is hallway_options else SealedEnv(exploration)
    try:
        found = algorithm(seen, seed, budget, **run.params)
        if isinstance(found, str | Option) or not isinstance(found, Iterable):
            raise ValueError(f"A discovery function must return a list of options, not {found!r:.80}.")
        return _as_tables(env, list(found), world), exploration.used
    except BudgetSpent:
        raise ValueError(f"Discovery went past its {budget:,} steps, so it returned no options.") from None


def _as_tables(env: gym.Env, options: list[Option], world: TabularMDP) -> list[Option]:
    """The learner then runs compiled, and no code of the user's sees the goals. A step limit is no table."""
    tables = given_options(env, options, world)
    if any(one.max_steps is not None for one in tables):
        return options
    return [Option(one.initiation, np.maximum(one.policy, 0), one.termination, one.name) for one in tables]


def run(run: Run, seed: int) -> Result:
    settings = Settings(**run.settings)
    result = Result({}, {}, {})
    is_flat_rival = models.is_tabular(models.algorithm_of(run))
    for name, problem in settings.problems.items():
        with problems.make_problem(problem.env, settings.obs_type, seed) as env:
            options, cost = ([], 0) if is_flat_rival else _discover(run, env, problem.discovery_steps, seed)
            result.metrics[f"diffusion_time/{name}"] = min(diffusion_time(env, options), _LONGEST_DIFFUSION)
            recorded = RecordRegret(OptionActions(env, options) if options else env)
            referee = Referee(recorded, problems.tasks_of(problem, env, seed), problem.steps, seed)
            if is_flat_rival:
                players.play(run, referee, seed)
            else:
                players.play_compiled(_learner(settings, referee.env, seed), referee)
        referee.used += cost
        referee.fines.insert(0, (0, cost))
        accounts.add_problem(result, name, referee, {"discovery_steps": cost, "options": len(options)})
    for metric in ("geometric_regret", "diffusion_time"):
        accounts.add_geometric_mean(result, metric, settings.problems)
    return result

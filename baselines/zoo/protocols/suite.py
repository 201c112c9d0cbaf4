"""A benchmark suite: each problem for a fixed number of primitive steps, scored on the env's side."""

import inspect
from typing import Any

import gymnasium as gym
import numpy as np
from pydantic import Field

from baselines.zoo import algorithms
from baselines.zoo.protocols import Result, building
from baselines.zoo.schema import Count, EnvConfig, Model, Name, Run
from compose_envs.wrappers import RecordRegret

METRICS = {
    "regret": "exact regret of finished episodes, plus the cost of every other step of the budget",
    "steps": "primitive steps taken, discovery and pre-training included",
}
CURVES: dict[str, tuple[str, str]] = {}


class Problem(Model):
    env: EnvConfig
    steps: Count
    tasks: Count | None = None  # goals, each for an equal share of the steps


class Settings(Model):
    problems: dict[Name, Problem] = Field(min_length=1)
    obs_type: str | None = None  # a newcomer's; the zoo's own agents take the env's default


class BudgetSpent(BaseException):
    """Ends an algorithm that goes on past its budget. It is no `Exception`, so that it is not swallowed."""


class Budget(gym.Wrapper):
    """The env that a newcomer gets. It owns the seeds, the starts and the goals, and keeps the accounts.

    `info["task"]` numbers the current goal. When the goal is about to move, the episode is truncated.
    """

    def __init__(self, env: RecordRegret, tasks: list[dict[str, Any]], steps: int, seed: int) -> None:
        super().__init__(env)
        self._tasks, self._budget, self._seed = tasks, steps, seed
        self._used, self._task, self._ended = 0, -1, True
        self._ends: list[int] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        task = min(self._used * len(self._tasks) // self._budget, len(self._tasks) - 1)
        options = None if task == self._task else self._tasks[task] | {"keep": True}
        observation, info = self.env.reset(seed=self._seed if self._task < 0 else None, options=options)
        self._task, self._ended = task, False
        return observation, info | {"task": task}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if self._used == self._budget:
            raise BudgetSpent
        if self._ended:
            raise gym.error.ResetNeeded("The episode has ended, or has not begun. Call reset.")
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._used += 1
        if info.pop("regret", None) is not None:
            self._ends.append(self._used)
        truncated = truncated or self._used * len(self._tasks) // self._budget != self._task
        self._ended, info["task"] = terminated or truncated, self._task
        return observation, reward, terminated, truncated, info


def _env_kwargs(settings: Settings) -> dict[str, Any]:
    return {} if settings.obs_type is None else {"obs_type": settings.obs_type}


def _is_newcomer(run: Run) -> bool:
    return run.algo not in algorithms.ALGORITHMS or not hasattr(algorithms.algorithm_of(run), "learn_episodes")


def check(run: Run) -> None:
    settings, algorithm = Settings(**run.settings), algorithms.algorithm_of(run)
    for problem in settings.problems.values():
        RecordRegret(building.make_env(problem.env, 0, **_env_kwargs(settings)))
        if algorithms.is_sb3_class(algorithm):
            with building.tried(run, problem.env, **_env_kwargs(settings)):
                continue
        try:
            inspect.signature(algorithm).bind(None, 0, 0, **run.params)
        except TypeError as error:
            raise ValueError(
                f"{run.algo} must be an SB3 class or a function f(env, seed, total_steps): {error}"
            ) from None


def _run_newcomer(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> tuple[int, list[int]]:
    """Returns the steps used, and the time at which each finished episode ended."""
    budget, algorithm = Budget(env, tasks, steps, seed), algorithms.algorithm_of(run)
    try:
        if algorithms.is_sb3_class(algorithm):
            algorithms.build(run, budget, seed).learn(steps)
        else:
            algorithm(budget, seed, steps, **run.params)
    except BudgetSpent:
        pass
    return budget._used, budget._ends


def _run_ours(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> tuple[int, list[int]]:
    """The same timetable, without a wrapper that would stop the compiled loop. Phase I uses up its first steps."""
    model = algorithms.build(run, env, seed)
    clock, ends = getattr(model, "phase_one_steps", 0), list[int]()
    for number, task in enumerate(tasks, 1):
        deadline = -(-steps * number // len(tasks))
        if clock < deadline:
            model.new_task(**task)
            model.learn(deadline - clock, log_interval=None, reset_num_timesteps=False)
            times = clock + np.cumsum(env.lengths[len(ends) :], dtype=np.int64)
            ends += np.where(times <= deadline, times, steps + 1).tolist()  # a macro may run past the deadline
            clock = deadline
    return steps, ends


def run(run: Run, seed: int) -> Result:
    settings, metrics, curves = Settings(**run.settings), {"regret": 0.0, "steps": 0.0}, {}
    for name, problem in settings.problems.items():
        env = RecordRegret(building.make_env(problem.env, seed, **_env_kwargs(settings)))
        tasks = building.draw_tasks(env, problem.tasks, seed) if problem.tasks else [{}]
        used, ends = (_run_newcomer if _is_newcomer(run) else _run_ours)(run, env, tasks, problem.steps, seed)
        cost, times = -getattr(env.unwrapped, "step_reward", -1.0), np.linspace(0, problem.steps, 51)
        gains, order = cost * np.array(env.lengths) - env.regrets, np.argsort(ends, kind="stable")
        earned = np.append(0.0, np.cumsum(gains[order]))[np.searchsorted(np.sort(ends), times, "right")]
        curves[f"regret/{name}"] = times, cost * times - earned
        metrics[f"regret/{name}"] = curves[f"regret/{name}"][1][-1]
        metrics["regret"] += metrics[f"regret/{name}"]
        metrics["steps"] += used
    return Result(metrics, curves)

"""A benchmark suite: each problem for a fixed number of primitive steps, scored on the env's side."""

import contextlib
import inspect
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from baselines.zoo import algorithms, equal_steps
from baselines.zoo.protocols import Result, building
from baselines.zoo.protocols.referee import BudgetSpent, Referee, SealedEnv
from baselines.zoo.schema import Count, EnvConfig, Model, Name, Run
from compose_envs.wrappers import RecordRegret

METRICS = {
    "regret": "exact regret of finished episodes, plus the cost of every other step of the budget, plus fines",
    "steps": "primitive steps taken, discovery and pre-training included",
}
CURVES: dict[str, tuple[str, str]] = {}
_ENDLESS = 2**60


class Problem(Model):
    env: EnvConfig
    steps: Count
    tasks: Count | None = None  # goals, each for an equal share of the steps


class Settings(Model):
    problems: dict[Name, Problem] = Field(min_length=1)
    obs_type: str | None = None  # a newcomer's; the zoo's own agents take the env's default


class Accounts(NamedTuple):
    used: int
    ends: list[int]  # the time at which each finished episode ended
    fines: list[tuple[int, float]]


def _make_env(problem: Problem, settings: Settings, seed: int) -> Any:
    """The usual "index" gives way to a problem's own `obs_type`, and to an env that has none."""
    can_choose = "obs_type" not in problem.env.kwargs and "obs_type" in building.arguments_of(problem.env.id)
    if settings.obs_type is None or (settings.obs_type == "index" and not can_choose):
        return building.make_env(problem.env, seed)
    return building.make_env(problem.env, seed, obs_type=settings.obs_type)


def _tasks(problem: Problem, env: RecordRegret, seed: int) -> list[dict[str, Any]]:
    return building.draw_tasks(env, problem.tasks, seed) if problem.tasks else [{}]


def _is_newcomer(run: Run) -> bool:
    return run.algo not in algorithms.ALGORITHMS or not hasattr(algorithms.algorithm_of(run), "learn_episodes")


def check(run: Run) -> None:
    if run.env is not None:
        raise ValueError("A suite has no `env` of its own. Each of its problems has one.")
    settings, algorithm = Settings(**run.settings), algorithms.algorithm_of(run)
    for problem in settings.problems.values():
        with _make_env(problem, settings, 0) as plain:
            env = RecordRegret(plain)
            if algorithms.is_sb3_class(algorithm):
                sealed = SealedEnv(Referee(env, _tasks(problem, env, 0), _ENDLESS, 0))
                building.trial_model(run, sealed if _is_newcomer(run) else env)
    if not algorithms.is_sb3_class(algorithm):
        try:
            inspect.signature(algorithm).bind(None, 0, 0, **run.params)
        except TypeError as error:
            raise ValueError(
                f"{run.algo} must be an SB3 class or a function f(env, seed, total_steps): {error}"
            ) from None


def _run_newcomer(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> Accounts:
    referee, algorithm = Referee(env, tasks, steps, seed), algorithms.algorithm_of(run)
    with contextlib.suppress(BudgetSpent):
        if algorithms.is_sb3_class(algorithm):
            equal_steps.learn(algorithms.build(run, SealedEnv(referee), seed), steps)
        else:
            algorithm(SealedEnv(referee), seed, steps, **run.params)
    return Accounts(referee.used, referee.ends, referee.fines)


def _run_ours(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> Accounts:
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
    return Accounts(steps, ends, [])


def _regret_until(times: np.ndarray, env: RecordRegret, accounts: Accounts) -> np.ndarray:
    """Every step is charged. A finished episode gets back all that it was charged, but for its regret."""
    step_cost = -env.get_wrapper_attr("step_reward") if env.has_wrapper_attr("step_reward") else 1.0
    refunds = step_cost * np.array(env.lengths) - env.regrets
    fines = building.sum_until(times, *np.reshape(accounts.fines, (-1, 2)).T)
    return step_cost * times - building.sum_until(times, accounts.ends, refunds) + fines


def run(run: Run, seed: int) -> Result:
    settings, metrics, curves = Settings(**run.settings), {"regret": 0.0, "steps": 0.0}, {}
    play = _run_newcomer if _is_newcomer(run) else _run_ours
    for name, problem in settings.problems.items():
        with _make_env(problem, settings, seed) as plain:
            env = RecordRegret(plain)
            accounts = play(run, env, _tasks(problem, env, seed), problem.steps, seed)
        times = np.linspace(0, problem.steps, 51)
        regret = _regret_until(times, env, accounts)
        curves[f"regret/{name}"], metrics[f"regret/{name}"] = (times, regret), regret[-1]
        metrics["regret"] += regret[-1]
        metrics["steps"] += accounts.used
    return Result(metrics, curves)

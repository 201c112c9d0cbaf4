"""A benchmark suite: each problem for a fixed number of primitive steps, scored on the env's side."""

import contextlib
import inspect
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from baselines.agent_base.model_files import shipped_class
from baselines.catalogue import ALGORITHMS
from baselines.zoo.config.schema import Count, EnvConfig, Model, Name, Run
from baselines.zoo.run.building import envs, models, trial
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.building.interfaces import HasLandmarks
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.measuring.curves import sum_until
from baselines.zoo.run.measuring.goal_draws import draw_tasks
from baselines.zoo.run.protocols import Result
from baselines.zoo.run.suites.referee import BudgetSpent, Referee, SealedEnv, deadlines_of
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
    obs_type: str | None = None  # by default each env's own


class Accounts(NamedTuple):
    used: int
    ends: list[int]  # the time at which each finished episode ended
    fines: list[tuple[int, float]]


def make_problem(problem: Problem, settings: Settings, seed: int) -> Any:
    """The usual "index" gives way to a problem's own `obs_type`, and to an env that has none."""
    can_choose = "obs_type" not in problem.env.kwargs and "obs_type" in envs.arguments_of(problem.env.id)
    if settings.obs_type is None or (settings.obs_type == "index" and not can_choose):
        return make_env(problem.env, seed)
    return make_env(problem.env, seed, obs_type=settings.obs_type)


def tasks_of(problem: Problem, env: RecordRegret, seed: int) -> list[dict[str, Any]]:
    return draw_tasks(env, problem.tasks, seed) if problem.tasks else [{}]


def _brings_only_a_rule(agent: type) -> bool:
    """Whether a user's class has a rule of its own, which sees no env, and no method, which could."""
    users_classes = [base for base in agent.__mro__ if base not in shipped_class(agent).__mro__]
    members = {name: member for base in users_classes for name, member in vars(base).items()}
    has_method = any(inspect.isroutine(member) or isinstance(member, property) for member in members.values())
    return "rule" in members and not has_method


def is_sealed(run: Run) -> bool:
    """Our tabular agents, and users' rules, play on the env itself, so that they can run compiled."""
    algorithm = models.algorithm_of(run)
    return not (models.is_tabular(algorithm) and (run.algo in ALGORITHMS or _brings_only_a_rule(algorithm)))


def check(run: Run) -> None:
    if run.env is not None:
        raise ValueError("A suite has no `env` of its own. Each of its problems has one.")
    settings, algorithm = Settings(**run.settings), models.algorithm_of(run)
    for problem in settings.problems.values():
        with make_problem(problem, settings, 0) as plain:
            env = RecordRegret(plain)
            if models.is_sb3_class(algorithm):
                sealed = SealedEnv(Referee(env, tasks_of(problem, env, 0), _ENDLESS, 0))
                trial.trial_model(run, sealed if is_sealed(run) else env)
    if not models.is_sb3_class(algorithm):
        try:
            inspect.signature(algorithm).bind(None, 0, 0, **run.params)
        except TypeError as error:
            raise ValueError(
                f"{run.algo} must be an SB3 class or a function f(env, seed, total_steps): {error}"
            ) from None


def run_sealed(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> Accounts:
    referee, algorithm = Referee(env, tasks, steps, seed), models.algorithm_of(run)
    with contextlib.suppress(BudgetSpent):
        if models.is_sb3_class(algorithm):
            equal_steps.learn(models.build(run, SealedEnv(referee), seed), steps)
        else:
            algorithm(SealedEnv(referee), seed, steps, **run.params)
    return Accounts(referee.used, referee.ends, referee.fines)


def end_times(lengths: list[int], start: int, deadline: int, budget: int) -> list[int]:
    """Of episodes that followed each other. One whose last macro ran past the deadline never ends."""
    times = start + np.cumsum(lengths, dtype=np.int64)
    return np.where(times <= deadline, times, budget + 1).tolist()


def _run_unsealed(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> Accounts:
    """The same schedule of goals, without a wrapper that would stop the compiled loop. Phase I is charged first."""
    model = models.build(run, env, seed)
    clock = model.phase_one_steps if isinstance(model, HasLandmarks) else 0
    ends: list[int] = []
    for task, deadline in zip(tasks, deadlines_of(len(tasks), steps), strict=True):
        if clock < deadline:
            model.new_task(**task)
            model.learn(deadline - clock, log_interval=None, reset_num_timesteps=False)
            ends += end_times(env.lengths[len(ends) :], clock, deadline, steps)
            clock = deadline
    return Accounts(steps, ends, [])


def step_cost_of(env: RecordRegret) -> float:
    return -env.get_wrapper_attr("step_reward") if env.has_wrapper_attr("step_reward") else 1.0


def _regret_until(times: np.ndarray, env: RecordRegret, accounts: Accounts) -> np.ndarray:
    """Every step is charged. A finished episode gets back all that it was charged, but for its regret."""
    step_cost = step_cost_of(env)
    refunds = step_cost * np.array(env.lengths) - env.regrets
    fines = sum_until(times, *np.reshape(accounts.fines, (-1, 2)).T)
    return step_cost * times - sum_until(times, accounts.ends, refunds) + fines


def add_problem(result: Result, name: str, problem: Problem, env: RecordRegret, accounts: Accounts) -> None:
    times = np.linspace(0, problem.steps, 51)
    regret = _regret_until(times, env, accounts)
    result.curves[f"regret/{name}"], result.metrics[f"regret/{name}"] = (times, regret), regret[-1]
    result.metrics["regret"] += regret[-1]
    result.metrics["steps"] += accounts.used


def run(run: Run, seed: int) -> Result:
    settings, result = Settings(**run.settings), Result({"regret": 0.0, "steps": 0.0}, {})
    play = run_sealed if is_sealed(run) else _run_unsealed
    for name, problem in settings.problems.items():
        with make_problem(problem, settings, seed) as plain:
            env = RecordRegret(plain)
            accounts = play(run, env, tasks_of(problem, env, seed), problem.steps, seed)
        add_problem(result, name, problem, env, accounts)
    return result

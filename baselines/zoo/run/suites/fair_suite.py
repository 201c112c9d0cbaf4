"""A suite in which no arm learns more than the sealed env tells, and regret is relative to the best flat planner.

It has the problems and the accounts of `suite`, in which our own agents walk Phase I on a map without a goal.
"""

import contextlib
from typing import Any

import numpy as np

from baselines.algorithms.lovr.landmark_agent import LandmarkAgent
from baselines.algorithms.lovr.lovr import LOVR
from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import models
from baselines.zoo.run.protocols import Result
from baselines.zoo.run.suites import suite
from baselines.zoo.run.suites.referee import BudgetSpent, Referee, SealedEnv
from baselines.zoo.run.suites.suite import Accounts
from compose_envs.wrappers import RecordRegret

METRICS = {
    "geometric_regret": "the geometric mean of the problems' regrets, each of at least one step's cost",
    "relative_regret": "regret ÷ the best flat planner's on the same seed, with geometric means",
    **suite.METRICS,
    "backups": "action values that planning has computed or examined",
    "route_backups": "the backups that planned routes to known goals, or kept landmarks, and did not plan a search",
}
_COUNTERS = {"backups": "n_backups", "route_backups": "n_route_backups"}  # the variables in which a rule may count
CURVES = suite.CURVES
Settings = suite.Settings
Counts = dict[str, int]


def check(run: Run) -> None:
    if run.params.get("variant") == "lovr2":
        raise ValueError("LOVR2 has to be told where the goal is, and this suite tells no algorithm.")
    suite.check(run)


def _learn_one_goal(model: Any, steps: int, has_moved: bool) -> None:
    """The agent is told that the goal has moved, as `info["task"]` tells any algorithm, but not where to."""
    if has_moved:
        model.forget_task()
        if isinstance(model, LOVR):  # its wrapper watches the env's goal, which the sealed env hides
            for reflection in model.wrapped_envs:
                reflection.set_goal(None)
    model.restart_episode()
    model.learn(steps, log_interval=None, reset_num_timesteps=False)


def _play_sealed(model: Any, referee: Referee) -> Accounts:
    with contextlib.suppress(BudgetSpent):
        for number, deadline in enumerate(referee.deadlines):
            if referee.used < deadline:
                _learn_one_goal(model, deadline - referee.used, number > 0)
    return Accounts(referee.used, referee.ends, referee.fines)


def play_compiled(model: Any, referee: Referee) -> Accounts:
    """What `_play_sealed` does, on the env itself. It takes over the referee's accounts of any Phase I."""
    env: Any = referee.env
    clock, ends = referee.used, list(referee.ends)
    for number, (task, deadline) in enumerate(zip(referee.tasks, referee.deadlines, strict=True)):
        if clock < deadline:
            if task:
                env.unwrapped.apply_options(task | {"keep": True})
            _learn_one_goal(model, deadline - clock, number > 0)
            ends += suite.end_times(env.lengths[len(ends) :], clock, deadline, referee.budget)
            clock = deadline
    return Accounts(referee.budget, ends, referee.fines)


def play_tabular(run: Run, referee: Referee, seed: int) -> tuple[Accounts, Counts]:
    is_sealed, has_phase_one = suite.is_sealed(run), issubclass(models.algorithm_of(run), LandmarkAgent)
    try:
        model = models.build(run, SealedEnv(referee) if is_sealed or has_phase_one else referee.env, seed)
    except BudgetSpent:
        return Accounts(referee.used, referee.ends, referee.fines), {}
    if has_phase_one and not is_sealed:
        referee.reset()  # which fines it for the episode that it abandons
        model.set_env(referee.env)
    accounts = _play_sealed(model, referee) if is_sealed else play_compiled(model, referee)
    arrays = model.tables.arrays
    return accounts, {metric: int(arrays[name].sum()) for metric, name in _COUNTERS.items() if name in arrays}


def _play(run: Run, env: RecordRegret, tasks: list[dict], steps: int, seed: int) -> tuple[Accounts, Counts]:
    if models.is_tabular(models.algorithm_of(run)):
        return play_tabular(run, Referee(env, tasks, steps, seed), seed)
    return suite.run_sealed(run, env, tasks, steps, seed), {}


def add_problem(
    result: Result, name: str, problem: suite.Problem, env: RecordRegret, accounts: Accounts, counts: Counts
) -> None:
    suite.add_problem(result, name, problem, env, accounts)
    metrics = result.metrics
    least_regret = suite.step_cost_of(env) or 1.0  # luck can make a regret negative
    metrics[f"geometric_regret/{name}"] = max(metrics[f"regret/{name}"], abs(least_regret))
    for metric, count in counts.items():
        metrics[f"{metric}/{name}"] = count
        metrics[metric] = metrics.get(metric, 0) + count


def add_geometric_mean(result: Result, metric: str, settings: Settings) -> None:
    """Over the problems."""
    logarithms = [np.log(result.metrics[f"{metric}/{name}"]) for name in settings.problems]
    result.metrics[metric] = float(np.exp(np.mean(logarithms)))


def run(run: Run, seed: int) -> Result:
    settings, result = Settings(**run.settings), Result({"regret": 0.0, "steps": 0.0}, {})
    for name, problem in settings.problems.items():
        with suite.make_problem(problem, settings, seed) as plain:
            env = RecordRegret(plain)
            accounts, counts = _play(run, env, suite.tasks_of(problem, env, seed), problem.steps, seed)
        add_problem(result, name, problem, env, accounts, counts)
    add_geometric_mean(result, "geometric_regret", settings)
    return result

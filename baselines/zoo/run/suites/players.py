"""The ways in which an algorithm plays a problem. None learns more than the sealed env tells."""

import contextlib
import inspect

import numpy as np

from baselines.agent_base.model_files import shipped_class
from baselines.algorithms.lovr.parts.landmark_agent import LandmarkAgent
from baselines.catalogue import ALGORITHMS
from baselines.tabular.tabular_agent import TabularAgent
from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import models
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.suites.referee import BudgetSpent, Referee, SealedEnv

_COUNTERS = {"backups": "n_backups", "route_backups": "n_route_backups"}  # the variables in which a rule may count


def _brings_only_a_rule(agent: type) -> bool:
    """Tell whether a user's class has a rule of its own, which sees no env, and no method, which could."""
    users_classes = [base for base in agent.__mro__ if base not in shipped_class(agent).__mro__]
    members = {name: member for base in users_classes for name, member in vars(base).items()}
    has_method = any(inspect.isroutine(member) or isinstance(member, property) for member in members.values())
    return "rule" in members and not has_method


def is_sealed(run: Run) -> bool:
    """Our tabular agents, and users' rules, play on the env itself, so that they can run compiled."""
    algorithm = models.algorithm_of(run)
    return not (models.is_tabular(algorithm) and (run.algo in ALGORITHMS or _brings_only_a_rule(algorithm)))


def check_function(run: Run, wanted: str) -> None:
    """Refuse a function that cannot be called with an env, a seed, a budget and the run's parameters."""
    try:
        inspect.signature(models.algorithm_of(run)).bind(None, 0, 0, **run.params)
    except TypeError as error:
        raise ValueError(f"{run.algo} must be {wanted}: {error}") from None


def _learn_one_goal(model: TabularAgent, steps: int, has_moved: bool) -> None:
    """The agent is told that the goal has moved, as `info["task"]` tells any algorithm, but not where to."""
    if has_moved:
        model.forget_hidden_goal()
    model.restart_episode()
    model.learn(steps, log_interval=None, reset_num_timesteps=False)


def _play_stepped(model: TabularAgent, referee: Referee) -> None:
    with contextlib.suppress(BudgetSpent):
        for number, deadline in enumerate(referee.deadlines):
            if referee.used < deadline:
                _learn_one_goal(model, deadline - referee.used, has_moved=number > 0)


def play_compiled(model: TabularAgent, referee: Referee) -> None:
    """Play as `_play_stepped` does, but on the env itself, and tell the referee of each goal's episodes afterwards."""
    for number, (task, deadline) in enumerate(zip(referee.tasks, referee.deadlines, strict=True)):
        if referee.used < deadline:
            if task:
                referee.env.get_wrapper_attr("apply_options")(task | {"keep": True})
            _learn_one_goal(model, deadline - referee.used, has_moved=number > 0)
            referee.catch_up(deadline)


def _play_tabular(run: Run, referee: Referee, seed: int) -> dict[str, int]:
    is_stepped = is_sealed(run)
    has_phase_one = issubclass(models.algorithm_of(run), LandmarkAgent)  # which its constructor walks
    model = models.build(run, SealedEnv(referee) if is_stepped or has_phase_one else referee.env, seed)
    if is_stepped:
        _play_stepped(model, referee)
    else:
        if has_phase_one:
            referee.reset()  # which fines it for the episode that it abandons
            model.set_env(referee.env)
        play_compiled(model, referee)
    arrays = model.tables.arrays
    return {metric: int(np.sum(arrays[name])) for metric, name in _COUNTERS.items() if name in arrays}


def play(run: Run, referee: Referee, seed: int) -> dict[str, int]:
    """Let the run's algorithm spend the referee's budget. Return the backups, if it is a rule that counts them."""
    algorithm = models.algorithm_of(run)
    with contextlib.suppress(BudgetSpent):
        if models.is_tabular(algorithm):
            return _play_tabular(run, referee, seed)
        if models.is_sb3_class(algorithm):
            equal_steps.learn(models.build(run, SealedEnv(referee), seed), referee.budget)
        else:
            algorithm(SealedEnv(referee), seed, referee.budget, **run.params)
    return {}

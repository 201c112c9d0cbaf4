"""The ways in which an algorithm plays a problem. None learns more than the sealed env tells."""

import contextlib
import inspect
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stable_baselines3.common.type_aliases import GymEnv

from baselines.agent_base.model_files import shipped_class
from baselines.algorithms.lovr.parts.landmark_agent import LandmarkAgent
from baselines.catalogue import ALGORITHMS
from baselines.tabular.tabular_agent import TabularAgent
from baselines.zoo.config.schema import Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.env_setup import MAX_ENVS, VECTOR_KEYS, EnvSetup
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.suites.referee import BudgetSpent, Referee
from baselines.zoo.run.suites.sealed import SealedEnv, SealedVecEnv, SealedVectorEnv
from baselines.zoo.run.suites.vector_referee import VectorReferee
from compose_envs import _checks
from compose_envs.wrappers import RecordRegret

_COUNTERS = {"backups": "n_backups", "route_backups": "n_route_backups"}  # the variables in which a rule may count
_ENDLESS = 2**60


class Played(NamedTuple):
    model: object  # or whatever a function has returned
    backups: dict[str, int]  # if it is a rule that counts them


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


def _play_tabular(run: Run, referee: Referee, seed: int) -> Played:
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
    return Played(model, {metric: int(np.sum(arrays[name])) for metric, name in _COUNTERS.items() if name in arrays})


def _sb3_env(run: Run, referee: Referee | VectorReferee) -> tuple[Run, GymEnv]:
    """Return the run with only the model's own parameters, and the model's env."""
    if isinstance(referee, Referee):
        return run, SealedEnv(referee)
    setup = EnvSetup(run, VECTOR_KEYS)
    return setup.run, setup.around(SealedVecEnv(referee))


def _function_run(run: Run) -> Run:
    return run.model_copy(update={"params": {name: run.params[name] for name in run.params if name != "n_envs"}})


def referee_for(
    run: Run, env: gym.Env, tasks: list[dict[str, Any]], steps: int, seed: int, pays_success: bool = False
) -> Referee | VectorReferee:
    """An algorithm gets a vector env if its parameters ask for one."""
    algorithm = models.algorithm_of(run)
    keys = () if models.is_tabular(algorithm) else VECTOR_KEYS if models.is_sb3_class(algorithm) else ("n_envs",)
    if not run.params.keys() & keys:
        return Referee(RecordRegret(env), tasks, steps, seed, pays_success)
    n_envs = _checks.count("n_envs", run.params.get("n_envs", 1), 1, MAX_ENVS)
    return VectorReferee(env, n_envs, tasks, steps, seed, pays_success)


def check(run: Run, env: gym.Env) -> None:
    """Refuse an algorithm that could not play on this env."""
    referee = referee_for(run, env, [{}], _ENDLESS, 0)
    if not models.is_sb3_class(models.algorithm_of(run)):
        check_function(_function_run(run), "an SB3 class or a function f(env, seed, total_steps)")
        return
    model = dry_run.trial_model(*_sb3_env(run, referee)) if is_sealed(run) else dry_run.trial_model(run, referee.env)
    if getattr(model, "reads_the_goal", False):
        raise ValueError(f"{run.algo} has to be told where the goal is, and a suite tells no algorithm.")


def play(run: Run, referee: Referee | VectorReferee, seed: int) -> Played:
    """Let the run's algorithm spend the referee's budget."""
    models.check_device(run)
    algorithm, model = models.algorithm_of(run), None
    with contextlib.suppress(BudgetSpent):
        if models.is_tabular(algorithm):
            assert isinstance(referee, Referee)
            return _play_tabular(run, referee, seed)
        if models.is_sb3_class(algorithm):
            model = models.build(*_sb3_env(run, referee), seed)
            equal_steps.learn(model, referee.budget)
        else:
            env = SealedEnv(referee) if isinstance(referee, Referee) else SealedVectorEnv(referee)
            model = algorithm(env, seed, referee.budget, **_function_run(run).params)
    return Played(model, {})

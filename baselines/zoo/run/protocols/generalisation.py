"""Training on some tasks and testing on others. The tests are exact."""

from typing import Any

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm

from baselines.algorithms.reward_machines.counterfactual import CounterfactualQLearning
from baselines.algorithms.reward_machines.hrm import HRM
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.env_setup import EnvSetup
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import equal_steps
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs import evaluate, sample_tasks, success_rate
from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.solver.optimal_values import values_under_limit
from compose_envs.tasks.sampler import TaskSplit
from compose_envs.wrappers import RecordRegret

METRICS = {
    "test_success": Metric("share of episodes of the held-out tasks that the greedy policy solves", "higher", "share"),
    "train_success": Metric("share of episodes of the training tasks that the greedy policy solves", "higher", "share"),
    "test_regret": Metric("the greedy policy's expected regret in an episode of a held-out task"),
    "train_regret": Metric("the greedy policy's expected regret in an episode of a training task"),
    "regret": Metric("summed regret of the training episodes"),
    "new_task_episodes": Metric(
        "episodes of a held-out task until the greedy policy solves 90% of it, or its steps end"
    ),
    "new_task_success": Metric("share of the held-out tasks that are learnt so within their steps", "higher", "share"),
}
_LEARNT = 0.9
_FIRST_TEST, _TEST_GROWTH = 16, 0.3  # a new task is tested after so many steps, and whenever they have grown so much
_NOT_FOR_DRAWING = {"steps", "new_task_steps", "train", "test"}
CURVES: dict[str, tuple[str, str]] = {}


class Settings(Model):
    """`train` and `test` list the tasks. Without them, each seed draws its own with the arguments of `sample_tasks`."""

    steps: Count = 300_000
    new_task_steps: Count | None = None  # with these, it then learns each held-out task in turn, for at most so long
    train: list[str] = []
    test: list[str] = []
    n_train: Count = 11
    n_test: Count = 4
    max_length: Count = 3
    operators: str = ">"
    avoid: float = 0.0


def _split(run: Run, seed: int) -> TaskSplit:
    settings = Settings(**run.settings)
    if settings.train or settings.test:
        if not (settings.train and settings.test):
            raise ValueError("Give both `train` and `test`, or neither.")
        if unused := sorted(settings.model_dump(exclude_defaults=True).keys() - _NOT_FOR_DRAWING):
            raise ValueError(f"{unused[0]} is for drawing tasks, so it has no effect beside `train` and `test`.")
        return TaskSplit(settings.train, settings.test)
    with make_env(run.env, seed) as env:
        if not env.has_wrapper_attr("task_set"):
            raise ValueError("The protocol generalisation needs a composite env, or CompositeTask.")
        goals = env.get_wrapper_attr("task_set").goals
    return sample_tasks(goals, seed=seed, **settings.model_dump(exclude=_NOT_FOR_DRAWING))


def _with_tasks(run: Run, split: TaskSplit) -> Run:
    """The env has the held-out tasks too, with no weight, so that one observation space serves for both sets."""
    tasks = dict.fromkeys(split.train, 1) | dict.fromkeys(split.test, 0)
    if len({"".join(task.split()) for task in tasks}) < len(split.train) + len(split.test):
        raise ValueError("A task is listed twice in `train` and `test`.")
    if run.env is None:
        raise ValueError("This protocol needs an `env`.")
    env = run.env.model_copy(deep=True)
    owner: Any = next((wrapper for wrapper in env.wrappers if wrapper.name == "CompositeTask"), env)
    owner.kwargs["tasks"] = tasks
    return run.model_copy(update={"env": env})


def check(run: Run) -> None:
    split = _split(run, 0)
    setup = EnvSetup(_with_tasks(run, split))
    with setup.training_env(0, RecordRegret) as env:
        model = dry_run.trial_model(setup.run, env)
    if isinstance(model, CounterfactualQLearning | HRM):
        raise ValueError(f"{run.algo} learns every task that the env has, so none would be held out.")
    _test(model, setup, split.test, 0)


def _test(model: BaseAlgorithm, setup: EnvSetup, tasks: list[str], seed: int) -> tuple[float, float]:
    """Return the success rate and the regret."""
    with make_env(setup.run.env, seed) as plain:
        plain.reset(options={"task": tasks, "keep": True})
        table, env = TabularMDP.from_env(plain), setup.wrapped(plain)
        optimum = table.start @ values_under_limit(table, time_limit_of(plain))
        return success_rate(env, model), optimum - evaluate(env, model)


def _learn_new_task(model: BaseAlgorithm, setup: EnvSetup, task: str, most_steps: int, seed: int) -> bool:
    """Train on this task alone until it is learnt, and tell whether it has been."""
    options, envs, first_step = {"task": task, "keep": True}, model.get_env(), model.num_timesteps
    assert envs is not None
    envs.set_options(options)
    model.set_env(envs)  # so that the next `learn` resets them
    with make_env(setup.run.env, seed) as plain:
        plain.reset(options=options)
        tested = setup.wrapped(plain)
        while success_rate(tested, model) < _LEARNT:
            if (used := model.num_timesteps - first_step) >= most_steps:
                return False
            model.learn(min(max(int(_TEST_GROWTH * used), _FIRST_TEST), most_steps - used), reset_num_timesteps=False)
    return True


def run(run: Run, seed: int) -> Result:
    settings, split, recorded = Settings(**run.settings), _split(run, seed), list[RecordRegret]()
    setup = EnvSetup(_with_tasks(run, split))

    def record(env: gym.Env) -> RecordRegret:
        recorded.append(RecordRegret(env))
        return recorded[-1]

    def n_episodes() -> int:
        return sum(len(one.lengths) for one in recorded)

    with setup.training_env(seed, record) as env:
        model = models.build(setup.run, env, seed)
        equal_steps.learn(model, settings.steps, setup.callbacks())
        metrics = {"regret": sum(sum(one.regrets) + one.regret_so_far() for one in recorded)}
        for name, tasks in split._asdict().items():
            metrics[f"{name}_success"], metrics[f"{name}_regret"] = _test(model, setup, tasks, seed)
        if settings.new_task_steps:
            before = n_episodes()
            are_learnt = [_learn_new_task(model, setup, task, settings.new_task_steps, seed) for task in split.test]
            metrics["new_task_episodes"] = (n_episodes() - before) / len(split.test)
            metrics["new_task_success"] = sum(are_learnt) / len(split.test)
    return Result(metrics, {}, {})

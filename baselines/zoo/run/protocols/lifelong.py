"""Chapter 3's first experiment: a lifetime of tasks, each with one start and one goal."""

from typing import Any

import numpy as np

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.algorithm_interfaces import HasLandmarks, HasMacros
from baselines.zoo.run.building.envs import on_recorded_env
from baselines.zoo.run.measuring.goal_draws import draw_tasks
from baselines.zoo.run.measuring.picture_data import landmark_extras
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import RecordRegret

METRICS = {
    "total_regret": Metric("train_regret + eval_regret: the thesis's lifelong regret"),
    "train_regret": Metric("training steps above the exact optimum, over the lifetime"),
    "eval_regret": Metric("the same for the greedy test after each episode"),
    "worst_final_regret": Metric("the regret of the last greedy test, in the task where it is highest"),
    "phase_one_steps": Metric("steps spent before an agent's first task"),
    "charged_regret": Metric("train_regret + phase_one_steps"),
    "landmarks": Metric("landmarks used"),
    "megabytes": Metric("memory in the agent's tables"),
    "cells": Metric("states in the map"),
    "macros": Metric("macros held at the end"),
}
CURVES = {
    "lifetime_regret": ("task", "cumulative regret, with tests"),
    "lifetime_train_regret": ("task", "cumulative regret in training"),
    "first_task_regret": ("episode of the first task", "cumulative regret, with tests"),
}


class Settings(Model):
    tasks: Count = 100
    episodes: Count = 1000
    test_limit: Count = 5000
    carry: bool = True  # if false, each task gets a new agent


def check(run: Run) -> None:
    dry_run.check_tabular(run, GridEnv)


@on_recorded_env
def run(run: Run, env: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    grid: Any = env.unwrapped
    model, train, tests = models.build(run, env, seed), [], []
    n_agents = 1 if settings.carry else settings.tasks
    for number, task in enumerate(draw_tasks(env, settings.tasks, seed)):
        if number and not settings.carry:
            model = models.build(run, env, (seed * settings.tasks + number) % 2**32)
        model.new_task(**task)
        tested = model.learn_episodes(settings.episodes, 1, settings.test_limit).tests
        train.append(np.array(env.regrets[-settings.episodes :]))
        tests.append(env.optimal_values()[grid.index_of(task["start"])] - tested.returns)
    train_regret, eval_regret = np.sum(train, axis=1), np.sum(tests, axis=1)
    landmarks, extras = model.landmarks if isinstance(model, HasLandmarks) else None, {}
    arrays = [*model.policy.arrays.values(), *([landmarks.q, landmarks.values, landmarks.policy] if landmarks else [])]
    phase_one_steps = n_agents * landmarks.steps if landmarks else 0
    metrics = {
        "total_regret": train_regret.sum() + eval_regret.sum(),
        "train_regret": train_regret.sum(),
        "eval_regret": eval_regret.sum(),
        "worst_final_regret": max(regrets[-1] for regrets in tests),
        "phase_one_steps": phase_one_steps,
        "charged_regret": train_regret.sum() + phase_one_steps,
        "megabytes": sum(array.nbytes for array in arrays) / 1e6,
        "cells": grid.mdp.n_states,
    }
    if landmarks:
        metrics["landmarks"] = len(landmarks)
        if seed == 0:
            shown = np.unique(np.linspace(0, len(landmarks) - 1, 3).round().astype(int))
            extras = landmark_extras(grid, landmarks.states[shown], landmarks.q[shown])
            extras["all_landmarks"] = landmarks.states
    if isinstance(model, HasMacros):
        metrics["macros"] = len(model.macros)
    tasks, episodes = np.arange(1, settings.tasks + 1), np.unique(np.geomspace(1, settings.episodes, 60).astype(int))
    curves = {
        "lifetime_regret": (tasks, np.cumsum(train_regret + eval_regret)),
        "lifetime_train_regret": (tasks, np.cumsum(train_regret)),
        "first_task_regret": (episodes, np.cumsum(train[0] + tests[0])[episodes - 1]),
    }
    return Result(metrics, curves, extras)

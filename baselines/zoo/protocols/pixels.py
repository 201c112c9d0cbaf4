"""Chapter 3's second experiment: a lifetime of goals for an agent that learns from images."""

from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import StopTrainingOnMaxEpisodes

from baselines.zoo import algorithms
from baselines.zoo.protocols import Result, building
from baselines.zoo.schema import Count, Model, Run
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.reflection import ready_landmarks

METRICS = {
    "regret": "training steps above the exact optimum, over the lifetime",
    "steps": "training steps over the lifetime: the thesis's sample complexity",
    "oracle_steps": "the steps that an optimal agent would expect to take",
    "final_success": "share of greedy tests, at the end of each task, that reach the goal",
    "final_regret": "mean regret of those tests",
    "phase_one_error": "mean error of the fitted values",
}
CURVES = {"lifetime_regret": ("episode", "cumulative regret"), "task_regret": ("episode of a task", "regret")}


class Settings(Model):
    tasks: Count = 25
    episodes: Count = 1000
    tests: Count = 20


def check(run: Run) -> None:
    with building.tried(run) as model:
        if not (hasattr(model, "new_task") and hasattr(model, "q_net") and model.env.has_attr("goal")):
            raise ValueError("The protocol pixels needs smdp-dqn, lovr-dqn or uvfa, on a plain grid.")


def run(run: Run, seed: int) -> Result:
    with building.make_env(run.env, seed) as env, building.make_env(run.env, seed) as tested:
        return _measure(run, RecordRegret(env), RecordRegret(tested), seed)


def _measure(run: Run, env: RecordRegret, tested: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    grid: Any = env.unwrapped
    model = algorithms.build(run, env, seed)
    test_env = model.wrap_env(tested)
    test_env.reset(seed=seed + 2**30)
    landmarks = ready_landmarks(env)
    taken = [*grid.mdp._starts.states, *(map(grid.index_of, landmarks) if isinstance(landmarks, tuple) else ())]
    successes = []
    for task in building.draw_tasks(env, settings.tasks, seed, without=taken):
        model.new_task(goal=task["goal"])
        model.learn(2**40, StopTrainingOnMaxEpisodes(settings.episodes))
        successes += [building.play(model, test_env)[1][-1]["is_success"] for _ in range(settings.tests)]
    regrets, extras = np.array(env.regrets), {}
    metrics = {
        "regret": regrets.sum(),
        "steps": sum(env.lengths),
        "oracle_steps": sum(env.lengths) - regrets.sum(),
        "final_success": np.mean(successes),
        "final_regret": np.mean(tested.regrets),
    }
    if hasattr(model, "phase_one_error"):
        metrics["phase_one_error"] = model.phase_one_error
    if hasattr(model, "landmark_q"):
        q = np.stack([model.landmark_q(grid.observation_at(cell)) for cell in grid.layout.cells], axis=1)
        extras = building.landmark_extras(grid, model.landmarks.states, q)
    curves = {
        "lifetime_regret": (np.arange(10, len(regrets) + 1, 10), np.cumsum(regrets)[9::10]),
        "task_regret": building.binned(regrets.reshape(settings.tasks, -1).mean(axis=0), 10),
    }
    return Result(metrics, curves, extras)

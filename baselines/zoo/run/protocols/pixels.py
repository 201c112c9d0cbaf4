"""Chapter 3's second experiment: a lifetime of goals for an agent that learns from images."""

from typing import Any

import gymnasium as gym
import numpy as np

from baselines.algorithms.lovr.lovr_dqn import LOVRDQN
from baselines.algorithms.lovr.parts.pretrained_dqn import Pretrained
from baselines.deep.smdp_dqn import SMDPDQN
from baselines.table_vec_env import TableVecEnv
from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring import playing
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.first_episodes import FirstEpisodes
from baselines.zoo.run.measuring.goal_draws import draw_tasks
from baselines.zoo.run.measuring.picture_data import landmark_extras
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.reflection import ready_landmarks

METRICS = {
    "regret": Metric("training steps above the exact optimum, over the lifetime"),
    "charged_regret": Metric("regret, plus the steps of Phase I"),
    "steps": Metric("training steps over the lifetime: the thesis's sample complexity"),
    "oracle_steps": Metric("the steps that an optimal agent would expect to take"),
    "final_success": Metric("share of greedy tests, at the end of each task, that reach the goal", "higher", "share"),
    "final_regret": Metric("mean regret of those tests"),
    "phase_one_error": Metric("mean error of the fitted values"),
}
CURVES = {"lifetime_regret": ("episode", "cumulative regret"), "task_regret": ("episode of a task", "regret")}


class Settings(Model):
    tasks: Count = 25
    episodes: Count = 1000
    tests: Count = 20
    n_envs: Count = 1  # they share out the episodes of a task


def check(run: Run) -> None:
    with dry_run.tried(run) as model:
        if not (model.env.has_attr("goal") and isinstance(model, SMDPDQN)):
            raise ValueError("The protocol pixels needs smdp-dqn, lovr-dqn or uvfa, on a plain grid.")


def run(run: Run, seed: int) -> Result:
    with make_env(run.env, seed) as env, make_env(run.env, seed) as tested:
        return _measure(run, env, RecordRegret(tested), seed)


def _measure(run: Run, env: gym.Env, tested: RecordRegret, seed: int) -> Result:
    settings = Settings(**run.settings)
    grid: Any = env.unwrapped
    model = models.build(run, env if settings.n_envs == 1 else TableVecEnv(env, settings.n_envs), seed)
    test_env = model.wrap_env(tested)
    test_env.reset(seed=seed + 2**30)
    landmarks = ready_landmarks(env)
    taken = [*grid.mdp.starts.states, *(map(grid.index_of, landmarks) if isinstance(landmarks, tuple) else ())]
    successes = []
    regrets = np.zeros((settings.tasks, settings.episodes))
    steps = 0
    for number, task in enumerate(draw_tasks(env, settings.tasks, seed, without=taken)):
        model.new_task(goal=task["goal"])
        model.learn(2**40, episodes := FirstEpisodes(settings.episodes))
        regrets[number] = tested.optimal_values()[episodes.starts] - episodes.returns
        steps += episodes.lengths.sum()
        successes += [playing.play(model, test_env)[1][-1]["is_success"] for _ in range(settings.tests)]
    extras = {}
    metrics = {
        "regret": regrets.sum(),
        "charged_regret": regrets.sum() + (model.phase_one_steps if isinstance(model, Pretrained) else 0),
        "steps": steps,
        "oracle_steps": steps - regrets.sum(),
        "final_success": np.mean(successes),
        "final_regret": np.mean(tested.regrets),
    }
    if isinstance(model, Pretrained):
        metrics["phase_one_error"] = model.phase_one_error
    if isinstance(model, LOVRDQN):
        q = np.stack([model.landmark_q(grid.observation_at(cell)) for cell in grid.layout.cells], axis=1)
        extras = landmark_extras(grid, model.landmarks.states, q)
    curves = {
        "lifetime_regret": (np.arange(10, regrets.size + 1, 10), np.cumsum(regrets)[9::10]),
        "task_regret": binned(regrets.mean(axis=0), 10),
    }
    return Result(metrics, curves, extras)

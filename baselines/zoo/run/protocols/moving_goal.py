"""The option-critic's experiment: after some episodes the goal moves, and the agent is not told."""

import gymnasium as gym
import numpy as np

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs.envs.room import RoomEnv

METRICS = {
    "steps": Metric("training steps, before and after the goal has moved"),
    "first_steps": Metric("training steps before the goal moves"),
    "recovery_steps": Metric("training steps after it has moved"),
    "final_steps": Metric("mean steps of the last tenth of the episodes after it has moved"),
}
CURVES = {"train_steps": ("episode", "steps in a training episode")}


class Settings(Model):
    """The env is a room whose goal G moves to a random cell of the rectangle between two `corners`."""

    episodes: Count = 1000  # before the move, and again after it
    corners: tuple[tuple[int, int], tuple[int, int]]


def _moved_env(run: Run, seed: int) -> gym.Env:
    ends = np.array(Settings(**run.settings).corners)
    cell = np.random.default_rng([seed, 2]).integers(ends.min(axis=0), ends.max(axis=0) + 1)
    return make_env(run.env, seed, goal={"G": cell.tolist()})


def check(run: Run) -> None:
    dry_run.check_tabular(run, RoomEnv)
    _moved_env(run, 0).close()


def run(run: Run, seed: int) -> Result:
    episodes = Settings(**run.settings).episodes
    with make_env(run.env, seed) as env, _moved_env(run, seed) as moved:
        model = models.build(run, env, seed)
        before = model.learn_episodes(episodes).steps
        moved.np_random = env.np_random
        model.set_env(moved)
        after = model.learn_episodes(episodes).steps
    metrics = {
        "steps": before.sum() + after.sum(),
        "first_steps": before.sum(),
        "recovery_steps": after.sum(),
        "final_steps": after[-max(episodes // 10, 1) :].mean(),
    }
    return Result(metrics, {"train_steps": binned(np.append(before, after), max(episodes // 50, 1))}, {})

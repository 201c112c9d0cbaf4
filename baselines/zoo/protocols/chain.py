"""HMAC's chain experiment: does the greedy policy head for the far goal, and from when?"""

import numpy as np

from baselines.zoo import algorithms
from baselines.zoo.protocols import Result, building
from baselines.zoo.schema import Count, Model, Run

METRICS = {
    "episodes_to_optimal": "episodes until every later greedy test reaches the goal; all of them, if that never comes",
    "optimal": "share of seeds whose last greedy test reaches the goal",
}
CURVES = {"optimal": ("episode", "share of greedy tests that reach the goal")}


class Settings(Model):
    episodes: Count = 1000


def check(run: Run) -> None:
    building.check_tabular(run)


def run(run: Run, seed: int) -> Result:
    episodes = Settings(**run.settings).episodes
    with building.make_env(run.env, seed) as env:
        success = algorithms.build(run, env, seed).learn_episodes(episodes, 1).tests.success
    until = min(np.flatnonzero(~success).max(initial=-1) + 2, episodes)
    return Result({"optimal": success[-1], "episodes_to_optimal": until}, {"optimal": building.binned(success, 10)})

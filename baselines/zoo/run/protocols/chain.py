"""HMAC's chain experiment: does the greedy policy head for the far goal, and from when?"""

import numpy as np

from baselines.zoo.config.schema import Count, Model, Run
from baselines.zoo.run.building import dry_run, models
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.curves import binned
from baselines.zoo.run.measuring.records import Metric, Result

METRICS = {
    "episodes_to_optimal": Metric(
        "episodes until every later greedy test reaches the goal; all of them, if that never comes"
    ),
    "optimal": Metric("share of seeds whose last greedy test reaches the goal", "higher", "share of seeds"),
}
CURVES = {"optimal": ("episode", "share of greedy tests that reach the goal")}


class Settings(Model):
    episodes: Count = 1000


def check(run: Run) -> None:
    dry_run.check_tabular(run)


def run(run: Run, seed: int) -> Result:
    episodes = Settings(**run.settings).episodes
    with make_env(run.env, seed) as env:
        success = models.build(run, env, seed).learn_episodes(episodes, 1).tests.success
    until = min(np.flatnonzero(~success).max(initial=-1) + 2, episodes)
    return Result({"optimal": success[-1], "episodes_to_optimal": until}, {"optimal": binned(success, 10)}, {})

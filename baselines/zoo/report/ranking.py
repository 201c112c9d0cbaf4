"""A suite's ranking. A run's score on a problem is 0 for the random policy's mean regret and 1 for none."""

from typing import NamedTuple

import numpy as np

from baselines.zoo.report import statistics
from baselines.zoo.report.data import Data
from baselines.zoo.report.statistics import Estimate


class Rank(NamedTuple):
    arm: str
    score: Estimate  # the interquartile mean
    beaten: Estimate | None  # the probability that the first arm does better


def ranking(data: Data) -> list[Rank]:
    if data.experiment.protocol != "suite" or not data.runs.get("random"):
        return []
    metrics = [f"regret/{name}" for name in data.experiment.settings["problems"]]
    regrets = {arm: np.column_stack([data.values(arm, m) for m in metrics]) for arm, runs in data.runs.items() if runs}
    scale = regrets["random"].mean(axis=0)
    first_arm = next(iter(data.runs))
    ranks = [
        Rank(arm, statistics.interquartile_mean(1 - regret / scale), _beaten(data, first_arm, arm, metrics))
        for arm, regret in regrets.items()
    ]
    return [Rank("optimum", Estimate(1.0), None), *sorted(ranks, key=lambda rank: -rank.score.value)]


def _beaten(data: Data, first_arm: str, arm: str, metrics: list[str]) -> Estimate | None:
    own, others = np.transpose([data.paired(first_arm, arm, metric) for metric in metrics], (1, 2, 0))
    return statistics.probability_of_improvement(-own, -others) if arm != first_arm and len(own) else None

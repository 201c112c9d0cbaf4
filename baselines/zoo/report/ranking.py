"""A suite's ranking: by a score that is 0 for the random policy and 1 for no regret, or by relative regret."""

from typing import Any, NamedTuple

import numpy as np

from baselines.zoo.report import statistics
from baselines.zoo.report.data import Data
from baselines.zoo.report.statistics import Estimate, short
from baselines.zoo.run import protocols


class Rank(NamedTuple):
    arm: str
    score: Estimate  # the interquartile mean
    beaten: Estimate | None  # the probability that the first arm does better


class RelativeRank(NamedTuple):
    arm: str
    note: str
    regret: Estimate  # relative to the best flat planner's
    worst: str  # the problem on which that is highest, and how high
    seconds: float
    last: float | None  # the column that `last_column` names

    def values(self) -> list[Any]:
        return [self.arm, self.regret, self.worst, self.seconds, self.last]

    def cells(self) -> list[str | Estimate]:
        """As text, for a table without a column of notes."""
        adds_something = self.note and not self.arm.endswith(f"({self.note})")
        name = f"{self.arm} ({self.note})" if adds_something else self.arm
        return [name, self.regret, self.worst, short(self.seconds), "" if self.last is None else short(self.last)]


def last_column(data: Data) -> str:
    """What a suite's ranking shows beside regret and time."""
    return "diffusion_time" if data.experiment.protocol == protocols.DISCOVERY else "backups"


def relative_header(data: Data) -> list[str]:
    return ["Arm", "Relative regret", "Worst problem", "CPU seconds", last_column(data).replace("_", " ").capitalize()]


def relative_ranking(data: Data) -> list[RelativeRank]:
    arms = [arm for arm in data.runs if len(data.values(arm, "relative_regret"))]
    return sorted((_relative_rank(data, arm) for arm in arms), key=lambda rank: rank.regret.value)


def _relative_rank(data: Data, arm: str) -> RelativeRank:
    note, last = data.experiment.arms[arm].note, last_column(data)
    problems = {name: data.mean(arm, f"relative_regret/{name}").value for name in data.experiment.settings["problems"]}
    worst = max(problems, key=problems.__getitem__)
    is_reference = arm == data.reference
    return RelativeRank(
        arm,
        ", ".join(filter(None, [note, "the reference" * is_reference])),
        Estimate(1.0) if is_reference else data.mean(arm, "relative_regret"),
        "" if is_reference else f"{short(problems[worst])} on {worst}",
        data.seconds(arm),
        data.mean(arm, last).value if len(data.values(arm, last)) else None,
    )


def ranking(data: Data) -> list[Rank]:
    if data.experiment.protocol != "suite" or data.random_arm is None:
        return []
    metrics = [f"regret/{name}" for name in data.experiment.settings["problems"]]
    regrets = {arm: np.column_stack([data.values(arm, m) for m in metrics]) for arm, runs in data.runs.items() if runs}
    scale = regrets[data.random_arm].mean(axis=0)
    first_arm = next(iter(data.runs))
    ranks = [
        Rank(arm, statistics.interquartile_mean(1 - regret / scale), _beaten(data, first_arm, arm, metrics))
        for arm, regret in regrets.items()
    ]
    return [Rank("optimum", Estimate(1.0), None), *sorted(ranks, key=lambda rank: -rank.score.value)]


def _beaten(data: Data, first_arm: str, arm: str, metrics: list[str]) -> Estimate | None:
    own, others = np.transpose([data.paired(first_arm, arm, metric) for metric in metrics], (1, 2, 0))
    return statistics.probability_of_improvement(-own, -others) if arm != first_arm and len(own) else None

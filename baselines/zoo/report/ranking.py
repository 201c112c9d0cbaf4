"""A suite's ranking, by relative regret."""

from typing import NamedTuple

from baselines.zoo.report.data import Data
from baselines.zoo.report.statistics import Estimate, count_of_seeds, short

_LAST_METRICS = ("diffusion_time", "backups", "late_regret")  # each protocol for suites has one


class Rank(NamedTuple):
    arm: str
    note: str
    regret: Estimate  # relative to the reference's
    worst: str  # the problem on which that is highest, and how high
    seconds: float
    last: float | None  # one of `_LAST_METRICS`

    def cells(self) -> list[str | Estimate]:
        """Return the row as text, for a table without a column of notes."""
        adds_something = self.note and not self.arm.endswith(f"({self.note})")
        name = f"{self.arm} ({self.note})" if adds_something else self.arm
        return [name, self.regret, self.worst, short(self.seconds), "" if self.last is None else short(self.last)]


def _last_metric(data: Data) -> str:
    return next((metric for metric in _LAST_METRICS if metric in data.protocol.METRICS), _LAST_METRICS[0])


def ranking_header(data: Data) -> list[str]:
    return ["Arm", "Relative regret", "Worst problem", "CPU seconds", _last_metric(data).replace("_", " ").capitalize()]


def ranking(data: Data) -> list[Rank]:
    """Return the arms from the best to the worst. An experiment that is no suite has none."""
    arms = [arm for arm in data.runs if len(data.values(arm, "relative_regret"))]
    return sorted((_rank(data, arm) for arm in arms), key=lambda rank: rank.regret.value)


def _note(data: Data, arm: str) -> str:
    seeds = len(data.runs[arm])
    fewer = count_of_seeds(seeds) if seeds < max(map(len, data.runs.values())) else ""
    parts = [data.experiment.arms[arm].note, fewer, "the reference" if arm == data.reference else ""]
    return ", ".join(filter(None, parts))


def _rank(data: Data, arm: str) -> Rank:
    note = _note(data, arm)
    seconds = data.seconds(arm)
    last = data.mean(arm, _last_metric(data)).value if len(data.values(arm, _last_metric(data))) else None
    if arm == data.reference:
        return Rank(arm, note, Estimate(1.0), "", seconds, last)
    problems = {name: data.mean(arm, f"relative_regret/{name}").value for name in data.experiment.settings["problems"]}
    worst = max(problems, key=problems.__getitem__)
    return Rank(arm, note, data.mean(arm, "relative_regret"), f"{short(problems[worst])} on {worst}", seconds, last)

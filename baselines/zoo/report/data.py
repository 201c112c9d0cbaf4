"""One experiment's finished runs, and the verdicts that follow from them."""

import math
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config.schema import Check, Claim, Measure
from baselines.zoo.report import colours, relative_regret, statistics
from baselines.zoo.report.statistics import Estimate
from baselines.zoo.results.folders import Results
from baselines.zoo.run import protocols
from baselines.zoo.run.measuring.records import Metric

HOLDS, IN_PART, FAILS, INCONCLUSIVE = "holds", "holds in part", "does not hold", "inconclusive"
COLUMNS = ["experiment", "arm", "seed", "metric", "value"]
_MEANS = {
    "amount": statistics.mean,
    "share": statistics.share,
    "share of seeds": statistics.share_of_seeds,
    "geometric": statistics.geometric_mean,
}


class Measurement(NamedTuple):
    what: str
    ours: Estimate


class Finding(NamedTuple):
    what: str
    published: str
    ours: Estimate
    needs: str
    verdict: str


class Verdict(NamedTuple):
    claim: Claim
    findings: list[Finding]  # one for each of its checks
    outcome: str


class Curve(NamedTuple):
    """A mean over seeds, with its 95% interval."""

    x: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def _mean_curve(x: np.ndarray, ys: np.ndarray) -> Curve:
    return Curve(x, ys.mean(axis=0), *statistics.interval(ys))


def _mean_slope(x: np.ndarray, ys: np.ndarray) -> Curve:
    """Each slope spans three intervals. Many envs reach their time limit together, so one alone would zigzag."""
    span = min(3, len(x) - 1)
    curve = _mean_curve((x[span:] + x[:-span]) / 2, (ys[:, span:] - ys[:, :-span]) / (x[span:] - x[:-span]))
    if len(ys) == 2:  # a band from two seeds would cover the whole figure
        return curve._replace(low=curve.mean, high=curve.mean)
    return curve


def verdict_of(verdicts: list[str]) -> str:
    """A claim holds if all its checks do, and in part if some do. Otherwise one that fails decides."""
    if HOLDS in verdicts:
        return HOLDS if set(verdicts) == {HOLDS} else IN_PART
    return FAILS if FAILS in verdicts else INCONCLUSIVE


class Data:
    def __init__(self, results: Results, arm_colours: dict[str, str] | None = None) -> None:
        self.experiment = results.experiment
        self.runs = results.load_all()
        self.colours = arm_colours or colours.assign([self.experiment])[0]
        self.protocol = protocols.get(self.experiment.protocol)
        self.reference = relative_regret.reference_of(self.experiment, self.runs)
        if self.reference is not None:
            relative_regret.add_relative_regret(self.runs, self.reference)
        random_arms = [name for name, runs in self.runs.items() if runs and self._is_random(name)]
        self.random_arm = random_arms[-1] if random_arms else None  # in `bench`, the first arms are the user's
        self._curves: dict[str, dict[str, Curve]] = {}

    def _is_random(self, name: str) -> bool:
        """Tell whether an arm takes the env's own actions uniformly at random."""
        arm, random = self.experiment.arms[name], ALGORITHMS["random"]
        if arm.algo not in ALGORITHMS or ALGORITHMS[arm.algo].target != random.target or arm.wrappers or arm.env_kwargs:
            return False
        params = ALGORITHMS[arm.algo].params | arm.params
        return params.get("epsilon") == 1 and params.get("exploration", "epsilon-greedy") == "epsilon-greedy"

    @property
    def frame(self) -> pd.DataFrame:
        rows = [
            (self.experiment.name, arm, seed, metric, value)
            for arm, runs in self.runs.items()
            for seed, result in runs.items()
            for metric, value in result.metrics.items()
        ]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"seed": int, "value": float})  # also without rows

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics that the report shows."""
        found = dict.fromkeys(name for runs in self.runs.values() for run in runs.values() for name in run.metrics)
        return [name for name in self.experiment.metrics or found if name in found]

    @property
    def kind_of_reference(self) -> str:
        arm = self.experiment.arms.get(self.reference or "")
        if arm and (arm.is_flat_planner or arm.is_flat_learner):
            return f"the best flat {'planner' if arm.is_flat_planner else 'learner'}"
        return "the reference"

    def metric(self, name: str) -> Metric:
        return self.protocol.METRICS[name.partition("/")[0]]

    def values(self, arm: str, metric: str) -> np.ndarray:
        return np.array([run.metrics[metric] for run in self.runs[arm].values() if metric in run.metrics])

    def paired(self, first: str, second: str, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """Return two arms' values on the seeds that both have."""
        pairs = [
            (run.metrics[metric], other.metrics[metric])
            for seed, run in self.runs[first].items()
            if (other := self.runs[second].get(seed)) and metric in run.metrics and metric in other.metrics
        ]
        firsts, seconds = np.reshape(pairs, (-1, 2)).T
        return firsts, seconds

    def ratio(self, above: str, below: str, metric: str) -> Estimate:
        if self.metric(metric).kind == "geometric":
            return statistics.geometric_mean(np.divide(*self.paired(above, below, metric)))
        return statistics.ratio(*self.paired(above, below, metric))

    def mean(self, arm: str, metric: str) -> Estimate:
        return _MEANS[self.metric(metric).kind](self.values(arm, metric))

    def median(self, arm: str, metric: str) -> float | None:
        values = self.values(arm, metric)
        return float(np.median(values)) if len(values) else None

    def seconds(self, arm: str) -> float:
        """Return the median CPU time of a run or, if it is known, of its learning. So one that compiled is left out."""
        return float(np.median([run.metrics.get("cpu_seconds", run.seconds) for run in self.runs[arm].values()]))

    def curves(self, arm: str) -> dict[str, Curve]:
        if arm not in self._curves:
            self._curves[arm] = {name: _mean_curve(xs[0], ys) for name, (xs, ys) in self._stacks(arm).items()}
        return self._curves[arm]

    def slopes(self, arm: str) -> dict[str, Curve]:
        """Return how steep each curve is, such as the regret of a step."""
        return {name: _mean_slope(xs[0], ys) for name, (xs, ys) in self._stacks(arm).items()}

    def _stacks(self, arm: str) -> dict[str, np.ndarray]:
        """Return each curve as [x or y, seed, point]."""
        runs = list(self.runs[arm].values())
        return {name: np.stack([run.curves[name] for run in runs], axis=1) for name in (runs[0].curves if runs else ())}

    def extras(self, arm: str) -> dict[str, np.ndarray]:
        """Return seed 0's, so that no picture is picked for its looks."""
        return self.runs[arm][0].extras if 0 in self.runs[arm] else {}

    def _smallest_ratio(self, measure: Measure) -> tuple[str, Estimate]:
        """Return the smallest ratio. Each end of its interval is the lowest of any rival's, so none is missed."""
        ratios = np.array([self.ratio(rival, measure.arm, measure.metric) for rival in measure.rivals])
        return measure.rivals[ratios[:, 0].argmin()], Estimate(*ratios.min(axis=0))

    def measured(self, measure: Measure) -> Measurement:
        if not measure.rivals:
            return Measurement(f"{measure.metric} of {measure.arm}", self.mean(measure.arm, measure.metric))
        rival, ratio = self._smallest_ratio(measure)
        what = f"{measure.metric}: {rival} ÷ {measure.arm}"
        if len(measure.rivals) > 1:
            which = "strongest" if self.metric(measure.metric).better == "lower" else "weakest"
            what += f" (the {which} of {len(measure.rivals)} rivals)"
        return Measurement(what, ratio)

    def finding(self, check: Check) -> Finding:
        """A check holds if its whole interval is inside its bounds, and fails if it is wholly outside."""
        what, ours = self.measured(check)
        low, high = -math.inf if check.above is None else check.above, math.inf if check.below is None else check.below
        inside, outside = low <= ours.low and ours.high <= high, ours.high < low or ours.low > high
        bounds = [f"{sign} {bound:g}" for sign, bound in (("≥", low), ("≤", high)) if math.isfinite(bound)]
        verdict = HOLDS if inside else FAILS if outside else INCONCLUSIVE
        return Finding(what, check.published, ours, ", ".join(bounds), verdict)

    def verdicts(self) -> list[Verdict]:
        findings = [(claim, list(map(self.finding, claim.checks))) for claim in self.experiment.claims]
        return [Verdict(claim, found, verdict_of([one.verdict for one in found])) for claim, found in findings]


def load_metrics(out: str | os.PathLike) -> pd.DataFrame:
    """Return every finished run in a result folder, with the columns experiment, arm, seed, metric and value."""
    found = Results.all_in(Path(out).expanduser())
    return pd.concat([Data(results).frame for results in found], ignore_index=True)

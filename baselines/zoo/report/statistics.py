"""Estimates with 95% intervals. An interval that the data cannot give is NaN."""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        interval = "" if math.isnan(self.low) else f" [{short(self.low)}, {short(self.high)}]"
        return short(self.value) + interval


def short(value: float) -> str:
    """Three significant digits, as in 36.4k."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else str(value)
    value = float(f"{value:.3g}")
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{round(value, 3) + 0.0:.3g}"


def half_width(values: np.ndarray) -> Any:
    """Of Student's t interval for the mean along the first axis."""
    n = len(values)
    return stats.t.ppf(0.975, n - 1) * values.std(axis=0, ddof=1) / math.sqrt(n) if n > 1 else values[0] * math.nan


def mean(values: np.ndarray, is_share: bool = False, of_seeds: bool = False) -> Estimate:
    """Student's t, or Wilson's interval for a share of seeds, where t would claim certainty from 10 out of 10."""
    if not len(values):
        return Estimate(math.nan)
    if of_seeds:
        return Estimate(values.mean(), *stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson"))
    ends = values.mean() + np.array([-1, 1]) * half_width(values)
    return Estimate(values.mean(), *(ends.clip(0, 1) if is_share else ends))


def ratio(above: np.ndarray, below: np.ndarray) -> Estimate:
    """The ratio of two independent means: the delta method on its logarithm, with Welch's degrees of freedom."""
    if not (len(above) and len(below) and above.mean() > 0 and below.mean() > 0):
        return Estimate(math.nan)
    value, sizes = above.mean() / below.mean(), np.array([len(above), len(below)])
    if sizes.min() < 2:
        return Estimate(value)
    variances = np.array([values.var(ddof=1) / values.mean() ** 2 for values in (above, below)]) / sizes
    if not variances.any():
        return Estimate(value, value, value)
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    spread = math.exp(min(stats.t.ppf(0.975, freedom) * math.sqrt(variances.sum()), 700))
    return Estimate(value, value / spread, value * spread)


def _bootstrap(samples: list[np.ndarray], statistic: Callable[..., Any]) -> Estimate:
    """Each sample is resampled apart: the stratified bootstrap of Agarwal et al. (2021)."""
    value = float(statistic(*samples, axis=-1))
    if min(map(len, samples)) < 2:
        return Estimate(value)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = stats.bootstrap(samples, statistic, n_resamples=2000, batch=200, method="percentile", random_state=0)
    return Estimate(value, *result.confidence_interval)


def interquartile_mean(scores: np.ndarray) -> Estimate:
    """`scores` is [seed, problem]."""
    return _bootstrap(list(scores.T), lambda *parts, axis: stats.trim_mean(np.concatenate(parts, axis), 0.25, axis))


def probability_of_improvement(scores: np.ndarray, others: np.ndarray) -> Estimate:
    """The chance that a run beats one of the other's on a problem drawn at random. A tie counts half."""

    def statistic(*parts: np.ndarray, axis: int) -> Any:
        n, m, half = len(scores), len(others), len(parts) // 2
        ranks = [
            stats.rankdata(np.concatenate(pair, axis), axis=axis)
            for pair in zip(parts[:half], parts[half:], strict=True)
        ]
        return np.mean([(rank[..., :n].sum(axis) - n * (n + 1) / 2) / (n * m) for rank in ranks], axis=0)

    return _bootstrap([*scores.T, *others.T], statistic)

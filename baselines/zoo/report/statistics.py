"""Estimates with 95% intervals over seeds. An interval that the data cannot give is NaN.

Regret has heavy tails, on which Student's t is far too narrow on the side of the tail. Intervals are therefore by the
studentised bootstrap (Efron and Tibshirani 1993, Chapter 12), and never narrower than Student's. Arms share their
seeds, so two arms are resampled in pairs.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

Pair = tuple[np.ndarray, np.ndarray]
RESAMPLES = 2000
FEWEST_TO_RESAMPLE = 5  # with fewer seeds, too many resamples hold just one of them
_MOST_DRAWS = 2_000_000  # at a time
_LEAST_ERROR = 0.1  # of a resample, as a share of the sample's standard error


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        interval = "" if math.isnan(self.low) else f" [{short(self.low)}, {short(self.high)}]"
        return short(self.value) + interval


def count_of_seeds(count: int) -> str:
    return "1 seed" if count == 1 else f"{count} seeds"


def short(value: float) -> str:
    """Write three significant digits, as in 36.4k."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else str(value)
    value = float(f"{value:.3g}")
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{round(value, 3) + 0.0:.3g}"


def _resampled(statistic: Callable[[np.ndarray], np.ndarray], n_seeds: int, size: int) -> np.ndarray:
    """Apply `statistic` to each resample. It takes the seeds as [resample, draw], and each has `size` numbers."""
    rng, batch = np.random.default_rng(0), max(_MOST_DRAWS // (n_seeds * size), 1)
    sizes = np.diff([*range(0, RESAMPLES, batch), RESAMPLES])
    return np.concatenate([statistic(rng.integers(n_seeds, size=(count, n_seeds))) for count in sizes])


def _studentised(sample: np.ndarray, estimate: Callable[[np.ndarray], Pair]) -> Pair:
    """Return an interval's ends. `estimate` gives a value and its standard error, from the seeds on the last axis."""
    n_seeds = sample.shape[-1]
    value, error = estimate(sample)
    above = below = stats.t.ppf(0.975, n_seeds - 1)

    def pivots(seeds: np.ndarray) -> np.ndarray:
        values, errors = estimate(sample[..., seeds])
        # Resamples that miss a lone outlier have hardly any spread, and would stretch the interval without bound.
        errors = np.maximum(errors, _LEAST_ERROR * np.asarray(error)[..., None])
        return np.moveaxis((values - np.asarray(value)[..., None]) / errors, -1, 0)

    if n_seeds >= FEWEST_TO_RESAMPLE:
        with np.errstate(divide="ignore", invalid="ignore"):  # the sample itself may have no spread
            found = np.nan_to_num(_resampled(pivots, n_seeds, sample.size // n_seeds), posinf=1e100, neginf=-1e100)
        lowest, highest = np.quantile(found, [0.025, 0.975], axis=0)
        above, below = np.maximum(above, -lowest), np.maximum(below, highest)
    return value - below * error, value + above * error


def _mean_and_error(values: np.ndarray) -> Pair:
    return values.mean(axis=-1), values.std(axis=-1, ddof=1) / math.sqrt(values.shape[-1])


def interval(values: np.ndarray) -> Pair:
    """Estimate the mean along the first axis. The bootstrap widens Student's interval at most to the extreme seeds."""
    if len(values) < 2:
        return values[0] * math.nan, values[0] * math.nan
    sample = np.moveaxis(values, 0, -1)
    low, high = _studentised(sample, _mean_and_error)
    centre, error = _mean_and_error(sample)
    student = stats.t.ppf(0.975, len(values) - 1) * error
    least, most = np.minimum(values.min(axis=0), centre - student), np.maximum(values.max(axis=0), centre + student)
    return np.maximum(low, least), np.minimum(high, most)


def mean(values: np.ndarray) -> Estimate:
    return Estimate(values.mean(), *map(float, interval(values))) if len(values) else Estimate(math.nan)


def share(values: np.ndarray) -> Estimate:
    return Estimate(*np.clip(mean(values), 0, 1))


def share_of_seeds(values: np.ndarray) -> Estimate:
    """This has Wilson's interval, since resampling would claim certainty from 10 out of 10."""
    if not len(values):
        return Estimate(math.nan)
    return Estimate(values.mean(), *stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson"))


def geometric_mean(values: np.ndarray) -> Estimate:
    return Estimate(*np.exp(mean(np.log(values))))


def _log_ratio_and_error(pairs: np.ndarray) -> Pair:
    """The standard error is the delta method's, for paired samples."""
    means = pairs.mean(axis=-1, keepdims=True)
    shares = pairs / means
    return np.log(means[0, ..., 0] / means[1, ..., 0]), _mean_and_error(shares[0] - shares[1])[1]


def ratio(above: np.ndarray, below: np.ndarray) -> Estimate:
    """Return the ratio of two means over the same seeds. A mean of 0 or less counts as next to nothing."""
    if not len(above) or max(above.mean(), below.mean()) <= 0:
        return Estimate(math.nan)
    if min(above.mean(), below.mean()) <= 0:
        value = 0.0 if above.mean() <= 0 else math.inf
        difference = mean(above - below)
        return Estimate(value, value, value) if difference.low > 0 or difference.high < 0 else Estimate(value)
    value = above.mean() / below.mean()
    if len(above) < 2:
        return Estimate(value)
    with np.errstate(over="ignore"):
        return Estimate(value, *np.exp(_studentised(np.array([above, below]), _log_ratio_and_error)))

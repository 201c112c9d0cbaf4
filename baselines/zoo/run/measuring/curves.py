"""From episodes to the points of a curve."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def sum_until(times: np.ndarray, events: ArrayLike, amounts: ArrayLike) -> np.ndarray:
    """Return, for each of `times`, the sum of the amounts whose events have come by then."""
    order = np.argsort(events, kind="stable")
    totals = np.append(0.0, np.cumsum(np.asarray(amounts, float)[order]))
    return totals[np.searchsorted(np.sort(events), times, "right")]


def mean_until(times: np.ndarray, events: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Return, for each of `times`, the mean amount of the events since the one before. Gaps are interpolated."""
    bins = np.minimum(np.searchsorted(times, events), len(times) - 1)
    counts = np.bincount(bins)
    filled = counts.nonzero()[0]
    return np.interp(times, times[filled], np.bincount(bins, amounts)[filled] / counts[filled])


def binned(values: Sequence[float] | np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a curve of means over `width` episodes."""
    starts = np.arange(0, len(values), width)
    ends = np.append(starts[1:], len(values))
    return ends, np.add.reduceat(np.asarray(values, float), starts) / (ends - starts)

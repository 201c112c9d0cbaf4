"""From episodes to the points of a curve."""

from typing import Any

import numpy as np


def sum_until(times: np.ndarray, events: Any, amounts: Any) -> np.ndarray:
    """For each of `times`, the sum of the amounts whose events have come by then."""
    order = np.argsort(events, kind="stable")
    totals = np.append(0.0, np.cumsum(np.asarray(amounts, float)[order]))
    return totals[np.searchsorted(np.sort(events), times, "right")]


def binned(values: Any, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A curve of means over `width` episodes."""
    starts = np.arange(0, len(values), width)
    ends = np.append(starts[1:], len(values))
    return ends, np.add.reduceat(np.asarray(values, float), starts) / (ends - starts)

"""What a protocol says that it measures, and what one run has measured."""

from typing import Any, Literal, NamedTuple

from baselines.zoo.run.inputs import Inputs


class Metric(NamedTuple):
    """A number that each run measures. `tune` follows its direction, and the report its kind.

    The interval of a share stays between 0 and 1. A share of seeds, which is 0 or 1 in each run, gets Wilson's. A
    geometric metric has geometric means.
    """

    meaning: str
    better: Literal["lower", "higher"] = "lower"
    kind: Literal["amount", "share", "share of seeds", "geometric"] = "amount"


class Result(NamedTuple):
    metrics: dict[str, float]
    curves: dict[str, Any]  # each is a pair (x, y)
    extras: dict[str, Any]  # arrays for particular figures
    seconds: float = 0.0
    inputs: Inputs = Inputs()

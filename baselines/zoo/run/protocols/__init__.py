"""Protocols: the ways of carrying out one run, and of measuring it.

Each is a module with `Settings`, `METRICS` and `CURVES` (names and what they mean), `check(run)` and `run(run, seed)`.
"""

from importlib import import_module
from typing import Any, NamedTuple

from baselines.zoo.run.inputs import Inputs
from compose_envs import _checks

FAIR_SUITE = "fair-suite"
DISCOVERY = "discovery"
RELATIVE_SUITES = (FAIR_SUITE, DISCOVERY)  # which rank by relative regret
SUITES = ("suite", *RELATIVE_SUITES)
NAMES = (
    "train",
    "episodes",
    "chain",
    "composite",
    "shaping",
    "mastery",
    "lifelong",
    "doom",
    "pixels",
    "generalisation",
    "reward-rate",
    "moving-goal",
    "phase-one",
    "cover",
    "pruning",
    *SUITES,
)


class Result(NamedTuple):
    metrics: dict[str, float]
    curves: dict[str, Any] = {}  # (x, y)
    extras: dict[str, Any] = {}  # arrays for particular figures
    seconds: float = 0.0
    inputs: Inputs = Inputs()


def get(name: str) -> Any:
    module = _checks.choice("protocol", name, NAMES).replace("-", "_")
    folder = "suites" if name in SUITES else "protocols"
    return import_module(f"baselines.zoo.run.{folder}.{module}")

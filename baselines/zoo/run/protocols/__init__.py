"""Protocols: the ways of carrying out one run, and of measuring it. Each file here is one, named as in the YAML."""

from importlib import import_module
from typing import Protocol

from baselines.zoo.config.schema import PROTOCOLS, Model, Run
from baselines.zoo.run.measuring.records import Metric, Result
from compose_envs import _checks


class ProtocolModule(Protocol):
    """What each protocol's file defines."""

    Settings: type[Model]
    METRICS: dict[str, Metric]
    CURVES: dict[str, tuple[str, str]]  # the labels of each curve's axes

    def check(self, run: Run) -> None:
        """Refuse a run that would fail later."""

    def run(self, run: Run, seed: int) -> Result: ...


def get(name: str) -> ProtocolModule:
    module = _checks.choice("protocol", name, PROTOCOLS).replace("-", "_")
    return import_module(f"{__name__}.{module}")

"""Experiments: run the shipped ones or your own, and rank an algorithm against ours."""

from typing import TYPE_CHECKING, Any

from compose_envs import _checks

if TYPE_CHECKING:
    from baselines.zoo.commands.api import RunsFailed, bench, load_metrics, reproduce

__all__ = ["RunsFailed", "bench", "load_metrics", "reproduce"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(_checks.unknown("name", name, __all__))
    return getattr(_checks.require("baselines.zoo.commands.api", "zoo"), name)

"""Experiments: run the shipped ones or your own, and rank an algorithm against ours."""

from typing import TYPE_CHECKING, Any

from compose_envs import _checks

if TYPE_CHECKING:
    from baselines.zoo.commands.bench import bench
    from baselines.zoo.commands.errors import RunsFailed
    from baselines.zoo.commands.reproduce import reproduce
    from baselines.zoo.report.data import load_metrics
    from baselines.zoo.report.hierarchy_pictures import draw_learnt

__all__ = ["RunsFailed", "bench", "draw_learnt", "load_metrics", "reproduce"]
_MODULES = {
    "RunsFailed": "commands.errors",
    "bench": "commands.bench",
    "reproduce": "commands.reproduce",
    "draw_learnt": "report.hierarchy_pictures",
    "load_metrics": "report.data",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(_checks.unknown("name", name, __all__))
    return getattr(_checks.require(f"{__name__}.{_MODULES[name]}", "zoo"), name)

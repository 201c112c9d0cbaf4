"""Gymnasium environments for composite tasks, macro actions and options.

Importing this package only registers the `Compose/` ids. The names in `__all__` load when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from compose_envs._registration import register_envs as _register_envs

if TYPE_CHECKING:
    from compose_envs.landmarks.landmark_values import Landmarks
    from compose_envs.landmarks.sample_bound import visits_needed
    from compose_envs.mdp.table import TabularMDP
    from compose_envs.policies.optimal import optimal_policy
    from compose_envs.policies.returns import evaluate, success_rate
    from compose_envs.policies.solving import solve
    from compose_envs.solver.hitting import diameter, eta, hitting_times, kappa
    from compose_envs.solver.optimal_values import Solution
    from compose_envs.tasks.machine import RewardMachine
    from compose_envs.tasks.sampler import sample_tasks

__version__ = "0.3.0"
__all__ = [
    "Landmarks",
    "RewardMachine",
    "Solution",
    "TabularMDP",
    "diameter",
    "eta",
    "evaluate",
    "hitting_times",
    "kappa",
    "optimal_policy",
    "sample_tasks",
    "solve",
    "success_rate",
    "visits_needed",
]

_MODULES = {
    "Landmarks": "landmarks.landmark_values",
    "RewardMachine": "tasks.machine",
    "Solution": "solver.optimal_values",
    "TabularMDP": "mdp.table",
    "optimal_policy": "policies.optimal",
    "sample_tasks": "tasks.sampler",
    "solve": "policies.solving",
    "visits_needed": "landmarks.sample_bound",
    **dict.fromkeys(["diameter", "eta", "hitting_times", "kappa"], "solver.hitting"),
    **dict.fromkeys(["evaluate", "success_rate"], "policies.returns"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"compose_envs has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"compose_envs.{_MODULES[name]}"), name)


_register_envs()

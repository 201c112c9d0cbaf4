"""Gymnasium environments for composite tasks, macro actions and options.

Importing this package only registers the `Compose/` ids. The names in `__all__` load when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from compose_envs._registration import register_envs as _register_envs

if TYPE_CHECKING:  # for editors and type checkers
    from compose_envs.envs.tabulated import tabulate as tabulate
    from compose_envs.landmarks.landmark_values import Landmarks as Landmarks
    from compose_envs.landmarks.sample_bound import visits_needed as visits_needed
    from compose_envs.mdp.table import TabularMDP as TabularMDP
    from compose_envs.policies.optimal import optimal_policy as optimal_policy
    from compose_envs.policies.returns import evaluate as evaluate
    from compose_envs.policies.returns import success_rate as success_rate
    from compose_envs.policies.solving import solve as solve
    from compose_envs.solver.hitting import diameter as diameter
    from compose_envs.solver.hitting import eta as eta
    from compose_envs.solver.hitting import hitting_times as hitting_times
    from compose_envs.solver.hitting import kappa as kappa
    from compose_envs.solver.optimal_values import Solution as Solution
    from compose_envs.tasks.machine import RewardMachine as RewardMachine
    from compose_envs.tasks.sampler import sample_tasks as sample_tasks
    from compose_envs.vector.table_vector_env import TableVectorEnv as TableVectorEnv

__version__ = "0.3.0"
_MODULES = {
    "Landmarks": "landmarks.landmark_values",
    "RewardMachine": "tasks.machine",
    "Solution": "solver.optimal_values",
    "TabularMDP": "mdp.table",
    "optimal_policy": "policies.optimal",
    "sample_tasks": "tasks.sampler",
    "solve": "policies.solving",
    "tabulate": "envs.tabulated",
    "TableVectorEnv": "vector.table_vector_env",
    "visits_needed": "landmarks.sample_bound",
    **dict.fromkeys(["diameter", "eta", "hitting_times", "kappa"], "solver.hitting"),
    **dict.fromkeys(["evaluate", "success_rate"], "policies.returns"),
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"compose_envs has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"compose_envs.{_MODULES[name]}"), name)


_register_envs()

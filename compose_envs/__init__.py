"""Gymnasium environments for composite tasks, macro actions and options.

Importing this package only registers the `Compose/` ids. The names in `__all__` load when first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from compose_envs._registration import register_envs as _register_envs

if TYPE_CHECKING:
    from compose_envs.mdp.evaluation import evaluate
    from compose_envs.mdp.hitting import diameter, eta, hitting_times, kappa
    from compose_envs.mdp.landmarks import Landmarks
    from compose_envs.mdp.solver import Solution, solve
    from compose_envs.mdp.table import TabularMDP

__version__ = "0.2.0"
__all__ = ["Landmarks", "Solution", "TabularMDP", "diameter", "eta", "evaluate", "hitting_times", "kappa", "solve"]

_MODULES = {
    "Landmarks": "landmarks",
    "TabularMDP": "table",
    "evaluate": "evaluation",
    **dict.fromkeys(["Solution", "solve"], "solver"),
    **dict.fromkeys(["diameter", "eta", "hitting_times", "kappa"], "hitting"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"compose_envs has no {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"compose_envs.mdp.{_MODULES[name]}"), name)


_register_envs()

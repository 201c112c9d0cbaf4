"""Agents for hierarchical RL, derived from Stable-Baselines3. Each loads, with torch, when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from compose_envs import _checks

if TYPE_CHECKING:
    from baselines.common.vec_env import TableVecEnv
    from baselines.deep.hmac_dqn import HMACDQN
    from baselines.deep.lovr_dqn import LOVRDQN
    from baselines.deep.networks import FrameCNN
    from baselines.deep.smdp_dqn import SMDPDQN
    from baselines.deep.uvfa import UVFA
    from baselines.tabular.cq_learning import CQLearning, CQLearningPlus
    from baselines.tabular.hmac import HMAC, HMACPlus
    from baselines.tabular.lovr import LOVR, LOVRPlus
    from baselines.tabular.q_learning import QLearning
    from baselines.tabular.standard import (
        ActionRepeat,
        AllGoalsQLearning,
        CounterfactualQLearning,
        DynaQ,
        IntraOptionQLearning,
    )

__all__ = [
    "HMAC",
    "HMACDQN",
    "LOVR",
    "LOVRDQN",
    "SMDPDQN",
    "UVFA",
    "ActionRepeat",
    "AllGoalsQLearning",
    "CQLearning",
    "CQLearningPlus",
    "CounterfactualQLearning",
    "DynaQ",
    "FrameCNN",
    "HMACPlus",
    "IntraOptionQLearning",
    "LOVRPlus",
    "QLearning",
    "TableVecEnv",
]

_NAMES = {
    "common.vec_env": ["TableVecEnv"],
    "deep.hmac_dqn": ["HMACDQN"],
    "deep.lovr_dqn": ["LOVRDQN"],
    "deep.networks": ["FrameCNN"],
    "deep.smdp_dqn": ["SMDPDQN"],
    "deep.uvfa": ["UVFA"],
    "tabular.cq_learning": ["CQLearning", "CQLearningPlus"],
    "tabular.hmac": ["HMAC", "HMACPlus"],
    "tabular.lovr": ["LOVR", "LOVRPlus"],
    "tabular.q_learning": ["QLearning"],
    "tabular.standard": [
        "ActionRepeat",
        "AllGoalsQLearning",
        "CounterfactualQLearning",
        "DynaQ",
        "IntraOptionQLearning",
    ],
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            _checks.require("stable_baselines3", "zoo")
            return getattr(import_module(f"baselines.{module}"), name)
    raise AttributeError(_checks.unknown("name", name, __all__))

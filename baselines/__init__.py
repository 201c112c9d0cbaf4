"""Agents for hierarchical RL, derived from Stable-Baselines3. Each loads, with torch, when first used.

To write a tabular agent of your own, see `baselines.rules`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from baselines.catalogue import ALGORITHMS as _ALGORITHMS
from compose_envs import _checks

if TYPE_CHECKING:  # for editors and type checkers
    from baselines.algorithms.cql.compositional_dqn import CompositionalDQN as CompositionalDQN
    from baselines.algorithms.cql.cq_learning import CQLearning as CQLearning
    from baselines.algorithms.cql.cq_learning_plus import CQLearningPlus as CQLearningPlus
    from baselines.algorithms.cql.cq_planner import CQPlanner as CQPlanner
    from baselines.algorithms.cql.spelled_cq_learning import SpelledCQLearning as SpelledCQLearning
    from baselines.algorithms.flat_learners.action_repeat import ActionRepeat as ActionRepeat
    from baselines.algorithms.flat_learners.all_goals import AllGoalsQLearning as AllGoalsQLearning
    from baselines.algorithms.flat_learners.q_learning import QLearning as QLearning
    from baselines.algorithms.flat_planners.dyna_q import DynaQ as DynaQ
    from baselines.algorithms.flat_planners.prioritized_sweeping import PrioritizedSweeping as PrioritizedSweeping
    from baselines.algorithms.hmac.hmac import HMAC as HMAC
    from baselines.algorithms.hmac.hmac_dqn import HMACDQN as HMACDQN
    from baselines.algorithms.hmac.hmac_plus import HMACPlus as HMACPlus
    from baselines.algorithms.hmac.macro_planner import MacroPlanner as MacroPlanner
    from baselines.algorithms.lovr.landmark_planner import LandmarkPlanner as LandmarkPlanner
    from baselines.algorithms.lovr.lovr import LOVR as LOVR
    from baselines.algorithms.lovr.lovr_dqn import LOVRDQN as LOVRDQN
    from baselines.algorithms.lovr.lovr_plus import LOVRPlus as LOVRPlus
    from baselines.algorithms.lovr.uvfa import UVFA as UVFA
    from baselines.algorithms.maxq.maxq import MAXQ as MAXQ
    from baselines.algorithms.options.intra_option import IntraOptionQLearning as IntraOptionQLearning
    from baselines.algorithms.options.option_critic import OptionCritic as OptionCritic
    from baselines.algorithms.reward_machines.counterfactual import CounterfactualQLearning as CounterfactualQLearning
    from baselines.algorithms.reward_machines.hrm import HRM as HRM
    from baselines.algorithms.reward_machines.shaped_q_learning import ShapedQLearning as ShapedQLearning
    from baselines.deep.networks import FrameCNN as FrameCNN
    from baselines.deep.smdp_dqn import SMDPDQN as SMDPDQN
    from baselines.table_vec_env import TableVecEnv as TableVecEnv

_MODULES = {
    **{algorithm.class_name: algorithm.module for algorithm in _ALGORITHMS.values() if algorithm.is_ours},
    "FrameCNN": "baselines.deep.networks",
    "TableVecEnv": "baselines.table_vec_env",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(_checks.unknown("name", name, __all__))
    _checks.require("stable_baselines3", "zoo")
    return getattr(import_module(_MODULES[name]), name)

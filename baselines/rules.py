"""Write a tabular learning rule, and get an SB3 agent that runs it compiled. docs/rules.md is the tutorial."""

from baselines.agent_base.agent import gym_envs, make_env
from baselines.agent_base.macro_owner import MacroOwner
from baselines.rule_compiler.compiling import RuleError
from baselines.rule_language.choosing import (
    NONE,
    Random,
    any_allowed,
    any_best,
    best_value,
    boltzmann,
    epsilon_greedy,
    first_best,
)
from baselines.rule_language.experience import Experience, discounted, terminates_at
from baselines.rule_language.fields import (
    Choice,
    Given,
    InitialValue,
    Parameter,
    Table,
    Use,
    Variable,
    initial_values,
    value_range,
)
from baselines.rule_language.part import Part
from baselines.rule_language.rule import Rule, memoryless, unchecked
from baselines.tabular.checker import check_rule
from baselines.tabular.tabular_agent import TabularAgent
from compose_envs.tasks.product import Stages
from compose_envs.wrappers.extended_actions import actions_of, find_extended
from compose_envs.wrappers.macro_set import MacroSet
from compose_envs.wrappers.reward_shaping import task_rewards

__all__ = [
    "NONE",
    "Choice",
    "Experience",
    "Given",
    "InitialValue",
    "MacroOwner",
    "MacroSet",
    "Parameter",
    "Part",
    "Random",
    "Rule",
    "RuleError",
    "Stages",
    "Table",
    "TabularAgent",
    "Use",
    "Variable",
    "actions_of",
    "any_allowed",
    "any_best",
    "best_value",
    "boltzmann",
    "check_rule",
    "discounted",
    "epsilon_greedy",
    "find_extended",
    "first_best",
    "gym_envs",
    "initial_values",
    "make_env",
    "memoryless",
    "task_rewards",
    "terminates_at",
    "unchecked",
    "value_range",
]

"""Write a tabular learning rule, and get an SB3 agent that runs it compiled. docs/rules.md is the tutorial.

Every tabular agent of ours is written with these names.
"""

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

__all__ = [
    "NONE",
    "Choice",
    "Experience",
    "Given",
    "InitialValue",
    "MacroOwner",
    "Parameter",
    "Part",
    "Random",
    "Rule",
    "RuleError",
    "Table",
    "TabularAgent",
    "Use",
    "Variable",
    "any_allowed",
    "any_best",
    "best_value",
    "boltzmann",
    "check_rule",
    "discounted",
    "epsilon_greedy",
    "first_best",
    "initial_values",
    "memoryless",
    "terminates_at",
    "unchecked",
    "value_range",
]

"""Write a tabular learning rule, and get an SB3 agent that runs it compiled. docs/rules.md is the tutorial.

Every tabular agent of ours is written with these names.
"""

from baselines.common.macro_owner import MacroOwner
from baselines.tabular.agent import TabularAgent
from baselines.tabular.checker import check_rule
from baselines.tabular.choosing import (
    NONE,
    Random,
    any_allowed,
    any_best,
    best_value,
    boltzmann,
    epsilon_greedy,
    first_best,
)
from baselines.tabular.compiling import RuleError
from baselines.tabular.experience import Experience, discounted, terminates_at
from baselines.tabular.fields import (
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
from baselines.tabular.part import Part
from baselines.tabular.rule import Rule, memoryless, unchecked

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

"""A rule's hyperparameters as the arguments of its agent."""

import inspect
from typing import Any

from baselines.rule_compiler.compiling import RuleError
from baselines.rule_language.fields import Hyperparameter, Table
from baselines.rule_language.part import all_fields
from baselines.rule_language.rule import Rule
from compose_envs import _checks

_ATTRIBUTES = """
    action_noise action_space agent_class compiled debug device env ep_info_buffer ep_success_buffer episode_record
    format_version initial_mask_width is_success loop lr_schedule n_actions n_envs n_primitives num_timesteps
    observation_space policy policy_class policy_kwargs row_index runner sde_sample_freq seed sees_inner_steps
    start_time stats_window_size table_layout tables tensorboard_log test_rng use_sde verbose
"""  # a tabular agent's own and SB3's, which a hyperparameter would clash with


def hyperparameters_of(rule: type) -> dict[str, Hyperparameter]:
    return {name: field for name, field in all_fields(rule).items() if isinstance(field, Hyperparameter)}


def defaults_of(rule: type) -> dict[str, Any]:
    return {name: field.default for name, field in hyperparameters_of(rule).items()}


def with_defaults(rule: type, given: dict[str, object], agent_name: str) -> dict[str, object]:
    defaults = defaults_of(rule)
    for name in given.keys() - defaults.keys():
        raise TypeError(_checks.unknown(f"argument of {agent_name}", name, defaults))
    return defaults | given


def check_declarations(rule: object, agent_name: str, agent_members: list[str]) -> None:
    """Refuse a rule that lacks a method, or has a hyperparameter whose name the agent uses."""
    if not (isinstance(rule, type) and issubclass(rule, Rule)) or rule is Rule:
        raise RuleError(f"{agent_name} needs a class attribute `rule`: a subclass of Rule.")
    for method in ("act", "learn"):
        if getattr(rule, method) is getattr(Rule, method):
            raise RuleError(f"{rule.__name__} needs a method `{method}`.")
    for method in ("act", "learn", "greedy", "end_episode", "new_task"):
        expected = list(inspect.signature(getattr(Rule, method)).parameters)
        try:
            inspect.signature(getattr(rule, method)).bind(*expected)
        except TypeError:
            raise RuleError(f"{rule.__name__}.{method} must take ({', '.join(expected)}).") from None
    q = all_fields(rule).get("q")
    if rule.greedy is Rule.greedy and not (isinstance(q, Table) and len(q.shape) == 2):
        raise RuleError(f"{rule.__name__} needs a method `greedy`, or a table `q` of rows and actions.")
    for name in defaults_of(rule).keys() & {*_ATTRIBUTES.split(), *agent_members}:
        raise RuleError(f"The hyperparameter {name} of {rule.__name__} needs another name: the agent uses this one.")


class ConstructorSignature:
    """It shows `help` and `inspect.signature` the arguments that a constructor's `**kwargs` stand for."""

    def __get__(self, agent: object, agent_class: Any) -> inspect.Signature | None:
        own = list(inspect.signature(agent_class.__init__).parameters.values())[1:]
        if agent is not None or not any(p.kind == p.VAR_KEYWORD for p in own):
            return None
        by_name = {
            name: inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults_of(agent_class.rule).items()
        }
        for base in reversed(agent_class.__mro__):
            by_name |= {
                p.name: p for p in inspect.signature(base.__init__).parameters.values() if p.kind == p.KEYWORD_ONLY
            }
        leading = {p.name: p for p in own if p.kind == p.POSITIONAL_OR_KEYWORD}
        if "learning_rate" in leading and leading["learning_rate"].default is None:  # it stands for the rule's default
            rate = leading.pop("learning_rate")
            if rate.name in by_name:
                leading[rate.name] = rate.replace(default=by_name[rate.name].default)
        return inspect.Signature([*leading.values(), *(p for p in by_name.values() if p.name not in leading)])

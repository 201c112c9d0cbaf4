"""A rule's hyperparameters as the arguments of its agent."""

import inspect
from typing import Any

from baselines.rule_compiler.compiling import RuleError
from baselines.rule_language.fields import Hyperparameter, Table
from baselines.rule_language.part import all_fields
from baselines.rule_language.rule import Rule
from compose_envs import _checks

_BY_POSITION = ("learning_rate", "gamma", "epsilon")  # after the policy and the env, as far as a rule has them
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def hyperparameters_of(rule: type) -> dict[str, Hyperparameter]:
    return {name: field for name, field in all_fields(rule).items() if isinstance(field, Hyperparameter)}


def defaults_of(rule: type) -> dict[str, Any]:
    return {name: field.default for name, field in hyperparameters_of(rule).items()}


def _positional(rule: type) -> list[str]:
    return [name for name in _BY_POSITION if name in defaults_of(rule)]


def bind(agent_class: Any, by_position: tuple[Any, ...], by_name: dict[str, Any]) -> dict[str, Any]:
    """Every hyperparameter's value."""
    defaults, positional = defaults_of(agent_class.rule), _positional(agent_class.rule)
    if len(by_position) > len(positional):
        raise TypeError(f"{agent_class.__name__} takes only {', '.join(['policy', 'env', *positional])} by position.")
    for name in by_name:
        if name not in defaults:
            raise TypeError(_checks.unknown(f"argument of {agent_class.__name__}", name, defaults))
        if name in positional[: len(by_position)]:
            raise TypeError(f"{agent_class.__name__} got {name} twice.")
    return defaults | dict(zip(positional, by_position, strict=False)) | by_name


def check_declarations(agent_class: Any, taken: set[str]) -> None:
    """Refuse a rule that lacks a method, or has a hyperparameter with one of the `taken` names."""
    rule = agent_class.rule
    if not (isinstance(rule, type) and issubclass(rule, Rule)) or rule is Rule:
        raise RuleError(f"{agent_class.__name__} needs a class attribute `rule`: a subclass of Rule.")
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
    for name in defaults_of(rule).keys() & taken:
        raise RuleError(f"The hyperparameter {name} of {rule.__name__} needs another name: the agent uses this one.")


class ConstructorSignature:
    """Shows `help` and `inspect.signature` the arguments that `*args` and `**kwargs` stand for."""

    def __get__(self, agent: Any, agent_class: Any) -> inspect.Signature | None:
        constructors = [vars(base)["__init__"] for base in agent_class.__mro__ if "__init__" in vars(base)]
        own = list(inspect.signature(constructors[0]).parameters.values())[1:]
        if agent is not None or sum(parameter.kind in _VARIADIC for parameter in own) < len(_VARIADIC):
            return None
        named: dict[str, inspect.Parameter] = {}
        for constructor in constructors:
            parameters = inspect.signature(constructor).parameters.values()
            named = {p.name: p for p in parameters if p.kind == p.KEYWORD_ONLY} | named
            if constructor.__qualname__ == "TabularAgent.__init__":
                break
        positional = _positional(agent_class.rule)
        declared = {
            name: inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults_of(agent_class.rule).items()
        }
        leading = [parameter for parameter in own if parameter.kind == parameter.POSITIONAL_OR_KEYWORD]
        leading += [declared.pop(name).replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in positional]
        by_name = {p.name: p for p in [*leading, *declared.values(), *named.values()]}
        return inspect.Signature(list(by_name.values()))

"""A class of declared fields and plain methods, which runs as it is or compiled. Rules are made of these."""

import copy
import functools
import numbers
from collections.abc import Callable
from typing import Any, TypeVar

from baselines.tabular.fields import Choice, Field, Given, Hyperparameter, Parameter, Table, Use, Variable

P = TypeVar("P", bound="Part")
CANNOT_ASSIGN = "Only a Variable can be assigned to, and {name} is none. To fill a table, write self.table[:] = values."
_KINDS = {"float": float, "int": int, "bool": bool}


class Part:
    """A piece of a rule, such as a way to explore, with fields and methods of its own.

    The agent keeps the fields of a rule and of all its parts side by side, so their names must differ.
    """

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        field = fields_of(type(self)).get(name)
        if isinstance(field, Variable):
            field.__set__(self, value)
        elif not (isinstance(field, Table) and value is vars(self)[name]):  # as in `self.table *= 2`
            raise AttributeError(CANNOT_ASSIGN.format(name=name))


def _once_per_class(function: Callable[[type], dict[str, Field]]) -> Callable[[type], dict[str, Field]]:
    """Fields are found on first use, since a class that cloudpickle sends to a worker gets its body afterwards."""
    return functools.cache(function)


def _as_hyperparameter(default: Any, annotation: Any, inherited: Field | None) -> Field:
    """A plain number in a class body is a hyperparameter, or a new default for an inherited one."""
    if isinstance(inherited, Hyperparameter):
        field = copy.copy(inherited)
        field.default = default
        return field
    return Parameter(default, kind=_KINDS.get(getattr(annotation, "__name__", annotation)))


@_once_per_class
def fields_of(cls: type) -> dict[str, Field]:
    """In the order of their first declaration, from the base class down."""
    fields: dict[str, Field] = {}
    for base in reversed(cls.__mro__):
        annotations = getattr(base, "__annotations__", {})
        for name, member in vars(base).items():
            is_number = isinstance(member, numbers.Real) and not name.startswith("__")
            if isinstance(member, Field):
                fields[name] = member
            elif is_number or isinstance(fields.get(name), Hyperparameter):
                fields[name] = _as_hyperparameter(member, annotations.get(name), fields.get(name))
    return fields


def _inner_parts(field: Field) -> list[type]:
    if isinstance(field, Choice):
        return list(field.parts.values())
    return [field.part] if isinstance(field, Use) else []


@_once_per_class
def all_fields(cls: type) -> dict[str, Field]:
    """The fields of a class, and of every part that it may use."""
    fields = dict(fields_of(cls))
    parts = [part for field in fields.values() for part in _inner_parts(field)]
    for part in parts:
        for name, field in all_fields(part).items():
            is_new = fields.setdefault(name, field) is field
            if not (is_new or (isinstance(field, Given) and isinstance(fields[name], Given))):
                raise ValueError(f"{cls.__name__} and its parts declare {name} twice. Rename one.")
    return fields


def build(cls: type[P], value_of: Callable[[str, Field], Any]) -> P:
    """An instance, with its inner parts. `value_of` gives an array, or what the agent has for any other field."""
    values = {}
    for name, field in fields_of(cls).items():
        value = field.part if isinstance(field, Use) else value_of(name, field)
        if isinstance(field, Hyperparameter):
            value = field.checked(name, value)
        values[name] = build(value, value_of) if isinstance(field, Choice | Use) else value
    return cls(**values)

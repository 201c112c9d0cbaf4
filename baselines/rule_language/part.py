"""A class of declared fields and plain methods, which runs as it is or compiled. Rules are made of these."""

import copy
import functools
import numbers
from collections.abc import Callable
from typing import Any, TypeVar

from baselines.rule_language.fields import Choice, Field, Given, Hyperparameter, Parameter, Table, Use, Variable

P = TypeVar("P", bound="Part")
_KINDS = {"float": float, "int": int, "bool": bool}


class _PartClass(type):
    def __setattr__(cls, name: str, value: object) -> None:
        """A class may change after its fields have been listed, as in `MyRule.epsilon = 0.2`."""
        super().__setattr__(name, value)
        fields_of.cache_clear()
        all_fields.cache_clear()


class Part(metaclass=_PartClass):
    """A piece of a rule, such as a way to explore, with fields and methods of its own.

    The agent keeps the fields of a rule and of all its parts side by side, so their names must differ.
    """

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        field = fields_of(type(self)).get(name)
        if isinstance(field, Variable):
            field.__set__(self, value)
        elif not (isinstance(field, Table) and value is vars(self)[name]):  # as in `self.table *= 2`
            raise AttributeError(cannot_assign(name, isinstance(field, Table)))


def cannot_assign(name: str, is_table: bool) -> str:
    if is_table:
        return f"The table {name} cannot be replaced. To fill it, write self.{name}[:] = ..."
    return f"To assign to self.{name}, declare it as a Variable."


def _as_hyperparameter(default: Any, annotation: object, inherited: Field | None) -> Field:
    """A plain number in a class body is a hyperparameter, or a new default for an inherited one."""
    if isinstance(inherited, Hyperparameter):
        field = copy.copy(inherited)
        field.default = default
        return field
    return Parameter(default, kind=_KINDS.get(getattr(annotation, "__name__", str(annotation))))


@functools.cache
def fields_of(cls: type) -> dict[str, Field]:
    """Return the fields in the order of their first declaration, from the base class down."""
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
        return [part for part in field.parts.values() if isinstance(part, type)]
    return [field.part] if isinstance(field, Use) else []


@functools.cache
def all_fields(cls: type) -> dict[str, Field]:
    """Return the fields of a class, and of every part that it may use."""
    fields = dict(fields_of(cls))
    parts = [part for field in fields.values() for part in _inner_parts(field)]
    for part in parts:
        for name, field in all_fields(part).items():
            is_new = fields.setdefault(name, field) is field
            if not (is_new or (isinstance(field, Given) and isinstance(fields[name], Given))):
                raise ValueError(f"{cls.__name__} and its parts declare {name} twice. Rename one.")
    return fields


def is_used(cls: type, name: str, settings: object) -> bool:
    """Tell whether a field is in the class, or in one of the parts that the attributes of `settings` choose."""
    if name in fields_of(cls):
        return True
    for own_name, field in fields_of(cls).items():
        part = field.checked(own_name, getattr(settings, own_name)) if isinstance(field, Choice) else None
        part = field.part if isinstance(field, Use) else part
        if isinstance(part, type) and is_used(part, name, settings):
            return True
    return False


def build(cls: type[P], value_of: Callable[[str, Field], object]) -> P:
    """Make an instance, with its inner parts. `value_of` gives an array, or what the agent has for another field."""
    values = {}
    for name, field in fields_of(cls).items():
        value = field.part if isinstance(field, Use) else value_of(name, field)
        if isinstance(field, Hyperparameter):
            value = field.checked(name, value)
        values[name] = build(value, value_of) if isinstance(value, type) else value
    return cls(**values)

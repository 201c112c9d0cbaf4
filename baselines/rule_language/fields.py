"""What a rule declares: its hyperparameters, the arrays that it learns, and what its agent gives it."""

import math
from collections.abc import Callable
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import DTypeLike

from compose_envs import _checks

LIFETIMES = ("episode", "task", "always")
Initial = float | str | Callable[[Any, tuple[int, ...], np.random.Generator], Any]


class Field:
    """A declaration in the body of a rule. On a rule that has been built, its name gives the value."""

    name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, part: object, owner: type | None = None) -> Any:
        return self


class Hyperparameter(Field):
    """An argument of the agent's constructor, and then its attribute."""

    default: Any

    def checked(self, name: str, value: object) -> object:
        """Return what the rule gets for the user's value."""
        raise NotImplementedError


class Parameter(Hyperparameter):
    """A hyperparameter that is a number from `low` to `high`, or true or false.

    :param kind: float, int or bool. By default the type of `default`.
    :param if_none: the number that the rule gets for None. Without it, None is refused.
    """

    def __init__(
        self,
        default: float | None,
        low: float = -math.inf,
        high: float = math.inf,
        kind: type | None = None,
        if_none: float | None = None,
    ) -> None:
        self.default = default
        self.low, self.high = low, high
        self.if_none = if_none
        example = if_none if default is None else default
        self.kind = _checks.choice("kind of parameter", kind or type(np.asarray(example).item()), [float, int, bool])

    def checked(self, name: str, value: object) -> object:
        """NumPy's scalars behave in plain Python as numbers do in compiled code, where `~True` is False."""
        if value is None and self.if_none is not None:
            return np.dtype(self.kind).type(self.if_none)
        if self.kind is bool:
            return np.bool_(_checks.flag(name, value))
        if self.kind is int:
            whole = _checks.count(name, value, self.low, self.high)
            _checks.within_limit(name, abs(whole), np.iinfo(np.int64).max)
            return np.int64(whole)
        return np.float64(_checks.number(name, value, self.low, self.high))


class InitialValue(Hyperparameter):
    """A hyperparameter that is a number, or a range (low, high) to draw from. The rule gets (low, high).

    :param may_be_none: accept None, for which the rule gets (NaN, NaN).
    """

    def __init__(self, default: float | tuple[float, float] | None, may_be_none: bool = False) -> None:
        self.default = default
        self.may_be_none = may_be_none

    def checked(self, name: str, value: object) -> object:
        return (math.nan, math.nan) if value is None and self.may_be_none else value_range(name, value)


class Choice(Hyperparameter):
    """A hyperparameter that is one of several words. The first is the default.

    Given a list, the rule gets the word. Given a dict from words to subclasses of `Part`, it gets that part.
    """

    def __init__(self, options: list[str] | dict[str, type]) -> None:
        if not (isinstance(options, list | dict) and options and all(isinstance(word, str) for word in options)):
            raise ValueError(f"Choice takes a list of words, or a dict from words to parts, not {options!r}.")
        self.parts: dict[str, Any] = options if isinstance(options, dict) else {word: word for word in options}
        self.default = next(iter(options))

    def checked(self, name: str, value: object) -> object:
        return self.parts[_checks.choice(name, value, self.parts)]


class Use(Field):
    """A part that is always the same."""

    def __init__(self, part: type) -> None:
        self.part = part


class Given(Field):
    """The agent's attribute of the same name: a number, an array, or a tuple of those."""


class Table(Field):
    """An array that the agent makes, saves and loads.

    :param shape: each size is a number, "rows", "actions", "primitives", "pairs" (rows times actions), "contexts",
        "observations" (the rows of one context), "growing" (which rises when the rule `is_full`), or the name of an
        attribute of the agent, such as a hyperparameter.
    :param initial: a number, the name of a hyperparameter, or a function `initial(agent, shape, rng)`.
    :param lasts: the table gets its initial values again after each "episode", at a new "task", or never: "always".
    """

    def __init__(self, *shape: int | str, dtype: DTypeLike = float, initial: Initial = 0, lasts: str = "task") -> None:
        if not shape or not all(isinstance(size, int | str) for size in shape):
            raise ValueError(f'Write the sizes of a table one by one, as in Table("rows", "actions"), not {shape}.')
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self.initial = initial
        self.lasts = _checks.choice("lifetime", lasts, LIFETIMES)
        if initial != initial:
            raise ValueError("A table cannot start as NaN, which is taken for a sign that learning has diverged.")
        if self.dtype.kind not in "bif":
            raise ValueError(f"A table holds floats, signed integers or booleans, not {self.dtype}.")


class Variable(Table):
    """One number that the rule may assign to. Like a table, it holds a float unless you pass a `dtype`."""

    def __init__(self, initial: Initial = 0, dtype: DTypeLike = float, lasts: str = "task") -> None:
        super().__init__(1, dtype=dtype, initial=initial, lasts=lasts)

    def __get__(self, part: object, owner: type | None = None) -> Any:
        return self if part is None else vars(part)[self.name][0]

    def __set__(self, part: object, value: SupportsFloat) -> None:
        vars(part)[self.name][0] = value


def value_range(name: str, value: object) -> tuple[float, float]:
    """Return a number, or a range, as (low, high)."""
    ends = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    low, high = sorted(_checks.number(name, end, -1e30, 1e30) for end in ends)
    return low, high


def initial_values(agent: object, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Return an array of the agent's hyperparameter `name`. A range is drawn from uniformly."""
    low, high = value_range(name, getattr(agent, name))
    return np.full(shape, low) if low == high else rng.uniform(low, high, shape)

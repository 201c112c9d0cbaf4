"""Argument checks, whose messages name the cause and the valid choices."""

import difflib
import math
import numbers
import operator
import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, TypeGuard, TypeVar, cast

T = TypeVar("T")


def unknown(what: str, value: object, choices: Iterable[object]) -> str:
    names = [str(choice) for choice in choices]
    nearest = difflib.get_close_matches(str(value), names, n=1) or [n for n in names if n.lower() == str(value).lower()]
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"Unknown {what} {value!r}.{hint} Valid choices: {', '.join(names) or 'none'}."


def choice(what: str, value: object, choices: Iterable[T]) -> T:
    valid = list(choices)
    if value not in valid:
        raise ValueError(unknown(what, value, valid))
    return cast(T, value)


def _bounds(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low:,} to {high:,}"
    return f" of at least {low:,}" if low > -math.inf else ""


def _is_finite(value: object) -> TypeGuard[float]:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not (_is_finite(value) and low <= float(value) <= high):
        raise ValueError(f"{name} must be a finite number{_bounds(low, high)}, not {value!r}.")
    return float(value)


def count(name: str, value: object, low: float = 1, high: float = math.inf) -> int:
    """Return a whole number, which may be given as 1e6."""
    if not (_is_finite(value) and value == int(value) and low <= value <= high):
        raise ValueError(f"{name} must be a whole number{_bounds(low, high)}, not {value!r}.")
    return int(value)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def index(name: str, value: Any, size: int, first: int = 0) -> int:
    """Return the position of an action or a state, given as any integer, among those that count from `first`."""
    try:
        if 0 <= (position := operator.index(value) - first) < size:
            return position
    except TypeError:
        pass
    raise ValueError(f"{name} must be an integer from {first} to {first + size - 1}, not {value!r}.")


def within_limit(what: str, size: float, limit: int) -> None:
    if size > limit:
        raise ValueError(f"Too many {what}: {size:,.0f}, and the limit is {limit:,}.")


def file_text(what: str, path: str | os.PathLike, most_bytes: int) -> str:
    file = Path(path).expanduser()
    within_limit(f"bytes in {what}", file.stat().st_size, most_bytes)
    try:
        return file.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text. Save it with that encoding.") from None


def no_effect(name: str, reason: str) -> NoReturn:
    """Refuse an argument that would be ignored."""
    raise ValueError(f"{name} has no effect: {reason}. Leave it out.")


def require(module: str, extra: str) -> Any:
    """Import a module that an extra provides."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs the `{extra}` extra ({error.name} is missing): pip install 'compose-envs[{extra}]'"
        ) from None

"""What a user's `key` function returns, in a form that a dict can hold."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping, Set
from typing import Any

import numpy as np

Key = Callable[[Any], object]


def frozen(name: object) -> Hashable:
    if isinstance(name, np.ndarray):
        return name.shape, name.tobytes()
    if isinstance(name, Mapping):
        return frozenset((key, frozen(value)) for key, value in name.items())
    if isinstance(name, Set):
        return frozenset(map(frozen, name))
    if isinstance(name, list | tuple):
        return tuple(map(frozen, name))
    if dataclasses.is_dataclass(name):
        return tuple(frozen(getattr(name, field.name)) for field in dataclasses.fields(name))
    if name is not None and type(name).__hash__ in (None, object.__hash__):
        raise ValueError(f"key must return numbers, text, arrays, or containers of those, not {type(name).__name__}.")
    return name

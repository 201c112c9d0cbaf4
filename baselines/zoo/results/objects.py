"""The digest of an object in memory: the user's code that it reaches, and the values that this code names."""

import argparse
import collections
import contextlib
import dis
import functools
import random
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from baselines.rule_compiler.dependencies import digest, enclosed_by
from baselines.rule_language.fields import Field
from baselines.zoo.config import user_code

_PLAIN = (type(None), bool, int, float, complex, str, bytes, Path, range, np.generic)
_NOT_DATA = (types.ModuleType, random.Random, np.random.Generator, np.random.RandomState)
_Seen = dict[int, tuple[Any, str]]  # it keeps each object alive, so that no other gets its id


def digest_of(thing: Any, seen: _Seen | None = None) -> str:
    """A pickled copy of an object has the same digest."""
    seen = {} if seen is None else seen
    if isinstance(thing, _PLAIN):
        return repr(thing)
    if isinstance(thing, set | frozenset):
        return digest(sorted(digest_of(member, dict(seen)) for member in thing))
    if id(thing) not in seen:
        seen[id(thing)] = thing, "a cycle"
        seen[id(thing)] = thing, digest([type(thing).__name__, *(digest_of(part, seen) for part in _parts(thing))])
    return seen[id(thing)][1]


def _global_names(code: types.CodeType) -> Iterator[str]:
    """`co_names` has the names of attributes too, whose namesakes a pickled copy would lack."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, types.CodeType):
            yield from _global_names(instruction.argval)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, list | tuple | collections.deque):
        return list(thing)
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, argparse.Namespace | types.SimpleNamespace | Field):
        return [vars(thing)]
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, types.MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    module = thing.__name__ if isinstance(thing, types.ModuleType) else getattr(thing, "__module__", None)
    if not isinstance(module, str) or user_code.is_library(module):
        return _parts_of_library_object(thing)
    if isinstance(thing, types.FunctionType):
        used = {name: thing.__globals__.get(name) for name in _global_names(thing.__code__)}
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed_by(thing)]
    attributes = getattr(thing, "__dict__", {})
    if "__wrapped__" in attributes and callable(thing):  # under a decorator, such as numba's
        return [attributes["__wrapped__"]]
    own = {name: part for name, part in sorted(attributes.items()) if callable(part) or not name.startswith("__")}
    return [own, getattr(thing, "__bases__", ()) if isinstance(thing, type | types.ModuleType) else type(thing)]


def _parts_of_library_object(thing: Any) -> list[Any]:
    """A library's code is known by its name, and data such as an array or a data frame by its content."""
    if torch := sys.modules.get("torch"):  # torch is slow to import, and its pickles hold addresses
        if isinstance(thing, torch.Tensor):
            return [thing.detach().cpu().double().numpy()]
        if isinstance(thing, torch.nn.Module):
            return [repr(thing), thing.state_dict()]
    if isinstance(thing, np.ndarray):
        return [thing.tolist() if thing.dtype.hasobject else joblib.hash(np.array(thing, order="C"))]
    if not callable(thing) and not isinstance(thing, _NOT_DATA):
        with contextlib.suppress(Exception):  # pickling raises errors of any kind
            return [joblib.hash(thing)]
    return [getattr(thing, "__name__", ""), getattr(thing, "__dict__", {}).get("__wrapped__")]

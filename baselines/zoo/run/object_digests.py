"""The digest of an object in memory: the user's code that it reaches, and the values that this code names."""

import argparse
import collections
import contextlib
import dis
import functools
import random
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import joblib
import numpy as np

from baselines.rule_compiler.dependencies import parts_of_function, parts_of_library_code, walk
from baselines.rule_language.fields import Field
from baselines.zoo.config import user_code

_NOT_DATA = (types.ModuleType, random.Random, np.random.Generator, np.random.RandomState)


def digest_of(thing: object) -> str:
    """Return a digest that a pickled copy of the object has too."""
    return walk(thing, _parts)


def _global_names(code: types.CodeType) -> Iterator[str]:
    """`co_names` has the names of attributes too, whose namesakes a pickled copy would lack."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, types.CodeType):
            yield from _global_names(instruction.argval)


def _parts(thing: object) -> Iterable[object]:
    match thing:
        case list() | collections.deque():
            return thing
        case set():
            return [frozenset(thing)]
        case Mapping():
            return thing.items()
        case Path():
            return [str(thing)]
        case argparse.Namespace() | types.SimpleNamespace() | Field():
            return [vars(thing)]
        case functools.partial():
            return [thing.func, thing.args, thing.keywords]
        case types.MethodType():
            return [thing.__func__, thing.__self__]
        case property():
            return [thing.fget]
        case staticmethod() | classmethod():
            return [thing.__func__]
    module = thing.__name__ if isinstance(thing, types.ModuleType) else getattr(thing, "__module__", None)
    if not isinstance(module, str) or user_code.is_library(module):
        return _parts_of_library_object(thing)
    if isinstance(thing, types.FunctionType):
        used = {name: thing.__globals__.get(name) for name in _global_names(thing.__code__)}
        return parts_of_function(thing, used)
    attributes = getattr(thing, "__dict__", {})
    if "__wrapped__" in attributes and callable(thing):  # under a decorator, such as numba's
        return [attributes["__wrapped__"]]
    own = {name: part for name, part in sorted(attributes.items()) if callable(part) or not name.startswith("__")}
    return [own, getattr(thing, "__bases__", ()) if isinstance(thing, type | types.ModuleType) else type(thing)]


def _parts_of_library_object(thing: object) -> Iterable[object]:
    """A library's code is known by its name, and data such as a tensor or a data frame by its content."""
    if torch := sys.modules.get("torch"):  # torch is slow to import, and its pickles hold addresses
        if isinstance(thing, torch.Tensor):
            return [thing.detach().cpu().double().numpy()]
        if isinstance(thing, torch.nn.Module):
            return [repr(thing), thing.state_dict()]
    if not callable(thing) and not isinstance(thing, _NOT_DATA):
        with contextlib.suppress(Exception):  # pickling raises errors of any kind
            return [joblib.hash(thing)]
    return parts_of_library_code(thing)

"""All that a function's compiled code depends on: its bytecode, what it calls, and the constants that it reads."""

import enum
import hashlib
import sys
import types
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.core.typing.templates import builtin_registry
from numba.extending import is_jitted

_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numpy", "numba", "scipy"}
_OUR_PACKAGES = ("baselines", "compose_envs")
_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, enum.Enum, np.generic, np.dtype, slice, range)
_our_digests: dict[Any, str] = {}  # our own functions and constants do not change while Python runs


def digest(parts: Iterable[Any]) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def _package(thing: Any) -> str:
    module = thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__
    return str(module).partition(".")[0]


def is_ours(function: Any) -> bool:
    return _package(function) in _OUR_PACKAGES


def function_to_compile(thing: Any) -> Any:
    """The Python function that we compile for a name, or None where numba has its own version, or none is needed."""
    function = thing.py_func if is_jitted(thing) else thing
    is_plain = isinstance(function, types.FunctionType) and _package(function) not in _KNOWN_TO_NUMBA
    return function if is_plain and not _overloads_of(thing) else None


def _overloads_of(thing: object) -> tuple[types.FunctionType, ...]:
    """Return the user's functions that `numba.extending.overload` has registered to compile in place of `thing`."""
    if not callable(thing) or (isinstance(thing, types.FunctionType) and is_ours(thing)):
        return ()
    templates = (
        template
        for function, numba_type in builtin_registry.globals
        if function is thing
        for template in getattr(numba_type, "templates", ())
    )
    overloads = (getattr(template, "_overload_func", None) for template in templates)
    return tuple(overload for overload in overloads if overload and _package(overload) != "numba")


def is_namespace(thing: Any) -> bool:
    """Whether compiled code can only look names up in this module or class, as in `QRule.learn(self, experience)`."""
    is_plain_class = isinstance(thing, type) and not issubclass(thing, tuple | enum.Enum | BaseException)
    return (is_plain_class or isinstance(thing, types.ModuleType)) and _package(thing) not in _KNOWN_TO_NUMBA


def names_in(code: types.CodeType) -> list[str]:
    """The global names and attributes that some code uses, with the functions that it defines."""
    inner = [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return list(dict.fromkeys([*code.co_names, *(name for function in inner for name in names_in(function))]))


def globals_of(function: Any) -> dict[str, Any]:
    return {name: function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__}


def enclosed_by(function: Any) -> tuple[Any, ...]:
    return tuple(None if cell == types.CellType() else cell.cell_contents for cell in function.__closure__ or ())


def members_of(namespace: Any, names: list[str]) -> dict[str, Any]:
    """What `names` may stand for in a module or a class."""
    missing = object()
    members = {name: getattr(namespace, name, missing) for name in names if not name.startswith("__")}
    return {name: member for name, member in members.items() if member is not missing}


def function_digest(function: Any, callers: tuple[Any, ...] = ()) -> str:
    if function in _our_digests:
        return _our_digests[function]
    if function in callers:
        return f"recursion {callers[::-1].index(function)}"
    names = names_in(function.__code__)
    parts = function.__code__, function.__defaults__, tuple(globals_of(function).items()), enclosed_by(function)
    found = digest([function.__qualname__, _describe(parts, names, (*callers, function))])
    if is_ours(function):
        _our_digests[function] = found
    return found


def _describe(thing: Any, names: list[str], callers: tuple[Any, ...], namespaces: tuple[Any, ...] = ()) -> str:
    if isinstance(thing, _CONSTANTS):
        return repr(thing)
    if isinstance(thing, np.ndarray):
        return digest([thing.dtype, thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()])
    if function := function_to_compile(thing):
        return function_digest(function, callers)
    if overloads := _overloads_of(thing):
        return digest(function_digest(overload, callers) for overload in overloads)
    if is_namespace(thing):
        members = {} if thing in namespaces else members_of(thing, names)
        return _describe(tuple(members.items()), names, callers, (*namespaces, thing))
    return digest([type(thing).__name__, *(_describe(part, names, callers, namespaces) for part in _parts(thing))])


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames, thing.co_argcount]
    if isinstance(thing, frozenset):
        return sorted(map(repr, thing))
    if isinstance(thing, tuple):
        return [getattr(thing, "_fields", None), *thing]
    if isinstance(thing, type) and issubclass(thing, enum.Enum):
        return list(thing)
    if isinstance(thing, type) and issubclass(thing, tuple):
        return [thing.__name__, getattr(thing, "_fields", None), getattr(thing.__new__, "__defaults__", None)]
    # A library's function is known by its name, and one that a decorator such as numba.vectorize made by its code.
    return [getattr(thing, name, None) for name in ("__module__", "__name__", "__wrapped__")]

"""All that code depends on, as a digest: its bytecode, what it calls, and the values that it reads.

`function_digest` keys the compile cache. The zoo takes the same `walk`, with other parts, to tell edited code.
"""

import enum
import hashlib
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from typing import TypeGuard

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import builtin_registry

Function = Callable[..., object]
_Seen = dict[int, tuple[object, str]]  # it keeps each object alive, so that no other gets its id
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic)
_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numpy", "numba", "scipy"}
_OUR_PACKAGES = ("baselines", "compose_envs")
_our_digests: dict[Function, str] = {}  # our own functions and constants do not change while Python runs


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def walk(thing: object, parts_of: Callable[[object], Iterable[object]], seen: _Seen | None = None) -> str:
    """Digest plain values, tuples, arrays and bytecode by their content, and anything else by its `parts_of`."""
    seen = {} if seen is None else seen
    if isinstance(thing, _PLAIN):
        return repr(thing)
    if isinstance(thing, frozenset):
        return digest(sorted(walk(member, parts_of, dict(seen)) for member in thing))
    if id(thing) not in seen:
        seen[id(thing)] = thing, "a cycle"
        parts = [walk(part, parts_of, seen) for part in _content(thing) or parts_of(thing)]
        seen[id(thing)] = thing, digest([type(thing).__name__, *parts])
    return seen[id(thing)][1]


def _content(thing: object) -> list[object]:
    if isinstance(thing, tuple):
        return [getattr(thing, "_fields", None), *thing]
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames, thing.co_argcount]
    if isinstance(thing, np.ndarray):
        values = thing.tolist() if thing.dtype.hasobject else hashlib.sha256(thing.tobytes()).hexdigest()
        return [str(thing.dtype), thing.shape, values]
    return []


def enclosed_by(function: Function) -> tuple[object, ...]:
    return tuple(None if cell == types.CellType() else cell.cell_contents for cell in function.__closure__ or ())


def parts_of_function(function: Function, used_globals: Mapping[str, object]) -> tuple[object, ...]:
    named = (*(function.__kwdefaults__ or {}).items(), *used_globals.items())
    return function.__code__, function.__defaults__, named, enclosed_by(function)


def parts_of_library_code(thing: object) -> list[object]:
    """Return its name, and the user's function under it if a decorator such as `numba.vectorize` made it."""
    wrapped = getattr(thing, "__dict__", {}).get("__wrapped__")
    return [getattr(thing, "__module__", None), getattr(thing, "__name__", None), wrapped]


def _package(thing: object) -> str:
    module = thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__
    return str(module).partition(".")[0]


def is_ours(function: Function) -> bool:
    return _package(function) in _OUR_PACKAGES


def function_to_compile(thing: object) -> types.FunctionType | None:
    """Return the Python function that we compile for a name, unless numba has its own version or none is needed."""
    function = thing.py_func if isinstance(thing, Dispatcher) else thing
    if isinstance(function, types.FunctionType) and _package(function) not in _KNOWN_TO_NUMBA:
        return None if _overloads_of(thing) else function
    return None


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


def is_namespace(thing: object) -> TypeGuard[type | types.ModuleType]:
    """Tell whether compiled code can only look names up in this module or class, as in `QRule.learn(self, ...)`."""
    is_plain_class = isinstance(thing, type) and not issubclass(thing, tuple | enum.Enum | BaseException)
    return (is_plain_class or isinstance(thing, types.ModuleType)) and _package(thing) not in _KNOWN_TO_NUMBA


def names_in(code: types.CodeType) -> list[str]:
    """Return the global names and attributes that some code uses, with the functions that it defines."""
    inner = [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return list(dict.fromkeys([*code.co_names, *(name for function in inner for name in names_in(function))]))


def globals_of(function: Function) -> dict[str, object]:
    return {name: function.__globals__[name] for name in names_in(function.__code__) if name in function.__globals__}


def members_of(namespace: object, names: list[str]) -> dict[str, object]:
    """Return what `names` may stand for in a module or a class."""
    return {name: getattr(namespace, name) for name in names if not name.startswith("__") and hasattr(namespace, name)}


def function_digest(function: Function, callers: tuple[Function, ...] = ()) -> str:
    if function in _our_digests:
        return _our_digests[function]
    if function in callers:
        return f"recursion {callers[::-1].index(function)}"
    names = names_in(function.__code__)
    parts = parts_of_function(function, globals_of(function))
    found = digest([function.__qualname__, walk(parts, lambda thing: _parts(thing, names, (*callers, function)))])
    if is_ours(function):
        _our_digests[function] = found
    return found


def _parts(thing: object, names: list[str], callers: tuple[Function, ...]) -> Iterable[object]:
    """Return what compiled code that uses `names` can see of a thing. It sees nothing of a list or an instance."""
    if isinstance(thing, enum.Enum | np.dtype | slice):
        return [repr(thing)]
    if function := function_to_compile(thing):
        return [function_digest(function, callers)]
    if overloads := _overloads_of(thing):
        return [function_digest(overload, callers) for overload in overloads]
    if is_namespace(thing):
        return members_of(thing, names).items()
    if isinstance(thing, type) and issubclass(thing, enum.Enum):
        return list(thing)
    if isinstance(thing, type) and issubclass(thing, tuple):
        return [thing.__name__, getattr(thing, "_fields", None), getattr(thing.__new__, "__defaults__", None)]
    return parts_of_library_code(thing)

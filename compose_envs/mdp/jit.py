"""The one place where numba's options are set.

Compiled code checks no bounds: callers validate whatever they pass in.
"""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import overload_method

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", bound=type)

# Without the runtime, arrays inside named tuples are passed with no reference counting, which doubles the speed of
# the training loop. The option is private to numba, and forbids allocation.
_LEAN = {"_nrt": False, "error_model": "numpy"}


@functools.cache
def _source_digest(package: str) -> str:
    paths = (
        path for name in (__package__, package) for path in sorted(Path(sys.modules[name].__path__[0]).rglob("*.py"))
    )
    sources = (text for text in map(Path.read_bytes, paths) if b"jit import" in text)
    return hashlib.sha256(b"".join(sources)).hexdigest()[:10]


def _cached(function: F, **options: Any) -> F:
    # numba's cache misses changes to callees in other files. It names entries after the function, so a digest in that
    # name retires them whenever compiled source changes, here or in the function's package.
    function.__qualname__ += "_" + _source_digest(function.__module__.partition(".")[0])
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(**options)(function)


def jit(function: F) -> F:
    """Compile a function that Python calls and that allocates nothing."""
    return _cached(function, **_LEAN)


def jit_allocating(function: F) -> F:
    return _cached(function, error_model="numpy")


def inline(function: F) -> F:
    """Compile a function into its compiled callers."""
    return numba.njit(forceinline=True, **_LEAN)(function)  # type: ignore[call-overload]


@functools.cache
def _declare_method(name: str, parameters: tuple[str, ...]) -> None:
    def find(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name, None)

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    find.__signature__ = inspect.Signature([inspect.Parameter(p, kind) for p in parameters])  # type: ignore[attr-defined]
    options: dict[str, Any] = {"strict": False, "jit_options": {"forceinline": True, **_LEAN}}
    overload_method(numba.types.BaseNamedTuple, name, **options)(find)


def jit_methods(cls: T) -> T:
    """Let compiled code call the methods of a named tuple. The tuple's class picks the method at compile time.

    Methods of the same name must have the same parameters.
    """
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            _declare_method(name, tuple(inspect.signature(member).parameters))
    return cls

"""The one place where numba's options are set.

Compiled code checks no bounds: callers validate whatever they pass in.
"""

import functools
import hashlib
import inspect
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
def _source_digest(folder: Path) -> str:
    sources = (path.read_bytes() for place in (Path(__file__).parent, folder) for path in sorted(place.glob("*.py")))
    return hashlib.sha256(b"".join(text for text in sources if b"jit" in text)).hexdigest()[:10]


def _cached(function: F, **options: Any) -> F:
    # numba's cache misses changes to callees in other files. It names entries after the function, so a digest in that
    # name retires them whenever compiled source in this folder, or in the function's, changes.
    function.__qualname__ += "_" + _source_digest(Path(inspect.getfile(function)).parent)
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
def _declare_method(name: str) -> None:
    @overload_method(numba.types.BaseNamedTuple, name, strict=False, jit_options={"forceinline": True, **_LEAN})
    def find(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name, None)


def jit_methods(cls: T) -> T:
    """Let compiled code call the methods of a named tuple. The tuple's class picks the method at compile time."""
    for name, member in vars(cls).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            _declare_method(name)
    return cls

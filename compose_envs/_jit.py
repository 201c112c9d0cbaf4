"""How the solver, the samplers and the vector envs are compiled.

Compiled code checks no bounds: callers validate whatever they pass in.
"""

import functools
import hashlib
import sys
from pathlib import Path
from typing import Any

import numba

from compose_envs._compile_cache import F, compile_with_cache

# Without the runtime, arrays inside named tuples are passed with no reference counting, which doubles the speed of
# the training loop. The option is private to numba, and forbids allocation.
LEAN = {"_nrt": False, "error_model": "numpy"}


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
    return compile_with_cache(function, **options)


def jit(function: F) -> F:
    """Compile a function that Python calls and that allocates nothing."""
    return _cached(function, **LEAN)


def jit_allocating(function: F) -> F:
    return _cached(function, error_model="numpy", nogil=True)


def inline(function: F) -> F:
    """Compile a function into its compiled callers."""
    return numba.njit(forceinline=True, **LEAN)(function)  # type: ignore[call-overload]

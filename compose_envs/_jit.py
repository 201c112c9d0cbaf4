"""How the solver, the samplers and the vector envs are compiled.

Compiled code checks no bounds: callers validate whatever they pass in.
"""

import functools
import hashlib
import inspect
from pathlib import Path

import numba
from numba.core import event

from compose_envs import _interrupts
from compose_envs._compile_cache import F, compile_with_cache

# Without the runtime, arrays inside named tuples are passed with no reference counting, which doubles the speed of
# the training loop. The option is private to numba, and forbids allocation.
LEAN = {"_nrt": False, "error_model": "numpy"}
# numba's cache misses a change in another file than the function's own. Compiled code may use names from these alone.
SHARED_FILES = ("_jit.py", "mdp/sampling.py", "mdp/table.py")


class _CompilerListener(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _interrupts.compilation.start()

    def on_end(self, _: event.Event) -> None:
        _interrupts.compilation.end()


event.register("numba:compiler_lock", _CompilerListener())  # numba holds this lock to compile and to read its cache


@functools.cache
def _source_digest(file: str) -> str:
    paths = [Path(file), *(Path(__file__).parent / name for name in SHARED_FILES)]
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:10]


def _cached(function: F, **options: object) -> F:
    # numba names its entries after the function, so a digest in that name retires them whenever the source changes.
    function.__qualname__ += "_" + _source_digest(inspect.getfile(function))
    return compile_with_cache(function, **options)


def jit(function: F) -> F:
    """Compile a function that Python calls and that allocates nothing."""
    return _cached(function, **LEAN)


def jit_allocating(function: F) -> F:
    return _cached(function, error_model="numpy", nogil=True)


def inline(function: F) -> F:
    """Compile a function into its compiled callers."""
    return numba.njit(forceinline=True, **LEAN)(function)  # type: ignore[call-overload]

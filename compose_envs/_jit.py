"""How the solver, the samplers and the vector envs are compiled.

Compiled code checks no bounds: callers validate whatever they pass in.
"""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event, types
from numba.extending import overload_method, register_jitable

from compose_envs import _interrupts
from compose_envs._compile_cache import F, compile_with_cache

# Without the runtime, arrays inside named tuples are passed with no reference counting, which doubles the speed of
# the training loop. The option is private to numba, and forbids allocation.
LEAN = {"_nrt": False, "error_model": "numpy"}
# numba's cache misses a change in another file than the function's own. Compiled code may use names from these alone.
SHARED_FILES = (
    *("_jit.py", "mdp/sampling.py", "mdp/table.py", "solver/backups.py", "vector/batch.py"),
    *(
        "wrappers/compiled_actions.py",
        "wrappers/extended_actions.py",
        "wrappers/macro_set.py",
        "wrappers/reflection.py",
    ),
)
C = TypeVar("C", bound=type)
_methods: dict[tuple[type, str], Callable[..., object]] = {}


class _CompilerListener(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _interrupts.compilation.start()

    def on_end(self, _: event.Event) -> None:
        _interrupts.compilation.end()


event.register("numba:compiler_lock", _CompilerListener())  # numba holds this lock to compile and to read its cache


@functools.cache
def source_digest(file: str) -> str:
    paths = [Path(file), *(Path(__file__).parent / name for name in SHARED_FILES)]
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:10]


def _cached(function: F, **options: object) -> F:
    # numba names its entries after the function, so a digest in that name retires them whenever the source changes.
    function.__qualname__ += "_" + source_digest(inspect.getfile(function))
    return compile_with_cache(function, **options)


def jit(function: F) -> F:
    """Compile a function that Python calls and that allocates nothing."""
    return _cached(function, **LEAN)


def jit_allocating(function: F) -> F:
    return _cached(function, error_model="numpy", nogil=True)


def inline(function: F) -> F:
    """Compile a function into its compiled callers."""
    return numba.njit(forceinline=True, **LEAN)(function)  # type: ignore[call-overload]


def also_inline(function: F) -> F:
    """Do the same, and leave it a plain function for Python, and for the compiler of rules."""
    return register_jitable(forceinline=True, **LEAN)(function)


def with_methods(cls: C) -> C:
    """Let compiled code call the methods of a named tuple, which are compiled into their callers."""
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            _declare_method(cls, name, method)
    return cls


def _declare_method(cls: type, name: str, method: Callable[..., object]) -> None:
    is_new = all(name != known for _, known in _methods)
    _methods[cls, name] = method
    if is_new:

        def find(self: Any, *_: object) -> Callable[..., object] | None:
            return _methods.get((self.instance_class, name))

        find.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]  # numba compares the two
        options: dict[str, Any] = {"jit_options": LEAN | {"forceinline": True}, "strict": False}
        overload_method(types.BaseNamedTuple, name, **options)(find)

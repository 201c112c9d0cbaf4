"""A cache of compiled code that can only save time: an entry that cannot be read, trusted or written is a miss.

This reaches into numba, so look here after an upgrade.
"""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import caching, serialize
from numba.core.base import BaseContext
from numba.core.compiler import CompileResult

F = TypeVar("F", bound=Callable[..., Any])


def _seal(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


class _SealedFiles:
    """numba's files, with a checksum of each entry and its key.

    numba numbers the entries of a function. Two processes that compile it at once, for other processors or types, can
    take the same number, and the index may then name the code of the other.
    """

    def __init__(self, files: caching.IndexDataCacheFile) -> None:
        self._files = files

    def load(self, key: str) -> object:
        if (entry := self._files.load(key)) is None:
            return None
        seal, payload = entry
        return pickle.loads(payload) if seal == _seal(key, payload) else None

    def save(self, key: str, code: object) -> None:
        payload = serialize.dumps(code)
        self._files.save(key, (_seal(key, payload), payload))

    def flush(self) -> None:
        self._files.flush()


class _HealingCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._cache_file: Any = _SealedFiles(self._cache_file)

    def _index_key(self, sig: object, codegen: object) -> str:
        return repr((numba.__version__, super()._index_key(sig, codegen)))

    def load_overload(self, sig: object, target_context: BaseContext) -> CompileResult | None:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: object, data: CompileResult) -> None:
        with contextlib.suppress(Exception):  # the disk is full, or a damaged index cannot be replaced
            super().save_overload(sig, data)


def compile_with_cache(function: F, **options: object) -> F:
    """Return numba's dispatcher for `function`, which keeps its code on disk where it can."""
    dispatcher = numba.njit(**options)(function)  # type: ignore[call-overload]
    with contextlib.suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _HealingCache(function)  # noqa: SLF001
    return dispatcher

"""Whatever has become of the compile cache, the code is right, and the cache works again afterwards."""

import errno

import numba
import pytest
from numba.core import caching

from compose_envs._compile_cache import compile_with_cache


def halved(x):
    return x / 2


def call(x):
    """Return the result as a new process would find it, and whether its code came from the cache."""
    dispatcher = compile_with_cache(halved)
    return dispatcher(x), bool(dispatcher.stats.cache_hits)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert call(3) == (1.5, False)
    return tmp_path


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0x55]) + content[middle + 1 :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:40], flipped])
def test_a_damaged_file_is_replaced(folder, pattern, damage):
    (path,) = folder.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    assert [call(3), call(3)] == [(1.5, False), (1.5, True)]


def test_the_code_of_another_entry_is_never_taken(folder):
    call(3.0)
    for_integers, for_floats = sorted(folder.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())  # as after two processes have taken the same number
    assert [call(0.5), call(0.5), call(3)] == [(0.25, False), (0.25, True), (1.5, True)]


def test_a_full_disk_only_costs_time(folder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full)
    next(folder.rglob("*.nbi")).write_bytes(b"")
    assert [call(3), call(3)] == [(1.5, False)] * 2

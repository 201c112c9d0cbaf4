"""Whatever has become of the compile cache, the code is right, and the cache works again afterwards."""

import ast
import errno
from pathlib import Path

import numba
import pytest
from numba.core import caching

from compose_envs._compile_cache import compile_with_cache
from compose_envs._jit import SHARED_FILES

ROOT = Path(__file__).parents[1]
COMPILING = {"jit", "jit_allocating", "inline", "also_inline", "with_methods"}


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


def names_in_compiled_code(module):
    for function in ast.walk(module):
        if {ast.unparse(one) for one in getattr(function, "decorator_list", ())} & COMPILING:
            yield from (node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name))


def test_the_digest_covers_every_file_that_compiled_code_reads():
    files = set()
    for path in [*ROOT.glob("compose_envs/**/*.py"), *ROOT.glob("baselines/**/*.py")]:
        if "_jit import" in (source := path.read_text()):
            module = ast.parse(source)
            names = set(names_in_compiled_code(module))
            for line in module.body:
                if isinstance(line, ast.ImportFrom) and line.module.startswith(("compose_envs", "baselines")):
                    place = ROOT / line.module.replace(".", "/")
                    used = [alias.name for alias in line.names if alias.name in names]
                    files |= {(place / name if place.is_dir() else place).with_suffix(".py") for name in used}
    assert files | {ROOT / "compose_envs/_jit.py"} == {ROOT / "compose_envs" / name for name in SHARED_FILES}

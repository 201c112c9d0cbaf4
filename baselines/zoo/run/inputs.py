"""What a run's numbers depend on beside its config and its code: the files that it reads, and the libraries."""

import contextlib
import functools
import hashlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from baselines.zoo.config import user_code

Files = dict[str, str | None]  # each path with the digest of its content, or None where there was nothing

LIBRARIES = ("gymnasium", "numpy", "numba", "scipy", "stable-baselines3", "torch")
ROOT = Path(__file__).parents[3]
OUR_FOLDERS = [ROOT / package for package in user_code.OURS]
_KERNEL_FOLDERS = (Path("/proc"), Path("/sys"))
# What these functions read is no input: our caches, lines for messages, lists of packages, and doomed folders.
_BOOKKEEPERS = (
    *("numba.", "compose_envs.tabulation.level_cache."),
    *("linecache.", "importlib.metadata.", "zipimport.", "shutil.rmtree"),
)
_LARGE = 1_000_000  # bytes


class Inputs(NamedTuple):
    files: Files = {}
    versions: dict[str, str] = {}

    def are_here(self) -> bool:
        """Tell whether this machine has these very files and libraries now."""
        return versions_of(self.versions) == self.versions and are_unchanged(self.files)


@functools.cache
def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "not installed"


def versions_of(libraries: Iterable[str] = LIBRARIES) -> dict[str, str]:
    return {library: _version(library) for library in libraries}


def are_unchanged(files: Files) -> bool:
    return all(_digest_of(path) == digest for path, digest in files.items())


def _digest_of(path: str) -> str | None:
    """Return the digest of a file's content, or of the names in a folder."""
    try:
        if os.path.isdir(path):
            names = sorted(name for name in os.listdir(path) if not is_clutter(name))
            return hashlib.sha256(repr(names).encode()).hexdigest()[:16]
        if not os.path.isfile(path):
            return None
        status = os.stat(path)
        if status.st_size < _LARGE:
            return _digest_of_content(path)
        return _digest_of_large_file(os.path.abspath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None


def _digest_of_content(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(_LARGE):
            digest.update(block)
    return digest.hexdigest()[:16]


@functools.cache
def _digest_of_large_file(path: str, *status: int) -> str:
    """A data set is read again only once its status has changed."""
    return _digest_of_content(path)


def is_clutter(name: str) -> bool:
    """Tell whether a file is one that Finder, Explorer, Python or an interrupted write leaves in a folder."""
    return name.startswith(".") or name.lower() in ("thumbs.db", "desktop.ini", "__pycache__")


def _may_be_edited(path: Path) -> bool:
    is_our_source = path.suffix == ".py" and any(map(path.is_relative_to, OUR_FOLDERS))
    is_the_systems = any(map(path.is_relative_to, [*_KERNEL_FOLDERS, *user_code.install_folders()]))
    return not (is_our_source or is_the_systems or "__pycache__" in path.parts)


def _name_of(path: str) -> str:
    """Within the working directory it is relative, so that a copy of a project is checked against its own files."""
    with contextlib.suppress(ValueError):  # it is relative already, or lies elsewhere
        path = str(Path(path).relative_to(Path.cwd()))
    return Path(path).as_posix()


def _source_of(path: str) -> str:
    """Python opens a module's bytecode in place of its source."""
    with contextlib.suppress(ValueError):
        return importlib.util.source_from_cache(path) if path.endswith(".pyc") else path
    return path


def _is_bookkeeping(event: str) -> bool:
    """Tell whether an event comes from our own digests, from the search for a module, or from one of `_BOOKKEEPERS`."""
    frames = [frame for frame, _ in traceback.walk_stack(inspect.currentframe())]
    hook = [frame.f_code for frame in frames].index(_hook.__code__)
    callers = [f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" for frame in frames[hook + 1 :]]
    openers = (f"{__name__}.",) if event == "open" else (f"{__name__}.", "importlib.")
    return not callers or callers[0].startswith(openers) or any(name.startswith(_BOOKKEEPERS) for name in callers)


class _Recorder:
    """It hears of every file that Python opens, through the audit events of PEP 578."""

    def __init__(self) -> None:
        self.read: Files = {}
        self.written: set[str] = set()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        target = "." if arguments[0] is None else arguments[0]
        if not isinstance(target, str | bytes | os.PathLike):
            return
        path = _source_of(os.fsdecode(target))
        if not _may_be_edited(Path(path).absolute()) or _is_bookkeeping(event):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self.written.add(_name_of(path))
        elif event != "open" or not os.path.isdir(path):
            self.note(path)

    def note(self, path: str) -> None:
        """What a run has written itself is no input."""
        name = _name_of(path)
        if name not in self.read and name not in self.written:
            self.read[name] = _digest_of(name)


_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect"})
_recorders: list[_Recorder] = []


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS:
        for recorder in _recorders:
            recorder.hear(event, arguments)


@functools.cache
def _install_hook() -> None:
    """Python offers no way to remove it."""
    user_code.install_folders()  # this opens files itself
    sys.addaudithook(_hook)


@contextlib.contextmanager
def recording(files: Files, named: Iterable[str] = ()) -> Iterator[None]:
    """Add to `files` those that are read within this block, or looked for in vain, and the folders that are listed.

    `named` are texts that may be paths. Their files count too, since compiled libraries open files unheard.
    """
    _install_hook()
    _recorders.append(recorder := _Recorder())
    try:
        yield
    finally:
        _recorders.remove(recorder)
        for path in filter(os.path.isfile, named):
            recorder.note(path)
        for path, digest in recorder.read.items():
            was_temporary = digest is not None and not os.path.exists(path)
            is_new_cache = digest is None and path in recorder.written
            if not was_temporary:
                files.setdefault(path, _digest_of(path) if is_new_cache else digest)

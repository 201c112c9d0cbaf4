"""Importing the user's code from the texts that travel with a run, and anew whenever it has changed."""

import contextlib
import hashlib
import importlib
import linecache
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from baselines.zoo.config import algorithm_names, user_code
from baselines.zoo.config.schema import Module, Run
from baselines.zoo.run import inputs
from compose_envs import _checks

_ALGORITHM_PREFIX = "user_algorithm_"  # of the module that an algorithm's own file becomes. Stored models name it
_imported: dict[str, Module] = {}
_read_since_import: inputs.Files = {}  # a module may keep what it has read, for later runs


class _TextLoader(SourceFileLoader):
    def __init__(self, name: str, module: Module) -> None:
        super().__init__(name, module.path)
        self.text = module.text

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.text, self.path)


class _TextSpec(ModuleSpec):
    """A module that is made from its text, whatever its file holds by now."""

    parent = ""  # where its relative imports start, which the name of an algorithm's module does not tell

    def __init__(self, name: str, module: Module, parent: str) -> None:
        super().__init__(name, _TextLoader(name, module), origin=module.path)
        self.has_location = True
        self.parent = parent
        self.submodule_search_locations = [os.path.dirname(module.path)] if module.is_package else None


class _Finder:
    """Within a `with` block, Python's imports find these modules first. Of two with one name, the later counts."""

    def __init__(self, specs: Iterable[ModuleSpec]) -> None:
        self._specs = {spec.name: spec for spec in specs}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._specs.get(name)

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        sys.meta_path.remove(self)


def _folders_above(name: str, module: Module) -> Iterator[ModuleSpec]:
    """Yield a module's packages as bare folders, since they may have no `__init__.py`."""
    for height in range(name.count(".")):
        spec = ModuleSpec(name.rsplit(".", height + 1)[0], None)
        spec.submodule_search_locations = [str(Path(module.path).parents[height + module.is_package])]
        yield spec


def _forget_modules(names: Iterable[str]) -> None:
    """Drop these modules, the algorithms' own, and any other that a run has loaded, so that they are imported anew."""
    outdated = user_code.with_packages(*names)
    loaded = {os.path.abspath(path) for path in _read_since_import if path.endswith(".py")}
    for name, module in list(sys.modules.items()):
        was_loaded = bool(loaded) and getattr(module, "__dict__", {}).get("__file__") in loaded
        if name in outdated or name.startswith(_ALGORITHM_PREFIX) or was_loaded:
            del sys.modules[name]
    _imported.clear()  # the others may hold on to what has just been dropped
    _read_since_import.clear()


def from_text(modules: dict[str, Module]) -> contextlib.AbstractContextManager[None]:
    """Within this, an import of one of `modules` gives that very text, even if another was imported before."""
    if any(_imported.get(name) != module for name, module in modules.items()):
        _forget_modules(modules)
        _imported.update(modules)
    folders = [spec for name, module in modules.items() for spec in _folders_above(name, module)]
    texts = [_TextSpec(name, module, user_code.package_of(name, module.is_package)) for name, module in modules.items()]
    return _Finder([*folders, *texts])


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


@contextlib.contextmanager
def importing(run: Run) -> Iterator[inputs.Files]:
    """Make the run's own modules importable. What this yields holds, after the block, the files that the run has read.

    With code of the user's, those include all that such runs have read since the user's modules were imported.
    """
    has_own_code = bool(run.modules or run.specs) or run.source is not None or run.given is not None
    if has_own_code and not inputs.are_unchanged(_read_since_import):
        _forget_modules(run.modules)
    files = _read_since_import if has_own_code else {}
    named = _texts_in([run.params, *(env.model_dump() for env in run.envs)])
    with from_text(run.modules), inputs.recording(files, named):
        yield files


def _import(name: str, source: str | None) -> ModuleType:
    """A `source` is imported under its digest, so that two files of one name can each have their arm."""
    if source is None:
        return importlib.import_module(name)
    key = _ALGORITHM_PREFIX + hashlib.sha256(source.encode()).hexdigest()[:12]
    path = name.removesuffix(".py") + ".py"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)  # for tracebacks
    with _Finder([_TextSpec(key, Module(path=path, text=source), user_code.package_of(name))]):
        return importlib.import_module(key)


def resolve(algo: str, source: str | None = None) -> Callable[..., object]:
    """Return the class or the function that `algo` names. `source` is the text of the user's file that has it."""
    module_name, name = algorithm_names.split(algo)
    try:
        module = _import(module_name, source)
    except ModuleNotFoundError as error:
        if source is not None or error.name not in user_code.with_packages(module_name):
            raise
        raise ValueError(f"There is no module {module_name!r}, and no such file in the working directory.") from None
    if not callable(found := getattr(module, name, None)):
        public = [key for key, member in vars(module).items() if callable(member) and not key.startswith("_")]
        raise ValueError(f"In {module_name}: {_checks.unknown('name', name, getattr(module, '__all__', public))}")
    return found

"""The user's own modules: finding those that a run imports, and importing them from the text that was read."""

import ast
import contextlib
import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from baselines.zoo.config.schema import Module, Run
from baselines.zoo.run import inputs

ALGORITHM_PREFIX = "user_algorithm_"  # of the module that is made from the text of an algorithm's own file
_imported: dict[str, Module] = {}
_read_since_import: inputs.Files = {}  # a module may keep what it has read, for later runs


def _spec_of(top: str) -> importlib.machinery.ModuleSpec | None:
    try:
        return importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None


def _place_of(spec: importlib.machinery.ModuleSpec | None) -> Path | None:
    """A module's file, or a package's folder."""
    if spec is None:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def is_library(name: str) -> bool:
    """Whether a module is Python's, ours or installed, so that a version tells what is in it."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top in inputs.OUR_PACKAGES:
        return True
    place = None if top == "__main__" else _place_of(_spec_of(top))
    return place is not None and inputs.is_installed(place)


def text_of(path: Path) -> str:
    try:
        return importlib.util.decode_source(path.read_bytes())
    except (SyntaxError, UnicodeDecodeError):
        raise ValueError(f"{path} is not UTF-8 text. Save it with that encoding.") from None


def _read(name: str, folders: Sequence[Path]) -> Module | None:
    """The user's module of this name, in one of `folders` or wherever Python would find it."""
    place = _place_of(_spec_of(name.partition(".")[0]))
    for folder in [*folders, *([place.parent] if place else [])]:
        stem = folder.joinpath(*name.split("."))
        for path in (stem / "__init__.py", stem.with_name(stem.name + ".py")):
            if path.is_file():
                return Module(path=str(path.resolve()), text=text_of(path))
    return None


def imports_in(text: str, package: str = "") -> set[str]:
    """Every name that the import statements of a text may stand for, with the packages above it."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:  # the import itself will say where
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (package or not node.level):
            parents = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            module = ".".join([*parents, *filter(None, [node.module])])
            names += [f"{module}.{alias.name}" for alias in node.names if module]
    return {parent for name in names for parent in with_packages(name)}


def with_packages(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def imports_of(name: str, module: Module) -> set[str]:
    return imports_in(module.text, name if module.is_package else name.rpartition(".")[0])


def collect(names: Iterable[str], folders: Sequence[Path]) -> dict[str, Module]:
    """Those of `names` that are the user's own modules, and all such that they import in turn."""
    found: dict[str, Module] = {}
    waiting = {parent for name in names for parent in with_packages(name)}
    seen = {"__main__"}
    while waiting := waiting - seen:
        seen.add(name := waiting.pop())
        if all(map(str.isidentifier, name.split("."))) and not is_library(name) and (module := _read(name, folders)):
            found[name] = module
            waiting |= imports_of(name, module)
    return dict(sorted(found.items()))


class _TextLoader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, module: Module) -> None:
        super().__init__(name, module.path)
        self.text = module.text

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.text, self.path)


class _TextFinder(importlib.abc.MetaPathFinder):
    def __init__(self, modules: dict[str, Module]) -> None:
        self.modules = modules

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if module := self.modules.get(name):
            return importlib.util.spec_from_file_location(name, module.path, loader=_TextLoader(name, module))
        if inside := next((other for other in self.modules if other.startswith(name + ".")), None):
            return self._folder_without_init(name, inside)
        return None

    def _folder_without_init(self, name: str, inside: str) -> importlib.machinery.ModuleSpec:
        module = self.modules[inside]
        depth = inside.count(".") - name.count(".") - 1 + module.is_package
        spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(Path(module.path).parents[depth])]
        return spec


def _forget_modules(names: Iterable[str]) -> None:
    """Drop these modules, the algorithms' own, and any other that a run has loaded, so that they are imported anew."""
    outdated = {parent for name in names for parent in with_packages(name)}
    loaded = {os.path.abspath(path) for path in _read_since_import if path.endswith(".py")}
    for name, module in list(sys.modules.items()):
        was_loaded = bool(loaded) and getattr(module, "__dict__", {}).get("__file__") in loaded
        if name in outdated or name.startswith(ALGORITHM_PREFIX) or was_loaded:
            del sys.modules[name]
    _imported.clear()  # the others may hold on to what has just been dropped
    _read_since_import.clear()


@contextlib.contextmanager
def from_text(modules: dict[str, Module]) -> Iterator[None]:
    """Within this, an import of one of `modules` gives that very text, even if another was imported before."""
    if any(_imported.get(name) != module for name, module in modules.items()):
        _forget_modules(modules)
        _imported.update(modules)
    sys.meta_path.insert(0, finder := _TextFinder(modules))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def _texts_in(value: Any) -> Iterator[str]:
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

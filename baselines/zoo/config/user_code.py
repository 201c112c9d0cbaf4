"""Finding the user's own modules that a run imports, and reading their texts."""

import ast
import contextlib
import functools
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path

from baselines.zoo.config.schema import Module

OURS = ("compose_envs", "baselines", "zoo_configs")


@functools.cache
def install_folders() -> list[Path]:
    """On Windows, `site` also lists the root of the environment, which may be the user's project."""
    sites = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return [Path(sysconfig.get_path("stdlib")), *(folder for folder in sites if folder.name.endswith("-packages"))]


def _place_of(top: str) -> Path | None:
    """Return the file of a top-level module, or the folder of a package."""
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin) if spec else None
    return Path(place) if place else None


def is_library(name: str) -> bool:
    """Tell whether a module is Python's, ours or installed, so that a version tells what is in it."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top in OURS:
        return True
    place = None if top == "__main__" else _place_of(top)
    return place is not None and any(map(place.is_relative_to, install_folders()))


def text_of(path: Path) -> str:
    try:
        return importlib.util.decode_source(path.read_bytes())
    except (SyntaxError, UnicodeDecodeError):
        raise ValueError(f"{path} is not UTF-8 text. Save it with that encoding.") from None


def _read(name: str, folders: Sequence[Path]) -> Module | None:
    """Read the user's module of this name, from one of `folders` or wherever Python would find it."""
    place = _place_of(name.partition(".")[0])
    for folder in [*folders, *([place.parent] if place else [])]:
        stem = folder.joinpath(*name.split("."))
        for path in (stem / "__init__.py", stem.with_name(stem.name + ".py")):
            if path.is_file():
                return Module(path=str(path.resolve()), text=text_of(path))
    return None


def imports_in(text: str, package: str = "") -> set[str]:
    """Return every name that the import statements of a text may stand for, with the packages above it."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError:  # the import itself will say where
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):  # it is relative, and reaches above the package
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names += [f"{module}.{alias.name}" for alias in node.names]
    return with_packages(*names)


def with_packages(*names: str) -> set[str]:
    return {name.rsplit(".", height)[0] for name in names for height in range(name.count(".") + 1)}


def package_of(name: str, is_package: bool = False) -> str:
    """Return the package in which a module's relative imports start. One that is named by its path has none."""
    if is_package:
        return name
    return "" if name.endswith(".py") else name.rpartition(".")[0]


def imports_of(name: str, module: Module) -> set[str]:
    return imports_in(module.text, package_of(name, module.is_package))


def collect(names: Iterable[str], folders: Sequence[Path]) -> dict[str, Module]:
    """Read those of `names` that are the user's own modules, and all such that they import in turn."""
    found: dict[str, Module] = {}
    waiting = with_packages(*names)
    seen = {"__main__"}
    while waiting := waiting - seen:
        seen.add(name := waiting.pop())
        if all(map(str.isidentifier, name.split("."))) and not is_library(name) and (module := _read(name, folders)):
            found[name] = module
            waiting |= imports_of(name, module)
    return dict(sorted(found.items()))

"""Finding the class or the function that a name, or `MODULE:NAME`, stands for."""

import hashlib
import importlib
import inspect
import linecache
import os
import re
import sys
import types
from pathlib import Path
from typing import Any

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config import python_text, user_code
from baselines.zoo.config.schema import Run
from compose_envs import _checks

_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")


def _split(algo: str) -> tuple[str, str]:
    if algo in ALGORITHMS:
        return ALGORITHMS[algo].module, ALGORITHMS[algo].class_name
    if ":" not in algo:
        raise ValueError(f"{_checks.unknown('algorithm', algo, ALGORITHMS)} For your own, write MODULE:NAME.")
    module, _, name = algo.rpartition(":")
    return module, name


def file_of(algo: str, folder: Path) -> Path | None:
    """The user's file that `MODULE:NAME` names, in `folder` or the working directory."""
    module = _split(algo)[0]
    relative = module if module.endswith(".py") else module.replace(".", "/") + ".py"
    found = (path for path in (folder / relative, Path(relative)) if os.path.isfile(path))
    return None if algo in ALGORITHMS else next(found, None)


def folders_of(algo: str, folder: Path) -> list[Path]:
    """Where the user's modules may be: beside the algorithm, beside the config, or in the working directory."""
    path = file_of(algo, folder)
    return [place.resolve() for place in (*([path.parent] if path else []), folder, Path())]


def source_of(algo: str, folder: Path) -> str | None:
    """The text of a user's file. It travels with each run, since workers may not share a disk."""
    if (path := file_of(algo, folder)) is None:
        return None
    if (beside := str(path.parent.resolve())) not in sys.path:  # for what it imports, on this machine
        sys.path.append(beside)
    return user_code.text_of(path)


def _package_of(module: str) -> str:
    """Where the relative imports of the user's file start."""
    return "" if module.endswith(".py") else module.rpartition(".")[0]


def modules_named_by(run: Run) -> set[str]:
    """The modules that a run's config names, or that its algorithm's own file imports."""
    names = {env.id.partition(":")[0] for env in run.envs if ":" in env.id}
    names |= {python_text.module_in(name) for name in _DOTTED_NAME.findall(repr(run.params))}
    if run.given is None:
        module = _split(run.algo)[0]
        names |= {module} if run.source is None else user_code.imports_in(run.source, _package_of(module))
    return names


def describe(algorithm: Any) -> tuple[str, str | None]:
    """The `MODULE:NAME` of a class or function, and its source, by which a result folder knows it."""
    if not callable(algorithm):
        raise ValueError(f"An algorithm is an SB3 class or a function f(env, seed, total_steps), not {algorithm!r}.")
    name = f"{getattr(algorithm, '__module__', 'python')}:{getattr(algorithm, '__name__', type(algorithm).__name__)}"
    try:
        return name, inspect.getsource(algorithm)
    except (OSError, TypeError):  # typed at a prompt, or not plain Python
        return name, None


def resolve(algo: str, source: str | None = None) -> Any:
    module_name, name = _split(algo)
    if source is not None:
        module = _import_source(module_name, source)
    else:
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            if not module_name.startswith(error.name or ""):
                raise
            raise ValueError(
                f"There is no module {module_name!r}, and no such file in the working directory."
            ) from None
    if not callable(found := getattr(module, name, None)):
        names = getattr(module, "__all__", None) or [n for n, v in vars(module).items() if callable(v) and n[0] != "_"]
        raise ValueError(f"In {module_name}: {_checks.unknown('name', name, names)}")
    return found


def _import_source(module_name: str, source: str) -> types.ModuleType:
    """Import the Python file that the user named, from its text."""
    key = user_code.ALGORITHM_PREFIX + hashlib.sha256(source.encode()).hexdigest()[:12]
    if key not in sys.modules:
        module = sys.modules[key] = types.ModuleType(key)
        module.__package__ = _package_of(module_name)
        module.__file__ = filename = module_name.removesuffix(".py") + ".py"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        try:
            exec(compile(source, filename, "exec"), vars(module))
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]

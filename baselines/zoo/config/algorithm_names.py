"""The names of algorithms, from the catalogue or as `MODULE:NAME`, and the user's files that they stand for."""

import inspect
import os
import re
import sys
from pathlib import Path

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config import python_text, user_code
from baselines.zoo.config.schema import Run
from compose_envs import _checks

_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")


def split(algo: str) -> tuple[str, str]:
    """Return the algorithm's module, and its name in there."""
    if algo in ALGORITHMS:
        return ALGORITHMS[algo].module, ALGORITHMS[algo].class_name
    if ":" not in algo:
        raise ValueError(f"{_checks.unknown('algorithm', algo, ALGORITHMS)} For your own, write MODULE:NAME.")
    module, _, name = algo.rpartition(":")
    return module, name


def public_name(algo: str) -> str:
    """Return the name to store. The modules of our own algorithms may move, and their public names stay."""
    for name, known in ALGORITHMS.items():
        if known.module.startswith("baselines.") and algo == f"{known.module}:{known.class_name}":
            return f"baselines:{known.class_name}" if known.is_ours else name
    return algo


def _file_of(algo: str, folder: Path) -> Path | None:
    """Return the user's file that `MODULE:NAME` names, in `folder` or the working directory."""
    module = split(algo)[0]
    relative = module if module.endswith(".py") else module.replace(".", "/") + ".py"
    found = (path for path in (folder / relative, Path(relative)) if os.path.isfile(path))
    return None if algo in ALGORITHMS else next(found, None)


def folders_of(algo: str, folder: Path) -> list[Path]:
    """Return where the user's modules may be: beside the algorithm or the config, or in the working directory."""
    path = _file_of(algo, folder)
    return [place.resolve() for place in (*([path.parent] if path else []), folder, Path())]


def source_of(algo: str, folder: Path) -> str | None:
    """Return the text of a user's file. It travels with each run, since workers may not share a disk."""
    if (path := _file_of(algo, folder)) is None:
        return None
    if (beside := str(path.parent.resolve())) not in sys.path:  # for what it imports, on this machine
        sys.path.append(beside)
    return user_code.text_of(path)


def modules_named_by(run: Run) -> set[str]:
    """Return the modules that a run's config names, or that its algorithm's own file imports."""
    env_ids = [str(name) for env in run.envs for name in (env.id, env.kwargs.get("env_id"))]
    names = {env_id.partition(":")[0] for env_id in env_ids if ":" in env_id}
    names |= {python_text.module_in(wrapper.name) for env in run.envs for wrapper in env.wrappers} - {""}
    names |= {python_text.module_in(name) for name in _DOTTED_NAME.findall(repr(run.params))}
    if run.given is None:
        module = split(run.algo)[0]
        names |= {module} if run.source is None else user_code.imports_in(run.source, user_code.package_of(module))
    return names


def describe(algorithm: object) -> tuple[str, str | None]:
    """Return the `MODULE:NAME` of a class or function, and its source, by which a result folder knows it."""
    if not callable(algorithm):
        raise ValueError(f"An algorithm is an SB3 class or a function f(env, seed, total_steps), not {algorithm!r}.")
    name = f"{getattr(algorithm, '__module__', 'python')}:{getattr(algorithm, '__name__', type(algorithm).__name__)}"
    if (public := public_name(name)) != name:
        return public, None
    try:
        return name, inspect.getsource(algorithm)
    except (OSError, TypeError):  # typed at a prompt, or not plain Python
        return name, None

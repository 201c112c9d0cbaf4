"""The code behind a run: ours, the user's files, the user's objects in memory, and the libraries.

Stored results hold while their config, their `code_digest` and their `Inputs` are all the same.
"""

import functools
import sys
from importlib import metadata
from pathlib import Path

from gymnasium.envs.registration import load_env_creator

from baselines.rule_compiler.dependencies import digest
from baselines.zoo.config import algorithm_names, user_code
from baselines.zoo.config.schema import Module, Run
from baselines.zoo.run import inputs, object_digests

_ONLY_SHOWS_RESULTS = ("baselines/zoo/report/", "baselines/zoo/cli.py")
_ENGINES = {"Compose/Doom": "vizdoom", "Compose/MiniGrid": "minigrid"}
_distributions = functools.cache(metadata.packages_distributions)


def code_digest(run: Run) -> str:
    texts = [module.text for _, module in sorted(_users_modules(run).items())]
    return digest([package_digest(), objects_digest(run), *texts])


@functools.cache
def package_digest() -> str:
    """Return the digest of our own source, since a checkout changes while its version does not."""
    files = [file for folder in inputs.OUR_FOLDERS for file in folder.rglob("*.py") if not inputs.is_clutter(file.name)]
    names = sorted(file.relative_to(inputs.ROOT).as_posix() for file in files)
    return digest((inputs.ROOT / name).read_text("utf-8") for name in names if not name.startswith(_ONLY_SHOWS_RESULTS))


def objects_of(run: Run) -> list[object]:
    """Return what a run takes from the calling program's memory: an algorithm, and the creators of registered envs."""
    entry_points = [spec.entry_point for spec in run.specs.values() if spec.entry_point is not None]
    creators = [load_env_creator(entry) if isinstance(entry, str) else entry for entry in entry_points]
    return creators if run.given is None else [run.given, *creators]


def objects_digest(run: Run) -> str:
    specs = run.specs.values()
    registrations = [(spec.kwargs, spec.max_episode_steps, list(map(vars, spec.additional_wrappers))) for spec in specs]
    return object_digests.digest_of([objects_of(run), registrations])


def libraries_of(run: Run) -> list[str]:
    """Return the libraries whose versions a run keeps: those that every run uses, and those that this one imports."""
    imported = _direct_imports(run)
    for name, module in _users_modules(run).items():
        imported |= user_code.imports_of(name, module)
    usual = [library.replace("-", "_") for library in inputs.LIBRARIES]
    packages = {name.partition(".")[0] for name in imported} - {*usual, *sys.stdlib_module_names, *user_code.OURS}
    others = {name for package in filter(user_code.is_library, packages) for name in _distributions().get(package, ())}
    others |= {library for name, library in _ENGINES.items() if any(name in env.id for env in run.envs)}
    return [*inputs.LIBRARIES, *sorted(others)]


def _users_modules(run: Run) -> dict[str, Module]:
    """Return the modules that travel with a run, and the user's others that its objects may import."""
    return user_code.collect(_direct_imports(run) - run.modules.keys(), [Path()]) | run.modules


def _direct_imports(run: Run) -> set[str]:
    return algorithm_names.modules_named_by(run).union(*map(_imports_beside, objects_of(run)))


def _imports_beside(thing: object) -> set[str]:
    """Return the imports of the user's file that defines an object, or else the name of the object's module."""
    function = getattr(thing, "func", thing)  # of a partial
    name = getattr(function, "__module__", None) or ""
    module = sys.modules.get(name)
    file = Path(getattr(module, "__file__", None) or "")
    if user_code.is_library(name) or file.suffix != ".py" or not file.is_file():
        return {name}
    return user_code.imports_in(user_code.text_of(file), getattr(module, "__package__", None) or "")

"""Digests of the code behind a run, so that a result folder never serves the numbers of other code."""

import functools
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import gymnasium as gym

import baselines
import compose_envs
from baselines.rule_compiler.dependencies import digest
from baselines.zoo.config import algorithm_names, user_code
from baselines.zoo.config.schema import Module, Run
from baselines.zoo.results.objects import digest_of
from baselines.zoo.run.inputs import LIBRARIES, OUR_PACKAGES, is_clutter

_ONLY_SHOWS_RESULTS = ("baselines/zoo/report/", "baselines/zoo/cli.py")


@functools.cache
def package_digest() -> str:
    """The digest of this package's source, since a checkout changes while its version does not."""
    texts = {}
    for package in (compose_envs, baselines):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*.py"):
            if not is_clutter(path.name):
                texts[path.relative_to(folder.parent).as_posix()] = path.read_text(encoding="utf-8")
    return digest(texts[name] for name in sorted(texts) if not name.startswith(_ONLY_SHOWS_RESULTS))


def objects_of(run: Run) -> list[Any]:
    """What a run takes from the calling program's memory: an algorithm, and the creators of registered envs."""
    entry_points = [spec.entry_point for spec in run.specs.values() if spec.entry_point is not None]
    creators = [gym.envs.registration.load_env_creator(e) if isinstance(e, str) else e for e in entry_points]
    return creators if run.given is None else [run.given, *creators]


def objects_digest(run: Run) -> str:
    specs = run.specs.values()
    registrations = [(spec.kwargs, spec.max_episode_steps, list(map(vars, spec.additional_wrappers))) for spec in specs]
    return digest_of([objects_of(run), registrations])


def _imported_beside(thing: Any) -> set[str]:
    """The imports of the file that defines an object."""
    name = getattr(getattr(thing, "func", thing), "__module__", None) or ""
    module = sys.modules.get(name)
    path = Path(getattr(module, "__file__", None) or "")
    if user_code.is_library(name) or path.suffix != ".py" or not path.is_file():
        return {name}
    return user_code.imports_in(user_code.text_of(path), getattr(module, "__package__", None) or "")


def _imports_of(run: Run) -> tuple[set[str], dict[str, Module]]:
    """The names of all modules that the user's config and code import, and those among them that are the user's."""
    names = algorithm_names.modules_named_by(run).union(*map(_imported_beside, objects_of(run)))
    modules = user_code.collect(names - run.modules.keys(), [Path()]) | run.modules
    return names.union(*(user_code.imports_of(*pair) for pair in modules.items())), modules


def code_digest(run: Run) -> str:
    _, modules = _imports_of(run)
    return digest([package_digest(), objects_digest(run), *(modules[name].text for name in sorted(modules))])


@functools.cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def libraries_of(run: Run) -> list[str]:
    """The libraries whose versions a run keeps: those that every run uses, and those that this one imports."""
    tops = {name.partition(".")[0] for name in _imports_of(run)[0]}
    tops -= {*sys.stdlib_module_names, *OUR_PACKAGES, *(library.replace("-", "_") for library in LIBRARIES)}
    others = {name for top in tops if user_code.is_library(top) for name in _distributions().get(top, ())}
    if any("Compose/Doom" in env.id for env in run.envs):
        others.add("vizdoom")
    return [*LIBRARIES, *sorted(others)]

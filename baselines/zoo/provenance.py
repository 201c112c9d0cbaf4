"""Digests of the code behind a run, so that a result folder never serves the numbers of other code."""

import argparse
import collections
import functools
import hashlib
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

import baselines
import compose_envs
from baselines.tabular.fields import Field
from baselines.tabular.references import digest, enclosed_by, globals_of
from baselines.zoo import algorithms, user_code
from baselines.zoo.schema import Run

LIBRARIES = ("gymnasium", "numpy", "numba", "scipy", "stable-baselines3", "torch")
_ONLY_SHOWS_RESULTS = ("baselines/zoo/report/", "baselines/zoo/cli.py")
_PLAIN = (type(None), bool, int, float, complex, str, bytes, Path, range, np.generic)


@functools.cache
def package_digest() -> str:
    """Of this package's source, since a checkout changes while its version does not."""
    texts = {}
    for package in (compose_envs, baselines):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*.py"):
            texts[path.relative_to(folder.parent).as_posix()] = path.read_text(encoding="utf-8")
    return digest(texts[name] for name in sorted(texts) if not name.startswith(_ONLY_SHOWS_RESULTS))


@functools.cache
def installed_digest() -> str:
    """Of this package and the libraries that every run uses."""
    return digest([package_digest(), *map(metadata.version, LIBRARIES)])


@functools.cache
def _distributions() -> Any:
    return metadata.packages_distributions()


def _versions(modules: Iterable[str]) -> list[str]:
    """Of the other installed libraries among `modules`."""
    tops = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, *user_code.OUR_PACKAGES}
    tops -= {library.replace("-", "_") for library in LIBRARIES}
    names = {name for top in tops if user_code.is_library(top) for name in _distributions().get(top, ())}
    return [f"{name} {metadata.version(name)}" for name in sorted(names)]


def _describe(thing: Any, seen: dict[int, Any]) -> Iterator[str]:
    """What an object of this process is now: the user's code that it reaches, and the values that this code names."""
    if isinstance(thing, _PLAIN):
        yield repr(thing)
    elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        yield hashlib.sha256(thing.tobytes()).hexdigest()
    elif isinstance(thing, set | frozenset):
        yield from sorted(digest(_describe(member, dict(seen))) for member in thing)
    elif id(thing) not in seen:
        seen[id(thing)] = thing  # kept alive, so that no other object gets its id
        yield type(thing).__name__
        for part in _parts(thing):
            yield from _describe(part, seen)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, list | tuple | collections.deque):
        return list(thing)
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, argparse.Namespace | types.SimpleNamespace | Field):
        return [vars(thing)]
    if "torch" in sys.modules and isinstance(thing, sys.modules["torch"].Tensor):  # torch is slow to import
        return [thing.detach().cpu().double().numpy()]
    if isinstance(thing, types.CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, types.MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property):
        return [thing.fget]
    attributes = getattr(thing, "__dict__", {})
    wrapped = [attributes["__wrapped__"]] if "__wrapped__" in attributes else []  # under a decorator, such as numba's
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    module = thing.__name__ if isinstance(thing, types.ModuleType) else getattr(thing, "__module__", None)
    if not isinstance(module, str) or user_code.is_library(module):
        return [getattr(thing, "__name__", ""), *wrapped]
    if isinstance(thing, types.FunctionType):
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, globals_of(thing), enclosed_by(thing)]
    is_namespace = isinstance(thing, type | types.ModuleType)
    own = {name: part for name, part in attributes.items() if callable(part) or not name.startswith("__")}
    return [own, getattr(thing, "__bases__", ()) if is_namespace else type(thing)]


def _imported_beside(thing: Any) -> set[str]:
    """The imports of the file that defines an object."""
    name = getattr(getattr(thing, "func", thing), "__module__", None) or ""
    module = sys.modules.get(name)
    path = Path(getattr(module, "__file__", None) or "")
    if user_code.is_library(name) or path.suffix != ".py" or not path.is_file():
        return {name}
    return user_code.imports_in(path.read_text(encoding="utf-8-sig"), getattr(module, "__package__", None) or "")


def _env_creators(run: Run) -> list[Any]:
    """The classes or functions behind the envs that the user's program has registered itself."""
    entry_points = [gym.registry[env.id].entry_point for env in run.envs if env.id in gym.registry]
    return [
        gym.envs.registration.load_env_creator(entry) if isinstance(entry, str) else entry
        for entry in entry_points
        if entry is not None and not str(entry).startswith("compose_envs.")
    ]


def _registrations(run: Run) -> list[Any]:
    """What the registry says of the envs that are not ours, beside their entry points."""
    # An id of the form PACKAGE:ID is known by its package, which need not have been imported yet.
    specs = [gym.registry[env.id] for env in run.envs if env.id in gym.registry and not env.id.startswith("Compose/")]
    return [(spec.kwargs, spec.max_episode_steps, list(map(vars, spec.additional_wrappers))) for spec in specs]


def code_digest(run: Run) -> str:
    """Of all the code that decides a run's numbers, as far as import statements and names show it."""
    objects = [*filter(None, [run.given]), *_env_creators(run)]
    imported = {*algorithms.modules_named_by(run), *(name for thing in objects for name in _imported_beside(thing))}
    modules = user_code.collect(imported - run.modules.keys(), [Path()]) | run.modules
    imported |= {name for pair in modules.items() for name in user_code.imports_of(*pair)}
    imported |= {"vizdoom"} if any(env.id.startswith("Compose/Doom") for env in run.envs) else set()
    texts = [modules[name].text for name in sorted(modules)]
    described = _describe([*objects, *_registrations(run)], {})
    return digest([installed_digest(), *texts, *_versions(imported), *described])

"""An env's arguments in a form that JSON can hold and the env takes back, so that `env.spec.to_json()` works."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Set
from pathlib import Path

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

from compose_envs.grid.builtin import LANDMARKS
from compose_envs.grid.layout import Layout
from compose_envs.grid.reading import load_layout
from compose_envs.tasks.machine import RewardMachine


def _absolute(path: os.PathLike) -> str:
    return str(Path(path).expanduser().absolute())


def plain(argument: object, for_path: Callable[[os.PathLike], str] = _absolute) -> object:
    """Return the argument as numbers, text, lists and dicts. What has no such form, such as a function, stays."""
    match argument:
        case RewardMachine():
            return argument.to_json()  # text, since a task may be the key of a weight
        case Layout() if not argument.thin_walls:
            return _name_or_text(argument)
        case os.PathLike():
            return for_path(argument)
        case np.ndarray() | np.generic():
            return (argument.astype(str) if argument.dtype.kind == "S" else argument).tolist()
        case Mapping():
            return {plain(key, for_path): plain(value, for_path) for key, value in argument.items()}
        case tuple():
            return tuple(plain(part, for_path) for part in argument)
        case list() | Set() | range():
            return [plain(part, for_path) for part in argument]
    return argument


def plain_tasks(tasks: object) -> object:
    """Do the same for tasks. A path becomes its machine, since as text it could pass for a task string."""
    return plain(tasks, lambda path: RewardMachine.load(path).to_json())


def _name_or_text(layout: Layout) -> str:
    """A built-in map goes by its name, which brings its ready landmarks with it."""
    text = str(layout)
    return next((name for name in LANDMARKS if str(load_layout(name)) == text), text)


def _for_make_vec(spec: EnvSpec, is_vector: bool) -> EnvSpec:
    """`gym.make_vec` refuses a spec with both wrappers and a vector entry point, even one that applies them."""
    if not str(spec.vector_entry_point).endswith(f":{spec.id}"):
        return spec
    if is_vector:
        return dataclasses.replace(spec, additional_wrappers=())
    return dataclasses.replace(spec, vector_entry_point=None)


class PlainSpec:
    """An env's `spec` attribute, which makes its arguments plain as Gymnasium sets it."""

    def __get__(self, env: object, _: type | None = None) -> EnvSpec | None:
        return None if env is None else vars(env).get("spec")

    def __set__(self, env: object, spec: EnvSpec | None) -> None:
        is_ours = type(env).__module__.startswith("compose_envs.")  # a subclass may need its arrays as they are
        if spec is not None and is_ours:
            kwargs = {name: (plain_tasks if name == "tasks" else plain)(value) for name, value in spec.kwargs.items()}
            spec = dataclasses.replace(spec, kwargs=kwargs)
        vars(env)["spec"] = spec and _for_make_vec(spec, isinstance(env, VectorEnv))

"""The arguments of an agent's constructor, and which of them `load` can change."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

from compose_envs import _checks

_NO_SETTINGS = ("self", "policy", "env", "_init_setup_model")
# These are saved, but the tables and wrappers have been built from them.
_FIXED = ("variant", "n_modules", "gate_sees_position", "landmarks", "n_actions", "n_primitives")
_PROGRESS = ("num_timesteps", "exploration_rate", "n_envs")  # no arguments, but training goes on from them
# Scripts for SB3, such as RL Zoo's, put these in `custom_objects` whatever the algorithm.
_USUALLY_REPLACED = (
    *("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"),
    *("buffer_size", "replay_buffer_class", "replay_buffer_kwargs", "optimize_memory_usage"),
)


def constructor_defaults(cls: type) -> dict[str, Any]:
    """What the constructor takes besides a policy and an env, through `**kwargs` to its base classes."""
    defaults: dict[str, Any] = {}
    for base in cls.__mro__:
        if "__init__" in vars(base) and base is not object:
            found = inspect.signature(vars(base)["__init__"]).parameters.values()
            for parameter in found:
                if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                    defaults.setdefault(parameter.name, parameter.default)
            if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in found):
                break
    return {name: default for name, default in defaults.items() if name not in _NO_SETTINGS}


def changes_on_load(
    keywords: Mapping[str, Any],
    custom_objects: Mapping[str, Any],
    saved: Mapping[str, Any],
    settings: Collection[str],
    fixed: Collection[str],
) -> dict[str, Any]:
    """What `load` has been asked to change. It refuses any name that would be ignored.

    :param saved: the file's attributes, with pickles still as text.
    :param settings: the names that the agent reads, but for those that are `fixed` once it has been built.
    """
    known = [*settings, *(name for name in saved if name in _PROGRESS or name.startswith("_"))]
    changeable = [name for name in dict.fromkeys(known) if name not in (*_FIXED, *fixed)]
    # `custom_objects` is also SB3's way to stand in for a pickle that cannot be read.
    pickled = [name for name, value in saved.items() if isinstance(value, dict) and ":serialized:" in value]
    replaceable = [*changeable, *_USUALLY_REPLACED, *(name for name in pickled if name not in (*_FIXED, *fixed))]
    changes = {}
    for given, valid in ((custom_objects, replaceable), (keywords, changeable)):
        for name, value in given.items():
            is_as_saved = name in saved and isinstance(value, str | int | float | None) and value == saved[name]
            if not is_as_saved:
                if name not in valid:
                    public = [one for one in changeable if not one.startswith("_")]
                    raise ValueError(_checks.unknown("setting that load can change", name, public))
                changes[name] = value
    return changes

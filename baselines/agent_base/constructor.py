"""The arguments of an agent's constructor, and which of them `load` can change."""

import inspect
from typing import Any

from baselines.agent_base.model_files import loadable, shipped_class
from baselines.migrations.pickles import is_pickled
from compose_envs import _checks

Settings = dict[str, object]
_NO_SETTINGS = ("self", "policy", "env", "_init_setup_model")
# These are saved, but the tables and wrappers have been built from them.
_FIXED = (
    *("variant", "n_modules", "gate_sees_position", "landmarks", "n_actions", "n_primitives"),
    *("layer_norm", "center_inputs", "weight_decay"),
)
_PROGRESS = ("num_timesteps", "exploration_rate", "n_envs")  # no arguments, but training goes on from them
# Scripts for SB3, such as RL Zoo's, put these in `custom_objects` whatever the algorithm.
_USUALLY_REPLACED = (
    *("learning_rate", "lr_schedule", "clip_range", "exploration_schedule"),
    *("buffer_size", "replay_buffer_class", "replay_buffer_kwargs", "optimize_memory_usage"),
)


def constructor_defaults(cls: type) -> dict[str, Any]:
    """Return what the constructor takes besides a policy and an env, through `**kwargs` to its base classes."""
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


def changes_on_load(cls: Any, arguments: Settings, saved: Settings, keywords: Settings, objects: Settings) -> Settings:
    """Return the attributes that `load` is to change, as the constructor takes them. Refuse any that would be ignored.

    :param arguments: those of the agent's constructor.
    :param saved: the file's attributes, with pickles still as text.
    :param objects: the `custom_objects` that `load` got beside its `keywords`.
    """
    shipped = shipped_class(cls)
    settings = [name for name in arguments if name in saved]
    if cls is not shipped:  # a user's subclass may read attributes of its own
        settings += [*saved, *(name for name in dir(cls) if not hasattr(shipped, name))]
    settings += [name for name in saved if name in _PROGRESS or name.startswith("_")]
    fixed = {*_FIXED, *cls.fixed_settings}
    changeable = [name for name in dict.fromkeys(settings) if name not in fixed]
    # `custom_objects` is also SB3's way to stand in for a pickle that cannot be read.
    replaceable = [*changeable, *_USUALLY_REPLACED, *(name for name in saved.keys() - fixed if is_pickled(saved[name]))]
    changes = {}
    for asked, valid in ((objects, replaceable), (keywords, changeable)):
        for name, value in asked.items():
            if name in saved and isinstance(value, str | int | float | None) and value == saved[name]:
                continue
            if name not in valid:
                public = [one for one in changeable if not one.startswith("_")]
                raise ValueError(_checks.unknown("setting that load can change", name, public))
            if name in saved or name in settings:
                changes[name] = value
    if given := {name: value for name, value in changes.items() if name in arguments}:
        policy = next(iter(shipped.policy_aliases))
        blank = loadable(cls)(policy, None, device="cpu", _init_setup_model=False, **given)
        changes |= {name: getattr(blank, name, value) for name, value in given.items()}
    return changes

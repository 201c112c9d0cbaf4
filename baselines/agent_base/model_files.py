"""An agent's files: writing them whole, and reading what they say of themselves before SB3 loads them."""

import contextlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import open_path

from baselines.migrations import models_1, models_2
from compose_envs._files import replacing

FORMAT_VERSION = 3


@contextlib.contextmanager
def written_whole(path: str | os.PathLike[str] | io.BufferedIOBase, usual_suffix: str = "") -> Iterator[Any]:
    """Yield the open file for one of SB3's `save` methods. As in those, a name without a suffix gets the usual one."""
    if not isinstance(path, str | os.PathLike):
        yield path
        return
    named = Path(path) if Path(path).suffix else f"{Path(path)}{usual_suffix}"
    with replacing(named) as temporary, temporary.open("wb") as file:
        yield file


def shipped_class(cls: type) -> Any:
    agents = (base for base in cls.__mro__ if issubclass(base, BaseAlgorithm))
    return next(base for base in agents if base.__module__.startswith("baselines."))


def loadable(cls: type) -> Any:
    """`cls` with our agent's constructor. SB3's `load` passes arguments that a user's constructor may not take."""
    shipped = shipped_class(cls)
    return type(stored_name(cls), (cls,), {"__init__": shipped.__init__})


def stored_name(cls: type) -> str:
    """The name by which a file knows a class: that of our agent, or of the user's that brings a rule of its own."""
    shipped = shipped_class(cls)
    return next(base for base in cls.__mro__ if base is shipped or isinstance(vars(base).get("rule"), type)).__name__


def read_attributes(path: Any) -> dict[str, Any]:
    """The saved attributes, with pickles still as text. It is empty if the file is damaged."""
    file = open_path(path, "r", suffix="zip")
    try:
        archive = zipfile.ZipFile(file)
        attributes = json.loads(archive.read("data"))
        return attributes if archive.testzip() is None else {}
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        return {}
    finally:
        if file is not path:
            file.close()


def checked_attributes(path: Any, cls: type) -> dict[str, Any]:
    attributes = read_attributes(path)
    if "format_version" not in attributes or "agent_class" not in attributes:
        raise ValueError(f"{path} is not a whole model file of a compose-envs agent.")
    version, saved = attributes["format_version"], attributes["agent_class"]
    if version > FORMAT_VERSION:
        raise ValueError(f"{path} has format_version {version}, so it needs a newer compose-envs.")
    if saved != stored_name(cls):
        raise ValueError(f"{path} holds a {saved}, not a {cls.__name__}. Use {saved}.load.")
    return attributes


def upgraded_attributes(attributes: dict[str, Any], decoded: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The attributes that an older file lacks or must change, and those of its own that no longer exist."""
    version = attributes["format_version"]
    from_1, retired_1 = models_1.upgraded_attributes(attributes, decoded) if version <= 1 else ({}, [])
    from_2, retired_2 = models_2.upgraded_attributes(attributes) if version <= 2 else ({}, [])
    return from_1 | from_2, retired_1 + retired_2

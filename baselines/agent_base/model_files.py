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

from stable_baselines3.common.save_util import open_path

from compose_envs._files import replacing

FORMAT_VERSION = 3
File = str | Path | io.BufferedIOBase


@contextlib.contextmanager
def written_whole(path: File, usual_suffix: str = "") -> Iterator[Any]:
    """Yield the open file for one of SB3's `save` methods. As in those, a name without a suffix gets the usual one."""
    if not isinstance(path, str | os.PathLike):
        yield path
        return
    named = Path(path) if Path(path).suffix else f"{Path(path)}{usual_suffix}"
    with replacing(named) as temporary, temporary.open("wb") as file:
        yield file


def shipped_class(cls: type) -> Any:
    """Return the nearest of our own agents that a class derives from."""
    agents = (base for base in cls.__mro__ if getattr(base, "policy_aliases", None))
    return next(base for base in agents if base.__module__.startswith("baselines."))


def loadable(cls: type) -> Any:
    """Return `cls` with our agent's constructor, since SB3's `load` passes arguments that a user's may not take."""
    return type(stored_name(cls), (cls,), {"__init__": shipped_class(cls).__init__})


def stored_name(cls: type) -> str:
    """Return a file's name for a class: that of our agent, or of the user's that brings a rule of its own."""
    shipped = shipped_class(cls)
    return next(base for base in cls.__mro__ if base is shipped or isinstance(vars(base).get("rule"), type)).__name__


def read_attributes(path: File) -> dict[str, Any]:
    """Return the saved attributes, with pickles still as text, or none if the file is damaged."""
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


def checked_attributes(path: File, cls: type) -> dict[str, Any]:
    attributes = read_attributes(path)
    if "format_version" not in attributes or "agent_class" not in attributes:
        raise ValueError(f"{path} is not a whole model file of a compose-envs agent.")
    if (version := attributes["format_version"]) > FORMAT_VERSION:
        raise ValueError(f"{path} has format_version {version}, so it needs a newer compose-envs.")
    if (saved := attributes["agent_class"]) != stored_name(cls):
        raise ValueError(f"{path} holds a {saved}, not a {cls.__name__}. Use {saved}.load.")
    return attributes

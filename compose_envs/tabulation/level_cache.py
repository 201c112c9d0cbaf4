"""Minigrid's levels, kept on disk. An entry that cannot be read, trusted or written is a miss."""

import contextlib
import functools
import hashlib
import os
from pathlib import Path

import gymnasium as gym
import minigrid
import numpy as np
from gymnasium.envs.registration import EnvSpec

from compose_envs import _files
from compose_envs.tabulation.env_graph import Graph
from compose_envs.tabulation.minigrid_simulator import Level

FOLDER_VARIABLE = "COMPOSE_ENVS_CACHE"


def _folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "compose-envs"
    return Path(os.path.expanduser(os.environ.get(FOLDER_VARIABLE) or usual)) / "minigrid"


@functools.cache
def _digest_of_the_code() -> str:
    """Return a digest of all of Minigrid, of the code that tabulates it, and of what turns a seed into numbers."""
    digest = hashlib.sha256(f"{np.__version__} {gym.__version__}".encode())
    for package in (Path(minigrid.__file__).parent, Path(__file__).parent):
        for path in sorted(package.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()


def key_of(spec: EnvSpec, seed: int) -> str | None:
    """Return a digest of all that a level depends on. A user's class or object may depend on anything, and has none."""
    is_minigrids = isinstance(spec.entry_point, str) and spec.entry_point.startswith("minigrid.")
    if not is_minigrids or not all(
        isinstance(value, bool | int | float | str | None) for value in spec.kwargs.values()
    ):
        return None
    description = (_digest_of_the_code(), spec.entry_point, sorted(spec.kwargs.items()), seed)
    return hashlib.sha256(repr(description).encode()).hexdigest()[:32]


def load(key: str) -> Level | None:
    try:
        with open(_folder() / f"{key}.npz", "rb") as file, np.load(file) as entry:  # which checks each array's CRC
            if entry["key"] != key:
                return None
            graph = Graph(*(entry[name] for name in Graph._fields))
            facts = (entry[name].item() for name in ("mission", "time_limit", "has_usual_rewards"))
            return Level(graph, entry["images"], entry["directions"], *facts)
    except Exception:  # a damaged archive can raise anything
        return None


def save(key: str, level: Level) -> None:
    arrays = level._asdict()
    arrays |= arrays.pop("graph")._asdict()
    with contextlib.suppress(OSError), _files.replacing(_folder() / f"{key}.npz") as path:
        np.savez_compressed(path, key=key, **arrays)

"""The distinct observations of an env, each stored once."""

import copy
import pickle
from collections.abc import Hashable
from typing import Any

import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.mdp.table import freeze
from compose_envs.tabulation.search import MAX_BYTES

_ARRAY_SPACES = (spaces.Box, spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete)


class Stored:
    """An observer that looks its observations up. `views` has a row for each, and `view_of` the row of each state."""

    def __init__(self, space: spaces.Space, views: np.ndarray, view_of: np.ndarray) -> None:
        self.space = space
        self.views = freeze(views)
        self.view_of = freeze(view_of)

    def one(self, state: int) -> Any:
        return self.views[self.view_of.item(state), ...].copy()

    def many(self, states: np.ndarray) -> Any:
        return self.views.take(self.view_of.take(states), axis=0)

    def __deepcopy__(self, memo: dict) -> "Stored":
        return self


class StoredNumbers(Stored):
    def one(self, state: int) -> int:
        return self.views.item(self.view_of.item(state))


class StoredObjects(Stored):
    """For a space whose members are no arrays, such as text. A vector env gives a tuple of them."""

    def one(self, state: int) -> object:
        return copy.deepcopy(self.views[self.view_of[state]])

    def many(self, states: np.ndarray) -> tuple[object, ...]:
        return tuple(map(self.one, states))


class StoredParts:
    """For a `Dict` or a `Tuple`, with an observer of each entry."""

    def __init__(self, space: spaces.Dict | spaces.Tuple, parts: dict[Any, "AnyStored"]) -> None:
        self.space = space
        self.parts = parts

    def _joined(self, entries: dict[Any, object]) -> object:
        return entries if isinstance(self.space, spaces.Dict) else tuple(entries.values())

    def one(self, state: int) -> object:
        return self._joined({key: part.one(state) for key, part in self.parts.items()})

    def many(self, states: np.ndarray) -> object:
        return self._joined({key: part.many(states) for key, part in self.parts.items()})


AnyStored = Stored | StoredParts


def _parts_of(space: spaces.Dict | spaces.Tuple) -> dict[Any, spaces.Space]:
    return space.spaces if isinstance(space, spaces.Dict) else dict(enumerate(space.spaces))


def _packed(space: spaces.Space, observation: Any) -> Hashable:
    """Return bytes, or nested tuples of them."""
    if isinstance(space, _ARRAY_SPACES):
        array = np.asarray(observation, space.dtype)
        if array.shape != space.shape:
            raise ValueError(f"The env gave the observation {observation!r:.200}, which has not the shape of {space}.")
        return array.tobytes()
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return tuple([_packed(part, observation[key]) for key, part in _parts_of(space).items()])
    return pickle.dumps(observation)


def _size_of(packed: Any) -> int:
    return len(packed) if isinstance(packed, bytes) else sum(map(_size_of, packed))


def _observer(space: spaces.Space, packed: list[Any], view_of: np.ndarray) -> AnyStored:
    if isinstance(space, _ARRAY_SPACES):
        views = np.frombuffer(b"".join(packed), space.dtype).reshape(len(packed), *space.shape or ())
        return (StoredNumbers if isinstance(space, spaces.Discrete) else Stored)(space, views, view_of)
    if isinstance(space, spaces.Dict | spaces.Tuple):
        columns = zip(_parts_of(space).items(), zip(*packed, strict=True), strict=True)
        return StoredParts(space, {key: _observer(part, list(column), view_of) for (key, part), column in columns})
    return StoredObjects(space, np.fromiter(map(pickle.loads, packed), object), view_of)


class Views:
    """Numbers the observations of a space as they are first seen."""

    def __init__(self, space: spaces.Space) -> None:
        self.space = space
        self._numbers: dict[Hashable, int] = {}
        self._n_bytes = 0

    def number(self, observation: object) -> int:
        packed = _packed(self.space, observation)
        if packed not in self._numbers:
            self._numbers[packed] = len(self._numbers)
            self._n_bytes += _size_of(packed)
            _checks.within_limit("bytes in the env's distinct observations", self._n_bytes, MAX_BYTES)
        return self._numbers[packed]

    def observer(self, view_of: np.ndarray) -> Any:
        """Return an observer that shows each state as the view with the given number."""
        return _observer(self.space, list(self._numbers), view_of)

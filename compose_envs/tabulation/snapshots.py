"""Saving the attributes of an env and its wrappers, and putting them back."""

import contextlib
import io
import pickle
import types
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from compose_envs.mdp.table import TabularMDP
from compose_envs.tabulation.chance import GENERATORS

_PLAIN = {bool, int, float, str, bytes, type(None), np.bool_, np.int32, np.int64, np.float32, np.float64}
_UNCHANGING = (type, types.FunctionType, types.ModuleType, gym.Space, EnvSpec, TabularMDP)

Attributes = list[dict[str, Any]]  # of each owner
Name = tuple[int, str]  # the owner's position, and the attribute


class Snapshot(NamedTuple):
    plain: Attributes  # numbers and text
    shared: Attributes  # what all snapshots have in common, and none has a copy of
    pickled: bytes  # the rest, in one piece, since one attribute may refer to another
    generators: tuple[Any, ...]

    @property
    def shared_ids(self) -> tuple[int, ...]:
        return tuple(id(value) for part in self.shared for value in part.values())


def _shared_object(number: int) -> object:
    """Stand in a pickle for an object that is not copied."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, snapshots: "Snapshots") -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.snapshots = snapshots

    def reducer_override(self, thing: object) -> Any:
        if thing is _shared_object or not self.snapshots.share(thing):
            return NotImplemented
        return _shared_object, (id(thing),)


class _Unpickler(pickle.Unpickler):
    shared: dict[int, object]

    def find_class(self, module: str, name: str) -> Any:
        return self.shared.__getitem__ if name == _shared_object.__name__ else super().find_class(module, name)


class Snapshots:
    """Copies the attributes of its `owners`. Random generators are never copied, so that chance shows.

    Pickling the attributes is quicker than `deepcopy`, gives bytes that can be compared, and is not misled by
    `EzPickle`, whose copy of an env is a new one. The pickles never leave this process.

    :param shared_types: more kinds of object that are not copied.
    :param skipped: the names of attributes that are left alone.
    """

    def __init__(self, owners: Sequence[object], shared_types: tuple[type, ...] = (), skipped: Collection[str] = ()):
        self._owners = owners
        self._skipped = skipped
        self._shared_types = (*_UNCHANGING, *GENERATORS, *shared_types)
        self._shared: dict[int, object] = {id(owner): owner for owner in owners}
        self._generators: dict[int, object] = {}  # those that have been met since the last snapshot
        self._copies: Attributes = []
        self._last_pickled = b""
        self._unused: Attributes | None = None  # the objects that `_last_pickled` was made of, while they are unchanged

    def share(self, thing: object) -> bool:
        """Say whether all snapshots share the thing. If so, keep it."""
        is_shared = id(thing) in self._shared or isinstance(thing, self._shared_types)
        if not (is_shared or type(thing).__module__.startswith("pygame")):  # what a render has left cannot be copied
            return False
        self._shared[id(thing)] = thing
        if isinstance(thing, GENERATORS):
            self._generators[id(thing)] = thing
        return True

    def _dumps(self, thing: object) -> bytes:
        file = io.BytesIO()
        _Pickler(file, self).dump(thing)
        return file.getvalue()

    def _loads(self, pickled: bytes) -> Attributes:
        unpickler = _Unpickler(io.BytesIO(pickled))
        unpickler.shared = self._shared
        return unpickler.load()

    def take(self) -> Snapshot:
        self._generators.clear()
        plain: Attributes = [{} for _ in self._owners]
        shared: Attributes = [{} for _ in self._owners]
        rest: Attributes = [{} for _ in self._owners]
        for position, owner in enumerate(self._owners):
            for name, value in vars(owner).items():
                if name not in self._skipped:
                    kind = plain if type(value) in _PLAIN else shared if self.share(value) else rest
                    kind[position][name] = value
        try:
            pickled = self._dumps(rest)
        except (TypeError, ValueError, RuntimeError, pickle.PicklingError) as error:
            raise ValueError(f"The env cannot be copied, and so cannot be tabulated: {error}") from error
        if pickled != self._last_pickled:  # otherwise the snapshots share their bytes
            self._last_pickled = pickled
        self._unused = rest
        return Snapshot(plain, shared, self._last_pickled, tuple(self._generators.values()))

    def restore(self, snapshot: Snapshot, is_after_take: bool = False) -> None:
        """Put the attributes back. Right after `take`, objects that are as they should be are not made anew."""
        rest = self._unused if is_after_take and snapshot.pickled == self._last_pickled else None
        self._unused = None
        for owner, *kinds in zip(self._owners, *snapshot[:2], rest or self._loads(snapshot.pickled), strict=True):
            attributes = vars(owner)
            skipped = {name: attributes[name] for name in self._skipped if name in attributes}
            attributes.clear()
            for kind in (*kinds, skipped):
                attributes.update(kind)

    def each(self, snapshot: Snapshot) -> dict[Name, object]:
        """Return each attribute that is copied, in a form that can be compared and hashed."""
        pickles = [{name: self._dumps(value) for name, value in part.items()} for part in self._loads(snapshot.pickled)]
        parts = [*enumerate(snapshot.plain), *enumerate(pickles)]
        return {(position, name): value for position, part in parts for name, value in part.items()}

    @contextlib.contextmanager
    def on_copies(self) -> Iterator[None]:
        """Let the owners work on copies of their attributes, and give them their own back afterwards.

        The next block goes on with the same copies.
        """
        originals = self._swap(self._copies)
        try:
            if not self._copies:
                self.restore(self.take())
            yield
        finally:
            self._copies = self._swap(originals)

    def _swap(self, given: Attributes) -> Attributes:
        before = [dict(vars(owner)) for owner in self._owners]
        for owner, attributes in zip(self._owners, given, strict=False):
            vars(owner).clear()
            vars(owner).update(attributes)
        return before

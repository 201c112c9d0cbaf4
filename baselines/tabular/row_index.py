"""From observations to rows of a table."""

import functools
import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from gymnasium import spaces

from baselines.rule_language.choosing import NONE
from compose_envs import _checks
from compose_envs.envs import TabularEnv
from compose_envs.envs.observations import BY_CONTEXT
from compose_envs.tabulation.views import AnyStored, Stored

_MAX_FACTORED_ROWS = 1_000_000
_MOST_VALUES = 2**31  # of one entry of a Box


def _bounds(space: spaces.Space, key: str | int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the least value and the number of values of each integer in an observation, or in its entry `key`."""
    if isinstance(space, spaces.Discrete):
        return np.array([space.start]), np.array([space.n])
    if isinstance(space, spaces.MultiDiscrete):
        return space.start.ravel(), space.nvec.ravel()
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(math.prod(space.shape), int), np.full(math.prod(space.shape), 2)
    if isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.integer) and _is_board(space):
        return space.low.ravel().astype(np.int64), space.high.ravel().astype(np.int64) - space.low.ravel() + 1
    found = f"not {space}" if key is None else f"but their entry {key!r} is a {type(space).__name__}"
    raise ValueError(
        f"A table needs discrete observations, {found}. Valid spaces: Discrete, MultiDiscrete, MultiBinary, a Box "
        "of integers that is no image, or a Dict or Tuple of those. Wrap the env so that it shows one of them, pass "
        'obs_type="index" to an env that takes it, or use SMDPDQN.'
    )


def _is_board(space: spaces.Box) -> bool:
    """Say whether a Box of integers is bounded, and has not the axes of an image."""
    return len(space.shape) <= 2 and (space.high.astype(float) - space.low < _MOST_VALUES).all().item()


def _key_function(space: spaces.Space) -> Callable[[Any], Hashable]:
    """Return a quick function of one observation, whose results are equal just where the observations are."""
    if isinstance(space, spaces.Discrete):
        return int
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        return functools.partial(_bytes_of, space.dtype)
    parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
    return functools.partial(_keys_of_parts, [(key, _key_function(part)) for key, part in parts])


def _bytes_of(dtype: np.dtype | None, observation: object) -> bytes:
    return np.asarray(observation, dtype).tobytes()


def _keys_of_parts(functions: list[tuple[Any, Callable]], observation: Any) -> tuple:
    return tuple([key_of(observation[key]) for key, key_of in functions])


def has_whole_contexts(env: TabularEnv) -> bool:
    """Say whether an env's states run through contexts one after another, each with a row for each of its states.

    That is so for our composite envs. A tabulated env has a single context, or else one for each state.
    """
    if type(env.state_observer) in BY_CONTEXT:
        return True
    if not isinstance(env.state_observer, AnyStored):
        return False
    index = RowIndex(env.observation_space)
    return not index.is_discrete and (index.block == 1 or not index.has_contexts)


def _samples(env: TabularEnv) -> tuple[np.ndarray, np.ndarray]:
    """Return the first state with each stored view, and each state's place among those. Many states share a view."""
    if not isinstance(env.state_observer, Stored):
        states = np.arange(env.mdp.n_states)
        return states, states
    _, firsts, views = np.unique(env.state_observer.view_of, return_index=True, return_inverse=True)
    return np.unique(firsts[views], return_inverse=True)


class RowIndex:
    """A row is `context * block + observation`. Contexts are numbered on first sight, as their product is vast.

    In a `Dict`, a Discrete `observation` is the observation and the rest the context. A small flat space is one
    context, and any other space has one row for each.
    """

    def __init__(self, space: spaces.Space) -> None:
        self.keys: list[Any] = [None]
        if isinstance(space, spaces.Dict | spaces.Tuple) and len(space):
            self.keys = sorted(space.keys()) if isinstance(space, spaces.Dict) else list(range(len(space)))
        parts = {key: space if key is None else space[key] for key in self.keys}  # type: ignore[index]
        self.ndim = len(parts[self.keys[0]].shape or ())
        bounds = {key: _bounds(part, key) for key, part in parts.items()}
        self.low, self.size = (np.concatenate(column).astype(np.int64) for column in zip(*bounds.values(), strict=True))
        is_flat = self.keys == [None] and (len(self.size) == 1 or math.prod(self.size.tolist()) <= _MAX_FACTORED_ROWS)
        self.in_block = np.concatenate(
            [[is_flat or (key == "observation" and len(low) == 1)] * len(low) for key, (low, _) in bounds.items()]
        )
        self.block = math.prod(self.size[self.in_block].tolist())
        self.contexts: dict[bytes, int] = {b"": 0} if self.in_block.all() else {}
        self.has_contexts = not self.in_block.all()
        self._first = self.low.item(0)
        self.is_discrete = isinstance(space, spaces.Discrete)
        self.key_of = _key_function(space)
        self._state_rows: tuple[Any, Any] = None, None  # what the last answer of `rows_of_states` was for, and was

    def flatten(self, observation: Any) -> tuple[np.ndarray, bool]:
        """Return a row of integers for each observation, and whether they came as a batch."""
        try:
            parts = [np.asarray(observation if key is None else observation[key]) for key in self.keys]
            is_batch = parts[0].ndim > self.ndim
            flat = np.concatenate([part.reshape(len(part) if is_batch else 1, -1) for part in parts], axis=1) - self.low
            if (
                sum(part.size for part in parts) == flat.size
                and ((flat >= 0) & (flat < self.size) & (flat % 1 == 0)).all()
            ):
                return flat.astype(np.int64), is_batch
        except (KeyError, IndexError, TypeError, ValueError):
            pass
        raise ValueError(f"The observation {observation!r} is not in the agent's observation space.")

    def rows(self, flat: np.ndarray, add: bool = False) -> np.ndarray:
        """The row is NONE in a context that has not been seen, unless it is added."""
        if not self.has_contexts:
            return np.ravel_multi_index(tuple(flat.T), self.size)
        keys = [one.tobytes() for one in flat[:, ~self.in_block]]
        known = self.contexts
        contexts = np.array([known.setdefault(key, len(known)) if add else known.get(key, NONE) for key in keys])
        offsets = np.ravel_multi_index(flat[:, self.in_block].T, self.size[self.in_block]) if self.in_block.any() else 0
        return np.where(contexts == NONE, NONE, contexts * self.block + offsets)

    def rows_of(self, observation: object, add: bool = False) -> np.ndarray:
        """Return the rows of one observation or a batch."""
        return self.rows(self.flatten(observation)[0], add)

    def look_up(self, observation: object) -> tuple[np.ndarray, bool]:
        """Return what `rows_of` does, and whether the observations came as a batch."""
        if self.is_discrete and (array := np.asarray(observation)).ndim <= 1 and array.dtype.kind == "i":
            rows = array.ravel().astype(np.int64, copy=False)
            rows = rows - self._first if self._first else rows
            if 0 <= rows.item() < self.block if len(rows) == 1 else (rows.view(np.uint64) < self.block).all():
                return rows, array.ndim == 1
        flat, is_batch = self.flatten(observation)
        return self.rows(flat), is_batch

    def rows_of_states(self, env: TabularEnv) -> np.ndarray:
        """Return the row of each state of an env with this index's observations, or NONE."""
        n_states = env.mdp.n_states
        if self.is_discrete and env.state_observer is None:
            return np.arange(n_states)
        if type(env.state_observer) not in BY_CONTEXT:
            samples, places = _samples(env)
            return self.rows_of(env.observations_of(samples))[places]
        known = env.state_observer, len(self.contexts)
        if self._state_rows[0] != known:
            first_rows = self.rows_of(env.observations_of(np.arange(0, n_states, self.block)))[:, None]
            self._state_rows = known, np.where(first_rows == NONE, NONE, first_rows + np.arange(self.block)).ravel()
        return self._state_rows[1].copy()

    def first_alike(self, env: TabularEnv) -> np.ndarray:
        """Return, for each context of an env that `has_whole_contexts`, the first one that looks the same."""
        if not self.has_contexts:
            return np.zeros(1, np.int64)
        if type(env.state_observer) in BY_CONTEXT:
            return env.state_observer.first_alike
        samples, places = _samples(env)
        flat, _ = self.flatten(env.observations_of(samples))
        firsts: dict[bytes, int] = {}
        alike = [firsts.setdefault(look.tobytes(), state) for state, look in zip(samples.tolist(), flat, strict=True)]
        return np.array(alike)[places]

    def count_unseen_contexts(self, env: TabularEnv) -> int:
        """Count the contexts of an env that have no rows yet, if it `has_whole_contexts`."""
        if not (self.has_contexts and has_whole_contexts(env)):
            return 0
        is_unseen = self.rows_of_states(env)[:: self.block] == NONE
        return len(np.unique(self.first_alike(env)[is_unseen]))

    def listed(self) -> np.ndarray:
        """Return the integers of each context, in the order of their numbers."""
        integers = np.frombuffer(b"".join(self.contexts), np.int64)
        return integers.reshape(len(self.contexts), (~self.in_block).sum())

    def renumber(self, listed: np.ndarray) -> None:
        """Take over another index's `listed` contexts."""
        sizes = self.size[~self.in_block]
        if listed.shape[1:] != sizes.shape or (listed >= sizes).any():
            raise RuntimeError("The list of contexts does not fit this agent's observation space.")
        self.contexts = {context.tobytes(): number for number, context in enumerate(listed)}
        self._state_rows = None, None

    def add(self, observation: object) -> int:
        """Return the row of one observation, or of a batch of one."""
        if self.is_discrete and (array := np.asarray(observation)).ndim <= 1 and array.dtype.kind in "iu":
            return _checks.index("An observation", array.item() - self.low[0], self.block)
        return int(self.rows_of(observation, add=True)[0])

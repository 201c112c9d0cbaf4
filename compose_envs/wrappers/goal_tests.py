"""The ways in which a user can say when a goal of `CompositeTask` holds."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from compose_envs import _checks
from compose_envs.wrappers.base import checked_observation, hashable


class Goal:
    """A test, a `Box` around observations, or a set of them. Over a `Dict`, each may leave out keys that do not matter.

    `recorded` is the form that the env's `spec` keeps, and `extras` names what a test needs besides the observation.
    """

    def __init__(self, name: str, given: object, space: gym.Space) -> None:
        self._what = f"Goal {name}"
        self.extras = self._extras_of(given) if callable(given) else []
        self.recorded: Any = given
        self._test: Callable[..., Any]
        if callable(given):
            self._test = given
        elif isinstance(given, spaces.Box):
            self._test = self._is_in_region
            if given.shape != space.shape:
                raise ValueError(f"{self._what} is a Box of shape {given.shape}, but the observations are {space}.")
        else:
            self._read_members(given, space)

    def __call__(self, observation: object, info: dict[str, object], env: gym.Env) -> bool:
        if not self.extras:
            return bool(self._test(observation))
        return bool(self._test(observation, **{name: info if name == "info" else env for name in self.extras}))

    def _extras_of(self, test: Callable) -> list[str]:
        """Return the parameters after the observation that have no default."""
        try:
            _, *others = inspect.signature(test).parameters.values()
        except ValueError:  # a built-in, such as a set's `__contains__`
            return []
        needed = [p.name for p in others if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        if not set(needed) <= {"info", "env"}:
            raise ValueError(
                f"{self._what}: a test takes the observation and then, by these names, `info`, `env` or both. This one "
                f"needs {', '.join(needed)}."
            )
        return needed

    def _read_members(self, given: object, space: gym.Space) -> None:
        members = list(given) if np.iterable(given) and not isinstance(given, Mapping) else [given]
        if not members:
            raise ValueError(f"{self._what} must be a test of an observation, or a set of at least one.")
        self.recorded = [self._checked(member, space) for member in members]
        if isinstance(space, spaces.Dict):
            self._test = self._is_listed_in_part
        else:
            self._test = self._is_listed
            self._members = frozenset(self.recorded)
            self.recorded = sorted(self._members)

    def _checked(self, member: object, space: gym.Space) -> Any:
        if not isinstance(space, spaces.Dict):
            return checked_observation(self._what, member, space)
        if not (isinstance(member, Mapping) and member):
            raise ValueError(f"{self._what} has {member!r}, but the observations are dicts with {', '.join(space)}.")
        parts = {key: space[_checks.choice("key of the observation", key, space)] for key in member}
        return {key: self._checked(member[key], part) for key, part in parts.items()}

    def _is_in_region(self, observation: object) -> bool:
        return bool(np.all((self.recorded.low <= observation) & (observation <= self.recorded.high)))

    def _is_listed(self, observation: object) -> bool:
        return hashable(observation) in self._members

    def _is_listed_in_part(self, observation: object) -> bool:
        return any(_matches(observation, member) for member in self.recorded)


def _matches(observation: Any, member: object) -> bool:
    if isinstance(member, Mapping):
        return all(_matches(observation[key], part) for key, part in member.items())
    return hashable(observation) == member

"""What all our wrappers share."""

from typing import Any

import gymnasium as gym
import numpy as np


class Wrapper(gym.Wrapper):
    """Gymnasium's wrappers compute `spec` once. Ours follow the macros that are added later, here or further in."""

    @property
    def spec(self) -> Any:  # type: ignore[override]
        self._cached_spec = None
        return super().spec


def hashable(observation: Any) -> Any:
    """An observation in a form that a set can hold. A `Dict` observation has none."""
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    return tuple(map(hashable, observation)) if isinstance(observation, list | tuple) else observation


def checked_observations(what: str, members: Any, space: gym.Space) -> frozenset:
    """A user's collection of observations, each in its `hashable` form."""
    if isinstance(space, gym.spaces.Dict):
        raise ValueError(f"{what} cannot list Dict observations. Pass a function of the observation.")
    members = frozenset(map(hashable, members))
    for member in members:
        if not space.contains(np.array(member, space.dtype) if space.shape else member):
            raise ValueError(f"{what} has {member!r}, which is not an observation of {space}.")
    return members

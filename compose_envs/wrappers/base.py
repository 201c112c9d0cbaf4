"""What all our wrappers share."""

import copy
import hashlib
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np


class Wrapper(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Gymnasium's wrappers compute `spec` once. Ours follow the macros that are added later, here or further in."""

    def _record_arguments(self, **kwargs: object) -> None:
        """Keep what `spec` makes the wrapper from. It may hold functions and models, so it is not copied."""
        gym.utils.RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **kwargs)

    @property
    def spec(self) -> Any:  # type: ignore[override]
        self._cached_spec = None
        return super().spec


def copy_of(observation: Any) -> Any:
    """Return a deep copy, for envs that reuse their arrays. On the usual kinds it is quicker than `copy.deepcopy`."""
    if isinstance(observation, np.ndarray):
        return observation.copy()
    if type(observation) is dict:
        return {key: copy_of(part) for key, part in observation.items()}
    return observation if isinstance(observation, int | np.generic) else copy.deepcopy(observation)


def hashable(observation: object) -> Any:
    """Return an observation in a form that a set can hold."""
    if type(observation) is int:
        return observation
    if isinstance(observation, Mapping):
        return tuple((key, hashable(observation[key])) for key in sorted(observation))
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    return tuple(map(hashable, observation)) if isinstance(observation, list | tuple) else observation


def observation_key(space: gym.Space, observation: Any) -> bytes:
    """Return a digest, since there may be an image for each state."""
    if type(observation) is int and type(space) is gym.spaces.Discrete:
        return observation.to_bytes(8, "little", signed=True)
    if isinstance(space, gym.spaces.Dict):
        raw = b"".join(observation_key(part, observation[key]) for key, part in space.items())
    elif isinstance(space, gym.spaces.Tuple):
        raw = b"".join(observation_key(part, observation[position]) for position, part in enumerate(space))
    else:
        array = np.asarray(observation, space.dtype).reshape(space.shape or ())
        if type(space) is gym.spaces.Discrete:
            return observation_key(space, array.item())
        raw = array.tobytes()
    return hashlib.blake2b(raw, digest_size=16).digest()


def checked_observation(what: str, member: object, space: gym.Space) -> Any:
    """Return its `hashable` form. Floats are rounded as the env's are, since 0.1 is not float32's 0.1."""
    plain = hashable(member)
    is_array = bool(space.shape) or isinstance(space, gym.spaces.Box)
    try:
        observation = np.array(plain, space.dtype) if is_array else plain
        if space.contains(observation):
            return hashable(observation) if is_array and observation.dtype.kind == "f" else plain
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} has {plain!r}, which is not an observation of {space}.")

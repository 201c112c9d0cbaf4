"""Which of other people's wrappers leave an env's table as it is, and what they make of an observation."""

import copy
from collections.abc import Callable
from typing import Any

import cloudpickle
import gymnasium as gym
from gymnasium.utils.env_checker import data_equivalence

# By package and name, since SB3 and Minigrid may not be installed.
_TRANSPARENT = {
    "gymnasium": (
        *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
        *("RecordVideo", "RenderCollection", "HumanRendering"),
    ),
    "stable_baselines3": ("Monitor",),
    "baselines": ("CompactMonitor",),
    "rl_zoo3": ("PatchedTimeLimit",),
}
_FUNCTIONS_OF_THE_OBSERVATION = {
    "baselines": ("_WithGoal",),
    "minigrid": ("ImgObsWrapper", "OneHotPartialObsWrapper", "FlatObsWrapper", "DictObservationSpaceWrapper"),
}
_SHOW_MORE_THAN_THE_OBSERVATION = {
    "gymnasium": (
        *("AddRenderObservation", "DelayObservation", "FrameStackObservation", "NormalizeObservation"),
        "TimeAwareObservation",
    ),
}


class NoTableError(ValueError):
    """The env's dynamics are not known exactly."""


def package_of(thing: object) -> str:
    return thing.__module__.partition(".")[0]


def _is_among(wrapper: gym.Wrapper, names: dict[str, tuple[str, ...]]) -> bool:
    return type(wrapper).__name__ in names.get(package_of(type(wrapper)), ())


def is_transparent(wrapper: gym.Wrapper) -> bool:
    """Say whether it changes no observation, action or reward."""
    return _is_among(wrapper, _TRANSPARENT)


def only_shows(wrapper: gym.Wrapper) -> bool:
    """Say whether it changes nothing but the observation."""
    inherited = [
        getattr(getattr(wrapper, name), "__func__", None) is getattr(gym.ObservationWrapper, name)
        for name in ("step", "reset")
    ]
    return all(inherited) or _is_among(wrapper, _SHOW_MORE_THAN_THE_OBSERVATION)


def _refusal(wrapper: gym.Wrapper, cause: str) -> NoTableError:
    return NoTableError(f"The wrapper {type(wrapper).__name__} {cause}, so a state has no one observation under it.")


class _Watched:
    """The `observation` method of an unknown wrapper, on a copy that is cut off from the env and may not change."""

    def __init__(self, wrapper: Any) -> None:
        stand_in: gym.Env = gym.Env()
        stand_in.observation_space = wrapper.env.observation_space
        stand_in.action_space = wrapper.env.action_space
        self._wrapper = copy.deepcopy(wrapper, {id(wrapper.env): stand_in})
        self._first_memory = self._memory()

    def _memory(self) -> bytes:
        attributes = vars(self._wrapper).values()
        return cloudpickle.dumps([value for value in attributes if not isinstance(value, gym.Env | gym.Space)])

    def __call__(self, observation: object) -> object:
        try:
            first, second = (self._wrapper.observation(copy.deepcopy(observation)) for _ in range(2))
        except AttributeError as error:
            raise _refusal(self._wrapper, f"reads the env itself ({error})") from error
        if self._memory() != self._first_memory or not data_equivalence(first, second, exact=True):
            raise _refusal(self._wrapper, "has a memory or draws random numbers")
        return first


def as_function(wrapper: Any) -> Callable[[Any], Any]:
    """Return what a wrapper that `only_shows` makes of an observation. It must depend on nothing else."""
    if _is_among(wrapper, _SHOW_MORE_THAN_THE_OBSERVATION):
        raise _refusal(wrapper, "has a memory or draws the env")
    is_gymnasiums = package_of(type(wrapper)) == "gymnasium" and isinstance(wrapper, gym.wrappers.TransformObservation)
    if is_gymnasiums or _is_among(wrapper, _FUNCTIONS_OF_THE_OBSERVATION):
        return wrapper.observation
    return _Watched(wrapper)

"""Which of other people's wrappers leave an env's table as it is, and what they make of an observation."""

import copy
from collections.abc import Callable, Mapping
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
    "baselines": ("CompactMonitor", "_Camera"),
    "rl_zoo3": ("PatchedTimeLimit",),
}
_FUNCTIONS_OF_THE_OBSERVATION = {
    "baselines": ("WithGoal",),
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


def _is_among(wrapper: gym.Wrapper, names: Mapping[str, tuple[str, ...]]) -> bool:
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


def _stand_in_for(env: gym.Env) -> Any:
    """Return an env that knows nothing but a state. A copy of one of ours can be put in any, and another's cannot."""
    stand_in: Any = copy.copy(env.unwrapped) if hasattr(env.unwrapped, "observation_of") else gym.Env()
    vars(stand_in).pop("elapsed_steps", None)
    stand_in.observation_space = env.observation_space
    stand_in.action_space = env.action_space
    return stand_in


class _Watched:
    """The `observation` method of an unknown wrapper, on a copy that cannot reach the live env."""

    def __init__(self, wrapper: Any) -> None:
        self._env = _stand_in_for(wrapper.env)
        self._wrapper = copy.deepcopy(wrapper, {id(wrapper.env): self._env})
        self._first_memory = self._memory()

    def _memory(self) -> bytes:
        attributes = vars(self._wrapper).values()
        return cloudpickle.dumps([value for value in attributes if not isinstance(value, gym.Env | gym.Space)])

    def __call__(self, observation: object, state: int) -> object:
        if hasattr(self._env, "mdp"):
            self._env.state = state % self._env.mdp.n_states
        try:
            first, second = (self._wrapper.observation(copy.deepcopy(observation)) for _ in range(2))
        except AttributeError as error:
            raise _refusal(self._wrapper, f"reads more of the env than its state ({error})") from error
        if self._memory() != self._first_memory or not data_equivalence(first, second, exact=True):
            raise _refusal(self._wrapper, "has a memory or draws random numbers")
        return first


def as_function(wrapper: Any) -> Callable[[Any, int], Any]:
    """Return what a wrapper that `only_shows` makes of a state's observation. It must depend on nothing else."""
    if _is_among(wrapper, _SHOW_MORE_THAN_THE_OBSERVATION):
        raise _refusal(wrapper, "has a memory or draws the env")
    is_gymnasiums = package_of(type(wrapper)) == "gymnasium" and isinstance(wrapper, gym.wrappers.TransformObservation)
    if is_gymnasiums or _is_among(wrapper, _FUNCTIONS_OF_THE_OBSERVATION):
        return lambda observation, _: wrapper.observation(observation)
    return _Watched(wrapper)

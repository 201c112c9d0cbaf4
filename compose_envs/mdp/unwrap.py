"""What lies under a stack of wrappers: the current state, its observation and the time limit."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.mdp.wrapper_kinds import NoTableError, as_function, is_transparent, only_shows, package_of


def wrappers_of(env: object) -> Iterator[Any]:
    """Yield the wrappers, outermost first."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def known_wrappers(env: gym.Env) -> list[Any]:
    """Return the wrappers, innermost first. Refuse any that may change the dynamics unseen."""
    if not isinstance(env, gym.Env):
        raise NoTableError(f"Expected a Gymnasium env or a TabularMDP, not {type(env).__name__}.")
    wrappers = list(wrappers_of(env))
    for wrapper in wrappers:
        if not (package_of(type(wrapper)) == "compose_envs" or is_transparent(wrapper) or only_shows(wrapper)):
            raise NoTableError(
                f"The wrapper {type(wrapper).__name__} may change the dynamics, so there is no exact table. "
                "Pass the env inside it, if it does not."
            )
    return wrappers[::-1]


def has_own_numbers(env: gym.Env) -> bool:
    """Say whether the observations are `Discrete`, but need not be the numbers of the table's states."""
    has_observer = getattr(env.unwrapped, "state_observer", None) is not None
    is_discrete = isinstance(env.observation_space, gym.spaces.Discrete)
    return is_discrete and (has_observer or any(map(only_shows, wrappers_of(env))))


def observer_of(env: gym.Env) -> Callable[[int], Any]:
    """Return a function that gives the env's observation of each state of `TabularMDP.from_env(env)`."""
    inner: Any = env.unwrapped
    observe = inner.observation_of if hasattr(inner, "mdp") else int
    for wrapper in known_wrappers(env):
        if hasattr(wrapper, "outer_observer"):
            observe = wrapper.outer_observer(observe)
        elif only_shows(wrapper):
            observe = _one_after_the_other(observe, as_function(wrapper))
    return observe


def _one_after_the_other(first: Callable, second: Callable) -> Callable[[int], Any]:
    return lambda state: second(first(state), state)


class StateReader:
    """Call it for an env's current state, as `TabularMDP.from_env(env)` numbers it."""

    def __init__(self, env: gym.Env) -> None:
        self._inner: Any = env.unwrapped
        self._name = "state" if hasattr(self._inner, "mdp") else "s"
        self._with_stages = [wrapper for wrapper in known_wrappers(env) if hasattr(wrapper, "outer_state")]

    def __call__(self) -> int:
        state = int(getattr(self._inner, self._name))
        for wrapper in self._with_stages:
            state = wrapper.outer_state(state)
        return state


def put_in_state(env: gym.Env, state: int) -> None:
    """Do the reverse of what a `StateReader` does."""
    for wrapper in wrappers_of(env):
        if hasattr(wrapper, "take_state"):
            state = wrapper.take_state(state)
    setattr(env.unwrapped, "state" if hasattr(env.unwrapped, "mdp") else "s", state)


def inner_mask_of(inner: Any, state: Any) -> Any:
    """Return what an unwrapped env allows in a state of any table above it, or None. Ours also take an array."""
    if hasattr(inner, "mdp"):
        masks = getattr(inner, "state_masks", None)
        return None if masks is None else np.asarray(masks[state % len(masks)], bool)
    is_taxi = hasattr(inner, "action_mask")
    return inner.action_mask(state % len(inner.P)).astype(bool) if is_taxi else None


def inner_masks_of(inner: Any, states: np.ndarray) -> np.ndarray | None:
    """Do the same for many states, as [state, action]."""
    if hasattr(inner, "mdp"):
        return inner_mask_of(inner, states)
    masks = [inner_mask_of(inner, state) for state in states.tolist()]
    return None if masks[0] is None else np.array(masks)


def limit_set_by(wrapper: gym.Wrapper) -> int | None:
    """Gymnasium's `TimeLimit`, and the copies of it in other packages, have no public name for their limit."""
    return getattr(wrapper, "_max_episode_steps", None)


def time_limit_of(env: gym.Env) -> int | None:
    """Return the least time limit that a wrapper sets, or that a tabulated env has kept from its original."""
    own = getattr(env.unwrapped, "own_time_limit", None)
    return min(filter(None, [own, *map(limit_set_by, wrappers_of(env))]), default=None)


def longest_episode(env: gym.Env) -> int | None:
    """Return the least time limit that a wrapper sets or that the env keeps itself, as Minigrid's and Doom's do."""
    own = (getattr(env.unwrapped, name, None) for name in ("max_steps", "max_episode_steps", "_max_episode_steps"))
    limits = [time_limit_of(env), *own]
    return min((int(limit) for limit in limits if isinstance(limit, numbers.Integral) and int(limit) > 0), default=None)

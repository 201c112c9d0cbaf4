"""What lies under a stack of wrappers: the current state, its observation and the time limit."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym

# Wrappers that change no observation, action or reward. By name, since SB3 may not be installed.
_TRANSPARENT = {
    ("gymnasium", "TimeLimit"),
    ("gymnasium", "OrderEnforcing"),
    ("gymnasium", "PassiveEnvChecker"),
    ("gymnasium", "RecordEpisodeStatistics"),
    ("gymnasium", "RecordVideo"),
    ("gymnasium", "RenderCollection"),
    ("gymnasium", "HumanRendering"),
    ("stable_baselines3", "Monitor"),
    ("baselines", "CompactMonitor"),
    ("rl_zoo3", "PatchedTimeLimit"),
}


class NoTableError(ValueError):
    """The env's dynamics are not known exactly."""


def wrappers_of(env: object) -> Iterator[Any]:
    """Yield the wrappers, outermost first."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def package_of(thing: object) -> str:
    return thing.__module__.partition(".")[0]


def _only_shows(wrapper: gym.Wrapper) -> bool:
    """Say whether it changes nothing but the observation, and keeps no memory to do so."""
    is_gymnasiums = package_of(type(wrapper)) == "gymnasium" and isinstance(wrapper, gym.wrappers.TransformObservation)
    if isinstance(wrapper, gym.wrappers.AddRenderObservation):  # it shows the live env, whatever it is given
        return False
    return is_gymnasiums or (package_of(type(wrapper)), type(wrapper).__name__) == ("baselines", "_WithGoal")


def known_wrappers(env: gym.Env, sees_through_observations: bool = False) -> list[Any]:
    """Return the wrappers, innermost first. Refuse any that may change the dynamics unseen."""
    if not isinstance(env, gym.Env):
        raise NoTableError(f"Expected a Gymnasium env or a TabularMDP, not {type(env).__name__}.")
    wrappers = list(wrappers_of(env))
    for wrapper in wrappers:
        kind = type(wrapper)
        sees_through_observations &= not hasattr(wrapper, "outer_observer")  # its goals are among what it is shown
        if sees_through_observations and _only_shows(wrapper):
            continue
        if package_of(kind) != "compose_envs" and (package_of(kind), kind.__name__) not in _TRANSPARENT:
            raise NoTableError(
                f"The wrapper {kind.__name__} may change the dynamics, so there is no exact table. "
                "Pass the env inside it, if it does not."
            )
    return wrappers[::-1]


def observer_of(env: gym.Env) -> Callable[[int], Any]:
    """Return a function that gives the env's observation of each state of `hidden_table(env)`."""
    inner: Any = env.unwrapped
    observe = inner.observation_of if hasattr(inner, "mdp") else int
    for wrapper in known_wrappers(env, sees_through_observations=True):
        if hasattr(wrapper, "outer_observer"):
            observe = wrapper.outer_observer(observe)
        elif _only_shows(wrapper):
            observe = _one_after_the_other(observe, wrapper.observation)
    return observe


def _one_after_the_other(first: Callable, second: Callable) -> Callable[[int], Any]:
    return lambda state: second(first(state))


def state_of(env: gym.Env) -> int:
    """Return the current state, as `hidden_table(env)` numbers it."""
    inner: Any = env.unwrapped
    state = int(inner.state if hasattr(inner, "mdp") else inner.s)
    for wrapper in known_wrappers(env, sees_through_observations=True):
        if hasattr(wrapper, "outer_state"):
            state = wrapper.outer_state(state)
    return state


def limit_set_by(wrapper: gym.Wrapper) -> int | None:
    """Gymnasium's `TimeLimit`, and the copies of it in other packages, have no public name for their limit."""
    return getattr(wrapper, "_max_episode_steps", None)


def time_limit_of(env: gym.Env) -> int | None:
    return min(filter(None, map(limit_set_by, wrappers_of(env))), default=None)


def longest_episode(env: gym.Env) -> int | None:
    """Return the least time limit that a wrapper sets or that the env keeps itself, as Minigrid's and Doom's do."""
    own = (getattr(env.unwrapped, name, None) for name in ("max_steps", "max_episode_steps", "_max_episode_steps"))
    limits = [time_limit_of(env), *own]
    return min((int(limit) for limit in limits if isinstance(limit, numbers.Integral) and int(limit) > 0), default=None)

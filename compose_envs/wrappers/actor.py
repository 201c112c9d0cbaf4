"""Acting with a trained model, one step at a time."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol

import gymnasium as gym
import numpy as np


class Model(Protocol):
    """Anything with SB3's `predict`, which returns actions and a state."""

    @property
    def predict(self) -> Callable[..., tuple[Any, Any]]: ...


def plain_action(action: object, space: gym.Space) -> Any:
    """SB3's `predict` gives a discrete action as an array without dimensions, which many envs cannot look up."""
    if isinstance(action, np.ndarray) and action.ndim == 0 and isinstance(space, gym.spaces.Discrete):
        return action.item()
    return action


def allowed_actions(env: gym.Env, info: dict[str, Any]) -> np.ndarray | None:
    """Return what both `info["action_mask"]` and `action_masks()` allow, or None if the env has no action mask."""
    masks = [info["action_mask"]] if "action_mask" in info else []
    if env.has_wrapper_attr("action_masks"):
        masks.append(env.get_wrapper_attr("action_masks")())
    if isinstance(env.action_space, gym.spaces.Discrete):
        masks = [mask for mask in masks if len(mask) == env.action_space.n]
    return np.logical_and.reduce(masks) if masks else None


class Actor:
    """A model's deterministic actions through one episode, or one run of an option.

    A recurrent model keeps its state from step to step, and a maskable one gets the env's masks.
    """

    def __init__(self, model: Model, env: gym.Env) -> None:
        self._model, self._env = model, env
        parameters = inspect.signature(model.predict).parameters
        self._takes_state = "state" in parameters and "episode_start" in parameters
        same_actions = getattr(model, "action_space", env.action_space) == env.action_space
        self._takes_masks = "action_masks" in parameters and same_actions
        self._state: Any = None
        self._is_first_step = True

    def act(self, observation: object, info: dict[str, object]) -> Any:
        """`observation` and `info` are the env's latest."""
        arguments: dict[str, Any] = {"deterministic": True}
        if self._takes_state:
            arguments |= {"state": self._state, "episode_start": np.array([self._is_first_step])}
        if self._takes_masks:
            arguments["action_masks"] = allowed_actions(self._env, info)
        action, self._state = self._model.predict(observation, **arguments)
        self._is_first_step = False
        return plain_action(action, self._env.action_space)

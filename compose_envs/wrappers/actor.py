"""Acting with a trained model, one step at a time."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from compose_envs.envs import TabularEnv

MaskMethod = Callable[[], np.ndarray]


class Model(Protocol):
    """Anything with SB3's `predict`, which returns actions and a state."""

    @property
    def predict(self) -> Callable[..., tuple[Any, Any]]: ...


def plain_action(action: object, space: gym.Space) -> Any:
    """SB3's `predict` gives a discrete action as an array without dimensions, which many envs cannot look up."""
    if isinstance(action, np.ndarray) and action.ndim == 0 and isinstance(space, gym.spaces.Discrete):
        return action.item()
    return action


def mask_method(env: gym.Env) -> MaskMethod | None:
    """Return an env's `action_masks`, unless it has none, or one that can forbid nothing."""
    if not env.has_wrapper_attr("action_masks"):
        return None
    method = env.get_wrapper_attr("action_masks")
    is_idle = getattr(method, "__func__", None) is TabularEnv.action_masks and method.__self__.state_masks is None
    return None if is_idle else method


def joined_masks(n_actions: int | None, info: dict[str, Any], method: MaskMethod | None) -> np.ndarray | None:
    """Return what both `info["action_mask"]` and the method allow. A mask over other actions plays no part."""
    joined = None
    for mask in (info.get("action_mask"), method and method()):
        if mask is not None and n_actions in (None, len(mask)):
            joined = np.array(mask, bool) if joined is None else np.logical_and(joined, mask)
    return joined


def allowed_actions(env: gym.Env, info: dict[str, Any]) -> np.ndarray | None:
    """Return what both `info["action_mask"]` and `action_masks()` allow, or None if the env has no action mask."""
    method = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None
    space = env.action_space
    return joined_masks(int(space.n) if isinstance(space, gym.spaces.Discrete) else None, info, method)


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

"""RL Zoo's way of writing a model's arguments in YAML."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import BaseBuffer
from stable_baselines3.common.noise import ActionNoise, NormalActionNoise, OrnsteinUhlenbeckActionNoise
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import LinearSchedule

from baselines.zoo.config import python_text
from compose_envs import _checks

_BASE_CLASSES: dict[str, type] = {
    "activation_fn": torch.nn.Module,
    "features_extractor_class": torch.nn.Module,
    "optimizer_class": torch.optim.Optimizer,
    "replay_buffer_class": BaseBuffer,
    "rollout_buffer_class": BaseBuffer,
}
_SCHEDULED = ("learning_rate", "clip_range", "clip_range_vf", "delta_std")
NOISE_KEYS = ("noise_type", "noise_std")
_NOISES = {"normal": NormalActionNoise, "ornstein-uhlenbeck": OrnsteinUhlenbeckActionNoise}


def mapping(key: str, value: object) -> dict[str, Any]:
    """Read keyword arguments that are written as YAML or as Python."""
    value = python_text.parse(key, value) if isinstance(value, str) else value
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a mapping, or text such as dict(a=1), not {value!r}.")
    return {name: _argument(name, part) for name, part in value.items()}


def _argument(key: str, value: object) -> object:
    if key in _BASE_CLASSES and value is not None:
        return python_text.find_class(key, value, _BASE_CLASSES[key])
    if isinstance(value, python_text.Name):
        return python_text.find_class(key, value, torch.nn.Module)
    if key.endswith("_kwargs") and isinstance(value, dict | str):
        return mapping(key, value)
    return value


def _schedule(key: str, text: str) -> LinearSchedule:
    """`lin_3e-4` falls from that value to 0 over the training."""
    try:
        start = float(text.lower().removeprefix("lin_") if text.lower().startswith("lin_") else "")
    except ValueError:
        raise ValueError(f"{key} must be a number or a schedule such as lin_3e-4, not {text!r}.") from None
    return LinearSchedule(_checks.number(key, start, 0), 0.0, 1.0)


def _noise(kind: object, deviation: object, space: spaces.Space) -> ActionNoise:
    noise = _NOISES[_checks.choice("noise_type", kind, _NOISES)]
    if not isinstance(space, spaces.Box):
        raise ValueError(f"noise_type needs Box actions, not {space}.")
    return noise(np.zeros(space.shape), np.full(space.shape, _checks.number("noise_std", deviation, 0)))


def model_arguments(params: dict[str, object], action_space: spaces.Space) -> dict[str, Any]:
    """Return the arguments that an SB3 constructor takes, for those that a config gives."""
    arguments = mapping("params", params)
    for key in _SCHEDULED:
        if isinstance(arguments.get(key), str):
            arguments[key] = _schedule(key, arguments[key])
    if isinstance(arguments.get("train_freq"), list):
        arguments["train_freq"] = tuple(arguments["train_freq"])
    if isinstance(policy := arguments.get("policy"), str) and python_text.module_in(policy):
        arguments["policy"] = python_text.find_class("policy", policy, BasePolicy)
    if arguments.keys() & NOISE_KEYS:
        kind, deviation = (arguments.pop(key, None) for key in NOISE_KEYS)
        arguments["action_noise"] = _noise(kind, deviation, action_space)
    return arguments

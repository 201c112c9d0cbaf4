"""The defaults of the neural agents with a hierarchy. With those of SB3's DQN, which suit Atari, they learn little."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import GymEnv

from baselines.deep.networks import has_images

_SHARED = {
    "learning_rate": 2e-3,
    "buffer_size": 100_000,
    "learning_starts": 1000,
    "target_update_interval": 250,
    "exploration_fraction": 0.02,
    "exploration_final_eps": 0.005,
    "revisit_eps": 0.2,
    "layer_norm": True,
    "center_inputs": True,
}
_HIDDEN_LAYERS = [128, 128]
_BY_POSITION = list(inspect.signature(DQN).parameters)[2:]  # after the policy and the env


def with_defaults(
    own: Mapping[str, object], env: GymEnv | None, args: Sequence[object], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Return `kwargs`, filled up with an agent's `own` defaults and the shared ones. None contradicts what is given."""
    if env is None:  # a model that is being loaded has its stored values, and SB3's for any that it lacks
        return kwargs
    n_envs = getattr(env, "num_envs", 1)
    defaults = {**_SHARED, "train_freq": max(16 // n_envs, 1), "batch_size": max(4 * n_envs, 128), **own}
    network = kwargs.get("policy_kwargs") or {}
    has_extractor = "features_extractor_class" in network or has_images(env.observation_space)
    is_ruled_out = {
        "exploration_fraction": bool(kwargs.get("exploration_steps")),
        "layer_norm": "activation_fn" in network or has_extractor,
        "center_inputs": has_extractor,
        **dict.fromkeys(_BY_POSITION[: len(args)], True),
    }
    filled = {name: value for name, value in defaults.items() if not is_ruled_out.get(name)} | kwargs
    if not (network or has_extractor or is_ruled_out.get("policy_kwargs")):
        filled["policy_kwargs"] = {"net_arch": list(_HIDDEN_LAYERS)}
    return filled

"""Building a run's model on an env."""

import copy
from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.type_aliases import GymEnv

from baselines.agent_base.constructor import constructor_defaults
from baselines.agent_base.vec_stacks import envs_under
from baselines.catalogue import ALGORITHMS
from baselines.deep.networks import FrameCNN
from baselines.tabular.tabular_agent import TabularAgent, as_agent_class
from baselines.zoo.config import rl_zoo
from baselines.zoo.config.schema import Run
from baselines.zoo.run import importer
from compose_envs import _checks

OTHER_PARAMETERS = ("policy", "network")  # beside those of a constructor
_SMALLEST_FOR_CNN = 36  # pixels, in SB3's NatureCNN


def _check_observations(space: spaces.Space) -> None:
    readable = spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
    for part in space.values() if isinstance(space, spaces.Dict) else [space]:
        if not isinstance(part, readable):
            raise ValueError(
                f"SB3's networks cannot read a {type(part).__name__} observation. Give an env_wrapper that changes "
                "it. For Minigrid, that may be minigrid.wrappers.FlatObsWrapper, or use the env Compose/MiniGrid-v0."
            )


def _policy_for(aliases: Iterable[str], space: spaces.Space, has_own_network: bool) -> str:
    shape = space.shape or ()
    is_image = len(shape) == 3 and (has_own_network or sorted(shape)[1] >= _SMALLEST_FOR_CNN)
    kind = "MultiInput" if isinstance(space, spaces.Dict) else "Cnn" if is_image else "Mlp"
    return next((name for name in aliases if name.startswith((kind, "Table"))), f"{kind}Policy")


def _network(network: dict[str, object], env: GymEnv) -> dict[str, object]:
    """`network` in a config stands for a `FrameCNN`. Its `background: true` is the grid without the agent."""
    for key in network:
        _checks.choice("key of network", key, ["convs", "features_dim", "background"])
    if network.pop("background", False):
        grid: Any = envs_under(env)[0].unwrapped
        frames = [grid.observation_at(cell) for cell in grid.layout.cells[:3]]
        network["background"] = np.median(frames, axis=0)
    return {"features_extractor_class": FrameCNN, "features_extractor_kwargs": network, "net_arch": []}


def is_sb3_class(algorithm: object) -> TypeGuard[type[BaseAlgorithm]]:
    return isinstance(algorithm, type) and hasattr(algorithm, "policy_aliases")


def algorithm_of(run: Run) -> Any:
    """Return a class or a function. A bare `Rule` gets the plain agent."""
    return as_agent_class(run.given or importer.resolve(run.algo, run.source))


def is_tabular(algorithm: object) -> TypeGuard[type[TabularAgent]]:
    return isinstance(algorithm, type) and issubclass(algorithm, TabularAgent)


def arguments_of(cls: type) -> list[str]:
    """Return the arguments that a config may give. The seed is the run's."""
    hyperparameters = cls.hyperparameters() if is_tabular(cls) else {}
    return [name for name in hyperparameters | constructor_defaults(cls) if name != "seed"]


def check_device(run: Run) -> None:
    """SB3 would fall back on the CPU without a word, and a ranking would then name a GPU that it had not used."""
    if str(device := run.params.get("device")).startswith("cuda") and not torch.cuda.is_available():
        raise ValueError(f"device={device} needs a GPU, and torch finds none on this machine.")


def build(run: Run, env: GymEnv, seed: int, **overrides: object) -> Any:
    """Return an SB3 model, on the CPU unless the parameters name a device."""
    if not is_sb3_class(cls := algorithm_of(run)):
        raise ValueError(f"{run.algo} must be an SB3 algorithm class here. A plain function works in `bench`.")
    valid = arguments_of(cls)
    params = (ALGORITHMS[run.algo].params if run.algo in ALGORITHMS else {}) | run.params
    params = rl_zoo.model_arguments(copy.deepcopy(params), env.action_space)
    has_one_budget = run.protocol == "train" or "problems" in run.settings
    if callable(params.get("learning_rate")) and not has_one_budget:
        raise ValueError(f"A schedule needs one budget of steps, which the protocol {run.protocol} does not have.")
    params |= {name: value for name, value in overrides.items() if name in valid}
    for name in params:
        _checks.choice("parameter", name, [*valid, *OTHER_PARAMETERS])
    if "network" in params:
        params["policy_kwargs"] = params.get("policy_kwargs", {}) | _network(params.pop("network"), env)
    if "device" in valid:
        params.setdefault("device", "cpu")
    has_own_network = "features_extractor_class" in (params.get("policy_kwargs") or {})
    policy = params.pop("policy", None) or _policy_for(cls.policy_aliases, env.observation_space, has_own_network)
    if "TablePolicy" not in cls.policy_aliases:
        _check_observations(env.observation_space)
    return cls(policy, env, seed=seed, **params)

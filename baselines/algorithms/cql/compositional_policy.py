"""The networks of CQ-L (Singh 1992, Figure 1): Q-modules see the world, and a gate and a bias see the task."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BaseModel
from stable_baselines3.common.preprocessing import preprocess_obs
from stable_baselines3.common.torch_layers import create_mlp
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.dqn.policies import CnnPolicy, DQNPolicy, MultiInputPolicy, QNetwork
from torch import nn

from baselines.agent_base.model_files import written_whole
from compose_envs.envs.observations import TASK_KEYS

Batch = TypeVar("Batch", np.ndarray, torch.Tensor)
_RARE = -3.0  # the log odds of an exit at first. From 0, the module that first learnt their rarity would win everywhere


class ObservationSplit:
    """Tells the world from the context, which is the task and the progress through it.

    In a `Dict`, the keys say which is which. Otherwise the context is the entries of a vector, or the rows of an image,
    from `context_start` on.
    """

    def __init__(self, space: spaces.Space, context_start: int | None) -> None:
        self.start = context_start or 0
        self.is_image = len(space.shape or ()) == 3
        if isinstance(space, spaces.Dict):
            self.context_keys = sorted(set(space) & set(TASK_KEYS))
            self.context_space: spaces.Space = spaces.Dict({key: space[key] for key in self.context_keys})
        elif isinstance(space, spaces.MultiDiscrete):
            self.context_space = spaces.MultiDiscrete(space.nvec[self.start :])
        else:
            assert isinstance(space, spaces.Box)
            low, high = (self._context_of(bound[None])[0] for bound in (space.low, space.high))
            self.context_space = spaces.Box(low, high, dtype=space.dtype.type)

    def _context_of(self, batch: Batch) -> Batch:
        """Return a view, so that it can be blanked."""
        return batch[:, :, self.start :] if self.is_image else batch[:, self.start :]

    def world(self, batch: PyTorchObs) -> PyTorchObs:
        """Return the observations with a blank context. They keep their shape, so any features extractor reads them."""
        if isinstance(batch, dict):
            return {key: torch.zeros_like(part) if key in TASK_KEYS else part for key, part in batch.items()}
        blanked = batch.clone()
        self._context_of(blanked).zero_()
        return blanked

    def context(self, batch: PyTorchObs) -> torch.Tensor:
        """Return a flat vector for each observation."""
        if isinstance(batch, dict):
            context: PyTorchObs = {key: batch[key] for key in self.context_keys}
        else:
            context = self._context_of(batch)
        features = preprocess_obs(context, self.context_space)
        parts = features.values() if isinstance(features, dict) else [features]
        return torch.cat([part.flatten(1) for part in parts], dim=1)


class _Stored(BaseModel):
    """A network whose file has the arguments that SB3's classes lack, and is written whole or not at all."""

    architecture: dict[str, Any]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self.architecture

    def save(self, path: str) -> None:
        with written_whole(path) as file:
            super().save(file)


class CompositionalQNetwork(_Stored, QNetwork):
    """The modules share their hidden layers, and each has an output for every action."""

    def __init__(self, *, n_modules: int, context_start: int | None, gate_arch: list[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n_modules = n_modules
        self.architecture = {"n_modules": n_modules, "context_start": context_start, "gate_arch": gate_arch}
        self.split = ObservationSplit(self.observation_space, context_start)
        n_outputs = n_modules * int(self.action_space.n)
        context_size = spaces.flatdim(self.split.context_space)
        self.q_net = nn.Sequential(*create_mlp(self.features_dim, n_outputs, self.net_arch, self.activation_fn))
        self.exit_net = nn.Sequential(*create_mlp(self.features_dim, n_modules, gate_arch, self.activation_fn))
        self.gate_net = nn.Sequential(*create_mlp(context_size, n_modules, gate_arch, self.activation_fn))
        self.bias_net = nn.Sequential(*create_mlp(context_size, 1, gate_arch, self.activation_fn))

    def world_features(self, observations: PyTorchObs) -> torch.Tensor:
        return self.extract_features(self.split.world(observations), self.features_extractor)

    def module_values(self, features: torch.Tensor) -> torch.Tensor:
        """Return them as [observation, module, action]."""
        return self.q_net(features).unflatten(1, (self.n_modules, -1))

    def exit_logits(self, observations: PyTorchObs) -> torch.Tensor:
        """Return each module's log odds that arriving here ends its stage."""
        return self.exit_net(self.world_features(observations)) + _RARE

    def forward(self, obs: PyTorchObs, samples_module: bool = False) -> torch.Tensor:
        """Apply Equation 2, for the gate's favourite module or for one that the stochastic switch draws."""
        context = self.split.context(obs)
        logits = self.gate_net(context)
        module = torch.multinomial(logits.softmax(dim=1), 1)[:, 0] if samples_module else logits.argmax(dim=1)
        values = self.module_values(self.world_features(obs))
        return values[np.arange(len(module)), module] + self.bias_net(context)


class CompositionalPolicy(_Stored, DQNPolicy):
    """`DQNPolicy` with those networks. `gate_arch` lists the hidden layers of the gate, and of the bias."""

    q_net: CompositionalQNetwork
    q_net_target: CompositionalQNetwork

    def __init__(
        self, *args: Any, n_modules: int, context_start: int | None, gate_arch: Sequence[int] = (64,), **kwargs: Any
    ) -> None:
        self.architecture = {"n_modules": n_modules, "context_start": context_start, "gate_arch": list(gate_arch)}
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> CompositionalQNetwork:
        arguments = self._update_features_extractor(self.net_args, features_extractor=None)
        return CompositionalQNetwork(**self.architecture, **arguments).to(self.device)


class CompositionalCnnPolicy(CompositionalPolicy, CnnPolicy):
    pass


class CompositionalMultiInputPolicy(CompositionalPolicy, MultiInputPolicy):
    pass

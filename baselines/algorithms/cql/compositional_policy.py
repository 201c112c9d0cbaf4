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
from baselines.deep.networks import CenteredInputs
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

    def world(self, batch: Any) -> Any:
        """Return arrays or tensors with a blank context. They keep their shape, so any extractor reads them."""
        if isinstance(batch, dict):
            return {key: part * 0 if key in TASK_KEYS else part for key, part in batch.items()}
        blanked = batch.copy() if isinstance(batch, np.ndarray) else batch.clone()
        self._context_of(blanked)[...] = 0
        return blanked

    def context_part(self, batch: Any) -> Any:
        """Return the contexts as the observations have them, which may be arrays or tensors."""
        return {key: batch[key] for key in self.context_keys} if isinstance(batch, dict) else self._context_of(batch)

    def context(self, batch: PyTorchObs) -> torch.Tensor:
        """Return a flat vector for each observation."""
        return _flat(self.context_part(batch), self.context_space)


def _flat(batch: PyTorchObs, space: spaces.Space) -> torch.Tensor:
    features = preprocess_obs(batch, space)
    parts = features.values() if isinstance(features, dict) else [features]
    return torch.cat([part.flatten(1) for part in parts], dim=1)


class _LinearExits(nn.Module):
    """A linear function of the flat observation, less its running mean. It starts at 0."""

    mean: torch.Tensor
    n_batches: torch.Tensor

    def __init__(self, n_inputs: int, n_modules: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(n_modules, n_inputs))
        self.bias = nn.Parameter(torch.zeros(n_modules))
        self.register_buffer("mean", torch.zeros(n_inputs))
        self.register_buffer("n_batches", torch.zeros(()))

    def forward(self, inputs: torch.Tensor, moves_mean: bool) -> torch.Tensor:
        if moves_mean:
            self.mean.lerp_(inputs.mean(dim=0), 1 / self.n_batches.add_(1))
        return nn.functional.linear(inputs - self.mean, self.weight, self.bias)


class _Stored(BaseModel):
    """A network whose file has the arguments that SB3's classes lack, and is written whole or not at all."""

    architecture: dict[str, Any]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self.architecture

    def save(self, path: str) -> None:
        with written_whole(path) as file:
            super().save(file)


class CompositionalQNetwork(_Stored, QNetwork):
    """The modules share their hidden layers, and each has an output for every action.

    So has each of the `n_pairs` heads that look ahead. Such a head is added to a module, to give the value of its exit
    followed by another module's. The gate picks a module, and one of those heads or none.
    """

    def __init__(
        self,
        *,
        n_modules: int,
        context_start: int | None,
        gate_arch: list[int],
        n_pairs: int = 0,
        has_linear_exits: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.n_modules, self.n_pairs = n_modules, n_pairs
        self.architecture = {
            "n_modules": n_modules,
            "context_start": context_start,
            "gate_arch": gate_arch,
            "n_pairs": n_pairs,
            "has_linear_exits": has_linear_exits,
        }
        self.split = ObservationSplit(self.observation_space, context_start)
        self.context_size = spaces.flatdim(self.split.context_space)
        n_heads = n_modules + n_pairs
        self.q_net = self._mlp(self.features_dim, n_heads * int(self.action_space.n), self.net_arch)
        self.exit_net = self._mlp(self.features_dim, n_modules, gate_arch)
        self.gate_net = self._mlp(self.context_size, n_heads, gate_arch)
        self.bias_net = self._mlp(self.context_size, 1, gate_arch)
        self.linear_exits = (
            _LinearExits(spaces.flatdim(self.observation_space), n_modules) if has_linear_exits else None
        )

    def _mlp(self, n_inputs: int, n_outputs: int, hidden: list[int]) -> nn.Sequential:
        return nn.Sequential(*create_mlp(n_inputs, n_outputs, hidden, self.activation_fn))

    def world_features(self, observations: PyTorchObs) -> torch.Tensor:
        return self.extract_features(self.split.world(observations), self.features_extractor)

    def module_values(self, features: torch.Tensor) -> torch.Tensor:
        """Return them as [observation, head, action]. The modules are the first heads."""
        return self.q_net(features).unflatten(1, (self.n_modules + self.n_pairs, -1))

    def exit_logits(self, observations: PyTorchObs, moves_mean: bool = False) -> torch.Tensor:
        """Return each module's log odds that arriving here ends its stage."""
        world = self.split.world(observations)
        with torch.no_grad():
            features = self.extract_features(world, self.features_extractor)
        logits = self.exit_net(features) + _RARE
        if self.linear_exits is None:
            return logits
        is_flat = isinstance(self.features_extractor, CenteredInputs)
        return logits + self.linear_exits(features if is_flat else _flat(world, self.observation_space), moves_mean)

    def gate_logits(self, context: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return those of the modules, and those of no head followed by each head that looks ahead."""
        logits = self.gate_net(context)
        return logits[:, : self.n_modules], nn.functional.pad(logits[:, self.n_modules :], (1, 0))

    def forward(self, obs: PyTorchObs, samples_module: bool = False) -> torch.Tensor:
        """Apply Equation 2, for the gate's favourite module or for one that the stochastic switch draws."""
        context = self.split.context(obs)
        logits, of_heads = self.gate_logits(context)
        module = torch.multinomial(logits.softmax(dim=1), 1)[:, 0] if samples_module else logits.argmax(dim=1)
        values = self.module_values(self.world_features(obs))
        each, head = np.arange(len(module)), of_heads.argmax(dim=1)
        ahead = values[each, self.n_modules + head - 1] * (head > 0)[:, None]
        return values[each, module] + ahead + self.bias_net(context)

    def clear_bias(self) -> None:
        for weights in self.bias_net[-1].parameters():
            weights.detach().zero_()

    def clear_pair(self, head: int) -> None:
        """Make a head that looks ahead add nothing, as it passes to another pair of modules."""
        for weights in self.q_net[-1].parameters():
            weights.detach().unflatten(0, (self.n_modules + self.n_pairs, -1))[self.n_modules + head] = 0


class CompositionalPolicy(_Stored, DQNPolicy):
    """`DQNPolicy` with those networks. `gate_arch` lists the hidden layers of the gate, the bias and the detectors."""

    q_net: CompositionalQNetwork
    q_net_target: CompositionalQNetwork

    def __init__(
        self,
        *args: Any,
        n_modules: int,
        context_start: int | None,
        gate_arch: Sequence[int] = (64,),
        n_pairs: int = 0,
        has_linear_exits: bool = False,
        **kwargs: Any,
    ) -> None:
        self.architecture = {
            "n_modules": n_modules,
            "context_start": context_start,
            "gate_arch": list(gate_arch),
            "n_pairs": n_pairs,
            "has_linear_exits": has_linear_exits,
        }
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> CompositionalQNetwork:
        arguments = self._update_features_extractor(self.net_args, features_extractor=None)
        return CompositionalQNetwork(**self.architecture, **arguments).to(self.device)


class CompositionalCnnPolicy(CompositionalPolicy, CnnPolicy):
    pass


class CompositionalMultiInputPolicy(CompositionalPolicy, MultiInputPolicy):
    pass

"""Parts of networks, and supervised fitting for Phase I."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import OptimizerStateDict, PyTorchObs
from stable_baselines3.dqn.policies import QNetwork
from torch import nn


class FrameCNN(BaseFeaturesExtractor):
    """Convolutions given as (filters, kernel, stride), then one dense layer. The default is the thesis's Doom network.

    With a `background` image (height, width, 3), the input is (frame - background) × 10 and the convolutions have no
    bias, so that a frame in which one pixel matters lights only the units that see it.
    """

    def __init__(
        self,
        observation_space: spaces.Box,
        convs: Sequence[Sequence[int]] = ((32, 8, 4), (64, 4, 2)),
        features_dim: int = 512,
        background: np.ndarray | None = None,
    ) -> None:
        super().__init__(observation_space, features_dim)
        channels = observation_space.shape[0]
        self.background: torch.Tensor | None
        offset = None if background is None else torch.tensor(background / 255, dtype=torch.float32).permute(2, 0, 1)
        self.register_buffer("background", None if offset is None else offset.repeat(channels // 3, 1, 1))
        layers: list[nn.Module] = []
        for filters, kernel, stride in convs:
            layers += [nn.Conv2d(channels, filters, kernel, stride, bias=background is None), nn.ReLU()]
            channels = filters
        with torch.no_grad():
            size = nn.Sequential(*layers)(torch.zeros(1, *observation_space.shape)).numel()
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(size, features_dim), nn.ReLU())

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.layers(frames if self.background is None else (frames - self.background) * 10)


class NormedReLU(nn.Module):
    """Layer normalisation (Ba et al. 2016) without weights, and then a ReLU. It is an `activation_fn` for SB3."""

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        return nn.functional.layer_norm(signal, signal.shape[-1:]).relu()


class CenteredInputs(BaseFeaturesExtractor):
    """The flat observation, less the mean of the first that were stored.

    Adam moves every weight about equally far. So inputs that are nearly always on, such as most of a one-hot view,
    would together shake a unit far more than those that tell one state from another.
    """

    mean: torch.Tensor
    has_mean: torch.Tensor

    def __init__(self, observation_space: spaces.Space) -> None:
        super().__init__(observation_space, spaces.flatdim(observation_space))
        self._keys = list(observation_space) if isinstance(observation_space, spaces.Dict) else []
        self.register_buffer("mean", torch.zeros(self.features_dim))
        self.register_buffer("has_mean", torch.tensor(False))

    def forward(self, batch: PyTorchObs) -> torch.Tensor:
        parts = [batch[key] for key in self._keys] if isinstance(batch, dict) else [batch]
        return torch.cat([part.flatten(1) for part in parts], dim=1) - self.mean


def center_on(network: QNetwork, sample: PyTorchObs) -> None:
    """Give the network's `CenteredInputs` the mean of these observations."""
    extractor = network.features_extractor
    assert isinstance(extractor, CenteredInputs)
    extractor.mean.add_(network.extract_features(sample, extractor).mean(dim=0))
    extractor.has_mean.fill_(True)


def has_images(space: spaces.Space) -> bool:
    return any(map(is_image_space, space.values() if isinstance(space, spaces.Dict) else [space]))


def layer_arguments(
    given: Collection[str], space: spaces.Space, layer_norm: bool, center_inputs: bool
) -> dict[str, type[nn.Module]]:
    """Return the `policy_kwargs` that these two stand for. `given` are the user's own."""
    if center_inputs and has_images(space):
        raise ValueError("center_inputs is for flat observations, and not for images.")
    arguments: dict[str, type[nn.Module]] = {}
    if layer_norm:
        arguments["activation_fn"] = NormedReLU
    if center_inputs:
        arguments["features_extractor_class"] = CenteredInputs
    for name in arguments.keys() & given:
        raise ValueError(f"layer_norm and center_inputs set the policy's {name}. Leave it out of policy_kwargs.")
    return arguments


def optimizer_arguments(given: Mapping[str, Any], weight_decay: float, may_fuse: bool) -> dict[str, object]:
    """Return the `policy_kwargs` of the optimizer. `given` are the user's own."""
    settings = dict(given.get("optimizer_kwargs") or {})
    if weight_decay and ("optimizer_class" in given or "weight_decay" in settings):
        raise ValueError("weight_decay sets the policy's optimizer. Leave it out, or leave that out of policy_kwargs.")
    if may_fuse and not ("optimizer_class" in given or settings.get("foreach")):
        settings = {"fused": True} | settings
    if weight_decay:
        return {"optimizer_class": torch.optim.AdamW, "optimizer_kwargs": settings | {"weight_decay": weight_decay}}
    return {"optimizer_kwargs": settings} if settings else {}


def with_small_values(network: QNetwork) -> QNetwork:
    """Shrink a new network's last layer. After a normalised layer, its random values would drown a rare reward."""
    last = network.q_net[-1]
    assert isinstance(last, nn.Linear)
    with torch.no_grad():
        last.weight.mul_(0.1)
        last.bias.zero_()
    return network


def has_modes(network: nn.Module) -> bool:
    """Say whether a network may act otherwise in training. Switching modes takes as long as a small one's answer."""
    plain = nn.Sequential, nn.ModuleDict, nn.Flatten, nn.Linear, nn.Conv2d, nn.LayerNorm, nn.ReLU, nn.Tanh, nn.Identity
    kinds = {type(module) for module in network.modules()} - {*plain}
    return any(kind.__module__.partition(".")[0] not in ("stable_baselines3", "baselines") for kind in kinds)


def has_fused_adam(device: torch.device) -> bool:
    """Say whether every torch that we support has that kernel for this device. Apple's mps is one that may lack it."""
    return device.type in ("cpu", "cuda")


def keep_own_kernel(optimizer: torch.optim.Optimizer, stored: OptimizerStateDict) -> OptimizerStateDict:
    """Hook into `load_state_dict`. A stored optimizer says whether it was fused, which suited its own device."""
    own = {name: value for name, value in optimizer.defaults.items() if name == "fused"}
    return stored | {"param_groups": [group | own for group in stored["param_groups"]]}


def fit(
    network: nn.Module, draw: Callable[[], torch.Tensor], q: np.ndarray, epochs: int, batch_size: int, rate: float
) -> float:
    """Regress the network's first outputs on `q`, with Adam and the L1 loss (A.2.3). Return the final mean error.

    `draw` gives the inputs for an epoch. It learns standardised values, whose scale then moves into the last layer:
    raw step counts take many times longer.
    """
    inputs = draw()
    targets = torch.tensor(q, dtype=torch.float32, device=inputs.device)
    mean, spread = targets.mean(), targets.std().clamp(min=1e-3)
    optimizer = torch.optim.Adam(network.parameters(), rate, fused=has_fused_adam(inputs.device))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs)).split(batch_size):
            loss = nn.functional.l1_loss(network(inputs[batch])[:, : q.shape[1]], (targets[batch] - mean) / spread)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()
        inputs = draw()
    last = [module for module in network.modules() if isinstance(module, nn.Linear)][-1]
    with torch.no_grad():
        last.weight.mul_(spread)
        last.bias.mul_(spread).add_(mean)
        outputs = torch.cat([network(batch)[:, : q.shape[1]] for batch in inputs.split(batch_size)])
    return float((outputs - targets).abs().mean())

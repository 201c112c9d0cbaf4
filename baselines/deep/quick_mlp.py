"""SB3's stock multilayer perceptron on a CPU, without torch's modules and autograd.

For a small network, those take three times as long as the arithmetic. The weights are the network's own.
"""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor
from stable_baselines3.dqn.policies import QNetwork
from torch import nn

from baselines.deep.buffers import Observations
from baselines.deep.networks import CenteredInputs, NormedReLU

_EXTRACTORS = FlattenExtractor, CombinedExtractor, CenteredInputs
_KNOWN = *_EXTRACTORS, nn.ModuleDict, nn.Flatten, nn.Sequential, nn.Linear
_ACTIVATIONS = nn.ReLU, nn.Tanh, NormedReLU
_EPSILON = 1e-5  # of torch's layer_norm


def _is_changed(module: nn.Module) -> bool:
    hooks = [hooks for name, hooks in vars(module).items() if name.endswith("ward_hooks") or "pre_hooks" in name]
    return any(hooks) or "forward" in vars(module)


def is_stock_mlp(network: QNetwork, kind: type[QNetwork]) -> bool:
    """Say whether a network is of just this class, and `QuickMLP` knows every detail of its extractor and layers."""
    parts = [*network.features_extractor.modules(), *network.q_net.modules()]
    if type(network) is not kind or any(type(part) not in (*_KNOWN, *_ACTIVATIONS) for part in parts):
        return False
    if any(map(_is_changed, [network, *parts])):
        return False
    layers: Any = network.q_net
    linears = [layer for layer in layers[::2] if type(layer) is nn.Linear]
    alternates = 2 * len(linears) == len(layers) + 1 and all(type(layer) in _ACTIVATIONS for layer in layers[1::2])
    parameters = [*network.features_extractor.parameters(), *layers.parameters()]
    are_plain = all(one.requires_grad and one.is_cpu and one.dtype == torch.float32 for one in parameters)
    return alternates and are_plain and len(parameters) == 2 * len(linears)


class _Inputs:
    """It turns a batch into what SB3's `preprocess_obs` and flattening make of it."""

    def __init__(self, space: Any, normalizes_images: bool) -> None:
        self._parts = {}
        self._sizes = None
        if isinstance(space, spaces.Dict):
            self._parts = {key: _Inputs(part, normalizes_images) for key, part in space.items()}
        elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            self._sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).astype(np.uint64)
            self._firsts = (self._sizes.cumsum() - self._sizes).astype(np.int64)
            self._width = int(self._sizes.sum())
        self._is_image = normalizes_images and is_image_space(space)

    def __call__(self, batch: Any) -> np.ndarray:
        if self._parts:
            return np.concatenate([part(batch[key]) for key, part in self._parts.items()], axis=1)
        batch = batch.reshape(len(batch), -1)
        if self._sizes is None:
            return batch / np.float32(255) if self._is_image else np.array(batch, np.float32)
        batch = batch.astype(np.int64, copy=False)
        if (batch.view(np.uint64) >= self._sizes).any():
            raise ValueError("The env has given an observation that is not in its observation space.")
        one_hot = np.zeros((len(batch), self._width), np.float32)
        one_hot.put(batch + self._firsts + np.arange(0, one_hot.size, self._width)[:, None], 1)
        return one_hot


class QuickMLP:
    def __init__(self, network: QNetwork) -> None:
        self._inputs = _Inputs(network.observation_space, network.normalize_images)
        self._parameters = list(network.q_net.parameters())
        self._weights = [weight.detach() for weight in self._parameters[::2]]
        self._transposed = [weight.t() for weight in self._weights]
        self._biases = [bias.detach() for bias in self._parameters[1::2]]
        self._activations = list(map(type, list(network.q_net)[1::2]))
        self._mean = getattr(network.features_extractor, "mean", None)
        self._all_gradients = torch.empty(sum(one.numel() for one in self._parameters))
        pieces = self._all_gradients.split([one.numel() for one in self._parameters])
        self._gradients = [piece.view_as(one) for piece, one in zip(pieces, self._parameters, strict=True)]
        self._layer_inputs: list[torch.Tensor] = []
        self._normalized: dict[int, tuple] = {}  # by layer: the signal, its shape, its mean and 1 ÷ its deviation

    def values(self, batch: Observations) -> np.ndarray:
        """Return the Q-values, and keep what `backward` needs."""
        signal = torch.from_numpy(np.ascontiguousarray(self._inputs(batch)))
        if self._mean is not None:
            signal.sub_(self._mean)
        self._layer_inputs = []
        for layer, (bias, weight) in enumerate(zip(self._biases, self._transposed, strict=True)):
            self._layer_inputs.append(signal)
            signal = torch.addmm(bias, signal, weight)
            if layer < len(self._activations):
                signal = self._activated(layer, signal)
        return signal.numpy()

    def _activated(self, layer: int, signal: torch.Tensor) -> torch.Tensor:
        if self._activations[layer] is NormedReLU:
            normalized, *statistics = torch.native_layer_norm(signal, signal.shape[1:], None, None, _EPSILON)
            self._normalized[layer] = signal, signal.shape[1:], *statistics
            signal = normalized
        return signal.tanh_() if self._activations[layer] is nn.Tanh else signal.relu_()

    def _before_activation(self, layer: int, gradient: torch.Tensor) -> torch.Tensor:
        outputs = self._layer_inputs[layer + 1]
        gradient.mul_(outputs.square_().neg_().add_(1) if self._activations[layer] is nn.Tanh else outputs.sign_())
        if layer not in self._normalized:
            return gradient
        no_weights = None, None, (True, False, False)
        return torch.ops.aten.native_layer_norm_backward.default(gradient, *self._normalized[layer], *no_weights)[0]

    def backward(self, of_values: np.ndarray, max_norm: float) -> None:
        """Given a loss's gradient by the latest values, give each parameter its own, clipped to a norm in all."""
        gradient = torch.from_numpy(of_values)
        for layer in reversed(range(len(self._weights))):
            torch.mm(gradient.t(), self._layer_inputs[layer], out=self._gradients[2 * layer])
            torch.sum(gradient, dim=0, out=self._gradients[2 * layer + 1])
            if layer:
                gradient = self._before_activation(layer - 1, torch.mm(gradient, self._weights[layer]))
        norm = torch.linalg.vector_norm(self._all_gradients).item() + 1e-6  # as in `clip_grad_norm_`
        if norm > max_norm:
            self._all_gradients.mul_(max_norm / norm)
        for parameter, own in zip(self._parameters, self._gradients, strict=True):
            if parameter.grad is not own:
                parameter.grad = own


def step_quickly(optimizer: torch.optim.Optimizer) -> None:
    """Call the kernel of plain fused Adam or AdamW directly, in a fifth of the time of `step`. Any other steps."""
    is_hooked = any(map(vars(optimizer).get, ("step", "_optimizer_step_pre_hooks", "_optimizer_step_post_hooks")))
    if is_hooked or not all(_is_plain_adam(optimizer, group) for group in optimizer.param_groups):
        optimizer.step()
        return
    kernel = torch._fused_adamw_ if type(optimizer) is torch.optim.AdamW else torch._fused_adam_
    for group in optimizer.param_groups:
        if not (parameters := _with_gradients(group)):
            continue
        states = [optimizer.state[parameter] for parameter in parameters]
        means, squares, steps = ([state[name] for state in states] for name in ("exp_avg", "exp_avg_sq", "step"))
        gradients, (beta1, beta2) = [parameter.grad for parameter in parameters], group["betas"]
        settings = {name: group[name] for name in ("lr", "weight_decay", "eps", "amsgrad", "maximize")}
        with torch.no_grad():  # as in torch.optim.adam._fused_adam
            torch._foreach_add_(steps, 1)
            kernel(parameters, gradients, means, squares, [], steps, beta1=beta1, beta2=beta2, **settings)


def _with_gradients(group: dict[str, Any]) -> list[Any]:
    return [parameter for parameter in group["params"] if parameter.grad is not None]


def _is_plain_adam(optimizer: torch.optim.Optimizer, group: dict[str, Any]) -> bool:
    """It must also have made its first step, which sets up its state."""
    is_adam = type(optimizer) is torch.optim.AdamW or (
        type(optimizer) is torch.optim.Adam and not group["weight_decay"]
    )
    return is_adam and group["fused"] and not group["amsgrad"] and all(map(optimizer.state.get, _with_gradients(group)))

"""How a neural agent learns from its replay buffer: the targets, the loss and the gradient steps."""

import contextlib
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.utils import polyak_update
from stable_baselines3.dqn.policies import QNetwork

from baselines.deep.buffers import Observations, Slots, SMDPBuffer, among, each
from baselines.deep.networks import center_on, has_modes
from baselines.deep.quick_mlp import QuickMLP, is_stock_mlp, step_quickly
from baselines.deep.seen_masks import MaskRememberer
from baselines.deep.targets import Hindsight, lambda_returns

_CENTERING_SAMPLE = 4096


class ReplayLearner(MaskRememberer, DQN):
    """The part of `SMDPDQN` that trains its network."""

    replay_buffer: SMDPBuffer
    trace_decay: float
    center_inputs: bool
    hindsight: float
    fast: bool
    bf16: bool
    _rounds: int  # of `gradient_steps`, which the latest rollout has earned
    _has_modes = True  # until `learn` has looked at the network
    _weights: list[torch.Tensor]
    _target_weights: list[torch.Tensor]
    _quick_kind: type[QNetwork] = QNetwork
    _quick: QuickMLP | None = None  # it stands in for `q_net` in training
    _quick_target: QuickMLP | None = None

    def _look_at_networks(self) -> None:
        """A user may have changed them since the last `learn`."""
        self._has_modes = has_modes(self.q_net)
        self._quick = self._quick_target = None
        networks = self.q_net, self.q_net_target
        self._weights, self._target_weights = (list[torch.Tensor](network.parameters()) for network in networks)
        if self.fast and not self.bf16 and all(is_stock_mlp(network, self._quick_kind) for network in networks):
            self._quick, self._quick_target = QuickMLP(self.q_net), QuickMLP(self.q_net_target)

    def _set_training_mode(self, is_training: bool) -> None:
        if self.policy.training != is_training and (self._has_modes or not is_training):
            self.policy.set_training_mode(is_training)

    def _tensors(self, batch: Any) -> PyTorchObs:
        return each(batch, lambda part: torch.as_tensor(part, device=self.device))

    def _sync_target(self, tau: float) -> None:
        if tau == 1:
            with torch.no_grad():
                torch._foreach_copy_(self._target_weights, self._weights)
        else:
            polyak_update(self._weights, self._target_weights, tau)
        polyak_update(self.batch_norm_stats, self.batch_norm_stats_target, 1.0)
        self.replay_buffer.forget_values()

    def _target_masks(self, stored: np.ndarray) -> np.ndarray:
        return stored

    def _target_values(self, batch: Observations, quick: QuickMLP | None) -> np.ndarray:
        if quick:
            return quick.values(batch)
        with torch.no_grad():
            return self.q_net_target(self._tensors(batch)).float().cpu().numpy()

    def _best_values(self, batch: Observations, masks: np.ndarray) -> np.ndarray:
        """Return the target network's values of the best allowed actions."""
        q = self._target_values(batch, self._quick_target)
        return np.where(self._target_masks(masks), q, -np.inf).T.copy().max(axis=0)  # quicker than along short rows

    def _next_values(self, slots: Slots) -> np.ndarray:
        buffer, normalizer = self.replay_buffer, self._observation_normalizer
        values = buffer.next_values[slots]
        stale = np.isnan(values) | (not self.fast or normalizer is not None)
        if stale.any():
            some = among(slots, stale)
            after = buffer.batch(buffer.next_observations, some, normalizer)
            values[stale] = buffer.next_values[some] = self._best_values(after, buffer.next_masks[some])
        return values

    def _targets(self, slots: Slots) -> np.ndarray:
        buffer = self.replay_buffer
        if self.n_steps == 1:
            future = (1 - buffer.terminated(slots)) * buffer.discounts[slots] * self._next_values(slots)
            return buffer.normalized_rewards(slots, self._vec_normalize_env) + future
        steps, goes_on = buffer.onward(slots, self.n_steps)
        traces = goes_on * np.float32(self.trace_decay)
        is_needed = traces < 1
        is_needed[1:] &= goes_on[:-1]
        values = np.zeros_like(traces)
        values[is_needed] = self._next_values(among(steps, is_needed))
        discounts = (1 - buffer.terminated(steps)) * buffer.discounts[steps]
        return lambda_returns(buffer.normalized_rewards(steps, self._vec_normalize_env), discounts, values, traces)

    def _examples(self, slots: Slots) -> tuple[Any, np.ndarray]:
        """Return the observations to learn from, and the targets of the actions that were taken."""
        buffer, normalizer = self.replay_buffer, self._observation_normalizer
        observations: Any = buffer.batch(buffer.observations, slots, normalizer)
        if not (count := round(self.hindsight * len(slots[0]))):
            return observations, self._targets(slots)
        hindsight = Hindsight(buffer, among(slots, slice(count)), normalizer)
        observations["desired_goal"][:count] = hindsight.goals
        relabelled = hindsight.targets(self._require_env(), self._best_values, self._vec_normalize_env)
        return observations, np.append(relabelled, self._targets(among(slots, slice(count, None))))

    def _precision(self) -> contextlib.AbstractContextManager:
        """On some devices, torch refuses even an autocast that is turned off."""
        return torch.autocast(self.device.type, torch.bfloat16) if self.bf16 else contextlib.nullcontext()

    def _loss(self, slots: Slots) -> torch.Tensor:
        buffer = self.replay_buffer
        with self._precision():
            observations, targets = self._examples(slots)
            q = self.q_net(self._tensors(observations)).float()
        taken = q.gather(1, buffer.to_torch(buffer.actions[slots]).long())
        return torch.nn.functional.smooth_l1_loss(taken, buffer.to_torch(targets)[:, None])

    def _gradients(self, slots: Slots) -> float:
        """Give each parameter its clipped gradient, and return the loss."""
        loss = self._loss(slots)
        self.policy.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.q_net.parameters(), self.max_grad_norm)
        return loss.item()

    def _quick_gradients(self, slots: Slots, network: QuickMLP) -> float:
        """Do the same without autograd. The slope of the Huber loss is the error, clipped to 1."""
        buffer = self.replay_buffer
        observations, targets = self._examples(slots)
        q = network.values(observations)
        taken = np.arange(0, q.size, q.shape[1]) + buffer.actions[slots].ravel()
        errors = q.take(taken) - targets
        slopes = np.minimum(np.maximum(errors, -1), 1)
        of_values = np.zeros(q.shape, np.float32)
        of_values.put(taken, slopes / len(q))
        network.backward(of_values, self.max_grad_norm)
        return float(slopes @ (errors - slopes / 2)) / len(q)

    def _center_inputs(self) -> None:
        buffer = self.replay_buffer
        sample = buffer.tensors(buffer.observations, buffer.draw(_CENTERING_SAMPLE), self._observation_normalizer)
        for network in self.q_net, self.q_net_target:
            center_on(network, sample)
        buffer.forget_values()

    def _before_update(self) -> None:
        """Here an agent looks after its hierarchy."""

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self._update_learning_rate(self.policy.optimizer)
        if self.center_inputs and not self.q_net.features_extractor.has_mean:
            self._center_inputs()
        losses = []
        for _ in range(gradient_steps * self._rounds):
            self._before_update()
            self._set_training_mode(True)
            slots = self.replay_buffer.draw(batch_size)
            losses.append(self._quick_gradients(slots, self._quick) if self._quick else self._gradients(slots))
            step_quickly(self.policy.optimizer)
            self._n_updates += 1
        self._rounds = 1
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", sum(losses) / max(len(losses), 1))

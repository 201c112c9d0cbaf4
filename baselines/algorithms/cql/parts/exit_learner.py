"""How the modules of `CompositionalDQN` compete to predict exits, by expectation maximisation."""

from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env import VecNormalize
from torch.nn import functional

from baselines.algorithms.cql.compositional_policy import CompositionalQNetwork
from baselines.algorithms.cql.parts.stage_table import NONE, StageTable
from baselines.deep.buffers import Observations, Slots, SMDPBuffer, among, as_bytes
from baselines.deep.networks import has_fused_adam
from baselines.deep.quick_mlp import step_quickly

_LINEAR_RATE = 0.1
_HIDDEN_RATE = 0.01  # for the networks with a hidden layer
_LEAST_GRADIENT = 1e-5  # Adam would blow up the smaller ones, which idle modules get
_IDLE = 0.01  # a module is idle if no step of a batch is its own with this probability
_BATCH_SIZE = 256
_GATE_EVERY = 4  # updates of the modules
_GATE_FITS = 6  # at most, while the gate picks a wrong module
# The modules have to wait for their detectors, which therefore get more fits at first, and while they miss exits.
_USUAL_FITS, _FITS_IF_WRONG = 0.15, 2  # for each update
_EARLY_FITS, _HEAD_START = 300, 15


class _Steps(NamedTuple):
    rows: np.ndarray  # their stages
    exits: np.ndarray
    after: PyTorchObs


class ExitLearner:
    """It trains a network's exit detectors and its gate. They are small, and learn much faster than the modules."""

    def __init__(
        self, network: CompositionalQNetwork, target: CompositionalQNetwork, stages: StageTable, sparsity: float
    ) -> None:
        self.stages = stages
        self._fits_due = 0.0
        self._missed = 1.0  # the share of recent exits that were not foreseen
        self._network, self._target, self._sparsity = network, target, sparsity
        is_fused = has_fused_adam(network.device)
        groups = [{"params": list(network.exit_net.parameters()), "lr": _HIDDEN_RATE}]
        if network.linear_exits:
            groups.append({"params": list(network.linear_exits.parameters()), "lr": _LINEAR_RATE})
        self._of_detectors = torch.optim.Adam(groups, eps=_LEAST_GRADIENT, fused=is_fused)
        self._of_gate = torch.optim.Adam(network.gate_net.parameters(), _HIDDEN_RATE, fused=is_fused)

    def rows_of(self, batch: Observations) -> np.ndarray:
        """Return the stages of observations as the buffer stores them."""
        return self.stages.rows_of(as_bytes(self._network.split.context_part(batch)))

    def shares(self, buffer: SMDPBuffer, slots: Slots) -> np.ndarray:
        """Return the probability that each of these steps was in a stage of each module."""
        return self.stages.posterior(self.rows_of(buffer.batch(buffer.observations, slots, None)))

    def update(self, buffer: SMDPBuffer, normalizer: VecNormalize | None, n_updates: int, gate_entropy: float) -> None:
        """Do what is due before the modules' next update."""
        self._fits_due += _USUAL_FITS + _EARLY_FITS / (n_updates + _HEAD_START) + _FITS_IF_WRONG * self._missed
        while self._fits_due >= 1:
            self._fits_due -= 1
            if steps := self._read(buffer, buffer.draw(_BATCH_SIZE), normalizer):
                self._fit_detectors(steps)
        if n_updates % _GATE_EVERY == 0:
            self.update_gate(gate_entropy)

    def update_gate(self, entropy_weight: float) -> None:
        for head in self.stages.settle():
            self._network.clear_pair(head)
            self._target.clear_pair(head)
        self._fit_gate(entropy_weight)

    def watch(self, buffer: SMDPBuffer, slots: Slots, normalizer: VecNormalize | None) -> None:
        """Weigh new steps at once. Replay would seldom come to those of a new task."""
        if steps := self._read(buffer, slots, normalizer):
            with torch.no_grad():
                self._weigh(steps)

    def _read(self, buffer: SMDPBuffer, slots: Slots, normalizer: VecNormalize | None) -> _Steps | None:
        """Return these steps, if any count, and tell the table of the exits among them.

        The step at a time limit does not count. `VecNormalize` blurs its context, which would look like an exit.
        """
        slots = among(slots, buffer.timeouts[slots] == 0)
        if not len(slots[0]):
            return None
        rows = self.rows_of(buffer.batch(buffer.observations, slots, None))
        next_rows = np.full(len(rows), NONE)
        if (goes_on := buffer.dones[slots] == 0).any():
            next_rows[goes_on] = self.rows_of(buffer.batch(buffer.next_observations, among(slots, goes_on), None))
        exits = rows != next_rows
        if exits.any():
            before = buffer.tensors(buffer.observations, among(slots, exits), normalizer)
            self.stages.note_exits(rows[exits], next_rows[exits], self._network.split.context(before).cpu().numpy())
        return _Steps(rows, exits, buffer.tensors(buffer.next_observations, slots, normalizer))

    def _weigh(self, steps: _Steps) -> torch.Tensor:
        """Tell the table how well each detector has predicted these steps. Return those log likelihoods."""
        logits = self._network.exit_logits(steps.after, moves_mean=torch.is_grad_enabled())
        exits = torch.as_tensor(steps.exits[:, None], device=logits.device)
        log_likelihoods = functional.logsigmoid(logits.where(exits, -logits))
        self.stages.weigh(steps.rows, log_likelihoods.detach().cpu().numpy())
        return log_likelihoods

    def _fit_detectors(self, steps: _Steps) -> None:
        log_likelihoods = self._weigh(steps)
        shares = torch.as_tensor(self.stages.posterior(steps.rows), device=log_likelihoods.device)
        _descend(self._of_detectors, -(shares * log_likelihoods).sum() / len(shares))
        if steps.exits.any():
            foreseen = (shares * log_likelihoods.detach().exp()).sum(dim=1)[steps.exits].mean().item()
            self._missed += 0.05 * (1 - foreseen - self._missed)
        self._shrink(is_active=shares.amax(dim=0) > _IDLE)

    def _shrink(self, is_active: torch.Tensor) -> None:
        """This is the proximal step of an L1 penalty. Without it, a detector learns its first few exits by heart.

        An idle module is spared, or it would forget a subgoal as soon as no task needs it.
        """
        if (linear := self._network.linear_exits) is None:
            return
        hidden, weights = next(self._network.exit_net.parameters()).detach(), linear.weight.detach()
        hidden.copy_(functional.softshrink(hidden, self._sparsity * _HIDDEN_RATE))
        weights[is_active] = functional.softshrink(weights[is_active], self._sparsity * _LINEAR_RATE)

    def _fit_gate(self, entropy_weight: float) -> None:
        """Teach the gate's network what the table has found, since a policy acts by its networks alone."""
        rows, inputs = self.stages.examples(_BATCH_SIZE)
        if not len(rows):
            return
        contexts, modules, heads = (
            torch.as_tensor(array, device=self._network.device) for array in (inputs, *self.stages.choices(rows))
        )
        for _ in range(_GATE_FITS):
            of_modules, of_heads = self._network.gate_logits(contexts)
            loss = functional.cross_entropy(of_modules, modules) + functional.cross_entropy(of_heads, heads + 1)
            _descend(self._of_gate, loss - entropy_weight * of_modules.log_softmax(dim=1).mean())
            if of_modules.argmax(dim=1).equal(modules):
                return


def _descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    """It leaves no gradients, so the policy's own optimizer passes these weights over."""
    loss.backward()
    step_quickly(optimizer)
    optimizer.zero_grad()

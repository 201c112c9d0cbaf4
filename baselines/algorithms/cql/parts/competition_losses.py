"""The two losses by which the modules of `CompositionalDQN` compete for the gate.

`log_prior` is the gate's output. `values` are the modules' for the action taken, and `next_values` their best at the
next observation. All three are [transition, module]. Each module bootstraps from itself, as in our tabular CQ-L.
"""

from typing import NamedTuple

from stable_baselines3.common.type_aliases import PyTorchObs
from torch import Tensor
from torch.nn import functional


class Transitions(NamedTuple):
    """A batch. From `actions` on they are columns, which broadcast over the modules."""

    before: PyTorchObs
    after: PyTorchObs
    context: Tensor
    next_context: Tensor
    next_masks: Tensor
    actions: Tensor
    rewards: Tensor
    discounts: Tensor  # 0 after a termination
    ended: Tensor
    exits: Tensor  # the episode has terminated, or the context has changed

    def taken(self, outputs: Tensor) -> Tensor:
        """Of [transition, module, action], return the entries of the actions that were taken."""
        return outputs.take_along_dim(self.actions[:, None], dim=2)[:, :, 0]


def value_competition(
    batch: Transitions, log_prior: Tensor, values: Tensor, next_values: Tensor, payoff: float, sigma: float
) -> Tensor:
    """Return Appendix B's negative log likelihood. Its gradient weights each module's error by its posterior."""
    targets = (batch.rewards + batch.discounts * next_values).where(batch.ended | ~batch.exits, payoff)
    log_likelihoods = -((targets - values) ** 2) / (2 * sigma**2)
    return -(log_prior + log_likelihoods).logsumexp(dim=1).mean()


def exit_competition(
    batch: Transitions, log_prior: Tensor, values: Tensor, next_values: Tensor, payoff: float, exit_logits: Tensor
) -> Tensor:
    """Return that loss over whether a step ends the stage. Each module learns the way to the exits that it predicts.

    An episode's last reward belongs to that exit alone, so the other modules learn nothing from it.
    """
    log_likelihoods = functional.logsigmoid(exit_logits.where(batch.exits, -exit_logits))
    mixture_loss = -(log_prior + log_likelihoods).logsumexp(dim=1).mean()

    is_own_exit = exit_logits.detach().sigmoid()
    going_on = batch.rewards + batch.discounts * next_values
    targets = (is_own_exit * payoff + (1 - is_own_exit) * going_on).where(~batch.ended, batch.rewards)
    errors = functional.smooth_l1_loss(values, targets, reduction="none")
    return mixture_loss + (errors * is_own_exit.where(batch.ended, 1.0)).mean()

"""The losses of the modules of `CompositionalDQN`.

`log_prior` is the gate's output. `values` are the modules' for the action taken, and `next_values` their best at the
next observation. All three are [transition, module]. Each module bootstraps from itself, as in our tabular CQ-L.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from baselines.deep.buffers import Observations


class Transitions(NamedTuple):
    """A batch. From `actions` on they are columns, which broadcast over the modules."""

    before: Observations
    after: Observations
    next_masks: Tensor
    actions: Tensor
    rewards: Tensor
    discounts: Tensor  # 0 after a termination
    ended: Tensor
    shares: Tensor | None = None  # how much of each transition is for each module, unless all of it is for all

    def taken(self, outputs: Tensor) -> Tensor:
        """Of [transition, module, action], return the entries of the actions that were taken."""
        return outputs.gather(2, self.actions[:, None].expand(-1, outputs.shape[1], 1))[:, :, 0]

    def best(self, next_outputs: Tensor) -> Tensor:
        """Of [transition, module, action], return the entries of the best actions that are allowed next."""
        by_action = next_outputs.permute(2, 0, 1).contiguous()  # quicker than a maximum along short rows
        if not self.next_masks.all():
            by_action = by_action.where(self.next_masks.T[:, :, None], -torch.inf)
        return by_action.amax(dim=0)

    def going_on(self, next_values: Tensor) -> Tensor:
        return self.rewards + self.discounts * next_values


def value_competition(log_prior: Tensor, values: Tensor, targets: Tensor, sigma: float) -> Tensor:
    """Return Appendix B's negative log likelihood. Its gradient weights each module's error by its posterior."""
    log_likelihoods = -((targets - values) ** 2) / (2 * sigma**2)
    return -(log_prior + log_likelihoods).logsumexp(dim=1).mean()


def module_targets(batch: Transitions, next_values: Tensor, is_own_exit: Tensor, payoff: float) -> Tensor:
    """Each module learns the way to the exits that it predicts, whichever stage the step belonged to."""
    return batch.going_on(next_values).lerp(torch.full_like(next_values, payoff), is_own_exit * ~batch.ended)


def pair_targets(batch: Transitions, next_values: Tensor, second_values: Tensor, is_own_exit: Tensor) -> Tensor:
    """A pair of modules learns the way to the first one's exit, and goes on from there with the second one's value."""
    return batch.going_on(next_values.lerp(second_values, is_own_exit))


def weighted_loss(values: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Return the Huber loss, summed over the modules."""
    return (weights * functional.smooth_l1_loss(values, targets, reduction="none")).sum() / len(values)

"""Compositional Q-learning (Singh 1992) with networks in place of tables. docs/cq-l.md describes it."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import PyTorchObs
from torch.nn import functional

from baselines.algorithms.cql.compositional_policy import (
    CompositionalCnnPolicy,
    CompositionalMultiInputPolicy,
    CompositionalPolicy,
    CompositionalQNetwork,
)
from baselines.algorithms.cql.parts.competition_losses import Transitions, exit_competition, value_competition
from baselines.deep.buffers import Observations, Slots
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import _checks
from compose_envs.envs.observations import TASK_KEYS

MAX_MODULES = 1_000
_USUAL_PAYOFF = 0.95  # that of Singh's room


class CompositionalDQN(SMDPDQN):
    """Q-modules that see the world, and a gate and a bias that see the context: the task and the progress through it.

    It needs a composite env whose `obs_type` is "augmented", "awaited", "factored" or "pixels", or `CompositeTask`. It
    takes the arguments of `SMDPDQN`.

    :param n_modules: best more than there are goals. Without spare modules, two goals often share one for a long time.
    :param competition: what the modules compete to predict. With "exits" it is the steps that end a stage of a task,
        as in CQ-L+. With "values" it is their own targets, as in Appendix B, with the noise `sigma`.
    :param payoff: a module's target on the step that ends a stage: the reward of an elemental task's last step. By
        default it is read from the env, and is 0.95 on an env that does not say.
    :param gate_entropy: the weight of a loss that keeps the gate from ruling a module out for good.
    :param context_start: the entry of a vector, or the row of an image, at which the context begins. Our envs know it.
    """

    policy_aliases = {
        "MlpPolicy": CompositionalPolicy,
        "CnnPolicy": CompositionalCnnPolicy,
        "MultiInputPolicy": CompositionalMultiInputPolicy,
    }
    fixed_settings = ("context_start", "competition")
    q_net: CompositionalQNetwork
    q_net_target: CompositionalQNetwork

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        n_modules: int = 8,
        competition: str = "exits",
        sigma: float = 0.3,
        payoff: float | None = None,
        gate_entropy: float = 1e-3,
        context_start: int | None = None,
        **kwargs: Any,
    ) -> None:
        self.n_modules = _checks.count("n_modules", n_modules, 1, MAX_MODULES)
        self.competition = _checks.choice("competition", competition, ["exits", "values"])
        self.sigma = _checks.number("sigma", sigma, 1e-6, 1e6)
        self.payoff = None if payoff is None else _checks.number("payoff", payoff)
        self.gate_entropy = _checks.number("gate_entropy", gate_entropy, 0)
        self.context_start = context_start
        super().__init__(policy, env, *args, **kwargs)

    def idle_arguments(self) -> dict[str, str]:
        idle = {"sigma": 'it is the noise in competition="values"'} if self.competition == "exits" else {}
        for name in ("n_steps", "hindsight"):
            idle[name] = "a module learns from single steps, toward its own exit"
        return super().idle_arguments() | idle

    def _setup_model(self) -> None:
        self.context_start = self._checked_context_start()
        if self.payoff is None:
            self.payoff = self._last_steps_reward()
        given = self.policy_kwargs
        self.policy_kwargs = given | {"n_modules": self.n_modules, "context_start": self.context_start}
        super()._setup_model()
        self.policy_kwargs = given

    def _last_steps_reward(self) -> float:
        parts = ("step_reward", "success_reward")
        if self.env is None or not all(map(self.env.has_attr, parts)):
            return _USUAL_PAYOFF
        return sum(self.env.get_attr(part)[0] for part in parts)

    def _checked_context_start(self) -> int | None:
        space, start = self.observation_space, self.context_start
        if isinstance(space, spaces.Dict) and set(space) & set(TASK_KEYS):
            if start is not None:
                _checks.no_effect("context_start", "the keys of this observation say what the context is")
            return None
        if start is None and self.env is not None and self.env.has_attr("context_start"):
            start = self.env.get_attr("context_start")[0]
        shape = space.shape or ()
        if start is None or len(shape) not in (1, 3) or not isinstance(space, spaces.Box | spaces.MultiDiscrete):
            raise ValueError(
                f"CompositionalDQN cannot tell the task from the world in {space}. Use CompositeTask, or a composite "
                'env with the obs_type "augmented", "awaited", "factored" or "pixels", or pass context_start.'
            )
        length = shape[1] if len(shape) == 3 else shape[0]  # SB3 has put an image's channels first
        return _checks.count("context_start", start, 1, length - 1)

    def gate(self, observation: Observations) -> np.ndarray:
        """Return the probability of each module, for one observation or a batch."""
        batch, is_batch = self.policy.obs_to_tensor(observation)
        with torch.no_grad():
            shares = self.q_net.gate_net(self.q_net.split.context(batch)).softmax(dim=1).cpu().numpy()
        return shares if is_batch else shares[0]

    def _action_values(self, batch: PyTorchObs, deterministic: bool) -> torch.Tensor:
        return self.q_net(batch, samples_module=not deterministic)

    def _transitions(self, slots: Slots) -> Transitions:
        buffer, normalizer, split = self.replay_buffer, self._observation_normalizer, self.q_net.split
        before = buffer.tensors(buffer.observations, slots, normalizer)
        after = buffer.tensors(buffer.next_observations, slots, normalizer)
        context, next_context = split.context(before), split.context(after)
        ended = buffer.to_torch(buffer.terminated(slots))[:, None] > 0
        return Transitions(
            before=before,
            after=after,
            context=context,
            next_context=next_context,
            next_masks=buffer.to_torch(buffer.next_masks[slots]),
            actions=buffer.to_torch(buffer.actions[slots]).long(),
            rewards=buffer.to_torch(buffer.normalized_rewards(slots, self._vec_normalize_env))[:, None],
            discounts=buffer.to_torch(buffer.discounts[slots])[:, None] * ~ended,
            ended=ended,
            exits=ended | (context != next_context).any(dim=1, keepdim=True),
        )

    def _loss(self, slots: Slots) -> torch.Tensor:
        batch, net, target_net = self._transitions(slots), self.q_net, self.q_net_target
        with self._precision():
            features = net.world_features(batch.before).float()
            with torch.no_grad():
                next_q = target_net.module_values(target_net.world_features(batch.after)).float()
        next_values = next_q.where(batch.next_masks[:, None], -torch.inf).amax(dim=2)
        values = batch.taken(net.module_values(features))
        log_prior = net.gate_net(batch.context).log_softmax(dim=1)
        assert self.payoff is not None
        if self.competition == "values":
            loss = value_competition(batch, log_prior, values, next_values, self.payoff, self.sigma)
        else:
            loss = exit_competition(batch, log_prior, values, next_values, self.payoff, net.exit_logits(batch.after))
        loss = loss - self.gate_entropy * log_prior.mean()
        chosen_value = values.detach().gather(1, log_prior.argmax(dim=1, keepdim=True))
        return loss + self._bias_loss(batch, chosen_value, next_values)

    def _bias_loss(self, batch: Transitions, chosen_value: torch.Tensor, next_values: torch.Tensor) -> torch.Tensor:
        """K makes up the difference between the chosen module's value and the desired output D (Equation 3)."""
        with torch.no_grad():
            next_module = self.q_net.gate_net(batch.next_context).argmax(dim=1, keepdim=True)
            next_output = next_values.gather(1, next_module) + self.q_net_target.bias_net(batch.next_context)
        desired = batch.rewards + batch.discounts * next_output
        return functional.smooth_l1_loss(chosen_value + self.q_net.bias_net(batch.context), desired)

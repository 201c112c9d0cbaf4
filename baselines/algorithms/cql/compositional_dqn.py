"""Compositional Q-learning (Singh 1992) with networks in place of tables. docs/cq-l.md describes it."""

from typing import Any

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env import VecFrameStack
from torch.nn import functional

from baselines.agent_base.agent import make_env
from baselines.agent_base.vec_stacks import layers_of
from baselines.algorithms.cql.compositional_policy import (
    CompositionalCnnPolicy,
    CompositionalMultiInputPolicy,
    CompositionalPolicy,
    CompositionalQNetwork,
)
from baselines.algorithms.cql.parts import competition_losses as losses
from baselines.algorithms.cql.parts.competition_losses import Transitions
from baselines.algorithms.cql.parts.exit_learner import ExitLearner
from baselines.algorithms.cql.parts.stage_table import StageTable
from baselines.deep.buffers import Observations, Slots, SMDPBuffer, among
from baselines.deep.decisions import Decisions
from baselines.deep.defaults import with_defaults
from baselines.deep.quick_mlp import QuickMLP
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import _checks
from compose_envs.envs.observations import TASK_KEYS
from compose_envs.wrappers.actor import Actor

MAX_MODULES = 1_000
_USUAL_PAYOFF = 0.95  # that of Singh's room
_LONGEST_SHOWN = 500  # steps of an episode in `stage_modules`
_USUAL_MODULES = {"exits": 16, "values": 8}
_DEFAULTS = {"gamma": 0.9}


class CompositionalDQN(SMDPDQN):
    """Q-modules that see the world, and a gate and a bias that see the context: the task and the progress through it.

    It needs a composite env whose `obs_type` is "augmented", "awaited", "factored" or "pixels", or `CompositeTask`. It
    takes the arguments of `SMDPDQN`.

    :param n_modules: by default 16, or 8 for "values". Keep it above the number of goals, or two may share a module.
    :param competition: what the modules compete to predict. With "exits" it is the steps that end a stage of a task,
        as in CQ-L+. With "values" it is their own targets, as in Appendix B, with the noise `sigma`.
    :param n_pairs: the heads that look ahead. Each learns which of a module's exits best suits the module after it.
    :param exit_sparsity: the strength of an L1 penalty on the exit detectors. With 0, they also lack their linear part.
    :param shares_steps: let every module learn from every step. If false, it learns only from its own stages.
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
    fixed_settings = ("context_start", "competition", "n_pairs", "exit_sparsity")
    q_net: CompositionalQNetwork
    q_net_target: CompositionalQNetwork
    _quick_kind = CompositionalQNetwork
    _stages: StageTable

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        n_modules: int | None = None,
        competition: str = "exits",
        n_pairs: int = 32,
        exit_sparsity: float = 0.2,
        shares_steps: bool = True,
        sigma: float = 0.3,
        payoff: float | None = None,
        gate_entropy: float = 1e-3,
        context_start: int | None = None,
        **kwargs: Any,
    ) -> None:
        self.competition = _checks.choice("competition", competition, _USUAL_MODULES)
        n_modules = _USUAL_MODULES[competition] if n_modules is None else n_modules
        self.n_modules = _checks.count("n_modules", n_modules, 1, MAX_MODULES)
        self.n_pairs = _checks.count("n_pairs", n_pairs, 0, MAX_MODULES)
        self.exit_sparsity = _checks.number("exit_sparsity", exit_sparsity, 0, 1)
        self.shares_steps = _checks.flag("shares_steps", shares_steps)
        self.sigma = _checks.number("sigma", sigma, 1e-6, 1e6)
        self.payoff = None if payoff is None else _checks.number("payoff", payoff)
        self.gate_entropy = _checks.number("gate_entropy", gate_entropy, 0)
        self.context_start = context_start
        env = make_env(env)
        if competition == "exits":
            kwargs = with_defaults(_DEFAULTS, env, args, kwargs)
        super().__init__(policy, env, *args, **kwargs)

    def idle_arguments(self) -> dict[str, str]:
        idle = {"sigma": 'it is the noise in competition="values"'}
        if self.competition == "values":
            idle = dict.fromkeys(("n_pairs", "exit_sparsity", "shares_steps"), 'it is for competition="exits"')
        for name in ("n_steps", "hindsight"):
            idle[name] = "a module learns from single steps, toward its own exit"
        return super().idle_arguments() | idle

    def _setup_model(self) -> None:
        self.context_start = self._checked_context_start()
        if self.payoff is None:
            self.payoff = self._last_steps_reward()
        given = self.policy_kwargs
        self.policy_kwargs = given | {"n_modules": self.n_modules, "context_start": self.context_start}
        if self.competition == "exits":
            self.policy_kwargs |= {"n_pairs": self.n_pairs, "has_linear_exits": self.exit_sparsity > 0}
        super()._setup_model()
        self.policy_kwargs = given
        self._clear_unused_bias()
        self._start_stages(vars(self).get("_stages"))  # which a file may have brought

    def _clear_unused_bias(self) -> None:
        """Only the competition for values learns a bias. A random one would shift the other's Q-values."""
        if self.competition == "exits":
            self.q_net.clear_bias()
            self.q_net_target.clear_bias()

    def _start_stages(self, stages: StageTable | None) -> None:
        net = self.q_net
        self._stages = StageTable(net.n_modules, net.n_pairs, net.context_size) if stages is None else stages
        self._exit_learner = ExitLearner(net, self.q_net_target, self._stages, self.exit_sparsity)

    def _look_at_networks(self) -> None:
        super()._look_at_networks()
        if self.competition == "values":  # whose one loss also trains the gate and the bias
            self._quick = self._quick_target = None

    def _on_new_parameters(self, new_structure: bool) -> None:
        """The table's evidence was about the detectors that have been replaced."""
        super()._on_new_parameters(new_structure)
        self._start_stages(None)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_exit_learner"]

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
        if any(isinstance(layer, VecFrameStack) for layer in layers_of(self.env)) and len(space.shape or ()) == 1:
            raise ValueError("In a stack of vectors, CompositionalDQN cannot tell the task from the world.")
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
            shares = self.q_net.gate_logits(self.q_net.split.context(batch))[0].softmax(dim=1).cpu().numpy()
        return shares if is_batch else shares[0]

    def stage_modules(self, env: gym.Env) -> dict[str, list[int]]:
        """Play each task of a composite env greedily, and return the module of each stage that it has come to."""
        names = env.get_wrapper_attr("task_set").texts
        return {name: self._modules_in_episode(env, task) for task, name in enumerate(names)}

    def _modules_in_episode(self, env: gym.Env, task: int) -> list[int]:
        observation, info = env.reset(seed=0, options={"task": task})
        actor, modules, stage = Actor(self, env), [], None
        for _ in range(_LONGEST_SHOWN):
            context = self.q_net.split.context(self.policy.obs_to_tensor(observation)[0])
            if stage is None or not context.equal(stage):
                modules.append(int(self.gate(observation).argmax()))
            stage = context
            observation, _, terminated, truncated, info = env.step(actor.act(observation, info))
            if terminated or truncated:
                break
        return modules

    def _action_values(self, batch: PyTorchObs, deterministic: bool) -> torch.Tensor:
        return self.q_net(batch, samples_module=not deterministic and self.competition == "values")

    def _head_values(self, batch: Observations, network: CompositionalQNetwork, quick: QuickMLP | None) -> torch.Tensor:
        if quick:
            return torch.from_numpy(quick.values(network.split.world(batch))).unflatten(
                1, (-1, int(self.action_space.n))
            )
        with self._precision():
            features = network.world_features(self._tensors(batch)).float()
        return network.module_values(features)

    def _greedy_actions(self, masks: np.ndarray) -> np.ndarray:
        """In training, weight the modules by the table, which knows of an exit before the gate's network does."""
        if self.competition == "values":
            return super()._greedy_actions(masks)
        rows = self._exit_learner.rows_of(self._last_stored_obs)
        with torch.no_grad():
            values = self._head_values(self._last_obs, self.q_net, self._quick).cpu().numpy()
        return np.where(masks, (self._stages.mixture(rows)[:, None] @ values)[:, 0], -np.inf).argmax(axis=1)

    def _transitions(self, slots: Slots) -> Transitions:
        buffer, normalizer = self.replay_buffer, self._observation_normalizer
        ended = buffer.to_torch(buffer.terminated(slots))[:, None] > 0
        return Transitions(
            before=buffer.batch(buffer.observations, slots, normalizer),
            after=buffer.batch(buffer.next_observations, slots, normalizer),
            next_masks=buffer.to_torch(buffer.next_masks[slots]),
            actions=buffer.to_torch(buffer.actions[slots]).long(),
            rewards=buffer.to_torch(buffer.normalized_rewards(slots, self._vec_normalize_env))[:, None],
            discounts=buffer.to_torch(buffer.discounts[slots])[:, None] * ~ended,
            ended=ended,
            shares=None if self.shares_steps else buffer.to_torch(self._exit_learner.shares(buffer, slots)),
        )

    @property
    def _needs_whole_rows(self) -> bool:
        return self.competition == "exits"

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        if self.competition == "values" or not self._n_updates:
            return super()._store(buffer, step)
        is_new = ~self._stages.has_had_exit(self._exit_learner.rows_of(self._last_stored_obs))
        super()._store(buffer, step)
        if is_new.any():
            self._exit_learner.watch(buffer, among(buffer.latest(), is_new), self._observation_normalizer)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        """After `load`, the buffer is empty. Until it has filled up again, replay would only spoil the modules."""
        buffer = self.replay_buffer
        if self.competition == "exits" and not buffer.full and buffer.size() * buffer.n_envs < self.learning_starts:
            self._exit_learner.update_gate(self.gate_entropy)
        else:
            super().train(gradient_steps, batch_size)

    def _restart(self, weights: dict[str, torch.Tensor]) -> None:
        super()._restart(weights)
        self._clear_unused_bias()
        self._start_stages(None)

    def _before_update(self) -> None:
        if self.competition == "exits":
            buffer, normalizer = self.replay_buffer, self._observation_normalizer
            self._exit_learner.update(buffer, normalizer, self._n_updates, self.gate_entropy)

    def _loss(self, slots: Slots) -> torch.Tensor:
        batch = self._transitions(slots)
        return self._loss_of(batch, self._head_values(batch.before, self.q_net, None))

    def _quick_gradients(self, slots: Slots, network: QuickMLP) -> float:
        batch = self._transitions(slots)
        q = self._head_values(batch.before, self.q_net, network).requires_grad_()
        loss = self._loss_of(batch, q)
        (slopes,) = torch.autograd.grad(loss, q)
        network.backward(slopes.flatten(1).numpy(), self.max_grad_norm)
        return loss.item()

    def _loss_of(self, batch: Transitions, q: torch.Tensor) -> torch.Tensor:
        with torch.no_grad():
            next_q = self._head_values(batch.after, self.q_net_target, self._quick_target)
        loss = self._exit_loss if self.competition == "exits" else self._value_competition
        return loss(batch, batch.taken(q), next_q)

    def _exit_loss(self, batch: Transitions, values: torch.Tensor, next_q: torch.Tensor) -> torch.Tensor:
        """An episode's last reward belongs to its exit alone, so the other modules learn nothing from that step."""
        assert self.payoff is not None
        with torch.no_grad():
            is_own_exit = self.q_net.exit_logits(self._tensors(batch.after)).sigmoid()
        next_values = batch.best(next_q[:, : self.n_modules])
        targets = losses.module_targets(batch, next_values, is_own_exit, self.payoff)
        weights = is_own_exit.where(batch.ended, 1.0)
        if batch.shares is not None:
            weights = weights * batch.shares
        if pairs := self._stages.pairs:
            first, second = torch.tensor(list(pairs), device=self.device).T
            heads = self.n_modules + torch.tensor(list(pairs.values()), device=self.device)
            next_of_pairs = batch.best(next_q.index_select(1, first) + next_q.index_select(1, heads))
            of_pairs = losses.pair_targets(batch, next_of_pairs, next_values[:, second], is_own_exit[:, first])
            has_won = batch.ended & (batch.rewards >= self.payoff - 1e-6)  # where a pair would have gone on
            values = torch.cat([values[:, : self.n_modules], values.index_select(1, heads)], dim=1)
            weights = torch.cat([weights, weights[:, first] * ~has_won], dim=1)
            targets = torch.cat([targets, of_pairs - targets[:, first]], dim=1)
        return losses.weighted_loss(values[:, : targets.shape[1]], targets, weights)

    def _value_competition(self, batch: Transitions, values: torch.Tensor, next_q: torch.Tensor) -> torch.Tensor:
        assert self.payoff is not None
        context, next_context = (self.q_net.split.context(self._tensors(one)) for one in (batch.before, batch.after))
        next_values = batch.best(next_q)
        is_new_stage = (context != next_context).any(dim=1, keepdim=True) & ~batch.ended
        targets = batch.going_on(next_values).where(~is_new_stage, self.payoff)
        log_prior = self.q_net.gate_net(context).log_softmax(dim=1)
        loss = losses.value_competition(log_prior, values, targets, self.sigma) - self.gate_entropy * log_prior.mean()

        # The bias K makes up the difference between the chosen module's value and the desired output D (Equation 3).
        chosen_value = values.detach().gather(1, log_prior.argmax(dim=1, keepdim=True))
        with torch.no_grad():
            next_module = self.q_net.gate_net(next_context).argmax(dim=1, keepdim=True)
            desired = batch.going_on(next_values.gather(1, next_module) + self.q_net_target.bias_net(next_context))
        return loss + functional.smooth_l1_loss(chosen_value + self.q_net.bias_net(context), desired)

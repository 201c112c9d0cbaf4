"""DQN for a semi-Markov decision process (Bradtke and Duff 1995; Sutton, Precup and Singh 1999)."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import ArrayLike
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import GymEnv, PyTorchObs, RolloutReturn, TrainFreq, TrainFrequencyUnit
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy

from baselines.agent_base.masks_and_rewards import MaskReader, checked_mask
from baselines.agent_base.model_files import written_whole
from baselines.deep.buffers import DictSMDPBuffer, Observations, SMDPBuffer, Transitions, each
from baselines.deep.decisions import Decisions, decide
from baselines.deep.exploring_learner import ExploringLearner
from baselines.deep.networks import (
    has_fused_adam,
    keep_own_kernel,
    layer_arguments,
    optimizer_arguments,
    with_small_values,
)
from baselines.deep.novelty import check_progress
from baselines.deep.quick_mlp import QuickMLP
from baselines.deep.recall import Recall
from baselines.deep.stage_policy import StagePolicy
from baselines.deep.targets import check_goals
from compose_envs import _checks

Policy = str | type[DQNPolicy]
Env = GymEnv | str | None


class SMDPDQN(ExploringLearner):
    """SB3's DQN for actions of different lengths, with masks. It takes DQN's arguments, counted in primitive steps.

    :param discount: "duration" discounts by γ^duration. "decision" makes any action cost one γ and its last reward.
    :param exploration_steps: the steps over which ε falls, in place of `exploration_fraction` of the first `learn`.
    :param revisit_eps: one more chance of a random action, at an observation that its episode has already had.
    :param recall: the chance, at such an observation, of the action that has led from there to the quickest success.
    :param trace_decay: the λ of the returns over `n_steps` decisions. They stop short of any exploratory action.
    :param layer_norm: normalise each hidden layer, and start with values near 0.
    :param center_inputs: subtract the mean of the observations before `learning_starts`, which helps on one-hot views.
    :param weight_decay: that of AdamW, which then replaces Adam.
    :param novelty_bonus: the reward that it adds for an observation that is new in its episode.
    :param progress_bonus: the same for a new stage of a task, which it reads off the keys of a composite env's `Dict`.
    :param hindsight: the share of a batch that gets a goal from later in its episode, as in HER.
    :param fast: use fused Adam, keep the target network's values between its syncs, and run a stock MLP on a CPU
        without autograd. It changes only rounding.
    :param bf16: run updates in bfloat16, which pays only on hardware that has it.
    """

    policy_aliases = {**ExploringLearner.policy_aliases, "StagePolicy": StagePolicy}

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: Any,
        discount: str = "duration",
        exploration_steps: int | None = None,
        revisit_eps: float = 0.0,
        recall: float = 0.0,
        trace_decay: float = 1.0,
        layer_norm: bool = False,
        center_inputs: bool = False,
        weight_decay: float = 0.0,
        novelty_bonus: float = 0.0,
        progress_bonus: float = 0.0,
        hindsight: float = 0.0,
        fast: bool = True,
        bf16: bool = False,
        _init_setup_model: bool = True,
        **kwargs: Any,
    ) -> None:
        self.discount = _checks.choice("discount", discount, ["duration", "decision"])
        if exploration_steps is not None:
            exploration_steps = _checks.count("exploration_steps", exploration_steps)
        self.exploration_steps = exploration_steps
        self.revisit_eps = _checks.number("revisit_eps", revisit_eps, 0, 1)
        self.recall = _checks.number("recall", recall, 0, 1)
        self.trace_decay = _checks.number("trace_decay", trace_decay, 0, 1)
        self.layer_norm = _checks.flag("layer_norm", layer_norm)
        self.center_inputs = _checks.flag("center_inputs", center_inputs)
        self.weight_decay = _checks.number("weight_decay", weight_decay, 0)
        self.novelty_bonus = _checks.number("novelty_bonus", novelty_bonus, 0)
        self.progress_bonus = _checks.number("progress_bonus", progress_bonus, 0)
        self.hindsight = _checks.number("hindsight", hindsight, 0, 1)
        self.fast = _checks.flag("fast", fast)
        self.bf16 = _checks.flag("bf16", bf16)
        if isinstance(policy, str):
            _checks.choice("policy", policy, self.policy_aliases)
        kwargs["_init_setup_model"] = False
        super().__init__(policy, self._own(env), *args, **kwargs)
        has_other_buffer = self.replay_buffer_class not in (None, SMDPBuffer, DictSMDPBuffer)
        if has_other_buffer or self.optimize_memory_usage:
            raise ValueError(
                "This agent has its own buffer, so replay_buffer_class and optimize_memory_usage are out. For HER, "
                "pass hindsight=0.8."
            )
        for name in ("gamma", "tau", "exploration_fraction", "exploration_initial_eps", "exploration_final_eps"):
            _checks.number(name, getattr(self, name), 0, 1)
        if not callable(self.learning_rate):
            _checks.number("learning_rate", self.learning_rate, 0)
        for name in ("buffer_size", "batch_size", "target_update_interval", "n_steps"):
            setattr(self, name, _checks.count(name, getattr(self, name)))
        self._since_sync = self._since_training = self._last_steps = 0
        self._rounds = 1
        self._schedule_length: int | None = None
        self._masks: Any = None
        self._recall = Recall()
        self._seen_masks = {}
        self._ever_allowed = None
        if _init_setup_model:
            self._setup_model()
            self._refuse_idle_arguments(self._defaults())

    def idle_arguments(self) -> dict[str, str]:
        idle = {}
        if self.exploration_steps:
            idle["exploration_fraction"] = "exploration_steps says how long ε falls"
        if self.n_steps == 1:
            idle["trace_decay"] = "n_steps is 1"
        if self.takes_single_steps:
            idle["discount"] = "every action of the env takes one step"
        return idle

    def _setup_model(self) -> None:
        for space in (self.action_space, self.observation_space):
            if isinstance(space, spaces.Discrete) and space.start != 0:
                raise ValueError(
                    f"SB3's networks need Discrete spaces that start at 0, not {space}. Shift it with Gymnasium's "
                    "TransformAction or TransformObservation."
                )
        self.replay_buffer_class = DictSMDPBuffer if isinstance(self.observation_space, spaces.Dict) else SMDPBuffer
        if self.hindsight:
            self._check_hindsight()
        if self.progress_bonus:
            check_progress(self.observation_space)
        given = self.policy_kwargs
        self.policy_kwargs = given | layer_arguments(given, self.observation_space, self.layer_norm, self.center_inputs)
        self.policy_kwargs |= optimizer_arguments(given, self.weight_decay, self.fast and has_fused_adam(self.device))
        n_steps, self.n_steps = self.n_steps, 1  # or SB3 warns that its own buffer will not see to them
        super()._setup_model()
        self.n_steps = n_steps
        self.policy_kwargs = given
        if self.layer_norm:
            self.q_net_target.load_state_dict(with_small_values(self.q_net).state_dict())
        self.replay_buffer.gamma = self.gamma
        self.policy.optimizer.register_load_state_dict_pre_hook(keep_own_kernel)

    def _check_hindsight(self) -> None:
        check_goals("hindsight", self.observation_space)
        if self.env is not None and not self.env.has_attr("compute_reward"):
            raise ValueError("hindsight needs an env with the method compute_reward.")

    def _setup_learn(
        self, total_timesteps: int, callback: Any = None, reset_num_timesteps: bool = True, *args: Any
    ) -> tuple[int, BaseCallback]:  # type: ignore[override]
        resets = self._starts_anew(reset_num_timesteps)
        total, callback = super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args)
        self._reader = MaskReader(self._require_env())
        if resets or self._masks is None:
            self._on_reset()
        if reset_num_timesteps or self._schedule_length is None:  # otherwise ε goes on from where it was
            self._schedule_length = total
            self._since_training = 0
        self.replay_buffer.forget_values()
        self._look_at_networks()
        return total, callback

    def _on_new_parameters(self, new_structure: bool) -> None:
        self.replay_buffer.forget_values()

    def _excluded_save_params(self) -> list[str]:
        of_networks = "_has_modes", "_quick", "_quick_target", "_weights", "_target_weights"
        return [*super()._excluded_save_params(), *of_networks]

    def save_replay_buffer(self, path: str | Path | io.BufferedIOBase) -> None:
        with written_whole(path, ".pkl") as file:
            super().save_replay_buffer(file)

    def load_replay_buffer(self, path: str | Path | io.BufferedIOBase, truncate_last_traj: bool = True) -> None:
        own = self.replay_buffer
        super().load_replay_buffer(path, truncate_last_traj)
        if not isinstance(self.replay_buffer, SMDPBuffer):
            self.replay_buffer = own
            raise ValueError(f"{path} has no durations or masks. {type(self).__name__} needs a buffer that it saved.")
        if (n_envs := self.replay_buffer.n_envs) != self.n_envs and self._needs_whole_rows:
            self.replay_buffer = own
            raise ValueError(f"{path} is a buffer for {n_envs} envs, and this model has {self.n_envs}.")
        self.replay_buffer.gamma = self.gamma
        self.replay_buffer.forget_values()
        self.replay_buffer.end_episodes()

    @property
    def _needs_whole_rows(self) -> bool:
        """Say whether each env's steps must stay in a column of the buffer."""
        return self.n_steps > 1 or self.hindsight > 0

    def _on_reset(self) -> None:
        self._masks = MaskReader(self._require_env()).current()
        self.replay_buffer.end_episodes()
        self._novelty = None

    def _on_new_task(self, new_goal: bool) -> None:
        self._on_reset()
        if new_goal:
            self._recall = Recall()
            network = self.policy.make_q_net()
            if self.center_inputs:  # the empty buffer could not give a new mean
                network.features_extractor.load_state_dict(self.q_net.features_extractor.state_dict())
            self._restart((with_small_values(network) if self.layer_norm else network).state_dict())

    def _restart(self, weights: dict[str, torch.Tensor]) -> None:
        self.q_net.load_state_dict(weights)
        self.q_net_target.load_state_dict(weights)
        self.policy.optimizer.state.clear()
        self.replay_buffer.reset()

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        train_freq: TrainFreq,
        replay_buffer: ReplayBuffer,
        action_noise: object = None,
        learning_starts: int = 0,
        log_interval: int | None = None,
    ) -> RolloutReturn:
        """Do as SB3 does, but count primitive steps. A long action can earn several rounds of training."""
        assert isinstance(replay_buffer, SMDPBuffer)
        self._set_training_mode(False)
        before = self.num_timesteps
        episodes = 0
        period = train_freq.frequency * env.num_envs
        by_steps = train_freq.unit == TrainFrequencyUnit.STEP
        callback.on_rollout_start()
        while self._since_training < period if by_steps else episodes < train_freq.frequency:
            actions, _ = self._sample_action(learning_starts)
            step = decide(env, actions, self._reader, self._vec_normalize_env)
            _, new_obs, rewards, dones, infos = step[:5]  # for callbacks, as `ends_rollout` is
            self._last_steps = int(step.durations.sum())
            self.num_timesteps += self._last_steps
            self._since_training += self._last_steps
            ends_rollout = by_steps and self._since_training >= period
            callback.update_locals(locals())
            goes_on = callback.on_step()
            if ended := [infos[env] for env in dones.nonzero()[0].tolist()]:
                self._update_info_buffer(ended, np.ones(len(ended), bool))
            self._store(replay_buffer, step)
            self._update_current_progress_remaining(self.num_timesteps, self._total_timesteps)
            self._on_step()
            for _ in ended:
                episodes += 1
                self._episode_num += 1
                if log_interval is not None and self._episode_num % log_interval == 0:
                    self.dump_logs()
            if not goes_on:
                return RolloutReturn(self.num_timesteps - before, episodes, False)
        callback.on_rollout_end()
        rounds, self._since_training = divmod(self._since_training, period)
        self._rounds = rounds if by_steps and self.gradient_steps > 0 else 1
        return RolloutReturn(self.num_timesteps - before, episodes, True)

    def _greedy_actions(self, masks: np.ndarray) -> np.ndarray:
        return self._best_actions(self._last_obs, masks, False, self._quick)

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        normalizer = self._observation_normalizer
        latest = normalizer.get_original_obs() if normalizer else step.observations
        after = step.with_final_observations(latest, normalizer)
        rewards, discounts = step.discounted(self.gamma, by_decision=self.discount == "decision")
        rewards = rewards + self._follow_episodes(step, after, latest)
        if self.hindsight and step.durations.max() > 1:
            raise ValueError("hindsight needs actions of one step, since it cannot tell what a longer one passes.")
        ends = step.dones, step.truncated
        new = Transitions(self._last_stored_obs, after, step.actions, rewards, *ends, discounts, step.final_masks)
        if self._needs_whole_rows:
            buffer.follow_with(new, self._is_greedy)
        else:
            buffer.extend_by(new)
        self._last_obs, self._last_original_obs, self._masks = step.observations, latest, step.next_masks

    def _on_step(self) -> None:
        self._n_calls += 1
        period = max(self.target_update_interval // self.n_envs, 1) * self.n_envs
        due, self._since_sync = divmod(self._since_sync + self._last_steps, period)
        if due:
            self._sync_target(self.tau if due == 1 else 1 - (1 - self.tau) ** due)
        progress = self.num_timesteps / (self._schedule_length or 1)
        if self.exploration_steps:
            progress = self.exploration_fraction * self.num_timesteps / self.exploration_steps
        self.exploration_rate = self.exploration_schedule(1.0 - progress)
        self.logger.record("rollout/exploration_rate", self.exploration_rate)

    def predict(
        self,
        observation: Observations,
        state: tuple | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[np.ndarray, tuple | None]:
        """Without `action_masks`, it uses the mask seen in training with this observation, or all ever allowed."""
        tensors, vectorized = self.policy.obs_to_tensor(observation)
        batch = each(tensors, lambda part: part.cpu().numpy())
        size = len(next(iter(batch.values())) if isinstance(batch, dict) else batch)
        n_actions = int(self.action_space.n)
        if action_masks is None:
            masks = self._known_masks(batch, size)
        else:
            masks = np.broadcast_to(checked_mask(action_masks, n_actions), (size, n_actions))
        if not deterministic and self._explores():
            actions = self._random_actions(masks)
        else:
            actions = self._predicted_actions(tensors, masks, deterministic)
        return (actions if vectorized else actions.squeeze(0)), state

    def _predicted_actions(self, batch: PyTorchObs, masks: np.ndarray, deterministic: bool) -> np.ndarray:
        return self._best_actions(batch, masks, deterministic, None)

    def _best_actions(self, batch: Any, masks: np.ndarray, deterministic: bool, quick: QuickMLP | None) -> np.ndarray:
        if quick:
            values = quick.values(batch)
        else:
            self._set_training_mode(False)
            with torch.no_grad():
                values = self._action_values(self._tensors(batch), deterministic).cpu().numpy()
        return np.where(masks, values, -np.inf).argmax(axis=1)

    def _action_values(self, batch: PyTorchObs, deterministic: bool) -> torch.Tensor:
        return self.q_net(batch)

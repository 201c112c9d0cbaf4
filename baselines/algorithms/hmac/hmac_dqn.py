"""HMAC over DQN (Denis 2019, Chapter 2)."""

from typing import Any

import gymnasium as gym
import numpy as np

from baselines.agent_base.macro_owner import MacroOwner
from baselines.agent_base.stored_agent import Structure
from baselines.algorithms.hmac.parts.chaining import NONE, chain
from baselines.deep.buffers import Observations, SMDPBuffer
from baselines.deep.decisions import Decisions
from baselines.deep.smdp_dqn import SMDPDQN, Env, Policy
from compose_envs import _checks
from compose_envs.wrappers.extended_actions import SuccessTest, succeeded


class HMACDQN(MacroOwner, SMDPDQN):
    """`SMDPDQN` that chains its last two decisions into a macro whenever a greedy episode reaches the goal.

    The network has an output for every slot from the start. An empty slot's is masked and keeps its random weights, so
    a new macro changes no other value and no stored transition.

    :param capacity: the number of macro slots.
    :param max_length: the most primitive steps in a macro.
    :param greedy_every: play one training episode in this many greedily. With None, only `greedy_episode` chains.
    :param is_success: as in `Reflection`.
    """

    def __init__(
        self,
        policy: Policy,
        env: Env,
        *args: object,
        capacity: int = 64,
        max_length: int = 512,
        greedy_every: int | None = 10,
        is_success: SuccessTest | None = None,
        **kwargs: Any,
    ) -> None:
        self.greedy_every = None if greedy_every is None else _checks.count("greedy_every", greedy_every)
        self.is_success = is_success
        super().__init__(policy, self.reserve_macros(env, capacity, max_length), *args, **kwargs)

    def _on_reset(self) -> None:
        super()._on_reset()
        self._previous = np.full(self.n_envs, NONE)
        self._greedy = np.zeros(self.n_envs, bool)

    def set_structure(self, structure: Structure) -> None:
        old = self.macros
        super().set_structure(structure)
        self._keeps_old_macros = self.macros[: len(old)] == old

    def _on_new_parameters(self, new_structure: bool) -> None:
        """Stored transitions name macros by their slots, which may now hold others."""
        super()._on_new_parameters(new_structure)
        if new_structure and not self._keeps_old_macros:
            self.replay_buffer.reset()
        if new_structure and self._last_obs is not None and self.env is not None:
            self.restart_episode()

    def _chain(self, first: int, second: int, observation: object, terminated: bool, info: dict[str, Any]) -> None:
        won = succeeded(self.is_success, observation, info["rewards"][-1], terminated, info)
        if won and first != NONE and chain(self.macro_set, int(first), int(second), info["duration"])[1]:
            self.replay_buffer.forget_values()

    def greedy_episode(self, env: gym.Env, seed: int | None = None) -> list[dict[str, Any]]:
        """Play greedily on an env from `wrap_env`, and chain if that reaches the goal. Return each decision's info."""
        observation, info = env.reset(seed=seed)
        previous = NONE
        infos = []
        while True:
            action = int(self.predict(observation, deterministic=True, action_masks=info["action_mask"])[0])
            observation, _, terminated, truncated, info = env.step(action)
            infos.append(info)
            if terminated or truncated:
                self._chain(previous, action, observation, terminated, info)
                return infos
            previous = action

    def _sample_action(self, learning_starts: int, action_noise: object = None, n_envs: int = 1) -> Any:
        actions, _ = super()._sample_action(learning_starts, action_noise, n_envs)
        if self._greedy.any():
            greedy = self._best_actions(self._last_obs, self._masks, True, self._quick)
            actions = np.where(self._greedy, greedy, actions)
            self._is_greedy = self._is_greedy | self._greedy
        return actions, actions

    def _store(self, buffer: SMDPBuffer, step: Decisions) -> None:
        super()._store(buffer, step)
        for count, env in enumerate(np.flatnonzero(step.dones).tolist(), self._episode_num + 1):
            info = step.infos[env]
            if self._greedy[env]:
                terminated = not step.truncated[env]
                self._chain(self._previous[env], step.actions[env], info["terminal_observation"], terminated, info)
            self._greedy[env] = self.greedy_every is not None and count % self.greedy_every == 0
        self._previous = np.where(step.dones, NONE, step.actions)
        self.logger.record("rollout/macros", self.macro_set.filled[0] - self.macro_set.n_primitives)

    def _target_masks(self, stored: np.ndarray) -> np.ndarray:
        """Old transitions bootstrap from today's macros."""
        return stored | (self.macro_set.lengths > 1)

    def _remember(self, masks: np.ndarray) -> None:
        super()._remember(masks | (np.arange(masks.shape[1]) >= self.macro_set.n_primitives))

    def _known_masks(self, batch: Observations, size: int) -> np.ndarray:
        return super()._known_masks(batch, size) & (self.macro_set.lengths > 0)

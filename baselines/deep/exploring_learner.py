"""How a neural agent chooses its actions in training."""

from typing import Any

import numpy as np

from baselines.deep.buffers import Observations
from baselines.deep.decisions import Decisions
from baselines.deep.novelty import Novelty
from baselines.deep.recall import NONE, Recall
from baselines.deep.replay_learner import ReplayLearner
from compose_envs.wrappers.extended_actions import SuccessTest, succeeded


class ExploringLearner(ReplayLearner):
    """The part of `SMDPDQN` that is ε-greedy, pays itself bonuses, and breaks out of circles."""

    revisit_eps: float
    recall: float
    novelty_bonus: float
    progress_bonus: float
    is_success: SuccessTest | None = None
    _masks: Any
    _recall: Recall
    _novelty: Novelty | None = None  # it starts anew with the episodes
    _is_greedy: np.ndarray | bool = False  # of the latest actions
    _is_recalled: np.ndarray  # likewise

    @property
    def _records_episodes(self) -> bool:
        return bool(self.recall)

    def _sample_action(self, learning_starts: int, action_noise: object = None, n_envs: int = 1) -> Any:
        masks = self._masks
        self._remember(masks)
        has_choice = np.count_nonzero(masks) > len(masks)
        explores = self._at_revisits(self.revisit_eps)
        explores |= self.num_timesteps < learning_starts or (has_choice and self._explores())
        if explores.all():
            actions = self._random_actions(masks)
        else:
            actions = self._greedy_actions(masks) if has_choice else masks.argmax(axis=1)
            if explores.any():
                actions[explores] = self._random_actions(masks[explores])
        self._is_recalled = self._at_revisits(self.recall)
        if self._novelty and self._is_recalled.any():
            recalled = self._recall.actions(self._novelty.sights, masks, self._is_recalled)
            self._is_recalled = recalled != NONE
            actions = np.where(self._is_recalled, recalled, actions)
        self._is_greedy = ~explores | self._is_recalled  # so that a success is passed back along its path quickly
        return actions, actions

    def _explores(self) -> bool:
        """As in SB3, one coin decides for all the envs."""
        return np.random.rand() < self.exploration_rate

    def _at_revisits(self, chance: float) -> np.ndarray:
        """Toss a coin for each env that has had its observation before in this episode."""
        if not (chance and self._novelty):
            return np.zeros(self.n_envs, bool)
        return self._novelty.is_revisit & (np.random.rand(self.n_envs) < chance)

    def _greedy_actions(self, masks: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _random_actions(self, masks: np.ndarray) -> np.ndarray:
        """Without masks, these are the draws of one `action_space.sample()` after another."""
        rng = self.action_space.np_random
        if masks.all():
            return rng.integers(self.action_space.n, size=len(masks))
        return (masks.cumsum(axis=1) > rng.integers(masks.sum(axis=1))[:, None]).argmax(axis=1)

    def _follow_episodes(self, step: Decisions, after: Observations, latest: Observations) -> np.ndarray | float:
        """Note a step, and return the bonuses that it earns."""
        follows_observations = bool(self.novelty_bonus or self.revisit_eps or self._records_episodes)
        if not (follows_observations or self.progress_bonus):
            return 0.0
        if self._novelty is None:
            self._novelty = Novelty(self._last_stored_obs, follows_observations, bool(self.progress_bonus))
            self._recall.start_episodes(self.n_envs)
            self._last_rewards = np.full(self.n_envs, -np.inf)
        if self._records_episodes:
            self._recall.note(self._novelty.sights, step.actions)
            rewards = step.paid[step.durations.cumsum() - 1]
            for env in np.flatnonzero(step.dones).tolist():
                self._recall.end_episode(env, self._is_worth_repeating(step, env, rewards[env]))
            self._last_rewards = np.where(step.dones, -np.inf, rewards)
        return self._novelty.note(step, after, latest, self.novelty_bonus, self.progress_bonus)

    def _is_worth_repeating(self, step: Decisions, env: int, reward: float) -> bool:
        """Unless the agent is told otherwise, an ending that pays less than the step before it is a penalty."""
        info = step.infos[env]
        is_told = self.is_success is not None or "is_success" in info
        has_won = succeeded(self.is_success, info.get("terminal_observation"), reward, not step.truncated[env], info)
        return has_won and (is_told or reward >= self._last_rewards[env])

    def _excluded_save_params(self) -> list[str]:
        """What it recalls is experience, and like the replay buffer it is no part of a model's file."""
        return [*super()._excluded_save_params(), "_novelty", "_recall", "_last_rewards"]

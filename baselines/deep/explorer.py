"""How a neural agent chooses its actions in training."""

from typing import Any

import numpy as np

from baselines.agent_base.stored_agent import Structure
from baselines.deep.buffers import Observations
from baselines.deep.decisions import Decisions
from baselines.deep.novelty import Novelty
from baselines.deep.recall import NONE, Path, Paths, Recaller
from baselines.deep.replay_learner import ReplayLearner
from compose_envs.wrappers.extended_actions import SuccessTest, succeeded

_PATH_ARRAYS = "path_sights", "path_actions", "path_lengths"


class Explorer(ReplayLearner):
    """The part of `SMDPDQN` that is ε-greedy, pays itself bonuses, and breaks out of circles."""

    revisit_eps: float
    recall: float
    novelty_bonus: float
    progress_bonus: float
    is_success: SuccessTest | None = None
    max_length = 1  # the steps for which it follows a path that it recalls
    _paths: Paths
    _masks: Any
    _novelty: Novelty | None = None
    _recaller: Recaller | None = None
    _is_greedy: np.ndarray | bool = False  # of the latest actions
    _optional_structure = (*ReplayLearner._optional_structure, *_PATH_ARRAYS)  # noqa: SLF001 (of the base class)

    def _forget_episodes(self) -> None:
        self._novelty = self._recaller = None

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
        self._is_greedy = ~explores
        if self._recaller and self._novelty:
            recalled = self._recaller.actions(self._novelty.sights, masks, self._at_revisits(self.recall), self.max_length)
            actions = np.where(recalled == NONE, actions, recalled)
            self._is_greedy |= recalled != NONE  # so that the success is passed back along the path quickly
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
        follows_observations = bool(self.novelty_bonus or self.revisit_eps or self.recall)
        if not (follows_observations or self.progress_bonus):
            return 0.0
        if self._novelty is None:
            self._novelty = Novelty(self._last_stored_obs, follows_observations, bool(self.progress_bonus))
            self._recaller = Recaller(self._paths, self.n_envs) if self.recall else None
            self._last_rewards = np.full(self.n_envs, -np.inf)
        if self._recaller:
            self._recaller.note(self._novelty.sights, step.actions)
            rewards = step.paid[step.durations.cumsum() - 1]
            for env in np.flatnonzero(step.dones).tolist():
                self._recaller.end_episode(env, self._is_worth_repeating(step, env, rewards[env]))
            self._last_rewards = np.where(step.dones, -np.inf, rewards)
        return self._novelty.bonuses(step, after, latest, self.novelty_bonus, self.progress_bonus)

    def _is_worth_repeating(self, step: Decisions, env: int, reward: float) -> bool:
        """Unless the agent is told otherwise, an ending that pays less than the step before it is a penalty."""
        info = step.infos[env]
        is_told = self.is_success is not None or "is_success" in info
        has_won = succeeded(self.is_success, info.get("terminal_observation"), reward, not step.truncated[env], info)
        return has_won and (is_told or reward >= self._last_rewards[env])

    def get_structure(self) -> Structure:
        structure = super().get_structure()
        if paths := self._paths.in_use():
            sights, actions = (np.concatenate(parts) for parts in zip(*paths, strict=True))
            lengths = np.array([len(path.actions) for path in paths])
            structure |= dict(zip(_PATH_ARRAYS, (sights, actions, lengths), strict=True))
        return structure

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        sights, actions, lengths = (structure.get(name, np.zeros(0, int)) for name in _PATH_ARRAYS)
        spans = [slice(end - length, end) for end, length in zip(lengths.cumsum(), lengths, strict=True)]
        self._paths.replace_all(Path(sights[span].tolist(), actions[span].tolist()) for span in spans)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_novelty", "_recaller"]

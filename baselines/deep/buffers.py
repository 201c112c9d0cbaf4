"""Replay buffers for actions of different lengths."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env import VecNormalize

Slots = tuple[np.ndarray, np.ndarray]  # positions and envs
Observations = np.ndarray | dict[str, np.ndarray]


class SMDPBuffer(ReplayBuffer):
    """Also keeps each transition's discount, the next action mask and, once computed, the target network's value."""

    gamma = 1.0  # the agent's, for the transitions that are added without `annotate`
    _is_annotated = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.discounts = np.zeros_like(self.rewards)
        self.next_masks = np.ones((*self.rewards.shape, self.action_space.n), np.bool_)  # type: ignore[attr-defined]
        self.next_values = np.full_like(self.rewards, np.nan)

    def annotate(self, discounts: ArrayLike, next_masks: ArrayLike) -> None:
        """Complete the transitions that the next `add` brings."""
        self.discounts[self.pos] = discounts
        self.next_masks[self.pos] = next_masks
        self.next_values[self.pos] = np.nan
        self._is_annotated = True

    def add(self, *args: Any, **kwargs: Any) -> None:
        """A transition that comes alone, such as a demonstration, is one step after which every action is allowed."""
        if not self._is_annotated:
            self.annotate(self.gamma, True)
        super().add(*args, **kwargs)
        self._is_annotated = False

    def forget_values(self) -> None:
        self.next_values[: self.size()] = np.nan

    def draw(self, batch_size: int) -> Slots:
        """Use the same random numbers as SB3's `sample`."""
        return np.random.randint(0, self.size(), batch_size), np.random.randint(0, self.n_envs, batch_size)

    def terminated(self, slots: Slots) -> np.ndarray:
        return self.dones[slots] * (1 - self.timeouts[slots])

    def normalized_rewards(self, slots: Slots, env: VecNormalize | None) -> np.ndarray:
        return self._normalize_reward(self.rewards[slots], env)

    def tensors(self, observations: Observations, slots: Slots, env: VecNormalize | None) -> PyTorchObs:
        if isinstance(observations, dict):
            batch: Any = self._normalize_obs({key: part[slots] for key, part in observations.items()}, env)
            return {key: self.to_torch(part, copy=False) for key, part in batch.items()}
        return self.to_torch(self._normalize_obs(observations[slots], env), copy=False)  # type: ignore[arg-type]


class DictSMDPBuffer(SMDPBuffer, DictReplayBuffer):
    pass

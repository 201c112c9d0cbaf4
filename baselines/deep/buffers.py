"""Replay buffers for actions of different lengths."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.common.vec_env import VecNormalize

Slots = tuple[np.ndarray, np.ndarray]  # positions and envs
Observations = np.ndarray | dict[str, np.ndarray]
_GOES_ON = -1  # the steps left in an episode that has not ended


def each(batch: Any, change: Callable[[Any], Any]) -> Any:
    """Change a batch of observations or, if they are dicts, each of its parts."""
    return {key: change(part) for key, part in batch.items()} if isinstance(batch, dict) else change(batch)


def among(slots: Slots, chosen: np.ndarray | slice) -> Slots:
    return slots[0][chosen], slots[1][chosen]


def as_bytes(batch: Observations) -> list[bytes]:
    """Return a key for each observation of a batch."""
    parts = [batch[key] for key in sorted(batch)] if isinstance(batch, dict) else [batch]
    rows = np.hstack([np.ascontiguousarray(part).reshape(len(part), -1).view(np.uint8) for part in parts])
    return rows.view(f"V{rows.shape[1]}").ravel().tolist()


class Transitions(NamedTuple):
    """Any number of them, with an entry or a row for each."""

    observations: Observations
    next_observations: Observations
    actions: np.ndarray
    rewards: np.ndarray
    dones: np.ndarray
    timeouts: np.ndarray
    discounts: ArrayLike
    next_masks: ArrayLike


class SMDPBuffer(ReplayBuffer):
    """Also keeps each transition's discount, the next action mask and, once computed, the target network's value.

    Transitions that come through `follow_with` stay in their envs' columns, so that an episode can be read onward.
    """

    gamma = 1.0  # the agent's, for the transitions that come through `add`
    _in_next_row = 0  # the transitions at `pos`, which are too few to fill it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.discounts = np.zeros_like(self.rewards)
        self.next_masks = np.ones((*self.rewards.shape, self.action_space.n), np.bool_)  # type: ignore[attr-defined]
        self.next_values = np.full_like(self.rewards, np.nan)
        self._start_without_episodes()

    def _start_without_episodes(self) -> None:
        self.is_greedy = np.zeros(self.rewards.shape, np.bool_)
        self._steps_left = np.zeros(self.rewards.shape, np.int32)
        self._ages = np.zeros(self.n_envs, int)  # of the episodes that are going on

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "is_greedy" not in state:  # stored by a release that kept no episodes
            self._start_without_episodes()

    def add(self, *args: Any, **kwargs: Any) -> None:
        """A transition that comes so, such as a demonstration, is one step after which every action is allowed."""
        self.end_episodes()
        self._annotate(self.pos, self.gamma, True)
        super().add(*args, **kwargs)
        self._in_next_row = 0

    def _annotate(self, slots: Slots | int, discounts: ArrayLike, next_masks: ArrayLike) -> None:
        self.discounts[slots] = discounts
        self.next_masks[slots] = next_masks
        self.next_values[slots] = np.nan
        self._steps_left[slots] = 0

    def follow_with(self, new: Transitions, is_greedy: ArrayLike) -> None:
        """Add each env's next transition."""
        if self._in_next_row:
            self.extend_by(new)
            return
        row = self.pos
        self._write(new)
        self.is_greedy[row] = is_greedy
        self._steps_left[row] = _GOES_ON
        self._ages += 1
        if new.dones.any():
            self.end_episodes(new.dones)

    def end_episodes(self, dones: np.ndarray | bool = True) -> None:
        """Say that nothing follows these envs' latest transitions."""
        if not self._ages.any():
            return
        lengths = np.minimum(self._ages, self.buffer_size) * dones
        envs = np.arange(self.n_envs).repeat(lengths)
        left = np.arange(len(envs)) - (lengths.cumsum() - lengths)[envs]
        self._steps_left[(self.pos - 1 - left) % self.buffer_size, envs] = left
        self._ages[lengths > 0] = 0

    def steps_left(self, slots: Slots) -> np.ndarray:
        """Return how many transitions of the same episode follow in the next rows."""
        left = self._steps_left[slots]
        return np.where(left == _GOES_ON, (self.pos - 1 - slots[0]) % self.buffer_size, left)

    def onward(self, slots: Slots, n_steps: int) -> tuple[Slots, np.ndarray]:
        """Return the slots of so many steps, as [step, sample], and whether a greedy action follows each of them."""
        steps = np.arange(n_steps)[:, None]
        rows, envs = (slots[0] + steps) % self.buffer_size, np.tile(slots[1], (n_steps, 1))
        goes_on = steps < np.minimum(self.steps_left(slots), n_steps - 1)
        goes_on[:-1] &= self.is_greedy[rows[1:], envs[1:]]
        return (rows, envs), np.logical_and.accumulate(goes_on)

    def extend_by(self, new: Transitions) -> None:
        """Fill the rows one after another, whichever envs the transitions come from."""
        self.end_episodes()
        self._write(new)

    def _write(self, new: Transitions) -> None:
        size = len(new.actions)
        slots: Any = self.pos
        if self._in_next_row or size != self.n_envs:
            rows, envs = np.divmod(self._in_next_row + np.arange(size), self.n_envs)
            slots = (self.pos + rows) % self.buffer_size, envs
        _write(self.observations, slots, new.observations)
        _write(self.next_observations, slots, new.next_observations)
        self.actions[slots] = new.actions[:, None]
        self.rewards[slots] = new.rewards
        self.dones[slots] = new.dones
        if self.handle_timeout_termination:
            self.timeouts[slots] = new.timeouts
        self._annotate(slots, new.discounts, new.next_masks)
        n_rows, self._in_next_row = divmod(self._in_next_row + size, self.n_envs)
        self.full = self.full or self.pos + n_rows >= self.buffer_size
        self.pos = (self.pos + n_rows) % self.buffer_size

    def reset(self) -> None:
        super().reset()
        self._ages[:] = 0
        self._in_next_row = 0

    def forget_values(self) -> None:
        self.next_values[: self.size()] = np.nan

    def draw(self, batch_size: int) -> Slots:
        """Use the same random numbers as SB3's `sample`."""
        return np.random.randint(0, self.size(), batch_size), np.random.randint(0, self.n_envs, batch_size)

    def latest(self) -> Slots:
        """Return the slots of each env's last transition, provided that all have come in whole rows."""
        return np.full(self.n_envs, (self.pos - 1) % self.buffer_size), np.arange(self.n_envs)

    def terminated(self, slots: Slots) -> np.ndarray:
        return self.dones[slots] * (1 - self.timeouts[slots])

    def normalized_rewards(self, slots: Slots, env: VecNormalize | None) -> np.ndarray:
        return self._normalize_reward(self.rewards[slots], env)

    def batch(self, observations: Any, slots: Slots, env: VecNormalize | None) -> Observations:
        """Return some of `observations` or `next_observations`."""
        return self._normalize_obs(each(observations, lambda part: part[slots]), env)

    def tensors(self, observations: Observations, slots: Slots, env: VecNormalize | None) -> PyTorchObs:
        return each(self.batch(observations, slots, env), lambda part: self.to_torch(part, copy=False))


def _write(stored: Any, slots: Slots | int, batch: Any) -> None:
    if isinstance(stored, dict):
        for key, part in stored.items():
            _write(part, slots, batch[key])
    else:
        stored[slots] = batch.reshape(len(batch), *stored.shape[2:])


class DictSMDPBuffer(SMDPBuffer, DictReplayBuffer):
    pass

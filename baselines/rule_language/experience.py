"""What a rule learns from."""

from typing import NamedTuple

import numpy as np


class Experience(NamedTuple):
    """One decision: `action` led from `row` to `next_row` in `duration` primitive steps, for `reward` in all.

    For k below `duration`, primitive step k took `actions[k]` from `rows[k]` to `rows[k + 1]`, for `rewards[k]`. These
    three arrays may be longer than that, and are used again for the next decision.
    """

    row: int
    action: int
    reward: float
    next_row: int
    terminated: bool
    truncated: bool
    success: bool
    duration: int
    rows: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray


def discounted(experience: Experience, gamma: float) -> tuple[float, float]:
    """Return the discounted reward, and the weight of the next row's value: γ^duration, or 0 after a termination."""
    reward, discount = experience.rewards[0], gamma
    for k in range(1, experience.duration):
        reward += discount * experience.rewards[k]
        discount *= gamma
    return reward, 0.0 if experience.terminated else discount


def terminates_at(experience: Experience, k: int) -> bool:
    """Tell whether primitive step k is the one that terminated the episode."""
    return experience.terminated and k == experience.duration - 1

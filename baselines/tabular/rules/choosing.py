"""What every rule works with: experience, masks, random numbers, and choosing among values."""

import math
from typing import Any, NamedTuple

import numpy as np

from compose_envs.mdp.jit import inline, jit_methods

NONE = -1


class Experience(NamedTuple):
    """One decision. Primitive step k took `actions[k]` from `rows[k]` to `rows[k + 1]`, for `rewards[k]`."""

    action: int
    duration: int
    terminated: bool
    truncated: bool
    success: bool
    rows: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray


@jit_methods
class Masks(NamedTuple):
    """The mask last seen at each row. No action from `width[0]` on has been allowed yet, so none needs a look."""

    allowed: np.ndarray
    width: np.ndarray
    n_primitives: int

    def at(self, row: int) -> tuple[Any, int]:
        return self.allowed[np.uintp(row)], self.width[0]


@jit_methods
class FourMoves(NamedTuple):
    """The masks of a plain grid, as constants. A rule that is compiled with them runs a third faster."""

    n_primitives: int = 4

    def at(self, row: int) -> tuple[Any, int]:
        return (True, True, True, True), 4


@inline
def uniform(random: np.ndarray) -> float:
    """SplitMix64, on a state of one integer. Passing a NumPy generator in costs more than a whole step."""
    z = np.uint64(random[0]) + np.uint64(0x9E3779B97F4A7C15)
    random[0] = np.int64(z)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@inline
def _scan(values: np.ndarray, allowed: np.ndarray, width: int) -> tuple[float, int, int]:
    best, choice, ties = -math.inf, 0, 0
    for action in range(np.uintp(width)):
        if allowed[action] and values[action] > best:
            best, choice = values[action], np.intp(action)  # type: ignore[assignment]
    for action in range(np.uintp(width)):
        ties += allowed[action] & (values[action] == best)
    return best, choice, ties


@inline
def _best(values: np.ndarray, allowed: np.ndarray, width: int) -> tuple[float, int, int]:
    """The best allowed value, the first action that has it, and how many do. A grid's four get an unrolled loop."""
    return _scan(values, allowed, 4) if width == 4 else _scan(values, allowed, width)


@inline
def _maximum(values: np.ndarray, allowed: np.ndarray, width: int) -> float:
    best = -math.inf
    for action in range(np.uintp(width)):
        if allowed[action]:
            best = values[action] if values[action] > best else best
    return best


@inline
def best_value(values: np.ndarray, allowed: np.ndarray, width: int) -> float:
    return _maximum(values, allowed, 4) if width == 4 else _maximum(values, allowed, width)


@inline
def first_best(values: np.ndarray, allowed: np.ndarray, width: int) -> int:
    return _best(values, allowed, width)[1]


@inline
def any_best(values: np.ndarray, allowed: np.ndarray, width: int, random: np.ndarray) -> int:
    best, choice, ties = _best(values, allowed, width)
    if ties > 1:
        for _ in range(int(uniform(random) * ties)):
            choice += 1
            while not (allowed[choice] and values[choice] == best):
                choice += 1
    return choice


@inline
def any_allowed(allowed: np.ndarray, width: int, random: np.ndarray) -> int:
    """NONE if there is none."""
    action = int(uniform(random) * width)
    if allowed[action]:
        return action
    count = 0
    for action in range(np.uintp(width)):
        count += allowed[action]
    skip = int(uniform(random) * count)
    for action in range(width):
        skip -= allowed[action]
        if skip < 0:
            return action
    return NONE


@inline
def epsilon_greedy(values: np.ndarray, allowed: np.ndarray, width: int, epsilon: float, random: np.ndarray) -> int:
    if uniform(random) < epsilon:
        return max(any_allowed(allowed, width, random), 0)
    return any_best(values, allowed, width, random)


@inline
def gibbs(values: np.ndarray, allowed: np.ndarray, width: int, beta: float, random: np.ndarray) -> int:
    """Draw with probability proportional to exp(β × value)."""
    choice = first_best(values, allowed, width)
    top, total = values[choice], 0.0
    for action in range(width):
        if allowed[action]:
            weight = math.exp(beta * (values[action] - top))
            total += weight
            if uniform(random) * total < weight:  # a weighted reservoir needs no second pass
                choice = action
    return choice


@inline
def discounted(experience: Experience, gamma: float) -> tuple[float, float]:
    """The discounted sum of a decision's rewards, and γ^duration."""
    total, discount = experience.rewards[0], gamma
    for k in range(1, experience.duration):
        total += discount * experience.rewards[k]
        discount *= gamma
    return total, discount


@inline
def ends_at(experience: Experience, k: int) -> bool:
    """Whether primitive step k is the one that terminated."""
    return experience.terminated and k == experience.duration - 1

"""Random numbers, and choosing among the actions that a mask allows."""

import math

import numpy as np

from baselines.rule_language.fields import Variable
from baselines.rule_language.part import Part
from compose_envs._jit import jit

NONE = -1  # no action, no row


def _new_stream(agent: object, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return rng.integers(2**63, size=shape)


@jit
def split_mix(state: int) -> tuple[int, float]:
    """Return SplitMix64's next state and uniform number. It is compiled in every mode, as it relies on overflow."""
    following = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    bits = (following ^ (following >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(following), np.int64(bits >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


class Random(Part):
    """A rule's own random numbers, which follow the agent's seed and are saved with it."""

    random_state = Variable(_new_stream, int, lasts="always")
    spare_random_state = Variable(_new_stream, int, lasts="always")

    def uniform(self) -> float:
        """Draw a number from 0 up to, but without, 1."""
        self.random_state, number = split_mix(self.random_state)
        return number

    def integer(self, size: int) -> int:
        """Draw an integer from 0 to `size` - 1."""
        return int(self.uniform() * size)

    def switch_stream(self) -> None:
        """Tests and predictions draw from a second stream, so that they change nothing in training."""
        self.random_state, self.spare_random_state = self.spare_random_state, self.random_state


def best_value(values: np.ndarray, mask: np.ndarray) -> float:
    """Return the highest value of an allowed action."""
    best = -math.inf
    for action in range(len(mask)):
        if mask[action]:
            best = values[action] if values[action] > best else best
    return best


def first_best(values: np.ndarray, mask: np.ndarray) -> int:
    """Return the allowed action with the highest value. Ties go to the first."""
    best, choice = -math.inf, 0
    for action in range(len(mask)):
        if mask[action] and values[action] > best:
            best, choice = values[action], action
    return choice


def any_best(values: np.ndarray, mask: np.ndarray, random: Random) -> int:
    """Return the allowed action with the highest value. Ties are broken at random."""
    best = best_value(values, mask)
    choice = first_best(values, mask)
    ties = 0
    for action in range(len(mask)):
        ties += mask[action] & (values[action] == best)
    if ties > 1:
        for _ in range(random.integer(ties)):
            choice += 1
            while not (mask[choice] and values[choice] == best):
                choice += 1
    return choice


def any_allowed(mask: np.ndarray, random: Random) -> int:
    """Return a uniformly random allowed action, or NONE if there is none."""
    action = random.integer(len(mask))
    if mask[action]:
        return action
    n_allowed = 0
    for action in range(len(mask)):
        n_allowed += mask[action]
    to_skip = random.integer(n_allowed)
    for action in range(len(mask)):
        to_skip -= mask[action]
        if to_skip < 0:
            return action
    return NONE


def epsilon_greedy(values: np.ndarray, mask: np.ndarray, epsilon: float, random: Random) -> int:
    """Return any allowed action with probability ε, and otherwise any of the best."""
    if random.uniform() < epsilon:
        return max(any_allowed(mask, random), 0)
    return any_best(values, mask, random)


def boltzmann(values: np.ndarray, mask: np.ndarray, beta: float, random: Random) -> int:
    """Draw an allowed action with a probability proportional to exp(β × value): the Gibbs distribution."""
    choice = first_best(values, mask)
    top, total = values[choice], 0.0
    for action in range(len(mask)):
        if mask[action]:
            weight = math.exp(beta * (values[action] - top))
            total += weight
            if random.uniform() * total < weight:  # a weighted reservoir needs no second pass
                choice = action
    return choice

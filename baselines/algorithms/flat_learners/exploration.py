"""The ways in which Q-learning can explore, and break ties."""

from typing import Any

import numpy as np

from baselines.rules import NONE, Part, Random, Variable, any_best, boltzmann, first_best

_MOST_REPEATS = 10_000


class RandomTies(Part):
    def best(self, values: np.ndarray, mask: np.ndarray, random: Random) -> int:
        return any_best(values, mask, random)


class FirstOfTies(Part):
    def best(self, values: np.ndarray, mask: np.ndarray, random: Random) -> int:
        return first_best(values, mask)


class EpsilonGreedy(Part):
    def choose(self, rule: Any, row: int) -> int:
        if rule.random.uniform() < rule.epsilon:
            action = rule.random_action(row)
            if action != NONE:
                return action
        return rule.best_action(row)


class EzGreedy(Part):
    """ε-greedy that repeats its random action for a heavy-tailed number of steps (Dabney et al. 2021)."""

    repeats_left = Variable(0, int, lasts="episode")
    repeated_action = Variable(NONE, int, lasts="episode")

    def choose(self, rule: Any, row: int) -> int:
        if self.repeats_left > 0 and rule.mask(row)[self.repeated_action]:
            self.repeats_left -= 1
            return self.repeated_action
        if rule.random.uniform() < rule.epsilon:
            action = rule.random_action(row)
            if action != NONE:
                n_steps = int(1 / (1 - rule.random.uniform()))  # P(more than n) = 1 / (n + 1), the tail of zeta(2)
                self.repeats_left = min(n_steps, _MOST_REPEATS) - 1
                self.repeated_action = action
                return action
        return rule.best_action(row)


def scheduled_beta(rule: Any) -> float:
    """Singh's (1992) schedule: β starts at 1 / temperature, and grows by as much every `beta_period` episodes."""
    return (1 + rule.episodes // rule.beta_period) / rule.temperature


class Boltzmann(Part):
    def choose(self, rule: Any, row: int) -> int:
        return boltzmann(rule.q[row], rule.mask(row), scheduled_beta(rule), rule.random)

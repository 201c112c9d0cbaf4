"""Q-learning and SARSA over actions of any length."""

from typing import NamedTuple

import numpy as np

from baselines.tabular.rules import choosing
from baselines.tabular.rules.choosing import NONE, Experience, Masks
from compose_envs.mdp.jit import jit_methods

# What `memory` holds. All but EPISODES is forgotten when an episode ends.
EPISODES, NEXT_ACTION, NEXT_MODULE, REPEATS, LAST_ACTION, LAST_ROW, PATH_LENGTH = range(7)
MEMORY_SIZE = 7
_MOST_REPEATS = 10_000


@jit_methods
class QRule(NamedTuple):
    q: np.ndarray
    masks: Masks
    random: np.ndarray
    memory: np.ndarray
    rate: float
    gamma: float
    epsilon: float
    temperature: float
    beta_period: int
    boltzmann: bool
    persistent: bool
    random_ties: bool
    sarsa: bool
    discounts_once: bool
    intra: bool
    explores_primitives: bool

    def greedy(self, row: int) -> int:
        allowed, width = self.masks.at(row)
        return choosing.first_best(self.q[row], allowed, width)

    def value(self, row: int) -> float:
        allowed, width = self.masks.at(row)
        return choosing.best_value(self.q[np.uintp(row)], allowed, width)

    def beta(self) -> float:
        """Singh's schedule: 1, and 1 more every `beta_period` episodes."""
        return (1 + self.memory[EPISODES] // self.beta_period) / self.temperature

    def sample(self, row: int) -> int:
        values, (allowed, width) = self.q[np.uintp(row)], self.masks.at(row)
        if self.boltzmann:
            return choosing.gibbs(values, allowed, width, self.beta(), self.random)
        if self.persistent and self.memory[REPEATS] > 0 and allowed[self.memory[LAST_ACTION]]:
            self.memory[REPEATS] -= 1
            return self.memory[LAST_ACTION]
        if choosing.uniform(self.random) < self.epsilon:
            action = choosing.any_allowed(
                allowed, self.masks.n_primitives if self.explores_primitives else width, self.random
            )
            if action != NONE:
                if self.persistent:  # P(more than n steps) = 1 / (n + 1): the tail of Dabney et al.'s zeta(2)
                    self.memory[REPEATS] = min(int(1 / (1 - choosing.uniform(self.random))), _MOST_REPEATS) - 1
                    self.memory[LAST_ACTION] = action
                return action
        if self.random_ties:
            return choosing.any_best(values, allowed, width, self.random)
        return choosing.first_best(values, allowed, width)

    def act(self, row: int) -> int:
        if self.sarsa and self.memory[NEXT_ACTION] != NONE:
            return self.memory[NEXT_ACTION]
        return self.sample(row)

    def move_toward(self, row: int, action: int, target: float) -> None:
        """Equation 1 of Singh (1992)."""
        self.q[np.uintp(row), np.uintp(action)] += self.rate * (target - self.q[np.uintp(row), np.uintp(action)])

    def learn_step(self, row: int, action: int, reward: float, after: int, terminated: bool) -> None:
        """Q-learning on one primitive step."""
        self.move_toward(row, action, reward if terminated else reward + self.gamma * self.value(after))

    def learn_primitives(self, experience: Experience) -> None:
        """Learn from each step that an extended action took, bootstrapping from primitives where it forbids them."""
        for k in range(experience.duration):
            after, target = experience.rows[k + 1], experience.rewards[k]
            if not choosing.ends_at(experience, k):
                future = self.value(after)
                if choosing.best_value(self.q[after], self.masks.at(after)[0], self.masks.n_primitives) == -np.inf:
                    future = self.q[after, 0]
                    for action in range(self.masks.n_primitives):
                        future = max(future, self.q[after, action])
                target += self.gamma * future
            self.move_toward(experience.rows[k], experience.actions[k], target)

    def end_episode(self) -> None:
        self.memory[EPISODES] += 1
        for slot in range(EPISODES + 1, MEMORY_SIZE):
            self.memory[slot] = NONE

    def learn(self, experience: Experience) -> None:
        if self.intra and experience.action >= self.masks.n_primitives:
            self.learn_primitives(experience)
        target, discount = choosing.discounted(experience, self.gamma)
        if not experience.terminated:
            after = experience.rows[np.uintp(experience.duration)]
            if self.sarsa:
                self.memory[NEXT_ACTION] = self.sample(after)
            future = self.q[after, self.memory[NEXT_ACTION]] if self.sarsa else self.value(after)
            target += (self.gamma if self.discounts_once else discount) * future
        self.move_toward(experience.rows[0], experience.action, target)
        if experience.terminated or experience.truncated:
            self.end_episode()

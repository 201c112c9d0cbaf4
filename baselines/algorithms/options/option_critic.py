"""The option-critic architecture (Bacon, Harb and Precup 2017), with Algorithm 1's tabular critic."""

import math

import numpy as np
from gymnasium.spaces import Discrete
from scipy import special

from baselines.rules import (
    NONE,
    Experience,
    InitialValue,
    Parameter,
    Rule,
    Table,
    TabularAgent,
    Variable,
    best_value,
    boltzmann,
    epsilon_greedy,
    first_best,
    memoryless,
    unchecked,
)
from compose_envs.wrappers import Option


def sigmoid(logit: float) -> float:
    return 0.5 * (1 + math.tanh(logit / 2))


@unchecked
class OptionCriticRule(Rule):
    learning_rate = Parameter(0.5, 0, 1)
    gamma = Parameter(0.99, 0, 1)
    epsilon = Parameter(0.01, 0, 1)
    q_init = InitialValue(0.0)
    n_options = Parameter(4, 1, 10_000)
    policy_rate = Parameter(1.0, 0)
    termination_rate = Parameter(1.0, 0)
    margin = Parameter(0.0)
    baseline = Parameter(True)

    option_values = Table("rows", "n_options", initial="q_init")  # Q_Ω
    q = Table("rows", "n_options", "actions", initial="q_init")  # Q_U
    preferences = Table("rows", "n_options", "actions", lasts="always")  # θ
    termination_logits = Table("rows", "n_options", lasts="always")  # ϑ
    every_option = Table("n_options", dtype=bool, initial=True)
    option = Variable(NONE, int, lasts="episode")  # the one that is running

    def act(self, row: int) -> int:
        if self.option == NONE or self.random.uniform() < sigmoid(self.termination_logits[row, self.option]):
            self.option = epsilon_greedy(self.option_values[row], self.every_option, self.epsilon, self.random)
        return boltzmann(self.preferences[row, self.option], self.mask(row), 1.0, self.random)

    def best_option(self, row: int) -> int:
        return first_best(self.option_values[row], self.every_option)

    @memoryless
    def greedy(self, row: int) -> int:
        """Return the likeliest action of the best option, which is chosen anew at each step."""
        return first_best(self.preferences[row, self.best_option(row)], self.mask(row))

    def action_values(self, row: int) -> np.ndarray:
        return self.q[row, self.best_option(row)]

    def learn(self, experience: Experience) -> None:
        row, action = experience.row, experience.action
        target = experience.reward
        if not experience.terminated:
            target += self.gamma * self.value_upon_arrival(experience.next_row)
        self.q[row, self.option, action] += self.learning_rate * (target - self.q[row, self.option, action])
        self.option_values[row, self.option] += self.learning_rate * (target - self.option_values[row, self.option])
        self.improve_policy(row, action)
        if not experience.terminated:
            self.improve_termination(experience.next_row)

    def value_upon_arrival(self, row: int) -> float:
        """Return U(ω, s′) of Equation 3, under a greedy policy over options."""
        ends = sigmoid(self.termination_logits[row, self.option])
        return (1 - ends) * self.option_values[row, self.option] + ends * self.option_values[row, self.best_option(row)]

    def improve_policy(self, row: int, action: int) -> None:
        """Apply Theorem 1. For a Boltzmann policy, the gradient of log π(a) is 1 at a, less the probabilities."""
        weight = self.q[row, self.option, action]
        if self.baseline:
            weight -= self.option_values[row, self.option]
        preferences, mask = self.preferences[row, self.option], self.mask(row)
        top, total = best_value(preferences, mask), 0.0
        for other in range(len(mask)):
            if mask[other]:
                total += math.exp(preferences[other] - top)
        for other in range(len(mask)):
            if mask[other]:
                preferences[other] -= self.policy_rate * weight * math.exp(preferences[other] - top) / total
        preferences[action] += self.policy_rate * weight

    def improve_termination(self, row: int) -> None:
        """By Theorem 2, an option grows likelier to end where another is better."""
        advantage = self.option_values[row, self.option] - self.option_values[row, self.best_option(row)]
        ends = sigmoid(self.termination_logits[row, self.option])
        gradient = ends * (1 - ends) * (advantage + self.margin)
        self.termination_logits[row, self.option] -= self.termination_rate * gradient


class OptionCritic(TabularAgent):
    """Learns options' policies and terminations by gradient ascent on the return, and ε-greedily picks among them.

    With `n_options=1` it is a plain actor-critic. `new_task` keeps the options, and forgets their values.

    :param learning_rate: the critic's.
    :param policy_rate: that of the options' Boltzmann policies. Their temperature is 1, since a temperature T would
        only divide this rate by T². Like `termination_rate`, it should shrink as the rewards grow.
    :param margin: the paper's ξ. It is added to an option's advantage, which makes options last longer.
    :param baseline: subtract the option's value in the policy gradient. Algorithm 1 does not, and the paper's deep
        agent does.
    """

    rule = OptionCriticRule
    action_space: Discrete
    needs_one_step_actions = True
    search_space = TabularAgent.search_space | {
        "policy_rate": [0.1, 0.3, 1, 3, 10, 30, 100, 300],
        "termination_rate": [0.1, 1, 10, 100],
    }

    @property
    def options(self) -> list[Option]:
        """Return the options as they are now, each with its likeliest actions. They need `Discrete` observations."""
        if not self.row_index.is_discrete:
            raise ValueError(f"Options as tables need Discrete observations, not {self.observation_space}.")
        rule = self.current_rule()
        preferences = np.where(rule.allowed[:, None], rule.preferences, -np.inf)
        policies = self.action_space.start + preferences.argmax(axis=2).T
        terminations = special.expit(rule.termination_logits).T
        return [Option(None, *parts, f"option {k}") for k, parts in enumerate(zip(policies, terminations, strict=True))]

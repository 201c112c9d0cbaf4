"""Q-learning (Watkins 1989) and SARSA, over actions of any length."""

import math
from typing import Any

import numpy as np

from baselines.algorithms.flat_learners.exploration import Boltzmann, EpsilonGreedy, EzGreedy, FirstOfTies, RandomTies
from baselines.rules import (
    NONE,
    Choice,
    Experience,
    InitialValue,
    Parameter,
    Part,
    Rule,
    Table,
    TabularAgent,
    Variable,
    any_allowed,
    best_value,
    discounted,
    initial_values,
    terminates_at,
    unchecked,
)

LONGEST_PERIOD = 2**60


class BestValue(Part):
    """Q-learning's target."""

    def act(self, rule: Any, row: int) -> int:
        return rule.exploration.choose(rule, row)

    def next_value(self, rule: Any, row: int) -> float:
        return rule.value(row)


class NextActionsValue(Part):
    """SARSA's target. The next action is chosen while learning, and then taken."""

    next_action = Variable(NONE, int, lasts="episode")

    def act(self, rule: Any, row: int) -> int:
        return rule.exploration.choose(rule, row) if self.next_action == NONE else self.next_action

    def next_value(self, rule: Any, row: int) -> float:
        self.next_action = rule.exploration.choose(rule, row)
        return rule.q[row, self.next_action]


class DiscountByDuration(Part):
    def of(self, experience: Experience, gamma: float) -> float:
        return discounted(experience, gamma)[1]


class DiscountOnce(Part):
    def of(self, experience: Experience, gamma: float) -> float:
        return gamma


def _initial_q(agent: Any, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    q = initial_values(agent, "q_init", shape, rng)
    if agent.option_init is not None:
        extended = q[:, agent.n_primitives :]
        extended[:] = initial_values(agent, "option_init", extended.shape, rng)
    return q


@unchecked
class QRule(Rule):
    learning_rate = Parameter(0.1, 0, 1)
    gamma = Parameter(0.99, 0, 1)
    epsilon = Parameter(0.1, 0, 1)
    exploration = Choice({"epsilon-greedy": EpsilonGreedy, "boltzmann": Boltzmann, "ez-greedy": EzGreedy})
    temperature = Parameter(1.0, 1e-12)
    beta_period = Parameter(None, 1, LONGEST_PERIOD, if_none=LONGEST_PERIOD)
    target = Choice({"q-learning": BestValue, "sarsa": NextActionsValue})
    q_init = InitialValue(0.0)
    option_init = InitialValue(None, may_be_none=True)
    ties = Choice({"random": RandomTies, "first": FirstOfTies})
    discount = Choice({"duration": DiscountByDuration, "once": DiscountOnce})
    intra = Parameter(False)

    q = Table("rows", "actions", initial=_initial_q)

    def value(self, row: int) -> float:
        return best_value(self.q[row], self.mask(row))

    def best_action(self, row: int) -> int:
        return self.ties.best(self.q[row], self.mask(row), self.random)

    def random_action(self, row: int) -> int:
        return any_allowed(self.mask(row), self.random)

    def act(self, row: int) -> int:
        return self.target.act(self, row)

    def move_toward(self, row: int, action: int, target: float) -> None:
        """Equation 1 of Singh (1992)."""
        self.q[row, action] += self.learning_rate * (target - self.q[row, action])

    def learn(self, experience: Experience) -> None:
        if experience.action >= self.n_primitives and self.intra:
            self.learn_from_primitive_steps(experience)
        target, _ = discounted(experience, self.gamma)
        if not experience.terminated:
            target += self.discount.of(experience, self.gamma) * self.target.next_value(self, experience.next_row)
        self.move_toward(experience.row, experience.action, target)

    def learn_from_primitive_steps(self, experience: Experience) -> None:
        for k in range(experience.duration):
            target = experience.rewards[k]
            if not terminates_at(experience, k):
                target += self.gamma * self.value_inside_an_action(experience.rows[k + 1])
            self.move_toward(experience.rows[k], experience.actions[k], target)

    def value_inside_an_action(self, row: int) -> float:
        """Where only extended actions may begin, a step inside one bootstraps from the primitives all the same."""
        primitive_value = best_value(self.q[row], self.mask(row)[: self.n_primitives])
        if primitive_value > -math.inf:
            return self.value(row)
        for action in range(self.n_primitives):
            primitive_value = max(primitive_value, self.q[row, action])
        return primitive_value


class PlainQRule(QRule):
    """The base of the rules that leave no room for another target, or another way to explore."""

    exploration = Choice({"epsilon-greedy": EpsilonGreedy})
    target = Choice({"q-learning": BestValue})


class QLearning(TabularAgent):
    """Q-learning over any env with discrete observations. It obeys masks, and bootstraps on truncation.

    :param exploration: "epsilon-greedy"; "boltzmann"; or "ez-greedy", which repeats a random action for a heavy-tailed
        number of steps (Dabney et al. 2021).
    :param temperature: Boltzmann's β is 1 / temperature, and grows by as much every `beta_period` episodes.
    :param target: "q-learning" or "sarsa".
    :param q_init: the initial value, or a range (low, high). `option_init` is that of extended actions, if it differs.
    :param ties: "random" or "first", while training. Greedy tests always take the first.
    :param discount: "duration" bootstraps with γ^duration, and "once" with γ.
    :param intra: also learn from each primitive step inside an extended action.
    """

    rule: type[Rule] = QRule

    def idle_arguments(self) -> dict[str, str]:
        if "exploration" not in self.hyperparameters():
            return {}
        if self.exploration == "boltzmann":
            idle = dict.fromkeys(["epsilon", "ties"], "Boltzmann exploration draws each action by its value")
        else:
            idle = dict.fromkeys(["temperature", "beta_period"], 'it is for exploration="boltzmann"')
        if self.n_actions == self.n_primitives and not self.wraps_env:
            idle |= dict.fromkeys(["option_init", "intra"], "the env has no macros or options")
        if self.takes_single_steps:
            idle["discount"] = "every action of the env takes one step"
        return idle

    @property
    def needs_inner_steps(self) -> bool:  # type: ignore[override]
        return self.intra

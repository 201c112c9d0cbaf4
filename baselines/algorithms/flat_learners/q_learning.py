"""Q-learning (Watkins 1989) and SARSA, over actions of any length.

`BasicQRule` is the method. Its subclasses add the arguments that only some agents can use.
"""

import math

import numpy as np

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
    Use,
    Variable,
    any_allowed,
    any_best,
    best_value,
    boltzmann,
    discounted,
    first_best,
    initial_values,
    terminates_at,
    unchecked,
)

LONGEST_PERIOD = 2**60
_MOST_REPEATS = 10_000


class EpsilonGreedy(Part):
    def choose(self, rule: "BasicQRule", row: int) -> int:
        action = rule.random_action(row) if rule.random.uniform() < rule.epsilon else NONE
        return rule.best_action(row) if action == NONE else action


class EzGreedy(Part):
    """ε-greedy that repeats its random action for a heavy-tailed number of steps (Dabney et al. 2021)."""

    repeats_left = Variable(0, int, lasts="episode")
    repeated_action = Variable(NONE, int, lasts="episode")

    def choose(self, rule: "QRule", row: int) -> int:
        if self.repeats_left > 0 and rule.mask(row)[self.repeated_action]:
            self.repeats_left -= 1
            return self.repeated_action
        action = rule.random_action(row) if rule.random.uniform() < rule.epsilon else NONE
        if action == NONE:
            return rule.best_action(row)
        n_steps = int(1 / (1 - rule.random.uniform()))  # P(more than n) = 1 / (n + 1), the tail of zeta(2)
        self.repeats_left = min(n_steps, _MOST_REPEATS) - 1
        self.repeated_action = action
        return action


def scheduled_beta(temperature: float, period: int, episodes: int) -> float:
    """Return Singh's (1992) β, which starts at 1 / temperature, and grows by as much every `period` episodes."""
    return (1 + episodes // period) / temperature


class Boltzmann(Part):
    def choose(self, rule: "QRule", row: int) -> int:
        beta = scheduled_beta(rule.temperature, rule.beta_period, rule.episodes)
        return boltzmann(rule.q[row], rule.mask(row), beta, rule.random)


class BasicQRule(Rule):
    """ε-greedy Q-learning. A subclass may replace its `exploration` with a `Choice`."""

    learning_rate = Parameter(0.1, 0, 1)
    gamma = Parameter(0.99, 0, 1)
    epsilon = Parameter(0.1, 0, 1)
    q_init = InitialValue(0.0)
    ties = Choice(["random", "first"])
    exploration: Use | Choice = Use(EpsilonGreedy)

    q = Table("rows", "actions", initial="q_init")

    def value(self, row: int) -> float:
        return best_value(self.q[row], self.mask(row))

    def best_action(self, row: int) -> int:
        if self.ties == "first":
            return first_best(self.q[row], self.mask(row))
        return any_best(self.q[row], self.mask(row), self.random)

    def random_action(self, row: int) -> int:
        return any_allowed(self.mask(row), self.random)

    def act(self, row: int) -> int:
        return self.exploration.choose(self, row)

    def move_toward(self, row: int, action: int, target: float) -> None:
        """Apply Equation 1 of Singh (1992)."""
        self.q[row, action] += self.learning_rate * (target - self.q[row, action])

    def next_weight(self, by_duration: float) -> float:
        return by_duration

    def next_value(self, row: int) -> float:
        return self.value(row)

    def learn(self, experience: Experience) -> None:
        target, discount = discounted(experience, self.gamma)
        if not experience.terminated:
            target += self.next_weight(discount) * self.next_value(experience.next_row)
        self.move_toward(experience.row, experience.action, target)


def _initial_q(agent: TabularAgent, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    q = initial_values(agent, "q_init", shape, rng)
    if agent.option_init is not None:
        extended = q[:, agent.n_primitives :]
        extended[:] = initial_values(agent, "option_init", extended.shape, rng)
    return q


class SMDPRule(BasicQRule):
    """Adds the arguments for macros and options."""

    option_init = InitialValue(None, may_be_none=True)
    discount = Choice(["duration", "once"])
    intra = Parameter(False)

    q = Table("rows", "actions", initial=_initial_q)

    def next_weight(self, by_duration: float) -> float:
        return self.gamma if self.discount == "once" else by_duration

    def learn(self, experience: Experience) -> None:
        if experience.action >= self.n_primitives and self.intra:
            self.learn_from_primitive_steps(experience)
        BasicQRule.learn(self, experience)

    def learn_from_primitive_steps(self, experience: Experience) -> None:
        for k in range(experience.duration):
            target = experience.rewards[k]
            if not terminates_at(experience, k):
                target += self.gamma * self.value_inside_an_action(experience.rows[k + 1])
            self.move_toward(experience.rows[k], experience.actions[k], target)

    def primitive_value(self, row: int) -> float:
        return best_value(self.q[row], self.mask(row)[: self.n_primitives])

    def value_inside_an_action(self, row: int) -> float:
        """Where only extended actions may begin, a step inside one bootstraps from the primitives all the same."""
        value = self.primitive_value(row)
        if value > -math.inf:
            return self.value(row)
        for action in range(self.n_primitives):
            value = max(value, self.q[row, action])
        return value


class SMDPAgent(TabularAgent):
    """An agent whose rule is an `SMDPRule`."""

    def idle_arguments(self) -> dict[str, str]:
        idle = {"discount": "every action of the env takes one step"} if self.takes_single_steps else {}
        if self.n_actions == self.n_primitives and not self.wraps_env:
            idle |= dict.fromkeys(["option_init", "intra"], "the env has no macros or options")
        return idle

    @property
    def needs_inner_steps(self) -> bool:  # type: ignore[override]
        return self.intra


@unchecked
class QRule(SMDPRule):
    """Adds the other ways to explore, and SARSA."""

    exploration = Choice({"epsilon-greedy": EpsilonGreedy, "boltzmann": Boltzmann, "ez-greedy": EzGreedy})
    temperature = Parameter(1.0, 1e-12)
    beta_period = Parameter(None, 1, LONGEST_PERIOD, if_none=LONGEST_PERIOD)
    target = Choice(["q-learning", "sarsa"])

    next_action = Variable(NONE, int, lasts="episode")  # SARSA chooses it while learning, and then takes it

    def act(self, row: int) -> int:
        if self.target == "sarsa" and self.next_action != NONE:
            return self.next_action
        return self.exploration.choose(self, row)

    def next_value(self, row: int) -> float:
        if self.target == "q-learning":
            return self.value(row)
        self.next_action = self.exploration.choose(self, row)
        return self.q[row, self.next_action]


class QLearning(SMDPAgent):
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
        if self.exploration == "boltzmann":
            idle = dict.fromkeys(["epsilon", "ties"], "Boltzmann exploration draws each action by its value")
        else:
            idle = dict.fromkeys(["temperature", "beta_period"], 'it is for exploration="boltzmann"')
        return super().idle_arguments() | idle

"""CQ-L+: modules that learn off-policy, and a gate that tries each until it is refuted. See docs/cq-l.md."""

import math

import numpy as np

from baselines.algorithms.cql.parts.modular_agent import MAX_MODULES, ModularAgent, ModularRule
from baselines.algorithms.flat_learners.q_learning import SMDPAgent, SMDPRule
from baselines.rules import NONE, Experience, Parameter, Table, Variable, best_value, epsilon_greedy, unchecked

REFUTED = -math.inf


@unchecked
class CQPlusRule(ModularRule, SMDPRule):
    """A module's *exit* is an observation at which a context ended. The flat table `q` acts where no module can."""

    learning_rate = 0.5
    gamma = 1.0
    epsilon = 0.05
    n_modules = Parameter(32, 1, MAX_MODULES)
    optimism = Parameter(1.0)

    modules = Table("n_modules", "observations", "actions")  # minus the steps to the module's exit
    exits = Table("n_modules", dtype=int, initial=NONE)
    bias = Table("contexts", "n_modules", initial="optimism")  # K, or REFUTED
    step_reward = Variable(0.0)  # the latest reward of a step that ended nothing

    def steps_to_exit(self, module: int, row: int) -> float:
        return -best_value(self.module_values(module, row), self.mask(row))

    def reward_per_step(self) -> float:
        """It is always negative, so that of two exits the nearer is better."""
        return min(self.step_reward, -1e-9)

    def gate(self, row: int) -> tuple[int, float]:
        """Return the module with the best q(x) + K(context, module) of Equation 2, or NONE, and that value."""
        context, _ = self.split(row)
        choice, best = NONE, -math.inf
        for module in range(len(self.exits)):
            if self.exits[module] != NONE and self.bias[context, module] > REFUTED:
                value = self.bias[context, module] + self.steps_to_exit(module, row) * self.reward_per_step()
                if value > best:
                    choice, best = module, value
        return choice, best

    def module(self, row: int) -> int:
        return self.gate(row)[0]

    def preferred_values(self, row: int) -> np.ndarray:
        module = self.module(row)
        return self.q[row] if module == NONE else self.module_values(module, row)

    def act(self, row: int) -> int:
        module = self.module(row)
        if module == NONE:
            return SMDPRule.act(self, row)
        return epsilon_greedy(self.module_values(module, row), self.mask(row), self.epsilon, self.random)

    def action_values(self, row: int) -> np.ndarray:
        module = self.module(row)
        if module == NONE:
            return self.q[row]
        context, _ = self.split(row)
        return self.bias[context, module] - self.module_values(module, row) * self.reward_per_step()

    def learn(self, experience: Experience) -> None:
        context, _ = self.split(experience.row)
        next_context, next_observation = self.split(experience.next_row)
        exited = experience.success or (next_context != context and not experience.terminated)
        last_reward = experience.rewards[experience.duration - 1]
        if not (exited or experience.terminated):
            self.step_reward = last_reward
        followed = self.module(experience.row) if exited else NONE
        owner = self.owner_of(next_observation, exited)
        self.update_modules(experience, owner, experience.terminated and not exited)
        if owner != NONE and exited:
            self.update_bias(experience, owner, last_reward - self.step_reward)
            if followed not in (NONE, owner):
                self.demote(context, followed, owner, experience.next_row)
        elif owner != NONE:  # the context goes on past this module's exit
            self.bias[context, owner] = REFUTED
        SMDPRule.learn(self, experience)

    def owner_of(self, observation: int, may_claim: bool) -> int:
        """Return the module whose exit this is. If `may_claim`, a free module takes it."""
        for module in range(len(self.exits)):
            if self.exits[module] == observation or (self.exits[module] == NONE and may_claim):
                self.exits[module] = observation
                return module
        return NONE

    def update_modules(self, experience: Experience, owner: int, failed: bool) -> None:
        """Apply Q-learning at -1 a step, for every module that has an exit."""
        for module in range(len(self.exits)):
            if self.exits[module] == NONE:
                continue
            if module == owner:
                future = 0.0
            elif failed:
                future = -float(self.modules.shape[1])
            else:
                future = -self.steps_to_exit(module, experience.next_row)
            values = self.module_values(module, experience.row)
            values[experience.action] += self.learning_rate * (future - experience.duration - values[experience.action])

    def update_bias(self, experience: Experience, module: int, bonus: float) -> None:
        """The context has ended at the module's exit, so K is that step's `bonus` and the value of what follows."""
        context, _ = self.split(experience.row)
        target = bonus
        if not experience.terminated:
            next_module, next_value = self.gate(experience.next_row)
            target += self.optimism if next_module == NONE else next_value
        old = self.bias[context, module]
        is_first_estimate = old in (self.optimism, REFUTED)
        self.bias[context, module] = target if is_first_estimate else old + self.learning_rate * (target - old)

    def demote(self, context: int, followed: int, owner: int, row: int) -> None:
        """A module whose exit lies beyond the context's end is never refuted. Make it lose where that is on its way."""
        steps_beyond = self.steps_to_exit(followed, row)
        losing_bias = self.bias[context, owner] - (steps_beyond - 0.5) * self.reward_per_step()
        self.bias[context, followed] = min(self.bias[context, followed], losing_bias)


class CQLearningPlus(ModularAgent, SMDPAgent):
    """CQ-L in which every module learns off-policy from every step, and the gate sees position.

    A module claims the observation at which it sees a context end. The gate picks the module with the best value plus
    K(context, module), trying each until it is refuted, and a flat table acts while none is left. Tasks are taken to
    be undiscounted, with a constant cost for each step. It explores ε-greedily, and its other arguments are
    as in `QLearning`.

    :param n_modules: at least the number of observations that are goals.
    :param optimism: K before it has been tried: at least the reward that finishing a task adds.
    """

    rule = CQPlusRule

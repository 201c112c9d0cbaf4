"""CQ-L (Singh 1992, Section 5 and Appendix B), and CQ-L+."""

import math
from typing import NamedTuple

import numpy as np

from baselines.tabular.rules import choosing
from baselines.tabular.rules.choosing import NONE, Experience
from baselines.tabular.rules.q_rule import NEXT_ACTION, NEXT_MODULE, QRule
from compose_envs.mdp.jit import jit_methods


@jit_methods
class GatedRule(NamedTuple):
    base: QRule  # for its parameters, masks and memory: the modules take the place of its table
    modules: np.ndarray  # [module, observation, action]
    logits: np.ndarray  # [context or row, module]
    bias: np.ndarray  # K[context]
    learning: np.ndarray  # which modules are not frozen
    scratch: np.ndarray  # rows for the errors, the gate and the posterior
    every_module: np.ndarray
    rows_per_gate: int
    gate_rate: float
    bias_rate: float
    variance: float
    payoff: float
    literal: bool

    def module(self, row: int) -> int:
        return choosing.first_best(self.logits[row // self.rows_per_gate], self.every_module, len(self.modules))

    def greedy(self, row: int) -> int:
        values, masks = self.modules[self.module(row), row % self.modules.shape[1]], self.base.masks
        return choosing.first_best(values, masks.allowed[row], masks.width[0])

    def choose(self, row: int) -> None:
        """The stochastic switch picks a module, and the Gibbs distribution an action."""
        base, logits = self.base, self.logits[row // self.rows_per_gate]
        module = base.memory[NEXT_MODULE] = choosing.gibbs(logits, self.every_module, len(logits), 1.0, base.random)
        values = self.modules[module, row % self.modules.shape[1]]
        base.memory[NEXT_ACTION] = choosing.gibbs(
            values, base.masks.allowed[row], base.masks.width[0], base.beta(), base.random
        )

    def act(self, row: int) -> int:
        if self.base.memory[NEXT_ACTION] == NONE:
            self.choose(row)
        return self.base.memory[NEXT_ACTION]

    def learn(self, experience: Experience) -> None:
        module = self.base.memory[NEXT_MODULE]
        if not experience.terminated:
            self.choose(experience.rows[experience.duration])
        self.update(experience, module, self.base.memory[NEXT_MODULE], self.base.memory[NEXT_ACTION])
        if experience.terminated or experience.truncated:
            self.base.end_episode()

    def update(self, experience: Experience, module: int, next_module: int, next_action: int) -> None:
        """Appendix B. `desired` is the paper's D(t), from the next sampled pair (Equation 3)."""
        q, action, errors = self.modules, experience.action, self.scratch[0]
        context, x = divmod(experience.rows[0], q.shape[1])
        next_context, y = divmod(experience.rows[experience.duration], q.shape[1])
        reward, discount = choosing.discounted(experience, self.base.gamma)
        desired = reward
        if not experience.terminated:
            desired += discount * (q[next_module, y, next_action] + self.bias[next_context])
        for j in range(len(q)):
            if self.literal:
                target = desired - self.bias[context]
            elif experience.terminated:
                target = reward
            else:
                target = self.payoff if next_context != context else reward + discount * q[j, y, next_action]
            errors[j] = target - q[j, x, action]
        if self.literal:
            self.bias[context] += self.bias_rate * errors[module]
        elif next_context != context or experience.success:
            self.bias[context] += self.bias_rate * (desired - self.payoff - self.bias[context])
        self.compete(self.logits[experience.rows[0] // self.rows_per_gate], x, action)

    def compete(self, logits: np.ndarray, x: int, action: int) -> None:
        """Each module learns in proportion to its posterior, and the gate moves toward that posterior."""
        errors, gate, posterior = self.scratch[0], self.scratch[1], self.scratch[2]
        for j in range(len(logits)):
            gate[j], posterior[j] = logits[j], logits[j] - errors[j] ** 2 / (2 * self.variance)
        self.softmax(gate)
        self.softmax(posterior)
        for j in range(len(logits)):
            logits[j] += self.gate_rate * (posterior[j] - gate[j])
            if self.learning[j]:
                self.modules[j, x, action] += self.base.rate * posterior[j] * errors[j] / self.variance

    def softmax(self, values: np.ndarray) -> None:
        top, total = choosing.best_value(values, self.every_module, len(values)), 0.0
        for j in range(len(values)):
            values[j] = math.exp(values[j] - top)
            total += values[j]
        for j in range(len(values)):
            values[j] /= total


@jit_methods
class ExitRule(NamedTuple):
    """Each module claims an observation at which a context ended, and learns the steps to it from all experience.

    The gate is Equation 2 read as a choice: it picks the module with the best q(x) + K(context, module).
    """

    base: QRule  # a flat learner, which acts where no module can
    modules: np.ndarray  # [module, observation, action], at -1 a step
    exits: np.ndarray  # the observation that each module has claimed, or NONE
    bias: np.ndarray  # K[context, module]: `optimism` until tried, and -inf once refuted
    step_reward: np.ndarray  # one number: the latest reward of a step that ended nothing
    optimism: float

    def gate(self, row: int) -> tuple[int, float]:
        """The best module, or NONE, and the value of following it."""
        (context, x), masks = divmod(row, self.modules.shape[1]), self.base.masks
        choice, best = NONE, -math.inf
        for j in range(len(self.exits)):
            if self.exits[j] != NONE and self.bias[context, j] > -math.inf:
                steps = -choosing.best_value(self.modules[j, x], masks.allowed[row], masks.width[0])
                value = self.bias[context, j] + steps * min(self.step_reward[0], -1e-9)
                if value > best:
                    choice, best = j, value
        return choice, best

    def module(self, row: int) -> int:
        return self.gate(row)[0]

    def greedy(self, row: int) -> int:
        module, masks = self.module(row), self.base.masks
        if module == NONE:
            return self.base.greedy(row)
        return choosing.first_best(
            self.modules[module, row % self.modules.shape[1]], masks.allowed[row], masks.width[0]
        )

    def act(self, row: int) -> int:
        module, base = self.module(row), self.base
        if module == NONE:
            return base.act(row)
        values = self.modules[module, row % self.modules.shape[1]]
        return choosing.epsilon_greedy(values, base.masks.allowed[row], base.masks.width[0], base.epsilon, base.random)

    def learn(self, experience: Experience) -> None:
        base, q, after = self.base, self.modules, experience.rows[experience.duration]
        (context, x), (next_context, y) = divmod(experience.rows[0], q.shape[1]), divmod(after, q.shape[1])
        exited = experience.success or (next_context != context and not experience.terminated)
        reward = experience.rewards[experience.duration - 1]
        if not (exited or experience.terminated):
            self.step_reward[0] = reward
        followed = self.module(experience.rows[0]) if exited else NONE
        owner = self.owner(y, exited)
        for j in range(len(q)):
            if self.exits[j] != NONE:
                future = choosing.best_value(q[j, y], base.masks.allowed[after], base.masks.width[0])
                if j == owner or (experience.terminated and not exited):
                    future = 0.0 if j == owner else -float(q.shape[1])
                q[j, x, experience.action] += base.rate * (future - experience.duration - q[j, x, experience.action])
        if owner != NONE:
            self.judge(context, owner, exited, reward - self.step_reward[0], NONE if experience.terminated else after)
            if followed not in (NONE, owner):
                self.overtake(context, owner, followed, after)
        base.learn(experience)

    def overtake(self, context: int, owner: int, followed: int, row: int) -> None:
        """A module whose exit lies beyond the context's end is never refuted. Make it lose where that is on its way."""
        masks, y = self.base.masks, row % self.modules.shape[1]
        steps = -choosing.best_value(self.modules[followed, y], masks.allowed[row], masks.width[0])
        losing = self.bias[context, owner] - (steps - 0.5) * min(self.step_reward[0], -1e-9)
        self.bias[context, followed] = min(self.bias[context, followed], losing)

    def owner(self, y: int, may_claim: bool) -> int:
        for j in range(len(self.exits)):
            if self.exits[j] == y or (self.exits[j] == NONE and may_claim):
                self.exits[j] = y
                return j
        return NONE

    def judge(self, context: int, module: int, exited: bool, bonus: float, after: int) -> None:
        """At a module's exit, either the context ended and K is the value of what follows, or the module is wrong."""
        if not exited:
            self.bias[context, module] = -math.inf
            return
        if after != NONE:
            next_module, value = self.gate(after)
            bonus += value if next_module != NONE else self.optimism
        old = self.bias[context, module]
        self.bias[context, module] = (
            bonus if old in (self.optimism, -math.inf) else old + self.base.rate * (bonus - old)
        )

"""Compositional Q-learning (Singh 1992, Section 5 and Appendix B). docs/cq-l.md says where it departs from the text.

As in the paper, x is the observation before a step, and y the one after.
"""

import math

import numpy as np
from scipy.special import softmax
from stable_baselines3.common.type_aliases import GymObs

from baselines.algorithms.cql.parts.modular_agent import MAX_MODULES, ModularAgent, ModularRule
from baselines.algorithms.flat_learners.q_learning import LONGEST_PERIOD, scheduled_beta
from baselines.rules import (
    NONE,
    Experience,
    InitialValue,
    Parameter,
    Table,
    Variable,
    best_value,
    boltzmann,
    discounted,
    first_best,
    initial_values,
    unchecked,
)
from compose_envs import _checks


def _initial_logits(agent: ModularAgent, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """All the gates of a context start alike."""
    return initial_values(agent, "gate_init", shape[-1:], rng)


@unchecked
class CQRule(ModularRule):
    learning_rate = Parameter(0.015, 0, 1)
    gamma = Parameter(1.0, 0, 1)
    n_modules = Parameter(3, 1, MAX_MODULES)
    gate_rate = Parameter(0.025, 0)
    bias_rate = Parameter(0.0001, 0, 1)
    sigma = Parameter(1.0, 1e-6, 1e6)
    temperature = Parameter(1.0, 1e-12)
    beta_period = Parameter(200, 1, LONGEST_PERIOD, if_none=LONGEST_PERIOD)
    q_init = InitialValue((0.0, 0.5))
    gate_init = InitialValue((0.0, 0.4))
    literal = Parameter(False)
    payoff = Parameter(0.95)
    gate_sees_position = Parameter(False)

    modules = Table("n_modules", "observations", "actions", initial="q_init")
    logits = Table("contexts", "gates_per_context", "n_modules", initial=_initial_logits)
    bias = Table("contexts")  # K
    is_learning = Table("n_modules", dtype=bool, initial=True)
    next_module = Variable(NONE, int, lasts="episode")
    next_action = Variable(NONE, int, lasts="episode")

    every_module = Table("n_modules", dtype=bool, initial=True)  # the gate's mask
    errors = Table("n_modules")  # these three are room for one update
    prior = Table("n_modules")
    posterior = Table("n_modules")

    def gate_logits(self, row: int) -> np.ndarray:
        context, x = self.split(row)
        return self.logits[context, x if self.logits.shape[1] > 1 else 0]

    def module(self, row: int) -> int:
        return first_best(self.gate_logits(row), self.every_module)

    def action_values(self, row: int) -> np.ndarray:
        """Apply Equation 2."""
        context, _ = self.split(row)
        return self.preferred_values(row) + self.bias[context]

    def choose(self, row: int) -> None:
        """The stochastic switch picks a module, and the Gibbs distribution one of its actions."""
        self.next_module = boltzmann(self.gate_logits(row), self.every_module, 1.0, self.random)
        beta = scheduled_beta(self.temperature, self.beta_period, self.episodes)
        self.next_action = boltzmann(self.module_values(self.next_module, row), self.mask(row), beta, self.random)

    def act(self, row: int) -> int:
        if self.next_action == NONE:
            self.choose(row)
        return self.next_action

    def learn(self, experience: Experience) -> None:
        module = self.next_module
        if not experience.terminated:
            self.choose(experience.next_row)
        desired = self.desired_output(experience)
        self.measure_errors(experience, desired)
        self.update_bias(experience, desired, module)
        self.compete(experience.row, experience.action)

    def desired_output(self, experience: Experience) -> float:
        """Return D(t), from the module and the action that were drawn next (Equation 3)."""
        reward, discount = discounted(experience, self.gamma)
        if experience.terminated:
            return reward
        next_context, y = self.split(experience.next_row)
        return reward + discount * (self.modules[self.next_module, y, self.next_action] + self.bias[next_context])

    def measure_errors(self, experience: Experience, desired: float) -> None:
        """As printed, every module has the target D(t) - K. Otherwise each bootstraps from itself."""
        context, x = self.split(experience.row)
        next_context, y = self.split(experience.next_row)
        reward, discount = discounted(experience, self.gamma)
        for module in range(len(self.modules)):
            if self.literal:
                target = desired - self.bias[context]
            elif experience.terminated:
                target = reward
            elif next_context != context:
                target = self.payoff
            else:
                target = reward + discount * self.modules[module, y, self.next_action]
            self.errors[module] = target - self.modules[module, x, experience.action]

    def update_bias(self, experience: Experience, desired: float, module: int) -> None:
        context, _ = self.split(experience.row)
        next_context, _ = self.split(experience.next_row)
        if self.literal:
            self.bias[context] += self.bias_rate * self.errors[module]
        elif next_context != context or experience.success:
            self.bias[context] += self.bias_rate * (desired - self.payoff - self.bias[context])

    def compete(self, row: int, action: int) -> None:
        """Each module learns in proportion to its posterior, and the gate moves toward that posterior (Appendix B)."""
        _, x = self.split(row)
        logits, variance = self.gate_logits(row), self.sigma * self.sigma
        for module in range(len(logits)):
            self.prior[module] = logits[module]
            self.posterior[module] = logits[module] - self.errors[module] * self.errors[module] / (2 * variance)
        self.normalise(self.prior)
        self.normalise(self.posterior)
        self.move_gate(row)
        for module in range(len(logits)):
            if self.is_learning[module]:
                step = self.learning_rate * self.posterior[module] * self.errors[module] / variance
                self.modules[module, x, action] += step

    def move_gate(self, row: int) -> None:
        logits = self.gate_logits(row)
        for module in range(len(logits)):
            logits[module] += self.gate_rate * (self.posterior[module] - self.prior[module])

    def normalise(self, logits: np.ndarray) -> None:
        """Take the softmax, in place."""
        top, total = best_value(logits, self.every_module), 0.0
        for module in range(len(logits)):
            logits[module] = math.exp(logits[module] - top)
            total += logits[module]
        for module in range(len(logits)):
            logits[module] /= total


class CQLearning(ModularAgent):
    """Q-modules for elemental tasks, and a gate that learns which to use at each stage of a task.

    The modules see the `observation` of a `Dict`, and the gate and the bias the rest: the *context*. The defaults are
    Simulation 2's. `temperature`, `beta_period` and `q_init` are as in `QLearning`.

    :param learning_rate: α_Q. `gate_rate` is α_g, `bias_rate` α_b and `sigma` σ.
    :param literal: follow Appendix B as printed. By default each module bootstraps from itself, and on the step that
        leaves a context its target is `payoff`, the reward of an elemental task's last step.
    :param gate_sees_position: give the gate logits for each observation in a context.
    """

    rule = CQRule
    search_space = {
        "learning_rate": {"low": 0.01, "high": 1.0, "log": True},
        "gate_rate": {"low": 0.01, "high": 1.0, "log": True},
        "beta_period": [5, 10, 25, 50, 100, 200],
        "temperature": {"low": 0.01, "high": 1.0, "log": True},
    }

    def idle_arguments(self) -> dict[str, str]:
        return {"payoff": "with literal=True, every module has the target D - K"} if self.literal else {}

    @property
    def gates_per_context(self) -> int:
        """Return how many gates each stage of a task has: one, or one for each position."""
        return self.row_index.block if self.gate_sees_position else 1

    def gate(self, observation: GymObs) -> np.ndarray:
        """Return the probability of each module, for one observation."""
        return self._gates_at(self.row_index.rows_of(observation))[0]

    def state_gates(self, states: np.ndarray) -> np.ndarray:
        """Return those probabilities for some states of the env's table."""
        return self._gates_at(self.state_rows()[states])

    def _gates_at(self, rows: np.ndarray) -> np.ndarray:
        rule, undecided = self.current_rule(), np.zeros(len(self.q_table))
        return softmax([undecided if row == NONE else rule.gate_logits(row) for row in rows], axis=1)

    def add_module(self) -> int:
        """Add a module with new initial values and logits, as in shaping (Section 7.3). Return its number."""
        module, tables = len(self.q_table), self.tables
        self.n_modules = module + 1
        tables.resize(max(len(self.row_index.contexts), 1))  # contexts that have not been seen start over
        modules, logits = tables.arrays["modules"], tables.arrays["logits"]
        modules[module] = initial_values(self, "q_init", modules.shape[1:], tables.rng(2, module))
        logits[:, :, module] = initial_values(self, "gate_init", (len(logits), 1), tables.rng(3, module))
        return module

    def freeze_module(self, module: int, frozen: bool = True) -> None:
        """A frozen module still competes at the gate, but does not learn."""
        self.tables.arrays["is_learning"][_checks.index("module", module, len(self.q_table))] = not frozen

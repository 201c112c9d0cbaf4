"""Compositional Q-learning (Singh 1992). docs/cq-l.md says where it departs from the text."""

from typing import Any

import numpy as np
from scipy.special import softmax

from baselines.tabular import kernel
from baselines.tabular.q_learning import Initial, QLearning, initial_values
from baselines.tabular.rules.choosing import NONE
from baselines.tabular.rules.cq_rules import ExitRule, GatedRule
from baselines.tabular.tables import MAX_ENTRIES, Tables
from compose_envs import _checks


class _Modular(QLearning):
    n_modules: int

    def _module_shape(self) -> tuple[int, int, int]:
        shape = _checks.count("n_modules", self.n_modules, 1, 10_000), self._index.block, self._n_actions
        _checks.within_limit("entries in the modules", shape[0] * shape[1] * shape[2], MAX_ENTRIES)
        return shape

    def _forget_task(self) -> None:
        """Modules are there to be kept."""

    def _modules_at(self, rows: np.ndarray) -> np.ndarray:
        modules = np.empty(len(rows), np.int64)
        kernel.module(self._rule(), rows, modules)
        return modules

    @property
    def q_table(self) -> np.ndarray:
        """The live modules, `[module, observation, action]`."""
        return self.policy.arrays["modules"]

    @property
    def bias(self) -> np.ndarray:
        """K, for each context in the order seen."""
        return self.policy.arrays["bias"][: len(self._index.contexts)]

    def module(self, observation: Any) -> int:
        """The module that the gate prefers for one observation, or -1 if it has none."""
        return int(self._modules_at(self._index.rows(self._index.flatten(observation)[0]))[0])


class CQLearning(_Modular):
    """Q-modules for elemental tasks, and a gate that learns which to use at each stage of a task.

    The modules see the `observation` of a `Dict`, and the gate and the bias the rest: the *context*. The defaults are
    Simulation 2's. It takes `QLearning`'s `temperature`, `seed`, `verbose` and the like.

    :param learning_rate: α_Q. `gate_rate` is α_g, `bias_rate` α_b and `sigma` σ.
    :param literal: follow Appendix B as printed. By default each module bootstraps from itself, and on the step that
        leaves a context its target is `payoff`, the reward of an elemental task's last step.
    :param gate_sees_position: give the gate logits for each observation in a context.
    """

    _always_boltzmann = True

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.015,
        gamma: float = 1.0,
        *,
        n_modules: int = 3,
        gate_rate: float = 0.025,
        bias_rate: float = 0.0001,
        sigma: float = 1.0,
        beta_period: int | None = 200,
        q_init: Initial = (0.0, 0.5),
        gate_init: Initial = (0.0, 0.4),
        literal: bool = False,
        payoff: float = 0.95,
        gate_sees_position: bool = False,
        **kwargs: Any,
    ) -> None:
        for name in ("epsilon", "exploration", "target", "option_init", "ties", "discount", "intra"):
            if name in kwargs:
                raise ValueError(f"CQLearning has no {name}: it draws Gibbs actions, and learns toward the next one.")
        self.n_modules, self.gate_rate, self.bias_rate, self.sigma = n_modules, gate_rate, bias_rate, sigma
        self.gate_init, self.literal, self.payoff = gate_init, literal, payoff
        self._gate_sees_position = _checks.flag("gate_sees_position", gate_sees_position)
        super().__init__(policy, env, learning_rate, gamma, beta_period=beta_period, q_init=q_init, **kwargs)

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        logits = initial_values("gate_init", self.gate_init, (1, self._module_shape()[0]), rng)
        logits = logits.repeat(self._index.block if self._gate_sees_position else 1, axis=0)
        return Tables._context_arrays(self, rng) | {"logits": logits, "bias": np.zeros(1)}

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        modules = initial_values("q_init", self.q_init, self._module_shape(), rng)
        return super()._fixed_arrays(rng) | {
            "q": np.zeros((1, 1)),
            "modules": modules,
            "learning": np.ones(len(modules), bool),
        }

    def _rule(self) -> GatedRule:
        arrays, n_modules = self.policy.arrays, len(self.q_table)
        return GatedRule(
            super()._rule(),
            **{name: arrays[name] for name in ("modules", "logits", "bias", "learning")},  # type: ignore[arg-type]
            scratch=np.empty((3, n_modules)),
            every_module=np.ones(n_modules, bool),
            rows_per_gate=1 if self._gate_sees_position else self._index.block,
            gate_rate=_checks.number("gate_rate", self.gate_rate, 0),
            bias_rate=_checks.number("bias_rate", self.bias_rate, 0, 1),
            variance=_checks.number("sigma", self.sigma, 1e-6, 1e6) ** 2,
            payoff=_checks.number("payoff", self.payoff),
            literal=_checks.flag("literal", self.literal),
        )

    def _values(self, row: int) -> np.ndarray:
        context, x = divmod(row, self._index.block)
        return self.q_table[self._modules_at(np.array([row]))[0], x] + self.bias[context]

    def _gates_at(self, rows: np.ndarray) -> np.ndarray:
        logits = self.policy.arrays["logits"][rows if self._gate_sees_position else rows // self._index.block]
        return softmax(np.where(rows[:, None] == NONE, 0.0, logits), axis=1)

    def gate(self, observation: Any) -> np.ndarray:
        """The probability of each module, for one observation."""
        return self._gates_at(self._index.rows(self._index.flatten(observation)[0]))[0]

    def add_module(self) -> int:
        """Add a module with new initial values and logits, as in shaping (Section 7.3). Returns its number."""
        arrays, rng = self.policy.arrays, self._rng(2, len(self.q_table))
        logits = initial_values("gate_init", self.gate_init, (self._capacity, 1), self._rng(3, len(self.q_table)))
        self.n_modules = len(self.q_table) + 1
        self.policy.arrays = arrays | {
            "modules": np.concatenate(
                [self.q_table, initial_values("q_init", self.q_init, (1, *self._module_shape()[1:]), rng)]
            ),
            "logits": np.hstack([arrays["logits"], logits.repeat(len(arrays["logits"]) // self._capacity, axis=0)]),
            "learning": np.append(arrays["learning"], True),
        }
        # Contexts that are reserved but not yet seen start over, so that it does not matter how many those are.
        spare, self._capacity = self._capacity, max(len(self._index.contexts), 1)
        for name in ("logits", "bias", "allowed"):
            self.policy.arrays[name] = self.policy.arrays[name][: len(arrays[name]) // spare * self._capacity].copy()
        return self.n_modules - 1

    def freeze_module(self, module: int, frozen: bool = True) -> None:
        """A frozen module still competes at the gate, but does not learn."""
        self.policy.arrays["learning"][_checks.index("module", module, len(self.q_table))] = not frozen


class CQLearningPlus(_Modular):
    """CQ-L in which every module learns off-policy from every step, and the gate sees position.

    A module claims the observation at which it sees a context end. The gate picks the module with the best value plus
    K(context, module), trying each until it is refuted, and a flat table acts while none is left. Tasks are taken to
    be undiscounted, with a constant cost for each step. It takes `QLearning`'s arguments.

    :param n_modules: at least the number of observations that are goals.
    :param optimism: K before it has been tried: at least the reward that finishing a task adds.
    """

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.5,
        gamma: float = 1.0,
        epsilon: float = 0.05,
        *,
        n_modules: int = 32,
        optimism: float = 1.0,
        **kwargs: Any,
    ) -> None:
        self.n_modules, self.optimism = n_modules, _checks.number("optimism", optimism)
        super().__init__(policy, env, learning_rate, gamma, epsilon, **kwargs)

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        return super()._context_arrays(rng) | {"bias": np.full((1, self._module_shape()[0]), self.optimism)}

    def _fixed_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        modules = np.zeros(self._module_shape())
        return super()._fixed_arrays(rng) | {
            "modules": modules,
            "exits": np.full(len(modules), NONE),
            "step_reward": np.zeros(1),
        }

    def _rule(self) -> ExitRule:
        arrays = self.policy.arrays
        optimism = _checks.number("optimism", self.optimism)
        return ExitRule(
            self._plain_rule(), arrays["modules"], arrays["exits"], arrays["bias"], arrays["step_reward"], optimism
        )

    def _values(self, row: int) -> np.ndarray:
        (context, x), module = divmod(row, self._index.block), self._modules_at(np.array([row]))[0]
        if module == NONE:
            return super()._values(row)
        return self.bias[context, module] - self.q_table[module, x] * min(self.policy.arrays["step_reward"][0], -1e-9)

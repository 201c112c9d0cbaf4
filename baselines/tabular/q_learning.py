"""Q-learning (Watkins 1989) and SARSA, on a table."""

from typing import Any

import numpy as np

from baselines.tabular.agent import TabularAgent
from baselines.tabular.episodes import NEVER
from baselines.tabular.rules.q_rule import QRule
from compose_envs import _checks

Initial = float | tuple[float, float] | list[float]


def value_range(name: str, value: Any) -> tuple[float, float]:
    """A number, or a range to draw from uniformly."""
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    low, high = sorted(_checks.number(name, end, -1e30, 1e30) for end in pair)
    return low, high


def initial_values(name: str, value: Any, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    low, high = value_range(name, value)
    return np.full(shape, low) if low == high else rng.uniform(low, high, shape)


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

    _always_boltzmann = False

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any = 0.1,
        gamma: float = 0.99,
        epsilon: float = 0.1,
        *,
        exploration: str = "epsilon-greedy",
        temperature: float = 1.0,
        beta_period: int | None = None,
        target: str = "q-learning",
        q_init: Initial = 0.0,
        option_init: Initial | None = None,
        ties: str = "random",
        discount: str = "duration",
        intra: bool = False,
        **kwargs: Any,
    ) -> None:
        self.gamma, self.epsilon, self.exploration = gamma, epsilon, exploration
        self.temperature, self.beta_period, self.target = temperature, beta_period, target
        self.q_init, self.option_init = q_init, option_init
        self.ties, self.discount, self.intra = ties, discount, intra
        if exploration != "boltzmann" and not self._always_boltzmann and (temperature != 1 or beta_period is not None):
            _checks.no_effect("temperature or beta_period", 'they are for exploration="boltzmann"')
        super().__init__(policy, env, learning_rate, **kwargs)

    @property
    def _needs_inner_steps(self) -> bool:  # type: ignore[override]
        return self.intra

    def _context_arrays(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        q = initial_values("q_init", self.q_init, (self._index.block, self._n_actions), rng)
        if self.option_init is not None:
            extended = q[:, self._n_primitives :]
            extended[:] = initial_values("option_init", self.option_init, extended.shape, rng)
        return super()._context_arrays(rng) | {"q": q}

    def _rule(self) -> Any:
        arrays = self.policy.arrays
        _checks.choice("exploration", self.exploration, ["epsilon-greedy", "boltzmann", "ez-greedy"])
        rate = (
            self.learning_rate(self._current_progress_remaining) if callable(self.learning_rate) else self.learning_rate
        )
        return QRule(
            q=arrays["q"],
            masks=self._masks(),
            random=arrays["random"],
            memory=arrays["memory"],
            rate=_checks.number("learning_rate", rate, 0, 1),
            gamma=_checks.number("gamma", self.gamma, 0, 1),
            epsilon=_checks.number("epsilon", self.epsilon, 0, 1),
            temperature=_checks.number("temperature", self.temperature, 1e-12),
            beta_period=NEVER if self.beta_period is None else _checks.count("beta_period", self.beta_period, 1, NEVER),
            boltzmann=self.exploration == "boltzmann",
            persistent=self.exploration == "ez-greedy",
            random_ties=_checks.choice("ties", self.ties, ["random", "first"]) == "random",
            sarsa=_checks.choice("target", self.target, ["q-learning", "sarsa"]) == "sarsa",
            discounts_once=_checks.choice("discount", self.discount, ["duration", "once"]) == "once",
            intra=_checks.flag("intra", self.intra),
            explores_primitives=False,
        )

    def _plain_rule(self) -> QRule:
        """For a subclass whose own rule leaves no room for these choices."""
        if self.target != "q-learning" or self.exploration != "epsilon-greedy":
            raise ValueError(f'{type(self).__name__} has only target="q-learning" and exploration="epsilon-greedy".')
        return QLearning._rule(self)

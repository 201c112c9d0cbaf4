"""What HMAC and HMAC+ share: Q-learning over a set of macros that the rule itself adds to."""

from typing import Any

import numpy as np
from stable_baselines3.common.type_aliases import GymEnv, Schedule

from baselines.algorithms.flat_learners.q_learning import Boltzmann, EpsilonGreedy, QLearning, QRule
from baselines.rules import NONE, Choice, Given, MacroOwner, Variable


class MacroRule(QRule):
    exploration = Choice({"epsilon-greedy": EpsilonGreedy, "boltzmann": Boltzmann})

    macro_set = Given()
    last_action = Variable(NONE, int, lasts="episode")

    def allow_everywhere(self, macro: int) -> None:
        for row in range(len(self.q)):
            self.allowed[row, macro] = True
        self.mask_width = max(self.mask_width, macro + 1)

    def make_worst_everywhere(self, macro: int, at_most: float) -> None:
        for row in range(len(self.q)):
            worst = at_most
            for action in range(self.n_primitives):
                worst = min(worst, self.q[row, action])
            self.q[row, macro] = worst


class MacroAgent(MacroOwner, QLearning):
    def __init__(
        self,
        policy: str,
        env: GymEnv | str | None,
        *args: float | Schedule,
        capacity: int = 30,
        max_length: int = 512,
        **kwargs: Any,
    ) -> None:
        super().__init__(policy, self.reserve_macros(env, capacity, max_length), *args, **kwargs)

    def check_stored(self) -> None:
        if len(self.macro_set.lengths) != self.n_actions:
            raise ValueError("The saved macros do not fit the saved table.")

    def updated_mask(self, row: int, mask: np.ndarray) -> np.ndarray:
        """A macro may have been added since."""
        is_filled = self.macro_set.lengths[self.n_primitives :] > 0
        return np.append(mask[: self.n_primitives], is_filled)

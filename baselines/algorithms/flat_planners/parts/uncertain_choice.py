"""Choosing among actions whose values are known only roughly."""

import math

import numpy as np

from baselines.algorithms.flat_planners.parts.counted_model import Model
from baselines.algorithms.flat_planners.parts.values import LEAST_DECAY, NO_VALUE, Values
from baselines.rules import NONE, Parameter, Part, Table, first_best

_DETOUR = 2.0  # the steps that an action without a value is taken to lose


class Doubts(Part):
    """Optimism by counts: an action gets a bonus of its spread ÷ √tries, as in UCB.

    The spread is the standard deviation of a reward plus the next value. So the bonus has the scale of the problem,
    and is 0 where nothing is left to chance.
    """

    confidence = Parameter(1.0, 0)

    spreads = Table("rows", "actions")
    chances_of_staying = Table("rows", "actions")

    def note(self, model: Model, values: Values, row: int, action: int) -> None:
        """Measure the spread of a move that has just been made."""
        move, value = model.move(row, action), values.v[row]
        total, squares, n_valued, stays = 0.0, 0.0, 0, 0
        for slot in model.slots(move):
            next_row, reward, count = model.outcome(row, move, slot)
            stays += count * (next_row == row)
            next_value = 0.0 if next_row == NONE else values.v[next_row]
            if value != NO_VALUE and next_value != NO_VALUE:
                error = reward + values.gamma * next_value - value
                total += count * error
                squares += count * error**2
                n_valued += count
        variance = model.squared_errors[move.pair, move.layer] / model.tries_of(move)
        if n_valued:
            variance += max(squares / n_valued - (total / n_valued) ** 2, 0.0)
        self.spreads[row, action] = math.sqrt(variance)
        self.chances_of_staying[row, action] = stays / model.tries_of(move)

    def choose(self, model: Model, values: Values, row: int, mask: np.ndarray) -> int:
        """An action that has shown little spread may just have been unlucky, so it gets that of the best action."""
        best_action = choice = first_best(values.q[row], mask)
        if not model.has_seen_chance:
            return best_action
        width = self.confidence * math.sqrt(math.log(1 + model.tries_of(model.move(row, best_action))))
        highest = -math.inf
        for action in range(len(mask)):
            if mask[action]:
                spread = max(self.spreads[row, action], self.spreads[row, best_action])
                bonus = width * spread / math.sqrt(max(model.tries_of(model.move(row, action)), 1))
                bound = bonus - self.loss(model, values, row, action, values.q[row, best_action])
                if bound > highest:
                    highest, choice = bound, action
        return choice

    def loss(self, model: Model, values: Values, row: int, action: int, best: float) -> float:
        """Return what it costs to take an action once. Its `q` is for taking it again for as long as it stays put."""
        if values.q[row, action] == NO_VALUE:
            return _DETOUR * values.least_step_cost(model, best)
        once = max(1 - values.gamma * self.chances_of_staying[row, action], LEAST_DECAY)
        return (best - values.q[row, action]) * once

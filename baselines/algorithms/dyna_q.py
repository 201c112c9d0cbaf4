"""Dyna-Q (Sutton 1990), with a model that lasts from one goal to the next."""

import numpy as np

from baselines.algorithms.q_learning import PlainQRule, QLearning, QRule
from baselines.algorithms.sample_model import OUTCOMES_KEPT, SampleModel
from baselines.rules import NONE, Experience, Parameter, Table, Use, Variable, unchecked


@unchecked
class DynaRule(PlainQRule):
    planning_steps = Parameter(10, 0, 10_000)

    goal = Variable(NONE, int)
    model = Use(SampleModel)
    tried = Table("pairs", dtype=int, lasts="always")  # row * n_actions + action, in the order of their first tries
    n_tried = Variable(0, int, lasts="always")
    is_goal = Table("rows", dtype=bool, lasts="always")
    is_failure = Table("rows", dtype=bool, lasts="always")

    def learn(self, experience: Experience) -> None:
        QRule.learn(self, experience)
        self.update_model(experience)
        if experience.success:
            self.goal = experience.next_row
        if self.goal != NONE:  # until then, planning would only erode optimism
            for _ in range(self.planning_steps):
                self.plan()

    def update_model(self, experience: Experience) -> None:
        row, action, next_row = experience.row, experience.action, experience.next_row
        if self.model.n_outcomes(row, action) == 0:
            self.tried[self.n_tried] = row * self.n_actions + action
            self.n_tried += 1
        self.model.add(row, action, experience.reward, next_row)
        if self.is_goal[next_row] != experience.success:
            self.pay_for_entering(next_row, experience.reward)
        self.is_goal[next_row] = experience.success
        self.is_failure[next_row] = experience.terminated and not experience.success

    def pay_for_entering(self, state: int, reward: float) -> None:
        """A state has become the goal, or has ceased to be. Every way into it now pays what this one paid."""
        for pair in self.tried[: self.n_tried]:
            row, action = divmod(pair, self.n_actions)
            for slot in range(self.model.n_outcomes(row, action)):
                if self.model.next_rows[row, action, slot] == state:
                    self.model.rewards[row, action, slot] = reward

    def plan(self) -> None:
        """Q-learning on one remembered step."""
        row, action = divmod(self.tried[self.random.integer(self.n_tried)], self.n_actions)
        slot = self.random.integer(self.model.n_outcomes(row, action))
        target, next_row = self.model.outcome(row, action, slot)
        if not (self.is_goal[next_row] or self.is_failure[next_row]):
            target += self.gamma * self.value(next_row)
        self.move_toward(row, action, target)

    def new_task(self) -> None:
        """The moves into the old goal are taken to pay what an ordinary move pays, until one is tried again."""
        next_rows, rewards = self.model.next_rows, self.model.rewards
        is_stored = np.arange(OUTCOMES_KEPT) < self.model.visits[:, :, None]
        enters_goal = is_stored & self.is_goal[next_rows]
        ordinary_rewards = rewards[is_stored & ~enters_goal & ~self.is_failure[next_rows]]
        rewards[enters_goal] = np.median(ordinary_rewards) if len(ordinary_rewards) else 0.0
        self.is_goal[:] = False


class DynaQ(QLearning):
    """Dyna-Q, whose model keeps the last 16 outcomes of each action. It takes `QLearning`'s arguments.

    :param planning_steps: updates from the model for each real step, once this task's goal has been found.
    """

    rule = DynaRule
    search_space = QLearning.search_space | {"planning_steps": [5, 10, 20, 50]}
    needs_one_step_actions = True
    needs_flat_observations = True

"""Q-learning for every goal at once (Kaelbling 1993)."""

import math

import numpy as np

from baselines.algorithms.flat_learners.q_learning import BasicQRule
from baselines.rules import (
    NONE,
    Experience,
    Table,
    TabularAgent,
    Variable,
    epsilon_greedy,
    first_best,
    memoryless,
    unchecked,
)
from compose_envs.landmarks.phase_one import update_landmarks


def _every_state(agent: TabularAgent, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return np.arange(shape[0])


@unchecked
class AllGoalsRule(BasicQRule):
    """Every state is a landmark. The flat table `q` searches for each new goal."""

    goal = Variable(NONE, int)
    goal_q = Table("observations", "actions", "observations", dtype=np.float32, lasts="always")  # the last is the goal
    goal_v = Table("observations", "observations", dtype=np.float32, lasts="always")
    states = Table("observations", dtype=int, initial=_every_state, lasts="always")

    def act(self, row: int) -> int:
        if self.goal == NONE:
            return BasicQRule.act(self, row)
        return epsilon_greedy(self.goal_q[row, :, self.goal], self.mask(row), self.epsilon, self.random)

    @memoryless
    def greedy(self, row: int) -> int:
        if self.goal == NONE:
            return BasicQRule.greedy(self, row)
        return first_best(self.goal_q[row, :, self.goal], self.mask(row))

    def action_values(self, row: int) -> np.ndarray:
        return self.q[row] if self.goal == NONE else self.goal_q[row, :, self.goal].astype(float)

    def learn(self, experience: Experience) -> None:
        state, action, next_state = experience.row, experience.action, experience.next_row
        failed = experience.terminated and not experience.success
        self.follow_mask(state, action)
        update_landmarks(self.goal_q, self.goal_v, self.states, state, action, next_state, failed, self.learning_rate)
        if experience.success:
            self.goal = next_state
        BasicQRule.learn(self, experience)

    def follow_mask(self, state: int, taken: int) -> None:
        """A masked action is worth -inf, so that it enters no maximum, until it turns out to be allowed again."""
        for action in range(self.n_actions):
            if not self.allowed[state, action] and self.goal_q[state, action, 0] > -math.inf:
                for goal in self.states:
                    self.goal_q[state, action, goal] = -math.inf
        if self.goal_q[state, taken, 0] == -math.inf:
            for goal in self.states:
                self.goal_q[state, taken, goal] = self.goal_v[state, goal]


class AllGoalsQLearning(TabularAgent):
    """Learns the steps from every state to every other, all the time, and keeps them across tasks.

    Memory grows with the square of the number of states. `q_init` and `ties` are as in `QLearning`.
    """

    rule = AllGoalsRule
    needs_one_step_actions = True
    needs_flat_observations = True

"""Rules that learn about many options, or many stages of a task, from each primitive step."""

from typing import NamedTuple

import numpy as np

from baselines.tabular.rules import choosing
from baselines.tabular.rules.choosing import Experience
from baselines.tabular.rules.q_rule import QRule
from compose_envs.mdp.jit import jit_methods


@jit_methods
class IntraOptionRule(NamedTuple):
    """One-step intra-option Q-learning (Sutton, Precup and Singh 1999). The tables are [option, observation]."""

    base: QRule
    policy: np.ndarray
    termination: np.ndarray

    def act(self, row: int) -> int:
        return self.base.act(row)

    def greedy(self, row: int) -> int:
        return self.base.greedy(row)

    def learn(self, experience: Experience) -> None:
        base = self.base
        for k in range(experience.duration):
            row, action, after = experience.rows[k], experience.actions[k], experience.rows[k + 1]
            gamma, best = 0.0 if choosing.ends_at(experience, k) else base.gamma, base.value(after)
            base.move_toward(row, action, experience.rewards[k] + gamma * best)
            for option in range(len(self.policy)):
                if self.policy[option, row] == action:
                    column, ends = base.masks.n_primitives + option, self.termination[option, after]
                    arrival = (1 - ends) * base.q[after, column] + ends * best
                    base.move_toward(row, column, experience.rewards[k] + gamma * arrival)
        if experience.terminated or experience.truncated:
            base.end_episode()


@jit_methods
class CounterfactualRule(NamedTuple):
    """Each step is learnt from as if it had been taken at every stage of every task (Toro Icarte et al. 2022)."""

    base: QRule
    next_context: np.ndarray  # [context, next observation]
    finished: np.ndarray
    deadly: np.ndarray  # the observations at which the inner env ends
    step_reward: float
    success_reward: float
    failure_reward: float

    def act(self, row: int) -> int:
        return self.base.act(row)

    def greedy(self, row: int) -> int:
        return self.base.greedy(row)

    def learn(self, experience: Experience) -> None:
        base, size = self.base, self.next_context.shape[1]
        row, after = experience.rows[0], experience.rows[1]
        x, y = row % size, after % size
        failed = self.deadly[y] or (experience.terminated and not experience.success)
        for context in range(len(self.finished)):
            if not self.finished[context]:
                following = self.next_context[context, y]
                if self.finished[following] or failed:
                    future = self.success_reward if self.finished[following] else self.failure_reward
                else:
                    values = base.q[following * size + y]
                    future = base.gamma * choosing.best_value(values, base.masks.allowed[after], base.masks.width[0])
                base.move_toward(context * size + x, experience.action, self.step_reward + future)
        if experience.terminated or experience.truncated:
            base.end_episode()

"""Rules that carry something from one goal to the next: landmark bounds, values for all goals, or a model."""

import math
from typing import NamedTuple

import numpy as np

from baselines.tabular.rules import choosing
from baselines.tabular.rules.choosing import NONE, Experience
from baselines.tabular.rules.q_rule import QRule
from compose_envs.mdp.exploration import update_landmarks
from compose_envs.mdp.jit import jit_methods


@jit_methods
class BoundedRule(NamedTuple):
    """Once the goal is found, landmarks bound its values from both sides (Denis 2019, Chapter 4)."""

    base: QRule  # its masks are the env's, less the pruned actions
    env_allowed: np.ndarray
    pruned: np.ndarray
    landmark_q: np.ndarray
    landmark_values: np.ndarray
    goal: np.ndarray
    kappa: float
    prunes: bool

    def restrict(self, row: int) -> None:
        allowed, any_left = self.base.masks.allowed[row], False
        for action in range(len(allowed)):
            allowed[action] = self.env_allowed[row, action] and not self.pruned[row, action]
            any_left |= allowed[action]
        for action in range(0 if any_left else len(allowed)):
            allowed[action] = self.env_allowed[row, action]

    def act(self, row: int) -> int:
        self.restrict(row)
        return self.base.act(row)

    def greedy(self, row: int) -> int:
        self.restrict(row)
        return self.base.greedy(row)

    def learn(self, experience: Experience) -> None:
        self.restrict(experience.rows[experience.duration])
        self.base.learn(experience)
        if experience.success and self.goal[0] == NONE:
            self.goal[0] = experience.rows[experience.duration]
            for state in range(self.landmark_q.shape[1]):
                self.bound(state, self.goal[0])

    def bound(self, state: int, goal: int) -> None:
        """Above by the triangle inequality, with a landmark past the goal or behind the state. Below by way of it."""
        values, lower = self.landmark_values, -math.inf
        for k in range(len(values)):
            lower = max(lower, values[k, state] + self.kappa * values[k, goal])
        for action in range(self.landmark_q.shape[2]):
            upper = -1.0
            for k in range(len(values)):
                if math.isfinite(values[k, goal] + self.landmark_q[k, state, action]):
                    onward = self.landmark_q[k, state, action] + 1  # minus the steps to the landmark after this one
                    upper = min(
                        upper, onward - values[k, goal] - 1, values[k, goal] / self.kappa - self.kappa * onward - 1
                    )
            self.base.q[state, action] = upper
            self.pruned[state, action] = self.prunes and upper < lower - 1e-6


@jit_methods
class AllGoalsRule(NamedTuple):
    """Kaelbling (1993): every step updates the steps to every state. A flat learner searches for each new goal."""

    base: QRule
    q: np.ndarray  # [state, action, goal]
    v: np.ndarray
    states: np.ndarray
    goal: np.ndarray

    def act(self, row: int) -> int:
        base = self.base
        if self.goal[0] == NONE:
            return base.act(row)
        values = self.q[row, :, self.goal[0]]
        return choosing.epsilon_greedy(values, base.masks.allowed[row], self.q.shape[1], base.epsilon, base.random)

    def greedy(self, row: int) -> int:
        if self.goal[0] == NONE:
            return self.base.greedy(row)
        return choosing.first_best(self.q[row, :, self.goal[0]], self.base.masks.allowed[row], self.q.shape[1])

    def learn(self, experience: Experience) -> None:
        state, after = experience.rows[0], experience.rows[1]
        failed = experience.terminated and not experience.success
        for action in range(self.q.shape[1]):
            if not self.base.masks.allowed[state, action] and self.q[state, action, 0] > -math.inf:
                for goal in range(len(self.states)):  # so that a masked action enters no maximum
                    self.q[state, action, goal] = -math.inf
        if self.q[state, experience.action, 0] == -math.inf:  # the mask has changed
            for goal in range(len(self.states)):
                self.q[state, experience.action, goal] = self.v[state, goal]
        update_landmarks(self.q, self.v, self.states, state, experience.action, after, failed, self.base.rate)
        if experience.success:
            self.goal[0] = after
        self.base.learn(experience)


class SampleModel(NamedTuple):
    """The latest few outcomes of each state and action, and which states end an episode."""

    next_rows: np.ndarray  # [row, action, k]
    rewards: np.ndarray
    visits: np.ndarray
    tried: np.ndarray  # row * n_actions + action, for each pair in the order that they were first tried
    n_tried: np.ndarray
    is_goal: np.ndarray
    is_failure: np.ndarray


@jit_methods
class DynaRule(NamedTuple):
    """Dyna-Q (Sutton 1990). It plans only once it has found the goal: before, planning would just erode optimism."""

    base: QRule
    model: SampleModel
    goal: np.ndarray
    planning_steps: int

    def act(self, row: int) -> int:
        return self.base.act(row)

    def greedy(self, row: int) -> int:
        return self.base.greedy(row)

    def learn(self, experience: Experience) -> None:
        model, row, action, after = self.model, experience.rows[0], experience.action, experience.rows[1]
        self.base.learn(experience)
        if model.visits[row, action] == 0:
            model.tried[model.n_tried[0]] = row * model.visits.shape[1] + action
            model.n_tried[0] += 1
        slot = model.visits[row, action] % model.next_rows.shape[2]
        model.next_rows[row, action, slot], model.rewards[row, action, slot] = after, experience.rewards[0]
        model.visits[row, action] += 1
        if model.is_goal[after] != experience.success:
            self.relabel(after, experience.rewards[0])
        model.is_goal[after] = experience.success
        model.is_failure[after] = experience.terminated and not experience.success
        if experience.success:
            self.goal[0] = after
        for _ in range(self.planning_steps if self.goal[0] != NONE else 0):
            self.plan()

    def relabel(self, state: int, reward: float) -> None:
        """A state has become the goal, or has ceased to be. Every way into it now pays what this one paid."""
        model = self.model
        for pair in model.tried[: model.n_tried[0]]:
            row, action = divmod(pair, model.visits.shape[1])
            for slot in range(min(model.visits[row, action], model.next_rows.shape[2])):
                if model.next_rows[row, action, slot] == state:
                    model.rewards[row, action, slot] = reward

    def plan(self) -> None:
        model, random = self.model, self.base.random
        row, action = divmod(model.tried[int(choosing.uniform(random) * model.n_tried[0])], model.visits.shape[1])
        slot = int(choosing.uniform(random) * min(model.visits[row, action], model.next_rows.shape[2]))
        after = model.next_rows[row, action, slot]
        ends = model.is_goal[after] or model.is_failure[after]
        self.base.learn_step(row, action, model.rewards[row, action, slot], after, ends)

"""MAXQ (Dietterich 2000): a value is the sum of what each subtask on the way down has yet to earn.

V(i, s) is the return of node i from s. C(i, s, j), the completion, is what subtask i earns after its child j has ended.
"""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, Space
from stable_baselines3.common.type_aliases import GymEnv, Schedule

from baselines.algorithms.maxq import task_graph, taxi_hierarchy
from baselines.rules import (
    NONE,
    Experience,
    Given,
    InitialValue,
    Parameter,
    Rule,
    Table,
    TabularAgent,
    Variable,
    any_allowed,
    epsilon_greedy,
    first_best,
    memoryless,
)
from compose_envs import _checks

REMEMBERED_STEPS = 1_000  # of a child that runs longer, only so many are learnt from


class MAXQRule(Rule):
    learning_rate = Parameter(0.5, 0, 1)
    gamma = Parameter(1.0, 0, 1)
    epsilon = Parameter(0.05, 0, 1)
    q_init = InitialValue(0.0)

    callee = Given()  # these four are a `TaskGraph`
    completion_entry = Given()
    reward_entry = Given()
    has_ended = Given()

    values = Table("n_values", initial="q_init")  # the primitives' V, and every C
    call_values = Table("n_subtasks", "most_calls")  # these three describe the row that was last evaluated
    can_call = Table("n_subtasks", "most_calls", dtype=bool)
    node_values = Table("n_nodes")

    depth = Variable(0, int, lasts="episode")  # of the stack of running subtasks, which starts with the root
    running = Table("n_subtasks", dtype=int, lasts="episode")
    current_call = Table("n_subtasks", dtype=int, lasts="episode")
    call_time = Table("n_subtasks", dtype=int, lasts="episode")
    time = Variable(0, int, lasts="episode")
    visited = Table(REMEMBERED_STEPS, dtype=int)

    def evaluate(self, row: int) -> None:
        """V(i, s) = max over j of V(j, s) + C(i, s, j), from the leaves up. It is -inf for a node that cannot run."""
        mask = self.mask(row)
        for action in range(self.n_actions):
            self.node_values[action] = self.values[self.reward_entry[action, row]] if mask[action] else -math.inf
        for subtask in range(len(self.callee)):
            best = -math.inf
            for call in range(self.callee.shape[1]):
                value = self.value_of_call(subtask, call, row)
                self.call_values[subtask, call], self.can_call[subtask, call] = value, value > -math.inf
                best = max(best, value)
            self.node_values[self.n_actions + subtask] = best

    def value_of_call(self, subtask: int, call: int, row: int) -> float:
        child, entry = self.callee[subtask, call, row], self.completion_entry[subtask, call, row]
        if child == NONE or self.has_ended[subtask, row]:
            return -math.inf
        return self.node_values[child] + (0.0 if entry == NONE else self.values[entry])

    def can_run(self, subtask: int) -> bool:
        return self.node_values[self.n_actions + subtask] > -math.inf

    def act(self, row: int) -> int:
        """The deepest running subtask calls a child, and so on down to a primitive."""
        self.evaluate(row)
        root = len(self.callee) - 1
        while self.depth > 0 and not self.can_run(self.running[self.depth - 1]):
            self.depth -= 1
        if self.depth == 0:
            if not self.can_run(root):
                return any_allowed(self.mask(row), self.random)
            self.running[0], self.depth = root, 1
        while True:
            level = self.depth - 1
            subtask = self.running[level]
            call = epsilon_greedy(self.call_values[subtask], self.can_call[subtask], self.epsilon, self.random)
            self.current_call[level], self.call_time[level] = call, self.time
            child = self.callee[subtask, call, row]
            if child < self.n_actions:
                return child
            self.running[self.depth] = child - self.n_actions
            self.depth += 1

    @memoryless
    def greedy(self, row: int) -> int:
        """Every level chooses anew at each step, which the paper shows to be no worse than running children out."""
        return first_best(self.best_paths(row), self.mask(row))

    def best_paths(self, row: int) -> np.ndarray:
        """Return the highest value of a path from the root to each primitive. It overwrites `node_values`."""
        self.evaluate(row)
        self.node_values[:-1] = -math.inf
        for subtask in range(len(self.callee) - 1, -1, -1):
            own = self.call_values[subtask].max()
            for call in range(self.callee.shape[1]):
                if self.can_call[subtask, call]:
                    child, loss = self.callee[subtask, call, row], own - self.call_values[subtask, call]
                    through_it = self.node_values[self.n_actions + subtask] - loss
                    self.node_values[child] = max(self.node_values[child], through_it)
        return self.node_values[: self.n_actions]

    def action_values(self, row: int) -> np.ndarray:
        return self.best_paths(row).copy()

    def learn(self, experience: Experience) -> None:
        self.move_toward(self.reward_entry[experience.action, experience.row], experience.reward)
        self.visited[self.time % REMEMBERED_STEPS] = experience.row
        self.time += 1
        row, depth = experience.next_row, self.depth
        child_has_ended = True
        for level in range(depth - 1, -1, -1):
            has_ended = experience.terminated or self.has_ended[self.running[level], row]
            if has_ended:
                self.complete(level, 0.0)
                self.depth = level
            elif child_has_ended:
                self.evaluate(row)
                if self.can_run(self.running[level]):
                    self.complete(level, self.node_values[self.n_actions + self.running[level]])
            child_has_ended = has_ended

    def complete(self, level: int, value: float) -> None:
        """C(i, s, j) moves toward γ^N V(i, s′), for every s that the child has passed: all-states updating."""
        first = max(self.call_time[level], self.time - REMEMBERED_STEPS)
        for time in range(self.time - 1, first - 1, -1):
            value *= self.gamma
            row = self.visited[time % REMEMBERED_STEPS]
            entry = self.completion_entry[self.running[level], self.current_call[level], row]
            if entry != NONE:
                self.move_toward(entry, value)

    def move_toward(self, entry: int, target: float) -> None:
        self.values[entry] += self.learning_rate * (target - self.values[entry])


def _members(space: Space) -> range:
    if not isinstance(space, Discrete):
        raise ValueError(f"MAXQ needs Discrete observations, not {space}.")
    return range(space.start, space.start + space.n)


class MAXQ(TabularAgent):
    """MAXQ-Q learning without pseudo-rewards, over a hierarchy that you give. Each subtask explores ε-greedily.

    It learns the best policy for each subtask, given its children's, which need not be the best overall. Where the
    hierarchy allows no action, it takes a random one. `n_values` counts the values that it learns.

    :param hierarchy: "taxi" for Gymnasium's Taxi, or a `MAXQ.Hierarchy` of `MAXQ.Subtask` and `MAXQ.Call` objects.
    :param abstraction: if false, every value is learnt for each observation, whatever its `features`.
    """

    Hierarchy, Subtask, Call = task_graph.Hierarchy, task_graph.Subtask, task_graph.Call
    rule = MAXQRule
    needs_one_step_actions = True
    callee: np.ndarray | None = None

    def __init__(
        self,
        policy: str,
        env: GymEnv | str | None,
        *args: float | Schedule,
        hierarchy: task_graph.Hierarchy | str = "taxi",
        abstraction: bool = True,
        **kwargs: Any,
    ) -> None:
        self._described = hierarchy, _checks.flag("abstraction", abstraction)
        super().__init__(policy, env, *args, **kwargs)

    def read_env(self) -> None:
        """The hierarchy becomes arrays once, and is saved as those."""
        if self.callee is not None:
            return
        observations, actions = _members(self.observation_space), _members(self.action_space)
        hierarchy, abstraction = self._described
        if isinstance(hierarchy, str):
            _checks.choice("hierarchy", hierarchy, ["taxi"])
            if (len(observations), len(actions)) != (taxi_hierarchy.N_STATES, taxi_hierarchy.N_ACTIONS):
                raise ValueError("MAXQ's default hierarchy is for Gymnasium's Taxi. For this env, pass a hierarchy.")
            hierarchy = taxi_hierarchy.taxi_hierarchy()
        graph = task_graph.tabulate(hierarchy, observations, actions, abstraction)
        self.callee, self.completion_entry, self.reward_entry, self.has_ended = graph
        self.n_subtasks, self.most_calls, _ = graph.callee.shape
        self.n_nodes = self.n_actions + self.n_subtasks
        self.n_values = int(max(graph.completion_entry.max(), graph.reward_entry.max())) + 1

    @property
    def q_table(self) -> np.ndarray:
        """Return the live values, in one flat table. `q_values` adds them up for an observation."""
        return self.tables.arrays["values"]

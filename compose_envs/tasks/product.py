"""The product of a world and a set of tasks. Its state `context * n_world_states + state` is Markov."""

from collections.abc import Mapping

import numpy as np

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, FAILURE, SUCCESS, TabularMDP, check_size
from compose_envs.tasks.automaton import Step
from compose_envs.tasks.task_set import TaskSet

MAX_CONTEXTS = 100_000
MAX_PRODUCT_STATES = 5_000_000
SHAPING_GAMMA = 0.9  # for each change of stage, as published
_PRECISION = 1e-9  # of the potentials


class Stages:
    """Every context, a (task, progress) pair, that tasks can reach, and where each world state takes it.

    The first contexts are the tasks' beginnings, in order. World states that visit the same goals have the same
    *label*, and a step that ends in a state leads from a context to `successors[context, label_of[state]]`.
    """

    def __init__(self, tasks: TaskSet, goal_states: Mapping[str, np.ndarray], n_states: int) -> None:
        self._check_size(sum(tasks[task].least_stages for task in range(len(tasks))), n_states)
        marks = np.zeros((n_states, len(goal_states)), bool)
        for column, states in enumerate(goal_states.values()):
            marks[states, column] = True
        kinds, label_of = np.unique(marks, axis=0, return_inverse=True)
        labels = [frozenset(goal for goal, marked in zip(goal_states, kind, strict=True) if marked) for kind in kinds]

        self.contexts = [(task, 0) for task in range(len(tasks))]
        self.numbers = {context: number for number, context in enumerate(self.contexts)}
        successors, effects = [], []
        self._effects: dict[Step, int] = {}  # the different steps, without their progress
        for task, progress in self.contexts:  # grows as it is read
            watched = frozenset(tasks[task].watched(progress))
            steps = {visited: tasks[task].step(progress, visited) for visited in {label & watched for label in labels}}
            successors.append([self._number(task, steps[label & watched].progress) for label in labels])
            effects.append([self._effect(steps[label & watched]) for label in labels])
            self._check_size(len(self.contexts), n_states)
        self.task_set, self.n_tasks, self.n_world_states = tasks, len(tasks), n_states
        self.label_of = label_of.ravel()
        self.successors, self._effect_of = np.array(successors, np.int32), np.array(effects, np.int32)
        self.finished = np.array([tasks[task].done(progress) for task, progress in self.contexts])
        self.failed = np.array([tasks[task].failed(progress) for task, progress in self.contexts])
        self.over = self.finished | self.failed
        self.endings = np.select([self.finished, self.failed], [SUCCESS, FAILURE], CONTINUES).astype(np.int8)
        self.task = np.array([task for task, _ in self.contexts])
        self.bits = np.array([tasks.bits(progress) for _, progress in self.contexts])

    def _number(self, task: int, progress: int) -> int:
        if (task, progress) not in self.numbers:
            self.numbers[task, progress] = len(self.contexts)
            self.contexts.append((task, progress))
        return self.numbers[task, progress]

    def _effect(self, step: Step) -> int:
        return self._effects.setdefault(Step(0, *step[1:]), len(self._effects))

    @staticmethod
    def _check_size(n_contexts: int, n_states: int) -> None:
        _checks.within_limit("stages in the tasks", min(n_contexts, 10**18), MAX_CONTEXTS)
        _checks.within_limit("product states (stages × cells)", n_contexts * n_states, MAX_PRODUCT_STATES)

    @property
    def states_in_the_largest_task(self) -> int:
        return int(np.bincount(self.task).max()) * self.n_world_states

    def awaited(self) -> dict[str, np.ndarray]:
        """Return the goals that are `awaited` and `avoided`, as [context, goal]."""
        described = [self.task_set.describe(*context) for context in self.contexts]
        return {key: np.array([one[key] for one in described]) for key in ("awaited", "avoided")}

    def rewards(self, step: float, success: float, failure: float) -> np.ndarray:
        """Return what the tasks pay, as [context, label]."""
        return np.array([effect.reward(step, success, failure) for effect in self._effects])[self._effect_of]

    def potentials(self, rewards: np.ndarray) -> np.ndarray:
        """For automatic reward shaping (Toro Icarte et al. 2022): minus the value of each context, for an agent that
        could choose the label of every step. It is 0 once the task is over.
        """
        values = np.zeros(len(self.contexts))
        while True:
            before = values
            values = np.where(self.over, 0.0, (rewards + SHAPING_GAMMA * values[self.successors]).max(axis=1))
            if np.allclose(values, before, _PRECISION, _PRECISION):
                return -values

    def start(self, world_start: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Return the start distribution of the product, with the tasks' own weights or with these."""
        weights = self.task_set.weights if weights is None else weights
        start = np.zeros((len(self.contexts), len(world_start)))
        start[: self.n_tasks] = world_start if weights is None else np.outer(weights, world_start)
        return start.ravel() / start.sum()

    def product(
        self, world: TabularMDP, step: float, success: float, failure: float, keep_reward: bool = False
    ) -> TabularMDP:
        """Return the table of the tasks, with these rewards. The world's own endings are failures."""
        n_contexts, size = len(self.contexts), len(world.reward)
        check_size(n_contexts * size)
        label = self.label_of[world.next_state]
        context = self.successors.take(label, axis=1)
        reward = self.rewards(step, success, failure).take(label, axis=1)
        ending = self.endings[context]
        world_ends_first = (ending == CONTINUES) & (world.ending != CONTINUES)
        reward[world_ends_first] += failure
        ending[world_ends_first] = FAILURE
        if keep_reward:
            reward += world.reward
        next_state = context * world.n_states + world.next_state

        over = self.over[:, None] | world.per_outcome(world.terminal)
        stay = np.arange(n_contexts, dtype=np.int32)[:, None] * world.n_states + world.sources
        next_state[over], reward[over] = stay[over], 0.0
        ending[over & ~self.finished[:, None]] = FAILURE
        return world._replace(
            indptr=np.append((world.indptr[:-1] + size * np.arange(n_contexts)[:, None]).ravel(), n_contexts * size),
            probability=np.tile(world.probability, n_contexts),
            next_state=next_state.ravel(),
            reward=reward.ravel(),
            ending=ending.ravel(),
            start=self.start(world.start),
        )

"""The product of a world and a set of tasks. Its state `context * n_world_states + state` is Markov."""

from collections.abc import Mapping

import numpy as np

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, FAILURE, MAX_OUTCOMES, SUCCESS, TabularMDP
from compose_envs.mdp.tasks import MAX_CONTEXTS, TaskSet

MAX_PRODUCT_STATES = 5_000_000


class Stages:
    """Every context, a (task, progress) pair, that tasks can reach, and where each world state takes it.

    The first contexts are the tasks' beginnings, in order.
    """

    def __init__(self, tasks: TaskSet, goal_states: Mapping[str, np.ndarray], n_states: int) -> None:
        self._check_size(tasks.context_bound(), n_states)
        marks = np.zeros((n_states, len(goal_states)), bool)
        for column, states in enumerate(goal_states.values()):
            marks[states, column] = True
        kinds, kind_of = np.unique(marks, axis=0, return_inverse=True)
        visits = [{goal for goal, marked in zip(goal_states, kind, strict=True) if marked} for kind in kinds]

        self.contexts = [(task, 0) for task in range(len(tasks.texts))]
        self.numbers = {context: number for number, context in enumerate(self.contexts)}
        successors, finished = [], []
        for task, progress in self.contexts:  # grows as it is read
            waiting = tasks.waiting(task, progress)
            after = [(task, progress | sum(n.bit for n in waiting if n.symbol in visited)) for visited in visits]
            for context in after:
                if context not in self.numbers:
                    self.numbers[context] = len(self.contexts)
                    self.contexts.append(context)
            self._check_size(len(self.contexts), n_states)  # overlapping goals can pass the bound
            successors.append([self.numbers[context] for context in after])
            finished.append(not waiting)
        self.n_tasks = len(tasks.texts)
        self.next_context = np.array(successors, np.int32)[:, kind_of.ravel()]
        self.finished = np.array(finished)
        self.task = np.array([task for task, _ in self.contexts])
        self.bits = np.array([tasks.bits(progress) for _, progress in self.contexts])

    @staticmethod
    def _check_size(n_contexts: int, n_states: int) -> None:
        _checks.within_limit("stages in the tasks", min(n_contexts, 10**18), MAX_CONTEXTS)
        _checks.within_limit("product states (stages × cells)", n_contexts * n_states, MAX_PRODUCT_STATES)

    def start(self, world_start: np.ndarray, task: int | None = None) -> np.ndarray:
        """The start distribution of the product, over all tasks or for one."""
        start = np.zeros((len(self.contexts), len(world_start)))
        start[slice(self.n_tasks) if task is None else task] = world_start
        return start.ravel() / start.sum()

    def product(self, world: TabularMDP, step: float, success: float, failure: float) -> TabularMDP:
        """The table of the tasks, with these rewards. The world's own endings are failures."""
        n_contexts, size = len(self.contexts), len(world.reward)
        _checks.within_limit("outcomes in the table", n_contexts * size, MAX_OUTCOMES)
        context = self.next_context[:, world.next_state]
        ending = np.where(self.finished[context], SUCCESS, (world.ending != CONTINUES) * FAILURE).astype(np.int8)
        reward = np.array([step, step + success, step + failure])[ending]
        next_state = context * world.n_states + world.next_state

        over = self.finished[:, None] | world.per_outcome(world.terminal)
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

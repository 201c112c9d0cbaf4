"""The tasks of one env: strings and reward machines over the same goals, and how often each is drawn."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from compose_envs import _checks
from compose_envs.tasks import machine_file
from compose_envs.tasks.automaton import STEPS_WITHOUT_LIMIT
from compose_envs.tasks.expression import Expression
from compose_envs.tasks.machine import RewardMachine
from compose_envs.tasks.machine_task import MachineTask
from compose_envs.tasks.parsing import MAX_TASKS, Node, Parser

GivenTask = str | os.PathLike | RewardMachine
Tasks = GivenTask | Iterable[GivenTask]  # one task, a list, or a dict from tasks to weights


def names_machine_file(task: object) -> TypeGuard[str | os.PathLike]:
    is_file_name = isinstance(task, str) and task.lower().endswith(".txt") and "\n" not in task
    return is_file_name or isinstance(task, os.PathLike)


def _loaded(task: object) -> Any:
    """A path, the text of a file or a machine's JSON becomes its machine."""
    if isinstance(task, str) and task.startswith('{"'):
        return RewardMachine.from_json(task)
    if names_machine_file(task):
        if not os.path.isfile(os.path.expanduser(task)):
            raise ValueError(f"There is no reward machine's file {str(task)!r}.")
        return RewardMachine.load(task)
    return RewardMachine.from_text(task) if isinstance(task, str) and machine_file.is_machine_text(task) else task


def _listed(tasks: object) -> list[object]:
    return list(tasks) if np.iterable(tasks) and not isinstance(tasks, str) else [tasks]


def _checked_weights(weights: Iterable[object]) -> np.ndarray:
    checked = np.array([_checks.number("A task's weight", weight, 0, 1e100) for weight in weights])
    if not checked.any():
        raise ValueError("At least one task needs a weight above 0.")
    return checked


class TaskSet:
    """Progress is an integer whose bits `bit_names` names. `weights` is None if the tasks were given without any.

    :param named: the strings that some names stand for.
    """

    def __init__(self, tasks: Tasks, goals: Sequence[str], named: Mapping[str, str] | None = None) -> None:
        given = _listed(tasks)
        if not given:
            raise ValueError('Give at least one task, such as "A > B".')
        _checks.within_limit("tasks", len(given), MAX_TASKS)
        self.weights = _checked_weights(tasks.values()) if isinstance(tasks, Mapping) else None
        self.given = list(map(_loaded, given))
        self.texts = [task.name if isinstance(task, RewardMachine) else task for task in self.given]
        self.goals, self._named = list(goals), named or {}

        parser = Parser(self.goals)
        self._expressions = {
            number: Expression(parser.parse(self._spelled_out(task)))
            for number, task in enumerate(self.given)
            if not isinstance(task, RewardMachine)
        }
        machines = {
            number: self._machine_task(task, len(parser.bit_names))
            for number, task in enumerate(self.given)
            if isinstance(task, RewardMachine)
        }
        self.bit_names = parser.bit_names + [""] * max((task.n_bits for task in machines.values()), default=0)
        self._tasks = [self._expressions.get(k) or machines[k] for k in range(len(given))]

    def _spelled_out(self, task: str) -> str:
        is_name = isinstance(task, str) and re.fullmatch(r"[\w-]+", task) and task not in self.goals
        return self._named[_checks.choice("task", task, self._named)] if self._named and is_name else task

    def _machine_task(self, machine: RewardMachine, first_bit: int) -> MachineTask:
        for proposition in machine.propositions:
            if proposition not in self.goals:
                raise ValueError(
                    f"In {machine!r}: {_checks.unknown('goal', proposition, self.goals)} To rename the propositions "
                    "of a file, pass names to RewardMachine.load."
                )
        return MachineTask(machine, first_bit)

    def __len__(self) -> int:
        return len(self._tasks)

    def __getitem__(self, number: int) -> Expression | MachineTask:
        return self._tasks[number]

    @property
    def roots(self) -> list[Node]:
        """The trees of the task strings."""
        return [expression.root for expression in self._expressions.values()]

    @property
    def has_only_machines(self) -> bool:
        return not self._expressions

    @property
    def may_be_ambiguous(self) -> bool:
        """Whether some set of goals would leave a machine with two edges to choose from."""
        return any(task.may_be_ambiguous for task in self.given if isinstance(task, RewardMachine))

    @property
    def has_avoid(self) -> bool:
        return any(expression.can_fail for expression in self._expressions.values())

    @property
    def pays_only_at_the_end(self) -> bool:
        return len(self._expressions) == len(self) and not any(task.is_endless for task in self._tasks)

    def index(self, task: object) -> int:
        """Return the number of a task that is given by number, by text or name, or as it was to the constructor."""
        if isinstance(task := _loaded(task), RewardMachine):
            return self.given.index(_checks.choice("task", task, self.given))
        if not isinstance(task, str):
            return _checks.index("task", task, len(self))
        squeezed = ["".join(text.split()) for text in self.texts]
        if "".join(task.split()) not in squeezed:
            raise ValueError(_checks.unknown("task", task, self.texts))
        return squeezed.index("".join(task.split()))

    def weights_of(self, pick: object) -> np.ndarray:
        """Return each task's weight under the reset option `task`: one task, a list, or a dict of their weights."""
        picked = _listed(pick)
        shares = _checked_weights(pick.values() if isinstance(pick, Mapping) else [1] * len(picked))
        return np.bincount(list(map(self.index, picked)), shares, len(self))

    def bits(self, progress: int) -> np.ndarray:
        return np.array([progress >> bit & 1 for bit in range(len(self.bit_names))], np.int8)

    def describe(self, task: int, progress: int) -> dict[str, np.ndarray]:
        """Return, for each goal, whether the task is waiting for it, and whether it must be avoided."""
        lists = {"awaited": self[task].awaited(progress), "avoided": self[task].avoided(progress)}
        return {key: np.array([goal in listed for goal in self.goals], np.int8) for key, listed in lists.items()}

    def goals_used(self) -> set[str]:
        return {goal for task in self._tasks for goal in task.goals}

    def cost_of_waiting(self, steps: int, step_reward: float, success_reward: float) -> float:
        """Return the most that an episode of `steps` can cost without failing."""
        return max(task.cost_of_waiting(steps, step_reward, success_reward) for task in self._tasks)

    def longest_useful_episode(self, states_in_a_task: int) -> int:
        """A shortest path visits no state twice, but a task without an end goes on."""
        is_endless = any(task.is_endless for task in self._tasks)
        return max(states_in_a_task, STEPS_WITHOUT_LIMIT) if is_endless else states_in_a_task

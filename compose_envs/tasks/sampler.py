"""Random tasks, split into some to train on and others to test on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from compose_envs import _checks
from compose_envs.tasks.parsing import MAX_TASKS, Node, Parser

MAX_LENGTH = 16
_PATIENCE = 10_000  # draws in a row that bring no new task


class TaskSplit(NamedTuple):
    train: list[str]
    test: list[str]


def read_operators(operators: str) -> list[str]:
    if not (isinstance(operators, str) and set() < set(operators) - set(" ,") <= set(">&|")):
        raise ValueError(f'operators is a string of >, & and |, such as ">&", not {operators!r}.')
    return [sign for sign in ">&|" if sign in operators]


def joined(goals: list[str], operators: list[str], rng: np.random.Generator) -> str:
    """Return the goals in this order, each joined to those before it by a random operator."""
    task, last = goals[0], None
    for goal in goals[1:]:
        operator = operators[0] if len(operators) == 1 else str(rng.choice(operators))
        task = f"{task if last in (None, operator) else f'({task})'} {operator} {goal}"
        last = operator
    return task


def _meaning(node: Node) -> str:
    """Return the same for `A & B` and `B & A`. It tells sampled tasks apart, since they name no goal twice."""
    parts = list(map(_meaning, node.parts))
    return f"{node.symbol}({','.join(sorted(parts) if node.symbol in ('&', '|') else parts)})"


def sample_tasks(
    goals: Iterable[str],
    n_train: int,
    n_test: int,
    seed: int = 0,
    max_length: int = 3,
    operators: str = ">",
    avoid: float = 0.0,
) -> TaskSplit:
    """Draw task strings to train on and to test on. No two mean the same, and no task names a goal twice.

    The training tasks begin with each goal alone. All the others join from two to `max_length` goals by `operators`.
    `avoid` is the chance that such a task must also avoid one of the goals that it does not visit.
    """
    goals = list(dict.fromkeys(goals))
    if len(goals) < 2 or not all(isinstance(goal, str) and goal.isidentifier() for goal in goals):
        raise ValueError(f'goals must be at least two names, such as ["A", "B"], not {goals!r}.')
    n_train = _checks.count(f"With {len(goals)} goals, n_train", n_train, len(goals), MAX_TASKS)
    n_test = _checks.count("n_test", n_test, 0, MAX_TASKS - n_train)
    longest = min(_checks.count("max_length", max_length, 2, MAX_LENGTH), len(goals))
    signs, avoid = read_operators(operators), _checks.number("avoid", avoid, 0, 1)
    rng = np.random.default_rng(_checks.count("seed", seed, 0))

    needed = n_train - len(goals) + n_test
    parser = Parser(goals)
    by_meaning: dict[str, str] = {}
    misses = 0
    while len(by_meaning) < needed:
        if misses == _PATIENCE:
            raise ValueError(
                f"You asked for {n_train + n_test} tasks, but found only {len(goals) + len(by_meaning)} that differ. "
                "Ask for fewer, or allow more goals, more operators or a larger max_length."
            )
        shuffled = [goals[k] for k in rng.permutation(len(goals))]
        length = rng.integers(2, longest + 1)
        task = joined(shuffled[:length], signs, rng)
        if length < len(goals) and rng.random() < avoid:
            task = f"avoid({shuffled[-1]}, {task})"
        meaning = _meaning(parser.parse(task))
        misses = misses + 1 if meaning in by_meaning else 0
        by_meaning.setdefault(meaning, task)
    composite = list(by_meaning.values())
    rng.shuffle(composite)  # short tasks are found first
    return TaskSplit(train=[*goals, *composite[n_test:]], test=composite[:n_test])

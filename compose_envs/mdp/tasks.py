"""The task language: `A > B` in that order, `A & B` in any order, `A | B` either, with parentheses.

Every mention of a goal has a progress bit, and the bits that are set say all there is to know about a task's state.
"""

import ast
import math
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from compose_envs import _checks

MAX_TASKS = 10_000
MAX_CHARACTERS = 2_000
MAX_NESTING = 32
MAX_CONTEXTS = 100_000

_OPERATORS = {ast.BitAnd: "&", ast.BitOr: "|"}


class Node(NamedTuple):
    """An operator with its parts, or (without parts) a goal with the mask of its progress bit."""

    symbol: str
    parts: tuple["Node", ...] = ()
    bit: int = 0


class TaskSet:
    """Parsed tasks over the same goals. Progress is an integer whose bits `bit_names` names."""

    def __init__(self, tasks: Iterable[str] | str, goals: Sequence[str]) -> None:
        if isinstance(tasks, Mapping):
            raise ValueError(
                "tasks is a list, not a dict: tasks have no weights, and each is drawn equally often. To favour one, "
                'pick it with reset(options={"task": ...}).'
            )
        self.texts = [tasks] if isinstance(tasks, str) else list(tasks)
        if not self.texts:
            raise ValueError('Give at least one task, such as "A > B".')
        _checks.within_limit("tasks", len(self.texts), MAX_TASKS)
        self.goals = list(goals)
        self.bit_names = list(goals)
        self._bits = {(goal, 0): position for position, goal in enumerate(goals)}
        self.roots = [self._parse(text) for text in self.texts]

    def _parse(self, text: Any) -> Node:
        if not isinstance(text, str):
            raise ValueError(f'A task is a string such as "A > B", not {text!r}.')
        _checks.within_limit("characters in a task", len(text), MAX_CHARACTERS)
        try:
            if "#" in text:  # Python would drop the rest as a comment
                raise SyntaxError
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(" ".join(text.split()), mode="eval").body
            return self._convert(tree, Counter(), 1)
        except (SyntaxError, RecursionError, MemoryError, UnicodeError):
            raise ValueError(f"Cannot read the task {text[:80]!r}. Join goals with >, & and |, and (…).") from None

    def _convert(self, tree: ast.expr, mentions: Counter, depth: int) -> Node:
        _checks.within_limit("levels of nesting in a task", depth - 1, MAX_NESTING)
        if isinstance(tree, ast.Name):
            goal = _checks.choice("goal", tree.id, self.goals)
            if (goal, mentions[goal]) not in self._bits:
                self._bits[goal, mentions[goal]] = len(self.bit_names)
                self.bit_names.append(goal)
            mentions[goal] += 1
            return Node(goal, bit=1 << self._bits[goal, mentions[goal] - 1])
        if isinstance(tree, ast.Compare) and all(isinstance(operator, ast.Gt) for operator in tree.ops):
            symbol, parts = ">", [tree.left, *tree.comparators]
        elif isinstance(tree, ast.BinOp) and type(tree.op) in _OPERATORS:
            kind, parts = type(tree.op), []
            while isinstance(tree, ast.BinOp) and isinstance(tree.op, kind):
                parts.insert(0, tree.right)
                tree = tree.left
            symbol, parts = _OPERATORS[kind], [tree, *parts]
        else:
            raise SyntaxError
        return Node(symbol, tuple(self._convert(part, mentions, depth + 1) for part in parts))

    def index(self, task: Any) -> int:
        """The number of a task that is given by number or by text."""
        if not isinstance(task, str):
            return _checks.index("task", task, len(self.texts))
        squeezed = ["".join(text.split()) for text in self.texts]
        if "".join(task.split()) not in squeezed:
            raise ValueError(_checks.unknown("task", task, self.texts))
        return squeezed.index("".join(task.split()))

    def waiting(self, task: int, progress: int) -> list[Node]:
        """The mentions that a visit would now tick off. None are left once the task is done."""
        return list(_waiting(self.roots[task], progress))

    def done(self, task: int, progress: int) -> bool:
        return _done(self.roots[task], progress)

    def bits(self, progress: int) -> np.ndarray:
        return np.array([progress >> bit & 1 for bit in range(len(self.bit_names))], np.int8)

    def goals_used(self) -> set[str]:
        return {leaf.symbol for root in self.roots for leaf in _leaves(root)}

    def context_bound(self) -> int:
        """How many (task, progress) pairs there can be, without listing them."""
        return sum(sum(_count(root)) for root in self.roots)


def _leaves(node: Node) -> Iterator[Node]:
    if not node.parts:
        yield node
    for part in node.parts:
        yield from _leaves(part)


def _done(node: Node, progress: int) -> bool:
    if not node.parts:
        return bool(progress & node.bit)
    return (any if node.symbol == "|" else all)(_done(part, progress) for part in node.parts)


def _waiting(node: Node, progress: int) -> Iterator[Node]:
    if _done(node, progress):
        return
    if not node.parts:
        yield node
    for part in node.parts:
        if not _done(part, progress):
            yield from _waiting(part, progress)
            if node.symbol == ">":
                return


def _count(node: Node) -> tuple[int, int]:
    """The numbers of unfinished and of finished states of a node."""
    if not node.parts:
        return 1, 1
    counts = [_count(part) for part in node.parts]
    if node.symbol == "|":
        unfinished = math.prod(u for u, _ in counts)
        return unfinished, sum(f * unfinished // u for u, f in counts)
    if node.symbol == "&":
        finished = math.prod(f for _, f in counts)
        return math.prod(u + f for u, f in counts) - finished, finished
    unfinished, finished = 0, 1
    for u, f in counts:
        unfinished, finished = unfinished + finished * u, finished * f
    return unfinished, finished

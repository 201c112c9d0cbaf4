"""From the text of a task to its tree. docs/tasks.md describes the language."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compose_envs import _checks

MAX_TASKS = 10_000
MAX_CHARACTERS = 2_000
MAX_NESTING = 32
MAX_MENTIONS = 1_000

_OPERATORS = {ast.BitAnd: "&", ast.BitOr: "|"}
_USAGE = "Join goals with >, & and |, and (…). There are also TASK * 3, avoid(GOAL, TASK) and forever(TASK)."


class Node(NamedTuple):
    """An operator with its parts, or (without parts) a goal with the mask of its progress bit.

    The operators are ">", "&", "|", "avoid", whose parts are the goals to avoid and the task, and "forever".
    """

    symbol: str
    parts: tuple["Node", ...] = ()
    bit: int = 0

    def is_a(self, operator: str) -> bool:
        """A goal may have an operator's name, but it has no parts."""
        return self.symbol == operator and bool(self.parts)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.parts]


class Parser:
    """Gives each mention of a goal a progress bit. The tasks that one parser reads share their bits.

    Without `goals`, any name is a goal.
    """

    def __init__(self, goals: Sequence[str] | None = None) -> None:
        self.goals = goals
        self.bit_names = list(goals or ())
        self._bits = {(goal, 0): position for position, goal in enumerate(self.bit_names)}
        self._mentions: Counter[str] = Counter()

    def parse(self, text: str) -> Node:
        if not isinstance(text, str):
            raise ValueError(f'A task is a string such as "A > B" or a RewardMachine, not {text!r}.')
        _checks.within_limit("characters in a task", len(text), MAX_CHARACTERS)
        self._mentions.clear()
        try:
            if "#" in text:  # Python would drop the rest as a comment
                raise SyntaxError
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(" ".join(text.split()), mode="eval").body
            root = self._convert(tree, 0)
        except (SyntaxError, RecursionError, MemoryError, UnicodeError):
            raise ValueError(f"Cannot read the task {text[:80]!r}. {_USAGE}") from None
        if sum(node.is_a("forever") for node in root.walk()) > (loop_of(root) is not None):
            raise ValueError(
                f"In {text[:80]!r}, forever is out of place. It never ends, so it can only be the whole task, the end "
                "of a sequence, or the task of an avoid."
            )
        return root

    def _convert(self, tree: ast.expr, depth: int) -> Node:
        _checks.within_limit("levels of nesting in a task", depth, MAX_NESTING)
        if isinstance(tree, ast.Name):
            return self._mention(tree.id)
        symbol, parts = _operation(tree)
        node = Node(symbol, tuple(self._convert(part, depth + 1) for part in parts))
        if symbol == "avoid" and any(part.parts and not part.is_a("|") for part in node.parts[0].walk()):
            raise ValueError("The first argument of avoid is a goal, or several joined by |, as in avoid(X | Y, A).")
        return node

    def _mention(self, goal: str) -> Node:
        if self.goals is not None:
            _checks.choice("goal", goal, self.goals)
        mention = goal, self._mentions[goal]
        self._mentions[goal] += 1
        _checks.within_limit("goals in a task with its repeats written out", self._mentions.total(), MAX_MENTIONS)
        if mention not in self._bits:
            self._bits[mention] = len(self.bit_names)
            self.bit_names.append(goal)
        return Node(goal, bit=1 << self._bits[mention])


def _operation(tree: ast.expr) -> tuple[str, list[ast.expr]]:
    """Return an operator and its parts. A repeat is written out as a sequence."""
    if isinstance(tree, ast.Compare) and all(isinstance(operator, ast.Gt) for operator in tree.ops):
        return ">", [tree.left, *tree.comparators]
    if isinstance(tree, ast.BinOp) and type(tree.op) in _OPERATORS:
        kind, parts = type(tree.op), list[ast.expr]()
        while isinstance(tree, ast.BinOp) and isinstance(tree.op, kind):
            parts.insert(0, tree.right)
            tree = tree.left
        return _OPERATORS[kind], [tree, *parts]
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult):
        for task, times in [(tree.left, tree.right), (tree.right, tree.left)]:
            if isinstance(times, ast.Constant):
                if type(times.value) is not int or not 1 <= times.value <= MAX_MENTIONS:
                    raise ValueError(f"A task is repeated a whole number of times, from 1 to {MAX_MENTIONS:,}.")
                return ">", [task] * times.value
    if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name) and not tree.keywords:
        signature = tree.func.id, len(tree.args)
        if signature in [("avoid", 2), ("forever", 1)]:
            return tree.func.id, tree.args
    raise SyntaxError


def loop_of(root: Node) -> Node | None:
    """Return what the task repeats for ever, if it ends in that."""
    while root.is_a(">") or root.is_a("avoid"):
        root = root.parts[-1]
    return root.parts[0] if root.is_a("forever") else None

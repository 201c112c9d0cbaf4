"""What a task string means.

Every mention of a goal has a progress bit, and the bits that are set say all there is to know about the task's state.
"""

import math
from collections.abc import Iterator, Set

from compose_envs.tasks.automaton import Step
from compose_envs.tasks.parsing import Node, loop_of


class Expression:
    """A parsed string as a task, whose `progress` begins at 0. `MachineTask` offers the same for a reward machine."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.goals = {leaf.symbol for leaf in root.leaves()}
        self.least_stages = sum(_count(root))  # failures and overlapping goals add more
        self.can_fail = any(node.is_a("avoid") for node in root.walk())
        self._loop = loop_of(root)
        self.is_endless = self._loop is not None  # it cannot end in success

    def _open_mentions(self, progress: int) -> list[tuple[Node, bool]]:
        return list(_open_mentions(self.root, progress, self.can_fail))

    def watched(self, progress: int) -> list[str]:
        """Return the goals whose visits matter now."""
        return list(dict.fromkeys(node.symbol for node, _ in self._open_mentions(progress)))

    def awaited(self, progress: int) -> list[str]:
        """Return the goals that would move the task on."""
        return list(dict.fromkeys(node.symbol for node, is_avoided in self._open_mentions(progress) if not is_avoided))

    def avoided(self, progress: int) -> list[str]:
        """Return the goals that would make the task fail, or a part of it."""
        return list(dict.fromkeys(node.symbol for node, is_avoided in self._open_mentions(progress) if is_avoided))

    def step(self, progress: int, visited: Set[str]) -> Step:
        if not visited:
            return Step(progress)
        progress |= sum(node.bit for node, _ in self._open_mentions(progress) if node.symbol in visited)
        if self._loop and _done(self._loop, progress):
            progress &= ~sum(leaf.bit for leaf in self._loop.leaves())
            return Step(progress, completes=True, fails=self.failed(progress))
        return Step(progress, completes=self.done(progress), fails=self.failed(progress))

    def simplified(self, progress: int) -> int:
        """Return the same state, without the record of how its finished parts were done or lost."""
        return _simplified(self.root, progress)

    def done(self, progress: int) -> bool:
        return _done(self.root, progress)

    def failed(self, progress: int) -> bool:
        return self.can_fail and _failed(self.root, progress)

    def cost_of_waiting(self, steps: int, step_reward: float, success_reward: float) -> float:
        """Bound what playing on for so many steps can cost. A greater penalty makes failing the worst plan."""
        return steps * abs(step_reward) + abs(success_reward)


def _done(node: Node, progress: int) -> bool:
    if not node.parts:
        return bool(progress & node.bit)
    if node.symbol == "forever":
        return False
    if node.symbol == "avoid":
        return _done(node.parts[1], progress)
    return (any if node.symbol == "|" else all)(_done(part, progress) for part in node.parts)


def _failed(node: Node, progress: int) -> bool:
    if not node.parts:
        return False
    if node.symbol == "avoid":
        forbidden, task = node.parts
        return _failed(task, progress) or (_done(forbidden, progress) and not _done(task, progress))
    return (all if node.symbol == "|" else any)(_failed(part, progress) for part in node.parts)


def _simplified(node: Node, progress: int) -> int:
    is_done = _done(node, progress)
    if not (is_done or _failed(node, progress)):
        return sum(_simplified(part, progress) for part in node.parts)
    forbidden = sum(leaf.bit for inner in node.walk() if inner.is_a("avoid") for leaf in inner.parts[0].leaves())
    return sum(leaf.bit for leaf in node.leaves()) - forbidden if is_done else forbidden


def _open_mentions(node: Node, progress: int, can_fail: bool) -> Iterator[tuple[Node, bool]]:
    """Yield the mentions whose bits a visit would now set, and whether each is to be avoided."""
    if _done(node, progress) or (can_fail and _failed(node, progress)):
        return
    if not node.parts:
        yield node, False
    elif node.symbol == "avoid":
        forbidden, task = node.parts
        yield from _open_mentions(task, progress, can_fail)
        yield from ((leaf, True) for leaf in forbidden.leaves())
    elif node.symbol == ">":
        current = next(part for part in node.parts if not _done(part, progress))
        yield from _open_mentions(current, progress, can_fail)
    else:
        for part in node.parts:
            yield from _open_mentions(part, progress, can_fail)


def _count(node: Node) -> tuple[int, int]:
    """Return the numbers of unfinished and of finished states of a node, without its failures."""
    if not node.parts:
        return 1, 1
    counts = [_count(part) for part in node.parts]
    if node.symbol == "avoid":
        return counts[1]
    if node.symbol == "forever":
        return counts[0][0], 0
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

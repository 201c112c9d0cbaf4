"""A MAXQ hierarchy: how a user describes one, and the arrays that the rule reads."""

import graphlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from baselines.rules import NONE
from compose_envs import _checks
from compose_envs.wrappers.base import hashable

MAX_ENTRIES = 20_000_000
Features = Callable[[int], Hashable]


def whole_state(observation: int) -> int:
    return observation


class Call(NamedTuple):
    """One of a subtask's choices.

    `child` is a primitive action, a subtask's name, or a function of the observation that gives one of those. The
    reward that follows the child, until the caller ends, is learnt once for each result of `features(observation)`.
    With `features=None`, it is always 0.
    """

    child: int | str | Callable[[int], int | str]
    features: Features | None = whole_state


class Subtask(NamedTuple):
    ends: Callable[[int], bool]
    calls: Sequence[Call]


class Hierarchy(NamedTuple):
    """The first of `subtasks` is the root. `reward_features` says on what a primitive's reward depends."""

    subtasks: Mapping[str, Subtask]
    reward_features: Mapping[int, Features] = {}


class TaskGraph(NamedTuple):
    """Nodes number the primitives and then the subtasks, each after its children. An entry is a place in one table."""

    callee: np.ndarray  # [subtask, call, row]: a node, or NONE
    completion_entry: np.ndarray  # [subtask, call, row], or NONE for a value that is always 0
    reward_entry: np.ndarray  # [primitive, row]
    has_ended: np.ndarray  # [subtask, row]


def _children_first(children: dict[str, list[list[int | str]]], actions: range) -> list[str]:
    """Return the subtasks, each after those that it calls. The root is the last."""
    below = {name: list(dict.fromkeys(child for row in rows for child in row)) for name, rows in children.items()}
    for child in (child for own in below.values() for child in own):
        _checks.choice("subtask or action", child, [*children, *actions])
    used = [next(iter(children))]
    for name in used:  # grows as it is read
        used += [child for child in below[name] if child in children and child not in used]
    for name in [name for name in children if name not in used][:1]:
        raise ValueError(f"The subtask {name!r} is never called. The root is the first one, {used[0]!r}.")
    try:
        order = graphlib.TopologicalSorter({name: below[name] for name in used}).static_order()
        return [name for name in order if name in children]
    except graphlib.CycleError as error:
        raise ValueError(f"Subtasks cannot call each other in a circle, as these do: {error.args[1]}.") from None


def _check(hierarchy: Hierarchy) -> None:
    if not (isinstance(hierarchy, Hierarchy) and isinstance(hierarchy.subtasks, Mapping) and hierarchy.subtasks):
        raise ValueError(f'hierarchy must be "taxi" or a Hierarchy of a dict of subtasks, not {hierarchy!r:.80}.')
    for name, subtask in hierarchy.subtasks.items():
        if not (isinstance(subtask, Subtask) and callable(subtask.ends)):
            raise ValueError(f"{name!r} must be a Subtask, whose `ends` is a function of the observation.")
        if not subtask.calls:
            raise ValueError(f"The subtask {name!r} has no calls.")
        for call in [call for call in subtask.calls if not isinstance(call, Call)][:1]:
            raise ValueError(f"Among the calls of {name!r}, write Call({call!r}) for {call!r}.")


def tabulate(hierarchy: Hierarchy, observations: range, actions: range, abstraction: bool) -> TaskGraph:
    _check(hierarchy)
    subtasks = hierarchy.subtasks
    most_calls = max(len(subtask.calls) for subtask in subtasks.values())
    _checks.within_limit("subtasks × calls × observations", len(subtasks) * most_calls * len(observations), MAX_ENTRIES)

    def children_of(call: Call) -> list[int | str]:
        return [call.child(seen) if callable(call.child) else call.child for seen in observations]

    children = {name: list(map(children_of, subtask.calls)) for name, subtask in subtasks.items()}
    order = _children_first(children, actions)
    nodes = {child: node for node, child in enumerate([*actions, *order])}
    entries: dict[Hashable, int] = {}

    def entries_of(owner: Hashable, features: Features | None) -> list[int]:
        features = features if abstraction else whole_state
        if features is None:
            return [NONE] * len(observations)
        return [entries.setdefault((owner, hashable(features(seen))), len(entries)) for seen in observations]

    rewards = [entries_of(action, hierarchy.reward_features.get(action) or whole_state) for action in actions]
    callee, completions = np.full((2, len(order), most_calls, len(observations)), NONE)
    for subtask, name in enumerate(order):
        for number, call in enumerate(subtasks[name].calls):
            callee[subtask, number] = [nodes[child] for child in children[name][number]]
            completions[subtask, number] = entries_of((name, number), call.features)
    has_ended = [[subtasks[name].ends(seen) for seen in observations] for name in order]
    return TaskGraph(callee.copy(), completions.copy(), np.array(rewards), np.array(has_ended, bool))

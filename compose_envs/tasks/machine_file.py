"""Reading the reward machine files of Toro Icarte et al. They look like Python, but nothing in them is evaluated."""

import os
import re
from typing import NamedTuple

from compose_envs import _checks
from compose_envs.tasks.automaton import Edge, State

MAX_BYTES = 1_000_000

_STATE = r"[-+]?[0-9]{1,18}"
_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_EDGE = re.compile(rf"""\( ?({_STATE}) ?, ?({_STATE}) ?, ?(?:'([^']*)'|"([^"]*)") ?,(.*)\) ?,?""")
_REWARD = re.compile(rf"ConstantRewardFunction ?\( ?({_NUMBER}) ?\)|({_NUMBER})", re.IGNORECASE)
_EXAMPLE = "(0,1,'a&!n',ConstantRewardFunction(0))"


class Lines(NamedTuple):
    """Where in the file the parts of a machine stand."""

    initial: int
    edges: list[int]


def text_of(path: str | os.PathLike) -> str:
    return _checks.file_text("a reward machine's file", path, MAX_BYTES)


def _statements(text: str) -> list[tuple[int, str]]:
    """Return the lines that say something, with their numbers, and without comments or runs of spaces."""
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    cleaned = (" ".join(line.partition("#")[0].split()) for line in lines)
    return [(number, line) for number, line in enumerate(cleaned, 1) if line]


def is_machine_text(text: str) -> bool:
    """No task string is a number followed by more lines."""
    statements = _statements(text)
    return len(statements) > 1 and re.fullmatch(_STATE, statements[0][1]) is not None


def parse(text: str) -> tuple[int, list[State], list[Edge], Lines]:
    """Return the initial state, the terminal states and the edges."""
    _checks.within_limit("characters in a reward machine's file", len(text), MAX_BYTES)
    statements = _statements(text)
    if not statements:
        raise ValueError("The file is empty. It needs the initial state, a list of terminal states, and the edges.")
    (first_line, initial), *rest = statements
    if not re.fullmatch(_STATE, initial):
        raise ValueError(f"Line {first_line}: Expected the initial state, a whole number, not {initial[:80]!r}.")
    if not rest:
        raise ValueError(f"Line {first_line}: The file ends here, without terminal states or edges.")
    listed = None if rest[0][1].startswith("(") else _terminal_states(*rest.pop(0))
    edges = [_edge(*statement) for statement in rest]
    mentioned = {state for edge in edges for state in edge[:2]}
    if listed is None:  # in the older files, a state is terminal if it has no edge but a `True` loop
        live = {edge.source for edge in edges if edge.target != edge.source or edge.formula.strip().lower() != "true"}
        terminal = sorted(mentioned - live)
    else:  # a list may have spare states, but one with nothing else is a mistake, which the machine reports
        terminal = [state for state in listed if state in mentioned] or listed
    return int(initial), terminal, edges, Lines(first_line, [number for number, _ in rest])


def _terminal_states(number: int, line: str) -> list[State]:
    inside = line[1:-1].strip().removesuffix(",")
    states = [state.strip() for state in inside.split(",")] if inside else []
    if not (line[0] + line[-1] == "[]" and all(re.fullmatch(_STATE, state) for state in states)):
        raise ValueError(
            f"Line {number}: Expected the list of terminal states, such as [2] or [2, 3], not {line[:80]!r}. "
            "If there are none, write []."
        )
    return list(map(int, states))


def _edge(number: int, line: str) -> Edge:
    edge = _EDGE.fullmatch(line)
    if edge is None:
        raise ValueError(f"Line {number}: Expected one edge, such as {_EXAMPLE}, not {line[:80]!r}.")
    source, target, single_quoted, double_quoted, payment = edge.groups()
    payment = payment.strip().removesuffix(",").strip()
    reward = _REWARD.fullmatch(payment)
    if reward is None:
        raise ValueError(
            f"Line {number}: The reward must be a number, or ConstantRewardFunction of one, not {payment[:80]!r}."
        )
    return Edge(int(source), int(target), single_quoted or double_quoted or "", float(reward[1] or reward[2]))

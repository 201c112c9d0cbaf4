"""Reward machines (Toro Icarte et al. 2022). docs/reward-machines.md describes them."""

import itertools
import json
import numbers
import os
from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import TYPE_CHECKING

from compose_envs import _checks, _files
from compose_envs.tasks import formulas, machine_file
from compose_envs.tasks.automaton import STEPS_WITHOUT_LIMIT, Edge, State
from compose_envs.tasks.formulas import Clause
from compose_envs.tasks.string_to_machine import DONE, FAILED, edges_of

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_STATES = 1_000
MAX_EDGES = 10_000
MAX_CLAUSES_IN_A_STATE = 1_024
MAX_CLAUSES = 20_000


class RewardMachine:
    """A finite automaton whose edges are labelled with formulas over goals, and pay rewards. It serves as a task.

    Each step takes the edge whose formula holds for the goals that the step visits. The episode ends in a terminal
    state or, with the reward 0, when no edge holds.

    :param edges: each is (source, target, formula, reward). States are integers or names.
    :param terminal: the states that end the episode. Edges that leave them are never taken.
    :param failures: the terminal states that are no success. By default, an ending is a success if its edge pays more
        than 0, or as much as any edge does.
    :param first_match: where the formulas of two edges both hold, take the first. By default, it is an error if the env
        can make that happen.
    """

    def __init__(
        self,
        edges: Iterable[Iterable[State | float]],
        initial: State = 0,
        terminal: Iterable[State] = (),
        failures: Iterable[State] | None = None,
        name: str = "machine",
        first_match: bool = False,
        _lines: machine_file.Lines | None = None,
    ) -> None:
        given = list(itertools.islice(edges, MAX_EDGES + 1))
        if len(given) > MAX_EDGES:
            raise ValueError(f"Too many edges: the limit is {MAX_EDGES:,}.")
        self.name = str(name)
        self.initial = _checked_state(initial)
        self.failures = None if failures is None else _checked_states("failures", failures)
        self.terminal = _checked_states("terminal", terminal) | (self.failures or frozenset())
        self._places = [f"line {k}" for k in _lines.edges] if _lines else [f"edge {k}" for k in range(len(given))]
        self._clauses: dict[Edge, list[Clause]] = {}
        self.edges = tuple(self._read_edge(number, edge) for number, edge in enumerate(given))
        self._leaving: dict[State, list[int]] = {}
        for number, edge in enumerate(self.edges):
            if edge.source not in self.terminal:
                self._leaving.setdefault(edge.source, []).append(number)
        self._check_states(f"Line {_lines.initial}: " if _lines else "")
        self._check_sizes()
        self.first_match = _checks.flag("first_match", first_match)
        self.may_be_ambiguous = not first_match and self._has_overlaps()
        self._top_reward = max(edge.reward for edge in self.live_edges)

    @classmethod
    def from_task(
        cls, task: str, step_reward: float = -0.05, success_reward: float = 1.0, failure_reward: float | None = None
    ) -> "RewardMachine":
        """Return the machine of a task string, with the rewards that `CompositeTask` gives it by default."""
        step, success = _checks.number("step_reward", step_reward), _checks.number("success_reward", success_reward)
        if failure_reward is None:
            failure_reward = -(STEPS_WITHOUT_LIMIT * abs(step) + abs(success))
        edges = list(edges_of(task, step, success, _checks.number("failure_reward", failure_reward)))
        targets = {edge.target for edge in edges}
        return cls(edges, terminal=targets & {DONE}, failures=targets & {FAILED}, name=task)

    @classmethod
    def load(
        cls, path: str | os.PathLike, names: Mapping[str, str] | None = None, first_match: bool = False
    ) -> "RewardMachine":
        """Read a file in the format of Toro Icarte et al. `names` maps its propositions to the names of your goals."""
        text = machine_file.text_of(path)
        try:
            return cls.from_text(text, names, first_match, Path(path).stem)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def from_text(
        cls, text: str, names: Mapping[str, str] | None = None, first_match: bool = False, name: str = "machine"
    ) -> "RewardMachine":
        """Return the machine that the text of such a file describes."""
        initial, terminal, edges, lines = machine_file.parse(text)
        machine = cls(edges, initial, terminal, name=name, first_match=first_match, _lines=lines)
        if not names:
            return machine
        if not set(machine.propositions) <= set(names):  # one dict may serve many files, if it covers each
            for proposition in names:
                _checks.choice("proposition in names", proposition, machine.propositions)
        renamed = [
            edge._replace(formula=formulas.spell([clause.renamed(names) for clause in machine.clauses_of(edge)]))
            for edge in machine.edges
        ]
        return cls(renamed, initial, terminal, name=name, first_match=first_match, _lines=lines)

    @classmethod
    def from_json(cls, text: str) -> "RewardMachine":
        """Read what `to_json` wrote."""
        try:
            return cls(**json.loads(text))
        except (TypeError, json.JSONDecodeError) as error:
            raise ValueError(f"This is not the JSON of a reward machine: {error}") from None

    def to_json(self) -> str:
        """Return the constructor's arguments as JSON. This text serves as a task, and an env's `spec` holds it."""
        arguments = {
            "edges": self.edges,
            "initial": self.initial,
            "terminal": sorted(self.terminal, key=repr),
            "failures": None if self.failures is None else sorted(self.failures, key=repr),
            "name": self.name,
            "first_match": self.first_match,
        }
        return json.dumps(arguments)

    def _read_edge(self, number: int, given: object) -> Edge:
        try:
            if isinstance(given, str) or not isinstance(given, Iterable) or len(parts := tuple(given)) != 4:
                raise ValueError(f"An edge is (source, target, formula, reward), not {given!r:.80}.")
            source, target, formula, reward = parts
            clauses = formulas.parse(formula)
            edge = Edge(_checked_state(source), _checked_state(target), formula, _checks.number("A reward", reward))
        except ValueError as error:
            raise ValueError(f"{self._places[number].capitalize()}: {error}") from None
        self._clauses[edge] = clauses
        return edge

    def _check_states(self, place_of_initial: str) -> None:
        """Refuse a dead end, and a misspelt state, which would silently be another one that is never entered."""
        mentioned = list(dict.fromkeys(state for edge in self.edges for state in edge[:2]))
        for state in sorted(self.terminal - set(mentioned), key=repr):
            kind = "failure" if state in (self.failures or ()) else "terminal"
            raise ValueError(_checks.unknown(f"{kind} state", state, mentioned))
        if self.initial not in self._leaving:
            cause = "is terminal" if self.initial in self.terminal else "has no edge"
            raise ValueError(f"{place_of_initial}The initial state {self.initial!r} {cause}.")
        for number in itertools.chain(*self._leaving.values()):
            target = self.edges[number].target
            if target not in self._leaving and target not in self.terminal:
                place = self._places[number].capitalize()
                raise ValueError(f"{place}: The state {target!r} has no edge, and is not terminal.")
        entered = dict.fromkeys([self.initial, *(edge.target for edge in self.edges)])
        for state, (number, *_) in self._leaving.items():
            if isinstance(state, str) and state not in entered:
                cause = _checks.unknown("state", state, entered)
                raise ValueError(f"{self._places[number].capitalize()} leaves a state that no edge enters. {cause}")

    def _check_sizes(self) -> None:
        _checks.within_limit("states in a machine", len(self.states), MAX_STATES)
        sizes = [sum(len(self.clauses_of(edge)) for edge in self.edges_from(state)) for state in self._leaving]
        _checks.within_limit("clauses on the edges of one state", max(sizes), MAX_CLAUSES_IN_A_STATE)
        _checks.within_limit("clauses in a machine", sum(sizes), MAX_CLAUSES)

    def _has_overlaps(self) -> bool:
        """Tell whether some set of goals makes two edges hold that leave one state and differ in their effect."""
        return any(
            first.can_hold_with(second)
            for state in self._leaving
            for one, other in itertools.combinations(self.edges_from(state), 2)
            if one.effect != other.effect
            for first, second in itertools.product(self.clauses_of(one), self.clauses_of(other))
        )

    @property
    def live_edges(self) -> list[Edge]:
        """Those that do not leave a terminal state."""
        return [edge for edge in self.edges if edge.source not in self.terminal]

    @property
    def states(self) -> list[State]:
        """The initial state, then the others in the order of their first mention."""
        return list(dict.fromkeys([self.initial, *(state for edge in self.live_edges for state in edge[:2])]))

    @property
    def propositions(self) -> list[str]:
        """Return the names of the events that the machine reacts to."""
        return self.propositions_on(self.live_edges)

    def propositions_on(self, edges: Iterable[Edge]) -> list[str]:
        """Return the names that these edges' formulas mention."""
        clauses = [clause for edge in edges for clause in self.clauses_of(edge)]
        return sorted({name for clause in clauses for name in clause.needed | clause.excluded})

    def edges_from(self, state: State) -> list[Edge]:
        """Return the edges that leave a state."""
        return [self.edges[number] for number in self._leaving.get(state, ())]

    def clauses_of(self, edge: Edge) -> list[Clause]:
        """Return an edge's formula as alternatives, each with the events that it needs and those that it excludes."""
        return self._clauses[edge]

    def holds(self, edge: Edge, visited: Set[str]) -> bool:
        """Tell whether an edge's formula is true when just these propositions are."""
        return any(clause.holds(visited) for clause in self.clauses_of(edge))

    def edge_for(self, state: State, visited: Set[str]) -> Edge | None:
        """Return the edge that is taken when just these propositions hold, if there is one."""
        holding = (number for number in self._leaving.get(state, ()) if self.holds(self.edges[number], visited))
        if (first := next(holding, None)) is None:
            return None
        for other in holding if self.may_be_ambiguous else ():
            if self.edges[other].effect != self.edges[first].effect:
                raise ValueError(
                    f"{self._places[first].capitalize()} and {self._places[other]} of {self.name!r} are ambiguous: in "
                    f"state {state!r}, both hold on a step that visits {' and '.join(sorted(visited)) or 'no goal'}. "
                    "Make the formulas exclude each other, or make the RewardMachine with first_match=True."
                )
        return self.edges[first]

    def succeeds(self, edge: Edge) -> bool:
        """Tell whether the edge ends the episode in success."""
        if edge.target not in self.terminal:
            return False
        if self.failures is not None:
            return edge.target not in self.failures
        return edge.reward > 0 or edge.reward >= self._top_reward

    def draw(self, path: str | os.PathLike | None = None) -> "Image":
        """Return the diagram as a Pillow image, which a notebook shows. With `path`, it is saved there too."""
        from compose_envs.tasks.machine_diagram import Diagram

        endings = {state: False for state in self.states if state in self.terminal}
        endings |= {edge.target: True for edge in self.live_edges if self.succeeds(edge)}
        image = Diagram(self.name, self.states, self.live_edges, endings).image()
        if path is not None:
            with _files.replacing(os.path.expanduser(path)) as temporary:
                image.save(temporary)
        return image

    def _identity(self) -> tuple:
        return self.name, self.initial, self.terminal, self.failures, self.edges, self.first_match

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RewardMachine) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"RewardMachine({self.name!r}, {len(self.states)} states, {len(self.live_edges)} edges)"


def _checked_state(state: object) -> State:
    if isinstance(state, numbers.Integral) and not isinstance(state, bool):
        return int(state)
    if not isinstance(state, str):
        raise ValueError(f"A state is an integer or a name, not {state!r:.80}.")
    return state


def _checked_states(what: str, states: object) -> frozenset[State]:
    if isinstance(states, str) or not isinstance(states, Iterable):
        raise ValueError(f"{what} is a list of states, such as [{states!r}].")
    return frozenset(map(_checked_state, states))

"""Running an agent's rule as its arrays and hyperparameters are now, compiled or as plain Python."""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numba
import numpy as np

from baselines.rule_compiler import compiling, dependencies
from baselines.rule_compiler.packing import Packed
from baselines.rule_language import calls
from baselines.rule_language.choosing import NONE
from baselines.rule_language.fields import Field, Given, Hyperparameter, Table
from baselines.rule_language.part import all_fields, build
from baselines.rule_language.rule import Rule, is_checked, is_memoryless
from baselines.tabular.tables import RuleOwner, Tables

State = tuple[np.ndarray, ...] | None  # as for SB3's recurrent policies
_OUT_OF_BOUNDS = "index is out of bounds"  # all that numba says
_entries: dict[tuple, Callable] = {}  # numba takes longer to find one than to run a step


class Runner:
    """The rule is built again whenever something that it is built from has been replaced."""

    def __init__(self, agent: RuleOwner, tables: Tables) -> None:
        self._agent = agent
        self.tables = tables
        self._fields = all_fields(agent.rule)
        self.has_memory = not is_memoryless(agent.rule)
        self.mode: compiling.Mode = "checked" if is_checked(agent.rule) else "unchecked"
        self._watched = [
            name
            for name, field in self._fields.items()
            if isinstance(field, Hyperparameter | Given) and name not in self._own_values()
        ]
        self._read_attributes = operator.attrgetter("debug", *self._watched)
        self._inputs: tuple[object, ...] = ()
        self._packed: Packed | None = None
        self.refresh()

    @property
    def is_plain_python(self) -> bool:
        return bool(self._agent.debug or numba.config.DISABLE_JIT)  # type: ignore[attr-defined]

    def _own_values(self) -> dict[str, object]:
        return {
            "episode_memory": self.tables.episode_memory,
            "blank_episode_memory": self.tables.blank_episode_memory,
            "checks_masks": self.mode == "checked" or self.is_plain_python,
            "has_four_moves": False,
        }

    def refresh(self) -> None:
        """Take up what has changed in the agent."""
        agent = self._agent
        inputs = self._current_inputs()
        if len(inputs) != len(self._inputs) or not all(map(operator.is_, inputs, self._inputs)):
            self.tables.resize()  # a hyperparameter may be a size
            self.rule: Rule = build(agent.rule, self._value_of)
            self._inputs = self._current_inputs()
            self._packed = None
        elif callable(agent.learning_rate):
            field: Any = self._fields["learning_rate"]
            self.set_number("learning_rate", field.checked("learning_rate", agent.current_learning_rate))

    def _current_inputs(self) -> tuple[object, ...]:
        return (*self._read_attributes(self._agent), self.tables.episode_memory, *self.tables.arrays.values())

    def prepare_to_learn(self) -> None:
        """Take up what has changed in the agent, and see that the rule has room for one more step."""
        self.refresh()
        while self.rule.is_full():
            self.tables.grow()
            self.refresh()

    def look_at_code_again(self) -> None:
        """In a notebook, a user's function or constant may have changed since the rule was compiled."""
        if not dependencies.is_ours(self._agent.rule):
            self._packed = None

    def _value_of(self, name: str, field: Field) -> object:
        if isinstance(field, Table):
            return self.tables.arrays[name]
        if name == "learning_rate":
            return self._agent.current_learning_rate
        return getattr(self._agent, name) if name in self._watched else self._own_values()[name]

    def set_number(self, name: str, value: object) -> None:
        vars(self.rule)[name] = value
        if self._packed is not None:
            self._packed.set_number(name, value)

    @property
    def packed(self) -> Packed:
        if self._packed is None:
            self._packed = Packed(self.rule, self.mode)
        return self._packed

    def call(self, function: Callable, *arguments: object) -> Any:
        """Return `function(rule, *arguments)`, for one of `calls`."""
        if self.is_plain_python:
            return function(self.rule, *map(_as_numpy, arguments))
        return call_compiled(function, (self.packed,), *arguments)

    def bound(self, function: Callable, *examples: object) -> Callable:
        """Return a quicker `call` of one function, for arguments of just these types, until `rule` is replaced."""
        if self.is_plain_python:
            return functools.partial(self.call, function)
        return functools.partial(_entry(function, (self.packed,), examples), self.packed)

    def call_any(self, function: Callable, *arguments: object) -> Any:
        """Return `function(rule, *arguments)`, compiled as the rule's own methods are."""
        if self.is_plain_python:
            return function(self.rule, *arguments)
        arguments = self.packed, *arguments
        with EXPLAINING:
            return compiling.entry(function, self.mode, arguments)(*arguments)

    @contextlib.contextmanager
    def training_set_aside(self) -> Iterator[None]:
        """Whatever is tested or predicted within this, the training episode goes on afterwards as it would have."""
        tables = self.tables
        kept = {name: tables.arrays[name].copy() for name in tables.lasting("episode")}
        try:
            yield
        finally:
            tables.forget_episode()
            for name, array in kept.items():  # the tables may have grown
                tables.arrays[name][tuple(map(slice, array.shape))] = array

    @contextlib.contextmanager
    def testing(self) -> Iterator[None]:
        """Set training aside for one test episode, or for predictions."""
        self.refresh()
        with self.training_set_aside():
            self._switch()
            try:
                yield
            finally:
                self.refresh()
                self._switch()

    def _switch(self) -> None:
        self.rule.random.switch_stream()
        self.tables.forget_episode()

    def predict(
        self, choose: Callable, rows: list[int], masks: Iterable[np.ndarray], state: State, is_start: object
    ) -> tuple[np.ndarray, State]:
        """Return the action that `choose` takes at each row under its mask, and the next state."""
        self.refresh()
        blank, memory = self.tables.blank_episode_memory, self.tables.episode_memory
        memories = blank[None].repeat(len(rows), axis=0) if self.has_memory else [blank] * len(rows)
        if self.has_memory and state is not None:
            memories = np.where(np.asarray(is_start, bool).reshape(-1, 1), memories, state[0])
        actions = np.empty(len(rows), np.int64)
        in_training = memory.copy()
        self.rule.random.switch_stream()
        try:
            for k, (row, mask) in enumerate(zip(rows, masks, strict=True)):
                memory[:] = memories[k]
                actions[k] = mask.argmax() if row == NONE else self._under_mask(choose, row, mask)
                if self.has_memory:
                    memories[k] = memory
        finally:
            self.rule.random.switch_stream()
            memory[:] = in_training
        return actions, (np.asarray(memories),) if self.has_memory else state

    def memoryless_actions(self, rows: np.ndarray) -> np.ndarray:
        """Return the greedy actions of a rule whose `greedy` changes nothing, under the masks that it last saw."""
        self.refresh()
        if len(rows) == 1:
            return np.array([0 if (row := rows.item()) == NONE else self.call(calls.greedy, row)])
        actions = np.empty(len(rows), np.int64)
        self.call(calls.greedy_actions, np.array(rows, np.int64), actions, False)
        return actions

    def _under_mask(self, choose: Callable, row: int, mask: np.ndarray) -> int:
        arrays = self.tables.arrays
        before = arrays["allowed"][row].copy(), arrays["mask_width"][0]
        try:
            self.tables.note_mask(row, mask)
            return self.call(choose, row)
        finally:
            arrays["allowed"][row], arrays["mask_width"][0] = before

    def greedy_actions(self, rows: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), np.int64)
        with self.testing():
            self.call(calls.greedy_actions, np.array(rows, np.int64), actions, self.has_memory)
        return actions

    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own rule, on its own arrays."""
        return vars(self) | {"_inputs": (), "_packed": None}


def _as_numpy(value: object) -> object:
    """NumPy's scalars behave as numbers do in compiled code, where Python's do not."""
    return np.asarray(value)[()] if isinstance(value, int) else value


class _Explaining:
    """Within this, an index that is out of bounds in compiled code gets a message that says what to do."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if kind is IndexError and str(error) == _OUT_OF_BOUNDS:
            message = "An index in the rule is out of bounds. Pass debug=True to the agent to see where."
            raise IndexError(message) from None


EXPLAINING = _Explaining()


def _entry(function: Callable, parts: tuple[Packed, ...], others: tuple[object, ...]) -> Callable:
    key = function, *[part.type.name for part in parts]
    if key not in _entries:
        _entries[key] = compiling.entry(function, "lean", (*parts, *others))
    return _entries[key]


def call_compiled(function: Callable, parts: tuple[Packed, ...], *others: object) -> Any:
    """Return `function(*parts, *others)`, for a function of ours whose other arguments never change their types."""
    with EXPLAINING:
        return _entry(function, parts, others)(*parts, *others)

import copy
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs.wrappers.extended_actions import ExtendedActions, Plan, box_action
from compose_envs.wrappers.macro_set import MAX_LENGTH, MacroSet, empty_macros
from compose_envs.wrappers.mask_cache import Mask


class MacroActions(ExtendedActions):
    """The env's own actions, then `macros`: fixed sequences of those or of earlier macros.

    `capacity` is the number of macro slots, by default one for each macro given. `add_macro` fills the next empty
    slot, and empty slots are masked, so the action space never changes. Over a Box, a macro is a sequence of its
    actions, and the macros are the only actions.
    """

    _subclass_kwargs: dict[str, Any] | None = None  # a subclass may record its arguments before `__init__` runs

    def __init__(
        self, env: gym.Env, macros: Iterable[Iterable[ArrayLike]] | MacroSet = (), capacity: int | None = None
    ) -> None:
        super().__init__(env)
        n_inner = self._n_inner
        self._box_actions: list[np.ndarray] = []  # over a Box, the steps of macros are positions in this list
        self._plans: dict[int, list[int]] = {}
        self._shared = isinstance(macros, MacroSet)  # with an agent, which goes on filling it
        if isinstance(macros, MacroSet):
            if macros.n_primitives != n_inner:
                raise ValueError(f"These macros are over {macros.n_primitives} actions, but the env has {n_inner}.")
            if capacity is not None:
                _checks.no_effect("capacity", "this set of macros has its slots already")
            self.macro_set = macros
        elif isinstance(macros, Mapping):
            raise ValueError("macros takes a list of action sequences, not a dict: macros have no names or weights.")
        else:
            given = list(macros)
            slots = len(given) if capacity is None else _checks.count("capacity", capacity, len(given))
            self.macro_set = empty_macros(n_inner, slots, 1)
            for macro in given:
                self.add_macro(macro)
        self._add_actions(len(self.macro_set.lengths) - n_inner)

    @property
    def _saved_kwargs(self) -> dict[str, Any]:  # type: ignore[override]
        """What `RecordConstructorArgs` gives to `spec`. It has the macros that have been added since."""
        if self._subclass_kwargs is not None:
            return self._subclass_kwargs
        slots, macros = self._n_actions - self._n_inner, self.macros
        return {"macros": macros, "capacity": slots if slots > len(macros) else None}

    @_saved_kwargs.setter
    def _saved_kwargs(self, kwargs: dict[str, object]) -> None:
        self._subclass_kwargs = kwargs

    @property
    def macros(self) -> list[list[Any]]:
        """The filled slots, unrolled."""
        unrolled = self.macro_set.unrolled(self._first)
        if not self.is_over_a_box:
            return unrolled
        return [[self._box_actions[step].tolist() for step in macro] for macro in unrolled]

    def add_macro(self, macro: Iterable[Any]) -> int:
        """Fill the next slot, and return its action."""
        macros, slot = self.macro_set, int(self.macro_set.filled[0])
        if not isinstance(macro, Iterable) or not (parts := list(macro)):
            raise ValueError(f"A macro is a list of at least one action, such as [1, 1], not {macro!r}.")
        if slot == len(macros.lengths):
            raise ValueError(f"All {slot - macros.n_primitives} macro slots are full. Pass a larger capacity.")
        if self.is_over_a_box:
            self._box_actions += [box_action("An action in this macro", part, self.env.action_space) for part in parts]
            pieces = [np.arange(len(self._box_actions) - len(parts), len(self._box_actions))]
        else:
            parts = [_checks.index("An action in this macro", part, slot, self._first) for part in parts]
            pieces = list(map(macros.steps_of, parts))
        length, room = sum(map(len, pieces)), macros.steps.shape[1]
        _checks.within_limit("steps in a macro", length, room if self._shared else MAX_LENGTH)
        if length > room:
            wider = empty_macros(macros.n_primitives, len(macros.lengths) - macros.n_primitives, length).steps
            wider[:, :room] = macros.steps
            macros = self.macro_set = macros._replace(steps=wider)
        macros.steps[slot, :length] = np.concatenate(pieces)
        macros.lengths[slot], macros.parents[slot] = length, parts if len(pieces) == 2 else -1
        macros.filled[0] += 1
        return self._first + slot

    def own_mask(self, observation: object) -> np.ndarray:
        return self.macro_set.lengths > 0

    def _current_mask(self) -> Mask:
        key = self.macro_set.filled.item()
        return self._masks.get(key) or self._new_mask(key)

    def _plan(self, action: int) -> Plan:
        if self.is_over_a_box:
            return [self._box_actions[step].copy() for step in self.macro_set.steps_of(action)]
        if self._shared or action not in self._plans:  # an agent may load other macros into its slots
            self._plans[action] = [self._first + step for step in self.macro_set.steps_of(action).tolist()]
        return self._plans[action]

    def _leave_original(self) -> None:
        super()._leave_original()
        self._plans = {}
        if not self._shared:
            self.macro_set = copy.deepcopy(self.macro_set)

    def planned_steps(self, action: int, observation: object) -> int:
        return int(self.macro_set.lengths[action])

    def inner_action(self, action: int, steps_left: int | None, observation: object) -> int:
        return int(self.macro_set.steps[action, self.macro_set.lengths[action] - steps_left])

    def _name(self, action: int) -> str:
        words = spell(self.macro_set.steps_of(action), getattr(self._inner, "action_names", ()))
        return f"macro {self._first + action}: {words}"


def spell(steps: Iterable[int], names: Sequence[object]) -> str:
    """Return a sequence of actions in words, such as "right x4, down"."""
    runs = [(str(names[step] if step < len(names) else step), len(list(run))) for step, run in groupby(steps)]
    return ", ".join(name if length == 1 else f"{name} x{length}" for name, length in runs)

"""Telling whether an env draws random numbers, and making it draw the rarest ones.

A draw alone is no reason to refuse an env. One with a slip of 0 may draw numbers, and is still deterministic.
"""

import contextlib
import pickle
import random
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_DRAWS = 100_000  # the least and the greatest of these stand for the rarest outcomes
_POSITIONS = 3  # each of a step's first draws gets its turn to be the least, and the greatest
N_LOADINGS = 2 * _POSITIONS


def _state_of(source: Any) -> object:
    if isinstance(source, np.random.Generator):
        return source.bit_generator.state
    return source.getstate() if hasattr(source, "getstate") else source.get_state(legacy=False)


def _set_state(source: Any, state: Any) -> None:
    if isinstance(source, np.random.Generator):
        source.bit_generator.state = state
    elif hasattr(source, "setstate"):
        source.setstate(state)
    else:
        source.set_state(state)


def _states_before_extreme_draws(source: Any) -> list[object]:
    first = _state_of(source)
    draws = np.array([source.random() for _ in range(_DRAWS)])[_POSITIONS:]
    states = []
    for extreme in (draws.argmin(), draws.argmax()):
        _set_state(source, first)
        for _ in range(extreme):
            source.random()
        for _ in range(_POSITIONS):
            source.random()
            states.append(_state_of(source))
    _set_state(source, first)
    return states


def marks_of(sources: Iterable[object]) -> bytes:
    """Return bytes that change whenever one of the generators draws."""
    return pickle.dumps(list(map(_state_of, sources)))


class Watch:
    """Tells which generators have drawn since it began to watch them. It always watches Python's and NumPy's own."""

    def __init__(self, generators: Iterable[object] = ()) -> None:
        self._marks: dict[object, bytes] = {}
        self.add([random, np.random, *generators])

    def add(self, generators: Iterable[object]) -> None:
        for source in generators:
            if source not in self._marks:
                self._marks[source] = marks_of([source])

    def used(self) -> list[Any]:
        return [source for source, mark in self._marks.items() if marks_of([source]) != mark]


class Dice:
    """Makes generators draw the rarest numbers."""

    def __init__(self) -> None:
        self._extremes: dict[object, list[object]] = {}  # for each kind of generator

    @contextlib.contextmanager
    def loaded(self, sources: list[Any], loading: int) -> Iterator[None]:
        """Within the block, one of the first numbers of each generator is nearly 0, or nearly 1."""
        states = list(map(_state_of, sources))
        try:
            for source in sources:
                kind = type(source.bit_generator) if isinstance(source, np.random.Generator) else source
                if kind not in self._extremes:
                    self._extremes[kind] = _states_before_extreme_draws(source)
                _set_state(source, self._extremes[kind][loading])
            yield
        finally:
            for source, state in zip(sources, states, strict=True):
                _set_state(source, state)

"""A world in which each move takes a word of primitive actions."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compose_envs.mdp.table import CONTINUES, TabularMDP, check_size

Word = tuple[int, ...]
ROOT = 0
_NO_MOVE = -1


def random_words(
    n_words: int, n_primitives: int, shortest: int, longest: int, rng: np.random.Generator
) -> tuple[Word, ...]:
    """Draw words of which none is the beginning of another."""
    if n_primitives**longest < n_words:
        raise ValueError(
            f"{n_primitives} primitives cannot spell {n_words} different words of length {longest}. Allow longer words."
        )
    while True:
        lengths = rng.integers(shortest, longest + 1, n_words)
        words = tuple(tuple(rng.integers(n_primitives, size=length).tolist()) for length in lengths)
        if not any(other[: len(word)] == word for word, other in itertools.permutations(words, 2)):
            return words


class _Step(NamedTuple):
    """Where a primitive leads in the tree, and the move that it finishes."""

    node: int
    move: int


class WordTree:
    """Word `k` makes move `k`. The nodes are the `prefixes` of the words, and the first is the empty one."""

    def __init__(self, words: Sequence[Word], n_primitives: int) -> None:
        self.words, self.n_primitives = list(words), n_primitives
        self.prefixes = sorted({word[:length] for word in words for length in range(len(word))})

    def _step(self, prefix: Word, primitive: int) -> _Step:
        spelt = (*prefix, primitive)
        if spelt in self.words:
            return _Step(ROOT, self.words.index(spelt))
        return _Step(self.prefixes.index(spelt) if spelt in self.prefixes else ROOT, _NO_MOVE)

    def _outcomes(self, slip: float) -> list[dict[_Step, float]]:
        """Return, for each node and primitive, the probability of each step. The intended one comes first."""
        rows = []
        for prefix in self.prefixes:
            steps = [self._step(prefix, primitive) for primitive in range(self.n_primitives)]
            for intended, intended_step in enumerate(steps):
                row = {intended_step: 1 - slip}
                for step in steps[:intended] + steps[intended + 1 :]:
                    row[step] = row.get(step, 0.0) + slip / (self.n_primitives - 1)
                rows.append({step: probability for step, probability in row.items() if probability > 0})
        return rows

    def product(self, world: TabularMDP, slip: float) -> TabularMDP:
        """Return the table over `world_state * n_nodes + node`, for a `world` without chance.

        The last primitive of a word pays what the world pays for the move, and every other one pays -1.
        """
        rows, n_nodes = self._outcomes(slip), len(self.prefixes)
        sizes = [len(row) for row in rows]
        check_size(world.n_states * sum(sizes))
        node, move = np.array([step for row in rows for step in row]).T
        here = np.arange(world.n_states)[:, None]
        moves, made = move != _NO_MOVE, here * world.n_actions + np.maximum(move, 0)
        start = np.zeros((world.n_states, n_nodes))
        start[:, ROOT] = world.start
        table = TabularMDP(
            self.n_primitives,
            indptr=np.append(0, np.cumsum(np.tile(sizes, world.n_states))),
            probability=np.tile([probability for row in rows for probability in row.values()], world.n_states),
            next_state=(np.where(moves, world.next_state[made], here) * n_nodes + node).ravel(),
            reward=np.where(moves, world.reward[made], -1.0).ravel(),
            ending=np.where(moves, world.ending[made], CONTINUES).ravel(),
            start=start.ravel(),
        )
        endings = world.ending[:: world.n_actions]
        for ending in np.unique(endings[world.terminal]).tolist():
            table = table.ending_at(np.repeat(world.terminal & (endings == ending), n_nodes), ending)
        return table


def renumbered(table: TabularMDP, old_states: np.ndarray) -> TabularMDP:
    """Return the same table, in which state `s` is what was `old_states[s]`."""
    rows = (old_states[:, None] * table.n_actions + np.arange(table.n_actions)).ravel()
    sizes = np.diff(table.indptr)[rows]
    indptr = np.append(0, np.cumsum(sizes))
    outcomes = np.repeat(table.indptr[rows] - indptr[:-1], sizes) + np.arange(indptr[-1])
    return TabularMDP(
        table.n_actions,
        indptr,
        table.probability[outcomes],
        np.argsort(old_states)[table.next_state[outcomes]],
        table.reward[outcomes],
        table.ending[outcomes],
        table.start[old_states],
    )

"""Counts of where each move has led, however many outcomes it has."""

from typing import NamedTuple

import numpy as np

from baselines.rules import NONE, Given, Part, Table, Variable

SHARED, OWN = LAYERS = range(2)


class Move(NamedTuple):
    """The counts of an action somewhere. `pair` is the number of that place times the actions, plus the action."""

    layer: int
    pair: int


def is_power_of_two(number: int) -> bool:
    return number & (number - 1) == 0


class OutcomeCounts(Part):
    """Two layers of counts. Each has the outcomes of each move, and a list of the ways into each successor.

    A move's outcomes lie in neighbouring *slots*. When those are used up, it gets twice as many at the end of the
    layer. The lists count from 1, so that 0 ends them and the large tables can start as zeros, which take no memory.
    """

    n_actions = Given()

    tries = Table("pairs", len(LAYERS), dtype=int, lasts="always")
    squared_errors = Table("pairs", len(LAYERS), lasts="always")  # of its rewards, from their outcomes' means
    first_slots = Table("pairs", len(LAYERS), dtype=np.int32, lasts="always")
    n_outcomes = Table("pairs", len(LAYERS), dtype=np.int32, lasts="always")
    most_outcomes = Variable(1, int, lasts="always")

    n_slots = Table(len(LAYERS), dtype=int, lasts="always")
    successors = Table(len(LAYERS), "growing", dtype=np.int32, lasts="always")
    is_ending = Table(len(LAYERS), "growing", dtype=bool, lasts="always")
    counts = Table(len(LAYERS), "growing", dtype=int, lasts="always")
    mean_rewards = Table(len(LAYERS), "growing", lasts="always")

    n_ways_in = Table(len(LAYERS), dtype=int, lasts="always")
    first_way_in = Table("rows", len(LAYERS), dtype=np.int32, lasts="always")
    next_way_in = Table(len(LAYERS), "growing", dtype=np.int32, lasts="always")
    pairs_of_ways = Table(len(LAYERS), "growing", dtype=np.int32, lasts="always")

    def is_full(self) -> bool:
        """Say whether one more step might find no room."""
        return max(self.n_slots[SHARED], self.n_slots[OWN]) + 2 * self.most_outcomes >= self.counts.shape[1]

    def tries_of(self, move: Move) -> int:
        return self.tries[move.pair, move.layer]

    def slots(self, move: Move) -> range:
        first = int(self.first_slots[move.pair, move.layer])
        return range(first, first + self.n_outcomes[move.pair, move.layer])

    def has_chance(self, move: Move) -> bool:
        """Say whether two of its tries have differed, in their outcome or their reward."""
        return self.n_outcomes[move.pair, move.layer] > 1 or self.squared_errors[move.pair, move.layer] > 0

    def find(self, move: Move, successor: int, is_ending: bool) -> int:
        """Return the slot of an outcome, or NONE if the move has not had it."""
        for slot in self.slots(move):
            if self.successors[move.layer, slot] == successor and self.is_ending[move.layer, slot] == is_ending:
                return slot
        return NONE

    def add_outcome(self, move: Move, successor: int, is_ending: bool, reward: float) -> int:
        """Return its slot, whose count is still 0."""
        layer, pair = move
        n_outcomes = int(self.n_outcomes[pair, layer])
        if is_power_of_two(n_outcomes):
            self.relocate(move, max(2 * n_outcomes, 1))
        slot = self.first_slots[pair, layer] + n_outcomes
        self.n_outcomes[pair, layer] += 1
        self.most_outcomes = max(self.most_outcomes, n_outcomes + 1)
        self.successors[layer, slot] = successor
        self.is_ending[layer, slot] = is_ending
        self.counts[layer, slot] = 0
        self.mean_rewards[layer, slot] = reward
        if not is_ending:
            self.add_way_in(move, successor)
        return slot

    def relocate(self, move: Move, n_slots: int) -> None:
        layer, pair = move
        first = new = self.n_slots[layer]
        for old in self.slots(move):
            self.successors[layer, new] = self.successors[layer, old]
            self.is_ending[layer, new] = self.is_ending[layer, old]
            self.counts[layer, new] = self.counts[layer, old]
            self.mean_rewards[layer, new] = self.mean_rewards[layer, old]
            new += 1
        self.first_slots[pair, layer] = first
        self.n_slots[layer] += n_slots

    def add_way_in(self, move: Move, successor: int) -> None:
        self.n_ways_in[move.layer] += 1
        way = self.n_ways_in[move.layer]
        self.pairs_of_ways[move.layer, way] = move.pair
        self.next_way_in[move.layer, way] = self.first_way_in[successor, move.layer]
        self.first_way_in[successor, move.layer] = way

    def count(self, move: Move, slot: int, reward: float) -> None:
        """The mean and the squared errors are updated by Welford's method."""
        layer, pair = move
        self.tries[pair, layer] += 1
        self.counts[layer, slot] += 1
        error = reward - self.mean_rewards[layer, slot]
        if error != 0:
            self.mean_rewards[layer, slot] += error / self.counts[layer, slot]
            self.squared_errors[pair, layer] += error * (reward - self.mean_rewards[layer, slot])

    def clear(self, layer: int) -> None:
        self.n_slots[layer] = self.n_ways_in[layer] = 0
        self.tries[:, layer] = 0
        self.squared_errors[:, layer] = 0.0
        self.n_outcomes[:, layer] = 0
        self.first_way_in[:, layer] = 0

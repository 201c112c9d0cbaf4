"""A breadth-first search of an env's states."""

import sys
from array import array
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np
from tqdm import tqdm

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, MAX_OUTCOMES
from compose_envs.tabulation.env_graph import NO_WAY, Graph, with_twins, without_moves

MAX_STATES = 1_000_000
MAX_BYTES = 1_000_000_000  # of the states that wait to be stepped, and again of the observations
_QUIET_SECONDS = 2.0

Saved = TypeVar("Saved")
Levels = int | Iterable[int]


class Simulator(Protocol[Saved]):
    """An env that can go back to a state that it has saved."""

    n_actions: int

    def moves(self, saved: Saved) -> Sequence[tuple[Hashable, Saved, float, int]]:
        """Return what each action leads to: the next state's name, that state, the reward and the ending."""

    def has_time_left(self, saved: Saved) -> bool:
        """Say whether the episode may go on, as far as its time limit goes."""

    def view(self, saved: Saved) -> int:
        """Return the number of the state's observation."""

    def size_of(self, saved: Saved) -> int:
        """Return about how many bytes it takes."""


class Tally:
    """Counts the states of one or more searches. It shows their progress, and stops them at the limit."""

    def __init__(self, name: str, max_states: int, n_actions: int, advice: str) -> None:
        self._name = name
        self._limit = min(max_states, MAX_OUTCOMES // n_actions)
        self._advice = advice
        self._n_states = 0
        self._bar = tqdm(
            desc=f"Tabulating {name}",
            unit=" states",
            delay=_QUIET_SECONDS,
            mininterval=0.2 if sys.stderr and sys.stderr.isatty() else _QUIET_SECONDS,
            leave=False,
        )

    def add(self, n_states: int) -> None:
        self._n_states += n_states
        if self._n_states > self._limit:
            raise ValueError(f"{self._name} has more than {self._limit:,} states. {self._advice}")
        self._bar.update(n_states)

    def show_check(self) -> None:
        """Count a state that is stepped again, to check it."""
        self._bar.set_description_str(f"Checking {self._name}", refresh=False)
        self._bar.unit = " visits"
        self._bar.update()

    def close(self) -> None:
        self._bar.close()


def seeds_of(levels: Levels, max_states: int) -> list[int]:
    """Return the reset seeds that `levels` stands for: so many from 0 on, or those listed."""
    if not isinstance(levels, Iterable) or isinstance(levels, str):
        return list(range(_checks.count("levels", levels, 1, max_states)))
    seeds = []
    for seed in levels:
        seeds.append(_checks.count("A seed in levels", seed, 0))
        _checks.within_limit("levels", len(seeds), max_states)
    if not seeds:
        raise ValueError("levels must be a number, or a list of at least one seed.")
    return seeds


class _Search(Generic[Saved]):
    def __init__(self, simulator: Simulator[Saved]) -> None:
        self.simulator = simulator
        self.numbers: dict[Hashable, int] = {}
        self.goes_on = bytearray()  # whether an episode can be in each state without having ended
        self.view_of = array("i")
        self.way_in = array("q")
        self.waiting: deque[tuple[int, Saved]] = deque()

    def enter(self, name: Hashable, saved: Saved, move: int, ending: int) -> int:
        """Return the state's number. It is stepped later, unless the episode is over whenever it gets there."""
        state = self.numbers.setdefault(name, len(self.numbers))
        if state == len(self.goes_on):
            self.goes_on.append(False)
            self.view_of.append(self.simulator.view(saved))
            self.way_in.append(move)
        if ending == CONTINUES and not self.goes_on[state] and self.simulator.has_time_left(saved):
            self.goes_on[state] = True
            self.way_in[state] = move
            self.waiting.append((state, saved))
        return state


def explore(simulator: Simulator[Saved], starts: list[tuple[Hashable, Saved]], tally: Tally) -> Graph:
    """Take every action in every state that can be reached from the starts, each given with its name."""
    search, n_actions = _Search(simulator), simulator.n_actions
    first_states = [search.enter(name, saved, NO_WAY, CONTINUES) for name, saved in starts]
    stepped, next_states, rewards, endings = array("i"), array("i"), array("d"), array("b")
    n_counted = 0
    while search.waiting:
        state, saved = search.waiting.popleft()
        stepped.append(state)
        for move, (name, after, reward, ending) in enumerate(simulator.moves(saved), state * n_actions):
            next_state = search.numbers.get(name)
            if next_state is None or not search.goes_on[next_state]:
                next_state = search.enter(name, after, move, ending)
            next_states.append(next_state)
            rewards.append(reward)
            endings.append(ending)
        tally.add(len(search.numbers) - n_counted)
        n_counted = len(search.numbers)
        waiting_bytes = len(search.waiting) * simulator.size_of(saved)
        _checks.within_limit("bytes in the copies of the env that wait to be stepped", waiting_bytes, MAX_BYTES)

    graph = without_moves(n_counted, n_actions, np.array(first_states))
    graph.next_state[stepped] = np.reshape(next_states, (-1, n_actions))
    graph.reward[stepped] = np.reshape(rewards, (-1, n_actions))
    graph.ending[stepped] = np.reshape(endings, (-1, n_actions))
    graph.view_of[:] = search.view_of
    graph.way_in[:] = search.way_in
    return with_twins(graph, np.array(stepped)[~graph.is_live[stepped]])

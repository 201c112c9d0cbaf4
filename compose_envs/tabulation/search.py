"""A breadth-first search of an env's states, and the graph that it leaves."""

import sys
from array import array
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from tqdm import tqdm

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, FAILURE, MAX_OUTCOMES, SUCCESS, TabularMDP

MAX_STATES = 1_000_000
MAX_BYTES = 1_000_000_000  # of the states that wait to be stepped, and again of the observations
NO_WAY = -1
FORBIDDEN = -np.inf  # the reward of a masked action that the env cannot take, until the table is finished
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


class Graph(NamedTuple):
    """A deterministic env. A *move* is an action in a state, and has the number `state * n_actions + action`."""

    next_state: np.ndarray  # these three are [state, action]
    reward: np.ndarray
    ending: np.ndarray
    view_of: np.ndarray  # the number of each state's observation
    way_in: np.ndarray  # the last move of a shortest path to each state, or NO_WAY
    starts: np.ndarray  # the first state of each level

    @property
    def n_states(self) -> int:
        return len(self.next_state)

    @property
    def is_live(self) -> np.ndarray:
        """Whether an episode can act in each state. In the others, every action stays put and ends it."""
        stays = self.next_state == np.arange(self.n_states)[:, None]
        return ~(stays & (self.ending != CONTINUES)).all(axis=1)

    @property
    def goes_on(self) -> np.ndarray:
        """Whether each action can be taken, and does not end the episode."""
        return (self.ending == CONTINUES) & (self.reward != FORBIDDEN)

    def path_to(self, state: int) -> tuple[int, list[int]]:
        """Return the position of a level, and the actions that lead from its start to the state."""
        actions, reached = [], state
        while self.way_in[reached] != NO_WAY:
            reached, action = divmod(int(self.way_in[reached]), self.next_state.shape[1])
            actions.append(action)
        if reached not in self.starts:
            raise ValueError(f"No episode of these levels comes to state {state}.")
        return int((self.starts == reached).argmax()), actions[::-1]

    def renumbered(self, numbers: np.ndarray, n_states: int) -> "Graph":
        """Return the graph in which each state has its new number. The other states are never reached."""
        n_actions = self.next_state.shape[1]
        graph = _without_moves(n_states, n_actions, numbers[self.starts])
        graph.next_state[numbers] = numbers[self.next_state]
        graph.reward[numbers] = self.reward
        graph.ending[numbers] = self.ending
        graph.view_of[numbers] = self.view_of
        source, action = np.divmod(self.way_in, n_actions)
        graph.way_in[numbers] = np.where(self.way_in == NO_WAY, NO_WAY, numbers[source] * n_actions + action)
        return graph

    def table(self) -> TabularMDP:
        """Return the table, in which each level is as likely to start as any other."""
        n_moves = self.next_state.size
        return TabularMDP(
            self.next_state.shape[1],
            indptr=np.arange(n_moves + 1),
            probability=np.ones(n_moves),
            next_state=self.next_state.ravel(),
            reward=self.reward.ravel(),
            ending=self.ending.ravel(),
            start=np.bincount(self.starts, minlength=self.n_states) / len(self.starts),
        )


def _without_moves(n_states: int, n_actions: int, starts: np.ndarray) -> Graph:
    """Return a graph whose states are all terminal."""
    return Graph(
        next_state=np.repeat(np.arange(n_states, dtype=np.int32)[:, None], n_actions, axis=1),
        reward=np.zeros((n_states, n_actions)),
        ending=np.full((n_states, n_actions), FAILURE, np.int8),
        view_of=np.zeros(n_states, np.int32),
        way_in=np.full(n_states, NO_WAY),
        starts=starts,
    )


def side_by_side(graphs: list[Graph]) -> Graph:
    """Join graphs that share no state. They must number their views alike."""
    shifted, first = [], 0
    for graph in graphs:
        way_in = np.where(graph.way_in == NO_WAY, NO_WAY, graph.way_in + first * graph.next_state.shape[1])
        shifted.append(graph._replace(next_state=graph.next_state + first, way_in=way_in, starts=graph.starts + first))
        first += graph.n_states
    return Graph(*map(np.concatenate, zip(*shifted, strict=True)))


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

    graph = _without_moves(n_counted, n_actions, np.array(first_states))
    graph.next_state[stepped] = np.reshape(next_states, (-1, n_actions))
    graph.reward[stepped] = np.reshape(rewards, (-1, n_actions))
    graph.ending[stepped] = np.reshape(endings, (-1, n_actions))
    graph.view_of[:] = search.view_of
    graph.way_in[:] = search.way_in
    return _with_twins(graph, np.array(stepped)[~graph.is_live[stepped]])


def _with_twins(graph: Graph, states: np.ndarray) -> Graph:
    """Let each of these states end in a twin. All their actions end the episode in place, as if they were terminal."""
    n_actions = graph.next_state.shape[1]
    twins = _without_moves(len(states), n_actions, graph.starts[:0])
    twins.view_of[:] = graph.view_of[states]
    joined = side_by_side([graph, twins])
    joined.next_state[states] = np.arange(graph.n_states, joined.n_states)[:, None]
    joined.way_in[graph.n_states :] = states * n_actions
    return joined


def ending_of(terminated: bool, is_success: bool) -> int:
    if not terminated:
        return CONTINUES
    return SUCCESS if is_success else FAILURE

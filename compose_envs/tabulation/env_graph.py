"""What a search of a deterministic env finds: its states, their moves and their observations."""

from typing import NamedTuple

import numpy as np

from compose_envs.mdp.table import CONTINUES, FAILURE, SUCCESS, TabularMDP

NO_WAY = -1
FORBIDDEN = -np.inf  # the reward of a masked action that the env cannot take, until the table is finished


def ending_of(terminated: bool, is_success: bool) -> int:
    if not terminated:
        return CONTINUES
    return SUCCESS if is_success else FAILURE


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
        graph = without_moves(n_states, n_actions, numbers[self.starts])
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


def without_moves(n_states: int, n_actions: int, starts: np.ndarray) -> Graph:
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


def with_twins(graph: Graph, states: np.ndarray) -> Graph:
    """Let each of these states end in a twin. All their actions end the episode in place, as if they were terminal."""
    n_actions = graph.next_state.shape[1]
    twins = without_moves(len(states), n_actions, graph.starts[:0])
    twins.view_of[:] = graph.view_of[states]
    joined = side_by_side([graph, twins])
    joined.next_state[states] = np.arange(graph.n_states, joined.n_states)[:, None]
    joined.way_in[graph.n_states :] = states * n_actions
    return joined

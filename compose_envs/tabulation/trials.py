"""Episodes that put a table to the test: the original plays them with nothing but `reset` and `step`."""

import random
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs.mdp.table import CONTINUES
from compose_envs.tabulation.env_graph import FORBIDDEN, Graph

_MOST_KINDS = 8  # of move, by reward and ending
_LONGEST_STROLL = 50


class Outcome(NamedTuple):
    view: int
    reward: float
    ending: int


class Trial(NamedTuple):
    level: int  # its position among the levels
    actions: list[int]


class Original(Protocol):
    def begin(self, level: int) -> int:
        """Reset to the level at this position, and return the number of the first observation."""

    def play(self, action: int) -> tuple[Outcome, bool]:
        """Take a step, and say too whether the episode was truncated."""


def outcome_in(graph: Graph, state: int, action: int) -> Outcome:
    view = graph.view_of.item(graph.next_state.item(state, action))
    return Outcome(view, graph.reward.item(state, action), graph.ending.item(state, action))


def first_mismatch(original: Original, graph: Graph, trial: Trial) -> Trial | None:
    """Play the trial. If the table is wrong somewhere, return the trial up to and with that step."""
    state = graph.starts.item(trial.level)
    if original.begin(trial.level) != graph.view_of[state]:
        return Trial(trial.level, [])
    played = []
    for action in trial.actions:
        if graph.reward[state, action] == FORBIDDEN:
            continue
        played.append(action)
        outcome, is_truncated = original.play(action)
        if outcome != outcome_in(graph, state, action):
            return Trial(trial.level, played)
        if is_truncated or outcome.ending != CONTINUES:
            break
        state = graph.next_state.item(state, action)
    return None


class Trials:
    """Random actions seldom get far, so the trials use the table to steer."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._random = random.Random(0)
        self._n_actions = graph.next_state.shape[1]
        self._goes_on = graph.goes_on
        self._can_go_on = np.asarray(self._goes_on.any(axis=1))
        self._is_live = graph.is_live

    def _wander(self, state: int, steps: int, may_enter: np.ndarray) -> tuple[int, list[int]]:
        """Return the last state and the actions of a random walk that does not end the episode."""
        actions = []
        choices: dict[int, list[int]] = {}
        for _ in range(steps):
            if state not in choices:
                choices[state] = np.flatnonzero(
                    self._goes_on[state] & may_enter[self._graph.next_state[state]]
                ).tolist()
            if not choices[state]:
                break
            actions.append(self._random.choice(choices[state]))
            state = self._graph.next_state.item(state, actions[-1])
        return state, actions

    def lasting(self, level: int, steps: int) -> Trial:
        """Return an episode that goes on for so many steps, if it can."""
        return Trial(level, self._wander(self._graph.starts.item(level), steps, self._can_go_on)[1])

    def _one_move_of_each_kind(self) -> list[int]:
        """The rarest kinds come first, since a goal is among them."""
        moves = np.flatnonzero(self._is_live[:, None] & (self._graph.reward != FORBIDDEN))
        kinds = self._graph.reward.ravel()[moves] + 1j * self._graph.ending.ravel()[moves]
        _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
        return moves[firsts[np.argsort(counts, kind="stable")[:_MOST_KINDS]]].tolist()

    def late_arrivals(self, waits: list[int]) -> Iterator[Trial]:
        """Yield episodes that wander for each of these numbers of steps, and then head for a move of each kind."""
        graph = self._graph
        sources, targets = np.nonzero(self._goes_on)[0], graph.next_state[self._goes_on]
        backward = sparse.csr_matrix((np.ones(len(sources)), (targets, sources)), (graph.n_states, graph.n_states))
        for move in self._one_move_of_each_kind():
            target, last_action = divmod(move, self._n_actions)
            _, toward = csgraph.breadth_first_order(backward, target)
            toward[target] = target
            level, _ = graph.path_to(target)
            for wait in waits:
                state, actions = self._wander(graph.starts.item(level), wait, toward >= 0)
                while state != target:
                    actions.append(int((self._goes_on[state] & (graph.next_state[state] == toward[state])).argmax()))
                    state = toward[state]
                yield Trial(level, [*actions, last_action])

    def strolls(self, steps: int) -> Iterator[Trial]:
        """Yield random walks from random states, for about so many steps in all."""
        live = np.flatnonzero(self._is_live)
        while steps > 0:
            state = int(live[self._random.randrange(len(live))])
            level, actions = self._graph.path_to(state)
            actions += [self._random.randrange(self._n_actions) for _ in range(_LONGEST_STROLL)]
            steps -= len(actions)
            yield Trial(level, actions)

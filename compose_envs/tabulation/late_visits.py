"""Looking for what depends on the time: each state is visited as late as it can be, and at other times."""

import numpy as np
from scipy import sparse

from compose_envs.tabulation.copied_env import CopiedEnv
from compose_envs.tabulation.env_graph import NO_WAY, Graph
from compose_envs.tabulation.search import MAX_BYTES, Tally
from compose_envs.tabulation.trials import Trial, outcome_in

_LARGEST_TIMETABLE = 200_000_000  # times × moves
_FEWEST_VISITS = 20_000
_VISITS_TO_A_STATE = 5  # on average, with those on the way


class _Timetable:
    """Where an episode can be at each time, and a way to be there. The ways share as many steps as they can."""

    def __init__(self, graph: Graph, n_times: int) -> None:
        self.n_actions = graph.next_state.shape[1]
        moves = np.flatnonzero(graph.goes_on)
        sources, targets = moves // self.n_actions, graph.next_state.ravel()[moves]
        forward = sparse.csr_matrix((np.ones(len(moves), bool), (targets, sources)), (graph.n_states,) * 2)
        self.can_be = np.zeros((n_times, graph.n_states), bool)
        self.can_be[0, graph.starts] = True
        for time in range(1, n_times):
            self.can_be[time] = forward @ self.can_be[time - 1]
        self.can_be &= graph.is_live
        self._moves_into = sparse.csr_matrix((moves + 1, (targets, moves)), (graph.n_states, graph.next_state.size))

    def last_moves(self, states: np.ndarray, time: int) -> np.ndarray:
        """Return a move by which each state is entered at this time. The search numbered states near a start first."""
        if time == 0:
            return np.full(len(states), NO_WAY)
        into = self._moves_into[states]
        is_possible = self.can_be[time - 1, into.indices // self.n_actions]
        return np.minimum.reduceat(np.where(is_possible, into.indices, np.iinfo(np.int32).max), into.indptr[:-1])

    def ways_to(self, is_wanted: np.ndarray) -> list[dict[int, int]]:
        """Return, for each time, the states that the wanted visits need then, each with the move that enters it."""
        layers, needed = [], np.empty(0, int)
        for time in reversed(range(len(is_wanted))):
            needed = np.union1d(needed, np.flatnonzero(is_wanted[time]))
            moves = self.last_moves(needed, time) if len(needed) else needed
            layers.append(dict(zip(needed.tolist(), moves.tolist(), strict=True)))
            needed = moves // self.n_actions
        return layers[::-1]


def _plan(timetable: _Timetable, most_at_once: int) -> tuple[np.ndarray, list[dict[int, int]]]:
    """Return which states to test at each time, and the ways there. If those are too long, it keeps a random share."""
    can_be, rng = timetable.can_be, np.random.default_rng(0)
    n_times, n_states = can_be.shape
    live = np.flatnonzero(can_be.any(axis=0))
    is_wanted = np.zeros_like(can_be)
    is_wanted[n_times - 1 - can_be[::-1].argmax(axis=0)[live], live] = True
    n_others = _FEWEST_VISITS
    while True:
        is_tested = is_wanted.copy()
        is_tested.flat[rng.choice(can_be.size, min(n_others, can_be.size), replace=False)] = True
        is_tested &= can_be
        layers = timetable.ways_to(is_tested)
        sizes = list(map(len, layers))
        if sum(sizes) <= _FEWEST_VISITS + _VISITS_TO_A_STATE * n_states and max(sizes) <= most_at_once:
            return is_tested, layers
        if not n_others:
            is_wanted[:, rng.random(n_states) < 0.5] = False
        n_others //= 8


def _trial_to(layers: list[dict[int, int]], graph: Graph, state: int, time: int, last_action: int) -> Trial:
    actions = [last_action]
    for layer in layers[time:0:-1]:
        state, action = divmod(layer[state], graph.next_state.shape[1])
        actions.append(action)
    return Trial(int((graph.starts == state).argmax()), actions[::-1])


def find_dependence_on_time(copied: CopiedEnv, graph: Graph, time_limit: int, tally: Tally) -> Trial | None:
    """Return an episode whose last step the table gets wrong, if one turns up."""
    n_times = min(time_limit, _LARGEST_TIMETABLE // graph.next_state.size)
    present = {start: copied.start(level)[1] for level, start in enumerate(graph.starts.tolist())}
    most_at_once = max(MAX_BYTES // (2 * copied.size_of(next(iter(present.values())))), 1)
    is_tested, layers = _plan(_Timetable(graph, n_times), most_at_once)
    for time, layer in enumerate(layers):
        onward = set(layers[time + 1].values()) if time + 1 < n_times else set()
        following = {}
        for state in layer:
            for action in range(copied.n_actions):
                is_on_a_way = state * copied.n_actions + action in onward
                if not (is_on_a_way or is_tested[time, state]):
                    continue
                outcome, is_truncated = copied.step_from(present[state], action)
                if outcome != outcome_in(graph, state, action):
                    return _trial_to(layers, graph, state, time, action)
                if is_on_a_way and is_truncated:  # the env has a time limit of its own, which has only shown now
                    return find_dependence_on_time(copied, graph, time + 1, tally)
                if is_on_a_way:
                    following[graph.next_state.item(state, action)] = copied.save(outcome.view, time + 1)[1]
            tally.show_check()
        present = following
    return None

"""Looking for a state that the observation hides, and naming the cause when a table does not fit its env."""

import heapq
import itertools
from collections import Counter
from collections.abc import Hashable
from typing import Any

from compose_envs.mdp.table import CONTINUES
from compose_envs.tabulation.copied_env import CopiedEnv, Saved
from compose_envs.tabulation.env_graph import Graph
from compose_envs.tabulation.search import MAX_BYTES, Tally
from compose_envs.tabulation.snapshots import Snapshot
from compose_envs.tabulation.trials import Outcome, Trial, outcome_in

_MOST_VISITS_TO_A_STATE = 200  # these two are on average
_VISITS_TO_A_STATE = 2
_FEWEST_VISITS = 20_000
_REPLAYS = 5

Path = tuple[Any, int]  # the path so far and an action, or None and the level's position


def _trial_of(path: Path) -> Trial:
    actions = []
    while path[0] is not None:
        path, action = path
        actions.append(action)
    return Trial(path[1], actions[::-1])


class _Variants:
    """The different snapshots that stand for one state. Those with a rare value of some attribute come first.

    A counter gives a state endless variants. This order keeps them from crowding out the one in which a key is held.
    """

    def __init__(self, copied: CopiedEnv, capacity: int) -> None:
        self._copied = copied
        self._capacity = capacity
        self._seen: set[Hashable] = set()
        self._n_values: Counter[Hashable] = Counter()
        self._order = itertools.count()
        self.has_dropped_some = False
        self.waiting: list[tuple[int, int, int, Saved, Path]] = []

    def _rank(self, state: int, attribute: Hashable, value: object) -> int | None:
        """Return how many values the attribute has had in this state, or None if this is one of them."""
        mark = hash((state, attribute, repr(value)))
        if mark in self._seen:
            return None
        self._seen.add(mark)
        self._n_values[state, attribute] += 1
        return self._n_values[state, attribute]

    def add(self, state: int, saved: Saved, path: Path) -> None:
        copied = self._copied
        rank = self._rank(state, None, copied.fingerprint(saved))
        if rank is None:
            return
        for name, value in copied.snapshots.each(saved.snapshot).items():
            if not copied.is_set_aside(name):
                rank = min(rank, self._rank(state, name, value) or rank)
        heapq.heappush(self.waiting, (rank, next(self._order), state, saved, path))
        room = min(self._capacity, MAX_BYTES // (2 * copied.size_of(saved)))
        if len(self.waiting) > 2 * room:
            self.waiting = heapq.nsmallest(room, self.waiting)
            self.has_dropped_some = True


def find_hidden_state(copied: CopiedEnv, graph: Graph, tally: Tally) -> tuple[Trial | None, bool]:
    """Step the variants of each state.

    Return an episode whose last step the table gets wrong, if one turns up, and whether there are more variants.
    """
    n_states = graph.n_states
    n_visits = min(_MOST_VISITS_TO_A_STATE * n_states, _FEWEST_VISITS + _VISITS_TO_A_STATE * n_states)
    variants = _Variants(copied, n_visits)
    for level, start in enumerate(graph.starts.tolist()):
        variants.add(start, copied.start(level)[1], (None, level))
    for _ in range(n_visits):
        if not variants.waiting:
            break
        *_, state, saved, path = heapq.heappop(variants.waiting)
        for action, (_, after, reward, ending) in enumerate(copied.moves(saved)):
            if Outcome(after.view, reward, ending) != outcome_in(graph, state, action):
                return _trial_of((path, action)), True
            if ending == CONTINUES and after.time is not None:
                variants.add(graph.next_state.item(state, action), after, (path, action))
        tally.show_check()
    return None, bool(variants.waiting) or variants.has_dropped_some


def _replay(copied: CopiedEnv, trial: Trial) -> tuple[Snapshot, Outcome]:
    """Return the env as it was before the last action, and what that did."""
    copied.begin(trial.level)
    for action in trial.actions[:-1]:
        copied.play(action)
    return copied.snapshots.take(), copied.play(trial.actions[-1])[0]


def cause_of(copied: CopiedEnv, graph: Graph, mismatch: Trial) -> str:
    """Say why the last step of an episode went otherwise than the table says."""
    if not mismatch.actions:
        return f"The env starts by chance: reset(seed={copied.seeds[mismatch.level]}) did not always give one state."
    *before, action = mismatch.actions
    state = graph.starts.item(mismatch.level)
    for earlier in before:
        state = graph.next_state.item(state, earlier)
    view, expected = graph.view_of.item(state), outcome_in(graph, state, action)

    level, shortest = graph.path_to(state)
    usual = [_replay(copied, Trial(level, [*shortest, action])) for _ in range(_REPLAYS)]
    unusual = [_replay(copied, mismatch) for _ in range(_REPLAYS)]
    outcome = unusual[0][1]
    if {one[1] for one in usual} != {expected} or {one[1] for one in unusual} != {outcome} or outcome == expected:
        return f"{copied.chance_at(view, action)} A state that outlives reset, or cannot be copied, looks like chance."

    first, second = copied.snapshots.each(usual[0][0]), copied.snapshots.each(unusual[0][0])
    differing = [name for name in first | second if first.get(name) != second.get(name)]
    hidden = [name[1] for name in differing if not copied.is_set_aside(name)]
    clocks = [name[1] for name in differing if name in copied.clocks]
    may_be_time = len(before) != len(shortest) and not all(isinstance(first.get(name), bool) for name in differing)
    what = "reward" if outcome._replace(reward=expected.reward) == expected else "outcome"
    finding = f"the {what} of {copied.describe(view, action)} was not always the same"
    if clocks and not hidden:
        return (
            f"The env's {what} depends on the time, which it keeps in {', '.join(clocks)}: {finding}. A table has no "
            "time, unless you make it part of the state with `key`."
        )
    suspects = f" The attributes that differed are {', '.join(hidden + clocks)}." if hidden else ""
    or_time = ", or depends on the time" if may_be_time else ""
    return (
        f"The env has a hidden state{or_time}: {finding}.{suspects} Pass `key`, a function of the env that returns "
        "all that the observation leaves out."
    )

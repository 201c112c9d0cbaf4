"""The graph of any deterministic env that can be copied."""

import contextlib
import itertools
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import CONTINUES, FAILURE, SUCCESS
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.tabulation.copied_env import CopiedEnv
from compose_envs.tabulation.env_graph import FORBIDDEN, Graph
from compose_envs.tabulation.hidden_state import cause_of, find_hidden_state
from compose_envs.tabulation.late_visits import find_dependence_on_time
from compose_envs.tabulation.search import Tally, explore
from compose_envs.tabulation.snapshots import Snapshots
from compose_envs.tabulation.state_names import Key
from compose_envs.tabulation.trials import Trial, Trials, first_mismatch
from compose_envs.tabulation.views import AnyStored

_LONGEST_EPISODE = 100_000  # that is played, in search of a time limit
_LONGEST_WAIT = 5000  # before a move is tested
_STEPS_ON_EACH_LEVEL = 50
_STROLLING_STEPS = 5000
_ADVICE = "Raise max_states, or take fewer levels. A counter in the observation or the key multiplies the states."


class Tabulation(NamedTuple):
    graph: Graph
    observer: AnyStored | None  # None if the states are numbered as they are observed
    masks: np.ndarray | None
    time_limit: int | None


def _first_mismatch(copied: CopiedEnv, graph: Graph, tally: Tally) -> Trial | None:
    """Return an episode in which the env departs from the graph, if it can be made to. The quick checks come first."""
    trials = Trials(graph)
    may_keep_time = bool(copied.clocks) or copied.has_hidden_differences
    longest = min(copied.outer_limit or _LONGEST_EPISODE, _LONGEST_EPISODE if may_keep_time else _LONGEST_WAIT)
    if mismatch := first_mismatch(copied, graph, trials.lasting(0, longest)):
        return mismatch
    wait = min(longest, copied.time_limit.limit or longest, _LONGEST_WAIT)
    on_each_level = (trials.lasting(level, _STEPS_ON_EACH_LEVEL) for level in range(len(graph.starts)))
    for trial in itertools.chain(on_each_level, trials.late_arrivals([0, wait // 2]), trials.strolls(_STROLLING_STEPS)):
        if mismatch := first_mismatch(copied, graph, trial):
            return mismatch
    has_more_variants = False
    if copied.has_hidden_differences:
        mismatch, has_more_variants = find_hidden_state(copied, graph, tally)
        copied.refuse_chance()
    if not mismatch and (copied.clocks or has_more_variants):
        return find_dependence_on_time(copied, graph, wait, tally)
    return mismatch


def _with_best_endings_as_successes(graph: Graph) -> Graph:
    ends = (graph.ending != CONTINUES) & graph.is_live[:, None]
    pays_most = graph.reward == graph.reward[ends].max(initial=-np.inf)
    return graph._replace(ending=np.where(ends, np.where(pays_most, SUCCESS, FAILURE), graph.ending))


def _with_a_price_on_forbidden_moves(graph: Graph) -> Graph:
    """They cost more than any other move, so no optimal policy takes one."""
    is_forbidden = graph.reward == FORBIDDEN
    return graph._replace(reward=np.where(is_forbidden, graph.reward[~is_forbidden].min(initial=0) - 1, graph.reward))


def _observer_and_masks(copied: CopiedEnv, graph: Graph) -> tuple[AnyStored, np.ndarray | None]:
    observer = copied.views.observer(graph.view_of)
    if not copied.has_masks:
        return observer, None
    masks = observer.parts[1].many(np.arange(graph.n_states)).astype(bool)
    return observer.parts[0], masks


def _observed_numbers(observer: AnyStored, n_states: int, max_states: int) -> np.ndarray | None:
    """Return each state's observation, if those are numbers from 0 that could number the states."""
    space = observer.space
    if not isinstance(space, gym.spaces.Discrete) or space.start != 0 or space.n > max_states:
        return None
    numbers = np.asarray(observer.many(np.arange(n_states)))
    is_in_space = numbers.min() >= 0 and numbers.max() < space.n
    return numbers if is_in_space and len(np.unique(numbers)) == n_states else None


def tabulation_of(
    env: gym.Env, name: str, seeds: list[int], key: Key | None, max_states: int, outer_limit: int | None
) -> Tabulation:
    """Search the env and check the result. The env is left as it was.

    :param outer_limit: the time limit of the wrappers that have been taken off the env.
    """
    snapshots = Snapshots([*wrappers_of(env), env.unwrapped])
    n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
    with snapshots.on_copies(), contextlib.closing(Tally(name, max_states, n_actions, _ADVICE)) as tally:
        copied = CopiedEnv(env, seeds, outer_limit, snapshots, key)
        graph = explore(copied, [copied.start(level) for level in range(len(seeds))], tally)
        copied.refuse_chance()
        if mismatch := _first_mismatch(copied, graph, tally):
            raise ValueError(cause_of(copied, graph, mismatch))
    graph = _with_a_price_on_forbidden_moves(graph)
    if not copied.reports_success:
        graph = _with_best_endings_as_successes(graph)
    time_limit = min(filter(None, [outer_limit, copied.time_limit.limit]), default=None)
    observer, masks = _observer_and_masks(copied, graph)
    numbers = _observed_numbers(observer, graph.n_states, max_states)
    if numbers is None:
        return Tabulation(graph, observer, masks, time_limit)
    graph = graph.renumbered(numbers, int(observer.space.n))  # type: ignore[union-attr]
    return Tabulation(graph, None, _observer_and_masks(copied, graph)[1], time_limit)

"""Options that head for a subgoal: a bottleneck, a hallway or a random state."""

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.grid import hallways
from compose_envs.mdp.table import FAILURE, mask_of
from compose_envs.options.graph import StateGraph, Transitions, warn_if_fewer
from compose_envs.options.laplacian import DIGITS
from compose_envs.options.task_free import ObservedStates, primitive_env
from compose_envs.solver.hitting import toward
from compose_envs.solver.optimal_values import action_values, best_actions, optimal_values
from compose_envs.wrappers import Option

_SEARCHED_STATES = 4_000_000  # by betweenness, over all its searches. That is exact up to 2,000 states
_FEWEST_SOURCES = 20


def way_to(graph: StateGraph, goal: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the states of the goal's part, nearest first, and the policy with the fewest expected steps to it."""
    part = next(part for part in graph.parts if goal in part)
    inside = graph.table.ending_at(~mask_of(graph.table.n_states, part), FAILURE)
    task = toward(inside, goal, failure_cost=10 * len(part))
    values = optimal_values(task)
    nearest_first = part[np.argsort(-values[part].round(DIGITS), kind="stable")]
    return nearest_first[1:], best_actions(task, action_values(task, values, 1.0)).argmax(axis=1)


def _subgoal_option(graph: StateGraph, goal: int, reach: int | None) -> Option:
    states, policy = way_to(graph, goal)
    initiation = mask_of(graph.table.n_states, states[:reach])
    return graph.option(initiation, policy, ~initiation, f"to {graph.describe(goal)}")


def _checked_reach(reach: int | None) -> int | None:
    return None if reach is None else _checks.count("reach", reach)


def _bottlenecks(graph: StateGraph) -> list[int]:
    """Return the local maxima of betweenness, highest first."""
    import networkx as nx

    found: list[tuple[float, int]] = []
    n_sources = max(_SEARCHED_STATES // sum(map(len, graph.parts)), _FEWEST_SOURCES)
    for part in graph.parts:
        directed = nx.from_scipy_sparse_array(graph.edges[part][:, part], create_using=nx.DiGraph)
        by_node = nx.betweenness_centrality(directed, n_sources if n_sources < len(part) else None, False, seed=0)
        paths = np.array([by_node[node] for node in range(len(part))])
        paths = (paths / len(part) ** 2).round(DIGITS) * len(part) ** 2
        highest_neighbour = graph.adjacency(part).multiply(paths).max(axis=1).toarray().ravel()
        peaks = (paths >= highest_neighbour) & (paths > 0)
        found += zip((-paths[peaks]).tolist(), part[peaks].tolist(), strict=True)
    return [state for _, state in sorted(found)]


def betweenness_options(
    env: gym.Env, n: int, transitions: Transitions | None = None, reach: int | None = None
) -> list[Option]:
    """Return an option to each of the `n` highest local maxima of betweenness (Şimşek and Barto 2008).

    A state's betweenness is the share of all shortest paths that pass through it. Above 2,000 states, it is estimated
    from the paths that leave a fixed sample of them.

    :param transitions: sampled rows of (observation, action, next observation), to use in place of the env's table.
    :param reach: an option starts only in so many states, the nearest to its subgoal, and ends on leaving them.
    """
    graph, reach = StateGraph(env, transitions), _checked_reach(reach)
    n = graph.checked_count(n)
    options = [_subgoal_option(graph, goal, reach) for goal in _bottlenecks(graph)[:n]]
    return warn_if_fewer(options, n, "local maxima of betweenness")


def random_options(
    env: gym.Env, n: int, seed: int | None = None, transitions: Transitions | None = None, reach: int | None = None
) -> list[Option]:
    """Return an option to each of `n` different random states. The rest is as in `betweenness_options`."""
    graph, reach = StateGraph(env, transitions), _checked_reach(reach)
    n = graph.checked_count(n)
    rng = np.random.default_rng(None if seed is None else _checks.count("seed", seed, 0))
    goals = rng.permutation(np.concatenate(graph.parts))[:n]
    return warn_if_fewer([_subgoal_option(graph, goal, reach) for goal in goals.tolist()], n, "states to head for")


def hallway_options(env: gym.Env) -> list[Option]:
    """Return what `OptionActions(env, "hallways")` has: an option from each room to each of its doors."""
    env = primitive_env(env)
    layout = hallways.hallway_layout(env)
    as_part = ObservedStates(env, len(layout.cells)).part
    return [
        Option(as_part(initiation), as_part(policy), as_part(termination), name)
        for initiation, policy, termination, name in hallways.hallway_options(layout)
    ]

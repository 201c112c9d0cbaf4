"""Hitting times, and the constants that Denis (2019) builds on them. On a grid, they ignore the env's own goal."""

from collections.abc import Iterable

import gymnasium as gym
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, FAILURE, SUCCESS, TabularMDP, mask_of, world_of
from compose_envs.solver.optimal_values import optimal_values

MAX_PAIRWISE_STATES = 5_000
_GOALS_AT_ONCE = 200

StateOrCell = int | tuple[int, int]


def state_at(env_or_mdp: gym.Env | TabularMDP, place: StateOrCell, n_states: int) -> int:
    """Return the state that a user means by a state's number or a grid's (row, column)."""
    inner = getattr(env_or_mdp, "unwrapped", None)
    if np.ndim(place) == 1 and hasattr(inner, "index_of"):
        place = inner.index_of(place)  # type: ignore[union-attr]
    return _checks.index("A state", place, n_states)


def toward(world: TabularMDP, goal: int, failure_cost: float | None = None) -> TabularMDP:
    """Return the action-penalty task of reaching `goal`. Any other ending costs `failure_cost`, or never finishes."""
    elsewhere = (world.ending != CONTINUES) & (world.next_state != goal)
    if failure_cost is None:
        # Endings lead to one added state that loops at a cost, whose value is therefore -inf.
        trap, extra = world.n_states, np.ones(world.n_actions)
        table = TabularMDP(
            world.n_actions,
            np.append(world.indptr, world.indptr[-1] + np.arange(1, world.n_actions + 1)),
            np.append(world.probability, extra),
            np.append(np.where(elsewhere, trap, world.next_state), [trap] * world.n_actions),
            np.full(len(elsewhere) + world.n_actions, -1.0),
            np.zeros(len(elsewhere) + world.n_actions, np.int8),
            np.append(world.start, 0.0),
        )
    else:
        table = world._replace(reward=np.where(elsewhere, -failure_cost, -1.0), ending=elsewhere * FAILURE)
    return table.ending_at(mask_of(table.n_states, goal), SUCCESS)


def _times(world: TabularMDP, goals: np.ndarray) -> np.ndarray:
    """Return them as [goal, state]."""
    if world.deterministic:
        some = np.array_split(goals, -(-len(goals) // _GOALS_AT_ONCE))
        return np.concatenate([_distances(world, part) for part in some])
    return np.abs([optimal_values(toward(world, goal))[: world.n_states] for goal in goals.tolist()])


def _distances(world: TabularMDP, goals: np.ndarray) -> np.ndarray:
    """Search backwards from an added node for each goal, since a move that ends the episode can only be the last."""
    size = world.n_states
    added = np.full(size, -1)
    added[goals] = size + np.arange(len(goals))
    goes_on, arrives = world.ending == CONTINUES, added[world.next_state] >= 0
    sources = world.sources
    edges = (
        np.append(world.next_state[goes_on], added[world.next_state[arrives]]),
        np.append(sources[goes_on], sources[arrives]),
    )
    graph = sparse.csr_matrix((np.ones(len(edges[0])), edges), (size + len(goals),) * 2)
    distances = csgraph.dijkstra(graph, indices=added[goals], unweighted=True)[:, :size]
    distances[np.arange(len(goals)), goals] = 0
    return distances


def hitting_times(env_or_mdp: gym.Env | TabularMDP, goal: StateOrCell) -> np.ndarray:
    """Return the least expected steps from each state to `goal`, a state or a cell (Definition 1.3.1).

    It is inf where no policy is sure to arrive.
    """
    world = world_of(env_or_mdp)
    return _times(world, np.array([state_at(env_or_mdp, goal, world.n_states)]))[0]


def _pairwise(env_or_mdp: gym.Env | TabularMDP) -> np.ndarray:
    world = world_of(env_or_mdp)
    _checks.within_limit("states for all-pairs hitting times", world.n_states, MAX_PAIRWISE_STATES)
    states = np.flatnonzero(~world.terminal)
    return _times(world, states).take(states, axis=1)


def diameter(env_or_mdp: gym.Env | TabularMDP) -> float:
    """Return the longest hitting time between two states that are not terminal (Definition 1.3.2)."""
    return float(_pairwise(env_or_mdp).max())


def eta(env_or_mdp: gym.Env | TabularMDP, landmarks: Iterable[StateOrCell]) -> float:
    """Return η, the longest hitting time from a state that is not terminal to its nearest landmark (assumption A1)."""
    nearest = np.min([hitting_times(env_or_mdp, landmark) for landmark in landmarks], axis=0)
    return float(nearest[~world_of(env_or_mdp).terminal].max())


def kappa(env_or_mdp: gym.Env | TabularMDP) -> float:
    """Return κ, the greatest ratio between the hitting time from one state to another and that of the way back."""
    times = _pairwise(env_or_mdp)
    pairs = (times > 0) & np.isfinite(times)
    return float((times.T[pairs] / times[pairs]).max(initial=1.0))

"""Options from the eigenvectors of the graph's Laplacian."""

import itertools
import math
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
from scipy import sparse

from compose_envs import _checks
from compose_envs.mdp.table import mask_of
from compose_envs.options.graph import StateGraph, Transitions, warn_if_fewer
from compose_envs.options.laplacian import DIGITS, smoothest_eigenvectors
from compose_envs.options.subgoals import way_to
from compose_envs.solver.evaluation import markov_chain
from compose_envs.wrappers import Option

MAX_OPTIONS = 2_000
_PRECISION = 1e-12


def _climbing_values(graph: StateGraph, part: np.ndarray, heights: np.ndarray, gamma: float) -> np.ndarray:
    """Return an agent's values, as [action, state of the part], if it earns its gain in height and may stop at will.

    A step that ends the episode or leaves the part falls to the lowest height.
    """
    table = graph.table
    only = np.eye(table.n_actions, dtype=bool)
    chains = (markov_chain(table, np.tile(action, (table.n_states, 1)))[0] for action in only)
    moves = sparse.vstack([chain[part][:, part] for chain in chains], "csr")
    heights = heights - heights.min()
    gains = (moves @ heights).reshape(table.n_actions, -1) - heights
    values = np.zeros(len(part))
    while True:
        q = gains + gamma * (moves @ values).reshape(gains.shape)
        values, before = np.maximum(q.max(axis=0), 0), values
        if np.abs(values - before).max() <= _PRECISION:
            return q.round(DIGITS)


def _every_eigenoption(graph: StateGraph, n_vectors: int, gamma: float) -> Iterator[Option]:
    found = []
    for part in graph.parts:
        values, vectors = smoothest_eigenvectors(graph.adjacency(part), n_vectors, normed=True)
        found += [(value, part, vector) for value, vector in zip(values.round(12), vectors, strict=True)]
    for number, (_, part, vector) in enumerate(sorted(found, key=lambda one: one[0])[:n_vectors], 1):
        for sign, heights in {"+": vector, "-": -vector}.items():
            q = _climbing_values(graph, part, heights, gamma)
            initiation = mask_of(graph.table.n_states, part[q.max(axis=0) > 0])
            policy = np.zeros(graph.table.n_states, int)
            policy[part] = q.argmax(axis=0)
            if initiation.any():
                yield graph.option(initiation, policy, ~initiation, f"eigenvector {number}{sign}")


def eigenoptions(env: gym.Env, n: int, transitions: Transitions | None = None, gamma: float = 0.9) -> list[Option]:
    """Return options that climb the smoothest eigenvectors of the normalised Laplacian (Machado et al. 2017).

    Each vector after the trivial one gives two options, one for each sign. An option starts wherever it can gain
    height, and ends where it cannot.

    :param transitions: sampled rows of (observation, action, next observation), to use in place of the env's table.
    :param gamma: the discount of the climb.
    """
    graph, gamma = StateGraph(env, transitions), _checks.number("gamma", gamma, 0, 0.99)
    n = graph.checked_count(n)
    _checks.within_limit("eigenoptions", n, MAX_OPTIONS)
    options = list(itertools.islice(_every_eigenoption(graph, math.ceil(n / 2), gamma), n))
    return warn_if_fewer(options, n, "eigenoptions")


def _weakest_link(adjacency: sparse.csr_matrix) -> tuple[float, int, int]:
    """Return the algebraic connectivity, and the Fiedler vector's two ends. It is inf if they are joined already."""
    (connectivity,), (fiedler,) = smoothest_eigenvectors(adjacency, 1, normed=False)
    low, high = int(fiedler.round(DIGITS).argmin()), int(fiedler.round(DIGITS).argmax())
    return math.inf if adjacency[low, high] else round(connectivity, 12), low, high


def _covering_pairs(graph: StateGraph) -> Iterator[tuple[int, int]]:
    """Each pair is an edge of the graph from then on. It comes twice, once for each direction."""
    adjacencies = list(map(graph.adjacency, graph.parts))
    links = list(map(_weakest_link, adjacencies))
    while min(links)[0] < math.inf:
        weakest = links.index(min(links))
        _, low, high = links[weakest]
        yield from itertools.permutations(graph.parts[weakest][[low, high]].tolist())
        adjacencies[weakest] += sparse.csr_matrix(([1.0, 1.0], ([low, high], [high, low])), adjacencies[weakest].shape)
        links[weakest] = _weakest_link(adjacencies[weakest])


def covering_options(
    env: gym.Env, n: int, transitions: Transitions | None = None, anywhere: bool = False
) -> list[Option]:
    """Return pairs of options between the two ends of the Fiedler vector (Jinnai, Park, Abel and Konidaris 2019).

    Each pair joins the two states that the graph connects worst, and counts as an edge for the next pair.

    :param transitions: sampled rows of (observation, action, next observation), to use in place of the env's table.
    :param anywhere: an option may start in any state. As published, it starts only at the vector's other end.
    """
    graph, anywhere = StateGraph(env, transitions), _checks.flag("anywhere", anywhere)
    n, size, options = graph.checked_count(n), graph.table.n_states, []
    _checks.within_limit("covering options", n, MAX_OPTIONS)
    for start, goal in itertools.islice(_covering_pairs(graph), n):
        states, policy = way_to(graph, goal)
        name = f"to {graph.describe(goal)}" if anywhere else f"from {graph.describe(start)} to {graph.describe(goal)}"
        options.append(graph.option(mask_of(size, states if anywhere else start), policy, ~mask_of(size, states), name))
    return warn_if_fewer(options, n, "covering options")

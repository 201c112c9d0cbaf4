"""The smoothest eigenvectors of a connected graph's Laplacian, the same on every call.

SciPy's `eigsh` will not do. It may miss copies of a repeated eigenvalue, and it restarts from random vectors that only
the latest releases let us seed.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from compose_envs.solver.absorbing import factorize

DIGITS = 9  # entries that agree to so many are ties
_MOST_DENSE = 150  # states
_SHIFT = 1e-9  # makes the Laplacian invertible
_SAME = 1e-12  # eigenvalues that are so close count as one that is repeated
_CONVERGED = 1e-14  # a residual, relative to its eigenvalue


def smoothest_eigenvectors(adjacency: sparse.csr_matrix, count: int, normed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `count` of the least eigenvalues after the zero, and their vectors as rows that peak at 1."""
    laplacian, roots_of_degrees = csgraph.laplacian(adjacency, normed=normed, return_diag=True)
    size = adjacency.shape[0]
    count = min(count, size - 1)
    if size <= max(_MOST_DENSE, 6 * count):
        values, columns = linalg.eigh(laplacian.toarray(), driver="evd")
        values, vectors = values[1:], columns.T[1:]
    else:
        trivial = roots_of_degrees if normed else np.ones(size)
        values, vectors = _least_eigenpairs(laplacian.tocsr(), trivial, count)
    vectors = _in_a_fixed_basis(values, vectors, count)
    vectors /= np.abs(vectors).max(axis=1, keepdims=True)
    peaks = np.abs(vectors).round(DIGITS).argmax(axis=1)
    return values[:count], vectors * np.sign(vectors[np.arange(count), peaks])[:, None]


def _probes(count: int, size: int) -> np.ndarray:
    """Return rows that have a share in every eigenvector, the same ones on each call."""
    return np.random.default_rng(0).normal(size=(count, size))


def _in_a_fixed_basis(values: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` vectors, with the probes' projections as the basis of each repeated eigenvalue.

    Any basis would do, and a solver's own depends on how the processor rounds.
    """
    firsts = np.flatnonzero(np.diff(values, prepend=-np.inf) > _SAME)
    spaces = np.split(vectors, firsts[1:])[: np.searchsorted(firsts, count)]
    probes = _probes(min(max(map(len, spaces)), count), vectors.shape[1])
    return np.vstack([np.linalg.qr(space @ probes[: len(space)].T)[0].T @ space for space in spaces])[:count]


def _least_eigenpairs(laplacian: sparse.csr_matrix, trivial: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at least `count` eigenvalues in order, and their vectors as rows.

    A run of Lanczos' method finds one vector for each eigenvalue: the projection of its probe. So runs follow each
    other, each orthogonal to what is known, until one finds nothing that was missed. No eigenvalue needs more than
    `count` of them.
    """
    inverse = factorize(laplacian + _SHIFT * sparse.identity(len(trivial))).solve
    values, vectors = np.zeros(1), trivial[None] / linalg.norm(trivial)
    cutoff = math.inf
    for probe in _probes(count, len(trivial)):
        found = _lanczos(inverse, probe, vectors, count, cutoff)
        if not len(found):
            break
        values = np.append(values, (found.T * (laplacian @ found.T)).sum(axis=0))  # Rayleigh quotients
        vectors = np.vstack([vectors, found])
        if len(vectors) == len(trivial):
            break
        if len(values) > count:
            cutoff = np.sort(values)[count] + _SAME
    order = np.argsort(values, kind="stable")[1:]
    return values[order], vectors[order]


def _lanczos(
    inverse: Callable[[np.ndarray], np.ndarray], probe: np.ndarray, known: np.ndarray, count: int, cutoff: float
) -> np.ndarray:
    """Return the probe's smoothest eigenvectors that are not `known`: `count` of them, or those up to the `cutoff`.

    It works on the inverse of the shifted Laplacian, whose greatest eigenvalues belong to those vectors.
    """
    basis = np.empty((2 * count + 20, len(probe)))
    diagonal: list[float] = []
    beside: list[float] = []
    vector = _without(known, probe)
    length = linalg.norm(vector)
    next_look = 2 * count if cutoff == math.inf else 1
    for size in itertools.count(1):
        if size > len(basis):
            basis = np.vstack([basis, np.empty_like(basis)])
        basis[size - 1] = vector / length
        vector = inverse(basis[size - 1])
        diagonal.append(vector @ basis[size - 1])
        for _ in range(2):  # the second pass removes what rounding left
            vector = _without(known, _without(basis[:size], vector))
        length = linalg.norm(vector)

        is_exhausted = size + len(known) == len(probe) or length <= _CONVERGED * max(diagonal)
        if is_exhausted or size >= next_look:
            next_look = size + 4 + size // 8  # a look costs more than a step
            inverted, weights = linalg.eigh_tridiagonal(diagonal, beside)
            values, weights = 1 / inverted[::-1] - _SHIFT, weights.T[::-1]
            last = min(cutoff, values[count - 1] + _SAME) if size >= count else cutoff
            n_wanted = int((values <= last).sum())
            n_needed = min(n_wanted + 1, max(n_wanted, count))  # one beyond the cutoff shows that none is missing
            is_converged = np.abs(length * weights[:, -1]) <= _CONVERGED * inverted[::-1]
            if is_exhausted or is_converged[:n_needed].sum() == n_needed:
                break
        beside.append(length)
    return weights[:n_wanted] @ basis[:size]


def _without(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Return the part of `vector` that is orthogonal to the orthonormal `rows`."""
    return vector - (rows @ vector) @ rows

"""Iterative linear solves, for chains in which many states are a few moves apart.

On a map, LU factors stay sparse. In a random table they fill in, and take the cube of its size. But there a chain soon
forgets where it started, which is just where a Krylov method needs few iterations.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

_FEW_STATES = 400
_WIDE = 10  # the square of the largest layer over all states. On a flat map it is at most 4
_ITERATIONS = 40  # in a round, which has to gain a digit
_MOST_ROUNDS = 40
_ROUNDING = 4e-15  # a residual, as a share of the terms that it is the sum of
_FLOOR = 1e-8  # terms below this share of the largest are solved only as well as one of that size


class NoProgressError(RuntimeError):
    pass


def is_wide(moves: sparse.csr_matrix) -> bool:
    """Tell whether a breadth-first search has a layer so large that LU factors would fill in."""
    size = moves.shape[0]
    if size < _FEW_STATES or moves.nnz <= size:
        return False
    hops = csgraph.dijkstra(moves, directed=False, indices=np.diff(moves.indptr).argmax(), unweighted=True)
    return int(np.bincount(hops[np.isfinite(hops)].astype(int)).max()) ** 2 > _WIDE * size


class Iterations:
    """It solves as LU factors do, until each equation holds but for rounding."""

    def __init__(self, system: sparse.csr_matrix) -> None:
        with np.errstate(divide="ignore"):
            self._scale = 1 / system.diagonal()
        self._system = sparse.csr_matrix(sparse.diags(self._scale) @ system)
        self._sizes = abs(self._system)

    def solve(self, sides: np.ndarray) -> np.ndarray:
        if sides.ndim > 1:
            return np.column_stack([self.solve(side) for side in sides.T])
        with np.errstate(all="ignore"):
            return self._solved(self._scale * sides)

    def _solved(self, side: np.ndarray) -> np.ndarray:
        x, residual = np.zeros(len(side)), side
        for _ in range(_MOST_ROUNDS):
            terms = np.abs(side) + self._sizes @ np.abs(x)
            rounding = _ROUNDING * (terms + _FLOOR * terms.max())
            if (np.abs(residual) <= rounding).all():
                return x
            # The rounding of large values must not drown the errors of small ones.
            x = x + self._correction(np.where(np.abs(residual) <= rounding / 4, 0.0, residual))
            residual = side - self._system @ x
        raise NoProgressError

    def _correction(self, residual: np.ndarray) -> np.ndarray:
        """BiCGSTAB is the quicker, but can break down, as on a sparse residual."""
        norm = np.abs(residual).max()
        unit = residual / norm
        for method, options in (
            (linalg.bicgstab, {"maxiter": _ITERATIONS}),
            (linalg.gmres, {"maxiter": 1, "restart": _ITERATIONS}),
        ):
            correction, _ = method(self._system, unit, rtol=1e-9, **options)
            if np.linalg.norm(unit - self._system @ correction) < 0.1 * np.linalg.norm(unit):
                return norm * correction
        raise NoProgressError

"""The linear system of a Markov chain that ends, solved accurately however seldom it does.

The system is x = sides + moves x. Its matrix, I - moves, cannot hold a chance of ending that is below rounding. So the
chance of ending is given apart, and a state's chance of staying put is whatever that and its other moves leave.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import linalg

from compose_envs.solver import krylov
from compose_envs.solver.long_calls import in_a_process_that_ctrl_c_ends

_DENSE_COLUMN = 1_000  # entries
_SMALL = 160  # states, up to which it takes longer to make sparse matrices than to solve a dense one
_FEW_COLUMNS = 20  # iterations solve them one by one
_FEW_MOVES = 1e5  # rounding errors grow with the expected number of moves, and up to here they play no part
_MOST_MOVES_TO_REFINE = 1e12
_REFINEMENTS = 3  # each gains four digits or more
_LEAST_ENDING = 1e-250  # added to each chance of ending, so that nothing overflows
MOST_STEPS = 1e230  # up to here, that addition plays no part
_SPARSE = 30  # a matrix is dense once one entry in so many is filled


class TooLongError(ValueError):
    """A chain lasts longer than floating point can count."""


class Chain(NamedTuple):
    """`moves[state, next]` and `ending[state]` are probabilities, which add up to 1 for each state."""

    moves: sparse.csr_matrix
    ending: np.ndarray

    def discounted(self, gamma: float) -> "Chain":
        """Return the chain in which the discount is a chance of ending."""
        return self if gamma == 1 else Chain(gamma * self.moves, (1 - gamma) + gamma * self.ending)

    def within(self, states: np.ndarray) -> "Chain":
        """Return the chain on `states` (a mask), which ends when it leaves them."""
        if states.all():
            return self
        moves = self.moves[states]
        return Chain(moves[:, states], self.ending[states] + moves @ ~states)


def totals(chain: Chain, sides: np.ndarray, most_steps: float = MOST_STEPS) -> np.ndarray:
    """Return the expected sum of `sides[state]` over the visits from each state on. `sides` may have columns.

    :param most_steps: a chain that lasts longer on average is refused. With inf, it is cut short at about 10²⁵⁰.
    """
    columns = sides.reshape(len(sides), -1)
    if 0 < len(sides) <= _SMALL and (dense := _by_dense_factors(chain, columns)) is not None:
        return dense.reshape(sides.shape)
    moves = _without_diagonal(chain.moves)
    chain = Chain(moves, chain.ending)
    solution = None
    if columns.shape[1] <= _FEW_COLUMNS and krylov.is_wide(moves):
        solution = _by(krylov.Iterations, chain, columns)
    if solution is None:
        solution = in_a_process_that_ctrl_c_ends(lambda: _by(factorize, chain, columns), moves.nnz)
    if solution is None:
        with_steps = np.column_stack([columns, np.ones(len(sides))])
        both = _by_elimination(Chain(moves, chain.ending + _LEAST_ENDING), with_steps)
        solution, steps = both[:, :-1], both[:, -1]
        if steps.max() > most_steps:
            raise TooLongError(
                f"An episode can last more than {most_steps:.0e} steps on average, which is beyond floating point. "
                "Pass a horizon, or a gamma below 1."
            )
    return solution.reshape(sides.shape)


def factorize(system: sparse.spmatrix) -> linalg.SuperLU:
    """The system is diagonally dominant, so pivots on the diagonal are safe, and they keep fill-in low.

    Minimum degree suits a map's nearly symmetric pattern. It stalls on a state that very many others lead to at once,
    such as the end of an option, which COLAMD sets aside. A triangular system is best left in its order.
    """
    system = system.tocsc()
    ordering = "COLAMD" if np.diff(system.indptr).max() > _DENSE_COLUMN else "MMD_AT_PLUS_A"
    if (system.indices <= _lines_of(system)).all():
        ordering = "NATURAL"
    return linalg.splu(system, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})


def _lines_of(matrix: sparse.csr_matrix | sparse.csc_matrix) -> np.ndarray:
    """Return the row of each entry of a CSR matrix, or the column of each entry of a CSC one."""
    return np.repeat(np.arange(len(matrix.indptr) - 1, dtype=np.int32), np.diff(matrix.indptr))


def _without_diagonal(moves: sparse.spmatrix) -> sparse.csr_matrix:
    moves = sparse.csr_matrix(moves, copy=True)
    moves.data[moves.indices == _lines_of(moves)] = 0
    moves.eliminate_zeros()
    return moves


def _leaving(chain: Chain) -> np.ndarray:
    """Return the chance of not staying put, in a chain without a diagonal."""
    return chain.ending + chain.moves @ np.ones(len(chain.ending))


def _by_dense_factors(chain: Chain, sides: np.ndarray) -> np.ndarray | None:
    """Return None if the chain makes many moves. The transpose is factorized, since its pivots are on the diagonal."""
    system = -chain.moves.toarray()
    np.fill_diagonal(system, 0)
    leaving = chain.ending - system.sum(axis=1)
    np.fill_diagonal(system, leaving)
    factors, pivots, is_singular = lapack.dgetrf(system.T, overwrite_a=True)
    both, _ = lapack.dgetrs(factors, pivots, np.column_stack([leaving, sides]), trans=1)
    n_moves = both[:, 0]
    return both[:, 1:] if not is_singular and n_moves.min() > 0 and n_moves.max() < _FEW_MOVES else None


def _by(solver_of: Callable, chain: Chain, sides: np.ndarray) -> np.ndarray | None:
    """Solve by LU factors or by iterations. Return None if the chain makes too many moves for their rounding errors."""
    leaving = _leaving(chain)
    try:
        solver = solver_of(sparse.diags(leaving, format="csr") - chain.moves)
        n_moves = solver.solve(leaving)
        if not (n_moves.min() > 0 and n_moves.max() < _MOST_MOVES_TO_REFINE):
            return None
        solution = solver.solve(sides)
        if n_moves.max() > _FEW_MOVES:
            for column, side in zip(solution.T, sides.T, strict=True):
                for _ in range(_REFINEMENTS):
                    column += solver.solve(_residual(chain, column, side))
    except RuntimeError:  # rounding has made it singular, or iterations make no progress
        return None
    return solution


def _residual(chain: Chain, x: np.ndarray, side: np.ndarray) -> np.ndarray:
    """It is summed from the differences between neighbours, which are small where `x` itself is huge."""
    sources = _lines_of(chain.moves)
    gains = chain.moves.data * (x[chain.moves.indices] - x[sources])
    return side - chain.ending * x + np.bincount(sources, gains, len(x))


def _by_elimination(chain: Chain, sides: np.ndarray) -> np.ndarray:
    """Solve by state reduction (Grassmann, Taksar and Heyman 1985), which subtracts nothing and so loses no digits.

    Each round removes some states that no move joins, and sends the moves into them on to where they lead.
    """
    rounds = []
    while _SPARSE * chain.moves.nnz < len(sides) ** 2:
        gone = _unjoined_states(chain.moves)
        kept = ~gone
        scale = sparse.diags(1 / _leaving(chain)[gone])
        onward, earned = scale @ chain.moves[gone][:, kept], scale @ sides[gone]
        rounds.append((gone, onward, earned))
        rest = chain.moves[kept]
        into = rest[:, gone]
        ending = chain.ending[kept] + into @ (scale @ chain.ending[gone])
        chain = Chain(_without_diagonal(rest[:, kept] + into @ onward), ending)
        sides = sides[kept] + into @ earned
    solution = _by_dense_elimination(chain.moves.toarray(), chain.ending, sides)
    for gone, onward, earned in reversed(rounds):
        later, solution = solution, np.empty((len(gone), sides.shape[1]))
        solution[~gone] = later
        solution[gone] = earned + onward @ later
    return solution


def _unjoined_states(moves: sparse.csr_matrix) -> np.ndarray:
    """Return the states that have fewer neighbours than any of their neighbours has, so that fill-in stays low."""
    neighbours = moves + moves.T
    rank = np.diff(neighbours.indptr) + np.random.default_rng(0).random(moves.shape[0])
    states = _lines_of(neighbours)
    is_least = np.ones(len(rank), bool)
    is_least[states[rank[neighbours.indices] < rank[states]]] = False
    return is_least


def _by_dense_elimination(moves: np.ndarray, ending: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Do the same by removing the first half of the states at once. The diagonal of `moves` is never read."""
    if len(moves) <= 1:
        return sides / ending[:, None]
    half = len(moves) // 2
    out, into = moves[:half, half:], moves[half:, :half]
    first_sides = np.column_stack([out, ending[:half], sides[:half]])
    first = _by_dense_elimination(moves[:half, :half], ending[:half] + out.sum(axis=1), first_sides)
    onward, ends, earned = first[:, : len(into)], first[:, len(into)], first[:, len(into) + 1 :]
    second = _by_dense_elimination(
        moves[half:, half:] + into @ onward, ending[half:] + into @ ends, sides[half:] + into @ earned
    )
    return np.vstack([earned + onward @ second, second])

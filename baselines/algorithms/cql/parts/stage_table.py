"""What `CompositionalDQN` has found out about each stage of each task: its module, and the stage that follows."""

import numpy as np
from scipy.special import softmax

from compose_envs import _checks

NONE = -1
MAX_STAGES = 100_000
_WINDOW = 100  # the replayed steps of a stage over which its evidence fades, since the detectors change
_WORST = -7.0  # the most that one step can count against a module, as a log likelihood
_DOUBT = 2.0  # a module fits a stage if its log likelihood is within this of the best


class StageTable:
    """It has a row for each context that the agent has seen.

    All steps of a stage have the same module. So their log likelihoods add up, and one exit can settle the gate.
    """

    def __init__(self, n_modules: int, n_pairs: int, context_size: int) -> None:
        self._rows: dict[bytes, int] = {}
        self._n_pairs = n_pairs
        self._evidence = np.zeros((1, n_modules))
        self._next_rows = np.full(1, NONE)
        self._modules = np.zeros(1, int)
        self._heads = np.full(1, NONE)
        self._inputs = np.zeros((1, context_size), np.float32)
        self._has_had_exit = np.zeros(1, bool)
        self.pairs: dict[tuple[int, int], int] = {}  # the head of each module and the module after it

    def __len__(self) -> int:
        return len(self._rows)

    def rows_of(self, contexts: list[bytes]) -> np.ndarray:
        rows = np.array([self._rows.setdefault(context, len(self._rows)) for context in contexts])
        if len(self) > len(self._evidence):
            _checks.within_limit("stages of tasks", len(self), MAX_STAGES)
            self._evidence = _grown(self._evidence, len(self), 0)
            self._next_rows = _grown(self._next_rows, len(self), NONE)
            self._modules = _grown(self._modules, len(self), 0)
            self._heads = _grown(self._heads, len(self), NONE)
            self._inputs = _grown(self._inputs, len(self), 0)
            self._has_had_exit = _grown(self._has_had_exit, len(self), False)
        return rows

    def posterior(self, rows: np.ndarray) -> np.ndarray:
        return softmax(self._evidence[rows], axis=1).astype(np.float32)

    def mixture(self, rows: np.ndarray) -> np.ndarray:
        """Return the weight of every head of the network in these stages: the modules, then those that look ahead."""
        return np.hstack([self.posterior(rows), self._heads[rows, None] == np.arange(self._n_pairs)])

    def has_had_exit(self, rows: np.ndarray) -> np.ndarray:
        return self._has_had_exit[rows]

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the module that each stage was last given, and the head that looks ahead from it, or NONE."""
        return self._modules[rows], self._heads[rows]

    def weigh(self, rows: np.ndarray, log_likelihoods: np.ndarray) -> None:
        """Add the evidence of some steps, given as [step, module]."""
        present, places, counts = np.unique(rows, return_inverse=True, return_counts=True)
        is_in_stage = np.arange(len(present))[:, None] == places
        fading = (1 - 1 / _WINDOW) ** counts[:, None]
        self._evidence[present] = fading * self._evidence[present] + is_in_stage @ log_likelihoods.clip(min=_WORST)

    def note_exits(self, rows: np.ndarray, next_rows: np.ndarray, inputs: np.ndarray) -> None:
        """Keep the stages that have followed these, or NONE, and what the gate's network sees of them."""
        self._next_rows[rows] = next_rows
        self._inputs[rows] = inputs
        self._has_had_exit[rows] = True

    def examples(self, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Return some stages that have had an exit, and their inputs to the gate's network."""
        rows = np.random.permutation(np.flatnonzero(self._has_had_exit))[:most]
        return rows, self._inputs[rows]

    def settle(self) -> list[int]:
        """Give each stage one module, and each pair of modules that follow each other a head. Return the new heads.

        Several modules may have the same exits. Among those that fit a stage, it gets the one that fits most stages.
        """
        evidence = self._evidence[: len(self)]
        fits = evidence >= evidence.max(axis=1, keepdims=True) - _DOUBT
        modules = self._modules[: len(self)] = (fits * fits.sum(axis=0)).argmax(axis=1)
        rows = np.flatnonzero(self._next_rows != NONE)
        wanted = list(zip(modules[rows].tolist(), modules[self._next_rows[rows]].tolist(), strict=True))
        kept = {pair: self.pairs[pair] for pair in wanted if pair in self.pairs}
        free = sorted(set(range(self._n_pairs)) - set(kept.values()))
        new = dict(zip(dict.fromkeys(pair for pair in wanted if pair not in kept), free, strict=False))
        self.pairs = kept | new
        self._heads[:] = NONE
        self._heads[rows] = [self.pairs.get(pair, NONE) for pair in wanted]
        return list(new.values())


def _grown(table: np.ndarray, n_rows: int, blank: float) -> np.ndarray:
    return np.concatenate([table, np.full((n_rows, *table.shape[1:]), blank, table.dtype)])

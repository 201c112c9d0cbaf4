"""Macros from whole paths, by chaining the two actions that most often follow each other, again and again.

This is byte pair encoding (Gage 1994) on actions.
"""

import itertools
from collections import Counter
from collections.abc import Iterable

import numpy as np

from baselines.algorithms.hmac.parts.chaining import NONE, chain
from baselines.rules import MacroSet


def mine(paths: Iterable[list[int]], macros: MacroSet) -> np.ndarray:
    """Replace the macros with those of these paths. Return each action's probability as an exploratory one.

    Half of it follows what the paths have used. The other half is uniform, since a rare primitive may be the key.
    """
    paths = list(paths)
    macros.filled[0] = macros.n_primitives
    macros.lengths[macros.n_primitives :] = 0
    while macros.filled[0] < len(macros.lengths) and (pair := _commonest_pair(paths, macros)):
        macro, _ = chain(macros, *pair, macros.lengths[pair[1]])
        assert macro != NONE
        paths = [_with_macro(path, pair, macro) for path in paths]
    uses = np.bincount(list(itertools.chain(*paths)), minlength=len(macros.lengths))
    shares = uses / max(uses.sum(), 1)
    shares[: macros.n_primitives] += 1 / macros.n_primitives
    return shares / shares.sum()


def _commonest_pair(paths: list[list[int]], macros: MacroSet) -> tuple[int, int] | None:
    """A pair must fit in a macro, and recur. It counts once for each path, so that one long path cannot decide."""
    lengths, longest = macros.lengths.tolist(), macros.steps.shape[1]
    pairs = (pair for path in paths for pair in dict.fromkeys(itertools.pairwise(path)))
    counts = Counter(pair for pair in pairs if lengths[pair[0]] + lengths[pair[1]] <= longest)
    return next((pair for pair, count in counts.most_common(1) if count >= min(len(paths), 2)), None)


def _with_macro(path: list[int], pair: tuple[int, int], macro: int) -> list[int]:
    shorter: list[int] = []
    for action in path:
        if shorter and (shorter[-1], action) == pair:
            shorter[-1] = macro
        else:
            shorter.append(action)
    return shorter


class MacroRunner:
    """It plays macros one primitive at a time, so that the network sees every step."""

    def __init__(self, n_envs: int) -> None:
        self._ahead = np.full((n_envs, 0), NONE)  # the actions that each env's macro has yet to take

    def stop(self, envs: np.ndarray) -> None:
        self._ahead[envs] = NONE

    def actions(self, macros: MacroSet, drawn: np.ndarray, may_start: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Return each env's next action, or NONE. An idle env that may start takes up the macro `drawn` for it."""
        longest = macros.steps.shape[1]
        ahead = np.full((len(masks), longest), NONE)
        ahead[:, : self._ahead.shape[1]] = self._ahead
        starts = may_start & (ahead[:, 0] == NONE)
        is_step = np.arange(longest) < macros.lengths[drawn[starts], None]
        ahead[starts] = np.where(is_step, macros.steps[drawn[starts]], NONE)
        ahead[~masks[np.arange(len(masks)), ahead[:, 0]]] = NONE
        self._ahead = ahead[:, 1:].copy()
        return ahead[:, 0]

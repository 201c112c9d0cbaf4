"""Rewards that an agent pays itself for what it sees for the first time in an episode."""

from collections.abc import Collection

import numpy as np
from gymnasium import spaces

from baselines.deep.buffers import Observations, each
from baselines.deep.decisions import Decisions
from compose_envs.envs.observations import TASK_KEYS

_MOST_REMEMBERED = 100_000  # in one env's episode, which may never end


def check_progress(space: spaces.Space) -> None:
    if not (isinstance(space, spaces.Dict) and space.keys() & TASK_KEYS):
        raise ValueError('progress_bonus needs the Dict of a composite env whose obs_type is "augmented" or "awaited".')


class _FirstVisits:
    """What each env has seen in its present episode, of whole observations or of some `keys` of a `Dict`."""

    def __init__(self, first: Observations, keys: Collection[str] | None = None) -> None:
        self._keys = keys
        self._seen = [{sight} for sight in self._sights(first)]

    def _sights(self, batch: Observations) -> list[int]:
        parts = [batch[key] for key in sorted(self._keys or batch)] if isinstance(batch, dict) else [batch]
        rows = np.hstack([np.ascontiguousarray(part).reshape(len(part), -1).view(np.uint8) for part in parts])
        return list(map(hash, rows.view(f"V{rows.shape[1]}").ravel().tolist()))

    def note(self, after: Observations, dones: np.ndarray, latest: Observations) -> np.ndarray:
        """Return whether each env's step has led to something new. Where it is done, `latest` begins an episode."""
        is_new = []
        for seen, sight in zip(self._seen, self._sights(after), strict=True):
            is_new.append(sight not in seen)
            if len(seen) >= _MOST_REMEMBERED:
                seen.clear()
            seen.add(sight)
        if len(ended := dones.nonzero()[0]):
            for env, sight in zip(ended.tolist(), self._sights(each(latest, lambda part: part[ended])), strict=True):
                self._seen[env] = {sight}
        return np.array(is_new)


class Bonuses:
    """It follows each env's episodes, from the observations `first` on."""

    def __init__(self, first: Observations, for_novelty: float, for_progress: float) -> None:
        self._amounts: list[tuple[float, _FirstVisits]] = []
        if for_novelty:
            self._amounts.append((for_novelty, _FirstVisits(first)))
        if for_progress:
            self._amounts.append((for_progress, _FirstVisits(first, [key for key in TASK_KEYS if key in first])))

    def earned(self, step: Decisions, after: Observations, latest: Observations) -> np.ndarray:
        """A step that ends the task earns none, or failing would pay."""
        goes_on = step.truncated | ~step.dones
        return goes_on * sum(amount * visits.note(after, step.dones, latest) for amount, visits in self._amounts)

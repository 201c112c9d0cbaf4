"""What an agent sees for the first time in an episode, and the rewards that it pays itself for that."""

import zlib
from collections.abc import Collection

import numpy as np
from gymnasium import spaces

from baselines.deep.buffers import Observations, as_bytes, each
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
        self.present = self._sights(first)  # a checksum of each observation to go on from
        self._seen = [{sight} for sight in self.present]

    def _sights(self, batch: Observations) -> list[int]:
        if self._keys:
            batch = {key: batch[key] for key in self._keys}  # type: ignore[call-overload]
        return list(map(zlib.crc32, as_bytes(batch)))

    def note(self, after: Observations, dones: np.ndarray, latest: Observations) -> np.ndarray:
        """Return whether each env's step has led to something new. Where it is done, `latest` begins an episode."""
        is_new = []
        self.present = self._sights(after)
        for seen, sight in zip(self._seen, self.present, strict=True):
            is_new.append(sight not in seen)
            if len(seen) >= _MOST_REMEMBERED:
                seen.clear()
            seen.add(sight)
        if len(ended := dones.nonzero()[0]):
            for env, sight in zip(ended.tolist(), self._sights(each(latest, lambda part: part[ended])), strict=True):
                self._seen[env] = {sight}
                self.present[env] = sight
        return np.array(is_new)


class Novelty:
    """It follows each env's episodes, from the observations `first` on."""

    def __init__(self, first: Observations, follows_observations: bool, follows_progress: bool) -> None:
        self._observations = _FirstVisits(first) if follows_observations else None
        self._stages = _FirstVisits(first, [key for key in TASK_KEYS if key in first]) if follows_progress else None
        self.is_revisit: np.ndarray | bool = False  # of the observations to go on from

    @property
    def sights(self) -> list[int]:
        """Return a checksum of each observation to go on from."""
        assert self._observations
        return self._observations.present

    def note(
        self, step: Decisions, after: Observations, latest: Observations, for_novelty: float, for_progress: float
    ) -> np.ndarray:
        """Note a step, and return the bonuses that it earns. The task's last earns none, or failing would pay."""
        earned = np.zeros(len(step.dones))
        if self._observations:
            is_new = self._observations.note(after, step.dones, latest)
            self.is_revisit = ~(is_new | step.dones)
            earned += for_novelty * is_new
        if self._stages:
            earned += for_progress * self._stages.note(after, step.dones, latest)
        return earned * (step.truncated | ~step.dones)

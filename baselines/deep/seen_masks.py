"""The action masks that training has seen, for `predict`, since SB3's `evaluate_policy` passes none."""

import hashlib
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize

from baselines.deep.buffers import Observations

MOST_MASKS = 50_000
_MOST_BYTES = 50_000_000  # of the observations that wait for their keys


def _parts(batch: Observations) -> dict[Any, np.ndarray]:
    return {key: batch[key] for key in sorted(batch)} if isinstance(batch, dict) else {None: batch}


def _rows(batch: Observations) -> list[bytes]:
    """Return each observation's numbers, as the bytes of 32-bit floats."""
    parts = [part.reshape(len(part), -1) for part in _parts(batch).values()]
    flat = np.ascontiguousarray(np.concatenate(parts, axis=1, dtype=np.float32))
    return flat.view(f"V{flat[0].nbytes}").ravel().tolist()


def _key(row: bytes) -> str:
    """Keys are text, because SB3 writes a dictionary's keys into JSON when it saves."""
    return hashlib.blake2b(row, digest_size=12).hexdigest()


def keys_of(batch: Observations) -> list[str]:
    return list(map(_key, _rows(batch)))


class RecentMasks:
    """Masks by whole observations, which takes no loop over envs. They get their keys when someone needs them.

    Under `VecNormalize` they stay here, as they were before it, since their keys change with its statistics.
    """

    def __init__(self) -> None:
        self._masks: dict[bytes, np.ndarray] = {}
        self._shapes: dict[Any, tuple[int, ...]] = {}
        self.is_full = False
        self._is_filed = True

    def __len__(self) -> int:
        return len(self._masks)

    def note(self, batch: Observations, masks: np.ndarray) -> None:
        rows = _rows(batch)
        self._shapes = self._shapes or {key: part.shape[1:] for key, part in _parts(batch).items()}
        if not self.is_full:
            self._masks.update(zip(rows, masks, strict=True))
        self.is_full = len(self._masks) >= min(MOST_MASKS, _MOST_BYTES // len(rows[0]))
        self._is_filed = False

    def file_in(self, by_key: dict[str, np.ndarray], normalizer: VecNormalize | None) -> None:
        """Bring `by_key` up to date."""
        if self._is_filed or not self._masks:
            return
        if normalizer is None:
            by_key.update(zip(map(_key, self._masks), self._masks.values(), strict=True))
            self._masks, self.is_full = {}, False
        else:
            by_key.clear()
            by_key.update(zip(keys_of(normalizer.normalize_obs(self._batch())), self._masks.values(), strict=True))
        self._is_filed = True

    def _batch(self) -> Any:
        flat = np.frombuffer(b"".join(self._masks), np.float32).reshape(len(self._masks), -1)
        columns = np.split(flat, np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes.values()])[:-1], axis=1)
        parts = {key: part.reshape(-1, *self._shapes[key]) for key, part in zip(self._shapes, columns, strict=True)}
        return parts.get(None, parts)

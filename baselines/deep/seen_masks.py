"""The action masks that training has seen, for `predict`, since SB3's `evaluate_policy` passes none."""

import functools
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecNormalize

from baselines.agent_base.agent import Agent
from baselines.agent_base.model_files import File
from baselines.agent_base.stored_agent import Structure
from baselines.deep.buffers import Observations

_MOST_MASKS = 50_000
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


def _keys_of(batch: Observations) -> list[str]:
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
        self.is_full = len(self._masks) >= min(_MOST_MASKS, _MOST_BYTES // len(rows[0]))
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
            by_key.update(zip(_keys_of(normalizer.normalize_obs(self._batch())), self._masks.values(), strict=True))
        self._is_filed = True

    def _batch(self) -> Any:
        flat = np.frombuffer(b"".join(self._masks), np.float32).reshape(len(self._masks), -1)
        columns = np.split(flat, np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes.values()])[:-1], axis=1)
        parts = {key: part.reshape(-1, *self._shapes[key]) for key, part in zip(self._shapes, columns, strict=True)}
        return parts.get(None, parts)


class MaskRememberer(Agent):
    """A neural agent that keeps those masks, and stores them."""

    _optional_structure = ("mask_keys", "masks", "ever_allowed")
    action_space: spaces.Discrete
    _seen_masks: dict[str, np.ndarray]
    _ever_allowed: Any

    @functools.cached_property
    def _recent_masks(self) -> RecentMasks:
        return RecentMasks()

    @property
    def _observation_normalizer(self) -> VecNormalize | None:
        """Return the one that is applied as transitions are replayed. Under a `VecFrameStack` it cannot be."""
        normalizer = self._vec_normalize_env
        is_last = normalizer and self.env and normalizer.observation_space is self.env.observation_space
        return normalizer if normalizer and is_last and normalizer.norm_obs else None

    @property
    def _last_stored_obs(self) -> Any:
        return self._last_original_obs if self._observation_normalizer else self._last_obs

    def _remember(self, masks: np.ndarray) -> None:
        """Keep masks for `predict`, from the first that forbids something."""
        has_masks = self._seen_masks or self._recent_masks or not masks.all()
        if has_masks or self._ever_allowed is None:
            self._ever_allowed = masks.any(axis=0) | (False if self._ever_allowed is None else self._ever_allowed)
        if has_masks and len(self._seen_masks) < _MOST_MASKS:
            self._recent_masks.note(self._last_stored_obs, masks)
            if self._recent_masks.is_full and not self._observation_normalizer:
                self._masks_by_key()

    def _masks_by_key(self) -> dict[str, np.ndarray]:
        self._recent_masks.file_in(self._seen_masks, self._observation_normalizer)
        return self._seen_masks

    def _known_masks(self, batch: Observations, size: int) -> np.ndarray:
        usual = np.ones(self.action_space.n, np.bool_) if self._ever_allowed is None else self._ever_allowed
        if not (seen := self._masks_by_key()):
            return usual[None].repeat(size, axis=0)
        return np.array([seen.get(key, usual) for key in _keys_of(batch)])

    def get_structure(self) -> Structure:
        structure = super().get_structure()
        if self._masks_by_key():
            structure["mask_keys"] = np.array([list(bytes.fromhex(key)) for key in self._seen_masks], np.uint8)
            structure["masks"] = np.array(list(self._seen_masks.values()))
            structure["ever_allowed"] = self._ever_allowed
        return structure

    def set_structure(self, structure: Structure) -> None:
        super().set_structure(structure)
        keys = [key.tobytes().hex() for key in structure.get("mask_keys", ())]
        self._seen_masks = dict(zip(keys, structure.get("masks", ()), strict=True))
        self._ever_allowed = structure["ever_allowed"] if keys else None
        self._recent_masks = RecentMasks()

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_recent_masks"]

    def save(self, path: File, exclude: Iterable[str] | None = None, include: Iterable[str] | None = None) -> None:
        """Write the model as a zip file, which `load` opens. If that fails, an old file of that name stays whole."""
        self._masks_by_key()
        super().save(path, exclude, include)

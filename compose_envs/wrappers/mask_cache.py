"""Action masks in the forms that a step needs, each made once."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

_MOST_ENTRIES = 1_000_000  # masks × actions


class Mask(NamedTuple):
    allowed: np.ndarray
    for_info: np.ndarray  # in the type that `action_space.sample` takes
    runs: dict[int, int]  # by an action's number: its position if it is allowed, or else that of the first that is


def _mask_of(allowed: np.ndarray, first_action: int) -> Mask:
    runs = np.where(allowed, np.arange(len(allowed)), allowed.argmax()).tolist() if allowed.any() else []
    return Mask(allowed, allowed.astype(np.int8), dict(enumerate(runs, first_action)))


class MaskCache(dict[Hashable, Mask]):
    """Masks, by a key that has all that they depend on."""

    def add(self, key: Hashable | None, allowed: np.ndarray, first_action: int) -> Mask:
        """Without a key, the mask is found again only by its content."""
        if len(self) * len(allowed) > _MOST_ENTRIES:
            self.clear()
        content = allowed.tobytes()
        mask = self[content] = self.get(content) or _mask_of(allowed, first_action)
        if key is not None:
            self[key] = mask
        return mask

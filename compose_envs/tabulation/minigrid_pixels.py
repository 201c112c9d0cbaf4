"""Minigrid's views as pictures, put together from its own tiles."""

import numpy as np
from gymnasium import spaces
from minigrid.core.constants import OBJECT_TO_IDX
from minigrid.core.grid import Grid
from minigrid.core.world_object import WorldObj

from compose_envs.tabulation.views import Stored

_TILE_SIZE = 8  # as in RGBImgPartialObsWrapper
_UP = 3


def _tile(kind: int, colour: int, state: int, has_agent: int) -> np.ndarray:
    is_seen = kind != OBJECT_TO_IDX["unseen"]
    return Grid.render_tile(WorldObj.decode(kind, colour, state), _UP if has_agent else None, is_seen, _TILE_SIZE)


class Drawn:
    """An observer that draws the stored views, which are by [column, row, channel]."""

    def __init__(self, images: Stored) -> None:
        n_views, size = images.views.shape[:2]
        has_agent = np.zeros((n_views, size, size, 1), np.uint8)
        has_agent[:, size // 2, -1] = 1
        cells = np.concatenate([images.views, has_agent], axis=-1).view(np.uint32)
        codes, numbers = np.unique(cells, return_inverse=True)
        self._tiles = np.array([_tile(*code) for code in codes.view(np.uint8).reshape(-1, 4).tolist()], np.uint8)
        self._numbers = numbers.reshape(n_views, size, size).transpose(0, 2, 1)
        self._view_of = images.view_of
        self.space = spaces.Box(0, 255, (size * _TILE_SIZE, size * _TILE_SIZE, 3), np.uint8)

    def many(self, states: int | np.ndarray) -> np.ndarray:
        tiles = self._tiles[self._numbers[self._view_of[states]]]
        return tiles.swapaxes(-4, -3).reshape(np.shape(states) + self.space.shape)

    one = many

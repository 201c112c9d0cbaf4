"""Making each of a Minigrid level's views only once, since that is nine tenths of the cost of a step."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from minigrid.core.constants import DIR_TO_VEC, OBJECT_TO_IDX
from minigrid.minigrid_env import MiniGridEnv

from compose_envs.tabulation.views import Views

Contents = Sequence[Hashable]  # of each cell of the grid, with the state of a door
Sight = tuple[Callable[[Contents], Hashable], dict[Hashable, int]]  # what reads the seen cells, and the views


def _offsets(size: int) -> list[np.ndarray]:
    """Return, for each direction, where each cell of a view lies from the agent, as [column, row, axis]."""
    columns, rows = np.indices((size, size))
    ahead, right = size - 1 - rows[..., None], columns[..., None] - size // 2
    return [ahead * np.array([x, y]) + right * np.array([-y, x]) for x, y in DIR_TO_VEC]


class ViewMemory:
    """Only a seen cell can hide another. So a view is the same wherever the agent and the cells that it saw are."""

    def __init__(self, env: MiniGridEnv, views: Views) -> None:
        self._env = env
        self._views = views
        self._offsets = _offsets(env.agent_view_size)
        self._sights: defaultdict[Hashable, dict[bytes, Sight]] = defaultdict(dict)

    def recall(self, agent: Hashable, contents: Contents) -> int | None:
        """Return the number of the view, if it is known. `agent` is its position, direction and load."""
        for read, views in self._sights[agent].values():
            if (view := views.get(read(contents))) is not None:
                return view
        return None

    def look(self, agent: Hashable, contents: Contents) -> int:
        """Have the env make its present view, and return its number."""
        image = self._env.gen_obs()["image"]
        is_seen = image[..., 0] != OBJECT_TO_IDX["unseen"]
        sights, pattern = self._sights[agent], is_seen.tobytes()
        if pattern not in sights:
            sights[pattern] = operator.itemgetter(*self._cells(is_seen)), {}
        read, views = sights[pattern]
        view = views[read(contents)] = self._views.number(image)
        return view

    def _cells(self, is_seen: np.ndarray) -> list[int]:
        env = self._env
        x, y = (self._offsets[env.agent_dir][is_seen] + env.agent_pos).T
        is_inside = (x >= 0) & (x < env.width) & (y >= 0) & (y < env.height)
        return (y * env.width + x)[is_inside].tolist()

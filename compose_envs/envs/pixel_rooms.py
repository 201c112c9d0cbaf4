from typing import Any

from compose_envs.envs.goal_grid import GoalGridEnv
from compose_envs.grid.reading import Map

_CELL_PIXELS = 5


class PixelRoomsEnv(GoalGridEnv):
    """LOVR2's walled 20×20 grid, seen as a 100×100 image (20×20 with `cell_pixels=1`), with slip 0.15.

    Episodes start in one of the four corners. As in the thesis, the image shows the walls and the agent but not the
    goal, which stays until a reset moves it. The rest is as in [`GoalGrid-v0`](GoalGrid-v0.md).
    """

    def __init__(
        self,
        layout: Map = "pixel-rooms",
        *,
        slip: float = 0.15,
        obs_type: str = "pixels",
        cell_pixels: int | None = _CELL_PIXELS,
        **kwargs: Any,
    ) -> None:
        if obs_type != "pixels" and cell_pixels == _CELL_PIXELS:
            cell_pixels = None
        super().__init__(layout, slip=slip, obs_type=obs_type, cell_pixels=cell_pixels, **kwargs)

from typing import Any

from compose_envs.envs.grid import GridEnv
from compose_envs.grid.reading import Map


class FourRoomsEnv(GridEnv):
    """The 104 cells of Sutton, Precup and Singh (1999), from the top left to the east hallway, with slip 1/3.

    It pays -1 a step where the paper discounts a final reward of 1. Actions, rewards, arguments and reset options are
    those of [`Grid-v0`](Grid-v0.md).
    """

    def __init__(self, layout: Map = "four-rooms", *, slip: float = 1 / 3, **kwargs: Any) -> None:
        super().__init__(layout, slip=slip, **kwargs)

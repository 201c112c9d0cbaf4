"""What the plain and the composite grids share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import MOVE_NAMES, Cell, Layout
from compose_envs.mdp.table import TabularMDP


class LayoutEnv(TabularEnv):
    """A table whose states stand on the cells of a layout."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}
    layout: Layout
    obs_type: str
    action_names = MOVE_NAMES

    def index_of(self, cell: Cell) -> int:
        """The number of a (row, column) among the cells that are not walls."""
        return self.layout.index_of(cell)

    def place_of(self, state: int) -> int:
        return state % len(self.layout.cells)

    def cell_of(self, state: int) -> Cell:
        return self.layout.cell_of(self.place_of(state) if 0 <= state < self.mdp.n_states else state)

    @property
    def compute_reward(self) -> Callable[[np.ndarray, np.ndarray, object], np.ndarray]:
        """HER's `compute_reward(achieved_goal, desired_goal, info)`, for one goal or a batch."""
        if self.obs_type != "goal":  # SB3 takes any env that has this attribute for a goal env
            raise AttributeError('compute_reward needs obs_type="goal".')
        return self._goal_reward

    def _goal_reward(self, achieved_goal: np.ndarray, desired_goal: np.ndarray, info: object) -> np.ndarray:
        raise NotImplementedError

    def _checked_cell_pixels(self, cell_pixels: int | None) -> int | None:
        if cell_pixels is not None and self.obs_type != "pixels":
            _checks.no_effect("cell_pixels", f'obs_type is {self.obs_type!r}, not "pixels"')
        return cell_pixels

    @property
    def _has_hazards(self) -> bool:
        return bool(len(self.layout.marked("!")))

    def _checked_hazard_reward(self, given: float | None, build: Callable[[float], TabularMDP], cost: float) -> float:
        """`build` makes the table for a penalty, and `cost` is that of the longest path."""
        if given is not None and not self._has_hazards:
            _checks.no_effect("hazard_reward", "the map has no hazard, which is marked !")
        return _checks.number("hazard_reward", self._default_hazard_reward(build, cost) if given is None else given)

    def _default_hazard_reward(self, build: Callable[[float], TabularMDP], cost: float) -> float:
        if not self._has_hazards:
            return -cost
        from compose_envs.solver.optimal_values import deterrent

        return deterrent(build, -cost)

    def _scene(self) -> tuple[drawing.Goals, str]:
        """Return the states and the colour of each goal, and a caption."""
        raise NotImplementedError

    def _draw(self) -> Any:
        draw = drawing.draw_text if self.render_mode == "ansi" else drawing.draw_frame
        return draw(self.layout, self.place_of(self.state), *self._scene(), self._overlay)

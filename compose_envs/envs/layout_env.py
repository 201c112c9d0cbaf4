"""What the plain and the composite grids share."""

from collections.abc import Callable, Mapping

import numpy as np

from compose_envs import _checks
from compose_envs.envs.tabular import TabularEnv
from compose_envs.grid.layout import MOVE_NAMES, Cell
from compose_envs.grid.reading import Map, load_layout
from compose_envs.mdp.table import TabularMDP


class LayoutEnv(TabularEnv):
    """A table whose states stand on the cells of a layout."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}
    obs_type: str
    goal_reward: float
    hazard_reward: float
    action_names = MOVE_NAMES

    def index_of(self, cell: Cell) -> int:
        """Return the number of a (row, column) among the cells that are not walls."""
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
        """This is for goals that are cells."""
        achieved = np.asarray(achieved_goal, int)
        dead = self.layout.symbols[achieved[..., 0], achieved[..., 1]] == "!"
        arrived = (achieved == desired_goal).all(axis=-1)
        return -1.0 + np.where(dead, self.hazard_reward, arrived * self.goal_reward)

    def _read_map(self, layout: Map, legend: Mapping[str, str] | None, slip: float, cell_pixels: int | None) -> None:
        self.layout = load_layout(layout, legend)
        self.slip = _checks.number("slip", slip, 0, 1)
        self._cell_pixels = cell_pixels
        if cell_pixels is not None and self.obs_type != "pixels":
            _checks.no_effect("cell_pixels", f'obs_type is {self.obs_type!r}, not "pixels"')

    @property
    def _has_hazards(self) -> bool:
        return bool(len(self.layout.marked("!")))

    def _checked_hazard_reward(self, given: float | None, build: Callable[[float], TabularMDP], cost: float) -> float:
        """`build` makes the table for a penalty, and `cost` is that of the longest path."""
        if given is not None and not self._has_hazards:
            _checks.no_effect("hazard_reward", "the map has no hazard, which is marked !")
        penalty = -cost if given is None else given
        if given is None and self._has_hazards:
            from compose_envs.solver.optimal_values import deterrent

            penalty = deterrent(build, penalty)
        return _checks.number("hazard_reward", penalty)

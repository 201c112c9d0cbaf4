from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs import observations
from compose_envs.envs.layout_env import LayoutEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import Cell, Place
from compose_envs.grid.reading import Map
from compose_envs.mdp.table import FAILURE, SUCCESS, TabularMDP, mask_of, uniform


class GridEnv(LayoutEnv):
    """Walk to a goal. By default, the 15×15 grid of Denis (2019), from (2, 2) to (12, 12).

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move into a wall stays put.

    ## Rewards
    -1 a step. The goal adds `goal_reward` and a hazard `hazard_reward`; both end the episode.

    ## Arguments
    - `layout`, `legend`: the [map](../maps.md).
    - `start`: a (row, column) or a list of them. By default the map's `S` cells or, without any, every floor cell.
    - `goal`: a (row, column), a list of them or a label. By default the map's `G` cells.
    - `slip`: the probability of going in one of the other three directions.
    - `obs_type`: `"index"`, `"factored"` (row, column), `"pixels"` or `"goal"` (HER's dict).
    - `cell_pixels`: a cell's size in a pixel observation. By default the least that SB3's CNN takes.
    - `goal_reward`: 0 by default, but 1 with `obs_type="goal"`, since HER can only relabel a reward that differs.
    - `hazard_reward`: by default, low enough that dying is never the best plan.

    ## Reset options
    `start` and `goal`, for one episode or, with `"keep": True`, from now on. `None` restores the default.
    """

    obs_types = ("index", "factored", "pixels", "goal")
    _options = ("start", "goal")
    _shows_goal = True

    def __init__(
        self,
        layout: Map = "open",
        legend: Mapping[str, str] | None = None,
        start: Place | None = None,
        goal: Place | None = None,
        slip: float = 0.0,
        obs_type: str = "index",
        cell_pixels: int | None = None,
        goal_reward: float | None = None,
        hazard_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.obs_type = _checks.choice("obs_type", obs_type, self.obs_types)
        goal_reward = float(obs_type == "goal") if goal_reward is None else goal_reward
        self.goal_reward = _checks.number("goal_reward", goal_reward)
        self._read_map(layout, legend, slip, cell_pixels)
        self._usual_starts = self.layout.marked("S") if start is None else self.layout.select("start", start)
        self._usual_goals = self._marked_goals() if goal is None else self.layout.select("goal", goal)
        self.goal_states = self._usual_goals
        self.layout.refuse_stray_labels([goal] if isinstance(goal, str) else [], advice="")
        begin = self._start_distribution(self.goal_states, None if start is None else self._usual_starts)
        self._walk = self.layout.walk_table(self.slip, begin)
        self.hazard_reward = self._checked_hazard_reward(
            hazard_reward,
            lambda penalty: self._with_goals(self._with_hazards(penalty), self.goal_states),
            len(self.layout.cells) + max(-self.goal_reward, 0),
        )
        super().__init__(self._with_goals(self.goal_free_mdp, self.goal_states), render_mode)

    def _marked_goals(self) -> np.ndarray:
        """A letter that plays no part is more likely a wall or a start in another convention, so it is refused."""
        for label, states in self.layout.labels.items():
            if label != "G":
                raise ValueError(
                    f"The label {label!r} at {self.layout.describe(states[0])} plays no part: this grid's goal is G "
                    f"and its start S, in capitals. Pass goal={label!r}, or give its meaning in a legend."
                )
        if "G" not in self.layout.labels:
            raise ValueError("The map has no goal. Mark a cell G, or pass goal=(row, column).")
        return self.layout.labels["G"]

    def _start_distribution(self, goals: np.ndarray, picked: np.ndarray | None) -> np.ndarray:
        if self.obs_type == "goal" and len(goals) > 1:
            raise ValueError('obs_type="goal" needs a goal of one cell. Pass goal=(row, column).')
        is_goal = mask_of(len(self.layout.cells), goals)
        starts = self._usual_starts if picked is None else picked
        if picked is not None and is_goal[starts].all():
            raise ValueError(f"The start, {self.layout.cell_of(starts[0])}, is the goal.")
        return uniform(len(is_goal), self.layout.starts_for([goals], starts[~is_goal[starts]]))

    def _with_hazards(self, penalty: float) -> TabularMDP:
        hazards = self.layout.kinds == "!"
        return self._walk.ending_at(hazards, FAILURE, penalty) if hazards.any() else self._walk

    @cached_property
    def goal_free_mdp(self) -> TabularMDP:
        return self._with_hazards(self.hazard_reward)

    def _with_goals(self, world: TabularMDP, goals: np.ndarray) -> TabularMDP:
        return world.ending_at(mask_of(world.n_states, goals), SUCCESS, self.goal_reward)

    def _table_for(self, picks: dict[str, object]) -> TabularMDP:
        goals = self.layout.select("goal", picks["goal"]) if "goal" in picks else self._usual_goals
        starts = self.layout.select("start", picks["start"]) if "start" in picks else None
        start = self._start_distribution(goals, starts)
        if np.array_equal(goals, self.goal_states):
            return self.mdp._replace(start=start)
        self._moved_goals = np.concatenate([self.goal_states, goals])
        self.goal_states = goals
        self.state_observer = self._observer()
        return self._with_goals(self.goal_free_mdp, goals)._replace(start=start)

    def _forget_rows(self) -> None:
        """A goal changes only its own rows and its neighbours', and some programs move it in every episode."""
        changed = {*self._moved_goals.tolist(), *self.layout.neighbours[self._moved_goals].ravel().tolist()}
        for state in changed:
            self._rows.pop(state, None)

    def _observer(self) -> observations.Observer | None:
        match self.obs_type:
            case "factored":
                return observations.Factored(self.layout)
            case "goal":
                return observations.CellGoal(self.layout, self.goal_states[:1])
            case "pixels":
                shown = [self.goal_states] if self._shows_goal else []
                return observations.Pixels(self.layout, shown, self._cell_pixels)
        return None

    @property
    def goal(self) -> Cell:
        """The goal's cell: the first, if there are several."""
        return self.layout.cell_of(self.goal_states[0])

    def observation_at(self, cell: Cell) -> Any:
        """Return what an agent on `cell` would observe."""
        return self.observation_of(self.index_of(cell))

    def _draw(self) -> Any:
        caption = f"goal {self.goal}" + f"    slip {self.slip:.2g}" * (self.slip > 0)
        return self._draw_map(self.layout, {"G": (self.goal_states, drawing.GOAL)}, caption)

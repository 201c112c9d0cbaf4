from collections.abc import Mapping
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs import observations
from compose_envs.envs.layout_env import LayoutEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import Cell, Place
from compose_envs.grid.reading import Map
from compose_envs.mdp.table import FAILURE, SUCCESS, TabularMDP, check_size, mask_of, uniform
from compose_envs.tabulation.search import Levels, seeds_of
from compose_envs.tasks.product import MAX_PRODUCT_STATES


class GoalMazeEnv(LayoutEnv):
    """Walk from anywhere to anywhere. Each episode draws a start and a goal, and the agent is told the goal.

    A *level* is a start and another cell that can be reached from it. One table holds every goal, so regret is exact.

    ## Observations
    - `obs_type="goal"`, the default, is the `Dict` that SB3's `HerReplayBuffer` takes. `observation` and
      `achieved_goal` are the agent's (row, column), and `desired_goal` is the goal's.
    - `"factored"` is the agent's row and column, followed by the goal's.
    - `"pixels"` is the map with the agent and the goal on it.
    - `"index"` is the state's number, for tabular agents.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move into a wall stays put.

    ## Rewards
    -1 a step. The goal adds `goal_reward` (1) and a hazard `hazard_reward`; both end the episode.

    ## Arguments
    - `layout`, `legend`: the [map](../maps.md). Its marks `S` and `G` count as floor. On a map whose far corners are
      more than about 100 steps apart, raise `max_episode_steps`.
    - `start`, `goal`: the cells that they are drawn from, as a (row, column), a list of them or a label. By default
      they are all the safe cells. The goals times the cells may come to 5,000,000 at most.
    - `levels`: by default all of them. They are numbered in a fixed random order, which begins again after the last.
      A list picks some, and a count n those from 0 to n - 1, so that others can be held out.
    - `slip`: the probability of going in one of the other three directions.
    - `cell_pixels`: a cell's size in a pixel observation. By default the least that SB3's CNN takes.
    - `hazard_reward`: by default, low enough that dying is never the best plan.

    ## Reset options
    `start` and `goal`, for one episode or, with `"keep": True`, from now on. `None` restores the default. They need
    not be among the `levels`.
    """

    obs_types = ("goal", "factored", "pixels", "index")
    _options = ("start", "goal")

    def __init__(
        self,
        layout: Map = "four-rooms",
        legend: Mapping[str, str] | None = None,
        start: Place | None = None,
        goal: Place | None = None,
        levels: Levels | None = None,
        slip: float = 0.0,
        obs_type: str = "goal",
        cell_pixels: int | None = None,
        goal_reward: float = 1.0,
        hazard_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.obs_type = _checks.choice("obs_type", obs_type, self.obs_types)
        self.goal_reward = _checks.number("goal_reward", goal_reward)
        self._read_map(layout, legend, slip, cell_pixels)
        self.layout.refuse_stray_labels([place for place in (start, goal) if isinstance(place, str)], advice="")
        n_cells = len(self.layout.cells)
        safe = np.flatnonzero(self.layout.kinds != "!")
        self._starts = safe if start is None else self.layout.select("start", start)
        self._goals = safe if goal is None else self.layout.select("goal", goal)
        if len(self._goals) * n_cells > MAX_PRODUCT_STATES:
            most = MAX_PRODUCT_STATES // n_cells
            raise ValueError(
                f"A table of {n_cells:,} cells has room for {most:,} goals. List at most that many in goal."
            )
        first_states = self._first_states(self._starts, self._goals)
        self._n_pairs = len(first_states)
        if levels is not None:
            numbers = list(map(self.level_key, seeds_of(levels, MAX_PRODUCT_STATES)))
            first_states = np.random.default_rng(0).permutation(first_states)[numbers]
        begin = uniform(len(self._goals) * n_cells, first_states)
        self.hazard_reward = self._checked_hazard_reward(
            hazard_reward, lambda penalty: self._table(penalty, begin), n_cells + max(-self.goal_reward, 0)
        )
        super().__init__(self._table(self.hazard_reward, begin), render_mode)

    def level_key(self, level: int) -> int:
        """Return a key that two levels share if they have the same start and goal."""
        return level % self._n_pairs

    def _first_states(self, starts: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """Return the states of all pairs of different cells that have a path between them."""
        regions = self.layout.regions
        is_level = (regions[goals, None] == regions[starts]) & (goals[:, None] != starts)
        if not is_level.any():
            raise ValueError("No goal can be reached from a start on another cell.")
        return (self._goals.searchsorted(goals)[:, None] * len(regions) + starts)[is_level]

    def _table(self, hazard_reward: float, start: np.ndarray) -> TabularMDP:
        """Return a copy of the map for each goal. A state is `the goal's place among the goals * n_cells + cell`."""
        n_cells, n_goals = len(self.layout.cells), len(self._goals)
        walk = self.layout.walk_table(self.slip, uniform(n_cells, self._starts))
        walk = walk.ending_at(self.layout.kinds == "!", FAILURE, hazard_reward)
        size = len(walk.reward)
        check_size(n_goals * size)
        firsts = np.arange(n_goals) * n_cells
        copies = walk._replace(
            indptr=np.arange(0, n_goals * size + 1, walk.indptr[1]),
            next_state=(firsts[:, None] + walk.next_state).ravel(),
            start=start,
            **{name: np.tile(getattr(walk, name), n_goals) for name in ("probability", "reward", "ending")},
        )
        return copies.ending_at(mask_of(len(start), firsts + self._goals), SUCCESS, self.goal_reward)

    def _table_for(self, picks: dict[str, object]) -> TabularMDP:
        if not picks:
            return self.usual_mdp
        starts = self.layout.select("start", picks["start"]) if "start" in picks else self._starts
        goals = self.layout.select("goal", picks["goal"]) if "goal" in picks else self._goals
        for cell in np.setdiff1d(goals, self._goals).tolist():
            raise ValueError(f"The cell {self.layout.cell_of(cell)} is not among the goals that the env was made with.")
        return self.usual_mdp._replace(start=uniform(self.usual_mdp.n_states, self._first_states(starts, goals)))

    def _observer(self) -> observations.Observer | None:
        match self.obs_type:
            case "goal":
                return observations.CellGoal(self.layout, self._goals)
            case "factored":
                return observations.CellAndGoal(self.layout, self._goals)
            case "pixels":
                return observations.GoalPixels(self.layout, self._goals, self._cell_pixels)
        return None

    @property
    def goal(self) -> Cell | None:
        """The cell of this episode's goal, or None before the first."""
        return self.layout.cell_of(self._goals[self.state // len(self.layout.cells)]) if self.state >= 0 else None

    def _draw(self) -> Any:
        goal = self._goals[[self.state // len(self.layout.cells)]]
        return self._draw_map(self.layout, {"G": (goal, drawing.GOAL)}, f"goal {self.goal}")

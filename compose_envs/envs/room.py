from collections.abc import Mapping
from typing import Any

import numpy as np

from compose_envs import _checks
from compose_envs.envs import observations
from compose_envs.envs.layout_env import LayoutEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import Place
from compose_envs.grid.reading import Map
from compose_envs.mdp.table import FAILURE, TabularMDP, uniform
from compose_envs.tasks.machine import RewardMachine
from compose_envs.tasks.product import Stages
from compose_envs.tasks.task_set import Tasks, TaskSet

SINGH_TASKS = ("A", "B", "C", "A > C", "B > C", "A > B > C")


class RoomEnv(LayoutEnv):
    """Composite tasks in a room. By default Singh's (1992) six tasks, one drawn for each episode.

    By default the agent is told which task it has, by number, and which goals it has ticked off, but not what the task
    asks for.

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move into a wall stays put.

    ## Rewards
    `step_reward` (-0.05) a step. The end of the whole task adds `success_reward` (1). A hazard, or a goal that the task
    had to avoid, ends the episode and adds `hazard_reward`. A reward machine pays its own rewards instead.

    ## Arguments
    - `layout`, `legend`: the [map](../maps.md), whose letters are the goals.
    - `tasks`: a list of [task strings](../tasks.md) and [reward machines](../reward-machines.md), or a dict from those
      to weights. By default Singh's six if the goals are A, B and C, and otherwise one for each goal.
    - `start`: a (row, column) or a list of them. By default the map's `S` cells or, without any, every floor cell.
    - `goal`: a dict from labels to cells, which adds goals or moves them.
    - `slip`: the probability of going in one of the other three directions.
    - `obs_type`: `"augmented"` (`observation`, `progress`, `task`), [`"awaited"`](../generalisation.md) (`observation`,
      `awaited`, `avoided`), `"index"` (the state of the product table), `"factored"` (row, column, task, progress),
      `"pixels"` or `"goal"` (HER's dict, with stages as goals).
    - `cell_pixels`: a cell's size in a pixel observation. By default the least that SB3's CNN takes.
    - `hazard_reward`: by default, low enough that dying is never the best plan.

    ## Reset options
    `task` and `start`, for one episode or, with `"keep": True`, from now on. `task` is a task's number or text, a list
    of those, or a dict from them to weights. `None` restores the default.
    """

    named_tasks: Mapping[str, str] = {}  # names that stand for task strings
    _default_rewards = (-0.05, 1.0)
    obs_types = ("augmented", "awaited", "index", "factored", "pixels", "goal")
    _options = ("task", "start")

    def __init__(
        self,
        layout: Map = "room",
        legend: Mapping[str, str] | None = None,
        tasks: Tasks | None = None,
        start: Place | None = None,
        goal: Mapping[str, Place] | None = None,
        slip: float = 0.0,
        obs_type: str = "augmented",
        cell_pixels: int | None = None,
        step_reward: float = -0.05,
        success_reward: float = 1.0,
        hazard_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.obs_type = _checks.choice("obs_type", obs_type, self.obs_types)
        self.step_reward = _checks.number("step_reward", step_reward)
        self.success_reward = _checks.number("success_reward", success_reward)
        self._read_map(layout, legend, slip, cell_pixels)
        self._places = self._goal_states(goal)
        if tasks is None:
            tasks = SINGH_TASKS if list(self._places) == ["A", "B", "C"] else list(self._places)
        self.task_set = TaskSet(tasks, list(self._places), self.named_tasks)
        self._check_rewards_apply()
        self._refuse_lowercase_start()
        self.layout.refuse_stray_labels(
            [*self.task_set.goals_used(), *(goal or ())], advice=", or keep it as a goal by naming it in goal"
        )
        self.stages = Stages(self.task_set, self._places, len(self.layout.cells))
        self.usual_start = self._start_distribution(start)
        world = self.layout.walk_table(self.slip, self.usual_start).ending_at(self.layout.kinds == "!", FAILURE)
        self.task_free_mdp = world

        def build(penalty: float) -> TabularMDP:
            return self.stages.product(world, self.step_reward, self.success_reward, penalty)

        longest = self.task_set.longest_useful_episode(self.stages.states_in_the_largest_task)
        cost = self.task_set.cost_of_waiting(longest, self.step_reward, self.success_reward)
        self.hazard_reward = self._checked_hazard_reward(hazard_reward, build, cost)
        super().__init__(build(self.hazard_reward), render_mode)

    def _observer(self) -> observations.Observer | None:
        match self.obs_type:
            case "augmented":
                return observations.Augmented(self.stages)
            case "awaited":
                return observations.Awaited(self.stages)
            case "factored":
                return observations.Factored(self.layout, self.stages)
            case "pixels":
                return observations.Pixels(self.layout, list(self._places.values()), self._cell_pixels, self.stages)
            case "goal":
                return observations.StageGoal(self.layout, self.stages)
        return None

    @property
    def tasks(self) -> list[str | RewardMachine]:
        return list(self.task_set.given)

    @property
    def context_start(self) -> int | None:
        """Where the task and its progress begin: at this entry of a factored observation, or this row of an image."""
        return self.state_observer.context_start if self.obs_type in ("factored", "pixels") else None

    @property
    def _has_hazards(self) -> bool:
        return super()._has_hazards or self.task_set.has_avoid

    def _check_rewards_apply(self) -> None:
        if self.task_set.has_only_machines and (self.step_reward, self.success_reward) != self._default_rewards:
            _checks.no_effect("step_reward or success_reward", "a reward machine pays its own rewards")
        if self.obs_type == "goal" and not self.task_set.pays_only_at_the_end:
            raise ValueError('obs_type="goal" needs tasks that pay only at their end, unlike forever or a machine.')

    def _goal_states(self, goal: Mapping[str, Place] | None) -> dict[str, np.ndarray]:
        if goal is not None and not isinstance(goal, Mapping):
            raise ValueError(f"Here goal is a dict from labels to cells, such as {{'A': (0, 0)}}, not {goal!r}.")
        places = self.layout.labels | {label: self.layout.select("goal", at) for label, at in (goal or {}).items()}
        if not places:
            raise ValueError("The map has no goal. Mark cells with letters, or pass goal={'A': (row, column)}.")
        return dict(sorted(places.items()))

    def _refuse_lowercase_start(self) -> None:
        if "s" in self._places and not len(self.layout.marked("S")):
            raise ValueError(
                f"The 's' at {self.layout.describe(self._places['s'][0])} could be a start or a goal. Write a start "
                "as S, or use another letter."
            )

    def _start_distribution(self, start: object) -> np.ndarray:
        starts = self.layout.marked("S") if start is None else self.layout.select("start", start)
        needed = [self._places[label] for label in sorted(self.task_set.goals_used() or self._places)]
        return uniform(len(self.layout.cells), self.layout.starts_for(needed, starts))

    def _table_for(self, picks: dict[str, object]) -> TabularMDP:
        weights = self.task_set.weights_of(picks["task"]) if "task" in picks else None
        start = self._start_distribution(picks["start"]) if "start" in picks else self.usual_start
        return self.usual_mdp._replace(start=self.stages.start(start, weights)) if picks else self.usual_mdp

    def _goal_reward(self, achieved_goal: np.ndarray, desired_goal: np.ndarray, info: object) -> np.ndarray:
        achieved = np.asarray(achieved_goal)
        arrived = (achieved == desired_goal).all(axis=-1)
        return self.step_reward + np.where(achieved[..., 2], self.hazard_reward, arrived * self.success_reward)

    def _draw(self) -> Any:
        task, progress = self.stages.contexts[self.state // len(self.layout.cells)]
        return self._draw_map(self.layout, *drawing.task_view(self.task_set, task, progress, self._places))

from collections.abc import Mapping
from typing import Any

from compose_envs import _checks
from compose_envs.envs.room import RoomEnv
from compose_envs.grid.generators import random_room, random_tasks
from compose_envs.grid.reading import Map, load_layout
from compose_envs.tasks.task_set import Tasks

_SIZE, _N_GOALS, _N_COMPOSITE = 10, 4, 6


class RandomRoomEnv(RoomEnv):
    """Composite tasks in a generated room, which is always solvable.

    ## Arguments
    - `layout_seed`: decides the room and its tasks. The seed of `reset` decides only the episodes.
    - `size`: the room's height and width.
    - `n_goals`: up to 24 goals, each with an elemental task.
    - `n_composite`: how many tasks of two to four goals are added to those.
    - `operators`: what may join their goals. By default `">"`, which gives sequences; `">&|"` draws from all three.

    A `layout` or `tasks` replaces the generated one. The rest is as in [`Room-v0`](Room-v0.md).
    """

    def __init__(
        self,
        layout_seed: int = 0,
        size: int = _SIZE,
        n_goals: int = _N_GOALS,
        n_composite: int = _N_COMPOSITE,
        layout: Map | None = None,
        legend: Mapping[str, str] | None = None,
        tasks: Tasks | None = None,
        operators: str = ">",
        **kwargs: Any,
    ) -> None:
        if layout is not None and (size, n_goals) != (_SIZE, _N_GOALS):
            _checks.no_effect("size or n_goals", "layout replaces the generated room")
        if tasks is not None and (n_composite, operators) != (_N_COMPOSITE, ">"):
            _checks.no_effect("n_composite or operators", "tasks replaces the generated ones")
        if layout is not None and tasks is not None and layout_seed:
            _checks.no_effect("layout_seed", "layout and tasks leave nothing to generate")
        layout = load_layout(random_room(size, n_goals, layout_seed) if layout is None else layout, legend)
        if tasks is None:
            tasks = random_tasks(list(layout.labels), n_composite, layout_seed, operators)
        super().__init__(layout, tasks=tasks, **kwargs)

from collections.abc import Iterable, Mapping
from typing import Any

from compose_envs.envs.room import RoomEnv
from compose_envs.grid.generate import random_room, random_tasks
from compose_envs.grid.reading import load_layout


class RandomRoomEnv(RoomEnv):
    """Composite tasks in a generated room, which is always solvable.

    ## Arguments
    - `layout_seed`: decides the room and its tasks. The seed of `reset` decides only the episodes.
    - `size`: the room's height and width.
    - `n_goals`: up to 24 goals, each with an elemental task.
    - `n_composite`: how many distinct sequences of two to four goals are added to those.

    A `layout` or `tasks` replaces the generated one. The rest is as in [`Room-v0`](Room-v0.md).
    """

    def __init__(
        self,
        layout_seed: int = 0,
        size: int = 10,
        n_goals: int = 4,
        n_composite: int = 6,
        layout: Any = None,
        legend: Mapping[str, str] | None = None,
        tasks: Iterable[str] | None = None,
        **kwargs: Any,
    ) -> None:
        layout = load_layout(random_room(size, n_goals, layout_seed) if layout is None else layout, legend)
        if tasks is None:
            tasks = random_tasks(list(layout.labels), n_composite, layout_seed)
        super().__init__(layout, tasks=tasks, **kwargs)

import dataclasses
from collections.abc import Callable

from compose_envs.envs.room import RoomEnv
from compose_envs.grid.layout import Layout, Place
from compose_envs.grid.reading import load_layout
from compose_envs.mdp.table import TabularMDP
from compose_envs.tasks.task_set import Tasks

HEIGHT, WIDTH, ROOM_SIZE = 9, 12, 3
START = (7, 2)
PLACES = {
    "a": [(7, 1)],
    "b": [(1, 1)],
    "c": [(1, 10)],
    "d": [(7, 10)],
    "e": [(4, 7)],
    "f": [(2, 3), (6, 8)],
    "g": [(4, 4)],
    "n": [(1, 4), (1, 7), (4, 1), (4, 10), (7, 4), (7, 7)],
}
DOORS_TO_THE_RIGHT = [(row, column) for row in (1, 7) for column in (2, 5, 8)]
DOORS_DOWNWARD = [(2, 1), (2, 4), (2, 7), (2, 10), (5, 1), (5, 10)]
TASKS = {
    "coffee": "avoid(n, f > g)",
    "mail": "avoid(n, e > g)",
    "coffee-and-mail": "avoid(n, (e & f) > g)",
    "patrol": "avoid(n, a > b > c > d)",
}


def _layout() -> Layout:
    """The rooms are squares, with a wall wherever two meet and there is no door."""
    last_rows, last_columns = (range(ROOM_SIZE - 1, size - 1, ROOM_SIZE) for size in (HEIGHT, WIDTH))
    upright = [(r, c) for r in range(HEIGHT) for c in last_columns if (r, c) not in DOORS_TO_THE_RIGHT]
    level = [(r, c) for r in last_rows for c in range(WIDTH) if (r, c) not in DOORS_DOWNWARD]
    walls = [((r, c), (r, c + 1)) for r, c in upright] + [((r, c), (r + 1, c)) for r, c in level]
    return dataclasses.replace(load_layout(["." * WIDTH] * HEIGHT), thin_walls=tuple(walls))


class OfficeEnv(RoomEnv):
    """The Office World of Toro Icarte et al. (2022): twelve rooms with thin walls, and four errands.

    The goals have the letters that reward machine files use: `a` to `d` are the corners, `e` is the mail, `f` coffee,
    `g` the office, and `n` the decorations, which must not be stepped on.

    | Task | What it stands for | Fewest steps |
    |---|---|---|
    | `coffee` | `avoid(n, f > g)` | 15 |
    | `mail` | `avoid(n, e > g)` | 29 |
    | `coffee-and-mail` | `avoid(n, (e & f) > g)` | 29 |
    | `patrol` | `avoid(n, a > b > c > d)` | 30 |

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move into a wall stays put.

    ## Rewards
    As published, finishing a task pays 1 and every other step 0. A decoration ends the episode. So only a discount
    makes a short path better than a long one, and the paper's is 0.9. To count steps instead, as regret should, pass
    `step_reward=-1, success_reward=0`. A decoration then costs more than any path.

    ## Arguments
    `tasks` takes those names, other [task strings](../tasks.md) and [reward machines](../reward-machines.md). By
    default each episode draws one of the four. The rest, and the reset options, are as in [`Room-v0`](Room-v0.md).
    """

    named_tasks = TASKS
    _default_rewards = (0.0, 1.0)

    def __init__(
        self,
        tasks: Tasks | None = None,
        start: Place | None = START,
        slip: float = 0.0,
        obs_type: str = "augmented",
        cell_pixels: int | None = None,
        step_reward: float = 0.0,
        success_reward: float = 1.0,
        hazard_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(
            _layout(),
            tasks=list(TASKS) if tasks is None else tasks,
            start=start,
            goal=PLACES,
            slip=slip,
            obs_type=obs_type,
            cell_pixels=cell_pixels,
            step_reward=step_reward,
            success_reward=success_reward,
            hazard_reward=hazard_reward,
            render_mode=render_mode,
        )

    def _checked_hazard_reward(self, given: float | None, build: Callable[[float], TabularMDP], cost: float) -> float:
        return 0.0 if given is None and self.step_reward == 0 else super()._checked_hazard_reward(given, build, cost)

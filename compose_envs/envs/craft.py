import re

from compose_envs import _checks
from compose_envs.envs.room import RoomEnv
from compose_envs.grid.generators import scattered
from compose_envs.grid.layout import Layout, Place
from compose_envs.grid.reading import Map, load_layout, names_map, text_of
from compose_envs.tasks.task_set import Tasks

COPIES = {"a": 5, "b": 2, "c": 2, "d": 5, "e": 2, "f": 5, "g": 2, "h": 2}
RECIPES = {
    "plank": "a > b",
    "stick": "a > c",
    "cloth": "d > e",
    "rope": "d > b",
    "bridge": "(a & f) > e",
    "bed": "((a > b) & d) > c",
    "axe": "((a > c) & f) > b",
    "shears": "((a > c) & f) > c",
    "gold": "(a & f) > e > g",
    "gem": "((a > c) & f) > b > h",
}
_SIZE = 39
_LEGEND = {"X": "wall", " ": "floor", "A": "start"}
_WALLED_ROW = re.compile(r"(?<![^\r\n\ufeff])[ \t]*(X[^\r\n]*X)[ \t]*(?![^\r\n])")


def _craft_layout(layout: Map) -> Layout:
    """Read a map in the notation of Craft World's own files or, if it has a `.` or a `#`, in ours."""
    if isinstance(layout, Layout) or names_map(layout):
        return load_layout(layout)
    text = text_of(layout) + "\n"
    if "." in text or "#" in text:
        return load_layout(text, {"X": "wall", "A": "start"})
    return load_layout(_WALLED_ROW.sub(r"\1", text), _LEGEND)  # spaces outside the walls are no floor


class CraftEnv(RoomEnv):
    """The Craft World of Andreas, Klein and Levine (2017), as work on reward machines uses it: an open field with
    several copies of each resource, and ten recipes whose steps are partly ordered.

    The nearest copy is not always the best one, so solving each step of a recipe by itself is not optimal.

    The goals have the letters that reward machine files use. There are five cells each of wood `a`, grass `d` and iron
    `f`, and two each of the toolshed `b`, the workbench `c`, the factory `e`, gold `g` and gems `h`.

    | Task | What it stands for | Task | What it stands for |
    |---|---|---|---|
    | `plank` | `a > b` | `bed` | `((a > b) & d) > c` |
    | `stick` | `a > c` | `axe` | `((a > c) & f) > b` |
    | `cloth` | `d > e` | `shears` | `((a > c) & f) > c` |
    | `rope` | `d > b` | `gold` | `(a & f) > e > g` |
    | `bridge` | `(a & f) > e` | `gem` | `((a > c) & f) > b > h` |

    ## Actions
    0 up, 1 right, 2 down, 3 left. A move off the field stays put.

    ## Rewards
    As published, finishing a task pays 1 and every other step 0. To count steps instead, as regret should, pass
    `step_reward=-1, success_reward=0`.

    ## Arguments
    - `layout_seed`: decides where the resources are. The maps are our own, not the published ones.
    - `size`: the field's height and width, by default 39. The agent starts in the middle.
    - `layout`: a [map](../maps.md) in place of those two. It may be one of the published files, in which `X` is a wall,
      a space is floor and `A` is the start.
    - `tasks`: those names, other [task strings](../tasks.md) and [reward machines](../reward-machines.md). By default
      each episode draws one of the ten.

    The other arguments and the reset options are as in [`Room-v0`](Room-v0.md).
    """

    named_tasks = RECIPES
    _default_rewards = (0.0, 1.0)

    def __init__(
        self,
        layout_seed: int = 0,
        size: int = _SIZE,
        tasks: Tasks | None = None,
        start: Place | None = None,
        slip: float = 0.0,
        obs_type: str = "augmented",
        cell_pixels: int | None = None,
        step_reward: float = 0.0,
        success_reward: float = 1.0,
        hazard_reward: float | None = None,
        render_mode: str | None = None,
        layout: Map | None = None,
    ) -> None:
        if layout is not None and (layout_seed, size) != (0, _SIZE):
            _checks.no_effect("layout_seed or size", "layout gives the map")
        field = load_layout(scattered(size, COPIES, layout_seed)) if layout is None else _craft_layout(layout)
        resources = [label for label in field.labels if label.islower()]
        super().__init__(
            field,
            tasks=list(RECIPES) if tasks is None else tasks,
            start=start,
            goal={label: label for label in resources},  # so that none is taken for a stray letter
            slip=slip,
            obs_type=obs_type,
            cell_pixels=cell_pixels,
            step_reward=step_reward,
            success_reward=success_reward,
            hazard_reward=hazard_reward,
            render_mode=render_mode,
        )

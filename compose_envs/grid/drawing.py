"""Pictures of a grid: frames for people, and the plain images that agents observe."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from compose_envs.grid.layout import Layout
from compose_envs.tasks.task_set import TaskSet

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw as Pen

WALL, FLOOR, HAZARD, AGENT = (58, 64, 78), (244, 242, 236), (205, 60, 50), (30, 95, 220)
GOAL, WAITING, DONE, LANDMARK, TRAIL = (50, 170, 90), (235, 205, 130), (185, 185, 185), (150, 70, 190), (130, 175, 245)
AVOIDED = (235, 130, 120)
_CAPTION_HEIGHT = 44

Goals = Mapping[str, tuple[np.ndarray, tuple]]  # the states and the colour of each label


@dataclasses.dataclass
class Overlay:
    """What wrappers add to a frame. Places are the layout's states."""

    action: str = ""
    trail: list[int] = dataclasses.field(default_factory=list)
    landmarks: list[int] = dataclasses.field(default_factory=list)
    chosen_landmark: int | None = None
    task: str = ""
    goals: Goals = dataclasses.field(default_factory=dict)


def cell_colours(layout: Layout) -> np.ndarray:
    """Return one pixel a cell, without goals or the agent."""
    image = np.full((*layout.shape, 3), FLOOR, np.uint8)
    image[layout.symbols == "#"], image[layout.symbols == "!"] = WALL, HAZARD
    return image


def enlarge(image: np.ndarray, scale: int) -> np.ndarray:
    return image.repeat(scale, axis=0).repeat(scale, axis=1)


@functools.cache
def font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(size)


def draw_frame(layout: Layout, agent: int, goals: Goals, caption: str, overlay: Overlay) -> np.ndarray:
    from PIL import Image, ImageDraw

    goals, scale = {**goals, **overlay.goals}, min(max(480 // max(layout.shape), 1), 40)
    colours = cell_colours(layout)
    for states, colour in goals.values():
        colours[tuple(layout.cells[states].T)] = colour
    grid = enlarge(colours, scale)
    if scale >= 8:
        grid[::scale], grid[:, ::scale] = grid[::scale] * 0.93, grid[:, ::scale] * 0.93
    height, width = grid.shape[0], max(grid.shape[1], 320)
    image = Image.new("RGB", (width + width % 2, height + height % 2 + _CAPTION_HEIGHT), "white")  # even, for video
    image.paste(Image.fromarray(grid))
    draw = ImageDraw.Draw(image)

    def centre(state: int) -> tuple[float, float]:
        row, column = layout.cells[state]
        return (column + 0.5) * scale, (row + 0.5) * scale

    for wall in layout.thin_walls:
        top_left, bottom_right = np.max(wall, axis=0), np.min(wall, axis=0) + 1
        draw.line(
            [*(top_left[::-1] * scale).tolist(), *(bottom_right[::-1] * scale).tolist()], WALL, max(scale // 8, 1)
        )
    for state in overlay.landmarks:
        fill = LANDMARK if state == overlay.chosen_landmark else None
        draw.regular_polygon((centre(state), max(0.42 * scale, 2)), 4, 45, fill, LANDMARK)
    for label, (states, _) in goals.items():
        for state in states if scale >= 12 else ():
            draw.text(centre(state), label[:2], "black", font(int(0.55 * scale)), anchor="mm")
    if overlay.trail:
        draw.line([centre(state) for state in [*overlay.trail, agent]], TRAIL, max(scale // 5, 1), "curve")
    (x, y), radius = centre(agent), max(0.3 * scale, 2)
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), AGENT, "white")
    _write_caption(draw, height, caption, overlay)
    return np.array(image)


def _write_caption(draw: "Pen", top: int, caption: str, overlay: Overlay) -> None:
    draw.text((6, top + 4), overlay.task or caption, "black", font(14))
    draw.text((6, top + 23), overlay.action, AGENT, font(14))


def draw_towers(towers: list[list[int]], caption: str, overlay: Overlay) -> np.ndarray:
    """`towers` gives the sizes of the disks on each peg, from the bottom up. The last peg is the goal."""
    from PIL import Image, ImageDraw

    n_disks, spacing, thickness = sum(map(len, towers)), 160, 18
    ground = thickness * (n_disks + 2)
    image = Image.new("RGB", (spacing * len(towers), ground + 6 + _CAPTION_HEIGHT), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, image.width, ground), FLOOR)
    draw.rectangle((0, ground, image.width, ground + 6), WALL)
    for peg, tower in enumerate(towers):
        middle = (peg + 0.5) * spacing
        draw.rectangle((middle - 3, thickness, middle + 3, ground), GOAL if peg == len(towers) - 1 else WALL)
        for level, size in enumerate(tower):
            radius, bottom = 10 + 62 * size / n_disks, ground - level * thickness
            draw.rounded_rectangle((middle - radius, bottom - thickness, middle + radius, bottom), 8, AGENT, FLOOR)
    _write_caption(draw, ground + 6, caption, overlay)
    return np.array(image)


def draw_text(layout: Layout, agent: int, goals: Goals, caption: str, overlay: Overlay) -> str:
    """`@` is the agent, `*` a landmark, and `+` the path of the running action."""
    symbols = np.where(np.isin(layout.symbols, ["#", "!"]), layout.symbols, ".")
    labelled = [(states, label[0]) for label, (states, _) in {**goals, **overlay.goals}.items()]
    for states, symbol in [(overlay.trail, "+"), (overlay.landmarks, "*"), *labelled, ([agent], "@")]:
        symbols[tuple(layout.cells[np.asarray(states, int)].T)] = symbol
    if layout.thin_walls:
        symbols = _with_thin_walls(symbols, layout)
    return "\n".join([*map("".join, symbols), *filter(None, [overlay.task or caption, overlay.action])]) + "\n"


def _with_thin_walls(symbols: np.ndarray, layout: Layout) -> np.ndarray:
    """Return the cells moved apart, with `|` and `-` in the gaps that are walls."""
    spaced = np.full(2 * np.array(symbols.shape) - 1, " ")
    spaced[::2, ::2] = symbols
    for one, other in layout.thin_walls:
        spaced[tuple(np.add(one, other))] = "|" if one[0] == other[0] else "-"
    return spaced


def task_view(tasks: TaskSet, task: int, progress: int, places: Mapping[str, np.ndarray]) -> tuple[dict, str]:
    """Return the goals' colours and the caption that show progress through a task."""
    wanted, avoided = tasks[task].awaited(progress), tasks[task].avoided(progress)
    done = [name for name, bit in zip(tasks.bit_names, tasks.bits(progress), strict=True) if bit]
    colours: dict[str, tuple] = {}
    for labels, colour in [(places, WAITING), (done, DONE), (wanted, GOAL), (avoided, AVOIDED)]:
        colours |= dict.fromkeys(labels, colour)
    ending = "finished" if tasks[task].done(progress) else "failed" if tasks[task].failed(progress) else ""
    status = f"next: {' or '.join(wanted)}" if wanted else ending
    return {label: (states, colours[label]) for label, states in places.items()}, f"{tasks.texts[task]}    {status}"

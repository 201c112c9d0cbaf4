"""Pictures of a grid: frames for people, and the plain images that agents observe."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from compose_envs.grid.layout import Layout
from compose_envs.tasks.task_set import TaskSet

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw as Pen

WALL, FLOOR, HAZARD, AGENT = (58, 64, 78), (244, 242, 236), (205, 60, 50), (30, 95, 220)
GOAL, WAITING, DONE, LANDMARK, TRAIL = (50, 170, 90), (235, 205, 130), (185, 185, 185), (150, 70, 190), (130, 175, 245)
AVOIDED = (235, 130, 120)
_CAPTION_HEIGHT = 44
_SMALLEST_AGENT = 5  # pixels across
_PIXEL = np.dtype("V3")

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


class _Scene(NamedTuple):
    """All of a frame but the agent. It seldom changes from one frame to the next."""

    layout: Layout
    goals: tuple[tuple[str, tuple[int, ...], tuple], ...]  # the label, the states and the colour of each
    landmarks: tuple[int, ...]
    chosen_landmark: int | None
    trail: tuple[int, ...]
    caption: str
    action: str


def _scale_of(layout: Layout) -> int:
    return min(max(480 // max(layout.shape), 1), 40)


def draw_frame(layout: Layout, agent: int, goals: Goals, caption: str, overlay: Overlay) -> np.ndarray:
    labelled = [
        (label, tuple(states.tolist()), colour) for label, (states, colour) in {**goals, **overlay.goals}.items()
    ]
    marks = tuple(overlay.landmarks), overlay.chosen_landmark, (*overlay.trail, agent) if overlay.trail else ()
    frame = _drawn(_Scene(layout, tuple(labelled), *marks, overlay.task or caption, overlay.action)).copy()
    scale = _scale_of(layout)
    pixels, offsets = _agent(scale)
    row, column = layout.cells[agent].tolist()
    rows, columns = offsets[0] + row * scale, offsets[1] + column * scale
    if scale < _SMALLEST_AGENT:  # it is then larger than its cell
        is_inside = (rows >= 0) & (columns >= 0) & (columns < frame.shape[1])
        rows, columns, pixels = rows[is_inside], columns[is_inside], pixels[is_inside]
    frame.reshape(-1).view(_PIXEL).put(rows * frame.shape[1] + columns, pixels)
    return frame


@functools.cache
def _agent(scale: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels of its disc, and their rows and columns from the corner of its cell."""
    from PIL import Image, ImageDraw

    image = Image.new("RGBA", (scale + 2 * _SMALLEST_AGENT,) * 2)
    middle, radius = _SMALLEST_AGENT + scale / 2, max(0.3 * scale, 2)
    ImageDraw.Draw(image).ellipse((middle - radius,) * 2 + (middle + radius,) * 2, AGENT, "white")
    disc = np.array(image)
    is_drawn = disc[..., 3] > 0
    return disc[is_drawn][:, :3].copy().view(_PIXEL).ravel(), np.array(is_drawn.nonzero()) - _SMALLEST_AGENT


@functools.lru_cache(maxsize=4)
def _drawn(scene: _Scene) -> np.ndarray:
    from PIL import Image, ImageDraw

    layout, scale = scene.layout, _scale_of(scene.layout)
    colours = cell_colours(layout)
    for _, states, colour in scene.goals:
        colours[tuple(layout.cells[list(states)].T)] = colour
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
    for state in scene.landmarks:
        fill = LANDMARK if state == scene.chosen_landmark else None
        draw.regular_polygon((centre(state), max(0.42 * scale, 2)), 4, 45, fill, LANDMARK)
    for label, states, _ in scene.goals:
        for state in states if scale >= 12 else ():
            draw.text(centre(state), label[:2], "black", font(int(0.55 * scale)), anchor="mm")
    if scene.trail:
        draw.line(list(map(centre, scene.trail)), TRAIL, max(scale // 5, 1), "curve")
    _write_caption(draw, height, scene.caption, scene.action)
    return np.array(image)


def _write_caption(draw: "Pen", top: int, caption: str, action: str) -> None:
    draw.text((6, top + 4), caption, "black", font(14))
    draw.text((6, top + 23), action, AGENT, font(14))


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
    _write_caption(draw, ground + 6, overlay.task or caption, overlay.action)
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

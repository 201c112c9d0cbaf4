"""Pictures of options, values and visits on a grid's map. Each is a Matplotlib figure."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks, _files
from compose_envs.envs.grid import GridEnv
from compose_envs.envs.room import RoomEnv
from compose_envs.grid import drawing
from compose_envs.grid.layout import MOVES, Layout
from compose_envs.mdp.table import as_table, mask_of
from compose_envs.options.option_chain import course_of
from compose_envs.options.option_tables import NO_ACTION, given_option
from compose_envs.options.task_free import task_free_table
from compose_envs.solver.optimal_values import Solution
from compose_envs.wrappers.option_actions import GivenOption

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FileName = str | os.PathLike | None
_MOST_ARROWS = 2_500
_MOVE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"]  # in place of arrows, on a large map


def draw_option(env: gym.Env, option: GivenOption, path: FileName = None) -> Figure:
    """Draw three maps: where an option can start, what it does, and its probability of ending.

    The last two show only the cells that it can come to. The figure is saved if you give a `path`, such as a PDF's.
    """
    layout, world = _layout_of(env), task_free_table(env)
    tables = given_option(env, option, world)
    course = course_of(world, tables)
    acts = mask_of(world.n_states, course.states)
    arrives = acts | (course.stops.getnnz(axis=0) > 0)

    figure, (starts, moves, ends) = _maps(layout, ["Initiation set", "Policy", "Probability of ending"])
    _shade(starts, layout, np.where(tables.initiation, 0.6, np.nan), cmap="Greens", vmin=0, vmax=1)
    _show_policy(moves, layout, np.where(acts, tables.policy, NO_ACTION), "black")
    image = _shade(ends, layout, np.where(arrives, tables.termination, np.nan), cmap="YlOrRd", vmin=0, vmax=1)
    figure.colorbar(image, ax=ends, shrink=0.8)
    figure.suptitle(tables.name, parse_math=False)
    return _saved(figure, path)


def draw_values(
    env: gym.Env, values: ArrayLike | Solution, path: FileName = None, policy: ArrayLike | None = None, context: int = 0
) -> Figure:
    """Draw a number for each state as colours, and `policy` as arrows. Values that are not finite stay blank.

    `values` may also be what `solve` returns, or have a column for each action, whose best is shown. A composite env
    has a copy of the map for each `context`, a stage of a task. Its first contexts are the beginnings of its tasks.
    """
    if isinstance(values, Solution):
        return draw_values(env, values.v, path, values.policy if policy is None else policy, context)
    layout, values = _layout_of(env), np.asarray(values, float)
    values = _on_one_map("values", values.max(axis=1) if values.ndim == 2 else values, layout, context)
    figure, (axes,) = _maps(layout, ["Values"])
    figure.colorbar(_shade(axes, layout, values, cmap="viridis"), ax=axes, shrink=0.8)
    if policy is not None and len(layout.cells) <= _MOST_ARROWS:
        _show_policy(axes, layout, _on_one_map("policy", np.asarray(policy), layout, context), "white")
    return _saved(figure, path)


def draw_visits(env: gym.Env, states: ArrayLike, path: FileName = None) -> Figure:
    """Draw how often each cell is among `states`, the states that were visited, on a logarithmic scale."""
    layout, states, n_states = _layout_of(env), np.asarray(states), as_table(env).n_states
    if states.ndim != 1 or states.dtype.kind not in "iu" or not ((states >= 0) & (states < n_states)).all():
        raise ValueError(f"states must list at least one visited state, each an integer from 0 to {n_states - 1}.")
    counts = np.bincount(states % len(layout.cells), minlength=len(layout.cells))
    figure, (axes,) = _maps(layout, [f"Visits: {(counts > 0).sum():,} of {len(counts):,} cells"])
    scale = {"norm": "log", "vmin": 1, "vmax": max(counts.max(), 10)}
    image = _shade(axes, layout, np.where(counts > 0, counts, np.nan), cmap="viridis", **scale)
    figure.colorbar(image, ax=axes, shrink=0.8)
    return _saved(figure, path)


def _layout_of(env: gym.Env) -> Layout:
    inner = getattr(env, "unwrapped", env)
    if not isinstance(inner, GridEnv | RoomEnv):
        raise ValueError(f"A picture needs one of the Compose grids or rooms, not {type(inner).__name__}.")
    return inner.layout


def _on_one_map(name: str, array: np.ndarray, layout: Layout, context: int) -> np.ndarray:
    n_cells = len(layout.cells)
    if array.ndim != 1 or not len(array) or len(array) % n_cells:
        raise ValueError(f"{name} must have an entry for each state. The map has {n_cells} cells, not {array.shape}.")
    return array.reshape(-1, n_cells)[_checks.index("context", context, len(array) // n_cells)]


def _maps(layout: Layout, titles: list[str]) -> tuple[Figure, Iterable[Axes]]:
    from matplotlib.figure import Figure

    height, width = layout.shape
    figure = Figure((3.2 * len(titles) + 0.8, 0.7 + 3 * np.clip(height / width, 0.3, 2)), layout="compressed")
    (row,) = figure.subplots(1, len(titles), squeeze=False)
    for axes, title in zip(row, titles, strict=True):
        axes.imshow(drawing.cell_colours(layout), interpolation="nearest")
        axes.set(title=title, xticks=[], yticks=[])
        for wall in layout.thin_walls:
            rows, columns = np.transpose([np.max(wall, axis=0) - 0.5, np.min(wall, axis=0) + 0.5])
            axes.plot(columns, rows, color=np.divide(drawing.WALL, 255), scalex=False, scaley=False)
    return figure, row


def _shade(axes: Axes, layout: Layout, values: np.ndarray, **style: Any) -> Any:
    image = np.full(layout.shape, np.nan)
    image[tuple(layout.cells.T)] = np.where(np.isfinite(values) & (layout.kinds != "!"), values, np.nan)
    return axes.imshow(image, interpolation="nearest", **style)


def _show_policy(axes: Axes, layout: Layout, policy: np.ndarray, colour: str) -> None:
    """Actions other than the four moves are left out."""
    from matplotlib import colors, patches

    is_move = np.isin(policy, range(len(MOVES)))
    if len(layout.cells) > _MOST_ARROWS:
        moves = np.where(is_move, policy, np.nan)
        _shade(axes, layout, moves, cmap=colors.ListedColormap(_MOVE_COLOURS), vmin=0, vmax=len(MOVES) - 1)
        keys = [patches.Patch(color=one) for one in _MOVE_COLOURS]
        axes.legend(keys, "↑→↓←", loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, columnspacing=1, frameon=False)
    elif is_move.any():
        (rows, columns), (down, right) = layout.cells[is_move].T, MOVES[policy[is_move].astype(int)].T
        size: dict[str, Any] = {"units": "xy", "angles": "xy", "scale_units": "xy", "scale": 1.4, "width": 0.09}
        axes.quiver(columns, rows, right, down, color=colour, pivot="middle", **size)


def _saved(figure: Figure, path: FileName) -> Figure:
    if path is not None:
        file = Path(path).expanduser()
        if not file.suffix:  # as Matplotlib would name it
            file = file.with_name(f"{file.name}.{figure.canvas.get_default_filetype()}")
        with _files.replacing(file) as temporary:
            figure.savefig(temporary, dpi=110)
    return figure

"""Pictures of what one run, always seed 0, has learnt."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from baselines.zoo.config import schema
from baselines.zoo.report.data import Data
from baselines.zoo.report.seed_charts import arms_of, legend, panels, plain
from compose_envs.grid.layout import MOVES
from compose_envs.wrappers.macro_actions import spell

_MODULE_COLOURS = ["black", "darkgoldenrod", "teal", "orangered", "slateblue", "silver"]  # none is an arm's
_MOST_PANELS = 6


def _having(data: Data, spec: schema.Figure, key: str) -> dict[str, dict[str, np.ndarray]]:
    return {arm: data.extras(arm) for arm in arms_of(data, spec) if key in data.extras(arm)}


def gates(data: Data, spec: schema.Figure, composite: bool) -> Figure | None:
    """Draw the gate within a trial of each composite task, or else over the training on each elemental one."""
    if not (found := _having(data, spec, "gates")):
        return None
    texts = next(iter(found.values()))["tasks"]
    tasks = [task for task, text in enumerate(texts) if str(text).isidentifier() != composite][:_MOST_PANELS]
    if not tasks:
        return None
    figure, grid = panels(len(tasks), len(found), 3.2, 2.3, sharey=True)
    for row, (arm, extras) in zip(grid, found.items(), strict=True):
        for axes, task in zip(row, tasks, strict=True):
            outputs = extras[f"trial/{task}"] if composite else extras["gates"][:, task]
            x = np.arange(1, len(outputs) + 1) if composite else 10 * np.arange(len(outputs))
            axes.set_prop_cycle(color=_MODULE_COLOURS)
            for module, line in enumerate(outputs.T, 1):
                axes.plot(x, line, drawstyle="steps-mid" if composite else "default", label=f"module {module}")
            axes.set(title=plain(f"{arm}: {texts[task]}"), xlabel="step" if composite else "trial", ylim=(-0.05, 1.05))
        row[0].set_ylabel("gate output")
    legend(figure)
    return figure


def _tree_lines(extras: dict[str, np.ndarray], action: int, length: int, lead: str, seen: set[int]) -> list[str]:
    """Return a macro, or its first `length` steps, and below it the two actions that it was chained from."""
    names, lengths, (first, second) = (
        extras["action_names"].tolist(),
        extras["macro_lengths"],
        extras["macro_parents"][action],
    )
    words = spell(extras["macro_steps"][action, :length], names)
    if action < len(names):
        return [words]
    name = f"m{action}" + (f" (first {length} of {lengths[action]} steps)" if length < lengths[action] else "")
    lines = [f"{name}: {words if len(words) < 60 else words[:57] + '…'}"]
    if first >= 0 and action not in seen and len(lead) < 24:
        seen.add(action)
        for part, size, branch, below in (
            (first, lengths[first], "├─ ", "│  "),
            (second, lengths[action] - lengths[first], "└─ ", "   "),
        ):
            head, *rest = _tree_lines(extras, part, size, lead + below, seen)
            lines += [lead + branch + head, *rest]
    return lines


def macro_tree(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw the tree of the final policy's first action or, if that is a primitive, of the newest macro."""
    lines = []
    for arm, extras in _having(data, spec, "macro_root").items():
        root, note = int(extras["macro_root"]), "the first action of the final policy"
        if root < len(extras["action_names"]) < len(extras["macro_lengths"]):
            root, note = len(extras["macro_lengths"]) - 1, "the newest macro (the final policy starts with a primitive)"
        lines += [f"{arm}: {note}", *_tree_lines(extras, root, extras["macro_lengths"][root], "", set()), ""]
    if not lines:
        return None
    figure = Figure((9, 0.165 * len(lines) + 0.1))
    figure.text(
        0.01, 0.99, "\n".join(lines).replace("$", r"\$"), family="monospace", fontsize=9, va="top", linespacing=1.3
    )
    return figure


def _show_map(axes: Axes, walls: np.ndarray, title: str) -> None:
    axes.imshow(walls, cmap="Greys", vmin=0, vmax=1.4)
    axes.set(xticks=[], yticks=[])
    axes.set_title(plain(title), fontsize=9)


def decision_points(data: Data, spec: schema.Figure) -> Figure | None:
    if not (found := _having(data, spec, "goal")):
        return None
    keys = [key for key in next(iter(found.values())) if key.startswith("path/")]
    figure, grid = panels(len(keys), len(found), 2.2, 2.5)
    for row, (arm, extras) in zip(grid, found.items(), strict=True):
        for axes, key in zip(row, [key for key in extras if key.startswith("path/")], strict=False):
            rows, columns, decides = extras[key].T
            _show_map(
                axes, extras["walls"], f"{arm}, episode {key[5:]}\n{len(rows) - 1} steps, {decides.sum()} decided"
            )
            axes.plot(columns, rows, color=data.colours[arm])
            axes.plot(columns[0], rows[0], "ks", fillstyle="none", markersize=11, label="start")
            axes.plot(*extras["goal"][::-1], "k*", markersize=13, label="goal")
            axes.plot(
                columns[decides > 0], rows[decides > 0], "o", color="white", markeredgecolor="k", label="decision"
            )
    legend(figure)
    return figure


def landmarks(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw values as colours and the policy as arrows. A star is the landmark, and dots are the others."""
    found = _having(data, spec, "landmark_q")
    maps = [(arm, extras, k) for arm, extras in found.items() for k in range(len(extras["landmarks"]))]
    if not maps:
        return None
    columns = min(len(maps), 4 if len(maps) % 3 else 3)
    figure, grid = panels(columns, -(-len(maps) // columns), 3.2, 2.9)
    for axes in grid.flat[len(maps) :]:
        axes.set_axis_off()
    for axes, (arm, extras, k) in zip(grid.flat, maps, strict=False):
        walls, q, state = extras["walls"], extras["landmark_q"][k], extras["landmarks"][k]
        cells, image = np.argwhere(~walls), np.full(walls.shape, np.nan)
        image[~walls] = np.where(np.arange(len(q)) == state, 0, q.max(axis=1))
        _show_map(axes, walls, f"{arm}: landmark {tuple(cells[state].tolist())}")
        figure.colorbar(axes.imshow(image, cmap="viridis"), ax=axes, shrink=0.8, label="value")
        down, right = MOVES[q.argmax(axis=1)].T
        axes.quiver(
            *cells.T[::-1], right, -down, color="white", pivot="middle", scale=1.7 * walls.shape[1], width=0.005
        )
        axes.plot(*cells[extras.get("all_landmarks", extras["landmarks"])].T[::-1], ".", color="tab:red")
        axes.plot(*cells[state][::-1], "*", color="tab:red", markersize=12)
    return figure

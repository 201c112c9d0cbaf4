"""Pictures of the hierarchy that a neural agent has learnt: its modules, its landmarks or its macros."""

import gymnasium as gym
import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from baselines.agent_base.agent import make_env
from baselines.zoo.config import schema
from baselines.zoo.report.data import Data
from baselines.zoo.report.seed_charts import arms_of, legend, panels, plain, tidy, wrapped_panels
from baselines.zoo.run.measuring.hierarchy_data import Arrays, hierarchy_of

_MOST_ROWS = 20
_PANEL = {"width": 4.4, "height": 4.6}


def draw_learnt(model: object, env: gym.Env | str) -> Figure:
    """Return a Matplotlib figure of what a model has learnt. It plays some episodes on `env`, which is a single env.

    For `CompositionalDQN` it shows the module of each stage of each task. For `LOVRDQN` it shows the landmarks and a
    route on the map of `GoalMaze-v0`, and for `HMACDQN` the macros with which it explores.
    """
    if not isinstance(made := make_env(env), gym.Env):
        raise TypeError(f"draw_learnt needs a single Gymnasium env, not {type(made).__name__}.")
    if not (arrays := hierarchy_of(model, made)):
        raise ValueError(
            "draw_learnt can draw CompositionalDQN on a composite env, LOVRDQN on a map that tells the goal, and "
            'HMACDQN with variant="explore".'
        )
    figure, grid = panels(1, width=5.5, height=5)
    _draw(grid[0, 0], arrays)
    legend(figure)
    return figure


def learnt(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw a panel for each problem of a suite."""
    found = {}
    arms = arms_of(data, spec)
    for arm in arms:
        for problem in data.experiment.settings["problems"]:
            named = {key.rpartition("/"): array for key, array in data.extras(arm).items()}
            if arrays := {name: array for (name, _, own), array in named.items() if own == problem}:
                found[problem if len(arms) == 1 else f"{arm}: {problem}"] = arrays
    if not found:
        return None
    figure, grid = wrapped_panels(len(found), **_PANEL)
    for axes, (title, arrays) in zip(grid, found.items(), strict=True):
        _draw(axes, arrays)
        axes.set_title(plain(title))
    legend(figure)
    return figure


def _draw(axes: Axes, arrays: Arrays) -> None:
    draw = _modules if "modules" in arrays else _route if "route" in arrays else _macros
    draw(axes, arrays)


def _modules(axes: Axes, arrays: Arrays) -> None:
    """A box is a stage, in its module's colour. If the task is a sequence of goals, the box names its goal too."""
    tasks, modules = arrays["tasks"], arrays["modules"]
    shown = np.unique(np.linspace(0, len(tasks) - 1, _MOST_ROWS).round().astype(int))
    colours = {module: mpl.colormaps["Set3"](rank % 12) for rank, module in enumerate(np.unique(modules[modules >= 0]))}
    for row, task in enumerate(shown):
        goals = [goal.strip() for goal in str(tasks[task]).split(">")]
        is_sequence = all(map(str.isidentifier, goals)) and len(goals) >= (modules[task] >= 0).sum()
        for stage, module in enumerate(modules[task][modules[task] >= 0]):
            axes.barh(row, 0.94, 0.85, stage + 0.53, color=colours[module])
            text = f"{goals[stage][:8]}: {module}" if is_sequence else str(module)
            axes.text(stage + 1, row, text, ha="center", va="center", fontsize=9)
    some = f", in {len(shown)} of {len(tasks)} tasks" if len(shown) < len(tasks) else ""
    axes.set_yticks(range(len(shown)), [plain(tasks[task])[:24] for task in shown], fontsize=9)
    axes.set(xticks=range(1, modules.shape[1] + 1), xlabel=f"each stage's goal and module{some}")
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.spines[:].set_visible(False)


def _route(axes: Axes, arrays: Arrays) -> None:
    def plot(cells: np.ndarray, label: str, style: str, **more: object) -> None:
        axes.plot(*cells.reshape(-1, 2).T[::-1], style, label=label, **more)  # type: ignore[arg-type]

    path = arrays["path"]
    axes.imshow(arrays["walls"], cmap="Greys", vmin=0, vmax=1.4)
    plot(arrays["landmarks"], "landmark", ".", color="tab:blue")
    plot(path, "greedy path", "-", color="tab:orange")
    plot(arrays["route"], "planned route", "o", color="tab:red", markersize=5)
    plot(path[0], "start", "ks", fillstyle="none", markersize=9)
    plot(arrays["goal"], "goal", "k*", markersize=12)
    axes.set(xticks=[], yticks=[], xlabel=f"{len(arrays['landmarks'])} landmarks")


def _macros(axes: Axes, arrays: Arrays) -> None:
    order = np.argsort(-arrays["shares"], kind="stable")[:_MOST_ROWS]
    axes.barh(range(len(order)), arrays["shares"][order], color="tab:blue")
    axes.set_yticks(range(len(order)), [plain(macro) for macro in arrays["macros"][order]], fontsize=9)
    axes.set_xlabel("share of exploratory choices" if len(order) else "no macros yet")
    axes.invert_yaxis()
    tidy(axes, False, "x")
    axes.xaxis.set_major_formatter(PercentFormatter(1))

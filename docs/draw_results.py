"""Draw the manual's pictures of results: those that ship with the suites, and those in a result folder.

Usage: python docs/draw_results.py RESULTS_DIR
"""

import sys
from pathlib import Path

import numpy as np

from baselines.zoo.config import experiments
from baselines.zoo.config.schema import Figure
from baselines.zoo.report import figure_kinds, hierarchy_pictures, highlights, seed_charts
from baselines.zoo.report.data import Data
from baselines.zoo.results import shipped
from baselines.zoo.results.folders import Results
from baselines.zoo.run.runs import runs_of

DOCS = Path(__file__).parent
WITH_FIRST_FIGURE = ("hmac-doom-published", "lovr2-pixels", "office")
SHIPPED_FIGURES = {"deep-goals-v1": "learning", "options-v1": "relative"}
WITH_TABLES = {  # for each suite, its idea and the arms that STYLES are for
    "composite-v2": ("Subgoals", ("cq-planner", "cq-l-plus", "cq-l")),
    "lifelong-v2": ("Landmarks", ("landmark-planner", "lovr-plus", "lovr1")),
    "macro-v2": ("Macros", ("macro-planner", "hmac-plus", "hmac")),
}
WITH_NETWORKS = {
    "deep-composite-v1": ("Subgoals with networks, on our worlds", "compositional-dqn"),
    "deep-goals-v1": ("Landmarks with networks, on our worlds", "lovr-dqn"),
    "deep-minigrid-v1": ("Macros with networks, on others' worlds", "hmac-dqn"),
}
LEARNT = {
    "modules": ("deep-composite-v1", "letters"),
    "route": ("deep-goals-v1", "large"),
    "macros": ("deep-minigrid-v1", "door-key"),
}
GREEN = "#0b6e4f"
STYLES = {
    "the paper's idea in a planner": {"color": GREEN, "marker": "o", "markersize": 8},
    "the paper's method, improved": {"color": "#e09f3e", "marker": "D", "markersize": 5},
    "the paper's method, tuned": {"color": "#9e2a2b", "marker": "x", "markersize": 6},
}
NETWORK_STYLE = {"color": "#1f6fb5", "marker": "o", "markersize": 8}
PPO_STYLE = {"color": "grey", "marker": "+", "markersize": 7}
OTHERS_WORLDS = "classic-v1"
IDEAS = {"cq-planner": ("subgoals", "o"), "macro-planner": ("macros", "s"), "landmark-planner": ("landmarks", "^")}


class Shipped:
    """A suite's shipped results, as `Data` reads those of a folder."""

    def __init__(self, suite):
        self.experiment = experiments.load(suite, "suites")

    def load_all(self):
        found = shipped.load(self.experiment.name, runs_of(self.experiment))
        return {arm: dict(enumerate(runs)) for arm, runs in found.items()}


def draw_arm(axes, data, arm, label, style, offset=0.0, is_numbered=False):
    problems = list(data.experiment.settings["problems"])
    values, lows, highs = np.transpose([data.mean(arm, f"relative_regret/{name}") for name in problems])
    rows = np.arange(len(problems)) + offset
    axes.errorbar(values, rows, xerr=[values - lows, highs - values], linestyle="", label=label, **style)
    for row, value in zip(rows, values, strict=True) if is_numbered else ():
        place = {"xytext": (-5, 4), "textcoords": "offset points", "ha": "right"}
        axes.annotate(f"{value:.2f}", (value, row), color=style["color"], fontsize=9, **place)


def frame_suite(axes, data, title):
    problems = list(data.experiment.settings["problems"])
    axes.axvline(1, color="grey", linewidth=1, zorder=0)
    axes.axvspan(1e-3, 1, color=GREEN, alpha=0.07, linewidth=0)
    axes.set(title=f"{title}\n({data.experiment.name})", xlim=(0.04, 70))
    axes.set_yticks(range(len(problems)), problems)
    axes.set_ylim(len(problems) - 0.5, -0.7)
    seed_charts.tidy(axes, True, "x")


def draw_tables(column):
    *ours, others = column
    for axes, (suite, (idea, arms)) in zip(ours, WITH_TABLES.items(), strict=True):
        data = Data(Shipped(suite))
        for arm, (label, style) in zip(arms, STYLES.items(), strict=True):
            draw_arm(axes, data, arm, label, style, is_numbered=arm == arms[0])
        frame_suite(axes, data, f"{idea} with tables, on our worlds")
    data = Data(Shipped(OTHERS_WORLDS))
    for place, (arm, (idea, marker)) in enumerate(IDEAS.items()):
        style = {"color": GREEN, "marker": marker, "markersize": 5, "fillstyle": "none" if place else "full"}
        draw_arm(others, data, arm, f"a planner with {idea}", style, (place - 1) / 4, not place)
    frame_suite(others, data, "All three with tables, on others' worlds")
    others.legend(loc="center right", frameon=False, fontsize=9)
    others.set_xlabel("regret ÷ that of the best flat planner")


def draw_networks(column):
    for axes, (suite, (title, arm)) in zip(column, WITH_NETWORKS.items(), strict=True):
        data = Data(Shipped(suite))
        draw_arm(axes, data, arm, "the paper's idea in a network", NETWORK_STYLE, is_numbered=True)
        draw_arm(axes, data, "ppo", "SB3's PPO, tuned", PPO_STYLE)
        frame_suite(axes, data, title)
    column[-1].set_xlabel("regret ÷ that of the best flat network")


def draw_headline():
    """Networks have no suite of our own for macros, so the legend takes that place."""
    figure, grid = seed_charts.panels(2, 4, width=5.0, height=2.9)
    draw_tables(grid[:, 0])
    draw_networks(grid[[0, 1, 3], 1])
    entries = [axes.get_legend_handles_labels() for axes in grid[0]]
    handles, labels = (left + right for left, right in zip(*entries, strict=True))
    grid[2, 1].legend(handles, labels, loc="center", frameon=False)
    grid[2, 1].set_axis_off()
    figure.suptitle(
        "Regret against the best flat agent of the same kind. Hierarchy pays where a point is in the green."
    )
    (DOCS / "hierarchy.png").write_bytes(figure_kinds.as_png(figure))


def draw_learnt():
    """Write the pictures on the methods' pages."""
    for name, (suite, problem) in LEARNT.items():
        data = Data(Shipped(suite))
        data.experiment.settings["problems"] = [problem]
        figure = hierarchy_pictures.learnt(data, data.experiment.figures[-1])
        figure.axes[0].set_title("")
        (DOCS / "learnt" / f"{name}.png").write_bytes(figure_kinds.as_png(figure))


def draw_figure(data, spec):
    figure = figure_kinds.KINDS[spec.kind].draw(data, spec)
    (DOCS / "results" / f"{data.experiment.name}.png").write_bytes(figure_kinds.as_png(figure))


def draw_folder(folder):
    for results in Results.all_in(folder):
        experiment = results.experiment
        if experiment.highlight:
            panel = highlights.panel_of(Data(results))
            (DOCS / "results" / f"{experiment.name}.png").write_bytes(panel.png)
        elif experiment.name in WITH_FIRST_FIGURE:
            draw_figure(Data(results), experiment.figures[0])


def draw_shipped():
    draw_headline()
    draw_learnt()
    for suite, kind in SHIPPED_FIGURES.items():
        draw_figure(Data(Shipped(suite)), Figure(kind=kind))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    draw_folder(Path(sys.argv[1]))
    draw_shipped()

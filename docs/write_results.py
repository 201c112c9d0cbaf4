"""Write the experiments of a result folder into the pages in results/, and draw the suites' pictures.

The pictures show the shipped results, so replace those first.

Usage: python docs/write_results.py RESULTS_DIR
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from baselines.zoo.config import experiments
from baselines.zoo.config.experiments import PAPER_EXPERIMENTS
from baselines.zoo.report import hierarchy_pictures, seed_charts
from baselines.zoo.report.data import Data
from baselines.zoo.report.ranking import ranking, ranking_header
from baselines.zoo.results import shipped
from baselines.zoo.results.folders import Results
from baselines.zoo.run.runs import runs_of

DOCS = Path(__file__).parent
PAGES = {  # for each page, the names of its experiments
    "suites": ("composite-v*", "macro-v*", "lifelong-v*", "classic-v*", "planners-*"),
    "networks": ("deep-*",),
    "cq-l": ("cql-*",),
    "hmac": ("hmac-*", "macros-*"),
    "lovr": ("lovr*", "landmarks-*"),
    "tasks": ("generalisation*", "office"),
    "options": ("option*", "maxq-*"),
}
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
SUITES_FIRST = ("composite-v2", "macro-v2", "lifelong-v2", OTHERS_WORLDS, *WITH_NETWORKS)
LEADING = (*SUITES_FIRST, *PAPER_EXPERIMENTS, "hmac-doom", "lovr2-pixels")  # the rest follow, by name
BEFORE_EXPERIMENT = re.compile(r"\n\n(?=## [a-z0-9-]+\n)")  # hand-written headings start with a capital


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def verdicts_table(verdicts):
    """A row for each check. A claim stands beside its first one."""
    header, rows = ["Claim", "Check", "Published", "Ours", "Needs", "Result"], []
    for claim, findings, verdict in verdicts:
        for number, one in enumerate(findings):
            label = "" if number else f"{claim.heading} ({claim.origin}): **{verdict}**"
            rows.append([label, one.what, one.published, one.ours, one.needs, one.verdict])
    published = header.index("Published")
    if not any(row[published] for row in rows):
        for row in [header, *rows]:
            del row[published]
    return table(header, rows)


def arms_table(data):
    if ranks := ranking(data):
        return table(ranking_header(data), [rank.cells() for rank in ranks])
    means = [[arm, *(data.mean(arm, metric) for metric in data.metrics)] for arm in data.runs]
    return table(["Arm", *data.metrics], means)


def section(data):
    experiment = data.experiment
    verdicts = data.verdicts()
    counts = [len(runs) for runs in data.runs.values()]
    seeds = max(counts) if ranking(data) else min(counts)  # a ranking marks the arms that have fewer
    parts = [f"## {experiment.name}", f"**{experiment.title}**, {seeds} seeds. {experiment.summary}"]
    for label, is_ours in (("Published claims", False), ("Our own tests", True)):
        if chosen := [(claim, *rest) for claim, *rest in verdicts if claim.is_ours == is_ours]:
            parts += [f"**{label}**", verdicts_table(chosen)]
    return "\n\n".join([*parts, "**Measurements**", arms_table(data)])


def page_of(name):
    for page, patterns in PAGES.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            return DOCS / "results" / f"{page}.md"
    raise ValueError(f"No page takes the experiment {name}. Add it to PAGES in {Path(__file__).name}.")


def update_page(path, new_sections):
    """Keeps the page's hand-written top, and the sections of other experiments."""
    top, *old_sections = BEFORE_EXPERIMENT.split(path.read_text(encoding="utf-8").strip())
    sections = {text.split()[1]: text for text in old_sections} | new_sections
    names = [name for name in LEADING if name in sections] + sorted(sections.keys() - LEADING)
    path.write_text("\n\n".join([top, *(sections[name] for name in names)]) + "\n", encoding="utf-8")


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
    figure.savefig(DOCS / "hierarchy.png", dpi=100, metadata={"Software": None})


def draw_learnt():
    """Write the pictures on the methods' pages."""
    for name, (suite, problem) in LEARNT.items():
        data = Data(Shipped(suite))
        data.experiment.settings["problems"] = [problem]
        figure = hierarchy_pictures.learnt(data, data.experiment.figures[-1])
        figure.axes[0].set_title("")
        figure.savefig(DOCS / "learnt" / f"{name}.png", dpi=100, metadata={"Software": None})


def write_results(folder):
    found = {results.experiment.name: Data(results) for results in Results.all_in(folder)}
    pages = {}
    for name, data in found.items():
        pages.setdefault(page_of(name), {})[name] = section(data)
    for path, sections in pages.items():
        update_page(path, sections)
    if any(data.experiment.is_suite for data in found.values()):
        draw_headline()
        draw_learnt()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_results(Path(sys.argv[1]))

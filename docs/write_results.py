"""Write the experiments of a result folder into the pages in results/, and draw the README's picture.

Usage: python docs/write_results.py RESULTS_DIR
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from baselines.zoo.config.experiments import PAPER_EXPERIMENTS
from baselines.zoo.report import seed_charts
from baselines.zoo.report.data import Data
from baselines.zoo.report.ranking import ranking, ranking_header
from baselines.zoo.results.folders import Results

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
HEADLINE = {  # for each suite, the arms that STYLES are for
    "composite-v2": ("cq-planner", "cq-l-plus", "cq-l"),
    "macro-v2": ("macro-planner", "hmac-plus", "hmac"),
    "lifelong-v2": ("landmark-planner", "lovr-plus", "lovr1"),
}
GREEN = "#0b6e4f"
STYLES = {
    "the paper's idea in a planner": {"color": GREEN, "marker": "o", "markersize": 8},
    "the paper's method, improved": {"color": "#e09f3e", "marker": "D", "markersize": 5},
    "the paper's method, tuned": {"color": "#9e2a2b", "marker": "x", "markersize": 6},
}
OTHERS_WORLDS = "classic-v1"
IDEAS = {"cq-planner": ("subgoals", "o"), "macro-planner": ("macros", "s"), "landmark-planner": ("landmarks", "^")}
LEADING = (*HEADLINE, OTHERS_WORLDS, *PAPER_EXPERIMENTS, "hmac-doom", "lovr2-pixels")  # the rest follow, by name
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


def draw_arm(axes, data, arm, label, style, offset=0.0, is_numbered=False):
    problems = list(data.experiment.settings["problems"])
    values, lows, highs = np.transpose([data.mean(arm, f"relative_regret/{name}") for name in problems])
    rows = np.arange(len(problems)) + offset
    axes.errorbar(values, rows, xerr=[values - lows, highs - values], linestyle="", label=label, **style)
    for row, value in zip(rows, values, strict=True) if is_numbered else ():
        place = {"xytext": (-5, 4), "textcoords": "offset points", "ha": "right"}
        axes.annotate(f"{value:.2f}", (value, row), color=style["color"], fontsize=9, **place)


def frame_suite(axes, data):
    problems = list(data.experiment.settings["problems"])
    axes.axvline(1, color="grey", linewidth=1, zorder=0)
    axes.axvspan(1e-3, 1, color=GREEN, alpha=0.07, linewidth=0)
    axes.set(title=f"{data.experiment.title}\n({data.experiment.name})", xlim=(0.04, 70))
    axes.set_yticks(range(len(problems)), problems)
    axes.set_ylim(len(problems) - 0.5, -0.7)
    axes.set_xlabel(f"regret ÷ that of {data.reference}")
    seed_charts.tidy(axes, True, "x")


def draw_headline(found):
    figure, grid = seed_charts.panels(2, 2, width=5.2, height=3.9)
    *ours, others = grid.flat
    for axes, (name, arms) in zip(ours, HEADLINE.items(), strict=True):
        for arm, (label, style) in zip(arms, STYLES.items(), strict=True):
            draw_arm(axes, found[name], arm, label, style, is_numbered=arm == arms[0])
        frame_suite(axes, found[name])
    for place, (arm, (idea, marker)) in enumerate(IDEAS.items()):
        style = {"color": GREEN, "marker": marker, "markersize": 5, "fillstyle": "none" if place else "full"}
        draw_arm(others, found[OTHERS_WORLDS], arm, f"a planner with {idea}", style, (place - 1) / 4, not place)
    frame_suite(others, found[OTHERS_WORLDS])
    others.legend(loc="center right", frameon=False, fontsize=9)
    figure.suptitle("Regret against the best flat planner. Hierarchy pays where a point is in the green.")
    figure.legend(*ours[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(STYLES), frameon=False)
    figure.savefig(DOCS / "hierarchy.png", dpi=100, metadata={"Software": None})


def write_results(folder):
    found = {results.experiment.name: Data(results) for results in Results.all_in(folder)}
    pages = {}
    for name, data in found.items():
        pages.setdefault(page_of(name), {})[name] = section(data)
    for path, sections in pages.items():
        update_page(path, sections)
    if found.keys() >= {*HEADLINE, OTHERS_WORLDS}:
        draw_headline(found)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_results(Path(sys.argv[1]))

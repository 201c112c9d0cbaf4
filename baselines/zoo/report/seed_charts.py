"""Charts of curves and metrics over seeds."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from baselines.zoo.config import schema
from baselines.zoo.report import statistics
from baselines.zoo.report.colours import lines_of, of_panel
from baselines.zoo.report.data import Curve, Data
from baselines.zoo.report.ranking import ranking
from baselines.zoo.report.statistics import Estimate

_MOST_ABREAST = 3
_SHORT = ticker.FuncFormatter(lambda value, _: statistics.short(value))


def plain(text: object) -> str:
    """Matplotlib would read dollars as mathematics, and drop a label that starts with an underscore."""
    return str(text).replace("$", r"\$").replace("_", " ")[:60]


def panels(
    columns: int, rows: int = 1, width: float = 4.6, height: float = 3.4, **kwargs: Any
) -> tuple[Figure, np.ndarray]:
    figure = Figure((width * columns, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **kwargs)


def wrapped_panels(count: int, **kwargs: Any) -> tuple[Figure, np.ndarray]:
    """Make panels in as many rows as it takes to keep them readable."""
    rows = math.ceil(count / _MOST_ABREAST)
    figure, grid = panels(math.ceil(count / rows), rows, **kwargs)
    for unused in grid.flat[count:]:
        unused.remove()
    return figure, grid.flat[:count]


def arms_of(data: Data, spec: schema.Figure) -> list[str]:
    return [arm for arm in spec.arms or data.runs if data.runs[arm]]


def tidy(axes: Axes, log: bool, along: Literal["x", "y"] = "y") -> None:
    axis = getattr(axes, f"{along}axis")
    if log:
        getattr(axes, f"set_{along}scale")("log")
        low, high = axis.get_view_interval()
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_minor_formatter(ticker.NullFormatter())
    axis.set_major_formatter(_SHORT)
    axes.grid(axis=along, alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def legend(figure: Figure) -> None:
    entries = {
        label: line for axes in figure.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not entries:
        return
    figure.set_figwidth(figure.get_figwidth() + 1.8)
    figure.legend(entries.values(), entries.keys(), loc="outside right center", frameon=False, fontsize=9)


def _bands(axes: Axes, data: Data, by_arm: dict[str, Curve], log: bool, colours: dict[str, str] | None = None) -> None:
    colours = colours or data.colours
    ranked = data.experiment.ranked_arms if data.experiment.is_suite else []
    for arm, (x, mean, low, high) in by_arm.items():
        width, layer = (2.6, 3) if arm in ranked else (1.4, 2)
        axes.plot(x, mean, color=colours[arm], label=plain(arm), linewidth=width, zorder=layer)
        floor = np.maximum(low, mean / 3) if log else low
        axes.fill_between(x, floor, high, color=colours[arm], alpha=0.13, linewidth=0)


def curves(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw means over seeds, with 95% bands."""
    found = {arm: data.curves(arm) for arm in arms_of(data, spec)}
    names = spec.of or list(dict.fromkeys(name for one in found.values() for name in one))
    if not any(name in one for one in found.values() for name in names):
        return None
    figure, row = wrapped_panels(len(names), width=6.4 if len(names) == 1 else 4.4)
    for axes, name in zip(row, names, strict=True):
        _bands(axes, data, {arm: one[name] for arm, one in found.items() if name in one}, spec.log)
        runs = [run for arm in found for run in data.runs[arm].values() if name in run.curves]
        seen = np.concatenate([[], *(run.curves[name][1] for run in runs)])
        seen = seen[np.isfinite(seen)]
        if seen.size and not spec.log:  # with few seeds, a band can reach far past anything that a run can score
            low, high, (bottom, top) = seen.min(), seen.max(), axes.get_ylim()
            margin = 0.05 * (high - low) or 1
            axes.set_ylim(max(bottom, low - margin), min(top, high + margin))
        labels = data.protocol.CURVES.get(name, ("steps", "cumulative regret"))
        axes.set(xlabel=labels[0], ylabel=labels[1], title=plain(name.partition("/")[2]))
        tidy(axes, spec.log)
        axes.xaxis.set_major_formatter(_SHORT)
    legend(figure)
    return figure


def labelled_curves(data: Data, spec: schema.Highlight, by_arm: dict[str, Curve]) -> Figure:
    """Draw a few arms small, under labels that need no other explanation."""
    figure, ((axes,),) = panels(1, width=4.4, height=3.5)
    _bands(axes, data, by_arm, spec.log, of_panel(list(by_arm)))
    axes.set_xlabel(data.protocol.CURVES[spec.curve][0])
    axes.set_ylabel(data.protocol.CURVES[spec.curve][1])
    tidy(axes, spec.log)
    axes.xaxis.set_major_formatter(_SHORT)
    labels = [plain(spec.arms[arm]) for arm in by_arm]
    figure.legend(axes.lines, labels, loc="outside lower center", ncols=2, frameon=False, columnspacing=1)
    return figure


def learning(data: Data, spec: schema.Figure) -> Figure:
    """Draw the regret of a step on each of a suite's problems. It falls as an arm learns."""
    found = {arm: data.slopes(arm) for arm in arms_of(data, spec)}
    names = list(next(iter(found.values())))
    figure, row = wrapped_panels(len(names), width=4.4)
    for axes, name in zip(row, names, strict=True):
        by_arm = {arm: one[name] for arm, one in found.items() if name in one}
        _bands(axes, data, by_arm, log=False)
        axes.set_ylim(0, 1.05 * max(curve.mean.max() for curve in by_arm.values()) or 1)
        axes.set(xlabel="steps", ylabel="regret of a step", title=plain(name.partition("/")[2]))
        tidy(axes, log=False)
        axes.xaxis.set_major_formatter(_SHORT)
    legend(figure)
    return figure


def intervals(axes: Axes, data: Data, estimates: Iterable[tuple[str, Estimate]], log: bool) -> None:
    arms = []
    for row, (arm, (value, low, high)) in enumerate(estimates):
        colour = data.colours.get(arm, "black")
        axes.plot([low, high], [row, row], color=colour, linewidth=2.5, alpha=0.5)
        axes.plot(value, row, "o", color=colour)
        axes.annotate(
            statistics.short(value), (value, row), (0, 5), textcoords="offset points", ha="center", fontsize=8
        )
        arms.append(plain(arm))
    axes.set_yticks(range(len(arms)), arms)
    axes.set_ylim(len(arms) - 0.5, -0.8)
    axes.margins(x=0.1)
    tidy(axes, log, "x")


def _by_arm(data: Data, spec: schema.Figure) -> tuple[Figure, list[tuple[Axes, str]], list[str]]:
    arms, metrics = arms_of(data, spec), spec.of or data.metrics[:3]
    figure, (row,) = panels(len(metrics), width=3.4 + 2.4 / len(metrics), height=1 + 0.33 * len(arms), sharey=True)
    for axes, metric in zip(row, metrics, strict=True):
        axes.set_xlabel(plain(metric))
    return figure, list(zip(row, metrics, strict=True)), arms


def means(data: Data, spec: schema.Figure) -> Figure:
    figure, columns, arms = _by_arm(data, spec)
    for axes, metric in columns:
        intervals(axes, data, [(arm, data.mean(arm, metric)) for arm in arms], spec.log)
    return figure


def folds(data: Data, spec: schema.Figure) -> Figure:
    """Draw how many times lower each arm is than the first. A cross is the published value, if a claim gives one."""
    figure, columns, (baseline, *arms) = _by_arm(data, spec)
    checks = [check for claim in data.experiment.claims for check in claim.checks if check.against == baseline]
    for axes, metric in columns:
        for check in checks:
            if check.metric == metric and check.arm in arms and check.published.replace(".", "", 1).isdecimal():
                axes.plot(float(check.published), arms.index(check.arm), "x", color="black", label="published")
        ratios = [(arm, data.ratio(baseline, arm, metric)) for arm in arms]
        axes.axvline(1, color="grey", linewidth=0.8)
        intervals(axes, data, ratios, True)
        axes.set_xlabel(plain(f"{metric}: times below {baseline}"))
    if any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
        legend(figure)
    return figure


def seeds(data: Data, spec: schema.Figure) -> Figure:
    """Draw one dot for each seed."""
    figure, columns, arms = _by_arm(data, spec)
    for axes, metric in columns:
        for row, arm in enumerate(arms):
            values = data.values(arm, metric)
            axes.plot(values, row + np.linspace(-0.3, 0.3, len(values)), ".", color=data.colours[arm], alpha=0.6)
        axes.set_yticks(range(len(arms)), map(plain, arms))
        axes.set_ylim(len(arms) - 0.5, -0.5)
        tidy(axes, spec.log, "x")
    return figure


def scaling(data: Data, spec: schema.Figure) -> Figure:
    """Draw metrics and CPU time against the size of the map, with one line for the arms of each sweep."""
    figure, (row,) = panels(len(spec.of) + 1, width=3.6)
    lines = lines_of(data.experiment)
    sweeps: dict[str, list[str]] = {}
    for arm in arms_of(data, spec):
        sweeps.setdefault(lines[arm], []).append(arm)
    for axes, metric in zip(row, [*spec.of, None], strict=True):
        for name, arms in sweeps.items():
            colour, seconds = data.colours[arms[0]], list(map(data.seconds, arms))
            values = [data.mean(arm, metric).value for arm in arms] if metric else seconds
            axes.plot([data.mean(arm, "cells").value for arm in arms], values, "o-", color=colour, label=plain(name))
        axes.set(xlabel="cells", ylabel=plain(metric or "CPU seconds (median)"))
        tidy(axes, True)
        tidy(axes, True, "x")
    legend(figure)
    return figure


def _against_reference(axes: Axes, data: Data, estimates: Iterable[tuple[str, Estimate]]) -> None:
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.set_xlabel(f"regret ÷ that of {plain(data.reference)}")
    intervals(axes, data, estimates, log=True)


def relative(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw a suite's ranking."""
    if not (ranks := ranking(data)):
        return None
    figure, ((axes,),) = panels(1, width=7.5, height=1 + 0.33 * len(ranks))
    _against_reference(axes, data, [(rank.arm, rank.regret) for rank in ranks])
    return figure


def problems(data: Data, spec: schema.Figure) -> Figure | None:
    """Draw a panel for each of a suite's problems, with the arms in the order of the whole ranking."""
    arms = [rank.arm for rank in ranking(data) if rank.arm in arms_of(data, spec)]
    if not arms:
        return None
    names = list(data.experiment.settings["problems"])
    figure, row = wrapped_panels(len(names), width=3.8, height=1.1 + 0.3 * len(arms), sharex=True, sharey=True)
    for axes, name in zip(row, names, strict=True):
        _against_reference(axes, data, [(arm, data.mean(arm, f"relative_regret/{name}")) for arm in arms])
        axes.set_title(plain(name))
        axes.tick_params(labelbottom=True)
    return figure

"""Charts of regret relative to the best flat planner."""

from typing import Any

from matplotlib.figure import Figure

from baselines.zoo.config import schema
from baselines.zoo.report import charts
from baselines.zoo.report.data import Data
from baselines.zoo.report.ranking import relative_ranking


def _mark_reference(axes: Any, data: Data) -> None:
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.set_xlabel(f"regret ÷ that of {charts.plain(data.reference)}")


def ranking(data: Data, spec: schema.Figure) -> Figure | None:
    if not (ranks := relative_ranking(data)):
        return None
    figure, ((axes,),) = charts.panels(1, width=7.5, height=1 + 0.33 * len(ranks))
    _mark_reference(axes, data)
    charts.intervals(axes, data, [(rank.arm, rank.regret) for rank in ranks], True)
    return figure


def problems(data: Data, spec: schema.Figure) -> Figure | None:
    """One panel for each problem, with the arms in the order of the whole ranking."""
    arms = [rank.arm for rank in relative_ranking(data) if rank.arm in charts.arms_of(data, spec)]
    if not arms:
        return None
    names = list(data.experiment.settings["problems"])
    figure, row = charts.wrapped_panels(len(names), width=3.8, height=1.1 + 0.3 * len(arms), sharex=True, sharey=True)
    for axes, name in zip(row, names, strict=True):
        _mark_reference(axes, data)
        charts.intervals(axes, data, [(arm, data.mean(arm, f"relative_regret/{name}")) for arm in arms], True)
        axes.set_title(charts.plain(name))
        axes.tick_params(labelbottom=True)
    return figure

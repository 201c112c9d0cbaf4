"""The panel with which an experiment opens a report: one figure, a few numbers and one sentence."""

import math
from typing import NamedTuple

from baselines.zoo.config.schema import Highlight
from baselines.zoo.report import figure_kinds, seed_charts
from baselines.zoo.report.data import Data
from baselines.zoo.report.statistics import Estimate, count_of_seeds


class Number(NamedTuple):
    what: str
    published: str
    ours: Estimate


class Panel(NamedTuple):
    title: str
    caption: str
    png: bytes | None
    numbers: list[Number]
    sentence: str


def in_words(ratio: Estimate) -> str:
    """Say how much an arm has of something, given a rival's amount divided by its own."""
    if not (ratio.low > 1 or ratio.high < 1):
        return "neither clearly more nor less"
    direction = "less" if ratio.value > 1 else "more"
    if not 0 < ratio.value < math.inf:
        return f"infinitely {direction}"
    factor = max(ratio.value, 1 / ratio.value)
    digits = 0 if factor >= 10 else 1 if factor >= 1.1 else 2
    return f"{factor:,.{digits}f} times {direction}"


def _picture(data: Data, spec: Highlight) -> bytes | None:
    curves = {arm: data.curves(arm)[spec.curve] for arm in spec.arms if spec.curve in data.curves(arm)}
    if not curves:
        return None
    with figure_kinds.without_warnings():
        return figure_kinds.as_png(seed_charts.labelled_curves(data, spec, curves), dpi=160)


def panel_of(data: Data) -> Panel | None:
    """There is none until every arm that it names has a finished run."""
    if (spec := data.experiment.highlight) is None or not all(data.runs[arm] for arm in spec.named_arms):
        return None
    seeds = count_of_seeds(min(len(data.runs[arm]) for arm in spec.named_arms))
    numbers = [Number(what, one.published, data.measured(one).ours) for what, one in spec.numbers.items()]
    sentence = spec.sentence
    for name, one in spec.blanks.items():
        sentence = sentence.replace(f"{{{name}}}", in_words(data.measured(one).ours))
    return Panel(spec.title, f"{spec.caption}, {seeds}".removeprefix(", "), _picture(data, spec), numbers, sentence)

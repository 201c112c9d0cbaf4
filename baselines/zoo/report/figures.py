"""The kinds of figure that an experiment can ask for."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import matplotlib.figure

from baselines.zoo.config.schema import PROTOCOLS, SUITES, Figure
from baselines.zoo.report import charts, diagrams
from baselines.zoo.report.data import Data


class Kind(NamedTuple):
    draw: Callable[[Data, Figure], matplotlib.figure.Figure | None]
    keys: tuple[str, ...] = ("arms",)  # those that it reads beside the title
    protocols: tuple[str, ...] = PROTOCOLS  # those whose runs have its data


KINDS = {
    "curves": Kind(charts.curves, ("arms", "of", "log")),
    "means": Kind(charts.means, ("arms", "of", "log")),
    "seeds": Kind(charts.seeds, ("arms", "of", "log")),
    "folds": Kind(charts.folds, ("arms", "of")),
    "scaling": Kind(charts.scaling, ("arms", "of"), ("lifelong", "cover")),
    "relative": Kind(charts.relative, (), SUITES),
    "problems": Kind(charts.problems, protocols=SUITES),
    "gate-over-training": Kind(diagrams.gate_over_training, protocols=("composite",)),
    "gate-in-trial": Kind(diagrams.gate_in_trial, protocols=("composite",)),
    "macro-tree": Kind(diagrams.macro_tree, protocols=("episodes", "doom")),
    "decision-points": Kind(diagrams.decision_points, protocols=("episodes",)),
    "landmarks": Kind(diagrams.landmarks, protocols=("lifelong", "cover", "pixels")),
}
_USUAL = [Figure(kind="means", title="Means"), Figure(kind="curves", title="Curves")]


def check(spec: Figure, protocol: str) -> None:
    """Refuse a figure that would never be drawn, and a key that its kind would ignore."""
    kind = KINDS[spec.kind]
    if protocol not in kind.protocols:
        raise ValueError(f"A figure of the kind {spec.kind} needs the protocol {' or '.join(kind.protocols)}.")
    for key in ("arms", "of", "log"):
        if getattr(spec, key) and key not in kind.keys:
            raise ValueError(f"`{key}` has no effect on a figure of the kind {spec.kind}.")


def draw(data: Data) -> Iterator[tuple[Figure, bytes, bytes]]:
    """Yield each figure that has data, as PNG and as PDF."""
    for spec in data.experiment.figures or _USUAL:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as about glyphs that the font lacks, in users' names
            if not (charts.arms_of(data, spec) and (figure := KINDS[spec.kind].draw(data, spec))):
                continue
            png, pdf = io.BytesIO(), io.BytesIO()
            figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
            figure.set_layout_engine("none")  # it has been laid out
            with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
                figure.savefig(pdf, format="pdf", metadata={"Creator": None, "Producer": None, "CreationDate": None})
        yield spec, png.getvalue(), pdf.getvalue()

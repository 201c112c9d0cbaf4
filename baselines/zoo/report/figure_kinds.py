"""The kinds of figure that an experiment can ask for."""

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import matplotlib.figure

from baselines.zoo.config.schema import PROTOCOLS, SUITES, Figure
from baselines.zoo.report import hierarchy_pictures, learnt_pictures, seed_charts
from baselines.zoo.report.data import Data


class Kind(NamedTuple):
    draw: Callable[[Data, Figure], matplotlib.figure.Figure | None]
    keys: tuple[str, ...] = ("arms",)  # those that it reads beside the title
    protocols: tuple[str, ...] = PROTOCOLS  # those whose runs have its data


KINDS = {
    "curves": Kind(seed_charts.curves, ("arms", "of", "log")),
    "means": Kind(seed_charts.means, ("arms", "of", "log")),
    "seeds": Kind(seed_charts.seeds, ("arms", "of", "log")),
    "folds": Kind(seed_charts.folds, ("arms", "of")),
    "scaling": Kind(seed_charts.scaling, ("arms", "of"), ("lifelong", "cover")),
    "relative": Kind(seed_charts.relative, (), SUITES),
    "problems": Kind(seed_charts.problems, protocols=SUITES),
    "learning": Kind(seed_charts.learning, protocols=SUITES),
    "learnt": Kind(hierarchy_pictures.learnt, protocols=("deep-suite",)),
    "gate-over-training": Kind(partial(learnt_pictures.gates, composite=False), protocols=("composite",)),
    "gate-in-trial": Kind(partial(learnt_pictures.gates, composite=True), protocols=("composite",)),
    "macro-tree": Kind(learnt_pictures.macro_tree, protocols=("episodes", "doom")),
    "decision-points": Kind(learnt_pictures.decision_points, protocols=("episodes",)),
    "landmarks": Kind(learnt_pictures.landmarks, protocols=("lifelong", "cover", "pixels")),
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


@contextlib.contextmanager
def without_warnings() -> Iterator[None]:
    """Matplotlib warns of such things as glyphs that its font lacks, in users' names."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def as_png(figure: matplotlib.figure.Figure, dpi: int = 100) -> bytes:
    figure.savefig(png := io.BytesIO(), format="png", dpi=dpi, metadata={"Software": None})
    return png.getvalue()


def draw(data: Data) -> Iterator[tuple[Figure, bytes, bytes]]:
    """Yield each figure that has data, as PNG and as PDF."""
    for spec in data.experiment.figures or _USUAL:
        with without_warnings():
            if not (seed_charts.arms_of(data, spec) and (figure := KINDS[spec.kind].draw(data, spec))):
                continue
            png, pdf = as_png(figure), io.BytesIO()
            figure.set_layout_engine("none")  # it has been laid out
            with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
                figure.savefig(pdf, format="pdf", metadata={"Creator": None, "Producer": None, "CreationDate": None})
        yield spec, png, pdf.getvalue()

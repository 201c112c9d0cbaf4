"""The kinds of figure that an experiment can ask for."""

import io
import warnings
from collections.abc import Iterator

import matplotlib

from baselines.zoo.config.schema import Figure
from baselines.zoo.report import charts, diagrams, relative_charts
from baselines.zoo.report.data import Data
from baselines.zoo.run import protocols

KINDS = {
    "curves": charts.curves,
    "means": charts.means,
    "folds": charts.folds,
    "seeds": charts.seeds,
    "scaling": charts.scaling,
    "scores": charts.scores,
    "relative": relative_charts.ranking,
    "problems": relative_charts.problems,
    "gate-over-training": diagrams.gate_over_training,
    "gate-in-trial": diagrams.gate_in_trial,
    "macro-tree": diagrams.macro_tree,
    "decision-points": diagrams.decision_points,
    "landmarks": diagrams.landmarks,
}
_USUAL = [Figure(kind="means", title="Means"), Figure(kind="curves", title="Curves")]
_KEYS = {  # what a kind reads beside its title, where that is more or less than `arms`
    **dict.fromkeys(["curves", "means", "seeds"], ("arms", "of", "log")),
    **dict.fromkeys(["folds", "scaling"], ("arms", "of")),
    **dict.fromkeys(["scores", "relative"], ()),
}
_PROTOCOLS = {  # those whose runs have the data, for the kinds that not every protocol can draw
    "scores": ("suite",),
    **dict.fromkeys(["relative", "problems"], protocols.RELATIVE_SUITES),
    **dict.fromkeys(["gate-over-training", "gate-in-trial"], ("composite",)),
    "scaling": ("lifelong", "cover"),
    "macro-tree": ("episodes", "doom"),
    "decision-points": ("episodes",),
    "landmarks": ("lifelong", "cover", "pixels"),
}


def check(spec: Figure, protocol: str) -> None:
    """Refuse a figure that would never be drawn, and a key that its kind would ignore."""
    if protocol not in _PROTOCOLS.get(spec.kind, [protocol]):
        raise ValueError(f"A figure of the kind {spec.kind} needs the protocol {' or '.join(_PROTOCOLS[spec.kind])}.")
    for key in ("arms", "of", "log"):
        if getattr(spec, key) and key not in _KEYS.get(spec.kind, ("arms",)):
            raise ValueError(f"`{key}` has no effect on a figure of the kind {spec.kind}.")


def draw(data: Data) -> Iterator[tuple[Figure, bytes, bytes]]:
    """Each figure that has data, as PNG and as PDF."""
    for spec in data.experiment.figures or _USUAL:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as about glyphs that the font lacks, in users' names
            if not (charts.arms_of(data, spec) and (figure := KINDS[spec.kind](data, spec))):
                continue
            png, pdf = io.BytesIO(), io.BytesIO()
            figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
            figure.set_layout_engine("none")  # it has been laid out
            with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
                figure.savefig(pdf, format="pdf", metadata={"Creator": None, "Producer": None, "CreationDate": None})
        yield spec, png.getvalue(), pdf.getvalue()

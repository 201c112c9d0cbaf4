"""One colour for each arm, in every figure of a report but its opening panels."""

import itertools
import zlib
from collections import Counter
from collections.abc import Iterable

from baselines.zoo.config.schema import Arm, Experiment

# The second ten are for experiments with many arms. Black is left for what is no arm, such as a published value.
_FIRST = ["#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf"]
_SECOND = ["#10206b", "#ffc20a", "#0b4f30", "#7a0c2e", "#c400d6", "#d2b48c", "#ff9896", "#9ec5f0", "#7be36b", "#4b0fff"]


def _without_size(name: str, arm: Arm) -> str:
    """The size of the map is in a swept argument of the env, as in "dyna-q layout=big.txt", or else the last word."""
    words = name.split(" ")
    kept = [word for word in words if "=" not in word or word.partition("=")[0] not in arm.env_kwargs]
    return " ".join(kept if kept != words else words[:-1]) or name


def lines_of(experiment: Experiment) -> dict[str, str]:
    """Return the name of each arm's line in a figure of scaling. Arms of different algorithms never share one."""
    lines = {name: (_without_size(name, arm), arm.algo) for name, arm in experiment.arms.items()}
    uses = Counter(line for line, _ in set(lines.values()))
    return {name: line if uses[line] == 1 else f"{line} ({algo})" for name, (line, algo) in lines.items()}


def _names(experiment: Experiment) -> dict[str, str]:
    """Return the name that each arm's colour goes by. Arms that are drawn as one line have one colour."""
    is_joined = any(figure.kind == "scaling" for figure in experiment.figures)
    return lines_of(experiment) if is_joined else {arm: arm for arm in experiment.arms}


def _preferences(name: str) -> list[str]:
    """They depend on the name alone, so that an arm tends to keep its colour from one report to the next."""
    start = zlib.crc32(name.encode(errors="replace")) % len(_FIRST)
    return [colour for ten in (_FIRST, _SECOND) for colour in ten[start:] + ten[:start]]


def of_panel(arms: list[str]) -> dict[str, str]:
    """Panels stand side by side, so there a colour goes by the role. The baseline is first, and the rival last."""
    grey, red = "#7f7f7f", "#d62728"
    others = itertools.cycle(colour for colour in _FIRST if colour not in (grey, red))
    return dict(zip(arms[1:], others, strict=False)) | {arms[-1]: red, arms[0]: grey}


def assign(experiments: Iterable[Experiment]) -> list[dict[str, str]]:
    """Return the arms' colours by experiment. Arms that meet in an experiment differ, as far as the colours go."""
    names = list(map(_names, experiments))
    groups = [list(dict.fromkeys(one.values())) for one in names]
    colours: dict[str, str] = {}
    for name, _ in Counter(name for group in groups for name in group).most_common():
        taken = Counter(colours.get(other) for group in groups if name in group for other in group)
        colours[name] = min(_preferences(name), key=taken.__getitem__)
    return [{arm: colours[name] for arm, name in one.items()} for one in names]

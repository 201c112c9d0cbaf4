"""All that the page, the terminal and the exported files show of one experiment."""

import numpy as np

from baselines.zoo.config.experiments import PAPER_EXPERIMENTS
from baselines.zoo.report import figure_kinds, headlines, highlights
from baselines.zoo.report.data import Data
from baselines.zoo.report.ranking import ranking, ranking_header
from baselines.zoo.results import shipped
from baselines.zoo.results.folders import Results


class Section:
    """It holds no runs, so that it is cheap for a worker process to make it and send it back."""

    def __init__(self, results: Results, arm_colours: dict[str, str]) -> None:
        data = Data(results, arm_colours)
        runs = [run for by_seed in data.runs.values() for run in by_seed.values()]
        self.experiment = data.experiment
        self.colours = data.colours
        self.is_current = results.is_of_this_package() and all(run.inputs.are_here() for run in runs)
        self.versions = sorted({f"{name} {version}" for run in runs for name, version in run.inputs.versions.items()})
        self.has_shipped = any(map(shipped.is_shipped, runs))
        self.failures = [(arm, *failure) for arm in data.runs for failure in results.failures(arm).items()]
        self.seeds = {arm: len(by_seed) for arm, by_seed in data.runs.items()}
        self.frame = data.frame
        self.meanings = {name: data.metric(name).meaning for name in data.metrics}
        self.means = {arm: [data.mean(arm, name) for name in data.metrics] for arm in data.runs}
        self.medians = {arm: [data.median(arm, name) for name in data.metrics] for arm in data.runs}
        self.curve_points = [
            (arm, name, *point)
            for arm in data.runs
            for name, curve in data.curves(arm).items()
            for point in np.column_stack(curve).tolist()
        ]
        self.verdicts = data.verdicts()
        self.groups = headlines.grouped(self.verdicts)
        self.ranking = ranking(data)
        self.ranking_header = ranking_header(data)
        self.reference = f"{data.kind_of_reference}, {data.reference}"
        self.panel = highlights.panel_of(data)
        self.answer = headlines.of_arms(data, self.ranking) or " ".join(
            map(headlines.of_main_claim, self.groups.values())
        )
        self.figures = list(figure_kinds.draw(data))


def question_of(sections: list[Section]) -> str:
    if len(sections) == 1 and sections[0].ranking:
        experiment = sections[0].experiment
        first, *others = experiment.ranked_arms
        return f"How {f'do your {len(others) + 1} arms' if others else f'does {first}'} rank on {experiment.name}?"
    claims = [claim for one in sections for claim in one.experiment.claims]
    if not claims:
        return "How do the arms compare?"
    return "Do the claims hold?" if all(claim.is_ours for claim in claims) else "Do the published claims hold?"


def answer_of(sections: list[Section]) -> list[str]:
    """Return the sentences that answer `question_of`, beside the panels. Those speak for the papers' experiments."""
    has_panels = any(one.panel for one in sections)
    rest = [one for one in sections if not (one.panel or (has_panels and one.experiment.name in PAPER_EXPERIMENTS))]
    sentences = [one.answer if len(sections) == 1 else f"{one.experiment.name}: {one.answer}" for one in rest]
    if failed := sum(len(one.failures) for one in sections):
        sentences.append(f"Runs that failed, and are left out: {failed}.")
    return sentences

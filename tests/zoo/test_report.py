"""What a report says first, on invented runs whose verdicts are known."""

import io
import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from rich.console import Console

from baselines.zoo.config import experiments
from baselines.zoo.config.schema import Experiment, Figure
from baselines.zoo.report import colours, page, seed_charts
from baselines.zoo.report.data import Data
from baselines.zoo.results import folders
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.runs import runs_of


def lower(arm, rival, **more):
    checks = [{"metric": "regret", "arm": arm, "against": rival, "above": 1}]
    return {"text": f"{arm} beats {rival}", "checks": checks, **more}


def store(out, name, regrets, claims=()):
    arms = {arm: {"algo": "q-learning"} for arm in regrets}
    described = {"protocol": "episodes", "env": "Compose/Grid-v0", "arms": arms, "claims": list(claims)}
    experiment = Experiment.read({"name": name, **described})
    results = folders.Results.claim(out, experiment, runs_of(experiment))
    for arm, values in regrets.items():
        for seed, value in enumerate(values):
            results.save(arm, seed, Result({"regret": value}, {"steps": ([1, 2], [value, value])}, {}))
    return results


def written(out):
    page.write(out, console := Console(file=io.StringIO(), width=200))
    return console.file.getvalue(), (out / "report.html").read_text(encoding="utf-8")


def test_the_answer_comes_first_and_counts_published_claims_apart_from_ours(tmp_path, no_figures):
    regrets = {"new": [1, 2, 1, 2], "old": [5, 6, 5, 6], "same": [2, 1, 2, 1]}
    claims = [
        lower("new", "same", note="our ablation"),
        lower("new", "old", source="Figure 3", variant="corrected"),
        lower("old", "new", source="Figure 3", variant="as printed"),
        lower("same", "old"),
    ]
    store(tmp_path, "one", regrets, claims)
    printed, html = written(tmp_path)
    for sentence in (
        "Do the published claims hold?",
        "Published claims: 1 of 2 holds. Of the rest, 1 does not hold.",
        "With the methods exactly as printed, and not corrected: 0 of 1 hold.",
        "Our own tests: 1 of 2 holds. Of the rest, 1 is inconclusive.",
    ):
        assert sentence in printed
        assert sentence in html.partition("<table")[0]
    _, published, ours = html.split("<h3>")
    assert re.findall(r"\w+ beats \w+", published) == ["new beats old", "old beats new"]
    assert re.findall(r"\w+ beats \w+", ours) == ["new beats same", "same beats old"]


def test_without_claims_the_answer_names_the_extremes(tmp_path, no_figures):
    store(tmp_path, "one", {"middle": [2, 2], "high": [3, 3], "low": [1, 1]})
    assert re.search(r"regret is lowest for low, at 1 .* highest for high, at 3 ", written(tmp_path)[1])


def test_the_papers_experiments_end_in_30_lines_of_80_columns(tmp_path, no_figures):
    rng = np.random.default_rng(0)
    for name in experiments.PAPER_EXPERIMENTS:
        experiment = experiments.load(name)
        results = folders.Results.claim(tmp_path, experiment, runs_of(experiment))
        metrics = {check.metric for claim in experiment.claims for check in claim.checks}
        for arm in experiment.arms:
            for seed in range(2):
                results.save(arm, seed, Result({metric: rng.random() for metric in metrics}, {}, {}))
    *lines, last = written(tmp_path)[0].splitlines()
    assert len(lines) < 30
    assert max(map(len, lines)) <= 80
    assert all(any(line.startswith(name) for line in lines) for name in experiments.PAPER_EXPERIMENTS)
    assert last == f"Report: {tmp_path / 'report.html'}"


def test_an_arm_has_one_colour_in_the_figures_of_all_experiments(tmp_path):
    found = [store(tmp_path, "one", {"a": [1], "b": [2], "c": [3]}), store(tmp_path, "two", {"c": [1], "a": [2]})]
    drawn = set()
    for results, arm_colours in zip(found, colours.assign(one.experiment for one in found), strict=True):
        data = Data(results, arm_colours)
        drawn |= {
            (line.get_label(), to_hex(line.get_color()))
            for line in seed_charts.curves(data, Figure(kind="curves")).axes[0].lines
        }
        dots = seed_charts.means(data, Figure(kind="means")).axes[0].lines[1::2]
        drawn |= {(arm, to_hex(dot.get_color())) for arm, dot in zip(data.runs, dots, strict=True)}
    assert len(drawn) == len({colour for _, colour in drawn}) == 3


@given(st.lists(st.sets(st.sampled_from("abcdefghijklmnopqrst"), min_size=1), min_size=1, max_size=4))
def test_arms_that_meet_differ_in_colour_and_keep_it(groups):
    assigned = colours.assign(Experiment(name="e", arms={arm: {"algo": "any"} for arm in group}) for group in groups)
    assert [len(set(one.values())) for one in assigned] == list(map(len, groups))
    assert len({pair for one in assigned for pair in one.items()}) == len(set().union(*groups))

"""What a report says first, on invented runs whose verdicts are known."""

import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from rich.console import Console

from baselines.zoo.config import experiments
from baselines.zoo.config.schema import Experiment, Figure
from baselines.zoo.report import colours, highlights, page, seed_charts, validation
from baselines.zoo.report.data import Data
from baselines.zoo.report.statistics import Estimate
from baselines.zoo.results import folders
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.runs import runs_of


def lower(arm, rival, **more):
    checks = [{"metric": "regret", "arm": arm, "against": rival, "above": 1}]
    return {"text": f"{arm} beats {rival}", "checks": checks, **more}


def store(out, name, regrets, claims=(), **more):
    arms = {arm: {"algo": "q-learning"} for arm in regrets}
    described = {"protocol": "episodes", "env": "Compose/Grid-v0", "arms": arms, "claims": list(claims)}
    experiment = Experiment.read({"name": name, **described, **more})
    results = folders.Results.claim(out, experiment, runs_of(experiment))
    for arm, values in regrets.items():
        for seed, value in enumerate(values):
            results.save(arm, seed, Result({"regret": value}, {"train_steps": ([1, 2], [value, value])}, {}))
    return results


def written(out):
    page.write(out, console := Console(file=io.StringIO(), width=200))
    return console.file.getvalue(), (out / "report.html").read_text(encoding="utf-8")


def test_the_answer_comes_first_and_keeps_published_claims_apart_from_ours(tmp_path, no_figures):
    regrets = {"new": [1, 2, 1, 2], "old": [5, 6, 5, 6], "same": [2, 1, 2, 1]}
    claims = [
        lower("new", "same", note="our ablation"),
        lower("new", "old", source="Figure 3", variant="corrected"),
        lower("old", "new", source="Figure 3", variant="as printed"),
        lower("same", "old"),
    ]
    store(tmp_path, "one", regrets, claims)
    printed, html = written(tmp_path)
    answer = "new beats old: holds (corrected). new beats same: inconclusive."
    assert f"Do the published claims hold?\n{answer}" in printed
    assert "regret: old ÷ new" in printed
    assert answer in html.partition("<details")[0]
    published, ours = html.partition("<summary>Published claims")[2].split("<summary>Our own tests")
    assert re.findall(r"\w+ beats \w+", published) == ["new beats old", "old beats new"]
    assert re.findall(r"\w+ beats \w+", ours) == ["new beats same", "same beats old"]


HIGHLIGHT = {
    "title": "New <b>",
    "curve": "train_steps",
    "arms": {"new": "the $new$ one", "old": "the old one"},
    "numbers": {"Gain": {"metric": "regret", "arm": "new", "against": "old", "published": "9"}},
    "sentence": "It has {old} regret than old, and {best} than the best.",
    "blanks": {
        "old": {"metric": "regret", "arm": "new", "against": "old"},
        "best": {"metric": "regret", "arm": "new", "against": ["old", "flat"]},
    },
}


def test_a_highlight_opens_the_page_with_its_figure_and_says_what_was_measured(tmp_path):
    store(tmp_path, "one", {"new": [4, 8], "old": [12, 24], "flat": [2, 4]}, highlight=HIGHLIGHT)
    store(tmp_path, "two", {"a": [1, 1], "b": [2, 2]}, [lower("a", "b")])
    printed, html = written(tmp_path)
    first_screen = html.partition("<details")[0]
    for text in ("It has 3.0 times less regret than old, and 2.0 times more than the best.", "two: a beats b: holds."):
        assert text in " ".join(printed.split())
        assert text in first_screen
    assert "Gain: 3 [3, 3]. Published: 9." in printed
    assert re.search(r"New &lt;b&gt;.*<img.*<td>9</td>", first_screen, re.DOTALL)
    assert " open>" not in html


def test_a_highlight_waits_for_all_of_its_arms(tmp_path, no_figures):
    store(tmp_path, "one", {"new": [4, 8], "old": [12, 24], "flat": []}, highlight=HIGHLIGHT)
    assert "It has" not in "".join(written(tmp_path))


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        (Estimate(1.52, 1.4, 1.6), "1.5 times less"),
        (Estimate(1.02, 1.01, 1.03), "1.02 times less"),
        (Estimate(0.0005, 0.0004, 0.0006), "2,000 times more"),
        (Estimate(3, 0.9, 5), "neither clearly more nor less"),
        (Estimate(3), "neither clearly more nor less"),
        (Estimate(0, 0, 0), "infinitely more"),
        (Estimate(np.inf, np.inf, np.inf), "infinitely less"),
    ],
)
def test_a_ratio_is_told_in_words_only_as_far_as_its_interval_allows(ratio, words):
    assert highlights.in_words(ratio) == words


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sentence": "It has {old} and {bets}."}, "{best} must be both"),
        ({"sentence": "{a}", "blanks": {"a": {"metric": "regret", "arm": "new"}}}, "needs `against`"),
        ({"curve": "trainsteps"}, "train_steps"),
        ({"arms": {"neu": "x"}}, "neu"),
    ],
)
def test_a_mistake_in_a_highlight_is_named(change, message):
    arms = {arm: {"algo": "q-learning"} for arm in ("new", "old", "flat")}
    described = {"name": "one", "protocol": "episodes", "arms": arms, "highlight": HIGHLIGHT | change}
    with pytest.raises(ValueError, match=message):
        validation.check_names(Experiment.read(described))


def test_without_claims_the_answer_names_the_extremes(tmp_path, no_figures):
    store(tmp_path, "one", {"middle": [2, 2], "high": [3, 3], "low": [1, 1]})
    assert re.search(r"regret is lowest for low, at 1 .* highest for high, at 3 ", written(tmp_path)[1])


def test_the_papers_experiments_end_in_a_few_lines_about_the_three_methods(tmp_path, no_figures):
    rng = np.random.default_rng(0)
    for name in experiments.PAPER_EXPERIMENTS:
        experiment = experiments.load(name)
        results = folders.Results.claim(tmp_path, experiment, runs_of(experiment))
        metrics = {one.metric for one in experiment.measures}
        for arm in experiment.arms:
            for seed in range(2):
                results.save(arm, seed, Result({metric: rng.random() for metric in metrics}, {}, {}))
    *lines, last = written(tmp_path)[0].splitlines()
    assert len(lines) < 20
    assert max(map(len, lines)) <= 80
    assert re.findall(r"^([A-Z-]+): ", "\n".join(lines), re.MULTILINE) == ["CQ-L", "HMAC", "LOVR"]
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

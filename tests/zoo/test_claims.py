"""The shipped claims can fail, and their tunings are sound."""

import numpy as np
import pytest

from baselines.zoo.config import experiments, tuned_parameters, yaml_files
from baselines.zoo.config.schema import PROTOCOLS, Check, Experiment
from baselines.zoo.report.data import Data, verdict_of
from baselines.zoo.run import protocols
from baselines.zoo.run.measuring.records import Result

FOLDERS = {name: folder for folder in ("experiments", "suites") for name in yaml_files.shipped(folder)}
SHIPPED = {name: experiments.load(name, folder) for name, folder in FOLDERS.items()}
VARIANT_PARAMS = (
    "literal",
    "variant",
    "discount",
    "gate_rate",
    "gate_sees_position",
    "carry",
    "competition",
    "shaping",
)
LEAST = {"path_ratio": 1, "decisions_final": 1}  # and 0 for every other metric
N_SEEDS = 100


class Invented:
    """Stands for a result folder with the given values of one metric."""

    def __init__(self, experiment, metric, values):
        self.experiment = experiment
        self.runs = {
            arm: {seed: Result({metric: v}, {}, {}) for seed, v in enumerate(own)} for arm, own in values.items()
        }

    def load_all(self):
        return self.runs


def verdict(experiment, check, value):
    """On runs whose mean or ratio is `value`. They must be runs that the arm could really have."""
    kind = Data(Invented(experiment, check.metric, {})).metric(check.metric).kind
    noise = np.resize([0.999, 1.001], N_SEEDS)
    if check.rivals:
        values = {check.arm: 0.1 * noise} | dict.fromkeys(check.rivals[1:], 1e9 * noise)
        values[check.rivals[0]] = 0.1 * value * noise[::-1]
    elif kind == "share of seeds":
        values = {check.arm: np.arange(N_SEEDS) < round(value * N_SEEDS)}
    else:
        values = {check.arm: value * noise}
    if not check.rivals:
        most = experiment.arms[check.arm].params.get("capacity", 64) if check.metric == "macros" else np.inf
        assert LEAST.get(check.metric, 0) <= value <= (1 if kind in ("share", "share of seeds") else most)
    return Data(Invented(experiment, check.metric, values)).finding(check).verdict


@pytest.mark.parametrize("name", SHIPPED)
def test_every_check_fails_on_runs_that_contradict_it(name):
    experiment = SHIPPED[name]
    for check in (check for claim in experiment.claims for check in claim.checks):
        is_share = check.above is not None and check.above < 1 and not check.rivals
        if check.above is not None:
            assert verdict(experiment, check, check.above * 0.7) == "does not hold", check
        if check.below is not None:
            assert verdict(experiment, check, check.below * 1.05 + 0.15 * (check.below < 1)) == "does not hold", check
        if check.above is None:
            inside = LEAST.get(check.metric, 0) or check.below / 100
        else:
            inside = 1 if is_share else check.above * 1.1
        assert verdict(experiment, check, inside) == "holds", check


@pytest.mark.parametrize("name", SHIPPED)
def test_a_verdict_is_about_one_variant(name):
    arms = SHIPPED[name].arms
    for claim in SHIPPED[name].claims:
        subjects = [arms[check.arm] for check in claim.checks]
        assert len({(arm.algo, *map(arm.params.get, VARIANT_PARAMS)) for arm in subjects}) == 1, claim.text
    headings = [claim.heading for claim in SHIPPED[name].claims]
    assert len(set(headings)) == len(headings)


def test_the_strongest_rival_is_chosen_among_all_tuned_flat_arms():
    claims = [(one, claim) for one in SHIPPED.values() for claim in one.claims if "strongest rival" in claim.text]
    assert len({experiment.name for experiment, _ in claims}) >= 16
    for experiment, claim in claims:
        strong = [
            name for name, arm in experiment.arms.items() if arm.algo in ("dyna-q", "all-goals", "counterfactual")
        ]
        for check in claim.checks:
            same_size = {arm for arm in strong if arm.partition(" ")[2] == check.arm.partition(" ")[2]}
            assert same_size, (experiment.name, check)
            assert same_size <= set(check.rivals), (experiment.name, check)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_metric_is_of_the_kind_that_its_meaning_says(name):
    for metric in protocols.get(name).METRICS.values():
        assert metric.meaning.startswith("share of seeds") == (metric.kind == "share of seeds")
        assert metric.meaning.startswith("share") == metric.kind.startswith("share")
        assert ("geometric" in metric.meaning) == (metric.kind == "geometric")


def test_every_tuning_had_five_seeds_and_the_budget_of_its_rivals():
    budgets = {}
    for name, arm in tuned_parameters.shipped().items():
        tuning = arm["tuning"]
        assert tuning["seeds"] >= (1 if name.startswith("deep-") else 5), name
        budgets.setdefault(name.partition(".")[0], set()).add((tuning["trials"], tuning["seeds"]))
    assert {len(found) for found in budgets.values()} == {1}


EXPERIMENT = Experiment(name="e", arms={arm: {"algo": "random"} for arm in "abc"})


@pytest.mark.parametrize(
    ("values", "expected"),
    [([5, 6, 7], "holds"), ([0, 0.1, 0.2], "does not hold"), ([0.5, 2, 9], "inconclusive"), ([9], "inconclusive")],
)
def test_a_check_needs_its_whole_interval(values, expected):
    data = Data(Invented(EXPERIMENT, "regret", {"a": values}))
    assert data.finding(Check(metric="regret", arm="a", above=1)).verdict == expected


def test_the_rival_with_the_least_regret_decides():
    own = np.arange(1.0, 9)
    data = Data(Invented(EXPERIMENT, "regret", {"a": own, "b": own * 30, "c": own[:6] * 0.9}))
    finding = data.finding(Check(metric="regret", arm="a", against=["b", "c"], above=1))
    assert finding.what.startswith("regret: c ÷ a")
    assert (finding.ours, finding.verdict) == (pytest.approx([0.9] * 3), "does not hold")


def test_the_lowest_rival_is_not_called_the_strongest_where_more_is_better():
    data = Data(Invented(EXPERIMENT, "return", {"a": [1, 2], "b": [2, 4], "c": [3, 6]}))
    assert data.finding(Check(metric="return", arm="a", against=["b", "c"], above=1)).what.endswith(
        "weakest of 2 rivals)"
    )


def test_a_claim_joins_its_checks():
    assert verdict_of(["holds", "does not hold"]) == "holds in part"
    assert verdict_of(["inconclusive", "does not hold"]) == "does not hold"

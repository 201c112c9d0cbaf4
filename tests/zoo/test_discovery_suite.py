"""The suite for option discovery, `bench --tune`, and the files for a paper."""

import csv
from pathlib import Path

import pytest

from baselines import zoo
from baselines.zoo.commands import tune
from baselines.zoo.config import experiments, tuned_parameters, yaml_files
from baselines.zoo.report.exports import Table
from baselines.zoo.report.statistics import Estimate
from baselines.zoo.run import execution
from baselines.zoo.run.runs import runs_of
from compose_envs.wrappers import Option

SUITE = """
protocol: discovery
seeds: 2
settings:
  learner: {gamma: 1, learning_rate: 1, epsilon: 0, q_init: -30, ties: first}
  problems:
    line: {env: {id: Compose/Grid-v0, kwargs: {layout: [S..G]}}, steps: 300, discovery_steps: 50}
arms:
  none: {algo: no-options}
  flat: {algo: q-learning, tuned: flat.yaml}
figures: [{kind: relative}]
"""


@pytest.fixture(autouse=True)
def small_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.yaml").write_text(SUITE)
    Path("flat.yaml").write_text("{name: flat, arms: {flat: {algo: q-learning}}, tuning: {trials: 3, seeds: 2}}")


def outcome(discover, **params):
    experiment = experiments.load("small.yaml")
    run = runs_of(experiment, {"none": discover})["none"]
    return execution.execute(run.model_copy(update={"params": params}), 0)


def wander(env, seed, total_steps, steps=0):
    env.reset()
    seen = [env.step(1)[:3] for _ in range(steps)]
    assert seen == [(min(step + 1, 3), 0, False) for step in range(steps)]  # no reward, and no goal
    assert env.unwrapped is env and not hasattr(env, "mdp")
    return []


def test_discovery_is_charged_for_the_steps_that_it_takes():
    free, charged = (outcome(wander, steps=steps).metrics for steps in (0, 50))
    assert (charged["regret"] - free["regret"], charged["steps"], charged["discovery_steps"]) == (50, 350, 50)
    assert free["diffusion_time"] == pytest.approx(40 / 3)  # a path of 4 cells, on which a move has the chance 1/4
    assert "past its 50 steps" in outcome(wander, steps=51)


def test_the_learner_uses_the_options_that_come_back():
    helped = outcome(lambda *_: [Option({0, 1, 2}, lambda cell: 1, {3})]).metrics
    assert helped["options"] == 1
    assert helped["regret"] < outcome(wander).metrics["regret"]
    assert "must return a list of options" in outcome(lambda *_: None)
    assert "never ends" in outcome(lambda *_: [(None, 3, 0.0)])


def test_tune_has_our_budget_on_the_tuning_seeds_and_then_benches_the_best(command):
    Path("mine.py").write_text(
        "def find(env, seed, total_steps, steps=50):\n"
        "    with open('calls', 'a') as file:\n"
        "        print(seed, steps, file=file)\n"
        "    env.reset()\n"
        "    return [] if [env.step(0) for _ in range(steps)] else None\n"
    )
    line = "bench mine:find --suite small.yaml --jobs 1 --out out"
    assert command(f"{line} --tune") == command(f"{line} --search steps=[1]") == 2
    for _ in range(2):  # the second time, all is done already
        assert command(f"{line} --tune --search steps=[30,10,20] --name =1+1&b_c") == 0
        calls = [tuple(map(int, call.split())) for call in Path("calls").read_text().splitlines()]
        assert calls == [(tune.FIRST_SEED + k, n) for n in (30, 10, 20) for k in (0, 1)] + [(0, 10), (1, 10)]
    assert "tuned in 3 trials of 2 seeds" in Path("out/report.html").read_text()

    with open("out/small/tables/ranking.csv") as file:
        rows = {row["Arm"]: row for row in csv.DictReader(file)}
    regret = zoo.load_metrics("out").query("arm == 'none' and metric == 'regret'")["value"].mean()
    assert float(rows["'=1+1&b_c"]["Relative regret"]) == pytest.approx(1 + 10 / regret)
    assert float(rows["none"]["Diffusion time"]) == pytest.approx(40 / 3)
    assert r"=1+1\&b\_c & " in Path("out/small/tables/means.tex").read_text()
    pdf = Path("out/small/figures/1-relative.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"Type3" not in pdf


@pytest.mark.usefixtures("no_figures")
def test_a_function_may_carry_its_search_space():
    def find(env, seed, total_steps, steps=50):
        return wander(env, seed, total_steps, steps)

    find.search_space = {"steps": [9, 4, 7]}
    frame = zoo.bench(find, "small.yaml", seeds=1, jobs=1, tune=True)
    assert frame.query("arm == 'find' and metric == 'discovery_steps'")["value"].tolist() == [4]


def test_the_budgets_of_the_shipped_suites():
    budgets = {name: tuned_parameters.budget_of(path) for name, path in yaml_files.shipped("suites").items()}
    assert (budgets["macro-v1"], budgets["macro-v2"], budgets["options-v1"]) == ((40, 5), (20, 10), (20, 5))


def test_a_table_in_both_forms():
    table = Table(
        ["Arm", "Regret"], [[r"[a]\input{x} 5% ε", Estimate(1234.5, 1000.0, 1500.0)], ["b", Estimate(2.0)], ["c", None]]
    )
    header, rows = table.for_csv()
    assert header == ["Arm", "Regret", "Regret low", "Regret high"]
    assert [row[1:] for row in rows] == [[1234.5, 1000, 1500], [2, None, None], [None] * 3]
    assert table.as_latex().splitlines()[5:8] == [
        r"{[}a{]}\textbackslash{}input\{x\} 5\% $\epsilon$ & 1.23k {[}1k, 1.5k{]} \\",
        r"b & 2 \\",
        r"c &  \\",
    ]

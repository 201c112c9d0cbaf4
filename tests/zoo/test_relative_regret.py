"""The suites: their accounts, their headline, and the results that ship with them."""

import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from baselines import zoo
from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.config.schema import EnvConfig, Experiment
from baselines.zoo.report import headlines
from baselines.zoo.report.data import Data
from baselines.zoo.report.ranking import ranking
from baselines.zoo.results import shipped
from baselines.zoo.results.folders import Results
from baselines.zoo.run import execution
from baselines.zoo.run.building.envs import make_env
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.runs import runs_of
from baselines.zoo.run.suites import players

SUITE = """
protocol: fair-suite
seeds: 2
settings:
  problems:
    still: {env: {id: Compose/Grid-v0, kwargs: {layout: "maze:7x7:{seed}", slip: 0.1}}, steps: 900}
    moving: {env: {id: Compose/GoalGrid-v0, kwargs: {layout: "rooms:7x7:{seed}"}}, steps: 1500, tasks: 4}
arms:
  flat: {algo: prioritized-sweeping, is_flat_planner: true}
  q-learning: {algo: q-learning, note: keeps no model}
figures: [{kind: relative}, {kind: problems}]
"""
LANDMARKS = {"landmarks": 3, "phase_one_steps": 300}
SHIPPED = ["composite-v2", "macro-v2", "lifelong-v2"]


@pytest.fixture(autouse=True)
def small_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.yaml").write_text(SUITE)


class Invented:
    """Stands for a result folder. Each arm has the regrets on two problems, for each seed."""

    def __init__(self, **regrets):
        arms = {arm: {"algo": "random", "is_flat_planner": arm.startswith("flat")} for arm in regrets}
        settings = {"problems": {"a": {}, "b": {}}}
        self.experiment = Experiment(name="e", protocol="fair-suite", settings=settings, arms=arms)
        self.regrets = regrets

    def load_all(self):
        def result(a, b):
            return Result(
                {"geometric_regret": (a * b) ** 0.5, "geometric_regret/a": a, "geometric_regret/b": b}, {}, {}
            )

        return {arm: {seed: result(*pair) for seed, pair in enumerate(own)} for arm, own in self.regrets.items()}


def test_relative_regret_by_hand():
    """The second flat planner is better, though not on seed 0. Against it, mine has 1/8 and 2, then 1/2 and 8."""
    data = Data(Invented(flat_1=[(4, 4), (900, 900)], flat_2=[(8, 8), (20, 10)], mine=[(1, 16), (10, 80)]))
    assert data.reference == "flat_2"
    assert data.values("mine", "relative_regret") == pytest.approx([0.5, 2])
    ranks = {rank.arm: rank for rank in ranking(data)}
    assert ranks["mine"].regret.value == pytest.approx(1)
    assert ranks["mine"].worst == "4 on b"
    assert list(ranks)[-1] == "flat_1"


def test_the_interval_is_paired():
    """Seeds differ a thousandfold, but on each of them the ratio is close to a half."""
    flat = [(10**seed, 10**seed) for seed in range(4)]
    mine = [(a * share, b * share) for (a, b), share in zip(flat, (0.49, 0.51, 0.49, 0.51), strict=True)]
    _, low, high = Data(Invented(flat=flat, mine=mine)).mean("mine", "relative_regret")
    assert 0.47 < low < 0.5 < high < 0.53


def test_without_a_flat_planner_the_best_arm_is_the_reference():
    ranks = ranking(Data(Invented(mine=[(4, 16)], other=[(2, 2)])))
    assert [(rank.arm, rank.regret.value) for rank in ranks] == [("other", 1), ("mine", pytest.approx(4))]


@pytest.mark.parametrize(
    ("algo", "params"),
    [("prioritized-sweeping", {}), ("dyna-q", {}), ("lovr", LANDMARKS), ("lovr-plus", LANDMARKS)],
)
def test_our_agents_get_no_more_than_the_sealed_env_gives(algo, params, monkeypatch):
    run = runs_of(experiments.load("small.yaml"))["flat"]
    run = run.model_copy(update={"algo": algo, "params": params})
    compiled = execution.execute(run, 0).metrics
    monkeypatch.setattr(players, "is_sealed", lambda run: True)
    sealed = execution.execute(run, 0).metrics
    assert compiled["regret/moving"] == sealed["regret/moving"]
    assert compiled["steps"] == sealed["steps"] == 2400


def test_an_agent_that_reads_the_goal_is_refused():
    with pytest.raises(ValueError, match="tells no algorithm"):
        zoo.bench("lovr", "small.yaml", params={"variant": "lovr2"})


def test_bench_ranks_the_example_planner(command, capsys):
    shutil.copy(Path(__file__).parents[2] / "examples" / "my_planner.py", ".")
    assert command("bench my_planner:MySweeping --suite small.yaml --jobs 1 --out out") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "q-learning (keeps no" in printed
    table = pd.read_csv("out/small/metrics.csv").pivot_table("value", ["arm", "seed"], "metric")
    ratios = table.loc["MySweeping"] / table.loc["flat"]
    expected = np.sqrt(ratios["regret/still"] * ratios["regret/moving"])
    assert table.loc["MySweeping", "relative_regret"].tolist() == pytest.approx(expected.tolist())
    assert table["backups"].dropna().index.unique("arm").tolist() == ["MySweeping", "flat"]
    means = np.log(table["relative_regret"]).groupby("arm").mean()
    assert f"MySweeping ranks {(means < means['MySweeping']).sum() + 1} of {len(means)}. Its regret is" in printed


@pytest.mark.parametrize(
    ("mine", "is_warned"),
    [([10, 11, 12, 13], False), ([99, 109, 119, 129], True), ([20, 300, 30, 200], True)],
    ids=["a tenth of random's regret", "always a shade lower", "lower, but within the noise"],
)
def test_the_answer_warns_of_an_arm_that_is_no_better_than_random(mine, is_warned):
    arms = {"mine": mine, "flat": [5, 6, 7, 8], "random": [100, 110, 120, 130]}
    data = Data(Invented(**{arm: [(regret, regret) for regret in regrets] for arm, regrets in arms.items()}))
    answer = headlines.of_arms(data, ranking(data))
    assert ("mine is not clearly better than random" in answer) == is_warned


def test_an_arm_that_is_well_ahead_of_random_on_its_two_seeds_is_told_so():
    arms = {"mine": [60, 20], "flat": [5, 6], "random": [90, 110]}
    data = Data(Invented(**{arm: [(regret, regret) for regret in regrets] for arm, regrets in arms.items()}))
    answer = headlines.of_arms(data, ranking(data))
    assert "mine beats random actions on each of the 2 seeds, by a factor of 1.5 or more." in answer
    assert "not clearly" not in answer


def idle(env, seed, total_steps):
    pass


@pytest.mark.usefixtures("no_figures")
def test_bench_runs_only_the_newcomer_unless_it_is_told_to(tmp_path, monkeypatch, capsys):
    def runs_done(**kwargs):
        frame = zoo.bench(idle, "small.yaml", jobs=1, **kwargs)
        return int(capsys.readouterr().out.split("Runs to do: ")[1].split(".")[0]), frame

    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "shipped")
    zoo.reproduce("small.yaml", jobs=1, out="ours")
    shipped.store(*Results.all_in(Path("ours")))
    capsys.readouterr()
    count, copied = runs_done(out="out")
    assert count == 2
    assert "another machine" in Path("out/report.html").read_text()
    with pytest.raises(ValueError, match="copies"):
        shipped.store(*Results.all_in(Path("out")))
    count, rerun = runs_done(out="out", rerun_references=True)
    assert count == 4
    assert rerun.equals(copied)
    assert runs_done(out="more", seeds=3)[0] == 3 + 2
    Path("small.yaml").write_text(SUITE.replace("note: keeps no model", "params: {epsilon: 0.5}"))
    assert runs_done(out="changed")[0] == 2 + 2


@pytest.mark.parametrize("name", [name for name in yaml_files.shipped("suites") if not name.startswith("deep-")])
def test_the_shipped_results_are_this_codes(name):
    """Every arm runs one problem again, each on another seed. If this fails, see docs/architecture.md."""
    runs = runs_of(experiments.load(name, "suites"))
    stored = shipped.load(name, runs)
    if name == "classic-v1" and "Taxi-v4" not in gym.registry:
        pytest.skip("This Gymnasium has another Taxi.")
    assert {arm: len(results) for arm, results in stored.items()} == dict.fromkeys(runs, 30)
    for seed, (arm, run) in enumerate(runs.items()):
        if arm.endswith("-default"):  # its tuned namesake has the same code
            continue
        problems = (
            ["trial", "slip", "control"] if "trial" in run.settings["problems"] else list(run.settings["problems"])
        )
        problem = problems[seed % len(problems)]
        for by_problem in ("problems", "params_on"):
            run.settings[by_problem] = {key: value for key, value in run.settings[by_problem].items() if key == problem}
        again = execution.execute(run, seed)
        before = stored[arm][seed]
        for metric in (metric for metric in again.metrics if "/" in metric):
            assert again.metrics[metric] == pytest.approx(before.metrics[metric]), (arm, metric)
        np.testing.assert_allclose(again.curves[f"regret/{problem}"], before.curves[f"regret/{problem}"], atol=1e-6)


@pytest.mark.parametrize("name", SHIPPED)
def test_every_arm_that_learns_is_tuned_and_every_seed_has_its_own_world(name):
    described = yaml_files.read(experiments.find(name, "suites"))
    assert [arm for arm, own in described["arms"].items() if "tuned" not in own] == ["random"]
    for problem in described["settings"]["problems"].values():
        assert "{seed}" in str(problem["env"]["kwargs"]) or "Hanoi" in problem["env"]["id"]


def test_a_version_of_an_env_that_gymnasium_lacks_is_named():
    with pytest.raises(ValueError, match=r"has Taxi-v\d, but not Taxi-v99"):
        make_env(EnvConfig(id="Taxi-v99"), 0)

"""`bench` ranks several algorithms at once, takes over earlier runs, and tells how far it has come."""

import io
import re
import runpy
import time
from pathlib import Path

import numpy as np
import pytest
from rich.console import Console

from baselines import zoo
from baselines.zoo.commands import time_left
from baselines.zoo.config.schema import Experiment
from baselines.zoo.run import execution, progress
from baselines.zoo.run.runs import runs_of

SUITE = """
protocol: fair-suite
seeds: 2
settings:
  problems:
    line: {env: {id: Compose/Grid-v0, kwargs: {layout: [S..G], goal_reward: 0}}, steps: 60}
arms:
  flat: {algo: "mine:walk", params: {wasted: 3}, is_flat_learner: true}
  slow: {algo: "mine:idle", seeds: 1}
"""
MINE = """
def walk(env, seed, total_steps, wasted=1):
    while True:
        env.reset()
        for action in [3] * wasted + [1] * 3:
            env.step(action)

def idle(env, seed, total_steps):
    pass
"""


@pytest.fixture
def bench(command, no_figures, capsys):
    """Gives the number of runs that were done, each arm's regret, the folder, and all that was printed."""
    Path("suite.yaml").write_text(SUITE)
    Path("mine.py").write_text(MINE)

    def run(flags):
        assert command(f"bench {flags} --suite suite.yaml --jobs 1") == 0
        printed = capsys.readouterr().out
        folder = Path(re.search(r"Report: (.*)", printed)[1]).parent
        regrets = zoo.load_metrics(folder).query("metric == 'regret'").groupby("arm")["value"].mean().to_dict()
        return int(re.search(r"Runs to do: (\d+)", printed)[1]), regrets, folder, " ".join(printed.split())

    return run


def test_each_setting_is_an_arm_and_a_slow_arm_has_fewer_seeds(bench):
    n_runs, regrets, _, printed = bench("mine:walk --sweep wasted=[2,1]")
    assert (n_runs, regrets) == (2 * 3 + 1, {"walk wasted=2": 24, "walk wasted=1": 15, "flat": 30, "slow": 60})
    assert "How do your 2 arms rank on suite? walk wasted=1 ranks 1 of 4, the best of yours." in printed
    assert "times that of the best flat learner, flat." in printed
    assert "slow (1 seed)" in printed


@pytest.mark.parametrize(("flags", "n_runs"), [("", 2 + 3), ("--out same", 2)])
def test_an_algorithm_that_has_run_is_not_run_again_beside_another(bench, flags, n_runs):
    bench(f"mine:walk {flags}")
    assert bench(f"mine:walk mine:idle {flags}")[:2] == (n_runs, {"walk": 15, "idle": 60, "flat": 30, "slow": 60})


def test_an_earlier_version_joins_though_its_code_is_gone(bench):
    first, second = bench("mine:walk")[2], bench("mine:walk -p wasted=2")[2]
    Path("mine.py").write_text(MINE.replace("wasted=1", "wasted=0"))
    flags = f"mine:walk --join {first} --join {second}"
    expected = {"walk": 0, "walk (earlier 1)": 15, "walk wasted=2": 24, "flat": 30, "slow": 60}
    assert bench(flags)[:2] == (2 + 3, expected)
    assert bench(flags)[:2] == (0, expected)


def test_a_folder_can_join_the_report_that_takes_it_over(bench):
    def going(wasted):
        return lambda env, seed, total_steps: runpy.run_path("mine.py")["walk"](env, seed, total_steps, wasted)

    zoo.bench(going(1), "suite.yaml", jobs=1, out="same", name="a")
    frame = zoo.bench(going(2), "suite.yaml", jobs=1, out="same", name="a", join="same")
    regrets = frame.query("metric == 'regret'").groupby("arm")["value"].mean()
    assert (regrets["a"], regrets["a (earlier 1)"]) == (24, 15)


def test_runs_on_other_problems_do_not_join(bench, command, capsys):
    folder = bench("mine:walk")[2]
    Path("suite.yaml").write_text(SUITE.replace("steps: 60", "steps: 30"))
    assert command(f"bench mine:idle --suite suite.yaml --join {folder}") == 2
    assert "has no finished run" in capsys.readouterr().err
    assert bench("mine:walk")[1]["walk"] == 9


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("mine:walk mine:walk", "Two of the algorithms"),
        ("mine:walk mine:idle --name x", "single algorithm"),
        ("mine:walk --sweep wasted=1", "list of values"),
        ("mine:walk --sweep wasted=[1] -p wasted=2", "leave it out"),
        ("mine:walk --join nowhere", "holds no results"),
    ],
)
def test_mistakes_are_named(bench, command, capsys, flags, message):
    assert command(f"bench {flags} --suite suite.yaml") == 2
    assert message in capsys.readouterr().err


def test_the_time_left_follows_from_the_runs_shares():
    clock = iter([0, 300]).__next__
    tally = time_left.Tally(4, clock)
    for job, share in [(0, 0.5), (1, 1), (1, 0.9)]:
        tally.note(progress.Progress(job, share))
    assert str(tally) == "38% done, with 1 of 4 runs. About 8 minutes left."


def test_a_run_is_heard_from_while_it_lasts_also_in_a_log(monkeypatch):
    monkeypatch.setattr(progress, "_PERIOD", 0.01)
    monkeypatch.setattr(time_left, "_BETWEEN_LINES", 0)
    log = io.StringIO()

    def pause_halfway(env, seed, total_steps):
        env.reset()
        for _ in range(total_steps // 2):
            env.step(3)
        for _ in range(1000):
            if "50% done, with 0 of 1 runs." in log.getvalue():
                return
            time.sleep(0.01)
        raise AssertionError(log.getvalue())

    settings = {"problems": {"one": {"env": "Compose/Grid-v0", "steps": 10}}}
    suite = Experiment(name="s", protocol="fair-suite", settings=settings, arms={"a": {"algo": "m:f"}})
    with time_left.shown(1, Console(file=log)):
        assert execution.execute(runs_of(suite, {"a": pause_halfway})["a"], 0).metrics["steps"] == 5


def test_an_env_without_a_table_has_a_curve_of_its_returns():
    env = {"id": "MountainCar-v0", "kwargs": {"max_episode_steps": 7}}
    arms = {"a": {"algo": "dqn", "params": {"n_envs": 2}}}
    experiment = Experiment(name="e", env=env, settings={"steps": 80, "tests": 1}, arms=arms)
    steps, returns = execution.execute(runs_of(experiment)["a"], 0).curves["return"]
    assert steps[-1] == 80
    np.testing.assert_array_equal(returns, -7)

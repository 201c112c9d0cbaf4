"""A result folder never serves the runs of other code, other files or other libraries."""

import argparse
import importlib
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from baselines import zoo
from baselines.zoo.commands import tune
from baselines.zoo.config import experiments
from baselines.zoo.results.folders import Results
from baselines.zoo.run import execution, inputs, provenance
from baselines.zoo.run.processes import Pool
from baselines.zoo.run.runs import runs_of

SUITE = """
protocol: fair-suite
seeds: 1
settings: {problems: {one: {env: {id: Compose/Grid-v0, kwargs: {layout: [S.G]}}, steps: 40}}}
arms: {random: {algo: random, is_flat_planner: true}}
"""
BRIEFLY = "seeds: 1\nsettings: {steps: 20, tests: 1, test_limit: 5}"
MINE = """
from walking.choice import action

def learn(env, seed, total_steps):
    env.reset()
    while True:
        if any(env.step(action())[2:4]):
            env.reset()
"""


@pytest.fixture(autouse=True)
def _project(command, no_figures):
    Path("suite.yaml").write_text(SUITE)
    Path("mine.py").write_text(MINE)
    Path("walking").mkdir()
    Path("walking/choice.py").write_text("def action():\n    from . import settings\n    return settings.ACTION\n")
    head(3)
    yield
    for name in [name for name in sys.modules if name.startswith(("walking", "mine"))]:
        del sys.modules[name]


@pytest.fixture
def executed(monkeypatch):
    algos, execute = [], execution.execute
    monkeypatch.setattr(execution, "execute", lambda run, *rest: algos.append(run.algo) or execute(run, *rest))
    return algos


def head(action):
    Path("walking/settings.py").write_text(f"ACTION = {action}\n")


def regret(frame):
    return frame.query("arm == 'learn' and metric == 'regret'")["value"].item()


@pytest.mark.parametrize("out", [None, "out"])
def test_an_edit_three_imports_away_is_run_again(out, executed):
    def run():
        return regret(zoo.bench("mine:learn", "suite.yaml", jobs=1, out=out))

    assert (run(), run(), len(executed)) == (40, 40, 2)
    head(1)
    assert run() == 0
    if out:
        assert executed == ["mine:learn", "random", "mine:learn"]
        assert regret(zoo.load_metrics("out/suite/superseded/results_1")) == 40


def test_a_function_is_known_by_what_it_is_in_memory(monkeypatch, executed):
    def run():
        return regret(zoo.bench(mine.learn, "suite.yaml", jobs=1, out="out"))

    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    mine = importlib.import_module("mine")
    assert (run(), run(), len(executed)) == (40, 40, 2)
    mine.action = lambda: 1
    assert run() == 0


def test_workers_get_the_edit():
    Path("suite.yaml").write_text(SUITE.replace("algo: random", "algo: 'mine:learn'"))
    with execution.workers(2) as workers:
        for action, expected in [(3, 40), (1, 0)]:
            head(action)
            run = runs_of(experiments.load("suite.yaml"))["random"]
            ((_, result),) = workers.execute_all([(run, 0)])
            assert result.metrics["regret"] == expected


def test_all_that_is_left_out_of_the_packages_digest_exists():
    assert all((inputs.ROOT / name).exists() for name in provenance._ONLY_SHOWS_RESULTS)


def test_an_upgrade_runs_everything_again_and_loses_nothing(monkeypatch, executed, command):
    before = zoo.reproduce("suite.yaml", jobs=1)
    assert "other code" not in Path("results/report.html").read_text()
    monkeypatch.setattr(provenance, "package_digest", lambda: "newer")
    assert command("report results") == 0
    assert "made with other code" in Path("results/report.html").read_text()
    zoo.reproduce("suite.yaml", jobs=1)
    assert executed == ["random", "random"]
    assert zoo.load_metrics("results/suite/superseded/results_1").equals(before)
    assert "other code" not in Path("results/report.html").read_text()


def test_a_function_is_known_by_the_arguments_that_it_reads():
    args = argparse.Namespace(action=3)

    def learn(env, seed, total_steps):
        env.reset()
        while True:
            if any(env.step(args.action)[2:4]):
                env.reset()

    assert regret(zoo.bench(learn, "suite.yaml", jobs=1)) == 40
    args.action = 1
    assert regret(zoo.bench(learn, "suite.yaml", jobs=1)) == 0


def test_an_algorithm_in_a_package_imports_its_neighbours():
    Path("walking/inside.py").write_text(MINE.replace("walking.choice", ".choice"))
    assert regret(zoo.bench("walking.inside:learn", "suite.yaml", jobs=1)) == 40
    head(1)
    assert regret(zoo.bench("walking.inside:learn", "suite.yaml", jobs=1)) == 0


def test_an_edit_to_the_map_of_a_suite_gets_a_new_folder():
    Path("suite.yaml").write_text(SUITE.replace("[S.G]", "map.txt"))
    for row, expected in [("S.G", 40), ("G.S", 0)]:
        Path("map.txt").write_text(row)
        assert regret(zoo.bench("mine:learn", "suite.yaml", jobs=1)) == expected


def test_an_env_that_is_registered_anew_is_run_again(monkeypatch, executed):
    Path("own.yaml").write_text(f"env: Own-v0\n{BRIEFLY}\narms: {{a: {{algo: random}}}}")
    for row in ["S.G", "S.G", "S..G"]:
        spec = gym.envs.registration.EnvSpec("Own-v0", "compose_envs.envs.grid:GridEnv", kwargs={"layout": [row]})
        monkeypatch.setitem(gym.registry, "Own-v0", spec)
        zoo.reproduce("own.yaml", jobs=1)
    assert len(executed) == 2


def test_an_edit_to_a_swept_map_is_noticed():
    arms = "arms: {a: {algo: random, sweep: {env.layout: [map.txt]}}}"
    Path("own.yaml").write_text(f"env: Compose/Grid-v0\n{BRIEFLY}\n{arms}")
    Path("map.txt").write_text("S.G")
    zoo.reproduce("own.yaml", jobs=1)
    Path("map.txt").write_text("S..G")
    with pytest.raises(ValueError, match="another config"):
        zoo.reproduce("own.yaml", jobs=1)


KEEPS_WHAT_IT_READ = """
import importlib, pathlib

START = int(pathlib.Path("action.txt").read_text())

def learn(env, seed, total_steps):
    action = START + importlib.import_module("walking" + ".settings").ACTION - 3
    env.reset()
    while True:
        if any(env.step(action)[2:4]):
            env.reset()
"""


def test_a_file_read_on_import_and_a_module_loaded_by_name_are_noticed(executed, monkeypatch):
    def run():
        return regret(zoo.bench("mine:learn", "suite.yaml", jobs=1))

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("mine.py").write_text(KEEPS_WHAT_IT_READ)
    Path("action.txt").write_text("3")
    assert run() == 40
    Path("action.txt").write_text("1")
    assert run() == 0
    head(5)
    assert run() == 40
    assert executed == ["mine:learn", "random", "mine:learn", "mine:learn"]


def test_a_search_starts_again_after_an_edit_to_the_map_of_a_seed(command, executed):
    def runs_so_far():
        arguments = "--env-arg layout=map{seed}.txt --env-arg max_episode_steps=1 --steps 5 --setting tests=1"
        assert command(f"tune --algo q-learning --env Compose/Grid-v0 {arguments} --trials 1 --seeds 1 --jobs 1") == 0
        return len(executed)

    for seed in (0, tune.FIRST_SEED):
        Path(f"map{seed}.txt").write_text("S.G")
    assert (runs_so_far(), runs_so_far()) == (1, 1)
    Path(f"map{tune.FIRST_SEED}.txt").write_text("S..G")
    assert runs_so_far() == 2


def test_runs_keep_the_versions_of_the_machine_that_made_them(monkeypatch):
    experiment = experiments.load("suite.yaml")
    runs, here = runs_of(experiment), execution.Workers(Pool(1))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(inputs, "_version", lambda library: "0.1")
        ((_, result),) = here.execute_all([(runs["random"], 0)])
        Results.claim(Path("out"), experiment, runs).save("random", 0, result)
        assert Results.claim(Path("out"), experiment, runs).load("random", 0).inputs.versions["numpy"] == "0.1"
    assert Results.claim(Path("out"), experiment, runs).seeds("random") == []

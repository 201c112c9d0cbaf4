import os
import re
import signal
import subprocess
import sys
import time

import distributed
import numpy as np
import pandas as pd
import pytest

from baselines import zoo
from baselines.zoo.commands import preflight
from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.results import folders
from baselines.zoo.run import execution
from baselines.zoo.run.runs import runs_of

TINY = """
protocol: episodes
env: {id: Compose/Grid-v0, kwargs: {layout: dyna-maze, slip: 1e-1}}
settings: {episodes: 1e2}
seeds: 3
arms:
  flat: {algo: q-learning, params: {learning_rate: 5e-1}}
  slow: {algo: q-learning}
claims:
  - {text: A higher rate helps, checks: [{metric: regret, arm: flat, against: slow, above: 1}]}
figures: [{kind: means}]
"""
# A learner that waits, once, for the test to kill whatever is running it.
WAITING = """
import os, pathlib, time
from baselines import QLearning

class Waiting(QLearning):
    def learn_episodes(self, *args):
        flag = pathlib.Path({flag!r})
        if self.seed == 1 and flag.exists() and not flag.read_text():
            flag.write_text(str(os.getpid()))
            time.sleep(300)
        return super().learn_episodes(*args)
"""


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.yaml").write_text(TINY)
    return tmp_path / "tiny.yaml"


def metrics(out):
    return (out / "tiny" / "metrics.csv").read_text()


def wait_for(flag):
    for _ in range(3000):
        if flag.read_text():
            return int(flag.read_text())
        time.sleep(0.1)
    raise TimeoutError


def test_the_numbers_depend_on_nothing_but_config_and_seed(tmp_path, tiny):
    flag = tmp_path / "flag"
    (tmp_path / "waiting.py").write_text(WAITING.format(flag=str(flag)))
    without_figures = TINY.replace("kind: means", "kind: macro-tree")  # of which these arms have none
    tiny.write_text(without_figures.replace("slow: {algo: q-learning", "slow: {algo: waiting:Waiting"))
    zoo.reproduce(tiny, jobs=1, out=tmp_path / "one")
    expected = metrics(tmp_path / "one")
    assert expected.startswith("arm,seed,metric,value\nflat,0,regret,")
    zoo.reproduce(tiny, jobs=2, out=tmp_path / "two")
    assert metrics(tmp_path / "two") == expected

    flag.write_text("")
    command = [sys.executable, "-m", "baselines.zoo", "reproduce", tiny, "--out"]
    with subprocess.Popen([*command, tmp_path / "killed", "--jobs", "1"]) as process:
        wait_for(flag)
        with pytest.raises(ValueError, match="in use"):
            zoo.reproduce(tiny, out=tmp_path / "killed")
        process.kill()
    assert len(list((tmp_path / "killed").rglob("*.npz"))) == 3
    zoo.reproduce(tiny, jobs=1, out=tmp_path / "killed")
    assert metrics(tmp_path / "killed") == expected

    flag.write_text("")
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, subprocess.Popen([*command, tmp_path / "dask", "--scheduler", cluster.scheduler_address]) as process:
        worker = wait_for(flag)
        assert worker in [nanny.pid for nanny in cluster.workers.values()]
        os.kill(worker, signal.SIGKILL)
        assert process.wait(300) == 0
    assert metrics(tmp_path / "dask") == expected


@pytest.mark.usefixtures("no_figures")
def test_more_seeds_and_a_full_disk_cost_only_the_missing_runs(tmp_path, tiny, monkeypatch):
    seeds, execute, fsync = [], execution.execute, os.fsync

    def fill_disk(descriptor):
        if len(seeds) == 3:
            raise OSError(28, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(execution, "execute", lambda run, seed, job: seeds.append(seed) or execute(run, seed, job))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fill_disk)
        zoo.reproduce(tiny, 2, 1, tmp_path / "out")
    assert not list(tmp_path.rglob("*.partial"))
    zoo.reproduce(tiny, 2, 1, tmp_path / "out")
    frame = zoo.reproduce(tiny, 3, 1, tmp_path / "out")
    assert seeds == [0, 0, 1, 1, 1, 2, 2]
    pd.testing.assert_frame_equal(frame, zoo.load_metrics(tmp_path / "out"))
    before = metrics(tmp_path / "out")
    tiny.write_text(TINY.replace("5e-1", "0.4"))
    with pytest.raises(ValueError, match="another config"):
        zoo.reproduce(tiny, 3, 1, tmp_path / "out")
    assert metrics(tmp_path / "out") == before


def test_names_stay_text_and_inside_the_folder(tmp_path, tiny):
    name = "=1+1 <script>$x^{$</script>/../../up"
    tiny.write_text(f"name: ../outside\ntitle: <b>bold\n{TINY}".replace("flat", f"'{name}'"))
    zoo.reproduce(tiny, 2, 1, out := tmp_path / "a" / "out")
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["out"]
    page = (out / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|<b>bold|https?:", page)
    assert pd.read_csv(next(out.glob("*/metrics.csv")))["arm"][0] == "'" + name
    assert folders.safe_name("Arm") != folders.safe_name("arm")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds:", "seed:", "Did you mean 'seeds'"),
        ("episodes: 1e2", "episode: 5", "Did you mean 'episodes'"),
        ("episodes: 1e2", "episodes: 1.5", "integer"),
        ("learning_rate", "learningrate", "Did you mean 'learning_rate'"),
        ("5e-1", "5", "learning_rate must be"),
        ("slip:", "slipp:", "Did you mean 'slip'"),
        ("Grid-v0", "Gird-v0", "Did you mean 'Compose/Grid-v0'"),
        ("algo: q-learning}", "algo: qlearning}", "Did you mean 'q-learning'"),
        ("metric: regret", "metric: regrets", "Did you mean 'regret'"),
        ("  slow:", "  flat:", "Line 8.*repeated"),
        ("  slow:", "\tslow:", "not tabs"),
        ("seeds: 3", "seeds: !!python/object/apply:os.getcwd []", "constructor"),
        ("seeds: 3", "tuning: &a {b: *a}", "own anchor"),
        ("seeds: 3", "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "limit"),
        ("seeds: 3", "a: " + "[" * 999, "nesting"),
    ],
)
def test_a_bad_experiment_is_refused_before_anything_runs(tmp_path, tiny, old, new, message):
    tiny.write_text(TINY.replace(old, new))
    with pytest.raises(ValueError, match=message):
        zoo.reproduce(tiny, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_yaml_as_people_save_it(tiny):
    clean = experiments.load(tiny)
    tiny.write_bytes(("\ufeff\n\n" + TINY.replace("\n", "  \r\n")).encode())
    assert experiments.load(tiny) == clean
    assert yaml_files.parse("{a: 1e-5, b: 1e6, no: '1e3'}") == {"a": 0.00001, "b": 1_000_000, "no": "1e3"}


SHORT = {
    "composite": {"trials": 30},
    "shaping": {"first_trials": 30, "trials": 25},
    "episodes": {"episodes": 60},
    "chain": {"episodes": 20},
    "lifelong": {"tasks": 2, "episodes": 10},
    "mastery": {"budget": 300},
    "doom": {"tics": 2000, "epoch": 1000, "tests": 1},
    "pixels": {"tasks": 1, "episodes": 1, "tests": 1},
}


def test_every_protocol_runs_and_every_figure_is_drawn(tmp_path):
    arms = {"hmac-doom": "hmac-dqn", "lovr2-pixels": "lovr2", "cql-composite": "cq-l", "cql-shaping": "frozen"}
    arms |= {"hmac-grid": "hmac", "hmac-chain": "hmac", "lovr1-grid": "lovr1-9", "cql-tuned": "cq-l-plus"}
    expected = {}
    for name, arm in (arms | {"landmarks-scale": "lovr1 15"}).items():
        experiment = experiments.load(name)
        experiment.settings |= SHORT[experiment.protocol]
        experiment.arms, experiment.claims = (
            dict.fromkeys([arm, "twin"][: 1 + ("lovr1" in name)], experiment.arms[arm]),
            [],
        )
        experiment.highlight = None
        experiment.arms[arm].params |= {"phase_one_epochs": 1} if arm == "lovr2" else {}
        experiment.figures = [
            f.model_copy(update={"arms": []}) for f in experiment.figures if f.kind != "folds" or "lovr1" in name
        ]
        (tmp_path / f"{name}.yaml").write_bytes(yaml_files.dump(experiment.model_dump(exclude_defaults=True)))
        expected[name] = len(experiment.figures)
    frame = zoo.reproduce(sorted(tmp_path.glob("*.yaml")), 1, 1, tmp_path / "out")
    assert np.isfinite(frame["value"]).all()
    for pattern in ("figures/*.png", "figures/*.pdf"):
        assert {name: len(list((tmp_path / "out" / name).glob(pattern))) for name in expected} == expected


@pytest.mark.parametrize("name", yaml_files.shipped("experiments"))
def test_shipped_experiments_are_valid(name):
    experiment = experiments.load(name)
    runs = runs_of(experiment)
    assert experiment.claims
    preflight.check(experiment, {} if experiment.protocol == "pixels" or "scale" in name else runs)

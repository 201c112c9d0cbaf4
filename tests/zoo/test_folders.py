"""Result folders, studies and trained runs: damaged, oddly named, or on a full disk."""

import io
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from baselines import zoo
from baselines.zoo.commands import enjoy
from baselines.zoo.config.schema import Experiment
from baselines.zoo.results import folders
from baselines.zoo.results.folders import Results
from baselines.zoo.run.measuring.records import Result

V1, V2 = (Path(__file__).parents[1] / "fixtures" / version for version in ("v1", "v2"))
TUNE = "tune --algo q-learning --env Compose/Grid-v0 --env-arg layout=S.G --steps 20 --setting tests=1 --seeds 1"


def test_a_damaged_run_is_named_or_else_whole(tmp_path):
    results = Results(tmp_path, Experiment(name="e", arms={"a": {"algo": "random"}}))
    results.save("a", 0, Result({"regret": 3}, {"regret": ([1], [3])}, {}))
    path = tmp_path / "runs" / "a" / "0.npz"
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            found = results.load("a", 0)
        except ValueError as error:
            assert f"{path} is damaged" in str(error)
        else:
            assert (found.metrics, found.curves["regret"].tolist()) == ({"regret": 3}, [[1], [3]])


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("results/small/config.yaml", "report results"),
        ("results/small/config.yaml", "reproduce small.yaml --jobs 1"),
        ("run/config.yaml", "enjoy run"),
        ("run/model.zip", "train --resume run"),
    ],
)
@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.6])
def test_a_file_that_is_cut_short_is_named(command, capsys, name, line, share):
    shutil.copytree(V1, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("models"))
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(share * len(content))])
    assert command(line) == 2
    (error,) = capsys.readouterr().err.splitlines()
    assert str(Path(name)) in error


def test_a_study_is_kept_in_any_folder_and_named_when_damaged(command, capsys):
    folder = "a%41?b#[c]é"
    line = f"{TUNE} --trials 1 --jobs 1 --out {folder}"
    assert command(line) == 0
    (study,) = Path().rglob("*.db")
    assert os.listdir() == [folder] == [study.parts[0]]
    whole = study.read_bytes()
    for damaged in (b"text", whole[:5000], whole.replace(b'"protocol"', b'"protocol ')):
        study.write_bytes(damaged)
        assert command(line) == 2
        assert f"{study} is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["con", "NUL", "com1", "Lpt9", "aux!"])
def test_no_name_is_a_device_on_windows(name):
    assert folders.safe_name(name).partition(".")[0] not in ("con", "nul", "com1", "lpt9", "aux")


def test_a_stored_arm_with_the_name_of_a_device_opens(tmp_path):
    small = shutil.copytree(V1 / "results" / "small", tmp_path / "small")
    (small / "runs" / "flat").rename(small / "runs" / "aux")
    (small / "config.yaml").write_text((small / "config.yaml").read_text().replace("flat", "aux"))
    assert zoo.load_metrics(tmp_path).query("arm == 'aux'")["seed"].unique().tolist() == [0, 1]


def test_the_folders_of_both_kinds_of_suite_open_whole_and_are_ranked(command, capsys):
    shutil.copytree(V2 / "results", "results")
    frame = zoo.load_metrics("results")
    for name in ("first", "fair"):
        stored = pd.read_csv(V2 / "results" / name / "metrics.csv")
        both = stored.merge(frame.query("experiment == @name"), how="left", on=["arm", "seed", "metric"])
        np.testing.assert_allclose(both["value_y"], both["value_x"])
    relative = frame.query("experiment == 'first' and arm == 'random' and seed == 0 and metric == 'relative_regret'")
    assert relative["value"].item() == pytest.approx((270 / 192 * 17.75 / 16.45) ** 0.5)
    assert command("report results") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "0.74 [0.443, 1.24] times that of the best flat planner, random" in printed
    assert re.findall(r"<summary>(Published claims|Our own tests)", Path("results/report.html").read_text("utf-8")) == [
        "Published claims",
        "Our own tests",
    ]
    assert Path("results/first/figures/1-relative.png").exists()


def test_a_stored_run_may_name_its_agent_by_a_module_that_has_moved(command):
    config = shutil.copytree(V1 / "run", Path("run")) / "config.yaml"
    config.write_text(config.read_text().replace("algo: q-learning", "algo: baselines.algorithms.q_learning:QLearning"))
    assert "baselines.algorithms" in config.read_text()
    assert enjoy.enjoy(Path("run"), 1, 0, Path("run.gif"))[0] == [-5]


def test_python_prints_any_name_to_any_pipe_beside_explorers_files(command, monkeypatch):
    Path("e.yaml").write_text("env: Compose/Grid-v0\nsettings: {steps: 5}\narms: {ε: {algo: random}}", "utf-8")
    Path("results/e").mkdir(parents=True)
    Path("results/e/Thumbs.db").touch()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    zoo.reproduce("e.yaml", 1, 1)
    assert rb"return of \u03b5" in pipe.getvalue()


def test_a_video_that_fails_leaves_the_old_one(tmp_path):
    (path := tmp_path / "film.gif").write_bytes(b"old")
    with pytest.raises(TypeError):
        enjoy.save_video([np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4, 3), complex)], path, 8)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == {path: b"old"}

"""What a release stored must open in every later one. Never regenerate these files: add a folder for a new format."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import torch
from rich.console import Console

import baselines
from baselines import zoo
from baselines.rules import TabularAgent
from baselines.zoo.commands import enjoy
from baselines.zoo.report import page
from compose_envs import Landmarks, evaluate, solve

V1, V2, V3 = (Path(__file__).parent / "fixtures" / version for version in ("v1", "v2", "v3"))
MODELS = json.loads((V1 / "models" / "expected.json").read_text())
MODELS_3 = json.loads((V3 / "models" / "expected.json").read_text())
PLANNERS = json.loads((V2 / "planners" / "expected.json").read_text())
TABULAR = [name for name in MODELS if issubclass(getattr(baselines, name), TabularAgent)]


def load(folder, name, **settings):
    saved = json.loads((folder / "models" / "expected.json").read_text())[name]
    env = gym.make(saved["env"], **saved["kwargs"])
    return getattr(baselines, name).load(folder / "models" / name, env, **settings), saved


@pytest.mark.parametrize("folder", [V1, V2], ids=["v1", "v2"])
@pytest.mark.parametrize("name", MODELS)
def test_a_model_acts_as_it_did_and_trains_on(folder, name):
    model, saved = load(folder, name)
    actions = [model.predict(observation, deterministic=True)[0] for observation in saved["observations"]]
    assert (actions, getattr(model, "macros", None)) == (saved["actions"], saved["macros"])
    assert model.learn(20, reset_num_timesteps=False).num_timesteps >= saved["steps"] + 20


@pytest.mark.parametrize("name", MODELS_3)
def test_a_version_3_model_acts_as_it_did_and_trains_on(name):
    """A dash in a name comes before the agent's variant. The rules run as plain Python, which spares compiling."""
    saved, cls = MODELS_3[name], getattr(baselines, name.partition("-")[0])
    settings = {"debug": True} if issubclass(cls, TabularAgent) else {}
    model = cls.load(V3 / "models" / name, gym.make(saved["env"], **saved["kwargs"]), **settings)
    actions = [model.predict(observation, deterministic=True)[0] for observation in saved["observations"]]
    assert (actions, getattr(model, "macros", None)) == (saved["actions"], saved["macros"])
    assert model.learn(20, reset_num_timesteps=False).num_timesteps >= saved["steps"] + 20


@pytest.mark.parametrize("name", TABULAR)
def test_a_version_1_model_goes_on_as_under_version_1_also_once_saved_again(name):
    """The sums are those that the first release's code reaches from the same files."""
    expected = json.loads(Path(__file__).with_name("version_1_goes_on.json").read_text())[name]
    model, saved = load(V1, name, debug=True)
    model.save(file := io.BytesIO())
    stored = json.loads(zipfile.ZipFile(file).read("data"))
    assert stored["format_version"] == 3
    assert not {"_index", "_macros", "_entropy"} & set(stored)
    for one in (model, type(model).load(file, gym.make(saved["env"], **saved["kwargs"]))):
        one.learn(300, reset_num_timesteps=False)
        assert np.sqrt(np.abs(one.q_table)).sum() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", PLANNERS)
def test_a_version_2_planner_keeps_its_policy_and_its_counts_and_trains_on_to_the_optimum(name):
    saved, path = PLANNERS[name], V2 / "planners" / f"{name}.zip"
    env = gym.make(saved["env"], **saved["kwargs"])
    model = getattr(baselines, saved["agent"]).load(path, env)
    assert model.greedy_policy().tolist() == saved["policy"]
    old = torch.load(io.BytesIO(zipfile.ZipFile(path).read("policy.pth")))["_extra_state"]
    assert model.policy.arrays["counts"][0].sum() == old["counts"].sum() > 0
    assert not hasattr(model, "max_outcomes")

    model.learn(200_000, reset_num_timesteps=False).save(file := io.BytesIO())
    optimum = solve(env, horizon=saved["kwargs"]["max_episode_steps"]).start_value
    assert evaluate(env, type(model).load(file)) == pytest.approx(optimum, rel=0.05)


def test_landmarks_keep_their_values_and_their_map():
    landmarks, env = Landmarks.load(V1 / "landmarks.npz"), gym.make("Compose/Grid-v0", **MODELS["HMAC"]["kwargs"])
    np.testing.assert_array_equal(-landmarks.values[0], [3, 2, 1, 0, 4, 2, 1, 5, 4, 3, 2])
    assert baselines.LOVR("TablePolicy", env, landmarks=landmarks).phase_one_steps == 0


def test_a_result_folder_is_reported_on_and_extended(tmp_path):
    out = shutil.copytree(V1 / "results", tmp_path / "results")
    frame = zoo.reproduce(V1 / "small.yaml", 3, 1, out).drop(columns="experiment")
    stored = pd.read_csv(V1 / "results" / "small" / "metrics.csv")
    pd.testing.assert_frame_equal(frame.query("seed < 2").reset_index(drop=True), stored)
    assert set(frame["seed"]) == {0, 1, 2}
    assert (out / "small" / "figures" / "1-macro-tree.png").exists()


def test_a_result_folder_of_version_0_3_keeps_its_numbers_and_its_highlight(tmp_path):
    out = shutil.copytree(V3 / "results", tmp_path / "results")
    frame = page.write(out, Console(file=io.StringIO())).drop(columns="experiment")
    pd.testing.assert_frame_equal(frame, pd.read_csv(V3 / "results" / "small" / "metrics.csv"))
    assert "Macros give 1.6 times less regret." in (out / "report.html").read_text(encoding="utf-8")


def test_a_trained_run_is_enjoyed(tmp_path):
    assert enjoy.enjoy(V1 / "run", 1, 0, tmp_path / "run.gif")[0] == [-5]

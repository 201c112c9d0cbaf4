"""What a release stored must open in every later one. Never regenerate these files: add a folder for a new format."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import baselines
from baselines import zoo
from baselines.zoo import training
from compose_envs import Landmarks

V1 = Path(__file__).parent / "fixtures" / "v1"
MODELS = json.loads((V1 / "models" / "expected.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_a_model_acts_as_it_did_and_trains_on(name):
    saved = MODELS[name]
    model = getattr(baselines, name).load(V1 / "models" / name, gym.make(saved["env"], **saved["kwargs"]))
    actions = [model.predict(observation, deterministic=True)[0] for observation in saved["observations"]]
    assert (actions, getattr(model, "macros", None)) == (saved["actions"], saved["macros"])
    assert model.learn(20, reset_num_timesteps=False).num_timesteps >= saved["steps"] + 20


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


def test_a_trained_run_is_enjoyed(tmp_path):
    assert training.enjoy(V1 / "run", 1, 0, tmp_path / "run.gif")[0] == [-5]

"""A model opens after the modules and the attributes that it names have gone."""

import copy
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from small_agents import agent, saved

import baselines
from baselines import QLearning

V2 = Path(__file__).parent / "fixtures" / "v2"
MOVED = json.loads((V2 / "moved" / "expected.json").read_text())


@pytest.mark.parametrize("name", MOVED)
def test_a_model_that_names_a_moved_module_acts_as_it_did_and_is_saved_again(name):
    cls, stored = getattr(baselines, name), MOVED[name]
    model = cls.load(V2 / "moved" / name, gym.make(stored["env"], **stored["kwargs"]))
    for one in (model, cls.load(saved(model))):
        assert one.predict(np.array(stored["observations"]), deterministic=True)[0].tolist() == stored["actions"]
    assert model.learn(20, reset_num_timesteps=False).num_timesteps == stored["steps"] + 20


def test_an_attribute_that_no_longer_exists_is_dropped():
    path = V2.with_name("v1") / "models" / "CQLearning.zip"
    stored = json.loads(zipfile.ZipFile(path).read("data"))
    model = baselines.CQLearning.load(path)
    assert "epsilon" in stored
    assert not hasattr(model, "epsilon")
    assert model.temperature == stored["temperature"]


def test_a_file_needs_no_new_numpy(monkeypatch):
    """Before 2.3, this function took four arguments. The first release's LOVR files pass it five."""
    numeric = np._core.numeric
    read = numeric._frombuffer
    permuted = copy.deepcopy(np.arange(24.0).reshape(2, 3, 4).transpose(1, 0, 2))
    model = agent("QLearning", 0)
    model.extra = permuted
    file, raw = saved(model), pickle.dumps(permuted, 5)
    monkeypatch.setattr(numeric, "_frombuffer", lambda buffer, dtype, shape, order: read(buffer, dtype, shape, order))
    if b"_frombuffer" in raw:
        with pytest.raises(TypeError):
            pickle.loads(raw)
    assert np.array_equal(QLearning.load(file).extra, permuted)

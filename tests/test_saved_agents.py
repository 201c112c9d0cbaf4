"""What `save`, `load` and `set_parameters` carry over, on every agent."""

import io
import threading

import numpy as np
import pytest
import torch
from small_agents import agent, env_of, every_agent, saved
from stable_baselines3 import DQN

from baselines import QLearning


def behaviour(model, name):
    """Greedy actions along a fixed walk, and the macros that they stand for."""
    env, rng = model.wrap_env(env_of(name)), np.random.default_rng(0)
    observations = [env.reset(seed=0)[0]]
    for action in rng.integers(4, size=40):
        observation, _, terminated, truncated, _ = env.step(action)
        observations.append(env.reset()[0] if terminated or truncated else observation)
    return [int(model.predict(seen, deterministic=True)[0]) for seen in observations], getattr(model, "macros", None)


@every_agent
def test_save_works_at_any_moment(name):
    model, files = agent(name, 0), []

    def save_now(*_):
        if len(files) < 3:
            files.append((saved(model), model.num_timesteps))
        return True

    save_now()
    model.learn(200, save_now)
    for file, steps in [files[0], files[2], (saved(model), model.num_timesteps)]:
        loaded = type(model).load(file, env_of(name))
        assert loaded.num_timesteps == steps
    assert behaviour(loaded, name) == behaviour(model, name)
    assert loaded.learn(30, reset_num_timesteps=False).num_timesteps >= steps + 30


@every_agent
def test_a_save_that_fails_leaves_the_old_file(name, tmp_path):
    model = agent(name, 0)
    model.save(tmp_path / "model")
    old = (tmp_path / "model.zip").read_bytes()
    model.lock = threading.Lock()
    with pytest.raises(TypeError, match="pickle"):
        model.save(tmp_path / "model")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


@every_agent
@pytest.mark.parametrize("through_file", [False, True])
def test_set_parameters_makes_an_agent_act_like_another(name, through_file):
    trained, other = agent(name, 0).learn(400), agent(name, 1).learn(40)
    other.set_parameters(saved(trained) if through_file else trained.get_parameters())
    expected = behaviour(trained, name)
    assert behaviour(other, name) == expected
    assert other.learn(100, reset_num_timesteps=False).num_timesteps >= 140
    assert behaviour(trained, name) == expected


def test_parameters_from_a_file_leave_the_random_numbers_alone():
    file, model = saved(agent("SMDPDQN", 0)), agent("SMDPDQN", 1)
    draws = []
    for given in (model.get_parameters(), file):
        model.set_random_seed(5)
        model.set_parameters(given)
        draws.append((np.random.random(), torch.rand(1).item()))
    assert draws[0] == draws[1]


def test_parameters_are_tensors_and_a_table_is_a_snapshot():
    model = agent("HMAC", 0, capacity=99).learn(300)
    parameters, table, macros = model.get_parameters(), model.q_table.copy(), model.macros
    torch.save(parameters, file := io.BytesIO())
    assert model.learn(600).macros != macros
    for given in (parameters, torch.load(io.BytesIO(file.getvalue()), weights_only=True)):
        model.learn(50).set_parameters(given)
        assert np.array_equal(model.q_table, table)
        assert model.macros == macros


def test_parameters_that_do_not_fit_change_nothing():
    model = agent("CQLearning", 0).learn(300)
    before = behaviour(model, "CQLearning"), model.bias.tolist()
    with pytest.raises(RuntimeError, match="does not fit"):
        model.set_parameters(agent("CQLearning", 1, n_modules=2).learn(100).get_parameters())
    assert (behaviour(model, "CQLearning"), model.bias.tolist()) == before


def test_a_subclass_with_its_own_constructor_takes_parameters_from_a_file():
    class Mine(QLearning):
        def __init__(self, seed):
            super().__init__("TablePolicy", env_of("HMAC"), seed=seed)

    trained, other = Mine(0).learn(200), Mine(1)
    other.set_parameters(saved(trained))
    assert np.array_equal(other.q_table, trained.q_table)


@pytest.mark.parametrize("name", ["HMAC", "HMACDQN"])
def test_weights_without_their_macros_are_refused(name):
    model = agent(name, 0)
    weights = {key: part for key, part in model.get_parameters().items() if key != "structure"}
    with pytest.raises(ValueError, match="no `structure`"):
        model.set_parameters(weights)
    model.set_parameters(weights, exact_match=False)


def test_a_table_never_goes_to_another_device():
    """Nothing can be copied out of torch's device `meta`, as float64 cannot be put on Apple's `mps`."""
    model = agent("QLearning", 0).learn(50)
    assert np.array_equal(QLearning.load(saved(model), device="meta").q_table, model.q_table)
    assert QLearning("TablePolicy", env_of("HMAC"), device="cuda").device.type == "cpu"


def test_replay_buffers():
    model, stock = agent("SMDPDQN", 0).learn(60), DQN("MlpPolicy", env_of("SMDPDQN"), buffer_size=10)
    buffer, own, foreign = model.replay_buffer, io.BytesIO(), io.BytesIO()
    buffer.add(np.array([0]), np.array([1]), np.array([0]), np.array([-1]), np.array([False]), [{}])
    assert buffer.discounts[buffer.pos - 1] == pytest.approx(model.gamma)
    model.save_replay_buffer(own), stock.save_replay_buffer(foreign)
    model.load_replay_buffer(io.BytesIO(own.getvalue()))
    with pytest.raises(ValueError, match="no durations"):
        model.load_replay_buffer(io.BytesIO(foreign.getvalue()))
    assert np.array_equal(model.replay_buffer.discounts, buffer.discounts)

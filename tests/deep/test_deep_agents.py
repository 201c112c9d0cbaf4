import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from baselines import HMACDQN, LOVRDQN, SMDPDQN, UVFA, FrameCNN
from compose_envs.wrappers import MacroActions, OptionActions

QUICK = {"learning_rate": 5e-3, "buffer_size": 5000, "target_update_interval": 50, "seed": 0, "device": "cpu"}
LAYOUT = ["S...", ".##.", "...G"]
CNN = {"features_extractor_class": FrameCNN, "features_extractor_kwargs": {"convs": [(8, 1, 1)], "features_dim": 32}}


def small(**kwargs):
    return gym.make("Compose/GoalGrid-v0", **{"layout": LAYOUT, "max_episode_steps": 20} | kwargs)


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    ("policy", "env_id", "env_kwargs", "n_envs"),
    [
        ("MlpPolicy", "CartPole-v1", {}, 1),
        ("MultiInputPolicy", "Compose/Room-v0", {"max_episode_steps": 9}, 3),
        ("CnnPolicy", "Compose/Grid-v0", {"obs_type": "pixels", "layout": "four-rooms", "cell_pixels": 1}, 2),
    ],
)
def test_with_plain_actions_its_updates_are_stock_dqns(policy, env_id, env_kwargs, n_envs, fast):
    kwargs = {"buffer_size": 120, "learning_starts": 20, "target_update_interval": 50, "seed": 1, "device": "cpu"}
    kwargs["policy_kwargs"] = CNN if policy == "CnnPolicy" else None
    stock, ours = (
        cls(policy, make_vec_env(lambda: gym.make(env_id, **env_kwargs), n_envs), **kwargs, **more).learn(240)
        for cls, more in ((DQN, {}), (SMDPDQN, {"fast": fast}))
    )
    assert ours._n_updates == stock._n_updates > 0
    torch.testing.assert_close(ours.policy.state_dict(), stock.policy.state_dict(), rtol=0, atol=1e-5 if fast else 0)


def test_it_reaches_the_exact_values_with_macros_and_masks():
    gamma = 0.8
    env = MacroActions(gym.make("Compose/Grid-v0", layout=["S...G"], max_episode_steps=6), [[1, 1, 1]], capacity=2)
    env = OptionActions(env, [({1}, 1, {3})])
    kwargs = QUICK | {"learning_rate": lambda left: 0.05 * left, "policy_kwargs": {"net_arch": []}}
    model = SMDPDQN("MlpPolicy", env, gamma=gamma, exploration_final_eps=1, **kwargs)
    with torch.no_grad():
        for network in (model.q_net, model.q_net_target):
            network.q_net[0].bias[5] = 1e6  # the empty slot
    model.learn(6000)
    q = model.q_net(torch.arange(4)).detach().numpy()
    steps = np.array([[5, 4, 5, 5, 4], [4, 3, 4, 5, 3], [3, 2, 3, 4, 2], [2, 1, 2, 3, 1]])
    np.testing.assert_allclose(q[:, :5], -(1 - gamma**steps) / (1 - gamma), atol=0.02)
    assert q[1, 6] == pytest.approx(-(1 - gamma**3) / (1 - gamma), abs=0.02)
    stored = model.replay_buffer
    assert 5 not in stored.actions
    assert set(stored.observations[stored.actions == 6]) == {1}
    assert 5 not in model.predict(np.arange(4), deterministic=True)[0]
    assert model._n_updates == pytest.approx((6000 - 100) / 4, abs=3)


def test_a_new_macro_changes_no_value_and_no_transition():
    model = HMACDQN("MlpPolicy", small(), variant="thesis", greedy_every=None, **QUICK).learn(1500)
    values, stored = model.q_net(torch.arange(10)), model.replay_buffer.next_masks.copy()
    assert model.greedy_episode(model.wrap_env(small()))[-1]["is_success"]
    assert list(map(len, model.macros)) == [2]
    assert torch.equal(model.q_net(torch.arange(10)), values)
    np.testing.assert_array_equal(model.replay_buffer.next_masks, stored)


def test_each_agent_learns_and_goes_on_in_a_new_process(tmp_path):
    phase_one = {"landmarks": [(0, 3), (2, 0)], "phase_one_epochs": 200}
    expected = {}
    thesis = {"variant": "thesis", "capacity": 3}
    for cls, kwargs in {SMDPDQN: {"bf16": True}, HMACDQN: thesis, LOVRDQN: phase_one, UVFA: phase_one}.items():
        model = cls("MlpPolicy", small(), exploration_fraction=0.5, **QUICK, **kwargs)
        env = Monitor(model.wrap_env(small()))
        model.new_task(goal=(1, 3))
        model.learn(2000).save(tmp_path / cls.__name__)
        env.reset(options={"goal": (1, 3)})
        assert evaluate_policy(model, env, 1)[0] == -4, cls
        model.observation_space.seed(0)
        batch = np.array([model.observation_space.sample() for _ in range(20)])
        actions = model.predict(batch, deterministic=True)[0].tolist()
        expected[cls.__name__] = [batch.tolist(), actions, getattr(model, "macros", None), model.exploration_rate]
    assert expected["HMACDQN"][2]
    script = f"""
import json, sys, gymnasium as gym, numpy as np, baselines
for name, (batch, actions, macros, epsilon) in json.load(sys.stdin).items():
    model = getattr(baselines, name).load(name, gym.make("Compose/GoalGrid-v0", layout={LAYOUT}))
    assert model.predict(np.array(batch), deterministic=True)[0].tolist() == actions, name
    assert getattr(model, "macros", None) == macros
    updates = model._n_updates
    model.learn(200, reset_num_timesteps=False)
    assert model._n_updates > updates and model.exploration_rate == epsilon
    assert model.env.get_attr("goal") == [(1, 3)] or name == "SMDPDQN"
"""
    subprocess.run([sys.executable, "-c", script], input=json.dumps(expected), text=True, cwd=tmp_path, check=True)


@pytest.mark.parametrize("carry", [True, False])
def test_uvfa_carries_its_weights_or_returns_to_phase_one(carry):
    env = small(obs_type="pixels", cell_pixels=2)
    model = UVFA("CnnPolicy", env, carry=carry, landmarks=2, phase_one_epochs=5, policy_kwargs=CNN, **QUICK).learn(130)
    model.new_task(goal=(0, 3))
    same = all(map(torch.equal, model.q_net.parameters(), model.phase_one_net.parameters()))
    assert (same, model.replay_buffer.size()) == (not carry, 132 * carry)


def test_landmark_networks_fit_pixels_and_guide_reflection():
    env = small(obs_type="pixels", cell_pixels=2)
    model = LOVRDQN("CnnPolicy", env, landmarks=[(0, 0), (2, 3)], phase_one_epochs=1200, policy_kwargs=CNN, **QUICK)
    assert model.phase_one_error < 0.1
    assert model.eta == pytest.approx(2, abs=0.2)
    assert model.learn(4).replay_buffer.actions[:4, 0, 0].tolist() in ([1, 1, 1, 4], [2, 2, 1, 4])
    assert model.predict(env.reset()[0])[0] == 4


def test_a_model_from_a_cpu_trains_on_a_device_without_its_kernels(monkeypatch, tmp_path):
    """The CPU stands in for Apple's mps under an older torch."""
    model = SMDPDQN("MlpPolicy", "Compose/GridMacro-v0", buffer_size=99, learning_starts=4, device="cpu").learn(30)
    model.save(tmp_path / "model")
    assert model.policy.optimizer.param_groups[0]["fused"]
    monkeypatch.setattr("baselines.deep.smdp_dqn.has_fused_adam", lambda device: False)
    for lacking in ("torch.autocast", "torch._fused_adam_", "torch._foreach_norm"):
        monkeypatch.setattr(lacking, None)
    for test in ("_device_has_foreach_support", "_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, test, lambda *_: False)
    loaded = SMDPDQN.load(tmp_path / "model", "Compose/GridMacro-v0", device="cpu")
    assert loaded.learn(30, reset_num_timesteps=False)._n_updates > model._n_updates


def test_parameters_from_a_file_wake_no_gpu(monkeypatch, tmp_path):
    model = SMDPDQN("MlpPolicy", "Compose/Grid-v0", buffer_size=9, seed=0, device="cpu")
    model.save(tmp_path / "model")
    touched = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for name in ("get_rng_state", "set_rng_state", "manual_seed_all"):
        monkeypatch.setattr(torch.cuda, name, lambda *_, name=name: touched.append(name))
    model.set_parameters(tmp_path / "model")
    assert touched == []

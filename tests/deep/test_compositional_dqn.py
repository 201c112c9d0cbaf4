import math

import gymnasium as gym
import numpy as np
import pytest
import torch

from baselines import CompositionalDQN, FrameCNN
from baselines.algorithms.cql.parts.competition_losses import Transitions, exit_competition, value_competition
from compose_envs import evaluate, solve

CNN = {"features_extractor_class": FrameCNN, "features_extractor_kwargs": {"convs": [(8, 1, 1)], "features_dim": 32}}
POLICIES = {"factored": "MlpPolicy", "pixels": "CnnPolicy", "augmented": "MultiInputPolicy"}


def room(obs_type):
    kwargs = {"layout": ["A...", "....", ".#..", "...B"], "tasks": ["A", "B", "B > A"], "max_episode_steps": 30}
    return gym.make("Compose/Room-v0", obs_type=obs_type, **kwargs)


def agent(obs_type, **kwargs):
    network = CNN if obs_type == "pixels" else None
    return CompositionalDQN(
        POLICIES[obs_type], room(obs_type), buffer_size=5000, seed=0, policy_kwargs=network, **kwargs
    )


@pytest.mark.parametrize("obs_type", POLICIES)
@pytest.mark.parametrize("competition", ["exits", "values"])
def test_the_modules_see_only_the_world_and_the_gate_only_the_task(obs_type, competition, tmp_path):
    agent(obs_type, competition=competition).learn(120).save(tmp_path / "model")
    model, env = CompositionalDQN.load(tmp_path / "model"), room(obs_type).unwrapped
    observations = env.observations_of(np.array([1, 2, 16, 17]))  # two cells, in each of two tasks
    net, (batch, _) = model.q_net, model.policy.obs_to_tensor(observations)
    values, gates = net.module_values(net.world_features(batch)).detach(), model.gate(observations)
    assert torch.allclose(values[0], values[2]) and not torch.allclose(values[0], values[1])
    assert np.allclose(gates[0], gates[1]) and not np.allclose(gates[0], gates[2], rtol=1e-7)


def test_it_finds_the_decomposition_and_the_optimum():
    settings = {"learning_rate": 3e-3, "gamma": 0.9, "train_freq": 2, "target_update_interval": 50}
    model = agent("factored", n_modules=3, exploration_final_eps=0.3, **settings).learn(3000)
    contexts = {"A": [0, 0, 0], "B": [1, 0, 0], "B first": [2, 0, 0], "then A": [2, 0, 1]}
    module = {name: model.gate(np.array([1, 1, *context])).argmax() for name, context in contexts.items()}
    assert module["A"] == module["then A"] != module["B"] == module["B first"]
    assert evaluate(room("factored"), model) == pytest.approx(solve(room("factored")).start_value, abs=0.02)


def one_step(reward, ended=False, exits=False):
    columns = [torch.tensor([[value]]) for value in (0, reward, 0.5 * (not ended), ended, exits)]
    return Transitions(None, None, None, None, None, *columns)


def test_the_gradients_are_those_of_appendix_b():
    logits, values = torch.zeros(1, 2, requires_grad=True), torch.tensor([[1.0, 0.0]], requires_grad=True)
    value_competition(one_step(-1.0), logits.log_softmax(1), values, torch.full((1, 2), 6.0), 9, sigma=2).backward()
    first = 1 / (1 + math.exp(1 / 8 - 4 / 8))  # the posterior, for errors of 1 and 2
    assert (-values.grad[0]).tolist() == pytest.approx([first * 1 / 4, (1 - first) * 2 / 4])
    assert (-logits.grad[0]).tolist() == pytest.approx([first - 0.5, 0.5 - first])


@pytest.mark.parametrize(("ended", "targets"), [(False, [0.9, -0.1 + 0.5 * 0.4]), (True, [-0.1, 0])])
def test_only_the_module_that_owns_an_exit_is_paid_there(ended, targets):
    values, owners = torch.zeros(1, 2, requires_grad=True), torch.tensor([[30.0, -30.0]])
    batch = one_step(-0.1, ended, exits=True)
    exit_competition(batch, torch.zeros(1, 2).log_softmax(1), values, torch.full((1, 2), 0.4), 0.9, owners).backward()
    assert (-2 * values.grad[0]).tolist() == pytest.approx(targets, abs=1e-6)


@pytest.mark.parametrize("env_id", ["Compose/Grid-v0", "CartPole-v1"])
def test_an_env_without_tasks_is_refused(env_id):
    with pytest.raises(ValueError, match="cannot tell the task from the world"):
        CompositionalDQN("MlpPolicy", env_id)


def test_its_networks_load_by_themselves(tmp_path):
    settings = {"n_modules": 3, "buffer_size": 10, "policy_kwargs": {"gate_arch": [5]}}
    env = gym.make("Compose/Room-v0", obs_type="factored")
    model = CompositionalDQN("MlpPolicy", env, device="cpu", **settings)
    observations = np.array([env.reset(seed=seed)[0] for seed in range(20)])
    for network in (model.policy, model.q_net):
        network.save(tmp_path / "network")
        loaded = type(network).load(tmp_path / "network", device="cpu")
        assert loaded.predict(observations)[0].tolist() == model.predict(observations, deterministic=True)[0].tolist()


@pytest.mark.parametrize(("rewards", "payoff"), [({}, 0.95), ({"step_reward": -1, "success_reward": 5}, 4)])
def test_the_payoff_is_what_the_last_step_of_a_task_pays(rewards, payoff):
    env = gym.make("Compose/Room-v0", layout=["SA"], **rewards)
    env.reset()
    assert CompositionalDQN("MultiInputPolicy", env, buffer_size=10).payoff == env.step(1)[1] == payoff

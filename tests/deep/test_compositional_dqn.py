import math

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from baselines import CompositionalDQN, FrameCNN, TableVecEnv
from baselines.algorithms.cql.parts import competition_losses as losses
from baselines.algorithms.cql.parts.stage_table import NONE, StageTable
from compose_envs import evaluate, solve, success_rate

CNN = {"features_extractor_class": FrameCNN, "features_extractor_kwargs": {"convs": [(8, 1, 1)], "features_dim": 32}}
POLICIES = {"factored": "MlpPolicy", "pixels": "CnnPolicy", "augmented": "MultiInputPolicy"}


def room(obs_type):
    kwargs = {"layout": ["A...", "....", ".#..", "...B"], "tasks": ["A", "B", "B > A"], "max_episode_steps": 30}
    return gym.make(
        "Compose/Room-v0", obs_type=obs_type, **kwargs, **({"cell_pixels": 1} if obs_type == "pixels" else {})
    )


def agent(obs_type, **kwargs):
    network = CNN if obs_type == "pixels" else None
    return CompositionalDQN(
        POLICIES[obs_type], room(obs_type), buffer_size=5000, seed=0, policy_kwargs=network, **kwargs
    )


@pytest.mark.parametrize("obs_type", POLICIES)
@pytest.mark.parametrize("competition", ["exits", "values"])
def test_the_modules_see_only_the_world_and_the_gate_only_the_task(obs_type, competition, tmp_path):
    agent(obs_type, competition=competition, learning_starts=100).learn(120).save(tmp_path / "model")
    model, env = CompositionalDQN.load(tmp_path / "model"), room(obs_type).unwrapped
    observations = env.observations_of(np.array([1, 2, 16, 17]))  # two cells, in each of two tasks
    net, (batch, _) = model.q_net, model.policy.obs_to_tensor(observations)
    values, gates = net.module_values(net.world_features(batch)).detach(), model.gate(observations)
    assert torch.allclose(values[0], values[2]) and not torch.allclose(values[0], values[1])
    assert np.allclose(gates[0], gates[1]) and not np.allclose(gates[0], gates[2], rtol=1e-7)


def test_it_finds_the_decomposition_and_the_optimum():
    model = agent("factored", learning_starts=300, target_update_interval=50).learn(4000)
    modules = model.stage_modules(room("factored"))
    assert modules["B > A"] == modules["B"] + modules["A"]
    assert modules["A"] != modules["B"]
    beside_a, _ = model.policy.obs_to_tensor(np.array([0, 1, 0, 0, 0]))
    assert model.q_net(beside_a).max().item() == pytest.approx(0.95, abs=0.05)
    assert evaluate(room("factored"), model) == pytest.approx(solve(room("factored")).start_value, abs=0.02)


def test_tasks_that_it_has_never_had_take_a_few_episodes_also_after_loading(tmp_path):
    old, new = ["A > B", "C", "B > C"], ["C > A > B", "A > C > B", "B > A"]

    def letters(only):
        env = gym.make("Compose/Letters-v0", 30, size=4, n_letters=3, copies=1, levels=300, tasks=old + new)
        env.reset(options={"task": only, "keep": True})
        return env

    envs = TableVecEnv(letters(old), 16)
    envs.set_options({"task": old, "keep": True})
    CompositionalDQN("MultiInputPolicy", envs, seed=0).learn(6000).save(tmp_path / "model")
    model = CompositionalDQN.load(tmp_path / "model", letters(new))
    assert success_rate(letters(new), model) < 0.7
    model.learn(600, reset_num_timesteps=False)
    assert min(success_rate(letters(tasks), model) for tasks in (old, new)) > 0.9


def test_the_gate_is_right_under_a_normalizer():
    env = VecNormalize(DummyVecEnv([lambda: FlattenObservation(room("factored"))] * 4), norm_reward=False)
    model = CompositionalDQN("MlpPolicy", env, context_start=8, target_update_interval=50, seed=0).learn(8000)
    env.training = False
    assert evaluate_policy(model, VecMonitor(env), 40)[0] > solve(room("factored")).start_value - 0.1


def test_the_fast_path_computes_the_same():
    quick, plain = (agent("augmented", fast=fast, learning_starts=200).learn(216) for fast in (True, False))
    assert quick._n_updates == 2
    torch.testing.assert_close(quick.q_net.q_net.state_dict(), plain.q_net.q_net.state_dict(), rtol=0, atol=1e-4)


def one_step(reward, ended=False):
    columns = [torch.tensor([[value]]) for value in (0, reward, 0.5 * (not ended), ended)]
    return losses.Transitions(None, None, None, *columns)


def test_the_gradients_are_those_of_appendix_b():
    logits, values = torch.zeros(1, 2, requires_grad=True), torch.tensor([[1.0, 0.0]], requires_grad=True)
    targets = one_step(-1.0).going_on(torch.full((1, 2), 6.0))
    losses.value_competition(logits.log_softmax(1), values, targets, sigma=2).backward()
    first = 1 / (1 + math.exp(1 / 8 - 4 / 8))  # the posterior, for errors of 1 and 2
    assert (-values.grad[0]).tolist() == pytest.approx([first * 1 / 4, (1 - first) * 2 / 4])
    assert (-logits.grad[0]).tolist() == pytest.approx([first - 0.5, 0.5 - first])


@pytest.mark.parametrize(("ended", "targets"), [(False, [0.9, -0.1 + 0.5 * 0.4]), (True, [-0.1, -0.1])])
def test_only_the_module_that_owns_an_exit_is_paid_there(ended, targets):
    found = losses.module_targets(one_step(-0.1, ended), torch.full((1, 2), 0.4), torch.tensor([[1.0, 0.0]]), 0.9)
    assert found[0].tolist() == pytest.approx(targets)


def test_a_pair_goes_on_with_the_second_module_at_the_exit_of_the_first():
    own, second, is_exit = torch.full((1, 2), 0.4), torch.full((1, 2), 0.8), torch.tensor([[1.0, 0.0]])
    assert losses.pair_targets(one_step(-0.1), own, second, is_exit)[0].tolist() == pytest.approx([0.3, 0.1])


def test_the_steps_of_a_stage_add_up_by_bayes_rule_and_stages_with_the_same_modules_share_a_head():
    table = StageTable(n_modules=2, n_pairs=1, context_size=1)
    rows = table.rows_of([b"a", b"a", b"b", b"c", b"d"])
    table.weigh(rows, np.log([[0.9, 0.1], [0.5, 0.25], [0.01, 0.9], [0.9, 0.01], [0.01, 0.9]]))
    assert table.posterior(rows[:1])[0] == pytest.approx(np.array([0.45, 0.025]) / 0.475)
    table.note_exits(np.arange(4), np.array([1, 2, 3, NONE]), np.zeros((4, 1)))
    assert table.settle() == [0]
    assert np.array_equal(table.choices(np.arange(4)), [[0, 1, 0, 1], [0, NONE, 0, NONE]])
    assert table.settle() == []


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

"""The neural agents under SB3's vector wrappers, and on our own `TableVecEnv`."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import DtypeObservation, FlattenObservation
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from baselines import HMACDQN, LOVRDQN, SMDPDQN, UVFA, FrameCNN, TableVecEnv
from compose_envs import evaluate
from compose_envs.wrappers import MacroActions, OptionActions

pytestmark = pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")
QUICK = {"learning_rate": 5e-3, "buffer_size": 5000, "target_update_interval": 60, "seed": 0, "device": "cpu"}
PHASE_ONE = {"landmarks": [(0, 3), (2, 0)], "phase_one_epochs": 200}
AGENTS = {HMACDQN: {"variant": "thesis", "capacity": 3}, LOVRDQN: PHASE_ONE, UVFA: PHASE_ONE}
CNN = {"features_extractor_class": FrameCNN, "features_extractor_kwargs": {"convs": [(8, 1, 1)], "features_dim": 32}}


def small(**kwargs):
    return gym.make("compose_envs:Compose/GoalGrid-v0", layout=["S...", ".##.", "...G"], max_episode_steps=20, **kwargs)


def one_hot():
    return DtypeObservation(FlattenObservation(small()), np.float32)


STACKS = {
    "monitor": lambda: VecMonitor(DummyVecEnv([small] * 3)),
    "table": lambda: TableVecEnv(small(), 3),
    "normalized rewards": lambda: VecNormalize(VecMonitor(TableVecEnv(small(), 3)), norm_obs=False),
    "normalized": lambda: VecNormalize(DummyVecEnv([one_hot] * 3)),
    "stacked": lambda: VecFrameStack(TableVecEnv(one_hot(), 3), 2),
    "stacked, then normalized": lambda: VecNormalize(VecFrameStack(DummyVecEnv([one_hot] * 3), 2)),
    "normalized, then stacked": lambda: VecFrameStack(VecNormalize(TableVecEnv(one_hot(), 3)), 2),
}


def assert_reaches_a_new_goal(model):
    model.new_task(goal=(1, 3))
    model.learn(3000)
    if normalizer := model.get_vec_normalize_env():
        normalizer.training = False
    assert evaluate_policy(model, model.get_env(), 3, return_episode_rewards=True)[1][0] <= 6  # the best is 4


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.parametrize("cls", AGENTS)
def test_each_agent_learns_under_each_stack_and_goes_on_after_loading(cls, stack, tmp_path):
    env = STACKS[stack]()
    spaces = env.observation_space, env.action_space
    model = cls("MlpPolicy", env, exploration_fraction=0.5, train_freq=1, **QUICK, **AGENTS[cls])
    evaluation = model.wrap_env(STACKS[stack]())
    assert_reaches_a_new_goal(model)
    assert (env.observation_space, env.action_space) == spaces
    evaluation.reset()
    assert evaluation.get_attr("goal") == [(1, 3)] * 3

    model.save(tmp_path / "model")
    loaded = cls.load(tmp_path / "model", STACKS[stack]())
    batch = model.get_env().reset()
    np.testing.assert_equal(*(one.predict(batch, deterministic=True)[0] for one in (model, loaded)))
    callback = EvalCallback(evaluation, eval_freq=20, n_eval_episodes=1, verbose=0)
    assert loaded.learn(300, callback, reset_num_timesteps=False)._n_updates > model._n_updates
    assert loaded.env.get_attr("goal") == [(1, 3)] * 3


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("cls", AGENTS)
def test_envs_in_other_processes(cls):
    env = VecMonitor(SubprocVecEnv([small] * 2, start_method="fork"))
    assert_reaches_a_new_goal(cls("MlpPolicy", env, exploration_fraction=0.5, train_freq=1, **QUICK, **AGENTS[cls]))
    assert env.get_attr("goal") == [(1, 3)] * 2
    assert env.episode_count > 100
    env.close()


@pytest.mark.parametrize("cls", AGENTS)
def test_stacked_pixels(cls):
    env = VecFrameStack(TableVecEnv(small(obs_type="pixels", cell_pixels=5), 2), 2)
    kwargs = {name: 3 if name == "phase_one_epochs" else value for name, value in AGENTS[cls].items()}
    model = cls("CnnPolicy", env, policy_kwargs=CNN, **QUICK, **kwargs).learn(200)
    assert model.replay_buffer.observations.shape[2:] == (12 if cls is UVFA else 6, 15, 20)
    assert model._n_updates > 0


def test_the_users_wrappers_stay_the_ones_that_count():
    class Counting(VecEnvWrapper):
        n_steps = 0

        def reset(self):
            return self.venv.reset()

        def step_wait(self):
            self.n_steps += 1
            return self.venv.step_wait()

    env = VecNormalize(counting := Counting(DummyVecEnv([one_hot] * 2)))
    model = HMACDQN("MlpPolicy", env, variant="thesis", greedy_every=None, **QUICK).learn(40)
    assert (counting.n_steps, round(env.obs_rms.count)) == (20, 42)
    env.training = False
    model.learn(40)
    assert round(pickle.loads(pickle.dumps(model.get_vec_normalize_env())).obs_rms.count) == 42
    assert HMACDQN("MlpPolicy", env, variant="thesis", capacity=1, **QUICK).action_space.n == 5


@pytest.mark.parametrize("vectorise", [lambda make: DummyVecEnv([make] * 3), lambda make: TableVecEnv(make(), 3)])
def test_the_steps_inside_each_envs_reflection_are_stored(vectorise):
    env = vectorise(lambda: small(start=[(0, 0), (0, 1), (1, 0)]))
    model = LOVRDQN("MlpPolicy", env, landmarks=[(0, 0), (2, 3)], phase_one_epochs=500, **QUICK).learn(300)
    buffer, table = model.replay_buffer, small().unwrapped.P
    before, actions, after, dones = (
        column[: buffer.pos].ravel()
        for column in (buffer.observations, buffer.actions, buffer.next_observations, buffer.dones - buffer.timeouts)
    )
    assert 0 in before[actions < 4]  # there the agent itself can only reflect
    assert (actions == 4).any()
    for state, action, next_state, done in zip(before, actions, after, dones, strict=True):
        assert action == 4 or table[state][action] == [(1, next_state, -1, done)]


@pytest.mark.parametrize("wrap", [lambda env: env, VecMonitor, lambda env: VecNormalize(env, norm_obs=False)])
@pytest.mark.parametrize("vectorise", [lambda make: DummyVecEnv([make] * 3), lambda make: TableVecEnv(make(), 3)])
def test_returns_discounts_and_masks_are_those_worked_out_by_hand(vectorise, wrap):
    def make():
        corridor = gym.make("Compose/Grid-v0", layout=["S....G"], max_episode_steps=7)
        return OptionActions(corridor, [({0, 1}, 1, {3})])

    model = SMDPDQN("MlpPolicy", wrap(vectorise(make)), gamma=0.5, learning_starts=999, **QUICK).learn(600)
    buffer = model.replay_buffer
    before, after = (column[: buffer.pos, :, 0] for column in (buffer.observations, buffer.next_observations))
    is_option = buffer.actions[: buffer.pos, :, 0] == 4
    durations = np.where(is_option, after - before, 1)
    assert set(durations.ravel()) == {1, 2, 3}
    assert durations.sum() == model.num_timesteps
    np.testing.assert_allclose(buffer.discounts[: buffer.pos], 0.5**durations)
    np.testing.assert_allclose(buffer.rewards[: buffer.pos], -2 * (1 - 0.5**durations))
    np.testing.assert_equal(buffer.next_masks[: buffer.pos, :, 4], (after < 2) | (after == 5))
    np.testing.assert_equal((buffer.dones - buffer.timeouts)[: buffer.pos], after == 5)


def test_predict_knows_the_masks_of_normalized_observations(tmp_path):
    def make():
        return DtypeObservation(FlattenObservation(OptionActions(small(), [({0}, 1, {2})])), np.float32)

    env = VecNormalize(TableVecEnv(make(), 2))
    model = SMDPDQN("MlpPolicy", env, learning_starts=9999, **QUICK).learn(2000)
    with torch.no_grad():
        model.q_net.q_net[-1].bias[4] = 1e6
    model.save(tmp_path / "model")
    cells = env.normalize_obs(np.eye(10, dtype=np.float32)[:9])
    for one in (model, SMDPDQN.load(tmp_path / "model")):
        assert (one.predict(cells, deterministic=True)[0] == 4).tolist() == [True] + [False] * 8


@pytest.mark.parametrize(
    ("env_kwargs", "policy_kwargs", "max_grad_norm"),
    [
        ({"obs_type": "factored"}, {"activation_fn": torch.nn.Tanh, "net_arch": [9, 8, 7]}, 0.05),
        ({"obs_type": "pixels", "cell_pixels": 2}, {"net_arch": []}, 10),
        ({}, {"optimizer_class": torch.optim.SGD}, 10),
    ],
)
def test_gradients_without_autograd_are_autograds(env_kwargs, policy_kwargs, max_grad_norm):
    kwargs = QUICK | {"policy_kwargs": policy_kwargs, "max_grad_norm": max_grad_norm, "learning_rate": 1e-3}
    stock, ours = (
        cls("MlpPolicy", make_vec_env(lambda: small(goal_reward=5, **env_kwargs), 2), **kwargs).learn(300)
        for cls in (DQN, SMDPDQN)
    )
    assert ours._quick is not None
    torch.testing.assert_close(ours.policy.state_dict(), stock.policy.state_dict(), rtol=0, atol=2e-5)
    assert ours.logger.name_to_value["train/loss"] == pytest.approx(stock.logger.name_to_value["train/loss"], rel=1e-3)


def test_a_frozen_layer_and_a_hook_are_respected():
    calls = []
    frozen, hooked = (SMDPDQN("MlpPolicy", MacroActions(small(), [[1, 1]]), **QUICK) for _ in range(2))
    weight = frozen.q_net.q_net[0].weight.requires_grad_(False).clone()
    hooked.q_net.q_net[1].register_forward_hook(lambda *_: calls.append(1))
    frozen.learn(200), hooked.learn(200)
    assert torch.equal(frozen.q_net.q_net[0].weight, weight)
    assert len(calls) >= hooked._n_updates > 0


def test_uvfa_sees_the_same_whichever_side_of_a_stack_its_wrapper_is_on():
    model = UVFA("MlpPolicy", VecFrameStack(DummyVecEnv([one_hot]), 3), landmarks=2, phase_one_epochs=1, **QUICK)
    outside, inside = model.get_env(), VecFrameStack(DummyVecEnv([lambda: model.wrap_env(one_hot())]), 3)
    np.testing.assert_equal(outside.reset(), inside.reset())
    for action in np.random.default_rng(0).integers(4, size=(50, 1)):
        np.testing.assert_equal(outside.step(action), inside.step(action))
    with pytest.raises(ValueError, match="stack of frames"):
        evaluate(one_hot(), model)


@pytest.mark.parametrize("cls", AGENTS)
def test_the_exact_return_under_a_normalizer_is_the_one_that_is_earned(cls):
    model = cls("MlpPolicy", env := VecNormalize(DummyVecEnv([one_hot]), norm_reward=False), **QUICK, **AGENTS[cls])
    model.learn(1500)
    env.training = False
    assert evaluate(one_hot(), model) == evaluate_policy(model, model.get_env(), 1)[0] > -20


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_observation_wrapper_in_another_process_is_refused():
    env = SubprocVecEnv([one_hot], start_method="fork")
    for cls in (LOVRDQN, UVFA):
        with pytest.raises(ValueError, match="Use a DummyVecEnv"):
            cls("MlpPolicy", env)
    env.close()

"""What `SMDPDQN` adds to DQN: returns over several steps, bonuses, hindsight, and normalised layers and inputs."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from baselines import SMDPDQN, TableVecEnv
from baselines.deep.targets import lambda_returns
from compose_envs import evaluate, solve

SMALL = {"buffer_size": 4000, "target_update_interval": 50, "seed": 0, "device": "cpu"}
UNTRAINED = SMALL | {"learning_starts": 10**6}
EVERYTHING = {"n_steps": 3, "trace_decay": 0.8, "layer_norm": True, "center_inputs": True, "weight_decay": 0.1}


def test_a_lambda_return_by_hand():
    columns = [1.0, 2.0, 4.0], [0.5, 0.5, 0.5], [10.0, 20.0, 40.0], [0.25, 1.0, 0.0]
    last = 4 + 0.5 * 40
    middle = 2 + 0.5 * last
    assert lambda_returns(*(np.array(column)[:, None] for column in columns)) == 1 + 0.5 * (7.5 + 0.25 * middle)


@given(st.integers(1, 3), st.integers(5, 40), st.integers(0, 99))
def test_a_return_never_runs_into_the_next_episode_or_past_an_exploratory_action(n_envs, rows, seed):
    envs = TableVecEnv("Compose/Grid-v0", n_envs, layout=["S..G"], max_episode_steps=6)
    kwargs = {"buffer_size": rows * n_envs, "learning_rate": 0, "learning_starts": 0, "exploration_final_eps": 0.3}
    model = SMDPDQN("MlpPolicy", envs, n_steps=4, train_freq=52, seed=seed, **kwargs).learn(52 * n_envs)
    buffer = model.replay_buffer
    slots = tuple(np.indices((rows, n_envs)).reshape(2, -1))
    _, goes_on = buffer.onward(slots, 4)
    for row, env, length in zip(*slots, goes_on.sum(axis=0), strict=True):
        expected = 0
        while expected < 3 and not buffer.dones[(row + expected) % rows, env]:
            following = (row + expected + 1) % rows
            if following == buffer.pos or not buffer.is_greedy[following, env]:
                break
            expected += 1
        assert length == expected


def test_returns_of_several_steps_reach_the_optimal_values_in_spite_of_exploration():
    env = gym.make("Compose/Grid-v0", layout=["S...G"], max_episode_steps=8)
    kwargs = {"learning_rate": lambda left: 0.05 * left, "policy_kwargs": {"net_arch": []}, "train_freq": 1}
    model = SMDPDQN("MlpPolicy", env, gamma=0.8, n_steps=3, exploration_final_eps=0.5, **SMALL, **kwargs).learn(4000)
    values = model.q_net(torch.arange(4)).detach().numpy()
    np.testing.assert_allclose(values, solve(env, 0.8).q[:4], atol=0.03)


def test_the_novelty_bonus_is_paid_once_an_episode_for_each_observation():
    env = gym.make("Compose/Grid-v0", layout=["S..G"], max_episode_steps=7, goal_reward=0)
    buffer = SMDPDQN("MlpPolicy", env, novelty_bonus=0.25, **UNTRAINED).learn(200).replay_buffer
    seen = {0}
    for cell, reward, done in zip(buffer.next_observations.ravel()[:200], buffer.rewards, buffer.dones, strict=False):
        assert reward == -1 + 0.25 * (cell not in {*seen, 3})
        seen = {0} if done else seen | {cell}


def test_the_progress_bonus_is_paid_for_each_stage_but_the_last():
    env = gym.make("Compose/Letters-v0", levels=3, size=3, n_letters=3, tasks=["A > B > C"], step_reward=0)
    buffer = SMDPDQN("MultiInputPolicy", env, progress_bonus=0.5, **UNTRAINED).learn(300).replay_buffer
    before, after = (part["progress"].sum(axis=-1) for part in (buffer.observations, buffer.next_observations))
    assert {0, 0.5, 1} == set(buffer.rewards.ravel())
    np.testing.assert_array_equal(buffer.rewards, np.where(after == 3, 1, 0.5 * (after - before)))


def test_hindsight_learns_the_way_to_goals_that_were_never_set():
    kwargs = {"layout": ["....", ".##.", "....", ".###"], "max_episode_steps": 15}
    envs = TableVecEnv("Compose/GoalMaze-v0", 8, goal=(3, 0), **kwargs)
    settings = SMALL | {"learning_rate": 5e-3, "gamma": 0.9, "train_freq": 1, "batch_size": 64}
    model = SMDPDQN("MultiInputPolicy", envs, hindsight=0.8, exploration_final_eps=0.8, **settings).learn(12_000)
    anywhere = gym.make("Compose/GoalMaze-v0", start=(0, 3), **kwargs)
    assert evaluate(anywhere, model) > solve(anywhere).start_value - 0.5


def test_the_fast_path_and_a_stored_model_compute_the_same(tmp_path):
    def trained(fast):
        envs = TableVecEnv("Compose/Letters-v0", 4, levels=5, size=3, n_letters=2)
        return SMDPDQN("MultiInputPolicy", envs, fast=fast, novelty_bonus=0.1, **SMALL, **EVERYTHING).learn(400)

    quick, plain = trained(True), trained(False)
    assert quick.q_net.features_extractor.has_mean
    torch.testing.assert_close(quick.policy.state_dict(), plain.policy.state_dict(), rtol=0, atol=1e-4)
    quick.save(tmp_path / "model")
    loaded = SMDPDQN.load(tmp_path / "model", quick.get_env())
    torch.testing.assert_close(loaded.policy.state_dict(), quick.policy.state_dict(), rtol=0, atol=0)
    assert {name: getattr(loaded, name) for name in EVERYTHING} == EVERYTHING
    assert loaded.learn(200)._n_updates > quick._n_updates


def test_a_normalizer_leaves_the_whole_numbers_of_a_last_observation_whole():
    env = FlattenObservation(gym.make("Compose/Grid-v0", layout=["S..G"], max_episode_steps=4))
    model = SMDPDQN("MlpPolicy", VecNormalize(DummyVecEnv([lambda: env]), clip_obs=1e6), **UNTRAINED).learn(200)
    assert (model.replay_buffer.next_observations[:200].sum(axis=-1) == 1).all()


def test_only_the_stages_that_were_played_get_heads_and_a_file_keeps_them(tmp_path):
    env = gym.make("Compose/Letters-v0", size=3, n_letters=3, tasks=["A", "B > C"])
    model = SMDPDQN("StagePolicy", TableVecEnv(env, 4), **SMALL, **EVERYTHING).learn(600)
    has_learnt = model.q_net.heads.weight.any(dim=1).view(2, -1)
    assert has_learnt.tolist() == [[True, False, False, False], [True, True, False, False]]
    model.save(tmp_path / "model")
    assert evaluate(env, SMDPDQN.load(tmp_path / "model")) == evaluate(env, model)
    with pytest.raises(ValueError, match="composite env"):
        SMDPDQN("StagePolicy", gym.make("Compose/Grid-v0"))


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"hindsight": 0.5}, "achieved_goal"),
        ({"progress_bonus": 1}, "composite env"),
        ({"trace_decay": 0.5}, "n_steps is 1"),
        ({"novelty_bonus": -1}, "novelty_bonus"),
        ({"weight_decay": 0.1, "policy_kwargs": {"optimizer_class": torch.optim.SGD}}, "optimizer"),
    ],
)
def test_what_cannot_work_is_refused(kwargs, message):
    with pytest.raises(ValueError, match=message):
        SMDPDQN("MlpPolicy", gym.make("Compose/Grid-v0"), **kwargs)

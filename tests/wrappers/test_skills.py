"""Macros, options and trained skills over continuous actions."""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from baselines import QLearning
from compose_envs.wrappers import MacroActions, Option, OptionActions, Skill


def pendulum():
    return gym.make("Pendulum-v1", max_episode_steps=9)


def by_hand(choose, steps):
    env, total = pendulum(), 0.0
    observation, _ = env.reset(seed=0)
    for step in range(steps):
        observation, reward, *_ = env.step(np.array(choose(step, observation), np.float32))
        total += reward
    return observation.tolist(), pytest.approx(total), steps


def outcome(env, action):
    env.reset(seed=0)
    observation, reward, _, _, info = env.step(action)
    return observation.tolist(), reward, info["duration"]


def test_macros_over_a_box():
    env = MacroActions(pendulum(), [[[2.0], [-1.0], [0.5]]], capacity=2)
    assert env.action_space == gym.spaces.Discrete(2)
    assert env.reset()[1]["action_mask"].tolist() == [1, 0]
    assert outcome(env, 0) == by_hand(lambda step, _: [(2, -1, 0.5)[step]], 3)
    assert env.add_macro([1.0] * 20) == 1
    assert outcome(gym.make(env.spec), 1) == by_hand(lambda *_: [1], 9)
    assert outcome(MacroActions(env, [[0, 0]]), 2) == by_hand(lambda step, _: [(2, -1, 0.5)[step % 3]], 6)


def test_options_over_a_box():
    damp = Option(None, lambda observation: [-observation[2] / 4], 0.0)
    env = OptionActions(pendulum(), [damp, Option(None, [1.5], 1.0)])
    assert outcome(env, 0) == by_hand(lambda _, observation: [-observation[2] / 4], 9)
    assert outcome(gym.make(env.spec), 1) == by_hand(lambda *_: [1.5], 1)


def test_a_table_learns_to_choose_among_continuous_macros():
    sign = gym.wrappers.TransformObservation(pendulum(), lambda seen: int(seen[2] > 0), gym.spaces.Discrete(2))
    costly = gym.wrappers.TransformReward(sign, lambda _: -(sign.unwrapped.last_u**2))
    model = QLearning("TablePolicy", MacroActions(costly, [[2.0, 2.0], [1.0]]), 1, gamma=0, epsilon=1, seed=0).learn(
        300
    )
    assert model.q_table.tolist() == [[-4, -1]] * 2  # with γ = 0, only a macro's first step counts


def test_a_skill_has_its_own_observations_statistics_and_limit(tmp_path):
    def observe(observation):
        return observation[1:]

    def lesson():
        return gym.wrappers.TransformObservation(pendulum(), observe, gym.spaces.Box(-8, 8, (2,)))

    envs = VecNormalize(make_vec_env(lesson, seed=0))
    model = PPO("MlpPolicy", envs, n_steps=32, batch_size=32, n_epochs=1, seed=0, device="cpu").learn(32)
    mean, deviation = envs.obs_rms.mean.copy(), np.sqrt(envs.obs_rms.var + 1e-8)
    envs.save(tmp_path / "statistics.pkl")
    model.save(tmp_path / "model")
    loaded = PPO.load(tmp_path / "model", device="cpu")
    skills = [
        Skill(model, observe, max_steps=4),
        Skill(loaded, observe, tmp_path / "statistics.pkl", 4),
        Skill(loaded, observe, None, 4),
    ]
    envs.obs_rms.mean += 5  # as further training would
    env = OptionActions(pendulum(), [(None, skill, 0.0) for skill in skills])
    expected = by_hand(lambda _, seen: model.predict((observe(seen) - mean) / deviation, deterministic=True)[0], 4)
    assert outcome(env, 0) == outcome(gym.make(env.spec), 1) == expected != outcome(env, 2)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: MacroActions(pendulum(), [[[3.0]]]), "must be in Box"),
        (lambda: MacroActions(pendulum(), [[[1.0, 1.0]]]), "must be in Box"),
        (lambda: OptionActions(pendulum(), []), "at least one"),
        (lambda: outcome(OptionActions(pendulum(), [(lambda _: False, [0.0], 1.0)]), 0), "No option can start"),
        (lambda: outcome(OptionActions(pendulum(), [(None, lambda _: np.nan, 1.0)]), 0), "must be in Box"),
        (lambda: Skill(PPO), "trained model"),
        (lambda: Skill(QLearning("TablePolicy", "Compose/Grid-v0"), normalize=True), "VecNormalize"),
        (lambda: Skill(QLearning("TablePolicy", "Compose/Grid-v0"), max_steps=0), "max_steps"),
    ],
)
def test_bad_input(use, message):
    with pytest.raises(ValueError, match=message):
        use()


def test_the_example_trains_both_skills_and_the_chooser(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["example", "500"])
    source = (Path(__file__).parents[2] / "examples" / "pendulum_skills.py").read_text()
    exec(compile(source.replace("n_episodes=20", "n_episodes=1"), "example", "exec"), names := {})
    assert all(model._n_updates for model in [names["model"], *(skill.policy.model for skill in names["skills"])])
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == [
        "Only swing",
        "Only balance",
        "Choosing",
    ]

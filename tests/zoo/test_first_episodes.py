"""A budget of episodes that many envs share, and the agent that only ever takes one action."""

import gymnasium as gym
import numpy as np
import pytest

from baselines import SMDPDQN, TableVecEnv
from baselines.algorithms.flat_learners.fixed_action import FixedAction
from baselines.zoo.run.measuring.first_episodes import FirstEpisodes
from compose_envs import evaluate
from compose_envs.wrappers import RecordRegret


def walker(env):
    return SMDPDQN("MlpPolicy", env, learning_starts=10**9, buffer_size=100, seed=0)


def test_on_one_env_the_episodes_are_those_that_the_env_records():
    env = RecordRegret(gym.make("Compose/Grid-v0", layout=["S.G.S", "S...."], max_episode_steps=20))
    walker(env).learn(10**6, episodes := FirstEpisodes(12))
    assert (episodes.starts.tolist(), episodes.lengths.tolist()) == (env.starts, env.lengths)
    np.testing.assert_array_equal(env.optimal_values()[episodes.starts] - episodes.returns, env.regrets)


def test_on_many_envs_long_episodes_count_as_much_as_short_ones():
    """A step ends the episode with a chance of 1/4, so the mean length is 4. The first to end would have about 1.4."""
    model = walker(TableVecEnv("Compose/Grid-v0", 1000, layout=["SG"]))
    model.learn(10**6, episodes := FirstEpisodes(1500))
    assert episodes.lengths.min() == 1
    assert episodes.lengths.mean() == pytest.approx(4, abs=0.3)
    np.testing.assert_array_equal(episodes.returns, -episodes.lengths)


def test_a_fixed_action_is_played_in_training_and_after_loading(tmp_path):
    env = RecordRegret(gym.make("Compose/Grid-v0", layout=["S..G"]))
    FixedAction("MlpPolicy", env, action=1).learn(6).save(tmp_path / "right")
    assert env.lengths == [3, 3]
    assert evaluate(env, FixedAction.load(tmp_path / "right")) == -3
    with pytest.raises(ValueError, match="action"):
        FixedAction("MlpPolicy", env, action=4)

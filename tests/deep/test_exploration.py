"""Exploring at revisits, recalling successes, and the macros with which `HMACDQN` explores."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from baselines import HMACDQN, SMDPDQN, CompositionalDQN, TableVecEnv, zoo
from baselines.algorithms.hmac.parts.mining import MacroRunner, mine
from baselines.deep.recall import NONE, Recall, without_loops
from compose_envs import evaluate, solve
from compose_envs.wrappers.macro_set import empty_macros

RIGHT, LEFT = 1, 3


def always_left(env, **kwargs):
    """Its network never learns, so every other action is exploration's."""
    still = {"learning_rate": 0, "learning_starts": 0, "exploration_initial_eps": 0, "exploration_final_eps": 0}
    model = SMDPDQN("MlpPolicy", env, buffer_size=500, seed=0, **still, **kwargs)
    with torch.no_grad():
        model.q_net.q_net[-1].bias[LEFT] = 1e3
    return model


def test_it_explores_only_where_its_episode_has_been_before():
    env = gym.make("Compose/Grid-v0", layout=["..S..G"], max_episode_steps=9)
    buffer, seen, is_explored = always_left(env, revisit_eps=1).learn(400).replay_buffer, set(), []
    for cell, action, done in zip(
        buffer.observations.ravel()[:400], buffer.actions.ravel(), buffer.dones, strict=False
    ):
        assert action == LEFT or cell in seen
        is_explored.append(action != LEFT)
        seen = set() if done else seen | {cell}
    assert 0.3 < np.mean(is_explored) < 0.75


class Trap(gym.Env):
    """Right ends the episode with some reward, and does not say whether that is a success."""

    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(4)

    def __init__(self, reward):
        self.reward = reward

    def reset(self, **_):
        return 0, {}

    def step(self, action):
        return 0, self.reward if action == RIGHT else -1, action == RIGHT, False, {}


@pytest.mark.parametrize(("reward", "is_repeated"), [(5, True), (-1, True), (-100, False)])
def test_it_recalls_a_success_but_no_penalty(reward, is_repeated):
    model = always_left(gym.wrappers.TimeLimit(Trap(reward), 50), revisit_eps=0.1, recall=1).learn(400)
    assert (model.replay_buffer.dones[300:400].sum() == 50) == is_repeated


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30))
def test_a_path_without_loops_has_the_same_ends_and_only_steps_that_were_taken(sights):
    path = without_loops((sight, step) for step, sight in enumerate(sights))
    steps = list(path.values())
    assert (next(iter(path)), steps[-1]) == (sights[0], len(sights) - 1)
    assert [sights[step + 1] for step in steps[:-1]] == list(path)[1:]


def test_the_shortest_way_is_recalled_once_an_episode_if_it_is_allowed():
    recall, masks, asks = Recall(), np.ones((1, 9), bool), np.ones(1, bool)
    recall.start_episodes(1)
    for episode, has_succeeded in ([(7, 1), (8, 2)], True), ([(7, 3), (9, 4), (8, 2)], True), ([(7, 5)], False):
        for sight, action in episode:
            recall.note([sight], np.array([action]))
        recall.end_episode(0, has_succeeded)
    assert [recall.actions([sight], masks, asks)[0] for sight in (7, 7, 9, 6)] == [1, NONE, 4, NONE]
    assert recall.actions([8], masks & (np.arange(9) != 2), asks)[0] == NONE


def test_mining_by_hand():
    macros = empty_macros(3, capacity=4, max_length=3)
    shares = mine([[0, 1, 2, 0, 1], [2, 0, 1, 2], [0, 1, 2]], macros)
    assert macros.unrolled(0) == [[0, 1], [0, 1, 2]]
    assert macros.parents[3:5].tolist() == [[0, 1], [3, 2]]
    assert shares == pytest.approx([1 / 6, 1 / 6, 1 / 6 + 1 / 10, 1 / 10, 3 / 10, 0, 0])


@given(st.lists(st.lists(st.integers(0, 2), max_size=12), max_size=5), st.integers(0, 6), st.integers(2, 6))
def test_every_macro_occurs_in_a_path_and_fits(paths, capacity, max_length):
    macros = empty_macros(3, capacity, max_length)
    assert mine(paths, macros).sum() == pytest.approx(1)
    found = list(map(bytes, macros.unrolled(0)))
    assert len(set(found)) == len(found) <= capacity
    assert all(len(macro) <= max_length and any(macro in bytes(path) for path in paths) for macro in found)


def test_a_macro_runs_to_its_end_unless_a_step_is_forbidden():
    macros, runner = empty_macros(3, 2, 3), MacroRunner(2)
    mine([[0, 1, 2]] * 2, macros)
    masks, drawn = np.array([[True, True, True], [True, False, True]]), np.array([4, 4])
    taken = [runner.actions(macros, drawn, np.full(2, step == 0), masks).tolist() for step in range(4)]
    assert taken == [[0, 0], [1, NONE], [2, NONE], [NONE, NONE]]


def test_hmac_dqn_learns_by_default_and_keeps_its_macros(tmp_path):
    env = gym.make("Compose/Grid-v0", layout=["S......G"], max_episode_steps=30)
    model = HMACDQN("MlpPolicy", TableVecEnv(env, 16), seed=0).learn(5000)
    assert evaluate(env, model) == solve(env).start_value
    assert model.action_space == env.action_space
    assert {action for macro in model.macros for action in macro} == {RIGHT}
    assert model.greedy_episode(model.wrap_env(env))[-1]["is_success"]
    model.save(tmp_path / "model")
    loaded, other = HMACDQN.load(tmp_path / "model", env), HMACDQN("MlpPolicy", env)
    other.set_parameters(model.get_parameters())
    for one in loaded, other:
        one.new_task(goal=(0, 0), start=(0, 7))
        one.learn(20, reset_num_timesteps=False)._mine()
        assert (one.macros, one.macro_shares) == (model.macros, model.macro_shares)
    mean = loaded.q_net.features_extractor.mean
    assert mean.equal(model.q_net.features_extractor.mean)
    model.save_replay_buffer(tmp_path / "buffer")
    with pytest.raises(ValueError, match="buffer for 16 envs"):
        loaded.load_replay_buffer(tmp_path / "buffer")
    assert "right x4" in [label.get_text() for label in zoo.draw_learnt(model, env).axes[0].get_yticklabels()]


def test_the_defaults_give_way_to_what_is_given():
    network = {"activation_fn": torch.nn.Tanh, "net_arch": [5]}
    model = CompositionalDQN("MultiInputPolicy", "Compose/Room-v0", 0.5, 99, policy_kwargs=network, exploration_steps=9)
    assert (model.learning_rate, model.buffer_size, model.layer_norm, model.policy.net_arch) == (0.5, 99, False, [5])
    assert model.revisit_eps > 0 == HMACDQN("MlpPolicy", "Compose/Grid-v0", variant="thesis", buffer_size=9).revisit_eps

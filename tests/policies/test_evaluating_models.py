"""Exact returns against the means of episodes that are really played."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from baselines import HMAC, HRM, LOVR, UVFA, QLearning
from baselines.zoo.run.measuring import playing
from compose_envs import evaluate, success_rate
from compose_envs.wrappers import Option, OptionActions

SMALL = {"layout": ["S...", ".#..", "...G"], "max_episode_steps": 12}
ROOM = {"layout": ["A..", ".#.", "..B"], "tasks": ["A", "A > B", "A & B"], "max_episode_steps": 12}
LANDMARKS = {"landmarks": [(0, 3), (2, 1)], "phase_one_steps": 3000}


def grid(name="Grid", **kwargs):
    return gym.make(f"Compose/{name}-v0", **SMALL | {"slip": 0.2} | kwargs)


def drifting():
    return OptionActions(grid(), [Option({0, 1, 2}, 1, 0.3), Option(None, 2, {7, 9, 10})])


class Always:
    def __init__(self, action):
        self.action = action

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        return np.full(np.shape(observation), self.action), None


def tabular(cls, steps=1500, **kwargs):
    return lambda env: cls("TablePolicy", env, seed=0, compiled=False, **kwargs).learn(steps)


CASES = {
    "q-learning": (lambda: gym.make("Compose/Room-v0", slip=0.2, **ROOM), tabular(QLearning)),
    "hrm, which has a memory": (lambda: gym.make("Compose/Room-v0", slip=0.2, **ROOM), tabular(HRM)),
    "macros": (lambda: grid("GridMacro"), tabular(QLearning, option_init=5, steps=100)),
    "hmac": (grid, tabular(HMAC, q_init=-20)),
    "options": (drifting, tabular(QLearning, q_init=-20, option_init=0, steps=100)),
    "a masked option": (drifting, lambda env: Always(4)),
    "lovr1": (lambda: grid("GoalGrid"), tabular(LOVR, option_init=50, steps=150, **LANDMARKS)),
    "lovr2": (lambda: grid("GoalGrid"), tabular(LOVR, variant="lovr2", **LANDMARKS)),
}


@pytest.mark.parametrize("name", CASES)
def test_the_exact_return_is_the_mean_of_many_episodes(name):
    make, train = CASES[name]
    model = train(make())
    env = playing.env_for(model, make())
    env.reset(seed=0)
    episodes = [playing.play(model, env) for _ in range(300)]
    returns, wins = np.transpose([(total, infos[-1]["is_success"]) for total, infos in episodes])
    assert evaluate(make(), model) == pytest.approx(returns.mean(), abs=4 * returns.std() / 300**0.5 + 1e-3)
    assert success_rate(make(), model) == pytest.approx(wins.mean(), abs=0.1)


@pytest.mark.parametrize(
    ("make", "build"),
    [
        (lambda: grid(slip=0, obs_type="pixels"), lambda env: DQN("CnnPolicy", env, buffer_size=10, seed=0)),
        (lambda: grid(slip=0), lambda env: RecurrentPPO("MlpLstmPolicy", env, seed=0)),
        (lambda: gym.make("Compose/Hanoi-v0", n_disks=1), lambda env: MaskablePPO("MlpPolicy", env, seed=1)),
        (
            lambda: grid("GoalGrid", slip=0),
            lambda env: UVFA("MlpPolicy", env, landmarks=[(2, 3)], buffer_size=10, seed=0),
        ),
    ],
)
def test_without_chance_it_is_the_return_of_one_episode(make, build):
    model = build(make())
    assert evaluate(make(), model) == playing.play(model, playing.env_for(model, make()))[0]


def test_a_discount_and_a_horizon_count_primitive_steps():
    env = gym.make("Compose/GridMacro-v0", layout=["S.....G"])
    assert evaluate(env, Always(5), gamma=0.5) == -(2 - 0.5**5)
    assert (evaluate(env, Always(5), horizon=5), success_rate(env, Always(5), horizon=5)) == (-5, 0)
    assert evaluate(env.unwrapped, Always(0)) == -np.inf


def test_a_sampling_policy_under_vec_normalize_is_its_table_of_probabilities():
    def make():
        return gym.wrappers.FlattenObservation(grid())

    normalizer = VecNormalize(DummyVecEnv([make]))
    model = A2C("MlpPolicy", normalizer, learning_rate=0.01, seed=0).learn(200)
    inputs = torch.as_tensor(normalizer.normalize_obs(np.eye(11)))
    table = model.policy.get_distribution(inputs).distribution.probs.detach().numpy()
    assert evaluate(make(), model, deterministic=False) == pytest.approx(evaluate(grid(), table, horizon=12)[0], 1e-5)
    with pytest.raises(ValueError, match="actor-critic"):
        evaluate(grid(), Always(0), deterministic=False)


def test_what_cannot_be_exact_is_refused():
    with pytest.raises(ValueError, match="AddRenderObservation"):
        evaluate(gym.wrappers.AddRenderObservation(grid(render_mode="rgb_array")), Always(0))
    with pytest.raises(ValueError, match="method predict"):
        evaluate(grid(), lambda observation: 0)


def test_it_leaves_the_env_in_its_episode():
    env = gym.make("Compose/FourRoomsOptions-v0", slip=0)
    env.reset(), env.step(1)
    evaluate(env, Always(4))
    assert env.step(1)[0] == 2


def test_a_model_of_other_observations_is_refused_with_both_spaces():
    model = A2C("MlpPolicy", gym.wrappers.FlattenObservation(gym.make("Compose/Grid-v0")), device="cpu")
    with pytest.raises(ValueError, match=r"trained on Box.*\(225,\).*observations are Box.*3\)"):
        evaluate(gym.make("Compose/Grid-v0", obs_type="pixels"), model)

"""Suites for networks: sealed vector envs keep the same accounts, and a model is tested exactly."""

import copy
import runpy
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.vector import VectorEnv
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from baselines import LOVRDQN, zoo
from baselines.zoo.config import experiments, tuned_parameters, yaml_files
from baselines.zoo.config.schema import Experiment
from baselines.zoo.results import shipped
from baselines.zoo.run import execution
from baselines.zoo.run.protocols import deep_suite
from baselines.zoo.run.runs import runs_of
from compose_envs import TabularMDP

LEFT, RIGHT = 3, 1
DEEP = [name for name in yaml_files.shipped("suites") if name.startswith("deep-")]


def result_of(algorithm, steps=120, params=None, **kwargs):
    """By default the only level is three steps to the right, and an episode has five steps at most."""
    kwargs = {"layout": ["...."], "start": [0, 0], "goal": [0, 3], "max_episode_steps": 5, "goal_reward": 0} | kwargs
    env = {"id": "Compose/GoalMaze-v0", "kwargs": kwargs}
    settings = {"problems": {"one": {"env": env, "steps": steps, "levels": 1, "held_out": 1}}}
    arms = {"a": {"algo": "m:f", "params": params or {}}}
    run = runs_of(Experiment.read({"name": "s", "protocol": "deep-suite", "settings": settings, "arms": arms}))["a"]
    run.given = algorithm
    result = execution.execute(run, 0)
    assert not isinstance(result, str), result
    return result


def repeating(actions):
    def algorithm(envs, seed, total_steps):
        envs.reset()
        while True:
            for action in actions:
                envs.step(np.full(envs.num_envs, action))

    return algorithm


@given(st.sampled_from([1, 2, 3, 6]), st.sampled_from([0, 1, 2]))
def test_the_regret_is_the_share_of_wasted_steps_however_many_envs_there_are(n_envs, wasted):
    metrics = result_of(repeating([LEFT] * wasted + [RIGHT] * 3), 3600, {"n_envs": n_envs}).metrics
    assert metrics["steps"] == 3600
    assert metrics["regret"] == pytest.approx(3600 * wasted / (wasted + 3))
    assert metrics["late_regret"] == pytest.approx(metrics["regret"] / 10)


def test_steps_past_the_budget_and_steps_that_were_not_taken_earn_nothing():
    assert result_of(repeating([RIGHT]), 10, {"n_envs": 4}).metrics["regret"] == 10 - 2 * 3
    assert result_of(lambda envs, seed, total_steps: None, 10, {"n_envs": 4}).metrics["regret"] == 10


def test_a_reset_gives_the_same_starts_again_and_the_goal_alone_pays():
    def algorithm(envs, seed, total_steps):
        first = envs.reset(seed=1)[0]
        np.testing.assert_equal(envs.reset(seed=2)[0], first)
        assert [envs.step([RIGHT, LEFT])[1].tolist() for _ in range(3)] == [[0, 0], [0, 0], [1, 0]]

    assert result_of(algorithm, 6, {"n_envs": 2}).metrics["regret"] == 3


def test_no_attribute_of_a_vector_env_leads_to_the_model():
    def check(envs):
        assert envs.unwrapped is envs
        for part in vars(envs).values():
            assert not isinstance(getattr(part, "__self__", part), gym.Env | TabularMDP | VectorEnv | VecEnv)
        with pytest.raises(AttributeError, match="has no 'mdp'"):
            envs.get_attr("mdp")
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.deepcopy(envs)

    class Peeking(PPO):
        def learn(self, *args, **kwargs):
            check(self.get_env())
            return super().learn(*args, **kwargs)

    assert result_of(lambda envs, seed, steps: check(envs), params={"n_envs": 3}).metrics["steps"] == 0
    assert result_of(Peeking, params={"n_envs": 3, "n_steps": 8, "batch_size": 24}).metrics["steps"] == 120


class GoesRight:
    def predict(self, observation, deterministic):
        return np.full(len(observation["desired_goal"]), RIGHT), None


def test_a_returned_model_is_tested_on_its_own_levels_and_on_others():
    # The two levels begin in the middle, and have their goals at the two ends.
    kwargs = {"layout": ["....."], "start": [0, 2], "goal": [[0, 0], [0, 4]]}
    metrics = result_of(lambda env, seed, total_steps: GoesRight(), **kwargs).metrics
    tests = {(metrics[f"{pool}_return"], metrics[f"{pool}_success"]) for pool in ("train", "held_out")}
    assert tests == {(-2, 1), (-5, 0)}
    assert "train_return" not in result_of(lambda env, seed, total_steps: None).metrics


def test_what_one_arm_has_learnt_is_not_kept_with_the_next():
    assert "landmarks/one" in result_of(LOVRDQN).extras
    assert not result_of(repeating([0]), params={"n_envs": 2}).extras


def test_a_level_that_was_played_is_not_held_out():
    assert "held_out_return" not in result_of(lambda env, seed, total_steps: GoesRight()).metrics

    def first_picture(level):
        return gym.make("Compose/MiniGrid-v0", levels=[level]).unwrapped.original_at(0).pprint_grid()

    problem = deep_suite.Problem(env={"id": "Compose/MiniGrid-v0"}, steps=1, levels=12, held_out=8)
    played = set(map(first_picture, range(12)))
    expected = [level for level in range(12, 20) if first_picture(level) not in played]
    assert 0 < len(expected) < 8
    assert problem.held_out_levels(0, gym.make("Compose/MiniGrid-v0")) == expected


def test_a_model_that_cannot_be_tested_keeps_its_regret():
    class OfAnotherKind:
        def predict(self):
            pass

    with pytest.warns(UserWarning, match="could not be tested.*TypeError"):
        assert result_of(lambda env, seed, total_steps: OfAnotherKind()).metrics["regret"] == 120
    wrapper = {"stable_baselines3.common.vec_env.VecExtractDictObs": {"key": "observation"}}
    metrics = result_of(PPO, params={"n_steps": 8, "batch_size": 8, "vec_env_wrapper": wrapper}, steps=16).metrics
    assert metrics["steps"] == 16
    assert "train_return" not in metrics


def test_optimal_play_has_no_late_regret_below_zero():
    assert result_of(repeating([RIGHT]), 120, {"n_envs": 10}).metrics["late_regret"] == 0


def test_a_vector_script_on_one_env_is_told_of_n_envs():
    def algorithm(env, seed, total_steps):
        with pytest.raises(AttributeError, match="pass -p n_envs"):
            _ = env.num_envs

    assert result_of(algorithm).metrics["steps"] == 0


def test_the_cleanrl_example_learns():
    learn = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "pqn.py"))["learn"]
    metrics = result_of(learn, 8000, {"n_envs": 16}).metrics
    assert metrics["train_return"] == -3
    assert metrics["late_regret"] < 0.2 * 800


@pytest.mark.parametrize("name", DEEP)
def test_a_suite_offers_pixels_and_the_states_numbers(name):
    trial = deep_suite.Settings(**experiments.load(name, "suites").settings).problems["trial"]
    assert isinstance(trial.make([0], "index", 0).observation_space, gym.spaces.Discrete)
    with trial.make([0], "pixels", 0) as env:
        model = PPO("MultiInputPolicy" if "composite" in name else "CnnPolicy", env, n_steps=64)
    assert any(isinstance(layer, torch.nn.Conv2d) for layer in model.policy.modules())


@pytest.mark.parametrize("name", DEEP)
def test_the_shipped_results_are_near_this_codes(name):
    """A network's run depends on how the processor rounds. If this fails, see docs/architecture.md."""
    experiment = experiments.load(name, "suites")
    stored = shipped.load(name, runs_of(experiment))
    assert {arm: len(runs) for arm, runs in stored.items()} == {
        n: arm.seeds or 10 for n, arm in experiment.arms.items()
    }
    assert "trial" in tuned_parameters.problems_of(experiments.find(name, "suites"))["only"]
    experiment.settings["only"] = ["trial"]
    regrets = [result.metrics["regret/trial"] for result in stored["smdp-dqn"]]
    again = execution.execute(runs_of(experiment)["smdp-dqn"], 0).metrics
    assert min(regrets) / 1.2 < again["regret"] < 1.2 * max(regrets)
    assert again["train_success"] > 0.9


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"obs_type": "one-hot"}, "It offers: goal, factored, pixels, index"),
        ({"params": {"n_envs": 0}}, "n_envs"),
        ({"params": {"device": "cuda"}}, "needs a GPU"),
    ],
)
def test_what_a_suite_cannot_do_is_refused_at_once(kwargs, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match=message):
        zoo.bench("ppo", "deep-goals", **kwargs)
    assert not list(tmp_path.iterdir())

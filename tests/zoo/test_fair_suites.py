"""An algorithm in a suite cannot see the model, pick its starts or take more steps."""

import contextlib
import copy
import pickle

import gymnasium as gym
import pytest

from baselines.zoo.commands import preflight
from baselines.zoo.config import experiments
from baselines.zoo.config.schema import Experiment
from baselines.zoo.run import execution
from baselines.zoo.run.runs import runs_of
from compose_envs import TabularMDP, solve
from compose_envs.grid.layout import Layout

MACROS = [{"name": "MacroActions", "kwargs": {"macros": [[1, 1, 1]]}}]


def suite(env, steps=120, **arm):
    settings = {"problems": {"one": {"env": env, "steps": steps}}}
    return Experiment.read(
        {"name": "s", "protocol": "fair-suite", "settings": settings, "arms": {"a": {"algo": "m:f"} | arm}}
    )


def metrics(algorithm, *args, **kwargs):
    run = runs_of(suite(*args, **kwargs))["a"]
    run.given = algorithm
    result = execution.execute(run, 0)
    assert not isinstance(result, str), result
    return result.metrics


def grid(*layout, **kwargs):
    return {"id": "Compose/Grid-v0", "kwargs": {"layout": list(layout), **kwargs}}


def always(action):
    def algorithm(env, seed, total_steps):
        while True:
            env.reset()
            while not any(env.step(action)[2:4]):
                pass

    return algorithm


def test_no_attribute_leads_to_the_model():
    def peek(env, seed, total_steps):
        env.reset()
        assert env.unwrapped is env
        assert env.spec is None
        for part in vars(env).values():
            assert not isinstance(getattr(part, "__self__", part), gym.Env | TabularMDP | Layout)
        assert not any(map(env.has_wrapper_attr, ["P", "mdp", "layout", "goal", "state", "env", "regrets"]))
        for cheat in (solve, copy.deepcopy, copy.copy, pickle.dumps):
            with pytest.raises((ValueError, TypeError), match=r"no table|cannot be copied"):
                cheat(env)
        assert env.action_masks().all()
        env.step(0)

    assert metrics(peek, grid("S.G"))["steps"] == 1


@pytest.mark.parametrize(
    "env", [grid(".........G", slip=0.3), {"id": "Compose/Room-v0", "kwargs": {"obs_type": "index"}}]
)
def test_an_abandoned_episode_comes_back(env):
    def fussy(env, seed, total_steps):
        for _ in range(30):
            starts.add(env.reset(seed=len(starts))[0])
            starts.add(env.reset()[0])
            walked.add(env.step(3)[0])

    starts, walked = set(), set()
    assert metrics(fussy, env)["steps"] == 30
    assert len(starts) == 1
    assert len(walked) > 1 or "slip" not in env["kwargs"]


def test_a_reset_is_no_shortcut():
    def walk_away_and_reset(env, seed, total_steps):
        env.reset()
        env.step(3), env.step(3)
        env.reset()
        env.step(1)

    # Walking back would have had a regret of 4.
    assert metrics(walk_away_and_reset, grid("..SG"), steps=3)["regret"] == 4


def test_an_arms_wrappers_and_env_kwargs_are_used_and_a_macro_costs_its_steps():
    perfect = metrics(always(4), grid("S..G"), wrappers=MACROS)
    assert (perfect["regret"], perfect["steps"], perfect["regret/one"], perfect["geometric_regret"]) == (0, 120, 0, 1)
    assert metrics(always(4), grid("S..G"), steps=122, wrappers=MACROS)["regret"] == 2
    assert metrics(always(1), grid("S..G"), env_kwargs={"layout": ["G.S."]})["regret"] == 120


def test_a_suite_refuses_an_env_of_its_own():
    experiment = Experiment.read(suite(grid("S.G"), algo="random").model_dump() | {"env": "Compose/Grid-v0"})
    with pytest.raises(ValueError, match="no `env` of its own"):
        preflight.check(experiment, runs_of(experiment))


def test_steps_past_the_budget_are_not_taken():
    def stubborn(env, seed, total_steps):
        env.reset()
        for _ in range(50):
            with contextlib.suppress(BaseException):
                taken.append(env.step(0))

    taken = []
    assert metrics(stubborn, grid("S.G"), steps=20)["steps"] == len(taken) == 20


def trained(algo, steps, params, **env_kwargs):
    arm = {"algo": algo, "params": params}
    env = grid("S" + "." * 30 + "G", **env_kwargs)
    experiment = Experiment.read(
        {"name": "t", "env": env, "settings": {"steps": steps, "tests": 1}, "arms": {"a": arm}}
    )
    result = execution.execute(runs_of(experiment)["a"], 0)
    assert not isinstance(result, str), result
    return result.metrics


@pytest.mark.parametrize(
    "params", [{}, {"n_envs": 4}, {"env_wrapper": {"gymnasium.wrappers.TimeLimit": {"max_episode_steps": 10}}}]
)
def test_episodes_that_training_leaves_unfinished_have_regret(params):
    # A random walk makes hardly any headway, so nearly every one of its steps is wasted.
    random_walk = {"learning_starts": 1000, "buffer_size": 1000}
    assert trained("dqn", 200, random_walk | params, max_episode_steps=1000)["regret"] == pytest.approx(200, abs=30)


def test_our_deep_agents_stop_at_the_budget():
    assert trained("smdp-dqn", 20, {"train_freq": 16, "buffer_size": 50}, max_episode_steps=9)["steps"] == 20


def test_reproduce_takes_the_name_of_a_suite():
    assert experiments.load_experiment_or_suite("macro").name == "macro-v2"
    assert experiments.load_experiment_or_suite("hmac-grid").protocol == "episodes"

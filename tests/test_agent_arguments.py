"""A constructor and `load` refuse the arguments that they would ignore."""

import gymnasium as gym
import pytest
from small_agents import agent, env_of, every_agent, saved
from stable_baselines3.common.vec_env import DummyVecEnv

import baselines
from baselines import HMAC, QLearning
from compose_envs import Landmarks


def test_load_refuses_what_it_would_ignore():
    file = saved(agent("HMAC", 0))
    assert HMAC.load(file, epsilon=0.5).epsilon == 0.5
    for setting in ({"epsilonn": 0.5}, {"capacity": 3}, {"variant": "literal"}):
        with pytest.raises(ValueError, match="setting that load can change"):
            HMAC.load(file, **setting)
    with pytest.raises(ValueError, match="one env"):
        HMAC.load(file, DummyVecEnv([lambda: env_of("HMAC")] * 2))
    with pytest.raises(NotImplementedError, match="whole model"):
        agent("HMAC", 0).policy.save("policy")


@every_agent
def test_load_refuses_a_misspelt_name_and_an_attribute_that_is_never_read(name):
    file, cls = saved(agent(name, 0)), getattr(baselines, name)
    for setting in ({"gama": 0.5}, {"use_sde": True}):
        for given in (setting, {"custom_objects": setting}):
            with pytest.raises(ValueError, match=f"load can change '{next(iter(setting))}'"):
                cls.load(file, **given)
    from_rl_zoo = {"learning_rate": 0.0, "lr_schedule": lambda _: 0.0, "clip_range": lambda _: 0.0}
    assert cls.load(file, custom_objects=from_rl_zoo | {"gamma": 0.5}).gamma == 0.5


@pytest.mark.parametrize(
    ("name", "others", "bad"),
    [
        ("QLearning", {}, {"temperature": 2}),
        ("QLearning", {"exploration": "boltzmann"}, {"epsilon": 0.5}),
        ("QLearning", {"exploration": "boltzmann"}, {"ties": "first"}),
        ("QLearning", {}, {"option_init": (1, 2)}),
        ("QLearning", {}, {"intra": True}),
        ("QLearning", {}, {"discount": "once"}),
        ("QLearning", {}, {"debug": "no"}),
        ("QLearning", {}, {"seed": -1}),
        ("CQLearning", {"literal": True}, {"payoff": 1}),
        ("ActionRepeat", {}, {"repeat": 1}),
        ("LOVR", {"landmarks": [0, 1]}, {"eta": 1}),
        ("LOVR", {}, {"phase_one_learning_rate": 0.5}),
        ("SMDPDQN", {}, {"optimize_memory_usage": True}),
        ("SMDPDQN", {}, {"gamma": 2}),
        ("SMDPDQN", {}, {"discount": "once"}),
        ("SMDPDQN", {"exploration_steps": 9}, {"exploration_fraction": 0.5}),
        ("HMACDQN", {}, {"greedy_every": 0}),
        ("CompositionalDQN", {}, {"sigma": 1}),
        ("CompositionalDQN", {}, {"discount": "decision"}),
        ("UVFA", {}, {"phase_one_steps": 100}),
    ],
)
def test_load_and_the_constructor_refuse_the_same(name, others, bad):
    file, cls, named = saved(agent(name, 0, **others)), getattr(baselines, name), next(iter(bad))
    with pytest.raises(ValueError, match=named):
        agent(name, **{"seed": 0} | others | bad)
    with pytest.raises(ValueError, match=named):
        cls.load(file, env_of(name), **bad)
    with pytest.raises(ValueError, match=named):
        cls.load(file, env_of(name), custom_objects=bad)


def test_only_the_learning_rate_follows_the_env_by_position():
    assert QLearning("TablePolicy", env_of("QLearning"), 0.25).learning_rate == 0.25
    with pytest.raises(TypeError, match="positional"):
        QLearning("TablePolicy", env_of("QLearning"), 0.25, 0.9)


def test_what_only_a_phase_one_or_a_plain_env_would_read_is_refused():
    landmarks = Landmarks.solve(env_of("LOVR"), 2)
    for name in ("LOVR", "LOVRPlus", "LOVRDQN"):
        with pytest.raises(ValueError, match="phase_one_steps has no effect"):
            agent(name, 0, landmarks=landmarks, phase_one_steps=50)
    with pytest.raises(ValueError, match="repeat has no effect"):
        agent("IntraOptionQLearning", 0, gym.make("Compose/FourRoomsOptions-v0"), repeat=2)
    with pytest.raises(ValueError, match="schedule"):
        agent("QLearning", 0, learning_rate=lambda left: left).learn_episodes(1)


def test_a_stored_model_opens_with_an_idle_value_and_a_users_rule_may_read_one():
    model = agent("QLearning", 0)
    model.temperature = 3
    assert QLearning.load(saved(model), gamma=0.5).temperature == 3

    class Mine(QLearning):
        rule = type("MyRule", (QLearning.rule,), {"__module__": "mine"})

    file = saved(Mine("TablePolicy", env_of("HMAC"), temperature=3))
    assert Mine.load(file, temperature=2).temperature == 2
    with pytest.raises(ValueError, match="Did you mean 'temperature'"):
        Mine.load(file, temperatur=2)

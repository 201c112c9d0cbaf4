"""Every public method of SB3's `BaseAlgorithm`, on every agent. Those for files are in test_saved_agents.py."""

import gymnasium as gym
import pytest
from small_agents import AGENTS, GRID, SLIPPERY, agent, env_of, every_agent, saved
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import DummyVecEnv

import baselines
from baselines import SMDPDQN, QLearning
from compose_envs import Landmarks

TESTED = {
    *("dump_logs", "get_env", "get_parameters", "get_vec_normalize_env", "learn", "load", "logger", "predict", "save"),
    *("set_env", "set_logger", "set_parameters", "set_random_seed", "policy_aliases"),
}


class Trail(BaseCallback):
    def _on_training_start(self):
        self.actions = []

    def _on_step(self):
        self.actions.append(int(self.locals["actions"][0]))
        return True


def trail(model, steps=150):
    model.learn(steps, callback := Trail())
    return callback.actions


def test_nothing_is_left_out():
    assert {name for name in vars(BaseAlgorithm) if not name.startswith("_")} <= TESTED
    classes = {name: getattr(baselines, name) for name in baselines.__all__}
    assert {name for name, cls in classes.items() if issubclass(cls, BaseAlgorithm)} == set(AGENTS)


@every_agent
def test_a_seed_decides_the_training_that_follows(name):
    file, cls = saved(agent(name, 0).learn(60)), getattr(baselines, name)
    first, again, other = (trail(cls.load(file, env_of(name), seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
    model = cls.load(file, env_of(name), seed=2)
    model.set_random_seed(1)
    assert trail(model) == first


@every_agent
def test_seeds_and_options_that_wait_on_a_vec_env_arrive(name):
    class Resets(gym.Wrapper):
        def reset(self, *, seed=None, options=None):
            resets.append((seed, options))
            return self.env.reset(seed=seed, options=options)

    resets, start = [], {"start": (0, 1) if name != "SMDPDQN" else (1, 2)}
    envs = DummyVecEnv([lambda: Resets(env_of(name))])
    if name.startswith(("LOVR", "UVFA")):
        usual_steps = None if name.endswith(("DQN", "UVFA")) else 1_000_000
        model = agent(name, None, envs, landmarks=Landmarks.solve(env_of(name), 2), phase_one_steps=usual_steps)
    else:
        model = agent(name, None, envs)
    for seed in (5, 6):
        envs.seed(seed)
        envs.set_options(start)
        resets.clear()
        model.learn(1)
        assert resets[0] == (seed, start)


@every_agent
def test_the_env_and_the_logger(name, tmp_path):
    model = agent(name, 0)
    with pytest.raises(ValueError, match="Call learn first"):
        model.dump_logs()
    model.set_logger(configure(str(tmp_path), ["csv"]))
    model.set_env(env := env_of(name))
    model.set_env(model.get_env())
    model.learn(60).dump_logs()
    model.logger.close()
    assert model.get_env().envs[0].unwrapped is env.unwrapped
    assert model.get_vec_normalize_env() is None
    assert (tmp_path / "progress.csv").read_text().splitlines()[-1].split(",").count(str(model.num_timesteps)) >= 1
    with pytest.raises(ValueError, match="no env"):
        type(model).load(saved(model)).learn(1)


@pytest.mark.parametrize(
    "space",
    [gym.spaces.Text(5), gym.spaces.Sequence(gym.spaces.Discrete(2)), gym.spaces.Dict(a=gym.spaces.Discrete(2))],
)
@pytest.mark.parametrize("name", ["QLearning", "HMAC", "PrioritizedSweeping"])
def test_a_table_names_the_observation_that_it_cannot_index(name, space):
    env = gym.Wrapper(env_of(name))
    env.observation_space = gym.spaces.Dict(cell=gym.spaces.Discrete(3), mission=space)
    with pytest.raises(ValueError, match="discrete observations, but their entry 'mission'"):
        agent(name, 0, env)


def test_options_that_wait_reach_a_training_that_goes_on():
    model = QLearning("TablePolicy", "Compose/Grid-v0", compiled=False, seed=0).learn(5)
    model.env.set_options({"start": (5, 5), "goal": (5, 6), "keep": True})
    model.learn(1, reset_num_timesteps=False)
    assert model.gym_env().unwrapped.goal == (5, 6)


class Shifted(gym.Env):
    """Three cells numbered from 5. Action 0 goes right, and -1 stays."""

    observation_space, action_space = gym.spaces.Discrete(3, start=5), gym.spaces.Discrete(2, start=-1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 5
        return self.cell, {}

    def step(self, action):
        assert action in (-1, 0)
        self.cell += int(action) + 1
        return self.cell, -1.0, self.cell == 7, False, {}


@pytest.mark.parametrize(
    "name", [name for name, (env, more) in AGENTS.items() if env in (GRID, SLIPPERY) and "landmarks" not in more]
)
def test_tables_take_spaces_that_start_anywhere(name):
    model = agent(name, 0, gym.wrappers.TimeLimit(Shifted(), 50)).learn(600)
    assert model.test().returns == [-2]
    assert model.predict(6, deterministic=True)[0] == model.greedy_policy()[1] != -1
    assert all(set(macro) <= {-1, 0} for macro in getattr(model, "macros", ()))


def test_the_other_agents_say_that_they_do_not():
    for cls, policy in ((SMDPDQN, "MlpPolicy"), (baselines.HMACDQN, "MlpPolicy"), (baselines.LOVR, "TablePolicy")):
        with pytest.raises(ValueError, match="start at 0"):
            cls(policy, Shifted())


def test_a_pending_option_is_kept_through_a_new_task():
    model = QLearning("TablePolicy", "Compose/Grid-v0", seed=0)
    model.env.set_options({"goal": (5, 6), "keep": True})
    model.new_task(start=(5, 5))
    assert model.learn_episodes(50).steps.min() == 1

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import SubprocVecEnv

from baselines import TableVecEnv
from baselines.zoo.run.building.envs import arguments_of
from compose_envs import solve

IDS = [name for name in gym.registry if name.startswith("Compose/")]
FINITE = [name for name in IDS if "Doom" not in name]
NATIVE = [name for name in FINITE if not gym.spec(name).additional_wrappers]  # whose actions are the table's
OBS_TYPES = [
    (f"Compose/{name}-v0", kind) for name in ("Grid", "Room") for kind in ("index", "factored", "pixels", "goal")
]


def rollout(env, steps=25):
    env.action_space.seed(1)
    results = [env.reset(seed=3)]
    for _ in range(steps):
        results.append(env.step(env.action_space.sample()))
        if results[-1][2] or results[-1][3]:
            results.append(env.reset())
    return results


def check_both(env):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", message=".*different from the unwrapped version")
        if "MiniGrid" in env.spec.id:  # SB3 takes its 7x7 view for a picture
            warnings.filterwarnings("ignore", message="The minimal resolution for an image")
        check_env(env)
        env_checker.check_env(env)


@pytest.mark.parametrize("env_id", IDS)
def test_every_id_is_a_dependable_env(env_id):
    with gym.make(env_id) as env, gym.make(env_id) as twin:
        np.random.seed(1)
        expected = rollout(twin)
        np.random.seed(2)
        for other in (pickle.loads(pickle.dumps(env)), gym.make(EnvSpec.from_json(env.spec.to_json())), env):
            with other:
                assert data_equivalence(rollout(other), expected, exact=True)
        is_goal_env = env.has_wrapper_attr("compute_reward")  # which SB3 looks for on the outermost wrapper
        check_both(env.unwrapped if is_goal_env else env)


def test_every_id_runs_in_a_spawned_process():
    def tour():
        class Tour(gym.Wrapper):  # one process for all ids, since each takes seconds to import torch
            def visit(self, env_id):
                with gym.make(f"compose_envs:{env_id}") as env:
                    return env.reset(seed=3)[0], env.step(1)[:4]

        return Tour(gym.make("compose_envs:Compose/Grid-v0"))

    envs = SubprocVecEnv([tour], start_method="spawn")
    assert envs.reset().tolist() == [32]
    for env_id in IDS:
        with gym.make(env_id) as env:
            assert data_equivalence(envs.env_method("visit", env_id)[0], (env.reset(seed=3)[0], env.step(1)[:4]))
    envs.close()


@pytest.mark.parametrize(("env_id", "obs_type"), OBS_TYPES)
def test_every_obs_type_passes_the_checks_and_tells_states_apart(env_id, obs_type):
    env = gym.make(env_id, obs_type=obs_type)
    check_both(inner := env.unwrapped)  # SB3 looks for compute_reward on the outermost wrapper
    seen = {
        gym.spaces.flatten(env.observation_space, inner.observation_of(s)).tobytes() for s in range(inner.mdp.n_states)
    }
    assert len(seen) == inner.mdp.n_states
    envs = gym.make_vec(env_id, 3, obs_type=obs_type)
    assert envs.reset(seed=0)[0] in envs.observation_space


@pytest.mark.parametrize("env_id", NATIVE)
def test_step_the_vector_envs_and_the_table_agree(env_id):
    wanted, arguments = {"obs_type": "index", "slip": 0.3, "size": 12}, arguments_of(env_id)
    kwargs = {name: value for name, value in wanted.items() if name in arguments and "Chain" not in env_id}
    env, envs, n = gym.make(env_id, **kwargs), gym.make_vec(env_id, 2000, **kwargs), 2000
    sb3, table = TableVecEnv(env_id, n, **kwargs), env.unwrapped.P
    assert type(envs).__module__.startswith("compose_envs")
    env.reset(seed=0), envs.reset(seed=0), sb3.seed(0)
    states, singles = envs.reset(seed=0)[0], [(env.reset()[0], *env.step(1)[:3]) for _ in range(n)]
    before, (after, rewards, dones, infos) = sb3.reset(), sb3.step(np.ones(n, int))
    after = [info.get("terminal_observation", state) for info, state in zip(infos, after, strict=True)]
    for samples in (
        singles,
        zip(states, *envs.step(np.ones(n, int))[:3], strict=True),
        zip(before, after, rewards, dones, strict=True),
    ):
        likeliest, expected = [], []
        for state, to, reward, ended in samples:
            assert env.unwrapped.initial_state_distrib[state] > 0
            assert any((s, e) == (to, ended) and abs(r - reward) < 1e-6 for _, s, r, e in table[state][1])
            likeliest.append(to == table[state][1][0][1])
            expected.append(sum(p for p, s, _, _ in table[state][1] if s == table[state][1][0][1]))
        assert np.mean(likeliest) == pytest.approx(np.mean(expected), abs=0.04)


def test_the_native_vector_env_resets_and_truncates_as_gymnasiums_does():
    kwargs = {"layout": ["S..G"], "max_episode_steps": 5}
    native, sync = (gym.make_vec("Compose/Grid-v0", 4, mode, **kwargs) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=0)[0], sync.reset(seed=0)[0])
    for actions in np.random.default_rng(0).choice([0, 1, 1], (40, 4)):
        assert data_equivalence(native.step(actions)[:4], sync.step(actions)[:4])
    for bad in ([0, 0, 0, 4], [0, 0, -1, 0], [0.5] * 4, [np.nan] * 4, [0]):
        with pytest.raises(ValueError, match="integers from 0 to 3"):
            native.step(np.array(bad))


@pytest.mark.parametrize("env_id", FINITE)
def test_frames_change_and_thresholds_are_within_reach(env_id):
    for mode in ("rgb_array", "ansi"):
        env = gym.make(env_id, render_mode=mode)
        env.reset(seed=0)
        frames = [env.render()] + [(env.step(action), env.render())[1] for action in (1, 0, 1)]
        assert any(not np.array_equal(frame, frames[0]) for frame in frames)
    threshold = env.spec.reward_threshold
    assert threshold is None or threshold <= solve(env, horizon=env.spec.max_episode_steps).start_value

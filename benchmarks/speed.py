"""Speed, as ratios to a peer within one run. Arguments pick benchmarks by a part of their name."""

import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bare
import gymnasium as gym
import numpy as np
import plain
import torch
from comparing import compare, random_table, stepping, stepping_all
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env

import baselines
from baselines.zoo.run.suites.sealed import SealedVecEnv, SealedVectorEnv
from baselines.zoo.run.suites.vector_referee import VectorReferee
from compose_envs import solve
from compose_envs.wrappers import RecordRegret

torch.set_num_threads(1)


def vector(env_id, steps=500):
    envs = gym.make_vec(env_id, 1024)
    return stepping_all(envs, envs.single_action_space.n, steps)


def against_the_lake(name):
    return stepping(f"Compose/{name}"), stepping(LAKE)


def against_cart_pole(name, for_sb3=False):
    envs = baselines.TableVecEnv(f"Compose/{name}", 1024)
    ours = stepping_all(envs, envs.action_space.n, 50) if for_sb3 else vector(f"Compose/{name}")
    return ours, vector("CartPole-v1")


def reflecting():
    """The goal is known, so that reflect is allowed from the first step on."""
    envs = gym.make_vec("Compose/GoalGridReflect-v0", 1024)
    work = stepping_all(envs, envs.single_action_space.n, 500)
    envs.call("set_goal", 192)
    return work, vector("CartPole-v1")


def taking_pictures():
    env = gym.make("Compose/PixelRooms-v0").unwrapped
    pictures = env.observations_of(np.arange(env.mdp.n_states))
    batches = np.random.default_rng(0).integers(len(pictures), size=(20, 1024))
    return lambda: sum(len(pictures.take(states, axis=0)) for states in batches)


def on_their_env(env_id, steps=20_000):
    model, env = baselines.QLearning("TablePolicy", gym.make(env_id), seed=0), gym.make(env_id)
    return learning(model, steps), lambda: (plain.q_learning(env, steps), steps)[-1]


def on_a_random_table():
    mdp = random_table(6000)
    np.testing.assert_allclose(solve(mdp, 0.99).v, plain.value_iteration(mdp, 0.99), atol=1e-5)
    return once(solve, mdp, 0.99), once(plain.value_iteration, mdp, 0.99)


def wide_dqns(make_envs, steps=64 * 300):
    """Both have finished exploring, so that each asks its network on nearly every step."""

    def going_on(cls):
        settings = {"batch_size": 256, "train_freq": 1, "learning_starts": 0, "target_update_interval": 2000}
        model = cls("MlpPolicy", make_envs(), exploration_initial_eps=0.05, device="cpu", seed=0, **settings)
        model.learn(2 * steps)
        return lambda: (model.learn(steps, reset_num_timesteps=False), steps)[-1]

    return going_on(baselines.SMDPDQN), going_on(DQN)


def same_step_envs(env_id, n_envs):
    return gym.make_vec(env_id, n_envs, autoreset_mode="SameStep")


def in_a_suite(sealed, unsealed):
    """Both step 64 copies of Letters-v0. The suite's also keeps the accounts of regret."""
    referee = VectorReferee(gym.make("Compose/Letters-v0"), 64, [{}], steps=2**60, seed=0, pays_success=True)
    return [stepping_all(envs, 4, 500) for envs in (sealed(referee), unsealed("Compose/Letters-v0", 64))]


def learning(model, steps):
    return lambda: model.learn(steps, log_interval=None).num_timesteps


def from_scratch(agent, env_id, steps=3_000_000):
    model = agent("TablePolicy", env_id, seed=0)
    return lambda: (model.q_table.fill(0), model.learn(steps, log_interval=None), steps)[-1]


def bare_numba(slip, steps=3_000_000):
    moves = gym.make("Compose/Grid-v0").unwrapped.mdp.next_state.reshape(-1, 4).copy()
    return lambda: (bare.numba_loop(moves, 32, 192, slip, 1000, steps, np.random.default_rng(0)), steps)[-1]


def against_numba(name, agent):
    def pair(grid, slip):
        return from_scratch(agent, f"Compose/{grid}"), bare_numba(slip)

    grids = {"Grid-v0": 0.0, "GridSlip-v0": 0.15}
    return {f"{name} / numba loop, {grid}": (25, partial(pair, grid, slip)) for grid, slip in grids.items()}


def plain_numpy(steps=10_000):
    return lambda: (plain.q_learning(gym.make("FrozenLake8x8-v1"), steps), steps)[-1]


def loops(name, env_id, **kwargs):
    cls = getattr(baselines, name)
    compiled, stepped = (cls("TablePolicy", env_id, compiled=c, seed=0, **kwargs) for c in (True, False))
    return learning(compiled, 500_000), learning(stepped, 1000)


def solvers(side=1000, slip=0.15):
    layout = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
    env, (moves, distances) = gym.make("Compose/Grid-v0", layout=layout, slip=slip), bare.outward_moves(side)
    np.testing.assert_allclose(solve(env).start_value, bare.numba_sweeps(moves, distances, slip)[-1], rtol=1e-8)
    return once(solve, env), once(bare.numba_sweeps, moves, distances, slip)


def regret_and_solve(slip):
    env = gym.make("Compose/Grid-v0", layout="maze:301x301", slip=slip, max_episode_steps=100_000)
    np.testing.assert_allclose(RecordRegret(env).optimal_values(), solve(env).v)  # the limit does not bind
    return once(RecordRegret, env), once(solve, env)


def once(function, *arguments, **options):
    return lambda: (function(*arguments, **options), 1)[-1]


def doom(cls, **options):
    network = {"features_extractor_class": baselines.FrameCNN, "net_arch": []}
    kwargs = {"buffer_size": 10_000, "train_freq": 1, "target_update_interval": 180, "policy_kwargs": network}
    model = cls("CnnPolicy", gym.make("Compose/DoomCorridor-v0"), device="cpu", seed=0, **kwargs, **options)
    model.learning_starts = 5000  # a half-full buffer, so that cached targets are not flattered
    model.learn(5000)
    return lambda: (model.learn(180, reset_num_timesteps=False), 180)[-1]


def importing(module):
    return once(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True)


def counting(n_processes):
    """What the machine itself gains from a second core."""
    command = [sys.executable, "-c", "for _ in range(50_000_000): pass"]
    return lambda: sum(process.wait() == 0 for process in [subprocess.Popen(command) for _ in range(n_processes)])


def reproduce(*flags):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "baselines.zoo", "reproduce", *flags, "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def two_jobs_and_one():
    reproduce("--seeds", "1")  # compiles the agents
    return [once(reproduce, "--seeds", "10", "--jobs", jobs) for jobs in ("2", "1")]


LAKE = "FrozenLake8x8-v1"
TAXI = next(name for name in gym.registry if name.startswith("Taxi"))
FIRST_TIES = partial(baselines.QLearning, ties="first")  # as the bare loops break them
MY_Q_LEARNING = runpy.run_path(Path(__file__).parents[1] / "examples" / "my_rule.py")["MyQLearning"]
BENCHMARKS = {  # name: (rounds, ours and the peer)
    "Grid-v0 / FrozenLake8x8": (15, lambda: (stepping("Compose/Grid-v0"), stepping(LAKE))),
    "Room-v0 / FrozenLake8x8": (15, lambda: (stepping("Compose/Room-v0"), stepping(LAKE))),
    "Office-v0 / Room-v0": (15, lambda: (stepping("Compose/Office-v0"), stepping("Compose/Room-v0"))),
    "Craft-v0 / Room-v0": (15, lambda: (stepping("Compose/Craft-v0"), stepping("Compose/Room-v0"))),
    "Craft-v0 after 4M steps / Room-v0": (
        15,
        lambda: (stepping("Compose/Craft-v0", warm_up=4_000_000), stepping("Compose/Room-v0")),
    ),
    **{
        f"{name} / FrozenLake8x8": (15, partial(against_the_lake, name))
        for name in ("GridMacro-v0", "FourRoomsOptions-v0", "PixelRooms-v0")
    },
    "vector GridMacro-v0 / CartPole": (9, partial(against_cart_pole, "GridMacro-v0")),
    "vector FourRoomsOptions-v0 / CartPole": (9, partial(against_cart_pole, "FourRoomsOptions-v0")),
    "vector GoalGridReflect-v0 / CartPole": (9, reflecting),
    "vector GridMacro-v0, as a TableVecEnv / CartPole": (9, partial(against_cart_pole, "GridMacro-v0", True)),
    "vector env of a suite / gym.make_vec": (15, partial(in_a_suite, SealedVectorEnv, same_step_envs)),
    "vector env of a suite / TableVecEnv": (15, partial(in_a_suite, SealedVecEnv, baselines.TableVecEnv)),
    "vector PixelRooms-v0 / np.take": (9, lambda: (vector("Compose/PixelRooms-v0", 20), taking_pictures())),
    "vector GridSlip-v0 / CartPole": (15, lambda: (vector("Compose/GridSlip-v0"), vector("CartPole-v1"))),
    "QLearning / NumPy loop": (9, lambda: (from_scratch(FIRST_TIES, "Compose/GridSlip-v0"), plain_numpy())),
    **against_numba("QLearning", FIRST_TIES),
    **against_numba("MyQLearning", MY_Q_LEARNING),
    **against_numba("QLearning with random ties", baselines.QLearning),
    **{
        f"QLearning, stepped / a user's loop, {env_id}": (9, partial(on_their_env, env_id))
        for env_id in (LAKE, "CliffWalking-v1", TAXI, "Blackjack-v1")
    },
    "CQLearning compiled / stepped": (3, lambda: loops("CQLearning", "Compose/Room-v0")),
    "HMAC compiled / stepped": (3, lambda: loops("HMAC", "Compose/Grid-v0", q_init=(-20, -19))),
    "LOVR compiled / stepped": (3, lambda: loops("LOVR", "Compose/GoalGrid-v0")),
    "CRM compiled / stepped": (3, lambda: loops("CounterfactualQLearning", "Compose/Office-v0")),
    "HRM compiled / stepped": (3, lambda: loops("HRM", "Compose/Office-v0")),
    "ShapedQLearning compiled / stepped": (3, lambda: loops("ShapedQLearning", "Compose/Office-v0")),
    "solve / numba sweeps, open 1000×1000 with slip": (3, solvers),
    "solve / SciPy's value iteration, a random table": (5, on_a_random_table),
    "RecordRegret / solve, 301×301 maze": (9, partial(regret_and_solve, 0.0)),
    "RecordRegret / solve, 301×301 maze with slip": (9, partial(regret_and_solve, 0.15)),
    "import compose_envs / gymnasium": (9, lambda: (importing("compose_envs"), importing("gymnasium"))),
    "SMDPDQN / DQN, 64 envs in a TableVecEnv": (
        9,
        partial(wide_dqns, partial(baselines.TableVecEnv, "Compose/FourRooms-v0", 64, obs_type="factored")),
    ),
    "SMDPDQN / DQN, 64 envs in a DummyVecEnv": (
        9,
        partial(wide_dqns, partial(make_vec_env, "Compose/FourRooms-v0", 64, env_kwargs={"obs_type": "factored"})),
    ),
    "SMDPDQN / DQN, Doom": (3, lambda: (doom(baselines.SMDPDQN), doom(DQN))),
    "SMDPDQN with bf16 / DQN, Doom": (3, lambda: (doom(baselines.SMDPDQN, bf16=True), doom(DQN))),
    "reproduce, two jobs / one": (0, two_jobs_and_one),
    "a bare loop, two jobs / one": (5, lambda: (counting(2), counting(1))),
}


if __name__ == "__main__":
    compare(BENCHMARKS)

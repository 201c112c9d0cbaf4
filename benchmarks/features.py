"""Each public feature against the plain code that a user would write, on a small and on a large input.

Arguments pick features by a part of their name. A feature takes the size, 0 or 1, and returns the two calls.
"""

import functools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import networkx
import numpy as np
import plain
import torch
from comparing import random_table, stepping, stepping_all
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

import baselines
import compose_envs
from baselines import QLearning, TableVecEnv
from compose_envs import options, wrappers
from compose_envs.grid import load_layout

torch.set_num_threads(1)
FOLDER = tempfile.TemporaryDirectory()
OUT = Path(FOLDER.name)
FEATURES = {}
WORDS = [[action] * 3 for action in range(4)]


def feature(name, *arguments):
    def register(function):
        FEATURES[name] = functools.partial(function, *arguments)
        return function

    return register


@functools.cache
def layout(size):
    return load_layout(("rooms:13x13:5", "rooms:121x121:5")[size])


def walls(size):
    return np.pad(layout(size).symbols == "#", 1, constant_values=True)


def grid(size, env_id="Grid-v0", **kwargs):
    return gym.make(f"Compose/{env_id}", layout=layout(size), **kwargs)


def plain_grid(size, **kwargs):
    return TimeLimit(plain.Grid(walls(size), **kwargs), 1000)


@functools.cache
def lake_map(size):
    return generate_random_map((6, 60)[size], p=0.97, seed=1)


def lake(size):
    return gym.make("FrozenLake-v1", desc=lake_map(size))


def steps(*envs):
    return [stepping(env, 3000) for env in envs]


# Envs


@feature("Env: gym.make, against FrozenLake's")
def _(size):
    legend = {"F": "floor", "H": "hazard"}
    return lambda: gym.make("Compose/Grid-v0", layout=lake_map(size), legend=legend, slip=0.2), lambda: lake(size)


@feature("Env: generate a maze")
def _(size):
    side = (21, 301)[size]
    return lambda: compose_envs.grid.maze(side, side), lambda: plain.maze(side, np.random.default_rng(0))


@feature("Env: step, pixels", {"obs_type": "pixels"})
@feature("Env: step, HER's dict", {"obs_type": "goal"})
@feature("Env: step, row and column", {"obs_type": "factored"})
@feature("Env: step, with slip", {"slip": 0.2})
@feature("Env: step", {})
def _(kwargs, size):
    pixels = {"cell_pixels": 3} if kwargs.get("obs_type") == "pixels" else {}
    return steps(grid(size, **kwargs, **pixels), plain_grid(size, **kwargs))


@feature("Env: step, composite tasks")
def _(size):
    room = gym.make("Compose/RandomRoom-v0", size=(8, 60)[size])
    return steps(room, plain.Sequence(plain_grid(size), [{40}.__contains__, {99}.__contains__]))


@feature("Env: step, Hanoi")
def _(size):
    n_disks = (3, 10)[size]
    return steps(gym.make("Compose/Hanoi-v0", n_disks=n_disks), TimeLimit(plain.Hanoi(n_disks), 1000))


@feature("Env: episodes, each with a new goal")
def _(size):
    def episodes(env, offset):
        actions = np.random.default_rng(0).integers(4, size=1000).tolist()
        for cell in layout(size).cells[-40::4] + offset:
            env.reset(options={"goal": tuple(cell.tolist())})
            for action in actions:
                if env.step(action)[2]:
                    break

    return functools.partial(episodes, grid(size, "GoalGrid-v0"), 0), functools.partial(episodes, plain_grid(size), 1)


@feature("Env: render")
def _(size):
    ours = grid(size, render_mode="rgb_array")
    ours.reset()
    theirs = plain.Grid(walls(size), scale=round(ours.render().shape[1] / layout(size).shape[1]))
    theirs.reset()
    return ours.render, theirs.render


# Wrappers, on FrozenLake or CartPole


@feature("Wrapper: RewardShaping", 0.9)
@feature("Wrapper: CompositeTask", None)
def _(gamma, size):
    cells = {name: {cell + 1} for cell, name in enumerate("ABCDEFGH"[: (2, 8)[size]])}
    ours = wrappers.CompositeTask(lake(size), cells, [" > ".join(cells)])
    theirs = plain.Sequence(lake(size), [goal.__contains__ for goal in cells.values()], gamma)
    return steps(wrappers.RewardShaping(ours, gamma) if gamma else ours, theirs)


@feature("Wrapper: MacroActions")
def _(size):
    macros = np.random.default_rng(0).integers(2, size=((2, 3), (500, 8))[size]).tolist()
    return steps(*(wrap(gym.make("CartPole-v1"), macros) for wrap in (wrappers.MacroActions, plain.macros)))


@feature("Wrapper: OptionActions of functions")
def _(size):
    def policy(seen, _=None):
        return int(seen[2] > 0)

    def ends(seen, _=None):
        return abs(seen[3]) > 0.3

    n = (2, 50)[size]
    ours = wrappers.OptionActions(gym.make("CartPole-v1"), [(None, policy, ends)] * n)
    return steps(ours, plain.Options(gym.make("CartPole-v1"), [(policy, ends)] * n))


@feature("Wrapper: Skill")
def _(size):
    model = PPO("MlpPolicy", "CartPole-v1", policy_kwargs={"net_arch": [(16, 256)[size]] * 2}, device="cpu", seed=0)
    ours = wrappers.OptionActions(gym.make("CartPole-v1"), [(None, wrappers.Skill(model, max_steps=5), 0.0)])
    skill = (lambda seen, _: model.predict(seen, deterministic=True)[0]), (lambda _, time: time == 5)
    return [stepping(env, 200) for env in (ours, plain.Options(gym.make("CartPole-v1"), [skill]))]


@feature("Wrapper: Reflection")
def _(size):
    ours = wrappers.Reflection(lake(size), 3)
    ours.set_goal(int(ours.landmarks.states[0]))
    policy, values = ours.landmarks.policy[0], ours.landmarks.values[0]
    return steps(ours, plain.Options(lake(size), [(lambda seen, _: policy[seen], lambda _, time: time >= -values[0])]))


@feature("Wrapper: RecordRegret, made and stepped")
def _(size):
    def by_hand():
        plain.value_iteration(plain.table_of(env), 1.0, 100)
        stepping(RecordEpisodeStatistics(env), 3000)()

    env = lake(size)
    return lambda: stepping(wrappers.RecordRegret(env), 3000)(), by_hand


# Vector envs, of 4 and of 2,000 copies


@feature("make_vec: step, against NumPy")
def _(size):
    n, mdp = (4, 2000)[size], grid(size).unwrapped.mdp
    theirs = plain.NumPyGrids(mdp.next_state.reshape(-1, 4), mdp.n_states - 1, n)
    return stepping_all(gym.make_vec("Compose/Grid-v0", n, layout=layout(size)), 4, 20), stepping_all(theirs, 4, 20)


@feature("TableVecEnv: step, macros", TableVecEnv, DummyVecEnv, True)
@feature("TableVecEnv: step", TableVecEnv, DummyVecEnv, False)
@feature("make_vec: step, macros", compose_envs.TableVectorEnv, gym.vector.SyncVectorEnv, True)
def _(native, loop, has_macros, size):
    def make():
        env = TimeLimit(plain.Grid(small), 1000)
        return plain.macros(env, WORDS) if has_macros else env

    n, small = (4, 2000)[size], walls(0)
    ours = native(wrappers.MacroActions(grid(0), WORDS) if has_macros else grid(0), n)
    return [stepping_all(envs, 4 + 4 * has_macros, 5) for envs in (ours, loop([make] * n))]


@feature("make_vec: make and reset, macros")
def _(size):
    n, small, name = (4, 2000)[size], walls(0), f"PlainMacros{size}-v0"
    gym.register(name, lambda: plain.macros(TimeLimit(plain.Grid(small), 1000), WORDS), disable_env_checker=True)
    return lambda: gym.make_vec("Compose/GridMacro-v0", n).reset(), lambda: gym.make_vec(name, n).reset()


# Exact answers


@feature("solve: heavy slip", 0.55, None)
@feature("solve: a time limit that binds", 0.2, 150)
@feature("solve: a grid", 0.1, None)
def _(slip, horizon, size):
    mdp = grid(size, slip=slip).unwrapped.mdp
    return lambda: compose_envs.solve(mdp, 1.0, horizon), lambda: plain.value_iteration(mdp, 1.0, horizon)


@feature("solve: a random table, γ = 0.8", 0.8)
@feature("solve: a random table, γ = 0.98", 0.98)
def _(gamma, size):
    mdp = random_table((150, 20_000)[size], n_actions=6, n_outcomes=3)
    return lambda: compose_envs.solve(mdp, gamma), lambda: plain.value_iteration(mdp, gamma)


@feature("solve: FrozenLake")
def _(size):
    env = lake(size)
    return lambda: compose_envs.solve(env, 0.99), lambda: plain.value_iteration(plain.table_of(env), 0.99)


@feature("evaluate: a table, with a horizon", 200)
@feature("evaluate: a table", None)
def _(horizon, size):
    mdp = grid(size, slip=0.2).unwrapped.mdp
    policy = compose_envs.solve(mdp).policy
    ours, theirs = compose_envs.evaluate, plain.policy_values
    return lambda: ours(mdp, policy, 0.99, horizon), lambda: theirs(mdp, policy, 0.99, horizon)


@feature("success_rate: a network", compose_envs.success_rate)
@feature("evaluate: a network", compose_envs.evaluate)
def _(exact, size):
    def by_hand():
        policy, _ = model.predict(layout(size).cells, deterministic=True)
        plain.policy_values(env.unwrapped.mdp, policy, 1.0, 1000)

    env = grid(size, slip=0.2, obs_type="factored")
    model = PPO("MlpPolicy", env, device="cpu", seed=0)
    return lambda: exact(env, model), by_hand


@feature("optimal_policy: made and played")
def _(size):
    def ours():
        model = compose_envs.optimal_policy(env)
        plain.play(env, lambda seen: model.predict(seen)[0], 1000)

    def by_hand():
        moves, rewards = plain.matrices(mdp := env.unwrapped.mdp)
        policy = (rewards + moves @ plain.value_iteration(mdp, 1.0)).reshape(-1, 4).argmax(axis=1)
        plain.play(env, policy.__getitem__, 1000)

    env = grid(size, slip=0.2)
    return ours, by_hand


@feature("hitting_times")
def _(size):
    world = (env := grid(size)).unwrapped.goal_free_mdp
    return lambda: compose_envs.hitting_times(env, 7), lambda: plain.distances(world, 7)


@feature("diameter")
def _(size):
    env = gym.make("Compose/Grid-v0", layout=("rooms:13x13:5", "rooms:45x45:5")[size])
    return lambda: compose_envs.diameter(env), lambda: plain.distances(env.unwrapped.goal_free_mdp).max()


@feature("Landmarks.solve")
def _(size):
    env, goals = grid(size, slip=0.2), [3, 30, 60]
    tables = [grid(size, slip=0.2, goal=layout(size).cell_of(goal)).unwrapped.mdp for goal in goals]
    return lambda: compose_envs.Landmarks.solve(env, goals), lambda: [plain.value_iteration(mdp, 1) for mdp in tables]


@feature("eigenoptions")
def _(size):
    def by_hand():
        for vector in plain.eigenvectors(world, 2):
            for sign in (1, -1):
                climbs = sign * (vector[world.next_state] - vector[world.sources])
                plain.value_iteration(world._replace(reward=climbs), 0.9)

    world = (env := grid(size)).unwrapped.goal_free_mdp
    return lambda: options.eigenoptions(env, 4), by_hand


@feature("betweenness_options")
def _(size):
    env = gym.make("Compose/Grid-v0", layout=("rooms:13x13:5", "rooms:31x31:5")[size])
    graph = networkx.from_scipy_sparse_array(plain.graph(env.unwrapped.goal_free_mdp))
    return lambda: options.betweenness_options(env, 1), lambda: networkx.betweenness_centrality(graph)


@feature("sample_transitions")
def _(size):
    ours, theirs, n = grid(size), plain_grid(size), (1000, 100_000)[size]
    return lambda: options.sample_transitions(ours, n, 0), stepping(theirs, n)


# Tabular agents


@feature("QLearning: made, and learn on our grid")
def _(size):
    n, ours, theirs = (1000, 100_000)[size], grid(size), plain_grid(size)
    return lambda: QLearning("TablePolicy", ours).learn(n), lambda: plain.q_learning(theirs, n)


@feature("QLearning: learn on FrozenLake, with a schedule", {"learning_rate": lambda left: left}, False)
@feature("QLearning: learn on FrozenLake, with a callback", {}, True)
@feature("QLearning: learn on FrozenLake", {}, False)
def _(kwargs, has_callback, size):
    n, model, env = (1000, 20_000)[size], QLearning("TablePolicy", lake(size), **kwargs), lake(size)
    callback = ConvertCallback(lambda *_: True) if has_callback else None
    return lambda: model.learn(n, callback), lambda: plain.q_learning(env, n, int if has_callback else None)


@feature("QLearning: learn with macros on FrozenLake")
def _(size):
    model, env = QLearning("TablePolicy", wrappers.MacroActions(lake(size), WORDS)), plain.macros(lake(size), WORDS)
    return lambda: model.learn(6000), lambda: plain.q_learning(env, 6000)


@functools.cache
def trained(size):
    return QLearning("TablePolicy", lake(size), seed=0).learn(3000)


@feature("QLearning: predict in a loop on FrozenLake")
def _(size):
    model, q, env = trained(size), trained(size).q_table, lake(size)
    choices = lambda seen: int(model.predict(seen, deterministic=True)[0]), lambda seen: int(q[seen].argmax())
    return [functools.partial(plain.play, env, choose, 1000) for choose in choices]


@feature("QLearning: predict, 1 and 10,000 observations")
def _(size):
    model, q = trained(size), trained(size).q_table
    seen = (3, np.arange(10_000) % len(q))[size]
    return lambda: model.predict(seen, deterministic=True), lambda: q[seen].argmax(axis=-1)


@feature("QLearning: test on FrozenLake")
def _(size):
    def by_hand():
        for _ in range(20):
            (seen, _), has_ended = env.reset(), False
            while not has_ended:
                seen, _, terminated, truncated, _ = env.step(int(q[seen].argmax()))
                has_ended = terminated or truncated

    model, q, env = trained(size), trained(size).q_table, lake(size)
    return lambda: model.test(20), by_hand


@feature("QLearning: load, against np.load", False)
@feature("QLearning: save, against np.save", True)
def _(saves, size):
    model = QLearning("TablePolicy", "Compose/Hanoi-v0" if size == 0 else gym.make("Compose/Hanoi-v0", n_disks=12))
    model.learn(1000).save(OUT / "table")
    np.save(OUT / "q.npy", q := model.q_table)
    if saves:
        return lambda: model.save(OUT / "table"), lambda: np.save(OUT / "q.npy", q)
    return lambda: QLearning.load(OUT / "table"), lambda: np.load(OUT / "q.npy")


# Neural agents, against SB3's DQN


def network(cls, env, size, **kwargs):
    settings = {"learning_starts": 0, "buffer_size": 20_000, "exploration_fraction": 0.01, "device": "cpu", "seed": 0}
    return cls("MlpPolicy", env, policy_kwargs={"net_arch": [(32, 256)[size]] * 2}, **settings, **kwargs)


@feature("CompositionalDQN: learn, 1 and 32 envs", "CompositionalDQN", "Room-v0", {})
@feature("UVFA: learn, 1 and 32 envs", "UVFA", "FourRooms-v0", {"landmarks": 2, "phase_one_epochs": 20})
@feature("LOVRDQN: learn, 1 and 32 envs", "LOVRDQN", "FourRooms-v0", {"landmarks": 2, "phase_one_epochs": 20})
@feature("HMACDQN: learn, 1 and 32 envs", "HMACDQN", "FourRooms-v0", {})
@feature("SMDPDQN: learn, 1 and 32 envs", "SMDPDQN", "FourRooms-v0", {})
def _(name, env_id, kwargs, size):
    def learning(cls, **kwargs):
        envs = VecMonitor(TableVecEnv(f"Compose/{env_id}", (1, 32)[size], obs_type="factored"))
        return functools.partial(network(cls, envs, size, **kwargs).learn, 200 * envs.num_envs)

    return learning(getattr(baselines, name), **kwargs), learning(DQN)


@feature("SMDPDQN: load", lambda model, _: type(model).load(OUT / type(model).__name__, device="cpu"))
@feature("SMDPDQN: save", lambda model, _: model.save(OUT / type(model).__name__))
@feature("SMDPDQN: predict with masks, 1 and 1,000", lambda model, seen: model.predict(seen, deterministic=True))
def _(use, size):
    models = [network(cls, "Compose/FourRoomsOptions-v0", size).learn(500) for cls in (baselines.SMDPDQN, DQN)]
    for model in models:
        model.save(OUT / type(model).__name__)
    return [functools.partial(use, model, (np.array(3), np.arange(1000) % 100)[size]) for model in models]


# Commands, against a script


def python(*arguments):
    return functools.partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)


def script(*lines):
    return python("-c", "\n".join([f"import sys; sys.path.append({str(Path(__file__).parent)!r})", *lines]))


def zoo(*arguments):
    def run():
        with tempfile.TemporaryDirectory() as out:
            python("-m", "baselines.zoo", *arguments, "--out", out)()

    return run


@feature("compose-zoo train q-learning, on FrozenLake")
def _(size):
    n = (10_000, 1_000_000)[size]
    by_hand = script("import plain", f"plain.q_learning(plain.gym.make('FrozenLake8x8-v1'), {n})")
    return zoo("train", "--algo", "q-learning", "--env", "FrozenLake8x8-v1", "--steps", n), by_hand


@feature("compose-zoo train ppo")
def _(size):
    n = (2048, 20_000)[size]
    by_hand = script("from stable_baselines3 import PPO", f"PPO('MlpPolicy', 'CartPole-v1').learn({n})")
    return zoo("train", "--algo", "ppo", "--env", "CartPole-v1", "--steps", n), by_hand


@feature("compose-zoo list")
def _(size):
    return python("-m", "baselines.zoo", "list"), script(
        "import gymnasium, compose_envs", "gymnasium.pprint_registry()"
    )


def seconds(work):
    """Return the time of one call, from as many as fit in a twentieth of a second."""
    started, n_calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < 0.05 or not n_calls:
        work()
        n_calls += 1
    return spent / n_calls


def measured(pair):
    """Return our time, and the ratio of the speeds. The two take turns, after a round that warms them up."""
    n_rounds = 3 if sum(map(seconds, pair)) < 5 else 1
    rounds = [[seconds(work) for work in pair] for _ in range(n_rounds)]
    ratio = statistics.median(theirs / ours for ours, theirs in rounds)
    return f"{1000 * statistics.median(ours for ours, _ in rounds):.3g} | {ratio:.2g}"


if __name__ == "__main__":
    print("| Feature | Small: our ms | Ratio | Large: our ms | Ratio |\n|---|---|---|---|---|")
    for name, make in FEATURES.items():
        if not sys.argv[1:] or any(part in name for part in sys.argv[1:]):
            print(f"| {name} | {measured(make(0))} | {measured(make(1))} |", flush=True)

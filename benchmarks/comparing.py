"""Timing our code and a peer in turns."""

import sys
import time

import gymnasium as gym
import numpy as np

from compose_envs import TabularMDP


def stepping(env, steps=20_000, warm_up=0):
    env = gym.make(env) if isinstance(env, str) else env
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()

    def work():
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    for _ in range(warm_up // steps):
        work()
    return work


def stepping_all(envs, n_actions, steps):
    """Do the same for a vector env, Gymnasium's or SB3's."""
    envs.reset()
    batches = np.random.default_rng(0).integers(n_actions, size=(steps, envs.num_envs))

    def work():
        for actions in batches:
            envs.step(actions)
        return batches.size

    return work


def random_table(n_states, n_actions=4, n_outcomes=5):
    """Each action leads to a few states from anywhere, and pays between 0 and 1."""
    rng, n_rows = np.random.default_rng(0), n_states * n_actions
    probability = rng.dirichlet(np.ones(n_outcomes), n_rows).ravel()
    next_state, reward = rng.integers(n_states, size=len(probability)), rng.random(n_rows).repeat(n_outcomes)
    outcomes = probability, next_state, reward, np.zeros(len(reward), int)
    return TabularMDP(n_actions, np.arange(n_rows + 1) * n_outcomes, *outcomes, np.full(n_states, 1 / n_states))


def rate(work):
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def compare(benchmarks):
    print("| Benchmark | Ours, a second | Peer | Ratio | Its range |\n|---|---|---|---|---|")
    for name, (rounds, make) in benchmarks.items():
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        pair = make()
        # The two take turns, so that a busy machine slows both. The first round warms up, if there are more.
        rates = [[rate(work) for work in pair] for _ in range(rounds + 1)][-rounds:]
        ours, peer = np.median(rates, axis=0)
        ratios = [one / other for one, other in rates]
        spread = f"{min(ratios):.3g} to {max(ratios):.3g}"
        print(f"| {name} | {ours:.3g} | {peer:.3g} | {np.median(ratios):.3g} | {spread} |", flush=True)

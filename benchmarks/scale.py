"""How time and memory grow at ten and a hundred times the usual size. Each case runs in a forked process."""

import contextlib
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from comparing import random_table

from compose_envs import Landmarks, options, solve
from compose_envs.wrappers import MacroActions, OptionActions


def step_and_solve(name, **kwargs):
    env = gym.make(f"Compose/{name}", **kwargs)
    env.reset(seed=0)
    for step in range(1000):
        env.step(step % 2)
        env.reset()
    solve(env, 0.99 if name == "Craft-v0" else 1.0)


def grid(layout, slip):
    step_and_solve("Grid-v0", layout=layout, slip=slip)


def open_grid(side, slip=0.15):
    grid(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"], slip)


def under_a_limit(side):
    """From most cells, the goal is out of reach."""
    solve(gym.make("Compose/Grid-v0", layout=f"maze:{side}x{side}", slip=0.15), horizon=150)


def tasks(count):
    solve(gym.make("Compose/RandomRoom-v0", n_goals=10, n_composite=count))


def macros(count):
    env = MacroActions(gym.make("Compose/Grid-v0"), np.random.default_rng(0).integers(4, size=(count, 4)).tolist())
    env.reset(seed=0)
    for step in range(5000):
        if any(env.step(4 + step % count)[2:4]):
            env.reset()


def discovery(discover):
    def work(side):
        env = gym.make("Compose/Grid-v0", layout=f"rooms:{side}x{side}")
        found = discover(env, 4)
        options.option_model(env, found[0], 0.99)
        options.diffusion_time(env, found)
        solve(OptionActions(env, found), actions="all")

    return work


def planner(name, env_id, steps, layout="rooms", **options):
    """The steps grow with the states, so the job is ten times as large at ten times the cells."""

    def work(side):
        import baselines

        where = {"size": side} if layout is None else {"layout": f"{layout}:{side}x{side}"}
        env = gym.make(f"Compose/{env_id}", max_episode_steps=10**6, **where, **options)
        getattr(baselines, name)("TablePolicy", env, seed=0).learn(steps * side**2)

    return work


def seeds(count):
    from baselines import zoo

    with tempfile.TemporaryDirectory() as out, contextlib.redirect_stdout(io.StringIO()):
        (path := Path(out, "flat.yaml")).write_text(
            "{protocol: episodes, env: Compose/Grid-v0, arms: {q: {algo: q-learning}}}"
        )
        zoo.reproduce(path, count, 1, Path(out, "results"))


PLANNERS = {
    "PrioritizedSweeping, side": (planner("PrioritizedSweeping", "Grid-v0", 100, slip=0.1), (31, 98, 310)),
    "CQPlanner, side": (planner("CQPlanner", "RandomRoom-v0", 700, None, n_goals=6, n_composite=24), (12, 38, 120)),
    "MacroPlanner, side": (planner("MacroPlanner", "Gait-v0", 200, "maze"), (15, 47, 149)),
    "LandmarkPlanner, side": (planner("LandmarkPlanner", "GoalGrid-v0", 100), (31, 98, 310)),
}
CASES = {
    "maze, side": (lambda side: grid(f"maze:{side}x{side}", 0), (15, 47, 150, 1000)),
    "slippery maze, side": (lambda side: grid(f"maze:{side}x{side}", 0.15), (15, 47, 150, 1000)),
    "slippery open grid, side": (open_grid, (15, 47, 150, 475, 1000)),
    "open grid with slip 0.6, side": (lambda side: open_grid(side, 0.6), (47, 150, 475, 1000)),
    "open grid with slip 0.75, side": (lambda side: open_grid(side, 0.75), (47, 150, 475)),
    "slippery maze under a time limit, side": (under_a_limit, (150, 475, 1500)),
    "random table, states": (lambda size: solve(random_table(size), 0.99), (600, 6000, 60_000, 600_000)),
    "Gait-v0, side": (
        lambda side: step_and_solve("Gait-v0", layout=f"maze:{side}x{side}", slip=0.1),
        (11, 35, 111, 351),
    ),
    "Craft-v0, side": (lambda side: step_and_solve("Craft-v0", size=side), (39, 123)),
    "Hanoi-v0, disks": (lambda disks: step_and_solve("Hanoi-v0", n_disks=disks), (4, 6, 8, 10, 12)),
    "composite tasks": (tasks, (6, 60, 600)),
    "macros": (macros, (30, 300, 3000)),
    **{
        f"{discover.__name__}, side": (discovery(discover), (36, 115, 365))
        for discover in (options.eigenoptions, options.betweenness_options, options.covering_options)
    },
    **PLANNERS,
    "seeds": (seeds, (10, 100, 1000)),
}
# What would take terabytes must be refused under a cap of 1 GB more than the process has.
REFUSALS = [
    lambda: gym.make("Compose/Grid-v0", layout="maze:1000000x1000000"),
    lambda: gym.make("Compose/Room-v0", tasks=[" & ".join(["(A > B > C)"] * 40)]),
    lambda: gym.make("Compose/RandomRoom-v0", size=500, n_goals=20, n_composite=1000),
    lambda: MacroActions(gym.make("Compose/Grid-v0"), [[0, 0]] + [[n, n] for n in range(4, 60)]),
    lambda: MacroActions(gym.make("Compose/Grid-v0"), capacity=10**12),
    lambda: solve(gym.make("Compose/Grid-v0"), horizon=10**12),
    lambda: Landmarks.solve(gym.make("Compose/Grid-v0", layout="maze:300x300"), "all"),
]


def refuse(number):
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
    try:
        REFUSALS[number]()
    except ValueError:
        return
    raise AssertionError("It was not refused.")


CASES["refusal under a cap, number"] = (refuse, range(len(REFUSALS)))


def cpu_seconds():
    """A large factorization runs in a process of its own."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(name, size):
    work, sizes = CASES[name]
    if name in PLANNERS or name == "seeds":  # imports torch and loads the compiled agent
        work(sizes[0])
    started = cpu_seconds()
    work(size)
    return cpu_seconds() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    for side in (5, 50):  # loads the compiled solver, which has another way for large tables
        open_grid(side)
        under_a_limit(side)
        solve(random_table(50 * side), 0.99)
    print("| Case | Size | CPU seconds | Peak MB | Time over the first size's |\n|---|---|---|---|---|")
    for name, (_, sizes) in CASES.items():
        first = None
        for size in sizes if not sys.argv[1:] or any(part in name for part in sys.argv[1:]) else ():
            with multiprocessing.get_context("fork").Pool(1) as pool:
                seconds, megabytes = pool.apply(measure, (name, size))
            first = first or seconds
            print(f"| {name} | {size} | {seconds:.2f} | {megabytes:.0f} | {seconds / first:.1f} |", flush=True)


if __name__ == "__main__":
    main()

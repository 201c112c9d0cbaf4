"""How soon Ctrl-C stops each kind of long work. Arguments pick cases by a part of their name."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPT = """
import pathlib, gymnasium as gym, compose_envs
side = {side}
open_grid = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
{prepare}
pathlib.Path("ready").touch()
while True:
    {work}
"""
# The first arm's runs end at once, and the second's never.
EXPERIMENT = """
protocol: episodes
env: Compose/Grid-v0
seeds: 2
arms:
  quick: {algo: q-learning, settings: {episodes: 10}}
  endless: {algo: q-learning, params: {learning_rate: 0}, settings: {episodes: 1e7}}
"""


class Case(NamedTuple):
    arguments: list[str]  # of Python
    sign: str  # a pattern of files, the first of which shows that the work has begun


class Stop(NamedTuple):
    seconds: float  # until the process and all its children were gone
    status: int
    output: str
    left: list[psutil.Process]  # children that outlived the wait


def script(prepare, work, side=700):
    return Case(["-c", SCRIPT.format(side=side, prepare=prepare, work=work)], "ready")


def solving(slip, side=700, options=""):
    prepare = f"env = gym.make('Compose/Grid-v0', layout=open_grid, slip={slip})"
    return script(prepare, f"compose_envs.solve(env{options})", side)


def learning(agent, layout, warm_up=10):
    env = f"gym.make('Compose/Grid-v0', layout={layout!r}, slip=0.15, max_episode_steps=100_000)"
    prepare = f"import baselines\nmodel = baselines.{agent}('TablePolicy', {env})\n{warm_up} and model.learn({warm_up})"
    return script(prepare, "model.learn(10**12)")


def command(line, sign):
    return Case(["-m", "baselines.zoo", *line.split()], sign)


def _running(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return found


def interrupt(case, folder, delay=0.0, whole_group=True, patience=60, environment=None):
    """A terminal signals the whole group of processes, and `kill -INT` only the first."""
    (folder / "mine.yaml").write_text(EXPERIMENT)
    with (folder / "output").open("w") as output:
        process = psutil.Popen(
            [sys.executable, *case.arguments],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
        )
    try:
        deadline = time.monotonic() + 5 * patience
        while not any(folder.glob(case.sign)):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The work did not begin:\n{(folder / 'output').read_text()}")
            time.sleep(0.02)
        time.sleep(delay)
        family, sent = [process, *process.children(recursive=True)], time.monotonic()
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGINT)
        while (left := _running(family)) and time.monotonic() < sent + patience:
            time.sleep(0.02)
        seconds = time.monotonic() - sent
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return Stop(seconds, process.wait(), (folder / "output").read_text(), left)


TRAIN = "train --env Compose/GridSlip-v0 --steps 1e12 --algo"
TUNE = "tune --algo q-learning --env Compose/GridSlip-v0 --steps 1e7 --trials 1000 --jobs"
CASES = {
    "solve, 1000×1000 with slip 0.15": solving(0.15, 1000),
    "solve, 700×700 with slip 0.75": solving(0.75),
    "solve, 700×700 with a horizon": solving(0.15, options=", horizon=1000"),
    "learn, QLearning": learning("QLearning", "maze:301x301"),
    "learn, PrioritizedSweeping": learning("PrioritizedSweeping", "maze:301x301"),
    "learn, MacroPlanner": learning("MacroPlanner", "maze:101x101"),
    "learn, while it compiles": learning("QLearning", "maze:15x15", warm_up=0),
    "learn, while a planner compiles": learning("MacroPlanner", "maze:15x15", warm_up=0),
    "reproduce, one job": command("reproduce --jobs 1", "results/*/config.yaml"),
    "reproduce, two jobs": command("reproduce --jobs 2", "results/*/config.yaml"),
    "train, q-learning": command(f"{TRAIN} q-learning", "runs/*/*/config.yaml"),
    "train, ppo": command(f"{TRAIN} ppo", "runs/*/*/config.yaml"),
    "tune, one job": command(f"{TUNE} 1", "tuning/*/study.db"),
    "tune, two jobs": command(f"{TUNE} 2", "tuning/*/study.db"),
}
DELAYS = (0.3, 1.1, 2.3, 3.7, 6.1, 12.9)


def main():
    print("| Work | Longest wait, in seconds | Processes left |\n|---|---|---|")
    for name, case in CASES.items():
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        stops = []
        for number, delay in enumerate(DELAYS):
            with tempfile.TemporaryDirectory() as folder:
                environment = os.environ | {"NUMBA_CACHE_DIR": folder} if "compiles" in name else None
                stops.append(interrupt(case, Path(folder), delay, number % 2 == 0, 20, environment))
        longest, left = max(stop.seconds for stop in stops), sum(len(stop.left) for stop in stops)
        print(f"| {name} | {longest:.2f} | {left} |", flush=True)


if __name__ == "__main__":
    main()

"""Real Ctrl-C signals to work that would not end by itself. `benchmarks/interrupts.py` measures how soon it stops."""

import contextlib
import copy
import gc
import io
import os
import pdb
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium as gym
import numba
import psutil
import pytest
import torch
from torch.utils.tensorboard import SummaryWriter

import baselines
from baselines import zoo
from baselines.rule_compiler import compiling
from baselines.zoo.commands import train
from baselines.zoo.commands import tune as tuning
from baselines.zoo.run import execution
from compose_envs import _interrupts
from compose_envs.mdp.walks import random_walk
from compose_envs.solver import long_calls

HARNESS = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "interrupts.py"))
interrupt, script, command = HARNESS["interrupt"], HARNESS["script"], HARNESS["command"]

WATCHED_FACTORIZATION = """
from compose_envs.solver import absorbing, sweeps
env, factorize = gym.make("Compose/Grid-v0", layout=open_grid, slip=0.7), absorbing.factorize
sweeps.settled_values = lambda *arguments: None
def watched(system):
    pathlib.Path("begun").touch()
    factors = factorize(system)
    pathlib.Path("ended").touch()
    return factors
absorbing.factorize = watched
"""
# Left alone, the first signal breaks numba for good, the next two are dropped, and the last crashes the process.
WORST_MOMENTS = """
import signal, sys, baselines
signal.signal(signal.SIGINT, signal.default_int_handler)
model = baselines.QLearning("TablePolicy", "Compose/Grid-v0")
class Garbage:
    def __del__(self):
        pass
def sample(*arguments):
    Garbage()
    return True
for module, moment, callback in [
    ("numba.core.utils", "stream_list", None),
    ("llvmlite.binding.executionengine", "_raw_object_cache_getbuffer", sample),
    ("__main__", "__del__", sample),
    ("ctypes", "cast", None),
]:
    def watch(frame, event, argument):
        if event == "call" and frame.f_code.co_name == moment and frame.f_globals["__name__"] == module:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)
    sys.setprofile(watch)
    try:
        model.learn(10**12, callback)
    except KeyboardInterrupt:
        print(moment)
print(model.learn(10).loop)
"""


@pytest.fixture
def usual_handler():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_solve_does_not_wait_for_a_linear_solve(tmp_path):
    case = script(WATCHED_FACTORIZATION, "compose_envs.solve(env)", 700)._replace(sign="begun")
    stop = interrupt(case, tmp_path, delay=0.1)
    assert (stop.status, stop.left) == (-signal.SIGINT, [])
    assert not (tmp_path / "ended").exists()


def test_ctrl_c_leaves_no_large_call_running(usual_handler):
    def endless():
        os.kill(os.getppid(), signal.SIGINT)
        threading.Event().wait()

    before = psutil.Process().children(), threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        long_calls.in_a_process_that_ctrl_c_ends(endless, 10**9)
    with pytest.raises(ZeroDivisionError):
        long_calls.in_a_process_that_ctrl_c_ends(lambda: 1 / 0, 10**9)
    with pytest.raises(MemoryError, match="was killed"):
        long_calls.in_a_process_that_ctrl_c_ends(lambda: signal.raise_signal(signal.SIGKILL), 10**9)
    assert (psutil.Process().children(), threading.active_count()) == before


def test_learn_stops_whichever_moment_the_signal_comes_at():
    done = subprocess.run([sys.executable, "-c", WORST_MOMENTS], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == ["stream_list", "_raw_object_cache_getbuffer", "__del__", "cast", "compiled"]


@contextlib.contextmanager
def signal_on_entering(name):
    def watch(frame, event, argument):
        if event == "call" and frame.f_code.co_name == name:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)


def test_a_compilation_runs_to_its_end_and_says_so(usual_handler, capsys):
    double, results = numba.njit(lambda number: 2 * number), []
    with pytest.raises(KeyboardInterrupt), _interrupts.reliable(), signal_on_entering("run_pass"):
        results.append(double(21))
    assert double.signatures and not results
    assert "as soon as the compiler has finished" in capsys.readouterr().err
    assert double(21) == 42


def test_a_compiled_walk_survives_a_signal_as_it_takes_its_generator(usual_handler):
    walk = random_walk(gym.make("Compose/Grid-v0"), 10**9, seed=0)
    next(walk)
    with pytest.raises(KeyboardInterrupt), signal_on_entering("cast"):
        next(walk)


def test_a_signal_that_has_ended_its_block_does_not_come_again(usual_handler):
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt) as stop, _interrupts.reliable(), _interrupts.reliable():
        signal.raise_signal(signal.SIGINT)
    del stop
    gc.collect()
    assert threading.active_count() == threads


def test_ctrl_c_at_a_debuggers_prompt_only_cancels_the_line(usual_handler):
    class Keyboard:
        lines = 0

        def readline(self):
            self.lines += 1
            if self.lines == 1:
                signal.raise_signal(signal.SIGINT)
            time.sleep(0.1)  # a repeated signal would come within this time
            return "continue"

    screen = io.StringIO()
    with _interrupts.reliable():
        pdb.Pdb(stdin=Keyboard(), stdout=screen, nosigint=True, readrc=False).set_trace()
    assert screen.getvalue().count("--KeyboardInterrupt--") == 1


def test_code_that_catches_every_ctrl_c_is_left_to_go_on(usual_handler):
    catches = 0
    with _interrupts.reliable():
        for attempt in range(100):
            try:
                if attempt == 0:
                    signal.raise_signal(signal.SIGINT)
                time.sleep(0.5)
                break
            except KeyboardInterrupt:
                catches += 1
    assert 1 < catches < 100


def test_no_function_of_a_rule_is_left_half_prepared(usual_handler):
    factor = 3

    def triple(number):
        return factor * number

    with pytest.raises(KeyboardInterrupt), signal_on_entering("_link"):
        compiling.inlined(triple, "unchecked")
    assert compiling.inlined(triple, "unchecked").py_func(14) == 42


def test_a_signal_is_not_lost_while_an_observation_is_copied(usual_handler):
    class Signalling(type):
        def __setattr__(cls, name, value):  # copyreg does this within a bare `except`
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), _interrupts.reliable():
        copy.deepcopy(Signalling("Observation", (), {})())


def test_a_dropped_signal_is_not_lost_if_it_comes_again_at_once(monkeypatch, usual_handler):
    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    start, delays = threading.Thread.start, [0.1]

    def start_and_stall(thread):
        start(thread)
        time.sleep(delays.pop() if delays else 0)

    monkeypatch.setattr(threading.Thread, "start", start_and_stall)
    with pytest.raises(KeyboardInterrupt), _interrupts.reliable():
        Garbage()


def test_reproduce_keeps_its_finished_runs_and_leaves_no_worker(tmp_path):
    stop = interrupt(command("reproduce mine.yaml --jobs 2", "results/mine/runs/quick/1.npz"), tmp_path)
    assert (stop.status, stop.left) == (130, [])
    assert "Traceback" not in stop.output
    kept = zoo.load_metrics(tmp_path / "results")
    assert set(zip(kept["arm"], kept["seed"], strict=True)) == {("quick", 0), ("quick", 1)}
    assert not [*tmp_path.rglob("*.failed"), *tmp_path.rglob("*.partial")]


def test_train_saves_its_model(tmp_path):
    line = "train --algo q-learning --env Compose/Grid-v0 --steps 1e12 --checkpoint-every 1e6"
    stop = interrupt(command(line, "runs/*/*/checkpoints/*.zip"), tmp_path)
    assert (stop.status, stop.left) == (130, [])
    assert baselines.QLearning.load(next(tmp_path.glob("runs/*/*/model.zip"))).num_timesteps >= 1e6


@pytest.mark.parametrize(("owner", "name"), [(SummaryWriter, "flush"), (torch, "save")])
def test_train_stops_only_between_its_logs_and_its_saves(owner, name, tmp_path, monkeypatch, usual_handler):
    write, finished = getattr(owner, name), []

    def interrupted(*arguments):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)
        finished.append(write(*arguments))

    monkeypatch.setattr(owner, name, interrupted)
    experiment = train.experiment_for("q-learning", "Compose/Grid-v0", None, {}, {})
    with pytest.raises(KeyboardInterrupt):
        train.train_model(experiment, 1e12, 0, tmp_path, 1e6)
    assert finished


def test_tune_ends_workers_that_the_signal_does_not_reach(tmp_path):
    line = "tune --algo q-learning --env Compose/Grid-v0 --steps 1e12 --jobs 2"
    stop = interrupt(command(line, "tuning/*/study.db"), tmp_path, delay=2, whole_group=False)
    assert (stop.status, stop.left) == (130, [])


def test_tune_loses_no_run_of_the_trial_that_was_going_on(tmp_path, monkeypatch, usual_handler):
    seeds, execute = [], execution.execute

    def stop_in_the_fifth_run(run, seed, job):
        seeds.append(seed - tuning.FIRST_SEED)
        if len(seeds) == 5:
            signal.raise_signal(signal.SIGINT)
        return execute(run, seed, job)

    def tune(folder):
        experiment = tuning.experiment_for("q-learning", "Compose/Grid-v0", None, None, {}, {})
        experiment.settings |= {"steps": 3000, "tests": 1, "test_limit": 50}
        return tuning.tune(experiment, 2, 3, 1, tmp_path / folder).read_text()

    unbroken = tune("unbroken")
    monkeypatch.setattr(execution, "execute", stop_in_the_fifth_run)
    with pytest.raises(KeyboardInterrupt):
        tune("broken")
    assert tune("broken") == unbroken
    assert seeds == [0, 1, 2, 0, 1, 1, 2]


def test_a_postponed_signal_comes_afterwards(usual_handler):
    steps = []
    with pytest.raises(KeyboardInterrupt), _interrupts.postponed():
        signal.raise_signal(signal.SIGINT)
        steps.append("saved")
    assert steps == ["saved"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

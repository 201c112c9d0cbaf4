import copy
import os
import pickle
import signal
import subprocess
import sys

import gymnasium as gym
import psutil
import pytest

from baselines.zoo.config import experiments
from baselines.zoo.run import execution
from baselines.zoo.run.runs import runs_of


def finish(env, action, seed=0):
    env.reset(seed=seed)
    while not any((result := env.step(action))[2:4]):
        assert env.unwrapped.reward == "native" or result[1] == -1
    return result


def engines(process):
    return [child for child in process.children(recursive=True) if "vizdoom" in child.name()]


def test_the_three_endings_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = engines(psutil.Process())
    with gym.make("Compose/DoomCorridor-v0", death_cost=7) as env:
        _, reward, terminated, _, info = next(
            r for r in (finish(env, 2, seed) for seed in range(9)) if r[4]["is_success"]
        )
        assert (reward, terminated, info["death"]) == (-1, True, False)
        assert 1000 <= info["native_reward"] < 1300  # the vest, and one step's progress
        _, reward, terminated, _, info = finish(env, 0)
        assert (reward, terminated, info["death"], info["is_success"]) == (-8, True, True, False)
    with gym.make("Compose/DoomMyWayHome-v0", timeout=30, reward="native") as env:
        frame, _, terminated, truncated, info = finish(env, 0)
        assert (terminated, truncated, info["timeout"], info["tics"]) == (False, True, True, 2)
        assert frame.std() > 1
    assert engines(psutil.Process()) == before
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("skill", [1, 5], ids=["vest", "death"])
def test_a_step_that_an_ending_cuts_short_counts_its_own_tics(skill):
    def infos(frame_skip):
        with gym.make("Compose/DoomCorridor-v0", skill=skill, frame_skip=frame_skip) as env:
            env.reset(seed=1)
            while not (result := env.step(2))[2]:
                yield result[4]
            yield result[4]

    singles, (whole,) = list(infos(1)), infos(1000)
    assert whole["tics"] == len(singles)
    assert whole["native_reward"] == sum(info["native_reward"] for info in singles)


def test_a_killed_python_leaves_no_process_file_or_shared_memory(tmp_path):
    script = (
        "import threading, gymnasium as gym; env = gym.make('compose_envs:Compose/DoomCorridor-v0')\n"
        "thread = threading.Thread(target=env.reset); thread.start(); thread.join()\n"
        "env.step(0); print(flush=True); input()"
    )
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as python:
        python.stdout.readline()
        (engine,), children = engines(psutil.Process(python.pid)), psutil.Process(python.pid).children()
        instance = engine.cmdline()[engine.cmdline().index("+viz_instance_id") + 1]
        python.kill()
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 5)[1])
    assert not [name for name in os.listdir("/dev/shm") if instance in name]
    assert not list(tmp_path.iterdir())


def test_a_running_env_refuses_to_be_copied():
    with gym.make("Compose/DoomCorridor-v0") as env:
        assert copy.deepcopy(env).unwrapped.scenario == "deadly_corridor"
        env.reset(seed=0)
        for duplicate in (copy.deepcopy, pickle.dumps):
            with pytest.raises(TypeError, match="running Doom env"):
                duplicate(env)


def test_a_run_leaves_no_engine():
    before = engines(psutil.Process())
    run = runs_of(experiments.load("hmac-doom"))["hmac-dqn"]
    run.settings |= {"tics": 280, "epoch": 280, "tests": 1}
    assert "success_late" in execution.execute(run, 0).metrics
    assert engines(psutil.Process()) == before


@pytest.mark.parametrize("interrupted", [False, True])
def test_no_engine_outlives_an_exception_or_ctrl_c(interrupted):
    script = (
        "import signal, gymnasium as gym; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "env = gym.make('compose_envs:Compose/DoomCorridor-v0'); env.reset(); print(flush=True); input(); 1 / 0"
    )
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as python:
        python.stdout.readline()
        started = engines(psutil.Process(python.pid))
        if interrupted:
            python.send_signal(signal.SIGINT)
            python.wait(30)
        assert (b"KeyboardInterrupt" if interrupted else b"ZeroDivision") in python.communicate(b"\n", 30)[1]
    assert len(started) == 1
    assert not psutil.wait_procs(started, 5)[1]

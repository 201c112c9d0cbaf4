import contextlib
import functools
import os
import subprocess
import sys
import threading

import gymnasium as gym
import numpy as np
import psutil
import pytest

from baselines.zoo.config.schema import Run
from baselines.zoo.run import execution
from baselines.zoo.run.processes import Pool, WorkerDied, with_one_retry

# Each worker says that it has begun, and then holds the GIL.
BUSY = """
import os
from baselines.zoo.run.processes import Pool
Pool(2).values([lambda: os.write(1, b"!") and sum(range(10**13))] * 2)
"""


def test_a_death_fails_only_its_own_call_and_no_worker_outlives_the_pool():
    large = np.ones(300_000)
    calls = [functools.partial(os._exit, 1), lambda: large.fill(2) or large.sum(), os.getpid]
    with contextlib.closing(Pool(2)) as pool:
        found = dict(pool.call_all(calls))
        with pytest.raises(ValueError, match="seven"):
            pool.values([functools.partial(int, "seven")] * 2)
        assert pool.values([functools.partial(int, "7")]) == [7]
    assert isinstance(found[0], WorkerDied)
    assert found[1] == 600_000
    assert not psutil.pid_exists(found[2])


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc")
def test_busy_workers_end_with_a_killed_parent_and_hold_no_shared_memory():
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(2) == b"!!"
        children = psutil.Process(parent.pid).children()
        shared = [part.path for child in children for part in child.memory_maps() if "/dev/shm" in part.path]
        parent.kill()
        assert parent.stdout.read() == b""  # which returns once every process that has the pipe has gone
    assert shared == []


def test_a_call_whose_worker_died_gets_one_more_try():
    lives = [[WorkerDied(), "second try"], ["first try"], [WorkerDied(), WorkerDied(), "third try"]]
    calls = [iter(answers).__next__ for answers in lives]
    assert dict(with_one_retry(Pool(1).call_all, calls)) == {0: "second try", 1: "first try", 2: lives[2][1]}


def run_of(algorithm, env="Compose/Grid-v0", **more):
    settings = {"problems": {"one": {"env": {"id": env}, "steps": 5}}}
    return Run(
        **{"protocol": "fair-suite", "env": None, "algo": "m:f", "params": {}} | more,
        settings=settings,
        given=algorithm,
    )


def test_what_cannot_be_pickled_runs_in_this_process():
    lock = threading.Lock()
    with execution.workers(2) as workers, pytest.warns(UserWarning, match="stay in this process"):
        ((_, result),) = workers.execute_all([(run_of(lambda env, seed, total_steps: lock.locked()), 0)])
    assert result.metrics["regret"] == 5


def test_a_run_brings_its_registration_and_leaves_the_callers_state(monkeypatch):
    def learn(env, seed, total_steps, actions):
        env.reset()
        env.step(actions.pop())

    monkeypatch.setitem(gym.registry, "Own-v0", None)
    spec = gym.envs.registration.EnvSpec("Own-v0", "compose_envs.envs.grid:GridEnv", kwargs={"layout": ["SG"]})
    run = run_of(learn, "Own-v0", params={"actions": [1]}, specs={"Own-v0": spec})
    np.random.seed(7)
    assert [execution.execute(run, seed).metrics["regret"] for seed in (0, 1)] == [4, 4]
    assert np.random.random() == np.random.RandomState(7).random()

import gc
import os

import distributed
import gymnasium as gym
import pytest

from baselines import QLearning
from baselines.zoo.config import experiments, yaml_files
from baselines.zoo.config.schema import Module, Run
from baselines.zoo.run import execution, protocols, provenance
from baselines.zoo.run.runs import runs_of
from compose_envs.envs import TabularEnv


def test_a_run_leaves_no_agent_behind():
    def agents():
        return sum(type(thing) is QLearning for thing in gc.get_objects())

    run = runs_of(experiments.load("hmac-chain"))["q-learning-tuned"]
    gc.collect()
    before = agents()
    assert execution.execute(run, 0).metrics["optimal"] == 1
    assert agents() == before


@pytest.mark.parametrize(
    ("name", "arm", "settings"),
    [
        ("hmac-chain", "hmac", {"episodes": 2}),
        ("hmac-grid", "hmac", {"episodes": 2}),
        ("cql-elemental", "cq-l", {"trials": 2}),
        ("cql-shaping", "frozen", {"first_trials": 2, "trials": 2}),
        ("cql-tuned", "dyna-q", {"budget": 10}),
        ("lovr1-grid", "q-learning", {"tasks": 2, "episodes": 2}),
        ("lovr2-pixels", "dqn", {"tasks": 1, "episodes": 1, "tests": 1}),
        ("macro-v1", "random", {}),
    ],
)
def test_every_env_is_closed(name, arm, settings, monkeypatch):
    opened, make = [], gym.make
    monkeypatch.setattr(gym, "make", lambda *args, **kwargs: opened.append(make(*args, **kwargs)) or opened[-1])
    monkeypatch.setattr(TabularEnv, "close", lambda env: vars(env).update(closed=True))
    folder = "suites" if name in yaml_files.shipped("suites") else "experiments"
    run = runs_of(experiments.load(name, folder))[arm]
    run.settings |= settings
    protocols.get(run.protocol).check(run)
    assert execution.execute(run, 0).metrics
    assert len(opened) >= 2
    assert all(getattr(env.unwrapped, "closed", False) for env in opened)


@pytest.mark.parametrize(
    ("kwargs", "learning_rate", "optimal"),
    [
        ({"layout": ["S..G"], "goal_reward": 100, "slip": 0.1}, 0.1, True),
        ({"layout": ["S..G"], "goal_reward": 3, "slip": 0.1}, 0.1, True),
        ({"layout": ["...G", "...."]}, 1, True),
        ({"layout": ["...G", "...."], "goal_reward": 100}, 1, True),
        (
            {"layout": ["G" + "#" * 9, *["." + "#" * 9] * 29, ".." + "#" * 8]},
            0,
            False,
        ),  # always up is right but for one start
        ({"layout": ["S..G"], "goal_reward": 1000, "slip": 0.5}, 0, False),
    ],
)
def test_optimal_holds_for_any_sign_of_the_optimum_and_every_start(kwargs, learning_rate, optimal):
    params = {"learning_rate": learning_rate, "gamma": 1, "epsilon": 0.5, "q_init": kwargs.get("goal_reward", 0)}
    env = {"id": "Compose/Grid-v0", "kwargs": kwargs}
    run = Run(protocol="episodes", env=env, algo="q-learning", params=params, settings={"episodes": 300})
    assert execution.execute(run, 0).metrics["optimal"] == optimal


def test_a_cluster_of_one_thread_gets_every_run_and_the_modules_that_it_imports(monkeypatch):
    source = "import far_away\ndef learn(env, seed, total_steps):\n    raise ValueError(far_away.PROCESS)\n"
    settings = {"problems": {"one": {"env": "Compose/Grid-v0", "steps": 1}}}
    modules = {"far_away": Module(path="nowhere/far_away.py", text="import os\nPROCESS = os.getpid()")}
    run = Run(
        protocol="fair-suite", env=None, algo="m:learn", params={}, settings=settings, source=source, modules=modules
    )
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        with execution.workers(1, cluster.scheduler_address) as workers:
            outcomes = dict(workers.execute_all([(run, 0), (run, 1)]))
            (worker,) = (nanny.pid for nanny in cluster.workers.values())
            assert [int(outcomes[number].split()[-1]) for number in (0, 1)] == [worker, worker] != [os.getpid()] * 2
            monkeypatch.setattr(provenance, "package_digest", lambda: "another")
            ((_, outcome),) = workers.execute_all([(run, 0)])
        assert "other code" in outcome

"""The protocols for composite tasks, on worlds small enough to work out by hand."""

import gymnasium as gym
import pytest

from baselines.zoo.config.schema import Experiment
from baselines.zoo.run import execution, protocols
from baselines.zoo.run.protocols import reward_rate
from baselines.zoo.run.runs import runs_of

CORRIDOR = {"id": "Compose/Room-v0", "kwargs": {"layout": ["A.S.B"], "max_episode_steps": 20}}
LEARNER = {"algo": "q-learning", "params": {"learning_rate": 0.1, "gamma": 0.9, "epsilon": 0.1}}


def measured(protocol, settings, env=CORRIDOR, **arm):
    experiment = Experiment(name="e", protocol=protocol, env=env, settings=settings, arms={"a": LEARNER | arm})
    (run,) = runs_of(experiment).values()
    protocols.get(protocol).check(run)
    return execution.execute(run, 0).metrics


def test_generalisation_keeps_the_test_tasks_from_the_learner():
    settings = {"steps": 5000, "train": ["A", "B"], "test": ["A > B"]}
    numbered = measured("generalisation", settings)
    awaited = measured("generalisation", settings, env_kwargs={"obs_type": "awaited"})
    assert (numbered["train_success"], numbered["train_regret"]) == pytest.approx((1, 0))
    assert (numbered["test_success"], numbered["test_regret"]) == pytest.approx((0, 0.7 + 20 * 0.05))
    assert (awaited["test_success"], awaited["test_regret"]) == pytest.approx((1, 0))


def test_a_new_task_is_trained_on_until_it_is_learnt_or_its_steps_end():
    settings = {"steps": 5000, "train": ["A", "B"], "test": ["A > B"], "new_task_steps": 5000}
    numbered, cut = measured("generalisation", settings), measured("generalisation", settings | {"new_task_steps": 1})
    awaited = measured("generalisation", settings, env_kwargs={"obs_type": "awaited"})
    assert (numbered["new_task_success"], cut["new_task_success"], awaited["new_task_success"]) == (1, 0, 1)
    assert numbered["new_task_episodes"] > awaited["new_task_episodes"] == 0
    assert numbered["regret"] == cut["regret"]


def test_generalisation_draws_the_tasks_of_a_wrapper():
    arguments = {"goals": {"A": [0], "B": [4]}, "tasks": ["A"], "obs_type": "awaited"}
    env = {
        "id": "Compose/Grid-v0",
        "kwargs": {"layout": ["SSSSSG"]},
        "wrappers": [{"name": "CompositeTask", "kwargs": arguments}],
    }
    metrics = measured("generalisation", {"steps": 5000, "n_train": 2, "n_test": 2}, env, algo="cq-l-plus", params={})
    assert metrics["test_success"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("settings", "algo", "message"),
    [
        ({"train": ["A"], "test": ["B"]}, "counterfactual", "none would be held out"),
        ({"train": ["A>B"], "test": ["A > B"]}, "q-learning", "listed twice"),
        ({"train": ["A"]}, "q-learning", "both"),
    ],
)
def test_generalisation_refuses_a_leak(settings, algo, message):
    with pytest.raises(ValueError, match=message):
        measured("generalisation", settings, algo=algo)


def test_the_yardstick_of_the_reward_rate():
    env = gym.make("Compose/Room-v0", layout=["SA"], tasks=["A"], step_reward=0, max_episode_steps=3)
    hit = 1 - 0.4 * 3 / 4
    expected = hit + (1 - hit) * hit / 2 + (1 - hit) ** 2 * hit / 3
    assert reward_rate.yardstick_rates(env, reward_rate.Settings(epsilon=0.4))[0] == pytest.approx(expected)


def test_a_learner_that_has_converged_has_a_reward_rate_of_one():
    metrics = measured(
        "reward-rate", {"steps": 20_000, "window": 2000}, env_kwargs={"step_reward": 0, "tasks": ["A", "A > B"]}
    )
    assert metrics["final_rate"] == pytest.approx(1, abs=0.02)


def test_the_phases_of_mastery_come_first_and_are_charged():
    at_once = measured("mastery", {})
    after_a_phase = measured("mastery", {"phases": [{"tasks": ["A"], "steps": 5000}]})
    assert at_once["solved"] == after_a_phase["solved"] == 1
    assert at_once["steps_to_solve"] < 5000 < after_a_phase["steps_to_solve"]

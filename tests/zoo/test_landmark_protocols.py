"""Phase I's sample bound, and the protocols that measure the thesis's remaining claims."""

import math

import gymnasium as gym
import numpy as np
import pytest

from baselines import LOVRDQN, LOVRPlus
from baselines.zoo.config.schema import Run
from baselines.zoo.run import execution, protocols
from compose_envs import Landmarks, TabularMDP, diameter, visits_needed
from compose_envs.envs import TabularEnv

SMALL = {"layout": ["S...", ".#..", "...G"]}


def metrics(protocol, algo, params, env_id="Compose/GoalGrid-v0", kwargs=SMALL, **settings):
    settings = protocols.get(protocol).Settings(**settings).model_dump()
    run = Run(protocol=protocol, env={"id": env_id, "kwargs": kwargs}, algo=algo, params=params, settings=settings)
    return execution.execute(run, 0).metrics


def test_the_bound_by_hand():
    """Two cells, with the landmark 1/0.7 steps away. So the spread and the largest value are both that."""
    env, steps = gym.make("Compose/Grid-v0", layout=["SG"], slip=0.3), 1 / 0.7
    expected = (steps * (steps + 0.1) / 0.1) ** 2 / 2 * math.log(2 * 8 / 0.05)
    assert visits_needed(env, [1], 0.1, 0.05) == math.ceil(expected)
    for seed in range(5):
        assert Landmarks.survey(env, [1], math.ceil(expected), seed).values[0, 0] == pytest.approx(-steps, abs=0.1)


@pytest.mark.parametrize("layout", ["maze:9x9:0", "rooms:15x15:1"])
def test_without_slip_one_visit_gives_exact_values_within_2sad_steps(layout):
    env = gym.make("Compose/Grid-v0", layout=layout)
    surveyed = Landmarks.survey(env, [0, 7], visits_needed(env, [0, 7]))
    np.testing.assert_allclose(surveyed.q, Landmarks.solve(env, [0, 7]).q)
    assert surveyed.q[0].size <= surveyed.steps <= 2 * surveyed.q[0].size * diameter(env)


def test_a_survey_that_cannot_finish_says_so():
    one_way = TabularEnv(TabularMDP.from_transitions([[[(1.0, 1, -1, False)]] * 2] * 2))
    with pytest.raises(ValueError, match="comes back to state 0"):
        Landmarks.survey(one_way, [1], 1)
    with pytest.raises(ValueError, match="every state reaches"):
        visits_needed(one_way, [0])


def test_phase_one_is_judged_by_the_exact_values():
    short = metrics("phase-one", "lovr", {"landmarks": [0], "phase_one_steps": 100})
    surveyed = metrics("phase-one", "lovr", {"landmarks": [0]}, survey=1)
    assert (short["meets_a2"], short["phase_one_steps"]) == (False, 100)
    assert (surveyed["value_error"], surveyed["meets_a2"], surveyed["sample_bound"]) == (0, True, 44)


def test_a_cover_of_every_cell_leaves_no_regret():
    fine, coarse = (metrics("cover", "lovr", {"variant": "lovr2"}, eta=eta, tasks=3, episodes=5) for eta in (0, 5))
    assert (fine["landmarks"], coarse["landmarks"], fine["train_regret"]) == (11, 1, 0)
    assert coarse["train_regret"] > 0
    assert fine["phase_one_updates"] == 11 * fine["phase_one_steps"] >= fine["separate_steps"]


def test_pruning_is_safe_only_with_true_bounds():
    params = {"landmarks": "all", "kappa": 1, "phase_one_steps": 2000}
    exact = metrics("pruning", "lovr-plus", params, exact=True)
    noisy = metrics("pruning", "lovr-plus", params, kwargs=SMALL | {"slip": 0.3})
    assert (exact["is_safe"], exact["others_pruned"], exact["worst_loss"]) == (True, 1, 0)
    assert not noisy["is_safe"] and noisy["worst_loss"] > 0
    env = gym.make("Compose/Grid-v0", layout=["S.G"])
    model = LOVRPlus("TablePolicy", env, landmarks=Landmarks.solve(env, [2]), kappa=1)
    assert model.pruned_actions(2)[0].tolist() == [True, False, True, True]


def test_the_goal_moves_without_the_agent_being_told():
    room = {"layout": [".SG"], "tasks": ["G"], "obs_type": "index"}
    params = {"learning_rate": 1, "epsilon": 0, "q_init": 1}
    found = metrics("moving-goal", "q-learning", params, "Compose/Room-v0", room, episodes=30, corners=[[0, 0], [0, 0]])
    assert found["recovery_steps"] > 30
    assert found["steps"] == found["first_steps"] + found["recovery_steps"]


def test_landmark_networks_learn_from_a_walk():
    env = gym.make("Compose/GoalGrid-v0", layout=["S" + "." * 40 + "G"])
    small = {"phase_one_epochs": 1, "buffer_size": 10, "policy_kwargs": {"net_arch": []}, "seed": 0, "device": "cpu"}
    with pytest.warns(UserWarning, match="never reached 1 of"):
        model = LOVRDQN("MlpPolicy", env, landmarks=[1, 41], phase_one_steps=60, **small)
    assert (model.landmarks.states.tolist(), model.phase_one_steps) == ([1], 60)
    assert model.landmarks.values[0, [0, 40]].tolist() == [-1, -np.inf]
    with pytest.raises(ValueError, match="reached no landmark"):
        LOVRDQN("MlpPolicy", env, landmarks=[41], phase_one_steps=20, **small)

"""The option-critic and MAXQ."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import special

from baselines import MAXQ, OptionCritic, QLearning
from baselines.rules import Experience
from baselines.zoo.config.schema import EnvConfig
from baselines.zoo.run.building.envs import make_env
from compose_envs import evaluate, solve
from compose_envs.options import option_model
from compose_envs.wrappers import OptionActions

Hierarchy, Subtask, Call = MAXQ.Hierarchy, MAXQ.Subtask, MAXQ.Call


def corridor():
    return gym.make("Compose/Grid-v0", layout=["S..G"], max_episode_steps=50)


def taxi(*wrappers):
    return make_env(EnvConfig(id="Taxi", wrappers=[{"name": name} for name in wrappers]), 0)


@pytest.mark.parametrize("baseline", [False, True])
def test_one_update_of_the_option_critic_follows_numerical_gradients(baseline):
    settings = {"n_options": 2, "policy_rate": 0.3, "termination_rate": 0.7, "margin": 0.1, "baseline": baseline}
    rule = OptionCritic("TablePolicy", corridor(), learning_rate=0.5, gamma=0.9, debug=True, **settings).current_rule()
    rule.option, rule.option_values[1], rule.termination_logits[1, 0] = 0, [2, 6], np.log(1 / 3)
    rule.option_values[0, 0], rule.preferences[0, 0] = 1, (preferences := np.array([0.5, -1, 0, 2]))
    rule.learn(Experience(0, 1, -1.0, 1, False, False, False, 1, None, None, None))

    target = -1 + 0.9 * (0.75 * 2 + 0.25 * 6)
    assert (rule.q[0, 0, 1], rule.option_values[0, 0]) == pytest.approx((target / 2, (1 + target) / 2))
    steps = 1e-6 * np.eye(4)
    gradient = (special.log_softmax(preferences + steps, 1) - special.log_softmax(preferences - steps, 1))[:, 1] / 2e-6
    assert rule.preferences[0, 0] == pytest.approx(preferences + 0.3 * gradient * (-0.5 if baseline else target / 2))
    assert rule.termination_logits[1, 0] == pytest.approx(np.log(1 / 3) + 0.7 * 0.25 * 0.75 * (4 - 0.1))


def test_the_option_critic_learns_options_that_outlast_the_task():
    model = OptionCritic("TablePolicy", corridor(), n_options=2, seed=0).learn(3000)
    assert evaluate(corridor(), model) == -3
    before = model.options
    assert max(option_model(corridor(), option, 0.9).transitions[[0], [1]] for option in before) > 0
    model.new_task(goal=(0, 2))
    np.testing.assert_equal(list(map(tuple, model.options)), list(map(tuple, before)))
    assert not model.q_table.any()


def test_taxi_has_the_published_numbers_of_values():
    assert [MAXQ("TablePolicy", taxi(), abstraction=on).n_values for on in (True, False)] == [632, 14_000]


def test_maxq_adds_up_to_taxis_optimal_values(tmp_path):
    env = taxi("TabularEnv")
    model = MAXQ("TablePolicy", env, learning_rate=1, epsilon=0, q_init=20, seed=0).learn(60_000)
    starts = env.unwrapped.mdp.starts.states
    assert model.loop == "compiled"
    np.testing.assert_allclose(model.q_values(starts).max(axis=1), solve(env).v[starts])
    model.save(tmp_path / "maxq")
    assert evaluate(taxi(), MAXQ.load(tmp_path / "maxq", taxi())) == pytest.approx(7.93)


def test_completions_by_hand():
    """The root calls a walk to cell 2, and then steps right. Both cells that the walk passes learn what follows it."""
    walk = Subtask(lambda cell: cell >= 2, [Call(1)])
    root = Subtask(lambda cell: cell == 3, [Call(lambda cell: "walk" if cell < 2 else 1)])
    hierarchy = Hierarchy({"root": root, "walk": walk})
    model = MAXQ("TablePolicy", corridor(), learning_rate=1, gamma=0.5, hierarchy=hierarchy, debug=True, seed=0).learn(
        9
    )
    walking, root_completions = model.q_table[model.completion_entry[:, 0, :3]]
    assert (walking.tolist(), root_completions.tolist()) == ([-0.5, 0, 0], [-0.25, -0.5, 0])
    assert model.q_values(0)[1] == -1.75


def test_maxq_obeys_taxis_masks():
    env = gym.wrappers.RecordEpisodeStatistics(taxi())
    MAXQ("TablePolicy", env, epsilon=1, debug=True, seed=0).learn(600)
    assert all(total >= -length for total, length in zip(env.return_queue, env.length_queue, strict=True))
    assert env.return_queue


@pytest.mark.parametrize(
    ("hierarchy", "message"),
    [
        ("taxi", "for Gymnasium's Taxi"),
        ({"root": None}, "must be"),
        (Hierarchy({"root": Subtask(bool, [])}), "no calls"),
        (Hierarchy({"root": Subtask({3}, [Call(0)])}), "a function"),
        (Hierarchy({"root": Subtask(bool, [0])}), r"write Call\(0\)"),
        (Hierarchy({"root": Subtask(bool, [Call("walk")])}), "Unknown subtask or action 'walk'"),
        (Hierarchy({"root": Subtask(bool, [Call(4)])}), "Unknown subtask or action 4"),
        (Hierarchy({"a": Subtask(bool, [Call("b")]), "b": Subtask(bool, [Call("a")])}), "in a circle"),
    ],
)
def test_a_bad_hierarchy_is_refused(hierarchy, message):
    with pytest.raises(ValueError, match=message):
        MAXQ("TablePolicy", corridor(), hierarchy=hierarchy)


def test_a_root_that_is_not_first_is_refused():
    hierarchy = Hierarchy({"walk": Subtask(bool, [Call(1)]), "root": Subtask(bool, [Call("walk")])})
    with pytest.raises(ValueError, match="'root' is never called"):
        MAXQ("TablePolicy", corridor(), hierarchy=hierarchy)


@pytest.mark.parametrize("compiled", [True, False])
def test_an_endless_option_runs_to_the_time_limit_and_is_refused_without_one(compiled):
    def learnt(limit):
        grid = gym.make("Compose/Grid-v0", layout=["S.G"], max_episode_steps=limit)
        env = OptionActions(grid, [(None, 3, 0.0)], primitives=False)
        return QLearning("TablePolicy", env, compiled=compiled, seed=0).learn(1)

    assert learnt(100_005).num_timesteps == 100_005
    with pytest.raises(ValueError, match="has not ended within 100,000 steps"):
        learnt(-1)

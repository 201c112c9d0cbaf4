import gymnasium as gym
import numpy as np
import pytest

from compose_envs import Landmarks, TabularMDP, eta, kappa, solve
from compose_envs.envs import TabularEnv
from compose_envs.wrappers import Reflection

CELLS = np.array(np.divmod(np.arange(225), 15)).T


def test_solver_and_phase_one_find_manhattan_distances():
    env, cells = gym.make("Compose/GoalGrid-v0"), [(2, 2), (7, 12)]
    expected = -np.abs(CELLS - np.array(cells)[:, None]).sum(axis=2)
    np.testing.assert_allclose(Landmarks.solve(env, cells).values, expected)
    np.testing.assert_allclose(Landmarks.explore(env, cells, seed=0).values, expected, atol=0.01)
    np.testing.assert_allclose(Landmarks.explore(env, cells, 50_000, None, seed=0).values, expected)


@pytest.mark.parametrize("radius", [3, 7])
def test_a_cover_meets_its_eta(radius):
    env = gym.make("Compose/FourRooms-v0", slip=0)
    cover = Landmarks.solve(env, 104, eta=radius)
    assert eta(env, cover.states) <= radius < eta(env, cover.states[:-1])


def test_phase_one_steps_through_a_users_wrapper():
    mirrored = gym.wrappers.TransformAction(gym.make("Compose/Grid-v0", layout=["S...G"]), lambda a: (a + 2) % 4, None)
    assert Landmarks.explore(mirrored, [3], 3000, 1.0, seed=0).policy[0, 0] == 3


def test_files_round_trip_and_damage_is_reported(tmp_path):
    landmarks, path = Landmarks.solve(gym.make("Compose/Grid-v0"), 3), tmp_path / "landmarks"
    landmarks.save(path)
    np.testing.assert_array_equal(Landmarks.load(path).q, landmarks.q)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="Cannot read landmarks"):
        Landmarks.load(path)


@pytest.mark.parametrize("layout", [["S.", ".G"], ["S..G", "####"], ["S.G"]])
def test_landmarks_from_another_map_are_refused(layout):
    landmarks = Landmarks.solve(gym.make("Compose/Grid-v0", layout=["S", ".", ".", "G"]), 1)
    with pytest.raises(ValueError, match="another map"):
        Reflection(gym.make("Compose/Grid-v0", layout=layout), landmarks)


def lovr2_values(mdp, landmarks, goal, radius):
    """The optimum when, outside the ball, every action is the landmark's."""
    k = landmarks.values[:, goal].argmax()
    rows = [
        [
            [
                (p, to, -1.0, to == goal)
                for p, to, _, _ in mdp.transitions(
                    s, a if -landmarks.values[k, s] <= radius + 1e-6 else landmarks.policy[k, s]
                )
            ]
            for a in range(mdp.n_actions)
        ]
        for s in range(mdp.n_states)
    ]
    return solve(TabularMDP.from_transitions(rows)).v


@pytest.mark.parametrize("slip", [0, 0.15])
def test_proposition_2_bounds_regret_on_grids(slip):
    env = gym.make("Compose/FourRooms-v0", slip=slip)
    world, landmarks = env.unwrapped.goal_free_mdp, Landmarks.solve(env, 5)
    bound = eta(env, landmarks.states) * (1 + kappa(env))
    for goal in range(0, 104, 9):
        regret = lovr2_values(world, landmarks, goal, np.inf) - lovr2_values(world, landmarks, goal, landmarks.eta)
        assert -1e-9 <= regret.min() <= regret.max() <= bound


def test_proposition_2_is_attained_on_the_mdp_of_a_2_2():
    radius, ratio, p0 = 2, 1.5, 0.25

    def go(state, to, steps):
        return [(1 / steps, to, -1.0, False), (1 - 1 / steps, state, -1.0, False)]

    # State 0 is the start, 1 the landmark and 2 the goal. From 0, the two ways to the landmark tie.
    mdp = TabularMDP.from_transitions(
        [[go(0, 1, radius + 1 / p0), go(0, 2, 1 / p0)], [go(1, 2, radius * ratio)] * 2, [go(2, 1, radius)] * 2]
    )
    q = Landmarks.solve(mdp, [1]).q.round(9)
    assert q[0, 0, 0] == q[0, 0, 1]
    assert -1 / p0 - lovr2_values(mdp, Landmarks([1], q), 2, radius)[0] == pytest.approx(radius * (1 + ratio))


def test_proposition_2_fails_on_a_directed_world_and_the_wrapper_says_so():
    successors = [(1, 1), (4, 2), (3, 3), (0, 0), (0, 0)]
    mdp = TabularMDP.from_transitions([[[(1.0, to, -1.0, False)] for to in pair] for pair in successors])
    assert (eta(mdp, [0, 1, 2]), kappa(mdp)) == (1, 3)
    with pytest.raises(ValueError, match="unreachable"):
        lovr2_values(mdp, Landmarks.solve(mdp, [0, 1, 2]), 3, 1)
    with pytest.raises(ValueError, match="circle for ever"):
        Reflection(TabularEnv(mdp), [0, 1, 2], "lovr2").set_goal(3)

"""`LOVRDQN` where the env tells the goal."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import LOVRDQN, TableVecEnv, zoo
from baselines.algorithms.lovr.parts.routes import Routes, cover
from compose_envs import evaluate, solve

SNAKE = [".......", "######.", ".......", ".######", "......."]


def on_a_line(places, goal=0):
    places = np.array(places)[:, None]
    return {"achieved_goal": places, "desired_goal": np.full_like(places, goal)}


def steps_within(reach):
    def steps(batch):
        distance = np.abs(batch["achieved_goal"] - batch["desired_goal"])[:, 0]
        return np.where(distance <= reach, distance, np.inf)

    return steps


@given(st.permutations(range(30)), st.integers(0, 3), st.integers(0, 29), st.integers(0, 29))
def test_a_cover_is_spaced_and_its_chains_lead_to_any_goal_in_legs_within_reach(order, spacing, start, goal):
    reach = 2 * spacing + 1
    landmarks = cover(steps_within(reach), on_a_line(order), spacing, most=99)
    places = np.sort(landmarks["achieved_goal"][:, 0])
    assert np.diff(places).min() > spacing >= np.abs(np.arange(30)[:, None] - places).min(axis=1).max()
    routes = Routes(steps_within(reach), landmarks)
    stops = [start, *routes.route(on_a_line([start], goal))[:, 0], goal]
    assert np.abs(np.diff(stops)).max() <= reach
    assert np.abs(np.diff(stops)).sum() == abs(goal - start)
    assert routes.subgoals(on_a_line([start], goal))[0, 0] == stops[1]


def test_without_a_chain_it_heads_for_the_goal():
    routes = Routes(steps_within(3), on_a_line([0, 3, 10]))
    assert routes.subgoals(on_a_line([1, 9], goal=12)).tolist() == [[12], [12]]


def maze(**kwargs):
    return gym.make("Compose/GoalMaze-v0", layout=SNAKE, max_episode_steps=40, **kwargs)


@pytest.fixture(scope="module")
def trained():
    return LOVRDQN("MultiInputPolicy", TableVecEnv(maze(), 32), seed=0, device="cpu").learn(30_000)


def test_it_learns_a_winding_map_and_its_route_follows_the_corridor(trained):
    assert evaluate(maze(), trained) > solve(maze()).start_value - 0.5
    observation, _ = maze().reset(options={"start": (0, 0), "goal": (4, 6)})
    rows = trained.route(observation)[:, 0].tolist()
    assert len(rows) >= 4
    assert rows == sorted(rows)
    assert 7 <= len(trained.landmark_goals) <= 14


def test_its_routes_are_stored_and_passed_on_and_a_new_goal_erases_nothing(trained, tmp_path):
    trained.save(tmp_path / "model")
    loaded, other = LOVRDQN.load(tmp_path / "model", maze()), LOVRDQN("MultiInputPolicy", maze())
    other.set_parameters(trained.get_parameters())
    other.new_task(goal=(2, 2))
    assert evaluate(maze(), loaded) == evaluate(maze(), other) == evaluate(maze(), trained)
    assert loaded.learn(100, reset_num_timesteps=False).phase_one_steps == 0


def test_its_picture_has_every_landmark(trained):
    lines = {line.get_label(): line for line in zoo.draw_learnt(trained, maze()).axes[0].lines}
    assert lines["landmark"].get_xydata()[:, ::-1].tolist() == trained.landmark_goals.tolist()
    assert lines["greedy path"].get_xydata()[-1].tolist() == lines["goal"].get_xydata()[0].tolist()
    with pytest.raises(ValueError, match="can draw"):
        zoo.draw_learnt(trained, "CartPole-v1")


def test_a_hazard_is_no_shortcut():
    def cliff():
        return gym.make("Compose/GoalMaze-v0", layout=[".....", ".!!!."], max_episode_steps=15)

    model = LOVRDQN("MultiInputPolicy", TableVecEnv(cliff(), 16), seed=0, reach=3, spacing=1).learn(8000)
    assert evaluate(cliff(), model) == pytest.approx(solve(cliff()).start_value, abs=0.3)


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"landmarks": [(0, 0)]}, "landmarks"),
        ({"phase_one_steps": 100}, "Phase I"),
        ({"gamma": 1}, "gamma"),
        ({"reach": 2, "spacing": 2}, "within reach"),
        ({"n_steps": 3}, "learns distances"),
    ],
)
def test_what_cannot_work_is_refused(kwargs, message):
    with pytest.raises(ValueError, match=message):
        LOVRDQN("MultiInputPolicy", maze(), **kwargs)


class NumberedCells(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.Dict(dict.fromkeys(env.observation_space, gym.spaces.Discrete(12)))

    def observation(self, observation):
        return {key: cell[1] for key, cell in observation.items()}


def test_goals_may_be_plain_numbers():
    env = NumberedCells(gym.make("Compose/GoalMaze-v0", layout=["." * 12], max_episode_steps=20))
    model = LOVRDQN("MultiInputPolicy", env, reach=3, spacing=1, train_freq=4, learning_starts=500, seed=0).learn(2500)
    route = model.route(env.reset(options={"start": (0, 0), "goal": (0, 11)})[0]).tolist()
    assert len(route) >= 2
    assert route == sorted(route)
    assert model.predict({"observation": 0, "achieved_goal": 0, "desired_goal": 11}, deterministic=True)[0] == 1

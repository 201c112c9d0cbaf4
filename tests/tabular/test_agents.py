import math

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import baselines as b
from baselines.rule_language import calls
from compose_envs import Landmarks, TabularMDP, evaluate, solve
from compose_envs.envs import TabularEnv
from compose_envs.wrappers import MacroActions, RecordRegret

TAXI = next(name for name in gym.registry if name.startswith("Taxi"))


def table_env(rows, limit=100):
    return gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_transitions(rows)), limit)


def teach(model, action, rows, rewards, success=False):
    trace = np.array(rows), np.array([action]), np.array(rewards, float)
    calls.learn(model.current_rule(), rows[0], action, rows[-1], success, False, success, len(rewards), *trace)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_macro_is_discounted_by_its_duration(compiled):
    env = MacroActions(table_env([[[(1.0, min(s + 1, 3), s + 1.0, False)]] for s in range(4)]), [[0, 0, 0]])
    model = b.QLearning("TablePolicy", env, learning_rate=1, gamma=0.5, epsilon=0, compiled=compiled)
    model.q_table[0, 1], model.q_table[3] = 1, 16
    assert model.learn(1).num_timesteps == 3
    assert model.q_table[0, 1] == 2.75 + 0.125 * 16


@pytest.mark.parametrize("compiled", [True, False])
def test_truncation_bootstraps(compiled):
    env = table_env([[[(1.0, 0, 1.0, False)]]], 5)
    model = b.QLearning("TablePolicy", env, learning_rate=0.5, gamma=0.9, compiled=compiled)
    assert model.learn(400).q_table[0, 0] == pytest.approx(10)


@pytest.mark.parametrize("kwargs", [{}, {"compiled": False}, {"exploration": "boltzmann", "target": "sarsa"}])
def test_a_masked_action_is_never_taken_and_enters_no_target(kwargs):
    model = b.QLearning("TablePolicy", MacroActions(gym.make("Compose/Grid-v0"), capacity=1), option_init=1e6, **kwargs)
    model.learn(500)
    assert (model.q_table[:, 4] == 1e6).all()
    assert model.q_table[:, :4].max() <= 0
    assert model.predict(np.arange(225))[0].max() < 4


def test_q_learning_converges_to_the_exact_values():
    env = gym.make("Compose/Grid-v0", layout="dyna-maze")
    model = b.QLearning("TablePolicy", env, learning_rate=1, gamma=0.95, epsilon=1, seed=0).learn(200_000)
    np.testing.assert_allclose(model.q_table, solve(env, 0.95).q, atol=1e-6)
    assert evaluate_policy(model, Monitor(gym.make(env.spec)), 2) == (-14, 0)


@pytest.mark.parametrize("literal", [True, False])
def test_one_cq_l_update_by_hand(literal):
    env = gym.make("Compose/Room-v0", layout=["S.A"], tasks=["A"])
    rates = {"learning_rate": 0.5, "gate_rate": 0.25, "bias_rate": 0.1}
    model = b.CQLearning("TablePolicy", env, n_modules=2, literal=literal, q_init=0, gate_init=0, **rates)
    observation = env.reset()[0]
    model.row_of(observation)
    model.q_table[:, 0, 1], model.q_table[:, 1], model.bias[0] = [0.2, 0.6], [[0.45], [1.0]], 0.3
    model.current_rule().next_module = 1
    teach(model, 1, [0, 1], [-0.05])
    following = [0.45, 1.0][model.current_rule().next_module]
    # As printed, D - K = r + q(x', a') of the module drawn next. Otherwise each module has its own.
    errors = [following - 0.05 - 0.2, following - 0.05 - 0.6] if literal else [0.2, 0.35]
    first = 1 / (1 + math.exp((errors[0] ** 2 - errors[1] ** 2) / 2))
    np.testing.assert_allclose(
        model.q_table[:, 0, 1], [0.2 + 0.5 * first * errors[0], 0.6 + 0.5 * (1 - first) * errors[1]]
    )
    assert model.gate(observation)[0] == pytest.approx(1 / (1 + math.exp(-2 * 0.25 * (first - 0.5))))
    assert model.bias[0] == pytest.approx(0.3 + 0.1 * errors[1] * literal)


def test_cq_l_decomposes_and_a_frozen_module_stays():
    env = gym.make("Compose/Room-v0", tasks=["A", "B", "A > B"])
    model = b.CQLearning("TablePolicy", env, n_modules=2, learning_rate=0.05, beta_period=100, seed=0)
    model.learn_episodes(4000)
    a, other, first, second = (
        model.module({"observation": 9, "task": task, "progress": np.array([bit, 0, 0])})
        for task, bit in ((0, 0), (1, 0), (2, 0), (2, 1))
    )
    assert a == first != second == other
    model.freeze_module(0)
    before = model.q_table.copy()
    assert model.add_module() == 2
    model.learn(500)
    assert [np.array_equal(model.q_table[k], before[k]) for k in range(2)] == [True, False]


def test_hmac_chains_what_ran_and_seeds_its_value():
    model = b.HMAC(
        "TablePolicy", gym.make("Compose/Grid-v0", layout=["S...G"]), gamma=0.5, q_init=(-20, -19), capacity=3
    )

    def episode(*decisions):
        for action, rows in decisions:
            teach(model, action, rows, [-1] * (len(rows) - 1), success=rows[-1] == 4)

    episode((1, [2, 3]), (1, [3, 4]))
    assert model.q_table[:, 4].tolist() == [-20, -20, -1.5, -20, -20]
    episode((4, [2, 3, 4]))  # one decision adds nothing
    episode((4, [1, 2, 3]), (4, [3, 4]))  # half of the last macro ran
    episode((1, [1, 2]), (4, [2, 3, 4]))  # the same macro, unrolled
    assert (model.macros, model.macro_parents) == ([[1, 1], [1, 1, 1]], [(1, 1), (4, 4)])
    assert model.q_table[1, 5] == -1.75


def test_hmac_plus_replays_mean_outcomes_backwards_and_erases_loops():
    env = gym.make("Compose/Grid-v0", layout=["S..G"])
    model = b.HMACPlus("TablePolicy", env, learning_rate=0, q_init=-9, replays=1)
    for row, after in [(0, 1), (1, 2), (2, 2), (2, 3)]:  # one of the two tries from 2 slips into the wall
        teach(model, 1, [row, after], [-1], success=after == 3)
    first = (-1 - 9 - 1) / 2
    second = (-1 + first - 1) / 2
    assert model.q_table[:3, 1].tolist() == [second - 2, second - 1, second]
    assert model.macros == []  # without their loop, the last two decisions are one step


def test_proposition_1_bounds_lifelong_regret():
    env = RecordRegret(gym.make("Compose/GoalGrid-v0", max_episode_steps=10**6))
    landmarks = Landmarks.solve(env, "all")
    model = b.LOVR("TablePolicy", env, learning_rate=1, epsilon=0, landmarks=landmarks, q_init=-29, option_init=-27)
    for goal in [(0, 14), (9, 3), (14, 14)]:
        model.new_task(goal=goal)
        model.learn_episodes(50)
        assert env.regrets[-50] <= 2 * 225 * 4 * 28
        assert env.regrets[-49:] == [0] * 49


def test_a_second_env_shares_landmarks_and_follows_the_task():
    model = b.LOVR("TablePolicy", "Compose/GoalGrid-v0", learning_rate=0.5, seed=0)
    env = model.wrap_env(gym.make("Compose/GoalGrid-v0"))
    model.new_task(goal=(7, 12), start=(7, 0))
    model.learn_episodes(100)
    assert evaluate_policy(model, Monitor(env), 1)[0] == -12


def test_lovr1_keeps_its_landmark_until_the_goal_really_moves():
    model = b.LOVR("TablePolicy", "Compose/GoalGrid-v0", landmarks=3, phase_one_steps=20_000, seed=0)
    (reflection,) = model.wrapped_envs
    model.new_task(goal=(2, 2))
    model.learn(20_000)
    model.new_task(goal=(2, 2))
    assert reflection.landmark is not None
    model.new_task(goal=(2, 3))
    assert reflection.landmark is None


@pytest.mark.parametrize(
    ("cls", "env_id", "kwargs", "steps"),
    [
        (b.CQLearningPlus, "Room", {"learning_rate": 1, "epsilon": 0.3}, 60_000),
        (b.CounterfactualQLearning, "Room", {"learning_rate": 1, "gamma": 1, "epsilon": 0.5}, 60_000),
        (b.DynaQ, "Grid", {"learning_rate": 1, "gamma": 1}, 12_000),
        (b.AllGoalsQLearning, "Grid", {"learning_rate": 1}, 30_000),
        (b.LOVRPlus, "Grid", {"phase_one_steps": 50_000}, 6_000),
    ],
)
def test_transfer_methods_reach_the_exact_optimum(cls, env_id, kwargs, steps):
    model = cls("TablePolicy", env := gym.make(f"Compose/{env_id}-v0"), seed=0, **kwargs).learn(steps)
    starts = env.unwrapped.mdp.start > 0
    np.testing.assert_allclose(evaluate(env, model.greedy_policy())[starts], solve(env).v[starts])


def test_the_gate_drops_a_module_whose_goal_lies_beyond_the_right_one():
    # After C, the way to A crosses B, so A's module walks a shortest path and is never seen to be wrong.
    env = gym.make("Compose/Room-v0", layout=["C..B.A"], tasks=["A", "B", "C > B > C"])
    model = b.CQLearningPlus("TablePolicy", env, learning_rate=1, seed=0).learn(5000)
    env.reset(options={"task": 2, "start": (0, 1)})
    after_c = env.step(3)[0]
    assert model.module(after_c) == model.module(env.reset(options={"task": 1, "start": (0, 1)})[0])


def test_landmark_bounds_never_prune_an_optimal_action():
    env = gym.make("Compose/FourRooms-v0", slip=0)
    model = b.LOVRPlus(
        "TablePolicy", env, learning_rate=1, kappa=1, landmarks=40, eta=3, phase_one_steps=50_000, seed=0
    )
    model.learn_episodes(1)
    exact, pruned = solve(env), model.policy.arrays["pruned"]
    assert model.landmarks.eta <= 3
    assert pruned.any()
    assert not (pruned & (exact.q == exact.v[:, None]))[exact.v < 0].any()
    assert (model.q_table >= exact.q - 1e-9)[exact.v < 0].all()


def test_intra_option_values_converge_to_their_closed_form():
    # Going right for ever from 0 costs 2. The option to go left wastes 1 / 0.25 steps first.
    env = gym.make("Compose/Grid-v0", layout=["S.G"])
    model = b.IntraOptionQLearning("TablePolicy", env, learning_rate=1, gamma=1, epsilon=1, repeat=4, seed=0).learn(
        5000
    )
    np.testing.assert_allclose(model.q_table[0, [5, 7]], [-2, -6], atol=1e-6)


@pytest.mark.parametrize(
    ("cls", "kwargs"),
    [
        (b.QLearning, {"learning_rate": 1, "gamma": 0.9}),
        (b.CQLearning, {"n_modules": 1, "learning_rate": 0.5, "gamma": 0.9, "beta_period": 5}),
        (b.HMAC, {"learning_rate": 1, "gamma": 0.9, "capacity": 20}),
        (
            b.LOVR,
            {
                "learning_rate": 1,
                "gamma": 0.9,
                "landmarks": [14],
                "q_init": 0,
                "option_init": 0,
                "ties": "random",
                "phase_one_steps": 20_000,
            },
        ),
    ],
)
def test_the_papers_agents_learn_frozen_lake_and_train_on_taxi(cls, kwargs):
    model = cls("TablePolicy", gym.make("FrozenLake-v1", is_slippery=False), seed=0, **kwargs).learn(5000)
    assert (model.loop, model.test().returns[0]) == ("stepped", 1)
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(TAXI))
    episodes = cls("TablePolicy", env, seed=0, **kwargs).learn_episodes(2)
    assert episodes.returns.tolist() == list(env.return_queue)
    assert cls is b.HMAC or (episodes.returns >= -episodes.steps).all()  # Taxi's mask forbids whatever costs 10


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"learning_rate": -1}, "learning_rate"),
        ({"gamma": math.nan}, "gamma"),
        ({"epsilon": 2}, "epsilon"),
        ({"q_init": math.inf}, "q_init"),
        ({"temperature": 0}, "temperature"),
        ({"beta_period": 0}, "beta_period"),
        ({"exploration": "softmax"}, "epsilon-greedy, boltzmann"),
        ({"policy": "MlpPolicy"}, "TablePolicy"),
        ({"env": "CartPole-v1"}, "Valid spaces: Discrete"),
        ({"env": "Compose/Gird-v0"}, "Did you mean 'Compose/Grid-v0'"),
    ],
)
def test_bad_arguments_are_named(kwargs, message):
    with pytest.raises(ValueError, match=message):
        b.QLearning(**{"policy": "TablePolicy", "env": "Compose/Grid-v0"} | kwargs)


@pytest.mark.parametrize(
    ("cls", "argument"),
    [
        (b.CQLearning, "epsilon"),
        (b.CQLearningPlus, "target"),
        (b.AllGoalsQLearning, "option_init"),
        (b.CounterfactualQLearning, "intra"),
        (b.ShapedQLearning, "exploration"),
        (b.DynaQ, "temperature"),
        (b.IntraOptionQLearning, "discount"),
    ],
)
def test_an_agent_lacks_the_arguments_of_q_learning_that_it_cannot_use(cls, argument):
    with pytest.raises(TypeError, match=argument):
        cls("TablePolicy", "Compose/Grid-v0", **{argument: b.QLearning.hyperparameters()[argument]})


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (lambda env: gym.wrappers.TransformObservation(env, lambda s: s + 225, None), "observation"),
        (lambda env: gym.wrappers.TransformObservation(env, lambda s: -1, None), "observation"),
        (lambda env: gym.wrappers.TransformReward(env, lambda r: math.nan), "finite"),
        (lambda env: gym.wrappers.TransformReward(MacroActions(env, [[1, 1]]), lambda r: r / 2), "inside"),
    ],
)
def test_bad_feedback_never_reaches_compiled_code(wrap, message):
    with pytest.raises(ValueError, match=message):
        b.QLearning("TablePolicy", wrap(gym.make("Compose/Grid-v0"))).learn(20)


def test_bad_files_and_observations_are_refused(tmp_path):
    model, path = b.HMAC("TablePolicy", "Compose/Grid-v0", capacity=4), tmp_path / "model.zip"
    model.save(path)
    for observation in (225, -1, math.nan, 0.5, {"a": 1}):
        with pytest.raises(ValueError, match="observation"):
            model.predict(observation)
    with pytest.raises(ValueError, match=r"HMAC\.load"):
        b.QLearning.load(path)
    with pytest.raises(ValueError, match="spaces do not match"):
        b.HMAC.load(path, gym.make("Compose/FourRooms-v0"))
    with pytest.raises(RuntimeError, match="does not fit"):
        b.HMAC("TablePolicy", "Compose/FourRooms-v0").set_parameters(str(path))
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ValueError, match="not a whole model"):
        b.HMAC.load(path)


def test_lovr_plus_keeps_the_candidates_with_the_tightest_bounds():
    """Two corners of one side give every Manhattan distance. A cover takes opposite ones, which say the same twice."""
    env = gym.make("Compose/GoalGrid-v0", layout=["....."] * 5, goal=(2, 2), slip=0)
    options = {"landmarks": 2, "phase_one_steps": 5000, "seed": 0}
    for candidates, apart in [(25, 4), (2, 8)]:
        model = b.LOVRPlus("TablePolicy", env, candidates=candidates, **options)
        assert set(model.landmarks.states) <= {0, 4, 20, 24}
        assert model.landmarks.values[0, model.landmarks.states[1]] == pytest.approx(-apart)
    with pytest.raises(ValueError, match="candidates must be a whole number"):
        b.LOVRPlus("TablePolicy", env, candidates=1, **options)

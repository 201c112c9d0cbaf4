"""The planners against the exact solver, and the structure that each of them is meant to find."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import CQPlanner, LandmarkPlanner, MacroPlanner, PrioritizedSweeping
from baselines.algorithms.flat_planners.parts.outcomes import OWN
from baselines.algorithms.flat_planners.parts.queue import RowQueue
from baselines.algorithms.hmac.parts.words import Words
from baselines.rules import check_rule
from compose_envs import TabularMDP, evaluate, solve
from compose_envs.envs import TabularEnv
from compose_envs.mdp.table import freeze
from compose_envs.wrappers import RecordRegret

PLANNERS = [PrioritizedSweeping, CQPlanner, MacroPlanner, LandmarkPlanner]
THOROUGH = {"gamma": 1, "optimism": 0}


def trained(cls, env, steps, **params):
    env = RecordRegret(env)
    return cls("TablePolicy", env, seed=0, **params).learn(steps), env


def loss_at_the_start(model, env):
    start = env.unwrapped.mdp.start
    return (solve(env).v - evaluate(env, model.greedy_policy()))[start > 0] @ start[start > 0]


@pytest.mark.parametrize("cls", PLANNERS)
def test_the_rules_keep_the_contract(cls):
    assert len(check_rule(cls)) == 2  # they refuse the two worlds with extended actions


def test_a_corridor_by_hand():
    """Up is tried before right, and bumps. So the first episode takes two steps for each of three cells."""
    model, env = trained(PrioritizedSweeping, gym.make("Compose/Grid-v0", layout=["S..G"]), 100, gamma=1)
    assert env.lengths[0] == 6
    assert env.lengths[-1] == 3
    assert model.q_table[:3, 1].tolist() == [-3, -2, -1]


@pytest.mark.parametrize("cls", PLANNERS)
@pytest.mark.parametrize(
    ("env_id", "kwargs", "allowed_loss"),
    [
        ("Grid", {"layout": "rooms:11x11:1"}, 0),
        ("Grid", {"layout": ["S....", ".!!!.", "....G"], "slip": 0.2}, 0.5),
        ("Room", {"layout": ["A...", ".#..", "B..C"], "tasks": ["A & B", "(A | C) > B", "A > B > A"]}, 0),
        ("Gait", {"layout": "maze:7x7:0", "slip": 0.1}, 0.5),
    ],
)
def test_planners_find_the_optimal_policy(cls, env_id, kwargs, allowed_loss):
    model, env = trained(cls, gym.make(f"Compose/{env_id}-v0", **kwargs), 60_000, **THOROUGH)
    assert model.loop == "compiled"
    assert loss_at_the_start(model, env) <= allowed_loss + 1e-9


@pytest.mark.parametrize("cls", PLANNERS)
def test_planners_find_the_optimal_policy_under_masks(cls):
    model, env = trained(cls, gym.make("Compose/Hanoi-v0", n_disks=4), 2000, compiled=False, **THOROUGH)
    assert loss_at_the_start(model, env) <= 1e-9


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_the_policy_is_optimal_on_random_graphs_with_uneven_costs(seed):
    rng, last = np.random.default_rng(seed), 11
    successors = np.column_stack([np.arange(1, last + 2).clip(max=last), rng.integers(last + 1, size=(last + 1, 2))])
    moves = [[[(1.0, to, -rng.integers(1, 9), to == last)] for to in row] for row in rng.permuted(successors, axis=1)]
    env = gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_transitions(moves)), 50)
    model, env = trained(PrioritizedSweeping, env, 2000, optimism=10, tolerance=0, gamma=1)
    assert loss_at_the_start(model, env) == 0


def test_a_step_that_succeeds_by_chance_is_no_moved_goal():
    """Action 0 costs 1 and works one time in two. Action 1 costs 3 and always does."""
    moves = [[[(0.5, 0, -1, True), (0.5, 0, -1, False)], [(1.0, 0, -3, True)]]]
    env = gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_transitions(moves)), 50)
    model, _ = trained(PrioritizedSweeping, env, 5000, gamma=1)
    assert model.q_table[0] == pytest.approx([-2, -3], abs=0.1)


def test_taxi_is_solved():
    taxi = next(name for name in gym.registry if name.startswith("Taxi"))
    env = gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_env(gym.make(taxi))), 200)
    model, env = trained(PrioritizedSweeping, env, 30_000, optimism=20, gamma=1)
    assert loss_at_the_start(model, env) == pytest.approx(0)


@pytest.mark.parametrize("cls", [PrioritizedSweeping, LandmarkPlanner])
@pytest.mark.parametrize("is_told", [True, False])
def test_a_moved_goal_is_found_without_learning_the_map_again(cls, is_told):
    maze = gym.make("Compose/GoalGrid-v0", layout="maze:11x11:0")
    model, env = trained(cls, maze, 2000, watch_goal=not is_told, **THOROUGH)
    n_cells = len(env.unwrapped.layout.cells)
    for goal in [(1, 9), (9, 1), (5, 5)]:
        if is_told:
            model.new_task(goal=goal)
        else:
            model.env.set_options({"goal": goal, "keep": True})
        before = len(env.regrets)
        model.learn(2000)
        assert env.regrets[-1] == 0
        assert sum(env.regrets[before:]) < 4 * n_cells  # two walks around the tree of corridors


def test_what_the_tables_were_laid_out_for_cannot_change(tmp_path):
    model = LandmarkPlanner("TablePolicy", "Compose/GoalGrid-v0")
    model.kappa = 1.5
    model.save(tmp_path / "model")
    with pytest.raises(AttributeError, match="n_landmarks cannot change"):
        model.n_landmarks = 1
    with pytest.raises(ValueError, match="setting that load can change"):
        LandmarkPlanner.load(tmp_path / "model", n_landmarks=2)


def test_a_flat_model_is_not_read_as_a_shared_one():
    flat = PrioritizedSweeping("TablePolicy", "Compose/Room-v0").learn(500)
    with pytest.raises(RuntimeError, match="shares moves"):
        PrioritizedSweeping("TablePolicy", "Compose/Room-v0", share_moves=True).set_parameters(flat.get_parameters())


def test_masks_are_obeyed():
    model, env = trained(MacroPlanner, gym.make("Compose/Hanoi-v0"), 2000)
    assert model.loop == "compiled"
    tries = model.policy.arrays["tries"][:, OWN].reshape(-1, 6)
    assert tries.sum() == 2000
    assert not tries[~env.unwrapped.state_masks].any()


def test_subgoals_are_the_goals_and_save_regret():
    def room():
        return gym.make("Compose/RandomRoom-v0", size=12, n_goals=4, n_composite=20, max_episode_steps=2000)

    model, env = trained(CQPlanner, room(), 40_000)
    _, without = trained(CQPlanner, room(), 40_000, search_cost=0)
    assert model.subgoals == sorted(place for places in env.unwrapped.layout.labels.values() for place in places)
    assert sum(env.regrets) < sum(without.regrets) / 2


def test_moves_are_not_shared_between_unrelated_observations():
    with pytest.raises(ValueError, match="Discrete `observation`"):
        PrioritizedSweeping("TablePolicy", gym.make("Blackjack-v1"), share_moves=True)


def test_the_mined_words_are_the_gaits_and_save_regret():
    def gait():
        env = gym.make("Compose/Gait-v0", layout="maze:15x15:0", n_primitives=8, max_episode_steps=50_000)
        env.unwrapped.state_masks = freeze(np.ones((env.observation_space.n, 8), bool))  # to share Hanoi's loop
        return env

    model, env = trained(MacroPlanner, gait(), 50_000)
    _, without = trained(MacroPlanner, gait(), 50_000, word_cost=0)
    words = env.unwrapped.words
    for word in words:
        for action in range(8):
            spelt = (*words[1], *word[:2], action)
            fits = any(other[:3] == spelt[-3:] for other in words)
            assert (model.chance_of_hit(spelt) > 0.15) == fits
    assert sum(env.regrets) < sum(without.regrets) / 3


@pytest.mark.parametrize("family", ["DoorKey-6x6", "RedBlueDoors-6x6"])
def test_where_misses_stay_put_words_put_nothing_off(family):
    def regrets(cls):
        env = gym.make("Compose/MiniGrid-v0", env_id=f"MiniGrid-{family}-v0", obs_type="index")
        env.unwrapped.state_masks = freeze(np.ones((env.observation_space.n, 7), bool))  # to share Hanoi's loop
        return trained(cls, env, 10_000)[1].regrets

    assert regrets(MacroPlanner) == regrets(PrioritizedSweeping) and len(regrets(MacroPlanner)) > 100


@pytest.mark.parametrize("gamma", [0.999, 1])
def test_a_known_way_to_fail_does_not_end_the_search_for_success(gamma):
    env = gym.make("Compose/Office-v0", tasks=["patrol"], step_reward=-1, success_reward=0)
    model, _ = trained(PrioritizedSweeping, env, 10_000, gamma=gamma)
    assert model.test(1).success.all()


def test_landmarks_hold_true_distances_and_save_backups():
    def lifetime(**params):
        env = gym.make("Compose/GoalGrid-v0", layout="rooms:21x21:0", max_episode_steps=5000)
        model, env = trained(LandmarkPlanner, env, 5000, kappa=1.01, **THOROUGH | params)
        cells, before = env.unwrapped.layout.cells, model.current_rule().n_route_backups
        for start, goal in np.random.default_rng(0).permutation(len(cells))[:80].reshape(-1, 2):
            model.new_task(start=tuple(cells[start]), goal=tuple(cells[goal]))
            model.learn(2000)
            assert env.regrets[-1] == 0
        return model, env, model.current_rule().n_route_backups - before

    (model, env, backups), (_, _, without) = lifetime(), lifetime(n_landmarks=0)
    assert backups < without * 0.75
    layout, costs = env.unwrapped.layout, model.policy.arrays["landmark_costs"]
    states = [env.unwrapped.index_of(tuple(cell)) for cell in layout.cells]
    assert len(model.landmark_rows) >= 2
    for number, row in enumerate(model.landmark_rows):
        env.reset(options={"goal": env.unwrapped.cell_of(row)})
        np.testing.assert_array_equal(costs[states, number], -solve(env).v[states])


@given(st.lists(st.tuples(st.integers(0, 9), st.floats(-5, 5)), max_size=30))
def test_the_queue_gives_rows_by_their_highest_priority(items):
    arrays = {name: np.zeros(10, int) for name in ("queued_rows", "queue_positions", "queue_length")}
    queue, highest = RowQueue(priorities=np.zeros(10), **arrays), {}
    for row, priority in items:
        queue.put(row, priority)
        highest[row] = max(priority, highest.get(row, priority))
    popped = [queue.pop() for _ in highest]
    assert sorted(popped) == sorted(highest)
    assert [highest[row] for row in popped] == sorted(highest.values(), reverse=True)


def test_context_tree_weighting_by_hand():
    """A hit after action 0 and a miss after action 1, with the Krichevsky-Trofimov estimator.

    The empty word gives them 1/2 * 1/4, and the two words 1/2 * 1/2, so the odds that it is enough are 1 to 2.
    Another hit after 0 then has the chance 1/3 * 1/2 + 2/3 * 3/4.
    """
    counts = {name: np.zeros((4, 2), int) for name in ("children", "word_tries", "word_hits")}
    words = Words(max_words=4, pseudocount=0.5, parents=np.zeros(4, int), n_words=[1], trust=np.ones((4, 2)), **counts)
    words.count(words.number_of([0], True), 0, True)
    words.count(words.number_of([1], True), 0, False)
    assert words.chance(words.number_of([0], True), 0) == pytest.approx(2 / 3)

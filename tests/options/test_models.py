"""Option models, planning and diffusion times, against dense linear algebra that knows only the env's `P`."""

import functools
import itertools
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import QLearning
from compose_envs import TabularMDP, evaluate, optimal_policy, solve
from compose_envs.envs import TabularEnv
from compose_envs.options import diffusion_time, hallway_options, option_model
from compose_envs.wrappers import MacroActions, Option, OptionActions, Skill

RIGHT, LEFT = 1, 3
seeds = st.integers(0, 10**6)


class Lookup:
    def __init__(self, actions):
        self.actions = np.asarray(actions)

    def predict(self, observation, **_):
        return self.actions[observation], None


def corridor(text="S...G", **kwargs):
    return gym.make("Compose/Grid-v0", layout=[text], **kwargs)


def random_option(rng, n_states, n_actions):
    initiation = (rng.random(n_states) < 0.6) | (np.arange(n_states) == rng.integers(n_states))
    return Option(initiation, rng.integers(n_actions, size=n_states), rng.choice([0.2, 0.6, 1.0], n_states))


def one_step(env, policy):
    moves, rewards = np.zeros((len(policy),) * 2), np.zeros(len(policy))
    for state, action in enumerate(policy):
        for probability, after, reward, ends in env.P[state][action]:
            moves[state, after] += probability * (not ends)
            rewards[state] += probability * reward
    return moves, rewards


def summed_model(env, option, gamma, steps=200):
    """The model's definition, as a sum over the option's duration."""
    moves, rewards = one_step(env, option.policy)
    running, reward, transitions = np.diag(1.0 * option.initiation), 0, 0
    for step in range(1, steps + 1):
        reward += running @ rewards
        running = gamma * running @ moves
        transitions += running * (1 if step == steps else option.termination)
        running = running * (1 - option.termination)
    return reward, transitions


def test_a_model_by_hand():
    model = option_model(corridor(), ({0, 1, 3}, RIGHT, {2}), 0.5)
    assert model.reward.tolist() == [-1.5, -1, 0, -1, 0]
    assert model.duration.tolist() == [2, 1, 0, 1, 0]
    assert dict(model.transitions.todok()) == {(0, 2): 0.25, (1, 2): 0.5}


@settings(max_examples=20)
@given(seeds, st.sampled_from([0, 0.9, 1]), st.sampled_from([None, 1, 3]))
def test_models_are_their_definition(random_table, seed, gamma, limit):
    env, option = TabularEnv(random_table(seed, 7)), random_option(np.random.default_rng(seed), 7, 2)
    limited = option._replace(policy=Skill(Lookup(option.policy), max_steps=limit))
    model = option_model(env.mdp, limited if limit else option, gamma)
    reward, transitions = summed_model(env, option, gamma, limit or 200)
    np.testing.assert_allclose(model.reward, reward, atol=1e-9)
    np.testing.assert_allclose(model.transitions.toarray(), transitions, atol=1e-9)


def test_a_long_step_limit_is_the_same_as_none():
    env, east = gym.make("Compose/FourRooms-v0"), np.full(104, RIGHT)
    limited, free = (Option(None, policy, 0.05) for policy in (Skill(Lookup(east), max_steps=500), east))
    values = [evaluate(OptionActions(env, [option]), np.full(104, 4), 0.99) for option in (limited, free)]
    np.testing.assert_allclose(*values)


def test_many_places_to_end_stay_sparse():
    """Each of 20,000 cells ends in one of 5,000. A column of the solve for each would pass the limit."""
    env = corridor("S" + "." * 19_999 + "G")
    model = option_model(env, (None, RIGHT, np.arange(20_001) % 4 == 0))
    assert model.transitions.nnz == 19_996
    assert model.transitions[[9], [12]] == 1


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_solve_and_evaluate_agree_with_iteration_on_the_models(random_table, seed, primitives):
    rng, plain = np.random.default_rng(seed), TabularEnv(random_table(seed, 5))
    options = [random_option(rng, 5, 2) for _ in range(2)]
    env = OptionActions(plain, options, primitives)
    every = [Option(np.ones(5, bool), np.full(5, action), np.ones(5)) for action in range(2)] + options
    models = [summed_model(plain, option, 0.8) for option in every]
    allowed, v = np.array([env.own_mask(state) for state in range(5)]), np.zeros(5)
    for _ in range(150):
        q = np.where(allowed, np.column_stack([reward + moves @ v for reward, moves in models]), -np.inf)
        v = q.max(axis=1)
    for horizon in (None, 150):
        solution = solve(env, 0.8, horizon)
        np.testing.assert_allclose(solution.q, q, atol=1e-8)
    np.testing.assert_allclose(evaluate(env, solve(env, 0.8).policy, 0.8), v, atol=1e-8)

    policy = rng.integers(4, size=5)  # which may pick masked actions
    for horizon in (None, 4):
        by_model = evaluate(env, Lookup(policy), 0.8, horizon)
        assert evaluate(env, policy, 0.8, horizon) @ plain.mdp.start == pytest.approx(by_model)
    short = solve(env, 1, 4, "options")
    assert evaluate(OptionActions(plain, options, False), short.policy, 1, 4) == pytest.approx(short.v)


def test_options_add_nothing_to_the_optimum_and_alone_they_lose():
    env = gym.make("Compose/FourRoomsOptions-v0")
    flat, both, alone = (solve(env, actions=actions) for actions in ("primitives", "all", "options"))
    assert (flat.q.shape, both.q.shape) == ((104, 4), (104, 12))
    np.testing.assert_allclose(both.v, flat.v)
    assert alone.start_value < flat.start_value - 1
    assert alone.policy.min() >= 4
    model = option_model(env, env.options[0])
    np.testing.assert_allclose(
        (model.reward + model.transitions @ flat.v)[model.initiation], both.q[model.initiation, 4]
    )


def value_of_macro(env, state, macro, gamma, steps_left, values_with):
    """Sum over every path through the env's `P`. `values_with(steps_left)` are the optimal values afterwards."""
    if not (macro and steps_left):
        return values_with(steps_left)[state]
    return sum(
        probability
        * (reward + (0 if ends else gamma * value_of_macro(env, after, macro[1:], gamma, steps_left - 1, values_with)))
        for probability, after, reward, ends in env.P[state][macro[0]]
    )


@settings(max_examples=10)
@given(seeds, st.sampled_from([None, 1, 2, 5]))
def test_a_macro_is_worth_the_sum_over_its_paths(random_table, seed, horizon):
    plain, macros = TabularEnv(random_table(seed, 5)), [[0], [1], [1, 0], [0, 1, 1]]

    @functools.cache
    def values_with(steps):
        if steps == 0:
            return np.zeros(5)
        return np.max([r + 0.8 * moves @ values_with(steps - 1) for moves, r in primitives], axis=0)

    primitives = [one_step(plain, [action] * 5) for action in range(2)]
    expected = [
        [value_of_macro(plain, s, macro, 0.8, horizon or 120, values_with) for macro in macros] for s in range(5)
    ]
    solution = solve(MacroActions(plain, macros[2:], capacity=3), 0.8, horizon)
    np.testing.assert_allclose(solution.q, np.column_stack([expected, np.full(5, -np.inf)]), atol=1e-8)
    np.testing.assert_array_equal(solution.policy, solve(plain, 0.8, horizon).policy)


def test_an_option_that_may_lead_into_a_trap_has_no_finite_value():
    rows = [[[(1, 1, -1, False)], [(1, 0, -1, True)]], [[(1, 2, -1, False)], [(1, 0, -1, False)]]]
    trap = TabularEnv(TabularMDP.from_transitions([*rows, [[(1, 2, -1, False)]] * 2]))
    q = solve(OptionActions(trap, [(None, 0, {2}), (None, 0, 1.0)])).q
    assert q[:, 2:].T.tolist() == [[-np.inf] * 3, [-3, -np.inf, -np.inf]]


def test_reflection_is_solved_over_its_primitives():
    np.testing.assert_array_equal(solve(gym.make("Compose/GoalGridReflect-v0")).q, solve(gym.make("Compose/Grid-v0")).q)


def test_a_learner_without_primitives_finds_the_best_options_in_both_loops():
    def env():
        return OptionActions(gym.make("Compose/FourRooms-v0", slip=0, goal=(9, 9)), "hallways", primitives=False)

    fast, slow = (QLearning("TablePolicy", env(), 1, gamma=1, seed=0, compiled=c).learn(3000) for c in (True, False))
    np.testing.assert_array_equal(fast.q_table, slow.q_table)
    assert evaluate(env(), fast.greedy_policy())[0] == solve(env()).start_value == -16
    assert fast.greedy_policy()[0] >= 4
    assert not gym.make(env().spec).primitives


@pytest.mark.parametrize("name", ["Room", "PixelRooms"])
def test_any_observation_serves(name):
    env = gym.make(f"Compose/{name}-v0")
    model = option_model(env, (None, lambda observation: LEFT, 1.0), 0.9)
    solution = solve(env, 0.9)
    np.testing.assert_allclose(model.reward + model.transitions @ solution.v, solution.q[:, LEFT], atol=1e-12)


def test_bad_options_get_an_error_or_their_documented_result():
    env, endless, nowhere = corridor(), Option(None, LEFT, 0.0, "west"), Option(set(), LEFT, 1.0)
    for use in (lambda: option_model(env, endless), lambda: diffusion_time(env, [endless])):
        with pytest.raises(ValueError, match="'west' never ends"):
            use()
    model = option_model(env, endless, 0.5)
    assert (model.reward[0], model.duration[0], model.transitions.nnz) == (-2, np.inf, 0)
    assert solve(OptionActions(env, [endless, nowhere])).q[0].tolist()[3:] == [-5, -np.inf, -np.inf]
    np.testing.assert_array_equal(solve(MacroActions(OptionActions(env, [nowhere]), [[0]])).q, solve(env).q)
    assert diffusion_time(env, [nowhere]) == pytest.approx(diffusion_time(env))
    changing = itertools.count()
    for use, message in [
        (lambda: solve(OptionActions(env, [endless], primitives=False)), "unreachable"),
        (lambda: option_model(env, nowhere), "empty initiation set"),
        (lambda: option_model(env, ({0}, {0: RIGHT}, {3})), "state 1, where its policy names no action"),
        (lambda: solve(env, actions="options"), "wrapped in OptionActions"),
        (lambda: solve(MacroActions(OptionActions(env, [nowhere]), [[0]]), actions="options"), "not several"),
        (lambda: solve(OptionActions(env, [(None, lambda _: next(changing) % 3, 1.0)])), 'actions="primitives"'),
        (lambda: option_model(env, [endless] * 3), "one option"),
        (lambda: option_model(env, (None, lambda _: next(changing) % 3, 1.0)), "the same action"),
        (lambda: evaluate(OptionActions(env, [endless]), None), "A policy is"),
        (lambda: optimal_policy(OptionActions(env, [endless], False)), "the env masks"),
        (lambda: diffusion_time(env, endless), r"write \[option\]"),
        (lambda: diffusion_time(gym.make("CartPole-v1")), "no table"),
    ]:
        with pytest.raises(ValueError, match=message):
            use()


def test_the_published_diffusion_time():
    assert diffusion_time(gym.make("Compose/FourRooms-v0", slip=0)) == pytest.approx(620.77, abs=0.005)
    env = gym.make("Compose/FourRoomsOptions-v0")
    plain = gym.make("Compose/FourRooms-v0")
    assert diffusion_time(env) == pytest.approx(diffusion_time(plain, hallway_options(plain)))
    assert diffusion_time(gym.make("Compose/Grid-v0", layout=["S.G#.."])) == np.inf


def times_by_target(moves, targets, starts):
    totals = []
    for number, target in enumerate(targets):
        free = np.setdiff1d(np.arange(len(moves)), target)
        times = np.zeros(len(moves))
        times[free] = np.linalg.solve(np.eye(len(free)) - moves[np.ix_(free, free)], np.ones(len(free)))
        totals += list(np.delete(times[starts], number))
    return np.mean(totals)


@settings(max_examples=10)
@given(seeds)
def test_diffusion_times_are_the_mean_of_a_solve_for_each_target(seed):
    env = gym.make("Compose/Grid-v0", layout=["S..", ".#.", "..G"], slip=0.2)
    world, rng = TabularEnv(env.unwrapped.goal_free_mdp), np.random.default_rng(seed)
    options = [random_option(rng, 8, 4) for _ in range(2)]
    every = [Option(np.ones(8, bool), np.full(8, action), np.ones(8)) for action in range(4)] + options
    chances = np.array([option.initiation for option in every]) / sum(option.initiation for option in every)

    decisions = sum(
        own[:, None] * summed_model(world, option, 1)[1] for own, option in zip(chances, every, strict=True)
    )
    assert diffusion_time(env, options) == pytest.approx(times_by_target(decisions, range(8), range(8)))

    steps = np.zeros((7, 8, 7, 8))  # [running option or 6, state] before and after
    for number, option in enumerate(every):
        moves, _ = one_step(world, option.policy)
        steps[number, :, number], steps[number, :, 6] = moves * (1 - option.termination), moves * option.termination
        steps[6] += chances[number][:, None, None] * steps[number]
    expected = times_by_target(steps.reshape(56, 56), [range(state, 56, 8) for state in range(8)], range(48, 56))
    assert diffusion_time(env, options, "steps") == pytest.approx(expected)


def test_an_astronomical_diffusion_time_keeps_its_digits():
    """Three options drift right, so the walk is a birth-death chain, whose times are known in fractions."""
    size, up, down = 60, Fraction(4, 7), Fraction(1, 7)
    rises = list(itertools.accumulate(range(size - 2), lambda time, _: (1 + down * time) / up, initial=1 / up))
    falls = list(itertools.accumulate(range(size - 2), lambda time, _: (1 + up * time) / down, initial=1 / down))
    total = sum(
        (rise + fall) * (k + 1) * (size - k - 1) for k, (rise, fall) in enumerate(zip(rises, falls[::-1], strict=True))
    )
    found = diffusion_time(corridor("S" + "." * (size - 2) + "G"), [(None, RIGHT, 1.0)] * 3)
    assert found == pytest.approx(float(total / size / (size - 1)), rel=1e-9)
    assert found > 1e30

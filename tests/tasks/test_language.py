"""The task language against an interpreter that shares nothing with it: it rewrites the task as goals are visited."""

import contextlib

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compose_envs import RewardMachine, TabularMDP, solve
from compose_envs.envs import TabularEnv
from compose_envs.tasks.task_set import TaskSet
from compose_envs.wrappers import CompositeTask

GOALS = "ABC"
SUBSETS = [{goal for k, goal in enumerate(GOALS) if number >> k & 1} for number in range(8)]
STEP, SUCCESS, FAILURE = -1, 10, -100

goals = st.sampled_from(GOALS)
forbidden = st.lists(goals, min_size=1, max_size=2)
finite = st.recursive(
    goals,
    lambda part: st.one_of(
        st.tuples(st.sampled_from(">&|"), part, part),
        st.tuples(st.just("avoid"), forbidden, part),
        st.tuples(st.just("*"), part, st.integers(1, 2)),
    ),
    max_leaves=4,
)
endless = st.recursive(
    st.tuples(st.just("forever"), finite),
    lambda tail: st.tuples(st.just(">"), goals, tail) | st.tuples(st.just("avoid"), forbidden, tail),
    max_leaves=2,
)
trees = finite | endless
walks = st.lists(st.sampled_from([0, 1, 2, 4, 1, 2, 4, 3, 5, 6, 7]), max_size=14)  # mostly one goal at a time


def text(tree):
    match tree:
        case str():
            return tree
        case "avoid", names, task:
            return f"avoid({' | '.join(names)}, {text(task)})"
        case "forever", task:
            return f"forever({text(task)})"
        case "*", task, times:
            return f"({text(task)}) * {times}"
        case operator, left, right:
            return f"({text(left)} {operator} {text(right)})"


def rest(tree, visited, rounds):
    """What is left of a task after one step: a task, True if it is done, or False if it has failed."""
    match tree:
        case bool():
            return tree
        case str():
            return tree in visited or tree
        case "*", task, times:
            return rest(task if times == 1 else (">", task, ("*", task, times - 1)), visited, rounds)
        case "forever", task:
            return rest(("round", task, task), visited, rounds)
        case "round", current, task:
            left = rest(current, visited, rounds)
            if left is True:
                rounds.append(task)
                return "forever", task
            return left and ("round", left, task)
        case "avoid", names, task:
            left = rest(task, visited, rounds)
            return left if isinstance(left, bool) else not visited & set(names) and ("avoid", names, left)
        case ">", first, second:
            left = rest(first, visited, rounds)
            return second if left is True else left and (">", left, second)
        case operator, one, other:
            parts = [rest(one, visited, rounds), rest(other, visited, rounds)]
            decisive = operator == "|"
            if decisive in parts:
                return decisive
            return parts[0] if parts[0] is parts[1] is (not decisive) else (operator, *parts)


def expected_steps(tree, walk):
    for number in walk:
        rounds = []
        tree = rest(tree, SUBSETS[number], rounds)
        reward = STEP + SUCCESS * (tree is True or bool(rounds)) + FAILURE * (tree is False)
        yield reward, isinstance(tree, bool), tree is True
        if isinstance(tree, bool):
            return


def world():
    """Action k leads to state k, where the goals of the k-th subset hold."""
    table = {state: {action: [(1.0, action, 0.0, False)] for action in range(8)} for state in range(8)}
    return TabularEnv(TabularMDP.from_transitions(table))


def composite(task, **rewards):
    places = {goal: {number for number, subset in enumerate(SUBSETS) if goal in subset} for goal in GOALS}
    return CompositeTask(world(), places, [task], **rewards)


def played(env, walk):
    env.reset()
    for number in walk:
        _, reward, terminated, _, info = env.step(number)
        yield reward, terminated, info["is_success"]
        if terminated:
            return


@settings(max_examples=250)
@given(trees, walks)
def test_the_wrapper_its_table_and_the_machine_do_what_the_interpreter_says(tree, walk):
    expected = list(expected_steps(tree, walk))
    wrapper = composite(text(tree), step_reward=STEP, success_reward=SUCCESS, failure_reward=FAILURE)
    machine = composite(RewardMachine.from_task(text(tree), STEP, SUCCESS, FAILURE))
    for env in (wrapper, machine):
        assert list(played(env, walk)) == expected
        assert list(played(TabularEnv(TabularMDP.from_env(env)), walk)) == expected


@pytest.mark.parametrize(
    ("task", "steps"),
    [
        ("A > B", 6),
        ("avoid(C, A > B)", 14),  # round the wall, twice
        ("avoid(C, A) > B", 10),
        ("avoid(C, B) | A > A", 3),
        ("(A > B) * 3", 22),
        ("2 * A", 3),
        ("B > avoid(C, A)", 10),
    ],
)
def test_optima_worked_out_by_hand(task, steps):
    layout = ["ACS.B", ".#.#.", "....."]
    env = gym.make("Compose/Room-v0", layout=layout, tasks=[task], step_reward=-1, success_reward=0)
    assert solve(env).start_value == -steps


def test_forever_pays_each_round_and_is_solved_under_a_limit_or_a_discount():
    env = gym.make("Compose/Room-v0", layout=["ASB"], tasks=["forever(A > B)"], step_reward=0)
    assert solve(env, horizon=11).start_value == 3  # rounds end on steps 3, 7 and 11
    assert solve(env, gamma=0.5).start_value == pytest.approx(0.5**2 / (1 - 0.5**4))
    with pytest.raises(ValueError, match="unbounded"):
        solve(env)


@pytest.mark.parametrize("slip", [0, 0.3])
@pytest.mark.parametrize("task", ["avoid(C, A > B)", "avoid(C, forever(A > B))"])
def test_by_default_failing_is_never_the_best_plan(task, slip):
    env = gym.make(
        "Compose/Room-v0", layout=["A......B", "...S....", "...C...."], tasks=[task], step_reward=-1, slip=slip
    )
    assert solve(env, horizon=1000).start_value > env.unwrapped.hazard_reward
    env.reset(seed=0)
    assert solve(env, horizon=1000).policy[0, env.unwrapped.state] != 2


def test_goals_may_still_be_called_avoid_and_forever():
    env = CompositeTask(world(), {"avoid": {1}, "forever": {2}}, ["avoid > forever"], step_reward=-1, success_reward=0)
    assert solve(env).start_value == -2


@given(st.lists(st.sampled_from([*"AB>&|(),*203", "avoid(", "forever(", "1e9", "True"]), max_size=10).map("".join))
def test_any_mix_of_the_new_words_is_a_task_or_a_value_error(task):
    with contextlib.suppress(ValueError):
        assert TaskSet([task], "AB")[0].awaited(0)


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("forever(A) > B", "forever is out of place"),
        ("forever(A) | B", "forever is out of place"),
        ("forever(forever(A))", "forever is out of place"),
        ("avoid(A > B, C)", "first argument of avoid"),
        ("avoid(A)", r"avoid\(GOAL, TASK\)"),
        ("A * B", "Cannot read"),
        ("A * 0", "whole number of times"),
        ("A * 2.5", "whole number of times"),
        ("A * 999999999999", "whole number of times"),
        ("((A * 1000) * 1000) * 1000", "repeats written out"),
    ],
)
def test_misuse_is_refused(task, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Compose/Room-v0", tasks=[task])

import contextlib
import itertools

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compose_envs import solve
from compose_envs.tasks.task_set import TaskSet

trees = st.recursive(st.sampled_from("ABC"), lambda part: st.tuples(st.sampled_from(">&|"), part, part), max_leaves=5)


def text(tree):
    return tree if isinstance(tree, str) else f"({text(tree[1])} {tree[0]} {text(tree[2])})"


def finish(tree, visits, begin=0):
    """When a task that begins at step `begin` is done, straight from its meaning."""
    if isinstance(tree, str):
        return next((t + 1 for t in range(begin, len(visits)) if visits[t] == tree), 99)
    operator, left, right = tree
    if operator == ">":
        return finish(right, visits, finish(left, visits, begin))
    return (max if operator == "&" else min)(finish(left, visits, begin), finish(right, visits, begin))


@settings(max_examples=300)
@given(trees, st.text("ABC.", max_size=12))
def test_the_bits_alone_decide_when_a_task_is_done(tree, visits):
    tasks, progress = TaskSet([text(tree)], "ABC"), 0
    for step, visit in enumerate(visits, 1):
        progress = tasks[0].step(progress, {visit}).progress
        assert tasks[0].done(progress) == (finish(tree, visits) <= step)


@given(trees)
def test_the_product_is_solved_as_a_search_over_paths_would(tree):
    def visits(moves):
        return "".join(
            "ABC"[cell] for cell in itertools.accumulate(moves, lambda at, by: min(max(at + by, 0), 2), initial=1)
        )[1:]

    env = gym.make(
        "Compose/Room-v0", layout=["ABC"], tasks=[text(tree)], start=(0, 1), step_reward=-1, success_reward=0
    )
    paths = (moves for length in itertools.count(1) for moves in itertools.product((-1, 0, 1), repeat=length))
    assert -solve(env).start_value == len(next(moves for moves in paths if finish(tree, visits(moves)) < 99))


def test_the_nearest_cell_of_a_label_is_not_always_the_best():
    env = gym.make("Compose/Room-v0", layout=["AS..A.B"], tasks=["A > B"], step_reward=-1, success_reward=0)
    assert solve(env).start_value == -5


def test_precedence_and_bits():
    assert TaskSet("A & B | C > A", "ABC").roots == TaskSet("((A & B) | C) > A", "ABC").roots
    assert TaskSet(["A > B > A", "B"], "AB").bit_names == ["A", "B", "A"]


@settings(max_examples=300)
@given(st.text("AB>&|() <+.,#'\\\n\0é1", max_size=12) | st.text(max_size=8))
def test_any_text_is_a_task_or_a_value_error(task):
    with contextlib.suppress(ValueError):
        assert TaskSet([task], "AB")[0].awaited(0)


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("A > D", "Unknown goal 'D'.*A, B, C"),
        ("A < B", "Cannot read"),
        ("__import__('os')", "Cannot read"),
        ("(A > " * 40 + "B" + ")" * 40, "nesting"),
        (" & ".join(["(A > B > C)"] * 30), "stages"),
        ("A > " * 600 + "A", "characters"),
    ],
)
def test_bad_tasks_are_refused(task, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Compose/Room-v0", tasks=[task])

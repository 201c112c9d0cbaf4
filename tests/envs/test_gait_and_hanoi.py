import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import TableVecEnv
from compose_envs import solve

UP, RIGHT, DOWN, LEFT = range(4)


def gait(**kwargs):
    return gym.make("Compose/Gait-v0", **kwargs)


@given(st.integers(0, 10**6), st.integers(2, 8), st.integers(2, 4), st.integers(0, 3))
def test_words_are_a_prefix_code_and_the_optimum_spells_the_route(seed, n_primitives, shortest, spread):
    lengths = shortest, shortest + spread
    env = gait(layout=["S..", "##.", "G.."], n_primitives=n_primitives, word_lengths=lengths, gait_seed=seed)
    words = env.unwrapped.words
    assert all(lengths[0] <= len(word) <= lengths[1] for word in words)
    assert not any(longer[: len(word)] == word for word, longer in itertools.permutations(words, 2))
    primitives = [primitive for move in (RIGHT, RIGHT, DOWN, DOWN, LEFT, LEFT) for primitive in words[move]]
    env.reset(seed=0)
    steps = [env.step(primitive)[1:3] for primitive in primitives]
    assert steps == [(-1, False)] * (len(primitives) - 1) + [(-1, True)]
    assert solve(env).start_value == -len(primitives)


def test_a_wrong_primitive_undoes_the_word_and_a_wall_stops_it():
    env = gait(layout=["S.G"], n_primitives=8)
    inner, (start, _) = env.unwrapped, env.reset(seed=0)
    first = inner.words[RIGHT][0]
    state = env.step(first)[0]
    assert (inner.cell_of(state), inner.prefix_of(state)) == ((0, 0), (first,))
    wrong = next(action for action in range(8) if all(word[:2] != (first, action) for word in inner.words))
    assert env.step(wrong)[0] == start
    assert [env.step(primitive)[0] for primitive in inner.words[UP]][-1] == start


def test_slip_by_hand():
    """With words of one primitive, it is a corridor: forward with 0.7, back with 0.1.

    The expected steps x and y from the two cells solve x = 1 + 0.3 x + 0.7 y and y = 1 + 0.1 x + 0.2 y.
    """
    env = gait(layout=["S.G"], word_lengths=(1, 1), slip=0.3)
    assert solve(env).start_value == pytest.approx(-1.5 / 0.49)


def test_the_gait_seed_decides_the_words_and_shuffles_the_states():
    one, same, other = (gait(gait_seed=seed).unwrapped for seed in (1, 1, 2))
    assert one.words == same.words != other.words
    places = [one.place_of(state) for state in range(one.mdp.n_states)]
    assert abs(np.corrcoef(places, range(len(places)))[0, 1]) < 0.15


def test_word_lengths_may_be_a_range():
    assert gait(word_lengths=range(4, 8)).unwrapped.words == gait(word_lengths=[4, 7]).unwrapped.words


def test_a_hazard_is_never_the_best_plan():
    env = gait(layout=["S!G", "..."])
    route = sum(len(env.unwrapped.words[move]) for move in (DOWN, RIGHT, RIGHT, UP))
    assert solve(env).start_value == -route


@pytest.mark.parametrize(
    ("env_id", "kwargs", "message"),
    [
        ("Gait", {"word_lengths": 3}, "pair"),
        ("Gait", {"word_lengths": (5, 3)}, "longest"),
        ("Gait", {"n_primitives": 1}, "n_primitives"),
        ("Gait", {"n_primitives": 3, "word_lengths": (1, 1)}, "cannot spell"),
        ("Gait", {"slip": 1.5}, "slip"),
        ("Hanoi", {"n_disks": 0}, "n_disks"),
        ("Hanoi", {"n_disks": 13}, "n_disks"),
    ],
)
def test_bad_arguments(env_id, kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make(f"Compose/{env_id}-v0", **kwargs)


@pytest.mark.parametrize("n_disks", range(1, 8))
def test_hanoi_has_the_textbook_size_and_optimum(n_disks):
    env = gym.make("Compose/Hanoi-v0", n_disks=n_disks)
    assert env.observation_space.n == 3**n_disks
    assert solve(env).start_value == -(2**n_disks - 1)


@given(st.lists(st.integers(0, 5), max_size=40))
def test_hanoi_agrees_with_three_stacks(actions):
    env, towers = gym.make("Compose/Hanoi-v0", n_disks=5), [[5, 4, 3, 2, 1], [], []]
    pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
    _, info = env.reset(seed=0)
    for action in actions:
        legal = [bool(towers[a]) and (not towers[b] or towers[a][-1] < towers[b][-1]) for a, b in pairs]
        assert info["action_mask"].tolist() == env.get_wrapper_attr("action_masks")().tolist() == legal
        if legal[action]:
            towers[pairs[action][1]].append(towers[pairs[action][0]].pop())
        state, reward, *_, info = env.step(action)
        assert (env.unwrapped.towers_of(state), reward) == (towers, -1)


def test_hanois_vector_envs_have_masks():
    native, sb3 = gym.make_vec("Compose/Hanoi-v0", 2), TableVecEnv("Compose/Hanoi-v0", 2)
    native.reset(seed=0), sb3.reset(), sb3.step(np.array([0, 2]))
    expected = [[False, True, True, True, False, False], [True, True, False, False, False, False]]
    assert native.step(np.array([0, 2]))[4]["action_mask"].tolist() == expected
    assert np.array(sb3.env_method("action_masks")).tolist() == expected

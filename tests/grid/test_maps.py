import contextlib

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compose_envs import evaluate, solve
from compose_envs.grid import load_layout, many_rooms, maze, motif_maze

ROWS = ["S..#.", ".#.#.", ".#..G"]
CLEAN = "\n".join(ROWS) + "\n"
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "blank lines": "\n  \n" + CLEAN + "\n\n",
    "no final newline": CLEAN.strip(),
    "padded": "".join(f"   {row} \t\n" for row in ROWS),
    **{f"separated by {gap!r}": "\n".join(gap.join(row) for row in ROWS) for gap in (" ", "\t", ",", "; ")},
}


def steps(layout, **kwargs):
    return -solve(gym.make("Compose/Grid-v0", layout=layout, **kwargs)).start_value


@pytest.mark.parametrize("form", FORMS)
def test_a_map_as_people_save_it(form, tmp_path):
    (path := tmp_path / "map.txt").write_bytes(FORMS[form].encode())
    for source in (path, str(path), FORMS[form]):
        assert ["".join(row) for row in load_layout(source).symbols] == ROWS


def test_other_conventions():
    assert steps(ROWS) == steps([list(row) for row in ROWS]) == 6
    assert steps("a-w\n--g", legend={"w": "wall", "-": "floor", "a": "start", "g": "goal"}) == 3
    assert steps("□□□□\n□  O", legend={"□": "wall", " ": "floor", "O": "goal"}, start=(1, 1)) == 2
    assert steps("type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.T.\r\nGS.\r\n", start=(0, 0), goal=(0, 2)) == 4
    assert steps(["G.S...G"]) == 2


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("\nS..\n..\n..G", "Ragged row at line 3, column 3"),
        ("S . .\n. ? G", "Unknown symbol '\\?' at line 2, column 3"),
        ("S.#.\n..#G", "goal at line 2, column 4.*unreachable"),
        ("S!G\n", "goal at line 1, column 3.*unreachable"),
        ("S..\n\n..G", "blank row at line 2"),
        ("S. .\n...G", "' ' at line 1, column 3"),
        ("s..\n..G", "'s' at line 1, column 1.*capitals"),
        ("S..\n...", "no goal"),
        ("type octile\nheight 9\nwidth 2\nmap\n..", "header"),
        ("type octile\nheight 99999\nwidth 99999\nmap\n..", "limit"),
        ("maze:99999x99999", "limit"),
        ("four-room", "Did you mean 'four-rooms'"),
        ("\n\n", "empty"),
        (3, "A layout is"),
    ],
)
def test_bad_maps_are_refused_with_their_place(layout, message):
    with pytest.raises(ValueError, match=message):
        steps(layout)


def test_another_encoding_is_named(tmp_path):
    (path := tmp_path / "map.txt").write_text(CLEAN, "utf-16")
    with pytest.raises(ValueError, match="UTF-8"):
        load_layout(path)


@settings(max_examples=300)
@given(st.text("SG.#!a ,\t\r\n\0□", max_size=14) | st.text(max_size=10))
def test_any_text_is_a_solvable_map_or_a_value_error(text):
    env = None
    with contextlib.suppress(ValueError):
        env = gym.make("Compose/Grid-v0", layout=text + "\n")
    assert env is None or np.isfinite(solve(env).start_value)


@given(st.sampled_from([maze, many_rooms, motif_maze]), st.integers(7, 30), st.integers(7, 30), st.integers(0, 99))
def test_generated_layouts_are_connected(generate, height, width, seed):
    rows = generate(height, width, seed=seed)
    assert (len(rows), len(rows[0])) == (height, width)
    assert rows == generate(height, width, seed=seed)
    assert np.isfinite(solve(gym.make("Compose/Grid-v0", layout=rows)).v).all()


@pytest.mark.parametrize("slip", [0, 0.3, 0.6])
def test_dying_is_never_the_best_plan(slip):
    layout = ["!!!!!!", "S....G", "!!!!!!"]
    policy = solve(gym.make("Compose/Grid-v0", layout=layout, slip=slip)).policy
    assert policy[6:11].tolist() == [1] * 5
    env = gym.make("Compose/Grid-v0", layout=layout, hazard_reward=0, slip=0)
    assert evaluate(env, solve(env).policy)[6] == -1  # with no penalty, it would be
    env.reset(seed=0)
    assert env.step(0)[2:] == (True, False, {"is_success": False})

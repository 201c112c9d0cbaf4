import contextlib
import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines.zoo.config import experiments
from baselines.zoo.run.building.envs import make_env
from compose_envs import RewardMachine, optimal_policy, solve
from compose_envs.wrappers import CompositeTask, RewardShaping

FILE = """\
4 # where it starts
[9]
(4,4,'!n&!e',ConstantRewardFunction(0))
(4,7,'!n&e',ConstantRewardFunction(0.5))
(7,7,'!n&!g',ConstantRewardFunction(0))
(7,9,'!n&g',ConstantRewardFunction(2))
"""


def load(tmp_path, text, **kwargs):
    (path := tmp_path / "post.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return RewardMachine.load(path, **kwargs)


def test_a_file_is_a_task_with_its_own_rewards(tmp_path):
    machine = load(tmp_path, FILE)
    assert (machine.initial, machine.terminal, machine.propositions) == (4, {9}, ["e", "g", "n"])
    for task in (machine, tmp_path / "post.txt", str(tmp_path / "post.txt"), FILE):
        env = gym.make("Compose/Office-v0", tasks=[task])
        assert solve(env, gamma=0.9).start_value == pytest.approx(0.5 * 0.9**19 + 2 * 0.9**28)  # 20 steps, then 9


def test_where_no_edge_holds_the_episode_ends_with_nothing(tmp_path):
    env = gym.make("Compose/Room-v0", layout=["nSeg"], goal={"n": "n"}, tasks=load(tmp_path, FILE))
    env.reset()
    assert env.step(3)[1:] == (0, True, False, {"is_success": False})
    env.reset(options={"task": "post"})
    assert [env.step(1)[1:3] for _ in range(2)] == [(0.5, False), (2, True)]


def test_machines_and_strings_mix_and_are_picked_alike():
    machine = RewardMachine.from_task("A > B")
    env = gym.make("Compose/Room-v0", tasks={machine: 1, "B > A": 0})
    assert solve(env).start_value == pytest.approx(solve(gym.make("Compose/Room-v0", tasks=["A > B"])).start_value)
    assert [env.reset(options={"task": task})[0]["task"] for task in ("B > A", machine, None)] == [1, 0, 0]
    assert pickle.loads(pickle.dumps(env)).unwrapped.tasks == [machine, "B > A"]


def test_a_machine_from_a_task_forgets_how_a_choice_was_made():
    assert RewardMachine.from_task("(A | B) > avoid(A, C) > B").states == [0, 1, "failed", 2, "done"]


def test_an_edge_can_need_two_goals_at_once():
    machine = RewardMachine([("wait", "wait", "!x | !y", -1), ("wait", "end", "x&y", 0)], "wait", ["end"])
    env = CompositeTask(gym.make("FrozenLake-v1", is_slippery=False), {"x": {1, 2, 3}, "y": {3, 4}}, machine)
    assert solve(env).start_value == -2
    assert env.reset()[0] in env.observation_space


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([(0, 1, "a", 1), (0, 1, "!a", 0)], [True, False]),
        ([(0, 1, "a", -1), (0, 0, "!a", -1)], [True, False]),
        ([(0, 1, "a", -1), (0, 0, "!a", 0)], [False, False]),
    ],
)
def test_which_endings_are_successes(edges, expected):
    machine = RewardMachine(edges, terminal=[1])
    assert list(map(machine.succeeds, machine.edges)) == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: "\n# a comment\n" + text.replace("\n", " \t\n\n  "),
        lambda text: text.replace(",", " , ").replace("(", " ( ").replace(")", " ) "),
        lambda text: text.replace("'", '"').rstrip(),
        lambda text: text.replace("[9]", "[9, 10]"),
        lambda text: text.replace("[9]", ""),
        lambda text: text.replace("ConstantRewardFunction", "constantrewardfunction"),
        lambda text: text.replace("ConstantRewardFunction(", "").replace("))", ")"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, change):
    assert load(tmp_path, change(FILE)) == load(tmp_path, FILE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4 #", "four #", "Line 1: Expected the initial state"),
        ("4 #", "9 #", "Line 1: The initial state 9 is terminal"),
        ("[9]", "9", "Line 2: Expected the list of terminal states"),
        ("[9]", "[8]", "Unknown terminal state 8"),
        ("[9]", "[9; 8]", "Line 2: Expected the list"),
        ("(7,7,", "(7,", "Line 5: Expected one edge"),
        ("(4,7,", "(4,8,", "Line 4: The state 8 has no edge"),
        ("'!n&e'", "'!(n|e)'", "Line 4: .*parentheses"),
        ("'!n&e'", "'!n&&e'", "Line 4: .*not a proposition"),
        ("'!n&e'", "''", "Line 4: .*not a proposition"),
        ("ConstantRewardFunction(2)", "RewardControl()", "Line 6: The reward must be a number"),
        ("(2)", "(1e999)", "Line 6: A reward must be a finite number"),
        (FILE, "# nothing\n", "empty"),
        ("[9]", "[9]" + " " * 1_000_000, "limit is 1,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_its_line_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, FILE.replace(old, new))


def test_a_file_is_never_evaluated(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for old in ("4 #", "[9]", "ConstantRewardFunction(2)", "0.5"):
        with pytest.raises(ValueError, match="Line"):
            load(tmp_path, FILE.replace(old, code))
    assert not (tmp_path / "ran").exists()
    with pytest.raises(ValueError, match="UTF-8"):
        load(tmp_path, FILE.encode("utf-16"))


@given(st.integers(0, len(FILE)), st.integers(0, 5), st.text("()[],'!&|#-.e019 \n\0é", max_size=4))
def test_any_damage_gives_a_machine_or_a_value_error(place, length, inserted):
    with contextlib.suppress(ValueError):
        assert RewardMachine.from_text(FILE[:place] + inserted + FILE[place + length :]).edges


def test_first_match_and_names(tmp_path):
    overlapping = FILE.replace("'!n&!e'", "'!n&!e|e&g'")
    assert load(tmp_path, overlapping, first_match=True).edge_for(4, {"e", "g"}).target == 4
    with pytest.raises(ValueError, match=r"Unknown goal 'e'.*names"):
        gym.make("Compose/Room-v0", tasks=[load(tmp_path, FILE)])
    renamed = load(tmp_path, FILE, names={"e": "A", "g": "B", "n": "C"})
    assert solve(gym.make("Compose/Room-v0", tasks=[renamed])).start_value == pytest.approx(2.5)


def test_in_a_file_without_terminal_states_a_lone_true_loop_ends_the_episode():
    older = FILE.replace("[9]", "") + "(9,9,'True',ConstantRewardFunction(0))\n"
    assert RewardMachine.from_text(older).terminal == {9}
    assert solve(gym.make("Compose/Office-v0", tasks=[older])).start_value == 2.5
    assert RewardMachine.from_text(older.replace("(9,9,", "(9,4,")).terminal == set()
    assert RewardMachine.from_text(older.replace("\n", "\n[]\n", 1)).terminal == set()


def test_edges_are_ambiguous_only_where_the_env_makes_both_true():
    edges = [(0, 0, "!x&!y", -1), (0, 1, "x", 5), (0, 1, "y", 9)]
    machine, lake = RewardMachine(edges, terminal=[1]), gym.make("FrozenLake-v1", is_slippery=False)
    assert solve(CompositeTask(lake, {"x": {4}, "y": {2}}, machine)).start_value == 8
    with pytest.raises(ValueError, match=r"Edge 1 and edge 2 .* ambiguous: in state 0, .* visits x and y"):
        CompositeTask(lake, {"x": {2, 4}, "y": {2}}, machine)
    with pytest.raises(ValueError, match=r"Line 5 and line 6 .* ambiguous"):
        gym.make("Compose/Office-v0", tasks=[FILE.replace("'!n&!g'", "'!n'")])

    without_table = CompositeTask(lake, {"x": lambda state, info: state == 2, "y": {2}}, machine)
    without_table.reset()
    assert without_table.step(2)[1] == -1
    with pytest.raises(ValueError, match="ambiguous"):
        without_table.step(2)


def test_a_misspelt_name_is_refused():
    edges = [("out", "out", "!a", 0), ("out", "lost", "a", 0), ("lost", "lost", "True", 0)]
    for more_edges, arguments, message in [
        ([], {"failures": ["Lost"]}, "failure state 'Lost'. Did you mean 'lost'"),
        ([], {"terminal": ["lots"]}, "terminal state 'lots'"),
        ([("uot", "lost", "b", 0)], {}, "Edge 3 leaves a state that no edge enters"),
    ]:
        with pytest.raises(ValueError, match=message):
            RewardMachine(edges + more_edges, "out", **arguments)
    with pytest.raises(ValueError, match="proposition in names 'E'"):
        RewardMachine.from_text(FILE, names={"E": "A"})
    assert RewardMachine.from_text(FILE, names=dict(zip("egnz", "ABCD", strict=True))).propositions == list("ABC")


def test_limits_and_arguments_that_do_not_apply():
    with pytest.raises(ValueError, match="states in a machine"):
        RewardMachine([(k, k + 1, "a", 0) for k in range(1000)], terminal=[1000])
    with pytest.raises(ValueError, match="Too many edges"):
        RewardMachine(iter(lambda: (0, 0, "a", 0), None))
    with pytest.raises(ValueError, match="goals that matter at once"):
        RewardMachine.from_task(" & ".join("ABCDEFGHIJK"))
    with pytest.raises(ValueError, match="pays its own rewards"):
        gym.make("Compose/Office-v0", tasks=[FILE], step_reward=-1)
    with pytest.raises(ValueError, match="pay only at their end"):
        gym.make("Compose/Office-v0", tasks=[FILE], obs_type="goal")


def test_an_experiment_keeps_the_text_of_a_file_beside_it(tmp_path):
    load(tmp_path, FILE)
    (tmp_path / "e.yaml").write_text(
        "env: {id: Compose/Office-v0, kwargs: {tasks: [post.txt]}}\narms: {a: {algo: hrm}}"
    )
    experiment = experiments.load(tmp_path / "e.yaml")
    (tmp_path / "post.txt").unlink()
    assert solve(make_env(experiment.env, 0)).start_value == 2.5


def test_the_diagram_shows_which_endings_there_are(tmp_path):
    def colours(task):
        return {colour for _, colour in RewardMachine.from_task(task).draw(tmp_path / "m.png").getcolors(2**24)}

    green, red = (0xB8, 0xE6, 0xC6), (0xF5, 0xC4, 0xBF)
    shown = [{green, red} & colours(task) for task in ("A & B", "avoid(C, A)", "forever(A > B)")]
    assert shown == [{green}, {green, red}, set()]
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_shaping_has_the_published_potentials_and_keeps_the_optimal_policies():
    plain = gym.make("Compose/Office-v0", tasks=["coffee"])
    shaped = RewardShaping(plain, gamma=0.95)
    before, after = solve(plain, 0.95), solve(shaped, 0.95)
    assert after.start_value == pytest.approx(before.start_value + 0.9)
    assert np.allclose(after.q - after.v[:, None], before.q - before.v[:, None])
    policy, (observation, _), rewards = optimal_policy(plain), shaped.reset(), []
    for _ in range(15):
        observation, reward, *_, info = shaped.step(policy(observation))
        rewards.append(reward)
    assert rewards == pytest.approx([0.045] * 11 + [-0.05, 0.05, 0.05, 2])  # Φ is -0.9 without coffee, and -1 with it
    assert info["task_reward"] == 1

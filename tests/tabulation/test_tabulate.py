"""`tabulate` gives an env that cannot be told from the original, or else says why it cannot."""

import copy
import pickle
import random
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import PrioritizedSweeping, QLearning, TableVecEnv
from compose_envs import TableVectorEnv, evaluate, optimal_policy, solve, success_rate, tabulate
from compose_envs.options import sample_transitions
from compose_envs.tabulation import search, views
from compose_envs.wrappers import RecordRegret


class Puzzle(gym.Env):
    """A sliding puzzle of two rows and three columns, which has 6! / 2 positions. It counts its own time."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}
    action_space = spaces.Discrete(4)
    observation_space = spaces.Box(0, 5, (2, 3), np.int8)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.board, self.steps = np.arange(6, dtype=np.int8).reshape(2, 3), 0
        for action in self.np_random.integers(4, size=101):
            self.slide(action)
        return self.board, {}  # no copy, as users often write it

    def slide(self, action):
        blank = np.argwhere(self.board == 0)[0]
        other = np.clip(blank + [(-1, 0), (0, 1), (1, 0), (0, -1)][action], 0, (1, 2))
        self.board[tuple(blank)], self.board[tuple(other)] = self.board[tuple(other)], 0

    def step(self, action):
        self.slide(action)
        self.steps += 1
        return self.board, -1.0, self.board.ravel().tolist() == list(range(6)), self.steps >= 60, {}

    def render(self):
        return str(self.board)


class Corridor(gym.Env):
    """Walk right from cell 2 to the last. Actions 2 and 3 lead back there, so a random walk seldom gets far."""

    action_space = spaces.Discrete(4)
    observation_space = spaces.Discrete(30)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.steps, self.has_key, self.bumps = 2, 0, False, 0
        return self.x, {}

    def move(self, action):
        self.x = [max(self.x - 1, 0), self.x + 1, 2, 2][action]

    def reward(self):
        return -1.0

    def step(self, action):
        self.steps += 1
        self.move(action)
        return self.x, self.reward(), self.x == 29, False, {}


class Locked(Corridor):
    """The key lies in cell 20 and the door is at cell 25. Only action 2 picks the key up. A counter is a decoy."""

    def move(self, action):
        self.has_key |= self.x == 20 and action == 2
        self.bumps += action == 3
        if self.has_key or (self.x, action) != (24, 1):
            super().move(action)


class Timed(Corridor):
    def reward(self):
        return 1 - self.steps / 1000 if self.x == 29 else 0.0


class LateTrap(Corridor):
    """One move costs more in the last steps of an episode. The time may lie in a list, which is no plain counter."""

    def __init__(self, in_a_list):
        self.in_a_list = in_a_list

    def reset(self, *, seed=None, options=None):
        self.log = []
        return super().reset(seed=seed)

    def step(self, action):
        self.log += [None] * self.in_a_list
        self.steps += not self.in_a_list
        time = self.steps + len(self.log)
        reward = -9.0 if (self.x, action) == (23, 3) and time > 298 else -1.0
        self.move(action)
        return self.x, reward, self.x == 29, time == 300, {}


class Tiring(Corridor):
    def move(self, action):
        if self.steps < 3000:
            super().move(action)


class Slippery(Corridor):
    """Every step draws a number, but only one cell can slip."""

    def __init__(self, draw, slip):
        self.draw, self.slip = draw, slip
        self.own = random.Random(0)

    def move(self, action):
        if not (self.draw(self) < self.slip and self.x == 27):
            super().move(action)


DRAWS = [
    lambda env: env.np_random.random(),
    lambda env: 1 - env.np_random.random(),
    lambda env: env.np_random.random(2)[1],
    lambda env: env.np_random.random() + (env.x == 27 and env.np_random.integers(50) == 7) * -1,
    lambda env: env.own.random(),
    lambda env: random.random(),
    lambda env: np.random.rand(),
]


def assert_alike(table, original, seed, steps=300):
    assert (table.observation_space, table.action_space) == (original.observation_space, original.action_space)
    assert data_equivalence(table.reset(seed=seed)[0], original.reset(seed=seed)[0])
    for action in np.random.default_rng(seed).integers(table.action_space.n, size=steps).tolist():
        ours, theirs = table.step(action), original.step(action)
        assert data_equivalence(ours[0], theirs[0]) and ours[1:4] == theirs[1:4]
        if ours[2] or ours[3]:
            table.reset(seed=seed), original.reset(seed=seed)


@pytest.fixture(scope="module")
def puzzle():
    return tabulate(Puzzle("ansi"), levels=[3, 8])


def test_a_puzzle_has_its_known_size_and_its_longest_solution(puzzle):
    assert (puzzle.mdp.n_states, puzzle.own_time_limit) == (360, 60)
    assert solve(puzzle).v.min() == -21  # as published for the 2×3 puzzle
    assert_alike(puzzle, Puzzle(), seed=3)
    assert_alike(pickle.loads(pickle.dumps(puzzle)), Puzzle(), seed=8)
    check_env(puzzle, skip_render_check=True)


def test_it_is_drawn_as_the_original_is(puzzle):
    puzzle.reset(seed=3)
    for action in (0, 1, 2, 3, 3, 0):
        assert str(puzzle.step(action)[0]) == puzzle.render()


def test_levels_are_drawn_evenly_or_picked(puzzle):
    starts = {level: Puzzle().reset(seed=level)[0].tolist() for level in (3, 8)}
    puzzle.reset(seed=0)
    assert 70 < sum(puzzle.reset()[0].tolist() == starts[3] for _ in range(200)) < 130
    assert all(puzzle.reset(seed=3, options={"level": 8})[0].tolist() == starts[8] for _ in range(5))
    with pytest.raises(ValueError, match="Level 4 is not in the table"):
        puzzle.reset(options={"level": 4})


def test_the_optimal_policy_solves_the_original(puzzle):
    policy, original = optimal_policy(puzzle), Puzzle()
    observation, _ = original.reset(seed=8)
    for _ in range(-int(solve(puzzle).v[puzzle.start_of(8)])):
        observation, _, terminated, _, _ = original.step(policy(observation))
    assert terminated
    assert evaluate(puzzle, policy) == solve(puzzle).start_value


@pytest.mark.parametrize("agent", [QLearning, PrioritizedSweeping])
def test_an_agent_learns_the_same_compiled_and_stepped(agent, puzzle):
    envs = [RecordRegret(copy.deepcopy(puzzle)) for _ in range(2)]
    compiled = agent("TablePolicy", envs[0], seed=0).learn(700).learn(700, reset_num_timesteps=False)
    stepped = agent("TablePolicy", envs[1], seed=0, compiled=False).learn(1400)
    assert (compiled.loop, stepped.loop) == ("compiled", "stepped")
    assert envs[0].regrets == envs[1].regrets and max(envs[0].lengths) == 60
    np.testing.assert_array_equal(compiled.q_table, stepped.q_table)


def test_vector_envs_step_and_truncate_as_single_ones_do(puzzle):
    env = copy.deepcopy(puzzle)
    env.reset(options={"level": 3, "keep": True})
    native, sync = TableVectorEnv(env, 3), gym.vector.SyncVectorEnv([lambda: copy.deepcopy(env)] * 3)
    assert data_equivalence(native.reset(seed=0)[0], sync.reset(seed=0)[0])
    for actions in np.random.default_rng(0).integers(4, size=(130, 3)):
        assert data_equivalence(native.step(actions)[:4], sync.step(actions)[:4])
    sb3 = TableVecEnv(env, 2)
    sb3.reset()
    assert [sb3.step(np.zeros(2, int))[2].all() for _ in range(60)] == [False] * 59 + [True]
    with pytest.raises(ValueError, match="TransformReward may change"):
        TableVectorEnv(gym.wrappers.TransformReward(env, abs), 2)


@pytest.mark.parametrize(("env_id", "kwargs"), [("FrozenLake-v1", {"is_slippery": False}), ("CliffWalking-v1", {})])
def test_toy_text_keeps_its_numbers_and_its_own_table(env_id, kwargs):
    original = gym.make(env_id, **kwargs)
    table = tabulate(original)
    assert table.own_time_limit == original.spec.max_episode_steps
    assert_alike(table, original, seed=0)
    reached = ~table.mdp.terminal
    np.testing.assert_allclose(solve(table, 0.9).v[reached], solve(original, 0.9).v[reached])


class Automaton(gym.Env):
    """Any deterministic table, observed through a `Dict` with text in it, and with masks."""

    action_space = spaces.Discrete(2)
    observation_space = spaces.Dict(
        number=spaces.Discrete(5, start=-2), more=spaces.Tuple([spaces.Text(3), spaces.Box(0, 1, ())])
    )

    def __init__(self, rows):
        self.rows = rows

    def seen(self):
        observation = {"number": self.state - 2, "more": (str(self.state), np.array(self.state / 4, np.float32))}
        return observation, {"action_mask": np.array([1, self.state % 2], np.int8)}

    def reset(self, *, seed=None, options=None):
        self.state = seed % 5
        return self.seen()

    def step(self, action):
        self.state, reward, terminated = self.rows[2 * self.state + action]
        observation, info = self.seen()
        return observation, reward, terminated, False, info


ROW = st.tuples(st.integers(0, 4), st.sampled_from([-1.0, 0.0, 2.5]), st.booleans())


@settings(max_examples=10)
@given(st.lists(ROW, min_size=10, max_size=10))
def test_any_automaton_is_reproduced(rows):
    table = tabulate(gym.wrappers.TimeLimit(Automaton(rows), 7), levels=3)
    for seed in range(3):
        assert_alike(table, gym.wrappers.TimeLimit(Automaton(rows), 7), seed, steps=40)
        assert table.reset(seed=seed)[1]["action_mask"].tolist() == [1, seed % 2]


def test_the_original_is_left_as_it_was():
    original = Puzzle()
    board, _ = original.reset(seed=5)
    before = board.copy()
    with pytest.raises(ValueError, match="more than 50 states"):
        tabulate(original, max_states=50)
    assert original.board is board and (board == before).all() and original.steps == 0


def test_a_hidden_state_is_found_where_no_random_walk_goes():
    with pytest.raises(ValueError, match=r"hidden state.*action 1 at the observation 24.*has_key"):
        tabulate(Locked())
    table = tabulate(Locked(), key=lambda env: {"held": [env.has_key]})
    assert solve(table).start_value == -(18 + 1 + 27)
    assert table.observation_space == spaces.Discrete(30) and table.mdp.n_states == 25 + 30
    assert sample_transitions(table, 5000, seed=0).max() < 30  # observations, and not states


def test_a_level_that_the_observation_does_not_show_is_a_hidden_state():
    class Walled(Corridor):
        def reset(self, *, seed=None, options=None):
            self.wall = 26 if seed == 7 else None
            return super().reset(seed=seed)

        def move(self, action):
            if self.x != self.wall:
                super().move(action)

    with pytest.raises(ValueError, match=r"hidden state.*wall"):
        tabulate(Walled(), levels=10)


@pytest.mark.parametrize(("env", "what"), [(Timed(), "reward"), (Tiring(), "outcome")])
def test_what_depends_on_the_time_is_refused(env, what):
    with pytest.raises(ValueError, match=f"{what} depends on the time, which it keeps in steps"):
        tabulate(env)


@pytest.mark.parametrize("in_a_list", [False, True])
def test_one_move_that_depends_on_the_time_is_found(in_a_list):
    with pytest.raises(ValueError, match=r"depends on the time.*action 3 at the observation 23"):
        tabulate(LateTrap(in_a_list))


@pytest.mark.parametrize("has_own_limit", [False, True])
def test_no_step_is_taken_past_the_time_limit(has_own_limit):
    class Market(gym.Env):
        action_space, observation_space = spaces.Discrete(2), spaces.Discrete(5)

        def reset(self, *, seed=None, options=None):
            self.day = 0
            return 0, {}

        def step(self, action):
            self.day += 1
            return self.day, action * [3, -1, 2, 5][self.day - 1], False, has_own_limit and self.day == 4, {}

    table = tabulate(Market() if has_own_limit else gym.wrappers.TimeLimit(Market(), 4))
    assert (solve(table).start_value, table.own_time_limit) == (3 + 2 + 5, 4)


@pytest.mark.parametrize("raises", [False, True])
def test_a_masked_action_that_the_env_cannot_take_stays_put_at_a_price(raises):
    class Strict(gym.Env):
        action_space, observation_space = spaces.Discrete(2), spaces.Discrete(4)

        def action_masks(self):
            return [self.x > 0, True]

        def reset(self, *, seed=None, options=None):
            self.x = 0
            return 0, {}

        def step(self, action):
            assert self.action_masks()[action] or not raises
            self.x += 2 * action - 1
            return self.x, -1.0, self.x == 3, False, {}

    table = tabulate(Strict())
    assert table.reset()[1]["action_mask"].tolist() == [0, 1]
    assert table.step(0)[:3] == (0, -2, False) and solve(table).start_value == -3


class Bandit(gym.Env):
    metadata = {"render_modes": ["ansi"], "render_fps": 1}
    action_space, observation_space = spaces.Discrete(2), spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)])

    def __init__(self):
        self.render_mode = "ansi"
        self.turn_to = lambda side: setattr(self, "side", side)  # a copy of this would still move the original

    def reset(self, *, seed=None, options=None):
        self.turn_to(seed % 2)
        return (self.side, 2), {}

    def step(self, action):
        return (self.side, 2), 10.0 if action == self.side else -10.0, True, False, {}

    def render(self):
        return f"side {self.side}"


def test_an_ending_may_leave_the_observation_as_it_was():
    table = tabulate(Bandit(), levels=2)
    policy = optimal_policy(table)
    assert (evaluate(table, policy), success_rate(table, policy)) == (10, 1)
    assert evaluate(table, QLearning("TablePolicy", table, seed=0).learn(300)) == 10
    table.reset(seed=1)
    assert table.step(0)[:3] == ((1, 2), -10, True)
    with pytest.raises(gym.error.ResetNeeded):
        table.step(0)


def test_drawing_leaves_the_original_alone():
    original = Bandit()
    original.reset(seed=0)
    table = tabulate(original, levels=2)
    for seed in (0, 1):
        table.reset(seed=seed)
        assert (table.render(), original.side) == (f"side {seed}", 0)


def test_an_env_that_pygame_has_drawn_is_taken():
    original = gym.make("FrozenLake-v1", is_slippery=False, desc=["SF", "HG"], render_mode="rgb_array")
    original.reset(seed=0)
    original.step(2)
    frame = original.render()
    table = tabulate(original)
    table.reset()
    table.step(2)
    np.testing.assert_array_equal(table.render(), frame)


@pytest.mark.parametrize("draw", DRAWS)
def test_a_rare_slip_is_found_whatever_draws_it(draw):
    with pytest.raises(ValueError, match=r"moves by chance.*observation 27"):
        tabulate(Slippery(draw, slip=1e-3))


def test_an_env_that_draws_numbers_to_no_effect_is_taken():
    assert solve(tabulate(Slippery(DRAWS[0], slip=0.0))).start_value == -27


class Careless(Corridor):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.n_resets = (getattr(self, "n_resets", 0) + 1) % 20
        return self.x, {}


class Fenced(Corridor):
    def step(self, action):
        return *super().step(action)[:3], self.x == 28, {}


class Threaded(Corridor):
    def __init__(self):
        self.lock = threading.Lock()


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (lambda: gym.make("FrozenLake-v1"), {}, "moves by chance"),
        (lambda: gym.make("CartPole-v1"), {"max_states": 500}, "CartPole-v1 has more than 500 states"),
        (lambda: gym.make("Pendulum-v1"), {}, "Discrete actions"),
        (lambda: gym.make("minigrid:MiniGrid-Empty-5x5-v0"), {}, "Compose/MiniGrid-v0"),
        (lambda: gym.make("FrozenLake-v1", render_mode="human"), {}, "would be drawn"),
        (lambda: gym.make_vec("FrozenLake-v1"), {}, "one Gymnasium env"),
        (Careless, {}, "starts by chance"),
        (Fenced, {}, "truncated one episode"),
        (Threaded, {}, "cannot be copied"),
        (Corridor, {"levels": 0}, "levels must be"),
        (Corridor, {"levels": []}, "at least one seed"),
        (Corridor, {"levels": [-1]}, "A seed in levels"),
        (Corridor, {"levels": 10**12}, "levels must be"),
        (Corridor, {"key": "x"}, "function of the env"),
        (Corridor, {"key": lambda env: env}, "key must return numbers"),
    ],
)
def test_what_cannot_be_a_table_is_refused_with_the_cause(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        tabulate(make(), **arguments)


@pytest.mark.parametrize(("module", "message"), [(search, "copies of the env"), (views, "distinct observations")])
def test_memory_is_bounded(module, message, monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match=message):
        tabulate(Puzzle())


def test_a_long_search_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(search, "_QUIET_SECONDS", 0)
    tabulate(Bandit())
    assert "Tabulating Bandit" in capsys.readouterr().err

"""`MiniGrid-v0` against Minigrid itself."""

import gc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers import FlattenObservation
from minigrid import wrappers
from minigrid.core.world_object import Ball
from minigrid.envs import EmptyEnv
from stable_baselines3 import PPO

from baselines import PrioritizedSweeping, QLearning, TableVecEnv
from compose_envs import evaluate, optimal_policy, options, solve, success_rate
from compose_envs.tabulation import level_cache, minigrid_pool
from compose_envs.wrappers import CompositeTask, MacroActions, OptionActions, RecordRegret

DOOR_KEY = "MiniGrid-DoorKey-5x5-v0"
FAMILIES = [
    *("DistShift1", "DoorKey-5x5", "Empty-Random-5x5", "Fetch-6x6-N2", "FourRooms", "GoToDoor-5x5"),
    *("GoToObject-6x6-N2", "KeyCorridorS3R1", "LavaCrossingS9N2", "LavaGapS5", "MazeLavaS9", "MemoryS7"),
    *("MultiRoom-N2-S4", "ObstructedMaze-1Dlh", "PutNear-6x6-N2", "RedBlueDoors-6x6", "SimpleCrossingS9N1"),
    *("Unlock", "UnlockPickup"),
]
NAMES = [f"MiniGrid-{family}" for family in FAMILIES]
NAMES += [f"BabyAI-{family}" for family in ("GoToObjS4", "OpenRedDoor", "OpenRedBlueDoors", "OneRoomS8")]
NEWEST = {spec.name: spec.id for spec in sorted(gym.registry.values(), key=lambda spec: spec.version or 0)}


def make(env_id=DOOR_KEY, **kwargs):
    return gym.make("Compose/MiniGrid-v0", env_id=env_id, **kwargs)


def assert_alike(ours, original, seed, episodes=6):
    """The first episodes are random and the last is optimal, so that failures, time limits and successes all come."""
    inner, rng = ours.unwrapped, np.random.default_rng(0)
    best = solve(inner.mdp, 0.9).policy
    for skill in np.linspace(0, 1, episodes):
        np.testing.assert_equal(ours.reset(seed=seed)[0], original.reset(seed=seed)[0])
        is_over = False
        while not is_over:
            action = int(best[inner.state] if rng.random() < skill else rng.integers(7))
            (seen, *rest, info), (expected, *expected_rest, _) = ours.step(action), original.step(action)
            np.testing.assert_equal((seen, rest), (expected, expected_rest))
            is_over = rest[1] or rest[2]
    assert info["is_success"]


@pytest.mark.parametrize("name", [name for name in NAMES if name in NEWEST])  # older releases lack a few
def test_views_rewards_and_endings_are_the_originals(name):
    ours = make(NEWEST[name], levels=[5], obs_type="dict", reward="minigrid")
    assert_alike(ours, gym.make(NEWEST[name]), seed=5)


def pixels(env):
    return wrappers.ImgObsWrapper(wrappers.RGBImgPartialObsWrapper(env))


def one_hot(env):
    return FlattenObservation(wrappers.ImgObsWrapper(wrappers.OneHotPartialObsWrapper(env)))


@pytest.mark.parametrize(
    ("obs_type", "wrap"), [("image", wrappers.ImgObsWrapper), ("one-hot", one_hot), ("pixels", pixels)]
)
def test_a_policy_trained_here_plays_the_original_unchanged(obs_type, wrap):
    ours, original = make(levels=4, obs_type=obs_type), wrap(gym.make(DOOR_KEY))
    assert (ours.observation_space, ours.action_space) == (original.observation_space, original.action_space)
    model = PPO("MlpPolicy", ours, n_steps=64, seed=0).learn(64)
    for level in range(4):
        plays = []
        for env in (ours, original):
            model.set_random_seed(level)
            steps = [env.reset(seed=level)]
            while len(steps) == 1 or not (steps[-1][2] or steps[-1][3] or len(steps) > 60):
                steps.append(env.step(int(model.predict(steps[-1][0])[0])))
            plays.append([(step[0], *step[2:4]) for step in steps])
        assert data_equivalence(*plays)


@pytest.mark.parametrize("env_id", ["MiniGrid-DoorKey-6x6-v0", "MiniGrid-KeyCorridorS3R1-v0", "MiniGrid-FourRooms-v0"])
def test_the_optimal_policy_takes_views_and_wins_in_the_original(env_id):
    ours, original = make(env_id), wrappers.ImgObsWrapper(gym.make(env_id))
    policy, optimum = optimal_policy(ours), solve(ours).start_value
    observation, _ = original.reset(seed=0)
    for _ in range(-int(optimum)):
        observation, reward, *_ = original.step(policy(observation))
    assert reward == pytest.approx(1 + 0.9 * optimum / original.unwrapped.max_steps)
    assert (evaluate(ours, policy), success_rate(ours, policy)) == (optimum, 1)


def test_levels_that_look_alike_may_have_no_optimal_policy():
    with pytest.raises(ValueError, match='obs_type="index"'):
        optimal_policy(make("MiniGrid-SimpleCrossingS9N1-v0", levels=10))


def test_its_actions_have_minigrids_names():
    assert gym.make("Compose/MiniGrid-v0").unwrapped.action_names[:3] == ("left", "right", "forward")


def test_a_shortest_path_worked_out_by_hand():
    assert solve(make("MiniGrid-Empty-8x8-v0")).start_value == -(5 + 1 + 5)


@pytest.mark.parametrize("max_steps", [None, 2])
def test_failing_is_never_the_best_plan(max_steps):
    env = make("MiniGrid-LavaGapS5-v0", levels=5, max_steps=max_steps)
    table = env.unwrapped.mdp
    failures = table.reward[(table.ending == 2) & ~table.per_outcome(table.terminal)]
    assert failures.max() < min(solve(env).v.min(), -env.unwrapped.own_time_limit)


def test_it_is_drawn_as_minigrid_draws():
    ours, original = make(levels=3, render_mode="rgb_array"), gym.make(DOOR_KEY, render_mode="rgb_array")
    best = solve(ours).policy
    for level in (2, 0):
        ours.reset(seed=level), original.reset(seed=level)
        terminated = False
        while not terminated:
            action = int(best[ours.unwrapped.state])
            terminated = ours.step(action)[2]
            original.step(action)
            np.testing.assert_array_equal(ours.render(), original.render())


@pytest.mark.parametrize("name", ["FlatObsWrapper", "FullyObsWrapper", "RGBImgPartialObsWrapper"])
def test_minigrids_wrappers_show_the_same_and_are_seen_through(name):
    wrap = getattr(wrappers, name)
    assert_alike(wrap(make(obs_type="dict", reward="minigrid")), wrap(gym.make(DOOR_KEY)), seed=0, episodes=2)
    env = wrap(make(obs_type="dict"))
    env = env if name == "FlatObsWrapper" else wrappers.ImgObsWrapper(env)
    assert evaluate(env, optimal_policy(env)) == solve(env).start_value == solve(make()).start_value


@pytest.mark.parametrize("reward", ["steps", "minigrid"])
def test_vector_envs_agree_with_single_ones(reward):
    kwargs = {"env_id": "MiniGrid-LavaGapS5-v0", "max_steps": 12, "reward": reward}
    native, sync = (gym.make_vec("Compose/MiniGrid-v0", 16, mode, **kwargs) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=0)[0], sync.reset(seed=0)[0])
    rewards = set()
    for actions in np.random.default_rng(0).choice([0, 1, 2, 2, 2], (300, 16)):
        step = native.step(actions)
        assert data_equivalence(step[:4], sync.step(actions)[:4])
        rewards |= set(step[1])
    assert len(rewards) >= 3
    assert TableVecEnv("Compose/MiniGrid-v0", 2, levels=2).reset().shape == (2, 7, 7, 3)


def test_minigrids_reward_has_no_exact_answers():
    env = make(reward="minigrid", obs_type="index")
    with pytest.raises(ValueError, match="depends on the time"):
        solve(env)
    assert QLearning("TablePolicy", env).learn(10).loop == "stepped"


def test_regret_counts_to_minigrids_time_limit():
    env = RecordRegret(MacroActions(make(), [[6] * 7]))
    env.reset()
    while not (step := env.step(7))[3]:
        pass
    assert env.lengths == [250] and step[4]["regret"] == 250 + solve(env).start_value


def test_a_compiled_planner_becomes_optimal():
    env = make(levels=3, obs_type="index")
    model = PrioritizedSweeping("TablePolicy", env, optimism=0, seed=0).learn(20_000)
    assert model.loop == "compiled" and evaluate(env, model) == pytest.approx(solve(env).start_value)


def test_a_composite_task_on_views_is_solved_exactly():
    goals = {"key": lambda view: view[3, 6, 0] == 5, "empty": lambda view: view[3, 6, 0] == 1}
    env = RecordRegret(CompositeTask(make(), goals, ["key > empty > key"], step_reward=-1, success_reward=0))
    to_the_key = solve(CompositeTask(make(), goals, ["key"], step_reward=-1, success_reward=0)).start_value
    assert solve(env).start_value == to_the_key - 2  # drop it, and pick it up again
    policy, (observation, _), terminated = optimal_policy(env), env.reset(), False
    while not terminated:
        observation, _, terminated, _, info = env.step(policy(observation))
    assert info["is_success"] and env.regrets == [0]


@pytest.mark.parametrize("discover", [options.eigenoptions, options.betweenness_options])
def test_options_do_the_same_on_views_as_on_states(discover):
    runs = []
    for obs_type in ("image", "index"):
        env = make(obs_type=obs_type)
        env = OptionActions(env, found := discover(env, 2))
        env.reset(seed=0)
        solution, taken = solve(env), []
        for _ in range(30):  # an option wherever one can start
            allowed = np.flatnonzero(env.action_masks()[7:])
            action = 7 + allowed[0] if len(allowed) else solution.policy[env.unwrapped.state]
            taken.append(env.step(action)[4]["actions"])
        runs += [taken, solution.q]
        if obs_type == "image":
            with pytest.raises(ValueError, match="another env"):
                OptionActions(make(levels=[1]), found)
    assert data_equivalence(runs[:2], runs[2:]) and max(map(len, runs[0])) > 1


class Lamp(Ball):
    is_on = False

    def can_pickup(self):
        return False

    def toggle(self, env, pos):
        self.is_on = not self.is_on


class DarkRoom(EmptyEnv):
    """A user's own: the goal counts only if the lamp is on, which no view shows."""

    def _gen_grid(self, width, height):
        super()._gen_grid(width, height)
        self.lamp = Lamp()
        self.put_obj(self.lamp, 1, 3)

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward * self.lamp.is_on, *rest


def test_a_subclass_may_keep_a_state_of_its_own(monkeypatch):
    monkeypatch.setitem(gym.registry, "DarkRoom-v0", gym.envs.registration.EnvSpec("DarkRoom-v0", DarkRoom))
    env = make("DarkRoom-v0", env_kwargs={"size": 5})
    assert solve(env).start_value == -8  # right, forward, toggle, left, forward twice, right, forward
    assert level_cache.key_of(gym.spec("DarkRoom-v0"), 0) is None


@pytest.mark.parametrize("reports_success", [False, True])
def test_a_subclass_with_rewards_of_its_own_must_say_what_a_success_is(reports_success, monkeypatch):
    class Shaped(EmptyEnv):
        def step(self, action):
            observation, reward, terminated, truncated, _ = super().step(action)
            return observation, reward - 1, terminated, truncated, {"is_success": reward > 0} if reports_success else {}

    monkeypatch.setitem(gym.registry, "Shaped-v0", gym.envs.registration.EnvSpec("Shaped-v0", Shaped))
    if reports_success:
        assert solve(make("Shaped-v0")).start_value == -11
    with pytest.raises(ValueError, match='needs reward="steps"' if reports_success else "is_success"):
        make("Shaped-v0", reward="minigrid")


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"env_id": "MiniGrid-Dynamic-Obstacles-5x5-v0"}, "moves by chance"),
        ({"env_id": "MiniGrid-LockedRoom-v0", "max_states": 1000}, "more than 1,000 states"),
        ({"levels": 5, "max_states": 1000}, "more than 1,000 states"),
        ({"env_id": "MiniGrid-Doorkey-5x5-v0"}, "Did you mean 'MiniGrid-DoorKey-5x5-v0'"),
        ({"env_id": "CliffWalking-v1"}, "no Minigrid env"),
        ({"obs_type": "onehot"}, "Did you mean 'one-hot'"),
    ],
)
def test_what_does_not_fit_is_refused(kwargs, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Compose/MiniGrid-v0", **kwargs)


def test_levels_are_cached_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSE_ENVS_CACHE", str(tmp_path))
    made, tabulate_level = [], minigrid_pool.tabulate_level
    monkeypatch.setattr(minigrid_pool, "tabulate_level", lambda *a: made.append(a[1]) or tabulate_level(*a))

    def table(levels=(70, 71), **kwargs):
        gc.collect()  # so that no env in memory lends its table
        made.clear()
        inner = make("MiniGrid-LavaGapS5-v0", levels=levels, **kwargs).unwrapped
        return inner.mdp.next_state, inner.mdp.reward, inner.observations_of(np.arange(inner.mdp.n_states))

    first = table()
    assert made == [70, 71]
    assert data_equivalence(table(), first) and not made
    file, other = (tmp_path / "minigrid").iterdir()
    whole = file.read_bytes()
    flipped = whole[:400] + bytes([whole[400] ^ 1]) + whole[401:]
    for damaged in (b"", whole[:-50], flipped, other.read_bytes()):
        file.write_bytes(damaged)
        assert data_equivalence(table(), first) and len(made) == 1
    table([71, 72], obs_type="index", max_steps=9)
    assert made == [72]
    table(env_kwargs={"agent_view_size": 3})
    assert made == [70, 71]
    monkeypatch.setattr(level_cache, "_digest_of_the_code", lambda: "another release of Minigrid")
    assert data_equivalence(table(), first) and made == [70, 71]
    monkeypatch.setenv("COMPOSE_ENVS_CACHE", str(file))  # no folder can be made there
    assert data_equivalence(table(), first)

"""The compiled loop is an optimisation that nobody should be able to see."""

import hashlib
import json
import signal
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_rules import two_levels
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback, EvalCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

import baselines as b
from compose_envs import RewardMachine, TabularMDP, evaluate, solve
from compose_envs.envs import TabularEnv
from compose_envs.envs.grid import GridEnv
from compose_envs.wrappers import RecordRegret

# A change to one of these digests changes what a published seed learns.
RECORDED = json.loads(Path(__file__).with_name("recorded_tables.json").read_text())
SMALL = {"layout": ["S...", ".#..", "...G"]}
ROOM = {"layout": ["A..", ".#.", "..B"], "tasks": ["A", "B", "A > B", "A & B"]}
MACHINES = ROOM | {"tasks": ["avoid(B, A)", "forever(A > B)", RewardMachine.from_task("A & B")]}
LANDMARKS = {"landmarks": [(0, 3), (2, 1)], "phase_one_steps": 3000}
CASES = {
    "q-learning": (b.QLearning, "Grid", SMALL, {"q_init": (-1, 0)}),
    "sarsa": (b.QLearning, "Room", ROOM, {"target": "sarsa", "exploration": "boltzmann", "beta_period": 5}),
    "ez-greedy": (b.QLearning, "Grid", SMALL, {"exploration": "ez-greedy"}),
    "cq-l": (b.CQLearning, "Room", ROOM, {}),
    "cq-l-literal": (b.CQLearning, "Room", ROOM, {"literal": True, "gate_sees_position": True}),
    "cq-l-plus": (b.CQLearningPlus, "Room", ROOM, {}),
    "counterfactual": (b.CounterfactualQLearning, "Room", ROOM, {}),
    "crm-shaped": (b.CounterfactualQLearning, "Room", MACHINES, {"shaping": True}),
    "shaped-q-learning": (b.ShapedQLearning, "Room", MACHINES, {}),
    "hrm": (b.HRM, "Room", MACHINES, {"shaping": True}),
    "cq-l-spelled": (b.SpelledCQLearning, "Room", ROOM | {"tasks": ["A", "B", "A > B"]}, {}),
    "hmac": (b.HMAC, "Grid", SMALL, {"q_init": (-20, -19), "capacity": 12}),
    "hmac-literal": (b.HMAC, "Grid", SMALL, {"variant": "literal", "q_init": (-20, -19), "max_length": 9}),
    "hmac-intra": (b.HMAC, "Room", ROOM, {"variant": "intra", "capacity": 40}),
    "hmac-plus": (b.HMACPlus, "Grid", SMALL, {"capacity": 2, "epsilon": 0.2}),
    "action-repeat": (b.ActionRepeat, "Grid", SMALL, {}),
    "intra-option": (b.IntraOptionQLearning, "Grid", SMALL, {}),
    "option-critic": (b.OptionCritic, "Grid", SMALL, {"epsilon": 0.1}),
    "maxq": (b.MAXQ, "Grid", SMALL, {"hierarchy": two_levels(), "gamma": 0.9}),
    "hallways": (b.IntraOptionQLearning, "FourRoomsOptions", {}, {}),
    **{name: (b.LOVR, "GoalGrid", SMALL, LANDMARKS | {"variant": name}) for name in ("lovr1", "lovr2", "options")},
    "lovr-plus": (b.LOVRPlus, "GoalGrid", SMALL, LANDMARKS),
    "all-goals": (b.AllGoalsQLearning, "GoalGrid", SMALL, {}),
    "dyna-q": (b.DynaQ, "GoalGrid", SMALL, {"model": "samples", "learning_rate": 0.1, "gamma": 0.99}),
    "dyna-q-counts": (b.DynaQ, "GoalGrid", SMALL, {}),
    "prioritized-sweeping": (b.PrioritizedSweeping, "GoalGrid", SMALL, {}),
    "cq-planner": (b.CQPlanner, "Room", ROOM, {}),
    "macro-planner": (b.MacroPlanner, "Grid", SMALL, {}),
    "landmark-planner": (b.LandmarkPlanner, "GoalGrid", SMALL, {}),
}


def make(case, slip=0.0, wrap=RecordRegret, **kwargs):
    cls, name, env_kwargs, params = CASES[case]
    env = wrap(gym.make(f"Compose/{name}-v0", slip=slip, max_episode_steps=23, **env_kwargs))
    return cls("TablePolicy", env, seed=5, **params | kwargs), env


def train(model, case):
    episodes = model.learn(101).learn(150).learn_episodes(12, test_every=3, test_limit=17)
    if "GoalGrid" in CASES[case]:
        model.new_task(goal=(0, 2), start=(2, 0))
    model.learn(100, reset_num_timesteps=False)
    return episodes


def digest(table):
    """Rounded, since the last bit of an exponential depends on the machine."""
    return hashlib.sha256((table.round(6) + 0.0).tobytes()).hexdigest()[:12]


@pytest.mark.parametrize("slip", [0, 0.2])
@pytest.mark.parametrize("case", CASES)
def test_every_loop_gives_the_recorded_table_and_leaves_the_same_env(case, slip):
    results = []
    for loop, mode in {"compiled": {}, "stepped": {"compiled": False}, "python": {"debug": True}}.items():
        model, env = make(case, slip, **mode)
        episodes = train(model, case)
        assert model.loop == loop
        assert digest(model.q_table) == RECORDED[f"{case}, slip {slip}"]
        model.compiled = False  # stepping goes on from wherever either loop left off
        model.learn(30, reset_num_timesteps=False)
        monitor = model.env.envs[0]
        exact = model.q_table, model.num_timesteps, episodes.steps, episodes.decisions, episodes.success
        exact += *episodes.tests[1:4], env.lengths, monitor.episode_lengths, monitor.total_steps, env.np_random.random()
        close = [*env.regrets, *episodes.returns, *episodes.tests.returns, *monitor.episode_returns]
        results.append((exact, getattr(model, "macros", None), close + [info["r"] for info in model.ep_info_buffer]))
    for other in results[1:]:
        np.testing.assert_equal(results[0][:2], other[:2])
        np.testing.assert_allclose(results[0][2], other[2], atol=1e-5)
    assert np.ptp(model.q_table[np.isfinite(model.q_table)]) > 0


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_both_loops_agree_on_random_tables(random_table, seed):
    envs = [gym.wrappers.TimeLimit(TabularEnv(random_table(seed, 6, 3, (-0.1, 0.3))), 7) for _ in range(2)]
    one, other = (b.QLearning("TablePolicy", env, seed=seed, compiled=c).learn(150) for c, env in enumerate(envs))
    assert (one.loop, other.loop) == ("stepped", "compiled")
    np.testing.assert_array_equal(one.q_table, other.q_table)


class Corridor(TabularEnv):
    def __init__(self):
        moves = [[[(1.0, max(s - 1, 0), -1, False)], [(1.0, min(s + 1, 3), -1, s == 2)]] for s in range(4)]
        super().__init__(TabularMDP.from_transitions(moves))


def from_toy_text(name):
    env_id = next(known for known in gym.registry if known.startswith(name))
    return gym.wrappers.TimeLimit(TabularEnv(TabularMDP.from_env(gym.make(env_id))), 100)


@pytest.mark.parametrize("make_env", [Corridor, lambda: from_toy_text("FrozenLake"), lambda: from_toy_text("Taxi")])
def test_any_table_runs_compiled(make_env):
    compiled, stepped = (b.QLearning("TablePolicy", make_env(), seed=0, q_init=1, compiled=c) for c in (True, False))
    np.testing.assert_array_equal(compiled.learn(500).q_table, stepped.learn(500).q_table)
    assert (compiled.loop, stepped.loop) == ("compiled", "stepped")


def test_taxi_is_solved_on_its_table():
    model = b.QLearning("TablePolicy", env := from_toy_text("Taxi"), 1, gamma=1, q_init=20, seed=0).learn(500_000)
    starts = env.unwrapped.mdp.start > 0
    np.testing.assert_allclose(evaluate(env, model.greedy_policy())[starts], solve(env).v[starts])


class Counting(gym.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        return super().step(action)


@pytest.mark.parametrize("case", [case for case in CASES if case != "hallways"])
def test_a_users_wrapper_is_never_bypassed(case):
    model, env = make(case, wrap=Counting, **({"phase_one_steps": 300} if "landmarks" in CASES[case][3] else {}))
    model.learn(60)
    assert env.steps == model.num_timesteps + getattr(model, "phase_one_steps", 0)
    assert "Counting" in model.loop.reason


def test_subclasses_vec_wrappers_and_callbacks_are_not_bypassed_either():
    class Mine(GridEnv):
        def step(self, action):
            return super().step(action)

    class Masked(GridEnv):
        def action_masks(self):
            return np.array([False, True, True, True])

    class Watched(GridEnv):
        state = property(lambda env: env.at, lambda env, state: setattr(env, "at", state))

    class Limit(gym.wrappers.TimeLimit):
        pass

    class Stop(BaseCallback):
        def _on_step(self):
            return self.n_calls < 7

    for env in (Mine(), Masked(), Watched(), Limit(GridEnv(), 9), VecMonitor(DummyVecEnv([GridEnv]))):
        assert b.QLearning("TablePolicy", env).learn(5).loop == "stepped"
    assert b.QLearning("TablePolicy", GridEnv()).learn(100, Stop()).num_timesteps == 7


def test_known_callbacks_fire_at_the_same_steps_in_both_loops(tmp_path):
    results = []
    for compiled in (True, False):
        model, _ = make("hmac", 0.2, compiled=compiled)
        env = Monitor(model.wrap_env(gym.make("Compose/Grid-v0", max_episode_steps=20, **SMALL)))
        folder = tmp_path / str(compiled)
        evaluation = EvalCallback(env, eval_freq=70, n_eval_episodes=1, log_path=str(folder), verbose=0)
        model.learn(500, [evaluation, CheckpointCallback(110, str(folder))], progress_bar=True)
        assert (model.loop == "compiled") == compiled
        results.append(
            (evaluation.evaluations_timesteps, evaluation.evaluations_results, sorted(p.name for p in folder.iterdir()))
        )
    assert results[0] == results[1]
    assert len(results[0][0]) >= 2


def test_ctrl_c_stops_compiled_training_that_would_never_end():
    endless = TabularEnv(TabularMDP.from_transitions([[[(1.0, 0, -1, False)]]]))
    model = b.QLearning("TablePolicy", endless).learn(10)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=lambda: (time.sleep(0.5), signal.raise_signal(signal.SIGINT))).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.learn_episodes(1)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert model.learn(10).loop == "compiled"


@pytest.mark.parametrize("case", CASES)
def test_save_load_and_go_on(case, tmp_path):
    model, env = make(case, 0.2)
    model.learn(400).save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model")
    model.observation_space.seed(0)
    for observation in [model.observation_space.sample() for _ in range(20)]:
        assert loaded.predict(observation, deterministic=True)[0] == model.predict(observation, deterministic=True)[0]
        np.testing.assert_array_equal(loaded.q_values(observation), model.q_values(observation))
    loaded = type(model).load(tmp_path / "model", gym.make(env.spec))
    assert (loaded.gamma, getattr(loaded, "macros", 0)) == (model.gamma, getattr(model, "macros", 0))
    assert loaded.learn(200, reset_num_timesteps=False).num_timesteps >= 600
    assert loaded.loop == "compiled"


@pytest.mark.parametrize("env_id", ["Blackjack-v1", next(name for name in gym.registry if name.startswith("Taxi"))])
def test_an_env_stepped_directly_teaches_what_it_does_through_a_vec_env(env_id):
    class Watching(BaseCallback):
        def _on_step(self):
            names = self.locals
            seen.append([names[name] for name in ("actions", "new_obs", "rewards", "dones")])
            seen[-1] += [names["infos"][0].get(key) for key in ("terminal_observation", "TimeLimit.truncated")]
            return True

    results = []
    for wrap, callback in ((VecMonitor, Watching()), (None, Watching()), (None, None)):
        seen, env = [], DummyVecEnv([lambda: gym.make(env_id, max_episode_steps=9)])
        model = b.QLearning("TablePolicy", wrap(env) if wrap else env, seed=0).learn(300, callback)
        results.append((model.q_table, model.policy.arrays["allowed"], model._episode_num, seen))
    np.testing.assert_equal(results[1], results[0])
    np.testing.assert_equal(results[2][:3], results[0][:3])


def test_a_batch_is_predicted_under_the_masks_that_training_saw():
    model = b.QLearning("TablePolicy", gym.make("Compose/Hanoi-v0", n_disks=3), seed=0).learn(3000)
    masks, states = model.policy.arrays["allowed"], np.arange(27)
    expected = np.where(masks, model.q_table, -np.inf).argmax(axis=1).tolist()
    assert model.predict(states, deterministic=True)[0].tolist() == expected
    assert [model.predict(state, deterministic=True)[0] for state in range(27)] == expected
    for bad in (27, -1, np.array([3, 27])):
        with pytest.raises(ValueError, match="not in the agent's observation space"):
            model.predict(bad, deterministic=True)

"""The stepped loop: a rule around `env.step`, on any env."""

import copy
from collections.abc import Callable, Hashable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import TimeLimit
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from baselines.agent_base.agent import gym_envs
from baselines.agent_base.masks_and_rewards import MaskReader, primitive_rewards
from baselines.rule_language import calls
from baselines.tabular.loops.chunks import Budget, Callbacks
from baselines.tabular.loops.monitor import is_plain_monitor
from baselines.tabular.loops.one_env import InsideVecEnv, ThroughVecEnv
from baselines.tabular.loops.session import Learner, Session, new_records
from baselines.tabular.rule_runner import EXPLAINING
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.actor import mask_method
from compose_envs.wrappers.extended_actions import find_extended, first_action, succeeded
from compose_envs.wrappers.video import wrap_primitive_steps

_STEPS_IN_A_CHUNK = 1000
_NO_MASK = np.zeros(0, bool)
Trace = tuple[np.ndarray, np.ndarray, np.ndarray]  # the rows, actions and rewards of an `Experience`


def shows_inner_steps(vec_env: VecEnv, env: gym.Env, n_primitives: int) -> bool:
    """Tell whether the observations and actions that an action wrapper of `env` reports are those of `vec_env`."""
    extended = find_extended(env)
    if extended is None or not extended.n_primitives:  # the actions of a Box have no columns
        return False
    if extended.action_space == vec_env.action_space and extended.n_primitives != n_primitives:
        raise ValueError(f"The agent has {n_primitives} primitive actions, but the env {extended.n_primitives}.")
    outside = [wrapper for wrapper in wrappers_of(env) if find_extended(wrapper.env)]
    is_changed = any(isinstance(wrapper, gym.ObservationWrapper | gym.ActionWrapper) for wrapper in outside)
    return vec_env.unwrapped is vec_env and extended.observation_space == vec_env.observation_space and not is_changed


class SteppedLoop:
    """It takes up changes to the agent's settings after each episode, and after each call of the callbacks."""

    def __init__(self, agent: Learner, env: VecEnv) -> None:
        self.agent = agent
        self.vec_env = env
        self.env = InsideVecEnv(env) if type(env) is DummyVecEnv else ThroughVecEnv(env)
        self.runner = agent.runner
        self.masks = MaskReader(env)
        self.first_action = first_action(env.action_space)
        allows_all = agent.n_primitives == self.masks.n_actions and self.runner.tables.arrays["allowed"].all()
        self._has_masks = self.env.has_mask_method or not allows_all

        self._key_of = self.runner.tables.row_index.key_of
        self._rows: dict[Hashable, int] = {}
        self._one_step: Trace = np.zeros(2, np.int64), np.zeros(1, np.int64), np.zeros(1)
        # Views are quicker to write to. The last rounds a reward as DummyVecEnv does.
        self._views: list[Any] = [array.data for array in (*self._one_step, np.zeros(1, np.float32))]
        self._rule: Any = None

    def _refresh(self) -> None:
        """See that the rule has room for a step, and that `_act` and `_learn` are those of the rule as it is now."""
        self.runner.prepare_to_learn()
        if self._rule is not self.runner.rule:
            self._rule = self.runner.rule
            self._act = self.runner.bound(calls.act, 0)
            self._learn = self.runner.bound(calls.learn, 0, 0, 0, False, False, False, 1, *self._one_step)

    def _row_of(self, observation: object, refresh: Callable[[], None] | None = None) -> int:
        key = self._key_of(observation)
        row = self._rows.get(key)
        if row is None:
            row = self._rows[key] = self.agent.row_of(observation)
            (refresh or self._refresh)()  # the tables may have grown
        return row

    def train(self, session: Session, callback: BaseCallback) -> None:
        agent = self.agent
        callbacks = Callbacks(callback)
        batch, row = None, 0
        while session.goes_on(agent.num_timesteps):
            if agent.last_observation is None:  # a callback may have set new parameters, or started a new task
                agent.restart_episode()
            if agent.last_observation is not batch:
                self._rows.clear()
                row = agent.row_of(agent.last_observation)
            budget = callbacks.each_decision or callbacks.budget(
                session, agent.num_timesteps, _STEPS_IN_A_CHUNK, self._episodes_until_due(session)
            )
            records: list[tuple] = []
            try:
                with EXPLAINING:
                    row, decisions, names = self._play(row, budget, records)
                batch = agent.last_observation = names["new_obs"]
            finally:
                if records:
                    agent.count_episodes(np.array(records, float), session)
            if records and session.episodes_done % session.test_every == 0:
                session.test_records.append(self.test(1, session.test_limit))
            callback.update_locals(names)
            if not callbacks.call(decisions):
                return

    def _episodes_until_due(self, session: Session) -> int:
        """Return the episodes until the next test, or the next line of the log."""
        until_test = session.test_every - session.episodes_done % session.test_every
        if not session.log_interval:
            return until_test
        return min(until_test, session.log_interval - self.agent.episodes_trained % session.log_interval)

    def _play(self, row: int, budget: Budget, records: list[tuple]) -> tuple[int, int, dict[str, Any]]:
        """Play a chunk, and add its episodes to `records`. Return the row, the decisions, and SB3's locals."""
        agent, env, first = self.agent, self.env, self.first_action
        n_primitives, last_step = agent.n_primitives, agent.num_timesteps + budget.steps
        rows, actions, rewards, as_float32 = self._views
        _, total, steps, decisions, _ = agent.episode_record.tolist()
        has_schedule = callable(agent.learning_rate)
        self._refresh()
        for n_played in range(1, budget.decisions + 1):  # noqa: B007
            action = self._act(row)
            observation, given_reward, terminated, truncated, info = env.step(first + action)
            terminated = bool(terminated)
            truncated = not terminated and bool(truncated)
            as_float32[0] = float(given_reward)
            reward = as_float32[0]
            paid = primitive_rewards(info, reward)
            duration = len(paid)
            success = terminated and succeeded(agent.is_success, observation, paid[-1], terminated, info)

            if duration == 1 and action < n_primitives:
                trace = self._one_step
                next_row = self._row_of(observation)
                rows[0], rows[1], actions[0], rewards[0] = row, next_row, action, reward
            else:
                trace = self._inner_steps(row, paid, info, observation)
                next_row, reward = trace[0].item(-1), float(trace[2].sum())
            if not terminated and (self._has_masks or "action_mask" in info):
                self._note_mask(next_row, info)
            self._learn(row, action, next_row, terminated, truncated, success, duration, *trace)
            agent.num_timesteps += duration
            total += reward
            steps += duration
            decisions += 1

            row, latest = next_row, observation
            if terminated or truncated:
                records.append((0, total, steps, decisions, success))
                total = steps = decisions = 0
                row, latest = self._next_episode(info)
                if len(records) == budget.episodes:
                    break
            if has_schedule or self._rule.is_full():
                agent.count_steps(0)  # which moves the schedule on
                self._refresh()
            if agent.num_timesteps >= last_step:
                break
        agent.episode_record = np.array([0, total, steps, decisions, 0], float)
        agent.count_steps(0)
        step = first + action, observation, given_reward, terminated, truncated, info
        return row, n_played, env.as_sb3_locals(latest, *step)

    def _note_mask(self, row: int, info: dict[str, Any]) -> None:
        """Most often, the table has that mask already."""
        tables, given = self.runner.tables, info.get("action_mask", _NO_MASK)
        is_the_only = type(given) is np.ndarray and not self.env.has_mask_method
        if not (is_the_only and self._has_masks and given.tobytes() == tables.arrays["allowed"][row].tobytes()):
            tables.note_mask(row, self._mask(info))

    def _mask(self, info: dict[str, Any]) -> np.ndarray:
        self._has_masks = True
        return self.masks.join(info.get("action_mask"), self.env.own_mask())

    def _inner_steps(self, row: int, paid: list[float], info: dict[str, Any], observation: object) -> Trace:
        """Return the steps inside an extended action. A learner that ignores them gets placeholders."""
        agent, duration = self.agent, len(paid)
        if duration > 1 and agent.needs_one_step_actions:
            raise ValueError(f"{type(agent).__name__} needs actions of one step.")
        if agent.sees_inner_steps:
            actions = [
                _checks.index("A primitive action", action, agent.n_primitives, self.first_action)
                for action in info["actions"]
            ]
            if not len(actions) == len(info["observations"]) == duration:
                raise ValueError(
                    'info["actions"] and info["observations"] must have one entry for each primitive step.'
                )
            rows = [row, *map(self._row_of, info["observations"][:-1])]
        elif agent.needs_inner_steps:
            raise ValueError(
                "This learner uses the steps inside an action, so it needs one of our action wrappers with no "
                "wrapper outside it that changes observations."
            )
        else:
            rows, actions = [row] * duration, [0] * duration
        rows.append(self._row_of(observation))
        return np.array(rows, np.int64), np.array(actions, np.int64), np.array(paid, np.float32).astype(np.float64)

    def _next_episode(self, last_info: dict[str, Any]) -> tuple[int, object]:
        """Return its first row and observation."""
        agent = self.agent
        if last_info.get("episode") is not None:
            agent.ep_info_buffer.append(last_info["episode"])
        if last_info.get("is_success") is not None:
            agent.ep_success_buffer.append(last_info["is_success"])
        observation, info = self.env.reset()
        self._refresh()
        row = self._row_of(observation)
        if self._has_masks or "action_mask" in info:
            self.runner.tables.note_mask(row, agent.updated_mask(row, self._mask(info).copy()))
        return row, observation

    def _copy_env(self, limit: int) -> gym.Env:
        """Tests leave the training env, its generator and its records alone."""
        env = gym_envs(self.vec_env, "A greedy test")[0]
        model = vars(env.unwrapped).get("P")  # toy-text's table takes far longer to copy than an episode to play
        memo: dict[int, Any] = {id(model): model} if type(env.unwrapped).__module__.startswith("gymnasium.") else {}
        for wrapper in reversed(list(wrappers_of(env))):
            if is_plain_monitor(wrapper) or type(wrapper) is RecordRegret:
                memo[id(wrapper)] = copy.deepcopy(wrapper.env, memo)
        env = copy.deepcopy(env, memo)
        env.np_random = self.agent.test_rng
        return wrap_primitive_steps(env, lambda inner: TimeLimit(inner, limit))[0]

    def test(self, n_episodes: int, limit: int) -> np.ndarray:
        records = new_records(n_episodes)
        with self._copy_env(limit) as env, EXPLAINING:
            for episode in range(n_episodes):
                with self.runner.testing():
                    records[episode] = self._test_episode(env)
        return records

    def _test_episode(self, env: gym.Env) -> tuple:
        """Return its record."""
        agent = self.agent
        observation, info = env.reset()
        own_mask = mask_method(env) if self._has_masks else None
        total, steps, decisions = 0.0, 0, 0
        rule = greedy = None
        while True:
            row = self._row_of(observation, self.runner.refresh)
            if self._has_masks or "action_mask" in info:
                self.runner.tables.note_mask(row, self.masks.join(info.get("action_mask"), own_mask and own_mask()))
            if greedy is None or rule is not self.runner.rule:
                rule, greedy = self.runner.rule, self.runner.bound(calls.greedy, 0)
            observation, reward, terminated, truncated, info = env.step(self.first_action + greedy(row))
            rewards = primitive_rewards(info, float(reward))
            total, steps, decisions = total + sum(rewards), steps + len(rewards), decisions + 1
            for seen in info["observations"] if agent.sees_inner_steps else [observation]:
                self._row_of(seen, self.runner.refresh)  # contexts are numbered as the compiled loop meets them
            if terminated or truncated:
                success = succeeded(agent.is_success, observation, rewards[-1], terminated, info)
                return 0, total, steps, decisions, success

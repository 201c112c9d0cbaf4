"""The stepped loop: a rule around `env.step`, on any env."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import TimeLimit
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from baselines.agent_base.agent import gym_envs
from baselines.agent_base.masks_and_rewards import MaskReader, primitive_rewards
from baselines.rule_language import calls
from baselines.tabular.loops.monitor import is_plain_monitor
from baselines.tabular.loops.session import Learner, Session, add_decision, new_records
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended_actions import find_extended, first_action, succeeded
from compose_envs.wrappers.video import wrap_primitive_steps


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
    def __init__(self, agent: Learner, env: VecEnv) -> None:
        self.agent = agent
        self.env = env
        self.runner = agent.runner
        self.masks = MaskReader(env)
        self.first_action = first_action(env.action_space)

    def train(self, session: Session, callback: BaseCallback) -> None:
        agent = self.agent
        observation, row = None, 0
        while session.goes_on(agent.num_timesteps):
            if agent.last_observation is None:  # a callback may have set new parameters, or started a new task
                agent.restart_episode()
            if agent.last_observation is not observation:
                row = agent.row_of(agent.last_observation)
            self.runner.prepare_to_learn()
            action = int(self.runner.call(calls.act, row))
            actions = np.array([self.first_action + action])
            new_obs, rewards, dones, infos = self.env.step(actions)
            observation = agent.last_observation = new_obs
            row, duration = self._learn(row, action, new_obs, float(rewards[0]), bool(dones[0]), infos[0])
            agent.count_steps(duration)
            if dones[0]:
                row = self._end_episode(session, infos[0])
            callback.update_locals(locals())  # under the names that SB3's callbacks expect
            if not callback.on_step():
                return

    def _learn(self, row: int, action: int, new_obs: object, reward: float, done: bool, info: dict) -> tuple[int, int]:
        """Return the next row and the duration."""
        agent = self.agent
        rewards = primitive_rewards(info, reward)
        duration = len(rewards)
        final_observation = info["terminal_observation"] if done else new_obs
        truncated = done and bool(info.get("TimeLimit.truncated", False))
        terminated = done and not truncated
        success = succeeded(agent.is_success, final_observation, rewards[-1], terminated, info)

        rows, actions = [row], [action]
        if duration > 1 or action >= agent.n_primitives:
            rows, actions = self._inner_steps(row, duration, info)
        next_row = agent.row_of(final_observation)
        if not terminated:
            mask = self.masks.final(info) if done else self.masks.current([info], [done])[0]
            self.runner.tables.note_mask(next_row, mask)

        rounded_rewards = np.array(rewards, np.float32).astype(np.float64)  # as DummyVecEnv rounds a single one
        trace = np.array([*rows, next_row], np.int64), np.array(actions, np.int64), rounded_rewards
        self.runner.refresh()
        self.runner.call(calls.learn, row, action, next_row, terminated, truncated, success, duration, *trace)
        add_decision(agent.episode_record, rounded_rewards.sum(), duration, success)
        return next_row, duration

    def _inner_steps(self, row: int, duration: int, info: dict[str, Any]) -> tuple[list[int], list[int]]:
        """Return the rows and actions inside an extended action. A learner that ignores them gets placeholders."""
        agent = self.agent
        if duration > 1 and agent.needs_one_step_actions:
            raise ValueError(f"{type(agent).__name__} needs actions of one step.")
        if not agent.sees_inner_steps:
            if agent.needs_inner_steps:
                raise ValueError(
                    "This learner uses the steps inside an action, so it needs one of our action wrappers with no "
                    "wrapper outside it that changes observations."
                )
            return [row] * duration, [0] * duration
        actions = [
            _checks.index("A primitive action", action, agent.n_primitives, self.first_action)
            for action in info["actions"]
        ]
        if not len(actions) == len(info["observations"]) == duration:
            raise ValueError('info["actions"] and info["observations"] must have one entry for each primitive step.')
        return [row, *map(agent.row_of, info["observations"][:-1])], actions

    def _end_episode(self, session: Session, info: dict[str, Any]) -> int:
        """Return the first row of the next."""
        agent = self.agent
        finished, agent.episode_record = agent.episode_record, new_records(1)[0]
        if info.get("episode") is not None:
            agent.ep_info_buffer.append(info["episode"])
        if info.get("is_success") is not None:
            agent.ep_success_buffer.append(info["is_success"])
        agent.count_episodes(finished[None], session)
        row = agent.row_of(agent.last_observation)
        self.runner.tables.note_mask(row, agent.updated_mask(row, self.masks.current()[0]))
        if session.episodes_done % session.test_every == 0:
            session.test_records.append(self.test(1, session.test_limit))
        return row

    def _copy_env(self, limit: int) -> gym.Env:
        """Tests leave the training env, its generator and its records alone."""
        env = gym_envs(self.env, "A greedy test")[0]
        memo: dict[int, Any] = {}
        for wrapper in reversed(list(wrappers_of(env))):
            if is_plain_monitor(wrapper) or type(wrapper) is RecordRegret:
                memo[id(wrapper)] = copy.deepcopy(wrapper.env, memo)
        env = copy.deepcopy(env, memo)
        env.np_random = self.agent.test_rng
        return wrap_primitive_steps(env, lambda inner: TimeLimit(inner, limit))[0]

    def test(self, n_episodes: int, limit: int) -> np.ndarray:
        records = new_records(n_episodes)
        for record in records:
            with self._copy_env(limit) as env, self.runner.testing():
                self._test_episode(env, record)
        return records

    def _test_episode(self, env: gym.Env, record: np.ndarray) -> None:
        agent = self.agent
        observation, info = env.reset()
        done = False
        while not done:
            row = agent.row_of(observation)
            own_mask = env.get_wrapper_attr("action_masks")() if env.has_wrapper_attr("action_masks") else None
            self.runner.tables.note_mask(row, self.masks.join(info.get("action_mask"), own_mask))
            self.runner.refresh()
            action = self.first_action + self.runner.call(calls.greedy, row)
            observation, reward, terminated, truncated, info = env.step(action)
            rewards = primitive_rewards(info, float(reward))
            success = succeeded(agent.is_success, observation, rewards[-1], terminated, info)
            add_decision(record, sum(rewards), len(rewards), success)
            done = terminated or truncated
            for seen in info["observations"] if agent.sees_inner_steps else [observation]:
                agent.row_of(seen)  # contexts are numbered as the compiled loop meets them

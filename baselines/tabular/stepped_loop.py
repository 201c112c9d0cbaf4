"""The stepped loop: a rule around `env.step`, on any env."""

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.wrappers import TimeLimit
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.monitor import Monitor

from baselines.common.agent import gym_envs
from baselines.common.feedback import MaskReader, primitive_rewards
from baselines.tabular import kernel
from baselines.tabular.compiled_loop import unknown_callback
from baselines.tabular.episodes import Session
from baselines.tabular.rules.choosing import Experience
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended import first_action, succeeded
from compose_envs.wrappers.video import wrap_primitive_steps

if TYPE_CHECKING:
    from baselines.tabular.agent import TabularAgent


class SteppedLoop:
    def __init__(self, model: "TabularAgent") -> None:
        assert model.env is not None
        self.model, self.env, self.reader = model, model.env, MaskReader(model.env)
        self.first_action = first_action(model.action_space)

    def train(self, session: Session, callback: BaseCallback) -> None:
        model = self.model
        may_change = callable(model.learning_rate) or unknown_callback(callback) is not None
        row, rule = model._row(model._last_obs), model._rule()
        while model.num_timesteps < session.last_step and session.episodes_done < session.n_episodes:
            action = kernel.act(rule, row)
            actions = np.array([self.first_action + action])
            new_obs, rewards, dones, infos = self.env.step(actions)
            model._last_obs, arrays = new_obs, model.policy.arrays
            experience = self._experience(row, action, new_obs, float(rewards[0]), bool(dones[0]), infos[0])
            if not experience.terminated:
                mask = self.reader.final(infos[0]) if dones[0] else self.reader.current(infos, dones)[0]
                model._note_mask(experience.rows[-1], mask)
            if may_change or model.policy.arrays is not arrays:
                rule = model._rule()
            kernel.learn(rule, experience)
            model.num_timesteps += experience.duration
            model._ongoing[1:4] += experience.rewards.sum(), experience.duration, 1
            row = int(experience.rows[-1])
            if dones[0]:
                row = self._end_episode(session, experience.success, infos)
                rule = model._rule()
            model._update_current_progress_remaining(model.num_timesteps, session.last_step)
            callback.update_locals(locals())
            if not callback.on_step():
                return
            if may_change:  # a callback may have started a new task, or changed a parameter
                if model._last_obs is None:
                    model._restart_episode()
                row, rule = model._row(model._last_obs), model._rule()

    def _experience(self, row: int, action: int, new_obs: Any, reward: float, done: bool, info: dict) -> Experience:
        model, rewards = self.model, primitive_rewards(info, reward)
        final = info["terminal_observation"] if done else new_obs
        rows, actions = [row], [action]
        if len(rewards) > 1 or action >= model._n_primitives:
            rows, actions = self._inner_steps(row, len(rewards), info)
        rows.append(model._row(final))
        terminated = done and not info.get("TimeLimit.truncated", False)
        success = succeeded(model.is_success, final, rewards[-1], terminated, info)
        rounded = np.array(rewards, np.float32).astype(np.float64)
        return Experience(
            action,
            len(rewards),
            terminated,
            done and not terminated,
            success,
            np.array(rows),
            np.array(actions),
            rounded,
        )

    def _inner_steps(self, row: int, duration: int, info: dict[str, Any]) -> tuple[list[int], list[int]]:
        """The rows and actions inside an extended action. A learner that ignores them gets placeholders."""
        model = self.model
        if duration > 1 and model._primitives_only:
            raise ValueError(f"{type(model).__name__} needs actions of one step.")
        if not model._sees_inside:
            if model._needs_inner_steps:
                raise ValueError(
                    "This learner uses the steps inside an action, so it needs one of our action wrappers with no "
                    "wrapper outside it that changes observations."
                )
            return [row] * duration, [0] * duration
        actions = [
            _checks.index("A primitive action", action, model._n_primitives, self.first_action)
            for action in info["actions"]
        ]
        if not len(actions) == len(info["observations"]) == duration:
            raise ValueError('info["actions"] and info["observations"] must have one entry for each primitive step.')
        return [row, *map(model._row, info["observations"][:-1])], actions

    def _end_episode(self, session: Session, success: bool, infos: list[dict[str, Any]]) -> int:
        model = self.model
        model._ongoing[kernel.SUCCEEDED] = success
        session.add(model._ongoing[None].copy())
        model._ongoing[:] = 0
        model._update_info_buffer(infos, np.array([True]))
        model._count_episodes(1, session.log_interval)
        row = model._row(model._last_obs)
        model._note_start_mask(row, self.reader.current()[0])
        if session.episodes_done % session.test_every == 0:
            session.test_records.append(self.test(1, session.test_limit))
        return row

    def _copy_env(self, limit: int) -> Any:
        """Tests leave the training env, its generator and its records alone."""
        (env,) = gym_envs(self.env, "A greedy test")
        memo: dict[int, Any] = {}
        for wrapper in reversed(list(wrappers_of(env))):
            if type(wrapper) in (Monitor, RecordRegret):
                memo[id(wrapper)] = copy.deepcopy(wrapper.env, memo)
        env = copy.deepcopy(env, memo)
        env.np_random = self.model._test_rng
        return wrap_primitive_steps(env, lambda inner: TimeLimit(inner, limit))[0]

    def test(self, n_episodes: int, limit: int) -> np.ndarray:
        model, records = self.model, np.zeros((n_episodes, 5))
        for record in records:
            env = self._copy_env(limit)
            (observation, info), done = env.reset(), False
            while not done:
                row = model._row(observation)
                method = env.get_wrapper_attr("action_masks")() if env.has_wrapper_attr("action_masks") else None
                model._note_mask(row, self.reader.join(info.get("action_mask"), method))
                action = self.first_action + model._greedy(np.array([row]))[0]
                observation, reward, terminated, truncated, info = env.step(action)
                rewards = primitive_rewards(info, float(reward))
                won = succeeded(model.is_success, observation, rewards[-1], terminated, info)
                record[1:] += sum(rewards), len(rewards), 1, won
                done = terminated or truncated
                for seen in info["observations"] if model._sees_inside else [observation]:
                    model._row(seen)  # contexts are numbered as the compiled loop meets them
            env.close()
        return records

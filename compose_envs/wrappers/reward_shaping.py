from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.mdp.table import CONTINUES, TabularMDP
from compose_envs.mdp.unwrap import StateReader
from compose_envs.wrappers.base import Wrapper
from compose_envs.wrappers.extended_actions import find_extended


def task_rewards(env: gym.Env) -> tuple[float, float, float]:
    """Return what a composite env, or `CompositeTask`, pays for a step, for a success and for a failure."""
    failure = "failure_reward" if env.has_wrapper_attr("failure_reward") else "hazard_reward"
    return env.get_wrapper_attr("step_reward"), env.get_wrapper_attr("success_reward"), env.get_wrapper_attr(failure)


class RewardShaping(Wrapper):
    """Automatic reward shaping (Toro Icarte et al. 2022), for a composite env or `CompositeTask` with a table.

    Each stage of a task has a potential Φ, and each step adds `gamma` × Φ(after) - Φ(before) to the reward. For a
    learner with this `gamma`, the optimal policies stay the same. `info["task_reward"]` is the reward without it.
    """

    def __init__(self, env: gym.Env, gamma: float) -> None:
        super().__init__(env)
        self._record_arguments(gamma=gamma)
        if not env.has_wrapper_attr("task_set") or find_extended(env):
            raise ValueError("RewardShaping needs a composite env or CompositeTask, and goes inside extended actions.")
        self.gamma = _checks.number("gamma", gamma, 0, 1)
        TabularMDP.from_env(env)  # refuses the wrappers through which the task's stage cannot be read
        stages = env.get_wrapper_attr("stages")
        self._potentials = np.repeat(stages.potentials(stages.rewards(*task_rewards(env))), stages.n_world_states)
        self._potential = 0.0
        self._state = StateReader(env)

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._potential = self._potentials[self._state()]
        return observation, info

    def step(self, action: object) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        before, self._potential = self._potential, 0.0 if terminated else self._potentials[self._state()]
        shaped = float(reward) + float(self.gamma * self._potential - before)
        return observation, shaped, terminated, truncated, {**info, "task_reward": reward}

    def outer_table(self, inner: TabularMDP) -> TabularMDP:
        """Return the inner env's table, with the shaped rewards."""
        potentials = np.where(inner.terminal, 0.0, self._potentials)
        after = np.where(inner.ending == CONTINUES, potentials[inner.next_state], 0.0)
        return inner._replace(reward=inner.reward + self.gamma * after - inner.per_outcome(potentials))

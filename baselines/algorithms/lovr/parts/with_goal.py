"""Appending what the agent would observe at the goal: as more channels of an image, or more entries."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecTransposeImage

from baselines.agent_base.vec_stacks import layers_of
from baselines.deep.as_seen import as_seen
from baselines.table_vec_env import TableVecEnv
from compose_envs.wrappers.reflection import goal_observation


def paired(observations: np.ndarray, goals: np.ndarray, axis: int = -1) -> np.ndarray:
    """Join two batches."""
    if observations.ndim == 1:
        return np.column_stack([observations, goals])
    return np.concatenate([observations, goals], axis=axis)


def _paired_space(space: Any, axis: int = -1) -> spaces.Space:
    def twice(bounds: Any) -> np.ndarray:
        return paired(np.array([bounds]), np.array([bounds]), axis)[0]

    if isinstance(space, spaces.Box):
        return spaces.Box(twice(space.low), twice(space.high), dtype=space.dtype.type)  # type: ignore[union-attr]
    return spaces.MultiDiscrete(twice(space.n if isinstance(space, spaces.Discrete) else space.nvec))


class WithGoal(gym.ObservationWrapper, gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.ObservationWrapper.__init__(self, env)
        self.observation_space = _paired_space(env.observation_space)
        self._goal_states = self._goal = None

    def observation(self, observation: Any) -> np.ndarray:
        grid: Any = self.unwrapped
        if grid.goal_states is not self._goal_states:
            self._goal_states, self._goal = grid.goal_states, goal_observation(self.env)
        return paired(np.asarray(observation)[None], np.asarray(self._goal)[None])[0]


class VecWithGoal(VecEnvWrapper):
    """The goal goes through the same wrappers as the observation, as if the agent stood there."""

    def __init__(self, env: VecEnv) -> None:
        is_transposed = any(isinstance(layer, VecTransposeImage) and not layer.skip for layer in layers_of(env))
        self._axis = 1 if is_transposed else -1
        super().__init__(env, _paired_space(env.observation_space, self._axis))
        self._read_goals()

    def paired(self, observations: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """Join a batch that has come through the wrappers with goals that have not."""
        return paired(observations, as_seen(self.venv, lambda _: goals), self._axis)

    def _goal_of(self, env: int) -> Any:
        base = self.unwrapped
        if isinstance(base, DummyVecEnv):
            return goal_observation(base.envs[env])
        if isinstance(base, TableVecEnv):
            return goal_observation(base.shared_env)
        return base.env_method("observation_at", base.get_attr("goal", env)[0], indices=env)[0]

    def _read_goals(self) -> None:
        self._goals = np.array([self._goal_of(env) for env in range(self.num_envs)])

    def reset(self) -> np.ndarray:
        observations: Any = self.venv.reset()
        self._read_goals()
        return self.paired(observations, self._goals)

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        for env in np.flatnonzero(dones).tolist():
            final = np.asarray(infos[env]["terminal_observation"])[None]
            infos[env]["terminal_observation"] = self.paired(final, self._goals[env : env + 1])[0]
            self._goals[env] = self._goal_of(env)  # one that held for an episode has moved back
        return self.paired(observations, self._goals), rewards, dones, infos  # type: ignore[arg-type]

"""Appending what the agent would observe at the goal: as more channels of an image, or more entries."""

import math
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecFrameStack, VecTransposeImage

from baselines.agent_base.vec_stacks import layers_of
from baselines.deep.as_seen import as_seen
from baselines.table_vec_env import TableVecEnv
from compose_envs.wrappers.reflection import goal_observation


def paired(observations: np.ndarray, goals: np.ndarray, axis: int = -1, n_frames: int = 1) -> np.ndarray:
    """Join two batches, frame by frame."""
    if observations.ndim == 1:
        return np.column_stack([observations, goals])
    if n_frames == 1:
        return np.concatenate([observations, goals], axis=axis)
    pairs = zip(np.split(observations, n_frames, axis), np.split(goals, n_frames, axis), strict=True)
    return np.concatenate([frame for pair in pairs for frame in pair], axis=axis)


def blank_before_the_start(frames: np.ndarray, ages: np.ndarray, ago: int) -> np.ndarray:
    """Return a batch of frames from so many steps ago, as a stack holds them in episodes of these ages."""
    return frames * (ages >= ago).reshape(-1, *[1] * (frames.ndim - 1)) if ago else frames


def _paired_space(space: Any, axis: int = -1, n_frames: int = 1) -> spaces.Space:
    def twice(bounds: Any) -> np.ndarray:
        return paired(np.array([bounds]), np.array([bounds]), axis, n_frames)[0]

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
    """The goal goes through the same wrappers as the observation.

    Each frame of a stack is followed by its own, just as if `WithGoal` were under the stack.
    """

    def __init__(self, env: VecEnv) -> None:
        layers = list(layers_of(env))
        self._axis = 1 if any(isinstance(layer, VecTransposeImage) and not layer.skip for layer in layers) else -1
        self._n_frames = math.prod(layer.stacked_obs.n_stack for layer in layers if isinstance(layer, VecFrameStack))
        super().__init__(env, _paired_space(env.observation_space, self._axis, self._n_frames))
        self._start()

    def paired(self, observations: np.ndarray, goals: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """Join a batch that has come through the wrappers with goals that have not. `ages` count each one's steps."""
        seen = as_seen(self.venv, lambda ago: blank_before_the_start(goals, ages, ago))
        return paired(observations, seen, self._axis, self._n_frames)

    def _goal_of(self, env: int) -> Any:
        base = self.unwrapped
        if isinstance(base, DummyVecEnv):
            return goal_observation(base.envs[env])
        if isinstance(base, TableVecEnv):
            return goal_observation(base.shared_env)
        return base.env_method("observation_at", base.get_attr("goal", env)[0], indices=env)[0]

    def _start(self) -> None:
        self._ages = np.zeros(self.num_envs, int)
        self._goals = np.array([self._goal_of(env) for env in range(self.num_envs)])

    def reset(self) -> np.ndarray:
        observations: Any = self.venv.reset()
        self._start()
        return self.paired(observations, self._goals, self._ages)

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        self._ages += 1
        for env in np.flatnonzero(dones).tolist():
            final = np.asarray(infos[env]["terminal_observation"])[None]
            infos[env]["terminal_observation"] = self.paired(final, self._goals[[env]], self._ages[[env]])[0]
            self._ages[env] = 0
            self._goals[env] = self._goal_of(env)  # one that held for an episode has moved back
        return self.paired(observations, self._goals, self._ages), rewards, dones, infos  # type: ignore[arg-type]

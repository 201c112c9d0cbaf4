"""What the zoo asks of an algorithm, beyond SB3's methods. Any class that has these members takes part."""

from typing import Any, Protocol, runtime_checkable

import gymnasium as gym
import numpy as np
from stable_baselines3.common.policies import BasePolicy

from baselines.tabular.loops.session import Episodes
from compose_envs.landmarks.landmark_values import Landmarks


@runtime_checkable
class AlgorithmClass(Protocol):
    """A class that is built as SB3's are, with a policy's name and an env."""

    policy_aliases: dict[str, type[BasePolicy]]


@runtime_checkable
class LearnsEpisodes(Protocol):
    def learn_episodes(
        self, n_episodes: int, test_every: int | None = ..., test_limit: int | None = ...
    ) -> Episodes: ...


@runtime_checkable
class WrapsEnvs(Protocol):
    """It acts only on an env that has its own wrapper."""

    def wrap_env(self, env: gym.Env) -> gym.Env: ...


@runtime_checkable
class HasMacros(Protocol):
    @property
    def macros(self) -> list[list[int]]: ...


@runtime_checkable
class LearnsInTests(Protocol):
    def greedy_episode(self, env: gym.Env) -> list[dict[str, Any]]: ...


@runtime_checkable
class HasModules(Protocol):
    def state_modules(self) -> np.ndarray:
        """Return the module that is picked in each state of the env's table, or -1."""


@runtime_checkable
class HasGate(Protocol):
    def state_gates(self, states: np.ndarray | list[int]) -> np.ndarray:
        """Return the probability of each module in these states of the env's table."""


@runtime_checkable
class HasLandmarks(Protocol):
    """It learnt them in a Phase I, whose steps are charged."""

    landmarks: Landmarks

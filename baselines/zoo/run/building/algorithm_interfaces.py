"""What a protocol can measure in an algorithm that has it. Any class that has these members takes part."""

from typing import Any, Protocol, runtime_checkable

import gymnasium as gym
import numpy as np

from compose_envs.landmarks.landmark_values import Landmarks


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

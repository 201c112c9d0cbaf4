"""The `Monitor` that a tabular agent puts on an env that has none."""

from typing import Any, TypeGuard

import gymnasium as gym
import numpy as np
from stable_baselines3.common.monitor import Monitor


def _narrowed(values: np.ndarray, dtype: type) -> np.ndarray:
    """Return a copy in a smaller type, if that loses nothing."""
    narrow: np.ndarray = values.astype(dtype)
    return narrow if (narrow == values).all() else values.copy()


class _History:
    """One of `Monitor`'s lists, which takes in the episodes that wait for it whenever it is read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, monitor: "CompactMonitor | None", owner: type | None = None) -> Any:
        if monitor is None:
            return self
        if monitor.waiting:
            monitor.list_waiting_episodes()
        return monitor.__dict__[self.name]

    def __set__(self, monitor: "CompactMonitor", episodes: list[float]) -> None:
        monitor.list_waiting_episodes()
        vars(monitor)[self.name] = episodes


class CompactMonitor(Monitor):
    """It keeps the compiled loop's episodes as arrays until someone asks for them.

    Listing an episode takes a third as long as playing it, and ten times the memory.
    """

    episode_returns: Any = _History()
    episode_lengths: Any = _History()
    episode_times: Any = _History()

    def __init__(self, env: gym.Env) -> None:
        self.waiting: list[tuple[np.ndarray, np.ndarray, float]] = []
        super().__init__(env)

    def add_later(self, returns: np.ndarray, lengths: np.ndarray, time: float) -> None:
        with np.errstate(over="ignore"):
            self.waiting.append((_narrowed(returns, np.float32), _narrowed(lengths, np.uint16), time))

    def list_waiting_episodes(self) -> None:
        waiting, self.waiting = self.waiting, []
        for episodes in waiting:
            add_episodes(self, *episodes)


def add_episodes(monitor: Monitor, returns: np.ndarray, lengths: np.ndarray, time: float) -> None:
    monitor.episode_returns.extend(returns.tolist())
    monitor.episode_lengths.extend(lengths.tolist())
    monitor.episode_times.extend([time] * len(lengths))


def is_plain_monitor(wrapper: gym.Env) -> TypeGuard[Monitor]:
    return type(wrapper) in (Monitor, CompactMonitor)

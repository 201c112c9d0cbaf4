from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import as_table
from compose_envs.mdp.unwrap import StateReader, time_limit_of
from compose_envs.wrappers.actor import plain_action
from compose_envs.wrappers.base import Wrapper
from compose_envs.wrappers.extended_actions import refuse_limit_on_decisions


class RecordRegret(Wrapper):
    """Put `info["regret"]` on each episode's last step: the best expected return from its start, less the one earned.

    The optimum is undiscounted, over primitive actions and under the inner time limit. Luck can make one episode's
    regret negative. `regrets`, `lengths` (in primitive steps) and `starts` (states) list the episodes that have ended.
    """

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self._record_arguments()
        refuse_limit_on_decisions(env)
        self.regrets: list[float] = []
        self.lengths: list[int] = []
        self.starts: list[int] = []
        self._start, self._return, self._length = 0, 0.0, 0
        self._solved: object = ()
        self.optimal_values()
        self._state = StateReader(env)

    def optimal_values(self) -> np.ndarray:
        """Solve again whenever the goal has moved. Tables that differ only in their start share their rewards."""
        rewards = getattr(getattr(self.unwrapped, "mdp", None), "reward", None)
        if rewards is not self._solved:
            self._values = self._values_within(time_limit_of(self.env))
            self._solved = rewards
        return self._values

    def _values_within(self, steps: int | None) -> np.ndarray:
        from compose_envs.solver.optimal_values import values_under_limit

        return values_under_limit(as_table(self.env), steps)

    def optimal_return(self) -> float:
        """Return the best expected return of an episode that starts in the current state."""
        return float(self.optimal_values()[self._state()])

    def regret_so_far(self) -> float:
        """Return the regret of the episode that is going on, were the rest played optimally. Without one, it is 0."""
        if not self._length:
            return 0.0
        limit = time_limit_of(self.env)
        steps_left = None if limit is None else limit - self._length
        rest = self._values_within(steps_left)[self._state()]
        return float(self.optimal_values()[self._start] - self._return - rest)

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._start, self._return, self._length = self._state(), 0.0, 0
        return observation, info

    def step(self, action: object) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(plain_action(action, self.action_space))
        self._return += float(reward)
        self._length += info.get("duration", 1)
        if terminated or truncated:
            self._record(np.array([self._start]), np.array([self._return]), np.array([self._length]))
            self._return, self._length = 0.0, 0
            info = {**info, "regret": self.regrets[-1]}
        return observation, reward, terminated, truncated, info

    def skip_ahead(self, starts: np.ndarray, returns: np.ndarray, lengths: np.ndarray) -> None:
        """Record episodes that were played on the table, without `step`.

        The first entry is the episode that was going on, whose start is known here. The last is the one going on now.
        """
        starts = np.append(self._start, starts[1:]).astype(int)
        self._record(starts[:-1], returns[:-1], lengths[:-1])
        self._start, self._return, self._length = int(starts[-1]), float(returns[-1]), int(lengths[-1])

    def _record(self, starts: np.ndarray, returns: np.ndarray, lengths: np.ndarray) -> None:
        self.regrets += (self.optimal_values()[starts] - returns).tolist()
        self.lengths += lengths.tolist()
        self.starts += starts.tolist()

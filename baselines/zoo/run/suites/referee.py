"""The accounts that are kept behind a suite's env, and the referee of a single env."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from compose_envs.wrappers import RecordRegret

Reset = tuple[Any, dict[str, Any]]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]
NO_OPTIONS = "a suite picks the starts and the goals"


class BudgetSpent(BaseException):
    """Ends an algorithm that goes on past its budget. It is no `Exception`, so that it is not swallowed."""


class Books:
    """What a referee writes down. With `pays_success`, the algorithm gets 1 for a success and 0 for any other step."""

    lengths: list[int]  # of each finished episode
    regrets: list[float]

    def __init__(self, env: RecordRegret, tasks: list[dict[str, Any]], steps: int, pays_success: bool) -> None:
        self.env = env
        self.tasks = tasks
        self.budget = steps
        self.pays_success = pays_success
        self.deadlines = [-(-steps * number // len(tasks)) for number in range(1, len(tasks) + 1)]  # of the tasks
        self.used = 0
        self.task = -1
        self.ends: list[int] = []  # the time at which each finished episode ended
        self.fines: list[tuple[int, float]] = []  # time and amount

    def task_due(self) -> int:
        return self.used * len(self.tasks) // self.budget

    def enter_ends(self, times: np.ndarray, deadline: int) -> None:
        """An episode that ends after its task's deadline, as it may within a macro, does not count."""
        self.ends += np.where(times <= deadline, times, self.budget + 1).tolist()


class Referee(Books):
    """Owns the seeds, the starts and the goals, and counts primitive steps.

    An episode that is abandoned starts again from the same state, so no start can be avoided. If that state is better
    than the one that was left, the difference is a fine.
    """

    def __init__(
        self, env: RecordRegret, tasks: list[dict[str, Any]], steps: int, seed: int, pays_success: bool = False
    ) -> None:
        super().__init__(env, tasks, steps, pays_success)
        self.lengths = env.lengths
        self.regrets = env.regrets
        self._ended = True
        self._start_value = 0.0
        self._start_draw: Any = None  # the generator's state before the start was drawn
        env.np_random, _ = seeding.np_random(seed)

    def reset(self) -> Reset:
        observation, info = self._next_episode() if self._ended else self._same_episode_again()
        return observation, info | {"task": self.task}

    def _next_episode(self) -> Reset:
        task = min(self.task_due(), len(self.tasks) - 1)
        options = None if task == self.task else self.tasks[task] | {"keep": True}
        self._start_draw = self.env.np_random.bit_generator.state
        first = self.env.reset(options=options)
        self.task, self._ended, self._start_value = task, False, self.env.optimal_return()
        return first

    def _same_episode_again(self) -> Reset:
        if (gain := self._start_value - self.env.optimal_return()) > 0:
            self.fines.append((self.used, gain))
        generator = self.env.np_random.bit_generator
        now, generator.state = generator.state, self._start_draw
        first = self.env.reset()
        generator.state = now  # so that the slips to come cannot be foreseen
        return first

    def step(self, action: int) -> Step:
        if self.used == self.budget:
            raise BudgetSpent
        if self._ended:
            raise gym.error.ResetNeeded("The episode has ended, or has not begun. Call reset.")
        observation, reward, terminated, truncated, info = self.env.step(action)
        time = self.used + info.get("duration", 1)
        self.used = min(time, self.budget)
        if info.pop("regret", None) is not None:
            self.enter_ends(np.array([time]), self.deadlines[self.task])
        if self.pays_success:
            reward = float(info["is_success"])
            if "rewards" in info:
                info["rewards"] = [0.0] * (info["duration"] - 1) + [reward]
        truncated = truncated or self.task_due() != self.task
        self._ended, info["task"] = terminated or truncated, self.task
        return observation, reward, terminated, truncated, info

    def catch_up(self, deadline: int) -> None:
        """Enter the episodes that were played on the env itself, one after another, from now until `deadline`."""
        self.enter_ends(self.used + np.cumsum(self.lengths[len(self.ends) :], dtype=np.int64), deadline)
        self.used = deadline

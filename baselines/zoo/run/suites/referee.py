"""The env that a user's algorithm gets in a suite, and the accounts that are kept behind it."""

import copy
from collections.abc import Callable
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from compose_envs import _checks
from compose_envs.wrappers import RecordRegret

T = TypeVar("T")
Reset = tuple[Any, dict[str, Any]]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]
_PASSED_ON = ("action_masks", "compute_reward", "add_macro")  # methods that tell nothing of the model


class BudgetSpent(BaseException):
    """Ends an algorithm that goes on past its budget. It is no `Exception`, so that it is not swallowed."""


class Referee:
    """Owns the seeds, the starts and the goals, and counts primitive steps.

    An episode that is abandoned starts again from the same state, so no start can be avoided. If that state is better
    than the one that was left, the difference is a fine.
    """

    def __init__(self, env: RecordRegret, tasks: list[dict[str, Any]], steps: int, seed: int) -> None:
        self.env = env
        self.tasks = tasks
        self.budget = steps
        self.deadlines = [-(-steps * number // len(tasks)) for number in range(1, len(tasks) + 1)]  # of the tasks
        self.used = 0
        self.ends: list[int] = []  # the time at which each finished episode ended
        self.fines: list[tuple[int, float]] = []  # time and amount
        self._task = -1
        self._ended = True
        self._start_value = 0.0
        self._start_draw: Any = None  # the generator's state before the start was drawn
        env.np_random, _ = seeding.np_random(seed)

    def _task_due(self) -> int:
        return self.used * len(self.tasks) // self.budget

    def reset(self) -> Reset:
        observation, info = self._next_episode() if self._ended else self._same_episode_again()
        return observation, info | {"task": self._task}

    def _next_episode(self) -> Reset:
        task = min(self._task_due(), len(self.tasks) - 1)
        options = None if task == self._task else self.tasks[task] | {"keep": True}
        self._start_draw = self.env.np_random.bit_generator.state
        first = self.env.reset(options=options)
        self._task, self._ended, self._start_value = task, False, self.env.optimal_return()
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
            deadline = self.deadlines[self._task]
            self.ends.append(time if time <= deadline else self.budget + 1)  # a macro may run past the deadline
        truncated = truncated or self._task_due() != self._task
        self._ended, info["task"] = terminated or truncated, self._task
        return observation, reward, terminated, truncated, info

    def catch_up(self, deadline: int) -> None:
        """Enter the episodes that were played on the env itself, one after another, from now until `deadline`."""
        times = self.used + np.cumsum(self.env.lengths[len(self.ends) :], dtype=np.int64)
        self.ends += np.where(times <= deadline, times, self.budget + 1).tolist()
        self.used = deadline


class Gatekeeper(Protocol):
    """What stands between a sealed env and the real one."""

    @property
    def env(self) -> gym.Env: ...

    def reset(self) -> Reset: ...

    def step(self, action: int) -> Step: ...


def _hidden(method: Callable[..., T]) -> Callable[..., T]:
    """Return a function that calls a method, without showing its owner as `__self__`."""
    return lambda *args, **kwargs: method(*args, **kwargs)


class SealedEnv(gym.Env):
    """It is its own `unwrapped`, and no attribute of it leads to the table, the map or the accounts.

    `info["task"]` numbers the current goal. When the goal is about to move, the episode is truncated.
    """

    def __init__(self, referee: Gatekeeper) -> None:
        env = referee.env
        self.observation_space = copy.deepcopy(env.observation_space)
        self.action_space = copy.deepcopy(env.action_space)
        self._reset, self._step = _hidden(referee.reset), _hidden(referee.step)
        for name in filter(env.has_wrapper_attr, _PASSED_ON):
            setattr(self, name, _hidden(env.get_wrapper_attr(name)))
        if env.has_wrapper_attr("n_primitives"):
            self.n_primitives = env.get_wrapper_attr("n_primitives")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Reset:
        """`seed` is for this object's own `np_random`. The suite picks the starts and the goals."""
        super().reset(seed=seed)
        if options:
            _checks.no_effect("options", "a suite picks the starts and the goals")
        return self._reset()

    def step(self, action: int) -> Step:
        return self._step(action)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        raise TypeError("A suite's env cannot be copied or pickled: a copy would be a simulator that costs no steps.")

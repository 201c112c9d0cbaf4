"""The referee of many envs that are stepped together."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from baselines.zoo.run.suites.referee import NO_OPTIONS, Books, BudgetSpent
from compose_envs import _checks
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.vector.batch import Step
from compose_envs.vector.extended_batch import batch_of
from compose_envs.wrappers import RecordRegret


class VectorReferee(Books):
    """It stands in for the `Batch` of a vector env, and has the rules of `Referee`.

    The envs' steps count one after another, as if each took its turn.
    """

    def __init__(
        self, env: gym.Env, n_envs: int, tasks: list[dict[str, Any]], steps: int, seed: int, pays_success: bool = False
    ) -> None:
        self._batch = batch_of(env, n_envs, time_limit_of(env))
        super().__init__(RecordRegret(self._batch.shared.env), tasks, steps, pays_success)
        self.lengths: list[int] = []
        self.regrets: list[float] = []
        self._rng = np.random.default_rng(seed)
        self._ended = np.ones(n_envs, bool)
        self._starts = np.zeros(n_envs, np.int64)
        self._returns = np.zeros(n_envs)
        self._ages = np.zeros(n_envs, np.int64)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def pick(self, options: dict[str, object] | None) -> None:
        if options:
            _checks.no_effect("options", NO_OPTIONS)

    def restart(self, _: np.random.Generator, envs: np.ndarray) -> None:
        if (task := min(self.task_due(), len(self.tasks) - 1)) != self.task:
            self._batch.pick(self.tasks[task] | {"keep": True})
            self.task = task
        if len(abandoned := envs[~self._ended[envs]]):
            values = self.env.optimal_values()
            gains = values[self._starts[abandoned]] - values[self._batch.states[abandoned]]
            self.fines.append((self.used, gains[gains > 0].sum()))
            self._batch.start_in(abandoned, self._starts[abandoned])
        self._batch.restart(self._rng, envs[self._ended[envs]])
        self._starts[envs] = self._batch.states[envs]
        self._ended[envs] = False
        self._returns[envs] = 0.0
        self._ages[envs] = 0

    def step(self, actions: ArrayLike, _: np.random.Generator) -> Step:
        if self.used == self.budget:
            raise BudgetSpent
        batch = self._batch
        step = batch.step(actions, self._rng)
        durations = batch.trace.durations if batch.shared.extended else np.ones(batch.size, np.int64)
        times = self.used + durations.cumsum()
        self.used = min(times.item(-1), self.budget)
        self._returns += step.rewards
        self._ages += durations
        self._ended = step.terminated | step.truncated
        if len(finished := self._ended.nonzero()[0]):
            self.regrets += (self.env.optimal_values()[self._starts[finished]] - self._returns[finished]).tolist()
            self.lengths += self._ages[finished].tolist()
            self.enter_ends(times[finished], self.deadlines[self.task])
        if self.task_due() != self.task:
            step.truncated[:] = self._ended[:] = True
        return self._paying_success(step) if self.pays_success else step

    def _paying_success(self, step: Step) -> Step:
        if self._batch.shared.extended:
            trace = self._batch.trace
            trace.rewards[:] = 0.0
            trace.rewards[trace.bounds[1:] - 1] = step.success
        return step._replace(rewards=step.success.astype(float))

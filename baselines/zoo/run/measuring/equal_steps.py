"""One budget of primitive steps for every SB3 algorithm.

Our agents count primitive steps. Stock SB3 counts decisions, so with macros or options it would see more of the env.
"""

import copy
from collections.abc import Iterable

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import TrainFrequencyUnit

from baselines.agent_base.agent import Agent
from baselines.agent_base.callbacks import StepsProgressBar
from baselines.deep.smdp_dqn import SMDPDQN


class _CountPrimitiveSteps(BaseCallback):
    """Makes `num_timesteps`, and so every schedule, count primitive steps, and stops training at `last_step`."""

    def __init__(self, last_step: int) -> None:
        super().__init__()
        self.last_step, self.rollouts = last_step, 0

    def _on_training_start(self) -> None:
        self._steps = self.model.num_timesteps

    def _on_rollout_end(self) -> None:
        self.rollouts += 1

    def _on_step(self) -> bool:
        self._steps += sum(info.get("duration", 1) for info in self.locals.get("infos", ()))
        self.model.num_timesteps = max(self.model.num_timesteps, self._steps)
        return self.model.num_timesteps < self.last_step or self._ends_rollout()

    def _ends_rollout(self) -> bool:
        """If so, SB3 learns from the rollout, and then stops by itself."""
        if "n_rollout_steps" in self.locals:
            return self.locals["n_steps"] + 1 == self.locals["n_rollout_steps"]
        period = self.locals.get("train_freq")
        by_steps = period is not None and period.unit == TrainFrequencyUnit.STEP
        return by_steps and self.locals["num_collected_steps"] == period.frequency  # type: ignore[union-attr]


class _StopWithinRollout(BaseCallback):
    """Stops one of our deep agents at `last_step`, where it would first finish its `train_freq` steps."""

    def __init__(self, last_step: int) -> None:
        super().__init__()
        self.last_step = last_step

    def _on_step(self) -> bool:
        return self.model.num_timesteps < self.last_step or self.locals["ends_rollout"]


def _first_rows(part: object, rows: int, of: int) -> object:
    """Cut a buffer's array, or its dict of arrays, which have a row for each step."""
    if isinstance(part, dict):
        return {key: _first_rows(array, rows, of) for key, array in part.items()}
    return part[:rows] if isinstance(part, np.ndarray) and part.shape[:1] == (of,) else part


def _learn_from_short_rollout(model: OnPolicyAlgorithm) -> None:
    """SB3 learns only from a full rollout, so it would learn nothing from a budget that ends within the first."""
    full = model.rollout_buffer
    rows = full.pos - 1  # the step after these supplies the value to bootstrap from
    if rows * model.n_envs % (getattr(model, "batch_size", None) or full.buffer_size) == 1:
        rows -= 1  # a minibatch of one has no standard deviation
    if rows < 1:
        return
    short = copy.copy(full)
    vars(short).update({name: _first_rows(part, rows, full.buffer_size) for name, part in vars(full).items()})
    short.buffer_size, short.full = rows, True
    short.compute_returns_and_advantage(torch.as_tensor(full.values[rows]), full.episode_starts[rows])
    model.rollout_buffer = short
    try:
        model.train()
    finally:
        model.rollout_buffer = full


def learn(
    model: BaseAlgorithm, last_step: int, callbacks: Iterable[BaseCallback] = (), progress_bar: bool = False
) -> None:
    """Train until the model has taken `last_step` primitive steps in all, or the decision that passes it has ended."""
    counter = _CountPrimitiveSteps(last_step)
    chosen = list(callbacks)
    if isinstance(model, SMDPDQN):
        chosen.insert(0, _StopWithinRollout(last_step))
    elif not isinstance(model, Agent):
        chosen.insert(0, counter)
    chosen += [StepsProgressBar()] if progress_bar else []
    model.learn(last_step - model.num_timesteps, callback=chosen, reset_num_timesteps=model.num_timesteps == 0)
    if counter.n_calls and not counter.rollouts and isinstance(model, OnPolicyAlgorithm):
        _learn_from_short_rollout(model)

"""What the two loops are asked to do, what they need of the agent, and what they report."""

import dataclasses
from collections import deque
from typing import Any, NamedTuple, Protocol

import numpy as np

from baselines.tabular.rule_runner import Runner
from compose_envs.wrappers.extended_actions import SuccessTest

NEVER = 2**60
START, RETURN, STEPS, DECISIONS, SUCCEEDED = range(5)  # the columns of an episode's record


def new_records(n_episodes: int) -> np.ndarray:
    return np.zeros((n_episodes, 5))


class Episodes(NamedTuple):
    """One entry for each episode. `steps` are primitive. `tests` has the greedy tests, in the same form."""

    returns: np.ndarray
    steps: np.ndarray
    decisions: np.ndarray
    success: np.ndarray
    tests: "Episodes | None" = None

    @classmethod
    def from_records(cls, chunks: list[np.ndarray]) -> "Episodes":
        records = np.concatenate([new_records(0), *chunks])
        steps, decisions = records[:, [STEPS, DECISIONS]].astype(np.int64).T
        return cls(records[:, RETURN], steps, decisions, records[:, SUCCEEDED] > 0)


@dataclasses.dataclass
class Session:
    """One call of `learn` or `learn_episodes`. It ends at `last_step`, or after `n_episodes`."""

    last_step: int
    n_episodes: int = NEVER
    test_every: int = NEVER
    test_limit: int = NEVER
    log_interval: int | None = None
    episodes_done: int = 0
    records: list[np.ndarray] = dataclasses.field(default_factory=list)
    test_records: list[np.ndarray] = dataclasses.field(default_factory=list)

    def goes_on(self, step: int) -> bool:
        return step < self.last_step and self.episodes_done < self.n_episodes

    def add(self, records: np.ndarray) -> None:
        self.episodes_done += len(records)
        if self.n_episodes != NEVER:  # `learn` returns none, and may run for ever
            self.records.append(records)


class Learner(Protocol):
    runner: Runner
    test_rng: np.random.Generator
    num_timesteps: int
    last_observation: Any
    episode_record: np.ndarray  # of the training episode under way
    ep_info_buffer: deque
    ep_success_buffer: deque
    n_primitives: int
    is_success: SuccessTest | None
    needs_one_step_actions: bool
    needs_inner_steps: bool
    sees_inner_steps: bool
    learning_rate: Any

    @property
    def episodes_trained(self) -> int: ...
    def row_of(self, observation: object) -> int: ...
    def updated_mask(self, row: int, mask: np.ndarray) -> np.ndarray: ...
    def restart_episode(self) -> None: ...
    def count_steps(self, steps: int) -> None: ...
    def count_episodes(self, records: np.ndarray, session: Session) -> None: ...

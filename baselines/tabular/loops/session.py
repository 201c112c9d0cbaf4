"""What the two loops are asked to do, and what they report."""

import dataclasses
from typing import NamedTuple

import numpy as np

NEVER = 2**60
START, RETURN, STEPS, DECISIONS, SUCCEEDED = range(5)  # the columns of an episode's record


def new_records(n_episodes: int) -> np.ndarray:
    return np.zeros((n_episodes, 5))


def add_decision(record: np.ndarray, reward: float, duration: int, success: bool) -> None:
    record[RETURN] += reward
    record[STEPS] += duration
    record[DECISIONS] += 1
    record[SUCCEEDED] = success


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

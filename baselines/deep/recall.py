"""The steps by which earlier episodes succeeded, for an agent to fall back on when it goes in circles."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

NONE = -1
_LONGEST = 10_000  # only so many of an episode's last steps count
_MOST_SIGHTS = 200_000
_LATEST_SUCCESSES = 32
Step = tuple[int, int]  # a *sight*, which is the checksum of an observation, and the action taken there


def without_loops(steps: Iterable[Step]) -> dict[int, int]:
    """Erase whatever lies between two visits of the same sight. Return the action at each sight that is left."""
    kept: dict[int, int] = {}
    for sight, action in steps:
        while sight in kept:
            kept.popitem()
        kept[sight] = action
    return kept


class Recall:
    """For each sight, the first action of the shortest known way to a success. Of equal ways, the newest counts."""

    def __init__(self) -> None:
        self._best: dict[int, tuple[int, int]] = {}  # the steps that were left, and the action
        self.successes = deque[list[int]](maxlen=_LATEST_SUCCESSES)  # the actions of the latest, without loops
        self.start_episodes(0)

    def start_episodes(self, n_envs: int) -> None:
        self.episodes = [deque[Step](maxlen=_LONGEST) for _ in range(n_envs)]
        self._tried = [set[int]() for _ in range(n_envs)]

    def note(self, sights: Sequence[int], actions: np.ndarray) -> None:
        for episode, sight, action in zip(self.episodes, sights, actions.tolist(), strict=True):
            episode.append((sight, action))

    def end_episode(self, env: int, has_succeeded: bool) -> None:
        if has_succeeded:
            self._keep(without_loops(self.episodes[env]))
        self.episodes[env].clear()
        self._tried[env].clear()

    def _keep(self, path: dict[int, int]) -> None:
        if len(self._best) > _MOST_SIGHTS:
            self._best.clear()
        self.successes.append(list(path.values()))
        for left, (sight, action) in enumerate(reversed(path.items())):
            if sight not in self._best or left <= self._best[sight][0]:
                self._best[sight] = left, action

    def actions(self, sights: Sequence[int], masks: np.ndarray, asks: np.ndarray) -> np.ndarray:
        """Return an action for each env that asks, or NONE.

        A sight gets one answer in an episode. Two places may look alike, so the answer could itself lead in a circle.
        """
        actions = np.full(len(sights), NONE)
        for env in np.flatnonzero(asks).tolist():
            sight = sights[env]
            if sight in self._best and sight not in self._tried[env]:
                self._tried[env].add(sight)
                _, action = self._best[sight]
                actions[env] = action if masks[env, action] else NONE
        return actions

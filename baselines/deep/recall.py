"""The ways by which earlier episodes succeeded, for an agent to fall back on when it goes in circles."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

NONE = -1
_LONGEST = 10_000  # only so many of an episode's last steps count


class Path(NamedTuple):
    """It ends in a success. A *sight* is the checksum of an observation."""

    sights: list[int]
    actions: list[int]


def without_loops(steps: Iterable[tuple[int, int]]) -> Path:
    """Erase whatever lies between two visits of the same sight. A step is a sight and the action taken there."""
    kept: dict[int, int] = {}
    for sight, action in steps:
        while sight in kept:
            kept.popitem()
        kept[sight] = action
    return Path(list(kept), list(kept.values()))


class Paths:
    """For each sight, the shortest known way from there to a success. Of equal ones, the newest counts."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._paths: list[Path] = []
        self._best: dict[int, tuple[Path, int]] = {}  # a path, and the place of the sight in it

    def add(self, path: Path) -> None:
        self._paths.append(path)
        for place, sight in enumerate(path.sights):
            old, old_place = self._best.get(sight, (path, place))
            if len(path.sights) - place <= len(old.sights) - old_place:
                self._best[sight] = path, place
        if len(self._paths) > 2 * self.capacity:
            self.replace_all(self.in_use())

    def replace_all(self, paths: Iterable[Path]) -> None:
        self._paths, self._best = [], {}
        for path in paths:
            self.add(path)

    def in_use(self) -> list[Path]:
        """Return the paths that are the best from some sight, oldest first. Only the newest `capacity` count."""
        used = {id(path) for path, _ in self._best.values()}
        return [path for path in self._paths if id(path) in used][-self.capacity :] if self.capacity else []

    def ahead(self, sight: int, most: int) -> deque[tuple[int, int]]:
        """Return up to so many steps of the best way from this sight, or none."""
        if sight not in self._best:
            return deque()
        path, place = self._best[sight]
        return deque(zip(path.sights[place : place + most], path.actions[place : place + most], strict=True))


class Recaller:
    """It records each env's episode, and follows a path for up to `length` steps, or until it sees something else."""

    def __init__(self, paths: Paths, n_envs: int) -> None:
        self._paths = paths
        self._episodes = [deque[tuple[int, int]](maxlen=_LONGEST) for _ in range(n_envs)]
        self._tried = [set[int]() for _ in range(n_envs)]  # a way that has failed once in an episode would fail again
        self._plans: dict[int, deque[tuple[int, int]]] = {}  # by env

    def actions(self, sights: Sequence[int], masks: np.ndarray, may_start: np.ndarray, length: int) -> np.ndarray:
        """Return each env's next action on a path, or NONE."""
        self._plans = {env: plan for env, plan in self._plans.items() if plan and plan[0][0] == sights[env]}
        for env in np.flatnonzero(may_start).tolist():
            is_free = env not in self._plans and sights[env] not in self._tried[env]
            if is_free and (plan := self._paths.ahead(sights[env], length)):
                self._plans[env] = plan
                self._tried[env].add(sights[env])
        actions = np.full(len(sights), NONE)
        for env, plan in self._plans.items():
            _, action = plan.popleft()
            actions[env] = action if masks[env, action] else NONE
        return actions

    def note(self, sights: Sequence[int], actions: np.ndarray) -> None:
        for episode, step in zip(self._episodes, zip(sights, actions.tolist(), strict=True), strict=True):
            episode.append(step)

    def end_episode(self, env: int, has_succeeded: bool) -> None:
        if has_succeeded:
            self._paths.add(without_loops(self._episodes[env]))
        self._episodes[env].clear()
        self._tried[env].clear()
        self._plans.pop(env, None)

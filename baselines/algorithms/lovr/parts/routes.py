"""Landmarks, and routes along them. Every distance comes from a network, which is trusted only for near goals."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import shortest_path

from baselines.deep.buffers import as_bytes, each

Batch = dict[str, np.ndarray]  # observations, with `achieved_goal` and `desired_goal`. A Discrete part is a column
Steps = Callable[[Batch], np.ndarray]  # to each one's desired goal, or infinity beyond the network's reach
_CHUNK = 1024  # observations in one call of the network
_DOUBT = 1.1  # a leg costs its steps to this power, since the network errs more on long ones
_MOST_CACHED = 50_000_000  # bytes


def picked(batch: Batch, rows: np.ndarray | slice | list[int]) -> Batch:
    return each(batch, lambda part: part[rows])


def in_columns(batch: Batch) -> Batch:
    """Give Discrete parts the shape that they have in a replay buffer."""
    return each(batch, lambda part: part[:, None] if part.ndim == 1 else part)


def is_at(batch: Batch, goals: np.ndarray) -> np.ndarray:
    return (batch["achieved_goal"] == goals).reshape(len(goals), -1).all(axis=1)


def distances(steps: Steps, starts: Batch, goals: np.ndarray) -> np.ndarray:
    """Return the steps from every start to every goal, as [start, goal]."""
    n_starts = len(starts["achieved_goal"])
    found = np.empty(n_starts * len(goals), np.float32)
    for first in range(0, len(found), _CHUNK):
        start, goal = np.divmod(np.arange(first, min(first + _CHUNK, len(found))), len(goals))
        pairs = picked(starts, start) | {"desired_goal": goals[goal]}
        found[first : first + _CHUNK] = np.where(is_at(pairs, goals[goal]), 0, steps(pairs))
    return found.reshape(n_starts, len(goals))


def cover(steps: Steps, candidates: Batch, spacing: float, most: int) -> Batch:
    """Go through the candidates, and keep each that is more than `spacing` steps from all those kept before it."""
    goals = candidates["achieved_goal"]
    left, kept = np.arange(len(goals)), list[int]()
    while len(left) and len(kept) < most:
        kept.append(left[0])
        left = left[distances(steps, picked(candidates, left), goals[left[:1]])[:, 0] > spacing]
    return picked(candidates, kept)


class Routes:
    """The shortest chains between some landmarks. It keeps the network's answers, so it ages as the network learns."""

    def __init__(self, steps: Steps, landmarks: Batch) -> None:
        self._steps, self._landmarks = steps, landmarks
        self._goals = landmarks["achieved_goal"]
        legs = self._costs(landmarks, self._goals)
        self._chains, self._previous = shortest_path(np.where(np.isfinite(legs), legs, 0), return_predecessors=True)
        self._first_legs: dict[bytes, np.ndarray] = {}  # by observation: the cost to each landmark
        self._rests: dict[bytes, np.ndarray] = {}  # by goal: the cost from each landmark, by way of others

    def _costs(self, starts: Batch, goals: np.ndarray) -> np.ndarray:
        return distances(self._steps, starts, goals) ** _DOUBT

    def _first_legs_from(self, batch: Batch) -> np.ndarray:
        keys = as_bytes({key: part for key, part in batch.items() if key != "desired_goal"})
        if new := _unknown(self._first_legs, keys):
            legs = self._costs(picked(batch, list(new.values())), self._goals)
            self._first_legs.update(zip(new, np.where(legs > 0, legs, np.inf), strict=True))
        return np.array([self._first_legs[key] for key in keys])

    def _rests_to(self, goals: np.ndarray) -> np.ndarray:
        keys = as_bytes(goals)
        if new := _unknown(self._rests, keys):
            last_legs = self._costs(self._landmarks, goals[list(new.values())])
            for key, legs in zip(new, last_legs.T, strict=True):
                is_near = np.isfinite(legs)
                self._rests[key] = (self._chains[:, is_near] + legs[is_near]).min(axis=1, initial=np.inf)
        return np.array([self._rests[key] for key in keys])

    def next_landmarks(self, batch: Batch) -> np.ndarray:
        """Return the first landmark on each shortest route, or -1 where the goal is within reach or has no route."""
        landmarks = np.full(len(batch["desired_goal"]), -1)
        if len(far := np.flatnonzero(np.isinf(self._steps(batch)))):
            batch = picked(batch, far)
            lengths = self._first_legs_from(batch) + self._rests_to(batch["desired_goal"])
            landmarks[far] = np.where(np.isfinite(lengths.min(axis=1)), lengths.argmin(axis=1), -1)
        return landmarks

    def subgoals(self, batch: Batch) -> np.ndarray:
        """Return what to head for: the next landmark, or else the goal itself."""
        landmarks, subgoals = self.next_landmarks(batch), batch["desired_goal"].copy()
        subgoals[landmarks >= 0] = self._goals[landmarks[landmarks >= 0]]
        return subgoals

    def route(self, one: Batch) -> np.ndarray:
        """Return all the landmarks on the route, for a batch of one."""
        first = int(self.next_landmarks(one)[0])
        if first < 0:
            return self._goals[:0]
        last_legs = self._costs(self._landmarks, one["desired_goal"])[:, 0]
        backwards = [int((self._chains[first] + last_legs).argmin())]
        while backwards[-1] != first:
            backwards.append(self._previous[first, backwards[-1]])
        return self._goals[backwards[::-1]]


def _unknown(cache: dict[bytes, np.ndarray], keys: list[bytes]) -> dict[bytes, int]:
    """Return the keys that a cache lacks, each with a place at which it occurs. A full cache is emptied first."""
    if cache and len(cache) * (len(keys[0]) + next(iter(cache.values())).nbytes) > _MOST_CACHED:
        cache.clear()
    return {key: place for place, key in enumerate(keys) if key not in cache}

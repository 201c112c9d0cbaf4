"""The infos of a step of `TableVecEnv`: arrays, which become SB3's dicts on request."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from compose_envs.vector.batch import Step, Trace
from compose_envs.vector.shared_env import SharedEnv

Info = dict[str, Any]


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """Thousands of new lists would set off Python's garbage collector again and again, which doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Observations(Sequence):
    """What was seen within an action. They may be pictures, so each is made when it is asked for."""

    __slots__ = ("_observe", "_states")

    def __init__(self, observe: Callable[[int], object], states: list[int]) -> None:
        self._observe, self._states = observe, states

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> Any:
        states = self._states[index]
        return list(map(self._observe, states)) if isinstance(index, slice) else self._observe(states)

    def __reduce__(self) -> tuple:
        return list, (list(self),)


class Infos(Sequence):
    """`masks` are those where the step has ended. `next_masks` differ from them in the envs that were then reset."""

    def __init__(
        self,
        shared: SharedEnv,
        step: Step,
        trace: Trace | None,
        masks: np.ndarray | None,
        next_masks: np.ndarray | None,
    ) -> None:
        self._shared = shared
        self.step, self.trace = step, trace
        self.masks, self.next_masks = masks, next_masks
        self._all: list[Info] | None = None

    def __len__(self) -> int:
        return len(self.step.states)

    def __iter__(self) -> Iterator[Info]:
        if self._all is None:
            with _no_collections():
                self._all = self._dicts(0, len(self))
        return iter(self._all)

    def __getitem__(self, index: Any) -> Any:
        if self._all or isinstance(index, slice):
            return (self._all or list(self))[index]
        env = range(len(self))[index]
        return self._dicts(env, env + 1)[0]

    def _dicts(self, first: int, end: int) -> list[Info]:
        states, _, terminated, truncated, success = (column[first:end] for column in self.step)
        flags = zip(success.tolist(), (truncated & ~terminated).tolist(), strict=True)
        infos: list[Info] = [{"is_success": won, "TimeLimit.truncated": is_cut} for won, is_cut in flags]
        if self.masks is not None:
            for info, mask in zip(infos, self.masks[first:end].astype(np.int8), strict=True):
                info["action_mask"] = mask
        if self.trace is not None:
            self._add_inner_steps(infos, self.trace, self.trace.bounds[first : end + 1])
        for env in (terminated | truncated).nonzero()[0].tolist():
            infos[env]["terminal_observation"] = self._shared.observation_of(states.item(env))
        return infos

    def _add_inner_steps(self, infos: list[Info], trace: Trace, bounds: np.ndarray) -> None:
        actions, rewards, states = (column[bounds[0] : bounds[-1]].tolist() for column in trace[1:])
        observe = None if self._shared.shows_states else self._shared.observation_of
        start = 0
        for info, end in zip(infos, (bounds[1:] - bounds[0]).tolist(), strict=True):
            info["duration"] = end - start
            info["rewards"] = rewards[start:end]
            info["actions"] = actions[start:end]
            info["observations"] = _Observations(observe, states[start:end]) if observe else states[start:end]
            start = end

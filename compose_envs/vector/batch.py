"""Many episodes on one table, stepped together. Gymnasium's and SB3's vector envs are both built on this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs._jit import inline, jit
from compose_envs.mdp.sampling import pick_outcome, pick_start
from compose_envs.mdp.table import CONTINUES, SUCCESS, Outcomes, Starts, TabularMDP
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.vector.shared_env import SharedEnv

MAX_ENVS = 10_000_000
ENDED = 2**62  # the age of an episode that has ended, which is past any time limit
_INT, _BOOL = np.dtype(np.int64), np.dtype(bool)


class Step(NamedTuple):
    """What one decision in each env has led to."""

    states: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    success: np.ndarray


class Trace(NamedTuple):
    """The primitive steps of those decisions. An env's lie from its entry in `bounds` up to the next."""

    bounds: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    states: np.ndarray

    @classmethod
    def with_room(cls, n_envs: int, n_steps: int) -> "Trace":
        return cls(np.zeros(n_envs + 1, _INT), np.empty(n_steps, _INT), np.empty(n_steps), np.empty(n_steps, _INT))

    def enlarged(self, n_steps: int) -> "Trace":
        return Trace(self.bounds, *(np.resize(column, n_steps) for column in self[1:]))

    @property
    def durations(self) -> np.ndarray:
        return self.bounds[1:] - self.bounds[:-1]


@inline
def _draw(table: Outcomes, now: np.ndarray, actions: np.ndarray, u: np.ndarray, entries: np.ndarray) -> None:
    for env in range(len(actions)):
        row = now[env] * table.n_actions + actions[env]
        first = table.indptr[np.uintp(row)]
        entries[env] = pick_outcome(table, first, table.indptr[np.uintp(row + 1)] - first - 1, u[env])


@inline
def _draw_alike(
    table: Outcomes, width: int, now: np.ndarray, actions: np.ndarray, u: np.ndarray, entries: np.ndarray
) -> None:
    """Do as `_draw` where all rows have the same probabilities. With no table to read, several envs draw at once."""
    first = table.probability[0] if width > 1 else np.inf
    second = table.probability[1] if width > 2 else np.inf
    third = table.probability[2] if width > 3 else np.inf
    for env in range(len(actions)):
        row, rest = now[env] * table.n_actions + actions[env], u[env] - first
        entries[env] = width * row + (rest >= 0) + (rest - second >= 0) + (rest - second - third >= 0)


@inline
def _move(table: Outcomes, limit: int, episodes: np.ndarray, entries: np.ndarray, out: tuple) -> bool:
    """Step every env, also one that is due to restart, which spares a branch. Returns whether any is."""
    (states, rewards, terminated, truncated, success), now, ages = out, episodes[0], episodes[1]
    any_restarts = False
    for env in range(len(entries)):
        entry = np.uintp(entries[env])
        states[env] = now[env] = table.next_state[entry]
        rewards[env], ending, age = table.reward[entry], table.ending[entry], ages[env] + 1
        ages[env] = age
        if ending != CONTINUES or age >= limit:
            if age > ENDED:
                any_restarts = True
            else:
                terminated[env], truncated[env], success[env] = ending != CONTINUES, age >= limit, ending == SUCCESS
                ages[env] = ENDED
    return any_restarts


@jit
def _step(world: tuple, episodes: np.ndarray, actions: np.ndarray, u: np.ndarray, out: tuple) -> bool:
    """Return False, and change nothing, if an action is out of range. Plain tuples are quicker to pass."""
    table, starts, width, limit = Outcomes(*world[0]), Starts(*world[1]), world[2], world[3]
    invalid = 0
    for env in range(len(actions)):
        invalid += int(np.uintp(actions[env]) >= np.uintp(table.n_actions))
    if invalid:
        return False
    states, rewards = out[:2]
    entries = states  # each env's place in the table waits here until its state replaces it
    if 1 <= width <= 4:
        _draw_alike(table, width, episodes[0], actions, u, entries)
    else:
        _draw(table, episodes[0], actions, u, entries)
    any_restarts = _move(table, limit, episodes, entries, out)
    for env in range(len(actions) if any_restarts else 0):
        if episodes[1, env] > ENDED:
            states[env] = episodes[0, env] = pick_start(starts, u[env])
            rewards[env], episodes[1, env] = 0.0, 0
    return True


def _width(mdp: TabularMDP) -> int:
    """Return the number of outcomes of each row if all rows have the same probabilities, or else 0."""
    width = int(mdp.indptr[1])
    if mdp.deterministic:
        return width
    if (np.diff(mdp.indptr) != width).any():
        return 0
    rows = mdp.probability.reshape(-1, width)
    return width if (rows == rows[0]).all() else 0


class Batch:
    """An episode that has ended restarts on the next step, unless `restart` comes first."""

    trace: Trace  # of the latest step, with extended actions

    def __init__(self, shared: SharedEnv, size: int, limit: int | None) -> None:
        self.shared, self.size = shared, _checks.count("num_envs", size, 1, MAX_ENVS)
        self.n_actions = int(shared.env.action_space.n)  # type: ignore[attr-defined]
        limit = None if limit in (None, -1) else _checks.count("max_episode_steps", limit)
        self._limit = min(limit or ENDED, time_limit_of(shared.inner) or ENDED, ENDED)
        self._timed_success_reward = getattr(shared.inner, "timed_success_reward", None)
        self._episodes = np.full((2, self.size), -1)  # states and ages
        self._world: tuple = ()
        self._uniforms = np.empty(self.size)

    @property
    def states(self) -> np.ndarray:
        return self._episodes[0].copy()

    @property
    def any_ended(self) -> bool:
        return self._episodes[1].max() == ENDED

    def pick(self, options: dict[str, object] | None) -> None:
        """Reset options hold for every env, until the next call."""
        self.shared.apply_options(options or {})
        mdp = self.shared.mdp
        self._world = tuple(mdp.outcomes), tuple(mdp.starts), _width(mdp), self._limit

    def restart(self, rng: np.random.Generator, envs: np.ndarray) -> None:
        states, thresholds = self.shared.mdp.starts
        self.start_in(envs, states[thresholds.searchsorted(rng.random(len(envs)), "right")])

    def start_in(self, envs: np.ndarray, states: np.ndarray) -> None:
        self._episodes[0, envs] = states
        self._episodes[1, envs] = 0

    def step(self, actions: ArrayLike, rng: np.random.Generator) -> Step:
        if not self._world:
            raise RuntimeError("Call reset before step.")
        actions, size = np.asarray(actions), self.size
        if actions.shape == (size,) and actions.dtype.kind in "iu":
            flags = np.zeros(size, _BOOL), np.zeros(size, _BOOL), np.zeros(size, _BOOL)
            out = Step(np.empty(size, _INT), np.empty(size), *flags)
            if self._advance(np.ascontiguousarray(actions, _INT), rng, out):
                return out
        raise ValueError(f"Actions must be {size} integers from 0 to {self.n_actions - 1}, not {actions!r}.")

    def _advance(self, actions: np.ndarray, rng: np.random.Generator, out: Step) -> bool:
        """Fill `out`. Return False, and change nothing, if an action is out of range."""
        ages = self._episodes[1] + 1 if self._timed_success_reward else None
        is_valid = _step(self._world, self._episodes, actions, rng.random(out=self._uniforms), out[:])
        if self._timed_success_reward:
            np.copyto(out.rewards, self._timed_success_reward(ages), where=out.success)
        return is_valid

    def masks(self) -> np.ndarray | None:
        """Return what each env allows now, or None if the env has no masks."""
        masks = self.shared.state_masks
        return None if masks is None else masks.take(self._episodes[0], axis=0)

    def inner_steps(self) -> dict[str, np.ndarray]:
        """Return what an action wrapper adds to `info`, with a row for each env."""
        return {}

    def each(self, envs: Iterable[int]) -> Iterator[gym.Env]:
        """Yield the one env behind the batch, put into the state of each of `envs` in turn."""
        for env in envs:
            self.shared.put_in(self._episodes.item(0, env))
            yield self.shared.env

    def get_attr(self, name: str, envs: Iterable[int]) -> list[Any]:
        return [env.get_wrapper_attr(name) for env in self.each(envs)]

    def set_attr(self, name: str, value: object) -> None:
        if name == "state":
            raise ValueError("These envs share one table, so state cannot be set for each.")
        self.shared.env.set_wrapper_attr(name, value)

    def call(self, name: str, envs: Sequence[int], /, *args: object, **kwargs: object) -> list[Any]:
        """Return what a method gives in each of `envs`. They share their macros, so a macro is added once."""
        if name in ("reset", "step") or (name == "add_macro" and len(set(envs)) < self.size):
            raise ValueError(f"These envs share one table, so they {name} together.")
        if name == "add_macro":
            return [self.shared.env.get_wrapper_attr(name)(*args, **kwargs)] * len(envs)
        if name == "action_masks" and (self._world or self.shared.extended):
            masks = self.masks()
            return list(np.ones((len(envs), self.n_actions), bool) if masks is None else masks.take(envs, axis=0))
        return [env.get_wrapper_attr(name)(*args, **kwargs) for env in self.each(envs)]

    def render(self) -> list[Any]:
        return [env.render() for env in self.each(range(self.size))]

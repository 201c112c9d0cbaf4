"""Many episodes on one table, stepped together. Gymnasium's and SB3's vector envs are both built on this."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs._jit import inline, jit
from compose_envs.envs.tabular import TabularEnv
from compose_envs.mdp.sampling import pick_outcome, pick_start
from compose_envs.mdp.table import CONTINUES, SUCCESS, Outcomes, Starts, TabularMDP
from compose_envs.mdp.unwrap import time_limit_of, wrappers_of
from compose_envs.mdp.wrapper_kinds import is_transparent

MAX_ENVS = 10_000_000
_ENDED = 2**62  # the age of an episode that has ended, which is past any time limit
_INT, _BOOL = np.dtype(np.int64), np.dtype(bool)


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
            if age > _ENDED:
                any_restarts = True
            else:
                terminated[env], truncated[env], success[env] = ending != CONTINUES, age >= limit, ending == SUCCESS
                ages[env] = _ENDED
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
        if episodes[1, env] > _ENDED:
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


def plain_table_env(env: gym.Env) -> TabularEnv:
    """Return a copy of the `TabularEnv` under an env's wrappers. A batch leaves those out, so they must be idle."""
    if not isinstance(env.unwrapped, TabularEnv) or not all(map(is_transparent, wrappers_of(env))):
        raise ValueError(
            f"{env} is not a finite Compose id without an action wrapper, nor what tabulate returns. Use SB3's "
            "make_vec_env or Gymnasium's SyncVectorEnv."
        )
    return copy.copy(env.unwrapped)


class Batch:
    """An episode that has ended restarts on the next step, unless `restart` comes first."""

    def __init__(self, env: TabularEnv, size: int, limit: int | None) -> None:
        self.env, self.size = env, _checks.count("num_envs", size, 1, MAX_ENVS)
        limit = None if limit in (None, -1) else _checks.count("max_episode_steps", limit)
        self._limit = min(limit or _ENDED, time_limit_of(env) or _ENDED, _ENDED)
        self._timed_success_reward = getattr(env, "timed_success_reward", None)
        self._episodes = np.full((2, self.size), -1)  # states and ages
        self._world: tuple = ()
        self._uniforms = np.empty(self.size)

    @property
    def states(self) -> np.ndarray:
        return self._episodes[0].copy()

    @property
    def any_ended(self) -> bool:
        return self._episodes[1].max() == _ENDED

    def pick(self, options: dict[str, object] | None) -> None:
        """Reset options hold for every env, until the next call."""
        self.env.apply_options(options or {})
        mdp = self.env.mdp
        self._world = tuple(mdp.outcomes), tuple(mdp.starts), _width(mdp), self._limit

    def restart(self, rng: np.random.Generator, envs: np.ndarray) -> None:
        states, thresholds = self.env.mdp.starts
        self._episodes[0, envs] = states[thresholds.searchsorted(rng.random(len(envs)), "right")]
        self._episodes[1, envs] = 0

    def step(self, actions: ArrayLike, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Return the states, the rewards, and which episodes have terminated, been truncated and succeeded."""
        if not self._world:
            raise RuntimeError("Call reset before step.")
        actions, size = np.asarray(actions), self.size
        if actions.shape == (size,) and actions.dtype.kind in "iu":
            out = (
                np.empty(size, _INT),
                np.empty(size),
                np.zeros(size, _BOOL),
                np.zeros(size, _BOOL),
                np.zeros(size, _BOOL),
            )
            u = rng.random(out=self._uniforms)
            ages = self._episodes[1] + 1 if self._timed_success_reward else None
            if _step(self._world, self._episodes, np.ascontiguousarray(actions, _INT), u, out):
                if self._timed_success_reward:
                    np.copyto(out[1], self._timed_success_reward(ages), where=out[4])
                return out
        raise ValueError(f"Actions must be {size} integers from 0 to {self.env.mdp.n_actions - 1}, not {actions!r}.")

    def each(self, envs: Iterable[int]) -> Iterator[TabularEnv]:
        """Yield the one env behind the batch, put into the state of each of `envs` in turn."""
        for env in envs:
            self.env.state = int(self._episodes[0, env])
            yield self.env

    def render(self) -> list[Any]:
        return [env.render() for env in self.each(range(self.size))]

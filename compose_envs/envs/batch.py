"""Many episodes on one table, stepped together. Gymnasium's and SB3's vector envs are both built on this."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from compose_envs import _checks
from compose_envs.envs.tabular import TabularEnv
from compose_envs.mdp.jit import jit
from compose_envs.mdp.sampling import pick_outcome, pick_start
from compose_envs.mdp.table import CONTINUES, SUCCESS, Outcomes, Starts

MAX_ENVS = 10_000_000
_NO_LIMIT = 2**62


class Results(NamedTuple):
    states: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    success: np.ndarray


@jit
def _step(
    table: tuple, starts: tuple, limit: int, episodes: np.ndarray, actions: np.ndarray, u: np.ndarray, out: tuple
) -> bool:
    """Returns False, and changes nothing, if an action is out of range. Plain tuples are quicker to pass."""
    outcomes, (states, rewards, flags) = Outcomes(*table), out
    valid = True
    for action in actions:
        valid &= 0 <= action < outcomes.n_actions
    if not valid:
        return False
    for env in range(len(actions)):
        state, age = episodes[env, 0], episodes[env, 1]
        if age < 0:
            state, reward, ending = pick_start(Starts(*starts), u[env]), 0.0, CONTINUES
        else:
            row = state * outcomes.n_actions + actions[env]
            first, last = outcomes.indptr[np.uintp(row)], outcomes.indptr[np.uintp(row + 1)] - 1
            entry = np.uintp(pick_outcome(outcomes, first, last, u[env]))
            state, reward, ending = outcomes.next_state[entry], outcomes.reward[entry], outcomes.ending[entry]
        terminated, truncated = ending != CONTINUES, age + 1 >= limit
        states[env], rewards[env] = state, reward
        flags[0, env], flags[1, env], flags[2, env] = terminated, truncated, ending == SUCCESS
        episodes[env, 0], episodes[env, 1] = state, -1 if terminated or truncated else age + 1
    return True


class Batch:
    """An episode that has ended restarts on the next step, unless `restart` comes first."""

    def __init__(self, env: TabularEnv, size: int, limit: int | None) -> None:
        self.env, self.size = env, _checks.count("num_envs", size, 1, MAX_ENVS)
        self._limit = _NO_LIMIT if limit in (None, -1) else _checks.count("max_episode_steps", limit)
        self._episodes = np.full((self.size, 2), -1)  # state and age
        self._uniform = np.empty(self.size)
        self._table: tuple = ()

    @property
    def states(self) -> np.ndarray:
        return self._episodes[:, 0].copy()

    @property
    def any_ended(self) -> bool:
        return bool(self._table) and self._episodes[:, 1].min() < 0

    def pick(self, options: dict[str, Any] | None) -> None:
        """Reset options hold for every env, until the next call."""
        self.env.apply_options(options or {})
        self._table = tuple(self.env.mdp.outcomes), tuple(self.env.mdp.starts)

    def restart(self, rng: np.random.Generator, envs: np.ndarray) -> None:
        states, thresholds = self.env.mdp.starts
        self._episodes[envs, 0] = states[thresholds.searchsorted(rng.random(len(envs)), "right")]
        self._episodes[envs, 1] = 0

    def step(self, actions: Any, rng: np.random.Generator) -> Results:
        if not self._table:
            raise RuntimeError("Call reset before step.")
        actions, size = np.asarray(actions), self.size
        out = states, rewards, flags = np.empty(size, np.int64), np.empty(size), np.empty((3, size), bool)
        if actions.shape == (size,) and actions.dtype.kind in "iu":
            u, (table, starts) = rng.random(out=self._uniform), self._table
            if _step(table, starts, self._limit, self._episodes, np.ascontiguousarray(actions, np.int64), u, out):
                return Results(states, rewards, flags[0], flags[1], flags[2])
        raise ValueError(f"Actions must be {size} integers from 0 to {self.env.mdp.n_actions - 1}, not {actions!r}.")

    def each(self, envs: Iterable[int]) -> Iterator[TabularEnv]:
        """The one env behind the batch, put into the state of each of `envs` in turn."""
        for env in envs:
            self.env.state = int(self._episodes[env, 0])
            yield self.env

    def render(self) -> list[Any]:
        return [env.render() for env in self.each(range(self.size))]

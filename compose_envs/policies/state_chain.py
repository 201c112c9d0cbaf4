"""The Markov chain of a model without a memory, on an env without extended actions. It is listed with arrays."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import CONTINUES, FAILURE, TabularMDP
from compose_envs.mdp.unwrap import inner_masks_of, observer_of, wrappers_of
from compose_envs.mdp.wrapper_kinds import is_transparent
from compose_envs.policies.asking import BATCH, Respondent
from compose_envs.solver.backups import entries_of

_NUMBERS_AT_ONCE = 20_000  # in the observations of the states that a network is asked about in advance


def _numbers_in(space: gym.Space) -> int:
    if isinstance(space, gym.spaces.Dict):
        return sum(map(_numbers_in, space.values()))
    return math.prod(space.shape or ())


class _Answers:
    """The chance of each action in each state, as far as the model has been asked."""

    def __init__(self, env: gym.Env, table: TabularMDP, model: Respondent) -> None:
        self._model, self._observe = model, observer_of(env)
        self._inner: Any = env.unwrapped
        self._shows_batches = hasattr(self._inner, "observations_of") and all(map(is_transparent, wrappers_of(env)))
        self.chances = np.zeros((table.n_states, table.n_actions))
        self._is_known = np.zeros(table.n_states, bool)
        # A call takes a network as long as hundreds of small observations do, so it gets those of nearby states too.
        size = _numbers_in(env.observation_space) if self._shows_batches else _NUMBERS_AT_ONCE
        self._block = min(max(_NUMBERS_AT_ONCE // size, 1), BATCH) if model.is_sb3s else 1

    def find(self, states: np.ndarray) -> None:
        if self._is_known[states].all():
            return
        blocks = np.unique(states[~self._is_known[states]] // self._block)
        states = (blocks[:, None] * self._block + np.arange(self._block)).ravel()
        states = states[states < len(self._is_known)]
        for first in range(0, len(states), BATCH):
            some = states[first : first + BATCH]
            masks = inner_masks_of(self._inner, some)
            self.chances[some] = self._model.chances(self._batch(some), masks, self.chances.shape[1])
        self._is_known[states] = True

    def _batch(self, states: np.ndarray) -> object:
        if self._shows_batches:
            return self._inner.observations_of(states)
        return self._model.batch_of(list(map(self._observe, states.tolist())))


def _reached(table: TabularMDP, answers: _Answers, horizon: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the states in which the model can come to act, and those that it can reach only as time runs out."""
    frontier, layers = table.starts.states, list[np.ndarray]()
    is_seen = table.start > 0
    while len(frontier) and len(layers) != horizon:
        layers.append(frontier)
        answers.find(frontier)
        places, actions = answers.chances[frontier].nonzero()
        _, entries = entries_of(table, frontier[places] * table.n_actions + actions)
        after = table.next_state[entries[table.ending[entries] == CONTINUES]]
        frontier = np.unique(after[~is_seen[after]]).astype(np.int64)
        is_seen[frontier] = True
    return np.concatenate(layers), frontier


def chain_over_states(env: gym.Env, table: TabularMDP, model: Respondent, horizon: int | None) -> TabularMDP:
    """Return a table with one action, over the states that the model can come to within the horizon."""
    answers = _Answers(env, table, model)
    acting, late = _reached(table, answers, horizon)
    states = np.append(acting, late)
    numbers = np.zeros(table.n_states, int)
    numbers[states] = np.arange(len(states))

    places, actions = answers.chances[acting].nonzero()
    pointers, entries = entries_of(table, acting[places] * table.n_actions + actions)
    chances = answers.chances[acting[places], actions].repeat(np.diff(pointers))
    probability = np.maximum(chances * table.probability[entries], np.finfo(float).tiny)
    columns = probability, numbers[table.next_state[entries]], table.reward[entries], table.ending[entries]
    of_late = 1, 0, 0, FAILURE  # time is up before these count
    probability, next_state, reward, ending = (
        np.append(column, np.full(len(late), value)) for column, value in zip(columns, of_late, strict=True)
    )
    firsts = pointers[places.searchsorted(np.arange(len(acting)))]
    indptr = np.append(firsts, len(entries) + np.arange(len(late) + 1))
    return TabularMDP(1, indptr, probability, next_state, reward, ending, table.start[states])

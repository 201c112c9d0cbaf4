"""The one env that stands behind all the copies in a batch: its table, and what it shows in each state."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.envs.observations import Observer
from compose_envs.envs.tabular import TabularEnv
from compose_envs.mdp.table import TabularMDP, refuse_own_step
from compose_envs.mdp.unwrap import inner_masks_of, known_wrappers, limit_set_by, observer_of, put_in_state, wrappers_of
from compose_envs.mdp.wrapper_kinds import NoTableError, is_transparent, only_shows
from compose_envs.tabulation.views import Views
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended_actions import ExtendedActions, only_extended, refuse_limit_on_decisions

USE_A_LOOP = "Use SB3's make_vec_env or Gymnasium's SyncVectorEnv."


def twin_of(env: gym.Env) -> gym.Env:
    """Return a copy with a state of its own, which shares the table. Wrappers that only record are left out."""
    wrappers = known_wrappers(env)
    twin = copy.copy(env.unwrapped)
    for wrapper in wrappers:
        if isinstance(wrapper, RecordRegret):
            raise NoTableError("RecordRegret has to see each episode of one env.")
        if isinstance(wrapper, ExtendedActions):
            twin = wrapper.copy_around(twin)
        elif limit_set_by(wrapper) or not is_transparent(wrapper):
            inner, twin = twin, copy.copy(wrapper)
            twin.env = inner
    return twin


class SharedEnv:
    """It takes `env` over. Where the table is that of our env at the bottom, reset options may change it."""

    def __init__(self, env: gym.Env) -> None:
        refuse_limit_on_decisions(env)
        self.env, self.extended = env, only_extended(env)
        self.inner: Any = env.unwrapped
        changes_table = any(hasattr(wrapper, "outer_table") for wrapper in wrappers_of(env))
        self._takes_options = isinstance(self.inner, TabularEnv) and not changes_table
        if self._takes_options:
            refuse_own_step(self.inner)
        self.mdp: TabularMDP = self._table()
        self._shows_own = self._takes_options and not any(map(only_shows, wrappers_of(env)))
        self._observer = self._new_observer()
        self.state_masks = self._state_masks()

    def _table(self) -> TabularMDP:
        return self.inner.mdp if self._takes_options else TabularMDP.from_env(self.env)

    def _new_observer(self) -> Observer | None:
        self._observed_for = self.mdp.reward  # a goal that moves replaces it
        if self._shows_own:
            return self.inner.state_observer
        observe, views = observer_of(self.env), Views(self.env.observation_space)
        return views.observer(np.array([views.number(observe(state)) for state in range(self.mdp.n_states)]))

    def _state_masks(self) -> np.ndarray | None:
        """Return the masks of the primitives, as [state, action]."""
        return inner_masks_of(self.inner, np.arange(self.mdp.n_states))

    def apply_options(self, options: Mapping[str, object]) -> None:
        if self._takes_options:
            self.inner.apply_options(options)
            self.mdp = self._table()
            if self._shows_own or self.mdp.reward is not self._observed_for:
                self._observer = self._new_observer()
            self.state_masks = self._state_masks()
        elif options:
            raise ValueError(f"The copies of {self.env} share one table, which takes no reset options. {USE_A_LOOP}")
        if self.extended:
            self.extended.notice_reset(options)

    @property
    def shows_states(self) -> bool:
        return self._observer is None

    def observation_of(self, state: int) -> Any:
        return state if self._observer is None else self._observer.one(state)

    def observations_of(self, states: np.ndarray) -> Any:
        return states if self._observer is None else self._observer.many(states)

    def put_in(self, state: int) -> None:
        """Make the env and its wrappers answer as they would in a state, or before a reset if it is negative."""
        if state >= 0:
            put_in_state(self.env, state)
            if self.extended:
                self.extended.skip_to(observer_of(self.extended.env)(state))

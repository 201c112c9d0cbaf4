"""The env that steps through a table. Every finite env here is one."""

import operator
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs.observations import Observer
from compose_envs.envs.specs import PlainSpec
from compose_envs.grid import drawing
from compose_envs.grid.layout import Layout
from compose_envs.mdp.table import CONTINUES, SUCCESS, TabularMDP, uniform

_CACHED_STATES = 100_000

_Row = list[tuple[float, int, float, bool, bool]]  # probability, next state, reward, terminated, success


class _ToyTextModel(Mapping):
    """`P[state][action]`, read from the table on demand."""

    def __init__(self, mdp: TabularMDP) -> None:
        self._mdp = mdp

    def __getitem__(self, state: int) -> dict[int, list[tuple[float, int, float, bool]]]:
        if (state.item() if isinstance(state, np.generic) else state) not in range(len(self)):  # quick only for an int
            raise KeyError(state)
        return {action: self._mdp.transitions(state, action) for action in range(self._mdp.n_actions)}

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return self._mdp.n_states


class TabularEnv(gym.Env):
    """A Gymnasium env over any `TabularMDP`, with its states as observations.

    `reset(options={"start": state})` picks the start for one episode, or from now on with `"keep": True`.

    A subclass may set `state_masks`, a boolean array of the actions allowed in each state. `solve` does not read it, so
    in the table a masked action must never be better than the best allowed one.
    """

    metadata: dict[str, Any] = {"render_modes": [], "render_fps": 8}
    spec = PlainSpec()  # type: ignore[assignment]
    state_masks: np.ndarray | None = None
    _options: tuple[str, ...] = ("start",)
    _always_kept: tuple[str, ...] = ()

    def __init__(self, mdp: TabularMDP, render_mode: str | None = None) -> None:
        self.render_mode = _checks.choice("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        self.mdp = self.usual_mdp = mdp
        self.state = -1
        self.action_space = gym.spaces.Discrete(mdp.n_actions)
        self.state_observer: Any = self._observer()
        self.observation_space = self.state_observer.space if self.state_observer else gym.spaces.Discrete(mdp.n_states)
        self.has_passing_options = False  # whether the table holds for this episode only
        self._overlay = drawing.Overlay()
        self._kept: dict[str, object] = {}
        self._rows: dict[int, dict[int, _Row]] = {}

    @property
    def P(self) -> Mapping:
        """The table in toy-text's form."""
        return _ToyTextModel(self.mdp)

    @property
    def initial_state_distrib(self) -> np.ndarray:
        """The probability of starting in each state."""
        return self.mdp.start

    def action_masks(self) -> np.ndarray:
        """Return which actions are allowed in the current state."""
        if self.state_masks is None or self.state < 0:
            return np.ones(self.mdp.n_actions, bool)
        return self.state_masks[self.state].copy()

    def mask_info(self, states: int | np.ndarray) -> dict[str, Any]:
        """Return what `info` says of the mask in one state or many, in the type that `action_space.sample` takes."""
        return {} if self.state_masks is None else {"action_mask": self.state_masks[states].astype(np.int8)}

    def place_of(self, state: int) -> int:
        """Return where a frame shows a state: on a map, the number of its cell."""
        return state

    def observation_of(self, state: int) -> Any:
        """Return what the agent sees in a state."""
        return state if self.state_observer is None else self.state_observer.one(state)

    def observations_of(self, states: np.ndarray) -> Any:
        """Return a batch, in the form of a vector env's."""
        return states if self.state_observer is None else self.state_observer.many(states)

    def _observer(self) -> Observer | None:
        """Return what turns states into observations, or None if the agent sees the states themselves."""
        return None

    def _table_for(self, picks: dict[str, object]) -> TabularMDP:
        """Return the table under the options of a reset. It changes nothing unless it succeeds."""
        if "start" not in picks:
            return self.usual_mdp
        size = self.usual_mdp.n_states
        return self.usual_mdp._replace(start=uniform(size, _checks.index("start", picks["start"], size)))

    def _forget_rows(self) -> None:
        """This is called when `_table_for` has changed some outcomes."""
        self._rows = {}

    def apply_options(self, options: Mapping[str, object]) -> None:
        """Take up the options of a reset, without starting an episode."""
        for name in options:
            _checks.choice("reset option", name, [*self._options, "keep"])
        given = {name: value for name, value in options.items() if name != "keep"}
        lasting = {name: value for name, value in given.items() if options.get("keep") or name in self._always_kept}
        picks = {name: value for name, value in (self._kept | given).items() if value is not None}
        before, self.mdp = self.mdp, self._table_for(picks)
        if any(map(operator.is_not, before.outcomes[1:], self.mdp.outcomes[1:])):
            self._forget_rows()
        self._kept = {name: value for name, value in (self._kept | lasting).items() if value is not None}
        self.has_passing_options = len(lasting) < len(given) and bool(picks or self._kept)

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if options or self.has_passing_options:
            self.apply_options(options or {})
        (states, thresholds), rng = self.mdp.starts, self.np_random
        self.state = state = int(states[thresholds.searchsorted(rng.random(), "right") if len(states) > 1 else 0])
        return self.observation_of(state), self.mask_info(state)

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            outcomes = self._rows[self.state][action]
        except (KeyError, TypeError):
            outcomes = self._look_up(action)
        if len(outcomes) == 1:
            _, state, reward, terminated, success = outcomes[0]
        else:
            u = self._np_random.random()  # type: ignore[union-attr]
            for probability, state, reward, terminated, success in outcomes:  # noqa: B007
                u -= probability
                if u < 0:
                    break
        self.state = state
        info = {"is_success": success}
        if self.state_masks is not None:
            info |= self.mask_info(state)
        observer = self.state_observer
        return (state if observer is None else observer.one(state)), reward, terminated, False, info

    def _look_up(self, action: int) -> _Row:
        """Take the slow path of `step`: check the call, and keep the state's rows as Python objects."""
        if self.state < 0:
            raise gym.error.ResetNeeded("Call reset before step.")
        action = _checks.index("An action", action, self.mdp.n_actions)
        if self.state not in self._rows:
            if len(self._rows) >= _CACHED_STATES:
                self._rows.clear()
            self._rows[self.state] = self._rows_of(self.state)
        return self._rows[self.state][action]

    def _rows_of(self, state: int) -> dict[int, _Row]:
        """All actions are read in one slice, since a large env meets new states for a long time."""
        mdp = self.mdp
        first_row = _checks.index("state", state, mdp.n_states) * mdp.n_actions
        pointers = mdp.indptr[first_row : first_row + mdp.n_actions + 1].tolist()
        first = pointers[0]
        columns = [column[first : pointers[-1]].tolist() for column in mdp.outcomes[2:]]  # type: ignore[index]
        outcomes = [(p, to, r, end != CONTINUES, end == SUCCESS) for p, to, r, end in zip(*columns, strict=True)]
        return {
            action: outcomes[pointers[action] - first : pointers[action + 1] - first] for action in range(mdp.n_actions)
        }

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.state < 0:
            raise gym.error.ResetNeeded("Call reset before render.")
        return self._draw()

    def _draw(self) -> Any:
        raise NotImplementedError

    def _draw_map(self, layout: Layout, goals: drawing.Goals, caption: str) -> Any:
        draw = drawing.draw_text if self.render_mode == "ansi" else drawing.draw_frame
        return draw(layout, self.place_of(self.state), goals, caption, self._overlay)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_rows": {}}

"""A tabulated env's original, played to any state. It gives what no table holds, such as a picture."""

from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import CONTINUES
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.tabulation.env_graph import Graph
from compose_envs.tabulation.snapshots import Snapshots


class Mirror:
    """Gets to a state by one step if that is enough, and otherwise from the start of a level."""

    def __init__(self, env: gym.Env, seeds: list[int], graph: Graph) -> None:
        self.env = env
        self._seeds = seeds
        self._graph = graph
        self._state: int | None = None
        self._can_go_on = False
        self._snapshots: Snapshots | None = None

    def _play(self, action: int) -> None:
        _, _, terminated, truncated, _ = self.env.step(action)
        self._can_go_on = not (terminated or truncated)

    def _action_to(self, state: int) -> int | None:
        if self._state is None or not self._can_go_on:
            return None
        actions = np.flatnonzero(self._graph.next_state[self._state] == state)
        goes_on = actions[self._graph.ending[self._state, actions] == CONTINUES]
        return next(iter([*goes_on.tolist(), *actions.tolist()]), None)

    def at(self, state: int) -> gym.Env:
        """Move the env itself to the state, and return it."""
        if state == self._state:
            return self.env
        action, self._state = self._action_to(state), None  # so that an interruption leaves no wrong state
        if action is not None:
            self._play(action)
        else:
            level, actions = self._graph.path_to(state)
            self.env.reset(seed=self._seeds[level])
            self._can_go_on = True
            for action in actions:
                self._play(action)
        self._state = state
        return self.env

    def picture_of(self, state: int) -> Any:
        """Render a state, and leave the env as it was. A `deepcopy` would not do: its closures keep the original."""
        self._snapshots = self._snapshots or Snapshots([*wrappers_of(self.env), self.env.unwrapped])
        with self._snapshots.on_copies():
            return self.at(state).render()

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_state": None, "_snapshots": None}

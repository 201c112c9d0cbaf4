"""Someone else's env, behind a table that was made by stepping it."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs.observations import Observer
from compose_envs.envs.tabular import TabularEnv
from compose_envs.mdp.table import CONTINUES, SUCCESS, TabularMDP, uniform
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.mdp.wrapper_kinds import is_transparent
from compose_envs.tabulation.any_env import tabulation_of
from compose_envs.tabulation.env_graph import Graph
from compose_envs.tabulation.mirror import Mirror
from compose_envs.tabulation.search import MAX_STATES, Levels, seeds_of
from compose_envs.tabulation.state_names import Key


class TabulatedEnv(TabularEnv):
    """What `tabulate` returns. Each episode is on one of `levels`, which are seeds of the original's `reset`.

    `reset(seed=n)` starts level n if that is one of them, as the original would, and otherwise draws a level.
    `reset(options={"level": n})` picks one for an episode or, with `"keep": True`, from now on.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 8}
    timed_success_reward: Callable[[Any], Any] | None = None  # of the steps taken, where it replaces the table's
    _options = ("start", "level")

    def __init__(
        self,
        levels: list[int],
        graph: Graph,
        observer: Observer | None,
        time_limit: int | None,
        mirror: Mirror | None,
        render_mode: str | None,
        mdp: TabularMDP | None = None,
    ) -> None:
        self.levels = levels
        self.own_time_limit = time_limit
        self.elapsed_steps = 0
        self._mirror = mirror
        self._given_observer = observer
        self._starts = dict(zip(levels, graph.starts.tolist(), strict=True))
        super().__init__(mdp or graph.table(), render_mode)

    def _observer(self) -> Observer | None:
        return self._given_observer

    def start_of(self, level: int) -> int:
        """Return the state in which a level starts."""
        if not isinstance(level, int | np.integer) or level not in self._starts:
            raise ValueError(f"Level {level!r} is not in the table, whose levels are {self.levels!r:.200}.")
        return self._starts[int(level)]

    def _table_for(self, picks: dict[str, Any]) -> TabularMDP:
        if "level" not in picks:
            return super()._table_for(picks)
        if "start" in picks:
            raise ValueError("Pick a level or a start, and not both.")
        return self.usual_mdp._replace(start=uniform(self.usual_mdp.n_states, self.start_of(picks["level"])))

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[Any, dict[str, Any]]:
        first = super().reset(seed=seed, options=options)
        self.elapsed_steps = 0
        if seed not in self._starts or self.mdp is not self.usual_mdp:
            return first
        self.state = self._starts[seed]
        return self.observation_of(self.state), self.mask_info(self.state)

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Every move has one outcome, so it is read straight from the table, which is too large to keep as rows."""
        mdp, state = self.usual_mdp, self.state
        if state < 0:
            raise gym.error.ResetNeeded("Call reset before step.")
        if type(action) is not int or not 0 <= action < mdp.n_actions:
            action = _checks.index("An action", action, mdp.n_actions)
        move = state * mdp.n_actions + action
        ending = mdp.ending.item(move)
        if ending != CONTINUES and mdp.terminal[state]:
            raise gym.error.ResetNeeded("The episode has ended, and the table holds no step beyond that. Call reset.")
        self.state = state = mdp.next_state.item(move)
        self.elapsed_steps = steps = self.elapsed_steps + 1

        reward = mdp.reward.item(move)
        if ending == SUCCESS and self.timed_success_reward:
            reward = self.timed_success_reward(steps)
        truncated = self.own_time_limit is not None and steps >= self.own_time_limit
        info = {"is_success": ending == SUCCESS}
        if self.state_masks is not None:
            info |= self.mask_info(state)
        observer = self.state_observer
        return (state if observer is None else observer.one(state)), reward, ending != CONTINUES, truncated, info

    def _draw(self) -> Any:
        return self._mirror and self._mirror.picture_of(self.state)


def _checked(env: gym.Env) -> gym.Env:
    """Return what lies inside the wrappers that only count and record."""
    if not isinstance(env, gym.Env):
        raise ValueError(f"tabulate takes one Gymnasium env, not {type(env).__name__}.")
    if not isinstance(env.action_space, gym.spaces.Discrete) or env.action_space.start != 0:
        raise ValueError(f"A table needs Discrete actions from 0, not {env.action_space}. Wrap the env to number them.")
    if env.render_mode not in (None, "rgb_array", "ansi"):
        raise ValueError(f'Every step of the search would be drawn. Use "rgb_array", and not "{env.render_mode}".')
    if any(kind.__module__ == "minigrid.minigrid_env" for kind in type(env.unwrapped).__mro__):
        raise ValueError(
            "Minigrid's view has a hidden state, and its reward depends on the time. "
            'gym.make("Compose/MiniGrid-v0", env_id=...) deals with both.'
        )
    while isinstance(env, gym.Wrapper) and is_transparent(env):
        env = env.env
    return env


def tabulate(
    env: gym.Env, levels: Levels = 1, key: Key | None = None, obs_type: str = "original", max_states: int = MAX_STATES
) -> TabulatedEnv:
    """Return an env with the same spaces, observations, rewards, endings and time limit, which is backed by a table.

    It takes every action in every state that the levels can reach, and then checks the table against `env`. Chance, a
    hidden state, or a reward that depends on the time is a `ValueError` that names the cause. `env` is left as it was.

    :param levels: the seeds of `env.reset` that episodes start from. A number stands for so many seeds, from 0 on.
    :param key: a function of `env.unwrapped` that returns whatever the observation leaves out of the state.
    :param obs_type: "original", or "index" for the state's number, which suits tabular agents.
    :param max_states: beyond this many states, it stops with a `ValueError`.
    """
    inner = _checked(env)
    _checks.choice("obs_type", obs_type, ["original", "index"])
    max_states = _checks.count("max_states", max_states)
    seeds = seeds_of(levels, max_states)
    if not isinstance(key, Callable | None):  # type: ignore[arg-type, operator]
        raise ValueError(f"key must be a function of the env, not {key!r}.")
    name = env.spec.id if env.spec else type(env.unwrapped).__name__
    found = tabulation_of(inner, name, seeds, key, max_states, time_limit_of(env))
    observer = found.observer if obs_type == "original" else None
    mirror = Mirror(inner, seeds, found.graph) if env.render_mode else None
    tabulated = TabulatedEnv(seeds, found.graph, observer, found.time_limit, mirror, env.render_mode)
    tabulated.state_masks = found.masks
    tabulated.metadata = env.metadata | {"render_modes": [env.render_mode] if env.render_mode else []}
    return tabulated

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from compose_envs import _checks
from compose_envs.envs.tabulated import TabulatedEnv
from compose_envs.tabulation.search import MAX_STATES, Levels, seeds_of

if TYPE_CHECKING:
    from compose_envs.tabulation.minigrid_pool import Pool


class MiniGridEnv(TabulatedEnv):
    """Levels of any [Minigrid](https://minigrid.farama.org) env that fits in a table. It needs the `minigrid` extra.

    PAGE
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}

    def __init__(
        self,
        env_id: str = "MiniGrid-DoorKey-5x5-v0",
        levels: Levels = 1,
        obs_type: str = "image",
        reward: str = "steps",
        max_steps: int | None = None,
        max_states: int = MAX_STATES,
        env_kwargs: Mapping[str, object] | None = None,
        render_mode: str | None = None,
    ) -> None:
        _checks.require("minigrid", "minigrid")
        from compose_envs.tabulation import minigrid_pool, minigrid_simulator

        _checks.choice("obs_type", obs_type, ["image", "one-hot", "index", "dict"])
        _checks.choice("reward", reward, ["steps", "minigrid"])
        max_steps = None if max_steps is None else _checks.count("max_steps", max_steps)
        max_states = _checks.count("max_states", max_states)
        seeds = seeds_of(levels, max_states)
        spec = minigrid_pool.spec_of(env_id, env_kwargs or {})
        self._pool = pool = minigrid_pool.pool_of(spec, seeds, max_states)
        time_limit = max_steps or _own_time_limit(pool, env_id)
        original = gym.make(spec, render_mode="rgb_array").unwrapped

        if reward == "steps":
            mdp = pool.table_in_steps(failure_reward=-1.0 - max(time_limit, *pool.time_limits))
        elif pool.has_usual_rewards:
            mdp = pool.table
            self.timed_success_reward = functools.partial(minigrid_simulator.success_reward, time_limit=time_limit)
        else:
            raise ValueError(f'{env_id} pays other rewards than Minigrid usually does, so it needs reward="steps".')
        super().__init__(original, seeds, pool.graph, pool.observer(obs_type, original), time_limit, render_mode, mdp)

    def _draw(self) -> Any:
        original: Any = self.original_at(self.state)
        return original.pprint_grid() + "\n" if self.render_mode == "ansi" else original.render()


def _own_time_limit(pool: "Pool", env_id: str) -> int:
    if len(limits := sorted(set(pool.time_limits))) > 1:
        raise ValueError(f"These levels of {env_id} have different time limits, {limits}. Choose one with max_steps.")
    return limits[0]

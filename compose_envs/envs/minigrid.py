import functools
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from compose_envs import _checks
from compose_envs.envs.tabulated import TabulatedEnv
from compose_envs.tabulation.mirror import Mirror
from compose_envs.tabulation.search import MAX_STATES, Levels, seeds_of

if TYPE_CHECKING:
    from compose_envs.tabulation.minigrid_pool import Pool


class _OfTheOriginal:
    """An attribute of Minigrid's env, as it is in the present state. It cannot be set."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, env: "MiniGridEnv | None", _: type | None = None) -> Any:
        if env is None:
            return self
        return getattr(env.original_at(env.state if env.state >= 0 else env.start_of(env.levels[0])), self._name)

    def __set__(self, env: "MiniGridEnv", value: object) -> None:
        raise AttributeError(f"{self._name} cannot be set, since the state of this env is a row of its table.")


class MiniGridEnv(TabulatedEnv):
    """Levels of any [Minigrid](https://minigrid.farama.org) env that fits in a table. It needs the `minigrid` extra.

    Each level is stepped once through the installed Minigrid's own code, and is a table from then on. So it has
    [exact answers](../environments.md#exact-answers), and is [much faster](../speed.md#other-peoples-envs).
    [Bringing your own env](../own-env.md) is a tutorial. Each episode draws one of the levels.

    ## Observations
    - `obs_type="image"`, the default, is Minigrid's 7×7×3 view, as its `ImgObsWrapper` gives it.
    - `"one-hot"` is that view as 980 zeros and ones, which suits an `MlpPolicy`. The original shows the same under
      `OneHotPartialObsWrapper`, `ImgObsWrapper` and Gymnasium's `FlattenObservation`.
    - `"pixels"` is that view drawn at 56×56, as `RGBImgPartialObsWrapper` draws it. It suits a `CnnPolicy`.
    - `"index"` is the state's number, for tabular agents.
    - `"dict"` is the original's own observation, with the direction and the mission. Minigrid's observation wrappers
      take it. They can read `grid`, `agent_pos` and the like, but a step is then as slow as the original's.

    `env.unwrapped.original_at(state)` gives Minigrid's own env in any state, for example to name a goal's states.

    ## Actions
    Minigrid's: 0 left, 1 right, 2 forward, 3 pick up, 4 drop, 5 toggle and 6 done.

    ## Rewards
    -1 a step. An ending without success, such as lava, costs 1 more than the time limit, so failing is never the best
    plan. With `reward="minigrid"`, a success pays 1 - 0.9 × steps ÷ the limit, and every other step 0. That depends on
    the time, so it has no exact answers and no compiled agents. You can train with it, and evaluate with the default.

    ## Arguments
    - `env_id`: a Minigrid or BabyAI id, or that of your own subclass. `env_kwargs` go to that env.
    - `levels`: a list of seeds for the original's `reset`, or a number n for the seeds from 0 to n - 1. By default 1.
    - `max_steps`: the time limit, by default Minigrid's own.
    - `max_states`: of all levels together, by default 1,000,000. A million states take about 90 seconds and 1.2 GB.

    ## Reset options
    `level`, one of `levels`, or `start`, a state. Each holds for one episode or, with `"keep": True`, from now on.
    As in the original, `reset(seed=n)` starts level n, if that is among `levels`. Any other seed draws one of them.

    ## What fits
    Most families have fewer than 60,000 states in a level. An object that can be dropped anywhere multiplies
    them by the number of free cells, so a second such object, or a large map, soon fills the table.
    The sizes below are those of level 0. Where an env did not fit, we did not try its family's larger ones.

    | Family | Does a level fit in a million states? |
    |---|---|
    | Crossing, DistShift, Empty, Fetch, FourRooms, GoToDoor, LavaGap, Maze | Yes |
    | Memory, MultiRoom, PutNear, RedBlueDoors, Unlock, UnlockPickup | Yes |
    | DoorKey, GoToObject, BlockedUnlockPickup | Yes, but the largest take 200,000 to 500,000 each |
    | KeyCorridor | Up to S4R3, which takes 600,000 |
    | ObstructedMaze | Only 1Dl, 1Dlh and 1Dlhb. The others have too many objects to carry |
    | LockedRoom | No, since its key can lie anywhere on a large map, with any of six doors open |
    | Playground | No, since it has twelve objects to carry |
    | Dynamic-Obstacles | No, since the obstacles move by chance |
    | BabyAI | Only those with few objects, such as GoToObj and OpenRedDoor. Some need `max_steps` |

    WFC is untested, since Minigrid 3.4 is installed without the patterns that its levels are made from.

    ## The cache
    Each level is kept in `~/.cache/compose-envs`, or in the folder that `COMPOSE_ENVS_CACHE` names. It is made anew if
    it is damaged, or if Minigrid, NumPy, Gymnasium or our code for it has changed. The folder is safe to delete. The
    levels of your own classes are not kept, since we cannot know all that they depend on.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}
    obs_types = ("image", "one-hot", "pixels", "index", "dict")
    actions = _OfTheOriginal()
    agent_dir = _OfTheOriginal()
    agent_pos = _OfTheOriginal()
    agent_view_size = _OfTheOriginal()
    carrying = _OfTheOriginal()
    front_pos = _OfTheOriginal()
    gen_obs_grid = _OfTheOriginal()
    get_frame = _OfTheOriginal()
    get_pov_render = _OfTheOriginal()
    grid = _OfTheOriginal()
    height = _OfTheOriginal()
    highlight = _OfTheOriginal()
    mission = _OfTheOriginal()
    width = _OfTheOriginal()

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

        _checks.choice("obs_type", obs_type, self.obs_types)
        _checks.choice("reward", reward, ["steps", "minigrid"])
        max_steps = None if max_steps is None else _checks.count("max_steps", max_steps)
        max_states = _checks.count("max_states", max_states)
        seeds = seeds_of(levels, max_states)
        spec = minigrid_pool.spec_of(env_id, env_kwargs or {})
        self._original_spec = spec
        self._pool = pool = minigrid_pool.pool_of(spec, seeds, max_states)
        time_limit = max_steps or _own_time_limit(pool, env_id)
        original: Any = gym.make(spec, render_mode="rgb_array").unwrapped
        self.action_names = tuple(action.name for action in original.actions)

        if reward == "steps":
            mdp = pool.table_in_steps(failure_reward=-1.0 - max(time_limit, *pool.time_limits))
        elif pool.has_usual_rewards:
            mdp = pool.table
            self.timed_success_reward = functools.partial(minigrid_simulator.success_reward, time_limit=time_limit)
        else:
            raise ValueError(f'{env_id} pays other rewards than Minigrid usually does, so it needs reward="steps".')
        self._mirror: Mirror = Mirror(original, seeds, pool.graph)
        observer = pool.observer(obs_type, original)
        super().__init__(seeds, pool.graph, observer, time_limit, self._mirror, render_mode, mdp)

    def original_at(self, state: int) -> gym.Env:
        """Return Minigrid's own env, played to a state. The next call moves the same env."""
        return self._mirror.at(_checks.index("state", state, self.mdp.n_states))

    def level_key(self, level: int) -> Hashable:
        """Return a key that two levels share if they begin alike, as many do in a small env."""
        original: Any = gym.make(self._original_spec).unwrapped
        original.reset(seed=level)
        return original.hash(), original.mission

    def _draw(self) -> Any:
        original: Any = self.original_at(self.state)
        return original.pprint_grid() + "\n" if self.render_mode == "ansi" else original.render()


def _own_time_limit(pool: "Pool", env_id: str) -> int:
    if len(limits := sorted(set(pool.time_limits))) > 1:
        raise ValueError(f"These levels of {env_id} have different time limits, {limits}. Choose one with max_steps.")
    return limits[0]

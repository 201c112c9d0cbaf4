"""The ids under `Compose/`."""

from gymnasium.envs.registration import WrapperSpec, register, registry

from compose_envs import _checks


class _AppliedByVectorEnvsToo(tuple):
    """An id's wrappers. `gym.make_vec` refuses a vector entry point if it counts any, since it expects them to be lost.

    They cannot move into the plain entry point, as `gym.make` would then put the time limit outside them.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return 0

    def __bool__(self) -> bool:
        return True


def checked_id(env_id: str) -> str:
    """Refuse an id in our namespace that does not exist, with those that do."""
    if env_id.startswith("Compose/"):
        _checks.choice("env id", env_id, [name for name in registry if name.startswith("Compose/")])
    return env_id


def _wrapper(module: str, name: str, **kwargs: object) -> WrapperSpec:
    return WrapperSpec(name, f"compose_envs.wrappers.{module}:{name}", kwargs)


def _register(
    name: str,
    entry_point: str,
    limit: int | None,
    wrapper: WrapperSpec | None = None,
    threshold: float | None = None,
    **kwargs: object,
) -> None:
    module, env_class = entry_point.split(":")
    env_id = f"Compose/{name}"
    vector_name = env_id if wrapper else f"{module}.{env_class}"
    has_table = module != "doom"
    wrappers = (_AppliedByVectorEnvsToo if has_table else tuple)([wrapper]) if wrapper else ()
    register(
        env_id,
        f"compose_envs.envs.{entry_point}",
        vector_entry_point=f"compose_envs.vector.table_vector_env:{vector_name}" if has_table else None,
        max_episode_steps=limit,
        reward_threshold=threshold,
        # The envs check their own actions and call order, at a fraction of these two wrappers' cost.
        order_enforce=False,
        disable_env_checker=True,
        additional_wrappers=wrappers,
        kwargs=kwargs,
    )


def register_envs() -> None:
    straight = _wrapper("macro_actions", "MacroActions", macros=[[a] * 4 for a in range(4)], capacity=None)
    forward = _wrapper("macro_actions", "MacroActions", macros=[[2] * n for n in (2, 4, 8)], capacity=None)
    hallways = _wrapper("option_actions", "OptionActions", options="hallways")
    lovr1, lovr2 = (_wrapper("reflection", "Reflection", landmarks=None, variant=v) for v in ("lovr1", "lovr2"))

    _register("Room-v0", "room:RoomEnv", 1000, threshold=0.34)
    _register("RandomRoom-v0", "random_room:RandomRoomEnv", 1000)
    _register("Office-v0", "office:OfficeEnv", 1000)
    _register("Craft-v0", "craft:CraftEnv", 1000)
    _register("Letters-v0", "letters:LettersEnv", 75)
    _register("Grid-v0", "grid:GridEnv", 1000, threshold=-21.0)
    _register("GridSlip-v0", "grid:GridEnv", 1000, threshold=-27.0, slip=0.15)
    _register("GoalGrid-v0", "goal_grid:GoalGridEnv", 1000)
    _register("GoalMaze-v0", "goal_maze:GoalMazeEnv", 200)
    _register("Chain-v0", "chain:ChainEnv", 100)
    _register("FourRooms-v0", "four_rooms:FourRoomsEnv", 1000)
    _register("PixelRooms-v0", "pixel_rooms:PixelRoomsEnv", 250)
    _register("Gait-v0", "gait:GaitEnv", 10_000)
    _register("Hanoi-v0", "hanoi:HanoiEnv", 1000)
    _register("MiniGrid-v0", "minigrid:MiniGridEnv", None)
    _register("DoomCorridor-v0", "doom:DoomEnv", None, scenario="deadly_corridor")
    _register("DoomMyWayHome-v0", "doom:DoomEnv", None, scenario="my_way_home")
    _register("GridMacro-v0", "grid:GridEnv", 1000, straight, threshold=-21.0)
    _register("DoomCorridorMacro-v0", "doom:DoomEnv", None, forward, scenario="deadly_corridor")
    _register("FourRoomsOptions-v0", "four_rooms:FourRoomsEnv", 1000, hallways)
    _register("GoalGridReflect-v0", "goal_grid:GoalGridEnv", 1000, lovr1)
    _register("PixelRoomsReflect-v0", "pixel_rooms:PixelRoomsEnv", 250, lovr2)

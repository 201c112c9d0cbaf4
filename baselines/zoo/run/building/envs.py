"""Making the env that a config describes."""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, find_highest_version, load_env_creator

from baselines.agent_base.constructor import constructor_defaults
from baselines.zoo.config import python_text
from baselines.zoo.config.schema import OUR_WRAPPERS, EnvConfig, Run
from compose_envs import _checks, wrappers
from compose_envs.envs import TabularEnv
from compose_envs.envs.tabulated import tabulate
from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.unwrap import time_limit_of

T = TypeVar("T")
_REGISTERED_BY = {
    "MiniGrid-": "minigrid",
    "BabyAI-": "minigrid",
    "ALE/": "ale_py",
    "Vizdoom": "vizdoom.gymnasium_wrapper",
}


def _with_seed(value: object, seed: int) -> Any:
    if isinstance(value, list):
        return [_with_seed(item, seed) for item in value]
    if not isinstance(value, str):
        return value
    return seed if value == "{seed}" else value.replace("{seed}", str(seed))


def _registered_id(env_id: str) -> str:
    """Import the well-known package that registers an id, and add the newest version where a config may leave it out.

    Gymnasium retires its envs' versions. Ours stay, and must be named.
    """
    for prefix, package in _REGISTERED_BY.items():
        if env_id.startswith(prefix):
            importlib.import_module(package)
    newest = find_highest_version(None, env_id)
    return env_id if newest is None or env_id in gym.registry else f"{env_id}-v{newest}"


def specs_of(configs: list[EnvConfig]) -> dict[str, EnvSpec]:
    """Return the registry's entries for those envs that are not ours. The user's program may have made them."""
    specs = [gym.registry.get(_registered_id(config.id)) for config in configs]
    return {spec.id: spec for spec in specs if spec and spec.namespace != "Compose"}


def our_ids() -> list[str]:
    return [name for name in gym.registry if name.startswith("Compose/")]


def arguments_of(env_id: str) -> list[str]:
    """Return the arguments of one of our envs. Any other id has none."""
    name = env_id.removeprefix("compose_envs:")
    if name not in our_ids():
        return []
    return list(constructor_defaults(load_env_creator(gym.spec(name).entry_point)))  # type: ignore[arg-type]


def obs_types_of(env_id: str) -> tuple[str, ...]:
    """Return the values that one of our envs takes for `obs_type`."""
    if "obs_type" not in arguments_of(env_id):
        return ()
    env_class: Any = load_env_creator(gym.spec(env_id.removeprefix("compose_envs:")).entry_point)  # type: ignore[arg-type]
    return env_class.obs_types


def _on_its_table(env: gym.Env) -> gym.Env:
    """Return an env with the same dynamics and time limit, on which tabular agents run compiled."""
    with env:
        table = TabularEnv(TabularMDP.from_env(env))
        limit = time_limit_of(env)
    return table if limit is None else gym.wrappers.TimeLimit(table, limit)


def _wrapper_named(name: str) -> Callable[..., gym.Env]:
    if name not in OUR_WRAPPERS:
        return python_text.find_class("wrappers", name, gym.Wrapper)
    return {"TabularEnv": _on_its_table, "tabulate": tabulate}.get(name) or getattr(wrappers, name)


def make_env(config: EnvConfig | None, seed: int, **kwargs: Any) -> Any:
    if config is None:
        raise ValueError("This protocol needs an `env`.")
    env_id = _registered_id(config.id)
    if env_id not in gym.registry and ":" not in env_id:
        name = env_id.rpartition("-v")[0]
        if (version := find_highest_version(None, name)) is not None:
            raise ValueError(f"This Gymnasium has {name}-v{version}, but not {env_id}. Install one that has it.")
        unknown = _checks.unknown("env id", env_id, our_ids())
        raise ValueError(f"{unknown} Gymnasium's own ids work too, and another package's as PACKAGE:ID.")
    kwargs = {name: _with_seed(value, seed) for name, value in config.kwargs.items()} | kwargs
    if config.id.startswith("Compose/"):
        valid = [*arguments_of(config.id), "max_episode_steps"]
        for name in kwargs:
            _checks.choice("env argument", name, valid)
    env = gym.make(env_id, **kwargs)
    try:
        for wrapper in config.wrappers:
            arguments = {name: _with_seed(value, seed) for name, value in wrapper.kwargs.items()}
            env = _wrapper_named(wrapper.name)(env, **arguments)
    except BaseException:
        env.close()
        raise
    return env


def on_recorded_env(measure: Callable[[Run, wrappers.RecordRegret, int], T]) -> Callable[[Run, int], T]:
    """Turn `measure(run, env, seed)` into a protocol's `run(run, seed)`, which makes the env and closes it."""

    def carry_out(run: Run, seed: int) -> T:
        with make_env(run.env, seed) as env:
            return measure(run, wrappers.RecordRegret(env), seed)

    return carry_out

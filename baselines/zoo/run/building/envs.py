"""Making the env that a config describes."""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from baselines.zoo.config.schema import EnvConfig, Run
from baselines.zoo.run.building.arguments import parameters
from compose_envs import _checks, wrappers
from compose_envs.envs import TabularEnv
from compose_envs.mdp.table import TabularMDP
from compose_envs.mdp.unwrap import time_limit_of

T = TypeVar("T")
_REGISTERED_BY = {
    "MiniGrid-": "minigrid",
    "BabyAI-": "minigrid",
    "ALE/": "ale_py",
    "Vizdoom": "vizdoom.gymnasium_wrapper",
}


def _with_seed(value: Any, seed: int) -> Any:
    if not isinstance(value, str):
        return value
    return seed if value == "{seed}" else value.replace("{seed}", str(seed))


def _import_registrar(env_id: str) -> None:
    """Import the well-known package that registers an id."""
    for prefix, package in _REGISTERED_BY.items():
        if env_id.startswith(prefix):
            importlib.import_module(package)


def specs_of(configs: list[EnvConfig]) -> dict[str, EnvSpec]:
    """The registry's entries for those envs that are not ours. The user's program may have made them."""
    ids = [_newest_version(config.id) for config in configs]
    for env_id in ids:
        _import_registrar(env_id)
    specs = [gym.registry[env_id] for env_id in ids if env_id in gym.registry]
    return {spec.id: spec for spec in specs if spec.namespace != "Compose"}


def _check_id(env_id: str) -> None:
    _import_registrar(env_id)
    if env_id not in gym.registry and ":" not in env_id:
        ours = [name for name in gym.registry if name.startswith("Compose/")]
        raise ValueError(
            f"{_checks.unknown('env id', env_id, ours)} Gymnasium's own ids work too, and another package's as "
            "PACKAGE:ID."
        )


def arguments_of(env_id: str) -> list[str]:
    """What one of our envs takes. For any other id, or an unknown one, it is empty."""
    name = env_id.removeprefix("compose_envs:")
    if not name.startswith("Compose/") or name not in gym.registry:
        return []
    return parameters(gym.envs.registration.load_env_creator(gym.spec(name).entry_point))  # type: ignore[arg-type]


def _newest_version(env_id: str) -> str:
    """Gymnasium retires its envs' versions, so a config may leave that out. Ours stay, and must be named."""
    versions = [spec.version for spec in gym.registry.values() if spec.namespace is None and spec.name == env_id]
    return f"{env_id}-v{max(versions)}" if versions and None not in versions else env_id  # type: ignore[type-var]


def _on_its_table(env: gym.Env) -> gym.Env:
    """The same dynamics and time limit, on which tabular agents run compiled."""
    with env:
        table, limit = TabularEnv(TabularMDP.from_env(env)), time_limit_of(env)
    return table if limit is None else gym.wrappers.TimeLimit(table, limit)


def make_env(config: EnvConfig | None, seed: int, **kwargs: Any) -> Any:
    if config is None:
        raise ValueError("This protocol needs an `env`.")
    env_id = _newest_version(config.id)
    _check_id(env_id)
    kwargs = {name: _with_seed(value, seed) for name, value in config.kwargs.items()} | kwargs
    if config.id.startswith("Compose/"):
        valid = [*arguments_of(config.id), "max_episode_steps"]
        for name in kwargs:
            _checks.choice("env argument", name, valid)
    env = gym.make(env_id, **kwargs)
    try:
        for wrapper in config.wrappers:
            wrap = _on_its_table if wrapper.name == "TabularEnv" else getattr(wrappers, wrapper.name)
            env = wrap(env, **wrapper.kwargs)
    except BaseException:
        env.close()
        raise
    return env


def on_recorded_env(measure: Callable[[Run, wrappers.RecordRegret, int], T]) -> Callable[[Run, int], T]:
    """Turns `measure(run, env, seed)` into a protocol's `run(run, seed)`, which makes the env and closes it."""

    def carry_out(run: Run, seed: int) -> T:
        with make_env(run.env, seed) as env:
            return measure(run, wrappers.RecordRegret(env), seed)

    return carry_out

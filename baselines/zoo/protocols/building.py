"""What protocols share: building envs, drawing goals, playing episodes, and trying a config out."""

import contextlib
import importlib
import math
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from baselines.zoo import algorithms
from baselines.zoo.schema import EnvConfig, Run
from compose_envs import _checks, wrappers
from compose_envs.wrappers.actor import Actor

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


def _check_id(env_id: str) -> None:
    """Imports the well-known package that registers an id."""
    for prefix, package in _REGISTERED_BY.items():
        if env_id.startswith(prefix):
            importlib.import_module(package)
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
    return algorithms.parameters(gym.envs.registration.load_env_creator(gym.spec(name).entry_point))  # type: ignore[arg-type]


def make_env(config: EnvConfig | None, seed: int, **kwargs: Any) -> Any:
    if config is None:
        raise ValueError("This protocol needs an `env`.")
    _check_id(config.id)
    kwargs = {name: _with_seed(value, seed) for name, value in config.kwargs.items()} | kwargs
    if config.id.startswith("Compose/"):
        valid = [*arguments_of(config.id), "max_episode_steps"]
        for name in kwargs:
            _checks.choice("env argument", name, valid)
    env = gym.make(config.id, **kwargs)
    try:
        for wrapper in config.wrappers:
            env = getattr(wrappers, wrapper.name)(env, **wrapper.kwargs)
    except BaseException:
        env.close()
        raise
    return env


def trial_model(run: Run, env: Any) -> Any:
    """The run's model, built with as little pre-training as can be."""
    return algorithms.build(run, env, 0, phase_one_steps=1000, phase_one_epochs=1, buffer_size=100)


@contextlib.contextmanager
def tried(run: Run) -> Iterator[Any]:
    with make_env(run.env, 0) as env:
        yield trial_model(run, env)


def check_tabular(run: Run, *needs: str) -> Any:
    """`needs` are attributes that the inner env must have. Returns the trial model, whose env has been closed."""
    with tried(run) as model:
        if not hasattr(model, "learn_episodes"):
            raise ValueError(f"The protocol {run.protocol} is for tabular agents. For {run.algo}, use `train`.")
        env = model.env.envs[0]
        if not all(hasattr(env.unwrapped, name) for name in needs):
            raise ValueError(f"The protocol {run.protocol} does not suit {env.spec.id if env.spec else env}.")
        wrappers.RecordRegret(env)
    return model


def draw_tasks(env: Any, n_tasks: int, seed: int, without: Any = ()) -> list[dict[str, Any]]:
    """Starts and goals, uniform over the cells connected to the env's start. They are the same for every arm."""
    grid, rng = env.unwrapped, np.random.default_rng([seed, 2])
    regions = grid.layout._regions
    states = np.setdiff1d(np.flatnonzero(regions == regions[grid.mdp._starts.states[0]]), without)
    pairs = (rng.choice(states, 2, replace=False) for _ in range(n_tasks))
    return [{"start": grid.cell_of(start), "goal": grid.cell_of(goal)} for start, goal in pairs]


def sum_until(times: np.ndarray, events: Any, amounts: Any) -> np.ndarray:
    """For each of `times`, the sum of the amounts whose events have come by then."""
    order = np.argsort(events, kind="stable")
    totals = np.append(0.0, np.cumsum(np.asarray(amounts, float)[order]))
    return totals[np.searchsorted(np.sort(events), times, "right")]


def binned(values: Any, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A curve of means over `width` episodes."""
    starts = np.arange(0, len(values), width)
    ends = np.append(starts[1:], len(values))
    return ends, np.add.reduceat(np.asarray(values, float), starts) / (ends - starts)


def macro_extras(model: Any, favourite: int) -> dict[str, np.ndarray]:
    """What the report needs to draw the tree of one macro."""
    macros = model._macros
    lengths = macros.lengths[: macros.filled[0]]
    names = getattr(model.env.unwrapped.envs[0].unwrapped, "_action_names", range(macros.n_primitives))
    return {
        "macro_steps": macros.steps[: len(lengths), : lengths.max()].astype(np.int16),
        "macro_lengths": lengths,
        "macro_parents": macros.parents[: len(lengths)],
        "macro_root": np.array(favourite),
        "action_names": np.array(list(map(str, names))),
    }


def landmark_extras(grid: Any, states: np.ndarray, q: np.ndarray) -> dict[str, np.ndarray]:
    """What the report needs to draw landmarks' values and policies."""
    return {"walls": grid.layout.symbols == "#", "landmarks": states, "landmark_q": q.astype(np.float32)}


def env_for(model: Any, env: gym.Env) -> gym.Env:
    """`env` with the model's own wrapper, if it has one."""
    return model.wrap_env(env) if hasattr(model, "wrap_env") else env


def play(model: Any, env: gym.Env, limit: float = math.inf) -> tuple[float, list[dict[str, Any]]]:
    """One greedy episode of at most `limit` decisions: its return, and each decision's info."""
    actor, (observation, info) = Actor(model, env), env.reset()
    total, infos, done = 0.0, list[dict[str, Any]](), False
    while not done and len(infos) < limit:
        observation, reward, terminated, truncated, info = env.step(actor.act(observation, info))
        total, done = total + float(reward), terminated or truncated
        infos.append(info)
    return total, infos

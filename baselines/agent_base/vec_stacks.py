"""Putting an agent's own wrapper at the bottom of a user's stack of `VecEnv`s, which is left as it is."""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper

from baselines.table_vec_env import TableVecEnv

Wrap = Callable[[gym.Env], gym.Env]


def layers_of(env: object) -> Iterator[VecEnvWrapper]:
    """Yield the wrappers, outermost first."""
    while isinstance(env, VecEnvWrapper):
        yield env
        env = env.venv


def first_of(batch: Any) -> Any:
    """Return the first env's observation."""
    if isinstance(batch, dict):
        return {key: first_of(part) for key, part in batch.items()}
    return tuple(map(first_of, batch)) if isinstance(batch, tuple) else batch[0]


class _Remote(gym.Env):
    """One env of a `VecEnv` that has them in other processes. Only so can it take a step that the others do not."""

    def __init__(self, envs: VecEnv, index: int) -> None:
        self._envs, self._index = envs, index
        self.observation_space, self.action_space = envs.observation_space, envs.action_space
        self.render_mode = envs.render_mode
        if envs.has_attr("n_primitives"):
            raise ValueError("This agent adds its own extended actions. Pass envs that have none.")
        # A grid's copy, which takes the same reset options, tells an agent the map and the goal.
        self._grid = envs.get_attr("unwrapped", index)[0] if envs.has_attr("observation_at") else None
        if envs.has_attr("action_masks"):
            self.action_masks = functools.partial(self._call, "action_masks")

    @property
    def unwrapped(self) -> gym.Env:
        return self._grid or self

    def _call(self, name: str, *args: object, **kwargs: object) -> Any:
        return self._envs.env_method(name, *args, indices=self._index, **kwargs)[0]

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if self._grid:
            self._grid.reset(options=options)
        return self._call("reset", seed=seed, **({"options": options} if options else {}))

    def step(self, action: object) -> Any:
        return self._call("step", action)

    def render(self) -> Any:
        return self._call("render")

    def close(self) -> None:
        self._envs.close()


def envs_under(env: gym.Env | VecEnv) -> list[gym.Env]:
    """Return the Gymnasium envs at the bottom. A `TableVecEnv` has one for all its copies."""
    if isinstance(env, gym.Env):
        return [env]
    base = env.unwrapped
    if isinstance(base, TableVecEnv):
        return [base.shared_env]
    if type(base) is DummyVecEnv:
        return base.envs
    if type(base) is SubprocVecEnv:
        return [_Remote(base, index) for index in range(base.num_envs)]
    raise ValueError(
        f"This agent steps each env by itself, which {type(base).__name__} does not allow. It takes a DummyVecEnv, a "
        "SubprocVecEnv or a TableVecEnv, under any wrappers."
    )


@functools.cache
def _over_other_envs(kind: type) -> type:
    """Return the class of a wrapper's double, which has the very same attributes but for these."""

    def pickle_the_original(double: Any, protocol: int) -> tuple:
        return operator.getitem, ([double.original], 0)

    members = {"__slots__": ("venv", "action_space", "original"), "__reduce_ex__": pickle_the_original}
    return type(kind.__name__, (kind,), members | {"__module__": kind.__module__})


def with_wrapper(env: VecEnv, wrap: Wrap) -> VecEnv:
    """Return the stack over wrapped envs. Its wrappers share their statistics and settings with the user's."""
    base: Any = env.unwrapped
    if isinstance(base, TableVecEnv):
        stack: Any = base.with_wrapper(wrap)
    else:
        stack = DummyVecEnv([functools.partial(wrap, one) for one in envs_under(env)])
    for layer in reversed(list(layers_of(env))):
        if layer.action_space != layer.venv.action_space:
            raise ValueError(f"{type(layer).__name__} changes the actions. Do that in a Gymnasium wrapper instead.")
        original: Any = layer.original if "original" in vars(type(layer)) else layer
        double: Any = object.__new__(_over_other_envs(original.__class__))
        double.__dict__ = vars(original)
        double.venv, double.action_space, double.original = stack, stack.action_space, original
        stack = double
    return stack

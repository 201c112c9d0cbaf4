"""What RL Zoo's YAML says about the envs around a model: how many, their wrappers, and normalisation."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecFrameStack, VecNormalize

from baselines.agent_base.agent import Agent
from baselines.agent_base.vec_stacks import first_of, layers_of
from baselines.zoo.config import python_text, rl_zoo
from baselines.zoo.config.schema import Run
from baselines.zoo.run.building.envs import make_env
from compose_envs import _checks

MAX_ENVS = 4096
VECTOR_KEYS = ("n_envs", "normalize", "vec_env_wrapper", "frame_stack")
KEYS = (*VECTOR_KEYS, "env_wrapper", "monitor_kwargs", "callback")
Call = tuple[type, dict[str, Any]]
Restore = Callable[[VecEnv], VecNormalize]  # it puts a stored normalizer around an env


def _calls(key: str, value: object, base: type) -> list[Call]:
    """Read a class's name, a mapping from one name to its arguments, or a list of either."""
    calls = []
    for item in [] if value is None else value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and len(item) != 1:
            raise ValueError(f"{key}: each class takes an entry of its own, with its arguments indented below it.")
        name, arguments = next(iter(item.items())) if isinstance(item, dict) else (item, None)
        calls.append((python_text.find_class(key, name, base), rl_zoo.mapping(key, arguments or {})))
    return calls


class EnvSetup:
    """It takes the `keys` out of a run's parameters. Its `run` has what is left for the model."""

    def __init__(self, run: Run, keys: Collection[str] = KEYS) -> None:
        given = run.params
        self.run = run.model_copy(update={"params": {key: given[key] for key in given if key not in keys}})
        self.n_envs = _checks.count("n_envs", given.get("n_envs", 1), 1, MAX_ENVS)
        self._monitor = rl_zoo.mapping("monitor_kwargs", given.get("monitor_kwargs") or {})
        self._wrappers = _calls("env_wrapper", given.get("env_wrapper"), gym.Wrapper)
        self._callbacks = _calls("callback", given.get("callback"), BaseCallback)
        self._vec_wrappers = _calls("vec_env_wrapper", given.get("vec_env_wrapper"), VecEnvWrapper)
        normalize = given.get("normalize") or False
        if normalize:
            discount = {"gamma": given["gamma"]} if "gamma" in given else {}
            arguments = {} if normalize is True else rl_zoo.mapping("normalize", normalize)
            self._vec_wrappers.append((VecNormalize, discount | arguments))
        if given.get("frame_stack") is not None:
            self._vec_wrappers.append((VecFrameStack, {"n_stack": _checks.count("frame_stack", given["frame_stack"])}))

    def callbacks(self) -> list[BaseCallback]:
        return [callback(**arguments) for callback, arguments in self._callbacks]

    def wrapped(self, env: gym.Env) -> gym.Env:
        for wrapper, arguments in self._wrappers:
            env = wrapper(env, **arguments)
        return env

    def _vectorised(self, envs: list[gym.Env], restore: Restore | None) -> VecEnv:
        return self.around(DummyVecEnv([lambda env=env: env for env in envs]), restore)  # type: ignore[misc]

    def around(self, vec_env: VecEnv, restore: Restore | None = None) -> VecEnv:
        """Return `vec_env` with the vector wrappers."""
        for wrapper, arguments in self._vec_wrappers:
            if restore and issubclass(wrapper, VecNormalize):
                vec_env = restore(vec_env)
            else:
                vec_env = wrapper(vec_env, **arguments)
        return vec_env

    @contextlib.contextmanager
    def training_env(
        self, seed: int, record: Callable[[gym.Env], gym.Env] | None = None, restore: Restore | None = None
    ) -> Iterator[gym.Env | VecEnv]:
        """`record` wraps each env below RL Zoo's wrappers."""
        with contextlib.ExitStack() as stack:
            envs = [stack.enter_context(make_env(self.run.env, seed)) for _ in range(self.n_envs)]
            envs = list(map(record, envs)) if record else envs
            if self.n_envs == 1 and not (self._wrappers or self._vec_wrappers or self._monitor):
                yield envs[0]
                return
            vec_env = self._vectorised([self.wrapped(Monitor(env, **self._monitor)) for env in envs], restore)
            stack.pop_all()
            with contextlib.closing(vec_env):
                yield vec_env

    def for_model(self, model: object, env: gym.Env) -> gym.Env:
        """Return `env` with RL Zoo's wrappers, and with the model's own unless `as_trained` will add that."""
        env = self.wrapped(env)
        if not isinstance(model, Agent) or (model.wraps_outside and self._vec_wrappers):
            return env
        return model.wrap_env(env)

    def as_trained(self, model: object, env: gym.Env, statistics: VecNormalize | Restore | None) -> gym.Env:
        """Return `env`, observed through the vector wrappers of the training, with their statistics frozen."""
        if not self._vec_wrappers:
            return env
        vec_env = self._vectorised([env], None if isinstance(statistics, VecNormalize) else statistics)
        for layer in layers_of(vec_env):
            if isinstance(layer, VecNormalize):
                layer.training = layer.norm_reward = False
                if isinstance(statistics, VecNormalize) and layer.norm_obs:
                    layer.obs_rms = statistics.obs_rms
        return _OneOf(model.wrap_env(vec_env) if isinstance(model, Agent) and model.wraps_outside else vec_env, env)


class _OneOf(gym.Wrapper):
    """A `VecEnv` of one env, as a Gymnasium env."""

    def __init__(self, vec_env: VecEnv, env: gym.Env) -> None:
        super().__init__(env)
        self._vec_env = vec_env
        self.observation_space = vec_env.observation_space

    def reset(self, *, seed: int | None = None, options: dict[str, object] | None = None) -> tuple[object, dict]:
        if seed is not None:
            self._vec_env.seed(seed)
        if options:
            self._vec_env.set_options(options)
        return first_of(self._vec_env.reset()), self._vec_env.unwrapped.reset_infos[0]

    def step(self, action: object) -> tuple[object, float, bool, bool, dict]:
        observations, rewards, dones, (info,) = self._vec_env.step(np.array([action]))
        truncated = bool(info["TimeLimit.truncated"])
        observation = info["terminal_observation"] if dones[0] else first_of(observations)
        return observation, float(rewards[0]), bool(dones[0]) and not truncated, truncated, info

"""What every agent adds to SB3's base class: an env that it may wrap itself, tasks, and versioned files."""

import json
import weakref
import zipfile
import zlib
from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium as gym
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, EvalCallback, ProgressBarCallback
from stable_baselines3.common.save_util import open_path
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecTransposeImage

from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of

FORMAT_VERSION = 1
A = TypeVar("A", bound="Agent")


def make_env(env: Any) -> Any:
    if not isinstance(env, str):
        return env
    if env.startswith("Compose/"):
        _checks.choice("env id", env, [name for name in gym.registry if name.startswith("Compose/")])
    return gym.make(env)


def gym_envs(env: Any, who: str) -> list[gym.Env]:
    """The Gymnasium envs in an env or a plain `DummyVecEnv`."""
    if type(env) is VecTransposeImage:
        env = env.venv
    if isinstance(env, gym.Env):
        return [env]
    if type(env) is not DummyVecEnv:
        raise ValueError(f"{who} needs a Gymnasium env or a plain DummyVecEnv, not {type(env).__name__}.")
    return env.envs


def callbacks_in(callback: BaseCallback) -> list[BaseCallback]:
    """A callback, and every one that lists hold below it."""
    children = callback.callbacks if type(callback) is CallbackList else []
    return [callback, *(found for child in children for found in callbacks_in(child))]


class StepsProgressBar(ProgressBarCallback):
    """SB3's bar counts calls, and this one primitive steps."""

    def _on_training_start(self) -> None:
        super()._on_training_start()
        self._shown = self.model.num_timesteps

    def _on_step(self) -> bool:
        self.pbar.update(self.model.num_timesteps - self._shown)
        self._shown = self.model.num_timesteps
        return True


class Agent(BaseAlgorithm if TYPE_CHECKING else object):  # type: ignore[misc]
    """A mixin that goes before the SB3 class."""

    _wraps_env = False

    def _wrapped(self, env: gym.Env) -> gym.Env:
        """The env with the agent's own wrapper."""
        return env

    def _own(self, env: Any) -> Any:
        """The env that SB3 gets."""
        env = make_env(env)
        if env is None or not self._wraps_env:
            return env
        wrapped = [self._wrap_once(one) for one in gym_envs(env, type(self).__name__)]
        return DummyVecEnv([lambda one=one: one for one in wrapped]) if isinstance(env, VecEnv) else wrapped[0]  # type: ignore[misc]

    def _wrap_once(self, env: gym.Env) -> gym.Env:
        own = self.__dict__.setdefault("_own_envs", weakref.WeakSet())
        if any(wrapper in own for wrapper in wrappers_of(env)):
            return env
        if options := self.__dict__.get("_task_options"):
            env.reset(options=options)
        env = self._wrapped(env)
        own.add(env)
        return env

    def wrap_env(self, env: gym.Env | str) -> gym.Env:
        """A second env, for evaluation, that shares the agent's macros or landmarks and follows its `new_task`."""
        return self._wrap_once(make_env(env))

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        super().set_env(self._own(env), force_reset)

    def new_task(self, **options: Any) -> None:
        """Start an episode with these reset options (`goal`, `start`, `task`), which hold from now on.

        A new goal makes the agent forget what it learnt about the last one.
        """
        if self.env is None:
            raise ValueError("The model has no env. Call set_env first.")
        options = {**options, "keep": True}
        training = {wrapper for env in getattr(self.env.unwrapped, "envs", ()) for wrapper in wrappers_of(env)}
        for env in set(self.__dict__.get("_own_envs", ())) - training:
            env.reset(options=options)
        self.env.set_options(options)
        self._last_obs = self.env.reset()
        self._task_options = self.__dict__.get("_task_options", {}) | options
        self._on_new_task("goal" in options)

    def _on_new_task(self, new_goal: bool) -> None:
        raise NotImplementedError

    def _init_callback(self, callback: Any, progress_bar: bool = False) -> BaseCallback:
        callback = super()._init_callback(callback)
        for found in callbacks_in(callback):
            if isinstance(found, EvalCallback) and self._wraps_env and found.eval_env.action_space != self.action_space:
                raise ValueError(
                    "The evaluation env lacks the agent's actions. Pass model.wrap_env(env) to EvalCallback."
                )
        return super()._init_callback([callback, StepsProgressBar()]) if progress_bar else callback

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_own_envs", "_reader"]

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        self.format_version = FORMAT_VERSION
        self.agent_class = next(c.__name__ for c in type(self).__mro__ if c.__module__.startswith("baselines."))
        super().save(path, exclude, include)

    @classmethod
    def load(
        cls: type[A],
        path: Any,
        env: Any = None,
        device: Any = "auto",
        custom_objects: dict[str, Any] | None = None,
        print_system_info: bool = False,
        force_reset: bool = True,
        **kwargs: Any,
    ) -> A:
        """As in SB3, whose files hold pickles: load only those that you trust."""
        cls._check_file(path)
        if env is not None:
            kwargs["n_envs"] = getattr(env, "num_envs", 1)
        model = super().load(path, None, device, custom_objects, print_system_info, **kwargs)
        if env is not None:
            model.set_env(env, force_reset)
            model.set_random_seed(model.seed)
        return model

    @classmethod
    def _check_file(cls, path: Any) -> None:
        file = open_path(path, "r", suffix="zip")
        try:
            archive = zipfile.ZipFile(file)
            data = json.loads(archive.read("data"))
            version, saved = data["format_version"], data["agent_class"]
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
            raise ValueError(f"{path} is not a whole model file of a compose-envs agent.") from None
        finally:
            if file is not path:
                file.close()
        if version > FORMAT_VERSION:
            raise ValueError(f"{path} has format_version {version}, so it needs a newer compose-envs.")
        if saved != next(c.__name__ for c in cls.__mro__ if c.__module__.startswith("baselines.")):
            raise ValueError(f"{path} holds a {saved}, not a {cls.__name__}. Use {saved}.load.")

"""What every agent adds to SB3's base class: an env that it may wrap itself, tasks, and versioned files."""

import copy
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback, EvalCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecTransposeImage

from baselines.agent_base import constructor, model_files
from baselines.agent_base.callbacks import StepsProgressBar, callbacks_in
from baselines.migrations import pickles
from compose_envs import _checks
from compose_envs.mdp.unwrap import wrappers_of

A = TypeVar("A", bound="Agent")
Structure = dict[str, np.ndarray]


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


def _pending(env: VecEnv) -> tuple[list[Any], list[Any]]:
    """The live lists of the seeds and the options for the next reset."""
    return env._seeds, env._options  # noqa: SLF001 (SB3 has no public way to read them)


def _move_pending(source: VecEnv, target: VecEnv) -> None:
    """Hand over the seeds and options that wait for the next reset."""
    seeds, options = _pending(source)
    target_seeds, target_options = _pending(target)
    for k in range(source.num_envs):
        if seeds[k] is not None:
            target_seeds[k], seeds[k] = seeds[k], None
        if options[k]:
            target_options[k], options[k] = options[k], {}


def _still_pending(pending: dict[str, Any], applied: dict[str, Any]) -> dict[str, Any]:
    """The reset options that `applied` does not replace, with their own `keep`."""
    rest = {name: value for name, value in pending.items() if name not in applied}
    return rest | {"keep": True} if rest and pending.get("keep") else rest


def _is_library_code(thing: object) -> bool:
    package = type(thing).__module__.partition(".")[0]
    return package in ("gymnasium", "stable_baselines3", "compose_envs", "baselines")


class Agent(BaseAlgorithm if TYPE_CHECKING else object):  # type: ignore[misc]
    """A mixin that goes before the SB3 class."""

    wraps_env = False
    is_always_on_cpu = False
    fixed_settings: tuple[str, ...] = ()  # the arguments of this class that `load` must not change
    _optional_structure: tuple[str, ...] = ()  # the parts of `get_structure` that the weights make sense without
    _users_env: VecEnv | None = None  # the user's VecEnv, where the agent steps its envs through another
    _last_obs: Any
    _is_at_file = False  # while saving or loading

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """Every argument of our agent's constructor, with its default."""
        return constructor.constructor_defaults(model_files.shipped_class(cls))

    def idle_arguments(self) -> dict[str, str]:
        """The arguments that can have no effect, given the others and the env, each with the reason."""
        return {}

    def _refuse_idle_arguments(self, names: Iterable[str]) -> None:
        """Raise if one of these is idle, and has been given another value than its default."""
        idle, defaults = self.idle_arguments(), self._defaults()
        for name in names:
            if name in idle and not np.array_equal(getattr(self, name), defaults[name]):
                _checks.no_effect(name, idle[name])

    @property
    def takes_single_steps(self) -> bool:
        """Whether every action is known to last one step. A user's env or wrapper may report durations of its own."""
        if self.env is None or not self.steps_in_process or self.env.has_attr("n_primitives"):
            return False
        env = self.env.unwrapped.envs[0]  # type: ignore[attr-defined]
        return all(map(_is_library_code, [*wrappers_of(env), env.unwrapped]))

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        """The env with the agent's own wrapper. An agent that overrides this also sets `wraps_env`."""
        return env

    @property
    def wrapped_envs(self) -> list[Any]:
        """Every env that has the agent's own wrapper: those that it trains on, and those from `wrap_env`."""
        return list(self.__dict__.get("_own_envs", ()))

    def _own(self, env: Any) -> Any:
        """The env that SB3 gets."""
        env = make_env(env)
        if env is None or not self.wraps_env:
            return env
        given = gym_envs(env, type(self).__name__)
        wrapped = [self._wrap_once(one) for one in given]
        if env is not self.__dict__.get("env"):
            self._users_env = None
        if wrapped == given:
            return env
        if not isinstance(env, VecEnv):
            return wrapped[0]
        own = DummyVecEnv([lambda one=one: one for one in wrapped])  # type: ignore[misc]
        self._users_env = env.unwrapped
        _move_pending(self._users_env, own)
        return own

    @property
    def steps_in_process(self) -> bool:
        """Whether the agent has an env whose Gymnasium envs are in `env.envs`."""
        return self.env is not None and isinstance(self.env.unwrapped, DummyVecEnv)

    def _require_env(self) -> None:
        if self.env is None:
            raise ValueError("The model has no env. Call set_env first.")

    def _take_pending(self) -> None:
        if self._users_env is not None and self.env is not None:
            _move_pending(self._users_env, self.env.unwrapped)

    def _starts_anew(self, reset_num_timesteps: bool) -> bool:
        """Whether `learn` begins with a reset. It must if options wait for one, since no later reset takes them."""
        self._take_pending()
        if self.env is not None and any(_pending(self.env.unwrapped)[1]):
            self._last_obs = None
        return reset_num_timesteps or self._last_obs is None

    def _wrap_once(self, env: gym.Env) -> gym.Env:
        own = self.__dict__.setdefault("_own_envs", weakref.WeakSet())
        if any(wrapper in own for wrapper in wrappers_of(env)):
            return env
        if options := self.__dict__.get("_task_options"):
            env.reset(options=options)
        env = self.add_wrapper(env)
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
        self._require_env()
        assert self.env is not None
        options = {**options, "keep": True}
        training = {wrapper for env in getattr(self.env.unwrapped, "envs", ()) for wrapper in wrappers_of(env)}
        for env in set(self.wrapped_envs) - training:
            env.reset(options=options)
        self._take_pending()
        pending = [_still_pending(one, options) for one in _pending(self.env.unwrapped)[1]]
        self.env.set_options(options)
        self._last_obs = self.env.reset()
        if any(pending):  # in a reset of their own, since they need not be kept
            self.env.set_options(pending)
            self._last_obs = self.env.reset()
        if (normalizer := self.get_vec_normalize_env()) is not None:
            self._last_original_obs = normalizer.get_original_obs()
        self._task_options = self.__dict__.get("_task_options", {}) | options
        self._on_new_task(any("goal" in one for one in [options, *pending]))

    def _on_new_task(self, new_goal: bool) -> None:
        raise NotImplementedError

    def restart_episode(self) -> None:
        """Abandon the episode that is going on, and reset the env."""
        self._last_obs = self.env.reset()  # type: ignore[union-attr, assignment]
        self._on_reset()

    def _on_reset(self) -> None:
        raise NotImplementedError

    def set_random_seed(self, seed: int | None = None) -> None:
        self._take_pending()
        super().set_random_seed(seed)

    def dump_logs(self) -> None:
        if self.ep_info_buffer is None:
            raise ValueError("There is nothing to log yet. Call learn first.")
        self._write_logs()

    def _write_logs(self) -> None:
        super().dump_logs()

    def _init_callback(self, callback: Any, progress_bar: bool = False) -> BaseCallback:
        callback = super()._init_callback(callback)
        for found in callbacks_in(callback):
            if isinstance(found, EvalCallback) and self.wraps_env and found.eval_env.action_space != self.action_space:
                raise ValueError(
                    "The evaluation env lacks the agent's actions. Pass model.wrap_env(env) to EvalCallback."
                )
        return super()._init_callback([callback, StepsProgressBar()]) if progress_bar else callback

    def get_structure(self) -> Structure:
        """What gives the weights their meaning, such as the macros that the actions stand for."""
        return {}

    def set_structure(self, structure: Structure) -> None:
        """Take over another agent's, or raise RuntimeError, as torch does for weights that do not fit."""

    def _on_new_parameters(self, new_structure: bool) -> None:
        """Called after `set_parameters`."""

    def get_parameters(self) -> dict[str, dict]:
        """As in SB3. An entry `structure` holds the macros, landmarks, contexts and masks, where there are any."""
        parameters = super().get_parameters()
        if not self._is_at_file and (structure := self.get_structure()):  # a file has it among the attributes
            parameters["structure"] = {name: torch.from_numpy(np.array(part)) for name, part in structure.items()}
        return parameters

    def set_parameters(self, load_path_or_dict: Any, exact_match: bool = True, device: Any = "auto") -> None:
        """As in SB3. A file of this agent's is read as `load` reads it, so it must be one that you trust."""
        given = load_path_or_dict
        device = "cpu" if self.is_always_on_cpu else device
        saved_by = None if isinstance(given, dict) else model_files.read_attributes(given).get("agent_class")
        if saved_by == model_files.stored_name(type(self)):
            # Without a seed and on the CPU, loading touches only the generator that new networks draw from.
            with torch.random.fork_rng(devices=[]):
                given = model_files.loadable(type(self)).load(given, device="cpu", seed=None).get_parameters()
        if isinstance(given, dict) and "structure" in given:
            before = copy.deepcopy(self.get_parameters())
            try:
                changed = self._set_all(given, exact_match, device)
            except (RuntimeError, ValueError):
                self._set_all(before, True, device)
                raise
        else:
            if exact_match and not self._is_at_file:
                self._refuse_bare_weights()
            super().set_parameters(given, exact_match, device)
            changed = False
        if not self._is_at_file:
            self._on_new_parameters(changed)

    def _refuse_bare_weights(self) -> None:
        if needed := [name for name in self.get_structure() if name not in self._optional_structure]:
            raise ValueError(
                f"These parameters have no `structure` ({', '.join(needed)}), so this agent would misread them. Pass "
                "all of the other agent's get_parameters(), or exact_match=False to keep this agent's own structure."
            )

    def _set_all(self, parameters: dict[str, Any], exact_match: bool, device: Any) -> bool:
        """Returns whether the structure has changed."""
        weights, own = dict(parameters), self.get_structure()
        structure = {name: part.cpu().numpy().copy() for name, part in weights.pop("structure", {}).items()}
        same = own.keys() == structure.keys() and all(np.array_equal(own[name], structure[name]) for name in own)
        try:
            if not same:
                self.set_structure(structure)
        except KeyError as error:
            raise RuntimeError(f"The structure does not fit this agent: it has no {error}.") from None
        super().set_parameters(weights, exact_match, device)
        return not same

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_own_envs", "_users_env", "_reader", "_is_at_file"]

    def save(self, path: Any, exclude: Any = None, include: Any = None) -> None:
        """Write the model as a zip file, which `load` opens. If that fails, an old file of that name stays whole."""
        self.format_version, self.agent_class = model_files.FORMAT_VERSION, model_files.stored_name(type(self))
        self._is_at_file = True
        try:
            with model_files.written_whole(path, ".zip") as file:
                super().save(file, exclude, include)
        finally:
            self._is_at_file = False

    def _check_n_envs(self, n_envs: int) -> None:
        """Refuse a number of envs that the agent cannot learn on."""

    def _seed_after_load(self, is_new_seed: bool) -> None:
        self.set_random_seed(self.seed)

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
        attributes, replaced = model_files.checked_attributes(path, cls), custom_objects or {}
        kept = {name: value for name, value in attributes.items() if name not in replaced}
        objects = pickles.unpickled(kept) | replaced
        upgraded, retired = model_files.upgraded_attributes(attributes, objects)
        saved = {name: value for name, value in (attributes | upgraded).items() if name not in retired}
        changes = cls._checked_changes(kwargs, replaced, saved)
        kwargs |= changes
        device = "cpu" if cls.is_always_on_cpu else device
        if env is not None:
            kwargs["n_envs"] = getattr(env, "num_envs", 1)
        model = super().load(path, None, device, objects, print_system_info, _is_at_file=True, **upgraded | kwargs)
        for name in retired:
            delattr(model, name)
        is_new_seed = "seed" in kwargs or "seed" in replaced
        return cls._finish_loading(model, env, force_reset, is_new_seed, changes)

    @classmethod
    def _checked_changes(
        cls, keywords: dict[str, Any], custom_objects: dict[str, Any], saved: dict[str, Any]
    ) -> dict[str, Any]:
        """The saved attributes that `load` is to change, with their values as the constructor would take them."""
        shipped = model_files.shipped_class(cls)
        defaults = cls._defaults()
        settings = [name for name in defaults if name in saved]
        if cls is not shipped:  # a user's subclass may read attributes of its own
            settings += [*saved, *(name for name in dir(cls) if not hasattr(shipped, name))]
        changes = constructor.changes_on_load(keywords, custom_objects, saved, settings, cls.fixed_settings)
        changes = {name: value for name, value in changes.items() if name in saved or name in settings}
        given = {name: value for name, value in changes.items() if name in defaults}
        if not given:
            return changes
        policy = next(iter(cls.policy_aliases))
        blank = model_files.loadable(cls)(policy, None, device="cpu", _init_setup_model=False, **given)
        return changes | {name: getattr(blank, name, value) for name, value in given.items()}

    def _finish_loading(self: A, env: Any, force_reset: bool, is_new_seed: bool, changed: Iterable[str]) -> A:
        self._is_at_file = False
        self._check_n_envs(self.n_envs)
        if env is not None:
            self.set_env(env, force_reset)
        self._refuse_idle_arguments(changed)
        self._seed_after_load(is_new_seed)
        return self

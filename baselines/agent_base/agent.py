"""The base of every agent: it may wrap its envs itself, and it starts new tasks in them."""

import functools
import weakref
from typing import Any, TypeVar, overload

import gymnasium as gym
from stable_baselines3.common.callbacks import BaseCallback, EvalCallback
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.type_aliases import GymEnv, MaybeCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecTransposeImage

from baselines.agent_base.callbacks import StepsProgressBar, callbacks_in
from baselines.agent_base.stored_agent import StoredAgent
from baselines.agent_base.vec_stacks import envs_under, with_wrapper
from compose_envs._registration import checked_id
from compose_envs.mdp.unwrap import wrappers_of

E = TypeVar("E", bound=GymEnv | None)
Options = dict[str, object]


def make_env(env: E | str) -> E | gym.Env:
    """Return the env that an id names. Anything else is returned as it is."""
    return gym.make(checked_id(env)) if isinstance(env, str) else env


def gym_envs(env: GymEnv | None, who: str) -> list[gym.Env]:
    """Return the Gymnasium envs in an env or a plain `DummyVecEnv`."""
    if isinstance(env, VecTransposeImage):
        env = env.venv
    if isinstance(env, gym.Env):
        return [env]
    if type(env) is not DummyVecEnv:
        raise ValueError(f"{who} needs a Gymnasium env or a plain DummyVecEnv, not {type(env).__name__}.")
    return env.envs


def _pending(env: VecEnv) -> tuple[list[int | None], list[Options]]:
    """Return the live lists of the seeds and the options for the next reset."""
    return env.unwrapped._seeds, env.unwrapped._options  # noqa: SLF001 (SB3 has no public way to read them)


def _move_pending(source: VecEnv, target: VecEnv) -> None:
    seeds, options = _pending(source)
    target_seeds, target_options = _pending(target)
    for k in range(source.num_envs):
        if seeds[k] is not None:
            target_seeds[k], seeds[k] = seeds[k], None
        if options[k]:
            target_options[k], options[k] = options[k], {}


def _still_pending(pending: Options, applied: Options) -> Options:
    """Return the reset options that `applied` does not replace, with their own `keep`."""
    rest = {name: value for name, value in pending.items() if name not in applied}
    return rest | {"keep": True} if rest and pending.get("keep") else rest


def _is_library_code(thing: object) -> bool:
    package = type(thing).__module__.partition(".")[0]
    return package in ("gymnasium", "stable_baselines3", "compose_envs", "baselines")


class Agent(StoredAgent):
    """Among an agent's base classes, this goes before SB3's algorithm."""

    wraps_env = False
    wraps_outside = False  # whether its wrapper goes outside those of a `VecEnv`, and not beneath them
    _users_env: VecEnv | None = None  # the user's VecEnv, where the agent steps its envs through another
    _task_options: Options = {}
    _last_obs: Any

    @functools.cached_property
    def _own_envs(self) -> weakref.WeakSet[gym.Env]:
        return weakref.WeakSet()

    @property
    def _local_envs(self) -> list[gym.Env]:
        inner = self.env and self.env.unwrapped
        return inner.envs if isinstance(inner, DummyVecEnv) else []

    @property
    def steps_in_process(self) -> bool:
        """Tell whether the agent has an env whose Gymnasium envs are in `env.envs`."""
        return bool(self._local_envs)

    @property
    def takes_single_steps(self) -> bool:
        """Tell whether every action is known to last one step. A user's env or wrapper may report other durations."""
        if not self.steps_in_process or self._require_env().has_attr("n_primitives"):
            return False
        env = self._local_envs[0]
        return all(map(_is_library_code, [*wrappers_of(env), env.unwrapped]))

    @property
    def wrapped_envs(self) -> list[Any]:
        """Return every env that has the agent's own wrapper: those that it trains on, and those from `wrap_env`."""
        return list(self._own_envs)

    def add_wrapper(self, env: gym.Env) -> gym.Env:
        """Return the env with the agent's own wrapper. An agent that overrides this also sets `wraps_env`."""
        return env

    @overload
    def wrap_env(self, env: gym.Env | str) -> gym.Env: ...
    @overload
    def wrap_env(self, env: VecEnv) -> VecEnv: ...
    def wrap_env(self, env: GymEnv | str) -> GymEnv:
        """Return an env for evaluation, which shares the agent's macros or landmarks and follows its `new_task`.

        It also takes a `VecEnv`, and then returns one.
        """
        made = make_env(env)
        if isinstance(made, VecEnv):
            return self._wrap_vec_env(made)
        if self._is_own(made):
            return made
        if self._task_options:
            made.reset(options=self._task_options)
        made = self.add_wrapper(made)
        self._own_envs.add(made)
        return made

    def _is_own(self, env: gym.Env) -> bool:
        return any(wrapper in self._own_envs for wrapper in wrappers_of(env))

    def _wrap_vec_env(self, env: VecEnv) -> VecEnv:
        if not self.wraps_env or all(map(self._is_own, envs_under(env))):
            return env
        own = with_wrapper(env, self.wrap_env)
        _move_pending(env, own)
        return own

    def _own(self, env: GymEnv | str | None) -> Any:
        """Return the env that SB3 gets."""
        env = make_env(env)
        if env is None or not self.wraps_env:
            return env
        own = self.wrap_env(env)
        if env is not vars(self).get("env"):
            base = env.unwrapped
            self._users_env = base if isinstance(base, VecEnv) and base is not own.unwrapped else None
        return own

    def set_env(self, env: GymEnv | str, force_reset: bool = True) -> None:
        super().set_env(self._own(env), force_reset)

    def _require_env(self) -> VecEnv:
        if self.env is None:
            raise ValueError("The model has no env. Call set_env first.")
        return self.env

    def _take_pending(self) -> None:
        if self._users_env is not None and self.env is not None:
            _move_pending(self._users_env, self.env)

    def _pending_options(self) -> list[Options]:
        self._take_pending()
        return _pending(self._require_env())[1]

    def _starts_anew(self, reset_num_timesteps: bool) -> bool:
        """Tell whether `learn` begins with a reset. It must if options wait for one, as no later reset takes them."""
        if any(self._pending_options()):
            self._last_obs = None
        return reset_num_timesteps or self._last_obs is None

    def new_task(self, **options: object) -> None:
        """Start an episode with these reset options (`goal`, `start`, `task`), which hold from now on.

        A new goal makes the agent forget what it learnt about the last one.
        """
        env = self._require_env()
        options["keep"] = True
        in_training = {wrapper for one in self._local_envs for wrapper in wrappers_of(one)}
        for other in set(self._own_envs) - in_training:
            other.reset(options=options)
        pending = [_still_pending(one, options) for one in self._pending_options()]
        env.set_options(options)
        self._last_obs = env.reset()
        if any(pending):  # in a reset of their own, since they need not be kept
            env.set_options(pending)
            self._last_obs = env.reset()
        if (normalizer := self.get_vec_normalize_env()) is not None:
            self._last_original_obs = normalizer.get_original_obs()
        self._task_options = self._task_options | options
        self._on_new_task(any("goal" in one for one in [options, *pending]))

    def _on_new_task(self, new_goal: bool) -> None:
        raise NotImplementedError

    def restart_episode(self) -> None:
        """Abandon the episode that is going on, and reset the env."""
        self._last_obs = self._require_env().reset()
        self._on_reset()

    def _on_reset(self) -> None:
        raise NotImplementedError

    def set_random_seed(self, seed: int | None = None) -> None:
        self._take_pending()
        super().set_random_seed(seed)

    def dump_logs(self) -> None:
        if self.ep_info_buffer is None:
            raise ValueError("There is nothing to log yet. Call learn first.")
        OffPolicyAlgorithm.dump_logs(self)  # type: ignore[arg-type]  # it also suits an agent without a buffer

    def _init_callback(self, callback: MaybeCallback, progress_bar: bool = False) -> BaseCallback:
        callback = super()._init_callback(callback)
        for found in callbacks_in(callback):
            if isinstance(found, EvalCallback) and self.wraps_env and found.eval_env.action_space != self.action_space:
                raise ValueError(
                    "The evaluation env lacks the agent's actions. Pass model.wrap_env(env) to EvalCallback."
                )
        return super()._init_callback([callback, StepsProgressBar()]) if progress_bar else callback

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_own_envs", "_users_env", "_reader"]

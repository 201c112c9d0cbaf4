"""The base of the Q-table agents: SB3's interface over a rule and the two loops."""

import time
import warnings
from typing import Any, TypeVar

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import safe_mean

from baselines.common.agent import Agent
from baselines.common.feedback import MaskReader
from baselines.tabular.compiled_loop import CompiledLoop, obstacle, unknown_callback
from baselines.tabular.episodes import NEVER, Episodes, Session
from baselines.tabular.policy import TablePolicy
from baselines.tabular.stepped_loop import SteppedLoop
from baselines.tabular.tables import GENERATORS, Tables
from compose_envs import _checks
from compose_envs.mdp.unwrap import time_limit_of

T = TypeVar("T", bound="TabularAgent")
MAX_TEST_STEPS = 10_000_000
_USUAL_TEST_LIMIT = 10_000


class Loop(str):
    """ "compiled" or "stepped", with the `reason`."""

    reason = ""

    def __repr__(self) -> str:
        return f"{self} ({self.reason})"


class TabularAgent(Tables, Agent, BaseAlgorithm):
    """
    :param compiled: False forces the stepped loop. After training, `loop` says which ran, and `loop.reason` why.
    :param is_success: as in `Reflection`.
    """

    policy_aliases = {"TablePolicy": TablePolicy}
    policy: TablePolicy

    def __init__(
        self,
        policy: Any,
        env: Any,
        learning_rate: Any,
        compiled: bool = True,
        is_success: Any = None,
        seed: int | None = None,
        verbose: int = 0,
        tensorboard_log: str | None = None,
        stats_window_size: int = 100,
        device: Any = "cpu",
        _init_setup_model: bool = True,
    ) -> None:
        if policy is not TablePolicy:
            _checks.choice("policy", policy, self.policy_aliases)
        self.compiled, self.is_success = _checks.flag("compiled", compiled), is_success
        seed = None if seed is None else _checks.count("seed", seed, 0, 2**32 - 1)
        self._check_n_envs(getattr(env, "num_envs", 1))
        if _init_setup_model and str(device) not in ("cpu", "auto"):
            _checks.no_effect("device", "a table is always on the CPU")
        window = _checks.count("stats_window_size", stats_window_size)
        BaseAlgorithm.__init__(
            self, policy, self._own(env), learning_rate, None, window, tensorboard_log, verbose, "cpu", seed=seed
        )
        self.loop: Loop | None = None
        self._seed_streams(seed)
        self._ongoing = np.zeros(5)
        self._chunk = 4096
        if _init_setup_model:
            if env is None:
                raise ValueError("env must be a Gymnasium env, a VecEnv or an id.")
            if not isinstance(self.action_space, spaces.Discrete):
                raise ValueError(f"A table needs Discrete actions, not {self.action_space}.")
            self._describe_env()
            self._setup_model()

    def _setup_model(self) -> None:
        if not callable(self.learning_rate):
            _checks.number("learning_rate", self.learning_rate, 0, 1)
        self._setup_lr_schedule()
        super().set_random_seed(self.seed)
        self.policy = TablePolicy(self.observation_space, self.action_space, self.predict)
        self._allocate()
        self._rule()

    def _check_n_envs(self, n_envs: int) -> None:
        if n_envs > 1:
            raise ValueError(f"{type(self).__name__} learns on one env, not {n_envs}. Run seeds in parallel instead.")

    def _seed_streams(self, seed: int | None) -> None:
        self._entropy = np.random.SeedSequence(seed).entropy
        self._test_rng = np.random.default_rng([self._entropy, 3])  # type: ignore[list-item]

    def set_random_seed(self, seed: int | None = None) -> None:
        """As in SB3, and also for the agent's own exploration, its tests and the initial values still to be drawn."""
        if seed is not None:
            super().set_random_seed(_checks.count("seed", seed, 0, 2**32 - 1))
            self._seed_streams(seed)
            self._reseed_generators()

    def _seed_after_load(self, is_new_seed: bool) -> None:
        """Without a new seed, exploration goes on with the random numbers that it would have had."""
        if is_new_seed:
            self.set_random_seed(self.seed)
        else:
            super().set_random_seed(self.seed)

    def set_parameters(self, load_path_or_dict: Any, exact_match: bool = True, device: Any = "auto") -> None:
        """Copies what has been learnt. The agent keeps its own random numbers, so copies explore apart."""
        lacks_structure = isinstance(load_path_or_dict, dict) and "structure" not in load_path_or_dict
        if lacks_structure and exact_match and not self._is_at_file and (needed := self._get_structure()):
            warnings.warn(
                f"These parameters have no `structure` ({', '.join(needed)}), so the agent reads the tables by its "
                "own. To copy another agent, pass all of its get_parameters().",
                stacklevel=2,
            )
        own = {} if self._is_at_file else {name: self.policy.arrays[name].copy() for name in GENERATORS}
        super().set_parameters(load_path_or_dict, exact_match, device)
        for name, state in own.items():
            self.policy.arrays[name][:] = state

    def set_env(self, env: Any, force_reset: bool = True) -> None:
        super().set_env(env, force_reset or env is not self.env)
        self._check_env()

    def _on_reset(self) -> None:
        self._ongoing = np.zeros(5)
        self._forget_episode()
        self._note_mask(self._row(self._last_obs), MaskReader(self.env).current()[0])  # type: ignore[arg-type]

    def _on_new_task(self, new_goal: bool) -> None:
        if new_goal:
            self._forget_task()
        self._on_reset()

    def _pick_loop(self, reason: str | None = None) -> CompiledLoop | SteppedLoop:
        if self.env is None:
            raise ValueError("The model has no env. Call set_env first.")
        reason = obstacle(self) or reason
        self.loop = Loop("stepped" if reason else "compiled")
        self.loop.reason = reason or "the env, its wrappers and the callbacks are all known"
        return SteppedLoop(self) if reason else CompiledLoop(self)

    def _train(self, session: Session, callback: Any, name: str, reset_num_timesteps: bool, progress_bar: bool) -> None:
        if self.env is None:
            raise ValueError("The model has no env. Call set_env first.")
        resets = reset_num_timesteps or self._last_obs is None
        quiet = not (self._custom_logger or self.verbose or self.tensorboard_log)
        if quiet:  # SB3 would make a temporary folder at each call
            self.set_logger(Logger(None, []))
        total_timesteps, callback = self._setup_learn(
            session.last_step, callback, reset_num_timesteps, name, progress_bar
        )
        self._custom_logger &= not quiet
        session.last_step = total_timesteps
        if resets:
            self._on_reset()
        callback.on_training_start(locals(), globals())
        try:
            callback.on_rollout_start()
            self._pick_loop(unknown_callback(callback)).train(session, callback)
            callback.on_rollout_end()
        except BaseException:
            self._last_obs = None  # the env may be half a step ahead
            raise
        finally:
            callback.on_training_end()
        self._check_finite()

    def learn(
        self: T,
        total_timesteps: int,
        callback: Any = None,
        log_interval: int | None = 100,
        tb_log_name: str | None = None,
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
    ) -> T:
        """As in SB3, in primitive steps. The compiled loop logs at most once for each chunk of steps."""
        session = Session(_checks.count("total_timesteps", total_timesteps, 0, NEVER), log_interval=log_interval)
        self._train(session, callback, tb_log_name or type(self).__name__, reset_num_timesteps, progress_bar)
        return self

    def _test_limit(self, limit: int | None) -> int:
        if limit is None:
            env = getattr(self.env, "envs", [None])[0]
            limit = min(time_limit_of(env) or _USUAL_TEST_LIMIT, MAX_TEST_STEPS)  # type: ignore[arg-type]
        return _checks.count("A test's limit", limit, 1, MAX_TEST_STEPS)

    def learn_episodes(
        self, n_episodes: int, test_every: int | None = None, test_limit: int | None = None, callback: Any = None
    ) -> Episodes:
        """Go on for `n_episodes`, with a greedy test after every `test_every` of them, cut at `test_limit` steps."""
        if callable(self.learning_rate):
            _checks.no_effect("The learning rate's schedule", "it runs over the steps that you give to learn")
        every = NEVER if test_every is None else _checks.count("test_every", test_every)
        session = Session(
            NEVER, _checks.count("n_episodes", n_episodes, 0, NEVER - 1), every, self._test_limit(test_limit)
        )
        self._train(session, callback, type(self).__name__, False, False)
        return Episodes.from_records(session.records)._replace(tests=Episodes.from_records(session.test_records))

    def test(self, n_episodes: int = 1, limit: int | None = None) -> Episodes:
        """Greedy episodes, which leave the training env as it is."""
        loop, trained = self.loop, self._pick_loop()
        self.loop = loop
        return Episodes.from_records([trained.test(_checks.count("n_episodes", n_episodes), self._test_limit(limit))])

    def _count_episodes(self, count: int, log_interval: int | None) -> None:
        self._episode_num += count
        if log_interval and self._episode_num % log_interval < count:
            self.dump_logs()

    def _write_logs(self) -> None:
        seconds = max((time.time_ns() - self.start_time) / 1e9, 1e-9)
        if self.ep_info_buffer:
            self.logger.record("rollout/ep_rew_mean", safe_mean([info["r"] for info in self.ep_info_buffer]))
            self.logger.record("rollout/ep_len_mean", safe_mean([info["l"] for info in self.ep_info_buffer]))
        if self.ep_success_buffer:
            self.logger.record("rollout/success_rate", safe_mean(self.ep_success_buffer))  # type: ignore[arg-type]
        self.logger.record("time/episodes", self._episode_num, exclude="tensorboard")
        self.logger.record("time/fps", int((self.num_timesteps - self._num_timesteps_at_start) / seconds))
        self.logger.record("time/total_timesteps", self.num_timesteps, exclude="tensorboard")
        self.logger.dump(self.num_timesteps)

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "loop", "lr_schedule", "_known_rows"]

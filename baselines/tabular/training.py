"""A tabular agent's `learn` and `test`, and the SB3 accounts that both loops keep."""

import time
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import safe_mean

from baselines.agent_base.feedback import MaskReader
from baselines.rule_language.choosing import NONE
from baselines.tabular.acting import Acting
from baselines.tabular.loops.compiled_loop import CompiledLoop, Pace
from baselines.tabular.loops.obstacles import observes_in_order, obstacle, unknown_callback
from baselines.tabular.loops.session import NEVER, Episodes, Session, new_records
from baselines.tabular.loops.stepped_loop import SteppedLoop
from compose_envs import _checks, _interrupts
from compose_envs.mdp.unwrap import time_limit_of

T = TypeVar("T", bound="Training")
MAX_TEST_STEPS = 10_000_000
_USUAL_TEST_LIMIT = 10_000


class Loop(str):
    """ "compiled", "stepped" or "python", with the `reason`."""

    reason = ""

    def __repr__(self) -> str:
        return f"{self} ({self.reason})"


class Training(Acting if TYPE_CHECKING else object):  # type: ignore[misc]
    """A part of `TabularAgent`."""

    loop: Loop | None
    episode_record: np.ndarray  # of the training episode under way
    _pace: Pace
    _last_obs: Any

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

    def learn_episodes(
        self, n_episodes: int, test_every: int | None = None, test_limit: int | None = None, callback: Any = None
    ) -> Episodes:
        """Go on for `n_episodes`, with a greedy test after every `test_every` of them, cut at `test_limit` steps."""
        if callable(self.learning_rate):
            _checks.no_effect("A schedule for learning_rate", "it needs the number of steps that `learn` is given")
        if test_every is None and test_limit is not None:
            _checks.no_effect("test_limit", "there are no tests without test_every")
        session = Session(
            last_step=NEVER,
            n_episodes=_checks.count("n_episodes", n_episodes, 0, NEVER - 1),
            test_every=NEVER if test_every is None else _checks.count("test_every", test_every),
            test_limit=self._test_limit(test_limit),
        )
        self._train(session, callback, type(self).__name__, False, False)
        return Episodes.from_records(session.records)._replace(tests=Episodes.from_records(session.test_records))

    @_interrupts.reliable()
    def test(self, n_episodes: int = 1, limit: int | None = None) -> Episodes:
        """Greedy episodes, which leave the training env as it is."""
        _, loop = self._pick_loop()
        return Episodes.from_records([loop.test(_checks.count("n_episodes", n_episodes), self._test_limit(limit))])

    def _test_limit(self, limit: int | None) -> int:
        if limit is None:
            env_limit = time_limit_of(self.env.envs[0]) if self.steps_in_process else None  # type: ignore[union-attr]
            limit = min(env_limit or _USUAL_TEST_LIMIT, MAX_TEST_STEPS)
        return _checks.count("A test's limit", limit, 1, MAX_TEST_STEPS)

    def _pick_loop(self, callback_obstacle: str | None = None) -> tuple[Loop, CompiledLoop | SteppedLoop]:
        agent: Any = self
        self._require_env()
        self._make_room_for_every_context()
        self.runner.look_at_code_again()
        if self.runner.is_plain_python:
            name, reason = Loop("python"), "debug=True"
        elif found := obstacle(agent) or callback_obstacle:
            name, reason = Loop("stepped"), found
        else:
            name, reason = Loop("compiled"), "the env, its wrappers and the callbacks are all known"
        name.reason = reason
        return name, CompiledLoop(agent, self._pace) if name == "compiled" else SteppedLoop(agent)

    def _make_room_for_every_context(self) -> None:
        """The compiled loop cannot grow a table. The others do the same, so that a rule sees the same sizes in all."""
        inner, index = self.table_env(), self.row_index
        if inner is not None and index.has_contexts and observes_in_order(inner):
            is_unseen = index.rows_of_states(inner)[:: index.block] == NONE
            n_unseen = len(np.unique(inner.state_observer.first_alike[is_unseen]))
            if len(index.contexts) + n_unseen > self.tables.n_contexts:
                self.tables.resize(len(index.contexts) + n_unseen)

    @_interrupts.reliable()
    def _train(self, session: Session, callback: Any, name: str, reset_num_timesteps: bool, progress_bar: bool) -> None:
        self._require_env()
        resets = self._starts_anew(reset_num_timesteps)
        is_quiet = not (self._custom_logger or self.verbose or self.tensorboard_log)
        if is_quiet:  # SB3 would make a temporary folder at each call
            self.set_logger(Logger(None, []))
        session.last_step, callback = self._setup_learn(
            session.last_step, callback, reset_num_timesteps, name, progress_bar
        )
        self._custom_logger &= not is_quiet
        if resets:
            self._on_reset()
        total_timesteps = session.last_step  # SB3's progress bar reads it from the locals
        callback.on_training_start(locals(), globals())
        try:
            callback.on_rollout_start()
            self.loop, loop = self._pick_loop(unknown_callback(callback))
            loop.train(session, callback)
            callback.on_rollout_end()
        except BaseException:
            self._last_obs = None  # the env may be half a step ahead
            raise
        finally:
            callback.on_training_end()
        self._refuse_nan()

    def _refuse_nan(self) -> None:
        """A file that holds NaN would not load."""
        for name, array in self.tables.arrays.items():
            if array.dtype.kind == "f" and array.size and np.isnan(array.max()):
                raise ValueError(
                    f"The values in {name} have diverged to NaN. Lower the learning rate or the size of the rewards."
                )

    def _on_reset(self) -> None:
        self.episode_record = new_records(1)[0]
        self.tables.forget_episode()
        self.note_mask(self.row_of(self._last_obs), MaskReader(self.env).current()[0])  # type: ignore[arg-type]

    @property
    def last_observation(self) -> Any:
        """Where training goes on from, as a batch of one."""
        return self._last_obs

    @last_observation.setter
    def last_observation(self, observation: Any) -> None:
        self._last_obs = observation

    @property
    def current_learning_rate(self) -> Any:
        rate = self.learning_rate
        return rate(self._current_progress_remaining) if callable(rate) else rate

    def count_steps(self, steps: int, session: Session) -> None:
        self.num_timesteps += steps
        self._update_current_progress_remaining(self.num_timesteps, session.last_step)

    def count_episodes(self, records: np.ndarray, session: Session) -> None:
        session.add(records)
        self._episode_num += len(records)
        if session.log_interval and self._episode_num % session.log_interval < len(records):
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

"""The compiled loop, from outside: when it may run, and leaving the env as stepping would have."""

import math
import time
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from stable_baselines3.common.callbacks import (
    BaseCallback,
    CallbackList,
    CheckpointCallback,
    ConvertCallback,
    EvalCallback,
)
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from baselines.common.callbacks import StepsCheckpoint, StepsProgressBar, callbacks_in
from baselines.tabular import kernel, layers
from baselines.tabular.episodes import NEVER, Session
from baselines.tabular.kernel import DECISIONS, RETURN, START, STEPS, SUCCEEDED
from baselines.tabular.rules.choosing import NONE, FourMoves
from baselines.tabular.rules.q_rule import QRule
from compose_envs.envs import TabularEnv
from compose_envs.mdp.unwrap import time_limit_of, wrappers_of
from compose_envs.wrappers import RecordRegret
from compose_envs.wrappers.extended import MAX_DURATION, ExtendedActions, find_extended

if TYPE_CHECKING:
    from baselines.tabular.agent import TabularAgent

_KNOWN_CALLBACKS = (CallbackList, CheckpointCallback, EvalCallback, StepsCheckpoint, StepsProgressBar)
_EPISODES_IN_A_CHUNK = 20_000
_STEPS_IN_A_BATCH_OF_TESTS = 500_000
_CHUNK_SECONDS = 0.1  # what Ctrl-C and the progress bar may have to wait


def unknown_callback(callback: BaseCallback) -> str | None:
    for found in callbacks_in(callback):
        is_empty = type(found) is ConvertCallback and found.callback is None
        if not is_empty and type(found) not in _KNOWN_CALLBACKS:
            return f"the callback {type(found).__name__} must see every step"
    return None


def _unknown_wrapper(wrapper: Any) -> bool:
    if "step" in vars(wrapper) or "reset" in vars(wrapper):
        return True
    if isinstance(wrapper, ExtendedActions):
        return layers.layer_of(wrapper) is None or find_extended(wrapper.env) is not None
    if type(wrapper) is Monitor:
        return bool(wrapper.info_keywords or wrapper.reset_keywords)
    if type(wrapper) is TimeLimit:
        return find_extended(wrapper) is not None  # there it would count decisions
    return type(wrapper) not in (RecordRegret, OrderEnforcing, PassiveEnvChecker)


def obstacle(model: "TabularAgent") -> str | None:
    """Why the compiled loop cannot stand in for stepping, if it cannot."""
    if not model.compiled:
        return "compiled=False"
    if callable(model.learning_rate) or model.is_success is not None:
        return "a learning-rate schedule or is_success is Python code"
    if type(model.env) is not DummyVecEnv:
        return f"{type(model.env).__name__} is not a plain DummyVecEnv"
    env: Any = model.env.envs[0]
    inner = env.unwrapped
    is_ours = isinstance(inner, TabularEnv) and type(inner).__module__.startswith("compose_envs.")
    if not is_ours or "step" in vars(inner) or "reset" in vars(inner):
        return f"{type(inner).__name__} is not one of our finite envs"
    for wrapper in wrappers_of(env):
        if _unknown_wrapper(wrapper):
            return f"the wrapper {type(wrapper).__name__} has to be stepped"
    obs_type = getattr(inner, "obs_type", "index")
    if obs_type not in ("index", "augmented"):
        return f"obs_type is {obs_type!r}"
    return "reset options hold for this episode only" if inner._passing_picks else None


class CompiledLoop:
    def __init__(self, model: "TabularAgent") -> None:
        self.model = model
        self.env: Any = model.env.envs[0]  # type: ignore[union-attr]
        self.inner, self.extended = self.env.unwrapped, find_extended(self.env)
        self.layer = layers.layer_of(self.extended) or layers.Primitives(model._n_primitives)
        mdp, limit = self.inner.mdp, time_limit_of(self.env) or NEVER
        ends = getattr(self.layer, "termination", np.zeros(1))
        self.world = kernel.World(mdp._outcomes, mdp._starts, limit, mdp.deterministic and not (ends % 1).any())
        size = min(limit, MAX_DURATION) + 1 if self.extended else 2
        self.trace = kernel.Trace(np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size))
        self.rows = self._number_rows()

    def _number_rows(self) -> kernel.Rows:
        model, index = self.model, self.model._index
        of_state = model._rows_of(self.inner)
        model._reserve(len(index.contexts) + int((of_state[:: index.block] == NONE).sum()))
        order = np.zeros(len(index.contexts) + len(of_state) // index.block, np.int64)
        return kernel.Rows(of_state, index.block, order, np.array([len(index.contexts)]))

    def _name_new_contexts(self) -> None:
        index = self.model._index
        if len(new := self.rows.contexts[len(index.contexts) : self.rows.n_contexts[0]]):
            index.rows(self.model._flattened(self.inner, new * index.block), add=True)

    def _rule(self) -> Any:
        rule = self.model._rule()
        is_plain = type(rule) is QRule and self.extended is None and self.model._n_actions == 4
        return rule._replace(masks=FourMoves()) if is_plain and rule.masks.allowed.all() else rule

    def test(self, n_episodes: int, limit: int) -> np.ndarray:
        model, records = self.model, np.zeros((n_episodes, 5))
        arguments = self._test_world(limit), self.layer, self._rule(), model._masks(), self.rows, self.trace
        batch = max(_STEPS_IN_A_BATCH_OF_TESTS // limit, 1)
        for first in range(0, n_episodes, batch):
            kernel.test(*arguments, records[first : first + batch], model._test_rng)
        self._name_new_contexts()
        return records

    def _test_world(self, limit: int) -> kernel.World:
        return self.world._replace(limit=min(limit, self.world.limit))

    def train(self, session: Session, callback: BaseCallback) -> None:
        model, callbacks = self.model, callbacks_in(callback)
        while model.num_timesteps < session.last_step and session.episodes_done < session.n_episodes:
            periods = [(getattr(c, "eval_freq", 0) or getattr(c, "save_freq", 0), c.n_calls) for c in callbacks]
            stop = min([session.last_step, *(c.due for c in callbacks if type(c) is StepsCheckpoint)])
            budget = kernel.Budget(
                min(stop - model.num_timesteps, model._chunk),
                min((int(period - calls % period) for period, calls in periods if period > 0), default=NEVER),
                min(session.n_episodes - session.episodes_done, _EPISODES_IN_A_CHUNK),
            )
            started = time.perf_counter()
            steps, decisions = self._run_chunk(session, budget)
            scale = _CHUNK_SECONDS / (time.perf_counter() - started)
            if scale < 1 or budget.steps == model._chunk:
                model._chunk = math.ceil(min(model._chunk * min(max(scale, 1 / 8), 8), 2**22))
            model.num_timesteps += steps
            model._update_current_progress_remaining(model.num_timesteps, session.last_step)
            for found in callbacks:
                found.n_calls += decisions - 1
            if not callback.on_step():
                return

    def _run_chunk(self, session: Session, budget: kernel.Budget) -> tuple[int, int]:
        model = self.model
        if any(self._out_of_step(wrapper) for wrapper in wrappers_of(self.env)):
            model._restart_episode()
            self.rows = self._number_rows()
        records, before = np.empty((budget.episodes + 1, 5)), model._ongoing.copy()
        records[0] = before
        first_test = session.test_every - session.episodes_done % session.test_every
        tested = np.empty((budget.episodes // session.test_every + 1, 5))
        tests = kernel.Tests(self._test_world(session.test_limit), session.test_every, first_test, tested)
        self.inner.state, steps, decisions, n_episodes, n_tests = kernel.train(
            *(self.world, self.layer, self._rule(), model._masks(), self.rows, self.trace, self.inner.state),
            *(records, budget, tests, self.inner.np_random, model._test_rng),
        )
        self._name_new_contexts()
        finished, model._ongoing = records[:n_episodes], records[n_episodes].copy()
        model._ongoing[SUCCEEDED] = 0
        self._write_back(finished, before)
        session.add(finished)
        if n_tests:
            session.test_records.append(tested[:n_tests])
        model.ep_success_buffer.extend((finished[-model._stats_window_size :, SUCCEEDED] > 0).tolist())  # type: ignore[union-attr]
        model._count_episodes(n_episodes, session.log_interval)
        return steps, decisions

    def _out_of_step(self, wrapper: Any) -> bool:
        """Someone else, such as an evaluation, has used the training env."""
        return self.inner.state < 0 or (
            type(wrapper) is TimeLimit and wrapper._elapsed_steps != self.model._ongoing[STEPS]
        )

    def _write_back(self, finished: np.ndarray, before: np.ndarray) -> None:
        model, inner, ongoing = self.model, self.inner, self.model._ongoing
        states = np.array([inner.state])
        model._last_obs = states if inner._observer is None else inner._observer.many(states)
        for wrapper in reversed(list(wrappers_of(self.env))):
            if type(wrapper) is TimeLimit:
                wrapper._elapsed_steps = int(ongoing[STEPS])  # type: ignore[assignment]
            elif type(wrapper) is Monitor:
                self._write_monitor(wrapper, finished, before, DECISIONS if find_extended(wrapper) else STEPS)
            elif type(wrapper) is RecordRegret:
                if len(finished):
                    starts = np.append(wrapper._start, finished[1:, START]).astype(int)
                    wrapper._record(starts, finished[:, RETURN], finished[:, STEPS].astype(int))
                    wrapper._start = int(ongoing[START])
                wrapper._return, wrapper._length = float(ongoing[RETURN]), int(ongoing[STEPS])
            elif isinstance(wrapper, ExtendedActions):
                wrapper._observation = inner.state if inner._observe is None else inner._observe(inner.state)

    def _write_monitor(self, monitor: Any, finished: np.ndarray, before: np.ndarray, column: int) -> None:
        ongoing, now = self.model._ongoing, round(time.time() - monitor.t_start, 6)
        lengths = finished[:, column].astype(int)
        monitor.episode_returns += finished[:, RETURN].tolist()
        monitor.episode_lengths += lengths.tolist()
        monitor.episode_times += [now] * len(lengths)
        monitor.total_steps += int(lengths.sum() + ongoing[column] - before[column])
        # Monitor reads only the sum and the length of the rewards so far.
        monitor.rewards = [float(ongoing[RETURN])][: int(ongoing[column])] + [0.0] * (int(ongoing[column]) - 1)
        first = 0 if monitor.results_writer else -self.model._stats_window_size
        pairs = zip(finished[first:, RETURN].round(6).tolist(), lengths[first:].tolist(), strict=True)
        infos = [{"r": total, "l": length, "t": now} for total, length in pairs]
        for info in infos if monitor.results_writer else ():
            monitor.results_writer.write_row(info)
        if monitor is next(w for w in wrappers_of(self.env) if type(w) is Monitor):
            self.model.ep_info_buffer.extend(infos)  # type: ignore[union-attr]

"""The compiled loop, from outside: it runs in chunks, between which Python sees to callbacks and Ctrl-C."""

import math
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from baselines.rule_compiler.packing import Packed
from baselines.tabular.loops import kernel
from baselines.tabular.loops.chunks import Budget, Callbacks
from baselines.tabular.loops.compiled_masks import FourMoves, Masks, WrapperMasks, inner_masks
from baselines.tabular.loops.session import NEVER, SUCCEEDED, Learner, Session, new_records
from baselines.tabular.loops.wrapper_sync import catch_up, is_in_step
from baselines.tabular.rule_runner import call_compiled
from compose_envs import _interrupts
from compose_envs.mdp.unwrap import time_limit_of
from compose_envs.wrappers.compiled_actions import Options, Primitives, compiled_actions
from compose_envs.wrappers.extended_actions import find_extended, longest_under

_EPISODES_IN_A_CHUNK = 20_000
_STEPS_IN_A_BATCH_OF_TESTS = 500_000


class Pace:
    """The steps in a chunk, which adapt so that Ctrl-C and the progress bar wait about a tenth of a second."""

    _SECONDS, _MOST_STEPS, _LARGEST_CHANGE = 0.1, 2**22, 8

    def __init__(self) -> None:
        self.steps = 4096

    def adapt(self, steps_allowed: int, seconds: float) -> None:
        change = self._SECONDS / max(seconds, 1e-9)
        if change < 1 or steps_allowed == self.steps:
            change = min(max(change, 1 / self._LARGEST_CHANGE), self._LARGEST_CHANGE)
            self.steps = min(math.ceil(self.steps * change), self._MOST_STEPS)


class CompiledLoop:
    def __init__(self, agent: Learner, env: gym.Env, pace: Pace) -> None:
        self.agent = agent
        self.env = env
        self.pace = pace
        self.runner = agent.runner
        self.index = agent.runner.tables.row_index
        self.inner: Any = env.unwrapped
        self.limit = time_limit_of(self.env) or NEVER
        self.extended = find_extended(env)
        self.actions = compiled_actions(self.extended) if self.extended else Primitives(agent.n_primitives)
        self.masks = self._masks()
        self.world = self._world()

    def _masks(self) -> Masks:
        if self.extended:
            return WrapperMasks(actions=self.actions)
        allowed = self.runner.tables.arrays["allowed"]
        allows_all = self.inner.state_masks is None and allowed.all()
        return FourMoves() if allowed.shape[1] == 4 and allows_all else Masks()

    def _world(self) -> Packed:
        mdp = self.inner.mdp
        most_steps = min(self.limit, longest_under(time_limit_of(self.env))) if self.extended else 1
        self.contexts = np.zeros(self.runner.tables.n_contexts, np.int64)
        self.n_contexts = np.array([len(self.index.contexts)])
        world = kernel.World(
            outcomes=mdp.outcomes,
            starts=mdp.starts,
            is_deterministic=mdp.deterministic,
            actions=self.actions,
            longest_duration=most_steps,
            masks=self.masks,
            inner_masks=inner_masks(self.inner),
            rows_are_states=self.index.is_discrete,
            state_rows=self.index.rows_of_states(self.inner),
            rows_per_context=self.index.block,
            first_alike=self.index.first_alike(self.inner),
            contexts=self.contexts,
            n_contexts=self.n_contexts,
            step_rows=np.zeros(most_steps + 1, np.int64),
            step_actions=np.zeros(most_steps, np.int64),
            step_rewards=np.zeros(most_steps),
        )
        return Packed(world, "lean")

    def _run(self, function: Callable, *arguments: object) -> Any:
        """Call a function of the kernel, and then tell the index of the contexts that it met."""
        self.runner.refresh()
        try:
            self.runner.set_number("has_four_moves", isinstance(self.masks, FourMoves))
            with _interrupts.postponed():
                return call_compiled(function, (self.world, self.runner.packed), *arguments)
        finally:
            self.runner.set_number("has_four_moves", False)
            new_contexts = self.contexts[len(self.index.contexts) : self.n_contexts[0]]
            if len(new_contexts):
                self.index.rows_of(self.inner.observations_of(new_contexts * self.index.block), add=True)

    def _tests(self, records: np.ndarray, limit: int, every: int = NEVER, first: int = NEVER) -> kernel.Tests:
        ends_by_chance = isinstance(self.actions, Options) and (self.actions.termination % 1).any()
        skips_cycles = self.inner.mdp.deterministic and not (ends_by_chance or self.runner.has_memory)
        return kernel.Tests(records, min(limit, self.limit), bool(skips_cycles), every, first)

    def test(self, n_episodes: int, limit: int) -> np.ndarray:
        records = new_records(n_episodes)
        batch = max(_STEPS_IN_A_BATCH_OF_TESTS // limit, 1)
        with self.runner.training_set_aside():
            for first in range(0, n_episodes, batch):
                self._run(kernel.test, self._tests(records[first : first + batch], limit), self.agent.test_rng)
        return records

    def train(self, session: Session, callback: BaseCallback) -> None:
        agent = self.agent
        callbacks = Callbacks(callback)
        while session.goes_on(agent.num_timesteps):
            budget = callbacks.budget(session, agent.num_timesteps, self.pace.steps, _EPISODES_IN_A_CHUNK)
            started = time.perf_counter()
            steps, decisions = self._run_chunk(session, budget)
            self.pace.adapt(budget.steps, time.perf_counter() - started)
            agent.count_steps(steps)
            if not callbacks.call(decisions):
                return

    def _run_chunk(self, session: Session, budget: Budget) -> tuple[int, int]:
        """Return the steps and the decisions that it took."""
        agent, inner = self.agent, self.inner
        self.runner.prepare_to_learn()
        if not is_in_step(self.env, agent.episode_record):
            agent.restart_episode()
            self.world = self._world()
        records = np.empty((budget.episodes + 1, len(agent.episode_record)))
        records[0] = before = agent.episode_record
        test_records = new_records(budget.episodes // session.test_every + 1)
        first_test = session.test_every - session.episodes_done % session.test_every
        tests = self._tests(test_records, session.test_limit, session.test_every, first_test)

        inner.state, steps, decisions, n_episodes, n_tests = self._run(
            kernel.train, inner.state, records, self.limit, budget, tests, inner.np_random, agent.test_rng
        )

        records = records[: n_episodes + 1]
        agent.episode_record = records[-1].copy()
        agent.last_observation = inner.observations_of(np.array([inner.state]))
        window = agent.ep_info_buffer.maxlen or 0
        agent.ep_info_buffer.extend(catch_up(self.env, records, before, window))
        agent.ep_success_buffer.extend((records[:-1, SUCCEEDED][-window:] > 0).tolist())
        agent.count_episodes(records[:-1], session)
        if n_tests:
            session.test_records.append(test_records[:n_tests])
        return steps, decisions

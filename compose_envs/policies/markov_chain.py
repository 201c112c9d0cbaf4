"""A model on an env is a Markov chain, in primitive steps. This lists it, so that it can be solved exactly."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs import _checks
from compose_envs.envs import TabularEnv
from compose_envs.mdp.table import CONTINUES, FAILURE, TabularMDP, as_table
from compose_envs.mdp.unwrap import inner_mask_of, observer_of
from compose_envs.policies.asking import Respondent
from compose_envs.policies.state_chain import chain_over_states
from compose_envs.wrappers.actor import Model
from compose_envs.wrappers.extended_actions import only_extended

MAX_SITUATIONS = 1_000_000
MAX_MEMORY_BYTES = 100_000_000


class Situation(NamedTuple):
    """All that decides what happens next."""

    state: int
    memory: bytes = b""  # the model's
    action: int | None = None  # the extended action that is running
    steps_left: int | None = None


Outcome = tuple[float, int, float, int]  # probability, the next situation's number, reward and ending


class _Explorer:
    def __init__(self, env: gym.Env, model: Model, deterministic: bool) -> None:
        self.table, self._observe = as_table(env), observer_of(env)
        self._inner: Any = env.unwrapped
        self._extended: Any = only_extended(env)
        if self._extended:
            self._extended.notice_reset({})  # LOVR2 reads its goal then
            self._observe_inside = observer_of(self._extended)
        self._n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
        self.model = Respondent(model, deterministic, self._observe(int(self.table.starts.states[0])))
        self.sees_only_states = not (self._extended or self.model.has_memory)
        self._memories: dict[bytes, Any] = {b"": None}
        self.situations: list[Situation] = []
        self._numbers: dict[Situation, int] = {}

    def number(self, situation: Situation) -> int:
        if situation not in self._numbers:
            self._numbers[situation] = len(self.situations)
            self.situations.append(situation)
            _checks.within_limit("situations that the model can come to", len(self.situations), MAX_SITUATIONS)
        return self._numbers[situation]

    def _remembered(self, memory: Iterable[np.ndarray] | None) -> bytes:
        key = b"" if memory is None else b"".join(np.asarray(part).tobytes() for part in memory)
        self._memories.setdefault(key, memory)
        if len(key) * len(self._memories) > MAX_MEMORY_BYTES:
            raise ValueError("The model's memory takes too many values to list. Sample episodes instead.")
        return key

    @contextlib.contextmanager
    def _at(self, state: int) -> Iterator[Any]:
        """Yield what the action wrapper observes. Some wrappers ask the env where it is, so it is put there."""
        if not isinstance(self._inner, TabularEnv):
            yield self._observe_inside(state)
            return
        before, self._inner.state = self._inner.state, state % self._inner.mdp.n_states
        try:
            yield self._observe_inside(state)
        finally:
            self._inner.state = before

    def _mask(self, state: int) -> np.ndarray | None:
        inner_mask = inner_mask_of(self._inner, state)
        if not self._extended:
            return inner_mask
        with self._at(state) as observation:
            mask = self._extended.own_mask(observation)
        if inner_mask is not None:
            mask[: len(inner_mask)] &= inner_mask
        return mask

    def _begun(self, state: int, memory: bytes, action: int) -> Situation:
        """A primitive action is one that runs for a single step."""
        action = _checks.index("The model's action", action, self._n_actions)
        if not self._extended:
            return Situation(state, memory, action, 1)
        with self._at(state) as observation:
            allowed = self._extended.own_mask(observation)
            action = action if allowed[action] else int(allowed.argmax())
            steps = 1 if action < self.table.n_actions else self._extended.planned_steps(action, observation)
        return Situation(state, memory, action, steps)

    def _outcomes_of_step(self, now: Situation, chance: float) -> Iterator[Outcome]:
        action: Any = now.action
        primitive = action
        if action >= self.table.n_actions:
            with self._at(now.state) as observation:
                primitive = self._extended.inner_action(action, now.steps_left, observation)
        steps_left = None if now.steps_left is None else now.steps_left - 1
        for probability, state, reward, ending in self.table.outcomes_of(now.state, primitive):
            if ending != CONTINUES:
                yield chance * probability, 0, reward, ending
                continue
            stops = 1.0 if steps_left == 0 else self._ending_chance(action, state)
            stopped, running = Situation(state, now.memory), Situation(state, now.memory, action, steps_left)
            for share, after in [(stops, stopped), (1 - stops, running)]:
                if chance * probability * share > 0:
                    yield chance * probability * share, self.number(after), reward, CONTINUES

    def _ending_chance(self, action: int, state: int) -> float:
        with self._at(state) as observation:
            return self._extended.ending_chance(action, observation)

    def outcomes_of(self, situations: list[Situation]) -> Iterator[list[Outcome]]:
        """Yield a row for each. The model is asked about all of them at once."""
        asking = [now for now in situations if now.action is None]
        decisions = self.model.decide(
            [self._observe(now.state) for now in asking],
            [self._mask(now.state) for now in asking],
            [self._memories[now.memory] for now in asking],
        )
        decision_at = dict(zip(asking, decisions, strict=True))
        for now in situations:
            if now.action is not None:
                yield list(self._outcomes_of_step(now, 1.0))
                continue
            chances, memory = decision_at[now]
            begun = [(self._begun(now.state, self._remembered(memory), action), p) for action, p in chances.items()]
            yield [outcome for running, chance in begun for outcome in self._outcomes_of_step(running, chance)]


def chain_of(env: gym.Env, model: Model, deterministic: bool, horizon: int | None) -> TabularMDP:
    """Return a table with one action, over the situations that the model can come to within the horizon."""
    explorer, rows = _Explorer(env, model, deterministic), list[list[Outcome]]()
    if explorer.sees_only_states:
        return chain_over_states(env, explorer.table, explorer.model, horizon)
    starts = explorer.table.starts.states
    for state in starts.tolist():
        explorer.number(Situation(state))
    for _ in itertools.count() if horizon is None else range(horizon):
        if not (frontier := explorer.situations[len(rows) :]):
            break
        rows += explorer.outcomes_of(frontier)
    rows += [[(1.0, 0, 0.0, FAILURE)]] * (len(explorer.situations) - len(rows))  # time is up before these count
    start = np.zeros(len(rows))
    start[: len(starts)] = explorer.table.start[starts]
    probability, next_state, reward, ending = map(np.array, zip(*itertools.chain(*rows), strict=True))
    return TabularMDP(1, np.cumsum([0, *map(len, rows)]), probability, next_state, reward, ending, start)

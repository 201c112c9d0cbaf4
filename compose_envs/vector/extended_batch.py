"""A batch whose actions are those of `MacroActions`, `OptionActions` or `Reflection`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs._jit import inline, jit, with_methods
from compose_envs.mdp.sampling import Draws, draw_start
from compose_envs.mdp.table import CONTINUES, SUCCESS, Outcomes, Starts
from compose_envs.mdp.unwrap import observer_of
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.vector.batch import ENDED, Batch, Step, Trace
from compose_envs.vector.shared_env import USE_A_LOOP, SharedEnv, twin_of
from compose_envs.wrappers import OptionActions, Reflection
from compose_envs.wrappers.compiled_actions import (
    NO_STEP_LIMIT,
    Extended,
    Generator,
    Macros,
    Options,
    compiled_options,
    compiled_reflection,
    perform,
)
from compose_envs.wrappers.extended_actions import longest_under


@with_methods
class _Copy(NamedTuple):
    """One env, as `perform` takes it. Its steps go into the trace from `first` on."""

    actions: Extended
    outcomes: Outcomes
    is_deterministic: bool
    longest_duration: int
    trace: Trace
    first: int

    def record(self, step: int, primitive: int, reward: float, state: int) -> None:
        place = np.uintp(self.first + step)
        self.trace.actions[place] = primitive
        self.trace.rewards[place] = reward
        self.trace.states[place] = state


@inline
def _allowed_action(actions: Extended, action: int, state: int, allowed: np.ndarray) -> int:
    """Return the action that runs when this one is chosen. `allowed` is room for a mask."""
    actions.write_mask(allowed, state)
    if not allowed[action]:
        action = 0
        while not allowed[action]:
            action += 1
    return action


@jit
def _run_actions(
    world: tuple, actions: Extended, chosen: np.ndarray, out: tuple, trace: Trace, first_env: int, rng: Any
) -> int:
    """Step the envs from `first_env` on, while the trace has room, with `Draws`. Return the first env that is left."""
    table, starts = Outcomes(*world[0]), Starts(*world[1])
    is_deterministic, limit, longest, episodes, allowed = world[2:]
    now, ages = episodes[0], episodes[1]
    states, rewards, terminated, truncated, success = out
    for env in range(first_env, len(chosen)):
        first = trace.bounds[env]
        if first + longest > len(trace.actions):
            return env
        if ages[env] == ENDED:
            state, duration, rewards[env], ages[env] = draw_start(starts, rng), 0, 0.0, 0
        else:
            own = actions.of_copy(env)
            action = _allowed_action(own, chosen[env], now[env], allowed)
            copy = _Copy(own, table, is_deterministic, longest, trace, first)
            state, duration, ending, rewards[env] = perform(copy, now[env], action, limit - ages[env], 0.0, rng)
            ages[env] += duration
            if ending != CONTINUES or ages[env] >= limit:
                terminated[env], truncated[env] = ending != CONTINUES, ages[env] >= limit
                success[env], ages[env] = ending == SUCCESS, ENDED
            if ending == SUCCESS:
                own.on_success(state)
        states[env] = now[env] = state
        trace.bounds[env + 1] = first + duration
    return len(chosen)


@jit
def _write_masks(actions: Extended, states: np.ndarray, masks: np.ndarray) -> None:
    for env in range(len(states)):
        actions.of_copy(env).write_mask(masks[env], states[env])


@jit
def _write_rows(trace: Trace, rewards: np.ndarray, actions: np.ndarray) -> None:
    for env in range(len(rewards)):
        first = trace.bounds[env]
        for step in range(trace.bounds[env + 1] - first):
            rewards[env, step] = trace.rewards[first + step]
            actions[env, step] = trace.actions[first + step]


def _tabulated_options(wrapper: OptionActions, shared: SharedEnv) -> Options:
    """Functions and models are asked once about each state."""
    from compose_envs.options.option_tables import own_options

    options = own_options(wrapper, shared.mdp)
    shape = len(options), shared.mdp.n_states
    initiation = np.array([option.initiation for option in options], bool).reshape(shape)
    policy = np.array([option.policy for option in options], np.int64).reshape(shape)
    termination = np.array([option.termination for option in options], float).reshape(shape)
    max_steps = np.array([option.max_steps or NO_STEP_LIMIT for option in options], np.int64)
    return compiled_options(wrapper, initiation, policy, termination, max_steps)


class ExtendedBatch(Batch):
    def __init__(self, shared: SharedEnv, size: int, limit: int | None) -> None:
        super().__init__(shared, size, limit)
        self._wrapper: Any = shared.extended
        if getattr(self._wrapper, "is_success", None):
            raise NoTableError("Reflection's is_success is Python code.")
        if isinstance(self._wrapper, Reflection):
            self._wrapper.chosen = self._wrapper.chosen[:1].repeat(self.size)
        self._options: Options | None = None
        self._tabulated_for: np.ndarray | None = None
        self._tabulate_options()
        self._guides: tuple[np.ndarray, ...] = ()
        self._longest = min(self._limit, longest_under(None if self._limit == ENDED else self._limit))
        self._room = 8 * self.size + self._longest

    def _tabulate_options(self) -> None:
        """Do so again when the goal has moved. Tables that differ only in their start share their rewards."""
        if isinstance(self._wrapper, OptionActions) and self._tabulated_for is not self.shared.mdp.reward:
            self._options = _tabulated_options(self._wrapper, self.shared)
            self._tabulated_for = self.shared.mdp.reward

    def _actions(self) -> Extended:
        """Return them as they are now, since macros may have been added."""
        if isinstance(self._wrapper, Reflection):
            return compiled_reflection(self._wrapper, *self._guides)
        return self._options or Macros(self._wrapper.macro_set)

    def pick(self, options: dict[str, object] | None) -> None:
        self.shared.apply_options(options or {})
        self._tabulate_options()
        mdp, room_for_a_mask = self.shared.mdp, np.empty(self.n_actions, bool)
        if isinstance(self._wrapper, Reflection):
            self._guides = self._wrapper.guides(mdp.n_states, observer_of(self._wrapper.env))
        table = tuple(mdp.outcomes), tuple(mdp.starts), mdp.deterministic
        self._world = *table, self._limit, self._longest, self._episodes, room_for_a_mask

    def _advance(self, actions: np.ndarray, rng: Generator, out: Step) -> bool:
        if actions.view(np.uint64).max() >= self.n_actions:
            return False
        ages = self._episodes[1].copy()
        self.trace = trace = Trace.with_room(self.size, self._room)
        env = 0
        draws = Draws.of(rng)
        while (env := _run_actions(self._world, self._actions(), actions, out[:], trace, env, draws)) < self.size:
            self._room *= 2
            self.trace = trace = trace.enlarged(self._room)
        if self._timed_success_reward:
            last_steps = trace.bounds[1:][out.success] - 1
            paid = self._timed_success_reward((ages + trace.durations)[out.success])
            out.rewards[out.success] += paid - trace.rewards[last_steps]
            trace.rewards[last_steps] = paid
        return True

    def set_attr(self, name: str, value: object) -> None:
        """It may be one that the actions depend on."""
        super().set_attr(name, value)
        self._tabulated_for = None
        self._tabulate_options()

    def masks(self) -> np.ndarray:
        if not self._world:
            return np.tile(self._wrapper.action_masks(), (self.size, 1))
        masks = np.empty((self.size, self.n_actions), bool)
        _write_masks(self._actions(), self._episodes[0], masks)
        if (inner_masks := super().masks()) is not None:
            masks[:, : inner_masks.shape[1]] &= inner_masks
        return masks

    def inner_steps(self) -> dict[str, np.ndarray]:
        durations = self.trace.durations
        shape = self.size, durations.max()
        rewards, actions = np.zeros(shape), np.full(shape, -1)
        _write_rows(self.trace, rewards, actions)
        return {"duration": durations, "rewards": rewards, "actions": actions}

    def each(self, envs: Iterable[int]) -> Iterator[gym.Env]:
        """Each copy has its own landmark."""
        if not isinstance(self._wrapper, Reflection):
            yield from super().each(envs)
            return
        chosen = self._wrapper.chosen
        try:
            for env in envs:
                self._wrapper.chosen = chosen[env : env + 1]
                yield from super().each([env])
        finally:
            self._wrapper.chosen = chosen


def batch_of(env: gym.Env, size: int, limit: int | None, wrap: Callable[[gym.Env], gym.Env] | None = None) -> Batch:
    """Return a batch of copies of an env, which is left as it is. `wrap` may add a wrapper to the batch's own."""
    try:
        twin = twin_of(env)
        shared = SharedEnv(wrap(twin) if wrap else twin)
        return (ExtendedBatch if shared.extended else Batch)(shared, size, limit)
    except NoTableError as error:
        raise NoTableError(f"{env} cannot be stepped on a table. {error} {USE_A_LOOP}") from None

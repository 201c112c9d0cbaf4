"""The sparse table behind every finite environment, and how to find an env's."""

from __future__ import annotations

import dataclasses
import hashlib
from functools import cached_property
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks
from compose_envs.mdp.unwrap import has_own_numbers, known_wrappers
from compose_envs.mdp.wrapper_kinds import NoTableError, package_of

CONTINUES, SUCCESS, FAILURE = 0, 1, 2
MAX_OUTCOMES = 100_000_000
ROUNDING = 1e-13  # values that differ by less than this share of their size are equal


class Outcomes(NamedTuple):
    """The outcomes of action `a` in state `s` are entries `indptr[s * n_actions + a]` up to the next pointer."""

    n_actions: int
    indptr: np.ndarray
    probability: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    ending: np.ndarray


class Starts(NamedTuple):
    """The start distribution, in the form that is sampled."""

    states: np.ndarray
    thresholds: np.ndarray  # cumulative probabilities, without the last


_DTYPES = {
    "indptr": np.int64,
    "probability": np.float64,
    "next_state": np.int32,
    "reward": np.float64,
    "ending": np.int8,
    "start": np.float64,
}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class TabularMDP:
    """An immutable, sparse, finite MDP. Get one with `from_env`, `from_transitions` or `from_arrays`.

    The outcomes of action `a` in state `s` are entries `indptr[s * n_actions + a]` up to the next pointer of
    `probability`, `next_state`, `reward` and `ending` (0 goes on, 1 success, 2 failure). `start` is the probability
    of starting in each state.
    """

    n_actions: int
    indptr: np.ndarray
    probability: np.ndarray
    next_state: np.ndarray
    reward: np.ndarray
    ending: np.ndarray
    start: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_actions", _checks.count("n_actions", self.n_actions))
        check_size(len(self.probability))
        self._validate(**{name: np.asarray(getattr(self, name)) for name in _DTYPES})
        for name, dtype in _DTYPES.items():
            array = getattr(self, name)
            # Only arrays that nobody can write to are shared between tables.
            is_frozen = isinstance(array, np.ndarray) and array.flags.owndata and not array.flags.writeable
            if not (is_frozen and array.dtype == dtype):
                object.__setattr__(self, name, freeze(np.array(array, dtype)))
        self._normalize()

    def _validate(self, indptr: np.ndarray, start: np.ndarray, **outcomes: np.ndarray) -> None:
        probability, next_state, size = outcomes["probability"], outcomes["next_state"], len(outcomes["probability"])
        if start.ndim != 1 or not (start.size and start.min() >= 0 and abs(start.sum() - 1) < 1e-6):
            raise ValueError("start must hold a probability for each state, and add up to 1.")
        if any(array.shape != (size,) for array in outcomes.values()):
            raise ValueError("probability, next_state, reward and ending must be flat arrays of one length.")
        fits = indptr.shape == (len(start) * self.n_actions + 1,) and indptr.dtype.kind in "iu"
        if not (fits and indptr[0] == 0 and indptr[-1] == size and (indptr[1:] > indptr[:-1]).all()):
            raise ValueError("Every state and action needs at least one outcome, which indptr must point to.")
        if next_state.dtype.kind not in "iu" or next_state.min() < 0 or next_state.max() >= len(start):
            raise ValueError(f"Next states must be integers from 0 to {len(start) - 1}.")
        if not np.isfinite(outcomes["reward"]).all():
            raise ValueError("Rewards must be finite.")
        if not (outcomes["ending"].min() >= CONTINUES and outcomes["ending"].max() <= FAILURE):
            raise ValueError("ending must be 0 (goes on), 1 (success) or 2 (failure).")
        if not probability.min() > 0:
            raise ValueError("Probabilities must be positive.")

    def _normalize(self) -> None:
        """Make each row add up to 1. Over a long episode, the rounding of float32 would act as a discount or a gain."""
        sums = np.add.reduceat(self.probability, self.indptr[:-1])
        errors = np.abs(sums - 1)
        if errors.max() > 1e-6:
            state, action = divmod(int((errors > 1e-6).argmax()), self.n_actions)
            raise ValueError(f"The probabilities of state {state}, action {action} do not add up to 1.")
        if errors.max() > ROUNDING:
            object.__setattr__(self, "probability", freeze(self.probability / np.repeat(sums, np.diff(self.indptr))))

    @classmethod
    def from_env(cls, env: gym.Env) -> TabularMDP:
        """Return the table of one of our finite envs, or of any env with toy-text's `P`, in primitive steps.

        Wrappers that change only the observation make no difference to it.
        """
        wrappers = known_wrappers(env)
        table = _inner_table(env.unwrapped)
        for wrapper in wrappers:
            if hasattr(wrapper, "outer_table"):
                table = wrapper.outer_table(table)
        return table

    @classmethod
    def from_transitions(cls, transitions: Any, start: ArrayLike = 0) -> TabularMDP:
        """Read toy-text's form, `P[s][a] = [(probability, next, reward, terminated)]`.

        `start` is a state or a distribution. The endings that pay most count as successes.
        """
        n_states, n_actions = len(transitions), len(transitions[0])
        if any(len(transitions[state]) != n_actions for state in range(n_states)):
            raise ValueError(f"Every state must have the same {n_actions} actions.")
        rows = [[o for o in transitions[s][a] if o[0] != 0] for s in range(n_states) for a in range(n_actions)]
        outcomes = [outcome for row in rows for outcome in row]
        if set(map(len, outcomes)) != {4}:
            raise ValueError("Each outcome must be (probability, next, reward, terminated).")
        probability, next_state, reward, ends = (np.array([outcome[k] for outcome in outcomes]) for k in range(4))
        indptr = np.cumsum([0, *map(len, rows)])
        return cls._from_outcomes((indptr, probability, next_state, reward, ends.astype(bool)), n_actions, start)

    @classmethod
    def from_arrays(cls, P: Any, R: Any, start: ArrayLike = 0) -> TabularMDP:
        """Read pymdptoolbox's form: `P[action][state, next]`, dense or sparse.

        `R` is `[state, action]`, `[state]` or `[action][state, next]`. A state that stays put and pays nothing under
        every action ends the episode. `start` is a state or a distribution.
        """
        from compose_envs.mdp.from_arrays import read_outcomes  # which imports SciPy

        return cls._from_outcomes(read_outcomes(P, R, MAX_OUTCOMES), len(P), start)

    @classmethod
    def _from_outcomes(cls, columns: tuple[np.ndarray, ...], n_actions: int, start: ArrayLike) -> TabularMDP:
        indptr, probability, next_state, reward, ends = columns
        n_states = (len(indptr) - 1) // n_actions
        moves = next_state != np.repeat(np.arange(n_states), np.diff(indptr[::n_actions]))
        best = reward[ends & moves].max() if (ends & moves).any() else -np.inf
        ending = np.where(ends, np.where(reward >= best, SUCCESS, FAILURE), CONTINUES)
        if np.ndim(start) == 0:
            start = uniform(n_states, [_checks.index("start", start, n_states)])
        return cls(n_actions, indptr, probability, next_state, reward, ending, np.asarray(start))

    @property
    def n_states(self) -> int:
        """The number of states, terminal ones included."""
        return len(self.start)

    @property
    def deterministic(self) -> bool:
        """Whether every action has a single outcome."""
        return len(self.probability) == len(self.indptr) - 1

    def transitions(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """Return one row, in toy-text's form."""
        return [(p, to, reward, ending != CONTINUES) for p, to, reward, ending in self.outcomes_of(state, action)]

    def outcomes_of(self, state: int, action: int) -> list[tuple[float, int, float, int]]:
        """Return one row, as (probability, next state, reward, ending)."""
        row = _checks.index("state", state, self.n_states) * self.n_actions
        row += _checks.index("action", action, self.n_actions)
        span = slice(self.indptr[row], self.indptr[row + 1])
        return list(zip(*(column[span].tolist() for column in self.outcomes[2:]), strict=True))  # type: ignore[index]

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.n_actions, self.indptr, self.probability, self.next_state, self.reward, self.ending)

    @cached_property
    def starts(self) -> Starts:
        states = np.flatnonzero(self.start)
        return Starts(states, np.cumsum(self.start[states])[:-1])

    def per_outcome(self, per_state: np.ndarray) -> np.ndarray:
        """Repeat each state's entry for every outcome that leaves it."""
        return np.repeat(per_state, np.diff(self.indptr[:: self.n_actions]))

    @property
    def sources(self) -> np.ndarray:
        """The state that each outcome leaves."""
        return self.per_outcome(np.arange(self.n_states, dtype=np.int32))

    @cached_property
    def terminal(self) -> np.ndarray:
        """The states where every action stays put and ends the episode."""
        stays = (self.ending != CONTINUES) & (self.next_state == self.sources)
        return np.logical_and.reduceat(stays, self.indptr[: -1 : self.n_actions])

    @cached_property
    def fingerprint(self) -> str:
        """Tells maps apart by the first outcome of each action, so that a grid's slip does not count."""
        return hashlib.sha256(self.next_state[self.indptr[:-1]].astype("<i4").tobytes()).hexdigest()[:16]

    def _replace(self, **changes: np.ndarray) -> TabularMDP:
        """Return a changed table, which takes over the arrays given. The caller vouches for them."""
        table = object.__new__(TabularMDP)
        vars(table).update({name: getattr(self, name) for name in ("n_actions", *_DTYPES)})
        vars(table).update({name: freeze(np.asarray(array, _DTYPES[name])) for name, array in changes.items()})
        return table

    def ending_at(self, states: np.ndarray, ending: int, bonus: float = 0.0) -> TabularMDP:
        """Return the table in which entering one of `states` (a mask) ends the episode, and nothing follows."""
        enters, inside = states[self.next_state], self.per_outcome(states)
        next_state, reward, endings = self.next_state.copy(), self.reward.copy(), self.ending.copy()
        reward[enters] += bonus
        reward[inside] = 0.0
        endings[enters | inside] = ending
        next_state[inside] = self.sources[inside]
        return self._replace(next_state=next_state, reward=reward, ending=endings)

    def __deepcopy__(self, memo: dict) -> TabularMDP:
        return self

    def __reduce__(self) -> tuple:
        return TabularMDP, (self.n_actions, *(getattr(self, name) for name in _DTYPES))

    def __repr__(self) -> str:
        return f"TabularMDP({self.n_states} states, {self.n_actions} actions)"


def check_size(n_outcomes: int) -> None:
    _checks.within_limit("outcomes in the table", n_outcomes, MAX_OUTCOMES)


def freeze(array: np.ndarray) -> np.ndarray:
    array.setflags(write=False)
    return array


def mask_of(size: int, members: np.ndarray | list[int] | int) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[members] = True
    return mask


def uniform(size: int, members: np.ndarray | list[int] | int) -> np.ndarray:
    mask = mask_of(size, members)
    return mask / mask.sum()


def as_table(env_or_mdp: gym.Env | TabularMDP) -> TabularMDP:
    return env_or_mdp if isinstance(env_or_mdp, TabularMDP) else TabularMDP.from_env(env_or_mdp)


def world_of(env_or_mdp: gym.Env | TabularMDP) -> TabularMDP:
    """Return the table without its goal, where the env can tell the two apart. Landmarks and distances are about it."""
    table, inner = as_table(env_or_mdp), getattr(env_or_mdp, "unwrapped", None)
    return getattr(inner, "goal_free_mdp", table) if table is getattr(inner, "mdp", None) else table


def numbered_world(env_or_mdp: gym.Env | TabularMDP) -> TabularMDP:
    """Return `world_of` an env, for tables that a `Discrete` observation will be looked up in."""
    if isinstance(env_or_mdp, gym.Env) and has_own_numbers(env_or_mdp):
        raise NoTableError("This env's Discrete observations may not be the numbers of its states.")
    return world_of(env_or_mdp)


def refuse_own_step(env: gym.Env) -> None:
    if package_of(type(env).step) != "compose_envs":
        raise NoTableError(f"{type(env).__name__} overrides step, so its table may not be exact.")


def _inner_table(env: gym.Env) -> TabularMDP:
    if isinstance(table := getattr(env, "mdp", None), TabularMDP):
        refuse_own_step(env)
        if getattr(env, "timed_success_reward", None):
            raise NoTableError(
                "This reward depends on the time, so no table holds it. For exact answers, use the same env with "
                'reward="steps".'
            )
        return table
    if not (hasattr(env, "P") and hasattr(env, "initial_state_distrib")):
        raise NoTableError(
            f"{type(env).__name__} has no table. Use a finite Compose env, one with toy-text's `P` and "
            "`initial_state_distrib`, or what compose_envs.tabulate makes of a deterministic one. "
            "For Minigrid, use Compose/MiniGrid-v0."
        )
    if getattr(env, "fickle_passenger", False):
        raise NoTableError("Taxi with fickle_passenger departs from its own `P`, so there is no exact table.")
    for space in (env.observation_space, env.action_space):
        if isinstance(space, gym.spaces.Discrete) and space.start != 0:
            raise NoTableError(f"A table numbers its states and actions from 0, so it cannot stand for {space}.")
    return TabularMDP.from_transitions(env.P, env.initial_state_distrib)

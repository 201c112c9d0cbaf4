"""Any env as a simulator: it goes back to a state by having its attributes put back."""

import contextlib
import numbers
import random
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from compose_envs.mdp.table import CONTINUES
from compose_envs.mdp.unwrap import wrappers_of
from compose_envs.tabulation.chance import N_LOADINGS, Dice, Watch, marks_of
from compose_envs.tabulation.search import FORBIDDEN, ending_of
from compose_envs.tabulation.snapshots import Name, Snapshot, Snapshots
from compose_envs.tabulation.state_names import Key, frozen
from compose_envs.tabulation.trials import Outcome
from compose_envs.tabulation.views import Views

_PROBE_STEPS = 200
_FIRST_REPEATS = 1000  # of the first move that draws a given amount, in a small env. The second gets half as many
_STATES_IN_A_WATCH = 64
_SEED = "_np_random_seed"  # Gymnasium's record of the level, which plays no part in a step


class Saved(NamedTuple):
    snapshot: Snapshot
    view: int
    time: int | None  # the steps so far, or None once the episode would have been truncated


Move = tuple[Hashable, Saved, float, int]
Result = tuple[Hashable, float, int]


def _result_of(move: Move) -> Result:
    name, _, reward, ending = move
    return name, reward, ending


class TimeLimitFinder:
    """Works an env's own time limit out from when it truncates."""

    def __init__(self) -> None:
        self.limit: int | None = None
        self._longest_untruncated = 0

    def note(self, time: int, is_truncated: bool) -> None:
        if is_truncated:
            self.limit = min(self.limit or time, time)
        else:
            self._longest_untruncated = max(self._longest_untruncated, time)
        if self.limit and self.limit <= self._longest_untruncated:
            raise ValueError(
                f"The env truncated one episode at step {self.limit:,}, and let another go on. A table can keep only "
                "a time limit that is the same for all episodes. Let the env terminate there instead."
            )


class CopiedEnv:
    """Steps an env from saved states, for the search, and from its resets, for the trials.

    A *view* is an observation, with the action mask if the env has one. A *clock* is a number that every step changes
    by the same amount. Nearly every path to a state leaves a clock with another value, so clocks are set aside when two
    snapshots are compared, and the trials test whether they matter.
    """

    def __init__(self, env: gym.Env, seeds: list[int], key: Key | None, outer_limit: int | None) -> None:
        self.env = env
        self.seeds = seeds
        self.n_actions = int(env.action_space.n)  # type: ignore[attr-defined]
        self.snapshots = Snapshots([*wrappers_of(env), env.unwrapped])
        self.time_limit = TimeLimitFinder()
        self.clocks: set[Name] = set()
        self.reports_success = False
        self.has_hidden_differences = False  # whether two snapshots of one state have differed in more than clocks
        self._key = key
        self._outer_limit = outer_limit
        self._masks: dict[int, np.ndarray] = {}  # of each view
        self._dice = Dice()
        self._watch = Watch()
        self._watched: list[tuple[Saved, list[Result]]] = []
        self._n_moves_that_draw: Counter[bytes] = Counter()  # for each amount that they draw
        self._fingerprints: dict[Hashable, int] = {}
        self._time = 0
        self._is_as_taken = False

    def look_around(self) -> None:
        """Find out whether the env has masks and clocks."""
        env = self.env
        _, info = env.reset(seed=self.seeds[0])
        _ = env.unwrapped.np_random  # which makes it, if the env's reset has not
        self.has_masks = (
            env.has_wrapper_attr("action_masks") or "action_mask" in info or "action_mask" in env.step(0)[4]
        )
        with_mask = gym.spaces.Tuple([env.observation_space, gym.spaces.MultiBinary(self.n_actions)])
        self.views = Views(with_mask if self.has_masks else env.observation_space)
        self.clocks = self._find_clocks()

    def _numbers(self) -> dict[Name, float]:
        parts = enumerate(self.snapshots.take().plain)
        values = {(owner, name): value for owner, part in parts for name, value in part.items()}
        return {name: float(n) for name, n in values.items() if isinstance(n, numbers.Real) and type(n) is not bool}

    def _find_clocks(self) -> set[Name]:
        changes: dict[Name, set[float]] = {}
        actions, view = random.Random(0), self.begin(0)
        for _ in range(_PROBE_STEPS):
            before = self._numbers()
            allowed = [action for action in range(self.n_actions) if not self._is_masked(view, action)]
            (view, _, ending), is_truncated = self.play(actions.choice(allowed))
            for name, number in self._numbers().items():
                changes.setdefault(name, set()).add(round(number - before.get(name, number), 9))
            if ending != CONTINUES or is_truncated:
                view = self.begin(0)
        return {name for name, amounts in changes.items() if len(amounts) == 1 and amounts != {0}}

    # Playing from a reset

    def _view(self, observation: object, info: dict[str, Any]) -> int:
        if not self.has_masks:
            return self.views.number(observation)
        mask = info.get("action_mask")
        if mask is None and self.env.has_wrapper_attr("action_masks"):
            mask = self.env.get_wrapper_attr("action_masks")()
        mask = np.array(mask, bool) if mask is not None and np.any(mask) else np.ones(self.n_actions, bool)
        view = self.views.number((observation, mask))
        self._masks[view] = mask
        return view

    def _is_masked(self, view: int, action: int) -> bool:
        return self.has_masks and not self._masks[view][action]

    def begin(self, level: int) -> int:
        self._time, self._is_as_taken = 0, False
        return self._view(*self.env.reset(seed=self.seeds[level]))

    def _step(self, action: int, time: int, must_stay_in_space: bool = False) -> tuple[Outcome, bool]:
        self._is_as_taken = False
        observation, reward, terminated, truncated, info = self.env.step(action)
        if must_stay_in_space and observation not in self.env.observation_space:
            raise ValueError(f"The observation {observation!r:.200} is not in the env's space.")
        if terminated:
            self.reports_success |= "is_success" in info
        else:
            self.time_limit.note(time, bool(truncated))
        ending = ending_of(terminated, terminated and info.get("is_success", False))
        return Outcome(self._view(observation, info), float(reward), ending), truncated or time == self._outer_limit

    def play(self, action: int) -> tuple[Outcome, bool]:
        self._time += 1
        return self._step(action, self._time)

    # Stepping from saved states

    def save(self, view: int, time: int | None) -> tuple[Hashable, Saved]:
        name = view if self._key is None else (view, frozen(self._key(self.env.unwrapped)))
        saved = Saved(self.snapshots.take(), view, time)
        self._is_as_taken = True
        return name, saved

    def start(self, level: int) -> tuple[Hashable, Saved]:
        """Return the name of a level's first state, and that state."""
        name, saved = self.save(self.begin(level), 0)
        if self.save(self.begin(level), 0)[0] != name:
            raise ValueError(
                f"The env starts by chance: reset(seed={self.seeds[level]}) did not give the same state twice. Call "
                "super().reset(seed=seed) in its reset, and draw from self.np_random."
            )
        self._compare_with_earlier(name, saved)
        return name, saved

    def step_from(self, saved: Saved, action: int) -> tuple[Outcome, bool]:
        """A masked action that raises an error, or leaves the observation space, is forbidden, and changes nothing."""
        assert saved.time is not None
        self.snapshots.restore(saved.snapshot, self._is_as_taken)
        if not self._is_masked(saved.view, action):
            return self._step(action, saved.time + 1)
        with contextlib.suppress(Exception):
            return self._step(action, saved.time + 1, must_stay_in_space=True)
        self.snapshots.restore(saved.snapshot)
        return Outcome(saved.view, FORBIDDEN, CONTINUES), True

    def move(self, saved: Saved, action: int) -> Move:
        outcome, is_truncated = self.step_from(saved, action)
        time = None if is_truncated or saved.time is None else saved.time + 1
        return *self.save(outcome.view, time), outcome.reward, outcome.ending

    def moves(self, saved: Saved) -> list[Move]:
        self._watch.add(saved.snapshot.generators)
        moves = [self.move(saved, action) for action in range(self.n_actions)]
        for name, after, _, ending in moves:
            if ending == CONTINUES and not self.has_hidden_differences:
                self._compare_with_earlier(name, after)
        self._watched.append((saved, list(map(_result_of, moves))))
        if len(self._watched) == _STATES_IN_A_WATCH:
            self.refuse_chance()
        return moves

    def refuse_chance(self) -> None:
        """If the latest states drew random numbers, repeat their moves. Asking after each state would be slow."""
        for saved, results in self._watched if self._watch.used() else ():
            for action, result in enumerate(results):
                if any(_result_of(move) != result for move in self._repeats(saved, action)):
                    raise ValueError(self.chance_at(saved.view, action))
        self._watch, self._watched = Watch(), []

    def _repeats(self, saved: Saved, action: int) -> Iterator[Move]:
        watch = Watch(saved.snapshot.generators)
        yield self.move(saved, action)
        if not (sources := watch.used()):
            return
        for loading in range(N_LOADINGS):
            with self._dice.loaded(sources, loading):
                move, amount = self.move(saved, action), marks_of(sources)
            yield move
        self._n_moves_that_draw[amount] += 1
        kilobytes = max(self.size_of(saved) // 1000, 1)
        for _ in range(_FIRST_REPEATS // (self._n_moves_that_draw[amount] * kilobytes)):
            yield self.move(saved, action)

    def has_time_left(self, saved: Saved) -> bool:
        return saved.time is not None

    def view(self, saved: Saved) -> int:
        return saved.view

    def size_of(self, saved: Saved) -> int:
        return len(saved.snapshot.pickled)

    # Comparing snapshots

    def is_set_aside(self, name: Name) -> bool:
        return name in self.clocks or name[1] == _SEED

    def fingerprint(self, saved: Saved) -> int:
        parts = enumerate(saved.snapshot.plain)
        plain = [value for owner, part in parts for name, value in part.items() if not self.is_set_aside((owner, name))]
        return hash((repr(plain), saved.snapshot.pickled))  # as numbers, -1 and -2 have the same hash

    def _compare_with_earlier(self, name: Hashable, saved: Saved) -> None:
        fingerprint = self.fingerprint(saved)
        self.has_hidden_differences |= self._fingerprints.setdefault(name, fingerprint) != fingerprint

    # Telling the user

    def describe(self, view: int, action: int) -> str:
        observation = self.views.observer(np.array([view])).one(0)
        text = " ".join(repr(observation[0] if self.has_masks else observation).split())
        return f"action {action} at the observation {text:.120}"

    def chance_at(self, view: int, action: int) -> str:
        return (
            f"The env moves by chance: {self.describe(view, action)} did not always do the same. Only a deterministic "
            "env can be tabulated. If you know its probabilities, use TabularMDP.from_transitions."
        )

"""Any env as a simulator: it goes back to a state by having its attributes put back."""

import contextlib
import numbers
import random
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import gymnasium as gym

from compose_envs.mdp.table import CONTINUES
from compose_envs.tabulation.chance import N_LOADINGS, Dice, Watch, marks_of
from compose_envs.tabulation.env_graph import FORBIDDEN
from compose_envs.tabulation.played_env import PlayedEnv, Step
from compose_envs.tabulation.snapshots import Name, Snapshot, Snapshots
from compose_envs.tabulation.state_names import Key, frozen
from compose_envs.tabulation.trials import Outcome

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


class CopiedEnv(PlayedEnv):
    """Steps an env from saved states, and notices if it draws random numbers or hides something.

    A *clock* is a number that every step changes by the same amount. Nearly every path to a state leaves a clock with
    another value, so clocks are set aside when two snapshots are compared. Late visits test whether they matter.
    """

    def __init__(
        self, env: gym.Env, seeds: list[int], outer_limit: int | None, snapshots: Snapshots, key: Key | None
    ) -> None:
        super().__init__(env, seeds, outer_limit)
        self.snapshots = snapshots
        self.has_hidden_differences = False  # whether two snapshots of one state have differed in more than clocks
        self._key = key
        self._dice = Dice()
        self._watch = Watch()
        self._watched: list[tuple[Saved, list[Result]]] = []
        self._n_moves_that_draw: Counter[bytes] = Counter()  # for each amount that they draw
        self._fingerprints: dict[Hashable, int] = {}
        self._is_as_taken = False  # whether the env has stood still since the last snapshot
        self.clocks = self._find_clocks()

    def begin(self, level: int) -> int:
        self._is_as_taken = False
        return super().begin(level)

    def play(self, action: int) -> tuple[Outcome, bool]:
        self._is_as_taken = False
        return super().play(action)

    def _numbers(self) -> dict[Name, float]:
        parts = enumerate(self.snapshots.take().plain)
        values = {(owner, name): value for owner, part in parts for name, value in part.items()}
        return {name: float(n) for name, n in values.items() if isinstance(n, numbers.Real) and type(n) is not bool}

    def _find_clocks(self) -> set[Name]:
        changes: dict[Name, set[float]] = {}
        actions, view = random.Random(0), self.begin(0)
        for _ in range(_PROBE_STEPS):
            before = self._numbers()
            allowed = [action for action in range(self.n_actions) if not self.is_masked(view, action)]
            (view, _, ending), is_truncated = self.play(actions.choice(allowed))
            for name, number in self._numbers().items():
                changes.setdefault(name, set()).add(round(number - before.get(name, number), 9))
            if ending != CONTINUES or is_truncated:
                view = self.begin(0)
        return {name for name, amounts in changes.items() if len(amounts) == 1 and amounts != {0}}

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
        self._is_as_taken = False
        step = self._try(action) if self.is_masked(saved.view, action) else self.env.step(action)
        if step is not None:
            return self.outcome_of(step, saved.time + 1)
        self.snapshots.restore(saved.snapshot)
        return Outcome(saved.view, FORBIDDEN, CONTINUES), True

    def _try(self, action: int) -> Step | None:
        with contextlib.suppress(Exception):
            step = self.env.step(action)
            return step if step[0] in self.env.observation_space else None
        return None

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

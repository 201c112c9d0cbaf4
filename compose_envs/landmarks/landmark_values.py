"""Landmarks: for a few states, the values of heading there at -1 a step (Denis 2019, Chapter 3)."""

from __future__ import annotations

import numbers
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from compose_envs import _checks, _files
from compose_envs.landmarks import phase_one
from compose_envs.mdp import walks
from compose_envs.mdp.table import CONTINUES, ROUNDING, TabularMDP, freeze, mask_of, numbered_world
from compose_envs.mdp.wrapper_kinds import NoTableError
from compose_envs.solver.hitting import StateOrCell, state_at, toward
from compose_envs.solver.optimal_values import action_values, optimal_values

FORMAT_VERSION = 1
PHASE_ONE_STEPS = 1_000_000
LEARNING_RATE = 0.1
MAX_ENTRIES = 250_000_000

Selection = int | str | Iterable[StateOrCell]  # the size of a cover, "all", or the landmarks themselves


class Landmarks:
    """`q[landmark, state, action]` for the landmarks `states`. See `solve`, `explore`, `survey` or `load`.

    A state from which a landmark cannot be reached has the value -inf. `steps` is what learning them cost, and
    `fingerprint` identifies their map.
    """

    def __init__(self, states: Iterable[int], q: ArrayLike, steps: int = 0, fingerprint: str = "") -> None:
        self.q = freeze(np.array(q, np.float64, order="C"))  # NumPy before 2.3 cannot unpickle other orders
        states = list(states)
        if self.q.ndim != 3 or not self.q.size or len(self.q) != len(states) or not (self.q < np.inf).all():
            raise ValueError("q must have the shape (landmarks, states, actions), and hold no NaN or +inf.")
        self.states = freeze(np.array([_checks.index("A landmark", state, self.q.shape[1]) for state in states]))
        self.steps = _checks.count("steps", steps, 0)
        self.fingerprint = fingerprint

    @classmethod
    def solve(cls, env_or_mdp: gym.Env | TabularMDP, landmarks: Selection = 9, eta: float | None = None) -> Landmarks:
        """Find exact values. `landmarks` is states or cells, "all", or the most that a farthest-first cover may use.

        The cover stops early once every state is within `eta` of a landmark.
        """
        world = numbered_world(env_or_mdp)
        states, q = _plan(world, _places(env_or_mdp, landmarks, eta, world.n_states, world.n_actions), eta)
        return cls(states, q, 0, world.fingerprint)

    @classmethod
    def explore(
        cls,
        env: gym.Env,
        landmarks: Selection = 9,
        steps: int = PHASE_ONE_STEPS,
        learning_rate: float | None = LEARNING_RATE,
        eta: float | None = None,
        seed: int | None = None,
    ) -> Landmarks:
        """Run Phase I, which is Q-learning on `steps` random steps. `landmarks` and `eta` are as in `solve`.

        With `learning_rate=None`, or when it has to pick a cover, it plans on the counts of the walk instead.
        """
        n_states, n_actions, fingerprint = _map_of(env)
        places, steps = _places(env, landmarks, eta, n_states, n_actions), _checks.count("steps", steps)
        if isinstance(places, int) and learning_rate not in (None, LEARNING_RATE):
            _checks.no_effect("learning_rate, an agent's phase_one_learning_rate,", "a cover is planned on counts")
        walk = walks.random_walk(env, steps, seed)
        if learning_rate is None or isinstance(places, int):
            return cls(*_plan(walks.estimate_table(walk, n_states, n_actions), places, eta), steps, fingerprint)
        rate = _checks.number("learning_rate", learning_rate, 0, 1)
        q, v = np.zeros((n_states, n_actions, len(places))), np.zeros((n_states, len(places)))
        left, last_steps = np.zeros(n_states, bool), set()
        for chunk in walk:
            phase_one.learn_landmarks(q, v, np.array(places), chunk, rate)
            left[chunk[:, 0]] = True
            last_steps |= set(map(tuple, chunk[chunk[:, 3] == 1][:, [0, 2]].tolist()))
        q = q.transpose(2, 0, 1)
        q[:, ~left] = -np.inf
        for state, after in last_steps:
            if not left[after]:
                q[:, after] = np.maximum(q[:, after], v[state, :, None] - 1)
        return cls(places, q, steps, fingerprint)

    @classmethod
    def survey(cls, env: gym.Env, landmarks: Selection, visits: int, seed: int | None = None) -> Landmarks:
        """Run a Phase I with a guarantee. It walks the env's table until it has tried each action `visits` times in
        each state seen, and plans on the counts. `visits_needed` says how many make the values ε-optimal.
        """
        world, visits = numbered_world(env), _checks.count("visits", visits)
        sizes = world.n_states, world.n_actions
        _checks.within_limit("samples in a survey", visits * sizes[0] * sizes[1], walks.MAX_SURVEY_STEPS)
        places, lengths = _places(env, landmarks, None, *sizes), []

        def walk() -> Iterator[np.ndarray]:
            for chunk in walks.balanced_walk(world, visits, seed):
                lengths.append(len(chunk))
                yield chunk

        table = walks.estimate_table(walk(), *sizes)
        return cls(*_plan(table, places, None), sum(lengths), world.fingerprint)

    def __len__(self) -> int:
        return len(self.states)

    def __deepcopy__(self, memo: dict) -> Landmarks:
        return self

    def __reduce__(self) -> tuple:
        return Landmarks, (self.states, self.q, self.steps, self.fingerprint)

    @cached_property
    def values(self) -> np.ndarray:
        """`values[landmark, state]`: minus the expected steps to the landmark."""
        values = self.q.max(axis=2)
        values[np.arange(len(self)), self.states] = 0.0
        return freeze(values)

    @cached_property
    def policy(self) -> np.ndarray:
        """Of actions whose values differ only by rounding, the first."""
        best = self.q.max(axis=2, keepdims=True)
        return freeze((self.q >= best - ROUNDING * np.abs(best)).argmax(axis=2))

    @cached_property
    def eta(self) -> float:
        """η by these values: the farthest that a state is from its nearest landmark, if it can reach one."""
        nearest = -self.values.max(axis=0)
        return float(nearest[np.isfinite(nearest)].max()) + 0.0

    def tightest(self, count: int) -> Landmarks:
        """Return the `count` of these that, added one by one, best bound the steps between all of them from below."""
        between = self.values[:, self.states]
        between[np.isinf(between)] = np.nan  # which fmax skips
        best, kept = np.zeros_like(between), list[int]()

        def bounds_with(k: int) -> np.ndarray:
            return np.fmax(best, abs(between[k] - between[k, :, None]))

        for _ in range(min(count, len(self))):
            kept.append(max((k for k in range(len(self)) if k not in kept), key=lambda k: bounds_with(k).sum()))
            best = bounds_with(kept[-1])
        return Landmarks(self.states[kept], self.q[kept], self.steps, self.fingerprint)

    def check_fits(self, env: gym.Env) -> None:
        """Raise a `ValueError` unless these landmarks were made for the env's map."""
        n_states, n_actions, fingerprint = _map_of(env)
        shape = n_states, n_actions
        if self.q.shape[1:] != shape:
            raise ValueError(
                f"These landmarks are from another map: they have (states, actions) {self.q.shape[1:]}, not {shape}."
            )
        if fingerprint and self.fingerprint not in ("", fingerprint):
            raise ValueError("These landmarks are from another map of the same size.")

    def save(self, path: str | os.PathLike) -> None:
        """Write NumPy's `.npz` format, without pickles, to exactly this path. If that fails, the old file stays."""
        with _files.replacing(os.path.expanduser(path)) as temporary, temporary.open("wb") as file:
            np.savez_compressed(
                file,
                format_version=FORMAT_VERSION,
                states=self.states,
                q=self.q,
                steps=self.steps,
                fingerprint=self.fingerprint,
            )

    @classmethod
    def load(cls, path: str | os.PathLike) -> Landmarks:
        """Read a file that `save` wrote."""
        try:
            with open(os.path.expanduser(path), "rb") as file:
                size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
                _checks.within_limit("landmark values", size // 8 - 2**20, MAX_ENTRIES)
                file.seek(0)
                data = dict(np.load(file))
            if (version := int(data["format_version"])) > FORMAT_VERSION:
                raise ValueError(f"its format_version is {version}, so it needs a newer compose-envs")
            return cls(data["states"], data["q"], int(data["steps"]), str(data["fingerprint"]))
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError) as error:
            raise ValueError(f"Cannot read landmarks from {path}: {error}") from None


def _map_of(env: gym.Env) -> tuple[int, int, str]:
    """Return the numbers of states and actions, and the fingerprint, which is empty for an env without a table."""
    try:
        world = numbered_world(env)
    except NoTableError:
        return *walks.discrete_sizes(env), ""
    return world.n_states, world.n_actions, world.fingerprint


def _places(
    env_or_mdp: gym.Env | TabularMDP, landmarks: Selection, eta: float | None, n_states: int, n_actions: int
) -> int | list[int]:
    places: int | list[int]
    if isinstance(landmarks, str) and landmarks == "all":
        landmarks = range(n_states)
    if isinstance(landmarks, numbers.Real):
        places = size = min(_checks.count("landmarks", landmarks), n_states)
    elif isinstance(landmarks, Iterable) and not isinstance(landmarks, str):
        places = [state_at(env_or_mdp, place, n_states) for place in landmarks]
        size = _checks.count("The number of landmarks", len(places))
        if eta is not None:
            _checks.no_effect("eta", "it stops a cover early, and these landmarks are listed")
    else:
        raise ValueError(f'landmarks must be a count, "all", or a list of states or cells, not {landmarks!r}.')
    _checks.within_limit("landmark values (landmarks × states × actions)", size * n_states * n_actions, MAX_ENTRIES)
    return places


def _exact_q(world: TabularMDP, landmark: int) -> np.ndarray:
    """Any ending short of the landmark costs as many steps as there are states."""
    task = toward(world, landmark, failure_cost=world.n_states)
    v = optimal_values(task)
    q = action_values(task, v, 1.0)
    # With slip an option can arrive early, and then needs the best way to stay near.
    q[landmark] = [sum(p * v[to] for p, to, _, _ in world.outcomes_of(landmark, a)) - 1 for a in range(world.n_actions)]
    # A goal that ends episodes is never left, yet needs a nearest landmark: count the last step as if undone.
    last = (world.ending != CONTINUES) & world.terminal[world.next_state] & (world.next_state != world.sources)
    back = np.full(world.n_states, -np.inf)
    np.maximum.at(back, world.next_state[last], v[world.sources[last]] - 1)
    q[world.terminal] = back[world.terminal, None]
    return q


def _plan(world: TabularMDP, places: int | list[int], eta: float | None) -> tuple[list[int], list[np.ndarray]]:
    if not isinstance(places, int):
        return places, [_exact_q(world, landmark) for landmark in places]
    eta = 0.0 if eta is None else _checks.number("eta", eta, 0)
    distance = -_exact_q(world, int(world.starts.states[0])).max(axis=1)
    candidates = np.isfinite(distance) & ~world.terminal
    states: list[int] = []
    tables: list[np.ndarray] = []
    while len(states) < places and (not states or distance[candidates].max() > eta + 1e-9):
        states.append(int(np.where(candidates, distance, -1).argmax()))
        tables.append(_exact_q(world, states[-1]))
        new = np.where(mask_of(world.n_states, states[-1]), 0.0, -tables[-1].max(axis=1))
        distance = new if len(states) == 1 else np.minimum(distance, new)
    return states, tables

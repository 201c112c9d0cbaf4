"""Runs from earlier calls of `bench`, which a new report takes over."""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from baselines.zoo.config.schema import Arm, Experiment
from baselines.zoo.results.folders import Identity, Results
from baselines.zoo.run.execution import Workers
from baselines.zoo.run.measuring.records import Result

_LONGEST_NAME = 60  # that a figure shows


class StoredArm(NamedTuple):
    results: Results
    name: str  # in those results
    identity: Identity

    @property
    def arm(self) -> Arm:
        return self.results.experiment.arms[self.name]


class JoinedArm(NamedTuple):
    """Its runs are read at once, since their folder may be the one that the new report takes over."""

    arm: Arm
    identity: Identity
    runs: dict[int, Result]  # by seed

    @classmethod
    def of(cls, stored: StoredArm) -> "JoinedArm":
        runs = {seed: stored.results.load(stored.name, seed) for seed in stored.results.seeds(stored.name)}
        return cls(stored.arm, stored.identity, runs)


class Earlier(NamedTuple):
    joined: Mapping[str, JoinedArm] = {}  # by their new names. They are ranked as they are, and never run
    reusable: Collection[StoredArm] = ()  # their runs stand in for those of any arm with the same identity

    def added_to(self, experiment: Experiment) -> Experiment:
        joined = {name: stored.arm.model_copy(update={"is_yours": True}) for name, stored in self.joined.items()}
        yours = {name: arm for name, arm in experiment.arms.items() if arm.is_yours}
        return experiment.model_copy(update={"arms": yours | joined | experiment.arms})

    def copy_into(self, results: Results, seeds: range, workers: Workers) -> None:
        for name, joined in self.joined.items():
            for seed in (joined.runs.keys() & seeds) - set(results.seeds(name)):
                results.save(name, seed, joined.runs[seed])
        identities = results.identities() if self.reusable else {}
        for (name, identity), stored in itertools.product(identities.items(), self.reusable):
            for seed in _lacking(results, name, stored, seeds) if stored.identity == identity else ():
                with contextlib.suppress(ValueError):  # a damaged run is done again
                    result = stored.results.load(stored.name, seed)
                    if workers.have([result.inputs]):
                        results.save(name, seed, result)


def _lacking(results: Results, name: str, stored: StoredArm, seeds: range) -> list[int]:
    done = set(results.seeds(name))
    return [seed for seed in stored.results.seeds(stored.name) if seed in seeds and seed not in done]


def _newcomers_in(folder: Path, suite: Experiment) -> list[StoredArm]:
    """Return the arms that a result folder has on this suite, beside the suite's own."""
    own = {name for name, arm in suite.arms.items() if not arm.is_yours}
    return [
        StoredArm(results, name, identity)
        for results in Results.all_in(folder)
        if (results.experiment.protocol, results.experiment.settings) == (suite.protocol, suite.settings)
        for name, identity in results.identities().items()
        if name not in own and results.seeds(name)
    ]


def reusable_in(folders: Iterable[Path], suite: Experiment) -> list[StoredArm]:
    """Nobody has asked for these folders, so one that cannot be read is passed over."""
    found = []
    for folder in folders:
        with contextlib.suppress(ValueError, OSError):
            found += _newcomers_in(folder, suite)
    return found


def _free_name(stored: StoredArm, taken: Mapping[str, Arm]) -> str:
    """Tell an arm from its namesake by the parameters that differ, or else by a number."""
    if stored.name not in taken:
        return stored.name
    others = taken[stored.name].params
    differences = [f"{key}={value}" for key, value in stored.arm.params.items() if (key, value) not in others.items()]
    described = " ".join([stored.name, *differences])
    if described not in taken and len(described) <= _LONGEST_NAME:
        return described
    numbered = (f"{stored.name[:_LONGEST_NAME]} (earlier {number})" for number in itertools.count(1))
    return next(name for name in numbered if name not in taken)


def joining(folders: Iterable[Path], suite: Experiment, present: Iterable[Identity]) -> Earlier:
    """Return what these folders add to a ranking. An arm that it has already is only a source of runs."""
    joined: dict[str, JoinedArm] = {}
    reusable: list[StoredArm] = []
    taken, known = dict(suite.arms), list(present)
    for folder in folders:
        if not (found := _newcomers_in(folder, suite)):
            raise ValueError(f"{folder} has no finished run of an algorithm of yours on the problems of {suite.name}.")
        for stored in found:
            if stored.identity in known:
                reusable.append(stored)
                continue
            name = _free_name(stored, taken)
            joined[name] = JoinedArm.of(stored)
            taken[name] = stored.arm
            known.append(stored.identity)
    return Earlier(joined, reusable)

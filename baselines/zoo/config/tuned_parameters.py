"""The tuned parameters that we ship, in one file for each experiment, and those that `tune` has written.

`python -m baselines.zoo.config.tuned_parameters FILE...` adds files from `tune` to the shipped ones.
"""

import functools
import math
import sys
from pathlib import Path
from typing import Any

from baselines.zoo.config import yaml_files
from baselines.zoo.config.schema import Experiment
from compose_envs import _checks
from compose_envs._files import write

_USUAL_BUDGET = (40, 5)  # trials, and seeds for each


@functools.cache
def _shipped_arms(experiment: str) -> dict[str, dict[str, Any]]:
    """Return an experiment's tuned arms, each under the name EXPERIMENT.ARM. YAML is slow, so it is read once."""
    path = yaml_files.shipped("tuned").get(experiment)
    return {f"{experiment}.{arm}": entry for arm, entry in yaml_files.read(path).items()} if path else {}


def shipped() -> dict[str, dict[str, Any]]:
    return {name: arm for experiment in yaml_files.shipped("tuned") for name, arm in _shipped_arms(experiment).items()}


def _read_tuned(path: Path) -> Experiment:
    data = yaml_files.read(path)
    try:
        return Experiment.read(data)
    except ValueError as error:
        raise ValueError(f"{path} is damaged, or is not a file from `tune`: {error}") from None


def _find(name: str, folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the parameters, and how they were found. `name` is a file from `tune`, or a shipped EXPERIMENT.ARM."""
    arm = _shipped_arms(name.partition(".")[0]).get(name)
    if arm and not (folder / name).is_file():
        return dict(arm["params"]), arm["tuning"]
    for path in (folder / name, Path(name)):
        if path.is_file():
            tuned = _read_tuned(path)
            return next(iter(tuned.arms.values())).params, tuned.tuning
    raise ValueError(f"{_checks.unknown('tuned', name, shipped())} A YAML path works too.")


def parameters(name: str, folder: Path) -> dict[str, Any]:
    return _find(name, folder)[0]


def _tunings_of(path: Path) -> list[dict[str, Any]]:
    """Return how each tuned arm of an experiment's file was tuned."""
    names = [arm["tuned"] for arm in yaml_files.read(path)["arms"].values() if arm.get("tuned")]
    return [record for name in names if (record := _find(name, path.parent)[1])]


def budget_of(path: Path) -> tuple[int, int]:
    """Return the most trials, and seeds for each, that any tuned arm of an experiment's file has had."""
    budgets = [(record["trials"], record["seeds"]) for record in _tunings_of(path)]
    return max(budgets, key=math.prod, default=_USUAL_BUDGET)


def problems_of(path: Path) -> dict[str, list[str]]:
    """Return the setting `only` with which a suite's arms were tuned, if they did not play all of its problems."""
    found = [record.get("settings", {}).get("only") for record in _tunings_of(path)]
    return {"only": found[0]} if found and found[0] else {}


def add_to_shipped(paths: list[Path], folder: Path) -> None:
    """Each path is a file EXPERIMENT.ARM.yaml from `tune`. It replaces that arm in the experiment's file."""
    for path in paths:
        tuned = _read_tuned(path)
        ((name, arm),) = tuned.arms.items()
        file = folder / f"{path.name.partition('.')[0]}.yaml"
        arms = yaml_files.read(file) if file.is_file() else {}
        settings = {key: value for key, value in tuned.settings.items() if key != "problems"}
        arms[name] = {"algo": arm.algo, "params": arm.params, "tuning": tuned.tuning | {"settings": settings}}
        write(file, yaml_files.dump(dict(sorted(arms.items())), compact=True))


if __name__ == "__main__":
    add_to_shipped([Path(argument) for argument in sys.argv[1:]], yaml_files.SHIPPED / "tuned")

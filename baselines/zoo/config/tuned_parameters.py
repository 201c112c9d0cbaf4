"""The tuned parameters that we ship, in one file for each experiment, and those that `tune` has written.

`python -m baselines.zoo.config.tuned_parameters FILE...` adds files from `tune` to the shipped ones.
"""

import math
import sys
from pathlib import Path
from typing import Any

from baselines.zoo.config import yaml_files
from baselines.zoo.config.schema import Experiment
from compose_envs import _checks
from compose_envs._files import write

_USUAL_BUDGET = (40, 5)  # trials, and seeds for each


def shipped() -> dict[str, dict[str, Any]]:
    """Return each tuned arm, under the name EXPERIMENT.ARM."""
    files = yaml_files.shipped("tuned").items()
    return {f"{name}.{arm}": entry for name, path in files for arm, entry in yaml_files.read(path).items()}


def _read_tuned(path: Path) -> Experiment:
    data = yaml_files.read(path)
    try:
        return Experiment.read(data)
    except ValueError as error:
        raise ValueError(f"{path} is damaged, or is not a file from `tune`: {error}") from None


def parameters(name: str, folder: Path) -> dict[str, Any]:
    """`name` is a file from `tune`, in `folder` or the working directory, or a shipped arm's EXPERIMENT.ARM."""
    experiment, _, arm = name.partition(".")
    shipped_file = yaml_files.shipped("tuned").get(experiment)
    arms = yaml_files.read(shipped_file) if shipped_file else {}
    if arm in arms and not (folder / name).is_file():
        return arms[arm]["params"]
    for path in (folder / name, Path(name)):
        if path.is_file():
            return next(iter(_read_tuned(path).arms.values())).params
    raise ValueError(f"{_checks.unknown('tuned', name, shipped())} A YAML path works too.")


def budget_of(path: Path) -> tuple[int, int]:
    """Return the most trials, and seeds for each, that any tuned arm of an experiment's file has had."""
    known = shipped()
    records = []
    for arm in yaml_files.read(path)["arms"].values():
        if (name := arm.get("tuned")) is not None:
            file = next((file for file in (path.parent / name, Path(name)) if file.is_file()), None)
            records.append(yaml_files.read(file).get("tuning") if file else known[name]["tuning"])
    budgets = [(record["trials"], record["seeds"]) for record in records if record]
    return max(budgets, key=math.prod, default=_USUAL_BUDGET)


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

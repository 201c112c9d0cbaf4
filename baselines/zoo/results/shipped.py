"""The results of our own arms that ship with a suite, so that `bench` has to run only the newcomer.

`python -m baselines.zoo.results.shipped DIR` replaces them with those in a result folder.
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from baselines.zoo.config import yaml_files
from baselines.zoo.config.schema import Run
from baselines.zoo.results import folders
from baselines.zoo.results.folders import Results
from baselines.zoo.run.measuring.records import Result
from compose_envs._files import write

FOLDER = yaml_files.SHIPPED / "results"
_MARK = "is_shipped"


def is_shipped(result: Result) -> bool:
    """Tell whether it was copied into its result folder, and not run there."""
    return _MARK in result.extras


def _path(suite: str) -> Path:
    return FOLDER / f"{folders.safe_name(suite)}.npz"


def exist(suite: str) -> bool:
    return _path(suite).is_file()


def load(suite: str, runs: dict[str, Run]) -> dict[str, list[Result]]:
    """Return each seed's result, for those of the `runs` that have just the config that the shipped ones had."""
    if not exist(suite):
        return {}
    with folders.reading(_path(suite), "Install compose-envs again, or pass --rerun-references."):
        arrays = folders.read_arrays(_path(suite))
        arms = json.loads(str(arrays["summary"]))["arms"]
        matching = [name for name, run in runs.items() if name in arms and arms[name]["run"] == folders.config_of(run)]
        found = {name: _results_of(arms[name], arrays[f"curves/{name}"]) for name in matching}
        for name, (first, *_) in found.items():
            first.extras.update({key: arrays[f"extras/{name}/{key}"] for key in arms[name].get("extras", ())})
        return found


def _results_of(arm: dict[str, list], curves: np.ndarray) -> list[Result]:
    return [
        Result(metrics, dict(zip(arm["curves"], own_curves, strict=True)), {_MARK: True}, seconds)
        for metrics, own_curves, seconds in zip(arm["metrics"], curves, arm["seconds"], strict=True)
    ]


def store(results: Results) -> None:
    if not results.is_of_this_package():
        raise ValueError(f"{results.path} was made by other code. Reproduce it first.")
    configs, arms = folders.read_stamped(results.path / "config.yaml", "experiment")["runs"], {}
    arrays: dict[str, Any] = {}
    for name in results.experiment.arms:
        runs = [results.load(name, seed) for seed in range(len(results.seeds(name)))]
        if any(map(is_shipped, runs)):
            raise ValueError(f"{results.path} holds copies of the shipped results. Reproduce it first.")
        arms[name] = {
            "run": configs[name],
            "metrics": [run.metrics for run in runs],
            "seconds": [run.seconds for run in runs],
            "curves": list(runs[0].curves),
            "extras": list(runs[0].extras),  # for the pictures of what seed 0 has learnt
        }
        arrays |= {f"extras/{name}/{key}": array for key, array in runs[0].extras.items()}
        arrays[f"curves/{name}"] = np.array([list(run.curves.values()) for run in runs])
    content, summary = io.BytesIO(), json.dumps({"format_version": folders.FORMAT_VERSION, "arms": arms})
    np.savez_compressed(content, summary=summary, **arrays)
    write(_path(results.experiment.name), content.getvalue())


if __name__ == "__main__":
    for found in Results.all_in(Path(sys.argv[1])):
        if found.experiment.name in yaml_files.shipped("suites"):
            store(found)

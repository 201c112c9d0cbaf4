"""Finding experiments and suites, and writing into them all that they refer to."""

import itertools
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config import algorithm_names, tuned_parameters, yaml_files
from baselines.zoo.config.schema import Arm, Experiment
from compose_envs import _checks
from compose_envs.grid.reading import names_file, text_of
from compose_envs.tasks import machine_file
from compose_envs.tasks.machine import RewardMachine
from compose_envs.tasks.task_set import names_machine_file

PAPER_EXPERIMENTS = (
    "cql-elemental",
    "cql-composite",
    "cql-shaping",
    "hmac-grid",
    "hmac-grid-slip",
    "hmac-chain",
    "lovr1-grid",
    "lovr1-grid-slip",
)
MAX_ARMS = 1_000
_Pick = Callable[[Experiment], str]


def find(name: str | os.PathLike, folder: str = "experiments") -> Path:
    known = yaml_files.shipped(folder)
    if name in known:
        return known[str(name)]
    if not os.path.isfile(name):
        raise ValueError(f"{_checks.unknown(folder.removesuffix('s'), str(name), known)} A YAML path works too.")
    return Path(name)


def newest_suite(name: str) -> str:
    """`macro` stands for the newest of `macro-v1`, `macro-v2`, …"""
    versions = [known for known in yaml_files.shipped("suites") if known.rpartition("-v")[0] == name]
    return max(versions, key=lambda known: int(known.rpartition("-v")[2]), default=name)


def load(name: str | os.PathLike, folder: str = "experiments", untuned: _Pick | None = None) -> Experiment:
    """Return an experiment that stands alone: it holds its tuned parameters, sweeps, users' files and their code.

    `untuned` picks an arm. Only that one is kept, without its tuned parameters.
    """
    path = find(name, folder)
    data = yaml_files.read(path)
    try:
        experiment = Experiment.read({"name": path.stem, **data})
        if untuned is not None:
            kept = _checks.choice("arm", untuned(experiment), experiment.arms)
            arm = experiment.arms[kept]
            experiment.arms, experiment.claims, experiment.figures = {kept: arm}, [], []
            experiment.highlight = None
            arm.tuned = None
        return resolve(experiment, path.parent)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def load_experiment_or_suite(name: str | os.PathLike, untuned: _Pick | None = None) -> Experiment:
    suite = newest_suite(str(name))
    if suite in yaml_files.shipped("suites") and not os.path.isfile(name):
        return load(suite, "suites", untuned)
    return load(name, "experiments", untuned)


def resolve(experiment: Experiment, folder: Path) -> Experiment:
    size = sum(math.prod(map(len, arm.sweep.values())) for arm in experiment.arms.values())
    _checks.within_limit("arms", size, MAX_ARMS)
    for name, arm in experiment.arms.items():
        if both := sorted(arm.sweep.keys() & {*arm.params, *(f"env.{key}" for key in arm.env_kwargs)}):
            raise ValueError(f"The arm {name} both sets and sweeps {both[0]}.")
        if arm.tuned is not None:
            arm.params, arm.tuned = tuned_parameters.parameters(arm.tuned, folder) | arm.params, None
        arm.source = algorithm_names.source_of(arm.algo, folder) or arm.source
        arm.folders = algorithm_names.folders_of(arm.algo, folder)
    if experiment.env:
        for kwargs in (experiment.env.kwargs, *(wrapper.kwargs for wrapper in experiment.env.wrappers)):
            _inline_files(kwargs, folder)
    for kwargs in _problems_kwargs(experiment.settings):
        _inline_files(kwargs, folder)
    arms = [pair for name, arm in experiment.arms.items() for pair in swept(name, arm)]
    if len(dict(arms)) < len(arms) or not arms:
        raise ValueError("A sweep must have values, and give every arm a name of its own.")
    experiment.arms = dict(arms)
    for arm in experiment.arms.values():
        for kwargs in (arm.env_kwargs, *(wrapper.kwargs for wrapper in arm.wrappers)):
            _inline_files(kwargs, folder)
    return experiment


def _problems_kwargs(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the env arguments of a suite's problems. What is malformed is left for the protocol to refuse."""
    found = list(settings["problems"].values()) if isinstance(settings.get("problems"), dict) else []
    for key in ("env", "kwargs"):
        found = [entry.get(key) for entry in found if isinstance(entry, dict)]
    return [kwargs for kwargs in found if isinstance(kwargs, dict)]


def _inline_files(kwargs: dict[str, Any], folder: Path) -> None:
    _inline_map(kwargs, folder)
    tasks = kwargs.get("tasks")
    if isinstance(tasks, dict):
        kwargs["tasks"] = {_inline_machine(task, folder): weight for task, weight in tasks.items()}
    elif isinstance(tasks, list | str):
        kwargs["tasks"] = [_inline_machine(task, folder) for task in ([tasks] if isinstance(tasks, str) else tasks)]


def _inline_machine(task: str, folder: Path) -> str:
    for path in (folder / task, Path(task)) if names_machine_file(task) else ():
        if os.path.isfile(path):
            RewardMachine.load(path)  # an error then names the file
            return machine_file.text_of(path)
    return task


def _inline_map(kwargs: dict[str, Any], folder: Path) -> None:
    layout = kwargs.get("layout")
    for candidate in (folder / layout, layout) if isinstance(layout, str) and "\n" not in layout else ():
        if os.path.isfile(candidate) and names_file(candidate):
            kwargs["layout"] = text_of(candidate) + "\n"
            return


def swept(name: str, arm: Arm) -> Iterator[tuple[str, Arm]]:
    """Yield one arm for each combination, named as in `hmac epsilon=0.1`. A key `env.NAME` sweeps an env's argument."""
    for values in itertools.product(*arm.sweep.values()):
        point = dict(zip(arm.sweep, values, strict=True))
        one = arm.model_copy(deep=True, update={"sweep": {}})
        for key, value in point.items():
            (one.env_kwargs if key.startswith("env.") else one.params)[key.removeprefix("env.")] = value
        yield " ".join([name, *(f"{key.removeprefix('env.')}={value}" for key, value in point.items())]), one


def arm_with(experiment: Experiment, algo: str) -> str:
    """Return the name of the arm that runs this algorithm. A text that is no arm's algorithm may be an arm's name."""
    found = [name for name, arm in experiment.arms.items() if arm.algo == algo]
    if len(found) > 1 and algo not in found:
        raise ValueError(f"Several arms run {algo}. Name one of them: {', '.join(found)}.")
    if not found and algo in ALGORITHMS:
        algos = dict.fromkeys(arm.algo for arm in experiment.arms.values())
        raise ValueError(f"{experiment.name} is for {', '.join(algos)}, not {algo}.")
    return found[0] if len(found) == 1 else _checks.choice("arm", algo, experiment.arms)

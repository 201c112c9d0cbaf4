"""Finding, resolving and checking experiments."""

import itertools
import math
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym

from baselines.catalogue import ALGORITHMS
from baselines.zoo.config import algorithm_names, tuned_parameters, user_code, yaml_files
from baselines.zoo.config.schema import Arm, EnvConfig, Experiment, Run
from baselines.zoo.run import importer, protocols
from baselines.zoo.run.building import envs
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
    """An experiment that stands alone: tuned parameters, sweeps, users' files and their code are written into it.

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
    arms = [pair for name, arm in experiment.arms.items() for pair in _swept(name, arm)]
    if len(dict(arms)) < len(arms) or not arms:
        raise ValueError("A sweep must have values, and give every arm a name of its own.")
    experiment.arms = dict(arms)
    for arm in experiment.arms.values():
        for kwargs in (arm.env_kwargs, *(wrapper.kwargs for wrapper in arm.wrappers)):
            _inline_files(kwargs, folder)
    return experiment


def _problems_kwargs(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The env arguments of a suite's problems. What is malformed is left for the protocol to refuse."""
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


def _swept(name: str, arm: Arm) -> Iterator[tuple[str, Arm]]:
    """One arm for each combination, named as in `hmac epsilon=0.1`. A key `env.NAME` sweeps an env's argument."""
    for values in itertools.product(*arm.sweep.values()):
        point, swept = dict(zip(arm.sweep, values, strict=True)), arm.model_copy(deep=True, update={"sweep": {}})
        for key, value in point.items():
            (swept.env_kwargs if key.startswith("env.") else swept.params)[key.removeprefix("env.")] = value
        yield " ".join([name, *(f"{key.removeprefix('env.')}={value}" for key, value in point.items())]), swept


def _for_arm(env: EnvConfig, arm: Arm) -> EnvConfig:
    return env.model_copy(update={"kwargs": env.kwargs | arm.env_kwargs, "wrappers": env.wrappers + arm.wrappers})


def runs_of(experiment: Experiment, given: Mapping[str, object] | None = None) -> dict[str, Run]:
    """`given` holds the arms whose algorithm is an object of this process."""
    protocol, runs = protocols.get(experiment.protocol), {}
    for name, arm in experiment.arms.items():
        try:
            settings = protocol.Settings.read(experiment.settings | arm.settings)
        except ValueError as error:
            raise ValueError(f"{experiment.name}: settings: {error}") from None
        for problem in getattr(settings, "problems", {}).values():
            problem.env = _for_arm(problem.env, arm)
        run = runs[name] = Run(
            protocol=experiment.protocol,
            env=experiment.env and _for_arm(experiment.env, arm),
            algo=arm.algo,
            params=arm.params,
            settings=settings.model_dump(),
            source=arm.source,
        )
        run.modules = user_code.collect(algorithm_names.modules_named_by(run), arm.folders or [Path()])
        run.specs = envs.specs_of(run.envs)
        if given and name in given:
            run.given, run.modules = given[name], {}  # the object brings the modules that it has imported
    return runs


def arm_with(experiment: Experiment, algo: str) -> str:
    """The name of the arm that runs this algorithm. A text that is no arm's algorithm may be an arm's name."""
    found = [name for name, arm in experiment.arms.items() if arm.algo == algo]
    if len(found) > 1 and algo not in found:
        raise ValueError(f"Several arms run {algo}. Name one of them: {', '.join(found)}.")
    if not found and algo in ALGORITHMS:
        algos = dict.fromkeys(arm.algo for arm in experiment.arms.values())
        raise ValueError(f"{experiment.name} is for {', '.join(algos)}, not {algo}.")
    return found[0] if len(found) == 1 else _checks.choice("arm", algo, experiment.arms)


def _metrics_named(experiment: Experiment) -> list[str]:
    checked = [check.metric for claim in experiment.claims for check in claim.checks]
    required = [metric for arm in experiment.arms.values() for metric in arm.require]
    return [*experiment.metrics, *checked, *required]


def check_names(experiment: Experiment) -> None:
    """Refuse a metric, an arm, a curve or a kind of figure that does not exist."""
    from baselines.zoo.report.figures import KINDS

    protocol = protocols.get(experiment.protocol)
    for metric in _metrics_named(experiment):
        _checks.choice("metric", metric.partition("/")[0], protocol.METRICS)
    checks = [check for claim in experiment.claims for check in claim.checks]
    for arm in [name for check in checks for name in (check.arm, *check.rivals)]:
        _checks.choice("arm", arm, experiment.arms)
    for figure in experiment.figures:
        _checks.choice("kind of figure", figure.kind, KINDS)
        for name in figure.of:
            _checks.choice("curve or metric", name, protocol.CURVES if figure.kind == "curves" else protocol.METRICS)
        for arm in figure.arms:
            _checks.choice("arm", arm, experiment.arms)


def _check_effects(experiment: Experiment) -> None:
    """Refuse what is valid, but would be ignored."""
    from baselines.zoo.report import figures

    for metric in _metrics_named(experiment):
        if "/" in metric:
            _checks.choice("problem", metric.partition("/")[2], experiment.settings.get("problems", ()))
    if any(check.against in ([], "") for claim in experiment.claims for check in claim.checks):
        raise ValueError("A check's `against` names no arm.")
    for name, arm in experiment.arms.items():
        if arm.is_flat_planner and not experiment.is_suite:
            raise ValueError(f"The protocol {experiment.protocol} has no reference, so {name} cannot be one.")
    for figure in experiment.figures:
        figures.check(figure, experiment.protocol)


def check(experiment: Experiment, runs: dict[str, Run]) -> None:
    """Refuse whatever would fail later, by building each arm's env and agent."""
    place = experiment.name
    try:
        check_names(experiment)
        _check_effects(experiment)
        for name, run in runs.items():
            place = f"{experiment.name}, arm {name}"
            with importer.importing(run):
                protocols.get(experiment.protocol).check(run)
    except (ValueError, TypeError, AssertionError, gym.error.Error) as error:
        raise ValueError(f"{place}: {error}") from None

"""`bench`: ranking a user's algorithms, the newcomers, among a suite's own arms."""

import glob
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from baselines.zoo.commands import tune as tuning
from baselines.zoo.commands.reproduce import carry_out, checked_seeds
from baselines.zoo.config import algorithm_names, experiments, tuned_parameters
from baselines.zoo.config.schema import Arm, Experiment, Run
from baselines.zoo.report.statistics import count_of_seeds
from baselines.zoo.results import earlier, folders
from baselines.zoo.results.folders import Identity
from baselines.zoo.run import importer
from baselines.zoo.run.building import models
from baselines.zoo.run.runs import runs_of
from compose_envs import _checks

Algorithm = str | Callable[..., object]
Folder = str | os.PathLike
_USUAL_PARENT = Path("results", "bench")


def bench(
    algorithm: Algorithm | Iterable[Algorithm] | Mapping[str, Algorithm],
    suite: str,
    seeds: int | None = None,
    jobs: int | None = None,
    out: Folder | None = None,
    scheduler: str | None = None,
    name: str | None = None,
    params: dict[str, Any] | None = None,
    obs_type: str | None = None,
    rerun_references: bool = False,
    tune: bool = False,
    search: dict[str, Any] | None = None,
    sweep: dict[str, list[Any]] | None = None,
    join: Folder | Iterable[Folder] = (),
) -> pd.DataFrame:
    """Rank algorithms against ours on a suite, and write the report. Returns the metrics, as `reproduce` does.

    `algorithm` is an SB3 class or a function `f(env, seed, total_steps)`, or names one as "MODULE:NAME". It may also be
    a list of those, or a dict from names to them. `params` go to each as keyword arguments. `sweep` gives parameters a
    list of values each, and every combination is ranked. The algorithms in the result folders `join` are ranked too,
    without being run again.

    The default `out` depends on the algorithms' code and on the suite, so that an edit gets a new folder. Where our
    arms' results ship with the suite, they are not run again, unless you pass `rerun_references`.

    `tune` first searches for an algorithm's parameters, with the trials and the tuning seeds that our arms had. It
    looks in `search`, which gives each parameter a list of choices or a range, or else in its `search_space`.
    """
    seeds = checked_seeds(seeds)
    if search and not tune:
        raise ValueError("--search says where --tune looks, so it needs --tune.")
    path = experiments.find(experiments.newest_suite(suite), "suites")
    experiment = experiments.load(path)
    experiment.claims = []  # they are about other arms

    newcomers: dict[str, Arm] = {}
    given: dict[str, object] = {}
    for own_name, one in _named(algorithm, name):
        arm = _arm_of(one, params or {}, search or {}, sweep or {})
        for swept_name, swept in experiments.swept(_name_of(arm, own_name, experiment), arm):
            _add(newcomers, swept_name, swept, experiment)
            given |= {} if isinstance(one, str) else {swept_name: one}
    experiment.arms = newcomers | experiment.arms
    for own_name, run in runs_of(experiment, given).items():
        if own_name in newcomers:
            _choose_observations(newcomers[own_name], run, obs_type)
            if scheduler is None:
                models.check_device(run)

    identities = {own_name: Identity.of(run) for own_name, run in runs_of(experiment, given).items()}
    to_join = [Path(one).expanduser() for one in ([join] if isinstance(join, str | os.PathLike) else join)]
    joined, reusable = earlier.joining(to_join, experiment, [] if tune else [identities[one] for one in newcomers])
    identities |= {own_name: stored.identity for own_name, stored in joined.items()}
    folder = Path(out or _usual_folder(experiment, identities, tune)).expanduser()
    if out is None:
        reusable = [
            *reusable,
            *earlier.reusable_in(sorted(_USUAL_PARENT.glob(f"{glob.escape(experiment.name)}-*")), experiment),
        ]
    for own_name in newcomers if tune else ():
        _tune(experiment, own_name, path, jobs, folder, given.get(own_name), scheduler)
    before = earlier.Earlier(joined, reusable)
    return carry_out([experiment], seeds, jobs, folder, scheduler, given, not rerun_references, before)


def _named(algorithm: object, name: str | None) -> list[tuple[str | None, Any]]:
    if isinstance(algorithm, Mapping):
        named = list(algorithm.items())
    else:
        named = [(name, one) for one in (algorithm if isinstance(algorithm, list | tuple) else [algorithm])]
    if not named:
        raise ValueError("Give at least one algorithm.")
    if name is not None and (len(named) > 1 or isinstance(algorithm, Mapping)):
        raise ValueError("--name is for a single algorithm.")
    return named


def _arm_of(algorithm: Algorithm, params: dict[str, Any], search: dict[str, Any], sweep: dict[str, Any]) -> Arm:
    if both := sorted(search.keys() & params.keys()):
        raise ValueError(f"-p fixes {both[0]}, and --search looks for it. Leave one of them out.")
    for key, values in sweep.items():
        if key in params or key in search:
            raise ValueError(f"--sweep varies {key}, so leave it out of -p and --search.")
        if key.startswith("env."):
            raise ValueError("--sweep varies an algorithm's parameters. Every arm plays the suite's own envs.")
        if not (isinstance(values, list | tuple) and values):
            raise ValueError(f"--sweep takes a list of values, such as '{key}=[1, 2]', not {values!r}.")
    if isinstance(algorithm, str):
        algo, source = algorithm, algorithm_names.source_of(algorithm, Path())
    else:
        algo, source = algorithm_names.describe(algorithm)
    imports_from = algorithm_names.folders_of(algo, Path())
    space = tuning.read_space(search)
    note = "yours" + (f", on {params['device']}" if params.get("device", "cpu") != "cpu" else "")
    return Arm(
        algo=algo,
        params=params,
        source=source,
        folders=imports_from,
        note=note,
        search=space,
        sweep=sweep,
        is_yours=True,
    )


def _name_of(arm: Arm, name: str | None, experiment: Experiment) -> str:
    if name is not None:
        return name
    name = arm.algo.rpartition(":")[2]
    return f"{name} (yours)" if name in experiment.arms and not arm.sweep else name


def _add(newcomers: dict[str, Arm], name: str, arm: Arm, experiment: Experiment) -> None:
    if name in experiment.arms:
        raise ValueError(f"The suite already has an arm {name!r}. Pass another --name.")
    if name in newcomers:
        raise ValueError(f"Two of the algorithms are called {name!r}. Run one alone with --name, and then --join it.")
    _checks.within_limit("arms", len(newcomers) + 1, experiments.MAX_ARMS)
    Experiment.read({"name": experiment.name, "arms": {name: arm}})  # which refuses a name that is empty or too long
    newcomers[name] = arm


def _choose_observations(arm: Arm, run: Run, obs_type: str | None) -> None:
    if obs_type := obs_type or _usual_obs_type(run):
        arm.settings = {"obs_type": obs_type}
        if run.protocol != "discovery":
            arm.note += ", sees the state's number" if obs_type == "index" else f", sees {obs_type} observations"


def _usual_obs_type(run: Run) -> str | None:
    """An algorithm of the kind that a suite is for sees what ours see. Any other gets what it is sure to read."""
    with importer.importing(run):
        algorithm = models.algorithm_of(run)
    if run.protocol == "deep-suite":
        return "index" if models.is_tabular(algorithm) else None
    sees_as_ours = (
        run.protocol != "discovery" and models.is_tabular(algorithm) and not algorithm.needs_flat_observations
    )
    return None if sees_as_ours else "index"


def _tune(
    experiment: Experiment, name: str, path: Path, jobs: int | None, folder: Path, given: object, scheduler: str | None
) -> None:
    """Tune a newcomer as the suite's own arms were."""
    arm = experiment.arms[name]
    trials, seeds = tuned_parameters.budget_of(path)
    settings = experiment.settings | tuned_parameters.problems_of(path)
    alone = experiment.model_copy(update={"arms": {name: arm}, "figures": [], "settings": settings})
    best = tuning.tune(alone, trials, seeds, jobs, folder / "tuning", given, scheduler)
    arm.params = tuned_parameters.parameters(str(best), Path())
    arm.note += f", tuned in {trials} trials of {count_of_seeds(seeds)}"


def _usual_folder(experiment: Experiment, identities: dict[str, Identity], is_tuned: bool) -> Path:
    """Return a folder whose name changes with any arm's config or code."""
    names = experiment.ranked_arms
    described = repr([[experiment.arms[name].model_dump() for name in names], identities, is_tuned])
    digest = hashlib.sha256(described.encode()).hexdigest()[:6]
    return _USUAL_PARENT / f"{experiment.name}-{folders.safe_name(names[0]).partition('.')[0]}-{digest}"

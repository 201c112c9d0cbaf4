"""`bench`: ranking a user's algorithm, the newcomer, among a suite's own arms."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from baselines.zoo.commands import tune as tuning
from baselines.zoo.commands.reproduce import carry_out, checked_seeds
from baselines.zoo.config import algorithm_names, experiments, tuned_parameters
from baselines.zoo.config.schema import Arm, Experiment, Run
from baselines.zoo.results import folders
from baselines.zoo.run import importer, provenance
from baselines.zoo.run.building import models
from baselines.zoo.run.runs import runs_of


def bench(
    algorithm: str | Callable[..., object],
    suite: str,
    seeds: int | None = None,
    jobs: int | None = None,
    out: str | os.PathLike | None = None,
    scheduler: str | None = None,
    name: str | None = None,
    params: dict[str, Any] | None = None,
    obs_type: str | None = None,
    rerun_references: bool = False,
    tune: bool = False,
    search: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """Rank an algorithm against ours on a suite, and write the report. Returns the metrics, as `reproduce` does.

    `algorithm` is an SB3 class or a function `f(env, seed, total_steps)`, or names one as "MODULE:NAME". `params` go to
    it as keyword arguments. The default `out` depends on its code and on the suite, so that an edit gets a new folder.
    Where our arms' results ship with the suite, they are not run again, unless you pass `rerun_references`.

    `tune` first searches for its parameters, with the trials and the tuning seeds that our arms had. It looks in
    `search`, which gives each parameter a list of choices or a range, or else in the algorithm's `search_space`.
    """
    seeds = checked_seeds(seeds)
    if search and not tune:
        raise ValueError("--search says where --tune looks, so it needs --tune.")
    path = experiments.find(experiments.newest_suite(suite), "suites")
    experiment = experiments.load(path)
    arm = _arm_of(algorithm, params or {}, search or {})
    name = _add_newcomer(experiment, arm, name)
    given = {} if isinstance(algorithm, str) else {name: algorithm}

    if obs_type := obs_type or _usual_obs_type(runs_of(experiment, given)[name]):
        arm.settings = {"obs_type": obs_type}
        if experiment.protocol != "discovery":
            arm.note += ", sees the state's number" if obs_type == "index" else f", sees {obs_type} observations"

    folder = Path(out or _usual_folder(experiment, runs_of(experiment, given), name, tune)).expanduser()

    if tune:
        trials, tuning_seeds = tuned_parameters.budget_of(path)
        alone = experiment.model_copy(update={"arms": {name: arm}, "figures": []})
        best = tuning.tune(alone, trials, tuning_seeds, jobs, folder / "tuning", given.get(name), scheduler)
        arm.params = tuned_parameters.parameters(str(best), Path())
        arm.note += f", tuned in {trials} trials of {tuning_seeds} seeds"

    return carry_out([experiment], seeds, jobs, folder, scheduler, given, use_shipped=not rerun_references)


def _arm_of(algorithm: str | Callable[..., object], params: dict[str, object], search: dict[str, object]) -> Arm:
    if both := sorted(search.keys() & params.keys()):
        raise ValueError(f"-p fixes {both[0]}, and --search looks for it. Leave one of them out.")
    if isinstance(algorithm, str):
        algo, source = algorithm, algorithm_names.source_of(algorithm, Path())
    else:
        algo, source = algorithm_names.describe(algorithm)
    imports_from = algorithm_names.folders_of(algo, Path())
    space = tuning.read_space(search)
    return Arm(algo=algo, params=params, source=source, folders=imports_from, note="yours", search=space)


def _add_newcomer(experiment: Experiment, arm: Arm, name: str | None) -> str:
    """Put the arm first, and drop the suite's claims, which are about other arms. Return the arm's name."""
    if name is None:
        name = arm.algo.rpartition(":")[2]
        name += " (yours)" if name in experiment.arms else ""
    if name in experiment.arms:
        raise ValueError(f"The suite already has an arm {name!r}. Pass another --name.")
    Experiment.read({"name": experiment.name, "arms": {name: arm}})  # which refuses a name that is empty or too long
    experiment.arms = {name: arm, **experiment.arms}
    experiment.claims = []
    return name


def _usual_obs_type(run: Run) -> str | None:
    """A tabular agent sees what ours see. Any other algorithm may not be able to read a `Dict`."""
    with importer.importing(run):
        algorithm = models.algorithm_of(run)
    sees_as_ours = (
        run.protocol != "discovery" and models.is_tabular(algorithm) and not algorithm.needs_flat_observations
    )
    return None if sees_as_ours else "index"


def _usual_folder(experiment: Experiment, runs: dict[str, Run], name: str, is_tuned: bool) -> Path:
    """Return a folder whose name changes with the newcomer's code and with any arm's config."""
    configs = [folders.config_of(run) for run in runs.values()]
    identity = repr([experiment.arms[name].model_dump(), configs, provenance.code_digest(runs[name]), is_tuned])
    digest = hashlib.sha256(identity.encode()).hexdigest()[:6]
    return Path("results", "bench", f"{experiment.name}-{folders.safe_name(name).partition('.')[0]}-{digest}")

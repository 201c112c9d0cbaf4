"""`reproduce` and `bench`, for Python and for the command line."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from baselines.zoo.commands.tune import read_space
from baselines.zoo.commands.tune import tune as search_parameters
from baselines.zoo.config import experiments, tuned_parameters, user_code
from baselines.zoo.config.algorithm_names import describe, folders_of, source_of
from baselines.zoo.config.schema import MAX_SEEDS, Arm, Experiment, Run
from baselines.zoo.report import consoles
from baselines.zoo.report.data import Data
from baselines.zoo.results import folders, provenance, shipped
from baselines.zoo.results.folders import Results
from baselines.zoo.run import execution, protocols
from baselines.zoo.run.building import models
from baselines.zoo.run.protocols import Result
from compose_envs import _checks, _interrupts

_OUTDATED = "Runs whose code, files or libraries have changed are run again."


class RunsFailed(RuntimeError):
    """Some runs raised. The others finished, and are in the report, unless a rule could not be compiled."""


def reproduce(
    names: Iterable[str | os.PathLike] | str = (),
    seeds: int | None = None,
    jobs: int | None = None,
    out: str | os.PathLike = "results",
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run shipped experiments, suites or YAML files (by default the papers' tabular eight), and write the report.

    Runs that `out` already has are not repeated. Returns their rows of `load_metrics(out)`.
    """
    names = [names] if isinstance(names, str | os.PathLike) else list(names)
    chosen = list(map(experiments.load_experiment_or_suite, dict.fromkeys(names or experiments.PAPER_EXPERIMENTS)))
    return _carry_out(chosen, seeds, jobs, Path(out).expanduser(), scheduler)


def bench(
    algorithm: str | Callable[..., Any],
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
    if search and not tune:
        raise ValueError("--search says where --tune looks, so it needs --tune.")
    if both := sorted((search or {}).keys() & (params or {}).keys()):
        raise ValueError(f"-p fixes {both[0]}, and --search looks for it. Leave one of them out.")
    seeds = None if seeds is None else _checks.count("seeds", seeds, 1, MAX_SEEDS)
    path = experiments.find(experiments.newest_suite(suite), "suites")
    experiment = experiments.load(path)
    algo, source = (algorithm, source_of(algorithm, Path())) if isinstance(algorithm, str) else describe(algorithm)
    if name is None:
        name = algo.rpartition(":")[2]
        name += " (yours)" * (name in experiment.arms)
    if name in [*experiment.arms, "optimum"]:
        raise ValueError(f"The suite already has an arm {name!r}. Pass another --name.")
    arm = Arm(algo=algo, params=params or {}, source=source, note="yours", search=read_space(search or {}))
    arm.folders = folders_of(algo, Path())
    experiment = Experiment.read(experiment.model_dump() | {"arms": {name: arm, **experiment.arms}, "claims": []})
    given = {} if isinstance(algorithm, str) else {name: algorithm}
    if obs_type := obs_type or _usual_obs_type(experiments.runs_of(experiment, given)[name]):
        arm.settings = {"obs_type": obs_type}
        seen = "the state's number" if obs_type == "index" else f"{obs_type} observations"
        arm.note += f", sees {seen}" * (experiment.protocol == protocols.FAIR_SUITE)
    experiment.arms[name] = arm
    if out is None:
        runs = experiments.runs_of(experiment, given)
        configs = [folders.config_of(run) for run in runs.values()]
        identity = repr([arm.model_dump(), configs, provenance.code_digest(runs[name]), tune])
        digest = hashlib.sha256(identity.encode()).hexdigest()[:6]
        out = Path("results", "bench", f"{experiment.name}-{folders.safe_name(name).partition('.')[0]}-{digest}")
    out = Path(out).expanduser()
    if tune:
        _tune_newcomer(experiment, name, given.get(name), tuned_parameters.budget_of(path), jobs, out, scheduler)
    return _carry_out([experiment], seeds, jobs, out, scheduler, given, use_shipped=not rerun_references)


def _usual_obs_type(run: Run) -> str | None:
    """In a fair suite, a tabular agent sees what ours see. Any other algorithm may not be able to read a `Dict`."""
    if run.protocol != protocols.FAIR_SUITE:
        return "index"
    with user_code.importing(run):
        algorithm = models.algorithm_of(run)
    return None if models.is_tabular(algorithm) and not algorithm.needs_flat_observations else "index"


def _tune_newcomer(
    experiment: Experiment,
    name: str,
    given: Any,
    budget: tuple[int, int],
    jobs: int | None,
    out: Path,
    scheduler: str | None,
) -> None:
    """It puts the best parameters into the arm."""
    arm, (trials, seeds) = experiment.arms[name], budget
    alone = experiment.model_copy(update={"arms": {name: arm}, "figures": []})
    config = search_parameters(alone, trials, seeds, jobs, out / "tuning", given, scheduler)
    arm.params = tuned_parameters.parameters(str(config), Path())
    arm.note += f", tuned in {trials} trials of {seeds} seeds"


@_interrupts.reliable()
def _carry_out(
    chosen: list[Experiment],
    seeds: int | None,
    jobs: int | None,
    out: Path,
    scheduler: str | None,
    given: dict[str, Any] | None = None,
    use_shipped: bool = False,
) -> pd.DataFrame:
    from baselines.zoo.report import page

    seeds = None if seeds is None else _checks.count("seeds", seeds, 1, MAX_SEEDS)
    console = consoles.plain()
    if len({experiment.name for experiment in chosen}) < len(chosen):
        raise ValueError("Two of these experiments have the same name.")
    runs = [experiments.runs_of(experiment, given) for experiment in chosen]
    copies = [shipped.load(one.name, arms) if use_shipped else {} for one, arms in zip(chosen, runs, strict=True)]
    for experiment, arms, known in zip(chosen, runs, copies, strict=True):
        experiments.check(experiment, {arm: run for arm, run in arms.items() if arm not in known})
    with execution.workers(jobs, scheduler) as workers, folders.locked(out):
        page.check_replaceable(out)
        pending: list[tuple[Results, str, int, Run]] = []
        for experiment, arms, known in zip(chosen, runs, copies, strict=True):
            results = Results.claim(out, experiment, arms, workers)
            if results.superseded:
                console.print(f"{_OUTDATED} The old ones are in {results.superseded}.")
            wanted = range(seeds or experiment.seeds)
            done = {arm: _seeds_done(results, arm, known.get(arm, [])[: len(wanted)]) for arm in arms}
            pending += [(results, arm, seed, arms[arm]) for seed in wanted for arm in arms if seed not in done[arm]]
        cores = None if scheduler else workers.pool.size
        console.print(_forecast([results.experiment for results, *_ in pending], cores))
        failures = _run(pending, workers, console)
        frame = page.write(out, console, [experiment.name for experiment in chosen], workers.pool)
    if failures:
        raise RunsFailed(f"{len(failures)} of {len(pending)} runs failed. The first was {failures[0]}")
    return frame


def _seeds_done(results: Results, arm: str, copies: list[Result]) -> set[int]:
    """It copies in the `shipped` results that the folder lacks. Without any, earlier copies do not count as done."""
    seeds = set(results.seeds(arm))
    if not copies and shipped.exist(results.experiment.name):
        return {seed for seed in seeds if not shipped.is_shipped(results.load(arm, seed))}
    for seed, result in enumerate(copies):
        stored = results.load(arm, seed) if seed in seeds else None
        if stored is None or (shipped.is_shipped(stored) and stored.metrics != result.metrics):
            results.save(arm, seed, result)
    return seeds | set(range(len(copies)))


def _forecast(pending: list[Experiment], workers: int | None) -> str:
    text = f"Runs to do: {len(pending):,}."
    minutes = sum(experiment.minutes_per_run or 0 for experiment in pending) / (min(workers or 1, len(pending)) or 1)
    if minutes < 1.5:
        return text
    length = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
    cores = f"on {workers} cores of 2 GHz" if workers and workers > 1 else "of one core's time"
    return f"{text} Expect about {length} {cores}. Finished runs survive an interruption."


def _stop_if_nothing_compiles(traceback: str) -> None:
    """Every other seed would fail in the same way."""
    _, is_rule_error, message = traceback.rpartition("RuleError: ")
    if is_rule_error and "cannot be compiled" in message:
        raise RunsFailed(message.strip())


def _run(pending: list[tuple[Results, str, int, Run]], workers: execution.Workers, console: Console) -> list[str]:
    failures = []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True) as progress:
        bar = progress.add_task("Running", total=len(pending))
        for number, outcome in workers.execute_all([(run, seed) for _, _, seed, run in pending]):
            results, arm, seed, _ = pending[number]
            with _interrupts.postponed():
                results.save(arm, seed, outcome)
            if isinstance(outcome, str):
                _stop_if_nothing_compiles(outcome)
                failures.append(f"{results.experiment.name}, arm {arm}, seed {seed}:\n{outcome}")
                console.print(f"Failed: {failures[-1].splitlines()[0]} {outcome.strip().splitlines()[-1]}")
            progress.advance(bar)
    return failures


def load_metrics(out: str | os.PathLike) -> pd.DataFrame:
    """Every finished run in a result folder, with the columns experiment, arm, seed, metric and value."""
    found = Results.all_in(Path(out).expanduser())
    return pd.concat([Data(results).frame for results in found], ignore_index=True)

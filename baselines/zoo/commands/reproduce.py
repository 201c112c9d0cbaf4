"""`reproduce`: running experiments into a result folder."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from rich.console import Console

from baselines.zoo.commands import preflight, time_left
from baselines.zoo.commands.errors import RunsFailed
from baselines.zoo.config import experiments
from baselines.zoo.config.schema import MAX_SEEDS, Experiment, Run
from baselines.zoo.report import consoles, page
from baselines.zoo.results import folders, shipped
from baselines.zoo.results.earlier import Earlier
from baselines.zoo.results.folders import Results
from baselines.zoo.run import execution, progress
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.runs import runs_of
from compose_envs import _checks, _interrupts

_OUTDATED = "Runs whose code, files or libraries have changed are run again."


class _Pending(NamedTuple):
    results: Results
    arm: str
    seed: int
    run: Run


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
    return carry_out(chosen, checked_seeds(seeds), jobs, Path(out).expanduser(), scheduler)


def checked_seeds(seeds: int | None) -> int | None:
    return None if seeds is None else _checks.count("seeds", seeds, 1, MAX_SEEDS)


@_interrupts.reliable()
def carry_out(
    chosen: list[Experiment],
    seeds: int | None,
    jobs: int | None,
    out: Path,
    scheduler: str | None,
    given: Mapping[str, object] | None = None,
    use_shipped: bool = False,
    earlier: Earlier | None = None,
) -> pd.DataFrame:
    """Check the experiments, do the runs that `out` lacks, and write the report."""
    console = consoles.plain()
    earlier = earlier or Earlier()
    finished = {name: stored.identity for name, stored in earlier.joined.items()}
    if len({experiment.name for experiment in chosen}) < len(chosen):
        raise ValueError("Two of these experiments have the same name.")
    runs = [runs_of(experiment, given) for experiment in chosen]
    copies = [shipped.load(one.name, arms) if use_shipped else {} for one, arms in zip(chosen, runs, strict=True)]
    for experiment, arms, known in zip(chosen, runs, copies, strict=True):
        preflight.check(experiment, {arm: run for arm, run in arms.items() if arm not in known})
    with execution.workers(jobs, scheduler) as workers, folders.locked(out):
        page.check_replaceable(out)
        pending: list[_Pending] = []
        for experiment, arms, known in zip(chosen, runs, copies, strict=True):
            results = Results.claim(out, earlier.added_to(experiment), arms, workers, finished)
            if results.superseded:
                console.print(f"{_OUTDATED} The old ones are in {results.superseded}.")
            wanted = range(seeds or experiment.seeds)
            earlier.copy_into(results, wanted, workers)
            to_do = {arm: _seeds_to_do(results, arm, wanted, known.get(arm, [])) for arm in arms}
            pending += [
                _Pending(results, arm, seed, arms[arm]) for seed in wanted for arm in arms if seed in to_do[arm]
            ]
        # The experiments advance together, so that the runs that are done tell how long the others will take.
        pending.sort(key=lambda one: one.seed / (seeds or one.results.experiment.seeds))
        cores = None if scheduler else workers.pool.size
        console.print(_forecast([one.results.experiment for one in pending], cores))
        failures = _run(pending, workers, console)
        frame = page.write(out, console, [experiment.name for experiment in chosen], workers.pool)
    if failures:
        raise RunsFailed(f"{len(failures)} of {len(pending)} runs failed. The first was {failures[0]}")
    return frame


def _seeds_to_do(results: Results, arm: str, wanted: range, copies: list[Result]) -> set[int]:
    return set(wanted[: results.experiment.arms[arm].seeds]) - _seeds_done(results, arm, copies[: len(wanted)])


def _seeds_done(results: Results, arm: str, copies: list[Result]) -> set[int]:
    """Copy in the shipped results that the folder lacks. Without any, earlier copies do not count as done."""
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
    cores = f"on {workers} cores of 2 GHz" if workers and workers > 1 else "of one core's time"
    return f"{text} Expect about {time_left.duration(minutes)} {cores}. Finished runs survive an interruption."


def _stop_if_nothing_compiles(traceback: str) -> None:
    """Every other seed would fail in the same way."""
    _, is_rule_error, message = traceback.rpartition("RuleError: ")
    if is_rule_error and "cannot be compiled" in message:
        raise RunsFailed(message.strip())


def _run(pending: list[_Pending], workers: execution.Workers, console: Console) -> list[str]:
    failures = []
    with time_left.shown(len(pending), console):
        for number, outcome in workers.execute_all([(one.run, one.seed) for one in pending]):
            results, arm, seed, _ = pending[number]
            with _interrupts.postponed():
                results.save(arm, seed, outcome)
            if isinstance(outcome, str):
                _stop_if_nothing_compiles(outcome)
                failures.append(f"{results.experiment.name}, arm {arm}, seed {seed}:\n{outcome}")
                console.print(f"Failed: {failures[-1].splitlines()[0]} {outcome.strip().splitlines()[-1]}")
            progress.tell(progress.Progress(number, 1.0))
    return failures

"""Carrying out runs: in this process, on this machine's cores, or on a Dask cluster."""

import gc
import random
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import joblib
import numpy as np
from joblib.executor import get_memmapping_executor

from baselines.zoo import protocols, provenance, user_code
from baselines.zoo.protocols import Result
from baselines.zoo.schema import Run
from compose_envs import _checks

Job = tuple[Run, int]
_WORKER_DIED = "The worker died during this run, perhaps for lack of memory."
_ONE_AT_A_TIME = threading.Lock()  # runs share global generators, and a Dask worker may have several threads


def execute(run: Run, seed: int) -> Result | str:
    """A run's result, or its traceback."""
    import torch

    with _ONE_AT_A_TIME:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # sums depend on the number of threads
        torch.set_flush_denormal(True)  # Adam's moments for unused outputs decay into slow numbers
        random.seed(seed)
        np.random.seed(seed)
        torch.manual_seed(seed)
        gc.freeze()  # so that the collection below looks only at this run's objects
        started = time.process_time()
        try:
            with user_code.importing(run.modules):
                result = protocols.get(run.protocol).run(run, seed)
            return result._replace(seconds=time.process_time() - started)
        except (Exception, SystemExit):
            return traceback.format_exc()
        finally:
            torch.set_num_threads(threads)
            torch.set_flush_denormal(False)
            gc.collect()  # agents hold their tables in cycles, which would pile up between Python's rare full passes
            gc.unfreeze()


def _numbered(number: int, job: Job, path: list[str]) -> tuple[int, Result | str]:
    sys.path += [folder for folder in path if folder not in sys.path]  # a reused worker has an older one
    return number, execute(*job)


def execute_all(jobs: list[Job], n_jobs: int, scheduler: str | None = None) -> Iterator[tuple[int, Result | str]]:
    """Yields each job's position and outcome, as they finish."""
    if jobs:
        yield from _on_this_machine(jobs, n_jobs) if scheduler is None else _on_cluster(jobs, scheduler)


def _on_this_machine(jobs: list[Job], n_jobs: int) -> Iterator[tuple[int, Result | str]]:
    pending = dict(enumerate(jobs))
    # joblib replaces a worker whose memory has grown, as loading compiled code makes it. No run is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # we stop on purpose
    if n_jobs > 1 and any(run.given for run, _ in jobs):  # workers of an earlier call hold its modules as they were
        get_memmapping_executor(n_jobs).terminate()

    def attempt(numbers: list[int], workers: int) -> Iterator[tuple[int, Any]]:
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        for number, outcome in parallel(joblib.delayed(_numbered)(n, jobs[n], sys.path) for n in numbers):
            del pending[number]
            yield number, outcome

    for _ in range(2):  # one killed worker takes joblib's whole pool with it
        try:
            yield from attempt(list(pending), n_jobs)
            return
        except BrokenProcessPool:
            continue
    for number in list(pending):  # alone, a run that kills its worker fails only itself
        try:
            yield from attempt([number], 2)
        except BrokenProcessPool as error:
            yield number, f"{_WORKER_DIED}\n{error}"


def _on_worker(job: Job, package_digest: str) -> Result | str:
    if provenance.package_digest() != package_digest:
        return "This worker has other code of compose-envs than the machine that sent the run. Install the same."
    return execute(*job)


def _on_cluster(jobs: list[Job], scheduler: str) -> Iterator[tuple[int, Result | str]]:
    """Not through joblib, which runs everything in this process when a cluster has one thread."""
    distributed = _checks.require("distributed", "dask")
    with distributed.Client(scheduler, timeout=20) as client:
        positions, retried = {}, set()
        finished = distributed.as_completed()

        def submit(number: int) -> None:
            future = client.submit(_on_worker, jobs[number], provenance.package_digest(), pure=False)
            positions[future.key] = number
            finished.add(future)

        client.wait_for_workers(1, timeout=3600)
        for number in range(len(jobs)):
            submit(number)
        for future in finished:
            number = positions[future.key]
            try:
                yield number, future.result()
            except distributed.KilledWorker as error:
                if number in retried:
                    yield number, f"{_WORKER_DIED}\n{error}"
                else:  # it may only have shared its workers with the run that killed them
                    retried.add(number)
                    submit(number)

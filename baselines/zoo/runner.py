"""Carrying out runs: in this process, on this machine's cores, or on a Dask cluster."""

import contextlib
import gc
import random
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import joblib
import numpy as np

from baselines.zoo import protocols
from baselines.zoo.protocols import Result
from baselines.zoo.schema import Run
from compose_envs import _checks

Job = tuple[Run, int]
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


@contextlib.contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    distributed = _checks.require("distributed", "dask")
    with (
        distributed.Client(scheduler, timeout=20),
        joblib.parallel_config(backend="dask", wait_for_workers_timeout=3600),
    ):
        yield


def execute_all(jobs: list[Job], n_jobs: int, scheduler: str | None = None) -> Iterator[tuple[int, Result | str]]:
    """Yields each job's position and outcome, as they finish."""
    pending = dict(enumerate(jobs))
    path = [] if scheduler else sys.path

    def attempt(numbers: list[int], workers: int) -> Iterator[tuple[int, Any]]:
        parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
        for number, outcome in parallel(joblib.delayed(_numbered)(n, jobs[n], path) for n in numbers):
            del pending[number]
            yield number, outcome

    with _backend(scheduler if jobs else None):
        for _ in range(2):  # one killed worker takes joblib's whole pool with it
            try:
                yield from attempt(list(pending), -1 if scheduler else n_jobs)
                return
            except Exception as error:
                if not _is_dead_worker(error):
                    raise
        for number in list(pending):  # alone, a run that kills its worker fails only itself
            try:
                yield from attempt([number], 2)
            except Exception as error:
                if not _is_dead_worker(error):
                    raise
                yield number, f"The worker died during this run, perhaps for lack of memory.\n{error}"


def _is_dead_worker(error: Exception) -> bool:
    return isinstance(error, BrokenProcessPool) or type(error).__name__ == "KilledWorker"

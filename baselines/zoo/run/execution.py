"""Carrying out runs: in this process, on this machine's cores, or on a Dask cluster."""

import collections
import contextlib
import copy
import functools
import gc
import random
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import gymnasium as gym
import numpy as np

from baselines.zoo.config.schema import Run
from baselines.zoo.run import importer, inputs, progress, protocols, provenance
from baselines.zoo.run.inputs import Inputs
from baselines.zoo.run.measuring.records import Result
from baselines.zoo.run.processes import Answers, Calls, Pool, WorkerDied, with_one_retry
from compose_envs import _checks

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
Outcome = Result | str  # a string is a failed run's traceback
_ONE_AT_A_TIME = threading.Lock()  # runs share global generators, and a Dask worker may have several threads
_NOT_THE_SAME = (
    "The workers cannot rebuild {algo} or its env as they are in this process. They may hold something that cannot be "
    "pickled, or use a module that the workers lack, or that has been changed since its import."
)


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Set the global state that a run's numbers depend on, and give the caller's back afterwards."""
    import torch

    with _ONE_AT_A_TIME, contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        undo.callback(torch.set_flush_denormal, False)
        random.seed(seed)
        np.random.seed(seed)
        torch.manual_seed(seed)
        torch.set_num_threads(1)  # sums depend on the number of threads
        torch.set_flush_denormal(True)  # Adam's moments for unused outputs decay into slow numbers
        yield


def execute(run: Run, seed: int, job: int = 0) -> Outcome:
    """Carry out one run in this process. Its progress is told under the number `job`."""
    run = run.model_copy(update={"params": copy.deepcopy(run.params)})  # an algorithm may change its arguments
    with _seeded(seed), progress.watching(job):
        gym.registry.update(run.specs)
        gc.freeze()  # so that the collection below looks only at this run's objects
        started = time.process_time()
        try:
            with importer.importing(run) as files:
                result = protocols.get(run.protocol).run(run, seed)
            return result._replace(seconds=time.process_time() - started, inputs=Inputs(dict(files)))
        except (Exception, SystemExit):
            return traceback.format_exc()
        finally:
            gc.collect()  # agents hold their tables in cycles, which would pile up between Python's rare full passes
            gc.unfreeze()


def _execute_with_versions(run: Run, seed: int, job: int, libraries: list[str]) -> Outcome:
    if isinstance(outcome := execute(run, seed, job), str):
        return outcome
    return outcome._replace(inputs=Inputs(outcome.inputs.files, inputs.versions_of(libraries)))


class Workers:
    """This machine's cores. They carry out runs, and tell what a run would read if it started now."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._is_this_process = pool.size == 1
        self._can_rebuild: dict[tuple[int, ...], bool] = {}

    def versions(self) -> dict[str, str]:
        return self._ask_machines(inputs.versions_of)[0]

    def have(self, records: list[Inputs]) -> bool:
        """Tell whether each of these earlier runs would find the same files and libraries on one of the machines."""
        answers = self._ask_machines(lambda: [record.are_here() for record in records])
        return all(map(any, zip(*answers, strict=True)))

    def execute_all(self, jobs: list[tuple[Run, int]]) -> Iterator[tuple[int, Outcome]]:
        """Carry out each run with its seed. Yield their positions and outcomes, as they finish."""
        runs = {id(run): run for run, _ in jobs}
        libraries = {key: provenance.libraries_of(run) for key, run in runs.items()}
        calls = [
            functools.partial(_execute_with_versions, run, seed, job, libraries[id(run)])
            for job, (run, seed) in enumerate(jobs)
        ]
        stays = {key: not self._can_take(run) for key, run in runs.items()}
        sent = [number for number, (run, _) in enumerate(jobs) if not stays[id(run)]]
        for place, outcome in with_one_retry(self._call_all, [calls[number] for number in sent]):
            yield sent[place], str(outcome) if isinstance(outcome, WorkerDied) else outcome
        yield from ((number, calls[number]()) for number, (run, _) in enumerate(jobs) if stays[id(run)])

    def _can_take(self, run: Run) -> bool:
        """Tell whether a worker's copy of the run's objects is the same as the original."""
        if self._is_this_process or not provenance.objects_of(run):
            return True
        key = id(run.given), *map(id, run.specs.values())
        if key not in self._can_rebuild:
            describe = functools.partial(provenance.objects_digest, run)
            try:
                self._can_rebuild[key] = all(found == describe() for found in self._ask_workers(describe))
            except Exception:  # pickling raises errors of any kind
                self._can_rebuild[key] = False
            if not self._can_rebuild[key]:
                self._do_without_workers(_NOT_THE_SAME.format(algo=run.algo))
        return self._can_rebuild[key]

    def _do_without_workers(self, reason: str) -> None:
        warnings.warn(f"{reason} So its runs stay in this process, one at a time.", stacklevel=2)

    def _ask_machines(self, question: Callable[[], T]) -> list[T]:
        return [question()]

    def _ask_workers(self, question: Callable[[], T]) -> list[T]:
        return self.pool.values([question, question])

    def _call_all(self, calls: Calls[Outcome]) -> Answers[Outcome]:
        return self.pool.call_all(calls)


def _on_worker(call: Callable[[], Outcome], package_digest: str, topic: str) -> Outcome:
    import distributed

    if provenance.package_digest() != package_digest:
        return "This worker has other code of compose-envs than the machine that sent the run. Install the same."
    worker = distributed.get_worker()
    with progress.told_to(lambda news: worker.log_event(topic, list(news))):
        return call()


class Cluster(Workers):
    """The workers of a Dask cluster, which get `at_a_time` runs at most. The pool is left for the report."""

    def __init__(self, pool: Pool, client: "Client", at_a_time: int | None) -> None:
        super().__init__(pool)
        self._is_this_process = False
        self._client = client
        self._at_a_time = at_a_time
        self._topic = f"progress of {client.id}"
        client.subscribe_topic(self._topic, lambda event: progress.tell(progress.Progress(*event[1])))

    def _do_without_workers(self, reason: str) -> None:
        raise ValueError(f"{reason} Pass the algorithm's name as MODULE:NAME, or restart the workers.")

    def _ask_machines(self, question: Callable[[], T]) -> list[T]:
        self._client.wait_for_workers(1, timeout=3600)
        return list(self._client.run(question).values())

    _ask_workers = _ask_machines

    def _call_all(self, calls: Calls[Outcome]) -> Answers[Outcome]:
        import distributed

        waiting = collections.deque(range(len(calls)))
        running: dict[distributed.Future, int] = {}
        finished = distributed.as_completed()
        while waiting or running:
            while waiting and len(running) < (self._at_a_time or len(calls)):
                arguments = calls[waiting[0]], provenance.package_digest(), self._topic
                future = self._client.submit(_on_worker, *arguments, pure=False)
                running[future] = waiting.popleft()
                finished.add(future)
            future = next(finished)
            number = running.pop(future)
            try:
                yield number, future.result()
            except distributed.KilledWorker:
                yield number, WorkerDied()


@contextlib.contextmanager
def workers(jobs: int | None, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` is the number of runs at a time. By default there is one for each core, or for each of a cluster's."""
    at_a_time = None if jobs in (None, -1) else _checks.count("jobs", jobs, 1, 4096)
    with contextlib.closing(Pool(at_a_time)) as pool:
        if scheduler is None:
            yield Workers(pool)
        else:
            with _checks.require("distributed", "dask").Client(scheduler, timeout=20) as client:
                yield Cluster(pool, client, at_a_time)

"""Worker processes that end with this one, however it ends.

Each worker has a pipe of its own. joblib's pool shares queues instead, so that one death ends all of its workers, and
the queues' semaphores outlive a killed process group.
"""

import collections
import contextlib
import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.backend.reduction import dumps
from joblib.externals.loky.backend.utils import kill_process_tree

from baselines.zoo.run import progress

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_PATIENCE = 5  # seconds for a worker to leave by itself


class WorkerDied(OSError):
    def __str__(self) -> str:
        return "The worker died during this run, perhaps for lack of memory."


Calls = Sequence[Callable[[], T]]
Answers = Iterator[tuple[int, T | WorkerDied]]  # each call's position and value


def with_one_retry(call_all: Callable[[Calls[T]], Answers[T]], calls: Calls[T]) -> Answers[T]:
    """Give a call whose worker has died one more try, since another call may have been the cause."""
    died = []
    for number, value in call_all(calls):
        if isinstance(value, WorkerDied):
            died.append(number)
        else:
            yield number, value
    for place, value in call_all([calls[number] for number in died]):
        yield died[place], value


def _end_with_parent(lifeline: Connection) -> None:
    """The system closes the other end of `lifeline` when the parent dies."""

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # the thread would have to wait for compiled code that holds the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _serve(pipe: Connection, lifeline: Connection) -> None:
    _end_with_parent(lifeline)
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent decides what Ctrl-C stops
    with contextlib.suppress(EOFError, OSError), progress.told_to(lambda news: pipe.send_bytes(dumps((news, None)))):
        while message := pipe.recv_bytes():
            try:
                answer = dumps((pickle.loads(message)(), None))
            except Exception as error:
                answer = dumps((None, error))
            pipe.send_bytes(answer)
    gc.freeze()  # or Python's last collections spend a second on torch's objects


class _Worker:
    def __init__(self, threads: int) -> None:
        self.pipe, its_pipe = multiprocessing.Pipe()
        its_lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        limits = [*(f"{pool}_NUM_THREADS" for pool in _THREAD_POOLS), "VECLIB_MAXIMUM_THREADS"]
        variables = {name: os.environ.get(name, str(threads)) for name in limits}
        self.process = LokyProcess(target=_serve, args=(its_pipe, its_lifeline), env=variables)
        with its_pipe, its_lifeline:
            self.process.start()

    def send(self, message: bytes) -> None:
        with contextlib.suppress(OSError):  # it has died, as `receive` will tell
            self.pipe.send_bytes(message)

    def has_finished(self) -> bool:
        return self.pipe.poll() or not self.process.is_alive()

    def receive(self) -> tuple[Any, Exception | None]:
        """Return the value of its call, and the error if it raised one."""
        with contextlib.suppress(EOFError, OSError):
            if self.pipe.poll():  # a child of a dead worker may hold the pipe open
                return pickle.loads(self.pipe.recv_bytes())
        return WorkerDied(), None

    def end(self, patience: float) -> None:
        self.process.join(patience)
        if self.process.is_alive():
            kill_process_tree(self.process)
        self.pipe.close()
        self._lifeline.close()


class Pool:
    """Up to `size` workers, or one for each core, which start when they are needed. A pool of one is this process.

    No worker outlives its pool, so each has the working directory, the variables and the modules of the present.
    """

    def __init__(self, size: int | None) -> None:
        may_have_children = not multiprocessing.current_process().daemon
        self.size: int = (size or joblib.cpu_count()) if may_have_children else 1
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, int] = {}

    def values(self, calls: Calls[T]) -> list[T]:
        """Return the calls' values, in their order."""
        values = []
        answers: Answers[T] = with_one_retry(self.call_all, calls)
        for _, value in sorted(answers):
            if isinstance(value, WorkerDied):
                raise value
            values.append(value)
        return values

    def call_all(self, calls: Calls[T]) -> Answers[T]:
        """Yield the answers as the calls finish."""
        if self.size == 1:
            yield from enumerate(call() for call in calls)
            return
        waiting = collections.deque(range(len(calls)))
        self._hand_out(calls, waiting)
        while self._busy:
            while not (worker := next(filter(_Worker.has_finished, self._busy), None)):
                wait([worker.pipe for worker in self._busy], timeout=1)
            value, error = worker.receive()
            if isinstance(value, progress.Progress):
                progress.tell(value)
                continue
            if isinstance(value, WorkerDied):
                worker.end(0)
            else:
                self._idle.append(worker)
            number = self._busy.pop(worker)
            if error is not None:
                self.close()  # or the next calls would get the answers that are still to come
                raise error
            self._hand_out(calls, waiting)
            yield number, value

    def _hand_out(self, calls: Calls[T], waiting: collections.deque[int]) -> None:
        while waiting and len(self._busy) < self.size:
            number = waiting.popleft()
            message = dumps(calls[number])
            worker = self._idle.pop() if self._idle else _Worker(max(joblib.cpu_count() // self.size, 1))
            self._busy[worker] = number
            worker.send(message)

    def close(self) -> None:
        for worker in self._busy:
            worker.end(0)
        for worker in self._idle:
            worker.send(b"")
        for worker in self._idle:
            worker.end(_PATIENCE)
        self._busy.clear()
        self._idle.clear()

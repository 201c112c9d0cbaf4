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

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_PATIENCE = 5  # seconds for a worker to leave by itself


class WorkerDied(OSError):
    def __str__(self) -> str:
        return "The worker died during this run, perhaps for lack of memory."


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
    with contextlib.suppress(EOFError, OSError):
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
        """The value of its call, or else the error."""
        with contextlib.suppress(EOFError, OSError):
            if self.pipe.poll():  # a child of a dead worker may hold the pipe open
                return pickle.loads(self.pipe.recv_bytes())
        return None, WorkerDied()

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

    def call_all(self, calls: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T | WorkerDied]]:
        """Yield each call's position and value, as they finish. A call whose worker dies gets one more try."""
        if self.size == 1:
            yield from enumerate(call() for call in calls)
            return
        waiting = collections.deque(range(len(calls)))
        retried: set[int] = set()
        self._hand_out(calls, waiting)
        while self._busy:
            number, value, error = self._next_answer()
            if isinstance(error, WorkerDied) and number not in retried:
                retried.add(number)
                waiting.appendleft(number)
                self._hand_out(calls, waiting)
            elif error is None or isinstance(error, WorkerDied):
                self._hand_out(calls, waiting)
                yield number, error or value
            else:
                raise error

    def values(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        """The calls' values, in their order."""
        found: dict[int, T] = {}
        for number, value in self.call_all(calls):
            if isinstance(value, WorkerDied):
                raise value
            found[number] = value
        return [found[number] for number in range(len(calls))]

    def _hand_out(self, calls: Sequence[Callable[[], Any]], waiting: collections.deque[int]) -> None:
        while waiting and len(self._busy) < self.size:
            number = waiting.popleft()
            message = dumps(calls[number])
            worker = self._idle.pop() if self._idle else _Worker(max(joblib.cpu_count() // self.size, 1))
            self._busy[worker] = number
            worker.send(message)

    def _next_answer(self) -> tuple[int, Any, Exception | None]:
        while not (worker := next(filter(_Worker.has_finished, self._busy), None)):
            wait([worker.pipe for worker in self._busy], timeout=1)
        value, error = worker.receive()
        if isinstance(error, WorkerDied):
            worker.end(0)
        else:
            self._idle.append(worker)
        return self._busy.pop(worker), value, error

    def close(self) -> None:
        for worker in self._busy:
            worker.end(0)
        for worker in self._idle:
            worker.send(b"")
        for worker in self._idle:
            worker.end(_PATIENCE)
        self._busy.clear()
        self._idle.clear()

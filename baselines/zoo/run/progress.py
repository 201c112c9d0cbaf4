"""How far a run has come. Word of it is passed from the run's own process to the one that waits for it."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

_PERIOD = 1.0  # seconds
_NEARLY = 0.999  # a share of 1 says that the run has ended


class Progress(NamedTuple):
    job: int
    share: float


Listener = Callable[[Progress], object]
_listeners: list[Listener] = []
_meters: list[Callable[[], float]] = []


def tell(progress: Progress) -> None:
    for listener in _listeners[-1:]:
        listener(progress)


@contextlib.contextmanager
def told_to(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextlib.contextmanager
def measured_by(meter: Callable[[], float]) -> Iterator[None]:
    """A protocol says with this what share of its run is done. Nothing is added to the run's own loop."""
    _meters.append(meter)
    try:
        yield
    finally:
        _meters.remove(meter)


@contextlib.contextmanager
def watching(job: int) -> Iterator[None]:
    """Read the run's meter, if it has one, once in every period."""
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(_PERIOD):
            for meter in _meters[-1:]:
                tell(Progress(job, min(meter(), _NEARLY)))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()

"""Making Ctrl-C work around compiled code."""

import _thread
import contextlib
import signal
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import NoReturn

_SOON = 0.02  # seconds
_MAX_REPEATS = 10  # code that catches as many is doing so on purpose


class _Compilation(threading.local):
    """Ctrl-C waits for the end of a compilation, since an exception would leave the compiler broken."""

    depth = 0
    is_awaited = False

    def start(self) -> None:
        self.depth += 1

    def end(self) -> None:
        self.depth -= 1
        if self.is_awaited and not self.depth:
            self.is_awaited = False
            signal.raise_signal(signal.SIGINT)


class _Witness:
    """A local variable of a signal handler, which lives as long as the traceback of the handler's exception."""


compilation = _Compilation()


def can_be_interrupted() -> bool:
    """Only the main thread gets signals, and they may be ignored."""
    return threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGINT))


@contextlib.contextmanager
def _handled_by(handler: Callable[[], None]) -> Iterator[None]:
    def handle(*_: object) -> None:
        if compilation.depth:
            compilation.is_awaited = True
            print("\nStopping as soon as the compiler has finished.", file=sys.stderr)
        else:
            handler()

    with contextlib.ExitStack() as cleanup:
        if can_be_interrupted():
            cleanup.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handle))
        yield


@contextlib.contextmanager
def reliable() -> Iterator[None]:
    """Make Ctrl-C end this block. If a finalizer or a bare `except` drops the `KeyboardInterrupt`, it comes again."""
    if not can_be_interrupted() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # an outer block, or the user's own handler, is in charge
        return
    usual_hook = sys.unraisablehook
    repeats: list[threading.Timer] = []
    is_over = False

    def repeat() -> None:
        is_debugging = sys.gettrace() is not None  # at a debugger's prompt, Ctrl-C only cancels the line
        if not is_over and not is_debugging and len(repeats) < _MAX_REPEATS:
            timer = threading.Timer(_SOON, _thread.interrupt_main)
            timer.start()
            repeats.append(timer)

    def interrupt() -> NoReturn:
        witness = _Witness()
        weakref.finalize(witness, repeat)
        raise KeyboardInterrupt

    try:
        sys.unraisablehook = lambda dropped: None if dropped.exc_type is KeyboardInterrupt else usual_hook(dropped)
        with _handled_by(interrupt):
            yield
            for timer in repeats:
                timer.join()
    finally:
        is_over = True
        sys.unraisablehook = usual_hook


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """Make Ctrl-C wait for the end of this block, which has to be brief.

    A compiled function that takes a random generator needs this. numba crashes if it is interrupted as it unpacks one.
    """
    received: list[bool] = []
    try:
        with _handled_by(lambda: received.append(True)):
            yield
    finally:
        if received:
            signal.raise_signal(signal.SIGINT)

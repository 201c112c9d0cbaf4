"""Making Ctrl-C work around compiled code."""

import _thread
import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")
_QUICK = 100_000  # entries, up to which a call is over before anyone would miss Ctrl-C
# numba calls back into these as it loads code and as it unpacks a random generator. An exception there can crash it.
_FRAGILE_MODULES = ("ctypes", "llvmlite.binding.executionengine")
_SOON = 0.02  # seconds


@contextlib.contextmanager
def _handled_by(handler: Callable[[Callable[..., Any], FrameType | None], None]) -> Iterator[None]:
    """`handler` gets the usual one and the frame. Other threads get no signals, and an ignored one stays ignored."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    signal.signal(signal.SIGINT, lambda _, frame: handler(usual, frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _again_soon() -> None:
    threading.Timer(_SOON, _thread.interrupt_main).start()


def _unless_fragile(usual: Callable[..., Any], frame: FrameType | None) -> None:
    if any(caller.f_globals.get("__name__") in _FRAGILE_MODULES for caller, _ in traceback.walk_stack(frame)):
        _again_soon()
    else:
        usual(signal.SIGINT, frame)


@contextlib.contextmanager
def reliable() -> Iterator[None]:
    """Within this, a Ctrl-C that comes at a bad moment comes again. Python would drop one that hits a finalizer."""
    usual_hook = sys.unraisablehook

    def hook(dropped: Any) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            _again_soon()
        else:
            usual_hook(dropped)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    sys.unraisablehook = hook
    try:
        with _handled_by(_unless_fragile):
            yield
    finally:
        sys.unraisablehook = usual_hook


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """Ctrl-C waits for the end of this, which has to be brief."""
    received: list[FrameType | None] = []
    try:
        with _handled_by(lambda _, frame: received.append(frame)):
            yield
    finally:
        if received:
            signal.raise_signal(signal.SIGINT)


def interruptibly(call: Callable[[], T], entries: int) -> T:
    """Make a call that releases the GIL in another thread, since Python handles signals only between its own steps.

    After Ctrl-C the call runs on to its end, unless the process exits. An executor would make the exit wait for it.
    """
    if entries <= _QUICK:
        return call()
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result.result()

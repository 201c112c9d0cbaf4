"""Making a long call into compiled code without holding up Ctrl-C."""

import contextlib
import gc
import os
import pickle
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import NoReturn, TypeVar

from compose_envs._interrupts import can_be_interrupted, postponed

T = TypeVar("T")
_QUICK = 100_000  # entries, up to which a call is over before anyone would miss Ctrl-C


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


def in_a_process_that_ctrl_c_ends(call: Callable[[], T], entries: int) -> T:
    """Make a call that releases the GIL, and may take minutes, in a fork of this process. Only Linux forks safely."""
    if entries <= _QUICK or not can_be_interrupted():
        return call()
    if sys.platform != "linux":
        return interruptibly(call, entries)
    ours, theirs = socket.socketpair()
    with contextlib.ExitStack() as cleanup:
        cleanup.enter_context(ours)
        with theirs, postponed(), warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of other threads' locks, which the child leaves alone
            child = os.fork()
            if not child:
                ours.close()
                _answer(call, theirs)
            cleanup.callback(os.waitpid, child, 0)
            cleanup.callback(os.kill, child, signal.SIGKILL)
        try:
            result, error = pickle.load(cleanup.enter_context(ours.makefile("rb")))
        except (EOFError, pickle.UnpicklingError):
            raise MemoryError("The solver's process was killed, most likely for want of memory.") from None
    if error is not None:
        raise error
    return result


def _answer(call: Callable[[], object], parent: socket.socket) -> NoReturn:
    """Send the call's result or its error, and exit. Exit at once if the parent dies."""

    def follow_parent() -> None:
        parent.recv(1)
        os._exit(1)

    try:
        gc.disable()  # the parent's garbage is the parent's to finalize
        threading.Thread(target=follow_parent, daemon=True).start()
        try:
            answer: tuple[object, Exception | None] = call(), None
        except Exception as error:
            answer = None, error
        parent.sendall(pickle.dumps(answer))
    finally:
        os._exit(0)

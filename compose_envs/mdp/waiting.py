"""Long calls into compiled libraries, which Ctrl-C cannot stop."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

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

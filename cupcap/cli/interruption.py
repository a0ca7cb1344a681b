"""Stopping on Ctrl-C, or on a request to end, with no traceback and no half-written file."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any, NoReturn

from cupcap.io.files import discard_drafts

GRACE_SECONDS = 3

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def interruptible() -> Iterator[None]:
    """Unwind the block on a signal, and exit with 128 plus its number. One that was being ignored still is."""
    received: list[int] = []
    report = sys.unraisablehook

    def stop(number: int, _: object) -> NoReturn:
        received.append(number)
        sys.exit(128 + number)

    def report_unless_stopping(unraisable: Any) -> None:
        if not received:
            report(unraisable)

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    sys.unraisablehook = report_unless_stopping
    try:
        with _watched():
            yield
    finally:
        sys.unraisablehook = report
        if received:
            # An import that was cut short may have turned the exit into some other error.
            discard_drafts()
            sys.exit(128 + received[0])


@contextmanager
def _watched() -> Iterator[None]:
    """End the process if it is still running a while after a signal.

    Python drops an exception that is raised in a finaliser, and sleeps through a signal that comes just before a read.
    """
    if sys.platform == "win32":
        yield
        return
    heard, told = os.pipe()
    os.set_blocking(told, False)

    def watch() -> None:
        while numbers := os.read(heard, 1):
            if numbers[0] in _SIGNALS:
                time.sleep(GRACE_SECONDS)
                with suppress(OSError):
                    discard_drafts()
                os._exit(128 + numbers[0])
        os.close(heard)

    Thread(target=watch, daemon=True).start()
    before = signal.set_wakeup_fd(told, warn_on_full_buffer=False)
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        os.close(told)

"""The command line: thin commands over the library."""

import atexit
import gc
import io
import os
import sys
import warnings

from cupcap.cli.console import warn
from cupcap.cli.interruption import interruptible
from cupcap.errors import CupcapError


def main() -> None:
    """Run a command. Exit with 0 for success, 1 for input that could not be handled, and 2 for a wrong call."""
    # The collector would walk the imported modules many times on the way in, and again on the way out.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            with interruptible(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(f"Note: {message}")
                from cupcap.cli.app import application

                application(sys.argv[1:])(prog_name="cupcap")
        finally:
            sys.stdout.flush()
    except (CupcapError, MemoryError) as error:
        warn(f"Error: {str(error) or 'Out of memory.'}")
        sys.exit(1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            warn(f"Error: {error}")
        # Python would otherwise try again to flush standard output as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)

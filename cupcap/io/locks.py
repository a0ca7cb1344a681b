"""Keeping processes that use one folder out of each other's way. A lock ends with its process."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

LOCK = ".cupcap-lock"

_TRIES = 100


@contextmanager
def sharing(folder: Path, tidy: Callable[[], None]) -> Iterator[None]:
    """Make a folder, and use it beside other processes. The last to leave calls `tidy`, while none can enter."""
    path = folder / LOCK
    with _entered(path) as file:
        try:
            yield
        finally:
            with suppress(OSError):
                _be_last(file, path, tidy)


def _entered(path: Path) -> IO[bytes]:
    for _ in range(_TRIES):
        # The last one out may delete the lock, and the folder, between any two of these steps.
        with suppress(FileNotFoundError):
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("a+b")
            if sys.platform != "win32":
                import fcntl

                # On a file system without locks, nobody learns that they are last, and so nothing is tidied.
                with suppress(OSError):
                    fcntl.flock(file, fcntl.LOCK_SH)
            if path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno())):
                return file
            file.close()
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def _be_last(file: IO[bytes], path: Path, tidy: Callable[[], None]) -> None:
    """Tidy up, or raise OSError if another process is inside."""
    if sys.platform == "win32":
        # Windows does not delete a file that is open.
        file.close()
        path.unlink()
        tidy()
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Another that left at the same time may have been last already, and a third have entered since.
        if os.path.samestat(path.stat(), os.fstat(file.fileno())):
            try:
                tidy()
            finally:
                path.unlink()

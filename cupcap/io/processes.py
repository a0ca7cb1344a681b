"""A Python process that runs tasks for this one.

Unlike those of `multiprocessing`, it never imports the user's script. So a script needs no `__main__` guard, and a
notebook or another pool's worker can start one.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cupcap.errors import WorkerError

_TRIM = "MALLOC_TRIM_THRESHOLD_"
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class Process:
    """Runs one task at a time, and keeps the latest job, which is therefore sent only once."""

    def __init__(self) -> None:
        # In a bundled program, `sys.executable` is that program.
        if not sys.executable or getattr(sys, "frozen", False):
            raise WorkerError("Cannot start a worker: this program has no Python of its own.")
        try:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, sys.path), str(Path(__file__).parents[2])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={name: value for name, value in os.environ.items() if name != _TRIM} | _ONE_THREAD,
                # Ctrl-C is for this process alone, which then stops the other.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise WorkerError(f"Cannot start a worker: {error}") from error
        self._job: object = None

    def run(self, job: Callable[[Any], Any], task: Any) -> Any:
        """Return `job(task)`, or raise its error."""
        assert self._child.stdin and self._child.stdout
        try:
            pickle.dump((None if job is self._job else job, task), self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            self._job = job
            result, error = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as loss:
            raise WorkerError("A worker died, perhaps for lack of memory.") from loss
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        """End the process at once, even during a task."""
        self._child.kill()
        self._child.wait()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()


def run_untrimmed(job: Callable[[Any], Any], task: Any) -> Any:
    """Run a long task that makes many large arrays: here, unless glibc is set to hand freed memory back at once.

    Dask sets that for its workers, and it nearly doubles the time of parsing. There the task gets its own process.
    """
    if _TRIM not in os.environ:
        return job(task)
    process = Process()
    try:
        return process.run(job, task)
    finally:
        process.stop()


def serve() -> None:
    """Answer a `Process` until it closes the pipe or dies."""
    answers, job = os.fdopen(os.dup(1), "wb"), None
    sys.stdout = sys.stderr
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while True:
            new_job, task = pickle.load(sys.stdin.buffer)
            job = new_job or job
            pickle.dump(_answer(job, task), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    os._exit(0)


def _answer(job: Any, task: Any) -> tuple[Any, Exception | None]:
    try:
        return job(task), None
    except Exception as error:
        return None, error

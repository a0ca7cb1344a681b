"""One function over a stream of tasks, in order: here, in other processes, or on a Dask cluster."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from cupcap.errors import CupcapError, import_extra

CONNECT_SECONDS = 10

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
"""The numbers of two of glibc's settings, from malloc.h."""

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class WorkerError(CupcapError):
    """Work that was lost with the process or the cluster that held it."""


@dataclass(frozen=True)
class Workers:
    """Somewhere to send tasks. Without `submit` they run in this process."""

    submit: Callable[..., Any] | None = None
    size: Callable[[], int] = lambda: 1

    def map(self, job: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
        """Yield the results in order, with only a few tasks a worker under way at any time."""
        if self.submit is None:
            yield from map(job, tasks)
            return
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(self.submit(_on_one_thread, job, task))
            while len(pending) > 2 * self.size():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def hire(processes: int = 1, scheduler: str | None = None) -> Iterator[Workers]:
    """Start processes, or connect to a Dask scheduler, for as long as the block lasts."""
    if scheduler is not None:
        with _cluster(scheduler) as workers:
            yield workers
    elif processes > 1:
        with _pool(processes) as workers:
            yield workers
    else:
        yield Workers()


@contextmanager
def _pool(processes: int) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(processes, context, _follow, (lifeline,))
    try:
        yield Workers(partial(_sheltered, pool.submit), lambda: processes)
    except BrokenExecutor as error:
        raise WorkerError("A worker died, perhaps for lack of memory.") from error
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


def _sheltered(submit: Callable[..., Any], *call: object) -> Any:
    """Submit with Ctrl-C held back. A process that this starts inherits the mask, and so cannot die importing."""
    if not hasattr(signal, "pthread_sigmask"):
        return submit(*call)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return submit(*call)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and stop as soon as it closes the pipe or dies."""

    def wait() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    """Tasks carry their own data, so the workers need no shared disk, and the scheduler reruns a lost one."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CupcapError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    lost = distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError
    try:
        with client:
            yield Workers(lambda *call: client.submit(*call, pure=False), lambda: sum(client.nthreads().values()) or 1)
    except lost as error:
        raise WorkerError(f"The cluster at {address} failed: {error}") from error


def _on_one_thread(job: Callable[[_Task], _Result], task: _Task) -> _Result:
    with threadpool_limits(1), _reusing_memory():
        return job(task)


@contextmanager
def _reusing_memory() -> Iterator[None]:
    """Dask has glibc hand freed memory back at once, which doubles the time of parsing. Lift that for one task."""
    trim = os.environ.get("MALLOC_TRIM_THRESHOLD_", "") if sys.platform == "linux" else ""
    if not trim.isdecimal() or (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)) is None:
        yield
        return
    mallopt(_TRIM_THRESHOLD, 1 << 28)
    mallopt(_MMAP_THRESHOLD, 1 << 25)
    try:
        yield
    finally:
        mallopt(_TRIM_THRESHOLD, int(trim))
        mallopt(_MMAP_THRESHOLD, int(os.environ.get("MALLOC_MMAP_THRESHOLD_", 1 << 17)))

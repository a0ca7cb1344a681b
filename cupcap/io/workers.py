"""One function over a stream of tasks, in order: here, in other processes, or on a Dask cluster."""

import itertools
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from cupcap.errors import CupcapError, WorkerError, import_extra
from cupcap.io.processes import Process

CONNECT_SECONDS = 10

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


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
            pending.append(self.submit(job, task))
            while len(pending) > 2 * self.size():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_cores() -> int:
    """The same, but 1 in a worker of the user's own pool, whose siblings have the others."""
    pools = sys.modules.get("multiprocessing")
    return 1 if pools and pools.parent_process() else cores()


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
    """A thread waits on each process."""
    idle: SimpleQueue[Process] = SimpleQueue()

    def run(job: Callable[[_Task], _Result], task: _Task) -> Any:
        process = idle.get()
        try:
            return process.run(job, task)
        finally:
            idle.put(process)

    with ThreadPoolExecutor(processes) as threads, ExitStack() as started:
        for _ in range(processes):
            process = Process()
            started.callback(process.stop)
            idle.put(process)
        started.callback(threads.shutdown, wait=False, cancel_futures=True)
        yield Workers(lambda job, task: threads.submit(run, job, task), lambda: processes)


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    """Tasks carry their own data, so the workers need no shared disk, and the scheduler reruns a lost one."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CupcapError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    lost = distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError
    held: list[Any] = [None, None]
    turns = itertools.count()

    def submit(job: Callable[[_Task], _Result], task: _Task) -> Any:
        """A job may hold a whole model, so it is sent once, as the result of a task of its own."""
        if job is not held[0]:
            held[:] = job, client.submit(_itself, job, pure=False)
        # Dask would leave every task with the worker that holds the job, so the threads take turns.
        threads = [worker for worker, count in sorted(client.nthreads().items()) for _ in range(count)]
        turn = threads[next(turns) % len(threads)] if threads else None
        placing = {"workers": turn, "allow_other_workers": turn is not None, "fifo_timeout": "0ms"}
        return client.submit(_on_one_thread, held[1], task, pure=False, **placing)

    try:
        with client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield Workers(submit, lambda: sum(client.nthreads().values()) or 1)
    except lost as error:
        raise WorkerError(f"The cluster at {address} failed: {error}") from error


def _itself(job: _Task) -> _Task:
    return job


def _on_one_thread(job: Callable[[_Task], _Result], task: _Task) -> _Result:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return job(task)

"""Doing a job's tasks in order: here, and on every core once the job proves long, or else on a cluster.

A worker is a fresh process with a copy of the job. It could not see a user's own function or class as this one does,
so a job that involves any stays here, as does whatever a worker fails to finish.
"""

import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import chain, islice
from math import ceil
from typing import Any, Generic, TypeVar

from cupcap.errors import CupcapError, WorkerError
from cupcap.io.memory import free_memory

SECONDS_ALONE, SECONDS_AHEAD = 0.5, 2.0
"""Workers start once this much work is done, and only if this much is left. They take most of a second to warm up."""

_WORKER_BYTES = 1 << 28
_OWN_PACKAGES = {"cupcap", "numpy", *sys.stdlib_module_names}

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class LongJob(Generic[_Task, _Result]):
    """What to do with a task in this process, and in a worker, which gives `None` to hand the rest back."""

    here: Callable[[_Task], _Result]
    afar: Callable[[_Task], _Result | None]
    can_send: Callable[[_Task], bool]
    pays: Callable[[_Task, _Result, float], bool] = lambda task, result, seconds: True
    """Whether tasks are worth sending that give such a result in so many seconds."""

    def map(
        self, tasks: Iterator[_Task], workers: int | None = None, scheduler: str | None = None
    ) -> Iterator[_Result]:
        """Yield the results, with at most `workers` processes, by default one for each core, or on a Dask cluster."""
        if scheduler is not None:
            yield from map(self.here, (yield from self._on_cluster(tasks, scheduler)))
        spent = 0.0
        for task in tasks:
            start = time.perf_counter()
            result = self.here(task)
            seconds = time.perf_counter() - start
            spent += seconds
            is_worth_sending = spent > SECONDS_ALONE and self.can_send(task) and self.pays(task, result, seconds)
            yield result
            del result
            if is_worth_sending:
                yield from map(self.here, (yield from self._on_cores(tasks, ceil(SECONDS_AHEAD / seconds), workers)))

    def _on_cluster(self, tasks: Iterator[_Task], scheduler: str) -> Generator[_Result, None, Iterator[_Task]]:
        from cupcap.io.workers import hire

        if (job := _copied(self.afar)) is None:
            raise CupcapError("This job uses an encoder or code of your own, so it cannot be sent to a cluster.")
        sent: deque[_Task] = deque()
        with hire(scheduler=scheduler) as hired:
            yield from self._sending(hired, job, tasks, sent)
        return chain(sent, tasks)

    def _on_cores(
        self, tasks: Iterator[_Task], least: int, most: int | None
    ) -> Generator[_Result, None, Iterator[_Task]]:
        """Have workers do the tasks, if there are at least so many. Return those that are left to do."""
        if not (first := [*islice(tasks, 1)]):
            return tasks
        from cupcap.io.workers import hire, spare_cores

        tasks = chain(first, tasks)
        most = spare_cores() if most is None else most
        if most < 2:
            return tasks
        ahead = [*islice(tasks, max(least, most))]
        count, tasks = len(ahead), chain(ahead, tasks)
        if count < max(least, 2) or (job := _copied(self.afar)) is None:
            return tasks
        if (processes := min(count, most, free_memory() // 2 // (job.size + _WORKER_BYTES))) < 2:
            return tasks
        sent: deque[_Task] = deque()
        with suppress(WorkerError), hire(processes) as hired:
            yield from self._sending(hired, job, tasks, sent)
        return chain(sent, tasks)

    def _sending(self, hired: Any, job: "_Copy", tasks: Iterator[_Task], sent: deque[_Task]) -> Iterator[_Result]:
        """Yield the workers' results. `sent` is left with the tasks that were taken and have none."""

        def sendable() -> Iterator[_Task]:
            for task in tasks:
                sent.append(task)
                if not self.can_send(task):
                    return
                yield task

        for result in hired.map(job, sendable()):
            if result is None:
                break
            sent.popleft()
            yield result


def is_own(value: object) -> bool:
    """Whether a worker knows a class, a function or an object's class as this process does."""
    return str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0] in _OWN_PACKAGES


class _OwnPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if not is_own(value):
            raise pickle.PicklingError(f"A {type(value).__name__} of the user's own stays in this process.")
        return NotImplemented


class _Copy:
    """A job as it is now, to be unpickled as that job. Its arrays are not copied until they are sent."""

    def __init__(self, job: Callable[[Any], Any]) -> None:
        self._job, self._buffers, stream = job, list[pickle.PickleBuffer](), BytesIO()
        _OwnPickler(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=self._buffers.append).dump(job)
        self._pickled = stream.getvalue()
        self.size = len(self._pickled) + sum(buffer.raw().nbytes for buffer in self._buffers)

    def __call__(self, task: Any) -> Any:
        return self._job(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(pickle.loads, buffers=self._buffers), (self._pickled,)


def _copied(job: Callable[[Any], Any]) -> _Copy | None:
    try:
        return _Copy(job)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None

"""Sorting a stream of sentences into chunks: here, and on every core once the job proves long.

A worker is a fresh process with a copy of the model. It could not see a user's own composition, source or class as
this one does, so a job that involves any of those stays here, as does whatever a worker fails to finish.
"""

import pickle
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import chain, islice
from math import ceil, prod
from typing import Any

import numpy as np

from cupcap.backends.contraction.limits import free_memory
from cupcap.errors import CupcapError, WorkerError
from cupcap.grammar.dependency.trees import Tree
from cupcap.semantics.embedding.groups import HELD, FinishedGroup, results
from cupcap.semantics.embedding.sorting import Chunk
from cupcap.semantics.sources import BUILT_IN_SOURCES, SOURCES, Array

Batch = list[list[Any]]
"""Some sentences from each of the streams that are read side by side."""

Sort = Callable[[list[Any]], Chunk]

SECONDS_ALONE, SECONDS_AHEAD = 1.0, 3.0
"""Workers start once this much work is done, and only if this much is left. They take about a second to warm up."""

LEAST_SECONDS = 2e-5
"""A sentence that takes less than this is not worth sending."""

_WORKER_BYTES = 1 << 28
_OWN_PACKAGES = {"cupcap", "numpy", *sys.stdlib_module_names}


def sort_batches(sort: Sort, batches: Iterator[Batch], workers: int | None) -> Iterator[list[Chunk]]:
    """Yield the chunks of each batch in order, with at most `workers` processes: by default one for each core."""
    spent = 0.0
    for batch in batches:
        start = time.perf_counter()
        chunks = [*map(sort, batch)]
        seconds = time.perf_counter() - start
        spent += seconds
        is_slow = spent > SECONDS_ALONE and seconds > LEAST_SECONDS * sum(map(len, batch))
        is_worth_sending = is_slow and _is_plain(batch) and all(map(_is_small, chunks))
        yield chunks
        if is_worth_sending:
            for rest in (yield from _sort_afar(sort, batches, ceil(SECONDS_AHEAD / seconds), workers)):
                yield [*map(sort, rest)]


def _sort_afar(
    sort: Sort, batches: Iterator[Batch], least: int, most: int | None
) -> Generator[list[Chunk], None, Iterator[Batch]]:
    """Have workers sort the batches, if there are at least so many. Return those that are left to do."""
    from cupcap.io.workers import hire, spare_cores

    most = spare_cores() if most is None else most
    if most < 2 or SOURCES != BUILT_IN_SOURCES:
        return batches
    ahead = [*islice(batches, max(least, most))]
    count, batches = len(ahead), chain(ahead, batches)
    if count < max(least, 2):
        return batches
    try:
        job = _Copy(partial(_finish, sort))
    except (pickle.PicklingError, AttributeError, TypeError):
        return batches
    if (processes := min(count, most, free_memory() // 2 // (job.size + _WORKER_BYTES))) < 2:
        return batches
    sent: deque[Batch] = deque()

    def tasks() -> Iterator[Batch]:
        for batch in batches:
            sent.append(batch)
            if not _is_plain(batch):
                return
            yield batch

    with suppress(WorkerError), hire(processes) as hired:
        for chunks in hired.map(job, tasks()):
            if chunks is None:
                break
            sent.popleft()
            yield chunks
    return chain(sent, batches)


def _is_plain(batch: Batch) -> bool:
    """Whether these are texts, trees and the library's errors. A diagram takes as long to send as to embed."""
    kinds = {type(sentence) for side in batch for sentence in side} - {str, Tree}
    return all(issubclass(kind, CupcapError) and _is_own(kind) for kind in kinds)


def _is_small(chunk: Chunk) -> bool:
    return sum(len(group.rows) * prod(group.shape) for group in chunk.groups) <= HELD


def _is_own(value: object) -> bool:
    return str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0] in _OWN_PACKAGES


class _OwnPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if not _is_own(value):
            raise pickle.PicklingError(f"A {type(value).__name__} of the user's own stays in this process.")
        return NotImplemented


class _Copy:
    """A job as it is now, to be unpickled as that job. Its arrays are not copied until they are sent."""

    def __init__(self, job: Callable[[Batch], list[Chunk] | None]) -> None:
        self._job, self._buffers, stream = job, list[pickle.PickleBuffer](), BytesIO()
        _OwnPickler(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=self._buffers.append).dump(job)
        self._pickled = stream.getvalue()
        self.size = len(self._pickled) + sum(buffer.raw().nbytes for buffer in self._buffers)

    def __call__(self, batch: Batch) -> list[Chunk] | None:
        return self._job(batch)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(pickle.loads, buffers=self._buffers), (self._pickled,)


class FinishedChunk(Chunk):
    """A chunk whose rows are all worked out, and which no longer needs its model."""

    def __init__(self, chunk: Chunk) -> None:
        self.count, self.errors, self.pieces, self._guessed = chunk.count, chunk.errors, chunk.pieces, chunk.guessed()
        alike: dict[object, list[tuple[Array, Array]]] = defaultdict(list)
        for rows, values in results(chunk.groups, self.errors):
            alike[values.shape[1:], values.dtype].append((rows, values))
        self.groups = []
        for found in alike.values():
            rows, values = map(np.concatenate, zip(*found, strict=True))
            self.groups.append(FinishedGroup(rows, values.shape[1:], values).pick(np.argsort(rows)))

    def guessed(self) -> list[str]:
        """List the words whose tensors are guesses."""
        return self._guessed


def _finish(sort: Sort, batch: Batch) -> list[Chunk] | None:
    """A worker's task. What fails, or is too large to send, is left to the caller's process, which can say why."""
    with suppress(Exception):
        chunks = [*map(sort, batch)]
        if all(map(_is_small, chunks)):
            return [*map(FinishedChunk, chunks)]
    return None

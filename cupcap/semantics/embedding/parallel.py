"""Sorting a stream of sentences into chunks, with workers once the job proves long."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cupcap.errors import CupcapError
from cupcap.grammar.dependency.trees import Tree
from cupcap.io.long_jobs import LongJob, is_own
from cupcap.semantics.embedding.groups import HELD, FinishedGroup, results
from cupcap.semantics.embedding.similarity import compare_each
from cupcap.semantics.embedding.sorting import Chunk
from cupcap.semantics.sources import BUILT_IN_SOURCES, SOURCES, Array

Batch = list[list[Any]]
"""Some sentences from each of the streams that are read side by side."""

Sort = Callable[[list[Any]], Chunk]

LEAST_SECONDS = 2e-5
"""A sentence that takes less than this is not worth sending."""


class _NumberedBatch(NamedTuple):
    start: int
    """The index of the batch's first sentence."""
    batch: Batch


def sort_batches(
    sort: Sort, batches: Iterator[Batch], workers: int | None, scheduler: str | None, compares: bool = False
) -> Iterator[list[Chunk]]:
    """Yield the chunks of each batch in order. If all that is wanted is `pair_outcomes`, a worker `compares` them."""
    finish, pays = partial(_finish, sort, compares), partial(_pays, compares)
    job = LongJob(lambda task: [*map(sort, task.batch)], finish, _can_send, pays)
    return job.map(_tasks(batches), workers, scheduler)


def pair_outcomes(a: Chunk, b: Chunk, start: int) -> list[float | CupcapError]:
    """Return each pair's cosine or error, which a worker may have found."""
    return a.outcomes if isinstance(a, ComparedChunk) else compare_each(a, b, start)


def _tasks(batches: Iterator[Batch]) -> Iterator[_NumberedBatch]:
    start = 0
    for batch in batches:
        yield _NumberedBatch(start, batch)
        start += len(batch[0])


def _can_send(task: _NumberedBatch) -> bool:
    """Whether these are texts, trees and the library's errors. A diagram takes as long to send as to embed."""
    kinds = {type(sentence) for side in task.batch for sentence in side} - {str, Tree}
    return SOURCES == BUILT_IN_SOURCES and all(issubclass(kind, CupcapError) and is_own(kind) for kind in kinds)


def _pays(compares: bool, task: _NumberedBatch, chunks: list[Chunk], seconds: float) -> bool:
    return seconds > LEAST_SECONDS * sum(map(len, task.batch)) and (compares or all(map(_is_small, chunks)))


def _is_small(chunk: Chunk) -> bool:
    return sum(len(group.rows) * prod(group.shape) for group in chunk.groups) <= HELD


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


class ComparedChunk(FinishedChunk):
    """One side of some pairs whose `outcomes` are known. It has no rows."""

    def __init__(self, chunk: Chunk, outcomes: list[float | CupcapError]) -> None:
        self.count, self.errors, self.pieces, self._guessed = chunk.count, chunk.errors, chunk.pieces, chunk.guessed()
        self.groups, self.outcomes = [], outcomes


def _finish(sort: Sort, compares: bool, task: _NumberedBatch) -> list[Chunk] | None:
    """A worker's task. What fails, or is too large to send, is left to the caller's process, which can say why."""
    with suppress(Exception):
        chunks = [*map(sort, task.batch)]
        if compares:
            outcomes = compare_each(chunks[0], chunks[1], task.start)
            return [ComparedChunk(chunk, outcomes) for chunk in chunks]
        if all(map(_is_small, chunks)):
            return [*map(FinishedChunk, chunks)]
    return None

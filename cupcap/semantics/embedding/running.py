"""Running sorted sentences: one array of their rows, or each row in turn, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import prod

import numpy as np

from cupcap.backends.contraction.batching import groups
from cupcap.backends.contraction.limits import memory_text
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError, LimitError, TensorError
from cupcap.io.memory import free_memory
from cupcap.semantics.embedding.groups import HELD, Group, results, split
from cupcap.semantics.embedding.mixed_shapes import MixedGroup
from cupcap.semantics.embedding.sorting import Chunk
from cupcap.semantics.embedding.tensor_cache import LackError
from cupcap.semantics.sources import Array


class Faults:
    """Gathers the errors of a list of sentences into one: every word that the model lacks, or else the first fault."""

    def __init__(self, total: int) -> None:
        self._numbered, self._lacking = total > 1, dict[Box, None]()

    def __bool__(self) -> bool:
        return bool(self._lacking)

    def note(self, errors: dict[int, CupcapError], start: int) -> None:
        """Take in a chunk's errors, and raise any that is not about a lacking word."""
        for row, error in sorted(errors.items()):
            if not isinstance(error, LackError):
                if self._numbered:
                    error = type(error)(f"Sentence {start + row + 1}: {error}")
                raise error from None
            self._lacking.update(dict.fromkeys(error.boxes))

    def check(self) -> None:
        """Raise the error that names all the lacking words, if there are any."""
        if self._lacking:
            raise LackError(self._lacking)


def embed_all(chunks: Iterable[Chunk], total: int, size: int) -> Array:
    """Return one array with a row for each sentence."""
    whole: Array | None = None
    faults, start, first = Faults(total), 0, None
    for chunk in chunks:
        faults.note(chunk.errors, start)
        for group in sorted(chunk.groups, key=lambda group: group.rows[0]):
            here = start + int(group.rows[0]), group.shape
            _require_one_shape(first := first or here, here)
        if not faults:
            # One group that is the whole list needs no copy.
            parts = [chunk.groups] if len(chunk.groups[0].rows) == total else (part for _, part in _stretches(chunk))
            for rows, values in (result for part in parts for result in results(part, chunk.errors)):
                if len(rows) == total:
                    whole = values
                else:
                    whole = _room(whole, total, values)
                    whole[start + rows] = values
            faults.note(chunk.errors, start)
        start += chunk.count
    faults.check()
    return np.empty((0, size), np.float32) if whole is None else whole


def _room(whole: Array | None, total: int, values: Array) -> Array:
    """Return an array for all the rows, of a type that can hold these."""
    dtype = values.dtype if whole is None else np.result_type(whole, values)
    if whole is not None and whole.dtype == dtype:
        return whole
    needed = total * values[0].size * dtype.itemsize
    if needed > 16 * HELD and needed > free_memory():
        raise LimitError(
            f"{total:,} rows of shape {values.shape[1:]} need {memory_text(needed)}, which is more memory than is "
            "free. Take them one by one with embed_each."
        )
    return np.zeros((total, *values.shape[1:]), dtype) if whole is None else whole.astype(dtype)


def _require_one_shape(*sentences: tuple[int, tuple[int, ...]]) -> None:
    (a, first), (b, second) = sentences
    if first != second:
        raise TensorError(
            f"Sentence {a + 1} gives shape {first} and sentence {b + 1} gives {second}, since their verbs differ in "
            'their number of arguments. Use embed_each, or a composition that gives vectors, such as "copy-subject".'
        )


def embed_each(chunk: Chunk) -> Iterator[Array | CupcapError]:
    """Yield each sentence's row or error."""
    found: dict[int, Array] = {}
    for stretch, parts in _stretches(chunk):
        for rows, values in results(parts, chunk.errors):
            found.update(zip(rows.tolist(), values, strict=True))
        yield from (found.pop(row) if row in found else chunk.errors[row] for row in stretch)


def _stretches(chunk: Chunk) -> Iterator[tuple[range, list[Group]]]:
    """Cut a chunk into stretches of sentences whose results are small enough to hold."""
    sizes = np.zeros(chunk.count, np.int64)
    for group in chunk.groups:
        sizes[group.rows] = min(prod(group.shape), HELD)
    stretch_of = (np.cumsum(sizes) - sizes) // HELD
    parts: dict[int, list[Group]] = defaultdict(list)
    for group in chunk.groups:
        # A schedule's results are small, and it takes nearly as long for a few sentences as for all.
        due = stretch_of[group.rows[:1] if isinstance(group, MixedGroup) else group.rows]
        for stretch, part in split(group, due):
            parts[stretch].append(part)
    for stretch, rows in groups(stretch_of):
        yield range(chunk.count)[rows], parts[stretch]

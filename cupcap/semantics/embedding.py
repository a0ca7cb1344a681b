"""Running sorted sentences: rows for them all, or cosines between two lists, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import prod

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError, LimitError, TensorError
from cupcap.rewrite.inner import inner
from cupcap.semantics.groups import Filled, Group, plan_for, results, run_plan
from cupcap.semantics.precision import cosines, normalised
from cupcap.semantics.shelf import LackError
from cupcap.semantics.sorting import Sorted
from cupcap.semantics.sources import Array
from cupcap.semantics.templates import Template

# How many entries of results are held at a time, beside those that the caller asked for.
_HELD = 1 << 22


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


def embed_all(chunks: Iterable[Sorted], total: int, size: int) -> Array:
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
    try:
        if whole is None:
            return np.zeros((total, *values.shape[1:]), values.dtype)
        return whole.astype(np.result_type(whole, values), copy=False)
    except MemoryError:
        raise LimitError(
            f"{total:,} rows of shape {values.shape[1:]} do not fit in memory. Take them one by one with embed_each."
        ) from None


def _require_one_shape(*sentences: tuple[int, tuple[int, ...]]) -> None:
    (a, first), (b, second) = sentences
    if first != second:
        raise TensorError(
            f"Sentence {a + 1} gives shape {first} and sentence {b + 1} gives {second}, since their verbs differ in "
            'their number of arguments. Use embed_each, or a composition that gives vectors, such as "copy-subject".'
        )


def embed_each(chunk: Sorted) -> Iterator[Array | CupcapError]:
    """Yield each sentence's row or error."""
    for stretch, groups in _stretches(chunk):
        found: dict[int, Array] = {}
        for rows, values in results(groups, chunk.errors):
            found.update(zip(rows.tolist(), values, strict=True))
        yield from (found[row] if row in found else chunk.errors[row] for row in stretch)


def _stretches(chunk: Sorted) -> Iterator[tuple[range, list[Group]]]:
    """Cut a chunk into stretches of sentences whose results are small enough to hold."""
    sizes = np.zeros(chunk.count, np.int64)
    for group in chunk.groups:
        sizes[group.rows] = min(prod(group.shape), _HELD)
    stretch_of = (np.cumsum(sizes) - sizes) // _HELD
    parts: dict[int, list[Group]] = defaultdict(list)
    for group in chunk.groups:
        for stretch, part in _split(group, stretch_of[group.rows]):
            parts[stretch].append(part)
    for stretch in np.unique(stretch_of).tolist():
        yield range(*np.searchsorted(stretch_of, [stretch, stretch + 1])), parts[stretch]


def _split(group: Group, keys: Array) -> Iterator[tuple[int, Group]]:
    """Part a group's sentences by a number for each."""
    if len(keys) == 1 or (keys == keys[0]).all():
        yield int(keys[0]), group
        return
    order = np.argsort(keys, kind="stable")
    for which in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        yield int(keys[which[0]]), group.pick(which)


def compare(a: Sorted, b: Sorted, start: int) -> Array:
    """Return the cosine of each pair of sentences. Any that cannot be run adds to its side's errors."""
    cosine = np.zeros(a.count)
    if all(len(group.shape) < 2 for group in a.groups + b.groups):
        return _compare_rows(a, b, a.groups, b.groups, cosine)
    group_of = np.empty(b.count, np.intp)
    for number, group in enumerate(b.groups):
        group_of[group.rows] = number
    for group in a.groups:
        for number, left in _split(group, group_of[group.rows]):
            right = b.groups[number].pick(np.searchsorted(b.groups[number].rows, left.rows))
            if left.shape != right.shape:
                raise TensorError(
                    f"In pair {start + int(left.rows[0]) + 1}, one sentence gives shape {left.shape} and the other "
                    f"{right.shape}, since their verbs differ in their number of arguments. To compare them, use a "
                    'composition that gives vectors, such as "frobenius-additive".'
                )
            if isinstance(left, Filled) and isinstance(right, Filled) and len(left.shape) > 1:
                try:
                    cosine[left.rows] = normalised(_inner(left, right), _inner(left, left), _inner(right, right))
                    continue
                except LimitError:
                    # Squaring left the range of numbers, which the rows themselves may not.
                    pass
            step = max(1, _HELD // prod(left.shape))
            for part in (slice(at, at + step) for at in range(0, len(left.rows), step)):
                _compare_rows(a, b, [left.pick(part)], [right.pick(part)], cosine)
    return cosine


def _compare_rows(a: Sorted, b: Sorted, left: list[Group], right: list[Group], cosine: Array) -> Array:
    sides = [list(results(groups, side.errors)) for groups, side in ((left, a), (right, b))]
    if not (a.errors or b.errors):
        (rows, first), (_, second) = map(_in_order, sides)
        cosine[rows] = cosines(first, second)
    return cosine


def _in_order(found: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(found) == 1:
        return found[0]
    rows, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(rows)
    return rows[order], values[order]


def _inner(a: Filled, b: Filled) -> Array:
    """Contract ⟨a|b⟩ as one network, so that neither sentence's matrix need ever exist."""
    diagram, columns = _inner_diagram(a.template, b.template)
    numbers = np.concatenate([a.numbers, b.numbers])[columns]
    return run_plan(plan_for(diagram, a.shelf, numbers), a.shelf, numbers)


@lru_cache(maxsize=256)
def _inner_diagram(a: Template, b: Template) -> tuple[Diagram, list[int]]:
    """Return ⟨a|b⟩, and where each of its boxes is among those of `a` and then `b`."""
    diagram, count = inner(a.diagram, b.diagram), len(b.slots)
    place = {box: at for at, box in enumerate(a.diagram.boxes)}
    reflected = [place[box.dagger()] for box in diagram.boxes[count:]]
    return diagram, [*range(len(a.slots), len(a.slots) + count), *reflected]

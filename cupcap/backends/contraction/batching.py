"""Running one program for many diagrams at once.

Small tensors are gathered into a row for each diagram. Large ones never are: the rows that share one are
multiplied by it together. Rows are sorted by their largest tensor, and run in chunks that stay in the cache.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.backends.contraction.arrays import Array, Numbers
from cupcap.backends.contraction.lanes import Slices
from cupcap.backends.contraction.programs import Arrange, Lanes, Product, Program, Step

Index = NDArray[np.integer[Any]]


class Column(NamedTuple):
    """One box's tensor for each row of a batch, as `table[index[row]]`.

    The table is one array, stacked along its first axis, or a sequence of arrays, of which only those in use are read.
    They all have one shape and one number type.
    """

    table: Array
    index: Index  # type: ignore[assignment]


class _Tuning(NamedTuple):
    call: int
    """How many entries can be gathered in the time that one more product takes to start."""
    chunk: int
    """How many entries a chunk's arrays should hold."""


# Setting up a batch costs about as much as running this many rows one by one.
_FEW = 3
# Setting up a chunk costs about as much as starting this many products.
_CALLS_PER_CHUNK = 16
_serials = itertools.count()
_NUMPY, _OTHER = _Tuning(call=8_000, chunk=1 << 20), _Tuning(call=300_000, chunk=1 << 27)


def tuning_for(numbers: Numbers) -> _Tuning:
    """Return what calls and memory cost in a run's array library."""
    return _NUMPY if numbers.xp is np else _OTHER


def run_batch(program: Program, numbers: Numbers, columns: Sequence[Column], count: int, room: int = 0) -> Array:
    """Return a flat row of results for each of `count` rows. `room`, unless 0, caps the entries of a chunk."""
    if count <= _FEW:
        each = ([numbers.cast(table[int(index[row])]) for table, index in columns] for row in range(count))
        return numbers.xp.concat([program.run(numbers, leaves) for leaves in each])
    tuning = tuning_for(numbers)
    sizes = program.leaf_sizes
    columns = [stacked(c, numbers) if size < tuning.call else c for c, size in zip(columns, sizes, strict=True)]
    largest = max(sizes, default=0)
    chunk = max(tuning.chunk, 2 * largest)
    held = program.peak + gathered(program, tuning.call)
    if numbers.are_plain and not room and Lanes in map(type, program.steps):
        held = min(held, sum(step.size for step in program.steps) + sum(x for x in sizes if x < tuning.call))
        # Such steps keep to the cache by themselves, and are slow to set up.
        chunk *= 8
    rows = max(1, min(chunk, room or chunk) // held)
    setup = _CALLS_PER_CHUNK * tuning.call
    order, cuts = None, [*range(0, count, rows), count]
    if largest >= tuning.call or (rows < count and largest * rows > setup and largest > min(sizes)):
        index = columns[sizes.index(largest)].index
        order = np.argsort(index, kind="stable")
        cuts = _cuts(index[order], rows, setup // max(step.size for step in program.steps))

    def chunks() -> Iterator[tuple[Any, Array]]:
        for start, stop in itertools.pairwise(cuts):
            part = slice(start, stop) if order is None else order[start:stop]
            yield part, program.run(numbers, [Column(table, index[part]) for table, index in columns], apply_step)

    return numbers.gather(chunks(), count)


def apply_step(step: Step, numbers: Numbers, *operands: Array | Column) -> Array:
    """Run a step on rows or columns. A large tensor is not gathered, but meets all its rows at once."""
    if isinstance(step, Product) and isinstance(large := operands[1], Column):
        size, call = prod(step.right.merged[1:]), tuning_for(numbers).call
        repaid = size * len(large.index) // call if size > prod(step.left.merged[1:]) else 0
        if size >= call or (repaid and len(set(large.index.tolist())) <= repaid):
            return _by_group(step, numbers, rows_of(operands[0], numbers), large, groups(large.index))
    is_large = isinstance(step, Arrange) and prod(step.shape[1:]) >= tuning_for(numbers).call
    if is_large and isinstance(large := operands[0], Column) and len(found := groups(large.index)) > 1:
        each = ((rows, apply_step(step, numbers, numbers.cast(large.table[at]))) for at, rows in found)
        return numbers.gather(((rows, piece.reshape(-1, step.size)) for rows, piece in each), len(large.index))
    if isinstance(step, Lanes) and numbers.are_plain:
        if (result := by_slice(step, Slices(numbers), operands)) is not None:
            return result
        if len(step.shape) == 2:
            # This adds up the products without holding them.
            return np.einsum("...kl,...kl->...l", *[rows_of(x, numbers).reshape(-1, *step.shape) for x in operands])
    return step.run(numbers, *[rows_of(operand, numbers) for operand in operands])


def by_slice(step: Lanes, slices: Slices, operands: Sequence[Array | Column], out: Array = None) -> Array | None:
    """Run a step by the slices of its hosts, unless they are small or were worked out row by row."""
    *guests, host = operands
    if len(step.shape) == 2 or not (isinstance(host, Column) or host.size == prod(step.shape)):
        return None
    columns: list[Column] = []
    for operand, size in zip(operands, [*map(step.shape.__getitem__, step.axes), prod(step.shape[:-1])], strict=True):
        if not isinstance(operand, Column):
            table = operand.reshape(-1, size * step.shape[-1])
            operand = Column(table, np.arange(len(table)))
        columns.append(stacked(operand, slices.numbers) if len(columns) < len(guests) else operand)
    if (count := max(len(index) for _, index in columns) if out is None else len(out)) <= _FEW:
        return None
    every = [(table, index if len(index) == count else index.repeat(count)) for table, index in columns]
    return slices.contract(step, every, out)


def _cuts(ranked: Index, rows: int, many: int) -> list[int]:
    """Cut sorted rows into chunks. `many` rows with one tensor stand alone, which saves merging their results."""
    shared = [part for _, part in groups(ranked) if part.stop - part.start > many]
    edges = sorted({0, len(ranked), *(edge for part in shared for edge in (part.start, part.stop))})
    return [*(cut for start, stop in itertools.pairwise(edges) for cut in range(start, stop, rows)), len(ranked)]


def gathered(program: Program, large: int) -> int:
    """The most entries that one step gathers for one row, if no `large` tensor is gathered."""
    sizes, most = program.leaf_sizes, 0
    for step in program.steps:
        leaves = [sizes[operand] if operand < len(sizes) else 0 for operand in step.operands]
        if isinstance(step, Product) and leaves[1] >= large:
            leaves.pop()
        most = max(most, sum(leaves))
    return most


def stacked(column: Column, numbers: Numbers) -> Column:
    """Return a column whose table is one array."""
    if hasattr(column.table, "shape"):
        return column
    used, index = np.unique(column.index, return_inverse=True)
    arrays = [column.table[at] for at in used.tolist()]
    # Among objects, an array with no axes would stay an array, whose integer wraps round.
    if numbers.xp is np and numbers.dtype.kind != "O":
        return Column(np.array(arrays, dtype=numbers.dtype), index)
    return Column(numbers.xp.stack([numbers.cast(array) for array in arrays]), index)


def rows_of(operand: Array | Column, numbers: Numbers) -> Array:
    """Gather a column's rows, or just one if they are all the same."""
    if not isinstance(operand, Column):
        return operand
    table, index = operand
    if index[0] == index[-1] and (index == index[0]).all():
        return numbers.cast(table[int(index[0])])
    table, index = stacked(operand, numbers)
    return numbers.cast(numbers.xp.take(table, numbers.xp.asarray(index, device=numbers.device), axis=0))


def numbered(keys: Iterable[Hashable]) -> tuple[list[Any], Index]:
    """Return the distinct keys as they occur, and each key's place among them."""
    places: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    index = np.fromiter(map(places.__getitem__, keys), np.intp)
    return list(places), index


def column_numbers(table: Index | Sequence[Index]) -> Index:
    """Return a number for each column of a table. They compare as the columns do, from the first row on.

    >>> column_numbers(np.array([[5, 4, 5], [0, 1, 0]])).tolist()
    [2, 1, 2]
    """
    numbers, bound = np.zeros(len(table[0]), np.int64), 1
    for row in table if len(numbers) else ():
        least = int(row.min())
        if (width := int(row.max()) - least + 1) * bound >= 1 << 63:
            numbers, bound = np.unique(numbers, return_inverse=True)[1], len(numbers)
        numbers, bound = numbers * width + (row - least), bound * width
    return numbers


@lru_cache(maxsize=1 << 15)
def serial(key: Any) -> int:
    """Return a number that stands for a key and for no other. A key that has been forgotten gets a new one."""
    return next(_serials)


def starts_of(lengths: Sequence[int] | Index) -> Index:
    """Say where each of some runs starts, and then where the last one stops."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.intp)])


def spans(starts: Index, chosen: Index) -> Index:
    """List all the places in some of the runs that `starts_of` describes.

    >>> spans(starts_of([2, 1, 3]), np.array([2, 0])).tolist()
    [3, 4, 5, 0, 1]
    """
    lengths = starts[chosen + 1] - starts[chosen]
    offsets = starts_of(lengths)
    return np.repeat(starts[chosen] - offsets[:-1], lengths) + np.arange(offsets[-1])


def grouped(keys: Iterable[Hashable]) -> dict[Any, Index]:
    """Return the rows of each distinct key, in the order in which the keys occur.

    >>> {key: rows.tolist() for key, rows in grouped("bab").items()}
    {'b': [0, 2], 'a': [1]}
    """
    distinct, index = numbered(keys)
    every = np.arange(len(index))
    return {distinct[number]: every[rows] for number, rows in groups(index)}


def groups(index: Index) -> list[tuple[int, Any]]:
    """List each value in use with its rows, which are a slice where they are adjacent."""
    if len(index) < 2 or (index[0] == index[-1] and (index == index[0]).all()):
        return [(value, slice(0, len(index))) for value in index[:1].tolist()]
    order = None if (index[:-1] <= index[1:]).all() else np.argsort(index, kind="stable")
    ranked = index if order is None else index[order]
    starts = [0, *(np.flatnonzero(ranked[:-1] != ranked[1:]) + 1).tolist()]
    parts = [
        slice(start, end) if order is None else order[start:end]
        for start, end in itertools.pairwise([*starts, len(index)])
    ]
    return list(zip(ranked[starts].tolist(), parts, strict=True))


def _by_group(step: Product, numbers: Numbers, small: Array, large: Column, found: list[tuple[int, Any]]) -> Array:
    small = small.reshape(-1, prod(step.left.merged[1:]))
    if len(found) == 1:
        return step.run(numbers, small, numbers.cast(large.table[found[0][0]]))
    pieces = (
        (rows, step.run(numbers, small[rows] if len(small) > 1 else small, numbers.cast(large.table[at])))
        for at, rows in found
    )
    return numbers.gather(((rows, piece.reshape(-1, step.size)) for rows, piece in pieces), len(large.index))

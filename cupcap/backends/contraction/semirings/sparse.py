"""Running a program on sparse arrays.

A product is a join of entries on the labels that they share. Where SciPy has the arithmetic, it does the work. How many
entries a step makes is known only once its operands are, so each step checks its own memory before it allocates.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from cupcap.backends.contraction.arrays import Array, Numbers, compute, is_sparse
from cupcap.backends.contraction.limits import check_entries
from cupcap.backends.contraction.programs import Add, Arrange, Constant, Product, Program, Shape, Side, Step
from cupcap.backends.contraction.semirings.entries import SparseArray, numbered
from cupcap.backends.contraction.semirings.semiring import BOOLEAN, NUMBERS, Semiring
from cupcap.errors import TensorError

# A dense array of this many entries is harmless. SciPy's compressed matrices hold one as long as their side.
_SMALL = 1 << 22
# While two arrays are joined, each pair of entries takes about this many bytes.
_BYTES_PER_PAIR = 96


class _Labelled(NamedTuple):
    """Entries, with their index along each labelled axis."""

    places: dict[int, Array]
    values: Array


def run_sparse(
    program: Program, numbers: Numbers, semiring: Semiring, arrays: Sequence[Array], memory: int | None
) -> Array:
    """Return a program's result, which is sparse if it has several axes, or one and a sparse vector was given."""
    semiring = getattr(numbers, "semiring", semiring)
    (value,) = compute(lambda kind: [_SparseRun(kind, semiring, memory).run(program, arrays)], numbers, lambda: None)
    least = min(2, *(array.ndim for array in arrays if is_sparse(array)))
    if value.dtype != numbers.dtype:
        numbers = Numbers(np, value.dtype)
    return _SparseRun(numbers, semiring, memory).result(value, program.shape, len(program.shape) >= least)


class _SparseRun:
    """The steps of a program, for operands that are dense arrays or `SparseArray`."""

    def __init__(self, numbers: Numbers, semiring: Semiring, memory: int | None) -> None:
        self.numbers, self.semiring, self.memory = numbers, semiring, memory
        self.is_scipys = semiring in (NUMBERS, BOOLEAN) and numbers.dtype not in (object, np.float16)
        self.zero = numbers.filled(1, 0)

    def run(self, program: Program, arrays: Sequence[Array]) -> Array:
        """Return the result, flat or as `SparseArray`."""
        leaves = [SparseArray.of(array) if is_sparse(array) else self.numbers.cast(array) for array in arrays]
        leaves = [x.holding(self.numbers.cast(x.values)) if isinstance(x, SparseArray) else x for x in leaves]
        return program.run(self.numbers, leaves, self.apply)

    def apply(self, step: Step, numbers: Numbers, *operands: Array) -> Array:
        """Do one step. Dense operands give a dense result, unless it would be large and larger than they are."""
        if isinstance(step, Constant) and step.value != 1:
            count = step.width if step.value is None else 0
            shape = (step.width,) * (2 if count else 1)
            return SparseArray(shape, numbers.filled(count, 1), [np.arange(count)] * len(shape))
        dense = [operand.size for operand in operands if not isinstance(operand, SparseArray)]
        if len(dense) == len(operands) and (not dense or step.size <= max(_SMALL, *dense)):
            self.check(step.size + step.scratch, numbers.itemsize)
            return step.run(numbers, *operands)
        if isinstance(step, Product):
            return self.product(step, *operands)
        if isinstance(step, Arrange):
            return self.arrange(step, *operands)
        assert isinstance(step, Add)
        return self.add(step.size, *operands)

    def check(self, count: int, itemsize: int = _BYTES_PER_PAIR) -> None:
        check_entries(count, itemsize, self.memory)

    def dense(self, array: Array, size: int) -> Array:
        if not isinstance(array, SparseArray):
            return array
        self.check(size, self.numbers.itemsize)
        whole = self.numbers.filled(size, 0)
        whole[array.flat()] = array.values
        return whole

    def entries(self, array: Array) -> SparseArray:
        if isinstance(array, SparseArray):
            return array
        places = np.flatnonzero(array.ravel() != self.zero)
        return SparseArray((array.size,), array.ravel()[places], [places])

    def add(self, size: int, a: Array, b: Array) -> Array:
        if not (isinstance(a, SparseArray) and isinstance(b, SparseArray)):
            return self.numbers.add(self.dense(a, size).ravel(), self.dense(b, size).ravel())
        if self.is_scipys and _is_matrix(a.shape):
            return SparseArray.of(a.matrix(*a.shape).tocsr() + b.matrix(*a.shape))
        return self.summed((size,), np.concat([a.flat(), b.flat()]), np.concat([a.values, b.values]))

    def summed(self, shape: Shape, flat: Array, values: Array) -> SparseArray:
        """Add up the values that have one place."""
        if (size := prod(shape)) <= len(values):
            whole = self.numbers.filled(size, 0)
            self.semiring.add.at(whole, flat, values)
            return self.entries(whole)
        order = np.argsort(flat, kind="stable")
        flat = flat[order]
        starts = np.flatnonzero(np.diff(flat, prepend=-1))
        return SparseArray(
            (size,), self.semiring.add.reduceat(values[order], starts, dtype=values.dtype), [flat[starts]]
        )

    def collected(self, table: _Labelled, labels: Sequence[int], sizes: dict[int, int]) -> SparseArray:
        """Keep some labels in their order, and sum over the others."""
        shape, places = tuple(sizes[label] for label in labels), [table.places[label] for label in labels]
        if len(labels) == len(table.places):
            return SparseArray(shape, table.values, places)
        return self.summed(shape, numbered(places, shape, len(table.values)), table.values)

    def arrange(self, step: Arrange, array: SparseArray) -> Array:
        shape, before, after = step.shape[1:], step.before[1:], step.after[1:]
        if len(before) == len(after):
            return array.permuted(shape, tuple(map(before.index, after)))
        if self.is_scipys and before == [1, 2] and after and _is_matrix(shape):
            matrix = array.matrix(*shape) if after == [1] else array.matrix(*shape).T
            return matrix @ self.numbers.filled(matrix.shape[1], 1)
        if self.is_scipys and before == [1, 1] and after and _is_matrix(shape):
            return array.matrix(*shape).diagonal()
        places = array.places(shape)
        table = _Labelled(dict(zip(before, places, strict=True)), array.values)
        if len(table.places) < len(before):
            agree = [place == table.places[label] for label, place in zip(before, places, strict=True)]
            table = _selected(table, np.flatnonzero(np.logical_and.reduce(agree)))
        return self.collected(table, after, dict(zip(before, shape, strict=True)))

    def product(self, step: Product, small: Array, large: Array) -> Array:
        a, b = _viewed(small, step.left), _viewed(large, step.right)
        left, right = step.left.merged[1:], step.right.merged[1:]
        if self.is_scipys and (found := self.by_scipy(step, a, b)) is not None:
            return found
        # A product that sums has the labels stack, rows, columns and inner. One that does not is a broadcast.
        labels = [(0, 1, 3), (0, 3, 2)] if step.inner > 1 else [range(len(left))] * 2
        these, those = (
            {label: size for label, size in zip(names, shape, strict=True) if size > 1}
            for names, shape in zip(labels, (left, right), strict=True)
        )
        sizes = these | those
        if not isinstance(a, SparseArray):
            a, b, these, those = b, a, those, these
        if isinstance(a, SparseArray) and not isinstance(b, SparseArray) and those.keys() <= these.keys():
            table = self.weighted(self.table(a, these), b, those)
        else:
            table = self.joined(self.table(a, these), self.table(b, those), sizes)
        return self.collected(table, [label for label in sorted(sizes) if label != 3 or step.inner == 1], sizes)

    def by_scipy(self, step: Product, a: Array, b: Array) -> Array | None:
        """Do a product of matrices and vectors, or an element-wise one of matrices, if that is what this is."""
        left, right = step.left.merged[1:], step.right.merged[1:]
        kinds = isinstance(a, SparseArray), isinstance(b, SparseArray)
        if step.inner == 1:
            if all(kinds) and left == right and _is_matrix(left):
                return SparseArray.of(a.matrix(*left).tocsr().multiply(b.matrix(*left)))
            return None
        stack, rows, inner, columns = *left, right[-1]
        shape = (stack, inner) if stack > 1 else a.shape
        if all(kinds) and rows == columns == 1 and _is_matrix(shape):
            sums = a.matrix(*shape).tocsr().multiply(b.matrix(*shape)) @ self.numbers.filled(shape[1], 1)
            return sums if stack > 1 else self.numbers.total(sums[None], (1,))
        if stack > 1 or max(rows, inner, columns) > _SMALL or not any(kinds):
            return None
        if min(rows, columns) == 1 and kinds[rows == 1]:
            if rows == 1:
                return b.transpose(inner, columns) @ self.dense(a, inner).ravel()
            return a.matrix(rows, inner) @ self.dense(b, inner).ravel()
        first, second = self.entries(a).matrix(rows, inner).tocsr(), self.entries(b).matrix(inner, columns).tocsr()
        pairs = int(np.diff(second.indptr)[first.indices].sum())
        self.check(min(pairs, rows * columns), self.numbers.itemsize + 8)
        return SparseArray.of(first @ second)

    def table(self, array: Array, sizes: dict[int, int]) -> _Labelled:
        entries = self.entries(array)
        return _Labelled(dict(zip(sizes, entries.places(tuple(sizes.values())), strict=True)), entries.values)

    def weighted(self, table: _Labelled, weights: Array, sizes: dict[int, int]) -> _Labelled:
        """Multiply entries by a dense array that has no other labels than theirs."""
        at = numbered([table.places[label] for label in sizes], tuple(sizes.values()), len(table.values))
        weights = weights.ravel()
        kept = np.flatnonzero((weights != self.zero).take(at))
        if len(kept) < len(at):
            table, at = _selected(table, kept), at[kept]
        return _Labelled(table.places, self.numbers.multiply(table.values, weights.take(at)))

    def joined(self, a: _Labelled, b: _Labelled, sizes: dict[int, int]) -> _Labelled:
        """Multiply each pair of entries that agree on the labels that both have."""
        shared = [label for label in a.places if label in b.places]
        shape = tuple(sizes[label] for label in shared)
        keys, others = (numbered([x.places[label] for label in shared], shape, len(x.values)) for x in (a, b))
        order = np.argsort(others, kind="stable")
        others = others[order]
        starts = np.searchsorted(others, keys)
        counts = np.searchsorted(others, keys, side="right") - starts
        self.check(pairs := int(counts.sum()))
        a = _selected(a, np.repeat(np.arange(len(keys)), counts))
        b = _selected(b, order[np.arange(pairs) + np.repeat(starts + counts - np.cumsum(counts), counts)])
        return _Labelled(b.places | a.places, self.numbers.multiply(a.values, b.values))

    def result(self, value: Array, shape: Shape, is_kept_sparse: bool) -> Array:
        """Give a result its shape, as one of SciPy's arrays if those can hold its entries, or else as a dense one."""
        if not is_kept_sparse or value.dtype == object:
            return self.dense(value, prod(shape)).reshape(shape)
        entries = self.entries(value)
        if len(shape) == 2 and shape[0] <= max(_SMALL, len(entries.values)):
            return sparse.csr_array(entries.matrix(*shape))
        places: Any = tuple(map(np.array, entries.places(shape)))
        try:
            return sparse.coo_array((entries.values, places), shape=shape)
        except (TypeError, ValueError):
            raise TensorError(f"A sparse result with {len(shape)} axes needs SciPy 1.15 or later.") from None


def _is_matrix(shape: Shape) -> bool:
    return len(shape) == 2 and max(shape) <= _SMALL


def _viewed(array: Any, side: Side) -> Array:
    """Put an operand's axes in the order that a product wants."""
    if not side.axes:
        return array
    if isinstance(array, SparseArray):
        return array.permuted((1, *side.shape[1:]), side.axes)
    return array.reshape(side.shape).transpose(side.axes)


def _selected(table: _Labelled, rows: Array) -> _Labelled:
    return _Labelled({label: place.take(rows) for label, place in table.places.items()}, table.values.take(rows))

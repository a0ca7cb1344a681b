"""Sparse arrays as lists of entries. Whatever is not listed is the semiring's zero."""

from __future__ import annotations

from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from cupcap.backends.contraction.arrays import Array, with_entries
from cupcap.backends.contraction.programs import Shape
from cupcap.errors import LimitError


class SparseArray:
    """The `values` at some distinct places. Like a step's dense arrays it may be read in any shape of its size.

    A matrix of SciPy's stays in its own form until a step needs the places.
    """

    def __init__(self, shape: Shape, values: Array, places: list[Array] | None = None, matrix: Any = None) -> None:
        if prod(shape) >= 2**63:
            raise LimitError(f"A sparse array of shape {shape} has more places than 64 bits can number.")
        self.shape, self.values, self.dtype = _wide(shape), values, values.dtype
        self._stored, self._is_transposed = matrix, False
        if places is not None:
            self._places = [place for place, size in zip(places, shape, strict=True) if size > 1]

    @staticmethod
    def of(array: Any) -> SparseArray:
        """Wrap one of SciPy's arrays that holds no place twice."""
        if array.ndim == 2 and min(array.shape) > 1:
            return SparseArray(array.shape, array.data, matrix=array)
        array = array.tocoo(copy=False)
        return SparseArray(array.shape, array.data, list(array.coords))

    @cached_property
    def _matrix(self) -> Any:
        # SciPy checks each new matrix, so a transpose is made only if it is not at once undone.
        return self._stored.T if self._is_transposed else self._stored

    @cached_property
    def _places(self) -> list[Array]:
        return list(self._matrix.tocoo(copy=False).coords)

    def places(self, shape: Shape) -> list[Array]:
        """Return each entry's index along each axis of a shape."""
        wide = _wide(shape)
        found = iter(self._places if wide == self.shape else np.unravel_index(self.flat(), wide))
        return [next(found) if size > 1 else np.broadcast_to(0, len(self.values)) for size in shape]

    def flat(self) -> Array:
        """Return each entry's index in the flattened array."""
        return numbered(self._places, self.shape, len(self.values))

    def matrix(self, rows: int, columns: int) -> Any:
        """Return it as a matrix of SciPy's, which may share memory with it."""
        if self._matrix is not None and self._matrix.shape == (rows, columns):
            return self._matrix
        return sparse.coo_array((self.values, tuple(self.places((rows, columns)))), shape=(rows, columns))

    def transpose(self, rows: int, columns: int) -> Any:
        """Return the transpose of that matrix."""
        return self._stored if self._is_transposed and self.shape == (rows, columns) else self.matrix(rows, columns).T

    def permuted(self, shape: Shape, axes: Shape) -> SparseArray:
        """Read it in a shape, and put the axes in another order."""
        if self._matrix is not None and _wide(shape) == self.shape:
            wide = [axis for axis in axes if shape[axis] > 1]
            if wide[0] < wide[1]:
                return self
            flipped = SparseArray(self.shape[::-1], self.values, matrix=self._matrix)
            flipped._is_transposed = True
            return flipped
        places = self.places(shape)
        return SparseArray(tuple(shape[axis] for axis in axes), self.values, [places[axis] for axis in axes])

    def holding(self, values: Array) -> SparseArray:
        """Return other values at the same places."""
        if self._matrix is None or values.dtype == object:
            return SparseArray(self.shape, values, self._places)
        return SparseArray.of(with_entries(self._matrix, values))

    def reshape(self, *shape: int) -> SparseArray:
        """Do nothing, since only the order of the places counts."""
        return self

    def astype(self, dtype: Any) -> SparseArray:
        """Convert the values."""
        return self.holding(self.values.astype(dtype))

    def max(self) -> Any:
        """The greatest entry, or 0."""
        return self.values.max(initial=0)

    def __abs__(self) -> SparseArray:
        return self.holding(abs(self.values))


def numbered(places: list[Array], shape: Shape, count: int) -> Array:
    """Return the flat index of each of `count` entries."""
    if len(places) == 1:
        return places[0]
    return np.ravel_multi_index(places, shape) if places else np.zeros(count, np.intp)


def _wide(shape: Shape) -> Shape:
    return tuple([size for size in shape if size > 1])

"""A semiring's arithmetic on dense arrays. A matrix product goes tile by tile, so it needs little beside its result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product
from math import prod
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, library_of
from cupcap.backends.contraction.semirings.semiring import BOOLEAN, LOG, NUMBERS, Semiring, boxed

TILE = 1 << 16
"""The most entries in a tile. It then stays in the cache."""
# No kernel holds more bytes than this for each entry of a tile.
_BYTES_PER_ENTRY = 64
# NumPy's loops run along the last axis, so a broadcast tile loses rows first, and keeps its columns this much
# longer than its inner side.
_LONGER = 16


@dataclass(slots=True)
class SemiringNumbers(Numbers):
    """How to make and combine the arrays of one run in a semiring."""

    semiring: Semiring = NUMBERS
    tile: int = TILE

    def workspace(self, flops: int) -> int:
        return _BYTES_PER_ENTRY * min(self.tile, flops)

    def element(self, is_one: int) -> Array:
        """The semiring's one or its zero, as an array without axes."""
        value = self.semiring.one if is_one else self.semiring.zero
        if self.dtype != object:
            return self.xp.asarray(value, dtype=self.dtype, device=self.device)
        # A float would make fractions inexact.
        return boxed(int(value) if isinstance(value, float) and value.is_integer() else value)

    def filled(self, width: int, value: int) -> Array:
        return self.xp.tile(self.element(value), (width,))

    def identity(self, width: int) -> Array:
        diagonal = self.xp.eye(width, dtype=self.xp.bool, device=self.device)
        return self.xp.where(diagonal, self.element(1), self.element(0))

    def add(self, a: Array, b: Array) -> Array:
        return self._in_library(self.semiring.add)(a, b)

    def multiply(self, a: Array, b: Array) -> Array:
        return self._in_library(self.semiring.multiply)(a, b)

    def _in_library(self, function: np.ufunc) -> Any:
        return function if self.xp is np else getattr(self.xp, function.__name__)

    def total(self, array: Array, axes: tuple[int, ...]) -> Array:
        if self.xp is np:
            return self.semiring.add.reduce(array, axes, dtype=self.dtype)
        # Other libraries have no general reduction, so the array is folded in half again and again.
        array = self.xp.moveaxis(array, axes, tuple(range(len(axes))))
        array = array.reshape(-1, *array.shape[len(axes) :])
        while (half := len(array) // 2) > 0:
            array = self.xp.concat([self.add(array[:half], array[half : 2 * half]), array[2 * half :]])
        return array[0]

    def einsum(self, array: Array, before: list[int], after: list[int]) -> Array:
        summed = sorted(set(before).difference(after))
        array = self.xp.einsum(array, before, after + summed)
        return self.total(array, tuple(range(len(after), array.ndim))) if summed else array

    def matmul(self, a: Array, b: Array) -> Array:
        return _tiled(self, a, b, _WITH_BLAS.get(self.semiring, _broadcast) if self.xp is np else _broadcast)


_Kernel = Callable[[SemiringNumbers, Array, Array], Array]


def _tiled(numbers: SemiringNumbers, a: Array, b: Array, kernel: _Kernel) -> Array:
    """Multiply stacks of matrices, given a way to multiply small ones."""
    *stack, rows, inner, columns = sizes = (*map(max, a.shape[:-2], b.shape[:-2]), *a.shape[-2:], b.shape[-1])
    edges = _edges(sizes, numbers.tile, kernel is not _broadcast)
    if edges == sizes:
        return kernel(numbers, a, b)
    cuts = [[slice(at, at + edge) for at in range(0, size, edge)] for size, edge in zip(sizes, edges, strict=True)]
    xp = numbers.xp
    a, b = xp.broadcast_to(a, (*stack, rows, inner)), xp.broadcast_to(b, (*stack, inner, columns))
    result = xp.empty((*stack, rows, columns), dtype=numbers.dtype, device=numbers.device)
    for *outer, i, k in product(*cuts[:-2], cuts[-1]):
        tile = reduce(numbers.add, (kernel(numbers, a[*outer, i, j], b[*outer, j, k]) for j in cuts[-2]))
        if library_of(result) == "JAX":
            result = result.at[*outer, i, k].set(tile)
        else:
            result[*outer, i, k] = tile
    return result


@lru_cache(maxsize=1 << 10)
def _edges(sizes: tuple[int, ...], tile: int, uses_blas: bool) -> tuple[int, ...]:
    """Halve the sides of a product until a tile is small enough. The sides end in rows, inner and columns."""

    def entries(sides: Sequence[int]) -> int:
        *stack, i, j, k = sides
        return prod(stack) * (max(i * j, j * k, i * k) if uses_blas else i * j * k)

    edges = list(sizes)
    weights = [tile] * (len(sizes) - 3) + ([1, 1, 1] if uses_blas else [tile, _LONGER, 1])
    while entries(edges) > tile:
        longest = max(range(len(edges)), key=lambda side: (edges[side] - 1) * weights[side])
        edges[longest] = (edges[longest] + 1) // 2
    return tuple(edges)


def _broadcast(numbers: SemiringNumbers, a: Array, b: Array) -> Array:
    return numbers.total(numbers.multiply(a[..., None], b[..., None, :, :]), (a.ndim - 1,))


def _boolean(numbers: SemiringNumbers, a: Array, b: Array) -> Array:
    """Count with BLAS. A count may round, but never to 0."""
    return a.astype(np.float32) @ b.astype(np.float32) > 0


def _log(numbers: SemiringNumbers, a: Array, b: Array) -> Array:
    """Multiply with BLAS, with each row and column scaled to a greatest entry of 1, unless that could underflow."""
    shifts = [np.nan_to_num(x.max(axis, keepdims=True), neginf=0) for x, axis in ((a, -1), (b, -2))]
    left, right = a - shifts[0], b - shifts[1]
    if sum(x.min(where=x > -np.inf, initial=0) for x in (left, right)) > np.log(np.finfo(a.dtype).tiny):
        with np.errstate(divide="ignore"):
            return np.log(np.exp(left, out=left) @ np.exp(right, out=right)) + shifts[0] + shifts[1]
    return _tiled(numbers, a, b, _broadcast)


_WITH_BLAS: dict[Semiring, _Kernel] = {BOOLEAN: _boolean, LOG: _log}

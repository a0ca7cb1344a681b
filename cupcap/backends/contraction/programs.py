"""The steps of a program, and how each one runs.

A step's arrays have a leading axis of rows: one for each diagram of a batch, or one that all of them share.
Beyond that only the order of the entries counts, and each step reshapes them as it needs. So axes of size 1 never
appear, and NumPy's limit on axes is no limit on wires.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers
from cupcap.backends.contraction.ordering import Join

Shape = tuple[int, ...]


class Constant(NamedTuple):
    """An identity matrix, if `value` is None, or else a vector of zeros or of ones."""

    operands: tuple[()]
    size: int
    flops: int
    scratch: int
    width: int
    value: int | None

    def run(self, numbers: Numbers) -> Array:
        return numbers.identity(self.width) if self.value is None else numbers.filled(self.width, self.value)


class Arrange(NamedTuple):
    """Diagonals, sums and transposition within one array, as einsum's sublists say."""

    operands: tuple[int]
    size: int
    flops: int
    scratch: int
    shape: Shape
    before: list[int]
    after: list[int]

    def run(self, numbers: Numbers, array: Array) -> Array:
        return numbers.einsum(array.reshape(self.shape), self.before, self.after)


class Side(NamedTuple):
    """How to view an operand of a product: split it into `shape`, permute by `axes` if any, and merge."""

    shape: Shape
    axes: Shape
    merged: Shape

    def view(self, numbers: Numbers, array: Array) -> Array:
        if self.axes:
            array = numbers.xp.permute_dims(array.reshape(self.shape), self.axes)
        return array.reshape(self.merged)


class Product(NamedTuple):
    """The contraction of two arrays, the smaller first: a matrix product, or a broadcast one if `inner` is 1."""

    operands: tuple[int, int]
    size: int
    flops: int
    scratch: int
    inner: int
    left: Side
    right: Side

    def run(self, numbers: Numbers, small: Array, large: Array) -> Array:
        a, b = self.left.view(numbers, small), self.right.view(numbers, large)
        if self.inner == 1:
            return numbers.multiply(a, b)
        if b.shape[0] == b.shape[1] == 1:
            # All rows meet the same matrix, so one product does for them all.
            return numbers.matmul(a.reshape(-1, self.inner), b[0, 0])
        return numbers.matmul(a, b)


class Lanes(NamedTuple):
    """A small contraction in each lane of a wide last axis. The last operand is the host, and the rest are its guests.

    A guest has one of the host's narrow `axes`, and the lanes. As matrix products these would be many and tiny.
    """

    operands: tuple[int, ...]
    size: int
    flops: int
    scratch: int
    shape: Shape
    axes: Shape

    def run(self, numbers: Numbers, *arrays: Array) -> Array:
        *guests, result = arrays
        shape = [*self.shape]
        for guest, axis in zip(guests, self.axes, strict=True):
            spread = [size if at == axis else 1 for at, size in enumerate(shape[:-1])]
            terms = numbers.multiply(result.reshape(-1, *shape), guest.reshape(-1, *spread, shape[-1]))
            result, shape[axis] = numbers.total(terms, (axis + 1,)), 1
        return result


class LaneProduct(NamedTuple):
    """A small matrix product in each lane. The views are (rows, inner, lanes) and (inner, columns, lanes)."""

    operands: tuple[int, int]
    size: int
    flops: int
    scratch: int
    left: Side
    right: Side

    def run(self, numbers: Numbers, first: Array, second: Array) -> Array:
        a, b = self.left.view(numbers, first), self.right.view(numbers, second)
        if numbers.are_plain:
            # This adds up the products without holding them.
            return np.einsum("...ikl,...kjl->...ijl", a, b)
        return numbers.total(numbers.multiply(a[:, :, :, None], b[:, None]), (2,))


class Add(NamedTuple):
    """The sum of two arrays."""

    operands: tuple[int, int]
    size: int
    flops: int
    scratch: int = 0

    def run(self, numbers: Numbers, a: Array, b: Array) -> Array:
        return numbers.add(a.reshape(-1, self.size), b.reshape(-1, self.size))


class Loop(NamedTuple):
    """The sum of a smaller program's results over every value of some labels, which trades time for memory."""

    operands: tuple[int, ...]
    size: int
    flops: int
    scratch: int
    ranges: Shape
    shapes: list[Shape]
    picks: list[list[int | None]]
    """For each axis of each operand, which of `ranges` runs along it, if any."""
    body: Program

    def run(self, numbers: Numbers, *arrays: Array) -> Array:
        arrays = tuple(array.reshape(shape) for array, shape in zip(arrays, self.shapes, strict=True))
        total = numbers.filled(1, 0)
        for values in product(*map(range, self.ranges)):
            slices = [
                array[tuple(slice(None) if pick is None else values[pick] for pick in picks)]
                for array, picks in zip(arrays, self.picks, strict=True)
            ]
            total = numbers.add(total, self.body.run(numbers, slices))
        return total


Step = Constant | Arrange | Product | Lanes | LaneProduct | Add | Loop
"""Each has `operands`, the `size` of its result, its `flops`, and the `scratch` entries that it needs meanwhile."""


class Contraction(NamedTuple):
    """One einsum that a program does, kept in order to be printed."""

    inputs: list[tuple[int, ...]]
    output: tuple[int, ...]
    joins: list[Join]


class Program:
    """Steps over numbered registers. The leaves come first, then each step's result, and the last is the answer."""

    def __init__(self, leaf_sizes: Sequence[int], steps: list[Step], shape: Shape, lines: list[Contraction]) -> None:
        self.leaf_sizes, self.steps, self.shape, self.lines = leaf_sizes, steps, shape, lines
        first = len(leaf_sizes)
        last_use = {operand: at for at, step in enumerate(steps) for operand in step.operands}
        self.spent: list[list[int]] = [[] for _ in steps]
        for operand, at in last_use.items():
            if operand >= first:
                self.spent[at].append(operand)
        self.flops = self.peak = held = 0
        for step, spent in zip(steps, self.spent, strict=True):
            self.flops += step.flops
            held += step.size
            if held + step.scratch > self.peak:
                self.peak = held + step.scratch
            for operand in spent:
                held -= steps[operand - first].size

    def factors(self) -> int:
        """The most leaves that are multiplied into an entry of the result. Shared brackets can make it exponential."""
        counts = [1] * len(self.leaf_sizes)
        for step in self.steps:
            operands = [counts[operand] for operand in step.operands]
            counts.append(max(operands) if isinstance(step, Add) else sum(operands))
        return counts[-1]

    def run(self, numbers: Numbers, leaves: list[Array], apply: Callable[..., Array] | None = None) -> Array:
        """Return the result, a flat row for each diagram. `apply(step, numbers, *operands)` may stand in for `run`."""
        registers = list(leaves)
        for step, spent in zip(self.steps, self.spent, strict=True):
            operands = [registers[operand] for operand in step.operands]
            registers.append(apply(step, numbers, *operands) if apply else step.run(numbers, *operands))
            for operand in spent:
                registers[operand] = None
        return registers[-1].reshape(-1, prod(self.shape))

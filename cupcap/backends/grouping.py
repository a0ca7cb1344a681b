"""Evaluating many diagrams by grouping those of one skeleton.

A diagram that is a sum is taken term by term, because terms recur in shape where whole sums do not.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, count
from math import prod
from operator import attrgetter
from typing import Any

import numpy as np

from cupcap.backends.arrays import Array, Numbers, compute, numbers_for
from cupcap.backends.batching import Column, Index, groups, run_batch
from cupcap.backends.limits import check_cost
from cupcap.backends.networks import form_of
from cupcap.backends.planning import program_for
from cupcap.backends.steps import Program
from cupcap.backends.tensors import Sizes, Tensors, label, look_up, require_finite
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum

# Setting up a batch costs about as much as running this many diagrams one by one.
_FEW = 4
# About how many entries the terms of sums may hold while they wait to be added.
_WAITING = 1 << 20


class Batch:
    """Diagrams as arrays of numbers: each diagram's terms, each term's skeleton and leaves, and each leaf's array."""

    def __init__(self, diagrams: list[Diagram], tensors: Tensors) -> None:
        units, self.terms = diagrams, np.arange(len(diagrams))
        self.term_starts = np.arange(len(diagrams) + 1)
        if Sum in map(type, diagrams):
            sums = [(d.terms if type(d) is Sum else None) or (d,) for d in diagrams]
            units = list(chain.from_iterable(sums))
            self.terms, firsts = _number(map(id, units))
            units, self.term_starts = [units[at] for at in firsts], _starts([*map(len, sums)])
        forms = [unit._form or form_of(unit) for unit in units]
        self.kinds, firsts = _number(map(attrgetter("skeleton"), forms))
        self.skeletons = [forms[at].skeleton for at in firsts]
        self.leaf_starts = _starts(np.array([skeleton.leaves for skeleton in self.skeletons])[self.kinds])
        self.places, firsts = _number(chain.from_iterable(map(attrgetter("keys"), forms)))
        owners = np.searchsorted(self.leaf_starts, firsts, side="right") - 1
        within = zip(owners.tolist(), (firsts - self.leaf_starts[owners]).tolist(), strict=True)
        self.leaves = [forms[owner].leaves[at] for owner, at in within]
        self.arrays = look_up(self.leaves, tensors)
        self.numbers = numbers_for(self.arrays, lambda at: label(self.leaves[at]))

    def run(self, sizes: Sizes) -> Array:
        """Return the results, stacked or in a list."""
        programs = [program_for(skeleton, sizes.of(skeleton.types)) for skeleton in self.skeletons]
        shapes, firsts = _number(program.shape for program in programs)
        shapes = shapes[self.kinds[self.terms[self.term_starts[:-1]]]]
        every = np.arange(len(shapes))
        alike = {programs[firsts[shape]].shape: every[rows] for shape, rows in groups(shapes)}
        for program in programs:
            check_cost(program, self.numbers, len(alike[program.shape]))
        flops = sum(program.flops * int(uses) for program, uses in zip(programs, np.bincount(self.kinds), strict=True))

        def stacks(numbers: Numbers) -> list[Array]:
            return [numbers.gather(self._totals(rows, programs, numbers), len(rows)) for rows in alike.values()]

        results: list[Array] = [None] * len(shapes)
        for (shape, rows), stack in zip(alike.items(), compute(stacks, self.numbers, flops), strict=True):
            require_finite(self.leaves, self.arrays, stack)
            if len(alike) == 1:
                return stack.reshape(len(rows), *shape)
            for row, result in zip(rows.tolist(), stack, strict=True):
                results[row] = result.reshape(shape)
        return results

    def _totals(self, rows: Index, programs: list[Program], numbers: Numbers) -> Iterator[tuple[Any, Array]]:
        """Add up the terms of diagrams whose results have one shape, a block at a time."""
        starts = self.term_starts[rows]
        counts = self.term_starts[rows + 1] - starts
        if counts.max() == 1:
            yield from self._values(self.terms[starts], programs, numbers)
            return

        def values(terms: Index) -> tuple[Array, Index]:
            distinct, index = np.unique(terms, return_inverse=True)
            return numbers.gather(self._values(distinct, programs, numbers), len(distinct)), index

        room = max(1, _WAITING // prod(programs[self.kinds[self.terms[starts[0]]]].shape))
        every = np.arange(len(rows))
        # Diagrams whose terms end in the same stretch share a block, but one with too many terms stands alone.
        for _, part in groups(np.where(counts > room, -1 - every, np.cumsum(counts) // room)):
            block = every[part]
            offsets = _starts(counts[block])
            terms = self.terms[np.repeat(starts[block] - offsets[:-1], counts[block]) + np.arange(offsets[-1])]
            if counts[block[0]] > room:
                pieces = (values(terms[at : at + room]) for at in range(0, len(terms), room))
                yield block, sum(table[index].sum(0)[None] for table, index in pieces)
                continue
            table, index = values(terms)
            for length, same in groups(counts[block]):
                yield block[same], table[index[offsets[:-1][same, None] + np.arange(length)]].sum(1)

    def _values(self, units: Index, programs: list[Program], numbers: Numbers) -> Iterator[tuple[Any, Array]]:
        """Evaluate terms, those of each skeleton together."""
        for kind, rows in groups(self.kinds[units]):
            program = programs[kind]
            places = self.places[self.leaf_starts[units[rows], None] + np.arange(len(program.leaf_sizes))]
            if len(places) > _FEW:
                yield rows, run_batch(program, numbers, [Column(self.arrays, index) for index in places.T], len(places))
            else:
                results = [program.run(numbers, [numbers.cast(self.arrays[at]) for at in row]) for row in places]
                yield rows, numbers.xp.concat(results)


def _number(keys: Iterable[Hashable]) -> tuple[Index, Index]:
    """Number the distinct keys as they occur. Return each key's number, and where each number first occurs."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    index = np.fromiter(map(numbers.__getitem__, keys), np.intp)
    return index, np.flatnonzero(np.diff(np.maximum.accumulate(index), prepend=-1))


def _starts(lengths: list[int] | Index) -> Index:
    return np.concatenate([[0], np.cumsum(lengths)])

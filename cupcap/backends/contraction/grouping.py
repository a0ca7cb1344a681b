"""Evaluating many diagrams by grouping those of one skeleton.

A diagram that is a sum is taken term by term, because terms recur in shape where whole sums do not.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial, reduce
from itertools import chain
from math import prod
from operator import attrgetter
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, compute
from cupcap.backends.contraction.batching import Column, Index, groups, numbered, run_batch
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.limits import check_cost, check_exact
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.skeletons import forms_of
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Sum
from cupcap.errors import DiagramError

_Pieces = Iterator[tuple[Any, Array]]

# About how many entries the terms of sums may hold while they wait to be added.
_WAITING = 1 << 20


class Batch:
    """Diagrams as arrays of numbers: each diagram's terms, and each term's skeleton and its places among `leaves`."""

    def __init__(self, diagrams: Iterable[Diagram], keeps_scalars: bool = False) -> None:
        if not isinstance(diagrams, Iterable):
            raise DiagramError(f"A batch is a list of diagrams, not a {type(diagrams).__name__}.")
        require_diagrams("A batch", *(diagrams := list(diagrams)))
        units = diagrams
        self.terms: Index = np.arange(len(diagrams))
        self.term_starts: Index = np.arange(len(diagrams) + 1)
        if Sum in map(type, diagrams):
            sums = [(d.terms if type(d) is Sum else None) or (d,) for d in diagrams]
            units = list(chain.from_iterable(sums))
            self.terms, firsts = _number(map(id, units))
            units, self.term_starts = [units[at] for at in firsts], _starts([*map(len, sums)])
        forms = forms_of(units, keeps_scalars)
        self.skeletons, self.kinds = numbered(map(attrgetter("skeleton"), forms))
        self.leaf_starts = _starts(np.array([skeleton.leaves for skeleton in self.skeletons], np.intp)[self.kinds])
        self.places, firsts = _number(chain.from_iterable(map(attrgetter("keys"), forms)))
        owners = np.searchsorted(self.leaf_starts, firsts, side="right") - 1
        within = zip(owners.tolist(), (firsts - self.leaf_starts[owners]).tolist(), strict=True)
        self.leaves = [forms[owner].leaves[at] for owner, at in within]

    def __len__(self) -> int:
        return len(self.term_starts) - 1

    def run(self, sizes: Sizes, numbers: Numbers, column: Callable[[Index], Column]) -> Array:
        """Return the results, stacked or in a list. `column` gives the tensors of some leaves of one shape."""
        if not len(self):
            return numbers.cast([])
        programs = [program_for(skeleton, sizes.of(skeleton.types)) for skeleton in self.skeletons]
        distinct, shapes = numbered(program.shape for program in programs)
        shapes = shapes[self.kinds[self.terms[self.term_starts[:-1]]]]
        every = np.arange(len(shapes))
        alike = {distinct[shape]: every[rows] for shape, rows in groups(shapes)}
        for program in programs:
            check_cost(program, numbers, len(alike[program.shape]))
        check = partial(check_exact, programs, np.bincount(self.kinds).tolist())

        def stacks(kind: Numbers) -> list[Array]:
            values = partial(self._values, programs, kind, column)
            return [
                kind.gather(self._totals(rows, prod(shape), kind, values), len(rows)) for shape, rows in alike.items()
            ]

        results: list[Array] = [None] * len(shapes)
        for (shape, rows), stack in zip(alike.items(), compute(stacks, numbers, check), strict=True):
            if len(alike) == 1:
                return stack.reshape(len(rows), *shape)
            for row, result in zip(rows.tolist(), stack, strict=True):
                results[row] = result.reshape(shape)
        return results

    def _totals(self, rows: Index, size: int, numbers: Numbers, values: Callable[[Index], _Pieces]) -> _Pieces:
        """Add up the terms of diagrams whose results have one shape, a block at a time."""
        starts = self.term_starts[rows]
        counts = self.term_starts[rows + 1] - starts
        if counts.max() == 1:
            yield from values(self.terms[starts])
            return

        def tabulate(terms: Index) -> tuple[Array, Index]:
            distinct, index = np.unique(terms, return_inverse=True)
            return numbers.gather(values(distinct), len(distinct)), index

        room = max(1, _WAITING // size)
        every = np.arange(len(rows))
        # Diagrams whose terms end in the same stretch share a block, but one with too many terms stands alone.
        for _, part in groups(np.where(counts > room, -1 - every, np.cumsum(counts) // room)):
            block = every[part]
            offsets = _starts(counts[block])
            terms = self.terms[np.repeat(starts[block] - offsets[:-1], counts[block]) + np.arange(offsets[-1])]
            if counts[block[0]] > room:
                pieces = (tabulate(terms[at : at + room]) for at in range(0, len(terms), room))
                yield block, reduce(numbers.add, (numbers.total(table[index], (0,))[None] for table, index in pieces))
                continue
            table, index = tabulate(terms)
            for length, same in groups(counts[block]):
                yield block[same], numbers.total(table[index[offsets[:-1][same, None] + np.arange(length)]], (1,))

    def _values(
        self, programs: list[Program], numbers: Numbers, column: Callable[[Index], Column], units: Index
    ) -> _Pieces:
        """Evaluate terms, those of each skeleton together."""
        for kind, rows in groups(self.kinds[units]):
            program = programs[kind]
            places = self.places[self.leaf_starts[units[rows], None] + np.arange(len(program.leaf_sizes))]
            yield rows, run_batch(program, numbers, [*map(column, places.T)], len(places))


def _number(keys: Iterable[Hashable]) -> tuple[Index, Index]:
    """Number the distinct keys as they occur. Return each key's number, and where each number first occurs."""
    _, index = numbered(keys)
    return index, np.flatnonzero(np.diff(np.maximum.accumulate(index), prepend=-1))


def _starts(lengths: list[int] | Index) -> Index:
    return np.concatenate([[0], np.cumsum(lengths)])

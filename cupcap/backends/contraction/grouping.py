"""Evaluating many diagrams: those of a common skeleton by its program, and all the others by one schedule.

A diagram that is a sum is taken term by term, because terms recur in shape where whole sums do not.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain
from math import prod
from operator import attrgetter
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, compute
from cupcap.backends.contraction.batching import (
    Column,
    Index,
    groups,
    numbered,
    run_batch,
    spans,
    starts_of,
    tuning_for,
)
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.limits import check_cost, check_exact
from cupcap.backends.contraction.schedule import Leaves, Schedule, entries_of, unrolled
from cupcap.backends.contraction.skeletons import FilledSkeleton, forms_of
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Sum
from cupcap.errors import DiagramError

_Pieces = Iterator[tuple[Any, Array]]

# About how many entries the terms of sums may hold while they wait to be added.
_WAITING = 1 << 20
# To schedule a step for one row costs about as much as to gather this many entries.
_SCHEDULING = 200
# A schedule has many more steps to start than a program has, so it takes this many chunks at a time.
_CHUNKS, _MOST_ENTRIES = 8, 1 << 27


class Batch:
    """Diagrams as arrays of numbers: each diagram's terms, and each term's skeleton and its places among `leaves`.

    `split` gives the terms' skeletons and leaves. Leaves with equal keys are one, and `keys` has the key of each.
    """

    def __init__(
        self, diagrams: Iterable[Diagram], split: Callable[[list[Diagram]], list[FilledSkeleton]] = forms_of
    ) -> None:
        if not isinstance(diagrams, Iterable):
            raise DiagramError(f"A batch is a list of diagrams, not a {type(diagrams).__name__}.")
        require_diagrams("A batch", *(diagrams := list(diagrams)))
        units = diagrams
        self.terms: Index = np.arange(len(diagrams))
        self.term_starts: Index = np.arange(len(diagrams) + 1)
        if Sum in map(type, diagrams):
            sums = [(d.terms if type(d) is Sum else None) or (d,) for d in diagrams]
            units = list(chain.from_iterable(sums))
            _, self.terms, firsts = _number(map(id, units))
            units, self.term_starts = [units[at] for at in firsts], starts_of([*map(len, sums)])
        forms = split(units)
        self.skeletons, self.kinds = numbered(map(attrgetter("skeleton"), forms))
        self.leaf_starts = starts_of(np.array([skeleton.leaves for skeleton in self.skeletons], np.intp)[self.kinds])
        self.keys, self.places, firsts = _number(chain.from_iterable(map(attrgetter("keys"), forms)))
        owners = np.searchsorted(self.leaf_starts, firsts, side="right") - 1
        within = zip(owners.tolist(), (firsts - self.leaf_starts[owners]).tolist(), strict=True)
        self.leaves = [forms[owner].leaves[at] for owner, at in within]

    def __len__(self) -> int:
        return len(self.term_starts) - 1


class BatchPlan:
    """A batch for wires of some sizes, with its leaves in tables. It keeps its schedules, and so is quick to rerun."""

    def __init__(self, batch: Batch, sizes: Sizes, leaves: Leaves) -> None:
        self._batch, self._leaves = batch, leaves
        self.programs = [program_for(skeleton, sizes.of(skeleton.types)) for skeleton in batch.skeletons]
        distinct, shapes = numbered(program.shape for program in self.programs)
        shapes = shapes[batch.kinds[batch.terms[batch.term_starts[:-1]]]]
        every = np.arange(len(shapes))
        self._alike = {distinct[shape]: every[rows] for shape, rows in groups(shapes)}
        self._parts: dict[Hashable, list[tuple[Any, Schedule | Index]]] = {}

    def run(self, numbers: Numbers, tables: Sequence[Any]) -> Array:
        """Return the results, stacked or in a list. The tables are as those of a `Column`."""
        if not len(self._batch):
            return numbers.cast([])
        alike = self._alike
        for program in self.programs:
            check_cost(program, numbers, len(alike[program.shape]))
        check = partial(check_exact, self.programs, np.bincount(self._batch.kinds).tolist())

        def stacks(kind: Numbers) -> list[Array]:
            values = partial(self._values, kind, tables)
            return [
                kind.gather(self._totals(rows, prod(shape), kind, values), len(rows)) for shape, rows in alike.items()
            ]

        results: list[Array] = [None] * len(self._batch)
        for (shape, rows), stack in zip(alike.items(), compute(stacks, numbers, check), strict=True):
            if len(alike) == 1:
                return stack.reshape(len(rows), *shape)
            for row, result in zip(rows.tolist(), stack, strict=True):
                results[row] = result.reshape(shape)
        return results

    def _totals(self, rows: Index, size: int, numbers: Numbers, values: Callable[[Index], _Pieces]) -> _Pieces:
        """Add up the terms of diagrams whose results have one shape, a block at a time."""
        starts = self._batch.term_starts[rows]
        counts = self._batch.term_starts[rows + 1] - starts
        if counts.max() == 1:
            yield from values(self._batch.terms[starts])
            return

        def tabulate(terms: Index) -> tuple[Array, Index]:
            distinct, index = np.unique(terms, return_inverse=True)
            return numbers.gather(values(distinct), len(distinct)), index

        room = max(1, _WAITING // size)
        every = np.arange(len(rows))
        # Diagrams whose terms end in the same stretch share a block, but one with too many terms stands alone.
        for _, part in groups(np.where(counts > room, -1 - every, np.cumsum(counts) // room)):
            block = every[part]
            offsets = starts_of(counts[block])
            terms = self._batch.terms[spans(self._batch.term_starts, rows[block])]
            if counts[block[0]] > room:
                pieces = (tabulate(terms[at : at + room]) for at in range(0, len(terms), room))
                yield block, reduce(numbers.add, (numbers.total(table[index], (0,))[None] for table, index in pieces))
                continue
            table, index = tabulate(terms)
            for length, same in groups(counts[block]):
                yield block[same], numbers.total(table[index[offsets[:-1][same, None] + np.arange(length)]], (1,))

    def _values(self, numbers: Numbers, tables: Sequence[Any], units: Index) -> _Pieces:
        """Evaluate some terms whose results have one shape."""
        batch, leaves = self._batch, self._leaves
        if (key := (tuning_for(numbers), units.tobytes())) not in self._parts:
            self._parts[key] = [*self._divided(numbers, units)]
        for rows, part in self._parts[key]:
            if isinstance(part, Schedule):
                yield rows, part.run(numbers, tables)
                continue
            program = self.programs[batch.kinds[part[0]]]
            places = batch.places[batch.leaf_starts[part, None] + np.arange(len(program.leaf_sizes))]
            columns = [Column(tables[leaves.tables[column[0]]], leaves.rows[column]) for column in places.T]
            yield rows, run_batch(program, numbers, columns, len(places))

    def _divided(self, numbers: Numbers, units: Index) -> Iterator[tuple[Any, Schedule | Index]]:
        """Yield the places of some terms, with their schedule or, if they have enough work for one program, them."""
        batch, tuning = self._batch, tuning_for(numbers)
        kinds = batch.kinds[units]
        entries, lengths = np.array([(entries_of(program), len(program.steps)) for program in self.programs]).T
        counts = np.bincount(kinds, minlength=len(entries))
        is_rare = (counts > 0) & (counts * (entries // lengths + _SCHEDULING) < 4 * tuning.call)
        is_pooled = is_rare[kinds] & (is_rare.sum() > 2)
        own, pooled = np.flatnonzero(~is_pooled), np.flatnonzero(is_pooled)
        for _, rows in groups(kinds[own]):
            yield own[rows] if len(pooled) else rows, units[own[rows]]
        for _, rows in groups(np.cumsum(entries[kinds[pooled]]) // min(_CHUNKS * tuning.chunk, _MOST_ENTRIES)):
            some = units[pooled[rows]]
            used, jobs = np.unique(batch.kinds[some], return_inverse=True)
            inputs = batch.places[spans(batch.leaf_starts, some)]
            programs = [self.programs[kind] for kind in used.tolist()]
            work = unrolled(programs, jobs, inputs, self._leaves)
            yield pooled[rows], Schedule(work, work.results)


def _number(keys: Iterable[Hashable]) -> tuple[list[Any], Index, Index]:
    """Number the distinct keys as they occur. Return them, each key's number, and where each number first occurs."""
    distinct, index = numbered(keys)
    return distinct, index, np.flatnonzero(np.diff(np.maximum.accumulate(index), prepend=-1))

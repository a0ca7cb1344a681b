"""Evaluating many diagrams by grouping those of one skeleton.

A diagram that is a sum is taken term by term, because terms recur in shape where whole sums do not.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from math import prod
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from cupcap.backends.arrays import Array, Numbers, compute, numbers_for
from cupcap.backends.batching import Column, run_batch
from cupcap.backends.limits import check_cost
from cupcap.backends.networks import Form, form_of
from cupcap.backends.planning import program_for
from cupcap.backends.tensors import Sizes, Tensors, label, look_up, require_finite
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum

_Key = TypeVar("_Key", bound=Hashable)
_Pieces = Iterator[tuple[Any, Array]]

# Setting up a batch costs about as much as running this many diagrams one by one.
_FEW = 4
# About how many entries the terms of sums may hold while they wait to be added.
_WAITING = 1 << 21


class Batch:
    """Diagrams, with the array of each distinct box and scalar in them."""

    def __init__(self, diagrams: list[Diagram], tensors: Tensors) -> None:
        self.diagrams = diagrams
        self.has_sums = Sum in set(map(type, diagrams))
        self.forms = list(map(form_of, _distinct(map(_terms, diagrams)).values() if self.has_sums else diagrams))
        leaves = dict(zip(_flat(self.forms, "keys"), _flat(self.forms, "leaves"), strict=True))
        self.places = dict(zip(leaves, range(len(leaves)), strict=True))
        self.leaves = list(leaves.values())
        self.arrays = look_up(self.leaves, tensors)
        self.numbers = numbers_for(self.arrays, lambda at: label(self.leaves[at]))

    def run(self, sizes: Sizes) -> Array:
        """Return the results, stacked or in a list."""
        flops = 0
        for skeleton, rows in _group(form.skeleton for form in self.forms).items():
            program = program_for(skeleton, sizes.of(skeleton.types))
            check_cost(program, self.numbers, min(len(rows), len(self.diagrams)))
            flops += program.flops * len(rows)

        shapes: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for (dom, cod), rows in _group(map(attrgetter("_dom", "_cod"), self.diagrams)).items():
            shapes[sizes.of(dom @ cod)] += rows
        kinds = [(shape, sorted(rows)) for shape, rows in shapes.items()]

        def stacks(numbers: Numbers) -> list[Array]:
            run = self._sums if self.has_sums else self._plain
            return [
                numbers.gather(run([self.diagrams[row] for row in rows], prod(shape), sizes, numbers), len(rows))
                for shape, rows in kinds
            ]

        results: list[Array] = [None] * len(self.diagrams)
        for (shape, rows), stack in zip(kinds, compute(stacks, self.numbers, flops), strict=True):
            require_finite(self.leaves, self.arrays, stack)
            if len(kinds) == 1:
                return stack.reshape(len(rows), *shape)
            for row, result in zip(rows, stack, strict=True):
                results[row] = result.reshape(shape)
        return results

    def _plain(self, diagrams: Sequence[Diagram], size: int, sizes: Sizes, numbers: Numbers) -> _Pieces:
        forms = list(map(form_of, diagrams))
        for skeleton, rows in _group(form.skeleton for form in forms).items():
            program = program_for(skeleton, sizes.of(skeleton.types))
            places = list(map(self.places.__getitem__, _flat([forms[row] for row in rows], "keys")))
            width = skeleton.leaves
            if len(rows) > _FEW:
                columns = [Column(self.arrays, index) for index in np.array(places, int).reshape(len(rows), width).T]
                yield slice(None) if len(rows) == len(forms) else rows, run_batch(program, numbers, columns, len(rows))
                continue
            for at, row in enumerate(rows):
                arrays = [numbers.cast(self.arrays[place]) for place in places[at * width : (at + 1) * width]]
                yield slice(row, row + 1), program.run(numbers, arrays)

    def _sums(self, diagrams: Sequence[Diagram], size: int, sizes: Sizes, numbers: Numbers) -> _Pieces:
        sums = list(map(_terms, diagrams))
        for block in _blocks([len(terms) * size for terms in sums]):
            if len(sums[block.start]) * size > _WAITING:
                # One program adds each term as it comes.
                ((_, result),) = self._plain([diagrams[block.start]], size, sizes, numbers)
                yield slice(block.start, block.stop), result
                continue
            terms = _distinct(sums[block.start : block.stop])
            values = numbers.gather(self._plain(list(terms.values()), size, sizes, numbers), len(terms))
            place: Callable[[int], int] = dict(zip(terms, range(len(terms)), strict=True)).__getitem__
            for count, found in _group(len(sums[row]) for row in block).items():
                rows = [block[at] for at in found]
                index = np.array([place(id(term)) for row in rows for term in sums[row]])
                yield rows, values[index.reshape(-1, count)].sum(1)


def _terms(diagram: Diagram) -> Sequence[Diagram]:
    return (diagram.terms if type(diagram) is Sum else None) or (diagram,)


def _distinct(sums: Iterable[Sequence[Diagram]]) -> dict[int, Diagram]:
    return {id(term): term for terms in sums for term in terms}


def _flat(forms: list[Form], field: str) -> Iterator[Any]:
    return chain.from_iterable(map(attrgetter(field), forms))


def _group(keys: Iterable[_Key]) -> dict[_Key, list[int]]:
    groups: dict[_Key, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return groups


def _blocks(weights: list[int]) -> Iterator[range]:
    """Cut rows into runs that weigh no more than `_WAITING`, unless they are of one row."""
    start = total = 0
    for row, weight in enumerate(weights):
        if total + weight > _WAITING and row > start:
            yield range(start, row)
            start, total = row, 0
        total += weight
    yield range(start, len(weights))

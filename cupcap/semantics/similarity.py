"""Cosines between two chunks of sentences, without a matrix for each sentence."""

from contextlib import suppress
from functools import lru_cache, reduce
from math import prod
from operator import matmul

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import LimitError, TensorError
from cupcap.rewrite.inner import inner
from cupcap.rewrite.separation import components
from cupcap.semantics.groups import HELD, Filled, Group, plan_for, results, run_plan, split
from cupcap.semantics.precision import cosines, normalised
from cupcap.semantics.sorting import Sorted
from cupcap.semantics.sources import Array
from cupcap.semantics.templates import Template


def compare(a: Sorted, b: Sorted, start: int) -> Array:
    """Return the cosine of each pair of sentences. Any that cannot be run adds to its side's errors."""
    cosine = np.zeros(a.count)
    if all(len(group.shape) < 2 for group in a.groups + b.groups):
        return _compare_rows(a, b, a.groups, b.groups, cosine)
    group_of = np.empty(b.count, np.intp)
    for number, group in enumerate(b.groups):
        group_of[group.rows] = number
    for group in a.groups:
        for number, left in split(group, group_of[group.rows]):
            right = b.groups[number].pick(np.searchsorted(b.groups[number].rows, left.rows))
            if left.shape != right.shape:
                raise TensorError(
                    f"In pair {start + int(left.rows[0]) + 1}, one sentence gives shape {left.shape} and the other "
                    f"{right.shape}, since their verbs differ in their number of arguments. To compare them, use a "
                    'composition that gives vectors, such as "frobenius-additive".'
                )
            if isinstance(left, Filled) and isinstance(right, Filled) and len(left.shape) > 1:
                # Squaring may leave the range of numbers where the rows themselves do not.
                with suppress(LimitError):
                    cosine[left.rows] = _compare_networks(left, right)
                    continue
            step = max(1, HELD // prod(left.shape))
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


def _compare_networks(a: Filled, b: Filled) -> Array:
    """The cosine of two tensor products is the product of their factors' cosines. Others need the whole of ⟨a|b⟩."""
    if not (_factors(a.template) and _factors(b.template)):
        return normalised(_inner(a, b), _inner(a, a), _inner(b, b))
    left, right = (
        [side._replace(template=part, numbers=side.numbers[boxes]).run() for part, boxes in _factors(side.template)]
        for side in (a, b)
    )
    product: Array = np.prod([*map(cosines, left, right)], axis=0)
    return product


@lru_cache(maxsize=256)
def _factors(template: Template) -> list[tuple[Template, list[int]]]:
    """If a template is a tensor product of vectors, list one for each, with where its boxes are in the whole."""
    # Components come in the order of their inputs.
    parts = [part.dagger() for part in components(template.diagram.dagger())]
    vectors, scalars = [part for part in parts if part.cod], [part for part in parts if not part.cod]
    if template.diagram.dom or len(vectors) != len(template.diagram.cod) or not all(part.boxes for part in vectors):
        return []
    vectors[0] = reduce(matmul, scalars, vectors[0])
    place = {box: at for at, box in enumerate(template.diagram.boxes)}
    places = [[place[box] for box in part.boxes] for part in vectors]
    return [
        (Template(part, [template.slots[at] for at in own]), own) for part, own in zip(vectors, places, strict=True)
    ]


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

"""Cosines between two chunks of sentences, without a matrix for each sentence."""

from contextlib import suppress
from copy import copy
from math import prod

import numpy as np

from cupcap.diagrams.types import UNIT
from cupcap.errors import CupcapError, LimitError, TensorError
from cupcap.grammar.joining import wire_up
from cupcap.rewrite.separation.inner import inner
from cupcap.semantics.embedding.groups import HELD, Group, TemplateGroup, plan_for, results, run_plan, split
from cupcap.semantics.embedding.precision import cosines, no_cosine, normalised
from cupcap.semantics.embedding.sorting import Chunk
from cupcap.semantics.sources import Array

# Matrices with no more entries than this are worked out sooner than the networks of their cosines are planned.
_FEW_ENTRIES = 1 << 19


def compare(a: Chunk, b: Chunk, start: int) -> Array:
    """Return the cosine of each pair of sentences. Any that cannot be run adds to its side's errors."""
    for error in _misfits(a, b, start).values():
        raise error
    cosine = _cosines(a, b)
    if np.isnan(cosine).any():
        raise no_cosine(f"Pair {start + np.isnan(cosine).argmax() + 1}: " if a.count > 1 or start else "")
    return cosine


def _misfits(a: Chunk, b: Chunk, start: int) -> dict[int, CupcapError]:
    """Return the error of each pair whose results differ in shape."""
    if len({group.shape for group in a.groups + b.groups}) < 2:
        return {}
    left, right = ({row: group.shape for group in side.groups for row in group.rows.tolist()} for side in (a, b))
    return {
        row: TensorError(
            f"In pair {start + row + 1}, one sentence gives shape {shape} and the other {right[row]}, since their "
            "verbs differ in their number of arguments. To compare them, use a composition that gives vectors, such "
            'as "frobenius-additive".'
        )
        for row, shape in sorted(left.items())
        if right.get(row, shape) != shape
    }


def _cosines(a: Chunk, b: Chunk) -> Array:
    cosine = np.zeros(a.count)
    first, second = ([group for group in side.groups if len(group.shape) < 2] for side in (a, b))
    if first:
        _compare_rows(a, b, first, second, cosine)
    group_of = np.empty(b.count, np.intp)
    for number, group in enumerate(b.groups):
        group_of[group.rows] = number
    for group in (group for group in a.groups if group.shape[1:]):
        for number, left in split(group, group_of[group.rows]):
            right = b.groups[number].pick(np.searchsorted(b.groups[number].rows, left.rows))
            if (
                isinstance(left, TemplateGroup)
                and isinstance(right, TemplateGroup)
                and left.cache is right.cache
                and len(left.rows) * prod(left.shape) > _FEW_ENTRIES
            ):
                # Squaring may leave the range of numbers where the rows themselves do not.
                with suppress(LimitError):
                    cosine[left.rows] = _compare_networks(left, right)
                    continue
            step = max(1, HELD // prod(left.shape))
            for part in (slice(at, at + step) for at in range(0, len(left.rows), step)):
                _compare_rows(a, b, [left.pick(part)], [right.pick(part)], cosine)
    return cosine


def compare_each(a: Chunk, b: Chunk, start: int) -> list[float | CupcapError]:
    """Return each pair's cosine, or its error. Pairs that fail together are halved until each stands alone."""
    errors, cosine = _misfits(a, b, start) | b.errors | a.errors, np.zeros(a.count)
    pending = [np.delete(np.arange(a.count), [*errors])]
    while pending:
        if not len(rows := pending.pop()):
            continue
        left, right = _keeping(a, rows), _keeping(b, rows)
        try:
            cosine[rows] = _cosines(left, right)[rows]
            failures = [*left.errors.values(), *right.errors.values()]
        except CupcapError as error:
            failures = [error]
        if failures and len(rows) > 1:
            pending += np.array_split(rows, 2)
        elif failures:
            errors[int(rows[0])] = failures[0]
    for row in np.flatnonzero(np.isnan(cosine)).tolist():
        errors.setdefault(row, no_cosine())
    return [errors.get(row, value) for row, value in enumerate(cosine.tolist())]


def _keeping(chunk: Chunk, rows: Array) -> Chunk:
    part, is_kept = copy(chunk), np.zeros(chunk.count, bool)
    is_kept[rows] = True
    part.errors = {}
    if len(rows) < chunk.count:
        part.groups = [group.pick(is_kept[group.rows]) for group in chunk.groups if is_kept[group.rows].any()]
    return part


def _compare_rows(a: Chunk, b: Chunk, left: list[Group], right: list[Group], cosine: Array) -> None:
    sides = [list(results(groups, side.errors)) for groups, side in ((left, a), (right, b))]
    if not (a.errors or b.errors):
        (rows, first), (_, second) = map(_in_order, sides)
        cosine[rows] = cosines(first, second)


def _in_order(found: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(found) == 1:
        return found[0]
    rows, values = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(rows)
    return rows[order], values[order]


def _compare_networks(a: TemplateGroup, b: TemplateGroup) -> Array:
    """The cosine of two tensor products is the product of their factors' cosines. Others need the whole of ⟨a|b⟩."""
    if not (a.template.factors and b.template.factors):
        return normalised(_inner(a, b), _squared_length(a), _squared_length(b))
    left, right = (
        [side._replace(template=part, numbers=side.numbers[boxes]).run() for part, boxes in side.template.factors]
        for side in (a, b)
    )
    product: Array = np.prod([*map(cosines, left, right)], axis=0)
    return product


def _squared_length(a: TemplateGroup) -> Array:
    """Where a sentence only multiplies entries, ⟨a|a⟩ is the total of the same sentence over their squares.

    The sentences of one verb then share its squared matrix.
    """
    diagram = a.template.diagram
    shape, boxes, scalar, _, _ = diagram.wiring
    if scalar != 1 or diagram.dom or any(box.depth for box in boxes) or len(set(shape.outputs)) < len(shape.types):
        return _inner(a, a)
    total = wire_up(UNIT, (), [(diagram, range(len(diagram.cod)))])
    return run_plan(plan_for(total, a.cache, a.numbers), a.cache, a.numbers, power=2)


def _inner(a: TemplateGroup, b: TemplateGroup) -> Array:
    """Contract ⟨a|b⟩ as one network, so that neither sentence's matrix need ever exist."""
    diagram, count = inner(a.template.diagram, b.template.diagram), len(b.numbers)
    # The boxes of `b` come first, and then the reflections of those of `a`.
    own = a.numbers[a.template.places(box.dagger() for box in diagram.boxes[count:])]
    numbers = np.concatenate([b.numbers, own])
    return run_plan(plan_for(diagram, a.cache, numbers), a.cache, numbers)

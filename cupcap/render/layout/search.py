"""A bounded search for fewer crossings, among the choices that leave a diagram's meaning alone."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, permutations
from typing import NamedTuple

from cupcap.render.layout.sketch import Sketch, Vertex
from cupcap.render.layout.sweep import Arrangement, sweep

# How many vertices a search may sweep in all. It bounds the time, and keeps the result the same everywhere.
_EFFORT = 12_000
# How many times less is spent on an arrangement that is already good enough.
_SATISFIED = 12
# Among more crossings than this, the one or two that a search finds are not noticed, so it spends as little.
TANGLED = 40
# How many steps in a row may fail to beat the best so far.
_PATIENCE = 6


class LegOrder(NamedTuple):
    """One way for a vertex to hold its strands."""

    vertex: Vertex
    ins: list[int]
    outs: list[int]
    exit: int = 0

    def apply(self) -> LegOrder:
        """Give the vertex these legs, and return those that it had."""
        vertex = self.vertex
        before = LegOrder(vertex, vertex.ins, vertex.outs, vertex.exit)
        vertex.ins, vertex.outs, vertex.exit = self[1:]
        return before


def search(drawn: Sketch, pinned: bool, enough: int = 0, share: float = 1) -> Arrangement:
    """Change one thing at a time near the crossings. Take the first change that helps, or else the least harmful.

    It spends a `share` of the usual effort.
    """
    best = sweep(drawn, pinned)
    if best.crossings and (combing := list(_combed(drawn, best))):
        undoing = [legs.apply() for legs in combing]
        best = min(trial := sweep(drawn, pinned), best, key=lambda each: each.crossings)
        for legs in () if best is trial else undoing:
            legs.apply()
    current = best
    sweeps, seen, idle = _EFFORT // len(drawn.vertices), {_state(drawn)} if best.crossings else set(), 0
    sweeps = int(sweeps * share)
    sweeps //= 1 if enough < best.crossings <= TANGLED else _SATISFIED
    while best.crossings and sweeps > 0 and idle < _PATIENCE:
        step: tuple[Arrangement, list[LegOrder]] | None = None
        for change in _changes(drawn, current):
            undoing = [legs.apply() for legs in change]
            if (state := _state(drawn)) not in seen:
                seen.add(state)
                sweeps -= 1
                trial = sweep(drawn, pinned)
                if step is None or trial.crossings < step[0].crossings:
                    step = trial, change
            for legs in undoing:
                legs.apply()
            if sweeps <= 0 or (step and step[0].crossings < current.crossings):
                break
        if step is None:
            break
        current, change = step
        for legs in change:
            legs.apply()
        sweeps //= _SATISFIED if current.crossings <= enough < best.crossings else 1
        best, idle = (current, 0) if current.crossings < best.crossings else (best, idle + 1)
    return best


def with_swaps(drawn: Sketch, current: Arrangement) -> Iterator[Arrangement]:
    """Yield arrangements with more and more of their crossings made swaps, while that leaves fewer others.

    A sweep crosses as late as it can, but a wire may do better to pass above a box than across all its outputs.
    """
    sweeps = _EFFORT // (len(drawn.vertices) + len(drawn.wires) + current.crossings)
    for swaps in range(1, current.crossings):
        below = {strand: drawn.below([strand]) for strand in drawn.consumers()}
        tangled = {current.sketch.wires[strand] for strand in current.tangled()}
        pairs = [
            (a, b)
            for a, b in permutations(below, 2)
            if tangled & {drawn.wires[a], drawn.wires[b]} and a not in below[b] and b not in below[a]
        ][:sweeps]
        if not pairs:
            return
        sweeps -= len(pairs)
        drawn = min((drawn.with_swap(*pair) for pair in pairs), key=lambda each: sweep(each, False).crossings)
        previous, current = current, search(drawn.copy(), False)
        if current.crossings >= previous.crossings:
            return
        yield current._replace(crossings=current.crossings + swaps)


def reordered(vertex: Vertex, order: list[int]) -> LegOrder:
    """Reorder the wires that pass through a lid or a floor. On its inner side, they come just before the right wall."""

    def side(legs: list[int]) -> list[int]:
        first = max(len(legs) - len(order) - 1, 0)
        return [*legs[:first], *(legs[first + at] for at in order), *legs[first + len(order) :]]

    return LegOrder(vertex, side(vertex.ins), side(vertex.outs))


def _combed(drawn: Sketch, current: Arrangement) -> Iterator[LegOrder]:
    """Order each spider's outputs by where they lead: to the left, the nearest first, then down, then to the right."""
    vertices, starts, ends = drawn.vertices, drawn.producers(), drawn.consumers()
    ranks = {index: rank for rank, (kind, index) in enumerate(current.plane.order()) if kind == "strand"}

    def heading(strand: int) -> tuple[int, int]:
        start, first = starts[strand], ranks.get(strand, 0)
        while vertices[ends[strand]].kind == "through":
            strand = vertices[ends[strand]].outs[0]
        end = vertices[ends[strand]]
        others = [ranks[other] for other in end.ins if end.junction and starts[other] != start and other in ranks]
        if not others or min(others) < first < max(others):
            return 0, 0
        return (-1, -max(others)) if others[0] < first else (1, -min(others))

    for vertex in vertices:
        if vertex.kind == "spider" and vertex.junction and vertex.lid is None and vertex.outs[1:]:
            outs = sorted(vertex.outs, key=heading)
            if outs != vertex.outs:
                yield LegOrder(vertex, vertex.ins, outs, vertex.exit)


def _state(drawn: Sketch) -> tuple[tuple[int, ...], ...]:
    return tuple((*vertex.ins, -1 - vertex.exit, *vertex.outs) for vertex in drawn.vertices)


def _changes(drawn: Sketch, current: Arrangement) -> Iterator[list[LegOrder]]:
    """Yield changes at the vertices that a crossing touches, and then at their neighbours."""
    vertices, starts, ends = drawn.vertices, drawn.producers(), drawn.consumers()

    def touching(strands: set[int]) -> set[int]:
        return {index for strand in strands if strand in ends for index in (starts[strand], ends[strand])}

    crossing = [(index, ins) for index in current.plane.crossed if (ins := current.sketch.vertices[index].ins)]
    near = touching({strand for index, ins in crossing for strand in ins + current.plane.crossed[index]})
    further = touching({strand for index in near for strand in vertices[index].ins + vertices[index].outs})
    for index in [*sorted(near), *sorted(further - near)]:
        yield from ([legs] for legs in _variants(vertices[index], len(current.plane.crossed.get(index, ()))))
        if vertices[index].kind in ("lid", "floor"):
            yield from (
                [reordered(vertices[index], order)] for order in _passing_orders(drawn, vertices[index], starts)
            )
        if vertices[index].undirected:
            yield from _reversals(drawn, index, ends)


def _variants(vertex: Vertex, crossed: int) -> Iterator[LegOrder]:
    ins, outs = vertex.ins, vertex.outs
    if vertex.junction:
        yield from (LegOrder(vertex, ins, outs, exit) for exit in range(crossed + 1 if outs else 0))
        yield from (LegOrder(vertex, ins, [outs[at] for at in order], vertex.exit) for order in orders(len(outs)))
        yield from (LegOrder(vertex, [ins[at] for at in order], outs, vertex.exit) for order in orders(len(ins)))


def _passing_orders(drawn: Sketch, vertex: Vertex, starts: dict[int, int]) -> Iterator[list[int]]:
    """Yield orders of the wires that pass through a lid or a floor. In a row of factors, each keeps its own legs."""
    count = min(len(vertex.ins), len(vertex.outs))
    groups, feeders = [[at] for at in range(count)], [starts[strand] for strand in vertex.ins[-1 - count : -1]]
    if vertex.kind == "floor" and all(drawn.vertices[index].is_factor for index in feeders):
        groups = [[*legs] for _, legs in groupby(range(count), feeders.__getitem__)]
    for order in orders(len(groups)):
        yield [leg for at in order for leg in groups[at]]


def _reversals(drawn: Sketch, index: int, ends: dict[int, int]) -> Iterator[list[LegOrder]]:
    """Turn round a strand from this spider to another, which then stands above it, unless that closes a cycle."""
    upper = drawn.vertices[index]
    for strand in upper.outs:
        if not (lower := drawn.vertices[ends[strand]]).undirected:
            continue
        outs, ins = ([other for other in legs if other != strand] for legs in (upper.outs, lower.ins))
        if drawn.below(outs).isdisjoint(ins):
            for leaving in [strand, *lower.outs], [*lower.outs, strand]:
                yield [LegOrder(upper, [*upper.ins, strand], outs), LegOrder(lower, ins, leaving)]


def orders(legs: int) -> Iterator[list[int]]:
    """Yield every order of a few legs; of more, the reverse and those that move one leg."""
    if legs <= 3:
        yield from map(list, permutations(range(legs)))
        return
    yield list(reversed(range(legs)))
    for start, stop in permutations(range(legs), 2):
        order = list(range(legs))
        order.insert(stop, order.pop(start))
        yield order

"""Choosing among the arrangements of a net: the order of free legs, and whether words keep their row."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import permutations

from cupcap.diagrams.net import Net
from cupcap.render.layout.sketch import JUNCTIONS, Sketch, Vertex, sketch, without_swaps
from cupcap.render.layout.sweep import Arrangement, sweep

# How many vertices the search may sweep in all. It bounds the time, and keeps the result the same everywhere.
_EFFORT = 12_000

_Change = Callable[[], None]


def arrange(net: Net, jogs: Collection[int] = ()) -> Arrangement:
    """Return the arrangement with the fewest crossings that a bounded search finds."""
    drawn = sketch(net, jogs)
    best = sweep(drawn, pinned=True)
    if any(vertex.kind == "lid" and (best.crossings or vertex.ins) for vertex in drawn.vertices):
        other = _with_plain_order(drawn.copy(), net)
        if (trial := sweep(other, pinned=True)).crossings <= best.crossings:
            drawn, best = other, trial
    best = _untangle(drawn, best, pinned=True)
    swaps = sum(vertex.kind == "swap" and vertex.lid is None for vertex in drawn.vertices)
    if drawn.row and swaps and not best.crossings and _is_sentence(drawn):
        # Arcs that simply cross read best, unless that would hide swaps which undo each other.
        loose = sweep(without_swaps(best.sketch), pinned=True)
        return loose if loose.crossings == swaps else best
    from_text = bool(net.origins) or any(getattr(node, "span", None) for node in net.nodes)
    if best.crossings and drawn.row and not from_text:
        return min(best, _unpinned(sketch(net, jogs)), key=lambda arranged: arranged.crossings)
    return best


def _unpinned(drawn: Sketch) -> Arrangement:
    return _untangle(drawn, sweep(drawn, pinned=False), pinned=False)


def _with_plain_order(drawn: Sketch, net: Net) -> Sketch:
    """Let wires pass through each outline in the order that they have when nothing is outlined."""
    order = _unpinned(sketch(net._replace(origins=()))).order
    ranks = {index: rank for rank, (kind, index) in enumerate(order) if kind == "strand"}
    wired = {vertex.lid for vertex in drawn.vertices if vertex.kind not in ("state", "effect", "scalar", "floor")}
    for index, vertex in enumerate(drawn.vertices):
        # A row of separate factors has an order of its own.
        if vertex.kind in ("lid", "floor") and (index if vertex.kind == "lid" else vertex.lid) in wired:
            places = [ranks[drawn.wires[strand]] for strand in (vertex.ins if vertex.kind == "lid" else vertex.outs)]
            _set(vertex, *_reordered(vertex, sorted(range(len(places)), key=places.__getitem__)))
    return drawn


def _is_sentence(drawn: Sketch) -> bool:
    return all(v.lid is not None or v.kind in ("top", "bottom", "state", "lid", "cup", "swap") for v in drawn.vertices)


def _untangle(drawn: Sketch, best: Arrangement, pinned: bool) -> Arrangement:
    """Change one thing at a time near the crossings, and keep the changes that help, or that lead on to one."""
    if not best.crossings:
        return best
    current = best
    sweeps, seen, idle = _EFFORT // len(drawn.vertices), {_state(drawn)}, 0
    while best.crossings and sweeps > 0 and idle < 6:
        step: tuple[Arrangement, _Change] | None = None
        for change, undo in _changes(drawn, current):
            change()
            if (state := _state(drawn)) not in seen:
                seen.add(state)
                sweeps -= 1
                trial = sweep(drawn, pinned)
                if step is None or trial.crossings < step[0].crossings:
                    step = trial, change
            undo()
            if sweeps <= 0 or (step and step[0].crossings < current.crossings):
                break
        if step is None:
            break
        current, change = step
        change()
        best, idle = (current, 0) if current.crossings < best.crossings else (best, idle + 1)
    return best


def _state(drawn: Sketch) -> tuple[tuple[int, ...], ...]:
    return tuple((*v.ins, *v.outs, v.exit) for v in drawn.vertices)


def _changes(drawn: Sketch, current: Arrangement) -> Iterator[tuple[_Change, _Change]]:
    """Yield changes, each with its undoing, at the vertices that a crossing touches."""
    crossing = [index for index in current.crossed if current.sketch.vertices[index].ins]
    tangled = {strand for index in crossing for strand in current.crossed[index] + current.sketch.vertices[index].ins}
    starts, ends = drawn.producers(), drawn.consumers()
    near = {ends[strand] for strand in tangled if strand in ends} | {starts[s] for s in tangled if s in starts}
    further = {
        other
        for index in near
        for other in [*map(starts.__getitem__, drawn.vertices[index].ins), *map(ends.get, drawn.vertices[index].outs)]
        if other is not None
    }
    for index in [*sorted(near), *sorted(further - near)]:
        vertex = drawn.vertices[index]
        undo = partial(_set, vertex, vertex.ins, vertex.outs, vertex.exit)
        for ins, outs, exit in _variants(vertex, len(current.crossed.get(index, ()))):
            yield partial(_set, vertex, ins, outs, exit), undo


def _set(vertex: Vertex, ins: list[int], outs: list[int], exit: int) -> None:
    vertex.ins, vertex.outs, vertex.exit = ins, outs, exit


def _variants(vertex: Vertex, crossed: int) -> Iterator[tuple[list[int], list[int], int]]:
    ins, outs = vertex.ins, vertex.outs
    if vertex.kind in JUNCTIONS:
        yield from ((ins, outs, exit) for exit in range(crossed + 1 if outs else 0))
        yield from ((ins, [outs[at] for at in order], vertex.exit) for order in _orders(len(outs)))
        yield from (([ins[at] for at in order], outs, vertex.exit) for order in _orders(len(ins)))
    elif vertex.kind in ("lid", "floor"):
        yield from (_reordered(vertex, order) for order in _orders(min(len(ins), len(outs))))


def _reordered(vertex: Vertex, order: list[int]) -> tuple[list[int], list[int], int]:
    """Reorder the wires that pass through a lid or a floor. On its inner side, they come just before the right wall."""

    def side(legs: list[int]) -> list[int]:
        first = max(len(legs) - len(order) - 1, 0)
        return [*legs[:first], *(legs[first + at] for at in order), *legs[first + len(order) :]]

    return side(vertex.ins), side(vertex.outs), 0


def _orders(legs: int) -> Iterator[list[int]]:
    """Yield every order of a few legs; of more, the reverse and those that move one leg."""
    if legs <= 3:
        yield from map(list, permutations(range(legs)))
        return
    yield list(reversed(range(legs)))
    for start, stop in permutations(range(legs), 2):
        order = list(range(legs))
        order.insert(stop, order.pop(start))
        yield order

"""Choosing among the arrangements of a net: the order of free legs, and whether words keep their row."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import permutations

from cupcap.diagrams.net import Net
from cupcap.render.layout.sketch import JUNCTIONS, Sketch, Vertex, sketch
from cupcap.render.layout.sweep import Arrangement, sweep

# How many vertices the search may sweep in all. It bounds the time, and keeps the result the same everywhere.
_EFFORT = 12_000

_Change = Callable[[], None]


def arrange(net: Net, jogs: Collection[int] = ()) -> Arrangement:
    """Return the arrangement with the fewest crossings that a bounded search finds."""
    swaps = sum(node.kind == "swap" and not net.origin(index) for index, node in enumerate(net.nodes))
    drawn = sketch(net, jogs=jogs)
    best = _untangle(drawn, pinned=True)
    if drawn.row and not best.crossings and swaps and _is_sentence(drawn):
        # Arcs that simply cross read best, unless that would hide swaps which undo each other.
        loose = sweep(sketch(net, loose_swaps=True, jogs=jogs), pinned=True)
        return loose if loose.crossings == swaps else best
    from_text = bool(net.origins) or any(getattr(node, "span", None) for node in net.nodes)
    if best.crossings and drawn.row and not from_text:
        free = _untangle(sketch(net, jogs=jogs), pinned=False)
        return best if free.crossings >= best.crossings else free
    return best


def _is_sentence(drawn: Sketch) -> bool:
    return all(v.lid is not None or v.kind in ("top", "bottom", "state", "lid", "cup", "swap") for v in drawn.vertices)


def _untangle(drawn: Sketch, pinned: bool) -> Arrangement:
    """Change one thing at a time near the crossings, and keep the changes that help, or that lead on to one."""
    best = current = sweep(drawn, pinned)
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
    tangled = {strand for index, strands in current.crossed.items() for strand in strands}
    tangled.update(strand for index in current.crossed for strand in current.sketch.vertices[index].ins)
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
    elif vertex.kind == "floor":
        held = len(ins) - len(outs) - 1
        for order in _orders(len(outs)):
            yield [*ins[:held], *(ins[held + at] for at in order), ins[-1]], [outs[at] for at in order], 0
    elif vertex.kind == "lid":
        for order in _orders(len(ins)):
            yield [ins[at] for at in order], [outs[0], *(outs[1 + at] for at in order), outs[-1]], 0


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

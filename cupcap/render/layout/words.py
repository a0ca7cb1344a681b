"""Untangling the wiring within each word's outline by itself. Words that are wired alike are untangled once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from heapq import heappop, heappush
from typing import NamedTuple

from cupcap.diagrams.net import BOUNDARY
from cupcap.render.layout.search import orders, reordered
from cupcap.render.layout.sketch import BOTTOM, UNSEEN, Sketch, Vertex
from cupcap.render.layout.sweep import Arrangement, sweep

# How many vertices the search may sweep for one word, and how many trials in a row may fail.
_EFFORT, _PATIENCE = 1_000, 25
# What a crossing costs, and what it costs to reach over the top of a cap or a dot, and of any other shape.
_CROSSING, _BEND, _SHAPE = 2, 1, 7

_LID = BOTTOM + 1
_BOTH_WAYS = (True, False), (True, True), (False, True), (False, False)


class _Member(NamedTuple):
    """A vertex of one word, with its strands numbered within that word."""

    kind: str
    ins: tuple[int, ...]
    outs: tuple[int, ...]
    junction: bool
    exit: int = 0
    twisted: bool = False
    abreast: bool = False


_Word = tuple[_Member, ...]
"""Its lid is first, and its floor is last."""


def untangle_words(drawn: Sketch, current: Arrangement) -> bool:
    """Reorder the legs within the outlines in which wires cross, and say whether any has changed."""
    tangled = {current.sketch.vertices[index].lid for index in current.plane.crossed}
    words = {lid: [drawn.vertices[lid]] for lid in tangled if lid is not None and not drawn.vertices[lid].ins}
    for vertex in drawn.vertices:
        if vertex.lid in words:
            words[vertex.lid].append(vertex)
    has_changed = False
    for vertices in words.values():
        vertices.sort(key=lambda vertex: vertex.kind == "floor")
        strands = [strand for vertex in vertices for strand in vertex.outs]
        number = {strand: at for at, strand in enumerate(strands)}.__getitem__
        word = tuple(_Member(v.kind, (*map(number, v.ins),), (*map(number, v.outs),), v.junction) for v in vertices)
        wires = [drawn.wires[strand] for strand in strands]
        ways = tuple(UNSEEN if wire == UNSEEN else drawn.goals.get(wire, 0) > 0 for wire in wires)
        best = _untangled(word, ways)
        has_changed |= best != word
        for vertex, member in zip(vertices, best, strict=True):
            vertex.ins, vertex.outs = [strands[at] for at in member.ins], [strands[at] for at in member.outs]
            vertex.exit, vertex.twisted, vertex.abreast = member.exit, member.twisted, member.abreast
    return has_changed


def with_sorted_floors(drawn: Sketch) -> Sketch | None:
    """Let wires leave each outline in the order of where they lead, unless they all do already."""
    starts, combed = drawn.producers(), None
    for index, floor in enumerate(drawn.vertices):
        if floor.kind == "floor" and (order := _leaving_order(drawn, floor, starts)) != sorted(order):
            combed = combed or drawn.copy()
            reordered(combed.vertices[index], order).apply()
    return combed


def _leaving_order(drawn: Sketch, floor: Vertex, starts: dict[int, int]) -> list[int]:
    """Arcs nest: to the left the nearest is first, and to the right the furthest. Factors keep their legs together."""
    goals = [drawn.goals.get(drawn.wires[strand], 0) for strand in floor.outs]
    feeders = [starts[strand] for strand in floor.ins[-1 - len(goals) : -1]]
    if not all(drawn.vertices[at].is_factor for at in feeders):
        return sorted(range(len(goals)), key=lambda leg: (goals[leg] >= 0, goals[leg] > 0, -goals[leg]))
    means = dict.fromkeys(feeders, 0.0)
    for at, goal in zip(feeders, goals, strict=True):
        means[at] += goal / len(drawn.vertices[at].outs)
    return sorted(range(len(goals)), key=lambda leg: means[feeders[leg]])


@lru_cache(maxsize=1 << 10)
def _untangled(word: _Word, ways: tuple[int, ...]) -> _Word:
    """Search best first. Each strand's way is `UNSEEN`, or 1 if its wire leaves for the right, or else 0."""
    first = _swept(word, ways)
    if not first.crossings:
        return word
    costs = {word: _cost(first)}
    pending = [(costs[word], 0, _changed(word, first))]
    best, found = word, 0
    while pending and len(costs) * len(word) < _EFFORT and len(costs) < found + _PATIENCE:
        trial = next((each for each in pending[0][2] if each not in costs), None)
        if trial is None:
            heappop(pending)
        else:
            arranged = _swept(trial, ways)
            costs[trial] = _cost(arranged)
            heappush(pending, (costs[trial], len(costs), _changed(trial, arranged)))
            if costs[trial] < costs[best]:
                best, found = trial, len(costs)
    return best


def _swept(word: _Word, ways: tuple[int, ...]) -> Arrangement:
    vertices = [Vertex("top", [], []), Vertex("bottom", [*word[-1].outs], [])]
    for kind, ins, outs, junction, exit, twisted, abreast in word:
        lid = None if kind == "lid" else _LID
        vertices.append(Vertex(kind, [*ins], [*outs], BOUNDARY, lid, "", exit, junction, False, twisted, abreast))
    return sweep(Sketch(vertices, [*ways], [_LID], {1: 1}), pinned=True)


def _cost(arranged: Arrangement) -> int:
    vertices = arranged.sketch.vertices
    arched = (vertices[lower] for upper, lower in arranged.plane.over() if upper > _LID and not vertices[lower].ins)
    return _CROSSING * arranged.crossings + sum(_BEND if vertex.junction else _SHAPE for vertex in arched)


def _changed(word: _Word, arranged: Arrangement) -> Iterator[_Word]:
    """Yield the word with one vertex changed: first those with few legs, which have few ways to hold them."""
    for at, member in sorted(enumerate(word), key=lambda pair: len(pair[1].ins + pair[1].outs)):
        for variant in _variants(member, len(arranged.plane.crossed.get(_LID + at, ()))):
            yield *word[:at], variant, *word[at + 1 :]


def _variants(member: _Member, crossed: int) -> Iterator[_Member]:
    ins, outs = member.ins, member.outs
    if len(ins) > 1 and (member.kind == "box" or member.junction):
        yield from (member._replace(twisted=twisted, abreast=abreast) for abreast, twisted in _BOTH_WAYS)
    if member.junction:
        yield from (member._replace(exit=exit) for exit in range(crossed + 1 if outs else 0))
        yield from (member._replace(outs=tuple(outs[at] for at in order)) for order in orders(len(outs)))
        yield from (member._replace(ins=tuple(ins[at] for at in order)) for order in orders(len(ins)))

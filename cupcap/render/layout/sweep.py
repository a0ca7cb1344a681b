"""One pass down a sketch, which takes next whichever vertex fits without a crossing.

A vertex's legs leave only one way to nest the fragments that it joins. So a planar sketch comes out planar, whatever
the order of its vertices.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush, nsmallest
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from cupcap.render.layout.constraints import SOLID
from cupcap.render.layout.plane import Fragment, Nesting, Plane
from cupcap.render.layout.sketch import BOTTOM, TOP, UNSEEN, Sketch, Vertex

# When every ready vertex would cross something, the cheapest of this many goes next.
_CANDIDATES = 12
# A vertex with more inputs than this always gathers them beside the first.
_FEW_LEGS = 8


class Arrangement(NamedTuple):
    """A sketch with jogs added and legs sorted, and how its parts lie."""

    sketch: Sketch
    plane: Plane
    crossings: int
    """How often one wire passes over another, other than at a swap of the net or among the spiders of one word."""

    def tangled(self) -> list[int]:
        """List the strands that cross others."""
        vertices = self.sketch.vertices
        return [strand for index, crossed in self.plane.crossed.items() for strand in vertices[index].ins + crossed]

    def with_jogs(self, legs: Sequence[tuple[int, int]]) -> Arrangement:
        """Let some inputs, each given after its vertex, come in from the side, so that their boxes need not stretch."""
        drawn, jogs = self.sketch.copy(), []
        for index, strand in legs:
            box = drawn.vertices[index]
            jogs.append((drawn.add(Vertex("jog", [strand], [drawn.sever(strand, box.ins)], lid=box.lid)), index))
        return self._replace(sketch=drawn, plane=self.plane.with_jogs(drawn.vertices, jogs))


def sweep(drawn: Sketch, pinned: bool) -> Arrangement:
    """Arrange a sketch. If `pinned`, its words stand in one row in their own order, whatever crossings that takes."""
    return _Sweep(drawn.copy()).run(drawn.row if pinned else [])


class _Sweep:
    def __init__(self, drawn: Sketch) -> None:
        self.drawn, self.vertices, self.ends = drawn, drawn.vertices, drawn.consumers()
        self.plane = Plane(self.vertices, bool(drawn.row))
        # For each floor: its inputs in full, and the junctions that start only once its other inputs are in place.
        self.late: dict[int, tuple[list[int], list[int]]] = {}
        starts = drawn.producers()
        for index, floor in enumerate(self.vertices):
            if floor.kind == "floor" and (late := _interleaved(self.vertices, [starts[s] for s in floor.ins])):
                self.late[index] = floor.ins, late
                floor.ins = [strand for strand in floor.ins if starts[strand] not in late]
        self.missing = [len(vertex.ins) for vertex in self.vertices]
        self.ready: list[tuple[bool, bool, int]] = []
        self.blocked: set[int] = set()

    def run(self, row: list[int]) -> Arrangement:
        plane, late = self.plane, {index for _, junctions in self.late.values() for index in junctions}
        self._feed(TOP)
        for index, vertex in enumerate(self.vertices):
            if index > BOTTOM and not vertex.ins and vertex.kind != "dissolved" and index not in late:
                plane.start(index)
                self._feed(index)
        for index in row:
            plane.nest(plane.main, plane.floating[index], len(plane.main.row), True)
        while self.ready or self.blocked:
            self._advance()
        if self.vertices[BOTTOM].ins:
            self._place(BOTTOM, *self._join(self.vertices[BOTTOM]))
        self._settle_closed_parts()
        crossed = (strand for index, strands in plane.crossed.items() if index not in late for strand in strands)
        crossings = sum(self.drawn.wires[strand] != UNSEEN for strand in crossed)
        return Arrangement(self.drawn, plane, crossings)

    def _priority(self, index: int, postponed: bool = False) -> tuple[bool, bool, int]:
        """A word's wiring is finished first, so that no other wire is led through its outline."""
        return self.vertices[index].lid is None, postponed, index

    def _feed(self, index: int) -> None:
        for strand in self.vertices[index].outs:
            self.missing[end := self.ends[strand]] -= 1
            if not self.missing[end] and end != BOTTOM:
                heappush(self.ready, self._priority(end))

    def _advance(self) -> None:
        if not self.ready:
            joins = {i: self._join(self.vertices[i]) for i in nsmallest(_CANDIDATES, self.blocked, self._priority)}
            index = min(joins, key=lambda i: (self._priority(i)[0], joins[i][0]))
            self.blocked.remove(index)
            self._place(index, *joins[index])
            return
        _, postponed, index = heappop(self.ready)
        cost, nestings = self._join(self.vertices[index])
        if cost:
            self.blocked.add(index)
        elif self.ready and nestings and not postponed and self.plane.splits_triangle(nestings[0]):
            # One of the triangle's two legs may end first.
            heappush(self.ready, self._priority(index, postponed=True))
        else:
            self._place(index, cost, nestings)

    def _join(self, vertex: Vertex) -> tuple[int, list[Nesting]]:
        """Plan how to bring a vertex's inputs into one fragment, and count the crossings that are then left."""
        owner = self.plane.owner
        fixed = self.plane.main if vertex.lid is None else owner.get(self.vertices[vertex.lid].outs[0])
        legs = vertex.ins[::-1] if vertex.twisted else vertex.ins
        host = owner[legs[0]]
        row, merged, nestings = host.row, {host}, []
        # A cup arches under whatever has ended between its legs, but a box should not have to stretch.
        tight = vertex.kind in SOLID or vertex.kind == "lid"
        for previous, strand in pairwise(legs):
            if (other := owner[strand]) in merged:
                continue
            merged.add(other)
            after, before = (len(row), 0) if vertex.abreast else (row.index(previous) + 1, other.row.index(strand))
            arches = tight and before == len(row) - after and bool(other.gaps[before].ended)
            if other is fixed or (host is not fixed and (arches or before > len(row) - after)):
                nestings.append(Nesting(other, host, before, tight))
                host, row = other, other.row[:before] + row + other.row[before:]
            else:
                nestings.append(Nesting(host, other, after, not tight))
                row = row[:] if row is host.row else row
                row[after:after] = other.row
        places = _places(row, vertex.ins)
        cost = max(places) - min(places) + 1 - len(places)
        return cost + (not vertex.junction and sum(a > b for a, b in pairwise(places))), nestings

    def _place(self, index: int, cost: int, nestings: list[Nesting]) -> None:
        vertex = self.vertices[index]
        if cost and nestings and not vertex.junction:
            # Sorting each fragment's share first spares the others from being crossed.
            shares: dict[Fragment, list[int]] = {}
            for leg, strand in enumerate(vertex.ins):
                shares.setdefault(self.plane.owner[strand], []).append(leg)
            for fragment, legs in shares.items():
                self._gather(vertex, fragment, legs)
            nestings = self._join(vertex)[1]
        for nesting in nestings:
            self.plane.nest(*nesting)
        fragment = self.plane.owner[vertex.ins[0]]
        places = _places(fragment.row, vertex.ins)
        first, last = min(places), max(places)
        if vertex.junction:
            places.sort()
            vertex.ins = [fragment.row[place] for place in places]
            if not vertex.outs:
                # Its dot can be on its middle leg, since nothing has to leave it.
                vertex.exit = places[len(places) // 2] - first - len(places) // 2
        else:
            if cost:
                self._gather(vertex, fragment, range(len(places)))
                first = fragment.row.index(vertex.ins[0])
            if index in self.late:
                self._spread(vertex, fragment, first, *self.late[index])
            last = first + len(vertex.ins) - 1
        self._replace(index, fragment, first, last)
        self._feed(index)

    def _replace(self, index: int, fragment: Fragment, first: int, last: int) -> None:
        """Lay a vertex down, and try again those beside it that were blocked."""
        width = len(fragment.row)
        self.plane.replace(index, fragment, first, last)
        for strand in fragment.row[max(first - 1, 0) : last + 2 + len(fragment.row) - width]:
            if (end := self.ends[strand]) in self.blocked:
                self.blocked.remove(end)
                heappush(self.ready, self._priority(end))

    def _gather(self, vertex: Vertex, fragment: Fragment, legs: Sequence[int]) -> None:
        """Jog some of a vertex's inputs until they are side by side and in order."""
        strands = [vertex.ins[leg] for leg in legs]
        row = fragment.row[:]
        moves = _moves(row, strands, 0)
        if vertex.kind == "floor":
            going = [self.drawn.goals.get(self.drawn.wires[strand], 0) > 0 for strand in strands]
            moves = chain(_sorting(row, strands, going), moves)
        elif len(legs) <= _FEW_LEGS:
            plans = [list(_moves(row[:], strands, anchor)) for anchor in range(len(legs))]
            moves = iter(min(plans, key=lambda plan: (sum(abs(a - b) for _, a, b in plan), len(plan))))
        for at, start, stop in moves:
            strand = vertex.ins[legs[at]]
            vertex.ins[legs[at]] = moved = self.drawn.strand(self.drawn.wires[strand])
            self.ends[moved] = self.ends[strand]
            jog = self.drawn.add(Vertex("jog", [strand], [moved], lid=vertex.lid, exit=max(stop - start, 0)))
            self._replace(jog, fragment, min(start, stop), max(start, stop))

    def _spread(self, floor: Vertex, fragment: Fragment, first: int, full: list[int], junctions: list[int]) -> None:
        absent = {strand for index in junctions for strand in self.vertices[index].outs}
        gathered = iter(floor.ins)
        floor.ins = [strand if strand in absent else next(gathered) for strand in full]
        for count, index in enumerate(junctions):
            junction = self.vertices[index]
            absent -= (own := set(junction.outs))
            present = [strand for strand in floor.ins if strand not in absent]
            junction.outs = [strand for strand in present if strand in own]
            places = [at for at, strand in enumerate(present) if strand in own]
            left, right = set(present[: places[0]]), set(present[places[-1] :])
            earlier = ((other, self.vertices[other].outs) for other in junctions[:count])
            arches = [other for other, legs in earlier if legs[0] in left and legs[-1] in right]
            self.plane.spread(index, fragment, [first + at for at in places], arches)

    def _settle_closed_parts(self) -> None:
        """Put numbers on the left, and other parts without open wires on the side where the net has them."""
        plane = self.plane
        closed = sorted(plane.floating.values(), key=lambda part: part.first)
        starts = (i for i, v in enumerate(self.vertices) if v.outs and plane.owner[v.outs[0]] is plane.main)
        first = next(starts, len(self.vertices))
        before = [part for part in closed if self.vertices[part.root].kind == "scalar" or part.first < first]
        before.sort(key=lambda part: self.vertices[part.root].kind != "scalar")
        for part in reversed(before):
            plane.nest(plane.main, part, 0, False)
        for part in closed:
            if part.root in plane.floating:
                plane.nest(plane.main, part, len(plane.main.row), True)


def _interleaved(vertices: Sequence[Vertex], feeders: list[int]) -> list[int]:
    """List the caps and spiders whose legs must cross others' on their way to a floor, as a coordinator's do.

    `feeders` has the vertex that feeds each input of the floor.
    """
    places: dict[int, list[int]] = {}
    for at, index in enumerate(feeders):
        places.setdefault(index, []).append(at)

    def free(index: int) -> bool:
        vertex = vertices[index]
        return vertex.junction and not vertex.ins and 1 < len(vertex.outs) == len(places[index])

    def alternate(a: int, b: int) -> bool:
        return len(list(groupby(feeders[at] for at in sorted(places[a] + places[b])))) > 3

    early = {index for index in places if not free(index)}
    late: list[int] = []
    for index in sorted(filter(free, places), key=lambda index: places[index][0] - places[index][-1]):
        first, last = places[index][0], places[index][-1]
        enclosed = any(places[other][0] < first and last < places[other][-1] for other in late)
        if enclosed or any(
            alternate(index, other) for other in {*feeders[first:last]} if other in early or other in late
        ):
            late.append(index)
        else:
            early.add(index)
    return late


def _places(row: list[int], strands: list[int]) -> list[int]:
    first = row.index(strands[0])
    if row[first : first + len(strands)] == strands:
        return list(range(first, first + len(strands)))
    return [row.index(strand) for strand in strands]


def _moves(row: list[int], strands: list[int], anchor: int) -> Iterator[tuple[int, int, int]]:
    """Bring strands beside the one at `anchor`, nearest first. Yield each one that moves, with its two places."""
    for leg in [*range(anchor + 1, len(strands)), *reversed(range(anchor))]:
        start = row.index(strands[leg])
        del row[start]
        stop = row.index(strands[leg - 1]) + 1 if leg > anchor else row.index(strands[leg + 1])
        row.insert(stop, strands[leg])
        if start != stop:
            yield leg, start, stop


def _sorting(row: list[int], strands: list[int], rightwards: list[bool]) -> Iterator[tuple[int, int, int]]:
    """Put strands in order, each by moving the way that it will go on, so that it does not have to turn back."""
    legs = {strand: leg for leg, strand in enumerate(strands)}
    for leg in reversed(range(len(strands))):
        start = row.index(strands[leg])
        ahead = reversed(range(start, len(row))) if rightwards[leg] else ()
        if (stop := next((at for at in ahead if legs.get(row[at], leg) < leg), None)) is not None:
            row.insert(stop, row.pop(start))
            yield leg, start, stop
    for leg, strand in enumerate(strands):
        start = row.index(strand)
        if (stop := next((at for at in range(start) if legs.get(row[at], leg) > leg), None)) is not None:
            row.insert(stop, row.pop(start))
            yield leg, start, stop

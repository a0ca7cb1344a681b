"""One pass down a sketch, which finds what is left of what and what is above what.

Each state starts a fragment of its own, which floats until a vertex joins it to another. The legs then leave only one
way to nest the two without a crossing, so a planar sketch comes out planar whatever the order of its vertices.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import heapify, heappop, heappush, nsmallest
from itertools import pairwise
from typing import Any, NamedTuple

from cupcap.render.layout.sketch import BOTTOM, JUNCTIONS, TOP, UNSEEN, Sketch, Vertex

Item = tuple[str, int]
"""A `strand`, or the `left` side, the `dot` or the `right` side of a vertex."""

# When every ready vertex would cross something, the cheapest of this many goes next.
_CANDIDATES = 12


class Arrangement(NamedTuple):
    """A sketch with jogs added and legs sorted, and how its parts lie."""

    sketch: Sketch
    order: list[Item]
    """Any two items that are at one height are in this order from left to right."""
    over: list[tuple[int, int]]
    """Pairs of vertices, the first of which must be above the second although no strand joins them."""
    crossed: dict[int, list[int]]
    """The strands that the legs of a vertex pass across."""

    @property
    def crossings(self) -> int:
        """How often one wire passes over another, other than at a swap."""
        return sum(self.sketch.wires[strand] != UNSEEN for strands in self.crossed.values() for strand in strands)


class _Slot(NamedTuple):
    """Room for a fragment: its place in the order, and the vertex above it. `~v` is whatever is above state `v`."""

    items: list[Any]
    ceiling: int


class _Gap(NamedTuple):
    """The space between two strands, with room at either side of the vertices that have ended in it."""

    left: _Slot
    right: _Slot
    ended: list[int]


@dataclass(slots=True, eq=False)
class _Fragment:
    root: int
    items: list[Any]
    row: list[int]
    gaps: list[_Gap]


class _Nesting(NamedTuple):
    host: _Fragment
    guest: _Fragment
    gap: int
    rightwards: bool


def sweep(drawn: Sketch, pinned: bool) -> Arrangement:
    """Arrange a sketch. If `pinned`, its words stand in one row in their own order, whatever crossings that takes."""
    vertices = [Vertex(v.kind, v.ins[:], v.outs[:], v.node, v.lid, v.word, v.exit) for v in drawn.vertices]
    return _Sweep(replace(drawn, vertices=vertices, wires=drawn.wires[:])).run(drawn.row if pinned else [])


def _gap(ceiling: int) -> _Gap:
    return _Gap(_Slot([], ceiling), _Slot([], ceiling), [])


class _Sweep:
    def __init__(self, drawn: Sketch) -> None:
        self.drawn, self.vertices, self.ends = drawn, drawn.vertices, drawn.consumers()
        self.owner: dict[int, _Fragment] = {}
        self.cells: dict[int, list[Any]] = {}
        self.ceilings: dict[int, int] = {}
        self.over: list[tuple[int, int]] = []
        self.crossed: dict[int, list[int]] = {}
        self.floating: dict[int, _Fragment] = {}
        self.missing = [len(vertex.ins) for vertex in self.vertices]
        self.ready: list[tuple[bool, int]] = []
        self.blocked: set[int] = set()
        self.main = self._start(TOP)

    def run(self, row: list[int]) -> Arrangement:
        sources = [index for index, v in enumerate(self.vertices) if not v.ins and index > BOTTOM]
        for index in sources:
            if self.vertices[index].kind != "dissolved":
                self.floating[index] = self._start(index)
        for index in row:
            self._nest(_Nesting(self.main, self.floating[index], len(self.main.row), True))
        heapify(self.ready)
        while self.ready or self.blocked:
            self._advance()
        if self.vertices[BOTTOM].ins:
            self._place(BOTTOM, self._join(self.vertices[BOTTOM])[1])
        self._settle_closed_parts()
        self.over += [(self._ceiling(index), index) for index in sources if index in self.ceilings]
        return Arrangement(self.drawn, list(_flatten(self.main.items)), self.over, self.crossed)

    def _priority(self, index: int) -> tuple[bool, int]:
        """A word's wiring is finished first, so that no other wire is led through its outline."""
        return self.vertices[index].lid is None, index

    def _advance(self) -> None:
        if self.ready and not (self.ready[0][0] and self.blocked and not min(map(self._priority, self.blocked))[0]):
            _, index = heappop(self.ready)
            cost, nestings = self._join(self.vertices[index])
            if cost:
                self.blocked.add(index)
                return
        else:
            joins = {i: self._join(self.vertices[i]) for i in nsmallest(_CANDIDATES, self.blocked, self._priority)}
            index = min(joins, key=lambda i: (self._priority(i)[0], joins[i][0]))
            nestings = joins[index][1]
            self.blocked.remove(index)
        self._place(index, nestings)

    def _start(self, index: int) -> _Fragment:
        fragment = _Fragment(index, [], [], [])
        left, right = _gap(~index), _gap(~index)
        body, gaps = self._emit(index, fragment)
        fragment.items = [left.left.items, left.right.items, ("left", index), ("dot", index), body]
        fragment.items += ("right", index), right.left.items, right.right.items
        fragment.row = self.vertices[index].outs[:]
        fragment.gaps = [left, *gaps, right] if fragment.row else [_Gap(left.left, right.right, [index])]
        return fragment

    def _emit(self, index: int, fragment: _Fragment) -> tuple[list[Any], list[_Gap]]:
        """Start a vertex's outputs. Return their items, and the gaps between them."""
        items: list[Any] = []
        gaps: list[_Gap] = []
        for strand in self.vertices[index].outs:
            if items:
                gaps.append(gap := _gap(index))
                items += gap.left.items, gap.right.items
            self.owner[strand], self.cells[strand] = fragment, [("strand", strand)]
            items.append(self.cells[strand])
            if self.vertices[index].kind != "jog" or index < len(self.missing):
                self.missing[end := self.ends[strand]] -= 1
                if not self.missing[end] and end != BOTTOM:
                    heappush(self.ready, self._priority(end))
        return items, gaps

    def _join(self, vertex: Vertex) -> tuple[int, list[_Nesting]]:
        """Plan how to bring a vertex's inputs into one fragment, and count the crossings that are then left."""
        fixed = self.main if vertex.lid is None else self.owner[self.vertices[vertex.lid].outs[0]]
        host = self.owner[vertex.ins[0]]
        row, merged, nestings = host.row, {host}, []
        for previous, strand in pairwise(vertex.ins):
            if (other := self.owner[strand]) in merged:
                continue
            merged.add(other)
            after, before = row.index(previous) + 1, other.row.index(strand)
            if other is fixed or (host is not fixed and before > len(row) - after):
                nestings.append(_Nesting(other, host, before, False))
                host, row = other, other.row[:before] + row + other.row[before:]
            else:
                nestings.append(_Nesting(host, other, after, True))
                row = row[:after] + other.row + row[after:]
        places = _places(row, vertex.ins)
        cost = max(places) - min(places) + 1 - len(places)
        return cost + (vertex.kind not in JUNCTIONS and sum(a > b for a, b in pairwise(places))), nestings

    def _nest(self, nesting: _Nesting) -> None:
        """Put one fragment in a gap of another, beyond whatever has ended there."""
        host, guest, at, rightwards = nesting
        gap, gaps = host.gaps[at], guest.gaps[:]
        slot = gap.right if rightwards else gap.left
        slot.items.append(guest.items)
        self.ceilings[guest.root] = slot.ceiling
        if rightwards:
            gaps[0] = _Gap(gap.left, gaps[0].right, gap.ended + gaps[0].ended)
        else:
            gaps[-1] = _Gap(gaps[-1].left, gap.right, gaps[-1].ended + gap.ended)
        host.row[at:at], host.gaps[at : at + 1] = guest.row, gaps
        self.owner.update(dict.fromkeys(guest.row, host))
        del self.floating[guest.root]

    def _ceiling(self, index: int) -> int:
        chain = [index]
        while (ceiling := self.ceilings.get(chain[-1], TOP)) < 0:
            chain.append(~ceiling)
        self.ceilings.update(dict.fromkeys(chain[:-1], ceiling))
        return ceiling

    def _place(self, index: int, nestings: list[_Nesting]) -> None:
        for nesting in nestings:
            self._nest(nesting)
        vertex = self.vertices[index]
        fragment = self.owner[vertex.ins[0]]
        places = _places(fragment.row, vertex.ins)
        first, last = min(places), max(places)
        if vertex.kind in JUNCTIONS:
            vertex.ins = [fragment.row[place] for place in sorted(places)]
        elif places != list(range(first, last + 1)):
            self._gather(vertex, fragment)
            first = fragment.row.index(vertex.ins[0])
            last = first + len(places) - 1
        self._replace(index, fragment, first, last)

    def _gather(self, vertex: Vertex, fragment: _Fragment) -> None:
        """Jog a vertex's inputs until they are side by side and in order."""
        anchors = range(len(vertex.ins) if vertex.lid is None and len(vertex.ins) <= 8 else 1)
        plans = [list(_moves(fragment.row[:], vertex.ins, anchor)) for anchor in anchors]
        for leg, start, stop in min(plans, key=lambda plan: (sum(abs(a - b) for _, a, b in plan), len(plan))):
            strand = vertex.ins[leg]
            vertex.ins[leg] = moved = self.drawn.strand(self.drawn.wires[strand])
            self.ends[moved] = self.ends[strand]
            jog = self.drawn.add(Vertex("jog", [strand], [moved], lid=vertex.lid, exit=max(stop - start, 0)))
            self._replace(jog, fragment, min(start, stop), max(start, stop))

    def _replace(self, index: int, fragment: _Fragment, first: int, last: int) -> None:
        """Put a vertex's outputs in the place of its inputs, which lie in this stretch of the row."""
        vertex, row, gaps = self.vertices[index], fragment.row, fragment.gaps
        ins = set(vertex.ins)
        crossed = [strand for strand in row[first : last + 1] if strand not in ins]
        self.over += [(ended, index) for gap in gaps[first + 1 : last + 1] for ended in gap.ended]
        leftmost, rightmost = self.cells[row[first]], self.cells[row[last]]
        body, inner = self._emit(index, fragment)
        body = [("dot", index), body]
        if crossed:
            self.crossed[index] = crossed
            new, inner = self._interleave(index, crossed, body, inner)
        else:
            new = vertex.outs
            leftmost.append(body)
        leftmost.insert(0, ("left", index))
        rightmost.append(("right", index))
        row[first : last + 1] = new
        if new:
            gaps[first + 1 : last + 1] = inner
        else:
            left, right = gaps[first], gaps[last + 1]
            gaps[first : last + 2] = [_Gap(left.left, right.right, [*left.ended, index, *right.ended])]
        for strand in row[max(first - 1, 0) : first + len(new) + 1]:
            if (end := self.ends[strand]) in self.blocked:
                self.blocked.remove(end)
                heappush(self.ready, self._priority(end))

    def _interleave(
        self, index: int, crossed: list[int], body: list[Any], inner: list[_Gap]
    ) -> tuple[list[int], list[_Gap]]:
        """Return the strands and the gaps below a vertex whose outputs leave among the strands that it crosses."""
        outs = self.vertices[index].outs
        exit = min(self.vertices[index].exit, len(crossed))
        cells = [self.cells[strand] for strand in crossed]
        for strand, cell in zip(crossed, cells, strict=True):
            self.cells[strand] = [("strand", strand)]
            cell[:] = [self.cells[strand]]
        cells[max(exit - 1, 0)].insert(1 if exit else 0, body)
        if outs:
            cells.insert(exit, body)
        gaps: list[_Gap] = []
        for cell in cells:
            gaps += inner if cell is body else []
            gaps.append(gap := _gap(index))
            cell.insert(len(cell) if cell is body else 1 + (cell[0] is body), [gap.left.items, gap.right.items])
        return crossed[:exit] + outs + crossed[exit:], gaps[:-1]

    def _settle_closed_parts(self) -> None:
        """Put numbers on the left, and other parts without open wires on the side where the net has them."""
        first = min(self.ceilings, default=len(self.vertices)) if not self.vertices[TOP].outs else BOTTOM
        before = [root for root in self.floating if self.vertices[root].kind == "scalar" or root < first]
        for root in reversed(before):
            self._nest(_Nesting(self.main, self.floating[root], 0, False))
        for fragment in list(self.floating.values()):
            self._nest(_Nesting(self.main, fragment, len(self.main.row), True))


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


def _flatten(items: list[Any]) -> Iterator[Item]:
    pending = [items]
    while pending:
        if type(item := pending.pop()) is list:
            pending += item[::-1]
        else:
            yield item  # type: ignore[misc]

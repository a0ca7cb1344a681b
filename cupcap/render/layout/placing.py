"""Coordinates for an arrangement: heights first, and then an x for each strand, which runs straight down.

Boxes stretch to reach their legs. So every demand says that one thing is some way to the left of another or above it,
and longest paths meet them all.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cupcap.render.layout.sketch import BOTTOM, TOP, UNSEEN, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics

SOLID = frozenset({"box", "state", "effect", "scalar", "sum"})

_Edges = list[list[tuple[int, int]]]


class Size(NamedTuple):
    """How far a vertex reaches from its point, its name included."""

    side: int
    above: int
    below: int


class Spot(NamedTuple):
    """Where a node is, and where its legs are."""

    x: int
    y: int
    ins: tuple[int, ...]
    outs: tuple[int, ...]


def heights(
    arranged: Arrangement, sizes: Sequence[Size], labels: Sequence[int], metrics: Metrics, kept: Mapping[int, Spot]
) -> tuple[list[int], list[int]]:
    """Return the y of each vertex, and how much clear height it has to bend its legs in."""
    vertices = arranged.sketch.vertices
    edges, room = _height_edges(arranged, sizes, labels, metrics)
    order = _in_order(edges)
    least = [kept[index].y if index in kept else size.above for index, size in enumerate(sizes)]
    y = _longest_paths(edges, order, least)
    for row in _rows(vertices, edges, order):
        if row := [index for index in row if index not in kept]:
            level = max(y[index] for index in row)
            for index in row:
                y[index] = level
            y = _longest_paths(edges, order, y)
    for index in reversed(order):
        vertex = vertices[index]
        if index > BOTTOM and not vertex.ins and index not in kept:
            lowest = min(y[lower] - distance for lower, distance in edges[index])
            if not vertex.outs:
                y[index] = (y[index] + lowest) // 2
            elif vertex.kind in ("cap", "spider"):
                y[index] = lowest
    clear = [y[BOTTOM]] * len(vertices)
    for upper, lower, taken in room:
        if vertices[lower].kind == "cup":
            clear[lower] = min(clear[lower], y[lower] - y[upper] - taken)
        if vertices[upper].kind == "cap":
            clear[upper] = min(clear[upper], y[lower] - y[upper] - taken - sizes[lower].above + sizes[upper].below)
    return y, clear


def _height_edges(
    arranged: Arrangement, sizes: Sequence[Size], labels: Sequence[int], metrics: Metrics
) -> tuple[_Edges, list[tuple[int, int, int]]]:
    """List how far each vertex is below others, and how much of that height the upper one takes up."""
    vertices, ends, starts = arranged.sketch.vertices, arranged.sketch.consumers(), arranged.sketch.producers()
    edges: _Edges = [[] for _ in vertices]
    room: list[tuple[int, int, int]] = []

    def stack(upper: int, lower: int, between: int) -> None:
        edges[upper].append((lower, sizes[upper].below + between + sizes[lower].above))
        room.append((upper, lower, sizes[upper].below + between))

    def length(strand: int, lower: int) -> int:
        kinds = vertices[starts[strand]].kind, vertices[lower].kind
        if metrics.square:
            return 1 + (bool(labels[strand]) or kinds == ("box", "box"))
        if labels[strand]:
            return metrics.line + 4 * (kinds[1] not in ("cup", "spider"))
        return metrics.step if {*kinds} & {"lid", "floor", "bottom", *SOLID} else 0

    def nest(upper: int, lower: int) -> None:
        if vertices[upper].kind == vertices[lower].kind in ("cup", "cap"):
            edges[upper].append((lower, metrics.nest))
        else:
            stack(upper, lower, metrics.step * (upper != TOP))

    for strand, lower in ends.items():
        stack(starts[strand], lower, length(strand, lower))
    for upper, lower in arranged.over:
        nest(upper, lower)
    passing: dict[int, int] = {}
    for index, strands in arranged.crossed.items():
        for strand in strands:
            stack(starts[strand], index, length(strand, index))
            if strand in passing:
                nest(passing[strand], index)
            passing[strand] = index
    for strand, index in passing.items():
        nest(index, ends[strand])
    for index, vertex in enumerate(vertices):
        if not vertex.outs and index != BOTTOM:
            stack(index, BOTTOM, 0)
    return edges, room


def _rows(vertices: Sequence[Vertex], edges: _Edges, order: list[int]) -> list[list[int]]:
    """List what should be level: the words with nothing solid above, their floors, and the same upside down."""
    shaded = [False] * len(vertices)
    for index in order:
        for lower, _ in edges[index]:
            shaded[lower] |= shaded[index] or vertices[index].kind in SOLID
    states = [index for index, vertex in enumerate(vertices) if vertex.kind == "state" and not shaded[index]]
    reflected = {index for index, vertex in enumerate(vertices) if vertex.kind == "lid" and vertex.ins}
    highest = {i for i, vertex in enumerate(vertices) if vertex.kind == "lid" and not shaded[i]} - reflected
    floors = [(index, vertex.lid) for index, vertex in enumerate(vertices) if vertex.kind == "floor"]
    effects = [i for i, v in enumerate(vertices) if v.kind == "effect" and all(e == BOTTOM for e, _ in edges[i])]
    effects += [i for i, v in enumerate(vertices) if v.kind == "effect" and v.lid in reflected]
    return [
        states,
        [index for index, lid in floors if lid in highest],
        sorted(reflected),
        effects if not vertices[BOTTOM].ins else [],
        [index for index, lid in floors if lid in reflected],
    ]


def _in_order(edges: _Edges) -> list[int]:
    waiting = [0] * len(edges)
    for targets in edges:
        for target, _ in targets:
            waiting[target] += 1
    order = [index for index, count in enumerate(waiting) if not count]
    for index in order:
        for target, _ in edges[index]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    assert len(order) == len(edges), "an arrangement's demands never form a cycle"
    return order


def _longest_paths(edges: _Edges, order: Sequence[int], least: Sequence[int]) -> list[int]:
    places = list(least)
    for index in order:
        here = places[index]
        for target, distance in edges[index]:
            if here + distance > places[target]:
                places[target] = here + distance
    return places


class Columns:
    """The x of each strand and of the centre of each vertex."""

    def __init__(self, arranged: Arrangement, sizes: Sequence[Size], labels: Sequence[int], metrics: Metrics) -> None:
        self.arranged, self.sizes, self.labels, self.metrics = arranged, sizes, labels, metrics
        self.vertices = arranged.sketch.vertices
        # The unknowns are the strands, and then each vertex's left side, centre and right side.
        self.first = len(arranged.sketch.wires)
        self.same = list(range(self.first + 3 * len(self.vertices)))
        self.demands: list[tuple[int, int, int]] = []
        self.pulls: list[tuple[int, int]] = []
        for index, vertex in enumerate(self.vertices):
            if index > BOTTOM and vertex.kind != "dissolved":
                self._shape(index, vertex)

    def _find(self, unknown: int) -> int:
        while (parent := self.same[unknown]) != unknown:
            self.same[unknown] = unknown = self.same[parent]
        return unknown

    def _align(self, a: int, b: int) -> None:
        self.same[self._find(a)] = self._find(b)

    def _reach(self, strand: int) -> int:
        """How much room a strand needs on its right, for its type."""
        half = self.metrics.pitch // 2
        beyond = self.metrics.indent + self.labels[strand] + self.metrics.clearance - half
        return max(half, beyond) if self.labels[strand] else half

    def _shape(self, index: int, vertex: Vertex) -> None:
        """Centre a vertex's legs on it, and keep both between its sides."""
        left, centre, right = range(self.first + 3 * index, self.first + 3 * index + 3)
        side, wires = self.sizes[index].side, self.arranged.sketch.wires
        if vertex.kind in ("lid", "floor"):
            inner, outer = (vertex.outs, vertex.ins) if vertex.kind == "lid" else (vertex.ins, vertex.outs)
            for a, b in zip(inner[len(inner) - len(outer) - 1 : -1], outer, strict=True):
                self._align(a, b)
            self.demands += (inner[0], centre, side), (centre, inner[-1], side)
            self.pulls += (inner[0], 4), (inner[-1], -4)
            return
        self.demands += (left, centre, side), (centre, right, side)
        for legs in (vertex.ins, vertex.outs) if vertex.kind != "jog" else ():
            if not legs:
                continue
            pitch = self.metrics.pitch // 2 + max(map(self._reach, legs[:-1]), default=0)
            half, weight = (pitch + 1) // 2, 8 if vertex.kind in SOLID else 1
            if legs is vertex.ins and index in self.arranged.crossed:
                self.demands += (legs[0], centre, half), (centre, legs[-1], half)
                self.pulls += (legs[0], 1), (legs[-1], -1)
                continue
            self.demands += [(a, b, 2 * half) for a, b in pairwise(legs)]
            middle, odd = divmod(len(legs), 2)
            if odd:
                self._align(legs[middle], centre)
            else:
                self.demands += (legs[middle - 1], centre, half), (centre, legs[middle], half)
            if middle and wires[legs[0]] != UNSEEN:
                self.pulls += [(leg, weight) for leg in legs[:middle]] + [(leg, -weight) for leg in legs[-middle:]]

    def _neighbours(self, y: Sequence[int]) -> None:
        """Go down the picture, and keep each item clear of those that are beside it at some height."""
        metrics, vertices, sizes = self.metrics, self.vertices, self.sizes
        starts, ends = self.arranged.sketch.producers(), self.arranged.sketch.consumers()
        half, pad = metrics.pitch // 2, metrics.step // 2
        # Time runs four times as fast as y, so that inputs end, a dot passes and outputs start, all at one height.
        events: list[tuple[int, bool, int]] = []
        items: list[tuple[int, int, int]] = []
        for kind, index in self.arranged.order:
            if kind == "strand":
                upper, lower = starts[index], ends[index]
                start = 4 * (y[upper] - pad) - 1 if vertices[upper].kind == "cap" else 4 * y[upper] + 1
                stop = 4 * (y[lower] + pad) + 1 if vertices[lower].kind == "cup" else 4 * y[lower] - 1
                item = index, half, self._reach(index)
            elif (vertex := vertices[index]).kind in ("top", "bottom", "cup", "cap"):
                continue
            elif kind == "dot":
                if vertex.kind != "spider" or index not in self.arranged.crossed:
                    continue
                start, stop, item = 4 * y[index], 4 * y[index], (self.first + 3 * index + 1, half, half)
            else:
                start, stop = (
                    4 * (y[index] - sizes[index].above - pad) - 1,
                    4 * (y[index] + sizes[index].below + pad) + 1,
                )
                outer, inner = (metrics.clearance, metrics.margin - half) if vertex.kind in SOLID else (half, -half)
                if kind == "left":
                    item = self.first + 3 * index, outer, inner
                else:
                    item = self.first + 3 * index + 2, inner, outer
            events += (start, False, len(items)), (stop, True, len(items))
            items.append(item)
        present: list[int] = []
        for _, ending, rank in sorted(events):
            at = bisect_left(present, rank)
            if ending:
                del present[at]
                continue
            present.insert(at, rank)
            for a, b in pairwise(present[max(at - 1, 0) : at + 2]):
                self.demands.append((items[a][0], items[b][0], items[a][2] + items[b][1]))
            self.demands += (-1, items[rank][0], items[rank][1]), (items[rank][0], -2, items[rank][2])

    def solve(self, y: Sequence[int], kept: Mapping[int, Spot]) -> tuple[list[int], list[int], int]:
        """Return the x of each strand, that of each vertex, and the width.

        The answer lies midway between everything packed to the left and everything packed to the right.
        """
        self._neighbours(y)
        roots = [*map(self._find, range(len(self.same))), len(self.same), len(self.same) + 1]
        forward: _Edges = [[] for _ in roots]
        backward: _Edges = [[] for _ in roots]
        for a, b, distance in self.demands:
            forward[roots[a]].append((roots[b], distance))
            backward[roots[b]].append((roots[a], distance))
        pull = [0] * len(roots)
        for unknown, weight in self.pulls:
            pull[roots[unknown]] += weight
        order = _in_order(forward)
        low, fixed = self._hold(forward, backward, order, roots, kept)
        high = _limits(backward, order, low, fixed)
        left, right = low[:], high[:]
        for at in reversed(order):
            if pull[at] >= 0 and at not in fixed and forward[at]:
                left[at] = min([left[target] - distance for target, distance in forward[at]])
        for at in order:
            if pull[at] <= 0 and at not in fixed and backward[at]:
                right[at] = max([right[source] + distance for source, distance in backward[at]])
        x = [(left[root] + right[root]) // 2 for root in roots]
        return x[: self.first], x[self.first + 1 : -2 : 3], low[-2]

    def _hold(
        self, forward: _Edges, backward: _Edges, order: list[int], roots: list[int], kept: Mapping[int, Spot]
    ) -> tuple[list[int], set[int]]:
        """Pack to the left, but leave solid nodes where they were, and then any others that still fit there."""
        least, fixed = [0] * len(roots), {roots[-1], roots[-2]}
        wishes: dict[int, int] = {}
        for index, spot in kept.items():
            vertex, centre = self.vertices[index], self.first + 3 * index + 1
            places = [
                (centre, spot.x),
                *zip(vertex.ins, spot.ins, strict=False),
                *zip(vertex.outs, spot.outs, strict=False),
            ]
            for unknown, x in places:
                if vertex.kind in SOLID:
                    least[roots[unknown]] = max(least[roots[unknown]], x)
                    fixed.add(roots[unknown])
                else:
                    wishes[roots[unknown]] = x
        low = _longest_paths(forward, order, least)
        if not wishes:
            return low, fixed
        width, low[-2] = low[-2], low[-2] + max(wishes.values())
        high, low[-2] = _limits(backward, order, low, fixed), width
        for at in order:
            if at in wishes and at not in fixed and low[at] <= wishes[at] <= high[at]:
                low[at] = wishes[at]
                fixed.add(at)
            for target, distance in forward[at]:
                low[target] = max(low[target], low[at] + distance)
        return low, fixed


def _limits(backward: _Edges, order: list[int], low: list[int], fixed: set[int]) -> list[int]:
    """Pack to the right whatever is not fixed."""
    most = [-(low[at] if at in fixed else low[-2]) for at in range(len(low))]
    return [-x for x in _longest_paths(backward, order[::-1], most)]

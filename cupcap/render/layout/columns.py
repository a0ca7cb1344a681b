"""The x of each strand, which runs straight down, and of each vertex, which stretches to reach its legs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from cupcap.render.layout.placing import SOLID, Edges, Size, Spot, in_order, longest_paths
from cupcap.render.layout.sketch import BOTTOM, UNSEEN, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics

# The last two unknowns.
_RIGHT_EDGE, _LEFT_EDGE = -2, -1


class _Extent(NamedTuple):
    """The room that an item wants at each side, and how far off its label keeps whatever is on its right."""

    unknown: int
    left: int
    right: int
    label: int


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
        items: list[_Extent] = []
        for kind, index in self.arranged.order:
            if kind == "strand":
                upper, lower = starts[index], ends[index]
                start = 4 * (y[upper] - pad) - 1 if vertices[upper].kind == "cap" else 4 * y[upper] + 1
                stop = 4 * (y[lower] + pad) + 1 if vertices[lower].kind == "cup" else 4 * y[lower] - 1
                item = (
                    index,
                    half,
                    self._reach(index),
                    self.labels[index] and self._reach(index) + half - metrics.indent,
                )
            elif (vertex := vertices[index]).kind in ("top", "bottom", "cup", "cap"):
                continue
            elif kind == "dot":
                if vertex.kind != "spider" or index not in self.arranged.crossed:
                    continue
                start, stop, item = 4 * y[index], 4 * y[index], (self.first + 3 * index + 1, half, half, 0)
            else:
                start, stop = (
                    4 * (y[index] - sizes[index].above - pad) - 1,
                    4 * (y[index] + sizes[index].below + pad) + 1,
                )
                if not vertex.ins and not vertex.outs:
                    start, stop = -1, 4 * y[BOTTOM]
                outer, inner = (metrics.clearance, metrics.margin - half) if vertex.kind in SOLID else (half, -half)
                if kind == "left":
                    item = self.first + 3 * index, outer, inner, -half
                else:
                    item = self.first + 3 * index + 2, inner, outer, 0
            events += (start, False, len(items)), (stop, True, len(items))
            items.append(_Extent(*item))
        present: list[int] = []
        for _, ending, rank in sorted(events):
            at = bisect_left(present, rank)
            if ending:
                del present[at]
                continue
            present.insert(at, rank)
            for a, b in pairwise([items[near] for near in present[max(at - 1, 0) : at + 2]]):
                self.demands.append((a.unknown, b.unknown, max(a.right + b.left, a.label)))
        for item in items:
            self.demands += (
                (_LEFT_EDGE, item.unknown, item.left),
                (item.unknown, _RIGHT_EDGE, max(item.right, item.label)),
            )

    def solve(self, y: Sequence[int], kept: Mapping[int, Spot]) -> tuple[list[int], list[int], int]:
        """Return the x of each strand, that of each vertex, and the width.

        The answer lies midway between everything packed to the left and everything packed to the right.
        """
        self._neighbours(y)
        roots = [*map(self._find, range(len(self.same))), len(self.same), len(self.same) + 1]
        forward: Edges = [[] for _ in roots]
        backward: Edges = [[] for _ in roots]
        for a, b, distance in self.demands:
            forward[roots[a]].append((roots[b], distance))
            backward[roots[b]].append((roots[a], distance))
        pull = [0] * len(roots)
        for unknown, weight in self.pulls:
            pull[roots[unknown]] += weight
        order = in_order(forward)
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
        return x[: self.first], x[self.first + 1 : -2 : 3], low[_RIGHT_EDGE]

    def _hold(
        self, forward: Edges, backward: Edges, order: list[int], roots: list[int], kept: Mapping[int, Spot]
    ) -> tuple[list[int], set[int]]:
        """Pack to the left, but leave solid nodes where they were, and then any others that still fit there."""
        least, fixed = [0] * len(roots), {roots[_LEFT_EDGE], roots[_RIGHT_EDGE]}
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
        low = longest_paths(forward, order, least)
        if not wishes:
            return low, fixed
        width, low[_RIGHT_EDGE] = low[_RIGHT_EDGE], low[_RIGHT_EDGE] + max(wishes.values())
        high, low[_RIGHT_EDGE] = _limits(backward, order, low, fixed), width
        for at in order:
            if at in wishes and at not in fixed and low[at] <= wishes[at] <= high[at]:
                low[at] = wishes[at]
                fixed.add(at)
            for target, distance in forward[at]:
                low[target] = max(low[target], low[at] + distance)
        return low, fixed


def _limits(backward: Edges, order: list[int], low: list[int], fixed: set[int]) -> list[int]:
    """Pack to the right whatever is not fixed."""
    most = [-(low[at] if at in fixed else low[_RIGHT_EDGE]) for at in range(len(low))]
    return [-x for x in longest_paths(backward, order[::-1], most)]

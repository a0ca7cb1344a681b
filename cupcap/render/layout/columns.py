"""The x of each strand, which runs straight down, and of each vertex, which stretches to reach its legs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise, permutations
from typing import NamedTuple

from cupcap.render.layout.constraints import SOLID, Edges, Size, Spot, in_order, longest_paths, push
from cupcap.render.layout.sketch import BOTTOM, UNSEEN, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics

# The last two unknowns.
_RIGHT_EDGE, _LEFT_EDGE = -2, -1
# At a spider's own height its inputs end, its dot passes and its outputs start, each an instant after the last.
_INSTANT = 0.25
# How many times further one leg of a spider may reach than the leg opposite.
_LOPSIDED = 3


class _Extent(NamedTuple):
    """A strand, a dot or a side of a vertex: the heights that it spans, and the room that it wants at each side."""

    unknown: int
    top: float
    bottom: float
    left: int
    right: int
    label: int = 0
    """How far off a strand's type keeps whatever is on its right, other than a side that `closes` round it."""
    closes: bool = False


def columns_of(
    arranged: Arrangement,
    sizes: Sequence[Size],
    labels: Sequence[int],
    metrics: Metrics,
    y: Sequence[int],
    kept: Mapping[int, Spot],
) -> tuple[list[int], list[int], int]:
    """Return the x of each strand, that of each vertex, and the width.

    A dot that comes out far nearer to one of its middle legs than to the other is then put on that leg.
    """
    spiders = {index: vertex for index, vertex in enumerate(arranged.sketch.vertices) if vertex.kind == "spider"}
    columns, x, width = _Columns(arranged, sizes, labels, metrics, kept, set()).solve(y)
    lopsided = {
        (index, near)
        for index in spiders
        for legs in (spiders[index].ins, spiders[index].outs)
        for near, far in permutations(_middle(legs), 2)
        if abs(columns[near] - x[index]) <= min(metrics.pitch, abs(columns[far] - x[index]) / _LOPSIDED)
    }
    if lopsided:
        return _Columns(arranged, sizes, labels, metrics, kept, lopsided).solve(y)
    return columns, x, width


def _apart(a: _Extent, b: _Extent) -> tuple[int, int, int]:
    """Return the demand that keeps two neighbours clear of each other."""
    distance = a.right + b.left
    return a.unknown, b.unknown, a.label if a.label > distance and not b.closes else distance


def _middle(legs: list[int]) -> list[int]:
    """Return the middle leg, or the middle two."""
    return legs[(len(legs) - 1) // 2 : len(legs) // 2 + 1]


class _Columns:
    """The demands on the x of each strand and vertex. `upright` pairs spiders with the legs that their dots are on."""

    def __init__(
        self,
        arranged: Arrangement,
        sizes: Sequence[Size],
        labels: Sequence[int],
        metrics: Metrics,
        kept: Mapping[int, Spot],
        upright: Set[tuple[int, int]],
    ) -> None:
        self.arranged, self.sizes, self.labels, self.metrics, self.upright = arranged, sizes, labels, metrics, upright
        self.vertices, self.kept = arranged.sketch.vertices, kept
        self.held = {strand for index in kept for strand in self.vertices[index].ins}
        half = metrics.pitch // 2
        beside = metrics.indent + metrics.clearance - half
        self.reaches = [max(half, label + beside) if label else half for label in labels]
        """How much room each strand needs on its right, for its type."""
        # The unknowns are the strands, and then each vertex's left side, centre and right side.
        self.first = len(arranged.sketch.wires)
        self.same = list(range(self.first + 3 * len(self.vertices)))
        self.demands: list[tuple[int, int, int]] = []
        self.pulls: list[tuple[int, int]] = []
        for index, vertex in enumerate(self.vertices):
            if index > BOTTOM and vertex.kind != "dissolved":
                self._shape(index, vertex)
        jogs = {vertex.ins[0]: index for index, vertex in enumerate(self.vertices) if vertex.kind == "jog"}
        for strand, index in jogs.items():
            # Of two jogs in one wire, the first need not move it unless it crosses something.
            if (onward := self.vertices[index].outs[0]) in jogs and index not in arranged.plane.crossed:
                self._align(strand, onward)

    def _unknowns(self, index: int) -> range:
        return range(self.first + 3 * index, self.first + 3 * index + 3)

    def _find(self, unknown: int) -> int:
        while (parent := self.same[unknown]) != unknown:
            self.same[unknown] = unknown = self.same[parent]
        return unknown

    def _align(self, a: int, b: int) -> None:
        self.same[self._find(a)] = self._find(b)

    def _shape(self, index: int, vertex: Vertex) -> None:
        """Centre a vertex's legs on it, and keep both between its sides."""
        left, centre, right = self._unknowns(index)
        (side, _, _, shift, ports, reaches), wires = self.sizes[index], self.arranged.sketch.wires
        if vertex.kind in ("lid", "floor"):
            inner, passing = (vertex.outs, vertex.ins) if vertex.kind == "lid" else (vertex.ins, vertex.outs)
            for a, b in zip(inner[len(inner) - len(passing) - 1 : -1], passing, strict=True):
                self._align(a, b)
            self.demands += (inner[0], centre, side), (centre, inner[-1], side)
            self.pulls += (inner[0], 4), (inner[-1], -4)
            return
        self.demands += (left, centre, side - shift), (centre, right, side + shift)
        if ports:
            self._match_ports(centre, vertex.ins, ports[0])
            self._match_ports(centre, vertex.outs, ports[1])
            return
        if vertex.kind == "swap" or reaches:
            for a, b in zip(vertex.ins, vertex.outs, strict=True):
                self._align(a, b)
        if reaches:
            legs, gap = vertex.ins, 2 * self.metrics.clearance
            self.demands += (left, legs[0], reaches[0]), (legs[-1], right, reaches[-1])
            self.demands += [(legs[at], b, sum(reaches[at : at + 2]) + gap) for at, b in enumerate(legs[1:])]
            self.pulls += (legs[0], 8), (legs[-1], -8)
            self._align(legs[0], centre)
            return
        for legs in (vertex.ins, vertex.outs) if vertex.kind != "jog" else ():
            if not legs:
                continue
            pitch = self.metrics.pitch // 2 + max(map(self.reaches.__getitem__, legs[:-1]), default=0)
            half, weight = (pitch + 1) // 2, 8 if vertex.kind in SOLID else 1
            if legs is vertex.ins and self._is_off_centre(index, vertex):
                self.demands += (legs[0], centre, half), (centre, legs[-1], half)
                self.pulls += (legs[0], 1), (legs[-1], -1)
                continue
            self.demands += [(a, b, 2 * half) for a, b in pairwise(legs)]
            middle = _middle(legs)
            if under := [leg for leg in middle if len(middle) == 1 or (index, leg) in self.upright]:
                self._align(under[0], centre)
            else:
                self.demands += (middle[0], centre, half), (centre, middle[1], half)
            if (outer := len(legs) // 2) and wires[legs[0]] != UNSEEN:
                self.pulls += [(leg, weight) for leg in legs[:outer]] + [(leg, -weight) for leg in legs[-outer:]]

    def _match_ports(self, centre: int, legs: Sequence[int], ports: Sequence[int]) -> None:
        """Put legs in line with the wires that they run on into, or else further out."""
        for (a_port, a), (b_port, b) in pairwise(sorted([*zip(ports, legs, strict=True), (0, centre)])):
            if a_port == b_port:
                self._align(a, b)
            else:
                self.demands.append((a, b, b_port - a_port))
        self.pulls += [(leg, 8 if port < 0 else -8) for port, leg in zip(ports, legs, strict=True) if port]

    def _is_off_centre(self, index: int, vertex: Vertex) -> bool:
        """Whether a vertex may be anywhere among its inputs: to pass between wires, or to feed a box that stays."""
        if index in self.arranged.plane.crossed:
            return bool(vertex.outs) or len(vertex.ins) % 2 == 0
        return vertex.kind == "spider" and len(vertex.ins) > 2 and not self.held.isdisjoint(vertex.outs)

    def _extents(self, y: Sequence[int]) -> Iterator[_Extent]:
        """Yield what takes up room, from left to right."""
        metrics, vertices = self.metrics, self.vertices
        starts, ends = self.arranged.sketch.producers(), self.arranged.sketch.consumers()
        half, pad = metrics.pitch // 2, metrics.step // 2
        for kind, index in self.arranged.plane.order():
            if kind == "strand":
                upper, lower = starts[index], ends[index]
                top = y[upper] - pad - _INSTANT if vertices[upper].kind == "cap" else y[upper] + _INSTANT
                bottom = y[lower] + pad + _INSTANT if vertices[lower].kind == "cup" else y[lower] - _INSTANT
                label = self.labels[index] and metrics.indent + self.labels[index] + metrics.clearance
                is_wall = self.arranged.sketch.wires[index] == UNSEEN
                room = (metrics.wall, metrics.wall) if is_wall else (half, self.reaches[index])
                yield _Extent(index, top, bottom, *room, label)
                continue
            vertex = vertices[index]
            if vertex.kind in ("top", "bottom", "cup", "cap", "through") or (kind == "dot" and vertex.kind != "spider"):
                continue
            size, (left, centre, right) = self.sizes[index], self._unknowns(index)
            if kind == "dot":
                if index in self.arranged.plane.crossed:
                    yield _Extent(centre, y[index], y[index], half + size.side, half + size.side)
            else:
                top, bottom = y[index] - size.above - pad - _INSTANT, y[index] + size.below + pad + _INSTANT
                if not vertex.ins and not vertex.outs:
                    top, bottom = 0, y[BOTTOM]
                outer, inner = (metrics.clearance, metrics.margin - half) if vertex.kind in SOLID else (half, -half)
                if vertex.kind in ("lid", "floor"):
                    outer, inner = metrics.wall, -metrics.wall
                if kind == "left":
                    yield _Extent(left, top, bottom, outer, inner)
                else:
                    yield _Extent(right, top, bottom, inner, outer, closes=True)

    def _keep_apart(self, extents: Sequence[_Extent]) -> None:
        """Go down the picture, and keep each thing clear of those that are beside it at some height."""
        events = [(extent.top, False, rank) for rank, extent in enumerate(extents)]
        events += [(extent.bottom, True, rank) for rank, extent in enumerate(extents)]
        present: list[int] = []
        demands = self.demands
        for _, ending, rank in sorted(events):
            at = bisect_left(present, rank)
            if ending:
                del present[at]
                if 0 < at < len(present):
                    demands.append(_apart(extents[present[at - 1]], extents[present[at]]))
                continue
            # What has a neighbour is kept from the edge by that.
            new, is_last = extents[rank], at == len(present)
            demands.append(_apart(extents[present[at - 1]], new) if at else (_LEFT_EDGE, new.unknown, new.left))
            if not is_last:
                demands.append(_apart(new, extents[present[at]]))
            if new.label or is_last:
                demands.append((new.unknown, _RIGHT_EDGE, max(new.right, new.label)))
            present.insert(at, rank)

    def solve(self, y: Sequence[int]) -> tuple[list[int], list[int], int]:
        """Meet the demands, midway between everything packed to the left and everything packed to the right."""
        self._keep_apart(list(self._extents(y)))
        roots = [*map(self._find, range(len(self.same))), len(self.same), len(self.same) + 1]
        forward: Edges = [[] for _ in roots]
        backward: Edges = [[] for _ in roots]
        for a, b, distance in self.demands:
            forward[roots[a]].append((roots[b], distance))
            backward[roots[b]].append((roots[a], distance))
        pull = [0] * len(roots)
        for unknown, weight in self.pulls:
            pull[roots[unknown]] += weight
        order = [at for at in in_order(forward) if roots[at] == at]
        low, fixed = self._hold(forward, order, roots)
        high = _limits(backward, order, low, fixed)
        left, right = low[:], high[:]
        for at in reversed(order):
            if pull[at] >= 0 and at not in fixed and forward[at]:
                left[at] = min([left[target] - distance for target, distance in forward[at]])
        for at in order:
            if pull[at] <= 0 and at not in fixed and backward[at]:
                right[at] = max([right[source] + distance for source, distance in backward[at]])
        x = [(left[root] + right[root]) // 2 for root in roots]
        if self.arranged.sketch.row and any(vertex.kind == "box" for vertex in self.vertices):
            self._narrow_boxes(x, forward, backward, roots, pull, fixed)
            x = [x[root] for root in roots]
        if self.kept:
            x = self._drawn_in(x, forward, backward, [at for at in order if at not in fixed], roots, pull)
        centres = x[self.first + 1 : _RIGHT_EDGE : 3]
        for index, vertex in enumerate(self.vertices):
            if vertex.kind in ("cup", "cap", "jog"):
                centres[index] = sum(x[strand] for strand in (vertex.ins + vertex.outs)[:2]) // 2
        return x[: self.first], centres, low[_RIGHT_EDGE]

    def _narrow_boxes(
        self, x: list[int], forward: Edges, backward: Edges, roots: list[int], pull: list[int], fixed: set[int]
    ) -> None:
        """Bring in the outer legs of boxes that have stretched, with whatever is in their way."""
        sides = [legs for v in self.vertices if v.kind == "box" for legs in (v.ins, v.outs) if len(legs) > 1]
        spans = [(roots[legs[0]], roots[legs[-1]], (len(legs) + 1) * self.metrics.pitch) for legs in sides]
        lefts: dict[int, list[int]] = {}
        rights: dict[int, list[int]] = {}
        for left, right, _ in spans:
            lefts.setdefault(right, []).append(left)
            rights.setdefault(left, []).append(right)
        for left, right, most in spans:
            if x[right] - x[left] > most:
                push(x, forward, lefts, left, 1, pull, fixed)
                push(x, backward, rights, right, -1, pull, fixed)

    def _drawn_in(
        self, x: list[int], forward: Edges, backward: Edges, free: list[int], roots: list[int], pull: list[int]
    ) -> list[int]:
        """Draw the outputs of spiders in towards their dots. Nodes that stay in place leave them room to stray."""
        legs, slack = set(), set()
        for index, vertex in enumerate(self.vertices):
            left, centre, right = self._unknowns(index)
            if vertex.kind == "spider":
                legs |= {roots[leg] for leg in vertex.outs} - {roots[centre]}
                slack |= {left, right}
            elif vertex.kind in ("cup", "cap", "through"):
                slack |= {left, right, *[centre] * (vertex.kind != "through")}
        for at in free:
            if backward[at] and (at in slack or (at in legs and pull[at] < 0)):
                x[at] = max(x[source] + distance for source, distance in backward[at])
        for at in reversed(free):
            if forward[at] and (at in slack or (at in legs and pull[at] > 0)):
                x[at] = min(x[target] - distance for target, distance in forward[at])
        return [x[root] for root in roots]

    def _hold(self, forward: Edges, order: list[int], roots: list[int]) -> tuple[list[int], set[int]]:
        """Pack to the left, but leave nodes where they were."""
        least, fixed = [0] * len(roots), {roots[_LEFT_EDGE], roots[_RIGHT_EDGE]}
        for index, spot in self.kept.items():
            vertex, centre = self.vertices[index], self._unknowns(index)[1]
            legs = *zip(vertex.ins, spot.ins, strict=False), *zip(vertex.outs, spot.outs, strict=False)
            for unknown, x in (centre, spot.x), *legs:
                least[roots[unknown]] = max(least[roots[unknown]], x)
                fixed.add(roots[unknown])
        return longest_paths(forward, order, least), fixed


def _limits(backward: Edges, order: list[int], low: list[int], fixed: set[int]) -> list[int]:
    """Pack to the right whatever is not fixed."""
    most = [-(low[at] if at in fixed else low[_RIGHT_EDGE]) for at in range(len(low))]
    return [-x for x in longest_paths(backward, order[::-1], most)]

"""The paths of wires: straight down each strand, and round the bends at its ends."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from math import copysign
from typing import NamedTuple

from cupcap.render.layout.constraints import SOLID, Size
from cupcap.render.layout.sketch import UNSEEN, Sketch
from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, Point, line, slide, turn

_PASSING = frozenset({"cup", "cap", "jog", "through", "lid", "floor"})


class Routes(NamedTuple):
    """A placed sketch. `clear` is the height in which each cup and cap may bend."""

    sketch: Sketch
    sizes: Sequence[Size]
    columns: Sequence[int]
    x: Sequence[int]
    y: Sequence[int]
    clear: Sequence[int]
    metrics: Metrics

    def strands(self, short_of: Container[int] = ()) -> dict[int, list[Point]]:
        """Return the path of each strand that is drawn, from top to bottom, but for its bends at some vertices."""
        paths: dict[int, list[Point]] = {}
        wires = self.sketch.wires
        for index, vertex in enumerate(self.sketch.vertices):
            for leg, strand in enumerate(vertex.outs):
                if wires[strand] != UNSEEN:
                    start = self.leg(index, vertex.outs, leg, 1)
                    paths[strand] = start[:1] if index in short_of else start[::-1]
        for index, vertex in enumerate(self.sketch.vertices):
            for leg, strand in enumerate(vertex.ins):
                if strand in paths:
                    end = self.leg(index, vertex.ins, leg, -1)
                    paths[strand] += line(paths[strand][-1], end[0])[1:] + ([] if index in short_of else end[1:])
        return paths

    def leg(self, index: int, legs: Sequence[int], leg: int, down: int) -> list[Point]:
        """Return the path from where a strand is straight to where it meets a vertex."""
        vertex, size = self.sketch.vertices[index], self.sizes[index]
        x, (cx, cy) = self.columns[legs[leg]], (self.x[index], self.y[index])
        if vertex.kind in ("top", "bottom", "through", "lid", "floor", "state", "effect"):
            return [(x, cy)]
        height = size.below if down > 0 else size.above
        if vertex.kind in SOLID:
            return [(x, cy + down * height)]
        if self.metrics.square:
            return line((x, cy + down * height), (cx, cy + down * height), (cx, cy))
        if vertex.kind == "swap" or (vertex.kind == "jog" and abs(x - cx) <= 2 * height):
            if down > 0:
                return [(x, cy + height)]
            return _crossing((x, cy - height), (self.columns[vertex.outs[-1 - leg]], cy + height))
        if x == cx:
            return [(x, cy)]
        if vertex.kind == "spider":
            return self._spoke(index, legs, x, down * height, vertex.ins if down > 0 else vertex.outs)
        if vertex.kind != "jog":
            height = round(min(max(height, min(self.clear[index], 2 * self.metrics.bend - 2)), 1.25 * abs(x - cx)))
        return _corner(x, cy + down * height, cx, cy, 1.7)

    def _spoke(self, index: int, legs: Sequence[int], x: int, rise: int, opposite: Sequence[int]) -> list[Point]:
        """Return the path by which a spider's leg reaches the dot from `rise` below it, clear of the other legs."""
        cx, cy = self.x[index], self.y[index]
        side = 1 if x > cx else -1
        widest = side * (self.columns[legs[-1] if x > cx else legs[0]] - cx)
        rival = side * (self.columns[opposite[-1] if x > cx else opposite[0]] - cx) if opposite else 0
        # Legs above and below a dot must not run together, so one comes in level only if it is much the longer.
        crowded = widest <= 2.5 * rival
        if abs(x - cx) == widest and not crowded:
            return self._level(x, cy + rise, cx, cy)
        if widest <= (4 if len(legs) <= 3 else 2) * abs(rise):
            # The nearer a leg, the steeper it comes in.
            slope = min(1.4 - abs(x - cx) / widest, 1)
            return [(x, cy + rise), (x, cy + 0.45 * rise), ((x + cx) / 2, cy + 0.5 * slope * rise), (cx, cy)]
        # Long legs would be too flat to tell apart, so each runs at its own level until it is near the dot.
        middle, past = (find(legs, cx, key=self.columns.__getitem__) for find in (bisect_left, bisect_right))
        leg = bisect_left(legs, x, key=self.columns.__getitem__)
        further, beside = (len(legs) - 1 - leg, len(legs) - past) if x > cx else (leg, middle)
        level, near = (
            cy + rise * (further + crowded) / (beside + crowded),
            side * min(abs(x - cx) // 2, abs(rise), max(4 * self.metrics.bend, abs(rise) // 2)),
        )
        dive = [(cx + near / 2, level), (cx + near / 4, (level + cy) / 2), (cx, cy)]
        return self._level(x, cy + rise, cx + near, level) + dive

    def _level(self, x: float, y: float, cx: float, cy: float) -> list[Point]:
        """Bring a spider's leg round a corner that is no larger for being one of many."""
        most = 2 * self.metrics.bend
        start = max(cy - most, min(y, cy + most))
        return line((x, y), (x, start))[:-1] + _corner(x, start, cx, cy, min(3.2, 1.6 * most / (abs(start - cy) or 1)))

    def has_straight_leads(self) -> bool:
        """Whether every leg that runs on into a diagram within its vertex is in line with the wire there."""
        return all(
            self.columns[leg] == x + port
            for vertex, size, x in zip(self.sketch.vertices, self.sizes, self.x, strict=True)
            if size.ports
            for leg, port in zip(vertex.ins + vertex.outs, [*size.ports[0], *size.ports[1]], strict=True)
        )

    def leads(self, index: int, inside: Picture, left: float, top: float) -> Iterator[tuple[int, list[Point]]]:
        """Yield the paths from a vertex's legs to the open wires of the picture within it, whose origin is given."""
        vertex = self.sketch.vertices[index]
        for legs, ends, down in (vertex.ins, inside.inputs, -1), (vertex.outs, inside.outputs, 1):
            for leg, (x, y) in enumerate(sorted(ends)):
                start, (end,) = (left + x, top + y), self.leg(index, legs, leg, down)
                if start[0] == end[0]:
                    yield legs[leg], line(start, end)
                elif self.metrics.square:
                    # A leg is never further in than its wire, so the outermost turns first.
                    level = start[1] + down * (leg + 1 if end[0] < start[0] else len(legs) - leg)
                    yield legs[leg], line(start, (start[0], level), (end[0], level), end)
                else:
                    yield legs[leg], slide(start, end)

    def join(self, paths: dict[int, list[Point]]) -> Iterator[tuple[list[int], list[Point]]]:
        """Run paths together through cups, caps, jogs and outlines. Yield each long path after its strands."""
        # An end of a strand is twice its number, and one more for its lower end.
        onward: dict[int, int] = {}
        for vertex in self.sketch.vertices:
            if vertex.kind in _PASSING or vertex.kind == "swap":
                ins = [2 * strand + 1 for strand in vertex.ins if strand in paths]
                outs = [2 * strand for strand in vertex.outs if strand in paths]
                ends = ins + (outs[::-1] if vertex.kind == "swap" else outs)
                for a, b in zip(ends[: len(ends) // 2], ends[len(ends) // 2 :], strict=True):
                    onward[a], onward[b] = b, a
        left = dict(paths)
        loose = [end for strand in paths for end in (2 * strand, 2 * strand + 1) if end not in onward]
        for end in [*loose, *(2 * strand for strand in paths)]:
            strands, whole = [], list[Point]()
            while end // 2 in left:
                strands.append(end // 2)
                whole = _extend(whole, left.pop(end // 2)[:: -1 if end % 2 else 1])
                end = onward.get(end ^ 1, end)
            if whole:
                yield strands, whole


def _crossing(start: Point, end: Point) -> list[Point]:
    """Cross to another column. If that is far, run level and cross in the middle, so that the angle is still clear."""
    (x, top), (to_x, bottom) = start, end
    if abs(to_x - x) <= 2 * (bottom - top):
        return slide(start, end)
    middle, quarter = (x + to_x) / 2, (bottom - top) / 4
    half, upper, lower = copysign(1.5 * quarter, to_x - x), top + quarter, bottom - quarter
    across = [(middle, upper), (middle, lower)]
    return _corner(x, top, middle - half, upper, 2) + across + _corner(to_x, bottom, middle + half, lower, 2)[::-1]


def _corner(x: float, y: float, cx: float, cy: float, flattest: float) -> list[Point]:
    """Turn from going straight up or down at (x, y) to going sideways at (cx, cy)."""
    reach = max(-flattest * abs(cy - y), min(cx - x, flattest * abs(cy - y)))
    turned = (cx if reach == cx - x else x + round(reach), cy)
    return turn((x, y), turned) + line(turned, (cx, cy))[1:]


def _extend(path: list[Point], more: list[Point]) -> list[Point]:
    """Add to a path, and make one line of two that are in line."""
    if len(path) > 1 and len(more) > 1:
        a, b, c = path[-4], path[-1], more[3]
        straight = path[-3:-1] == [a, b] and more[1:3] == [b, c]
        if straight and (a[0] == b[0] == c[0] or a[1] == b[1] == c[1]):
            path[-2:] = c, c
            more = more[3:]
    path += more[1:] if path else more
    return path

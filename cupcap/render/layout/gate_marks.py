"""Gates in the notation of circuits: a mark on each wire, and a line that links them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from cupcap.render.layout.constraints import Size
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Point, line


def gate_size(marks: Sequence[str], box: Size, metrics: Metrics) -> Size:
    """Return the room for a gate, given that for a box round its name. Every wire has as much as a box would need."""
    reaches = [
        max(metrics.box, -(-box.side // len(legs)) if mark == "box" else 0) for mark, legs in _runs(marks) for _ in legs
    ]
    half = box.above if "box" in marks else max(metrics.disc, 1)
    return Size(0, half, half, reaches=reaches)


def gate_shapes(marks: Sequence[str], xs: Sequence[int], y: int, size: Size, metrics: Metrics) -> Iterator[DrawnShape]:
    """Yield the marks from left to right. Neighbouring wires share their box."""
    for mark, legs in _runs(marks):
        x, reach = xs[legs[0]], size.reaches[legs[0]]
        if mark == "box":
            yield DrawnShape("box", x - reach, y - size.above, xs[legs[-1]] + reach, y + size.below)
        elif mark != "wire":
            radius = {"target": metrics.disc * 6 // 5, "cross": metrics.disc * 4 // 5}.get(mark, metrics.dot)
            yield DrawnShape(mark, x - radius, y - radius, x + radius, y + radius)


def gate_links(shapes: Sequence[DrawnShape], y: int) -> Iterator[list[Point]]:
    """Yield the line from each mark to the next."""
    for a, b in pairwise(shapes):
        start = a.right if a.kind == "box" else (a.left + a.right) // 2
        yield line((start, y), (b.left if b.kind == "box" else (b.left + b.right) // 2, y))


def _runs(marks: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    for _, run in groupby(range(len(marks)), lambda leg: marks[leg] == "box" or (leg,)):
        legs = list(run)
        yield marks[legs[0]], legs

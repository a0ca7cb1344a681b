"""Folding a picture that is too wide into rows, and parting one that is too tall.

A wire that is cut has the same tag at both of its ends: a number at a fold, and a letter at a parting.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil, inf
from string import ascii_lowercase
from typing import NamedTuple

from cupcap.render.metrics import Metrics
from cupcap.render.picture import Label, Picture, Point, Wire, collage, line, slide
from cupcap.render.runs import plain
from cupcap.render.themes import BACKDROPS

# What it costs to cut each thing, to start a row, and to leave a whole row empty or overfill it by a point.
_LEVEL, _SLANT, _BORDER, _OUTLINE, _SOLID, _NAMES, _LABEL = 12, 5000, 1500, 1500, 4000, 20_000, 10**9
_ROW, _EMPTY, _OVERFULL = 400, 150, 10_000
# One place in this many points is considered for a cut.
_GRAIN = 4
# If more wires than this only pass through a row, they skip it, and their numbers say where they come back.
_MOST_PASSING = 4

_WIRES = ("", "closed", "link")
_Curve = tuple[Point, Point, Point, Point]


class _Piece(NamedTuple):
    """What one row has of a wire. At each end it is cut at the row's left (-1), at its right (1), or not at all."""

    wire: Wire
    sides: tuple[int, int]
    source: int


def folded(picture: Picture, width: float, metrics: Metrics, indent: float = 0, first: int = 1) -> list[Picture]:
    """Return rows no wider than `width`, unless one label is. The first leaves room for an `indent`.

    The cut wires are numbered from `first`.
    """

    def tag(count: int) -> Label:
        return metrics.label("tag", plain(str(first + count)), 0, 0)

    # A row comes out a little wider than was reckoned if it has long numbers, or a shape at its very end.
    for longest in "00", "0000":
        cuts = _cuts(picture, width, 2 * metrics.step + metrics.width(plain(longest), "tag") + metrics.indent, indent)
        if not cuts:
            return [picture]
        # Wires that run along a row are what it shows, as an idle qubit's is.
        rows = _rows(picture, cuts, tag, metrics, skips=not metrics.sideways)
        if max(rows[0].width + indent, *(row.width for row in rows)) <= width:
            break
    return [_squeezed(row, metrics) for row in rows]


def parted(picture: Picture, height: float, metrics: Metrics, narrows: bool = False) -> list[Picture]:
    """Return pieces no taller than `height`, unless one label is. Wires stay in their columns, unless it `narrows`."""
    lying = _transposed(picture)
    cuts = _cuts(lying, height, 2 * metrics.step + metrics.line)
    if not cuts:
        return [picture]

    def tag(count: int) -> Label:
        return _on_end(metrics.label("tag", plain(_letters(count)), 0, 0))

    rows = _rows(lying, cuts, tag, metrics, skips=narrows)
    return [_transposed(_squeezed(row, metrics) if narrows else row._replace(height=picture.width)) for row in rows]


def _letters(count: int) -> str:
    more, last = divmod(count, len(ascii_lowercase))
    return (_letters(more - 1) if more else "") + ascii_lowercase[last]


def _on_end(label: Label) -> Label:
    """Reflect the room that a label takes in the diagonal. Its length then stands for its size."""
    left, right = label.y - label.size / 2, label.y + label.size / 2
    return label._replace(left=left, right=right, y=(label.left + label.right) / 2, size=label.right - label.left)


def _transposed(picture: Picture) -> Picture:
    lines = picture._replace(labels=[]).mapped(picture.height, picture.width, lambda point: (point[1], point[0]))
    return lines._replace(labels=[*map(_on_end, picture.labels)])


def _rows(
    picture: Picture, cuts: list[float], tag: Callable[[int], Label], metrics: Metrics, skips: bool = False
) -> list[Picture]:
    """Deal a picture out among rows. `tag` gives the label, at the origin, of each cut wire in turn."""
    rows = [Picture(0, 0, [], [], []) for _ in range(len(cuts) + 1)]
    wires = list(picture.wires)
    for shape in picture.shapes:
        if (row := bisect_right(cuts, shape.left)) == bisect_right(cuts, shape.right):
            rows[row].shapes.append(shape)
        else:
            wires.append(Wire(shape.points, tone="outline" if shape.kind in ("outline", "hole") else "edge"))
    for label in picture.labels:
        rows[bisect_right(cuts, (label.left + label.right) / 2)].labels.append(label)
    pieces: list[list[_Piece]] = [[] for _ in rows]
    for source, wire in enumerate(wires):
        for row, points, sides in _split(wire, cuts):
            pieces[row].append(_Piece(wire._replace(points=points), sides, source))
    pieces = [*map(_without_passing, pieces)] if skips else pieces
    numbers: dict[tuple[int, float], int] = {}

    def tag_of(source: int, y: float) -> Label:
        return tag(numbers.setdefault((source, y), len(numbers)))

    ends = zip([inf, *cuts], [*cuts, -inf], strict=True)
    return [_finished(*row, tag_of, metrics) for row in zip(rows, pieces, ends, strict=True)]


def _is_level(curve: _Curve) -> bool:
    return curve[0][1] == curve[1][1] == curve[2][1] == curve[3][1]


def _anchor(curve: _Curve) -> float | None:
    """A curve is never cut. It goes to the row of its steeper end, so that the cut is where the wire is level."""
    start, a, b, end = curve
    if b[1] == end[1] and b != end:
        return start[0]
    return end[0] if a[1] == start[1] and a != start else None


def _middle(curve: _Curve) -> float:
    return (curve[0][0] + curve[3][0]) / 2 if (anchor := _anchor(curve)) is None else anchor


def _cuts(picture: Picture, width: float, margin: int, indent: float = 0) -> list[float]:
    """Choose the cuts that cost least in all. A cut at `x + 0.5` is called `x` here."""
    count = ceil(picture.width) + 1
    changes, near, far = [0] * (count + 1), list(range(count)), list(range(1, count + 1))

    def charge(left: float, right: float, cost: int) -> range:
        span = range(max(round(left), 0), min(round(right), count))
        changes[span.start] += cost * bool(span)
        changes[span.stop] -= cost * bool(span)
        return span

    for label in picture.labels:
        charge(label.left, label.right, _LABEL)
    # A row with no wire would part names from what they name.
    charge(0, min((x for wire in picture.wires for x, _ in wire.points), default=0), _NAMES)
    for shape in picture.shapes:
        cost = _BORDER if shape.kind in BACKDROPS else _OUTLINE if shape.kind == "outline" else _SOLID
        charge(shape.left - 1, shape.right + 1, cost)
    for curve in (curve for wire in picture.wires if wire.tone != "changing" for curve in wire.curves()):
        left, right = sorted((curve[0][0], curve[3][0]))
        if _is_level(curve):
            charge(left, right, _LEVEL)
            continue
        middle = _middle(curve)
        for x in charge(left, right, _SLANT if _anchor(curve) is None else _LEVEL + 2):
            if middle <= x:
                far[x] = max(far[x], ceil(right))
            else:
                near[x] = min(near[x], int(left))
    costs = list(accumulate(changes))
    places = (min(range(x, min(x + _GRAIN, count - 1)), key=costs.__getitem__) for x in range(1, count - 1, _GRAIN))
    stops = [0, *(x for x in places if costs[x] < _LABEL), count - 1]
    best: list[tuple[float, int]] = [(0, 0)]
    for last, stop in enumerate(stops[1:], 1):
        right, cost = (picture.width, 0) if last == len(stops) - 1 else (far[stop] + margin, costs[stop])
        choices: list[tuple[float, int]] = []
        for first in reversed(range(last)):
            spare = width - right + (near[stops[first]] - margin if first else -indent)
            if spare < 0 and choices:
                break
            fit = _EMPTY * (spare / width) ** 2 if spare >= 0 else -spare * _OVERFULL
            choices.append((best[first][0] + _ROW + cost + fit, first))
        best.append(min(choices))
    cuts, at = [], best[-1][1]
    while at:
        cuts.append(stops[at] + 0.5)
        at = best[at][1]
    return cuts[::-1]


def _split(wire: Wire, cuts: Sequence[float]) -> Iterator[tuple[int, list[Point], tuple[int, int]]]:
    """Yield the pieces of a wire, each after its row and before the sides at which it is cut."""
    start, end = wire.points[0], wire.points[-1]
    row, points, entry = bisect_right(cuts, start[0]), [start], 0
    parts = [(_middle(curve), list(curve)) for curve in wire.curves() if not _is_level(curve)]
    for x, path in [*parts, (end[0], [end])]:
        while (target := bisect_right(cuts, x)) != row:
            side = 1 if target > row else -1
            yield row, points or [(cuts[row - (side < 0)], path[0][1])], (entry, side)
            row, points, entry = row + side, [], -side
        points += line(points[-1], path[0])[1:] + path[1:] if points else path
    yield row, points, (entry, 0)


def _finished(
    row: Picture,
    pieces: Sequence[_Piece],
    cuts: tuple[float, float],
    tag_of: Callable[[int, float], Label],
    metrics: Metrics,
) -> Picture:
    """Lead the cut wires out to their tags at the sides, and move the row to the origin."""
    xs = [x for piece in pieces for x, _ in piece.wire.points]
    xs += [x for shape in row.shapes for x in (shape.left - metrics.indent, shape.right + metrics.indent)]
    xs += [x for label in row.labels for x in (label.left, label.right)]
    edges = {-1: min(cuts[0], *xs, cuts[1] if cuts[1] > 0 else inf), 1: max(cuts[1], *xs, -inf)}
    heights: dict[tuple[int, float], float] = {}
    for side in -1, 1:
        cut = {
            (piece.wire.points[end][1], piece.source)
            for piece in pieces
            for end in (0, -1)
            if piece.sides[end] == side and piece.wire.tone in _WIRES
        }
        lowest = -inf
        for y, source in sorted(cut):
            tag = tag_of(source, y)
            heights[side, y] = level = max(y, lowest + tag.size / 2)
            x, lowest = edges[side] + side * (2 * metrics.step + tag.right), level + tag.size / 2
            row.labels.append(tag._replace(left=x + tag.left, right=x + tag.right, y=level))
    for wire, sides, _ in pieces:
        points = wire.points
        for side in sides:
            points = points[::-1]
            if side:
                y, out = points[-1][1], edges[side] + side * (2 * metrics.step - metrics.indent)
                if (level := heights.get((side, y), y)) == y:
                    points += line(points[-1], (out, y))[1:]
                else:
                    points += line(points[-1], (edges[side], y))[1:]
                    points += [(x, y) for y, x in slide((y, edges[side]), (level, out))[1:]]
        if points[1:]:
            row.wires.append(wire._replace(points=points))
    xs = [x for wire in row.wires for x, _ in wire.points] + [x for tag in row.labels for x in (tag.left, tag.right)]
    left = min([edges[-1], *xs]) if cuts[0] < inf else 0
    return collage(max([edges[1], *xs]) - left + 1, 0, [(row, -left, 0)])


def _without_passing(pieces: list[_Piece]) -> list[_Piece]:
    """Leave out the wires that only pass through a row, if there are many, and with them their highlights."""
    level = [piece for piece in pieces if any(piece.sides) and len({y for _, y in piece.wire.points}) == 1]
    passing = [piece for piece in level if all(piece.sides) and piece.wire.tone in _WIRES]
    if len(passing) <= _MOST_PASSING:
        return pieces
    heights = {piece.wire.points[0][1] for piece in passing}
    lit = [piece for piece in level if piece.wire.tone == "changing" and piece.wire.points[0][1] in heights]
    skipping = {id(piece) for piece in passing + lit}
    return [piece for piece in pieces if id(piece) not in skipping]


def _squeezed(row: Picture, metrics: Metrics) -> Picture:
    """Take out the heights at which wires only run straight up or down."""
    spans = [(label.y - label.size / 2 - 1, label.y + label.size / 2 + 1) for label in row.labels]
    for shape in row.shapes:
        is_hollow = shape.kind in BACKDROPS or shape.kind == "outline"
        spans += [(shape.top, shape.top), (shape.bottom, shape.bottom)] if is_hollow else [(shape.top, shape.bottom)]
    ends = [wire.points[end][1] for wire in row.wires for end in (0, -1)]
    for curve in (curve for wire in row.wires for curve in wire.curves()):
        if len({x for x, _ in curve}) > 1:
            spans.append((min(y for _, y in curve), max(y for _, y in curve)))
    bands: list[list[float]] = []
    for top, bottom in sorted(spans + [(y, y) for y in ends]):
        if bands and top <= bands[-1][1] + metrics.line:
            bands[-1][1] = max(bands[-1][1], bottom)
        else:
            bands.append([top, bottom])
    if not bands:
        return row
    tops = [top for top, _ in bands]
    lifts = list(accumulate((b[0] - a[1] - metrics.line for a, b in pairwise(bands)), initial=tops[0]))

    def place(point: Point) -> Point:
        band = max(bisect_right(tops, point[1]) - 1, 0)
        return point[0], min(point[1], bands[band][1]) - lifts[band]

    return row.mapped(row.width, bands[-1][1] - lifts[-1], place)

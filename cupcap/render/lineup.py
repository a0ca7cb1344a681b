"""Pictures side by side with signs between them, wrapped to a width, and captions beneath."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, Runs, collage

# A sign that starts a line is at most this many lines of text below its top, so that it is on the first page.
_DEEPEST_SIGN = 16


class Tile(NamedTuple):
    """A picture in a row. A row may break before a sign, but never after one."""

    picture: Picture
    is_sign: bool = False
    more: Sequence[Picture] = ()
    """Its other rows, if it is folded."""


def sign(runs: Runs, metrics: Metrics, note: Runs = ()) -> Tile:
    """Return a sign such as `=`, with a note over it."""
    width = max(metrics.width(runs, "sign"), metrics.width(note, "note"))
    rise = metrics.line * 6 // 7 or 1 if note else 0
    labels = [metrics.label("sign", runs, width // 2, rise + metrics.line // 2)]
    if note:
        labels.append(metrics.label("note", note, width // 2, metrics.line // 2))
    return Tile(Picture(width, metrics.line + 2 * rise, [], [], labels), True)


def indent_of(tiles: Sequence[Tile], metrics: Metrics) -> float:
    """Return the room for any of the signs at the start of a line."""
    return max((tile.picture.width + metrics.margin for tile in tiles if tile.is_sign), default=0)


def lines_of(tiles: Sequence[Tile], metrics: Metrics, width: float) -> list[list[Picture]]:
    """Set tiles in lines no wider than `width`, unless one is wider alone. Later lines start at their sign.

    A folded tile has a line to itself, of several rows, of which only the first is indented.
    """
    pitches = [tile.picture.width + metrics.margin for tile in tiles]
    wraps = sum(pitches) - metrics.margin > width or any(tile.more for tile in tiles)
    indent = indent_of(tiles, metrics) if wraps else 0
    lines: list[list[Tile]] = [[]]
    x = indent
    for at, tile in enumerate(tiles):
        if tile.is_sign and lines[-1]:
            is_full = x + sum(pitches[at : at + 2]) - metrics.margin > width
            if is_full or lines[-1][-1].more or any(each.more for each in tiles[at + 1 : at + 2]):
                lines.append([])
                x = indent - pitches[at]
        lines[-1].append(tile)
        x += pitches[at]
    return [[_line(line, indent, metrics), *line[-1].more] for line in lines]


def _line(tiles: Sequence[Tile], indent: float, metrics: Metrics) -> Picture:
    """States are level with one another, and open wires reach the edges. Those that run across are level with signs."""
    middles = [_middle(picture) if metrics.sideways else picture.height // 2 for picture, *_ in tiles]
    middle = max(middles)
    height = middle + max(tile.picture.height - own for tile, own in zip(tiles, middles, strict=True))
    x, parts = max(indent - (tiles[0].picture.width + metrics.margin) * tiles[0].is_sign, 0), []
    for (picture, *_), own in zip(tiles, middles, strict=True):
        starts, ends = (picture.inputs, picture.outputs)[:: -1 if metrics.direction == "up" else 1]
        above = middle - own if starts or not ends else (height - picture.height) * (metrics.direction == "up")
        if tiles[0].is_sign and picture is tiles[0].picture and not metrics.square:
            above = min(above, _DEEPEST_SIGN * metrics.line)
        parts.append((picture.stretched(height, above), x, 0.0))
        x += picture.width + metrics.margin
    return collage(x - metrics.margin, height, parts)


def _middle(picture: Picture) -> float:
    """Return the height midway between the wires that reach the sides of a picture."""
    ends = [y for wire in picture.wires for x, y in (wire.points[0], wire.points[-1]) if not 0 < x < picture.width - 1]
    return (min(ends) + max(ends)) // 2 if ends else picture.height // 2


def row_of(tiles: Sequence[Tile], metrics: Metrics, width: float) -> Picture:
    """Return `lines_of` tiles as one picture."""
    return stacked([row for rows in lines_of(tiles, metrics, width) for row in rows], metrics.line)


def stacked(pictures: Sequence[Picture], gap: float) -> Picture:
    """Set pictures one under another, level at the left."""
    if len(pictures) == 1:
        return pictures[0]
    tops = list(accumulate((picture.height + gap for picture in pictures), initial=0.0))
    parts = [(picture, 0.0, top) for picture, top in zip(pictures, tops, strict=False)]
    return collage(max(picture.width for picture in pictures), tops[-1] - gap, parts)


def captioned(picture: Picture, caption: Picture, metrics: Metrics) -> Picture:
    """Centre one picture beneath another."""
    width, top = max(picture.width, caption.width), picture.height + metrics.step * 3 // 2
    parts = [(picture, (width - picture.width) // 2, 0.0), (caption, (width - caption.width) // 2, top)]
    return collage(width, top + caption.height, parts)


def text_line(kind: str, runs: Runs, metrics: Metrics, tex: str = "") -> Picture:
    """Return the picture of one line of text."""
    width = metrics.width(runs, kind)
    return Picture(width, metrics.line, [], [], [metrics.label(kind, runs, width // 2, metrics.line // 2, tex=tex)])

"""Pictures side by side with signs between them, wrapped to a width, and captions beneath."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, Run, Runs, collage


class Tile(NamedTuple):
    """A picture in a row. A row may break before a sign, but never after one."""

    picture: Picture
    is_sign: bool = False


def sign(text: str, metrics: Metrics, note: Runs = ()) -> Tile:
    """Return a sign such as `=`, with a note over it."""
    runs = (Run(text),)
    width = max(metrics.width(runs, "sign"), metrics.width(note, "note"))
    rise = metrics.line * 6 // 7 or 1 if note else 0
    labels = [metrics.label("sign", runs, width // 2, rise + metrics.line // 2)]
    if note:
        labels.append(metrics.label("note", note, width // 2, metrics.line // 2))
    return Tile(Picture(width, metrics.line + 2 * rise, [], [], labels), True)


def row_of(tiles: Sequence[Tile], metrics: Metrics, width: float = inf, *, level_tops: bool = False) -> Picture:
    """Set tiles in lines no wider than `width`, unless one is wider alone. Later lines start at their sign."""
    lines: list[list[Tile]] = [[]]
    x = 0.0
    for at, tile in enumerate(tiles):
        needed = sum(each.picture.width + metrics.margin for each in tiles[at : at + 2]) - metrics.margin
        if tile.is_sign and lines[-1] and x + needed > width:
            lines.append([])
            x = 0
        lines[-1].append(tile)
        x += tile.picture.width + metrics.margin
    # When the lines wrap, their first diagrams stand in a column.
    indent = max((line[0].picture.width + metrics.margin for line in lines[1:]), default=0)
    if any(
        indent + sum(t.picture.width + metrics.margin for t in line[line[0].is_sign :]) > width
        for line in lines
        if line[2:]
    ):
        indent = 0
    parts, y, right = [], 0.0, 0.0
    for line in lines:
        height = max(tile.picture.height for tile in line)
        x = max(indent - (line[0].picture.width + metrics.margin) * line[0].is_sign, 0)
        for picture, is_sign in line:
            parts.append((picture, x, y if level_tops and not is_sign else y + (height - picture.height) // 2))
            right = max(right, x + picture.width)
            x += picture.width + metrics.margin
        y += height + metrics.line
    return collage(right, y - metrics.line, parts)


def captioned(picture: Picture, caption: Picture, metrics: Metrics) -> Picture:
    """Centre one picture beneath another."""
    width, top = max(picture.width, caption.width), picture.height + metrics.step * 3 // 2
    parts = [(picture, (width - picture.width) // 2, 0.0), (caption, (width - caption.width) // 2, top)]
    return collage(width, top + caption.height, parts)


def text_line(kind: str, runs: Runs, metrics: Metrics, tex: str = "") -> Picture:
    """Return the picture of one line of text."""
    width = metrics.width(runs, kind)
    return Picture(width, metrics.line, [], [], [metrics.label(kind, runs, width // 2, metrics.line // 2, tex=tex)])

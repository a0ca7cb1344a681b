"""Pictures side by side with signs between them, wrapped to a width, and captions beneath."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, Runs, collage


class Tile(NamedTuple):
    """A picture in a row. A row may break before a sign, but never after one."""

    picture: Picture
    is_sign: bool = False


def sign(runs: Runs, metrics: Metrics, note: Runs = ()) -> Tile:
    """Return a sign such as `=`, with a note over it."""
    width = max(metrics.width(runs, "sign"), metrics.width(note, "note"))
    rise = metrics.line * 6 // 7 or 1 if note else 0
    labels = [metrics.label("sign", runs, width // 2, rise + metrics.line // 2)]
    if note:
        labels.append(metrics.label("note", note, width // 2, metrics.line // 2))
    return Tile(Picture(width, metrics.line + 2 * rise, [], [], labels), True)


def row_of(tiles: Sequence[Tile], metrics: Metrics, width: float = inf, *, level_tops: bool = False) -> Picture:
    """Set tiles in lines no wider than `width`, unless one is wider alone. Later lines start at their sign."""
    pitches = [tile.picture.width + metrics.margin for tile in tiles]
    wraps = sum(pitches) - metrics.margin > width
    indent = max((pitch for pitch, tile in zip(pitches, tiles, strict=True) if tile.is_sign and wraps), default=0)
    lines: list[list[Tile]] = [[]]
    x = indent
    for at, tile in enumerate(tiles):
        if tile.is_sign and lines[-1] and x + sum(pitches[at : at + 2]) - metrics.margin > width:
            lines.append([])
            x = indent - pitches[at]
        lines[-1].append(tile)
        x += pitches[at]
    parts, y, right = [], 0.0, 0.0
    for line in lines:
        height = max(tile.picture.height for tile in line)
        x = max(indent - (line[0].picture.width + metrics.margin) * line[0].is_sign, 0)
        for picture, is_sign in line:
            at_top = not is_sign and (level_tops or (picture.outputs and not picture.inputs))
            parts.append((picture.stretched(height, 0 if at_top else (height - picture.height) // 2), x, y))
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

"""What is drawn within a node that holds diagrams: the terms of a sum, or a frame's name and its holes."""

from __future__ import annotations

from collections.abc import Sequence

from cupcap.render.arranging import Tile, row_of, sign, text_line
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Picture, Runs, collage
from cupcap.render.runs import plain


def terms_of_sum(terms: Sequence[Picture], metrics: Metrics, width: float) -> Picture:
    """Join terms by plus signs, in lines no wider than `width`. A lone term keeps its open wires."""
    if len(terms) == 1:
        return terms[0]
    tiles = [tile for term in terms for tile in (sign(plain("+"), metrics), Tile(term))][1:]
    return row_of(tiles or [sign(plain("0"), metrics)], metrics, width)


def holes_of_frame(name: Runs, insides: Sequence[Picture], metrics: Metrics, through: bool) -> Picture:
    """Set a name, and then each picture in a hole of its own, whose edges its open wires reach.

    With `through`, the wires of the only picture stay open, so that they can be joined to the frame's.
    """
    side, gap = metrics.clearance + metrics.square, metrics.margin
    height = max((inside.height for inside in insides), default=metrics.line) + 2 * metrics.step
    title = text_line("name", name, metrics)
    parts = [(title, 0.0, (height - title.height) // 2)] if name else []
    x = title.width + gap if name else 0
    for inside in insides:
        filled, width = inside.stretched(height, (height - inside.height) // 2), inside.width + 2 * side
        hole = DrawnShape("hole", 0, 0, width - metrics.square, height - metrics.square)
        parts += (Picture(width, height, [], [hole], []), x, 0), (filled, x + side, 0)
        x += width + gap
    whole = collage(max(x - gap, 0), height, parts)
    if not through:
        return whole
    filled, left, _ = parts[-1]
    inputs, outputs = (frozenset((x + left, y) for x, y in ends) for ends in (filled.inputs, filled.outputs))
    return whole._replace(inputs=inputs, outputs=outputs)

"""What is drawn within a node that holds diagrams: the terms of a sum, or a frame's name and its holes."""

from __future__ import annotations

from collections.abc import Sequence

from cupcap.render.lineup import Tile, row_of, sign, text_line
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Picture, Runs, collage
from cupcap.render.runs import plain


def terms_of_sum(terms: Sequence[Picture], metrics: Metrics, width: float) -> Picture:
    """Join terms by plus signs, in lines no wider than `width`. A lone term keeps its open wires."""
    if len(terms) == 1:
        return terms[0]
    tiles = [tile for term in terms for tile in (sign(plain("+"), metrics), Tile(metrics.turned(term)))][1:]
    # A sum reads across the page whichever way its wires run.
    return metrics.turned(row_of(tiles or [sign(plain("0"), metrics)], metrics, width))


def holes_of_frame(name: Runs, insides: Sequence[Picture], metrics: Metrics, through: bool, width: float) -> Picture:
    """Set a name, and then each picture in a hole whose edges its open wires reach, in lines no wider than `width`.

    With `through`, the wires of the only picture stay open, so that they can be joined to the frame's.
    """
    side, gap = metrics.clearance + metrics.square, metrics.margin
    title = metrics.turned(text_line("name", name, metrics))
    indent = title.width + gap if name else 0
    lines: list[list[Picture]] = [[]]
    x = indent
    for inside in insides:
        if lines[-1] and x + inside.width + 2 * side > width and not metrics.sideways:
            lines.append([])
            x = indent
        lines[-1].append(inside)
        x += inside.width + 2 * side + gap
    parts: list[tuple[Picture, float, float]] = []
    y, right = 0.0, title.width
    for row in lines:
        height = max([title.height - 2 * metrics.step, metrics.line, *(inside.height for inside in row)])
        x, height = indent, height + 2 * metrics.step
        if name and not y:
            parts.append((title, 0, (height - title.height) // 2))
        for inside in row:
            filled, room = inside.stretched(height, (height - inside.height) // 2), inside.width + 2 * side
            hole = DrawnShape("hole", 0, 0, room - metrics.square, height - metrics.square)
            parts += (Picture(room, height, [], [hole], []), x, y), (filled, x + side, y)
            x, right = x + room + gap, max(right, x + room)
        y += height + metrics.step
    whole = collage(right, y - metrics.step, parts)
    if not through:
        return whole
    filled, left, _ = parts[-1]
    inputs, outputs = (frozenset((x + left, y) for x, y in ends) for ends in (filled.inputs, filled.outputs))
    return whole._replace(inputs=inputs, outputs=outputs)

"""A table of numbers as Hinton drew them: each is a square of that area, which is hollow if it is negative."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import sqrt

from cupcap.errors import LimitError
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Picture, Wire, line
from cupcap.render.runs import plain
from cupcap.render.scenes import Panel, Scene

MAX_CELLS = 10_000

_SQUARE = 26
_Values = Sequence[Sequence[float]]


def cells_of(rows: Sequence[str], columns: Sequence[str], values: _Values) -> list[list[str]]:
    """Write a table out with its headings and its totals.

    >>> cells_of(["a"], ["x", "y"], [[0.5, -0.001]])
    [['', 'x', 'y', 'Σ'], ['a', '0.50', '0.00', '0.50'], ['Σ', '0.50', '0.00', '0.50']]
    """
    numbers = [[*row, sum(row)] for row in (*values, [*map(sum, zip(*values, strict=True))])]
    body = [[name, *(f"{x:z.2f}" for x in row)] for name, row in zip([*rows, "Σ"], numbers, strict=True)]
    return [["", *columns, "Σ"], *body]


def hinton_plot(rows: Sequence[str], columns: Sequence[str], values: _Values) -> Scene:
    """Return the scene of a table. A terminal gets only the numbers."""
    if len(rows) * len(columns) > MAX_CELLS:
        raise LimitError(f"A plot may have {MAX_CELLS:,} cells, not {len(rows):,} × {len(columns):,}.")
    cells = cells_of(rows, columns, values)
    return Scene(lambda _, metrics: [Panel(_laid_out(cells, values, metrics), metrics)], "Contributions")


def _laid_out(cells: list[list[str]], values: _Values, metrics: Metrics) -> Picture:
    square, gap = (0, 2) if metrics.square else (_SQUARE, 8)
    margin = metrics.line + (0 if metrics.square else gap)
    widths = [
        max(square, *(metrics.width(plain(cell), "name") for cell in own)) + gap for own in zip(*cells, strict=True)
    ]
    heights = [margin, *[square + margin] * len(values), margin]
    xs, ys = [*accumulate(widths, initial=0)], [*accumulate(heights, initial=0)]
    picture = Picture(xs[-1], ys[-1], [], [], [])
    largest = max(abs(value) for row in values for value in row) or 1
    for i, row in enumerate(cells):
        for j, cell in enumerate(row):
            x, y = xs[j] + widths[j] // 2, ys[i] + heights[i] // 2
            is_inside = 0 < i <= len(values) and 0 < j < len(row) - 1
            if is_inside and square:
                value, middle = values[i - 1][j - 1], y - metrics.line / 2
                half, y = square * sqrt(abs(value) / largest) / 2, y + square // 2
                left, top, right, bottom = x - half, middle - half, x + half, middle + half
                if value >= 0:
                    picture.shapes.append(DrawnShape("bar", left, top, right, bottom, type="n"))
                else:
                    corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
                    picture.wires.extend(Wire(line(*side), type="s") for side in pairwise(corners))
            if cell:
                picture.labels.append(metrics.label("note" if is_inside else "name", plain(cell), x, y))
    if square:
        picture.wires.extend(Wire(line((x, 0), (x, ys[-1])), tone="axis") for x in (xs[1], xs[-2]))
        picture.wires.extend(Wire(line((0, y), (xs[-1], y)), tone="axis") for y in (ys[1], ys[-2]))
    return picture

"""Unicode text, for a picture that was laid out in a terminal's cells."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from itertools import pairwise, product

from cupcap.errors import LimitError
from cupcap.render.metrics import cells, spell
from cupcap.render.picture import DrawnShape, Picture

MAX_CELLS = 20_000_000

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " │││─╯╮┤─╰╭├─┴┬┼"
# The corners, the top and bottom, the sides, and where a wire comes in above and goes out below.
_BORDERS = {
    "box": "┌┐└┘─│┴┬",
    "meter": "┌┐└┘─│┴┬",
    "sum": "╔╗╚╝═║╧╤",
    "frame": "┏┓┗┛━┃┷┯",
    "hole": "┌┐└┘┈┊││",
    "scalar": "╭╮╰╯─│┴┬",
    "loop": "╭╮╰╯─│┴┬",
    "outline": "┌┐└┘╌╎││",
}
# Where a wire comes in at the left of each, and goes out at the right.
_SIDE_LEGS = {"sum": "╢╟", "frame": "┨┠", "hole": "──", "outline": "──"}
_ACROSS = "─━═╌┄┈"
# A triangle's base, with its legs above and below; and upright, with its legs at the left and at the right.
_BASES = {"": "━┷┯┃┨┠", "closed": "┄┴┬┆┤├", "carrier": "━┷┯┃┨┠"}
_SIGNS = {"spider": "●", "swap": "╳", "control": "●", "anticontrol": "○", "target": "⊕", "cross": "×", "ground": "⏚"}
_HEAVY = {"thick": " ┃┃┃━┛┓┫━┗┏┣━┻┳╋", "double": " ║║║═╝╗╣═╚╔╠═╩╦╬", "dashed": " ╎╎╎╌╯╮┤╌╰╭├╌┴┬┼"}

_Cell = tuple[int, int]


def text(picture: Picture, width: float) -> str:
    """Return the picture as lines of text. One wider than `width` is cut into parts, which follow one another."""
    if picture.width * picture.height > MAX_CELLS:
        raise LimitError(
            f"As text this picture takes {picture.width:,.0f} × {picture.height:,.0f} characters, and the limit is "
            f"{MAX_CELLS:,}. Draw an .svg file."
        )
    grid = [[" "] * (int(picture.width) + 2) for _ in range(int(picture.height) + 1)]
    arms = _arms(picture)
    for (x, y), directions in arms.items():
        grid[y][x] = _LINES[directions]
    for style, characters in _HEAVY.items():
        for x, y in _arms(picture._replace(wires=[wire for wire in picture.wires if wire.line == style])):
            grid[y][x] = characters[arms[x, y]]
    for shape in picture.shapes:
        _shape(grid, shape, arms)
    for label in picture.labels:
        _write(grid[int(label.y)], int(label.left), spell(label.runs))
    used = [x for x, column in enumerate(zip(*grid, strict=True)) if any(cell != " " for cell in column)] or [0]
    starts = _cuts(picture, grid, used[0], used[-1] + 1, width)
    parts = []
    for start, stop in pairwise(starts):
        before, after = "…" * (start != starts[0]), "…" * (stop != starts[-1])
        lines = [
            (before and (before if row[start - 1] in _ACROSS else " "))
            + "".join(row[start:stop])
            + after * (row[stop] in _ACROSS)
            for row in grid
        ]
        parts.append("\n".join(line.rstrip() for line in lines).strip("\n"))
    return "\n\n".join(parts)


def _arms(picture: Picture) -> dict[_Cell, int]:
    """Say in which directions wires leave each cell. Where two only cross, the upright one passes in front."""
    arms: dict[_Cell, int] = defaultdict(int)
    corners: set[_Cell] = set()
    for wire in picture.wires:
        points = [(int(x), int(y)) for x, y in wire.points[::3]] if wire.tone != "changing" else []
        corners.update(points)
        for start, end in pairwise(points):
            (left, top), (right, bottom) = sorted((start, end))
            for x in range(left, right):
                arms[x, top] |= _RIGHT
                arms[x + 1, top] |= _LEFT
            for y in range(top, bottom):
                arms[left, y] |= _DOWN
                arms[left, y + 1] |= _UP
    return {cell: _UP | _DOWN if found == 15 and cell not in corners else found for cell, found in arms.items()}


def _shape(grid: list[list[str]], shape: DrawnShape, arms: dict[_Cell, int]) -> None:
    left, top, right, bottom = map(int, shape[1:5])
    if shape.colour or shape.kind == "ket":
        # Its label is all that is seen of it.
        return
    if shape.kind in _SIGNS:
        for x, y in product(range(left, right + 1), range(top, bottom + 1)):
            if (x, y) in arms or (left, top) == (right, bottom):
                grid[y][x] = _SIGNS[shape.kind]
    elif shape.kind == "bar":
        grid[top][left:right] = "█" * (right - left)
    elif shape.kind in ("state", "effect"):
        across, above, below, upright, before, after = tuple(_BASES[shape.tone])
        legs = {_UP: above, _DOWN: below, _LEFT: before, _RIGHT: after}
        for x, y in product(range(left, right + 1), range(top, bottom + 1)):
            grid[y][x] = legs.get(arms.get((x, y), 0), across if top == bottom else upright)
    else:
        *corners, across, side, entering, leaving = tuple(_BORDERS[shape.kind])
        for y, leg, (first, last) in (top, entering, corners[:2]), (bottom, leaving, corners[2:]):
            edge = (leg if (x, y) in arms else across for x in range(left + 1, right))
            grid[y][left : right + 1] = first, *edge, last
        for x, leg in zip((left, right), _SIDE_LEGS.get(shape.kind, "┤├"), strict=True):
            for y in range(top + 1, bottom):
                grid[y][x] = leg if (x, y) in arms else side
        if shape.kind == "meter":
            grid[(top + bottom) // 2][(left + right) // 2] = "↗"


def _write(row: list[str], x: int, label: str) -> None:
    """A wide character leaves its later cells empty, and a mark or a joined emoji goes with the character before."""
    clusters: list[str] = []
    for character in label:
        joined = clusters and (clusters[-1][-1] == "\u200d" or unicodedata.category(character) in ("Mn", "Me", "Cf"))
        if joined or (clusters and not cells(character)):
            clusters[-1] += character
        else:
            clusters.append(character)
    for cluster in clusters:
        if size := cells(cluster):
            row[x : x + size] = [cluster] + [""] * (size - 1)
            x += size


def _cuts(picture: Picture, grid: list[list[str]], first: int, last: int, width: float) -> list[int]:
    """Choose the columns at which parts start, between labels and shapes where that can be done."""
    cuts = [first]
    if last - first > width:
        spans = [(label.left - 1, label.right) for label in picture.labels]
        spans += [(shape.left, shape.right + 1) for shape in picture.shapes]
        busy = {x for left, right in spans for x in range(int(left) + 1, int(right))}
        while last - cuts[-1] + 1 > width:
            choices = range(cuts[-1] + int(width) - 2, cuts[-1] + int(width) // 2 - 1, -1)
            cuts.append(min(choices, key=lambda x: x in busy and 1 + any(not row[x] for row in grid)))
    return [*cuts, last]

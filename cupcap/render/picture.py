"""What a layout makes and a painter paints: shapes, wires and labels, with x to the right and y downwards."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

Point = tuple[float, float]

CORNERS = {"box": 2, "scalar": 10, "sum": 6, "frame": 3, "hole": 2, "outline": 5, "loop": 10}
"""The radius of each rectangular shape's corners, in points. A spider's ends are half circles."""

# How far along its tangents a cubic's controls lie when it follows a quarter of an ellipse.
_KAPPA = 0.5523


class Run(NamedTuple):
    """Text in one style: `plain`, `italic`, `raised`, `lowered`, or `math` for TeX source."""

    text: str
    style: str = "plain"


Runs = tuple[Run, ...]


class Label(NamedTuple):
    """A `name`, `type`, `phase`, `note`, `sign` or `formula`: one line of text, whose middle is at height `y`."""

    kind: str
    runs: Runs
    left: float
    right: float
    y: float
    tone: str = ""
    """`closed` in a part that is only a number, `reversed` on a dark spider."""
    tex: str = ""
    """Mathematics that TeX should set in the place of `runs`."""

    @property
    def text(self) -> str:
        """The characters, without their styles."""
        return "".join(run.text for run in self.runs)


class DrawnShape(NamedTuple):
    """A shape and its bounds.

    A node is a `box`, `state`, `effect`, `scalar`, `sum`, `frame`, `spider`, `swap` or `loop`. A `hole` in a frame
    holds one diagram, an `outline` holds a word's wiring, and a `bar` is part of a plot.
    """

    kind: str
    left: float
    top: float
    right: float
    bottom: float
    tone: str = ""
    """`closed` in a part that is only a number, `carrier` in the part that carries the result."""
    type: str = ""
    node: int = -1
    changing: bool = False
    name: str = ""
    """The box or the word that it stands for."""
    colour: str = ""
    """A spider's, which makes it a disc in place of a dot."""

    @property
    def radius(self) -> float:
        """The radius of the corners."""
        return (self.bottom - self.top) / 2 if self.kind == "spider" else CORNERS.get(self.kind, 0)

    def triangle(self) -> list[Point]:
        """Return the corners of a state, which points up, or of an effect. Other shapes are rounded rectangles."""
        if self.kind not in ("state", "effect"):
            return []
        base, apex = (self.bottom, self.top) if self.kind == "state" else (self.top, self.bottom)
        return [(self.left, base), ((self.left + self.right) / 2, apex), (self.right, base)]

    @property
    def points(self) -> list[Point]:
        """The edge, as a path like a wire's."""
        if corners := self.triangle():
            return line(*corners, corners[0])
        (left, top, right, bottom), radius = self[1:5], self.radius
        points = [(left, top + radius)]
        for start, end, upright in [
            ((left, top + radius), (left + radius, top), True),
            ((right - radius, top), (right, top + radius), False),
            ((right, bottom - radius), (right - radius, bottom), True),
            ((left + radius, bottom), (left, bottom - radius), False),
        ]:
            points += line(points[-1], start)[1:] + (turn(start, end) if upright else turn(end, start)[::-1])[1:]
        return points + line(points[-1], points[0])[1:]


class Wire(NamedTuple):
    """A path of cubic curves: its start, and then two controls and an end for each curve."""

    points: list[Point]
    type: str = ""
    joined: int = -1
    """Its class: wires that cups, caps and spiders join have the same."""
    tone: str = ""
    """`closed`, `axis` for a line of a plot, or `changing` for the highlight behind a wire."""

    def curves(self) -> Iterable[tuple[Point, Point, Point, Point]]:
        """Yield each curve. A straight one has its controls at its ends."""
        points = self.points
        return zip(points[::3], points[1::3], points[2::3], points[3::3], strict=False)


class Picture(NamedTuple):
    """Everything lies between the origin and (`width`, `height`)."""

    width: float
    height: float
    wires: list[Wire]
    shapes: list[DrawnShape]
    labels: list[Label]
    inputs: frozenset[Point] = frozenset()
    """Where a diagram's open wires start, at the top."""
    outputs: frozenset[Point] = frozenset()

    def stretched(self, height: float, above: float) -> Picture:
        """Return a taller picture, with this much more room above, whose open wires still reach its edges."""
        moved = collage(self.width, height, [(self, 0, above)])
        growth = dict.fromkeys(self.inputs, -above) | dict.fromkeys(self.outputs, height - self.height - above)
        for wire, (points, *_) in zip(self.wires, moved.wires, strict=True):
            for end in 0, -1:
                if more := growth.get(wire.points[end]):
                    x, y = points[end]
                    points[:] = (
                        line((x, y + more), (x, y))[:-1] + points
                        if end == 0
                        else points + line((x, y), (x, y + more))[1:]
                    )
        return moved._replace(
            inputs=self.inputs, outputs=frozenset((x, y + height - self.height) for x, y in self.outputs)
        )


def line(*corners: Point) -> list[Point]:
    """Return the path that goes straight from each corner to the next."""
    points = [corners[0]]
    for corner in corners[1:]:
        if corner != points[-1]:
            points += points[-1], corner, corner
    return points


def turn(start: Point, end: Point) -> list[Point]:
    """Return the quarter of an ellipse that starts upright and ends level."""
    (x, y), (to_x, to_y) = start, end
    return [start, (x, y + _KAPPA * (to_y - y)), (to_x - _KAPPA * (to_x - x), to_y), end]


def collage(width: float, height: float, parts: Iterable[tuple[Picture, float, float]]) -> Picture:
    """Put pictures into one, each with its origin at the given x and y. Their classes of wires stay apart."""
    whole, classes = Picture(width, height, [], [], []), 0
    for part, dx, dy in parts:
        for points, type, joined, tone in part.wires:
            moved = [(x + dx, y + dy) for x, y in points]
            whole.wires.append(Wire(moved, type, joined + classes if joined >= 0 else joined, tone))
        for kind, left, top, right, bottom, *rest in part.shapes:
            whole.shapes.append(DrawnShape(kind, left + dx, top + dy, right + dx, bottom + dy, *rest))  # type: ignore[arg-type]
        for kind, runs, left, right, y, tone, tex in part.labels:
            whole.labels.append(Label(kind, runs, left + dx, right + dx, y + dy, tone, tex))
        classes += max((wire.joined for wire in part.wires), default=-1) + 1
    return whole

"""What a layout makes and a painter paints: shapes, wires and labels, with x to the right and y downwards."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

Point = tuple[float, float]

CORNERS = {"box": 2, "meter": 2, "scalar": 10, "sum": 6, "frame": 3, "hole": 2, "outline": 5, "loop": 10}
"""The radius of each rectangular shape's corners, in points."""
ROUND = frozenset({"spider", "control", "anticontrol", "target"})
"""The shapes whose ends are half circles."""

# How far along its tangents a cubic's controls lie when it follows a quarter of an ellipse.
_KAPPA = 0.5523


class Run(NamedTuple):
    """Text in one style: `plain`, `italic`, `raised`, `lowered`, or `math` for TeX source."""

    text: str
    style: str = "plain"


Runs = tuple[Run, ...]


class Label(NamedTuple):
    """A `name`, `type`, `phase`, `note`, `tag`, `sign` or `formula`: one line, whose middle is at height `y`."""

    kind: str
    runs: Runs
    left: float
    right: float
    y: float
    tone: str = ""
    """`closed` in a part that is only a number, `filled` on a light fill, `reversed` on a dark one."""
    tex: str = ""
    """Mathematics that TeX should set in the place of `runs`."""
    size: float = 10
    identity: str = ""
    """That of the node which it names."""

    @property
    def text(self) -> str:
        """The characters, without their styles."""
        return "".join(run.text for run in self.runs)


class DrawnShape(NamedTuple):
    """A shape and its bounds.

    A node is a `box`, `state`, `effect`, `scalar`, `sum`, `frame`, `spider`, `swap`, `loop`, `ket`, `meter` or
    `ground`. A gate has a `box`, `control`, `anticontrol`, `target` or `cross` on its wires. A `hole` in a frame holds
    one diagram, an `outline` holds a word's wiring, and a `bar` is part of a plot.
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
    fill: str = ""
    """The colour that a style gives it."""
    corners: tuple[Point, ...] = ()
    """Those of a triangle or a trapezium, from the top left of the bounds. A triangle's apex is the second."""
    line: str = ""
    identity: str = ""
    """The same for one node in every frame of a derivation."""

    @property
    def radius(self) -> float:
        """The radius of the corners."""
        half = min(self.bottom - self.top, self.right - self.left) / 2
        return half if self.kind in ROUND else min(CORNERS.get(self.kind, 0), half)

    @property
    def centre(self) -> Point:
        """The middle of the bounds."""
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def polygon(self) -> list[Point]:
        """Return the corners, if it has any. Other shapes are rounded rectangles."""
        return [(self.left + x, self.top + y) for x, y in self.corners]

    def with_polygon(self, corners: Iterable[Point]) -> DrawnShape:
        """Return this shape with other corners, and their bounds."""
        xs, ys = zip(*corners, strict=True)
        left, top = min(xs), min(ys)
        offsets = tuple([(x - left, y - top) for x, y in zip(xs, ys, strict=True)])
        return self._replace(left=left, top=top, right=max(xs), bottom=max(ys), corners=offsets)

    def symbol(self) -> list[list[Point]]:
        """Return the strokes of a target, a cross, a meter or a ground."""
        (kind, left, top, right, bottom), (x, y) = self[:5], self.centre
        if kind == "target":
            return [line((left, y), (right, y)), line((x, top), (x, bottom))]
        if kind == "cross":
            return [line((left, top), (right, bottom)), line((left, bottom), (right, top))]
        if kind == "meter":
            r = 0.35 * min(right - left, bottom - top)
            foot = y + 0.6 * r
            dial = turn((x - r, foot), (x, foot - r)) + turn((x + r, foot), (x, foot - r))[-2::-1]
            return [dial, line((x, foot), (x + 0.75 * r, foot - 1.35 * r))]
        if kind == "ground":
            a, (x, y), b = self.polygon()
            return [line(*((u + t * (x - u), v + t * (y - v)) for u, v in (a, b))) for t in (0, 0.36, 0.72)]
        return []

    @property
    def points(self) -> list[Point]:
        """The edge, as a path like a wire's."""
        if corners := self.polygon():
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
    """`closed`; or what it is if it is no wire: a plot's `axis`, the `changing` highlight, a gate's `link`, a stroke of
    a `symbol`, or the `edge` or `outline` of a shape that a fold has cut."""
    line: str = ""
    """`thick`, `dashed` or `double`."""
    identity: str = ""
    """The same in every frame of a derivation in which the wire keeps an end."""
    nodes: tuple[int, ...] = ()
    """The cups, caps and swaps that it runs through."""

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
    """Where a diagram's open wires meet the top."""
    outputs: frozenset[Point] = frozenset()
    """Where they meet the bottom."""

    def mapped(self, width: float, height: float, place: Callable[[Point], Point], zoom: float = 1) -> Picture:
        """Move every point. A label moves with its middle, stays upright, and grows by `zoom`."""
        shapes, labels = [], []
        for shape in self.shapes:
            moved = shape.with_polygon(map(place, shape.polygon() or (shape[1:3], shape[3:5])))
            shapes.append(moved if shape.corners else moved._replace(corners=()))
        for label in self.labels:
            length = label.right - label.left
            x, y = place((label.left + length // 2, label.y))
            left = x - length // 2 * zoom
            labels.append(label._replace(left=left, right=left + length * zoom, y=y, size=label.size * zoom))
        wires = [wire._replace(points=[*map(place, wire.points)]) for wire in self.wires]
        return Picture(width, height, wires, shapes, labels)

    def shrunk(self, zoom: float) -> Picture:
        """Return a smaller copy."""
        return self.mapped(self.width * zoom, self.height * zoom, lambda at: (at[0] * zoom, at[1] * zoom), zoom)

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


def slide(start: Point, end: Point) -> list[Point]:
    """Return the curve that moves sideways, and starts and ends upright."""
    middle = (start[1] + end[1]) / 2
    return [start, (start[0], middle), (end[0], middle), end]


def collage(width: float, height: float, parts: Iterable[tuple[Picture, float, float]]) -> Picture:
    """Put pictures into one, each with its origin at the given x and y. Their classes of wires stay apart."""
    whole, classes = Picture(width, height, [], [], []), 0
    for part, dx, dy in parts:
        for points, type, joined, *more in part.wires:
            moved = [(x + dx, y + dy) for x, y in points]
            whole.wires.append(Wire(moved, type, joined + classes if joined >= 0 else joined, *more))  # type: ignore[arg-type]
        for kind, left, top, right, bottom, *rest in part.shapes:
            whole.shapes.append(DrawnShape(kind, left + dx, top + dy, right + dx, bottom + dy, *rest))  # type: ignore[arg-type]
        for kind, runs, left, right, y, *others in part.labels:
            whole.labels.append(Label(kind, runs, left + dx, right + dx, y + dy, *others))  # type: ignore[arg-type]
        classes += max((wire.joined for wire in part.wires), default=-1) + 1
    return whole

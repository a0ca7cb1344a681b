"""How each vertex looks on the page: its name, its size and its shape."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cupcap.render.layout.constraints import SOLID, Size
from cupcap.render.layout.gate_marks import gate_shapes, gate_size
from cupcap.render.layout.sketch import BOTTOM, TOP, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Marking
from cupcap.render.picture import DrawnShape, Label, Picture
from cupcap.render.themes import SPIDER_FILLS, tone_on


class Glyph:
    """A vertex with its name, or with the picture of what it holds. Inside an outline it is smaller."""

    __slots__ = ("across", "along", "form", "interior", "label_kind", "lines", "marking", "metrics", "vertex")

    def __init__(self, vertex: Vertex, marking: Marking, metrics: Metrics, interior: Picture | None = None) -> None:
        self.vertex, self.marking, self.metrics, self.interior = vertex, marking, metrics, interior
        # A terminal has no slants, and a state there is a bar under its name.
        is_boxed = metrics.square and marking.form in ("trapezium", "triangle") and vertex.kind == "box"
        self.form = "box" if is_boxed else marking.form
        is_inner = vertex.lid is not None and vertex.kind in SOLID
        self.label_kind = "phase" if marking.colour else "note" if is_inner else "name"
        self.across, self.along = metrics.extent(marking.runs, self.label_kind)
        self.lines = [marking.runs]

    def break_name(self, longest: float) -> None:
        """Set the name of a word or a box in several lines, if it is longer than so many points."""
        metrics, (runs, kind) = self.metrics, (self.marking.runs, self.label_kind)
        if max(self.across, self.along) > longest and (self._is_named_outside or self.form == "box"):
            self.lines = metrics.broken(runs, kind, longest)
            extent = max(metrics.width(line, kind) for line in self.lines), len(self.lines) * metrics.line
            self.across, self.along = extent[::-1] if metrics.sideways else extent

    def size(self, bends: bool = False, is_lopsided: bool = False) -> Size:
        """Return the room that the vertex and its name take.

        With `bends`, its wires can bend on their way inside. If it `is_lopsided`, its inputs may all be at one side.
        """
        metrics, vertex, kind = self.metrics, self.vertex, self.vertex.kind
        if self.interior is not None:
            return _round_interior(self.interior, metrics, kind, bends)
        if kind in ("state", "effect", "lid", "floor"):
            side, height = self._body if kind in SOLID else (0, 0)
            if self._is_named_outside:
                side, height = max(side, (self.across + 1) // 2), height + self.name_room
            return Size(side, height, 0) if kind in ("state", "lid") else Size(side, 0, height)
        if kind in SOLID:
            side, height = self._body
            box = Size(side, height // 2, height // 2)
            return gate_size(self.marking.marks, box, metrics) if self.form == "gate" else box
        if kind in ("top", "bottom", "dissolved"):
            return Size(0, 0, 0)
        if kind == "through":
            return Size(0, metrics.step // 2, metrics.step // 2)
        if metrics.square and self.marking.colour:
            half = self.along // 2 + metrics.sideways
            return Size((self.across + 1) // 2, half + (len(vertex.ins) > 1), half + (len(vertex.outs) > 1))
        if metrics.square:
            waist = int(len(vertex.ins) > 1 and len(vertex.outs) > 1)
            return Size(0, waist, waist)
        bend = metrics.bend * 3 // 4 if vertex.lid is not None or kind in ("swap", "jog") else metrics.bend
        if kind == "spider":
            side, rim = self._disc if self.marking.colour else (0, 0)
            ins = 2 * len(vertex.ins) - 3 if is_lopsided and len(vertex.ins) > 3 else len(vertex.ins)
            return Size(side, self._fan(ins, bend) + rim, self._fan(len(vertex.outs), bend) + rim)
        return Size(0, bend if vertex.ins else metrics.dot, bend if vertex.outs else metrics.dot)

    def _fan(self, legs: int, bend: int) -> int:
        """The height in which a spider's legs gather. Each further pair needs more, to come in at its own angle."""
        return bend + (min(legs // 2, 40) - 1) * self.metrics.nest if legs > 1 else self.metrics.dot

    def shapes(self, x: int, y: int, size: Size, legs: Sequence[int], thick: bool) -> list[DrawnShape]:
        """Return the shapes of a node at a point, stretched over the x of its legs. Cups and caps have none."""
        kind, metrics = self.vertex.kind, self.metrics
        if kind in ("spider", "swap"):
            radius = (metrics.dot + (thick and not metrics.square)) * (kind == "spider")
            side, rim = self._disc if self.marking.colour else (radius, radius)
            return [DrawnShape(kind, x - side, y - rim, x + side, y + rim)]
        if kind not in SOLID:
            return []
        if self.form == "gate":
            return list(gate_shapes(self.marking.marks, legs[: len(self.vertex.ins)], y, size, metrics))
        reach, above, below = size[:3]
        if kind in ("state", "effect"):
            reach, height = self._body
            above, below = (height, 0) if kind == "state" else (0, height)
        margin = metrics.margin if self.marking.runs or self.form != "box" else min(metrics.margin, reach)
        left = min([x + size.shift - reach, *(leg - margin for leg in legs)])
        right = max([x + size.shift + reach, *(leg + margin for leg in legs)])
        return [self._formed(DrawnShape(kind, left, y - above, right, y + below), legs)]

    def _formed(self, shape: DrawnShape, legs: Sequence[int]) -> DrawnShape:
        """Give the bounds of a solid node its form."""
        (_, left, top, right, bottom), form, margin = shape[:5], self.form, self.metrics.margin
        if form in ("box", "trapezium", "ket", "meter", "ground"):
            shape = shape._replace(kind="box" if form == "trapezium" else form)
        if form in ("triangle", "ground"):
            base, apex = (top, bottom) if self._points_down else (bottom, top)
            middle = legs[-1 if self._points_down else 0] if self.vertex.kind == "box" else (left + right) / 2
            corners = (0, base - top), (middle - left, apex - top), (right - left, base - top)
            return DrawnShape(*shape[:5], corners=corners)
        if form == "trapezium" and not self.metrics.square:
            is_dagger, is_conjugate = self.marking.flips
            (narrow, wide), out = (bottom, top) if is_dagger else (top, bottom), -1 if is_conjugate else 1
            upright, slanted = (right, left) if is_conjugate else (left, right)
            slant = [(slanted - out * (margin // 2), narrow), (slanted + out * (self.metrics.clearance - 1), wide)]
            return shape.with_polygon([(upright, narrow), *slant, (upright, wide)])
        return shape

    def labels(self, x: int, y: int, size: Size, shape: DrawnShape) -> Iterator[Label]:
        """Yield each line of the name of a vertex at a point."""
        fill = "" if self._is_named_outside else shape.fill or SPIDER_FILLS.get(shape.colour, "")
        if self._is_named_outside:
            is_above = self.vertex.kind in ("state", "lid")
            y += self.along // 2 - size.above if is_above else size.below - self.along // 2
        elif self.form == "triangle":
            inset = self.along // 2
            y = int(shape.top + inset + 1 if self._points_down else shape.bottom - inset - 1)
        elif self.vertex.kind in ("state", "effect"):
            y = int(shape.top + shape.bottom) // 2
        # A name that is wider than its triangle has room only about the vertex's own centre.
        if shape.right - shape.left >= 2 * size.side:
            x = int(shape.left + shape.right + 1) // 2
        if self.form == "trapezium" and not self.metrics.square:
            x += (1 if self.marking.flips[1] else -1) * (self.metrics.margin // 4)
        tone = tone_on(fill) if fill else "" if shape.colour else shape.tone
        metrics = self.metrics
        for at, runs in enumerate(self.lines):
            lower = (2 * at + 1 - len(self.lines)) * metrics.line // 2
            right, down = (lower, 0) if metrics.sideways else (0, -lower if metrics.direction == "up" else lower)
            yield metrics.label(self.label_kind, runs, x + right, y + down, tone)

    @property
    def _is_named_outside(self) -> bool:
        return self.vertex.kind in ("state", "effect", "lid", "floor") and self.form in ("", "triangle", "ground")

    @property
    def name_room(self) -> int:
        """The height that a name takes beyond a triangle or an outline."""
        return self.along and self.along + self.metrics.sideways * self.metrics.clearance

    @property
    def _points_down(self) -> bool:
        ins, outs = len(self.vertex.ins), len(self.vertex.outs)
        return ins > outs if ins != outs else not self.marking.flips[0]

    @property
    def _disc(self) -> tuple[int, int]:
        """Half the width and half the height of a coloured spider."""
        metrics = self.metrics
        if metrics.square or not self.marking.runs:
            return metrics.disc, metrics.disc
        radius = metrics.line // 2
        length = max(radius, (self.along if metrics.sideways else self.across) // 2 + metrics.dot)
        return (radius, length) if metrics.sideways else (length, radius)

    @property
    def _body(self) -> tuple[int, int]:
        """Half the least width of a solid node, and its height."""
        metrics, across, along = self.metrics, self.across, self.along
        if self._is_named_outside:
            height = metrics.triangle if self.vertex.lid is None else metrics.triangle * 3 // 4
            return (metrics.margin, metrics.step) if self.form == "ground" else (max(height * 3 // 4, 1), height)
        if self.form == "ket":
            return (across + 1) // 2, along + (0 if metrics.square else metrics.dot)
        if self.form == "triangle":
            length = along + 2 * metrics.clearance if metrics.sideways else along - metrics.dot
            return max(across + metrics.clearance * (not metrics.sideways), metrics.box), 2 * max(length, metrics.step)
        if metrics.square:
            room = (max(across, along, 1) + 1) // 2 + 2
            return (1, 2 * room) if metrics.sideways else (room, 2)
        if not across and self.form == "box":
            return metrics.disc, 2 * metrics.disc
        half = metrics.box + (len(self.lines) - 1) * metrics.line // 2
        if metrics.sideways:
            return half, 2 * max(along // 2 + metrics.step - 1, metrics.box)
        # A gate is as near to a square as its name allows.
        margin = metrics.step - 1 if self.form == "gate" else metrics.margin
        return max(across // 2 + margin, metrics.box), 2 * half


def _round_interior(interior: Picture, metrics: Metrics, kind: str, bends: bool) -> Size:
    """Return the size of a sum or a frame. If the wires inside are open, its point is in line with the middle one."""
    width, height = int(interior.width), int(interior.height)
    # In a terminal the wires of a term would seem to reach an edge that was in the next line.
    padding = metrics.step + (metrics.square and kind == "sum")
    side, above, below = (width + 1) // 2 + metrics.margin, height // 2, height - height // 2 - metrics.square
    ins, outs = (sorted(int(x) for x, _ in ends) for ends in (interior.inputs, interior.outputs))
    if not ins and not outs:
        return Size(side, above + padding, below + padding)
    middle = sorted(ins + outs)[len(ins + outs) // 2]
    ports = [x - middle for x in ins], [x - middle for x in outs]
    over, under = ((len(ends) if metrics.square else metrics.bend) if bends and any(ends) else 0 for ends in ports)
    return Size(side, above + padding + over, below + padding + under, width // 2 - middle, ports)


def level_names(arranged: Arrangement, sizes: list[Size], y: Sequence[int]) -> None:
    """Give the first row's names one line, so that a sentence reads across, and likewise a reflected last row's."""
    vertices, over = arranged.sketch.vertices, arranged.plane.over()
    covered = {lower for upper, lower in over if upper != TOP}
    first = [i for i, v in enumerate(vertices) if v.kind in ("lid", "state") and not v.ins and i not in covered]
    top = min((y[index] - sizes[index].above for index in first), default=0)
    for index in first:
        sizes[index] = sizes[index]._replace(above=y[index] - top)
    if not vertices[BOTTOM].ins and any(vertex.kind == "lid" and vertex.ins for vertex in vertices):
        covering = {upper for upper, _ in over}
        for index, vertex in enumerate(vertices):
            if vertex.kind in ("floor", "effect") and not vertex.outs and index not in covering:
                sizes[index] = sizes[index]._replace(below=y[BOTTOM] - y[index])

"""How each vertex is marked on the page: its name, its size and its shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cupcap.render.layout.placing import SOLID, Size
from cupcap.render.layout.sketch import BOTTOM, TOP, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Label, Picture, Runs


@dataclass(slots=True)
class Mark:
    """A vertex with its name, or with the picture of what it holds. Inside an outline it is smaller."""

    vertex: Vertex
    name: Runs
    metrics: Metrics
    colour: str = ""
    type: str = ""
    interior: Picture | None = None

    def size(self, bends: bool = False) -> Size:
        """Return the room that the vertex and its name take. With `bends`, its wires can bend on their way inside."""
        metrics, vertex, kind = self.metrics, self.vertex, self.vertex.kind
        half = (metrics.width(self.name, self._label_kind) + 1) // 2 if self.name else 0
        if kind in ("state", "effect", "lid", "floor"):
            height = self._line * bool(self.name)
            if kind in SOLID:
                half, height = max(half, self._base), height + self._triangle
            return Size(half, height, 0) if kind in ("state", "lid") else Size(half, 0, height)
        if self.interior is not None:
            return _round_interior(self.interior, metrics, kind, bends)
        if kind in SOLID:
            return Size(max(half + metrics.margin, metrics.box), metrics.box, metrics.box)
        if kind in ("top", "bottom", "dissolved"):
            return Size(0, 0, 0)
        if metrics.square and self.colour:
            return Size(half, int(len(vertex.ins) > 1), int(len(vertex.outs) > 1))
        if metrics.square:
            waist = int(len(vertex.ins) > 1 and len(vertex.outs) > 1)
            return Size(0, waist, waist)
        bend = metrics.bend * 3 // 4 if vertex.lid is not None or kind in ("swap", "jog") else metrics.bend
        if kind == "spider":
            side, rim = (max(self._radius, half + metrics.dot), self._radius) if self.colour else (0, 0)
            return Size(side, self._fan(len(vertex.ins), bend) + rim, self._fan(len(vertex.outs), bend) + rim)
        return Size(0, bend if vertex.ins else metrics.dot, bend if vertex.outs else metrics.dot)

    def _fan(self, legs: int, bend: int) -> int:
        """The height in which a spider's legs gather. Each further pair needs more, to come in at its own angle."""
        return bend * min(legs // 2 + 1, 6) // 2 + bend // 4 * (legs > 3) if legs > 1 else self.metrics.dot

    def shape(self, x: int, y: int, size: Size, legs: Sequence[int]) -> DrawnShape | None:
        """Return the shape of a node at a point, stretched over the x of its legs. Cups and caps have none."""
        kind, margin = self.vertex.kind, self.metrics.margin
        if self.colour:
            return DrawnShape(kind, x - size.side, y - self._radius, x + size.side, y + self._radius)
        if kind in ("spider", "swap"):
            radius = self.metrics.dot * (kind == "spider")
            return DrawnShape(kind, x - radius, y - radius, x + radius, y + radius)
        if kind not in SOLID:
            return None
        triangle = self._triangle
        own = {"state": Size(self._base, triangle, 0), "effect": Size(self._base, 0, triangle)}
        reach, above, below, shift, _ = own.get(kind, size)
        left = min([x + shift - reach, *(leg - margin for leg in legs)])
        right = max([x + shift + reach, *(leg + margin for leg in legs)])
        return DrawnShape(kind, left, y - above, right, y + below)

    def label(self, x: int, y: int, size: Size, shape: DrawnShape) -> Label:
        """Return the name of a vertex at a point."""
        if self.vertex.kind in ("state", "lid"):
            y -= size.above - self._line // 2
        elif self.vertex.kind in ("effect", "floor"):
            y += size.below - self._line // 2
        # A name that is wider than its triangle has room only about the vertex's own centre.
        if shape.right - shape.left >= 2 * size.side:
            x = int(shape.left + shape.right + 1) // 2
        tone = {"": shape.tone, "black": "reversed"}.get(self.colour, "")
        return self.metrics.label(self._label_kind, self.name, x, y, tone)

    @property
    def _radius(self) -> int:
        """Half the height of a coloured spider."""
        return self.metrics.line // 2 if self.name else self.metrics.disc

    @property
    def _label_kind(self) -> str:
        if self.colour:
            return "phase"
        return "note" if self.vertex.lid is not None and self.vertex.kind in SOLID else "name"

    @property
    def _line(self) -> int:
        return (self.metrics.line * 3 + 3) // 4 if self._label_kind == "note" else self.metrics.line

    @property
    def _triangle(self) -> int:
        return self.metrics.triangle if self.vertex.lid is None else self.metrics.triangle * 3 // 4

    @property
    def _base(self) -> int:
        """Half the least width of a triangle."""
        return max(self._triangle * 3 // 4, 1)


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

"""The picture of one diagram: its nodes measured, placed and joined up."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Scalar, Sum
from cupcap.diagrams.structure import Spider
from cupcap.render.layout.columns import Columns
from cupcap.render.layout.heights import heights
from cupcap.render.layout.placing import SOLID, Size, Spot
from cupcap.render.layout.routes import Routes
from cupcap.render.layout.sketch import BOTTOM, UNSEEN, Vertex
from cupcap.render.layout.untangling import arrange
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Names, number_runs, type_runs
from cupcap.render.picture import Label, Picture, Runs, Shape, Wire, collage
from cupcap.render.rows import Tile, row_of, sign
from cupcap.rewrite.separation import carriers


@dataclass(frozen=True)
class Look:
    """What is the same for all the diagrams of one picture."""

    metrics: Metrics
    names: Names
    types: bool = True
    shade: bool | None = None
    sums: dict[int, tuple[Sum, Picture]] = field(default_factory=dict)
    """The inside of each sum so far, by its `id`, since one sum may occur many times."""


class Figure(NamedTuple):
    """A diagram's picture, and where each of its nodes is."""

    picture: Picture
    spots: dict[int, Spot]


def figure(diagram: Diagram, look: Look, kept: Mapping[int, Spot] = {}, changing: Collection[int] = ()) -> Figure:
    """Lay out a diagram. The nodes in `kept` stay in their spots if they can, and those in `changing` are marked."""
    if isinstance(node := diagram.net.sole_node(), Sum):
        return Figure(_terms(node, look), {})
    if not diagram.net.nodes and not diagram.dom:
        return Figure(sign("1", look.metrics).picture, {})
    return _Drawing(diagram, look, kept).figure(changing)


def _terms(node: Sum, look: Look) -> Picture:
    if id(node) not in look.sums:
        terms = [figure(term, look).picture for term in node.terms]
        tiles = [tile for term in terms for tile in (sign("+", look.metrics), Tile(term))][1:]
        look.sums[id(node)] = node, row_of(tiles or [sign("0", look.metrics)], look.metrics)
    return look.sums[id(node)][1]


def _misaligned(diagram: Diagram, kept: Mapping[int, Spot]) -> list[int]:
    """List the wires that must bend if the solid nodes at both of their ends are to stay where they were."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for index, (node, ins, outs) in enumerate(diagram.net.legs()):
        if index in kept and node.kind in SOLID:
            ends.update(zip(ins, kept[index].ins, strict=False))
            starts.update(zip(outs, kept[index].outs, strict=False))
    return [wire for wire, x in starts.items() if ends.get(wire, x) != x]


class _Drawing:
    def __init__(self, diagram: Diagram, look: Look, kept: Mapping[int, Spot]) -> None:
        self.diagram, self.net, self.look, self.metrics = diagram, diagram.net, look, look.metrics
        arranged = arrange(self.net, _misaligned(diagram, kept) if kept else ())
        self.sketch, self.vertices, self.types = arranged.sketch, arranged.sketch.vertices, self.net.types()
        self.names = [self._name(vertex) for vertex in self.vertices]
        self.sizes = [self._size(vertex, name) for vertex, name in zip(self.vertices, self.names, strict=True)]
        self.typed = self._typed_strands() if look.types else {}
        widths = [0] * len(self.sketch.wires)
        for strand, runs in self.typed.items():
            widths[strand] = self.metrics.width(runs, "type")
        held = {node + 2: spot for node, spot in kept.items() if self.vertices[node + 2].kind != "dissolved"}
        self.y, self.clear = heights(arranged, self.sizes, widths, self.metrics, held)
        self._level_names(arranged.over)
        self.columns, self.x, self.width = Columns(arranged, self.sizes, widths, self.metrics).solve(self.y, held)
        for index, vertex in enumerate(self.vertices):
            if vertex.kind in ("cup", "cap", "jog"):
                self.x[index] = sum(self.columns[strand] for strand in (vertex.ins + vertex.outs)[:2]) // 2

    def _name(self, vertex: Vertex) -> Runs:
        if vertex.kind in ("lid", "floor"):
            reflected = vertex.kind == "floor" and vertex.lid is not None and bool(self.vertices[vertex.lid].ins)
            return self.look.names.word(vertex.word) if reflected or not vertex.ins else ()
        node = self.net.nodes[vertex.node] if vertex.node >= 0 else None
        if isinstance(node, Box):
            word = "" if vertex.lid is None else self.vertices[vertex.lid].word
            return self.look.names.box(node, word) or (self.look.names.box(node) if vertex.kind == "box" else ())
        if isinstance(node, Spider) and vertex.kind == "loop" and self.look.types:
            return type_runs(node.type)
        return number_runs(node.value) if isinstance(node, Scalar) else ()

    def _kind_of_name(self, vertex: Vertex) -> str:
        return "note" if vertex.lid is not None and vertex.kind in SOLID else "name"

    def _size(self, vertex: Vertex, name: Runs) -> Size:
        metrics, kind = self.metrics, vertex.kind
        half = (metrics.width(name, self._kind_of_name(vertex)) + 1) // 2
        text = (metrics.line * 3 + 3) // 4 if self._kind_of_name(vertex) == "note" else metrics.line
        if kind in ("state", "effect"):
            reach, height = max(half, self._least_triangle(vertex)), self._triangle(vertex) + text * bool(name)
            return Size(reach, height, 0) if kind == "state" else Size(reach, 0, height)
        if kind in ("box", "scalar", "loop"):
            return Size(max(half + metrics.margin, metrics.box), metrics.box, metrics.box)
        if kind in ("lid", "floor"):
            return Size(half, text * bool(name) * (kind == "lid"), text * bool(name) * (kind == "floor"))
        if isinstance(node := self.net.nodes[vertex.node] if vertex.node >= 0 else None, Sum):
            inside = _terms(node, self.look)
            height = (int(inside.height) + 1) // 2 + metrics.step
            return Size((int(inside.width) + 1) // 2 + metrics.margin, height, height)
        if kind in ("top", "bottom", "dissolved"):
            return Size(0, 0, 0)
        if metrics.square:
            waist = int(len(vertex.ins) > 1 and len(vertex.outs) > 1)
            return Size(0, waist, waist)
        bend = metrics.bend * 3 // 4 if vertex.lid is not None or kind in ("swap", "jog") else metrics.bend
        return Size(0, *(bend if len(legs) > (kind == "spider") else metrics.dot for legs in (vertex.ins, vertex.outs)))

    def _triangle(self, vertex: Vertex) -> int:
        return self.metrics.triangle if vertex.lid is None else self.metrics.triangle * 3 // 4

    def _least_triangle(self, vertex: Vertex) -> int:
        return max(self._triangle(vertex) * 3 // 4, 1)

    def _typed_strands(self) -> dict[int, Runs]:
        """A type is written where a wire starts, outside the outlines."""
        return {
            strand: type_runs(self.types[self.sketch.wires[strand]])
            for vertex in self.vertices
            if vertex.kind == "floor" or (vertex.lid is None and vertex.kind not in ("lid", "jog", "swap"))
            for strand in (vertex.outs if vertex.node >= 0 or vertex.kind != "cap" else ())
        }

    def _level_names(self, over: Sequence[tuple[int, int]]) -> None:
        """Raise the lids and names of the first row to one line, so that a sentence reads across."""
        lower = {index for upper, index in over if upper}
        row = [i for i, v in enumerate(self.vertices) if v.kind in ("lid", "state") and not v.ins and i not in lower]
        top = min((self.y[index] - self.sizes[index].above for index in row), default=0)
        for index in row:
            self.sizes[index] = self.sizes[index]._replace(above=self.y[index] - top)

    def figure(self, changing: Collection[int]) -> Figure:
        metrics = self.metrics
        picture = Picture(self.width, self.y[BOTTOM] + metrics.square, [], [], [])
        node_tones, wire_tones = self._tones()
        routes = Routes(self.sketch, self.sizes, self.columns, self.x, self.y, self.clear, metrics)
        paths, wires, classes = routes.strands(), self.sketch.wires, self.diagram.wiring.classes
        for strand in self._changing_strands(changing):
            picture.wires.append(Wire(paths[strand], tone="changing"))
        for strand, path in routes.join(paths):
            wire = wires[strand]
            picture.wires.append(Wire(path, self.types[wire].name, classes[wire], wire_tones[wire]))
        parts = [(picture, 0.0, 0.0)]
        for index, vertex in enumerate(self.vertices):
            tone = node_tones[vertex.node] if vertex.node >= 0 else ""
            if shape := self._shape(index, vertex):
                picture.shapes.append(shape._replace(tone=tone, node=vertex.node, changing=vertex.node in changing))
                self._write_name(picture, index, shape, tone)
                if isinstance(node := self.net.nodes[vertex.node], Sum) and shape.kind == "sum":
                    inside = _terms(node, self.look)
                    left = (shape.left + shape.right + metrics.square - inside.width) // 2
                    parts.append((inside, left, self.y[index] - inside.height // 2))
            self._write_types(picture, index, routes, wire_tones)
        spots = {
            v.node: Spot(self.x[i], self.y[i], *(tuple(self.columns[s] for s in legs) for legs in (v.ins, v.outs)))
            for i, v in enumerate(self.vertices)
            if v.node >= 0 and v.kind != "dissolved"
        }
        return Figure(collage(picture.width, picture.height, parts) if parts[1:] else picture, spots)

    def _tones(self) -> tuple[list[str], list[str]]:
        """Grey the closed parts and shade the rest: if asked to, or else where separating has left both."""
        nodes, shade = self.net.nodes, self.look.shade
        if shade or (shade is None and any(isinstance(node, Box) and "^(" in node.name for node in nodes)):
            carrying = carriers(self.diagram)
            if shade or (any(carrying.nodes) and not all(carrying.nodes)):
                tones = ["carrier" if carries else "closed" for carries in carrying.nodes]
                return tones, ["" if carries else "closed" for carries in carrying.wires]
        return [""] * len(nodes), [""] * len(self.types)

    def _changing_strands(self, changing: Collection[int]) -> list[int]:
        """List the strands of the wires that meet the cups, caps, swaps and spiders about to change."""
        if not changing:
            return []
        legs = list(self.net.legs())
        wires = {w for at in changing if legs[at][0].kind not in SOLID for w in (*legs[at][1], *legs[at][2])}
        present = self.sketch.producers()
        return [strand for strand, wire in enumerate(self.sketch.wires) if wire in wires and strand in present]

    def _shape(self, index: int, vertex: Vertex) -> Shape | None:
        metrics, kind, size, x, y = self.metrics, vertex.kind, self.sizes[index], self.x[index], self.y[index]
        legs = [self.columns[strand] for strand in vertex.ins + vertex.outs if self.sketch.wires[strand] != UNSEEN]
        if kind == "floor" and vertex.lid is not None:
            top = self.y[vertex.lid] - max(self.sizes[vertex.lid].above - metrics.line, 0)
            return Shape("outline", self.columns[vertex.ins[0]], top, self.columns[vertex.ins[-1]], y)
        if isinstance(node := self.net.nodes[vertex.node] if vertex.node >= 0 else None, Spider):
            wide, high = (size.side, size.above) if kind == "loop" else (metrics.dot, metrics.dot)
            return Shape(kind, x - wide, y - high, x + wide, y + high, type=node.type.name)
        if kind == "swap":
            return Shape(kind, x, y, x, y)
        if kind not in SOLID:
            return None
        reach = self._least_triangle(vertex) if kind in ("state", "effect") else size.side
        left = min([x - reach, *(leg - metrics.margin for leg in legs)])
        right = max([x + reach, *(leg + metrics.margin for leg in legs)])
        if kind == "state":
            return Shape(kind, left, y - self._triangle(vertex), right, y)
        if kind == "effect":
            return Shape(kind, left, y, right, y + self._triangle(vertex))
        return Shape(kind, left, y - size.above, right, y + size.below)

    def _write_name(self, picture: Picture, index: int, shape: Shape, tone: str) -> None:
        vertex, metrics = self.vertices[index], self.metrics
        if vertex.kind == "floor" and vertex.lid is not None and not self.names[index]:
            index, vertex = vertex.lid, self.vertices[vertex.lid]
        if not (name := self.names[index]):
            return
        kind, size, y = self._kind_of_name(vertex), self.sizes[index], self.y[index]
        half = metrics.line * 3 // 8 if kind == "note" else metrics.line // 2
        if vertex.kind in ("state", "lid"):
            y -= size.above - half
        elif vertex.kind in ("effect", "floor"):
            y += size.below - half
        # A name wider than its triangle has room only about the vertex's own centre.
        slack = (shape.right - shape.left) / 2 - size.side
        x = int(shape.left + shape.right + 1) // 2 if slack >= 0 else self.x[index]
        picture.labels.append(metrics.label(kind, name, x, y, tone))

    def _write_types(self, picture: Picture, index: int, routes: Routes, tones: Sequence[str]) -> None:
        metrics, vertex = self.metrics, self.vertices[index]
        for leg, strand in enumerate(vertex.outs):
            if runs := self.typed.get(strand):
                y = max(self.y[index] + self.sizes[index].below, routes.leg(index, vertex.outs, leg, 1)[0][1])
                y += (metrics.line + 2) // 2
                left = self.columns[strand] + metrics.indent
                right = left + metrics.width(runs, "type")
                picture.labels.append(Label("type", runs, left, right, y, tones[self.sketch.wires[strand]]))

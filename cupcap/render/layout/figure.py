"""The picture of one diagram: its nodes measured, placed and joined up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.diagrams.net import Net
from cupcap.diagrams.traversal import once
from cupcap.render.arranging import sign
from cupcap.render.layout.columns import columns_of
from cupcap.render.layout.heights import heights
from cupcap.render.layout.insides import holes_of_frame, terms_of_sum
from cupcap.render.layout.marks import Mark, level_names
from cupcap.render.layout.outlines import vertex_kind
from cupcap.render.layout.placing import SOLID, Spot
from cupcap.render.layout.routes import Routes
from cupcap.render.layout.sketch import BOTTOM, TOP, UNSEEN, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.layout.untangling import arrange
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Labeller
from cupcap.render.picture import DrawnShape, Label, Picture, Point, Runs, Wire, collage
from cupcap.render.runs import plain, type_runs

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Changes


class FigureOptions:
    """What is the same for all the diagrams of one picture. The terms of a sum wrap at `width`."""

    def __init__(self, metrics: Metrics, names: Labeller, types: bool, shade: bool | None, width: float) -> None:
        self.metrics, self.names, self.types, self.shade, self.width = metrics, names, types, shade, width
        self.shared_interior = once(self.interior)

    def interior(self, node: Generator, changes: Mapping[int, Changes] | None = None) -> Picture:
        """Return what is drawn within a sum or a frame. `changes` has those of each inside."""
        changes, metrics = changes or {}, self.metrics
        insides = [figure(part, self, None, changes.get(at)).picture for at, part in enumerate(node.inside)]
        if node.outline == "sum":
            return terms_of_sum(insides, metrics, self.width)
        # The picture of a sum has no open wires, whatever its type.
        ends = [
            (part.dom, part.cod, len(drawn.inputs), len(drawn.outputs))
            for part, drawn in zip(node.inside, insides, strict=True)
        ]
        through = ends == [(node.dom, node.cod, node.n_in, node.n_out)]
        is_reflected = isinstance(node, Box) and node.is_dagger
        return holes_of_frame(self.names.node(node).runs, insides, metrics, through and not is_reflected)


class Figure(NamedTuple):
    """A diagram's picture, and where each of its nodes is."""

    picture: Picture
    spots: dict[int, Spot]
    crossings: int = 0
    """How often its wires cross, at swaps too."""

    def through(self, kept: Mapping[int, int]) -> Figure:
        """Return what a step leaves of this figure. `kept` maps its untouched nodes to the numbers that they had."""
        return self._replace(spots={new: self.spots[old] for new, old in kept.items() if old in self.spots})


def figure(
    diagram: Diagram, look: FigureOptions, before: Figure | None = None, changes: Changes | None = None
) -> Figure:
    """Lay out a diagram. Nodes stay in the spots that they had `before` if they can. Those in `changes` are marked."""
    nodes, changes = diagram.net.nodes, changes or {}
    interiors = {
        at: look.interior(node, changes[at]) if changes.get(at) else look.shared_interior(node)
        for at, node in enumerate(nodes)
        if node.depth
    }
    if interiors and diagram.net.sole_node() is not None and nodes[0].outline == "sum":
        return Figure(interiors[0], {})
    if not nodes and not diagram.dom:
        return Figure(sign(plain("1"), look.metrics).picture, {})
    kept = before.spots if before else {}
    # A step seldom undoes a crossing, so there is little use in searching every frame for fewer.
    enough = max(before.crossings - _swaps(nodes), 0) if before else 0
    needed, possible = _misaligned(diagram, kept) if kept else ([], [])
    layout = _PlacedNet(diagram, look, interiors, kept, arrange(diagram.net, needed, enough))
    if layout.displaced and possible:
        bent = _PlacedNet(diagram, look, interiors, kept, arrange(diagram.net, needed + possible, enough))
        layout = min(layout, bent, key=lambda each: each.displaced)
    return layout.figure({at for at, within in changes.items() if not within})


def _swaps(nodes: Sequence[Generator]) -> int:
    return sum(node.outline == "swap" for node in nodes)


def _misaligned(diagram: Diagram, kept: Mapping[int, Spot]) -> tuple[list[int], list[int]]:
    """List the wires that must bend if the solid nodes at both of their ends are to stay where they were.

    List also those that may have to: they reach such a node from a spider, which has its other legs to suit.
    """
    spiders: list[int] = []
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for index, (node, ins, outs) in enumerate(diagram.net.legs()):
        if index in kept and vertex_kind(node) in SOLID:
            ends.update(zip(ins, kept[index].ins, strict=False))
            starts.update(zip(outs, kept[index].outs, strict=False))
        elif node.outline == "dot":
            spiders += outs
    return [wire for wire, x in starts.items() if ends.get(wire, x) != x], [wire for wire in spiders if wire in ends]


class _PlacedNet:
    def __init__(
        self,
        diagram: Diagram,
        look: FigureOptions,
        interiors: Mapping[int, Picture],
        kept: Mapping[int, Spot],
        arranged: Arrangement,
    ) -> None:
        self.diagram, self.net, self.look, self.types = diagram, diagram.net, look, diagram.net.types()
        metrics, self.sketch, self.vertices = look.metrics, arranged.sketch, arranged.sketch.vertices
        self.crossings = arranged.crossings + sum(v.kind == "swap" and v.node >= 0 for v in self.vertices)
        self.upright = {v.lid for v in self.vertices if isinstance(box := self._node(v), Box) and not box.is_dagger}
        self.marks = [self._mark(vertex, interiors) for vertex in self.vertices]
        self.typed = self._typed_strands() if look.types else {}
        widths = [0] * len(self.sketch.wires)
        for strand, runs in self.typed.items():
            widths[strand] = metrics.width(runs, "type")
        held = {i: kept[v.node] for i, v in enumerate(self.vertices) if v.node in kept and v.kind != "dissolved"}
        for bends in False, True:
            sizes = [mark.size(bends) for mark in self.marks]
            y, clear = heights(arranged, sizes, widths, metrics, held)
            level_names(arranged, sizes, y)
            columns, x, self.width = columns_of(arranged, sizes, widths, metrics, y, held)
            self.routes = Routes(self.sketch, sizes, columns, x, y, clear, metrics)
            if not interiors or self.routes.has_straight_leads():
                break
        self.displaced = sum(
            abs(x[i] - spot.x) > metrics.dot for i, spot in held.items() if self.vertices[i].kind in SOLID
        )

    def _node(self, vertex: Vertex) -> Generator | None:
        return self.net.nodes[vertex.node] if vertex.node >= 0 else None

    def _mark(self, vertex: Vertex, interiors: Mapping[int, Picture]) -> Mark:
        names, metrics = self.look.names, self.look.metrics
        node, lid = self._node(vertex), None if vertex.lid is None else self.vertices[vertex.lid]
        if vertex.node in interiors:
            return Mark(vertex, (), metrics, interior=interiors[vertex.node])
        if node is not None:
            runs, colour, type = names.node(node, lid.word if lid else "")
            return Mark(vertex, runs, metrics, colour, type)
        # A word's name is over its lid, or under its floor if it is reflected.
        if vertex.kind == "lid" and not vertex.ins:
            return Mark(vertex, names.word(vertex.word), metrics)
        if vertex.kind == "floor" and lid and lid.ins:
            dagger = plain("" if vertex.lid in self.upright else "†", "raised")
            return Mark(vertex, names.word(vertex.word) + dagger, metrics)
        return Mark(vertex, (), metrics)

    def _typed_strands(self) -> dict[int, Runs]:
        """A type is written where a wire starts, or where it leaves an outline."""
        return {
            strand: type_runs(self.types[self.sketch.wires[strand]])
            for vertex in self.vertices
            if vertex.kind in ("top", "floor") or (vertex.node >= 0 and vertex.lid is None and vertex.kind != "swap")
            for strand in vertex.outs
        }

    def figure(self, changing: Collection[int]) -> Figure:
        _, sizes, columns, x, y, _, metrics = self.routes
        node_tones, wire_tones = self._tones()
        picture = Picture(self.width, y[BOTTOM] + metrics.square, list(self._wires(wire_tones, changing)), [], [])
        parts = [(picture, 0.0, 0.0)]
        spots: dict[int, Spot] = {}
        carrying = {vertex.lid for vertex in self.vertices if vertex.node >= 0 and node_tones[vertex.node] != "closed"}
        for index, vertex in enumerate(self.vertices):
            if vertex.kind == "floor":
                self._outline(picture, index, "" if vertex.lid in carrying else "closed")
            elif vertex.node >= 0 and vertex.kind != "dissolved":
                ins, outs = (tuple(map(columns.__getitem__, legs)) for legs in (vertex.ins, vertex.outs))
                # A triangle that had to stretch over something may shrink again.
                stretched = vertex.kind == "state" and outs[-1] - outs[0] > 2 * metrics.pitch * len(outs)
                spots[vertex.node] = Spot(x[index], y[index], ins, () if stretched else outs)
                shape = self._shape(picture, index, node_tones[vertex.node], vertex.node in changing)
                if shape and (interior := self.marks[index].interior):
                    middle = x[index] + sizes[index].shift if sizes[index].ports else (shape.left + shape.right) // 2
                    left, top = middle - interior.width // 2, y[index] - interior.height // 2
                    parts.append((interior, left, top))
                    leads = self.routes.leads(index, interior, left, top)
                    picture.wires.extend(self._wire(strand, path, wire_tones) for strand, path in leads)
            elif vertex.kind == "swap":
                self._shape(picture, index, "", changing=False)
            picture.labels.extend(self._types(index, wire_tones))
        inputs = frozenset((columns[strand], y[TOP]) for strand in self.vertices[TOP].outs)
        outputs = frozenset((columns[strand], y[BOTTOM]) for strand in self.vertices[BOTTOM].ins)
        picture = collage(picture.width, picture.height, parts) if parts[1:] else picture
        return Figure(picture._replace(inputs=inputs, outputs=outputs), spots, self.crossings)

    def _tones(self) -> tuple[list[str], list[str]]:
        """Grey the closed parts and shade the rest: if asked to, or else where separating has left both."""
        nodes, shade = self.net.nodes, self.look.shade
        if shade or (shade is None and any(isinstance(node, Box) and node.sides for node in nodes)):
            from cupcap.rewrite.separation.separate import carriers

            carrying = carriers(self.diagram)
            if shade or (any(carrying.nodes) and not all(carrying.nodes)):
                tones = ["carrier" if carries else "closed" for carries in carrying.nodes]
                return tones, ["" if carries else "closed" for carries in carrying.wires]
        return [""] * len(nodes), [""] * len(self.types)

    def _wires(self, tones: Sequence[str], changing: Collection[int]) -> Iterator[Wire]:
        paths, wires = self.routes.strands(), self.sketch.wires
        if changing:
            lit = _changing_wires(self.net, changing)
            yield from (Wire(path, tone="changing") for strand, path in paths.items() if wires[strand] in lit)
        yield from (self._wire(strand, path, tones) for strand, path in self.routes.join(paths))

    def _wire(self, strand: int, path: list[Point], tones: Sequence[str]) -> Wire:
        wire = self.sketch.wires[strand]
        return Wire(path, self.types[wire].name, self.diagram.wiring.classes[wire], tones[wire])

    def _shape(self, picture: Picture, index: int, tone: str, changing: bool) -> DrawnShape | None:
        vertex, mark, routes = self.vertices[index], self.marks[index], self.routes
        place = routes.x[index], routes.y[index], routes.sizes[index]
        legs = [routes.columns[strand] for strand in vertex.ins + vertex.outs if self.sketch.wires[strand] != UNSEEN]
        if shape := mark.shape(*place, legs):
            name = node.name if isinstance(node := self._node(vertex), Box) else ""
            shape = DrawnShape(*shape[:5], tone, mark.type, vertex.node, changing, name, mark.colour)
            picture.shapes.append(shape)
            if mark.name:
                picture.labels.append(mark.label(*place, shape))
        return shape

    def _outline(self, picture: Picture, floor: int, tone: str) -> None:
        _, sizes, columns, x, y, _, metrics = self.routes
        lid, (left, *_, right) = self.vertices[floor].lid or TOP, self.vertices[floor].ins
        top, bottom = (
            y[lid] - max(sizes[lid].above - metrics.line, 0),
            y[floor] + max(sizes[floor].below - metrics.line, 0),
        )
        shape = DrawnShape("outline", columns[left], top, columns[right], bottom, tone, name=self.vertices[floor].word)
        picture.shapes.append(shape)
        picture.labels.extend(
            self.marks[i].label(x[i], y[i], sizes[i], shape) for i in (lid, floor) if self.marks[i].name
        )

    def _types(self, index: int, tones: Sequence[str]) -> Iterator[Label]:
        routes, metrics, outs = self.routes, self.look.metrics, self.vertices[index].outs
        for leg, strand in enumerate(outs):
            if runs := self.typed.get(strand):
                x, straight = routes.leg(index, outs, leg, 1)[0]
                y = max(routes.y[index] + routes.sizes[index].below, straight) + (metrics.line + 2) // 2
                left, tone = x + metrics.indent, tones[self.sketch.wires[strand]]
                yield Label("type", runs, left, left + metrics.width(runs, "type"), y, tone)


def _changing_wires(net: Net, changing: Collection[int]) -> set[int]:
    """Return the wires between the nodes that are about to change, and all those of such cups, caps and swaps."""
    legs = [
        (node.outline, wire) for at, (node, *sides) in enumerate(net.legs()) if at in changing for wire in chain(*sides)
    ]
    ends = Counter(wire for _, wire in legs)
    return {wire for kind, wire in legs if ends[wire] > 1 or kind in ("cup", "cap", "swap")}

"""The picture of one arranged net: its nodes measured, placed and joined up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.diagrams.net import Net
from cupcap.render.layout.columns import columns_of
from cupcap.render.layout.gate_marks import gate_links
from cupcap.render.layout.heights import heights
from cupcap.render.layout.identities import Identities
from cupcap.render.layout.marks import Mark, level_names
from cupcap.render.layout.placing import SOLID, Spot
from cupcap.render.layout.routes import Routes
from cupcap.render.layout.sketch import BOTTOM, TOP, UNSEEN, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Labeller, Marking, pure
from cupcap.render.picture import DrawnShape, Label, Picture, Point, Runs, Wire, collage, line
from cupcap.render.runs import plain, type_runs

# A box would rather that an input came to it than stretch by this many times the distance between wires.
_FAR = 6
_BLANK = Marking(())
_BENDS = frozenset({"cup", "cap", "swap", "through"})


class FigureOptions(NamedTuple):
    """What is the same for all the diagrams of one picture. Sums and frames wrap at `width`."""

    metrics: Metrics
    names: Labeller
    types: bool
    shade: bool | None
    width: float
    holds: bool
    """Whether nodes stay where they were in the figure before."""
    arrangements: dict[Hashable, Arrangement]
    """Those found so far. They do not depend on the metrics, so a tighter attempt can use them again."""
    hurried: bool = False
    """Whether to search only briefly for fewer crossings."""
    longest_name: float | None = None
    """The points beyond which a name is broken into lines."""


class Figure(NamedTuple):
    """A diagram's picture, which runs down, and what the picture of the next step may take over from it."""

    picture: Picture
    identities: Identities
    spots: Mapping[int, Spot] = {}
    insides: Mapping[int, Sequence[Figure]] = {}
    crossings: int = 0
    """How often its wires cross, at swaps too."""


class PlacedNet:
    """An arrangement with a place for everything. The `kept` nodes stay where they were, if they can."""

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
        self.lines = [*map(look.names.line, self.types)]
        self.marks = [self._mark(vertex, interiors) for vertex in self.vertices]
        if look.longest_name:
            for mark in self.marks:
                mark.break_name(look.longest_name)
        self.typed = self._typed_strands() if look.types else {}
        widths, lengths = [0] * len(self.sketch.wires), [0] * len(self.sketch.wires)
        for strand, runs in self.typed.items():
            widths[strand], lengths[strand] = metrics.extent(runs, "type")
            if metrics.sideways and not metrics.square:
                # A line of text has room to spare above and below it, and none at its ends.
                widths[strand], lengths[strand] = widths[strand] - 4, lengths[strand] + 2
        self.widths, self.lengths = widths, lengths
        held = {index: kept[vertex.node] for index, vertex in enumerate(self.vertices) if vertex.node in kept}
        lopsided = {
            index for index, crossed in arranged.plane.crossed.items() if self.vertices[index].exit in (0, len(crossed))
        }
        for bends in False, True:
            sizes = [mark.size(bends, index in lopsided) for index, mark in enumerate(self.marks)]
            y, clear = heights(arranged, sizes, lengths, metrics, held)
            level_names(arranged, sizes, y)
            columns, x, self.width = columns_of(arranged, sizes, widths, metrics, y, held)
            self.routes = Routes(self.sketch, sizes, columns, x, y, clear, metrics)
            if not interiors or self.routes.has_straight_leads():
                break
        self.displaced = sum(abs(x[index] - spot.x) > metrics.dot for index, spot in held.items())

    def far_inputs(self) -> list[tuple[int, int]]:
        """List a sentence's boxes that stretch to reach an input, each with that strand and those to its right."""
        columns, far = self.routes.columns, _FAR * self.look.metrics.pitch
        return [
            (index, strand)
            for index, vertex in enumerate(self.vertices if self.sketch.row else ())
            if vertex.kind == "box" and not self.routes.sizes[index].reaches
            for leg, strand in enumerate(vertex.ins)
            if columns[strand] - columns[vertex.ins[0]] > far + leg * far // 3
        ]

    def _node(self, vertex: Vertex) -> Generator | None:
        return pure(self.net.nodes[vertex.node]) if vertex.node >= 0 else None

    def _mark(self, vertex: Vertex, interiors: Mapping[int, Picture]) -> Mark:
        names, metrics = self.look.names, self.look.metrics
        node, lid = self._node(vertex), None if vertex.lid is None else self.vertices[vertex.lid]
        if node is not None and vertex.node in interiors:
            return Mark(vertex, names.node(node)._replace(runs=()), metrics, interiors[vertex.node])
        if node is not None:
            return Mark(vertex, names.node(node, lid.word if lid else ""), metrics)
        # A word's name is over its lid, or under its floor if it is reflected.
        if vertex.kind == "lid" and not vertex.ins:
            return Mark(vertex, Marking(names.word(vertex.word)), metrics)
        if vertex.kind == "floor" and lid and lid.ins:
            dagger = plain("" if vertex.lid in self.upright else "†", "raised")
            return Mark(vertex, Marking(names.word(vertex.word) + dagger), metrics)
        return Mark(vertex, _BLANK, metrics)

    def _typed_strands(self) -> dict[int, Runs]:
        """A type is written where a wire starts, or where it leaves an outline. A gate's wires only pass through it."""
        return {
            strand: type_runs(self.types[self.sketch.wires[strand]])
            for vertex, mark in zip(self.vertices, self.marks, strict=True)
            if vertex.kind in ("top", "floor")
            or (vertex.node >= 0 and vertex.lid is None and vertex.kind not in ("swap", "through"))
            if mark.form not in ("gate", "ket", "meter")
            for strand in vertex.outs
        }

    def figure(self, changing: Collection[int], identities: Identities) -> Figure:
        """Return the picture, with some nodes marked as `changing`."""
        _, sizes, columns, x, y, _, metrics = self.routes
        node_tones, wire_tones = self._tones()
        wires = list(self._wires(wire_tones, changing, identities))
        picture = Picture(self.width, y[BOTTOM] + metrics.square, wires, [], [])
        parts = [(picture, 0.0, 0.0)]
        spots: dict[int, Spot] = {}
        carrying = {vertex.lid for vertex in self.vertices if vertex.node >= 0 and node_tones[vertex.node] != "closed"}
        for index, vertex in enumerate(self.vertices):
            if vertex.kind == "floor":
                self._outline(picture, index, "" if vertex.lid in carrying else "closed")
            elif vertex.node >= 0 and (vertex.kind in SOLID or vertex.kind in ("spider", "swap")):
                node = vertex.node
                shape = self._shapes(picture, index, node_tones[node], node in changing, identities.nodes[node])[0]
                ins, outs = (tuple(map(columns.__getitem__, legs)) for legs in (vertex.ins, vertex.outs))
                # A triangle that had to stretch over something may shrink again.
                stretched = vertex.kind == "state" and outs[-1] - outs[0] > 2 * metrics.pitch * len(outs)
                spots[node] = Spot(x[index], y[index], ins, () if stretched else outs)
                leads: Iterable[tuple[int, list[Point]]] = self._passing(index) if sizes[index].reaches else ()
                if interior := self.marks[index].interior:
                    middle = x[index] + sizes[index].shift if sizes[index].ports else (shape.left + shape.right) // 2
                    left, top = middle - interior.width // 2, y[index] - interior.height // 2
                    parts.append((interior, left, top))
                    leads = self.routes.leads(index, interior, left, top)
                picture.wires.extend(self._wire(strand, path, wire_tones) for strand, path in leads)
            elif vertex.kind == "swap":
                self._shapes(picture, index, "", False, "")
            picture.labels.extend(self._types(index, wire_tones))
        inputs = frozenset((columns[strand], y[TOP]) for strand in self.vertices[TOP].outs)
        outputs = frozenset((columns[strand], y[BOTTOM]) for strand in self.vertices[BOTTOM].ins)
        picture = collage(picture.width, picture.height, parts) if parts[1:] else picture
        return Figure(picture._replace(inputs=inputs, outputs=outputs), identities, spots, {}, self.crossings)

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

    def _wires(self, tones: Sequence[str], changing: Collection[int], identities: Identities) -> Iterator[Wire]:
        paths, wires = self.routes.strands(), self.sketch.wires
        if changing:
            lit = _changing_wires(self.net, changing)
            # A highlight stops short of a cup or a cap, and not half way round it.
            turns = ((at, v.ins + v.outs) for at, v in enumerate(self.vertices) if v.kind in ("cup", "cap"))
            half = {at for at, legs in turns if not lit.issuperset(wires[strand] for strand in legs)}
            for strand, path in self.routes.strands(half).items():
                if wires[strand] in lit and path[1:]:
                    yield Wire(path, tone="changing")
        joined = list(self.routes.join(paths))
        courses = [[wires[strand] for strand in strands] for strands, _ in joined]
        bends: dict[int, list[int]] = {}
        for at, (_, ins, outs) in enumerate(self.net.legs()):
            if self.vertices[at + 2].kind in _BENDS or self.vertices[at + 2].kind == "dissolved":
                for wire in *ins, *outs:
                    bends.setdefault(wire, []).append(at)
        for (strands, path), course, identity in zip(joined, courses, identities.name_wires(courses), strict=True):
            nodes = tuple(sorted({node for wire in course for node in bends.get(wire, ())}))
            yield self._wire(strands[0], path, tones, identity, nodes)

    def _wire(
        self, strand: int, path: list[Point], tones: Sequence[str], identity: str = "", nodes: tuple[int, ...] = ()
    ) -> Wire:
        wire = self.sketch.wires[strand]
        ty, joined = self.types[wire], self.diagram.wiring.classes[wire]
        return Wire(path, ty.name, joined, tones[wire], self.lines[wire], identity, nodes)

    def _passing(self, index: int) -> Iterator[tuple[int, list[Point]]]:
        """Yield the paths of the wires that run through a gate, other than under its box."""
        y, size = self.routes.y[index], self.routes.sizes[index]
        for mark, strand in zip(self.marks[index].marking.marks, self.vertices[index].ins, strict=False):
            if mark != "box":
                x = self.routes.columns[strand]
                yield strand, line((x, y - size.above), (x, y + size.below))

    def _shapes(self, picture: Picture, index: int, tone: str, changing: bool, identity: str) -> list[DrawnShape]:
        vertex, mark, routes, wires = self.vertices[index], self.marks[index], self.routes, self.sketch.wires
        place, (runs, colour, type, form, fill, *_) = (
            (routes.x[index], routes.y[index], routes.sizes[index]),
            mark.marking,
        )
        strands = [strand for strand in vertex.ins + vertex.outs if wires[strand] != UNSEEN]
        is_thick = {self.lines[wires[strand]] for strand in strands} == {"thick"}
        name = node.name if isinstance(node := self._node(vertex), Box) else ""
        own = tone, type, vertex.node, changing, name, colour, fill
        edge = "thick" if is_thick else ""
        shapes = [
            DrawnShape._make((*shape[:5], *own, shape.corners, edge, identity))
            for shape in mark.shapes(*place, [routes.columns[strand] for strand in strands], is_thick)
        ]
        picture.shapes.extend(shapes)
        named = [shape for shape in shapes if form != "gate" or shape.kind == "box"] if runs else []
        labels = (label for shape in named for label in mark.labels(*place, shape))
        picture.labels.extend(Label._make((*label[:-1], identity)) for label in labels)
        if form == "gate":
            picture.wires.extend(Wire(path, tone="link") for path in gate_links(shapes, routes.y[index]))
        return shapes

    def _outline(self, picture: Picture, floor: int, tone: str) -> None:
        _, sizes, columns, x, y, *_ = self.routes
        lid, (left, *_, right) = self.vertices[floor].lid or TOP, self.vertices[floor].ins
        top = y[lid] - max(sizes[lid].above - self.marks[lid].name_room, 0)
        bottom = y[floor] + max(sizes[floor].below - self.marks[floor].name_room, 0)
        shape = DrawnShape("outline", columns[left], top, columns[right], bottom, tone, name=self.vertices[floor].word)
        picture.shapes.append(shape)
        for index in lid, floor:
            if self.marks[index].marking.runs:
                picture.labels.extend(self.marks[index].labels(x[index], y[index], sizes[index], shape))

    def _types(self, index: int, tones: Sequence[str]) -> Iterator[Label]:
        routes, metrics, outs = self.routes, self.look.metrics, self.vertices[index].outs
        for leg, strand in enumerate(outs):
            if runs := self.typed.get(strand):
                x, straight = routes.leg(index, outs, leg, 1)[0]
                y = max(routes.y[index] + routes.sizes[index].below, straight)
                y += self.lengths[strand] // 2 + 2 - metrics.square
                x += metrics.indent + self.widths[strand] // 2
                yield metrics.label("type", runs, x, y, tones[self.sketch.wires[strand]])


def _changing_wires(net: Net, changing: Collection[int]) -> set[int]:
    """Return the wires between the nodes that are about to change, and all those of such cups, caps and swaps."""
    legs = [
        (node.outline, wire) for at, (node, *sides) in enumerate(net.legs()) if at in changing for wire in chain(*sides)
    ]
    ends = Counter(wire for _, wire in legs)
    return {wire for kind, wire in legs if ends[wire] > 1 or kind in ("cup", "cap", "swap")}

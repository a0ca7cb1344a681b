"""An arranged net with its nodes measured, and a place for everything."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.render.forms import pure
from cupcap.render.layout.columns import columns_of
from cupcap.render.layout.constraints import Spot
from cupcap.render.layout.glyphs import Glyph, level_names
from cupcap.render.layout.heights import heights
from cupcap.render.layout.routes import Routes
from cupcap.render.layout.sketch import Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Labeller, Marking
from cupcap.render.picture import Picture, Runs
from cupcap.render.runs import plain, type_runs

# A box would rather that an input came to it than stretch by this many times the distance between wires.
_FAR = 6
_BLANK = Marking(())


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
        self.upright = {v.lid for v in self.vertices if isinstance(box := self.node(v), Box) and not box.is_dagger}
        self.lines = [*map(look.names.line, self.types)]
        self.glyphs = [self._glyph(vertex, interiors) for vertex in self.vertices]
        if look.longest_name:
            for glyph in self.glyphs:
                glyph.break_name(look.longest_name)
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
            sizes = [glyph.size(bends, index in lopsided) for index, glyph in enumerate(self.glyphs)]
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

    def node(self, vertex: Vertex) -> Generator | None:
        """Return the node that a vertex shows, if any."""
        return pure(self.net.nodes[vertex.node]) if vertex.node >= 0 else None

    def _glyph(self, vertex: Vertex, interiors: Mapping[int, Picture]) -> Glyph:
        names, metrics = self.look.names, self.look.metrics
        node, lid = self.node(vertex), None if vertex.lid is None else self.vertices[vertex.lid]
        if node is not None and vertex.node in interiors:
            return Glyph(vertex, names.node(node)._replace(runs=()), metrics, interiors[vertex.node])
        if node is not None:
            return Glyph(vertex, names.node(node, lid.word if lid else ""), metrics)
        # A word's name is over its lid, or under its floor if it is reflected.
        if vertex.kind == "lid" and not vertex.ins:
            return Glyph(vertex, Marking(names.word(vertex.word)), metrics)
        if vertex.kind == "floor" and lid and lid.ins:
            dagger = plain("" if vertex.lid in self.upright else "†", "raised")
            return Glyph(vertex, Marking(names.word(vertex.word) + dagger), metrics)
        return Glyph(vertex, _BLANK, metrics)

    def _typed_strands(self) -> dict[int, Runs]:
        """A type is written where a wire starts, or where it leaves an outline. A gate's wires only pass through it."""
        return {
            strand: type_runs(self.types[self.sketch.wires[strand]])
            for vertex, glyph in zip(self.vertices, self.glyphs, strict=True)
            if vertex.kind in ("top", "floor")
            or (vertex.node >= 0 and vertex.lid is None and vertex.kind not in ("swap", "through"))
            if glyph.form not in ("gate", "ket", "meter")
            for strand in vertex.outs
        }

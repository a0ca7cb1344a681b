"""A diagram that can be edited in place, so that a step costs only as much as it changes."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import ColouredSpider, Generator, Spider
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError
from cupcap.rewrite.node_labels import SpiderLabel, label_of, sort_of


class EditableNode:
    """A node, whose legs are ports. A wire starts at an even port and ends at an odd one.

    A junction is a cup, a cap or a spider of the standard basis, with any phase. Any other spider has a label, as a box
    does. A spider that a step has changed is loose: it has no generator, and its legs have no order until it is read.
    """

    __slots__ = (
        "base",
        "bend",
        "contents",
        "generator",
        "joins",
        "kind",
        "label",
        "legs",
        "number",
        "origin",
        "replacements",
        "sort",
        "turns",
    )

    base: Ty
    """The basic type of a junction."""
    turns: Parameter
    """The phase of a junction."""

    def __init__(self, number: int, kind: str, generator: Generator | None, origin: Origin | None) -> None:
        self.number, self.kind, self.generator, self.origin = number, kind, generator, origin
        self.joins = self.bend = False
        self.label: Any = None
        self.sort: Any = None
        self.contents: Contents | None = None
        # A spider keeps its legs in an OrderedDict, whose first key stays quick to find however many have gone.
        self.legs: Any = ()
        # The nodes that follow this one in the diagram's order, because a step put them in its place.
        self.replacements: tuple[EditableNode, ...] = ()

    def make_junction(self, base: Ty, turns: Parameter = 0) -> None:
        """Let it join its legs."""
        self.joins, self.base, self.turns = True, base, turns
        self.label, self.sort, self.legs = None, None, OrderedDict.fromkeys(self.legs)


GONE = EditableNode(-1, "gone", None, None)


class Contents(NamedTuple):
    """A sum or a frame, and a graph for each diagram in it. Every occurrence of a shared one has the same object."""

    holder: Generator
    graphs: list[EditableGraph]


class Enclosure(NamedTuple):
    """What holds a graph, which of its diagrams that is, how deep it lies, and the word that it is inside."""

    holder: Generator
    position: int
    depth: int
    origin: Origin | None


_Opener = Callable[[Generator], Contents]


def _opener() -> _Opener:
    return once(lambda holder: Contents(holder, []))


class EditableGraph:
    """One diagram's nodes and wires. Each diagram in a sum or a frame has one too, listed earlier in `graphs`."""

    def __init__(
        self,
        diagram: Diagram,
        graphs: list[EditableGraph],
        enclosure: Enclosure | None = None,
        opener: _Opener | None = None,
    ) -> None:
        self.dom, self.cod, self.graphs, self.enclosure = diagram.dom, diagram.cod, graphs, enclosure
        self.nodes: list[EditableNode] = []
        self.mate: list[int] = []
        self.owner: list[EditableNode] = []
        self.types: list[Ty] = []
        # Where a law may have come to apply since the graph was last tidied: ports, scalars and spiders with labels.
        self.dirty: list[int] = []
        self.scalars: list[EditableNode] = []
        self.coloured: list[EditableNode] = []
        self.has_colours = False
        self.boundary = self.insert(diagram.net, None, opener)
        self.boundary.replacements = tuple(self.nodes)
        self.number = len(graphs)
        graphs.append(self)
        if diagram.net.origins:
            self._take_words_inside_out()

    def _take_words_inside_out(self) -> None:
        """Leave a cap that only carries a wire over its word till last: yanked sooner, it would cross the rest."""
        firsts: dict[Origin | EditableNode, int] = {}

        def rank(port: int) -> tuple[int, int]:
            node = self.owner[port]
            carries = node.bend and all(self.owner[self.mate[leg]].bend for leg in node.legs)
            return firsts.setdefault(node.origin or node, node.number), carries

        self.dirty.sort(key=rank)

    def insert(self, net: Net, origin: Origin | None, opener: _Opener | None = None) -> EditableNode:
        """Add a net's nodes, and return a node whose legs are the far ends of its inputs and then of its outputs."""
        nodes, mate, owner = self.nodes, self.mate, self.owner
        first, types = len(mate), net.types()
        arriving = [*net.sources, *net.outputs]
        last, start, end = first + 2 * len(types), first + 2 * len(net.dom), first + 1
        boundary = EditableNode(-1, "boundary", None, None)
        boundary.legs = [*range(first, start, 2), *range(end + 2 * len(net.sources), last, 2)]
        mate += [0] * (last - first)
        owner += [boundary] * (last - first)
        self.types += [UNIT] * (last - first)
        self.types[first::2], self.types[end::2] = types, [types[wire] for wire in arriving]
        for port, wire in zip(range(end, last, 2), arriving, strict=True):
            mate[port] = other = first + 2 * wire
            mate[other] = port
        origins = net.origins if net.origins and origin is None else [origin] * len(net.nodes)
        for generator, inside in zip(net.nodes, origins, strict=True):
            nodes.append(node := EditableNode(len(nodes), generator.kind, generator, inside))
            node.legs = legs = [
                *range(end, end := end + 2 * generator.n_in, 2),
                *range(start, start := start + 2 * generator.n_out, 2),
            ]
            for port in legs:
                owner[port] = node
            if generator.wires_as == "joined":
                self._furnish_junction(node, generator)
            elif generator.wires_as != "kept":
                self._furnish_structure(node, generator)
            elif type(generator) is ColouredSpider:
                self._furnish_spider(node, generator)
            else:
                node.label = label_of(generator)
                node.sort = sort_of(generator, node.label)
                if generator.depth:
                    opener = opener or _opener()
                    self._furnish_holder(node, opener(generator), opener)
        return boundary

    def _furnish_junction(self, node: EditableNode, generator: Generator) -> None:
        self.dirty += node.legs
        if isinstance(generator, Spider):
            # A spider that only turns n into n.r.r is what is left of a snake, and is yanked like one.
            node.bend = generator.n_in == generator.n_out == 1 and generator.dom is not generator.cod
            node.make_junction(generator.type)
        else:
            node.bend = len(node.legs) == 2
            node.make_junction(self.types[node.legs[0]].base)

    def _furnish_structure(self, node: EditableNode, generator: Generator) -> None:
        if generator.wires_as == "multiplied":
            self.scalars.append(node)
        elif generator.wires_as == "crossed":
            node.kind = "swap"
            self.dirty += node.legs
        else:
            raise DiagramError(
                f"A {type(generator).__name__} says that it is {generator.wires_as!r}, which no law knows."
            )

    def _furnish_spider(self, node: EditableNode, spider: ColouredSpider) -> None:
        self.dirty += node.legs
        node.label = label_of(spider)
        if node.label.is_standard:
            node.make_junction(spider.type, spider.turns)
        else:
            self._colour(node, node.label)

    def _colour(self, node: EditableNode, label: SpiderLabel) -> None:
        node.label, node.sort, node.legs, self.has_colours = label, label.family, OrderedDict.fromkeys(node.legs), True
        self.coloured.append(node)

    def _furnish_holder(self, node: EditableNode, contents: Contents, opener: _Opener) -> None:
        node.contents, holder = contents, contents.holder
        if not contents.graphs:
            depth = self.enclosure.depth + 1 if self.enclosure else 1
            for position, inner in enumerate(holder.inside):
                enclosure = Enclosure(holder, position, depth, node.origin)
                contents.graphs.append(EditableGraph(inner, self.graphs, enclosure, opener))

    def add_spider(self, base: Ty, ports: Iterable[int], after: EditableNode) -> EditableNode:
        """Add a loose spider with the given legs."""
        self.nodes.append(spider := EditableNode(len(self.nodes), "spider", None, after.origin))
        spider.make_junction(base)
        after.replacements += (spider,)
        self.give(spider, ports)
        return spider

    def give(self, junction: EditableNode, ports: Iterable[int]) -> None:
        """Make ports legs of a spider."""
        for port in ports:
            junction.legs[port] = None
            self.owner[port] = junction

    def cut(self, port: int) -> None:
        """Take a leg off its junction."""
        del self.owner[port].legs[port]
        self.owner[port] = GONE

    def remove(self, node: EditableNode) -> None:
        """Remove a node with its legs."""
        for port in node.legs:
            self.owner[port] = GONE
        node.kind, node.joins, node.bend, node.label, node.sort, node.legs = "gone", False, False, None, None, ()

    def link(self, one: int, other: int) -> None:
        """Run a wire between two ports."""
        self.mate[one], self.mate[other] = other, one
        self.dirty += one, other

    def split(self, start: int, after: EditableNode) -> EditableNode:
        """Put a spider with two legs on the wire that starts at a port."""
        fresh, end = self._add_ports(self.types[start]), self.mate[start]
        self.link(start, fresh + 1)
        self.link(fresh, end)
        return self.add_spider(self.types[start].base, (fresh + 1, fresh), after)

    def unfuse(self, spider: EditableNode, legs: list[int], turns: Parameter, wire: Ty, is_input: bool) -> int:
        """Move legs and a phase to a new spider of its colour, and return where the wire between them starts."""
        start = self._add_ports(wire)
        self.link(start, start + 1)
        self.nodes.append(rest := EditableNode(len(self.nodes), "spider", None, spider.origin))
        spider.replacements += (rest,)
        for leg in legs:
            self.cut(leg)
        legs = [*legs, start + (not is_input)]
        ins = sum(leg % 2 for leg in legs)
        self._colour(rest, SpiderLabel(spider.label.family, turns, ins, len(legs) - ins))
        self.give(rest, legs)
        self.give(spider, [start + is_input])
        self.dirty += legs
        return start

    def _add_ports(self, wire: Ty) -> int:
        self.mate += 0, 0
        self.owner += GONE, GONE
        self.types += wire, wire
        return len(self.mate) - 2

    def legs_in_order(self, node: EditableNode) -> list[int]:
        """List the inputs and then the outputs of a node that is no junction. Loose legs follow their far ends."""
        if node.generator is not None:
            return [*node.legs]
        return sorted(node.legs, key=lambda port: (not port % 2, self.mate[port]))

    def living(self) -> list[EditableNode]:
        """List the nodes in the diagram's order."""
        order, pending = [], [*reversed(self.boundary.replacements)]
        while pending:
            node = pending.pop()
            if node.kind != "gone":
                order.append(node)
            if node.replacements:
                pending += reversed(node.replacements)
        return order

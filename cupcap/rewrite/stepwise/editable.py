"""A diagram that can be edited in place, so that a step costs only as much as it changes."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Spider, Sum
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.types import UNIT, Ty

JUNCTIONS = frozenset({"cup", "cap", "spider"})


class Node:
    """A node, whose legs are ports. A wire starts at an even port and ends at an odd one.

    A junction that a step has changed is loose: it has no generator, and its legs have no order until it is read.
    """

    __slots__ = ("base", "bend", "generator", "heirs", "joins", "kind", "label", "legs", "number", "origin", "terms")

    base: Ty
    """The basic type of a junction."""
    terms: list[Sheet]
    """The inside of a sum. Every occurrence of a shared sum has the same list."""

    def __init__(self, number: int, kind: str, generator: Generator | None, origin: Origin | None) -> None:
        self.number, self.kind, self.generator, self.origin = number, kind, generator, origin
        self.joins = kind in JUNCTIONS
        self.bend = False
        self.label: Hashable = None
        # A junction keeps its legs in an OrderedDict, whose first key stays quick to find however many have gone.
        self.legs: Any = ()
        # The nodes that follow this one in the diagram's order, because a step put them in its place.
        self.heirs: tuple[Node, ...] = ()


GONE = Node(-1, "gone", None, None)


class Term(NamedTuple):
    """Which term of a sum a sheet is, how many sums are round it, and the word that its sum is inside."""

    position: int
    total: int
    depth: int
    origin: Origin | None


def label_of(box: Generator) -> Hashable:
    """Return what two boxes, or two sums, must share if one is to match the other."""
    return (box.dom, box.cod) if isinstance(box, Sum) else box.key


class Sheet:
    """One diagram's nodes and wires. Each term of a sum has a sheet of its own, listed in `book` before its owner's."""

    def __init__(
        self, diagram: Diagram, book: list[Sheet], term: Term | None = None, sums: dict[int, list[Sheet]] | None = None
    ) -> None:
        self.dom, self.cod, self.book, self.term = diagram.dom, diagram.cod, book, term
        self.nodes: list[Node] = []
        self.mate: list[int] = []
        self.owner: list[Node] = []
        self.types: list[Ty] = []
        # The ports at which a law may have come to apply, and the scalars, since the sheet was last tidied.
        self.dirty: list[int] = []
        self.scalars: list[Node] = []
        self.boundary = self.insert(diagram.net, None, {} if sums is None else sums)
        self.boundary.heirs = tuple(self.nodes)
        self.number = len(book)
        book.append(self)
        if diagram.net.origins:
            self._take_words_inside_out()

    def _take_words_inside_out(self) -> None:
        """Leave a cap that only carries a wire over its word till last: yanked sooner, it would cross the rest."""
        firsts: dict[Origin | Node, int] = {}

        def rank(port: int) -> tuple[int, int]:
            node = self.owner[port]
            carries = node.bend and all(self.owner[self.mate[leg]].bend for leg in node.legs)
            return firsts.setdefault(node.origin or node, node.number), carries

        self.dirty.sort(key=rank)

    def insert(self, net: Net, origin: Origin | None, sums: dict[int, list[Sheet]]) -> Node:
        """Add a net's nodes, and return a node whose legs are the far ends of its inputs and then of its outputs."""
        nodes, mate, owner = self.nodes, self.mate, self.owner
        first, types = len(mate), net.types()
        arriving = [*net.sources, *net.outputs]
        last, start, end = first + 2 * len(types), first + 2 * len(net.dom), first + 1
        boundary = Node(-1, "boundary", None, None)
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
            nodes.append(node := Node(len(nodes), generator.kind, generator, inside))
            node.legs = legs = [
                *range(end, end := end + 2 * generator.n_in, 2),
                *range(start, start := start + 2 * generator.n_out, 2),
            ]
            for port in legs:
                owner[port] = node
            if node.kind == "box":
                node.label = generator.key
            else:
                self._furnish(node, generator, sums)
        return boundary

    def _furnish(self, node: Node, generator: Generator, sums: dict[int, list[Sheet]]) -> None:
        if isinstance(generator, Sum):
            if id(generator) not in sums:
                depth, terms = self.term.depth + 1 if self.term else 1, generator.terms
                sums[id(generator)] = [
                    Sheet(term, self.book, Term(at, len(terms), depth, node.origin), sums)
                    for at, term in enumerate(terms)
                ]
            node.label, node.terms = label_of(generator), sums[id(generator)]
        elif node.kind == "scalar":
            self.scalars.append(node)
        else:
            self.dirty += node.legs
            if isinstance(generator, Spider):
                # A spider that only turns n into n.r.r is what is left of a snake, and is yanked like one.
                node.bend = generator.n_in == generator.n_out == 1 and generator.dom is not generator.cod
                node.base, node.legs = generator.type, OrderedDict.fromkeys(node.legs)
            elif node.joins:
                node.bend, node.base, node.legs = True, self.types[node.legs[0]].base, OrderedDict.fromkeys(node.legs)

    def add_spider(self, base: Ty, ports: Iterable[int], after: Node) -> Node:
        """Add a loose spider with the given legs."""
        self.nodes.append(spider := Node(len(self.nodes), "spider", None, after.origin))
        spider.base, spider.legs = base, OrderedDict()
        after.heirs += (spider,)
        self.give(spider, ports)
        return spider

    def give(self, junction: Node, ports: Iterable[int]) -> None:
        """Make ports legs of a junction."""
        for port in ports:
            junction.legs[port] = None
            self.owner[port] = junction

    def cut(self, port: int) -> None:
        """Take a leg off its junction."""
        del self.owner[port].legs[port]
        self.owner[port] = GONE

    def remove(self, node: Node) -> None:
        """Remove a node with its legs."""
        for port in node.legs:
            self.owner[port] = GONE
        node.kind, node.joins, node.bend, node.label, node.legs = "gone", False, False, None, ()

    def link(self, one: int, other: int) -> None:
        """Run a wire between two ports."""
        self.mate[one], self.mate[other] = other, one
        self.dirty += one, other

    def split(self, start: int, after: Node) -> Node:
        """Put a spider with two legs on the wire that starts at a port."""
        fresh, end = len(self.mate), self.mate[start]
        self.mate += 0, 0
        self.owner += GONE, GONE
        self.types += [self.types[start]] * 2
        self.link(start, fresh + 1)
        self.link(fresh, end)
        return self.add_spider(self.types[start].base, (fresh + 1, fresh), after)

    def living(self) -> list[Node]:
        """List the nodes in the diagram's order."""
        order, pending = [], [*reversed(self.boundary.heirs)]
        while pending:
            node = pending.pop()
            if node.kind != "gone":
                order.append(node)
            if node.heirs:
                pending += reversed(node.heirs)
        return order

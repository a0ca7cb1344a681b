"""The rules that need no search: definitions, which unfold, and the laws of monoids, which flatten."""

from collections.abc import Iterator
from functools import cached_property

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Generator
from cupcap.rewrite.proofs.convex.alphabet import Alphabet, Monoid
from cupcap.rewrite.proofs.convex.list_matching import PortPattern
from cupcap.rewrite.proofs.convex.port_graphs import BOUNDARY, Code, PortGraph
from cupcap.rewrite.rules.rule import Rule

# A definition that unfolds to more boxes than this is searched with, as any other rule is.
MAX_UNFOLDED = 200


class Way:
    """A rule in one direction, as port graphs."""

    def __init__(self, rule: Rule, lhs: PortGraph, rhs: PortGraph) -> None:
        self.rule, self.lhs, self.rhs = rule, lhs, rhs

    @cached_property
    def reverse(self) -> "Way":
        """The other direction."""
        return Way(self.rule.reverse(), self.rhs, self.lhs)

    @cached_property
    def pattern(self) -> PortPattern:
        """The left side, ready to be looked for."""
        return PortPattern(self.lhs)


class Structure:
    """What a list of rules says about its boxes. Where two readings clash, the earlier rule's wins."""

    def __init__(self, alphabet: Alphabet, ways: list[Way]) -> None:
        self.alphabet = alphabet
        self.definitions: dict[int, Way] = {}
        self.lists: dict[int, int] = {}
        """The label of the lists that each product and unit becomes."""
        self.units: list[Way] = []
        self.rotations: list[tuple[Way, bool]] = []
        """Each associative law, to the right, and whether it is a product's."""
        both = [each for way in ways for each in (way, way.reverse)]
        self._stated: dict[tuple[Code, Code], Way] = {(way.lhs.code(), way.rhs.code()): way for way in reversed(both)}
        for way in both:
            self._try_monoid(way)
            self._try_definition(way)

    def _is_taken(self, label: int) -> bool:
        return label in self.lists or label in self.definitions

    def _try_definition(self, way: Way) -> None:
        if len(way.lhs.nodes) != 2 or way.lhs.nodes[0] != (BOUNDARY, way.lhs.nodes[1][2], way.lhs.nodes[1][1]):
            return
        label = way.lhs.nodes[1][0]
        if not self._is_taken(label) and self.alphabet.boxes[label].kind != "spider":
            self.definitions[label] = way
            if any(self._unfolds_too_far(other.rhs) for other in self.definitions.values()):
                del self.definitions[label]

    def _unfolds_too_far(self, graph: PortGraph) -> bool:
        labels = [node[0] for node in graph.nodes[1:]]
        for label in labels:
            if len(labels) > MAX_UNFOLDED:
                return True
            if label in self.definitions:
                labels += [node[0] for node in self.definitions[label].rhs.nodes]
        return False

    def _try_monoid(self, way: Way) -> None:
        labels = {node[0] for node in way.lhs.nodes[1:]}
        if len(way.lhs.nodes) != 3 or len(labels) != 1 or self._is_taken(label := labels.pop()):
            return
        box = self.alphabet.boxes[label]
        if {box.n_in, box.n_out} != {1, 2} or len({*box.dom, *box.cod}) != 1:
            return
        wire, is_product = box.dom[0], box.n_out == 1

        def then(outer: Diagram) -> Diagram:
            return outer >> box if is_product else box >> outer

        if rotation := self._law(then(box @ wire), then(wire @ box)):
            self.rotations.append((rotation, is_product))
            unit = None
            for other, state in self._states(box):
                left, right = self._law(then(state @ wire), Id(wire)), self._law(then(wire @ state), Id(wire))
                if left and right and unit is None:
                    unit = other
                    self.units += left, right
            lists = self.alphabet.add_monoid(Monoid(label, unit))
            self.lists |= {member: lists for member in (label, unit) if member is not None}

    def _states(self, product: Generator) -> Iterator[tuple[int, Generator]]:
        """Yield the boxes that have the type of a product's unit."""
        wanted = (product.dom[:0], product.cod) if product.n_out == 1 else (product.dom, product.dom[:0])
        for label, box in [*self.alphabet.boxes.items()]:
            if (box.dom, box.cod) == wanted and not self._is_taken(label):
                yield label, box

    def _law(self, lhs: Diagram, rhs: Diagram) -> Way | None:
        left, right = (self.alphabet.read(side, self.alphabet.spells_spiders) for side in (lhs, rhs))
        way = self._stated.get((left.code(), right.code())) if left and right else None
        return way if way and way.rule.lhs.dom == lhs.dom else None

    def flat(self, graph: PortGraph) -> PortGraph:
        """Return a copy with its definitions unfolded and its monoids' boxes as lists."""
        graph = graph.copy()
        for at, node in enumerate(graph.nodes):
            if node and node[0] in self.definitions:
                graph.fill(at, self.definitions[node[0]].rhs)
            elif node and node[0] in self.lists:
                graph.nodes[at] = self.lists[node[0]], *node[1:]
        graph.flatten()
        return graph

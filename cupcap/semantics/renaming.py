"""Giving a diagram's boxes other names."""

from collections.abc import Callable

from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Box, Sum, Word


def renamed(box: Box, name: str, notes: Box | None = None) -> Box:
    """Rename a box, and take its lemma and part of speech from `notes`."""
    if box.is_dagger:
        return renamed(box.dagger(), name, notes).dagger()
    if not isinstance(box, Word):
        return Box(name, box.dom, box.cod, box.role)
    lemma, pos = (notes.lemma, notes.pos) if isinstance(notes, Word) else (None, box.pos)
    return Word(name, box.cod, box.role, lemma, pos)


def with_boxes(diagram: Diagram, swap: Callable[[Box], Box], shared: dict[int, Sum] | None = None) -> Diagram:
    """Put a box of the same type in each box's place, in order. Given `shared`, a sum that recurs stays one object."""

    def replace(node: Generator) -> Generator:
        if not isinstance(node, Sum):
            return swap(node) if isinstance(node, Box) else node
        done = {} if shared is None else shared
        if id(node) not in done:
            done[id(node)] = Sum([with_boxes(term, swap, shared) for term in node.terms], node.dom, node.cod)
        return done[id(node)]

    return Diagram.from_net(diagram.net._replace(nodes=[*map(replace, diagram.net.nodes)]))

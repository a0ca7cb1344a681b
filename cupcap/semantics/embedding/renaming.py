"""Giving a diagram's boxes other names."""

from collections.abc import Callable

from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Box, Sum, Word


def renamed(box: Box, name: str, lemma: str | None = None) -> Box:
    """Return a box with another name and, if it is a word, another lemma."""
    if box.is_dagger:
        return renamed(box.dagger(), name).dagger()
    return (
        Word(name, box.cod, box.role, lemma, box.pos)
        if isinstance(box, Word)
        else Box(name, box.dom, box.cod, box.role)
    )


def lemma_of(box: Box) -> str:
    """Return a word's lemma, or another box's name."""
    return box.lemma if isinstance(box, Word) else box.name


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

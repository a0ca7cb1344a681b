"""Telling a box that is only a name from a node that brings more, which a composition must keep or refuse."""

from typing import TypeGuard

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Sum
from cupcap.diagrams.traversal import nested
from cupcap.errors import DiagramError


def is_plain(node: Generator) -> TypeGuard[Box]:
    """Whether a node is a box or a word with no parameters and no data, so that its name and role say all."""
    return isinstance(node, Box) and node.kind == "box" and not node.params and node.data is None


def first_special(diagram: Diagram) -> Generator | None:
    """Return the first node that is not routing, a scalar, a sum, or a plain box or its dagger."""
    for node in nested(diagram):
        if node.wires_as == "kept" and (node.is_conjugate if is_plain(node) else not isinstance(node, Sum)):
            return node
    return None


def require_plain(sentence: Diagram) -> None:
    """Refuse a sentence that has more in it than a composition which reads only its words would keep."""
    if (node := first_special(sentence)) is not None:
        raise DiagramError(
            f'This composition reads only the names of words, so it would lose "{node.label}", which is more than a '
            'name. Use one that keeps the wires, such as "copy-subject".'
        )

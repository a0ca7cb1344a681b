"""The nodes that a diagram's value is made of, once each that has a definition has given way to it."""

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import MAX_SUM_DEPTH, Generator
from cupcap.diagrams.traversal import once
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import LimitError


def unfolded(diagram: Diagram, keeps_scalars: bool = False) -> Wiring:
    """Return the wiring of a diagram with every definition in place, though not inside its sums and frames.

    The plain spiders of a definition then fuse with their neighbours, so a coloured spider is never a dense array.
    If it keeps scalars, they are among its boxes, and are not multiplied.
    """
    for _ in range(MAX_SUM_DEPTH):
        wiring = read_wiring(diagram.net, keeps_scalars) if keeps_scalars else diagram.wiring
        for node in wiring.boxes:
            if node.definition() is not None:
                break
        else:
            return wiring
        diagram = diagram.with_nodes([*map(once(_defined), diagram.net.nodes)])
    raise LimitError(f'Definitions may nest {MAX_SUM_DEPTH} deep, and those that use "{node.label}" go deeper.')


def _defined(node: Generator) -> Diagram:
    definition = node.definition()
    return node if definition is None else definition


def has_own_tensor(node: Generator) -> bool:
    """Whether a node's class can work out its tensor."""
    return type(node).tensor is not Generator.tensor

"""The nodes that a diagram's value is made of, once definitions are in place and each thick wire is two thin ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import MAX_SUM_DEPTH, Generator, Scalar, Spider, Swap
from cupcap.diagrams.generators.doubled import Decoherence, Doubled
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import LimitError

_is_doubled = attrgetter("_is_doubled")


def unfolded(diagram: Diagram, keeps_scalars: bool = False) -> Wiring:
    """Return the wiring of a diagram with every definition in place, though not inside its sums and frames.

    The plain spiders of a definition then fuse with their neighbours, so a coloured spider is never a dense array.
    A node that stays on thick wires has a leg for each of their `strands`. If it keeps scalars, they are among its
    boxes, and are not multiplied.
    """
    is_thinned = False
    for _ in range(MAX_SUM_DEPTH):
        wiring = read_wiring(diagram.net, keeps_scalars) if keeps_scalars else diagram.wiring
        for node in wiring.boxes:
            if node.definition() is not None or (keeps_scalars and isinstance(node, Scalar) and node.factors):
                diagram = diagram.with_nodes([*map(once(_defined), diagram.net.nodes)])
                break
        else:
            if any(map(_is_doubled, wiring.shape.types)):
                diagram, is_thinned = _thinned(diagram), True
            elif is_thinned:
                boxes: list[Any] = [box.node if isinstance(box, _StandIn) else box for box in wiring.boxes]
                return wiring._replace(boxes=tuple(boxes))
            else:
                return wiring
    raise LimitError(f'Definitions may nest {MAX_SUM_DEPTH} deep, and those that use "{node.label}" go deeper.')


def _defined(node: Generator) -> Diagram:
    if isinstance(node, Scalar) and node.factors:
        return Diagram.wired(node.dom, [], [(Scalar(factor), [], []) for factor in node.factors], [])
    definition = node.definition()
    return node if definition is None else definition


def has_own_tensor(node: Generator) -> bool:
    """Whether a node's class can work out its tensor."""
    return type(node).tensor is not Generator.tensor


def strands(ty: Ty) -> Ty:
    """Return a thin wire for each axis that a type has in an array: one for every wire, then one for every thick one.

    >>> print(strands(Ty.parse("double(n) @ s")))
    n @ s @ n
    """
    # torch.compile traces this, and cannot follow a cached property, so thin types must not reach one.
    thick = [wire.undoubled for wire in ty.wires if wire.is_doubled]
    return ty.undoubled @ Ty.join(thick) if thick else ty


class _StandIn(Generator):
    """A node of thick wires, on their strands."""

    def __init__(self, node: Generator) -> None:
        self._shape(strands(node.dom), strands(node.cod), ("stand-in", node))
        self.node = node


def _thinned(diagram: Diagram) -> Diagram:
    """Split each thick wire into a ket, which keeps its number, and a bra, which has the complement."""
    net = diagram.net
    types = net.types()
    conjugate: Callable[[Diagram], Diagram] = once(lambda pure: pure.conjugate())

    def bras(wires: Iterable[int]) -> list[int]:
        return [~wire for wire in wires if types[wire].is_doubled]

    def both(wires: Sequence[int]) -> list[int]:
        return [*wires, *bras(wires)]

    def parts(node: Generator, ins: Sequence[int], outs: Sequence[int]) -> Iterator[Part]:
        if isinstance(node, Doubled):
            yield node.pure, ins, outs
            yield conjugate(node.pure), bras(ins), bras(outs)
        elif isinstance(node, Decoherence):
            yield Spider.between(strands(node.dom), strands(node.cod)), both(ins), both(outs)
        elif isinstance(node, Swap):
            yield Id(strands(node.dom)), both(ins), both(outs[::-1])
        elif node.wires_as == "joined" and (node.dom or node.cod or node.type)[0].is_doubled:  # type: ignore[attr-defined]
            yield (thin := node.retyped(attrgetter("undoubled"))), ins, outs
            yield thin, bras(ins), bras(outs)
        else:
            yield _StandIn(node) if bras([*ins, *outs]) else node, both(ins), both(outs)

    every = [part for node in net.legs() for part in parts(*node)]
    return Diagram.wired(strands(net.dom), both(range(len(net.dom))), every, both(net.outputs))

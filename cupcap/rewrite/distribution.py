"""Multiplying sums out."""

from itertools import product

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Generator, Sum
from cupcap.diagrams.traversal import once
from cupcap.errors import LimitError

MAX_DISTRIBUTED_TERMS = 10_000
MAX_DISTRIBUTED_NODES = 1_000_000


def distribute(diagram: Diagram) -> Diagram:
    """Multiply out every sum and bracket. Rules then match where the edge of a sum used to be.

    A frame need not be linear, so what is inside one is multiplied out and stays there.

    >>> from cupcap import Box, Ty
    >>> f, g, h = (Box(name, Ty("n"), Ty("n")) for name in "fgh")
    >>> print(distribute(f >> (g + h)))
    (f >> g) + (f >> h)
    """
    require_diagrams("distribute", diagram)
    check_extent(diagram, "this diagram", "Distribute a part of it.")
    return _added(distributed_terms(diagram), diagram)


def check_extent(diagram: Diagram, what: str, advice: str) -> tuple[int, int]:
    """Refuse a diagram that would be too large once multiplied out. Bound its terms, and the nodes of each."""

    @once
    def of_holder(holder: Generator) -> tuple[int, int]:
        extents = [of_diagram(inner) for inner in holder.inside]
        if isinstance(holder, Sum):
            return sum(terms for terms, _ in extents) or 1, max((nodes for _, nodes in extents), default=0)
        # A frame is multiplied out once, however often it recurs, so its insides are bounded by themselves.
        return 1, 0

    def of_diagram(part: Diagram) -> tuple[int, int]:
        """Bound the number of terms, and the nodes in any one of them."""
        terms, nodes = 1, len(part.net.nodes)
        for count, size in [of_holder(node) for node in part.net.nodes if node.depth]:
            terms, nodes = min(terms * count, MAX_DISTRIBUTED_TERMS + 1), nodes + size
        if terms > MAX_DISTRIBUTED_TERMS or terms * nodes > MAX_DISTRIBUTED_NODES:
            raise LimitError(
                f"Multiplied out, {what} is past the limit of {MAX_DISTRIBUTED_TERMS:,} terms or of "
                f"{MAX_DISTRIBUTED_NODES:,} nodes in all. {advice}"
            )
        return terms, nodes

    return of_diagram(diagram)


def distributed_terms(diagram: Diagram) -> list[Diagram]:
    """List the diagrams that add up to one which `check_extent` allows. They have sums only inside frames."""

    @once
    def of_holder(holder: Generator) -> list[Diagram]:
        if isinstance(holder, Sum):
            return [term for inner in holder.terms for term in of_diagram(inner)]
        return [holder.holding([_added(of_diagram(inner), inner) for inner in holder.inside])]

    def of_diagram(part: Diagram) -> list[Diagram]:
        net = part.net
        if not any(node.depth for node in net.nodes):
            return [part]
        choices: list[list[Part]] = [
            [(option, ins, outs, net.origin(index)) for option in (of_holder(node) if node.depth else [node])]
            for index, (node, ins, outs) in enumerate(net.legs())
        ]
        return [Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs) for parts in product(*choices)]

    return of_diagram(diagram)


def _added(terms: list[Diagram], whole: Diagram) -> Diagram:
    return terms[0] if len(terms) == 1 else Sum(terms, whole.dom, whole.cod)

"""Multiplying sums out."""

from itertools import product

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Sum
from cupcap.errors import LimitError
from cupcap.io.collector import uncollected

MAX_DISTRIBUTED_TERMS = 10_000
MAX_DISTRIBUTED_NODES = 1_000_000


def distribute(diagram: Diagram) -> Diagram:
    """Multiply out every sum and bracket. Rules then match where the edge of a sum used to be.

    >>> from cupcap import Box, Ty
    >>> f, g, h = (Box(name, Ty("n"), Ty("n")) for name in "fgh")
    >>> print(distribute(f >> (g + h)))
    (f >> g) + (f >> h)
    """
    require_diagrams("distribute", diagram)
    check_extent(diagram, "this diagram", "Distribute a part of it.")
    terms = distributed_terms(diagram)
    return terms[0] if len(terms) == 1 else Sum(terms, diagram.dom, diagram.cod)


def check_extent(diagram: Diagram, what: str, advice: str) -> None:
    """Refuse a diagram that would be too large once multiplied out."""
    terms, nodes = _extent(diagram, {})
    if terms > MAX_DISTRIBUTED_TERMS or terms * nodes > MAX_DISTRIBUTED_NODES:
        raise LimitError(
            f"Multiplied out, {what} is past the limit of {MAX_DISTRIBUTED_TERMS:,} terms or of "
            f"{MAX_DISTRIBUTED_NODES:,} nodes in all. {advice}"
        )


def _extent(diagram: Diagram, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """Bound the number of a diagram's terms once it is multiplied out, and the nodes in any one of them."""
    terms, nodes = 1, len(diagram.net.nodes)
    for node in diagram.net.nodes:
        if isinstance(node, Sum):
            if id(node) not in known:
                counts, sizes = zip(*[_extent(term, known) for term in node.terms] or [(1, 0)], strict=True)
                known[id(node)] = sum(counts), max(sizes)
            terms, nodes = min(terms * known[id(node)][0], MAX_DISTRIBUTED_TERMS + 1), nodes + known[id(node)][1]
    return terms, nodes


@uncollected
def distributed_terms(diagram: Diagram) -> list[Diagram]:
    """List the diagrams without sums that add up to one which `check_extent` allows."""
    net = diagram.net
    choices: list[list[Part]] = []
    for index, (node, ins, outs) in enumerate(net.legs()):
        options = [part for term in node.terms for part in distributed_terms(term)] if isinstance(node, Sum) else [node]
        choices.append([(option, ins, outs, net.origin(index)) for option in options])
    return [Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs) for parts in product(*choices)]

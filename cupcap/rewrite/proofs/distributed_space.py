"""Diagrams with their sums multiplied out, as a space to search. A match then reaches across the edge of a sum."""

from collections.abc import Hashable
from contextlib import suppress

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum
from cupcap.diagrams.traversal import nested
from cupcap.errors import LimitError
from cupcap.rewrite.distribution import check_extent, distribute
from cupcap.rewrite.equality.canonical import canonical_sum
from cupcap.rewrite.normalize import normalize
from cupcap.rewrite.proofs.general_space import GeneralSpace

# A diagram that would have more nodes stays factored, since the search cannot stop in the middle of a state.
_MOST_NODES = 2_000


class DistributedSpace(GeneralSpace):
    """Sums that differ only in how their like terms are collected are one state."""

    def _state(self, diagram: Diagram) -> tuple[Hashable, Diagram]:
        with suppress(LimitError):
            terms, nodes = check_extent(diagram, "this diagram", "")
            if terms * nodes <= _MOST_NODES:
                diagram = normalize(distribute(diagram))
        return canonical_sum(diagram.terms if isinstance(diagram, Sum) else [diagram]), diagram


def has_sum(diagram: Diagram) -> bool:
    """Whether there is anything to multiply out."""
    return any(isinstance(node, Sum) for node in nested(diagram))

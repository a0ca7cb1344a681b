"""The kinds of node."""

from cupcap.diagrams.generators.boxes import MAX_SUM_DEPTH, Box, Scalar, Sum, Word
from cupcap.diagrams.generators.routing import Cap, Cup, Spider, Swap, are_adjoint, spiders

__all__ = ["MAX_SUM_DEPTH", "Box", "Cap", "Cup", "Scalar", "Spider", "Sum", "Swap", "Word", "are_adjoint", "spiders"]

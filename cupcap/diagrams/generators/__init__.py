"""The built-in kinds of node, one family to a file."""

from cupcap.diagrams.generators.boxes import Box, Word
from cupcap.diagrams.generators.doubled import Discard, Doubled, Measure, double
from cupcap.diagrams.generators.frames import Frame
from cupcap.diagrams.generators.judgements import Headcount, Judgement
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.generators.routing import Cap, Cup, Swap, are_adjoint
from cupcap.diagrams.generators.scalars import Scalar
from cupcap.diagrams.generators.spiders import ColouredSpider, PlainSpider, Spider
from cupcap.diagrams.generators.sums import MAX_SUM_DEPTH, Sum

__all__ = [
    "MAX_SUM_DEPTH",
    "Box",
    "Cap",
    "ColouredSpider",
    "Cup",
    "Discard",
    "Doubled",
    "Frame",
    "Generator",
    "Headcount",
    "Judgement",
    "Measure",
    "PlainSpider",
    "Scalar",
    "Spider",
    "Sum",
    "Swap",
    "Word",
    "are_adjoint",
    "double",
]

"""Simplifying a diagram as far as it goes."""

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.rewrite.normal_form import normal_form


def normalize(diagram: Diagram) -> Diagram:
    """Yank every snake, fuse every spider and remove every swap, keeping all scalars.

    >>> from cupcap import Cap, Cup, Ty
    >>> n = Ty("n")
    >>> print(normalize(n @ Cap(n.r, n) >> Cup(n, n.r) @ n))
    Id(n)
    """
    require_diagrams("normalize", diagram)
    return normal_form(diagram)

"""How a diagram knows that it has been expanded: each of its boxes has a note of the composition that made it.

A note goes wherever its box goes, so it outlasts normalising, sums, JSON and pipes.

>>> from cupcap import Ty, Word, normalize
>>> expanders(normalize(2 * marked(Word("owls", Ty("n")), "additive")))
{'additive'}
"""

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.diagrams.traversal import nested, substitute
from cupcap.errors import DiagramError


def marked(diagram: Diagram, composition: str) -> Diagram:
    """Note on every box that a composition made it."""
    return substitute(diagram, lambda node: node.noting(composition) if isinstance(node, Box) else None)


def expanders(diagram: Diagram) -> set[str]:
    """Name the compositions that have expanded a diagram or a part of it."""
    return {node.expanded_by for node in nested(diagram) if node.expanded_by}


def require_expanded_by(diagram: Diagram, composition: str) -> None:
    """Refuse a diagram that another composition has expanded, since its sentence cannot be got back."""
    if others := expanders(diagram) - {composition}:
        raise DiagramError(
            f'This diagram was expanded by "{min(others)}", so "{composition}" cannot be applied to it. '
            "Give the sentence as it was parsed, or name no composition."
        )

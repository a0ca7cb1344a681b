"""What a composition that reads only the words' names does with the rest of a diagram: it keeps it or refuses it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeGuard, TypeVar, cast

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Cup, Generator, Sum, Swap, Word
from cupcap.diagrams.traversal import nested
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.rewrite.distribution import check_extent, distributed_terms

_Construction = TypeVar("_Construction", bound=Callable[[Any], Diagram])
_USUAL = frozenset([Word, Cup, Swap])


def is_plain(node: Generator) -> TypeGuard[Box]:
    """Whether a node is a box or a word with no parameters and no data, so that its name and role say all."""
    return isinstance(node, Box) and node.kind == "box" and not node.params and node.data is None


def first_special(diagram: Diagram) -> Generator | None:
    """Return the first node that is not routing, a scalar, a sum, or a plain box or its dagger."""
    for node in nested(diagram):
        if node.wires_as == "kept" and (node.is_conjugate if is_plain(node) else not isinstance(node, Sum)):
            return node
    return None


def linear(construct: _Construction) -> _Construction:
    """Extend a construction on the words of one sentence to sums and multiples of sentences. It refuses any more.

    >>> n = Ty("n")
    >>> last_word = linear(lambda sentence: sentence.boxes[-1])
    >>> print(last_word(Word("old", n) @ (Word("owls", n) + 2 * Word("mice", n))))
    owls + Scalar(2) @ mice
    """

    def of_term(term: Diagram) -> Diagram:
        image, scalar = construct(term), term.wiring.scalar
        return image if scalar == 1 else scalar * image

    @wraps(construct)
    def extended(sentence: Any) -> Diagram:
        if isinstance(sentence, str):
            return construct(sentence)
        require_diagrams("A composition", sentence)
        refuse(first_special(sentence))
        if _USUAL.issuperset(map(type, sentence.net.nodes)):
            return construct(sentence)
        refuse(next(filter(_is_unread, nested(sentence)), None))
        check_extent(sentence, "this sum of sentences", 'Use a composition that keeps sums, such as "copy-subject".')
        terms = distributed_terms(sentence)
        if any(term.wiring.shape.loops() for term in terms):
            raise DiagramError("This composition reads only the names of words, so it would lose a closed loop.")
        images = [*map(of_term, terms)]
        return images[0] if len(images) == 1 else Sum(images) if images else Sum([], UNIT, Ty("n"))

    return cast(_Construction, extended)


def _is_unread(node: Generator) -> bool:
    return isinstance(node, Box) and not isinstance(node, Word) and not is_coercion(node)


def refuse(node: Generator | None) -> None:
    """Refuse a node, if there is one, that a composition of words would lose."""
    if node is not None:
        raise DiagramError(
            f'This composition reads only the names of words, so it would lose "{node.label}", which is more than a '
            'name. Use one that keeps the wires, such as "copy-subject".'
        )

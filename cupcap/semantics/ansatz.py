"""Functors that give a word fewer parameters, by splitting its tensor into a chain of small ones."""

from collections.abc import Callable, Hashable

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Cup, Spider, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import CupcapError

BOND = Ty("bond")


def matrix_product(max_order: int = 3) -> Functor:
    """Split each word of more than `max_order` legs into a chain whose links share wires of type `bond`.

    >>> [str(box.cod) for box in matrix_product()(Word("give", Ty.parse("n.r @ s @ n.l @ n.l"))).boxes]
    ['n.r @ s @ bond', 'bond.r @ n.l @ n.l']
    """

    def chain(word: Word) -> Diagram:
        legs, step = word.cod, max_order - 2
        cuts = [0, *range(step + 1, len(legs) - 1, step), len(legs)]
        parts: list[Part] = []
        for at in range(last := len(cuts) - 1):
            before, after = at > 0, at < last - 1
            wires: list[Hashable] = [*[("to", at)] * before, *range(cuts[at], cuts[at + 1]), *[("from", at)] * after]
            parts.append((_link(word, at, BOND.r**before @ legs[cuts[at] : cuts[at + 1]] @ BOND**after), [], wires))
            if after:
                parts.append((Cup(BOND, BOND.r), [("from", at), ("to", at + 1)], []))
        return Diagram.wired(UNIT, [], parts, range(len(legs)))

    return _splitting(chain, max_order, 3)


def spider_factored(max_order: int = 2) -> Functor:
    """Split each word of more than `max_order` legs into a chain in which neighbours share a leg through a spider.

    >>> [str(box.cod) for box in spider_factored()(Word("chase", Ty.parse("n.r @ s @ n.l"))).boxes]
    ['n.r @ s', 's @ n.l']
    """

    def chain(word: Word) -> Diagram:
        legs = word.cod
        parts: list[Part] = []
        for at, start in enumerate(range(0, len(legs) - 1, max_order - 1)):
            wires: list[Hashable] = [*range(start, end := min(start + max_order, len(legs)))]
            if start:
                wires[0] = "to", start
                parts.append((Spider(legs[start], 2, 1), [("from", start), wires[0]], [start]))
            if end < len(legs):
                wires[-1] = "from", end - 1
            parts.append((_link(word, at, legs[start:end]), [], wires))
        return Diagram.wired(UNIT, [], parts, range(len(legs)))

    return _splitting(chain, max_order, 2)


ANSATZES: dict[str, Callable[..., Functor | None]] = {
    "dense": lambda max_order=None: None,
    "mps": matrix_product,
    "spider": spider_factored,
}


def _link(word: Word, number: int, legs: Ty) -> Word:
    """The role tells a link from its word's other tensors. Stored weights are listed under it."""
    role = " ".join(filter(None, [word.qualifier, f"link {number + 1} of {word.cod}"]))
    return word.replace(cod=legs, role=role, whole=None)


def _splitting(chain: Callable[[Word], Diagram], max_order: int, least: int) -> Functor:
    if not isinstance(max_order, int) or max_order < least:
        raise CupcapError(f"The links of this chain need a max_order of at least {least}, not {max_order!r}.")

    def image(box: Box) -> Diagram | None:
        # A word that has its own tensor has no parameters to save.
        is_free = box.kind == "box" and box.data is None
        return chain(box) if isinstance(box, Word) and is_free and len(box.cod) > max_order else None

    return Functor(ar=image)

"""Comparing two diagrams: their inner product, whole or in parts."""

from itertools import product

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Spider
from cupcap.diagrams.net import Origin
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected
from cupcap.rewrite.distribution import check_extent, distributed_terms
from cupcap.rewrite.separation.factors import type_text
from cupcap.rewrite.separation.separate import components


def inner(a: Diagram, b: Diagram) -> Diagram:
    """Return the closed diagram of ⟨a|b⟩: the sum, over all their legs, of `b` times the conjugate of `a`.

    >>> from cupcap import Ty, Word
    >>> n = Ty("n")
    >>> inner(Word("cats", n), Word("dogs", n)) == Word("dogs", n) >> Word("cats", n).dagger()
    True
    """
    _check(a, b)
    if not a.dom and a.cod == b.cod:
        return b >> a.dagger()
    # Legs of the same place meet, through a spider where their adjoints differ.
    legs = [(side, leg) for side, ty in enumerate((a.dom, a.cod)) for leg in range(len(ty))]
    into, out_of = legs[: len(a.dom)], legs[len(a.dom) :]
    starts, ends = (a.dom @ b.cod).wires, (b.dom @ a.cod).wires
    arrivals = [leg if start is end else (leg,) for leg, start, end in zip(legs, starts, ends, strict=True)]
    parts: list[Part] = [(b, arrivals[: len(into)], out_of)]
    for leg, arrival, start, end in zip(legs, arrivals, starts, ends, strict=True):
        if start is not end:
            parts.append((Spider.between(start, end), [leg], [arrival]))
    # The reflection's words come after those of `b`, and stay apart from them.
    shift = max((origin.place + 1 for origin in b.net.origins if origin), default=0)
    net = a.dagger().net
    origins = [origin and Origin(origin.word, origin.place + shift) for origin in net.origins]
    parts.append((Diagram.from_net(net._replace(origins=origins)), arrivals[len(into) :], into))
    return Diagram.wired(a.dom[:0], (), parts, ())


@uncollected  # It saves a third of the time at 1,000 words.
def comparisons(a: Diagram, b: Diagram) -> list[list[Diagram]]:
    """Split ⟨a|b⟩ into terms to add, one for each pair of their terms, and each into closed parts to multiply.

    In a term, the scalars that `a` and `b` bring by themselves come before the parts that compare the two.

    >>> from cupcap import Ty, Word
    >>> cats, dogs = Word("cats", Ty("n")), Word("dogs", Ty("n"))
    >>> [len(factors) for factors in comparisons(cats @ dogs, dogs @ cats + cats @ cats)]
    [2, 2]
    """
    _check(a, b)
    check_extent(a @ b, "this comparison", "inner(a, b) keeps it factored.")
    return [sorted(components(inner(x, y)), key=_sides) for x, y in product(distributed_terms(a), distributed_terms(b))]


def _sides(part: Diagram) -> tuple[bool, bool]:
    """Order the parts: those within the first diagram, those within the second, and those that join the two."""
    daggers = {box.is_dagger for box in part.net.nodes if isinstance(box, Box)}
    return len(daggers) > 1, False in daggers


def _check(a: Diagram, b: Diagram) -> None:
    require_diagrams("inner", a, b)
    if (a.dom.base, a.cod.base) != (b.dom.base, b.cod.base):
        raise DiagramError(
            f"An inner product needs one space, but these diagrams have types {type_text(a)} and {type_text(b)}. "
            "Compare sentences of one structure, or expand both by a composition that gives vectors."
        )

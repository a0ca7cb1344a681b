"""Comparing two diagrams: their inner product, whole or in parts."""

from itertools import product
from math import prod

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Sum
from cupcap.diagrams.net import Origin
from cupcap.diagrams.structure import Spider
from cupcap.errors import DiagramError, LimitError
from cupcap.rewrite.factors import type_text
from cupcap.rewrite.separation import components

MAX_COMPARISONS = 10_000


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


def comparisons(a: Diagram, b: Diagram) -> list[list[Diagram]]:
    """Split ⟨a|b⟩ into terms to add, one for each pair of their terms, and each into closed parts to multiply.

    >>> from cupcap import Ty, Word
    >>> cats, dogs = Word("cats", Ty("n")), Word("dogs", Ty("n"))
    >>> [len(factors) for factors in comparisons(cats @ dogs, dogs @ cats + cats @ cats)]
    [2, 2]
    """
    _check(a, b)
    counts: dict[int, int] = {}
    if max(_count(a, counts), _count(b, counts), _count(a, counts) * _count(b, counts)) > MAX_COMPARISONS:
        raise LimitError(
            f"Multiplied out, this comparison has more than {MAX_COMPARISONS:,} terms. inner(a, b) keeps it factored."
        )
    return [components(inner(x, y)) for x, y in product(_terms(a), _terms(b))]


def _check(a: Diagram, b: Diagram) -> None:
    require_diagrams("inner", a, b)
    if (a.dom.base, a.cod.base) != (b.dom.base, b.cod.base):
        raise DiagramError(
            f"An inner product needs one space, but these diagrams have types {type_text(a)} and {type_text(b)}. "
            "Compare sentences of one structure, or expand both by a composition that gives vectors."
        )


def _count(diagram: Diagram, counts: dict[int, int]) -> int:
    sums = [node for node in diagram.net.nodes if isinstance(node, Sum)]
    for node in sums:
        if id(node) not in counts:
            counts[id(node)] = min(sum(_count(term, counts) for term in node.terms), MAX_COMPARISONS + 1)
    return prod(counts[id(node)] for node in sums)


def _terms(diagram: Diagram) -> list[Diagram]:
    """Multiply out the sums."""
    net = diagram.net
    choices: list[list[Part]] = []
    for index, (node, ins, outs) in enumerate(net.legs()):
        options = [part for term in node.terms for part in _terms(term)] if isinstance(node, Sum) else [node]
        choices.append([(option, ins, outs, net.origin(index)) for option in options])
    return [Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs) for parts in product(*choices)]

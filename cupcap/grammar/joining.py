"""Wiring up a state by saying which legs are joined."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from cupcap.diagrams.assembly import Part, assemble_sound
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box, Cap, Generator, Spider
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty
from cupcap.rewrite.normal_form import junction

Piece = tuple[Diagram, Sequence[Hashable]]
"""A diagram, with a label for each of its inputs and then each of its outputs."""

_MOST_CACHED = 32


def wire_up(ty: Ty, labels: Sequence[Hashable], pieces: Iterable[Piece] = ()) -> Diagram:
    """Return the state of type `ty` in which legs of equal label are joined, by a wire, a cap or a spider.

    >>> from cupcap import Word
    >>> n = Ty("n")
    >>> print(wire_up(n @ n.l, "xx", [(Word("red", n), "x")]))
    red @ Cap(n, n.l) >> Spider(n, 2, 1) @ n.l
    """
    pieces = list(pieces)
    nodes = [piece for piece, _ in pieces if isinstance(piece, Generator)]
    if len(nodes) < len(pieces) or len(pieces) > _MOST_CACHED:
        return _wire_up(ty, labels, pieces)
    # Words of one type are wired alike, so the wires are laid once.
    net = _laid(ty, tuple(labels), tuple([(piece.dom, piece.cod, tuple(own)) for piece, own in pieces]))
    return Diagram.from_net(net._replace(nodes=[*nodes, *net.nodes[len(nodes) :]]))


@lru_cache(maxsize=1 << 12)
def _laid(ty: Ty, labels: tuple[Hashable, ...], legs: tuple[tuple[Ty, Ty, tuple[Hashable, ...]], ...]) -> Net:
    return _wire_up(ty, labels, [(Box("", dom, cod), own) for dom, cod, own in legs]).net


def _wire_up(ty: Ty, labels: Sequence[Hashable], pieces: list[Piece]) -> Diagram:
    # Each leg has a number. A label starts at pieces' outputs, and ends at their inputs and at those of the whole.
    starts: dict[Hashable, list[int]] = {}
    ends: dict[Hashable, list[int]] = {}
    types: list[Ty] = []

    def numbered(own: Sequence[Hashable], legs: Ty, side: dict[Hashable, list[int]]) -> range:
        first = len(types)
        for label, wire in zip(own, legs.wires, strict=True):
            side.setdefault(label, []).append(len(types))
            types.append(wire)
        return range(first, len(types))

    parts: list[Part] = []
    for piece, own in pieces:
        cut = len(piece.dom)
        parts.append((piece, numbered(own[:cut], piece.dom, ends), numbered(own[cut:], piece.cod, starts)))
    outputs = numbered(labels, ty, ends)
    for label in starts | ends:
        ins, outs = starts.get(label, ()), ends.get(label, ())
        parts.append((_joint(len(ins), *[types[leg] for leg in (*ins, *outs)]), ins, outs))
    return Diagram.from_net(assemble_sound(UNIT, ty, (), parts, outputs))


@lru_cache(maxsize=1 << 12)
def _joint(inputs: int, *wires: Ty) -> Diagram:
    """Join legs of one basic type, with a cap where the papers draw one."""
    dom, cod = Ty.join(wires[:inputs]), Ty.join(wires[inputs:])
    base = (dom @ cod)[0].base
    if len(dom) == 1 and dom is cod:
        return Id(dom)
    if dom is base and cod is base.r @ base:
        return Cap(base.r, base) @ base >> base.r @ Spider(base, 2, 1)
    if dom is base and cod is base @ base.l:
        return base @ Cap(base, base.l) >> Spider(base, 2, 1) @ base.l
    return junction(base, dom, cod)

"""Wiring up a state by saying which legs are joined."""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from cupcap.diagrams.assembly import Part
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
    starts: dict[Hashable, list[tuple[Hashable, Ty]]] = {}
    ends: dict[Hashable, list[tuple[Hashable, Ty]]] = {}
    placed = []
    for number, (piece, own) in enumerate(pieces):
        names = [(number, leg) for leg in range(len(own))]
        for leg, (label, wire) in enumerate(zip(own, piece.dom @ piece.cod, strict=True)):
            (ends if leg < len(piece.dom) else starts).setdefault(label, []).append((names[leg], wire))
        placed.append((piece, names))
    for leg, (label, wire) in enumerate(zip(labels, ty, strict=True)):
        ends.setdefault(label, []).append((leg, wire))

    joints: list[Part] = []
    for label in {**starts, **ends}:
        ins, outs = starts.get(label, []), ends.get(label, [])
        joint = _joint(Ty.join(wire for _, wire in ins), Ty.join(wire for _, wire in outs))
        joints.append((joint, [name for name, _ in ins], [name for name, _ in outs]))
    parts: list[Part] = [(piece, names[: len(piece.dom)], names[len(piece.dom) :]) for piece, names in placed]
    return Diagram.wired(UNIT, (), parts + joints, range(len(ty)))


@lru_cache(maxsize=1 << 12)
def _joint(dom: Ty, cod: Ty) -> Diagram:
    """Join legs of one basic type, with a cap where the papers draw one."""
    base = (dom @ cod)[0].base
    if len(dom) == 1 and dom is cod:
        return Id(dom)
    if dom is base and cod is base.r @ base:
        return Cap(base.r, base) @ base >> base.r @ Spider(base, 2, 1)
    if dom is base and cod is base @ base.l:
        return base @ Cap(base, base.l) >> Spider(base, 2, 1) @ base.l
    return junction(base, dom, cod)

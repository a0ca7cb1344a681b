"""What each leg of a word's type is for, and how to wire up a word by saying which legs are joined."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Generator, Id
from cupcap.diagrams.generators import Box, Cap, Spider, Word
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty
from cupcap.rewrite.normal_form import junction

Piece = tuple[Diagram, Sequence[Hashable]]
"""A diagram, with a label for each of its inputs and then each of its outputs."""

_MOST_CACHED = 32


class Valency(NamedTuple):
    """A type's legs, by their numbers. Legs with an odd number of adjoints take something, and the others give."""

    head: int
    """The leg that gives the word's result."""
    taken: tuple[int, ...]
    """The legs that take something, in the order of the phrases that they take."""
    passed: dict[int, int]
    """For each other giving leg, the leg whose phrase it hands on, as an adverb hands the subject to its verb."""

    @property
    def arguments(self) -> list[int]:
        """The legs that take something for the word itself."""
        return [leg for leg in self.taken if leg not in self.passed.values()]

    def labels(self) -> list[int]:
        """Label the legs so that those which hand a phrase on share a label. The head and its arguments get -1."""
        sources = set(self.passed.values())
        legs = range(len(self.taken) + len(self.passed) + 1)
        return [
            leg if leg in sources else source if (source := self.passed.get(leg)) in sources else -1 for leg in legs
        ]


@lru_cache(maxsize=1 << 12)
def valency(ty: Ty) -> Valency:
    """Analyse any type of one leg or more.

    >>> valency(Ty.parse("s.r @ n.r.r @ n.r @ s @ n.l"))
    Valency(head=3, taken=(2, 0, 4), passed={1: 2})
    """
    zs, bases = [wire.z for wire in ty], ty.base.wires
    head = _head(ty)
    taken = [leg for leg in (*reversed(range(head)), *reversed(range(head + 1, len(zs)))) if zs[leg] % 2]
    passed: dict[int, int] = {}

    def misfit(leg: int, other: int) -> tuple[bool, bool, bool, int]:
        """The best partner mirrors a leg in a modifier, or else makes a cap `x @ x.l` with it, and is free and near."""
        is_mirror = is_modifier(ty) and leg + other == len(zs) - 1
        is_cap = zs[min(leg, other)] == zs[max(leg, other)] + 1
        return not is_mirror, not is_cap, other in passed.values(), abs(other - leg)

    # Inner legs choose first, so that the pairs nest. A leg that finds no free partner shares one.
    for leg in sorted(set(range(len(zs))) - {head, *taken}, key=lambda leg: abs(leg - head)):
        alike = [other for other in taken if bases[other] is bases[leg]]
        passed[leg] = min(alike, key=partial(misfit, leg), default=-1)
    return Valency(head, tuple(taken), passed)


def _head(ty: Ty) -> int:
    """Find the plain leg that best has right adjoints to its left, and left adjoints to its right."""
    if x := conjunct(ty):
        return len(x) + _head(x)
    zs = [wire.z for wire in ty]
    misplaced = list(accumulate([(z < 0) - (z > 0) if z % 2 else 0 for z in zs]))
    return min(range(len(zs)), key=lambda leg: (zs[leg] != 0, zs[leg] % 2, misplaced[leg]))


@lru_cache(maxsize=1 << 12)
def conjunct(ty: Ty) -> Ty:
    """Return `x` if a type is `x.r @ x @ x.l`, and otherwise the unit."""
    x = ty[len(ty) // 3 : 2 * (len(ty) // 3)]
    return x if x.r @ x @ x.l == ty else UNIT


@lru_cache(maxsize=1 << 12)
def is_modifier(ty: Ty) -> bool:
    """Whether a type is `x @ x.l` or `x.r @ x`."""
    half = len(ty) // 2
    return half > 0 and ty[half:] == ty[:half].l


@lru_cache(maxsize=1 << 12)
def is_clause(wire: Ty) -> bool:
    """Whether a wire is `s`, or a variety of it in a finer lexicon.

    >>> [is_clause(Ty(name)) for name in ("s", "s1", "S[dcl]", "q", "sentence", "subject")]
    [True, True, True, True, True, False]
    """
    return bool(re.match(r"(s|q|sent|sentence)(?![a-z])", wire.name, re.IGNORECASE))


def is_verb(word: Word) -> bool:
    """Whether a word is a main verb. Without a part of speech, that is one which makes a clause out of noun phrases.

    >>> [is_verb(Word("w", Ty.parse(ty))) for ty in ("n.r @ s @ n.l", "n.r @ s @ s.l", "s.r @ s @ n.l")]
    [True, True, False]
    """
    return word.pos in (None, "VERB") and _is_verb_type(word.cod, tagged=word.pos is not None)


@lru_cache(maxsize=1 << 12)
def _is_verb_type(ty: Ty, tagged: bool) -> bool:
    if len(ty) < 2:
        return False
    legs = valency(ty)
    arguments = [ty[leg] for leg in legs.arguments]
    if not is_clause(ty[legs.head]):
        # A participle, as in "a man playing tennis".
        return tagged and len(arguments) > 1
    if tagged:
        return bool(legs.taken)
    has_subject = any(wire.z > 0 and not is_clause(wire) for wire in arguments)
    return has_subject or (bool(arguments) and not any(map(is_clause, arguments)))


def wire_up(ty: Ty, labels: Sequence[Hashable], pieces: Iterable[Piece] = ()) -> Diagram:
    """Return the state of type `ty` in which legs of equal label are joined, by a wire, a cap or a spider.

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

"""The factors of one separated box: which legs each takes, and what each is called."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Spider, Word
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError, LimitError

MAX_RANK = 4096

Cut = int | Sequence[int] | Sequence[Sequence[int]] | None
"""How to share out legs, which count from 0 as a tensor's axes do.

`None` parts them all, `1` parts the first from the rest, `[0, 2]` parts those from the rest, and `[[0], [1, 2], [3]]`
lists every group.
"""


def leg_groups(cut: Cut, legs: int, owner: str) -> list[list[int]]:
    """Spell a cut out as groups of legs, each in order. `owner` names the tensor in an error."""
    if cut is None:
        return [[leg] for leg in range(legs)] or [[]]
    given: Any = list(cut) if isinstance(cut, Iterable) else cut
    if isinstance(given, Integral):
        given = list(range(min(int(given), legs)))
    if _numbers(given):
        given = [given, [leg for leg in range(legs) if leg not in given]]
    if isinstance(given, list) and len(given) > 1 and all(_numbers(group) and len(group) for group in given):
        groups = [sorted(map(int, group)) for group in given]
        if sorted(leg for group in groups for leg in group) == list(range(legs)):
            return sorted(groups)
    raise DiagramError(
        f"The cut {cut!r} does not fit {owner}, which has {legs} leg{'s' * (legs != 1)}. Count legs from 0, and leave "
        "some on each side: 1 cuts after the first, [0, 2] parts those from the rest, [[0], [1], [2, 3]] lists groups."
    )


def _numbers(row: Any) -> bool:
    return isinstance(row, Sequence) and all(isinstance(leg, Integral) for leg in row)


def bond_type(rank: int | Ty) -> Ty:
    """Return the wire that joins the factors: none at rank 1, and one of type `k3` at rank 3."""
    if isinstance(rank, Ty) and len(rank) == 1:
        return rank
    if not isinstance(rank, Integral) or rank < 1:
        raise DiagramError(f"A rank is a whole number from 1 up, or the type of one wire, not {rank!r}.")
    if int(rank) > MAX_RANK:
        raise LimitError(f"A rank of {rank:,} is past the limit of {MAX_RANK:,}.")
    return UNIT if rank == 1 else Ty.bond(rank)


def type_text(diagram: Diagram) -> str:
    """Spell the type of a state or a map."""
    return f"{diagram.dom} → {diagram.cod}" if diagram.dom else str(diagram.cod)


def box_groups(box: Box, cut: Cut) -> list[list[int]]:
    """Return the legs of each of a box's factors."""
    return leg_groups(cut, box.n_in + box.n_out, f'"{box.name}" of type {type_text(box)}')


def factor_boxes(box: Box, cut: Cut = None, rank: int | Ty = 1) -> list[Box]:
    """List a box's factors. Above rank 1, each has the joining wire as its first input.

    Factors keep the box's role. If it has none they record its type, since the left factor of a transitive
    "play" is not that of an intransitive one.

    >>> [factor.name for factor in factor_boxes(Word("play", Ty.parse("n.r @ s @ n.l")))]
    ['play^(l)', 'play^(m)', 'play^(r)']
    """
    return _factors(box, box_groups(box, cut), bond_type(rank))


def _factors(box: Box, groups: list[list[int]], bond: Ty) -> list[Box]:
    if box.depth:
        raise DiagramError(f'The frame "{box.name}" has no tensor of its own to separate. Name the words inside it.')
    if len(groups) == 1:
        return [box]
    if box.is_conjugate:
        return [factor.conjugate() for factor in _factors(box.conjugate(), groups, bond)]
    if box.is_dagger:
        raise DiagramError(f'"{box.name}" is a dagger. Separate the box itself, and take the dagger of the result.')
    legs, role = (box.dom @ box.cod).wires, box.role
    whole = box.whole or ((box.dom, box.cod) if role is None else None)
    digest = _digest(box)
    factors: list[Box] = []
    for side, group in zip({2: "lr", 3: "lmr"}.get(len(groups), range(1, len(groups) + 1)), groups, strict=True):
        dom = bond @ Ty.join([legs[leg] for leg in group if leg < box.n_in]) if box.n_in else bond
        cod = Ty.join([legs[leg] for leg in group if leg >= box.n_in])
        if isinstance(box, Word) and not dom:
            factor: Box = Word(box.stem, cod, role, box.lemma, box.pos, box.span)
        else:
            factor = Box(box.stem, dom, cod, role)
        factor = factor.replace(params=box.params, sides=(*box.sides, str(side)), whole=whole, digest=digest)
        factors.append(factor.noting(box.expanded_by))
    return factors


def _digest(box: Box) -> str | None:
    """Factors are plain boxes, so a digest keeps apart those of boxes that differ only in their data or their kind."""
    if box.kind == "box" and box.data is None:
        return box.digest
    from hashlib import sha256

    return sha256(repr(box.key).encode()).hexdigest()[:12]


def separated(box: Box, cut: Cut = None, rank: int | Ty = 1) -> Diagram:
    """Return the diagram of a box's factors, which has the box's type.

    >>> print(separated(Word("happy", Ty.parse("n @ n.l")), rank=2))
    Spider(k2, 0, 2) >> happy^(l) @ happy^(r)
    """
    groups, bond = box_groups(box, cut), bond_type(rank)
    factors = _factors(box, groups, bond)
    if len(factors) == 1:
        return box
    # Wires are numbered as they start: the box's inputs, the spider's legs, and then each factor's outputs.
    spiders = [Spider(bond, 0, len(factors))] if bond else []
    sources: list[int] = []
    for strand, group in enumerate(groups, box.n_in):
        sources += [strand] * len(bond) + [leg for leg in group if leg < box.n_in]
    leaving = [leg for group in groups for leg in group if leg >= box.n_in]
    wires = {leg: wire for wire, leg in enumerate(leaving, box.n_in + len(bond) * len(factors))}
    return Diagram.from_net(Net(box.dom, box.cod, [*spiders, *factors], sources, [wires[leg] for leg in sorted(wires)]))

"""The parts of a word: sets of legs that its wiring joins to one another, and to no other.

An auxiliary hands its subject on by a plain wire, and acts only on the clause. So it has two parts, and one is a wire.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator, Spider
from cupcap.diagrams.hypergraph import connect, unite
from cupcap.diagrams.types import Ty
from cupcap.grammar.joining import Piece, wire_up

Classes = tuple[int, ...]


class Part(NamedTuple):
    """Some legs of a word, each with the class of each of its strands, and the boxes that are joined to them."""

    legs: dict[int, Classes]
    pieces: list[tuple[Generator, Classes]]
    types: tuple[Ty, ...]
    """The basic type of each class of the whole word."""

    @property
    def is_wire(self) -> bool:
        """Whether it only joins two legs, strand by strand."""
        first, *others = self.legs.values()
        return not self.pieces and others == [first] and len(set(first)) == len(first)


def parts_of(word: Generator, image: Diagram, strands: Callable[[Ty], Ty]) -> list[Part] | None:
    """Split a word's wiring, unless it has a scalar, or strands other than those of the word's type.

    >>> from cupcap import Cap, Word
    >>> n = Ty("n")
    >>> image = Word("owls", n) @ Cap(n.r, n)
    >>> [([*part.legs], part.is_wire) for part in parts_of(Word("odd", image.cod), image, lambda ty: ty)]
    [([0], False), ([1, 2], True)]
    """
    shape, boxes, scalar, _, _ = image.wiring
    types = word.dom @ word.cod
    if not types or scalar != 1 or shape.loops() or (image.dom, image.cod) != (strands(word.dom), strands(word.cod)):
        return None
    legs = per_leg(types, shape.boundary, strands)
    groups, first = connect([*legs, *shape.legs]), len(legs)
    # What meets no leg is a number, which may go with any part.
    groups[0] = sorted(groups[0] + [row for group in groups if group[0] >= first for row in group])
    return [
        Part(
            {row: legs[row] for row in group if row < first},
            [(boxes[row - first], shape.legs[row - first]) for row in group if row >= first],
            shape.types,
        )
        for group in groups
        if group[0] < first
    ]


def per_leg(ty: Ty, classes: Classes, strands: Callable[[Ty], Ty]) -> list[Classes]:
    """Share out a class for each strand among a type's wires. An odd adjoint has its strands in reverse."""
    legs, start = [], 0
    for wire in ty:
        stop = start + len(strands(wire))
        legs.append(classes[start:stop][:: -1 if wire.z % 2 else 1])
        start = stop
    return legs


def joined(parts: Sequence[tuple[Part, int]], wires: Sequence[int], inner: Sequence[Part], ty: Ty | None) -> Diagram:
    """Join parts, each given with its top, as the `wires` of a `CutPhrase` say. The outputs are the first top's."""
    types: list[Ty] = []
    pieces: list[tuple[Generator, list[int]]] = []
    legs: list[list[int]] = []
    for part, top in [*parts, *[(part, 0) for part in inner]]:
        first = len(types)
        types += part.types
        pieces += [(box, [first + at for at in own]) for box, own in part.pieces]
        legs += [[first + at for at in part.legs[leg]] for leg in [top, *[leg for leg in part.legs if leg != top]]]
    hanging = iter(range(count := len(legs) - len(inner), len(legs)))
    mates = [next(hanging) if mate == leg else mate for leg, mate in enumerate(wires or range(count)) if leg]
    these, those = ([at for leg in side for at in legs[leg]] for side in (range(1, count), mates))
    roots = unite([*range(len(types))], these, those)
    labelled: list[Piece] = [(box, [roots[at] for at in own]) for box, own in pieces]
    outputs = [roots[at] for at in legs[0]]
    loops = {roots[at] for at in these}.difference(outputs, *[own for _, own in labelled])
    labelled += [(Spider(types[at], 0, 0), []) for at in sorted(loops)]
    return wire_up(Ty.join([types[at] for at in outputs]) if ty is None else ty, outputs, labelled)

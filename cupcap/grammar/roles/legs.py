"""Which leg of a sentence's words is wired to which."""

from collections.abc import Sequence
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.traversal import nested
from cupcap.errors import DiagramError


class WordLegs(NamedTuple):
    """A diagram's words, whose legs are numbered from the left across all of them."""

    words: list[Word]
    partner: list[int]
    """For each leg, the leg at the other end of its wire, or else -1."""
    outputs: Sequence[int]
    """The legs that reach the diagram's outputs, in the outputs' order."""


def word_legs(diagram: Diagram) -> WordLegs:
    """Follow each word's legs through cups, caps, swaps and boxes on one wire, such as coercions.

    >>> from cupcap import parse
    >>> _, partner, outputs = word_legs(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"}))
    >>> partner, list(outputs)
    ([1, 0, -1], [2])
    """
    net = diagram.net
    words = [node for node in net.nodes if isinstance(node, Word)]
    if net.dom or not {node.kind for node in net.nodes[len(words) :]} <= {"cup"}:
        return WordLegs(words, *_from_wiring(diagram))
    partner = [-1] * (len(net.sources) + len(net.outputs))
    ends = iter(net.sources)
    for left, right in zip(ends, ends, strict=True):
        partner[left], partner[right] = right, left
    return WordLegs(words, partner, net.outputs)


def _from_wiring(diagram: Diagram) -> tuple[list[int], list[int]]:
    for node in diagram.wiring.boxes:
        if node.depth and (word := next((inner for inner in nested(node) if isinstance(inner, Word)), None)):
            raise DiagramError(
                f'"{word.name}" is inside a {node.kind}, so its legs cannot be followed. '
                "Give each diagram of its `inside` by itself."
            )
    shape = diagram.wiring.shape
    boxes = list(zip(diagram.wiring.boxes, shape.legs, strict=True))
    same: dict[int, int] = {}
    for box, legs in boxes:
        if box.n_in == box.n_out == 1:
            same[legs[1]] = same.get(legs[0], legs[0])
    wires = [same.get(wire, wire) for box, legs in boxes if isinstance(box, Word) for wire in legs]
    partner = [-1] * len(wires)
    first: dict[int, int] = {}
    for leg, wire in enumerate(wires):
        if (other := first.setdefault(wire, leg)) != leg:
            partner[leg], partner[other] = other, leg
    outputs = (same.get(wire, wire) for wire in shape.outputs)
    return partner, [first[wire] for wire in outputs if wire in first]

"""Cutting a sentence into phrases, at each wire that alone joins one part of it to the rest.

>>> from cupcap import parse
>>> lexicon = {"old": "n @ n.l", "owls": "n", "will": "n.r @ s @ s.l @ n", "hoot": "n.r @ s"}
>>> [(part.boxes, part.inner) for part in cut(parse("old owls will hoot", lexicon).wiring.shape)]
[([1], []), ([0], [0]), ([2, 3], [1]), ([], [2])]
"""

from collections import defaultdict
from typing import NamedTuple

from cupcap.diagrams.hypergraph import Hypergraph


class CutPhrase(NamedTuple):
    """Some boxes that no one wire can part, and the earlier phrases that hang on them. The last is the whole."""

    boxes: list[int]
    inner: list[int]
    wires: tuple[int, ...]
    """The wires of the boxes' legs, then of the outputs, and then of the inner phrases, numbered afresh."""


def cut(shape: Hypergraph) -> list[CutPhrase] | None:
    """List a state's phrases from the innermost out, unless it has a spider or a part that no output reaches."""
    legs = [*shape.legs, shape.boundary]
    root = len(legs) - 1
    # The two ends of a wire, added up, tell either from the other.
    ends, counts = [0] * len(shape.types), [0] * len(shape.types)
    for box, own in enumerate(legs):
        for wire in own:
            ends[wire] += box
            counts[wire] += 1
    if shape.n_in or counts.count(2) != len(counts):
        return None

    # A search from the outputs gives each box a wire to its parent. Every other wire closes a cycle.
    above, depth, order, spare = {root: -1}, {root: 0}, [root], set()
    for box in order:
        for wire in legs[box]:
            if (other := ends[wire] - box) not in above:
                above[other], depth[other] = wire, depth[box] + 1
                order.append(other)
            elif wire != above[box]:
                spare.add((wire, max(box, other)))
    if len(order) < len(legs):
        return None
    tops = [*range(len(legs))]
    for wire, box in spare:
        a, b = _top(tops, box), _top(tops, ends[wire] - box)
        while a != b:
            a, b = (a, b) if depth[a] >= depth[b] else (b, a)
            tops[a] = a = _top(tops, ends[above[a]] - a)

    members: dict[int, list[int]] = defaultdict(list)
    for box in range(root):
        members[_top(tops, box) if spare else box].append(box)
    phrases: list[CutPhrase] = []
    hanging: dict[int, int] = {}
    for top in reversed(order):
        if tops[top] == top:
            boxes, outputs = members[top], legs[root] if top == root else (above[top],)
            ours = [wire for box in boxes for wire in legs[box]]
            ours += outputs
            inner = [wire for wire in ours if wire in hanging]
            wires = tuple(map(ours.index, ours + inner))
            phrases.append(CutPhrase(boxes, [*map(hanging.pop, inner)], wires))
            hanging[above[top]] = len(phrases) - 1
    return phrases


def _top(tops: list[int], box: int) -> int:
    while (up := tops[box]) != box:
        tops[box] = box = tops[up]
    return box

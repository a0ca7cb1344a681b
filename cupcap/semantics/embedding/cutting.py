"""Cutting a sentence into phrases, at each wire that alone joins some parts of its words to the rest.

Legs are numbered across the sentence. The outputs are the legs of one more part, whose last leg has no wire.
Here a noun has leg 0, and a modifier has legs 1 and 2.

>>> cut([1, 0, 3, 2, -1], [(), (1,), (-1,), (1,), (-1,)], 0)
[((0,), [], ()), ((2,), [0], ()), ((4,), [2], ())]
"""

from collections.abc import Sequence

from cupcap.diagrams.diagram import Diagram

CutPhrase = tuple[tuple[int, ...], list[int], tuple[int, ...]]
"""Parts that no one wire can separate, the phrases that hang on them, and the wires among them.

A part or a phrase goes by its top: the leg that leads towards the outputs. The wires are empty for a lone part.
Otherwise they give, for each leg of the parts in turn, the place of its mate among those legs, or else its own.
"""


def links_of(sentence: Diagram) -> tuple[list[tuple[int, int]], list[int]] | None:
    """Return the pairs of legs that a state joins, and the legs that are its outputs, unless it has a spider."""
    shape = sentence.wiring.shape
    wires = [wire for legs in shape.legs for wire in legs]
    ends: list[list[int]] = [[] for _ in shape.types]
    for leg, wire in enumerate([*wires, *shape.boundary]):
        ends[wire].append(leg)
    if shape.n_in or any(len(own) != 2 or own[0] >= len(wires) for own in ends):
        return None
    return [(a, b) for a, b in ends if b < len(wires)], [ends[wire][0] for wire in shape.boundary]


def cut(mates: Sequence[int], steps: Sequence[tuple[int, ...]], unused: int) -> list[CutPhrase] | None:
    """List a sentence's phrases from the innermost out, unless it has a part that no output reaches.

    Each leg has a mate at the other end of its wire, and steps to the other legs of its part. Some are `unused`.
    """
    # A search from the outputs gives each part its top. Every other wire closes a cycle.
    tops, spare = [len(mates) - 1], set[int]()
    reached = {tops[0] + step for step in steps[-1]}
    below: list[list[int]] = []
    for top in tops:
        below.append(inner := [])
        for step in steps[top]:
            if (far := mates[top + step]) in reached:
                spare.add(top + step)
            else:
                inner.append(far)
                for onward in steps[far]:
                    reached.add(far + onward)
        tops += inner
    if len(tops) + len(reached) + unused != len(mates):
        return None
    if not spare:
        return [((top,), inner, ()) for top, inner in zip(reversed(tops), reversed(below), strict=True)]

    phrases: list[CutPhrase] = []
    unfinished: dict[int, tuple[list[int], set[int]]] = {}
    for top, inner in zip(reversed(tops), reversed(below), strict=True):
        parts, loose = [top], set[int]()
        for leg in spare.intersection([top + step for step in steps[top]]):
            loose ^= {min(leg, mates[leg])}
        for other in filter(unfinished.__contains__, inner):
            theirs, wires = unfinished.pop(other)
            parts += theirs
            loose ^= wires
        if loose:
            unfinished[top] = parts, loose
        elif len(parts) == 1 and len(inner) == len(steps[top]):
            phrases.append(((top,), inner, ()))
        else:
            phrases.append(_cycle(parts, mates, steps))
    return phrases


def _cycle(parts: list[int], mates: Sequence[int], steps: Sequence[tuple[int, ...]]) -> CutPhrase:
    legs = [top + step for top in parts for step in (0, *steps[top])]
    places = {leg: at for at, leg in enumerate(legs)}
    inner = [mates[leg] for leg in legs[1:] if mates[leg] not in places]
    return tuple(parts), inner, tuple([places.get(mates[leg], at) for at, leg in enumerate(legs)])

"""What heights and columns share.

Every demand says that one thing is some way above another, or to the left of it. So longest paths meet them all.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

SOLID = frozenset({"box", "state", "effect", "scalar", "loop", "sum", "frame"})

Edges = list[list[tuple[int, int]]]
"""For each unknown, those that must come after it, and by how much."""


class Size(NamedTuple):
    """How far a vertex reaches from its point, its name included."""

    side: int
    above: int
    below: int
    shift: int = 0
    """How far its middle is to the right of its point."""
    ports: tuple[Sequence[int], Sequence[int]] | None = None
    """If its wires run on into a diagram that it holds: how far to the right of its point they enter and leave."""
    reaches: Sequence[int] = ()
    """If its wires run straight through it, as a gate's do: how far it reaches to either side of each."""


class Spot(NamedTuple):
    """Where a node is, and where its legs are."""

    x: int
    y: int
    ins: tuple[int, ...]
    outs: tuple[int, ...]


def in_order(edges: Edges) -> list[int]:
    """List the unknowns so that every demand points forwards."""
    waiting = [0] * len(edges)
    for targets in edges:
        for target, _ in targets:
            waiting[target] += 1
    order = [index for index, count in enumerate(waiting) if not count]
    for index in order:
        for target, _ in edges[index]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    assert len(order) == len(edges), "an arrangement's demands never form a cycle"
    return order


def longest_paths(edges: Edges, order: Sequence[int], least: Sequence[int]) -> list[int]:
    """Return the least places, from `least` up, that meet every demand."""
    places = list(least)
    for index in order:
        here = places[index]
        for target, distance in edges[index]:
            if here + distance > places[target]:
                places[target] = here + distance
    return places

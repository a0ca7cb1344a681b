"""The demands that heights and columns must meet.

Every demand says that one thing is some way above another, or to the left of it. So longest paths meet them all.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from heapq import heappop, heappush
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


def push(
    places: list[int],
    edges: Edges,
    towed: Mapping[int, Sequence[int]],
    first: int,
    way: int,
    pull: Sequence[int],
    fixed: Container[int],
) -> None:
    """Move an unknown one `way`, with all that it runs into and all that those tow, while they pull that way."""
    reached: dict[int, int] = {}
    pending, force, moved = [(0, first)], 0, 0
    while pending:
        slack, index = heappop(pending)
        if index in reached:
            continue
        if slack > moved and force <= 0:
            break
        moved = slack
        if index in fixed:
            break
        reached[index] = slack
        force += way * pull[index]
        for target in towed.get(index, ()):
            heappush(pending, (slack, target))
        for target, distance in edges[index]:
            heappush(pending, (slack + way * (places[target] - places[index]) - distance, target))
    for index, slack in reached.items():
        places[index] += way * (moved - slack)

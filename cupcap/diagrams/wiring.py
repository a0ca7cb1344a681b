"""The wiring of a diagram: what one union-find pass over its cups, caps, swaps and spiders leaves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from cupcap.diagrams.net import Net
from cupcap.diagrams.scalars import multiply
from cupcap.diagrams.types import Ty
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    from cupcap.diagrams.generators import Box, Sum


class Shape(NamedTuple):
    """Which legs are joined, whatever the boxes are called.

    Joined legs form a class. Classes are numbered as they first occur in `inputs`, `legs` and `outputs`.
    Those that occur in none of them come last: they are closed loops.
    """

    types: tuple[Ty, ...]
    """The basic type of each class."""
    inputs: tuple[int, ...]
    legs: tuple[tuple[int, ...], ...]
    """For each box, the class of each of its inputs and then of each of its outputs."""
    outputs: tuple[int, ...]


class Wiring(NamedTuple):
    """A diagram up to yanking, fusion and swaps."""

    shape: Shape
    boxes: tuple[Box | Sum, ...]
    """The boxes and the sums, in the diagram's order."""
    scalar: complex
    """The product of the scalars. Closed loops are not in it."""
    nodes: Sequence[int]
    """Where each of `boxes` is among the nodes of the net."""
    classes: Sequence[int]
    """The class of each wire of the net."""


@uncollected
def read_wiring(net: Net) -> Wiring:
    """Yank, fuse and unswap in near-linear time."""
    sources = net.sources
    port, wire = 0, len(net.dom)
    parent = list(range(wire))
    # For each input port, a wire to which the wire that ends there is joined.
    anchors: list[int] = []
    boxes: list[Any] = []
    places: list[int] = []
    # The wires at the inputs, at each box's legs and at the outputs, and where each of those runs stops.
    ends, stops = parent.copy(), [0, wire]
    loops: list[Ty] = []
    scalars: list[complex] = []
    node: Any
    for index, node in enumerate(net.nodes):
        kind, n_in, n_out = node.kind, node.n_in, node.n_out
        if kind == "box" or kind == "sum":
            ins, outs = sources[port : port + n_in], range(wire, wire + n_out)
            anchors += ins
            parent += outs
            boxes.append(node)
            places.append(index)
            ends += ins
            ends += outs
            stops.append(len(ends))
        elif kind == "swap":
            anchors += wire + 1, wire
            parent += wire, wire + 1
        elif n_out:
            anchors += [wire] * n_in
            parent += [wire] * n_out
        elif n_in:
            anchors += [sources[port]] * n_in
        elif kind == "scalar":
            scalars.append(node.value)
        else:
            loops.append(node.type)
        port += n_in
        wire += n_out

    roots = unite(parent, sources, anchors)
    ends += net.outputs
    numbers: dict[int, int] = defaultdict(count().__next__)
    flat = tuple([numbers[roots[end]] for end in ends])
    inputs, *legs = [flat[start:stop] for start, stop in pairwise(stops)]
    outputs, classes = flat[stops[-1] :], [numbers[root] for root in roots]
    wire_types = net.types()
    types = (*[wire_types[root].base for root in numbers], *loops)
    return Wiring(Shape(types, inputs, tuple(legs), outputs), tuple(boxes), multiply(scalars), places, classes)


def unite(parent: list[int], these: Sequence[int], those: Sequence[int]) -> list[int]:
    """Join each of `these` to its partner in `those`, and return everything's root."""
    for a, b in zip(these, those, strict=True):
        while (up := parent[a]) != a:
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            parent[b] = b = parent[up]
        if a < b:
            parent[b] = a
        else:
            parent[a] = b
    # A parent always comes before its child, so one pass in order reaches the roots.
    for child, up in enumerate(parent):
        parent[child] = parent[up]
    return parent

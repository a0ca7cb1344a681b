"""The wiring of a diagram: what one union-find pass over its cups, caps, swaps and spiders leaves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from cupcap.diagrams.arithmetic import multiply
from cupcap.diagrams.hypergraph import Hypergraph, unite
from cupcap.diagrams.net import Net
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    from cupcap.diagrams.generators import Box, Sum


class Wiring(NamedTuple):
    """A diagram up to yanking, fusion and swaps."""

    shape: Hypergraph
    """It has no labels. Its classes are numbered as they first occur in the inputs, the legs and the outputs."""
    boxes: tuple[Box | Sum, ...]
    """The boxes, sums and other nodes that are kept, in the diagram's order."""
    scalar: Parameter
    """The product of the scalars. Closed loops are not in it."""
    nodes: Sequence[int]
    """Where each of `boxes` is among the nodes of the net."""
    classes: Sequence[int]
    """The class of each wire of the net."""


@uncollected
def read_wiring(net: Net, keeps_scalars: bool = False) -> Wiring:
    """Yank, fuse and unswap in near-linear time. Scalars are multiplied as numbers, unless they are kept like boxes."""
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
    scalars: list[Parameter] = []
    node: Any
    for index, node in enumerate(net.nodes):
        wires_as, n_in, n_out = node.wires_as, node.n_in, node.n_out
        if wires_as == "kept" or (keeps_scalars and wires_as == "multiplied"):
            ins, outs = sources[port : port + n_in], range(wire, wire + n_out)
            anchors += ins
            parent += outs
            boxes.append(node)
            places.append(index)
            ends += ins
            ends += outs
            stops.append(len(ends))
        elif wires_as == "joined":
            if n_out:
                anchors += [wire] * n_in
                parent += [wire] * n_out
            elif n_in:
                anchors += [sources[port]] * n_in
            else:
                loops.append(node.type)
        elif wires_as == "crossed":
            anchors += wire + 1, wire
            parent += wire, wire + 1
        elif wires_as == "multiplied":
            scalars.append(node.value)
        else:
            raise DiagramError(f"A {type(node).__name__} says that it is {wires_as!r}, which no wiring can be.")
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
    shape = Hypergraph(types, inputs + outputs, tuple(legs), (), len(inputs))
    return Wiring(shape, tuple(boxes), multiply(scalars) if scalars else 1, places, classes)

"""The normal form: a diagram rebuilt from its wiring."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Cap, Cup, Generator, Scalar, Spider, are_adjoint
from cupcap.diagrams.net import Net
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty
from cupcap.io.collector import uncollected

# For the boundary and then each box: the number of its first leg on one side, and the classes of its legs there.
_Side = list[tuple[int, Sequence[int]]]


@uncollected  # It saves a quarter of the time at 10,000 words.
def normal_form(diagram: Diagram) -> Diagram:
    """Keep the boxes in order, and join each class of legs by one wire, cup, cap or spider, in sums and frames too.

    A coloured or phased spider counts as a box here. `normalize` fuses those as well.
    """

    @once
    def of_holder(holder: Generator) -> Generator:
        return holder.holding([_rebuilt(inner, of_holder) for inner in holder.inside])

    return _rebuilt(diagram, of_holder)


def _rebuilt(diagram: Diagram, of_holder: Callable[[Generator], Generator]) -> Diagram:
    net, wiring = diagram.net, diagram.wiring
    shape = wiring.shape
    nodes: list[Generator] = [of_holder(box) if box.depth else box for box in wiring.boxes]
    # A start is a leg where a wire begins, and is numbered as that wire is. An end is where one stops.
    start_types, end_types = list(net.dom), list(net.cod)
    starts: _Side = [(0, shape.inputs)]
    ends: _Side = [(0, shape.outputs)]
    for box, legs in zip(wiring.boxes, shape.legs, strict=True):
        starts.append((len(start_types), legs[box.n_in :]))
        ends.append((len(end_types), legs[: box.n_in]))
        start_types += box.cod.wires
        end_types += box.dom.wires

    count, fresh = len(shape.types), len(start_types)
    arriving = [0] * len(end_types)
    sources: list[int] = []
    for base, ins, outs in zip(
        shape.types, gather_legs(starts, ends, count), gather_legs(ends, starts, count), strict=True
    ):
        if len(ins) == len(outs) == 1 and start_types[ins[0]] is end_types[outs[0]]:
            arriving[outs[0]] = ins[0]
            continue
        nodes.append(junction(base, Ty.join([start_types[i] for i in ins]), Ty.join([end_types[o] for o in outs])))
        sources += ins
        for end in outs:
            arriving[end] = fresh
            fresh += 1
    if wiring.scalar != 1:
        nodes.append(Scalar.product(node for node in net.nodes if isinstance(node, Scalar)))

    origins = [net.origin(node) for node in wiring.nodes] if net.origins else []
    origins = origins + [None] * (len(nodes) - len(origins)) if any(origins) else []
    width = len(net.cod)
    return Diagram.from_net(Net(net.dom, net.cod, nodes, arriving[width:] + sources, arriving[:width], origins))


@lru_cache(maxsize=1 << 10)
def junction(base: Ty, dom: Ty, cod: Ty) -> Generator:
    """Return the one node that joins these legs: a cup or a cap where their types allow, and otherwise a spider."""
    if len(dom) == 2 and not cod and are_adjoint(*dom):
        return Cup(*dom)
    if len(cod) == 2 and not dom and are_adjoint(*cod):
        return Cap(*cod)
    return Spider.between(dom, cod) if dom or cod else Spider(base, 0, 0)


def gather_legs(side: _Side, opposite: _Side, count: int) -> list[list[int]]:
    """List each class's legs on one side, from left to right.

    A depth-first walk with the flow meets the legs of a planar diagram in that order, so no crossing is added.
    """
    legs: list[list[int]] = [[] for _ in range(count)]
    for first, classes in side:
        for leg, joined in enumerate(classes, first):
            legs[joined].append(leg)
    if all(len(found) < 2 for found in legs):
        return legs

    onward: list[list[int]] = [[] for _ in range(count)]
    for owner, (_, classes) in enumerate(opposite[1:], 1):
        for joined in classes:
            onward[joined].append(owner)
    legs = [[] for _ in range(count)]
    entered = [False] * len(side)
    # An entry is a leg with its class, or an owner to enter, marked by the class -1.
    pending = [(owner, -1) for owner in reversed(range(len(side)))]
    while pending:
        item, joined = pending.pop()
        if joined >= 0:
            legs[joined].append(item)
            pending += [(owner, -1) for owner in reversed(onward[joined])]
            onward[joined] = []
        elif not entered[item]:
            entered[item] = True
            first, classes = side[item]
            pending += reversed(list(enumerate(classes, first)))
    return legs

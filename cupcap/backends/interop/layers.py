"""Cutting a diagram into layers of one node each, which is how DisCoPy and lambeq store theirs.

Their wires neither cross nor loop by themselves, and their spiders have legs of one type. So a crossing gets a swap,
a loop a cap and a cup, and a spider's odd leg a bend. A diagram that needs none of these keeps its graph.
"""

from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Cap, Cup, Generator, PlainSpider, Spider, Sum, Swap
from cupcap.diagrams.net import BOUNDARY, Net
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import LimitError

MAX_LAYER_CELLS = 10_000_000
MAX_LAYERS = 200_000

Layer = tuple[int, Generator]
"""The number of wires to the left of a node, and the node."""


def layers(diagram: Diagram) -> list[Layer]:
    """List the layers from the top down.

    >>> from cupcap import Word
    >>> n = Ty("n")
    >>> [(offset, node.kind) for offset, node in layers(Word("owls", n) @ n >> Spider(n, 2, 1))]
    [(0, 'box'), (0, 'spider')]
    """
    net = _without_loops(_plain(diagram)).net
    # A row of words stays a row of words if it can.
    stacked = _Stacker(net, floating=False).run(cross=False)
    return stacked if stacked is not None else _Stacker(net, floating=True).run(cross=True) or []


def _check_size(count: int, cells: int = 0) -> None:
    if count > MAX_LAYERS or cells > MAX_LAYER_CELLS:
        raise LimitError(
            f"This diagram is too large to convert: the limit is {MAX_LAYERS:,} layers, "
            f"with {MAX_LAYER_CELLS:,} wires in all of them together."
        )


def _plain(diagram: Diagram) -> Diagram:
    """Open the brackets, and give each plain spider legs of one type."""

    @once
    def of_node(node: Generator) -> Diagram:
        return of_diagram(node.terms[0]) if isinstance(node, Sum) and len(node.terms) == 1 else _uniform(node)

    def of_diagram(part: Diagram) -> Diagram:
        _check_size(len(part.net.nodes))
        pieces = [*map(of_node, part.net.nodes)]
        _check_size(sum(len(piece.net.nodes) for piece in pieces))
        return part.with_nodes(pieces)

    return of_diagram(diagram)


def _uniform(node: Generator) -> Diagram:
    if not isinstance(node, PlainSpider) or len(legs := Counter([*node.dom, *node.cod])) == 1:
        return node
    if not legs:
        # DisCoPy evaluates a spider without legs to 1, and this pair rightly to the wire's size.
        return Spider(node.type, 0, 1) >> Spider(node.type, 1, 0)
    wire = legs.most_common(1)[0][0]
    above: Diagram = Id(UNIT)
    below: Diagram = Id(UNIT)
    for leg in node.dom:
        above @= _turn(leg, wire)
    for leg in node.cod:
        below @= _turn(wire, leg)
    return above >> Spider(wire, node.n_in, node.n_out) >> below


def _turn(wire: Ty, goal: Ty) -> Diagram:
    """The identity matrix from one adjoint of a basic type to another."""
    turned: Diagram = Id(wire)
    while wire is not goal:
        if wire.z < goal.z:
            turned >>= Cap(wire.r, wire) @ wire >> wire.r @ Spider(wire, 2, 0)
        else:
            turned >>= wire @ Cap(wire, wire.l) >> Spider(wire, 2, 0) @ wire.l
        wire = turned.cod
    return turned


def _without_loops(diagram: Diagram) -> Diagram:
    """Carry each wire that runs against the flow round a cap and a cup."""
    net = diagram.net
    rank = {node: at for at, node in enumerate([BOUNDARY, *net.flow_order()])}
    starts, ends, types = net.starts(), net.ends(), net.types()
    loops = {
        w for w, ((start, _), (end, _)) in enumerate(zip(starts, ends, strict=True)) if 0 < rank[end] <= rank[start]
    }
    if not loops:
        return diagram
    parts: list[Part] = [(node, [(w, "on") if w in loops else w for w in ins], outs) for node, ins, outs in net.legs()]
    for w in sorted(loops):
        parts.append((Cap(types[w], types[w].l), (), [(w, "on"), (w, "back")]))
        parts.append((Cup(types[w], types[w].l), [w, (w, "back")], ()))
    return Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs)


@dataclass(eq=False)
class _Island:
    """Some layers and the wires below them. Unless it holds the inputs, it can still be set down anywhere."""

    wires: list[int] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)


class _Stacker:
    """Takes the first node whose inputs lie side by side, and adds swaps only when there is none.

    A node without inputs goes on the right, or if `floating` starts an island that waits to see where it is needed.
    """

    def __init__(self, net: Net, floating: bool) -> None:
        self.net, self.floating, self.types = net, floating, net.types()
        self.main = _Island(list(range(len(net.dom))))
        self.homes = dict.fromkeys(self.main.wires, self.main)
        self.count = self.cells = 0

    def run(self, cross: bool) -> list[Layer] | None:
        legs, ends = list(self.net.legs()), self.net.ends()
        missing = [sum(wire not in self.homes for wire in ins) for _, ins, _ in legs]
        ready = [index for index, count in enumerate(missing) if not count]
        while ready:
            at = next((at for at, index in enumerate(ready) if self.gather(legs[index][1], False)), None)
            if at is None and not cross:
                return None
            node, ins, outs = legs[ready.pop(at or 0)]
            if at is None:
                self.gather(ins, True)
            island = self.homes[ins[0]] if ins else _Island() if self.floating else self.main
            self.add(island, island.wires.index(ins[0]) if ins else len(island.wires), node, outs)
            for taker in (ends[wire][0] for wire in outs if ends[wire][0] != BOUNDARY):
                missing[taker] -= 1
                if not missing[taker]:
                    insort(ready, taker)
            if not island.wires and island is not self.main:
                self.set_down(island, self.main, len(self.main.wires))
        if not self.gather(self.net.outputs, cross):
            return None
        if self.net.outputs and (last := self.homes[self.net.outputs[0]]) is not self.main:
            self.set_down(last, self.main, 0)
        return self.main.layers

    def gather(self, wires: Sequence[int], cross: bool) -> bool:
        """Bring these wires side by side, in order, and say whether that could be done."""
        for left, right in pairwise(wires):
            here, there = self.homes[left], self.homes[right]
            if here is not there:
                fits_right = there is not self.main and there.wires[0] == right
                fits_left = here is not self.main and here.wires[-1] == left
                if not (fits_right or fits_left or cross):
                    return False
                if fits_right or not (fits_left or there is self.main):
                    self.set_down(there, here, here.wires.index(left) + 1)
                else:
                    self.set_down(here, there, there.wires.index(right))
            island = self.homes[left]
            while (at := island.wires.index(right)) != (goal := island.wires.index(left) + 1):
                if not cross:
                    return False
                at -= at > goal
                a, b = island.wires[at : at + 2]
                self.add(island, at, Swap(self.types[a], self.types[b]), (b, a))
        return True

    def add(self, island: _Island, offset: int, node: Generator, outs: Sequence[int]) -> None:
        island.wires[offset : offset + node.n_in] = outs
        island.layers.append((offset, node))
        self.homes.update(dict.fromkeys(outs, island))
        self.count, self.cells = self.count + 1, self.cells + len(island.wires)
        _check_size(self.count, self.cells)

    def set_down(self, island: _Island, host: _Island, at: int) -> None:
        self.cells += len(island.layers) * max(len(host.wires), 1)
        _check_size(self.count, self.cells)
        host.layers += [(at + offset, node) for offset, node in island.layers]
        host.wires[at:at] = island.wires
        self.homes.update(dict.fromkeys(island.wires, host))

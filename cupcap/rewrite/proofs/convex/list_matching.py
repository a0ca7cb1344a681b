"""Convex matching of port graphs, up to the associativity and the units of their lists.

A list of the pattern matches any run of a list's items if its own whole is open. An open item stands for one or more.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from cupcap.rewrite.proofs.convex.port_graphs import HOLE, INS, OUTS, WIRE, PortGraph, Wires, many_side


class _Reach(NamedTuple):
    """How to find one node of a pattern."""

    label: int
    via: tuple[int, int] | None
    """A side of it, and a wire there that is already found."""
    wires: Wires
    """Its inputs and then its outputs."""
    known: list[tuple[int, int]]
    """Those that are already found, each after its place in `wires`."""


class PortPattern:
    """A flat graph to look for. A loose part fits almost anywhere: a bare wire, or a unit on an open wire."""

    def __init__(self, graph: PortGraph) -> None:
        _, self.outputs, self.inputs = graph.nodes[0]
        self.open = {*self.inputs, *self.outputs}
        self.loose = [(WIRE, wire, graph.types[wire]) for wire in self.inputs if wire in self.outputs]
        self.plan: list[_Reach] = []
        found: set[int] = set()
        reached = {0}
        # Boxes are rarer than lists, and lie in one way only.
        for first in sorted(range(1, len(graph.nodes)), key=lambda at: -graph.nodes[at][0]):
            label, ins, outs = graph.nodes[first]
            if label < 0 and len(ins + outs) == 1 and self.open.issuperset(ins + outs):
                self.loose.append((label, *ins, *outs, graph.types[(ins + outs)[0]]))
            elif first not in reached:
                self._plan_part(graph, first, reached, found)
        self.joins = joins_of(graph)

    def _plan_part(self, graph: PortGraph, first: int, reached: set[int], found: set[int]) -> None:
        reached.add(first)
        queue: list[tuple[int, tuple[int, int] | None]] = [(first, None)]
        for at, via in queue:
            label, ins, outs = node = graph.nodes[at]
            known = [(place, wire) for place, wire in enumerate(ins + outs) if wire in found]
            self.plan.append(_Reach(label, via, ins + outs, known))
            found.update(ins + outs)
            for side in (INS, OUTS):
                for wire in node[side]:
                    if (other := graph.beyond(side)[wire]) not in reached:
                        reached.add(other)
                        queue.append((other, (3 - side, wire)))


def joins_of(graph: PortGraph) -> set[Hashable]:
    """Number the inner wires that join each two labels. A graph has all these of a pattern that matches in it."""
    labels = [node[0] for node in graph.nodes]
    wires = zip(graph.starts, graph.ends, strict=True)
    counts = Counter([(labels[one], labels[other]) for one, other in wires if one and other])
    return {(join, number) for join, count in counts.items() for number in range(count)}


def contexts(
    pattern: PortPattern, host: PortGraph, tick: Callable[[], None], order: list[int] | None = None
) -> Iterator[PortGraph]:
    """Yield the host with a hole, as its last node, for each convex match. Its nodes are tried in `order`."""
    matching = _ListMatching(pattern, host, tick, order or range(1, len(host.nodes)))
    for _ in matching.extend(0):
        tick()
        context, ports = matching.cut()
        ins = {wire: ports[wire] for wire in pattern.inputs if wire in ports}
        outs = {wire: ports[wire] for wire in pattern.outputs if wire in ports}
        yield from _with_loose_parts(pattern, context, ins, outs, 0)


class _ListMatching:
    """Backtracking, which leaves in `images` the host's wire for each of the pattern's, or a run for an open item."""

    def __init__(self, pattern: PortPattern, host: PortGraph, tick: Callable[[], None], order: Any) -> None:
        self.pattern, self.host, self.tick, self.order = pattern, host, tick, order
        self.images: dict[int, Any] = {}
        # For each node that is found: the host's node, and the run of its items that it takes.
        self.claims: list[tuple[int, int, int]] = []

    def extend(self, step: int) -> Iterator[None]:
        if step == len(self.pattern.plan):
            yield None
            return
        reach, nodes, images, claims = self.pattern.plan[step], self.host.nodes, self.images, self.claims
        label, via, wires, known = reach
        if not via:
            self.tick()
        for at in (self.host.beyond(3 - via[0])[images[via[1]]],) if via else self.order:
            if nodes[at][0] != label:
                continue
            if label < 0:
                yield from self._lay(step, at)
                continue
            legs = nodes[at][1] + nodes[at][2]
            if (at, 0, 0) not in claims and all(legs[place] == images[wire] for place, wire in known):
                images.update(zip(wires, legs, strict=True))
                claims.append((at, 0, 0))
                yield from self.extend(step + 1)
                claims.pop()

    def _lay(self, step: int, at: int) -> Iterator[None]:
        """Go on from each way in which a list lies in one of the host's."""
        label, _, wires, known = self.pattern.plan[step]
        side, node, images = many_side(label), self.host.nodes[at], self.images
        row, (outer,) = node[side], node[3 - side]
        items, whole = (wires[:-1], wires[-1]) if side == INS else (wires[1:], wires[0])
        fixed = {wire: images[wire] for _, wire in known}
        if len(row) < len(items) or fixed.get(whole, outer) != outer:
            return
        is_open = whole in self.pattern.open
        taken = [(start, stop) for other, start, stop in self.claims if other == at]
        first, last = 0, len(row) - len(items) if is_open else 0
        # An item that is already found leaves few places at which to start.
        for place, item in enumerate(items):
            if item in fixed:
                if fixed[item] not in row:
                    return
                last = min(last, row.index(fixed[item]) - place)
                first = (
                    max(first, row.index(fixed[item]) - place) if self.pattern.open.isdisjoint(items[:place]) else first
                )
        for start in range(first, last + 1):
            for stop in self._runs(items, row, start, fixed):
                if (is_open or stop == len(row)) and all(start >= end > 0 or 0 < stop <= begin for begin, end in taken):
                    images[whole] = outer
                    self.claims.append((at, start, stop))
                    yield from self.extend(step + 1)
                    self.claims.pop()

    def _runs(self, items: Wires, row: Wires, start: int, fixed: dict[int, int]) -> Iterator[int]:
        """Give each item its run in turn, and yield where the last one stops."""
        for place, item in enumerate(items):
            if item in self.pattern.open:
                rest = items[place + 1 :]
                for stop in range(start + 1, len(row) - len(rest) + 1):
                    self.images[item] = row[start:stop]
                    yield from self._runs(rest, row, stop, fixed)
                return
            if fixed.get(item, row[start]) != row[start]:
                return
            self.images[item] = row[start]
            start += 1
        yield start

    def cut(self) -> tuple[PortGraph, dict[int, int]]:
        """Return the host without what is matched, and its wire for each open one of the pattern."""
        context, images, opens = self.host.copy(), self.images, self.pattern.open
        ports: dict[int, int] = {}
        runs: dict[int, list[tuple[int, int, int]]] = {}
        for (label, _, wires, _), (at, start, stop) in zip(self.pattern.plan, self.claims, strict=True):
            context.nodes[at] = None
            for wire in opens.intersection(wires):
                image = images[wire]
                if label >= 0:
                    ports[wire] = image
                elif type(image) is int:
                    ports[wire] = context.add_wire(image)
                    runs.setdefault(at, []).append((start, stop, ports[wire]))
                elif len(image) == 1:
                    ports[wire] = image[0]
                else:
                    ports[wire] = context.add_wire(image[0])
                    context.add_list(label, image, ports[wire])
        for at, taken in runs.items():
            node = self.host.nodes[at]
            side = many_side(node[0])
            row = node[side]
            for start, stop, wire in sorted(taken, reverse=True):
                row = (*row[:start], wire, *row[stop:])
            context.add_list(node[0], row, *node[3 - side])
        return context, ports


def _with_loose_parts(
    pattern: PortPattern, context: PortGraph, ins: dict[int, int], outs: dict[int, int], done: int
) -> Iterator[PortGraph]:
    """Place the loose parts one by one. The hole, with the wires that it has so far, is the last node."""
    inputs = tuple([ins[wire] for wire in pattern.inputs if wire in ins])
    outputs = tuple([outs[wire] for wire in pattern.outputs if wire in outs])
    context.add(HOLE, inputs, outputs)
    if inputs and context.reaches(outputs, inputs):
        return
    if done == len(pattern.loose):
        yield context
        return
    label, wire, wire_type = pattern.loose[done]
    hole = len(context.nodes) - 1
    for placed, entering, leaving in _placements(context, label, wire_type):
        _, inputs, outputs = placed.nodes[hole]
        placed.nodes[hole] = None
        now_in = dict(zip([port for port in pattern.inputs if port in ins], inputs, strict=True))
        now_out = dict(zip([port for port in pattern.outputs if port in outs], outputs, strict=True))
        now_in |= {} if entering is None else {wire: entering}
        now_out |= {} if leaving is None else {wire: leaving}
        yield from _with_loose_parts(pattern, placed, now_in, now_out, done + 1)


def _placements(context: PortGraph, label: int, wire_type: Any) -> Iterator[tuple[PortGraph, int | None, int | None]]:
    """Yield a copy for each place where a loose part could lie, with the wires that would enter and leave the hole."""
    side, nodes = many_side(label), context.nodes
    for node in nodes:
        for wire in node[2] if node else ():
            ends = nodes[context.starts[wire]][0], nodes[context.ends[wire]][0]
            if context.types[wire] is not wire_type or label in ends:
                continue
            for flip in (1,) if label == WIRE else (1, -1):
                placed = context.copy()
                fresh = placed.add_wire(wire)
                placed.splice(side, wire, (fresh,))
                if label == WIRE:
                    yield placed, wire, fresh
                    continue
                port = placed.add_wire(wire)
                placed.add_list(label, (wire, port)[::flip], fresh)
                yield (placed, None, port) if side == INS else (placed, port, None)
    for at, node in enumerate(nodes):
        for gap in range(len(node[side]) + 1) if node and node[0] == label else ():
            placed = context.copy()
            port, placed.nodes[at] = placed.add_wire(node[3 - side][0]), None
            placed.add_list(label, (*node[side][:gap], port, *node[side][gap:]), *node[3 - side])
            yield (placed, None, port) if side == INS else (placed, port, None)

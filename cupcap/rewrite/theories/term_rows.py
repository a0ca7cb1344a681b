"""Cutting a net into the rows of a term, with few crossings, so that it can be written with `>>` and `@`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cupcap.diagrams.generators import Generator
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import Ty


class Crossing(NamedTuple):
    """Wires that change places: output `i` is input `order[i]`."""

    dom: Ty
    order: Sequence[int]


Item = Generator | Crossing | Ty


class _Placed(NamedTuple):
    node: Generator
    ins: list[int]
    outs: list[int]


def rows_of(net: Net) -> tuple[list[list[Item]], int]:
    """Return the rows, and how many wires at the right end must be traced to close the net's loops."""
    types, top, bottom, waiting = _opened(net)
    cutter = _Cutter(types, top, bottom, waiting)
    while cutter.waiting:
        cutter.advance()
    cutter.add_states(bottom)
    cutter.permute(bottom)
    first, *rest = cutter.rows or [[types[wire] for wire in top]]
    first = [*(placed.node for placed in waiting if not placed.ins and not placed.outs), *first]
    return [first, *rest] if first else [], len(top) - len(net.dom)


def _opened(net: Net) -> tuple[list[Ty], list[int], list[int], list[_Placed]]:
    """Dissolve the swaps, and cut each wire that leads back up into one more output and one more input."""
    types, legs = net.types(), list(net.legs())
    top, extra = list(range(len(net.dom))), []
    # The wire above any swaps, for each wire that has started so far.
    started, placed = {wire: wire for wire in top}, []
    for node, ins, outs in (legs[index] for index in net.flow_order()):
        for wire in ins:
            if wire not in started:
                top.append(len(types))
                types.append(types[wire])
                extra.append(wire)
        fresh = iter(top[len(top) - sum(wire not in started for wire in ins) :])
        above = [started[wire] if wire in started else next(fresh) for wire in ins]
        started.update(zip(outs, above[::-1] if node.kind == "swap" else outs, strict=True))
        if node.kind != "swap":
            placed.append(_Placed(node, above, list(outs)))
    return types, top, [started[wire] for wire in (*net.outputs, *extra)], placed


class _Cutter:
    """Moves a row of wires down a net without loops. A state joins the row only when it is needed."""

    def __init__(self, types: list[Ty], top: list[int], bottom: list[int], nodes: list[_Placed]) -> None:
        self.types, self.row = types, top
        self.rows: list[list[Item]] = []
        self.waiting = [placed for placed in nodes if placed.ins]
        self.states = {wire: placed for placed in nodes if not placed.ins for wire in placed.outs}
        self.ends = {wire: (ins, outs) for _, ins, outs in [*nodes, (None, bottom, [])] for wire in ins}
        """For each wire, the inputs and the outputs of the node at which it ends."""

    def advance(self) -> None:
        """Add a row of the nodes whose inputs are side by side, after bringing some together if there are none."""
        present = {*self.row, *self.states}
        ready = [placed for placed in self.waiting if present.issuperset(placed.ins)]
        self.add_states([wire for placed in ready for wire in placed.ins])
        first = {placed.ins[0]: placed for placed in ready}
        if not any(
            self.row[at : at + len(first[wire].ins)] == first[wire].ins
            for at, wire in enumerate(self.row)
            if wire in first
        ):
            owners = {wire: placed.ins for placed in ready for wire in placed.ins}
            self.permute([*dict.fromkeys(leg for wire in self.row for leg in owners.get(wire, [wire]))])
        items: list[Item] = []
        below: list[int] = []
        at = 0
        while at < len(self.row):
            placed = first.get(self.row[at])
            if placed and self.row[at : at + len(placed.ins)] == placed.ins:
                items.append(placed.node)
                below += placed.outs
                at += len(placed.ins)
            else:
                items.append(self.types[self.row[at]])
                below.append(self.row[at])
                at += 1
        self.rows.append(items)
        self.row, gone = below, {*self.row} - {*below}
        self.waiting = [placed for placed in self.waiting if placed.ins[0] not in gone]

    def add_states(self, wires: list[int]) -> None:
        """Add a row with the states that start any of these wires."""
        slots = [_RowPart(self.types[wire], [wire]) for wire in self.row]
        for state in (self.states[wire] for wire in wires if wire in self.states):
            places = {wire: at for at, slot in enumerate(slots) for wire in slot.wires}
            slots.insert(next(self._beside(state.outs, places), len(slots)), _RowPart(state.node, state.outs))
            for wire in state.outs:
                del self.states[wire]
        if len(slots) > len(self.row):
            self.rows.append([slot.item for slot in slots])
            self.row = [wire for slot in slots for wire in slot.wires]

    def _beside(self, wires: list[int], places: dict[int, int]) -> Iterator[int]:
        """Yield the slots next to a wire that ends beside one of these, or beside one that they lead to."""
        while wires:
            for wire in wires:
                run = self.ends[wire][0]
                at = run.index(wire)
                yield from (places[other] + 1 for other in reversed(run[:at]) if other in places)
                yield from (places[other] for other in run[at + 1 :] if other in places)
            wires = self.ends[wires[0]][1]

    def permute(self, target: list[int]) -> None:
        """Add a row that puts the wires in another order, with a crossing for each least block that moves."""
        if target == self.row:
            return
        places = {wire: at for at, wire in enumerate(self.row)}
        order = [places[wire] for wire in target]
        items: list[Item] = []
        start = reach = 0
        for end, source in enumerate(order, 1):
            reach = max(reach, source + 1)
            if reach == end:
                dom = Ty.join(self.types[wire] for wire in self.row[start:end])
                items.append(Crossing(dom, [at - start for at in order[start:end]]) if len(dom) > 1 else dom)
                start = end
        self.rows.append(items)
        self.row = target


class _RowPart(NamedTuple):
    item: Item
    wires: list[int]

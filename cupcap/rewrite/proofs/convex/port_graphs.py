"""Diagrams without loops or spiders, as lists of numbers that are quick to copy, edit and compare.

A node is a label, its input wires and its output wires. Node 0 is the boundary, whose outputs are the diagram's inputs.
A negative label is a list: a monoid's product of any number of wires if it is odd, and a coproduct if it is even.
"""

from __future__ import annotations

from typing import Any

Wires = tuple[int, ...]
Code = tuple[int, ...]
"""A graph, written so that equal graphs are written alike."""

BOUNDARY, HOLE = 0, 1
WIRE = -1
"""A list that always has one item, and so is only a wire."""
INS, OUTS = 1, 2


def many_side(label: int) -> int:
    """Say on which side a list has its items."""
    return INS if label % 2 else OUTS


class PortGraph:
    """The nodes, of which a removed one is `None`, and each wire's type and the nodes at which it starts and ends."""

    __slots__ = ("ends", "nodes", "starts", "types")

    def __init__(self, nodes: list[Any], starts: list[int], ends: list[int], types: list[Any]) -> None:
        self.nodes, self.starts, self.ends, self.types = nodes, starts, ends, types

    @staticmethod
    def of(nodes: list[Any], types: list[Any]) -> PortGraph:
        """Return the graph of some nodes, whose wires have these types."""
        starts, ends = [0] * len(types), [0] * len(types)
        for at, (_, ins, outs) in enumerate(nodes):
            for wire in ins:
                ends[wire] = at
            for wire in outs:
                starts[wire] = at
        return PortGraph(nodes, starts, ends, types)

    def copy(self) -> PortGraph:
        """Return a graph that can be edited apart from this one."""
        return PortGraph(self.nodes.copy(), self.starts.copy(), self.ends.copy(), self.types.copy())

    def beyond(self, side: int) -> list[int]:
        """For each wire, the node that lies across it from one that has it on this side."""
        return self.starts if side == INS else self.ends

    def add_wire(self, like: int) -> int:
        """Return a new wire, of another's type."""
        self.starts.append(0)
        self.ends.append(0)
        self.types.append(self.types[like])
        return len(self.starts) - 1

    def add(self, label: int, ins: Wires, outs: Wires) -> None:
        """Add a node."""
        at = len(self.nodes)
        self.nodes.append((label, ins, outs))
        for wire in ins:
            self.ends[wire] = at
        for wire in outs:
            self.starts[wire] = at

    def add_list(self, label: int, items: Wires, whole: int) -> None:
        """Add a product or a coproduct."""
        if label % 2:
            self.add(label, items, (whole,))
        else:
            self.add(label, (whole,), items)

    def splice(self, side: int, wire: int, wires: Wires) -> int:
        """Find the node that has a wire on one side, give it other wires in its place, and return it."""
        owners = self.ends if side == INS else self.starts
        at = owners[wire]
        label, ins, outs = node = self.nodes[at]
        row = node[side]
        place = row.index(wire)
        row = row[:place] + wires + row[place + 1 :]
        self.nodes[at] = (label, row, outs) if side == INS else (label, ins, row)
        for other in wires:
            owners[other] = at
        return at

    def fill(self, at: int, part: PortGraph) -> None:
        """Put a graph in a node's place. `flatten` removes the `WIRE`s that this may leave."""
        _, ins, outs = self.nodes[at]
        self.nodes[at] = None
        count = len(part.types)
        wires = [*range(len(self.types), len(self.types) + count)]
        self.starts += [0] * count
        self.ends += [0] * count
        self.types += part.types
        _, outputs, inputs = part.nodes[0]
        for inner, outer in zip(inputs, ins, strict=True):
            wires[inner] = outer
        for inner, outer in zip(outputs, outs, strict=True):
            if part.starts[inner]:
                wires[inner] = outer
            else:
                self.add(WIRE, (wires[inner],), (outer,))
        renamed = wires.__getitem__
        for node in part.nodes[1:]:
            if node:
                self.add(node[0], tuple(map(renamed, node[1])), tuple(map(renamed, node[2])))

    def filled(self, part: PortGraph, settled: int = 1) -> PortGraph:
        """Return a flat copy of a context, whose last node is its hole, with a graph there."""
        graph = self.copy()
        graph.fill(len(graph.nodes) - 1, part)
        graph.flatten(settled)
        return graph

    def flatten(self, settled: int = 1) -> None:
        """Merge each list into a list of its kind that it is an item of, and drop those of one item.

        The first `settled` nodes are known to need neither, among themselves.
        """
        nodes = self.nodes
        pending = [*range(settled, len(nodes))]
        while pending:
            at = pending.pop()
            node = nodes[at]
            if node is None or (label := node[0]) >= 0:
                continue
            side = many_side(label)
            items, (whole,) = node[side], node[3 - side]
            inner, outer = (self.starts, self.ends) if side == INS else (self.ends, self.starts)
            parent = nodes[outer[whole]]
            if len(items) == 1:
                nodes[at] = None
                pending += self.splice(side, whole, items), inner[items[0]]
                continue
            if parent[0] == label:
                # Merging from the root down looks at each item once.
                if nodes[outer[parent[3 - side][0]]][0] == label:
                    pending += at, outer[whole]
                    continue
                nodes[at] = None
                root = self.splice(side, whole, items)
                pending += [] if items else [root]
            pending += [inner[item] for item in items if nodes[inner[item]][0] == label]

    def reaches(self, outputs: Wires, inputs: Wires) -> bool:
        """Whether a path leads from one of some wires to one of some others."""
        nodes, ends = self.nodes, self.ends
        pending, passed = [*outputs], {0}
        for wire in pending:
            if wire in inputs:
                return True
            if (at := ends[wire]) not in passed:
                passed.add(at)
                if nodes[at]:
                    pending += nodes[at][2]
        return False

    def in_flow_order(self) -> list[int]:
        """List the nodes, each after those that feed it. Any that are on or after a loop are left out."""
        waiting = [len(node[1]) if node else -1 for node in self.nodes]
        order = [0, *[at for at, count in enumerate(waiting) if at and not count]]
        for at in order:
            for wire in self.nodes[at][2]:
                onward = self.ends[wire]
                waiting[onward] -= 1
                if onward and not waiting[onward]:
                    order.append(onward)
        return order[1:]

    def code(self) -> Code:
        """Write the part that the boundary reaches, and then each closed part in the least way that it can be."""
        order, code = self._walk(0)
        nodes = self.nodes
        if len(order) + nodes.count(None) < len(nodes):
            rest = {at for at, node in enumerate(nodes) if node}.difference(order)
            parts = []
            while rest:
                part, _ = self._walk(rest.pop())
                rest.difference_update(part)
                label = max([nodes[at][0] for at in part])
                parts.append(min([self._walk(at)[1] for at in part if nodes[at][0] == label]))
            for part in sorted(parts):
                code += part
        return tuple(code)

    def _walk(self, first: int) -> tuple[list[int], list[int]]:
        """Write a connected part: how many nodes it has, and for each its label, its numbers of legs and its inputs."""
        nodes, starts, ends = self.nodes, self.starts, self.ends
        order, seen, numbers, fresh = [first], {first}, starts.copy(), 0
        for at in order:
            _, ins, outs = nodes[at]
            for wire in outs:
                numbers[wire] = fresh
                fresh += 1
                if (other := ends[wire]) not in seen:
                    seen.add(other)
                    order.append(other)
            for wire in ins:
                if (other := starts[wire]) not in seen:
                    seen.add(other)
                    order.append(other)
        code = [len(order)]
        for at in order:
            label, ins, outs = nodes[at]
            code += label, len(ins), len(outs)
            for wire in ins:
                code.append(numbers[wire])
        return order, code


def nodes_of(code: Code) -> list[tuple[int, Wires, Wires]]:
    """Undo `PortGraph.code`."""
    nodes = []
    at = fresh = 0
    while at < len(code):
        first, count = fresh, code[at]
        at += 1
        for _ in range(count):
            label, n_in, n_out = code[at : at + 3]
            at += 3 + n_in
            ins = code[at - n_in : at]
            outs = tuple(range(fresh, fresh + n_out))
            nodes.append((label, tuple([first + wire for wire in ins]) if first else ins, outs))
            fresh += n_out
    return nodes

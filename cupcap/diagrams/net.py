"""The flat form of a diagram: its graph, without the cost of networkx."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.traversal import postorder
from cupcap.diagrams.types import Ty

if TYPE_CHECKING:
    from cupcap.diagrams.generators import Generator

BOUNDARY = -1
Port = tuple[int, int]
"""A node's index, or `BOUNDARY`, and the number of one of its legs."""


class Origin(NamedTuple):
    """The word whose inner wiring a node belongs to. `place` tells occurrences apart, and grows from left to right."""

    word: str
    place: int


class Net(NamedTuple):
    """A diagram's nodes and wires. Never change one: diagrams share them.

    A wire is numbered by where it starts: first the diagram's inputs, then each node's outputs in turn. It ends
    at exactly one place in `sources` or `outputs`. Nodes need not be in the order of flow, and wires may cross or loop.
    """

    dom: Ty
    cod: Ty
    nodes: Sequence[Generator]
    sources: Sequence[int]
    """The wire that ends at each input of each node, in turn."""
    outputs: Sequence[int]
    origins: Sequence[Origin | None] = ()
    """One for each node, or empty if no node has one."""

    def legs(self) -> Iterator[tuple[Generator, Sequence[int], range]]:
        """Yield each node with the wires that enter it and the wires that leave it."""
        port, wire, sources = 0, len(self.dom), self.sources
        for node in self.nodes:
            yield node, sources[port : (port := port + node.n_in)], range(wire, wire := wire + node.n_out)

    def origin(self, node: int) -> Origin | None:
        """Return the word that a node is inside, if any."""
        return self.origins[node] if self.origins else None

    def types(self) -> list[Ty]:
        """Return each wire's type."""
        types = list(self.dom.wires)
        for node in self.nodes:
            if node.n_out:
                types += node._cod.wires
        return types

    def starts(self) -> list[Port]:
        """Return the port at which each wire starts."""
        ports = [(BOUNDARY, leg) for leg in range(len(self.dom))]
        return ports + [(index, leg) for index, node in enumerate(self.nodes) for leg in range(node.n_out)]

    def ends(self) -> list[Port]:
        """Return the port at which each wire ends."""
        ports = [(index, leg) for index, node in enumerate(self.nodes) for leg in range(node.n_in)]
        ports += [(BOUNDARY, leg) for leg in range(len(self.outputs))]
        ends = ports.copy()
        for wire, port in zip([*self.sources, *self.outputs], ports, strict=True):
            ends[wire] = port
        return ends

    def flow_order(self) -> list[int]:
        """List the nodes in their own order, but each after those that feed it, as far as cycles allow."""
        starts = self.starts()
        feeders = [[starts[wire][0] for wire in ins] for _, ins, _ in self.legs()]
        return postorder(range(len(self.nodes)), feeders.__getitem__, [BOUNDARY])

    def sole_node(self) -> Generator | None:
        """Return the node that is the whole diagram, if there is one."""
        if len(self.nodes) != 1 or self.origins:
            return None
        node, wires = self.nodes[0], [*self.sources, *self.outputs]
        return node if node.n_in == len(self.dom) and wires == list(range(len(wires))) else None

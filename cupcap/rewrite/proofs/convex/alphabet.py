"""Turning diagrams into port graphs and back."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator
from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import Ty
from cupcap.rewrite.proofs.convex.port_graphs import BOUNDARY, HOLE, WIRE, Code, PortGraph, many_side, nodes_of
from cupcap.rewrite.proofs.convex.spider_boxes import spelt_out


class Monoid(NamedTuple):
    """The labels of a product or a coproduct, and of its unit if it has one."""

    product: int
    unit: int | None


class Alphabet:
    """A label for each box, and for each monoid's lists."""

    def __init__(self, spells_spiders: bool) -> None:
        self.spells_spiders = spells_spiders
        self.labels: dict[Generator, int] = {}
        self.boxes: dict[int, Generator] = {}
        self.monoids: dict[int, Monoid] = {}
        self._outputs: dict[int, Any] = {}

    def label(self, box: Generator) -> int:
        """Return a box's label."""
        if box not in self.labels:
            self.labels[box] = label = HOLE + 1 + len(self.labels)
            self.boxes[label], self._outputs[label] = box, box.cod.wires
        return self.labels[box]

    def add_monoid(self, monoid: Monoid) -> int:
        """Return the label of a monoid's lists."""
        product = self.boxes[monoid.product]
        label = -2 * len(self.monoids) - (3 if product.n_out == 1 else 2)
        self.monoids[label], self._outputs[label] = monoid, product.cod.wires[:1]
        return label

    def read(self, diagram: Diagram, as_written: bool = False) -> PortGraph | None:
        """Return a diagram's graph, if it has no loop or scalar. Spiders that do not yank away may be spelt out."""
        shape, boxes, scalar, *_ = diagram.wiring
        if scalar != 1 or any(box.depth for box in boxes):
            return None
        is_plain = not (as_written or any(box.symmetries for box in boxes))
        if (graph := self._graph(diagram, shape, boxes) if is_plain else None) or not self.spells_spiders:
            return graph
        net = spelt_out(diagram).net
        legs = [(*ins, *outs) for _, ins, outs in net.legs()]
        boundary = (*range(len(net.dom)), *net.outputs)
        return self._graph(diagram, Hypergraph(tuple(net.types()), boundary, tuple(legs), (), len(net.dom)), net.nodes)

    def _graph(self, diagram: Diagram, shape: Hypergraph, boxes: Sequence[Generator]) -> PortGraph | None:
        """Return the graph of boxes, if each class is one wire from an output to an input, and none loops."""
        nodes = [(BOUNDARY, shape.outputs, shape.inputs)]
        nodes += [(self.label(b), legs[: b.n_in], legs[b.n_in :]) for b, legs in zip(boxes, shape.legs, strict=True)]
        ends = Counter(zip(shape.outputs, diagram.cod, strict=True))
        starts = Counter(zip(shape.inputs, diagram.dom, strict=True))
        for box, (_, ins, outs) in zip(boxes, nodes[1:], strict=True):
            ends.update(zip(ins, box.dom, strict=True))
            starts.update(zip(outs, box.cod, strict=True))
        if ends != starts or not starts.total() == len(dict(starts.keys())) == len(shape.types):
            return None
        graph = PortGraph.of(nodes, [wire for _, wire in sorted(starts)])
        return graph if len(graph.in_flow_order()) == len(boxes) else None

    def decode(self, code: Code, dom: Ty) -> PortGraph:
        """Return the graph that a code spells, given the types of its inputs."""
        nodes, types = nodes_of(code), [*dom.wires]
        for label, _, outs in nodes[1:]:
            types += self._outputs[label] * len(outs) if label < 0 else self._outputs[label]
        return PortGraph.of(nodes, types)

    def nested(self, graph: PortGraph) -> PortGraph:
        """Return a context with each list as its monoid's boxes, nested to the right, and its hole last."""
        graph = graph.copy()
        last = next(at for at, node in enumerate(graph.nodes) if node and node[0] == HOLE)
        for at, node in enumerate(graph.nodes.copy()):
            if node and node[0] in self.monoids:
                side, (product, unit) = many_side(node[0]), self.monoids[node[0]]
                items, whole = node[side], node[3 - side]
                graph.nodes[at] = None
                while len(items) > 1:
                    rest = (graph.add_wire(items[0]),)
                    graph.add(product, *(((items[0], *rest), whole)[:: 3 - 2 * side]))
                    items, whole = items[1:], rest
                graph.add(WIRE if items or unit is None else unit, *(items, whole)[:: 3 - 2 * side])
        graph.flatten()
        hole, graph.nodes[last] = graph.nodes[last], None
        graph.add(*hole)
        return graph

    def write(self, graph: PortGraph, hole: Generator | None = None) -> Diagram:
        """Return the diagram of a graph without lists."""
        nodes = [graph.nodes[at] for at in graph.in_flow_order()]
        _, outputs, inputs = graph.nodes[0]
        numbers = {wire: at for at, wire in enumerate([*inputs, *[wire for node in nodes for wire in node[2]]])}
        boxes = [hole if hole and label == HOLE else self.boxes[label] for label, _, _ in nodes]
        dom, cod = (Ty.join([graph.types[wire] for wire in side]) for side in (inputs, outputs))
        sources = [numbers[wire] for node in nodes for wire in node[1]]
        return Diagram.from_net(Net(dom, cod, boxes, sources, [numbers[wire] for wire in outputs]))

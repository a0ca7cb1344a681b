"""Reading a graph back as a diagram."""

from collections.abc import Callable, Sequence

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator, Spider
from cupcap.diagrams.net import Net
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty
from cupcap.rewrite.normal_form import gather_legs, junction
from cupcap.rewrite.stepwise.editable import Contents, EditableGraph, EditableNode


def read_back(graph: EditableGraph, living: list[EditableNode] | None = None) -> Diagram:
    """Return the diagram as it stands. A caller that has just listed its `living` nodes may give them."""
    return _read(graph, living or graph.living(), contents_reader())


def contents_reader() -> Callable[[Contents], Generator]:
    """Return a function that gives a sum or a frame as it now stands. Shared ones stay shared."""

    @once
    def read(contents: Contents) -> Generator:
        return contents.holder.holding([_read(inner, inner.living(), read) for inner in contents.graphs])

    return read


def _read(graph: EditableGraph, nodes: list[EditableNode], read_contents: Callable[[Contents], Generator]) -> Diagram:
    mate = graph.mate
    orders = leg_orders(graph, nodes) if any(node.generator is None for node in nodes) else {}
    generators: list[Generator] = []
    ports: list[int] = []
    for node in nodes:
        if node.generator is None:
            legs = orders.get(node, []) if node.joins else graph.legs_in_order(node)
            ports += legs
            generators.append(loose_spider(graph, node, legs))
        else:
            ports += node.legs
            generators.append(read_contents(node.contents) if node.contents else node.generator)
    outputs, inputs = _sides(graph.boundary.legs)
    ends, starts = _sides(ports)
    wires = {mate[start]: wire for wire, start in enumerate(inputs + starts)}
    origins = [node.origin for node in nodes]
    arriving = [wires[end] for end in ends], [wires[end] for end in outputs]
    return Diagram.from_net(Net(graph.dom, graph.cod, generators, *arriving, origins if any(origins) else ()))


def leg_orders(graph: EditableGraph, nodes: list[EditableNode]) -> dict[EditableNode, list[int]]:
    """Give each junction's inputs and then its outputs the order, from left to right, that the normal form would."""
    mate, owner = graph.mate, graph.owner
    fixed = [_sides(graph.boundary.legs)]
    for node in nodes:
        if not node.joins:
            fixed.append(_sides(node.legs if node.generator else graph.legs_in_order(node)))
        else:
            # A wire between two junctions stands in for a box, so that each keeps its own legs.
            fixed += [([mate[port]], [port]) for port in node.legs if port % 2 == 0 and owner[mate[port]].joins]

    classes: dict[EditableNode | int, int] = {}

    def class_of(port: int) -> int:
        other = owner[mate[port]]
        return classes.setdefault(other if other.joins else min(port, mate[port]), len(classes))

    ports: list[int] = []
    ends: list[tuple[int, Sequence[int]]] = []
    starts: list[tuple[int, Sequence[int]]] = []
    for ins, outs in fixed:
        for side, legs in ((ends, ins), (starts, outs)):
            side.append((len(ports), [*map(class_of, legs)]))
            ports += legs
    above, below = gather_legs(starts, ends, len(classes)), gather_legs(ends, starts, len(classes))
    return {
        node: [mate[ports[leg]] for leg in above[number] + below[number]]
        for node, number in classes.items()
        if isinstance(node, EditableNode)
    }


def _sides(ports: list[int]) -> tuple[list[int], list[int]]:
    """Split ports into those where wires end and those where they start."""
    return [port for port in ports if port % 2], [port for port in ports if not port % 2]


def loose_spider(graph: EditableGraph, node: EditableNode, legs: list[int]) -> Generator:
    """Return the generator that a loose node is, with its legs in this order."""
    dom, cod = (Ty.join([graph.types[port] for port in side]) for side in _sides(legs))
    if node.joins and not node.turns:
        return Spider.between(dom, cod) if node.kind == "spider" and legs else junction(node.base, dom, cod)
    (base, colour, conjugate), phase = ((node.base, "Z", False), node.turns) if node.joins else node.label[:2]
    spider = Spider.from_attributes(dom, cod, type=base, colour=colour, phase=phase, conjugate=conjugate)
    assert isinstance(spider, Generator)
    return spider

"""Reading a sheet back as a diagram."""

from collections.abc import Sequence

from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Spider, Sum
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import Ty
from cupcap.rewrite.normal_form import gather_legs, junction
from cupcap.rewrite.stepwise.editable import Node, Sheet


def read_sheet(sheet: Sheet, sums: dict[int, Sum]) -> Diagram:
    """Return the diagram as it stands. `sums` holds those already read, so that shared ones stay shared."""
    nodes, mate = sheet.living(), sheet.mate
    orders = leg_orders(sheet, nodes) if any(node.generator is None for node in nodes) else {}
    generators: list[Generator] = []
    ports: list[int] = []
    for node in nodes:
        if node.generator is None:
            ports += (legs := orders.get(node, []))
            generators.append(_loose_junction(sheet, node, legs))
        else:
            ports += node.legs
            generators.append(read_sum(node, sums) if node.kind == "sum" else node.generator)
    outputs, inputs = _sides(sheet.boundary.legs)
    ends, starts = _sides(ports)
    wires = {mate[start]: wire for wire, start in enumerate(inputs + starts)}
    origins = [node.origin for node in nodes]
    arriving = [wires[end] for end in ends], [wires[end] for end in outputs]
    return Diagram.from_net(Net(sheet.dom, sheet.cod, generators, *arriving, origins if any(origins) else ()))


def read_sum(node: Node, sums: dict[int, Sum]) -> Sum:
    """Return a sum with its terms as they stand."""
    assert node.generator is not None
    if id(node.terms) not in sums:
        terms = [read_sheet(term, sums) for term in node.terms]
        sums[id(node.terms)] = Sum(terms, node.generator.dom, node.generator.cod)
    return sums[id(node.terms)]


def leg_orders(sheet: Sheet, nodes: list[Node]) -> dict[Node, list[int]]:
    """Give each junction's inputs and then its outputs the order, from left to right, that the normal form would."""
    mate, owner = sheet.mate, sheet.owner
    fixed = [_sides(sheet.boundary.legs)]
    for node in nodes:
        if not node.joins:
            fixed.append(_sides(node.legs))
        else:
            # A wire between two junctions stands in for a box, so that each keeps its own legs.
            fixed += [([mate[port]], [port]) for port in node.legs if port % 2 == 0 and owner[mate[port]].joins]

    classes: dict[Node | int, int] = {}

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
        if isinstance(node, Node)
    }


def _sides(ports: list[int]) -> tuple[list[int], list[int]]:
    """Split ports into those where wires end and those where they start."""
    return [port for port in ports if port % 2], [port for port in ports if not port % 2]


def _loose_junction(sheet: Sheet, node: Node, legs: list[int]) -> Generator:
    dom, cod = (Ty.join([sheet.types[port] for port in side]) for side in _sides(legs))
    return Spider.between(dom, cod) if node.kind == "spider" and legs else junction(node.base, dom, cod)

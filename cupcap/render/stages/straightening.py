"""A yanked diagram as a person would draw it: with no cup or cap on the leg of a spider, which can point any way."""

from __future__ import annotations

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Spider
from cupcap.diagrams.net import BOUNDARY
from cupcap.diagrams.types import Ty

_End = tuple[int, int]
"""A wire, and 0 for its start or 1 for its end."""


def straightened(diagram: Diagram) -> tuple[Diagram, dict[int, int]]:
    """Return an equal diagram, whose spiders are still apart, and for each of its nodes the number that it had."""
    net = diagram.net
    ports, types = (net.starts(), net.ends()), net.types()
    legs: list[list[_End]] = [[(wire, 1) for wire in ins] + [(wire, 0) for wire in outs] for _, ins, outs in net.legs()]
    joins = [node.wires_as == "joined" and bool(ends) for node, ends in zip(net.nodes, legs, strict=True)]
    spiders = {at for at, ends in enumerate(legs) if joins[at] and len(ends) != 2}
    # Each leg of a spider is followed through any bends to the far end that it reaches.
    reached: dict[int, list[tuple[_End, _End, int]]] = {at: [] for at in sorted(spiders)}
    passed: set[int] = set()
    for at in reached:
        for near in legs[at]:
            far = near[0], 1 - near[1]
            while (node := ports[far[1]][far[0]][0]) != BOUNDARY and joins[node] and node not in spiders:
                passed.add(node)
                wire, side = legs[node][legs[node][0] == far]
                far = wire, 1 - side
            reached[at].append((near, far, node))
    ranks = _ranks(reached)
    parts: list[Part] = []
    numbers = [at for at in range(len(net.nodes)) if at not in passed]
    for at in numbers:
        sides: tuple[list[int], list[int]] = [], []
        if at not in spiders:
            for wire, end in legs[at]:
                sides[1 - end].append(wire)
            parts.append((net.nodes[at], *sides, net.origin(at)))
            continue
        for near, far, node in reached[at]:
            if node in spiders:
                # A spider with one leg hangs from the other.
                here, there = ((len(legs[each]) > 1, ranks[each], end) for each, end in ((at, near), (node, far)))
                sides[here > there].append(min(near, far)[0])
            else:
                sides[far[1]].append(far[0])
        dom, cod = (Ty.join(types[wire] for wire in side) for side in sides)
        parts.append((Spider.between(dom, cod), *sides))
    return Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs), dict(enumerate(numbers))


def _ranks(reached: dict[int, list[tuple[_End, _End, int]]]) -> dict[int, int]:
    """Number the spiders outwards from those that feed something else. Wires between them then run that way."""
    ranks: dict[int, int] = {}
    feeding = {at for at, ends in reached.items() if any(far[1] and node not in reached for _, far, node in ends)}
    for root in sorted(reached, key=lambda at: (at not in feeding, -len(reached[at]))):
        queue = [root]
        for at in queue:
            if at not in ranks:
                ranks[at] = len(ranks)
                queue += [node for *_, node in reached[at] if node in reached]
    return ranks

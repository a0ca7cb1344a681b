"""Putting a rule's right side where its left side was found."""

from itertools import islice

from cupcap.diagrams.net import Net
from cupcap.rewrite.rules.matching import Embedding, guests_of
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import straighten

# How many of a large spider's legs are looked at, beyond those needed, to share them out from left to right.
_IN_VIEW = 32


def replace(graph: EditableGraph, pattern: Pattern, found: Embedding, replacement: Net) -> None:
    """Cut the matched boxes out, and join the replacement's open wires to the classes that they were on."""
    boxes = [graph.nodes[number] for number in found.boxes]
    hubs = [
        (graph.nodes[~host] if host < 0 else graph.split(host, boxes[0] if boxes else graph.owner[host]), guests)
        for host, guests in guests_of(found.classes).items()
    ]
    # What comes in takes the place of the first box, and stays inside a word if all the boxes were.
    spot = boxes[0] if boxes else hubs[0][0]
    origin = spot.origin if all(box.origin == spot.origin for box in boxes) else None
    count = len(graph.nodes)
    ports = graph.insert(replacement, origin).legs
    spot.replacements += tuple(graph.nodes[count:])
    for box in boxes:
        for leg in box.legs:
            graph.cut(graph.mate[leg])
        graph.remove(box)
    seams: list[EditableNode] = []
    for hub, guests in hubs:
        if hub.turns and any(pattern.turns[guest] for guest in guests):
            hub.turns = 0
        if groups := [[ports[at] for at in pattern.ports[guest]] for guest in guests if pattern.ports[guest]]:
            seams += _attach(graph, hub, groups)
        else:
            graph.remove(hub)
    graph.dirty += ports
    for seam in seams:
        straighten(graph, seam)


def _attach(graph: EditableGraph, hub: EditableNode, groups: list[list[int]]) -> list[EditableNode]:
    """Join open wires to what is left of a class, and return the junctions that now do so.

    The left side joined each group's wires, so any way to share the hub's legs among them is sound. All but the last
    take one leg each, in the same direction if they can, and the last takes the rest.
    """
    hub.kind, hub.generator, hub.bend = "spider", None, False
    seams = [hub]
    if takers := [port for group in groups for port in group[:-1]]:
        legs = sorted(islice(hub.legs, len(takers) + _IN_VIEW), key=graph.mate.__getitem__, reverse=True)
        sides = [leg for leg in legs if not leg % 2], [leg for leg in legs if leg % 2]
        for port in takers:
            leg = (sides[1 - port % 2] or sides[port % 2]).pop()
            graph.cut(leg)
            seams.append(graph.add_spider(hub.base, (leg, port), seams[-1]))
    graph.give(hub, [group[-1] for group in groups])
    return seams

"""Putting a rule's right side where its left side was found."""

from itertools import islice

from cupcap.diagrams.net import Net
from cupcap.rewrite.rules.matching import Embedding, guests_of
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.stepwise.editable import Node, Sheet
from cupcap.rewrite.stepwise.laws import straighten

# How many of a large spider's legs are looked at, beyond those needed, to share them out from left to right.
_IN_VIEW = 32


def replace(sheet: Sheet, pattern: Pattern, found: Embedding, replacement: Net) -> None:
    """Cut the matched boxes out, and join the replacement's open wires to the classes that they were on."""
    boxes = [sheet.nodes[number] for number in found.boxes]
    hubs = [
        (sheet.nodes[~host] if host < 0 else sheet.split(host, boxes[0] if boxes else sheet.owner[host]), guests)
        for host, guests in guests_of(found.classes).items()
    ]
    # What comes in takes the place of the first box, and stays inside a word if all the boxes were.
    spot = boxes[0] if boxes else hubs[0][0]
    origin = spot.origin if all(box.origin == spot.origin for box in boxes) else None
    count = len(sheet.nodes)
    ports = sheet.insert(replacement, origin, {}).legs
    spot.heirs += tuple(sheet.nodes[count:])
    for box in boxes:
        for leg in box.legs:
            sheet.cut(sheet.mate[leg])
        sheet.remove(box)
    seams: list[Node] = []
    for hub, guests in hubs:
        if groups := [[ports[at] for at in pattern.ports[guest]] for guest in guests if pattern.ports[guest]]:
            seams += _attach(sheet, hub, groups)
        else:
            sheet.remove(hub)
    sheet.dirty += ports
    for seam in seams:
        straighten(sheet, seam)


def _attach(sheet: Sheet, hub: Node, groups: list[list[int]]) -> list[Node]:
    """Join open wires to what is left of a class, and return the junctions that now do so.

    The left side joined each group's wires, so any way to share the hub's legs among them is sound. All but the last
    take one leg each, in the same direction if they can, and the last takes the rest.
    """
    hub.kind, hub.generator, hub.bend = "spider", None, False
    seams = [hub]
    if takers := [port for group in groups for port in group[:-1]]:
        legs = sorted(islice(hub.legs, len(takers) + _IN_VIEW), key=sheet.mate.__getitem__, reverse=True)
        sides = [leg for leg in legs if not leg % 2], [leg for leg in legs if leg % 2]
        for port in takers:
            leg = (sides[1 - port % 2] or sides[port % 2]).pop()
            sheet.cut(leg)
            seams.append(sheet.add_spider(hub.base, (leg, port), seams[-1]))
    sheet.give(hub, [group[-1] for group in groups])
    return seams

"""Putting a rule's right side where its left side was found."""

from cupcap.diagrams.net import Net
from cupcap.rewrite.rules.embedding import Embedding, guests_of, phase_left, spare_legs
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import bleach, straighten


def replace(graph: EditableGraph, pattern: Pattern, found: Embedding, replacement: Net) -> None:
    """Cut the matched boxes out, and join the replacement's open wires to the classes that they were on.

    The left side joined the open wires of each of its spiders, so any way to share the legs among them is sound.
    """
    boxes = [graph.nodes[number] for number in found.boxes]
    if pattern.is_plain and boxes and _relink(graph, pattern, found, boxes, replacement):
        return
    taken = {position: ends for share in found.shares for position, ends in share.taken}
    phased = {share.phased for share in found.shares}
    hosts, count = guests_of(pattern, found.classes), len(graph.nodes)
    if pattern.free:
        hosts |= _unfuse(graph, pattern, found, taken, phased)
    unfused = graph.nodes[count:]
    hubs = [
        (graph.nodes[~host] if host < 0 else graph.split(host, boxes[0] if boxes else graph.owner[host]), guests)
        for host, guests in hosts.items()
    ]
    ports = _insert(graph, replacement, boxes, boxes[0] if boxes else hubs[0][0] if hubs else graph.boundary)
    for box in boxes:
        for leg in box.legs:
            graph.cut(graph.mate[leg])
        graph.remove(box)
    seams: list[EditableNode] = []
    for hub, guests in hubs:
        hub.kind, hub.generator, hub.bend = "spider", None, False
        seams.append(hub)
        for guest in guests:
            hub.turns = phase_left(hub.turns, pattern.turns[guest]) if pattern.turns[guest] else hub.turns
        if not (positions := [position for guest in guests for position in pattern.ports[guest]]):
            graph.remove(hub)
        for position in positions:
            if position not in taken:
                graph.give(hub, [ports[position]])
                continue
            legs = [graph.mate[end] for end in taken[position]]
            for leg in legs:
                graph.cut(leg)
            seams.append(graph.add_spider(hub.base, (*legs, ports[position]), seams[-1]))
            if position in phased:
                seams[-1].turns, hub.turns = hub.turns, 0
    graph.dirty += ports
    for seam in seams:
        straighten(graph, seam)
    for spider in unfused:
        if spider.label.is_plain:
            bleach(graph, spider)


def _insert(graph: EditableGraph, replacement: Net, boxes: list[EditableNode], spot: EditableNode) -> list[int]:
    """What comes in takes the place of the first box, and stays inside a word if all the boxes were."""
    origin = spot.origin if all(box.origin == spot.origin for box in boxes) else None
    count = len(graph.nodes)
    ports: list[int] = graph.insert(replacement, origin).legs
    spot.replacements += tuple(graph.nodes[count:])
    return ports


def _relink(
    graph: EditableGraph, pattern: Pattern, found: Embedding, boxes: list[EditableNode], replacement: Net
) -> bool:
    """Where a plain pattern lies on distinct plain wires, as is usual, no junction is needed. Say whether it does."""
    if min(found.classes, default=0) < 0 or len(set(found.classes)) < len(found.classes):
        return False
    mate, ports = graph.mate, _insert(graph, replacement, boxes, boxes[0])
    for (at, leg), port in zip(pattern.open_legs, ports, strict=True):
        graph.link(mate[boxes[at].legs[leg]], mate[port])
    for box in boxes:
        graph.remove(box)
    return True


def _unfuse(
    graph: EditableGraph, pattern: Pattern, found: Embedding, taken: dict[int, tuple[int, ...]], phased: set[int | None]
) -> dict[int, list[int]]:
    """Give each free leg of a coloured spider a spider of its own, with its share. Return the new wires' guests."""
    hosts = {}
    for box, free in pattern.free.items():
        node, label = graph.nodes[found.boxes[box]], pattern.labels[box]
        rest = dict.fromkeys(spare_legs(graph, pattern, box, node, found.classes))
        turns = phase_left(node.label.turns, label.turns)
        for leg in free:
            joined = pattern.legs[box][leg]
            (position,) = pattern.ports[joined]
            legs = [graph.mate[end] for end in taken.pop(position)] if position in taken else [*rest]
            for port in legs:
                del rest[port]
            kept, turns = (turns, 0) if position in phased or leg == free[-1] else (0, turns)
            wire = graph.types[legs[0]] if legs else label.family[0]
            hosts[graph.unfuse(node, legs, kept, wire, leg < label.n_in)] = [joined]
    return hosts

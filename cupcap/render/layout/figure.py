"""The picture of a placed net: its wires, shapes and labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from cupcap.diagrams.generators import Box
from cupcap.diagrams.net import Net
from cupcap.render.layout.constraints import SOLID, Spot
from cupcap.render.layout.gate_marks import gate_links
from cupcap.render.layout.identities import Identities
from cupcap.render.layout.placing import PlacedNet
from cupcap.render.layout.sketch import BOTTOM, TOP, UNSEEN
from cupcap.render.picture import DrawnShape, Label, Picture, Point, Wire, collage, line

_BENDS = frozenset({"cup", "cap", "swap", "through"})


class Figure(NamedTuple):
    """A diagram's picture, which runs down, and what the picture of the next step may take over from it."""

    picture: Picture
    identities: Identities
    spots: Mapping[int, Spot] = {}
    insides: Mapping[int, Sequence[Figure]] = {}
    crossings: int = 0
    """How often its wires cross, at swaps too."""


def figure_of(placed: PlacedNet, changing: Collection[int], identities: Identities) -> Figure:
    """Return the picture, with some nodes marked as `changing`."""
    _, sizes, columns, x, y, _, metrics = placed.routes
    node_tones, wire_tones = _tones(placed)
    wires = list(_wires(placed, wire_tones, changing, identities))
    picture = Picture(placed.width, y[BOTTOM] + metrics.square, wires, [], [])
    parts = [(picture, 0.0, 0.0)]
    spots: dict[int, Spot] = {}
    carrying = {vertex.lid for vertex in placed.vertices if vertex.node >= 0 and node_tones[vertex.node] != "closed"}
    for index, vertex in enumerate(placed.vertices):
        if vertex.kind == "floor":
            _outline(placed, picture, index, "" if vertex.lid in carrying else "closed")
        elif vertex.node >= 0 and (vertex.kind in SOLID or vertex.kind in ("spider", "swap")):
            node = vertex.node
            shape = _shapes(placed, picture, index, node_tones[node], node in changing, identities.nodes[node])[0]
            ins, outs = (tuple(map(columns.__getitem__, legs)) for legs in (vertex.ins, vertex.outs))
            # A triangle that had to stretch over something may shrink again.
            stretched = vertex.kind == "state" and outs[-1] - outs[0] > 2 * metrics.pitch * len(outs)
            spots[node] = Spot(x[index], y[index], ins, () if stretched else outs)
            leads: Iterable[tuple[int, list[Point]]] = _passing(placed, index) if sizes[index].reaches else ()
            if interior := placed.glyphs[index].interior:
                middle = x[index] + sizes[index].shift if sizes[index].ports else (shape.left + shape.right) // 2
                left, top = middle - interior.width // 2, y[index] - interior.height // 2
                parts.append((interior, left, top))
                leads = placed.routes.leads(index, interior, left, top)
            picture.wires.extend(_wire(placed, strand, path, wire_tones) for strand, path in leads)
        elif vertex.kind == "swap":
            _shapes(placed, picture, index, "", False, "")
        picture.labels.extend(_types(placed, index, wire_tones))
    inputs = frozenset((columns[strand], y[TOP]) for strand in placed.vertices[TOP].outs)
    outputs = frozenset((columns[strand], y[BOTTOM]) for strand in placed.vertices[BOTTOM].ins)
    picture = collage(picture.width, picture.height, parts) if parts[1:] else picture
    return Figure(picture._replace(inputs=inputs, outputs=outputs), identities, spots, {}, placed.crossings)


def _tones(placed: PlacedNet) -> tuple[list[str], list[str]]:
    """Grey the closed parts and shade the rest: if asked to, or else where separating has left both."""
    nodes, shade = placed.net.nodes, placed.look.shade
    if shade or (shade is None and any(isinstance(node, Box) and node.sides for node in nodes)):
        from cupcap.rewrite.separation.separate import carriers

        carrying = carriers(placed.diagram)
        if shade or (any(carrying.nodes) and not all(carrying.nodes)):
            tones = ["carrier" if carries else "closed" for carries in carrying.nodes]
            return tones, ["" if carries else "closed" for carries in carrying.wires]
    return [""] * len(nodes), [""] * len(placed.types)


def _wires(
    placed: PlacedNet, tones: Sequence[str], changing: Collection[int], identities: Identities
) -> Iterator[Wire]:
    paths, wires = placed.routes.strands(), placed.sketch.wires
    if changing:
        lit = _changing_wires(placed.net, changing)
        # A highlight stops short of a cup or a cap, and not half way round it.
        turns = ((at, v.ins + v.outs) for at, v in enumerate(placed.vertices) if v.kind in ("cup", "cap"))
        half = {at for at, legs in turns if not lit.issuperset(wires[strand] for strand in legs)}
        for strand, path in placed.routes.strands(half).items():
            if wires[strand] in lit and path[1:]:
                yield Wire(path, tone="changing")
    joined = list(placed.routes.join(paths))
    courses = [[wires[strand] for strand in strands] for strands, _ in joined]
    bends: dict[int, list[int]] = {}
    for at, (_, ins, outs) in enumerate(placed.net.legs()):
        if placed.vertices[at + 2].kind in _BENDS or placed.vertices[at + 2].kind == "dissolved":
            for wire in *ins, *outs:
                bends.setdefault(wire, []).append(at)
    for (strands, path), course, identity in zip(joined, courses, identities.name_wires(courses), strict=True):
        nodes = tuple(sorted({node for wire in course for node in bends.get(wire, ())}))
        yield _wire(placed, strands[0], path, tones, identity, nodes)


def _wire(
    placed: PlacedNet,
    strand: int,
    path: list[Point],
    tones: Sequence[str],
    identity: str = "",
    nodes: tuple[int, ...] = (),
) -> Wire:
    wire = placed.sketch.wires[strand]
    ty, joined = placed.types[wire], placed.diagram.wiring.classes[wire]
    return Wire(path, ty.name, joined, tones[wire], placed.lines[wire], identity, nodes)


def _passing(placed: PlacedNet, index: int) -> Iterator[tuple[int, list[Point]]]:
    """Yield the paths of the wires that run through a gate, other than under its box."""
    y, size = placed.routes.y[index], placed.routes.sizes[index]
    for mark, strand in zip(placed.glyphs[index].marking.marks, placed.vertices[index].ins, strict=False):
        if mark != "box":
            x = placed.routes.columns[strand]
            yield strand, line((x, y - size.above), (x, y + size.below))


def _shapes(
    placed: PlacedNet, picture: Picture, index: int, tone: str, changing: bool, identity: str
) -> list[DrawnShape]:
    vertex, glyph, routes, wires = placed.vertices[index], placed.glyphs[index], placed.routes, placed.sketch.wires
    place, (runs, colour, type, form, fill, *_) = (
        (routes.x[index], routes.y[index], routes.sizes[index]),
        glyph.marking,
    )
    strands = [strand for strand in vertex.ins + vertex.outs if wires[strand] != UNSEEN]
    is_thick = {placed.lines[wires[strand]] for strand in strands} == {"thick"}
    name = node.name if isinstance(node := placed.node(vertex), Box) else ""
    own = tone, type, vertex.node, changing, name, colour, fill
    edge = "thick" if is_thick else ""
    shapes = [
        DrawnShape._make((*shape[:5], *own, shape.corners, edge, identity))
        for shape in glyph.shapes(*place, [routes.columns[strand] for strand in strands], is_thick)
    ]
    picture.shapes.extend(shapes)
    named = [shape for shape in shapes if form != "gate" or shape.kind == "box"] if runs else []
    labels = (label for shape in named for label in glyph.labels(*place, shape))
    picture.labels.extend(Label._make((*label[:-1], identity)) for label in labels)
    if form == "gate":
        picture.wires.extend(Wire(path, tone="link") for path in gate_links(shapes, routes.y[index]))
    return shapes


def _outline(placed: PlacedNet, picture: Picture, floor: int, tone: str) -> None:
    _, sizes, columns, x, y, *_ = placed.routes
    lid, (left, *_, right) = placed.vertices[floor].lid or TOP, placed.vertices[floor].ins
    top = y[lid] - max(sizes[lid].above - placed.glyphs[lid].name_room, 0)
    bottom = y[floor] + max(sizes[floor].below - placed.glyphs[floor].name_room, 0)
    shape = DrawnShape("outline", columns[left], top, columns[right], bottom, tone, name=placed.vertices[floor].word)
    picture.shapes.append(shape)
    for index in lid, floor:
        if placed.glyphs[index].marking.runs:
            picture.labels.extend(placed.glyphs[index].labels(x[index], y[index], sizes[index], shape))


def _types(placed: PlacedNet, index: int, tones: Sequence[str]) -> Iterator[Label]:
    routes, metrics, outs = placed.routes, placed.look.metrics, placed.vertices[index].outs
    for leg, strand in enumerate(outs):
        if runs := placed.typed.get(strand):
            x, straight = routes.leg(index, outs, leg, 1)[0]
            y = max(routes.y[index] + routes.sizes[index].below, straight)
            y += placed.lengths[strand] // 2 + 2 - metrics.square
            x += metrics.indent + placed.widths[strand] // 2
            yield metrics.label("type", runs, x, y, tones[placed.sketch.wires[strand]])


def _changing_wires(net: Net, changing: Collection[int]) -> set[int]:
    """Return the wires between the nodes that are about to change, and all those of such cups, caps and swaps."""
    legs = [
        (node.outline, wire) for at, (node, *sides) in enumerate(net.legs()) if at in changing for wire in chain(*sides)
    ]
    ends = Counter(wire for _, wire in legs)
    return {wire for kind, wire in legs if ends[wire] > 1 or kind in ("cup", "cap", "swap")}

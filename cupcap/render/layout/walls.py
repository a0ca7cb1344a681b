"""The words in a sketch: the walls round their wirings, their row, and where their wires lead."""

from __future__ import annotations

from collections.abc import Iterable

from cupcap.diagrams.generators import Word
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.traversal import postorder
from cupcap.render.forms import pure
from cupcap.render.layout.sketch import BOTTOM, Sketch, Vertex


def enclose_words(drawn: Sketch, net: Net, flow: list[int]) -> None:
    """Outline the part of each word that no wire enters, or, for a reflected word, the part that no wire leaves."""
    words: dict[Origin, list[int]] = {}
    for index in flow:
        if origin := net.origin(index - 2):
            words.setdefault(origin, []).append(index)
    starts, ends = drawn.producers(), drawn.consumers()
    reflections, outlines = any(vertex.kind == "effect" for vertex in drawn.vertices), []
    for origin, members in words.items():
        inside: set[int] = set()
        for index in members:
            if all(starts[strand] in inside for strand in drawn.vertices[index].ins):
                inside.add(index)
        fed = {ends[strand] for index in members for strand in drawn.vertices[index].outs}
        if reflections and fed <= set(members) and not any(drawn.vertices[i].kind == "state" for i in inside):
            inside = set(members)
        # What rewriting leaves of a word's wiring may be just its own box.
        if len(inside) > 1 or (inside and not _is_named(net, min(inside) - 2, origin.word)):
            outlines.append((origin, sorted(inside), _border(drawn, inside, starts, ends)))
    for origin, members, (entering, leaving) in outlines:
        _outline(drawn, origin.word, members, entering, leaving)


def _is_named(net: Net, node: int, word: str) -> bool:
    name: str = getattr(pure(net.nodes[node]), "name", "")
    return name.casefold() == word.casefold()


Leg = tuple[list[int], int]
"""A vertex's inputs or its outputs, and a place among them."""


def _border(drawn: Sketch, inside: set[int], starts: dict[int, int], ends: dict[int, int]) -> tuple[list[Leg], ...]:
    """List, from left to right, the legs by which wires enter a word and those by which they leave it.

    The net does not say which came first. But a sentence's cups are listed from the inside outwards, so the legs
    that lead left come in the order of their cups, then the open ones, and the rest in the opposite order. A
    reflected sentence's caps are listed from the outside inwards.
    """

    def place(leg: Leg, down: int) -> tuple[int, int]:
        far = (ends if down > 0 else starts)[strand := leg[0][leg[1]]]
        vertex = drawn.vertices[far]
        far_legs = vertex.ins if down > 0 else vertex.outs
        if far == BOTTOM or (down < 0 and vertex.kind not in ("cap", "swap")):
            return 1, strand if far > BOTTOM else far_legs.index(strand)
        return (2, -far * down) if far_legs[0] == strand else (0, far * down)

    members = [drawn.vertices[index] for index in sorted(inside)]
    entering = [(v.ins, at) for v in members for at, strand in enumerate(v.ins) if starts[strand] not in inside]
    leaving = [(v.outs, at) for v in members for at, strand in enumerate(v.outs) if ends[strand] not in inside]
    if not all(vertex.is_factor or vertex.kind in ("effect", "scalar") for vertex in members):
        entering.sort(key=lambda leg: place(leg, -1))
        leaving.sort(key=lambda leg: place(leg, 1))
    return entering, leaving


def _outline(drawn: Sketch, word: str, members: list[int], entering: list[Leg], leaving: list[Leg]) -> None:
    """Add a lid, which starts two walls, and a floor, which ends them. Wires pass through both."""

    def cut(legs: list[Leg]) -> tuple[list[int], list[int]]:
        outer = [side[at] for side, at in legs]
        return outer, [drawn.sever(side[at], side) for side, at in legs]

    left, right = drawn.strand(), drawn.strand()
    (above, under_lid), (below, over_floor) = cut(entering), cut(leaving)
    lid = drawn.add(Vertex("lid", above, [left, *under_lid, right], word=word))
    loose = _loose_parts(drawn, members, [*under_lid, *over_floor])
    tethers = [drawn.strand() for _ in loose]
    for index, tether in zip(loose, tethers, strict=True):
        drawn.vertices[index].outs.append(tether)
    drawn.add(Vertex("floor", [left, *tethers, *over_floor, right], below, lid=lid, word=word))
    for index in members:
        drawn.vertices[index].lid = lid


def _loose_parts(drawn: Sketch, members: list[int], border: Iterable[int]) -> list[int]:
    """Return a last vertex of each part of a word that reaches neither its lid nor its floor."""
    touching: dict[int, list[int]] = {}
    for index in members:
        for strand in drawn.vertices[index].ins + drawn.vertices[index].outs:
            touching.setdefault(strand, []).append(index)
    reached: set[int] = set()

    def reach(pending: list[int]) -> None:
        while pending:
            if (index := pending.pop()) not in reached:
                reached.add(index)
                vertex = drawn.vertices[index]
                pending += [other for strand in vertex.ins + vertex.outs for other in touching[strand]]

    reach([index for strand in border for index in touching[strand]])
    loose = []
    for index in reversed(members):
        if index not in reached and not drawn.vertices[index].outs:
            loose.append(index)
            reach([index])
    return loose[::-1]


def word_row(drawn: Sketch, net: Net) -> list[int]:
    """List the vertices of the words and their outlines, unless an input of the net could stand between them."""
    if net.dom:
        return []
    row: dict[int, None] = {}
    for index, (node, vertex) in enumerate(zip(net.nodes, drawn.vertices[2:], strict=False), 2):
        if vertex.lid is not None:
            if not drawn.vertices[vertex.lid].ins:
                row[vertex.lid] = None
        elif (isinstance(pure(node), Word) or pure(node).depth) and vertex.outs and not vertex.ins:
            row[index] = None
    return list(row)


def goals(drawn: Sketch) -> dict[int, float]:
    """Guess how many words to the right each strand from an outline ends, with each vertex midway under its inputs."""
    vertices, starts, ends = drawn.vertices, drawn.producers(), drawn.consumers()
    x: dict[int, float] = {index: at for at, index in enumerate(drawn.row)}
    floors = {index: x[v.lid] for index, v in enumerate(vertices) if v.kind == "floor" and v.lid in x}
    x |= floors

    def feeders(index: int) -> list[int]:
        return [starts[strand] for strand in vertices[index].ins]

    def goal(strand: int) -> int:
        while len((end := vertices[ends[strand]]).ins) == len(end.outs) == 1:
            strand = end.outs[0]
        return ends[strand]

    reached = {strand: goal(strand) for index in floors for strand in vertices[index].outs}
    for index in postorder(reached.values(), feeders, [*x]):
        if known := [x[feeder] for feeder in feeders(index) if feeder in x]:
            x[index] = sum(known) / len(known)
    # Where that says nothing, the first input of a cup is its left one.
    firsts = {vertex.ins[0] for vertex in vertices if vertex.kind == "cup"}
    return {strand: x[end] - x[starts[strand]] or 0.5 * (strand in firsts) for strand, end in reached.items()}

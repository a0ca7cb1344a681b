"""A net prepared for drawing: its cycles bent round, and its expanded words given walls."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from cupcap.diagrams.generators import Word
from cupcap.diagrams.net import BOUNDARY, Net, Origin
from cupcap.diagrams.traversal import postorder
from cupcap.render.layout.outlines import leg_freedom
from cupcap.render.naming import pure

UNSEEN = -1
"""What a strand carries if it only holds things in place."""
TOP, BOTTOM = 0, 1
"""The vertices at which the open wires start and end."""


@dataclass(slots=True, eq=False)
class Vertex:
    """A node of the net, or something that only the picture has.

    Those are `top` and `bottom`, a `jog` in a wire, a `swap` where wires must cross, and the `lid` and the `floor`
    of the outline round a word. A spider that is drawn as a wire is a `cup`, a `cap` or a `through`.
    """

    kind: str
    ins: list[int]
    outs: list[int]
    node: int = BOUNDARY
    lid: int | None = None
    """The lid of the outline that this vertex is inside, or is the floor of."""
    word: str = ""
    exit: int = 0
    """How many of the strands that it crosses stay to the left of its outputs."""
    junction: bool = False
    """Whether its legs meet in a point and may be taken in any order, as a cup's, a cap's and a spider's may."""
    undirected: bool = False
    """Whether it is a spider whose inputs may also be drawn as outputs, and the other way round."""
    twisted: bool = False
    """Whether what feeds it stands in the opposite order, so that its inputs cross just above it."""
    abreast: bool = False
    """Whether the parts that feed it stand side by side, although one within another would spare a crossing."""

    def copy(self) -> Vertex:
        """Return a vertex whose legs can be changed on their own."""
        freedom = self.junction, self.undirected, self.twisted, self.abreast
        return Vertex(self.kind, self.ins[:], self.outs[:], self.node, self.lid, self.word, self.exit, *freedom)


@dataclass(slots=True)
class Sketch:
    """An acyclic graph of vertices joined by strands. A wire of the net is one strand or several."""

    vertices: list[Vertex]
    wires: list[int]
    """The wire that each strand is part of."""
    row: list[int] = field(default_factory=list)
    """The vertices of the words, if nothing else could stand between them at the top."""
    goals: Mapping[int, float] = field(default_factory=dict)
    """About how many words to the right each wire that leaves an outline ends."""

    def copy(self) -> Sketch:
        """Return a sketch that can be changed on its own."""
        return Sketch([vertex.copy() for vertex in self.vertices], self.wires[:], self.row, self.goals)

    def strand(self, wire: int = UNSEEN) -> int:
        """Add a strand."""
        self.wires.append(wire)
        return len(self.wires) - 1

    def add(self, vertex: Vertex) -> int:
        """Add a vertex."""
        self.vertices.append(vertex)
        return len(self.vertices) - 1

    def producers(self) -> dict[int, int]:
        """Return the vertex at which each strand starts."""
        return {strand: index for index, vertex in enumerate(self.vertices) for strand in vertex.outs}

    def consumers(self) -> dict[int, int]:
        """Return the vertex at which each strand ends."""
        return {strand: index for index, vertex in enumerate(self.vertices) for strand in vertex.ins}

    def sever(self, strand: int, legs: list[int]) -> int:
        """Put a new strand of the same wire in the place of one of these legs."""
        fresh = legs[legs.index(strand)] = self.strand(self.wires[strand])
        return fresh

    def with_swap(self, left: int, right: int) -> Sketch:
        """Return a sketch in which two strands change places. Neither may lead to the other."""
        drawn, ends = self.copy(), self.consumers()
        outs = [drawn.sever(strand, drawn.vertices[ends[strand]].ins) for strand in (right, left)]
        drawn.add(Vertex("swap", [left, right], outs))
        return drawn

    def below(self, strands: Iterable[int]) -> set[int]:
        """Return these strands and all that they lead to."""
        ends, reached, pending = self.consumers(), set(), list(strands)
        while pending:
            if (strand := pending.pop()) not in reached:
                reached.add(strand)
                pending += self.vertices[ends[strand]].outs
        return reached


def sketch(net: Net, kinds: Sequence[str], jogs: Collection[int] = (), detour: int | None = None) -> Sketch:
    """Prepare a net. Node `i` is vertex `i + 2`, and is of `kinds[i]`.

    The wires in `jogs` may bend sideways. The wire `detour` meets its spider from the other side.
    """
    vertices = [Vertex("top", [], list(range(len(net.dom)))), Vertex("bottom", list(net.outputs), [])]
    for index, (node, ins, outs) in enumerate(net.legs()):
        vertex = Vertex(kinds[index], list(ins), list(outs), index)
        vertex.junction, vertex.undirected = leg_freedom(pure(node), vertex.kind)
        vertices.append(vertex)
    drawn = Sketch(vertices, list(range(len(net.sources) + len(net.outputs))))
    if net.origins or detour is not None or not _is_in_order(drawn):
        flow = _downstream(drawn)
        _bend_cycles(drawn, [*flow, BOTTOM], detour)
        if net.origins:
            _enclose_words(drawn, net, flow)
    ends = drawn.consumers() if jogs else {}
    for wire in jogs:
        if wire in ends:
            end = vertices[ends[wire]]
            drawn.add(Vertex("jog", [wire], [drawn.sever(wire, end.ins)], lid=end.lid))
    drawn.row = _word_row(drawn, net)
    if net.origins:
        drawn.goals = {drawn.wires[strand]: goal for strand, goal in _goals(drawn).items()}
    return drawn


def _is_in_order(drawn: Sketch) -> bool:
    """Whether every node comes after those that feed it, so that there is no cycle."""
    started = set(drawn.vertices[TOP].outs)
    for vertex in drawn.vertices[BOTTOM + 1 :]:
        if not started.issuperset(vertex.ins):
            return False
        started.update(vertex.outs)
    return True


def _downstream(drawn: Sketch) -> list[int]:
    """List the nodes so that only those wires run backwards which return to where a walk with the flow has been."""
    ends, vertices = drawn.consumers(), drawn.vertices
    starts = range(BOTTOM + 1, len(vertices))
    return postorder(starts, lambda index: [ends[strand] for strand in vertices[index].outs[::-1]], [BOTTOM])[::-1]


def _bend_cycles(drawn: Sketch, flow: list[int], detour: int | None) -> None:
    """Lead each wire that runs against the flow down into a cup, up, and down again from a cap."""
    started, starts = set(drawn.vertices[TOP].outs), drawn.producers()
    for index in flow:
        target = drawn.vertices[index]
        for strand in [strand for strand in target.ins if strand not in started or strand == detour]:
            source, back = drawn.vertices[starts[strand]], drawn.strand(strand)
            # A spider whose legs have no direction needs neither: the wire meets it on its other side.
            if target.undirected:
                target.ins.remove(strand)
                target.outs.append(back)
            else:
                drawn.add(Vertex("cap", [], [drawn.sever(strand, target.ins), back], junction=True))
            if source.undirected and source is not target:
                source.outs.remove(strand)
                source.ins.append(back)
                started.add(back)
            else:
                drawn.add(Vertex("cup", [strand, back], [], junction=True))
        started.update(target.outs)


def without_swaps(original: Sketch) -> Sketch:
    """Take the legs off the swaps outside words, so that wires cross wherever they meet."""
    drawn, ends = original.copy(), original.consumers()
    for swap in drawn.vertices:
        if swap.kind == "swap" and swap.lid is None:
            for entering, leaving in zip(swap.ins, reversed(swap.outs), strict=True):
                ends[entering] = ends[leaving]
                legs = drawn.vertices[ends[leaving]].ins
                legs[legs.index(leaving)] = entering
            swap.kind, swap.ins, swap.outs = "dissolved", [], []
    return drawn


def _enclose_words(drawn: Sketch, net: Net, flow: list[int]) -> None:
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
    if any(vertex.kind not in ("state", "effect", "scalar") for vertex in members):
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


def _word_row(drawn: Sketch, net: Net) -> list[int]:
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


def _goals(drawn: Sketch) -> dict[int, float]:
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
    return {strand: x[end] - x[starts[strand]] for strand, end in reached.items()}

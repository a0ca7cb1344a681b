"""Making a sketch of a net: its cycles bent round, and its expanded words given walls."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from cupcap.diagrams.net import Net
from cupcap.diagrams.traversal import postorder
from cupcap.render.forms import pure
from cupcap.render.layout.outlines import leg_freedom
from cupcap.render.layout.sketch import BOTTOM, TOP, Sketch, Vertex
from cupcap.render.layout.walls import enclose_words, goals, word_row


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
            enclose_words(drawn, net, flow)
    ends = drawn.consumers() if jogs else {}
    for wire in jogs:
        if wire in ends:
            end = vertices[ends[wire]]
            drawn.add(Vertex("jog", [wire], [drawn.sever(wire, end.ins)], lid=end.lid))
    drawn.row = word_row(drawn, net)
    if net.origins:
        drawn.goals = {drawn.wires[strand]: goal for strand, goal in goals(drawn).items()}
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

"""The y of each vertex: as high as it can be, with words level, and caps close over what they feed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from cupcap.render.layout.constraints import SOLID, Edges, Size, Spot, in_order, longest_paths
from cupcap.render.layout.sketch import BOTTOM, TOP, Vertex
from cupcap.render.layout.sweep import Arrangement
from cupcap.render.metrics import Metrics


def heights(
    arranged: Arrangement, sizes: Sequence[Size], labels: Sequence[int], metrics: Metrics, kept: Mapping[int, Spot]
) -> tuple[list[int], list[int]]:
    """Return the y of each vertex, and how much clear height it has to bend its legs in.

    `labels` has the height that each strand's type takes.
    """
    vertices = arranged.sketch.vertices
    edges, room = _height_edges(arranged, sizes, labels, metrics)
    order = in_order(edges)
    least = [kept[index].y if index in kept else size.above for index, size in enumerate(sizes)]
    y = longest_paths(edges, order, least)
    for row in _rows(vertices, edges, order):
        if row := [index for index in row if index not in kept]:
            level = max(y[index] for index in row)
            for index in row:
                y[index] = level
            y = longest_paths(edges, order, y)
    for index in reversed(order):
        vertex = vertices[index]
        if index > BOTTOM and not vertex.ins and index not in kept:
            lowest = min(y[lower] - distance for lower, distance in edges[index])
            if not vertex.outs:
                y[index] = (y[index] + lowest) // 2
            elif vertex.kind in ("cap", "spider"):
                y[index] = lowest
    clear = [y[BOTTOM]] * len(vertices)
    for upper, lower, taken in room:
        if vertices[lower].kind == "cup":
            clear[lower] = min(clear[lower], y[lower] - y[upper] - taken)
        if vertices[upper].kind == "cap":
            clear[upper] = min(clear[upper], y[lower] - y[upper] - taken - sizes[lower].above + sizes[upper].below)
    return y, clear


def _height_edges(
    arranged: Arrangement, sizes: Sequence[Size], labels: Sequence[int], metrics: Metrics
) -> tuple[Edges, list[tuple[int, int, int]]]:
    """List how far each vertex is below others, and how much of that height the upper one takes up."""
    vertices, ends, starts = arranged.sketch.vertices, arranged.sketch.consumers(), arranged.sketch.producers()
    edges: Edges = [[] for _ in vertices]
    room: list[tuple[int, int, int]] = []

    def stack(upper: int, lower: int, between: int) -> None:
        edges[upper].append((lower, sizes[upper].below + between + sizes[lower].above))
        room.append((upper, lower, sizes[upper].below + between))

    def length(strand: int, lower: int) -> int:
        kinds = vertices[starts[strand]].kind, vertices[lower].kind
        if metrics.square:
            return metrics.step + (labels[strand] or kinds == ("box", "box"))
        if labels[strand]:
            return labels[strand] + 2 + metrics.clearance * (kinds[1] not in ("cup", "spider"))
        if kinds == ("top", "bottom"):
            return 2 * metrics.line
        if sizes[lower].reaches or sizes[starts[strand]].reaches:
            return metrics.step * 3 // 2
        return metrics.step if {*kinds} & {"top", "lid", "floor", "bottom", *SOLID} else 2

    def nest(upper: int, lower: int) -> None:
        if vertices[upper].kind == vertices[lower].kind in ("cup", "cap"):
            edges[upper].append((lower, metrics.nest))
        else:
            stack(upper, lower, metrics.step * (upper != TOP))

    for strand, lower in ends.items():
        stack(starts[strand], lower, length(strand, lower))
    for upper, lower in arranged.plane.over():
        nest(upper, lower)
    passing: dict[int, int] = {}
    for index, strands in arranged.plane.crossed.items():
        for strand in strands:
            stack(starts[strand], index, length(strand, index))
            if strand in passing:
                nest(passing[strand], index)
            passing[strand] = index
    for strand, index in passing.items():
        stack(index, ends[strand], metrics.step * (vertices[ends[strand]].kind != "cup" or metrics.square))
    for index, vertex in enumerate(vertices):
        if not vertex.outs and index != BOTTOM:
            stack(index, BOTTOM, metrics.step if vertices[BOTTOM].ins and not metrics.square else 0)
    return edges, room


def _rows(vertices: Sequence[Vertex], edges: Edges, order: list[int]) -> list[list[int]]:
    """List what should be level: the words with nothing solid above, their floors, and the same upside down."""
    shaded = [False] * len(vertices)
    for index in order:
        for lower, _ in edges[index]:
            shaded[lower] |= shaded[index] or vertices[index].kind in SOLID
    states = [index for index, vertex in enumerate(vertices) if vertex.kind == "state" and not shaded[index]]
    reflected = {index for index, vertex in enumerate(vertices) if vertex.kind == "lid" and vertex.ins}
    highest = {i for i, vertex in enumerate(vertices) if vertex.kind == "lid" and not shaded[i]} - reflected
    floors = [(index, vertex.lid) for index, vertex in enumerate(vertices) if vertex.kind == "floor"]
    propped = [False] * len(vertices)
    for index in reversed(order):
        propped[index] = any(propped[lower] or vertices[lower].kind in SOLID for lower, _ in edges[index])
    effects = [index for index, vertex in enumerate(vertices) if vertex.kind == "effect" and not propped[index]]
    return [
        states,
        [index for index, lid in floors if lid in highest],
        sorted(reflected),
        effects if not vertices[BOTTOM].ins else [],
        [index for index, lid in floors if lid in reflected],
    ]

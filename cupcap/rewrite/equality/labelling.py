"""Numbering a hypergraph's boxes and classes in a way that depends only on its shape and labels.

Ports fix most of the order, and a walk follows them. Spiders and symmetric legs leave choices, to refinement.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.rewrite.equality.refinement import Budget, Edges, order_vertices
from cupcap.rewrite.node_labels import Marks

# What an entry in a vertex's kind speaks of.
_LABEL, _CLASS, _BOX = range(3)
# An edge's mark holds those of the legs at both its ends. This stands for a class, at one of them.
_HUB = 1 << 30


def canonical_code(graph: Hypergraph, marks: Mapping[int, Marks], budget: Budget, thorough: bool = True) -> Hashable:
    """Return a value that just the isomorphic hypergraphs share. Labels are numbers, with `marks` if symmetric.

    Unless `thorough`, some isomorphic ones may differ, if `budget.guesses` has grown.
    """
    walk = _PortWalk(graph, marks)
    walk.spread(0)
    if len(walk.boxes) < len(graph.legs):
        walk.start_at_rare_boxes()
    if len(walk.boxes) < len(graph.legs) or len(walk.classes) < len(graph.types):
        walk.finish(budget, thorough)
    return walk.code()


class _PortWalk:
    """The boxes and the classes that have their places so far."""

    def __init__(self, graph: Hypergraph, marks: Mapping[int, Marks]) -> None:
        self.graph, self.marks = graph, marks
        # For each class: the label, the mark and the box of each leg on it.
        self.members: list[list[tuple[int, int, int]]] = [[] for _ in graph.types]
        members = self.members
        for box, (label, row) in enumerate(zip(graph.labels, graph.legs, strict=True)):
            for mark, joined in zip(marks[label], row, strict=True) if label in marks else enumerate(row):
                members[joined].append((label, mark, box))
        self.boxes: dict[int, None] = {}
        self.classes = [*dict.fromkeys(graph.boundary)]
        self.numbers = {joined: number for number, joined in enumerate(self.classes)}

    def spread(self, at: int) -> None:
        """From the classes that start at some place, go on to each box that a label and a leg single out."""
        boxes, classes, members, place = self.boxes, self.classes, self.members, self.place
        while at < len(classes):
            fresh = [member for member in members[classes[at]] if member[2] not in boxes]
            at += 1
            if len(fresh) == 1:
                place(fresh[0][2])
            elif fresh:
                alone: dict[tuple[int, int], int] = {}
                for label, mark, box in sorted(fresh):
                    alone[label, mark] = -1 if (label, mark) in alone else box
                for box in alone.values():
                    if box >= 0 and box not in boxes:
                        place(box)

    def place(self, box: int) -> None:
        self.boxes[box] = None
        row: Any = self.graph.legs[box]
        if self.marks and (marks := self.marks.get(self.graph.labels[box])):
            row = [joined for mark, joined in zip(marks, row, strict=True) if mark >= 0]
        numbers = self.numbers
        for joined in row:
            if joined not in numbers:
                numbers[joined] = len(numbers)
                self.classes.append(joined)

    def start_at_rare_boxes(self) -> None:
        """Go on from each box whose label no other box without a place has."""
        rest = [(label, box) for box, label in enumerate(self.graph.labels) if box not in self.boxes]
        counts = Counter([label for label, _ in rest])
        for _, box in sorted([pair for pair in rest if counts[pair[0]] == 1]):
            if box not in self.boxes:
                start = len(self.classes)
                self.place(box)
                self.spread(start)

    def finish(self, budget: Budget, thorough: bool) -> None:
        """Order what is left, as a graph whose vertices are the boxes and the classes of three legs or more."""
        first, numbers = len(self.members), self.numbers
        kinds, edges = self._graph_of_rest()
        for vertex in order_vertices(kinds, edges, budget, thorough) if kinds else ():
            if vertex >= first:
                self.boxes[vertex - first] = None
            else:
                numbers[vertex] = len(numbers)
        # Every other class is known by its legs, or is exchanged with its like by a symmetry of their boxes.
        places = {box: place for place, box in enumerate(self.boxes)}
        wires = [
            (sorted([(places[box], mark) for _, mark, box in members]), joined)
            for joined, members in enumerate(self.members)
            if members and joined not in numbers
        ]
        for _, joined in sorted(wires):
            numbers[joined] = len(numbers)

    def _graph_of_rest(self) -> tuple[dict[int, Any], Edges]:
        """Number the boxes after the classes. What has a place already becomes part of its neighbours' kinds."""
        first, places = len(self.members), {box: place for place, box in enumerate(self.boxes)}
        rest = [(box, label) for box, label in enumerate(self.graph.labels) if box not in places]
        kinds: dict[int, list[Any]] = {first + box: [(_LABEL, label)] for box, label in rest}
        edges: Edges = {vertex: [] for vertex in kinds}
        for joined, members in enumerate(self.members):
            if joined in self.numbers:
                for _, mark, box in members:
                    if box not in places:
                        kinds[first + box].append((_CLASS, mark, self.numbers[joined]))
            elif len(members) == 2:
                for (_, mark, box), (_, far, other) in members, members[::-1]:
                    if box in places:
                        continue
                    if other in places:
                        kinds[first + box].append((_BOX, mark, far, places[other]))
                    else:
                        edges[first + box].append(((mark << 32) + far, first + other))
            elif len(members) > 2:
                kinds[joined] = [(_BOX, mark, places[box]) for _, mark, box in members if box in places]
                edges[joined] = [((mark << 32) + _HUB, first + box) for _, mark, box in members if box not in places]
                for mark, vertex in edges[joined]:
                    edges[vertex].append((mark, joined))
        return {vertex: tuple(sorted(kind)) for vertex, kind in kinds.items()}, edges

    def code(self) -> Hashable:
        types, boundary, legs, labels, _ = self.graph
        numbers, marks = self.numbers, self.marks
        flat: list[Any] = [numbers[joined] for joined in boundary]
        for box in self.boxes:
            if labels[box] in marks:
                flat += sorted(zip(marks[labels[box]], [numbers[joined] for joined in legs[box]], strict=True))
            else:
                for joined in legs[box]:
                    flat.append(numbers[joined])
        loops = None
        if len(numbers) < len(types):
            loops = frozenset(Counter([base for joined, base in enumerate(types) if joined not in numbers]).items())
        # A box's label gives the types of its legs, and how many there are.
        edge = tuple([types[joined] for joined in boundary])
        return edge, tuple([labels[box] for box in self.boxes]), tuple(flat), loops

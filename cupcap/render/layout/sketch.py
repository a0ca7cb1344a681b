"""A net prepared for drawing: vertices joined by strands, with no cycle."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from cupcap.diagrams.net import BOUNDARY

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

    @property
    def is_factor(self) -> bool:
        """Whether it only starts wires, in an order of its own."""
        return self.kind in ("state", "sum", "frame") and not self.ins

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

"""A rule's left side, as a plan for finding it box by box."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum
from cupcap.rewrite.stepwise.editable import label_of


class Probe(NamedTuple):
    """How to find one box of a pattern, given the boxes before it, and what to check."""

    box: int
    label: Hashable
    via: tuple[int, int] | None
    """One of its legs, and that leg's class, which is already found. A part's first box has none."""
    binds: list[tuple[int, int, int]]
    """Each leg on a new class, the class, and how many legs that must have; 0 if it is open and may have any."""
    checks: list[tuple[int, int]]
    """Each other leg, with its class."""
    sum: Sum | None


class Pattern:
    """A wiring to look for. A class is open if it reaches the boundary, and bare if it reaches no box."""

    def __init__(self, diagram: Diagram) -> None:
        shape, self.boxes = diagram.wiring.shape, diagram.wiring.boxes
        self.types, self.legs = shape.types, shape.legs
        self.labels = [label_of(box) for box in self.boxes]
        self.repeated = [(label, count) for label, count in Counter(self.labels).items() if count > 2]
        # For each class: the boxes' legs on it, and its positions among the inputs and then the outputs.
        self.members: list[list[tuple[int, int]]] = [[] for _ in shape.types]
        self.ports: list[list[int]] = [[] for _ in shape.types]
        for box, classes in enumerate(shape.legs):
            for leg, joined in enumerate(classes):
                self.members[joined].append((box, leg))
        for position, joined in enumerate(shape.inputs + shape.outputs):
            self.ports[joined].append(position)
        self.bare = [joined for joined, members in enumerate(self.members) if not members]
        self.shares_legs = any(len(ports) > 1 for ports in self.ports) or bool(self.bare)
        self._plans: dict[int, list[list[Probe]]] = {}

    def plan(self, anchor: int) -> list[list[Probe]]:
        """List the probes of each connected part, starting from one box."""
        if anchor not in self._plans:
            reached: set[int] = set()
            bound: set[int] = set()
            starts = (anchor, *range(len(self.boxes))) if self.boxes else ()
            self._plans[anchor] = [self._part(start, reached, bound) for start in starts if start not in reached]
        return self._plans[anchor]

    def _part(self, start: int, reached: set[int], bound: set[int]) -> list[Probe]:
        reached.add(start)
        queue: list[tuple[int, tuple[int, int] | None]] = [(start, None)]
        probes = []
        for box, via in queue:
            node = self.boxes[box]
            probes.append(probe := Probe(box, self.labels[box], via, [], [], node if isinstance(node, Sum) else None))
            for leg, joined in enumerate(self.legs[box]):
                if joined in bound:
                    if (leg, joined) != via:
                        probe.checks.append((leg, joined))
                    continue
                bound.add(joined)
                probe.binds.append((leg, joined, 0 if self.ports[joined] else len(self.members[joined])))
                for other, its_leg in self.members[joined]:
                    if other not in reached:
                        reached.add(other)
                        queue.append((other, (its_leg, joined)))
        return probes

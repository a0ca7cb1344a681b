"""A rule's left side, as a plan for finding it box by box."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator
from cupcap.diagrams.parameters import Parameter
from cupcap.rewrite.fusion import fuse_spiders
from cupcap.rewrite.node_labels import Marks, SpiderLabel, label_of, marks_of


class Probe(NamedTuple):
    """How to find one box of a pattern, given the boxes before it, and what to check."""

    box: int
    label: Hashable
    via: tuple[int, int] | None
    """One of its legs, and that leg's class, which is already found. A part's first box has none."""
    binds: list[tuple[int, int, int, Parameter]]
    """Each leg on a new class, the class, its number of legs and its phase. An open class takes 0 to mean any."""
    checks: list[tuple[int, int]]
    """Each other leg, with its class."""
    holder: Generator | None
    """The sum or the frame that the box is, whose insides the label leaves out."""
    marks: Marks | None
    """Which of its legs may change places."""


class Pattern:
    """A wiring to look for. A class is open if it reaches the boundary, and bare if it reaches no box."""

    def __init__(self, diagram: Diagram) -> None:
        wiring = diagram.wiring
        shape, places = fuse_spiders(wiring.shape._replace(labels=tuple(map(label_of, wiring.boxes))))
        self.types = shape.types
        # The phase of each class. As in an editable graph, it is not a box.
        self.turns: list[Parameter] = [0] * len(shape.types)
        self.boxes: list[Generator] = []
        self.labels: list[Hashable] = []
        self.legs: list[tuple[int, ...]] = []
        for place, label, classes in zip(places, shape.labels, shape.legs, strict=True):
            if isinstance(label, SpiderLabel) and label.is_standard:
                self.turns[classes[0]] = label.turns
            else:
                self.boxes.append(wiring.boxes[place])
                self.labels.append(label)
                self.legs.append(classes)
        self.repeated = [(label, count) for label, count in Counter(self.labels).items() if count > 2]
        # For each class: the boxes' legs on it, and its positions among the inputs and then the outputs.
        self.members: list[list[tuple[int, int]]] = [[] for _ in shape.types]
        self.ports: list[list[int]] = [[] for _ in shape.types]
        for box, classes in enumerate(self.legs):
            for leg, joined in enumerate(classes):
                self.members[joined].append((box, leg))
        for position, joined in enumerate(shape.boundary):
            self.ports[joined].append(position)
        self.bare = [joined for joined, members in enumerate(self.members) if not members]
        self.shares_legs = any(len(ports) > 1 for ports in self.ports) or bool(self.bare) or any(self.turns)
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
            label = self.labels[box]
            probe = Probe(box, label, via, [], [], node if node.depth else None, marks_of(label))
            probes.append(probe)
            for leg, joined in enumerate(self.legs[box]):
                if joined in bound:
                    if (leg, joined) != via:
                        probe.checks.append((leg, joined))
                    continue
                bound.add(joined)
                degree = 0 if self.ports[joined] else len(self.members[joined])
                probe.binds.append((leg, joined, degree, self.turns[joined]))
                for other, its_leg in self.members[joined]:
                    if other not in reached:
                        reached.add(other)
                        queue.append((other, (its_leg, joined)))
        return probes

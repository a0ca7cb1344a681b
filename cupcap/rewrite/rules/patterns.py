"""A rule's left side, as a plan for finding it box by box."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.diagrams.parameters import Parameter, is_symbolic, parameter, substituted, symbols_of
from cupcap.rewrite.fusion import fuse_spiders
from cupcap.rewrite.node_labels import Marks, SpiderLabel, label_of, marks_of, sort_of
from cupcap.rewrite.rules.variables import Binding

Need = Any
"""What a pattern asks of a phase: that it be a certain one, `ANY`, or `SOME`, which is any but zero."""
ANY, SOME = object(), object()


def has_phase(turns: Parameter, need: Need) -> bool:
    """Whether a phase is as a pattern needs."""
    return need is ANY or bool(turns if need is SOME else turns == need)


class Probe(NamedTuple):
    """How to find one box of a pattern, given the boxes before it, and what to check."""

    box: int
    sort: Hashable
    label: Hashable
    """The whole label, where that says more than the sort and has no variables."""
    via: tuple[int, int] | None
    """One of its legs, and that leg's class, which is already found. A part's first box has none."""
    binds: list[tuple[int, int, int, Need]]
    """Each leg on a new class, the class, its number of legs and its phase. An open class takes 0 to mean any."""
    checks: list[tuple[int, int]]
    """Each other leg, with its class, but for a coloured spider's free legs."""
    holder: Generator | None
    """The sum or the frame that the box is, whose insides the label leaves out."""
    marks: Marks | None
    """Which of its legs may change places."""
    is_copy: bool
    """Whether it is one of a repeated part's copies, which need be found in one order only."""


class Pattern:
    """A wiring to look for. A class is open if it reaches the boundary, and bare if it reaches no box.

    A `convex` one lies only on plain wires, with no path from its outputs to its inputs. A `whole` one, which has
    repeated parts, unfuses nothing. A `thorough` one also splits phases and lies upside down, as proofs may need.
    """

    def __init__(self, diagram: Diagram, convex: bool = False, whole: bool = False, thorough: bool = False) -> None:
        wiring = diagram.wiring
        shape, places = fuse_spiders(wiring.shape._replace(labels=tuple(map(label_of, wiring.boxes))))
        self.convex, self.whole, self.thorough = convex, whole, thorough
        self.types, self.n_in, self._scalar = shape.types, len(diagram.dom), wiring.scalar
        # The phase of each class. As in an editable graph, it is not a box.
        self.turns: list[Parameter] = [0] * len(shape.types)
        self.boxes: list[Generator] = []
        self.labels: list[Any] = []
        self.legs: list[tuple[int, ...]] = []
        for place, label, classes in zip(places, shape.labels, shape.legs, strict=True):
            if isinstance(label, SpiderLabel) and label.is_standard:
                self.turns[classes[0]] = label.turns
            else:
                self.boxes.append(wiring.boxes[place])
                self.labels.append(label)
                self.legs.append(classes)
        self.sorts = [*map(sort_of, self.boxes, self.labels)]
        self.repeated = [(sort, count) for sort, count in Counter(self.sorts).items() if count > 2]
        # For each class: the boxes' legs on it, and its positions among the inputs and then the outputs.
        self.members: list[list[tuple[int, int]]] = [[] for _ in shape.types]
        self.ports: list[list[int]] = [[] for _ in shape.types]
        for box, classes in enumerate(self.legs):
            for leg, joined in enumerate(classes):
                self.members[joined].append((box, leg))
        for position, joined in enumerate(shape.boundary):
            self.ports[joined].append(position)
        self.bare = [joined for joined, members in enumerate(self.members) if not members]
        self.needs = [
            self._need(turns, len(members) + len(ports), bool(ports), not members)
            for turns, members, ports in zip(self.turns, self.members, self.ports, strict=True)
        ]
        self._read_spiders()
        self._read_variables()
        self.shares_legs = any(len(ports) > 1 for ports in self.ports) or bool(self.bare) or any(self.turns)
        self._read_plain_wires(diagram, shape.boundary)
        self.may_loop = convex and (thorough or not self._inputs_reach_outputs())
        self._plans: dict[int, list[list[Probe]]] = {}

    def scalar_at(self, values: Binding) -> Parameter:
        """Return the number that the wiring is multiplied by, given values for its variables."""
        if not (values and is_symbolic(self._scalar)):
            return self._scalar
        return parameter(substituted(self._scalar, dict(values)), "A rule's scalar")

    def _need(self, turns: Parameter, legs: int, is_open: bool, is_alone: bool) -> Need:
        if symbols_of([turns]):
            # With no phase it would be a wire, and match everywhere.
            return SOME if legs == 2 and (is_alone or not self.thorough) else ANY
        if is_open and not (turns and not self.thorough):
            return SOME if turns else ANY
        return turns

    def _read_spiders(self) -> None:
        """Find each coloured spider's free legs, which go straight to the boundary, so that it can unfuse there."""
        self.free: dict[int, list[int]] = {}
        self.spider_needs: dict[int, Need] = {}
        for box, (label, classes) in enumerate(zip(self.labels, self.legs, strict=True)):
            if isinstance(label, SpiderLabel):
                free = [
                    leg
                    for leg, joined in enumerate(classes)
                    if len(self.members[joined]) == len(self.ports[joined]) == 1 and not self.turns[joined]
                ]
                self.spider_needs[box] = self._need(label.turns, len(classes), bool(free), False)
                if free:
                    self.free[box] = free
        self.free_classes = {self.legs[box][leg] for box, legs in self.free.items() for leg in legs}

    def _read_variables(self) -> None:
        """List the boxes and the classes that have variables, and the symbols that stand only for themselves."""
        self.variable_classes = [joined for joined, turns in enumerate(self.turns) if symbols_of([turns])]
        self.variable_boxes: list[int] = []
        self.constants: set[Any] = set()
        for box, (node, label) in enumerate(zip(self.boxes, self.labels, strict=True)):
            if isinstance(label, SpiderLabel):
                variables = symbols_of([label.turns])
            elif isinstance(node, Box) and not node.depth and node.data is None:
                variables = symbols_of(node.params)
            else:
                variables = set()
                self.constants |= node.free_symbols
            if variables:
                self.variable_boxes.append(box)
        self.has_variables = bool(self.variable_classes or self.variable_boxes or self.constants)

    def _read_plain_wires(self, diagram: Diagram, boundary: tuple[int, ...]) -> None:
        """Note what lets the usual pattern, of boxes on plain wires, be found and replaced quickly."""
        are_fixed = [marks_of(label) is None for label in self.labels]
        # For each box, a leg that leads to one other box alone, with the sort of that.
        self.neighbours: dict[int, tuple[int, Hashable]] = {}
        for members, ports in zip(self.members, self.ports, strict=True):
            for (box, leg), (other, _) in (members, members[::-1]) if len(members) == 2 and not ports else ():
                if are_fixed[box]:
                    self.neighbours[box] = leg, self.sorts[other]
        self.open_legs = [leg for joined in boundary for leg in self.members[joined]]
        sides = [(wire, True) for wire in diagram.dom] + [(wire, False) for wire in diagram.cod]
        legs = [(self.boxes[box], leg) for box, leg in self.open_legs if are_fixed[box]]
        is_straight = sides == [((node.dom @ node.cod)[leg], leg < node.n_in) for node, leg in legs]
        self.is_plain = is_straight and all(are_fixed) and not self.shares_legs

    def _inputs_reach_outputs(self) -> bool:
        """If they all do, then a path back from an output to an input would be a loop that was already there."""
        outputs = {joined for joined, ports in enumerate(self.ports) if ports and ports[-1] >= self.n_in}
        for start in [joined for joined, ports in enumerate(self.ports) if ports and ports[0] < self.n_in]:
            reached, pending = {start}, [start]
            while pending:
                for box, leg in self.members[pending.pop()]:
                    n_in = self.boxes[box].n_in
                    onward = set(self.legs[box][n_in:]) - reached if leg < n_in else set()
                    reached |= onward
                    pending += onward
            if not outputs <= reached:
                return False
        return True

    def outline(self, joined: int) -> Hashable:
        """Return what the classes at the copies of a repeated part have in common."""
        return len(self.ports[joined]), self.turns[joined], tuple([self.sorts[box] for box, _ in self.members[joined]])

    def plan(self, anchor: int) -> list[list[Probe]]:
        """List the probes of each connected part, starting from one box."""
        if anchor not in self._plans:
            reached: set[int] = set()
            bound = set(self.free_classes)
            starts = (anchor, *range(len(self.boxes))) if self.boxes else ()
            self._plans[anchor] = [self._part(start, reached, bound) for start in starts if start not in reached]
        return self._plans[anchor]

    def _part(self, start: int, reached: set[int], bound: set[int]) -> list[Probe]:
        reached.add(start)
        queue: list[tuple[int, tuple[int, int] | None]] = [(start, None)]
        probes = []
        for box, via in queue:
            probes.append(probe := self._probe(box, via))
            for leg, joined in enumerate(self.legs[box]):
                if joined in bound:
                    if (leg, joined) != via and joined not in self.free_classes:
                        probe.checks.append((leg, joined))
                    continue
                bound.add(joined)
                degree = 0 if self.ports[joined] else len(self.members[joined])
                probe.binds.append((leg, joined, degree, self.needs[joined]))
                for other, its_leg in self.members[joined]:
                    if other not in reached:
                        reached.add(other)
                        queue.append((other, (its_leg, joined)))
        return probes

    def _probe(self, box: int, via: tuple[int, int] | None) -> Probe:
        node, label, sort = self.boxes[box], self.labels[box], self.sorts[box]
        is_spider = isinstance(label, SpiderLabel)
        marks = (1,) * label.n_in + (0,) * label.n_out if is_spider else marks_of(label)
        exact = None if is_spider or label is sort or box in self.variable_boxes else label
        peers = [self.labels[other] for other, leg in self.members[via[1]] if leg == via[0]] if via else []
        is_copy = self.whole and peers.count(label) > 1
        return Probe(box, sort, exact, via, [], [], node if node.depth else None, marks, is_copy)

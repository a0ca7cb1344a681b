"""A rule at one place in a diagram: what to look for, the match, and the rewrite there."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.diagrams.net import Net
from cupcap.diagrams.parameters import is_symbolic, symbols_of
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.rules.embedding import Embedding
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.rules.repetition import Counts
from cupcap.rewrite.rules.replacing import replace
from cupcap.rewrite.rules.variables import Binding, admits
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import Move, tidy, untwist
from cupcap.rewrite.stepwise.places import describe, describe_ends, describe_wire
from cupcap.rewrite.stepwise.readback import loose_spider, read_back

if TYPE_CHECKING:
    from cupcap.rewrite.rules.rule import Rule

_ANY_VALUES = (1, 2, 3, -1, -2, Fraction(1, 2))


def hole(dom: Ty, cod: Ty) -> Box:
    """Return the box that stands, in a step's context, for either side of its rule."""
    return Box("□", dom, cod, role="hole")


class Case:
    """A rule with its repeated parts written out, ready to be looked for."""

    def __init__(self, rule: Rule, counts: Counts, thorough: bool) -> None:
        self.rule, self.counts, self._thorough = rule, counts, thorough
        written = rule.instance(counts=dict(counts))
        self._lhs, self._rhs = written.lhs, written.rhs
        self.pattern = pattern = Pattern(written.lhs, rule.convex, bool(counts), thorough)
        is_wires = not (pattern.boxes or any(pattern.turns)) and all(len(ports) == 2 for ports in pattern.ports)
        is_idle = bool(counts) and (is_wires or equivalent(written.lhs, written.rhs))
        self.is_useful = bool(written.lhs.wiring.scalar) and not is_idle

    def replacement(self, values: Binding) -> Net:
        """Return the right side, with values for its variables."""
        return self._scaled(self._rhs.subs(dict(values)), values) if values else self._plain

    def opening(self, values: Binding) -> Net:
        """Return a hole, to stand where the left side was."""
        return self._scaled(hole(self._lhs.dom, self._lhs.cod), self.settled(values))

    def settled(self, values: Binding) -> Binding:
        """Add a value for each variable that only scales both sides alike, so that no context divides by it."""
        for symbol in self._cancelled:
            choices = ((*values, (symbol, value)) for value in _ANY_VALUES if admits(symbol, value))
            values = next((choice for choice in choices if _is_divisor(self.pattern, choice)), values)
        return values

    @cached_property
    def _cancelled(self) -> list[Any]:
        scalar = self._lhs.wiring.scalar
        if not is_symbolic(scalar):
            return []
        ratio: Any = self._rhs.wiring.scalar / scalar
        kept = symbols_of([ratio.cancel()])
        kept.update(*[box.free_symbols for side in (self._lhs, self._rhs) for box in side.wiring.boxes])
        return sorted(symbols_of([scalar]) - kept, key=str)

    @cached_property
    def _plain(self) -> Net:
        return self._scaled(self._rhs)

    def _scaled(self, diagram: Diagram, values: Binding = ()) -> Net:
        scalar = self.pattern.scalar_at(values)
        return (diagram if scalar == 1 else 1 / scalar * diagram).net

    def __reduce__(self) -> tuple[Any, ...]:
        return Case, (self.rule, self.counts, self._thorough)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and (self.rule, self.counts) == (other.rule, other.counts)

    def __hash__(self) -> int:
        return hash(self.counts)


def _is_divisor(pattern: Pattern, values: Binding) -> bool:
    """Whether the pattern's scalar is finite at these values, and not zero."""
    try:
        return bool(pattern.scalar_at(values) != 0)
    except DiagramError:
        return False


@dataclass(frozen=True, slots=True)
class Rewrite:
    """What a move of a rule does. One that `opens` leaves a hole, and one that `tidies` yanks and fuses first."""

    case: Case
    found: Embedding
    opens: bool = False
    tidies: bool = False

    def __call__(self, graph: EditableGraph, *nodes: EditableNode) -> None:
        case = self.case
        if self.tidies:
            tidy(graph, [])
        replace(graph, case.pattern, self.found, (case.opening if self.opens else case.replacement)(self.found.values))

    def move(self, graph: EditableGraph) -> Move:
        """Return the move, which changes the boxes, and the junctions that only they meet."""
        pattern, found = self.case.pattern, self.found
        inner = [
            ~host
            for guest, host in enumerate(found.classes)
            if host < 0 and (pattern.turns[guest] or not (pattern.ports[guest] and pattern.members[guest]))
        ]
        return Move(self.case.rule.name, self, graph.number, (*found.boxes, *inner))

    def place(self, graph: EditableGraph) -> str:
        """Say in words where it happens, in the tidy graph that it was found in."""
        found, nodes = self.found, [graph.nodes[number] for number in self.move(graph).nodes]
        wires = [
            describe_wire(graph, found.classes[bare]) for bare in self.case.pattern.bare if found.classes[bare] >= 0
        ]
        n_in = self.case.pattern.n_in
        shared = [
            f"{f'input {at + 1}' if at < n_in else f'output {at - n_in + 1}'} takes {describe_ends(graph, ends)}"
            + (" with the phase" if share.phased == at else "")
            for share in found.shares
            for at, ends in share.taken
            if nodes or self.case.pattern.thorough
        ]
        return describe(graph, nodes, wires) + (f", where the rule's {' and its '.join(shared)}" if shared else "")


@dataclass(eq=False, repr=False, slots=True)
class Match:
    """One place where a rule's left side occurs in a diagram. Its `str` says where."""

    rule: Rule
    diagram: Diagram
    _graph: EditableGraph = field(repr=False)
    _rewrite: Rewrite = field(repr=False)

    @property
    def nodes(self) -> tuple[int, ...]:
        """Where the left side's boxes are among the nodes of the diagram's net, or of the inner one's that has them."""
        return self._rewrite.found.boxes

    @property
    def boxes(self) -> list[Diagram]:
        """The matched boxes, in the order of the left side's."""
        graph = self._graph
        nodes = [graph.nodes[number] for number in self.nodes]
        return [node.generator or loose_spider(graph, node, graph.legs_in_order(node)) for node in nodes]

    @property
    def extent(self) -> Hashable:
        """What the matches that cover the same boxes and wires have in common."""
        found = self._rewrite.found
        return self._graph.number, frozenset(found.boxes), frozenset(found.classes)

    @property
    def given(self) -> int:
        """How many nodes the net that it lies in had before it was tidied."""
        enclosure = self._graph.enclosure
        return len((enclosure.holder.inside[enclosure.position] if enclosure else self.diagram).net.nodes)

    @property
    def values(self) -> dict[Any, Any]:
        """The value that each of the left side's variables has here."""
        return dict(self._rewrite.found.values)

    @property
    def move(self) -> Move:
        """The rewrite, to be played on a tidy copy of the diagram."""
        return self._rewrite.move(self._graph)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Match):
            return NotImplemented
        return self.move == other.move and self.diagram == other.diagram

    def __hash__(self) -> int:
        return hash(self._rewrite.found)

    def __str__(self) -> str:
        return self._rewrite.place(self._graph)

    def __repr__(self) -> str:
        return f"<Match of {self.rule.name}: {self}>"


def tidy_copy(diagram: Diagram) -> EditableGraph:
    """Return the top graph of a diagram, yanked and fused throughout."""
    top = EditableGraph(diagram, [])
    for graph in top.graphs:
        tidy(graph, [])
    return top


def rewritten(top: EditableGraph, move: Move) -> Diagram:
    """Play a move on a tidy copy, and return the normal form."""
    move.play(top.graphs)
    for graph in top.graphs:
        tidy(graph, [])
    untwist(top, [])
    return read_back(top)

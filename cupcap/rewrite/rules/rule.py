"""Users' rules: one diagram may be replaced by another, wherever its wiring occurs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.net import Net
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.rules.matching import Embedding, Matcher
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.rules.replacing import replace
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import Move, tidy, untwist
from cupcap.rewrite.stepwise.places import describe
from cupcap.rewrite.stepwise.readback import loose_spider, read_back

if TYPE_CHECKING:
    from cupcap.io.files import StrPath

MAX_MATCHES = 500_000


@dataclass(frozen=True)
class Rule:
    """An equation, used from left to right. It is matched up to yanking and fusion, inside sums and frames too.

    >>> from cupcap import Box, Ty
    >>> n = Ty("n")
    >>> f, g, h, k = (Box(name, n, n) for name in "fghk")
    >>> Rule("compose", f >> g, h).apply(f @ n >> n @ k >> g @ n) == h @ k
    True
    """

    name: str
    lhs: Diagram
    rhs: Diagram

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise DiagramError(f"A rule's name is text, not a {type(self.name).__name__}: Rule(name, lhs, rhs).")
        owner, lhs, rhs = f'The rule "{self.name}"', self.lhs, self.rhs
        require_diagrams(owner, lhs, rhs)
        if (lhs.dom, lhs.cod) != (rhs.dom, rhs.cod):
            raise DiagramError(
                f"{owner} needs two sides of one type, but its left side is {lhs.dom} → {lhs.cod} and its right side"
                f" is {rhs.dom} → {rhs.cod}."
            )
        if not (lhs.wiring.boxes or lhs.wiring.shape.types) or not lhs.wiring.scalar:
            raise DiagramError(f"{owner} has only a number on its left side. Give it a box or a wire to look for.")

    @staticmethod
    def load(path: StrPath) -> list[Rule]:
        """Read the rules in a file, whose format docs/rewriting.md gives."""
        from cupcap.rewrite.rules.rule_files import load_rules

        return load_rules(path, Rule)

    @uncollected  # It saves a seventh of the time at 10,000 boxes.
    def matches(self, diagram: Diagram) -> list[Match]:
        """List every place where the left side occurs. Matches may overlap."""
        require_diagrams("Rule.matches", diagram)
        found = list(islice(self._search(diagram, tidy_copy(diagram)), MAX_MATCHES + 1))
        if len(found) > MAX_MATCHES:
            raise LimitError(
                f'The rule "{self.name}" is past the limit of {MAX_MATCHES:,} matches. `apply` and `normalize` need no'
                " list of them."
            )
        return found

    def apply(self, diagram: Diagram, match: Match | None = None) -> Diagram:
        """Rewrite once, at `match` or else at the first, and return the normal form. With no match, nothing changes."""
        require_diagrams("Rule.apply", diagram)
        if match is not None and not (
            isinstance(match, Match) and match.rule == self and (match.diagram is diagram or match.diagram == diagram)
        ):
            raise DiagramError(f'This is no match of "{self.name}" in this diagram. Take one from `matches(diagram)`.')
        top = tidy_copy(match.diagram if match else diagram)
        if not (match := match or next(self._search(diagram, top), None)):
            return diagram
        match.move.play(top.graphs)
        for graph in top.graphs:
            tidy(graph, [])
        untwist(top, [])
        return read_back(top)

    def _search(self, diagram: Diagram, top: EditableGraph) -> Iterator[Match]:
        for graph in (top, *top.graphs[:-1]):
            for found in Matcher(graph).everywhere(self.pattern):
                yield Match(self, diagram, graph, found)

    @cached_property
    def pattern(self) -> Pattern:
        """The left side, ready to be looked for."""
        return Pattern(self.lhs)

    @cached_property
    def replacement(self) -> Net:
        """The right side, divided by any scalar on the left."""
        scalar = self.lhs.wiring.scalar
        return (self.rhs if scalar == 1 else 1 / scalar * self.rhs).net

    def __str__(self) -> str:
        return f"{self.name}: {self.lhs} = {self.rhs}"


@dataclass(frozen=True, slots=True)
class _Rewrite:
    rule: Rule
    found: Embedding

    def __call__(self, graph: EditableGraph, *nodes: EditableNode) -> None:
        replace(graph, self.rule.pattern, self.found, self.rule.replacement)


def rule_move(rule: Rule, graph: EditableGraph, found: Embedding) -> Move:
    """Return the move that rewrites at an embedding. It changes the boxes, and the junctions that only they meet."""
    pattern = rule.pattern
    inner = [
        ~host
        for guest, host in enumerate(found.classes)
        if host < 0 and (pattern.turns[guest] or not (pattern.ports[guest] and found.boxes))
    ]
    return Move(rule.name, _Rewrite(rule, found), graph.number, (*found.boxes, *inner))


@dataclass(eq=False, repr=False, slots=True)
class Match:
    """One place where a rule's left side occurs in a diagram. Its `str` says where."""

    rule: Rule
    diagram: Diagram
    _graph: EditableGraph = field(repr=False)
    _found: Embedding = field(repr=False)

    @property
    def nodes(self) -> tuple[int, ...]:
        """Where the left side's boxes are among the nodes of the diagram's net, or of the inner one's that has them."""
        return self._found.boxes

    @property
    def boxes(self) -> list[Diagram]:
        """The matched boxes, in the order of the left side's."""
        graph = self._graph
        nodes = [graph.nodes[number] for number in self.nodes]
        return [node.generator or loose_spider(graph, node, graph.legs_in_order(node)) for node in nodes]

    @property
    def move(self) -> Move:
        """The rewrite, to be played on a tidy copy of the diagram."""
        return rule_move(self.rule, self._graph, self._found)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Match):
            return NotImplemented
        return self.move == other.move and self.diagram == other.diagram

    def __hash__(self) -> int:
        return hash(self._found)

    def __str__(self) -> str:
        return describe(self._graph, [self._graph.nodes[number] for number in self.move.nodes])

    def __repr__(self) -> str:
        return f"<Match of {self.rule.name}: {self}>"


def tidy_copy(diagram: Diagram) -> EditableGraph:
    """Return the top graph of a diagram, yanked and fused throughout."""
    top = EditableGraph(diagram, [])
    for graph in top.graphs:
        tidy(graph, [])
    return top


def require_rules(owner: str, rules: Rule | Iterable[Rule] | None, fuse: bool) -> list[Rule]:
    """List the rules, and refuse anything else in the name of whatever was given it."""
    listed = (
        [] if rules is None else [*rules] if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    )
    for rule in listed:
        if not isinstance(rule, Rule):
            raise DiagramError(
                f"{owner} needs a list of rules, but it was given a {type(rule).__name__}. Make one with"
                " Rule(name, lhs, rhs), or read a file with Rule.load(path)."
            )
    if listed and not fuse:
        raise DiagramError("Rules are matched up to fusion, so they cannot be used with fuse=False.")
    return listed

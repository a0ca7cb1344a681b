"""Any diagrams and any rules, as a space to search: the states are canonical keys, and the moves are the matcher's."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import log, pi
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum
from cupcap.diagrams.traversal import nested
from cupcap.errors import LimitError
from cupcap.rewrite.equality.canonical import canonical
from cupcap.rewrite.node_labels import label_of, sort_of
from cupcap.rewrite.normalize import normalize
from cupcap.rewrite.proofs.justification import Outcome, outcomes, use_at
from cupcap.rewrite.proofs.search import Allowance, Edge, Link
from cupcap.rewrite.rules.rule import Rule, tidy_copy

# Bytes for a state, and for each of its nodes, as measured.
_STATE_BYTES, _NODE_BYTES = 3000, 500


class GeneralSpace:
    """Every rule is a move each way."""

    def __init__(self, a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> None:
        self.allowance = allowance
        self.rules = [way for rule in rules for way in (rule, rule.reverse())]
        self.forward = [*range(0, len(self.rules), 2)]
        self.costs = [_size(rule.rhs) - _size(rule.lhs) + _looseness(rule) for rule in self.rules]
        self.needs = [frozenset() if rule.repeats else _sorts(rule.lhs) for rule in self.rules]
        self.is_partial = [*map(_may_miss_uses, self.rules)]
        self.ends = _key(a), _key(b)
        self.diagrams = dict(zip(self.ends, (a, b), strict=True))
        self.is_complete = all(_is_rigid(side) for side in (a, b, *[rule.lhs for rule in self.rules]))
        self._latest = a

    def size(self, state: Any) -> float:
        """Count the boxes and the spiders' legs."""
        return _size(self.diagrams[state])

    def successors(self, state: Any, moves: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
        """Rewrite at each match of each rule whose boxes are all there."""
        sorts = _sorts(self.diagrams[state])
        for move in [move for move in moves if self.needs[move] <= sorts]:
            self.is_complete = self.is_complete and not self.is_partial[move]
            self.allowance.tick()
            try:
                for _, diagram in outcomes(self.diagrams[state], self.rules[move]):
                    self._latest = diagram
                    yield move, _key(diagram)
            except LimitError:
                self.is_complete = False

    def weigh(self, state: Any) -> int:
        """Keep the diagram that was made last."""
        diagram = self.diagrams.setdefault(state, self._latest)
        return _STATE_BYTES + _NODE_BYTES * len(nested(diagram))

    def explain(self, path: list[Edge]) -> list[Link]:
        """Find each edge's match again."""
        links = []
        for edge in path:
            use = use_at(self._outcome(edge).match)
            diagram = normalize(self.diagrams[edge.source if edge.is_against else edge.target])
            links.append(Link(use.reverse() if edge.is_against else use, diagram))
        return links

    def _outcome(self, edge: Edge) -> Outcome:
        found = outcomes(self.diagrams[edge.source], self.rules[edge.move])
        return next(outcome for outcome in found if _key(outcome.diagram) == edge.target)


def _key(diagram: Diagram) -> Hashable:
    """Canonical keys hash alike whatever their scalars, so the scalar's leading digits go beside them."""
    scalar = diagram.wiring.scalar
    return canonical(diagram), round(log(abs(scalar)) * 1e4 / pi) if scalar else None


def _size(diagram: Diagram) -> float:
    """Count the boxes, and half the legs that spiders have beyond a wire's two."""
    shape, boxes = diagram.wiring.shape, diagram.wiring.boxes
    degrees = Counter([*shape.boundary, *[joined for legs in shape.legs for joined in legs]])
    legs = sum(abs(degrees[joined] - 2) for joined in range(len(shape.types)))
    legs += sum(max(len(row) - 3, 0) for row in shape.legs)
    return len(boxes) + legs / 2 + sum(len(nested(box)) - 1 for box in boxes if box.depth)


def _looseness(rule: Rule) -> float:
    """A left side that matches almost anywhere is used sparingly."""
    return 0 if rule.lhs.wiring.boxes else 1


def _sorts(diagram: Diagram) -> frozenset[Hashable]:
    """The sorts of the boxes. Spiders are left out, since fusion may make or remove them."""
    kept = [node for node in nested(diagram) if node.wires_as == "kept" and node.kind != "spider"]
    return frozenset([sort_of(node, label_of(node)) for node in kept])


def _is_rigid(diagram: Diagram) -> bool:
    """Whether a diagram has no sums, zeros or colours, through which a rule could be used in ways that no match is."""
    nodes = nested(diagram)
    has_colours = any(node.kind == "spider" and node.wires_as == "kept" for node in nodes)
    return bool(diagram.wiring.scalar) and not has_colours and not any(isinstance(node, Sum) for node in nodes)


def _may_miss_uses(rule: Rule) -> bool:
    """Whether a rule has variables, or spiders that could unfuse without end."""
    if rule.repeats or rule.variables:
        return True
    return not rule.convex and any(case.pattern.shares_legs for case in rule.cases(tidy_copy(rule.lhs)))

"""Any diagrams and any rules, as a space to search: the states are canonical keys, and the moves are the matcher's."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from math import log, pi
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.parameters import is_symbolic
from cupcap.diagrams.traversal import nested, substitute
from cupcap.errors import LimitError
from cupcap.rewrite.equality.canonical import canonical
from cupcap.rewrite.node_labels import label_of, sort_of
from cupcap.rewrite.normalize import normalize
from cupcap.rewrite.proofs.best_first import Allowance, Edge, Link
from cupcap.rewrite.proofs.justification import result_at, use_at
from cupcap.rewrite.rules.occurrences import Match, tidy_copy
from cupcap.rewrite.rules.repetition import Each
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.stepwise.editable import EditableGraph

THOROUGH_COST = 2
LOOSE_COST = 3
# Bytes for a state, and for each of its nodes, as measured.
_STATE_BYTES, _NODE_BYTES = 3000, 600


class _RuleMove(NamedTuple):
    rule: Rule
    needs: frozenset[Hashable]
    is_thorough: bool


class GeneralSpace:
    """Every rule is two moves each way: one for its likeliest matches, and a dearer one for them all."""

    def __init__(self, a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> None:
        self.allowance = allowance
        ways = [way for rule in rules for way in (rule, rule.reverse())]
        self.moves = [_RuleMove(way, _sorts(way.lhs), False) for way in ways]
        self.moves += [move._replace(is_thorough=True) for move in self.moves]
        self.forward = [move for move in range(0, len(ways), 2) if ways[move].lhs.wiring.boxes]
        self.costs = [_cost(rule) + THOROUGH_COST * is_thorough for rule, _, is_thorough in self.moves]
        # Sizes are compared, so the ends are yanked and fused as every other state is.
        ends = self._state(normalize(a)), self._state(normalize(b))
        self.ends = ends[0][0], ends[1][0]
        self.diagrams = dict(ends)
        self.is_complete = all(map(_is_rigid, (a, b, *[way.lhs for way in ways])))
        self._latest = a
        self._open = lru_cache(maxsize=16)(self._opened)

    def _state(self, diagram: Diagram) -> tuple[Hashable, Diagram]:
        """Return a diagram's key, and the form in which rules are matched in it."""
        return _key(diagram), diagram

    def _opened(self, state: Hashable) -> tuple[Diagram, EditableGraph, frozenset[Hashable]]:
        diagram = self.diagrams[state]
        return diagram, tidy_copy(diagram), _sorts(diagram)

    def size(self, state: Any) -> float:
        """Count the boxes and the spiders' legs."""
        return _size(self.diagrams[state])

    def successors(self, state: Any, moves: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
        """Rewrite at each match of each move."""
        for move in moves:
            try:
                for match in self._matches(state, self.moves[move]):
                    key, self._latest = self._state(result_at(match))
                    yield move, key
            except LimitError:
                self.is_complete = False

    def _matches(self, state: Hashable, move: _RuleMove) -> Iterator[Match]:
        """The likeliest matches are one for each set of nodes, with no phase split and nothing upside down."""
        diagram, top, sorts = self._open(state)
        if not (move.needs <= sorts or move.rule.repeats):
            return
        self.allowance.tick()
        self.is_complete = self.is_complete and not _may_miss_uses(move.rule, top)
        covered = set()
        for match in move.rule.search(diagram, top, move.is_thorough, every_share=move.is_thorough):
            if move.is_thorough or match.extent not in covered:
                covered.add(match.extent)
                yield match
            self.allowance.tick()

    def precedes(self, new: Any, old: Any) -> bool:
        """Keys have no order, so only sizes count. A state that was met before keeps the size that it had."""
        return _size(self.diagrams.get(new, self._latest)) < self.size(old)

    def weigh(self, state: Any) -> int:
        """Keep the diagram that was made last."""
        diagram = self.diagrams.setdefault(state, self._latest)
        return _STATE_BYTES + _NODE_BYTES * len(nested(diagram))

    def explain(self, path: list[Edge]) -> list[Link]:
        """Find each edge's match again."""
        links = []
        for source, move, target, is_against in path:
            matches = self._matches(source, self.moves[move])
            use = use_at(next(match for match in matches if self._state(result_at(match))[0] == target))
            diagram = normalize(self.diagrams[source if is_against else target])
            links.append(Link(use.reverse() if is_against else use, diagram))
        return links


def _key(diagram: Diagram) -> Hashable:
    """Canonical keys hash alike whatever their scalars, so the scalar's leading digits go beside them."""
    scalar = diagram.wiring.scalar
    return canonical(diagram), round(log(abs(scalar)) * 1e4 / pi) if scalar and not is_symbolic(scalar) else None


def _size(diagram: Diagram) -> float:
    """Count the boxes, and half the legs that spiders have beyond a wire's two."""
    shape, boxes = diagram.wiring.shape, diagram.wiring.boxes
    degrees = Counter([*shape.boundary, *[joined for legs in shape.legs for joined in legs]])
    legs = sum(abs(degrees[joined] - 2) for joined in range(len(shape.types)))
    legs += sum(max(len(row) - 3, 0) for row in shape.legs)
    return len(boxes) + legs / 2 + sum(len(nested(box)) - 1 for box in boxes if box.depth)


def _cost(rule: Rule) -> float:
    """Say about how many boxes a rule adds. A left side without any matches almost anywhere, so it is dearer."""
    lhs, rhs = (
        substitute(side, lambda node: node.inside[0] if isinstance(node, Each) else None)
        for side in (rule.lhs, rule.rhs)
    )
    return _size(rhs) - _size(lhs) + (0 if lhs.wiring.boxes else LOOSE_COST)


def _sorts(diagram: Diagram) -> frozenset[Hashable]:
    """The sorts of the boxes. Spiders are left out, since fusion may make or remove them."""
    kept = [node for node in nested(diagram) if node.wires_as == "kept" and node.kind != "spider"]
    return frozenset([sort_of(node, label_of(node)) for node in kept])


def _is_rigid(diagram: Diagram) -> bool:
    """Whether a diagram has no sum, frame, zero or colour, where a rule could be used in a way that no match is."""
    nodes = nested(diagram)
    has_colours = any(node.kind == "spider" and node.wires_as == "kept" for node in nodes)
    return bool(diagram.wiring.scalar) and not has_colours and not any(node.depth for node in nodes)


def _may_miss_uses(rule: Rule, top: EditableGraph) -> bool:
    """Whether a rule has variables, or spiders that could unfuse without end."""
    if rule.repeats or rule.variables:
        return True
    return not rule.convex and any(case.pattern.shares_legs for case in rule.cases(top))

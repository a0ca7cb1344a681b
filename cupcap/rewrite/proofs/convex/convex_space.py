"""Flat port graphs as a space to search: the states are their codes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.rewrite.proofs.best_first import Allowance, Edge, Link
from cupcap.rewrite.proofs.convex.alphabet import Alphabet
from cupcap.rewrite.proofs.convex.list_matching import PortPattern, contexts, joins_of
from cupcap.rewrite.proofs.convex.port_graphs import BOUNDARY, HOLE, INS, Code, PortGraph, many_side
from cupcap.rewrite.proofs.convex.spider_boxes import spider_laws
from cupcap.rewrite.proofs.convex.structure import Structure, Way
from cupcap.rewrite.proofs.convex.unflattening import Unflattening
from cupcap.rewrite.rules.rule import Rule

MAX_VARIANTS = 16
LOOSE_COST = 0.25
# A box with three legs adds about this many numbers to a code.
_NUMBERS_PER_BOX = 4.5
# The graphs that are kept decoded have codes of about this many numbers in all.
_OPEN_NUMBERS = 50_000
# Bytes for a state, and for each number of its code, as measured.
_STATE_BYTES, _NUMBER_BYTES = 500, 16


class Variant(NamedTuple):
    """A rule with units on some of its open wires, where a match would need a list's item to stand for none."""

    way: Way
    plugs: PortGraph
    """The units, round a hole for the rule's side."""
    pattern: PortPattern
    rhs: PortGraph
    cost: float
    is_forward: bool


class ConvexSpace:
    """Each rule that flattening does not make trivial gives some moves each way."""

    def __init__(self, alphabet: Alphabet, a: PortGraph, b: PortGraph, rules: list[Rule], allowance: Allowance) -> None:
        self.alphabet, self.allowance, self.graphs = alphabet, allowance, (a, b)
        self.dom = Ty.join([a.types[wire] for wire in a.nodes[0][2]])
        self.ways: list[Way] = []
        for rule in rules:
            allowance.tick()
            self.ways += [] if rule.variables or rule.repeats else _ways(alphabet, rule)
        self.readable = len(self.ways)
        self.has_all_rules = self.readable == len(rules) and all(rule.convex for rule in rules)
        self.laws = spider_laws(alphabet.labels)
        self.ways[:0] = [way for law in self.laws for way in _ways(alphabet, law, as_written=True)]
        self.structure = Structure(alphabet, self.ways)
        self.ends: tuple[Hashable, Hashable] = self.structure.flat(a).code(), self.structure.flat(b).code()
        self.variants: list[Variant] = []
        self._known: set[Hashable] = set()
        for way in self.ways if self.ends[0] != self.ends[1] else ():
            self._add_variants(way, True)
            self._add_variants(way.reverse, False)
        self.costs = [variant.cost for variant in self.variants]
        self.forward = [move for move, variant in enumerate(self.variants) if variant.is_forward]
        is_exact = not (self.variants and self.structure.units)
        self.is_complete = is_exact and self.has_all_rules and not self.laws
        self._open = lru_cache(maxsize=_OPEN_NUMBERS // (50 + len(self.ends[0]) + len(self.ends[1])) + 1)(self._opened)

    def _add_variants(self, way: Way, is_forward: bool) -> None:
        sides, dom, cod = (
            (self.structure.flat(way.lhs), self.structure.flat(way.rhs)),
            way.rule.lhs.dom,
            way.rule.lhs.cod,
        )
        choices: list[dict[int, int]] = [{}]
        for units in choices:
            self.allowance.tick()
            plugs, kept = _plugs(dom, cod, units)
            inputs = Ty.join([dom[at] for at in kept if at < len(dom)])
            left, right = (plugs.filled(side).code() for side in sides)
            if left == right or (left, right, inputs) in self._known:
                continue
            self._known.add((left, right, inputs))
            lhs, rhs = self.alphabet.decode(left, inputs), self.alphabet.decode(right, inputs)
            pattern = PortPattern(lhs)
            cost = round(2 * (len(right) - len(left)) / _NUMBERS_PER_BOX) / 2
            # A loose rule has a cost of its own, so that its many matches hold up no other.
            cost += len(pattern.loose) * (LOOSE_COST + len(self.variants) / 1e6)
            self.variants.append(Variant(way, plugs, pattern, rhs, cost, is_forward and not (units or pattern.loose)))
            for at, label in self._open_items(lhs):
                if (more := units | {kept[at]: label}) not in choices and len(choices) < MAX_VARIANTS:
                    choices.append(more)

    def _open_items(self, graph: PortGraph) -> Iterator[tuple[int, int]]:
        """Yield the position of each open wire that is an item of a list with a unit, and that list's label."""
        _, outputs, inputs = graph.nodes[0]
        for at, wire in enumerate(inputs + outputs):
            label = graph.nodes[(graph.ends if at < len(inputs) else graph.starts)[wire]][0]
            has_unit = label < 0 and self.alphabet.monoids[label].unit is not None
            if has_unit and (many_side(label) == INS) == (at < len(inputs)):
                yield at, label

    def _opened(self, state: Code) -> tuple[PortGraph, set[Any]]:
        host = self.alphabet.decode(state, self.dom)
        return host, joins_of(host)

    def size(self, state: Any) -> float:
        """Count the boxes, roughly."""
        return len(state) / _NUMBERS_PER_BOX

    def successors(self, state: Any, moves: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
        """Rewrite at each match of each move."""
        host, joins = self._open(state)
        for move in moves:
            variant = self.variants[move]
            if variant.pattern.joins <= joins:
                for context in contexts(variant.pattern, host, self.allowance.tick):
                    context.fill(len(context.nodes) - 1, variant.rhs)
                    context.flatten(len(host.nodes))
                    yield move, context.code()

    def precedes(self, new: Any, old: Any) -> bool:
        """Compare codes by length, and then as a dictionary does."""
        return (len(new), new) < (len(old), old)

    def weigh(self, state: Any) -> int:
        """A state is all that is kept."""
        return _STATE_BYTES + _NUMBER_BYTES * len(state)

    def explain(self, path: list[Edge]) -> list[Link]:
        """Find each edge's match again, and fill in the steps that flattening stood for."""
        explanation = Unflattening(self.structure, self.dom, self.allowance)
        for source, move, target, _ in path:
            variant = self.variants[move]
            found = contexts(variant.pattern, self._open(source)[0], self.allowance.tick)
            context = next(context for context in found if context.filled(variant.rhs).code() == target)
            context.fill(len(context.nodes) - 1, variant.plugs)
            explanation.add(variant.way, self.alphabet.nested(context))
        # The checker knows the laws, so they take no steps.
        laws = {*self.laws, *[law.reverse() for law in self.laws]}
        return [link for link in explanation.between(*self.graphs, self.ways) if link.use.rule not in laws]


def convex_space(a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> ConvexSpace | None:
    """Return the space of two diagrams, if they are port graphs. It uses those of the rules that are."""
    # A convex rule does not match beside a spider.
    alphabet = Alphabet(spells_spiders=not any(rule.convex for rule in rules))
    one, other = alphabet.read(a), alphabet.read(b)
    return ConvexSpace(alphabet, one, other, rules, allowance) if one and other else None


def _ways(alphabet: Alphabet, rule: Rule, as_written: bool = False) -> list[Way]:
    lhs, rhs = alphabet.read(rule.lhs, as_written), alphabet.read(rule.rhs, as_written)
    return [Way(rule, lhs, rhs)] if lhs and rhs else []


def _plugs(dom: Ty, cod: Ty, units: dict[int, int]) -> tuple[PortGraph, list[int]]:
    """Return a hole with these units on its wires, and the positions of the wires that stay open."""
    ins, outs = range(len(dom)), range(len(dom), len(dom) + len(cod))
    inputs, outputs = (tuple([wire for wire in side if wire not in units]) for side in (ins, outs))
    nodes = [(label, (), (wire,)) if wire in ins else (label, (wire,), ()) for wire, label in units.items()]
    graph = PortGraph.of([(BOUNDARY, outputs, inputs), *nodes, (HOLE, tuple(ins), tuple(outs))], [*dom, *cod])
    return graph, [*inputs, *outputs]

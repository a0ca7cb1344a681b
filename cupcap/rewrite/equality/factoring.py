"""A standard form for sums, so that equal ones look alike however they were bracketed.

Every change here is an identity. One that is missed only leaves more to expand.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce
from math import prod
from operator import and_
from typing import NamedTuple

from cupcap.diagrams.hypergraph import Hypergraph, connect
from cupcap.rewrite.equality.coefficients import Coefficient, agree, divide
from cupcap.rewrite.equality.monomials import HOLE, common_factor, excerpt, plug
from cupcap.rewrite.equality.polynomials import Algebra, Polynomial, add_to

# What is multiplied out, in order to be recognised, has at most this many terms and this many boxes in a term.
_MOST_TERMS, _MOST_BOXES = 128, 32

Scaled = tuple[Coefficient, Hypergraph]
_ZERO: Scaled = 0, Hypergraph((), (), (), ())


class Content(NamedTuple):
    """What something would be if multiplied out: how many terms, the most boxes in one, and which boxes."""

    terms: int
    degree: int
    boxes: frozenset[int]


LARGE = Content(_MOST_TERMS + 1, _MOST_BOXES + 1, frozenset())


def filled(outer: Hypergraph, forms: dict[int, Scaled]) -> Scaled:
    """Put multiples of monomials in the place of some boxes."""
    factor = prod(factor for factor, _ in forms.values())
    if not all(factor for factor, _ in forms.values()):
        return _ZERO
    if not factor:
        raise OverflowError
    return factor, plug(outer, {box: monomial for box, (_, monomial) in forms.items()})


class Factoring:
    """The standard form of each sum that an algebra has so far."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._contents: dict[int, Content] = {}
        self._forms: dict[int, Scaled] = {}
        # Inner sums come first, so nothing recurses on their depth.
        for label, terms in [*algebra.sums.items()]:
            self._contents[label] = self._sum_content(terms)
            self._forms[label] = self.standardise(terms)

    def content(self, labels: Collection[int]) -> Content:
        """Describe a product of boxes and sums."""
        if len(labels) > _MOST_BOXES:
            return LARGE
        for label in set(labels).difference(self._contents):
            terms = self.algebra.sums.get(label)
            self._contents[label] = self._sum_content(terms) if terms else Content(1, 1, frozenset([label]))
        parts = [self._contents[label] for label in labels]
        return _bounded(prod(part.terms for part in parts), sum(part.degree for part in parts), parts)

    def _sum_content(self, terms: Polynomial) -> Content:
        parts = [self.content(self.algebra.monomials[number].labels) for number in terms]
        return _bounded(sum(part.terms for part in parts), max(part.degree for part in parts), parts)

    def substituted(self, polynomial: Polynomial) -> Polynomial:
        """Put each sum's standard form in its place."""
        result: Polynomial = {}
        for number, coefficient in polynomial.items():
            term = self.algebra.monomials[number]
            forms = {box: self._forms[label] for box, label in enumerate(term.labels) if label in self._forms}
            factor, term = filled(term, forms)
            if factor:
                add_to(result, self.algebra.number(term), factor * coefficient)
        return result

    def standardise(self, terms: Polynomial) -> Scaled:
        """Write a polynomial as what all its terms share, round sums. In a small one, those hold no other sums."""
        if self._sum_content(terms) is not LARGE:
            return self._factored(self.algebra.multiplied_out(terms))
        terms = self.substituted(terms)
        # A large bracket stays whole, since it may be shared.
        return self.algebra.boxed(terms) if len(terms) == 1 else self._factored(terms)

    def _factored(self, terms: Polynomial) -> Scaled:
        algebra, layers = self.algebra, []
        inners = [algebra.monomials[number] for number in terms]
        if len(terms) < 2:
            return (terms[min(terms)], inners[0]) if terms else _ZERO
        for peel in common_factor, self._detached, common_factor:
            layer, inners = peel(inners)
            layers += [layer] if layer else []
        rest: Polynomial = {}
        for inner, coefficient in zip(inners, terms.values(), strict=True):
            add_to(rest, algebra.number(inner), coefficient)
        form = (self._side_by_side(rest) or algebra.boxed(rest)) if rest else _ZERO
        for layer in reversed(layers):
            form = filled(layer, {layer.labels.index(HOLE): form})
        return form

    def _detached(self, terms: list[Hypergraph]) -> tuple[Hypergraph, list[Hypergraph]]:
        """Take out the spiders on the open wires, and the closed parts, that every term has."""
        # A port is known by its class in each term. Those that only meet their like need not enter the sum.
        ports = [*zip(*[term.boundary for term in terms], strict=True)]
        wires = {port: number for number, port in enumerate(dict.fromkeys(ports))}
        degrees = [
            Counter([*(port[at] for port in wires), *(joined for row in term.legs for joined in row)])
            for at, term in enumerate(terms)
        ]
        kept = [port for port in wires if any(degree[joined] > 1 for degree, joined in zip(degrees, port, strict=True))]
        parts = [self._closed_parts(term) for term in terms]
        common = reduce(and_, [Counter(number for number, _, _ in found) for found in parts])
        inners = []
        for at, (term, found) in enumerate(zip(terms, parts, strict=True)):
            due, boxes, loops = common.copy(), set(range(len(term.legs))), []
            for number, its_boxes, its_loops in found:
                due[number] -= 1
                if due[number] >= 0:
                    boxes.difference_update(its_boxes)
                else:
                    loops += its_loops
            inners.append(excerpt(term, sorted(boxes), [port[at] for port in kept], loops))
        closed = dict(enumerate([self.algebra.monomials[number] for number in common.elements()], 1))
        types, legs = tuple(terms[0].types[port[0]] for port in wires), tuple(wires[port] for port in kept)
        outer = Hypergraph(types, tuple(map(wires.__getitem__, ports)), (legs, *[()] * len(closed)), (HOLE, *closed))
        return plug(outer, closed), inners

    def _closed_parts(self, term: Hypergraph) -> list[tuple[int, list[int], list[int]]]:
        """List each closed part's number, with its boxes, or with its class if it is a loop."""
        groups = [[row - 1 for row in group] for group in connect([term.boundary, *term.legs])[1:]]
        parts: list[tuple[list[int], list[int]]] = [(boxes, []) for boxes in groups]
        parts += [([], [loop]) for loop in term.loops()]
        return [(self.algebra.number(excerpt(term, boxes, (), loops)), boxes, loops) for boxes, loops in parts]

    def _side_by_side(self, polynomial: Polynomial) -> Scaled | None:
        """Write a polynomial as the tensor product of two, if no term connects their ports and it has rank 1."""
        terms = [self.algebra.monomials[number] for number in polynomial]
        if not 4 <= len(terms) <= _MOST_TERMS:
            return None
        ports = range(len(terms[0].boundary))
        links: list[list[int]] = [[] for _ in ports]
        for at, term in enumerate(terms):
            for group in connect([*zip(term.boundary), *term.legs]):
                for port in filter(ports.__contains__, group):
                    links[port].append(group[0] * len(terms) + at)
        for these in connect(links)[:-1][:_MOST_BOXES]:
            those = sorted(set(ports).difference(these))
            table = dict(zip([self._halves(term, these, those) for term in terms], polynomial.values(), strict=True))
            (top, left), corner = next(iter(table.items()))
            column = {i: entry for (i, j), entry in table.items() if j == left}
            row = {j: divide(entry, corner) for (i, j), entry in table.items() if i == top}
            if 1 < len(row) < len(terms) == len(row) * len(column) == len(table) and all(
                agree(table.get((i, j), 0), column[i] * row[j]) for i in column for j in row
            ):
                types = tuple(terms[0].types[joined] for joined in terms[0].boundary)
                outer = Hypergraph(types, tuple(ports), (tuple(these), tuple(those)), (HOLE, HOLE))
                return filled(outer, {0: self._factored(column), 1: self._factored(row)})
        return None

    def _halves(self, term: Hypergraph, these: Sequence[int], those: Sequence[int]) -> tuple[int, int]:
        """Coefficient the part of a term that some ports reach, and the rest."""
        near, far = ([term.boundary[port] for port in side] for side in (these, those))
        reached = [row - 1 for row in connect([near, *term.legs])[0][1:]]
        rest = sorted(set(range(len(term.legs))).difference(reached))
        number = self.algebra.number
        return number(excerpt(term, reached, near)), number(excerpt(term, rest, far, term.loops()))


def _bounded(terms: int, degree: int, parts: list[Content]) -> Content:
    if terms > _MOST_TERMS or degree > _MOST_BOXES:
        return LARGE
    return Content(terms, degree, frozenset().union(*[part.boxes for part in parts]))

"""Diagrams as combinations of monomials, in which a sum is one more box until it has to be expanded."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator, Sum
from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.diagrams.traversal import once
from cupcap.rewrite.equality.coefficients import Coefficient, agree, coefficient_of, divide, summable
from cupcap.rewrite.equality.labelling import canonical_code
from cupcap.rewrite.equality.monomials import plug, port_order
from cupcap.rewrite.equality.refinement import Budget
from cupcap.rewrite.fusion import fuse_spiders
from cupcap.rewrite.node_labels import Marks, SpiderLabel, label_of, marks_of

# Terms are counted no further than this.
_MANY_TERMS = 1 << 16

Polynomial = dict[int, Coefficient]
"""The coefficient, never zero, of each monomial by its number in an `Algebra`."""


def add_to(polynomial: Polynomial, number: int, coefficient: Coefficient) -> None:
    """Add a multiple of one monomial. The coefficient is a product of others, so it is zero only by underflow."""
    if not coefficient:
        raise OverflowError
    coefficient = summable(coefficient)
    if agree(present := polynomial.get(number, 0), -coefficient):
        polynomial.pop(number, None)
    else:
        polynomial[number] = present + coefficient


class _SumBox(NamedTuple):
    """A sum as a multiple of a labelled box, whose legs are the sum's in some order."""

    factor: Coefficient
    label: int
    order: list[int]


def _picked(classes: tuple[int, ...], order: list[int]) -> tuple[int, ...]:
    return tuple([classes[at] for at in order])


class Algebra:
    """Numbers the boxes, sums and monomials of one comparison, so that equal ones get the same number."""

    def __init__(self, read_frame: Callable[[Generator], Hashable]) -> None:
        self.budget = Budget()
        self.monomials: list[Hypergraph] = []
        # The terms of each label that stands for a sum. A sum's label is greater than any inside it.
        self.sums: dict[int, Polynomial] = {}
        # How deeply sums nest in each, and what it costs to multiply out.
        self.depths: dict[int, int] = {}
        self._costs: dict[int, int] = {}
        self.marks: dict[int, Marks] = {}
        self.spiders: dict[int, SpiderLabel] = {}
        self._labels: dict[Hashable, int] = {}
        self._read_frame, self._read_sum = read_frame, once(self._sum_box)
        self._alike_sums: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._numbers: dict[Hypergraph, int] = {}
        self._codes: dict[Hashable, int] = {}

    def read(self, diagram: Diagram) -> tuple[Coefficient, Hypergraph]:
        """Split a diagram into a coefficient and a monomial."""
        wiring, known = diagram.wiring, self._labels
        coefficient, shape, legs = coefficient_of(diagram), wiring.shape, [*wiring.shape.legs]
        labels: list[int] = []
        for box in wiring.boxes:
            if isinstance(box, Sum):
                factor, label, order = self._read_sum(box)
                if factor and coefficient and not coefficient * factor:
                    raise OverflowError
                coefficient *= factor
                legs[len(labels)] = _picked(legs[len(labels)], order)
                labels.append(label)
            else:
                key = label_of(box, self._read_frame)
                found = known.get(key)
                labels.append(self._label(key) if found is None else found)
        return coefficient, self._fused(Hypergraph(shape.types, shape.boundary, tuple(legs), tuple(labels)))

    def read_terms(self, diagrams: Iterable[Diagram]) -> Polynomial:
        """Add up some diagrams."""
        terms: Polynomial = {}
        for diagram in diagrams:
            coefficient, monomial = self.read(diagram)
            if coefficient:
                add_to(terms, self.number(monomial), coefficient)
        return terms

    def _label(self, key: Hashable) -> int:
        label = self._labels.setdefault(key, len(self._labels))
        if isinstance(key, SpiderLabel):
            self.spiders[label] = key
        if marks := marks_of(key):
            self.marks[label] = marks
        return label

    def _fused(self, monomial: Hypergraph) -> Hypergraph:
        spiders = self.spiders
        if not spiders or spiders.keys().isdisjoint(monomial.labels):
            return monomial
        fused, _ = fuse_spiders(monomial._replace(labels=tuple([spiders.get(at, at) for at in monomial.labels])))
        return fused._replace(labels=tuple([at if isinstance(at, int) else self._label(at) for at in fused.labels]))

    def _sum_box(self, node: Sum) -> _SumBox:
        terms = self.read_terms(node.terms)
        return self._as_box(terms) if terms else _SumBox(0, -1, [])

    def _as_box(self, terms: Polynomial) -> _SumBox:
        """Put a sum's legs in a standard order, so that it gets one label however its wires were bent."""
        monomials = [self.monomials[number] for number in terms]
        order = port_order(monomials)
        if order != sorted(order):
            turned = [self.number(term._replace(boundary=_picked(term.boundary, order))) for term in monomials]
            terms = dict(zip(turned, terms.values(), strict=True))
        return _SumBox(*self._label_sum(terms), order)

    def _label_sum(self, terms: Polynomial) -> tuple[Coefficient, int]:
        """Return a factor and a label, which sums share if they are multiples of each other term by term."""
        factor = terms[min(terms)]
        if factor != 1:
            terms = {number: divide(coefficient, factor) for number, coefficient in terms.items()}
        alike = self._alike_sums[frozenset(terms)]
        for label in alike:
            self.budget.spend(1)
            if all(agree(coefficient, self.sums[label][number]) for number, coefficient in terms.items()):
                return factor, label
        label = self._labels.setdefault(object(), len(self._labels))
        self.sums[label] = terms
        inside = (self.depths.get(inner, 0) for number in terms for inner in self.monomials[number].labels)
        self.depths[label] = 1 + max(inside, default=0)
        self._costs[label] = self.cost(terms)
        alike.append(label)
        return factor, label

    def cost(self, polynomial: Polynomial) -> int:
        """Say roughly how many sums would be opened and terms made, in multiplying everything out."""
        total = 1
        for number in polynomial:
            product = 1
            for label in filter(self._costs.__contains__, self.monomials[number].labels):
                product = min(product * self._costs[label], _MANY_TERMS)
            total += product
        return total

    def number(self, monomial: Hypergraph) -> int:
        """Return the number that a monomial shares with exactly those isomorphic to it, once spiders are fused."""
        if monomial not in self._numbers:
            fused = self._fused(monomial)
            number = self._codes.setdefault(canonical_code(fused, self.marks, self.budget), len(self.monomials))
            if number == len(self.monomials):
                self.monomials.append(fused)
            self._numbers[monomial] = number
        return self._numbers[monomial]

    def are_isomorphic(self, one: Hypergraph, other: Hypergraph) -> bool:
        """Compare two monomials that `read` gave."""
        if one == other:
            return True
        if len(one.types) != len(other.types) or sorted(one.labels) != sorted(other.labels):
            return False
        # Where symmetries make all the choices alike, any will do, and the search for the least is spared.
        guesses = self.budget.guesses
        first, second = (canonical_code(side, self.marks, self.budget, thorough=False) for side in (one, other))
        return first == second or (self.budget.guesses > guesses and self.number(one) == self.number(other))

    def count_sums(self, polynomial: Polynomial) -> dict[int, Counter[int]]:
        """Count each sum in each term."""
        labels = {number: self.monomials[number].labels for number in polynomial}
        self.budget.spend(sum(3 + len(row) // 16 for row in labels.values()))
        return {number: Counter(filter(self.sums.__contains__, row)) for number, row in labels.items()}

    def expand(self, monomial: Hypergraph, boxes: list[int]) -> Polynomial:
        """Distribute a monomial over the sums among its boxes at these positions. All but the first have one term."""
        first, *brackets = boxes
        inside = {box: self.monomials[min(self.sums[monomial.labels[box]])] for box in brackets}
        result: Polynomial = {}
        for number, coefficient in self.sums[monomial.labels[first]].items():
            term = plug(monomial, {first: self.monomials[number], **inside})
            self.budget.spend(40 + 8 * term.size)
            add_to(result, self.number(term), coefficient)
        return result

    def multiplied_out(self, polynomial: Polynomial) -> Polynomial:
        """Expand every sum."""
        pending = [*polynomial.items()]
        result: Polynomial = {}
        for number, coefficient in pending:
            monomial = self.monomials[number]
            if sums := [box for box, label in enumerate(monomial.labels) if label in self.sums]:
                pending += [(term, coefficient * factor) for term, factor in self.expand(monomial, sums[:1]).items()]
            else:
                add_to(result, number, coefficient)
        return result

    def boxed(self, terms: Polynomial) -> tuple[Coefficient, Hypergraph]:
        """Write a polynomial that is not zero as a multiple of one box, which is a sum."""
        factor, label, order = self._as_box(terms)
        term = self.monomials[min(terms)]
        types = tuple([term.types[joined] for joined in term.boundary])
        return factor, Hypergraph(types, tuple(range(len(types))), (tuple(order),), (label,))

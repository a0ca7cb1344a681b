"""Diagrams as combinations of monomials, in which a sum is one more box until it has to be expanded."""

import cmath
from collections import Counter, defaultdict
from collections.abc import Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Scalar, Sum
from cupcap.rewrite.equality.isomorphism import Budget, invariant, isomorphic
from cupcap.rewrite.equality.monomials import Monomial, port_order, substitute

TOLERANCE = 1e-12

Number = Any
"""An int or a Fraction, which is exact, or a float or a complex."""
Polynomial = dict[int, Number]
"""The coefficient, never zero, of each monomial by its number in an `Algebra`."""


def agree(one: Number, other: Number) -> bool:
    """Compare whole numbers exactly, and floats up to the rounding that another order of arithmetic causes."""
    if isinstance(one, int | Fraction) and isinstance(other, int | Fraction):
        return one == other
    if not (cmath.isfinite(one) and cmath.isfinite(other)):
        raise OverflowError
    return cmath.isclose(one, other, rel_tol=TOLERANCE)


def divide(one: Number, other: Number) -> Number:
    """Divide numbers that are not zero, exactly if they are whole."""
    if not (quotient := one / (Fraction(other) if isinstance(other, int) else other)):
        raise OverflowError
    return quotient


def add_to(polynomial: Polynomial, number: int, coefficient: Number) -> None:
    """Add a multiple of one monomial. The coefficient is a product of others, so it is zero only by underflow."""
    if not coefficient:
        raise OverflowError
    if agree(present := polynomial.get(number, 0), -coefficient):
        polynomial.pop(number, None)
    else:
        polynomial[number] = present + coefficient


class _SumBox(NamedTuple):
    """A sum as a multiple of a labelled box, whose legs are the sum's in some order."""

    factor: Number
    label: int
    order: list[int]


def _picked(classes: tuple[int, ...], order: list[int]) -> tuple[int, ...]:
    return tuple([classes[at] for at in order])


class Algebra:
    """Numbers the boxes, sums and monomials of one comparison, so that equal ones get the same number."""

    def __init__(self) -> None:
        self.budget = Budget()
        self.monomials: list[Monomial] = []
        # The terms of each label that stands for a sum. A sum's label is greater than any inside it.
        self.sums: dict[int, Polynomial] = {}
        # How deeply sums nest in each.
        self.depths: dict[int, int] = {}
        self._labels: dict[Hashable, int] = {}
        self._read_sums: dict[int, _SumBox] = {}
        self._alike_sums: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._numbers: dict[Monomial, int] = {}
        self._alike: defaultdict[int, list[int]] = defaultdict(list)

    def read(self, diagram: Diagram) -> tuple[Number, Monomial]:
        """Split a diagram into a coefficient and a monomial."""
        wiring, known = diagram.wiring, self._labels
        coefficient, shape, legs = wiring.scalar, wiring.shape, [*wiring.shape.legs]
        if not coefficient and Scalar(0) not in diagram.net.nodes:
            raise OverflowError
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
                labels.append(known.setdefault(box.key, len(known)))
        return coefficient, Monomial(shape.types, shape.inputs + shape.outputs, tuple(legs), tuple(labels))

    def _read_sum(self, node: Sum) -> _SumBox:
        if id(node) not in self._read_sums:
            terms: Polynomial = {}
            for term in node.terms:
                coefficient, monomial = self.read(term)
                if coefficient:
                    add_to(terms, self.number(monomial), coefficient)
            self._read_sums[id(node)] = self._as_box(terms) if terms else _SumBox(0, -1, [])
        return self._read_sums[id(node)]

    def _as_box(self, terms: Polynomial) -> _SumBox:
        """Put a sum's legs in a standard order, so that it gets one label however its wires were bent."""
        monomials = [self.monomials[number] for number in terms]
        order = port_order(monomials)
        if order != sorted(order):
            turned = [self.number(term._replace(boundary=_picked(term.boundary, order))) for term in monomials]
            terms = dict(zip(turned, terms.values(), strict=True))
        return _SumBox(*self._label_sum(terms), order)

    def _label_sum(self, terms: Polynomial) -> tuple[Number, int]:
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
        alike.append(label)
        return factor, label

    def number(self, monomial: Monomial) -> int:
        """Return the number that a monomial shares with exactly those isomorphic to it."""
        if monomial not in self._numbers:
            alike = self._alike[invariant(monomial)]
            for number in alike:
                if isomorphic(monomial, self.monomials[number], self.budget):
                    break
                self.budget.spend(8 * monomial.size)
            else:
                alike.append(number := len(self.monomials))
                self.monomials.append(monomial)
            self._numbers[monomial] = number
        return self._numbers[monomial]

    def count_sums(self, polynomial: Polynomial) -> dict[int, Counter[int]]:
        """Count each sum in each term."""
        labels = {number: self.monomials[number].labels for number in polynomial}
        self.budget.spend(sum(3 + len(row) // 16 for row in labels.values()))
        return {number: Counter(filter(self.sums.__contains__, row)) for number, row in labels.items()}

    def expand(self, monomial: Monomial, boxes: list[int]) -> Polynomial:
        """Distribute a monomial over the sums among its boxes at these positions. All but the first have one term."""
        first, *brackets = boxes
        inside = {box: self.monomials[min(self.sums[monomial.labels[box]])] for box in brackets}
        result: Polynomial = {}
        for number, coefficient in self.sums[monomial.labels[first]].items():
            term = substitute(monomial, {first: self.monomials[number], **inside})
            self.budget.spend(40 + 8 * term.size)
            add_to(result, self.number(term), coefficient)
        return result

    def boxed(self, terms: Polynomial) -> tuple[Number, Monomial]:
        """Write a polynomial that is not zero as a multiple of one box, which is a sum."""
        factor, label, order = self._as_box(terms)
        term = self.monomials[min(terms)]
        types = tuple([term.types[joined] for joined in term.boundary])
        return factor, Monomial(types, tuple(range(len(types))), (tuple(order),), (label,))

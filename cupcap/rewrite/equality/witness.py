"""Proof that a polynomial is not zero, without expanding its sums: tensors that give it another value."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from opt_einsum.paths import ssa_greedy_optimize

from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.rewrite.equality.coefficients import Coefficient, agree, plain
from cupcap.rewrite.equality.polynomials import Algebra, Polynomial

# A prime with a square root of -1, small enough for a contraction's sums of products to fit in 64 bits.
_PRIME, _I = 1_000_033, 649_529
# Wires have size 2, and past these bounds no value is tried.
_MOST_WIRES = 20
# The search for an order looks at each pair of legs on a wire.
_MOST_PAIRS = 1_000_000
# The largest numerator and denominator that a float is taken to mean.
_SIMPLE = 10_000
# Far above both the rounding in a sum of positive terms and the tolerance for scalars.
_MARGIN = 1e-7

_Operand = tuple[Any, list[int]]


def is_surely_nonzero(algebra: Algebra, polynomial: Polynomial) -> bool:
    """Evaluate modulo a prime, which misses next to nothing, or in floats if the scalars are not simple fractions.

    False proves nothing.
    """
    try:
        try:
            return bool(_RandomTensors(algebra, _residue, exact=True).value(polynomial))
        except ValueError:
            with np.errstate(all="ignore"):
                value, bound = (
                    _RandomTensors(algebra, read, exact=False).value(polynomial) for read in (complex, _magnitude)
                )
            return bool(1e-250 < _MARGIN * bound < abs(value))
    except (OverflowError, TypeError):
        # A symbol has no residue.
        return False


def _magnitude(number: Coefficient) -> float:
    return abs(complex(number))


def _residue(number: Coefficient) -> int:
    """Return a number modulo the prime, or raise ValueError if it may carry rounding."""
    if isinstance(number, complex):
        return (_residue(number.real) + _I * _residue(number.imag)) % _PRIME
    fraction = Fraction(number)
    if isinstance(number, float):
        fraction = fraction.limit_denominator(_SIMPLE)
        if abs(fraction.numerator) > _SIMPLE or not agree(fraction, number):
            raise ValueError(number)
    return fraction.numerator * pow(fraction.denominator, -1, _PRIME) % _PRIME


class _RandomTensors:
    """Gives each box a fixed random tensor of positive numbers. OverflowError means that the work is too large.

    The tensors obey the laws: a box with symmetries has them all, and every spider is taken for the plain one.
    """

    def __init__(self, algebra: Algebra, read: Callable[[Coefficient], complex], exact: bool) -> None:
        self.algebra, self.read, self.exact = algebra, read, exact
        self.random = np.random.default_rng(0)
        self.tensors: dict[object, Any] = {}
        # Inner sums come first, so nothing recurses.
        for label, terms in algebra.sums.items():
            self.tensors[label] = self.value(terms, closed=False)

    def value(self, polynomial: Polynomial, closed: bool = True) -> Any:
        """Add up the terms. If `closed`, a fixed vector stops each open wire."""
        total: Any = 0
        for number, coefficient in polynomial.items():
            total = self._reduce(
                total + self.read(plain(coefficient)) * self._contract(self.algebra.monomials[number], closed)
            )
        return total

    def _reduce(self, array: Any) -> Any:
        return array % _PRIME if self.exact else array

    def _tensor(self, label: object, legs: int) -> Any:
        if legs > _MOST_WIRES:
            raise OverflowError
        if label not in self.tensors:
            array = self.random.integers(1, _PRIME, (2,) * legs)
            if label in self.algebra.marks or label in self.algebra.spiders:
                ones = sum(np.indices((2,) * legs, sparse=True))
                if label in self.algebra.spiders:
                    return np.where(ones % legs, 0, 1) if legs else np.array(2)
                array = np.asarray(array).ravel()[ones]
            self.tensors[label] = array if self.exact else array * (2 ** (1 - legs / 2) / _PRIME)
        return self.tensors[label]

    def _contract(self, monomial: Hypergraph, closed: bool) -> Any:
        fresh, boxes = len(monomial.types), zip(monomial.labels, monomial.legs, strict=True)
        operands = [(self._tensor(label, len(classes)), [*classes]) for label, classes in boxes]
        outputs = [] if closed else [*range(fresh, fresh + len(monomial.boundary))]
        for at, joined in enumerate(monomial.boundary):
            stop = (self._tensor(("open", at), 1), [joined]) if closed else (np.eye(2, dtype=int), [joined, fresh + at])
            operands.append(stop)
        loops = fresh - len({wire for _, wires in operands for wire in wires if wire < fresh})
        operands.append((np.array(self.read(2**loops)), []))
        uses = np.bincount([*outputs, *(wire for _, wires in operands for wire in wires)], minlength=1).tolist()
        if sum(count * count for count in uses) > _MOST_PAIRS:
            raise OverflowError
        indices: Any = (
            [frozenset(wires) for _, wires in operands],
            frozenset(outputs),
            dict.fromkeys(range(len(uses)), 2),
        )
        for chosen in ssa_greedy_optimize(*indices):
            pair = [operands[at] for at in chosen]
            for _, wires in pair:
                for wire in wires:
                    uses[wire] -= 1
            kept = [*{wire for _, wires in pair for wire in wires if uses[wire]}]
            for wire in kept:
                uses[wire] += 1
            operands.append((self._product(pair, kept), kept))
        return self._product(operands[-1:], outputs)

    def _product(self, operands: list[_Operand], kept: list[int]) -> Any:
        letters: dict[int, int] = {}
        arguments: list[Any] = []
        for array, wires in operands:
            arguments += array, [letters.setdefault(wire, len(letters)) for wire in wires]
        if len(letters) > _MOST_WIRES:
            raise OverflowError
        return self._reduce(np.einsum(*arguments, [letters[wire] for wire in kept]))

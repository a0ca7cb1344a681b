"""Proof that two diagrams with sums differ, without expanding them: tensors that give them different values."""

from typing import Any

import numpy as np
from opt_einsum import contract, contract_path

from cupcap.rewrite.isomorphism import Monomial
from cupcap.rewrite.polynomials import Algebra, Polynomial

# Wires have size 2, and past these bounds no value is tried.
_MOST_LEGS = 16
_MOST_BOXES = 5_000
# Far above both the rounding in a sum of positive terms and the tolerance for scalars.
_MARGIN = 1e-7


class _TooLarge(Exception):
    """The contraction would cost more than it is likely to save."""


def is_surely_nonzero(algebra: Algebra, polynomial: Polynomial) -> bool:
    """Whether one choice of tensors gives a value too large to be rounding. False proves nothing."""
    model = _Model(algebra)
    try:
        with np.errstate(all="ignore"):
            value, bound = model.combination(polynomial, closed=True)
    except (_TooLarge, OverflowError):
        return False
    return bool(1e-250 < _MARGIN * bound.real < abs(value))


class _Model:
    """Gives each box a positive tensor. An array's first axis holds its value, and then that with no cancellation."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.random = np.random.default_rng(0)
        self.tensors: dict[object, Any] = {}
        # Inner sums come first, so nothing recurses.
        self.waiting = iter(algebra.sums.items())

    def combination(self, polynomial: Polynomial, closed: bool) -> Any:
        total: Any = 0
        for number, coefficient in polynomial.items():
            value = self._value(self.algebra.monomials[number], closed)
            total = total + (value.T * [complex(coefficient), abs(complex(coefficient))]).T
        return total

    def _tensor(self, label: object, legs: int) -> Any:
        if legs > _MOST_LEGS:
            raise _TooLarge
        while label in self.algebra.sums and label not in self.tensors:
            inner, terms = next(self.waiting)
            self.tensors[inner] = self.combination(terms, closed=False)
        if label not in self.tensors:
            array = self.random.uniform(0.1, 1, (2,) * legs) * 1.8 / 2 ** (legs / 2)
            self.tensors[label] = np.array([array, array])
        return self.tensors[label]

    def _value(self, monomial: Monomial, closed: bool) -> Any:
        """Contract a monomial. If `closed`, a fixed vector stops each open wire."""
        both, count = len(monomial.types), len(monomial.boundary)
        if len(monomial.legs) + count > _MOST_BOXES or (count > _MOST_LEGS and not closed):
            raise _TooLarge
        operands: list[Any] = []
        for label, classes in zip(monomial.labels, monomial.legs, strict=True):
            operands += self._tensor(label, len(classes)), [both, *classes]
        outputs = [both] if closed else [*range(both, both + count + 1)]
        for at, joined in enumerate(monomial.boundary):
            operands += (
                (self._tensor(("open", at), 1), [both, joined]) if closed else (np.eye(2), [joined, both + at + 1])
            )
        loops = both - len({*monomial.boundary, *(joined for classes in monomial.legs for joined in classes)})
        operands += np.full(2, 2.0**loops), [both], outputs
        path, plan = contract_path(*operands, optimize="greedy")
        if plan.largest_intermediate > 2 << _MOST_LEGS:
            raise _TooLarge
        return contract(*operands, optimize=path)

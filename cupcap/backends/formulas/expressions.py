"""Expressions of linear algebra. They may be very deep and may share parts, so nothing here walks one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.diagrams.types import Ty


class Expression:
    """An operator, its operands, and the number of axes of its value. Two are the same only if they are one object."""

    __slots__ = ("data", "ends", "operator", "order", "parts", "semiring")

    def __init__(self, operator: str, order: int, parts: Sequence[Expression] = (), data: Any = None) -> None:
        self.operator, self.order, self.parts, self.data = operator, order, parts, data
        self.semiring = "numbers"
        # The orders of the first and last operands of a row of ×.
        self.ends = order, order


def constant(name: str, type: Ty) -> Expression:
    """The size of a wire, its vector of ones, or its identity matrix."""
    return Expression("constant", ("dim", "ones", "id").index(name), data=(name, type))


def diag(x: Expression) -> Expression:
    """The diagonal matrix of a vector, or the diagonal of a matrix."""
    return Expression("function", 3 - x.order, [x], "diag")


def trace(x: Expression) -> Expression:
    """The sum of a matrix's diagonal."""
    return Expression("function", 0, [x], "tr")


def transpose(x: Expression) -> Expression:
    """A matrix with its axes exchanged."""
    return x.parts[0] if x.operator == "transpose" else Expression("transpose", 2, [x])


def conjugate(x: Expression) -> Expression:
    """The complex conjugate. It goes inside a transpose, where the two print as one dagger."""
    if x.operator == "transpose":
        return transpose(Expression("conjugate", 2, x.parts))
    return Expression("conjugate", x.order, [x])


def dot(a: Expression, b: Expression) -> Expression:
    """Contract the last axis of `a` with the first of `b`."""
    product = Expression("dot", a.order + b.order - 2, (a, b))
    # × is associative except across a vector, which then needs brackets and ends the row.
    product.ends = a.ends[0] if a.ends[1] > 1 else a.order, b.ends[1] if b.ends[0] > 1 else b.order
    return product


def hadamard(parts: Sequence[Expression]) -> Expression:
    """The element-wise product, with plain words first, as in Eq 17."""
    if len(parts) == 1:
        return parts[0]
    return Expression("hadamard", parts[0].order, sorted(parts, key=lambda x: x.operator != "box"))


def tensor(parts: Sequence[Expression], operator: str = "tensor") -> Expression:
    """The tensor product, or with "kronecker" the one that keeps the first half of each operand's axes in front."""
    return parts[0] if len(parts) == 1 else Expression(operator, sum(x.order for x in parts), parts)


def scaled(number: Parameter, parts: Sequence[Expression]) -> Expression:
    """The product of a number and of expressions, all scalars but perhaps the last."""
    if (number.as_coeff_Mul()[0] if is_symbolic(number) else number.real or number.imag) < 0:
        positive = scaled(-number, parts)
        return Expression("negative", positive.order, [positive])
    factors = parts if parts and number == 1 else [Expression("number", 0, data=number), *parts]
    return factors[0] if len(factors) == 1 else Expression("product", factors[-1].order, factors)


def indexed(factors: Sequence[tuple[Expression, Sequence[int]]], outputs: Sequence[int]) -> Expression:
    """Index notation: the product of the factors, summed over each index that is not among the `outputs`."""
    if len(factors) == 1 and list(factors[0][1]) == list(outputs):
        return factors[0][0]
    return Expression("indexed", len(outputs), [x for x, _ in factors], ([row for _, row in factors], outputs))

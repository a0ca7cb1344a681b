"""The numbers that multiply diagrams: whole ones are exact, and floats agree up to rounding.

OverflowError here means that a float could not hold one, for being too large or too small.
"""

import cmath
from fractions import Fraction
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Scalar
from cupcap.diagrams.parameters import is_symbolic
from cupcap.rewrite.equality.rounded import TOLERANCE, Rounded

OUT_OF_RANGE = "The scalars of these diagrams multiply to a number that a float cannot hold."

Coefficient = Any
"""An int or a Fraction, which is exact, a float, a complex, a `Rounded` or a SymPy expression."""


def coefficient_of(diagram: Diagram) -> Coefficient:
    """Return the product of a diagram's scalars, which is zero only if one of them is."""
    scalar = diagram.wiring.scalar
    if not scalar and Scalar(0) not in diagram.net.nodes:
        raise OverflowError
    return scalar


def agree(one: Coefficient, other: Coefficient) -> bool:
    """Compare whole numbers exactly, and floats up to the rounding that another order of arithmetic causes."""
    if isinstance(one, int | Fraction) and isinstance(other, int | Fraction):
        return one == other
    if is_symbolic(one) or is_symbolic(other):
        one, other = plain(one), plain(other)
        ratio = (one / other).simplify() if other else (one + 1).simplify()
        return bool(ratio.is_number and ratio.is_finite) and cmath.isclose(ratio, 1, rel_tol=TOLERANCE)
    if isinstance(one, Rounded) or isinstance(other, Rounded):
        return bool((Rounded.of(one) - other).is_rounding)
    if not (cmath.isfinite(one) and cmath.isfinite(other)):
        raise OverflowError
    return cmath.isclose(one, other, rel_tol=TOLERANCE)


def summable(number: Coefficient) -> Coefficient:
    """Return a coefficient that no addition will round. A float that is a whole number of under 15 digits is exact."""
    if isinstance(number, float) and number.is_integer() and abs(number) < 1e14:
        return int(number)
    return Rounded.of(number) if isinstance(number, float | complex) else number


def plain(number: Coefficient) -> Coefficient:
    """Undo `summable`, for arithmetic that may round."""
    return number.number if isinstance(number, Rounded) else number


def divide(one: Coefficient, other: Coefficient) -> Coefficient:
    """Divide numbers that are not zero, exactly if they are whole."""
    if isinstance(other, Rounded):
        return other.inverse() * one
    if isinstance(one, Rounded):
        return one * (1 / other if is_symbolic(other) else Rounded.of(other).inverse())
    if not (quotient := one / (Fraction(other) if isinstance(other, int) else other)):
        raise OverflowError
    return quotient
